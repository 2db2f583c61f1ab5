"""The fields of a file's images or objects that have no role, gathered as columns to slice by."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from workbench.core.source_table import Feature
from workbench.readers.photos import PHOTO_SUFFIXES
from workbench.readers.tables.cells.features import as_feature
from workbench.readers.tables.cells.names import words
from workbench.readers.tables.cells.numbers import MISSING
from workbench.readers.tables.cells.spelling import label_key
from workbench.readers.tables.cells.table import new_table
from workbench.utils.arrays import Floats

FieldPath = tuple[str, ...]  # a field's name, after those of the fields that hold it

CONTAINERS = ("attributes", "extra")
OBJECT_FLAGS = ("truncated", "difficult", "occluded", "istruncated", "isoccluded")  # tools write them as 0 and 1
_MOST_COLUMNS = 200
_MOST_SPELLINGS = 8  # of true and false
_BOOLEAN = ("false", "true")
_UNSET = ("", "__undefined__")  # the second is CVAT's
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?", re.ASCII)
_ADDRESS = re.compile(r"\w+://|data:\w+/|/data/")
# These are matched against a name's words, joined by spaces.
_ID_OR_ADDRESS = r"(.* )?(ids?|uu?id|guid|index|idx|url|uri|path|file ?name)|unnamed.*|licen[sc]e|"
_NO_COLUMN = {
    "image": re.compile(rf"{_ID_OR_ADDRESS}|(image |img )?(width|height)"),
    "object": re.compile(
        rf"{_ID_OR_ADDRESS}|(.* )?(b?box|segmentation|keypoints|polygon|rle)|points|rotation|angle|theta|z order|area"
        r"|(b?box |image |img )?(width|height|[whxy]|[xy] ?(min|max|\d))|(is ?)?crowd|score|confidence"
    ),
}


@dataclass(frozen=True, eq=False)
class ExtraColumn:
    """A column in the order of its file's images or boxes. It is named once all the others are known."""

    path: FieldPath
    feature: Feature
    fields: tuple[str, ...]  # what the inventory calls its sources


@dataclass(frozen=True, eq=False)
class ExtraColumns:
    of_images: Sequence[ExtraColumn] = ()
    of_objects: Sequence[ExtraColumn] = ()


@dataclass
class _Gathered:
    rows: list[int] = field(default_factory=list)
    values: list[Any] = field(default_factory=list)
    fields: dict[str, None] = field(default_factory=dict)
    default: object = None


class ExtraFields:
    """Gathers the values of each field of a file's images, or of its objects. `level` is "image" or "object"."""

    def __init__(self, level: str) -> None:
        self._level = level
        self._gathered: dict[FieldPath, _Gathered] = {}

    def add(self, row: int, path: FieldPath, value: object, source: str, *, default: object = None) -> None:
        """Adds one value. `source` is the field's name in the inventory, and `default` holds for rows without one."""
        if gathered := self._place_for(path, source):
            gathered.rows.append(row)
            gathered.values.append(value)
            gathered.default = default

    def add_record(self, row: int, record: Mapping[str, Any], prefix: str, within: FieldPath = ()) -> None:
        for name, value in record.items():
            self.add(row, (*within, name), value, prefix + name)

    def add_values(self, start: int, path: FieldPath, values: Sequence[Any], prefix: str) -> None:
        """Adds a field of the rows from `start` on. Of "attributes" and "extra" it adds the fields inside."""
        if path[0] in CONTAINERS and len(path) < 4 and any(isinstance(value, dict) for value in values):
            records = [value if isinstance(value, dict) else {} for value in values]
            for name in names_in(records):
                self.add_values(start, (*path, name), [record.get(name) for record in records], prefix)
        elif gathered := self._place_for(path, prefix + ".".join(path)):
            gathered.rows += range(start, start + len(values))
            gathered.values += values

    def columns(self, count: int) -> list[ExtraColumn]:
        """Returns the fields that hold single values, other than addresses, as columns of that many rows."""
        columns = []
        for path, gathered in self._gathered.items():
            cells = [gathered.default] * count
            for row, value in zip(gathered.rows, gathered.values, strict=True):
                cells[row] = value
            if (feature := _as_feature(path[-1], cells)) is not None:
                columns.append(ExtraColumn(path, feature, tuple(gathered.fields)))
        return columns

    def _place_for(self, path: FieldPath, source: str) -> _Gathered | None:
        if (gathered := self._gathered.get(path)) is None:
            if len(self._gathered) >= _MOST_COLUMNS or not may_be_column(path[-1], self._level):
                return None
            gathered = self._gathered[path] = _Gathered()
        gathered.fields[source] = None
        return gathered


