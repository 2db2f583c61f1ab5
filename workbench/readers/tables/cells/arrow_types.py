"""Reducing the Arrow types that Polars, Spark and pandas write to the few that columns work with."""

from contextlib import suppress

import numpy as np
import pyarrow as pa

from workbench.core import limits
from workbench.readers.tables.cells import compute as pc

PANDAS_INDEX = "__index_level_0__"
_SPARK_VECTOR_FIELDS = ["type", "size", "indices", "values"]
_MOST_VALUES_FILLED_IN = 20_000_000


def with_plain_types(cells: pa.Table) -> pa.Table:
    """Returns the table with a column "a.b" for each field of a struct, and with one type for all text."""
    for _ in range(limits.NESTING):
        cells = pa.Table.from_arrays([_plain(column) for column in cells.columns], cells.column_names)
        if not any(pa.types.is_struct(kind) for kind in cells.schema.types):
            break
        cells = cells.flatten()
    return cells


def with_range_index(cells: pa.Table) -> pa.Table:
    """Adds the index that pandas keeps in the metadata, unless it is nameless and only counts the rows from 0."""
    with suppress(ValueError, TypeError, KeyError, AttributeError, OverflowError):
        for index in (cells.schema.pandas_metadata or {}).get("index_columns", ()):
            if not isinstance(index, dict) or index["name"] in cells.column_names:
                continue
            numbers = range(index["start"], index["stop"], index["step"])
            # A file that was filtered outside pandas keeps the metadata of the rows that it had.
            if len(numbers) == cells.num_rows and (index["name"] is not None or numbers != range(cells.num_rows)):
                name = PANDAS_INDEX if index["name"] is None else str(index["name"])
                return cells.add_column(0, name, pa.array(np.arange(numbers.start, numbers.stop, numbers.step)))
    return cells


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = column.type
    if pa.types.is_dictionary(kind):
        values = [chunk.dictionary.cast(_plain_type(kind.value_type)).take(chunk.indices) for chunk in column.chunks]
        return pa.chunked_array(values, _plain_type(kind.value_type))
    if pa.types.is_struct(kind) and [field.name for field in kind] == _SPARK_VECTOR_FIELDS:
        return _spark_vectors(column)
    return column if _plain_type(kind) == kind else column.cast(_plain_type(kind))


def _plain_type(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_string_view(kind):
        return pa.large_string()
    if pa.types.is_binary_view(kind):
        return pa.large_binary()
    if pa.types.is_float16(kind):
        return pa.float32()
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        inner = _plain_type(kind.value_type)
        return kind if inner == kind.value_type else pa.large_list(inner)
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_plain_type(field.type)) for field in kind])
    return kind


def _spark_vectors(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Returns a list for each of Spark ML's vectors. A sparse one is of type 0, and lists only what is not zero."""
    kinds, sizes, indices, values = column.flatten()
    if not pc.any(pc.equal(kinds, 0)).as_py():
        return values
    if pc.max(sizes).as_py() > limits.CLASSES or pc.sum(sizes).as_py() > _MOST_VALUES_FILLED_IN:
        return column  # features, which stay as they were written

    def dense(size: int | None, places: list[int] | None, numbers: list[float] | None) -> list[float] | None:
        if size is None or places is None or numbers is None:
            return numbers
        filled = dict(zip(places, numbers, strict=False))
        return [filled.get(place, 0.0) for place in range(size)]

    rows = map(dense, sizes.to_pylist(), indices.to_pylist(), values.to_pylist())
    return pa.chunked_array([pa.array(rows, pa.list_(pa.float64()))])
