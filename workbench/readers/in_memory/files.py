"""Giving what is held in memory a path. Tables stay in memory, and boxes go to files for their readers."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from workbench.core.options import MemoryTable
from workbench.readers.detection.formats.box_columns import is_box_table
from workbench.readers.in_memory.coco import Coco
from workbench.readers.in_memory.sources import Source
from workbench.utils.text import file_stem


@dataclass
class GivenData:
    """The data of one call, under paths in a `folder` that is made only if a file must be written."""

    folder: Path
    tables: dict[Path, MemoryTable] = field(default_factory=dict)
    _stems: set[str] = field(default_factory=set)

    def path_of(self, source: Source, column: str = "y_pred", class_names: Sequence[str] = ()) -> Path:
        """Returns a source's path as it is, or else a new one that is called after it. A Series becomes `column`."""
        data = source.content
        if isinstance(data, Path):
            return data
        if isinstance(data, Coco):
            return self._written(source.name, ".json", data.as_json())
        if not isinstance(data, pd.DataFrame | pd.Series):
            if data.dtype != object:
                return self._kept(source.name, ".npy", data, class_names)
            data = pd.Series(list(data))
        frame = plain_frame(data.to_frame(column) if isinstance(data, pd.Series) else data)
        names = list(frame.columns)
        if not source.states_reading and is_box_table(",".join(names) + "\n"):
            return self._written(source.name, ".csv", frame.to_csv(index=False, lineterminator="\n"))
        cells = pa.Table.from_arrays([_arrow(values) for _, values in frame.items()], names)
        return self._kept(source.name, ".feather", cells, class_names)

    def names_file(self, names: Mapping[int, str]) -> Path:
        """Returns a new file with the names of the classes, by their ids."""
        return self._written("names", ".json", json.dumps({"names": names}, ensure_ascii=False))

    def _kept(self, name: str, suffix: str, cells: Any, class_names: Sequence[str]) -> Path:
        path = self._new_path(name, suffix)
        self.tables[path] = MemoryTable(path, cells, class_names)
        return path

    def _written(self, name: str, suffix: str, text: str) -> Path:
        self.folder.mkdir(exist_ok=True)
        path = self._new_path(name, suffix)
        path.write_text(text, encoding="utf-8", errors="replace")
        return path

    def _new_path(self, name: str, suffix: str) -> Path:
        stem = file_stem(name)
        while stem.casefold() in self._stems:
            stem += "_"
        self._stems.add(stem.casefold())
        return self.folder / f"{stem}{suffix}"


def plain_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Returns the frame as its file has it: with text for the columns' names, and a named index as columns."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    names = ["_".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    return frame.set_axis(names, axis=1).reset_index(drop=True)


def _arrow(column: "pd.Series[Any]") -> Any:
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError):
        # Such as numbers among words, which a CSV file would hold as text too.
        return pa.array(column.astype("str"), from_pandas=True)