def on_demand(of_images: ExtraFields, images: int, of_objects: ExtraFields, objects: int) -> Callable[[], ExtraColumns]:
    """Returns a function that makes the columns of that many images and objects when it is first called."""
    return cache(lambda: ExtraColumns(of_images.columns(images), of_objects.columns(objects)))


def names_in(records: Iterable[Mapping[str, Any]]) -> list[str]:
    """Returns the first names that any of the records has, in order of appearance."""
    layouts = dict.fromkeys(map(tuple, records))
    return list(dict.fromkeys(name for layout in layouts for name in layout))[:_MOST_COLUMNS]


@lru_cache(maxsize=4096)
def may_be_column(name: str, level: str) -> bool:
    """Returns whether a field of an "image" or an "object" is named as neither an id, an address nor geometry."""
    return not _NO_COLUMN[level].fullmatch(" ".join(words(name)))


def is_worth_slicing(feature: Feature) -> bool:
    """Returns whether the column has any value, and is no list of addresses or of image files."""
    some = (feature.labels or ())[:20]
    are_addresses = bool(some) and all(_ADDRESS.match(text) or text.lower().endswith(PHOTO_SUFFIXES) for text in some)
    return not are_addresses and not np.isnan(feature.values).all()


def with_booleans(feature: Feature) -> Feature:
    """Returns true and false in any spelling, and the usual flags of objects, as the labels "false" and "true"."""
    values, is_known = feature.values, ~np.isnan(feature.values)
    if feature.labels is None:
        is_flag = "".join(words(feature.name)) in OBJECT_FLAGS and np.isin(values[is_known], (0, 1)).all()
        return replace(feature, labels=_BOOLEAN) if is_flag else feature
    labels = feature.labels
    if len(labels) > _MOST_SPELLINGS or not any(map(str.isalpha, labels)) or set(map(label_key, labels)) - {"0", "1"}:
        return feature
    truths = np.array([*(label_key(label) == "1" for label in labels), np.nan])
    return Feature(feature.name, truths[np.where(is_known, values, -1).astype(int)], _BOOLEAN)


def _as_feature(name: str, cells: list[Any]) -> Feature | None:
    """What a plain COCO file holds is read without Arrow, whose first Python value costs an import of pandas."""
    kinds = set(map(type, cells)) - {type(None)}
    if not kinds <= {bool, int, float, str}:
        return None
    if kinds == {bool}:
        feature = Feature(name, np.array(cells, dtype=float), _BOOLEAN)
    elif kinds <= {int, float} and (numbers := _exact_numbers(cells)) is not None:
        feature = Feature(name, numbers)
    else:
        texts = list(_texts(cells))
        if not any(texts):
            return None
        plain = _iso_dates(name, texts) or _plain_words(name, texts)
        feature = plain or as_feature(new_table(Path(), pa.table({"values": texts})).columns[0])
    feature = with_booleans(replace(feature, name=name))
    return feature if is_worth_slicing(feature) else None


def _exact_numbers(cells: list[Any]) -> Floats | None:
    with suppress(OverflowError):
        numbers = np.array(cells, dtype=float)
        if not (np.abs(numbers) >= 1e15).any():
            return numbers
    return None


def _texts(cells: list[Any]) -> Iterator[str]:
    for cell in cells:
        text = "" if cell is None else str(cell).strip()
        yield "" if text in _UNSET else text


def _iso_dates(name: str, texts: list[str]) -> Feature | None:
    """Returns dates that are written as COCO's and Roboflow's are, with no time zone or in UTC, or else None."""
    clock_times = [text.removesuffix("+00:00") for text in texts]
    if not all(map(_ISO_TIME.fullmatch, filter(None, clock_times))):
        return None
    try:
        times = np.array(clock_times, dtype="datetime64[us]")
    except ValueError:
        return None
    seconds = np.where(np.isnat(times), np.nan, times.astype(np.int64) / 1e6)
    return Feature(name, seconds, is_date=True, utc_offsets=None if clock_times == texts else np.zeros(len(texts)))


def _plain_words(name: str, texts: list[str]) -> Feature | None:
    """Returns labels of letters alone, none of which may stand for a missing value, or else None."""
    distinct = set(texts) - {""}
    if not all(text.isascii() and text.isalpha() and text.lower() not in MISSING for text in distinct):
        return None
    labels = sorted(sorted(distinct), key=str.casefold)
    places = {text: float(place) for place, text in enumerate(labels)}
    return Feature(name, np.array([places.get(text, np.nan) for text in texts]), labels)
