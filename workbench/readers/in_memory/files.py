"""Writing what is held in memory to the files that the readers take."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from workbench.readers.detection.box_columns import is_box_table
from workbench.readers.in_memory.coco import Coco
from workbench.readers.in_memory.sources import Source
from workbench.utils.text import file_stem


def as_file(source: Source, folder: Path, column: str = "y_pred") -> Path:
    """Returns a source's path as it is, or writes its data to a new file in `folder` and returns that.

    The file is called after the source, and a Series becomes the column `column`.
    """
    if isinstance(data := source.content, Path):
        return data
    path = _unused_path(folder, source.name)
    if isinstance(data, Coco):
        (path := path.with_suffix(".json")).write_text(data.as_json(), encoding="ascii")
        return path
    if isinstance(data, pd.Series):
        data = data.to_frame(column)
    if isinstance(data, pd.DataFrame):
        return _write_frame(data, path)
    if data.dtype == object:
        return _write_frame(pd.Series(list(data)).to_frame(column), path)
    np.save(path := path.with_suffix(".npy"), data)
    return path


def names_file(names: Mapping[int, str], folder: Path) -> Path:
    """Writes the names of the classes, by their ids, to a new file in `folder` and returns that."""
    path = _unused_path(folder, "names").with_suffix(".json")
    path.write_text(json.dumps({"names": names}, ensure_ascii=False), encoding="utf-8", errors="replace")
    return path


def plain_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Returns the frame as its file has it: with text for the columns' names, and a named index as columns."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    names = ["_".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    return frame.set_axis(names, axis=1).reset_index(drop=True)


def _unused_path(folder: Path, name: str) -> Path:
    path = folder / file_stem(name)
    while any(each.stem.casefold() == path.name.casefold() for each in folder.iterdir()):
        path = path.with_name(f"{path.name}_")
    return path


def _write_frame(frame: pd.DataFrame, path: Path) -> Path:
    frame = plain_frame(frame)
    names = list(frame.columns)
    if is_box_table(",".join(names) + "\n"):
        frame.to_csv(path := path.with_suffix(".csv"), index=False)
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
