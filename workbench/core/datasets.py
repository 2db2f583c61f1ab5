"""The truth that runs are scored against. Runs on the same rows or images share one dataset."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np

from workbench.core import limits
from workbench.core.corrections import Correction
from workbench.core.images import Images
from workbench.core.merges import find_class
from workbench.core.source_table import Feature, SourceTable
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.text import quoted

_R = TypeVar("_R")


@dataclass(frozen=True, eq=False)
class Dataset(ABC):
    @abstractmethod
    def equals(self, other: "Dataset") -> bool:
        """Returns whether the other has the same items, classes and truth, and so could take this one's place."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ImageDataset(Dataset):
    images: Images
    classes: tuple[str, ...]
    image_columns: tuple[Feature, ...] = ()  # metadata and other fields, with a value for each image
    object_columns: tuple[Feature, ...] = ()  # attributes, with a value for each object by its id in the files


@dataclass(frozen=True, eq=False, kw_only=True)
class TableDataset(Dataset):
    """Rows of a table. The last axis of every array runs along them."""

    source: SourceTable
    source_rows: Ints  # each row's place in the source. It is the row's id, which no filter changes
    weight: Floats | None = None  # none is negative, and not all are 0
    groups: Ints | None = None  # rows with the same number are not independent
    image_folder: Path | None = None  # where the image column's names start from

    def __len__(self) -> int:
        return len(self.source_rows)

    def take(self, rows: Ints) -> Self:
        """Returns the dataset of those rows, in that order."""
        return take_rows(self, rows)

    def equals(self, other: Dataset) -> bool:
        return type(other) is type(self) and all(map(_is_equal, vars(self).values(), vars(other).values()))

    @abstractmethod
    def truth_differs(self, rows: Ints, other: Self, other_rows: Ints) -> Bools:
        """Returns, for each pair of an own row and the other's row, whether they disagree on the truth."""

    def truth_features(self) -> list[Feature]:
        """Returns the truth as columns, whose distributions can be compared between datasets."""
        return []

    def label_text(self, row: int) -> str | None:
        """Returns the row's truth as a correction records it, or None if it is not one label."""
        return None

    def read_label(self, correction: Correction) -> Any:
        """Returns the new label as `relabelled` takes it. Raises `ValueError`, with the reason, if it does not fit."""
        raise ValueError("these rows cannot be relabelled")

    def is_labelled(self, row: int, old: str, new: Any) -> bool:
        """Returns whether the row has that old label, or the new one already."""
        return self.label_text(row) == old or (new is not None and np.array_equal(vars(self)["truth"][..., row], new))

    def relabelled(self, labels: Mapping[int, Any]) -> Self:
        """Returns the dataset with those rows' truth replaced."""
        if not labels:
            return self
        truth = vars(self)["truth"].copy()
        for row, label in labels.items():
            truth[..., row] = label
        return replace(self, truth=truth)  # type: ignore[call-arg]


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassDataset(TableDataset):
    """Each row has one class."""

    classes: tuple[str, ...]
    truth: Ints  # indices into the classes

    def truth_differs(self, rows: Ints, other: Self, other_rows: Ints) -> Bools:
        differs: Bools = _places(self.classes, other.classes)[self.truth[rows]] != other.truth[other_rows]
        return differs

    def truth_features(self) -> list[Feature]:
        return [Feature("Label mix", self.truth.astype(float), self.classes)]

    def label_text(self, row: int) -> str:
        return str(self.classes[self.truth[row]])

    def read_label(self, correction: Correction) -> int:
        return _class_named(correction.new_label, self.classes)

    def is_labelled(self, row: int, old: str, new: Any) -> bool:
        return int(self.truth[row]) in (find_class(old, self.classes), new)


@dataclass(frozen=True, eq=False, kw_only=True)
class MultilabelDataset(TableDataset):
    classes: tuple[str, ...]
    truth: Bools  # (labels, rows)

    def truth_differs(self, rows: Ints, other: Self, other_rows: Ints) -> Bools:
        differs = np.zeros(len(rows), dtype=bool)
        for own, place in zip(self.truth, _places(self.classes, other.classes), strict=True):
            differs |= own[rows] != (place >= 0 and other.truth[place, other_rows])
        return differs

    def truth_features(self) -> list[Feature]:
        labels = zip(self.classes, self.truth, strict=True)
        return [Feature(f"Label {name}", own.astype(float), (f"no {name}", name)) for name, own in labels]

    def label_text(self, row: int) -> str:
        return ", ".join(sorted(self.classes[index] for index in np.flatnonzero(self.truth[:, row]))) or "no label"

    def read_label(self, correction: Correction) -> Bools:
        names = (correction.new_label,) if correction.labels is None else correction.labels
        return np.isin(np.arange(len(self.classes)), [_class_named(name, self.classes) for name in names])


