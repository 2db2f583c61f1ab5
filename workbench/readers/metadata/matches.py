"""Which row of the metadata belongs to each item, and what is said of those that have none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.features import as_feature
from workbench.readers.tables.cells.ids import is_index
from workbench.readers.tables.cells.table import Table
from workbench.utils.arrays import Ints
from workbench.utils.text import listed, quoted


class NothingJoinsError(InputError):
    """No row of the metadata belongs to any of the runs."""


@dataclass(frozen=True, eq=False)
class Match:
    """How the metadata joins the images of a dataset, or the rows of a source table."""

    key: Sequence[Column]  # of the metadata; empty if it has none
    rows: Ints  # each item's row in the metadata, or -1
    first_rows: Ints  # for each row of the metadata, the first one with its key, or -1 if it has no key
    failure: str = ""  # why nothing joins, should that be so
    notes: tuple[Note, ...] = ()

    @classmethod
    def of_keys(cls, key: Sequence[Column], wanted: Ints, held: Ints, failure: str) -> "Match":
        """`wanted` has a key for each item and `held` one for each row of the metadata. A negative key is none."""
        distinct, firsts, index = np.unique(held, return_index=True, return_inverse=True)
        place = np.searchsorted(distinct, wanted).clip(max=len(distinct) - 1)
        rows = np.where((wanted >= 0) & (distinct[place] == wanted), firsts[place], -1)
        return cls(key, rows, np.where(held >= 0, firsts[index], -1), failure)

    @classmethod
    def without_key(cls, items: int, metadata: Table, failure: str) -> "Match":
        return cls((), np.full(items, -1), np.full(metadata.rows, -1), failure)

    @property
    def count(self) -> int:
        return int((self.rows >= 0).sum())

    @property
    def key_names(self) -> str:
        return listed(column.name or "the index" for column in self.key)

    def key_text(self, row: int) -> str:
        return ", ".join(column.cell(row) for column in self.key)

    def further_columns(self, metadata: Table) -> Iterator[Column]:
        """Yields the columns that the metadata adds: all but its key, a data frame's index, and lists."""
        for column in metadata.columns:
            is_row_number = is_index(column) and (column.is_numeric or not column.name)
            if column not in self.key and not is_row_number and not pa.types.is_nested(column.cells.type):
                yield column

    def refuse_conflicts(self, metadata: Table) -> None:
        """Raises `InputError` if two rows with the same key differ. Rows that repeat exactly do no harm."""
        repeats = np.flatnonzero((self.first_rows >= 0) & (self.first_rows != np.arange(metadata.rows)))
        for column in self.further_columns(metadata) if len(repeats) else ():
            values = as_feature(column).values
            later, earlier = values[repeats], values[self.first_rows[repeats]]
            if (differs := (later != earlier) & ~(np.isnan(later) & np.isnan(earlier))).any():
                row = int(repeats[np.argmax(differs)])
                first = int(self.first_rows[row])
                raise InputError(
                    f"{column.where(row)}: {quoted(self.key_text(row))} comes again in {self.key_names}, but with "
                    f"{quoted(column.cell(row))} in {quoted(column.name)}, where {metadata.place_name} "
                    f"{metadata.place(first)} has {quoted(column.cell(first))}. Keep one row for each."
                )
