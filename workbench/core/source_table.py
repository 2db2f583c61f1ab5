"""What the layers above the readers can ask of the table behind a run."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from workbench.utils.arrays import Bools, Floats, Ints

_OUTCOME = re.compile(
    "(abs|absolute|sq|squared|is|log|pred|prediction|predicted)?"
    "(err|error|resid|residual|loss|correct|wrong|logit|entropy|confidence)s?",
    re.IGNORECASE,
)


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

    def place(self, row: int) -> int:
        """Returns the row's line or number in its file, or 0 if only the truth or another model lists it."""

    def rows_with(self, column: int, texts: Sequence[str]) -> dict[str, list[int]]:
        """Returns the rows whose cell in that column is exactly one of the texts, by that text."""

    def are_unique(self, column: int, rows: Ints) -> Bools:
        """Returns for each of those rows whether no other of them has the same cell in that column."""

    def numbers_rows(self, column: int, rows: Ints) -> bool:
        """Returns whether the column holds 0 to n or 1 to n in those rows, in any order."""

    def sort_key(self, column: int) -> Floats: ...

    def feature(self, column: int) -> Feature:
        """Never fails: a column that is neither numbers nor dates is labels."""

    def feature_of(self, column: int, rows: Ints) -> Feature:
        """Returns the column as those rows alone would give it, which spares reading all of a long one."""

    def shared_ids(self, own: "RowsOfRun", other: "RowsOfRun") -> Iterator[SharedIds]:
        """Yields what may identify the rows of a run from this table and of another run, likeliest first."""


@dataclass(frozen=True, eq=False)
class RowsOfRun:
    """The rows that one run has of a table."""

    source: SourceTable
    rows: Ints
    used_columns: frozenset[str]  # those that hold the truth, or any model's output
    id_column: int | None


def is_id_name(column: str) -> bool:
    """Returns whether the column's name says that it identifies the rows, as "txn_id" does."""
    return bool(re.fullmatch(r"(.*[_ .])?(id|uuid|index|idx|identifier|key|row)|unnamed.*", column, re.IGNORECASE))


def is_outcome_name(column: str) -> bool:
    """Returns whether the column's name says that it follows from the predictions, as "abs_error" does."""
    return bool(_OUTCOME.fullmatch(re.sub("[ _.-]", "", column)))