@dataclass(frozen=True, eq=False, kw_only=True)
class RegressionDataset(TableDataset):
    truth: Floats

    def truth_differs(self, rows: Ints, other: Self, other_rows: Ints) -> Bools:
        # Two files may hold the same truth, rounded differently.
        return ~np.isclose(self.truth[rows], other.truth[other_rows], rtol=1e-4, atol=1e-6 * self.truth.std())

    def truth_features(self) -> list[Feature]:
        return [Feature("Actual value", self.truth)]

    def label_text(self, row: int) -> str:
        return f"{self.truth[row]:.7g}"

    def read_label(self, correction: Correction) -> float:
        with suppress(ValueError):
            value = float(correction.new_label) if correction.value is None else correction.value
            if abs(value) < limits.MAGNITUDE:
                return value
        raise ValueError(f"{quoted(correction.new_label)} is no number")


@dataclass(frozen=True, eq=False)
class ItemValues:
    """A score or a grade for pairs of a query and an item, in any order. No pair comes twice."""

    query: Ints
    item: Ints
    value: Floats

    def of_queries(self, queries: Ints, count: int) -> "ItemValues":
        place = np.full(count, -1)
        place[queries] = np.arange(len(queries))
        kept = place[self.query] >= 0
        return ItemValues(place[self.query[kept]], self.item[kept], self.value[kept])


@dataclass(frozen=True, eq=False, kw_only=True)
class RankingDataset(TableDataset):
    """A row is a query. Its source row is the first that the query has."""

    queries: Sequence[str]
    items: Sequence[str]  # sorted as text, which is the order that breaks ties
    judged: ItemValues

    def take(self, rows: Ints) -> Self:
        queries = [self.queries[row] for row in rows]
        return replace(super().take(rows), queries=queries, judged=self.judged.of_queries(rows, len(self)))

    def truth_differs(self, rows: Ints, other: Self, other_rows: Ints) -> Bools:
        """Two queries differ if an item has a different grade in each. A run need not list the other's items."""
        own, theirs = self.judged.of_queries(rows, len(self)), other.judged.of_queries(other_rows, len(other))
        their_place = {name: index for index, name in enumerate(other.items)}
        own_item = np.array([their_place.get(name, -1) for name in self.items], dtype=np.int64)[own.item]
        shared = np.flatnonzero(own_item >= 0)
        own_keys = own.query[shared] * len(other.items) + own_item[shared]
        their_keys = theirs.query * len(other.items) + theirs.item
        _, here, there = np.intersect1d(own_keys, their_keys, assume_unique=True, return_indices=True)
        regraded = shared[here][own.value[shared[here]] != theirs.value[there]]
        return np.bincount(own.query[regraded], minlength=len(rows)) > 0


def take_rows(record: _R, rows: Ints) -> _R:
    """Returns a dataclass with each of its arrays cut to those rows, along the last axis."""
    arrays = {name: value for name, value in vars(record).items() if isinstance(value, np.ndarray)}
    return replace(record, **{name: array.take(rows, axis=-1) for name, array in arrays.items()})  # type: ignore[type-var]


def _class_named(name: str, classes: Sequence[str]) -> int:
    if (index := find_class(name, classes)) is None:
        raise ValueError(f"there is no class {quoted(name)}")
    return index


def _is_equal(own: Any, other: Any) -> bool:
    return own is other or (np.array_equal(own, other) if isinstance(own, np.ndarray) else bool(own == other))


def _places(own: Sequence[str], other: Sequence[str]) -> Ints:
    """Returns each class's place among the others, in any letter case, or -1 if it has none."""
    place = {fold(name): index for fold in (str.casefold, str) for index, name in enumerate(other)}
    return np.array([place.get(name, place.get(name.casefold(), -1)) for name in own])
