"""A run is one model's predictions on one split, beside the truth. These are the runs that come from tables."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from workbench.data.arrays import Bools, Floats, Ints
from workbench.data.inventory import InputItem
from workbench.data.notes import Note
from workbench.data.options import Role, ScoreKind


@dataclass(frozen=True, eq=False)
class Feature:
    """A column as something to filter, slice or plot by."""

    name: str
    values: Floats  # NaN where missing; indices into `labels` if there are any; for dates, seconds since 1970
    labels: Sequence[str] | None = None
    is_date: bool = False  # then the values are the times as they are written, whatever their time zones
    utc_offsets: Floats | None = None  # in seconds, for dates that state a time zone

    def take(self, rows: Ints) -> "Feature":
        offsets = None if self.utc_offsets is None else self.utc_offsets[rows]
        return replace(self, values=self.values[rows], utc_offsets=offsets)


@dataclass(frozen=True, eq=False)
class SharedIds:
    """Columns whose values two runs share. Keys are equal where the ids are, and negative for a row without one."""

    names: Sequence[str]
    own_keys: Ints
    other_keys: Ints
    are_unique: bool
    is_certain: bool  # if not, both hold the numbers 1 to n, as two rankings or two fresh indexes would too


class SourceTable(Protocol):
    """The file behind a run, with the columns of a separate truth joined to it."""

    @property
    def headers(self) -> Sequence[str]: ...

    @property
    def place_name(self) -> str: ...

    @property
    def truth_path(self) -> Path | None: ...

    def cell(self, row: int, column: int) -> str: ...

    def place(self, row: int) -> int: ...

    def sort_key(self, column: int) -> Floats: ...

    def feature(self, column: int) -> Feature:
        """Never fails: a column that is neither numbers nor dates is labels."""

    def shared_ids(self, own: "TableRun", other: "TableRun") -> Iterator[SharedIds]:
        """Yields what may identify the rows of a run from this table and of another run, likeliest first."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Run:
    name: str  # no two runs that are open together share it
    reading: str  # what was understood of the files, in one line
    paths: tuple[Path, ...]
    inventory: tuple[InputItem, ...] = ()
    notes: tuple[Note, ...] = ()
    model: str = ""  # shared by the splits of one model
    split: str | None = None  # as the file or the user names it
    read_at: int = field(default_factory=time.time_ns)


@dataclass(frozen=True, eq=False, kw_only=True)
class TableRun(Run):
    # The fields whose last axis runs along the rows.
    _ALONG_ROWS: ClassVar[tuple[str, ...]] = (
        *("kept", "position", "weight"),
        *("truth", "predicted", "score", "scores", "confidence"),
    )

    source: SourceTable
    kept: Ints  # the source's row behind each of the run's rows
    skipped: Ints  # the source's rows that lack a value in use
    position: Ints  # each row's place among those that the file lists for this run, skipped ones included
    listed: int  # how many those are
    used_columns: frozenset[str]  # those that hold the truth, or any model's output
    roles: tuple[tuple[Role, str], ...] = ()  # the columns that this run was read from
    weight: Floats | None = None  # none is negative, and not all are 0
    photos: Path | None = None  # the folder that the image column's names start from

    def column_of(self, *roles: Role) -> int | None:
        """That of the first role that has one."""
        names = [name for role in roles for each, name in self.roles if each is role and name in self.source.headers]
        return self.source.headers.index(names[0]) if names else None

    def take(self, rows: Ints) -> Self:
        parts = {name: vars(self).get(name) for name in self._ALONG_ROWS}
        taken: dict[str, Any] = {name: part.take(rows, axis=-1) for name, part in parts.items() if part is not None}
        return replace(self, **taken)


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassificationRun(TableRun):
    classes: tuple[str, ...]
    truth: Ints  # indices into classes
    predicted: Ints | None  # the file's own labels
    unanswered: Floats | None = None  # each source row's weight if it was skipped for lack of a prediction, or else 0


@dataclass(frozen=True, eq=False, kw_only=True)
class BinaryRun(ClassificationRun):
    """Class 0 is the negative and class 1 the positive."""

    score: Floats | None
    score_kind: ScoreKind


@dataclass(frozen=True, eq=False, kw_only=True)
class MulticlassRun(ClassificationRun):
    scores: Floats | None  # (classes, rows), so that one class's scores lie together
    score_kind: ScoreKind  # never LOGIT: softmax has been applied
    confidence: Floats | None  # of the predicted class, in files that hold no more
    has_no_prediction_class: bool = False  # then the last class is none: it stands for a missing prediction


@dataclass(frozen=True, eq=False, kw_only=True)
class MultilabelRun(TableRun):
    """Arrays are shaped (labels, rows). There are predicted labels, scores, or both."""

    classes: tuple[str, ...]
    truth: Bools
    predicted: Bools | None
    scores: Floats | None
    score_kind: ScoreKind  # never LOGIT: a sigmoid has been applied


@dataclass(frozen=True, eq=False, kw_only=True)
class RegressionRun(TableRun):
    truth: Floats
    predicted: Floats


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
class RankingRun(TableRun):
    """A row of the run is a query, which has both retrieved and judged items; `kept` is its first source row."""

    queries: Sequence[str]
    items: Sequence[str]  # sorted as text, which is the order that breaks ties
    retrieved: ItemValues
    judged: ItemValues

    def take(self, rows: Ints) -> Self:
        retrieved, judged = (part.of_queries(rows, len(self.queries)) for part in (self.retrieved, self.judged))
        queries = [self.queries[row] for row in rows]
        return replace(super().take(rows), queries=queries, retrieved=retrieved, judged=judged)
