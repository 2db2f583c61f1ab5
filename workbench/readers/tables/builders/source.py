"""The table behind a run, as the layers above the readers use it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields

import numpy as np
import pyarrow as pa

from workbench.core.source_table import Feature, RowsOfRun, SharedIds
from workbench.readers.tables.cells import compute as pc
from workbench.readers.tables.cells.column import Column, is_text
from workbench.readers.tables.cells.features import as_feature
from workbench.readers.tables.cells.ids import are_unique, id_title, is_permutation
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.joining.keys import Side, shared_keys
from workbench.utils.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Source(Table):
    """It fulfils `SourceTable`, which documents the methods."""

    _features: dict[int, Feature] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, table: Table) -> "Source":
        return cls(**{each.name: getattr(table, each.name) for each in fields(Table)})

    def rows_with(self, column: int, texts: Sequence[str]) -> dict[str, list[int]]:
        own, wanted = self.columns[column], set(texts)
        rows: Iterable[int] = range(self.rows)
        if _is_plain(own):
            rows = np.flatnonzero(np.asarray(pc.is_in(own.texts, pa.array(wanted, pa.string())))).tolist()
        found: dict[str, list[int]] = {}
        for row in rows:
            if (text := own.cell(row)) in wanted:
                found.setdefault(text, []).append(row)
        return found

    def are_unique(self, column: int, rows: Ints) -> Bools:
        own = self.columns[column]
        texts = own.texts if _is_plain(own) else pa.chunked_array([list(map(own.cell, range(self.rows)))], pa.string())
        encoded = pc.dictionary_encode(texts, null_encoding="encode")
        codes = np.concatenate([np.asarray(chunk.indices) for chunk in encoded.chunks])[rows]
        return np.asarray(np.bincount(codes)[codes] == 1)

    def numbers_rows(self, column: int, rows: Ints) -> bool:
        return is_permutation(self.columns[column], rows)

    def sort_key(self, column: int) -> Floats:
        return self.feature(column).values

    def feature(self, column: int) -> Feature:
        if column not in self._features:
            self._features[column] = as_feature(self.columns[column])
        return self._features[column]

    def feature_of(self, column: int, rows: Ints) -> Feature:
        whole = self.columns[column]
        if column in self._features or len(rows) > self.rows / 2:
            return self.feature(column).take(rows)
        return as_feature(Column(whole.name, whole.cells.take(rows), whole.origin.take(rows)))

    def shared_ids(self, own: RowsOfRun, other: RowsOfRun) -> Iterator[SharedIds]:
        last_resorts = []
        for key in shared_keys(_side_of(own), _side_of(other)):
            if key.overlap == 0:
                continue
            is_unique = all(map(are_unique, key.values))
            names = [id_title(column) for column, _ in key.pairs]
            ids = SharedIds(names, *key.values, is_unique, is_certain=not key.may_be_row_numbers)
            if is_unique and not key.counts_rows:
                yield ids
            elif ids.is_certain and key.is_named:
                last_resorts.append(ids)
        yield from last_resorts


def _side_of(run: RowsOfRun) -> Side:
    table = run.source
    assert isinstance(table, Table)
    taken = run.used_columns | {column.name for column in table.metadata_columns}
    place = run.id_column
    ids = [] if place is None else [table.columns[place]]
    return Side([column for column in table.columns if column.name not in taken], ids, run.rows)


def _is_plain(column: Column) -> bool:
    return pa.types.is_integer(column.cells.type) or is_text(column.cells)
