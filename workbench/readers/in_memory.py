"""Tables in memory, written as temporary files, so that they are read by the very rules that files are."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from workbench.core.errors import InputError
from workbench.readers.detection.box_columns import is_box_table
from workbench.utils.text import file_stem


def as_files(data: Any, folder: Path) -> list[Path]:
    """Returns a path for each model's predictions, as `as_file` does, and none for None.

    A mapping names its models. A list of paths or DataFrames numbers them, and any other list is one model's values.
    """
    if isinstance(data, Mapping):
        return [as_file(each, str(name), folder) for name, each in data.items()]
    if isinstance(data, list | tuple) and all(map(_is_whole, data)):
        return [as_file(each, f"model-{place}", folder) for place, each in enumerate(data, 1)]
    return [] if data is None else [as_file(data, "predictions", folder)]


def as_file(data: Any, name: str, folder: Path, column: str = "y_pred") -> Path:
    """Returns a path as it is, or writes a DataFrame, Series or array to a new file in `folder` and returns that.

    The file is called `name`, and a Series becomes the column `column`. A single value raises `TypeError`.
    """
    if isinstance(data, str | os.PathLike):
        return Path(data)
    path = folder / file_stem(name)
    while any(each.stem.casefold() == path.name.casefold() for each in folder.iterdir()):
        path = path.with_name(f"{path.name}_")
    if isinstance(data, pd.Series):
        data = data.to_frame(column)
    if isinstance(data, pd.DataFrame):
        return _write_frame(data, path)
    if (array := np.asarray(data)).ndim == 0:
        raise TypeError(f"Expected a DataFrame, an array or a path, not {type(data).__name__}.")
    if array.dtype == object:
        return _write_frame(pd.Series(list(array)).to_frame(column), path)
    np.save(path := path.with_suffix(".npy"), array)
    return path


def refuse_crossed_indexes(data: Any, truth: Any) -> None:
    """Raises `InputError` if predictions have the truth's unnamed index in another order.

    pandas would join them by that index and scikit-learn by position, so neither can be assumed.
    """
    frames = data.values() if isinstance(data, Mapping) else data if isinstance(data, list | tuple) else [data]
    if not isinstance(truth, pd.DataFrame | pd.Series) or any(truth.index.names):
        return
    for index in (each.index for each in frames if isinstance(each, pd.DataFrame | pd.Series)):
        if not index.equals(truth.index) and len(index) == len(truth) and index.isin(truth.index).all():
            raise InputError(
                "The predictions and the truth have the same index in another order. To join by it, pass "
                "truth.loc[predictions.index]; to join by position, call reset_index(drop=True) on both."
            )


def _is_whole(each: object) -> bool:
    if isinstance(each, str):
        return bool(Path(each).suffix) or os.path.exists(each)  # noqa: PTH110
    return isinstance(each, os.PathLike | pd.DataFrame)


def _write_frame(frame: pd.DataFrame, path: Path) -> Path:
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    names = ["_".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    if is_box_table(",".join(names) + "\n"):
        frame.to_csv(path := path.with_suffix(".csv"), index=False, header=names)
        return path
    table = pa.Table.from_arrays([_arrow(column) for _, column in frame.items()], names)
    with pa.ipc.new_file(str(path := path.with_suffix(".feather")), table.schema) as file:
        file.write_table(table)
    return path


def _arrow(column: "pd.Series[Any]") -> Any:
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError):
        # Such as numbers among words, which a CSV file would hold as text too.
        return pa.array(column.astype("str"), from_pandas=True)
