"""Adding to a table the items that its truth or another model has, as rows without a prediction."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import pyarrow as pa

from workbench.readers.tables.cells.column import Column, Origin
from workbench.readers.tables.cells.table import Table
from workbench.utils.arrays import Ints

_T = TypeVar("_T", bound=Table)


@dataclass(frozen=True, eq=False)
class AddedRows:
    """Some rows of another table. A column that is in neither `columns` nor `constants` stays empty in them."""

    columns: Mapping[str, Column]  # the other table's, by the name of the column that each one fills
    rows: Ints
    constants: Mapping[str, int]  # the columns of the model and the split, each with the own row that it repeats


def with_added_rows(table: _T, additions: Sequence[AddedRows]) -> _T:
    """Returns the table with those rows at its end. Their place is 0 in a file that does not hold them."""
    if not additions:
        return table
    every = (*table.columns, *table.set_aside)
    origins = {origin: _longer_origin(origin, additions) for origin in {table.origin, *(c.origin for c in every)}}
    longer = {
        column: Column(
            column.name,
            _longer_cells(column, additions),
            origins[column.origin],
            column.hint,
            column.element,
            column.suffix,
        )
        for column in every
    }
    return replace(
        table,
        origin=origins[table.origin],
        columns=[longer[column] for column in table.columns],
        truth_columns=[longer[column] for column in table.truth_columns],
        set_aside={longer[column]: warning for column, warning in table.set_aside.items()},
        added_rows=table.added_rows + sum(len(added.rows) for added in additions),
    )


def _longer_origin(origin: Origin, additions: Sequence[AddedRows]) -> Origin:
    places = [origin.places]
    for added in additions:
        theirs = next(iter(added.columns.values())).origin
        is_in_file = theirs.path == origin.path
        places.append(theirs.places[added.rows] if is_in_file else np.zeros_like(added.rows))
    return replace(origin, places=np.concatenate(places))


def _longer_cells(column: Column, additions: Sequence[AddedRows]) -> pa.ChunkedArray:
    parts = [column.cells]
    for added in additions:
        if column.name in added.constants:
            parts.append(column.cells.take(np.full(len(added.rows), added.constants[column.name])))
        elif column.name in added.columns:
            parts.append(added.columns[column.name].cells.take(added.rows))
        else:
            parts.append(_empty_cells(column.cells, len(added.rows)))
    # One file may hold as numbers what the other holds as text.
    for kind in (column.cells.type, pa.string()):
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return pa.chunked_array([chunk for part in parts for chunk in part.cast(kind).chunks], kind)
    rest = _empty_cells(column.cells, sum(len(added.rows) for added in additions))
    return pa.chunked_array([*column.cells.chunks, *rest.chunks], column.cells.type)


def _empty_cells(like: pa.ChunkedArray, count: int) -> pa.ChunkedArray:
    return pa.chunked_array([pa.nulls(count, like.type)])
