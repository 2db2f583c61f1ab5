"""A table with typed columns: Parquet, Feather, or any table that is converted to Parquet or CSV."""

import csv
import io
import json
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from workbench.export.truth.sheet import CannotPatchError, holder_of, row_at
from workbench.readers.tables.cells.arrow_types import with_range_index
from workbench.utils.arrays import Ints
from workbench.utils.text import quoted


class ArrowSheet:
    def __init__(self, cells: pa.Table, places: Ints, encode: Callable[[pa.Table], bytes]) -> None:
        """The `places` are those of the rows, rising."""
        self._cells, self._places, self._encode = cells, places, encode
        self._names = [" ".join(name.split()) for name in cells.column_names]
        self._added: dict[str, str] = {}  # columns, each with its one text
        self._edits: dict[int, dict[int, Any]] = {}  # by column, and by row
        self._is_kept = np.ones(len(places), dtype=bool)

    def get(self, place: int, column: str) -> Any:
        holder, key = holder_of(self._record(self._row(place), self._index(column)), column)
        return holder[key]

    def put(self, place: int, column: str, value: Any) -> None:
        row, index = self._row(place), self._index(column)
        record = self._record(row, index)
        holder, key = holder_of(record, column)
        holder[key] = value
        self._edits.setdefault(index, {})[row] = record[self._cells.field(index).name]

    def drop(self, place: int) -> None:
        self._is_kept[self._row(place)] = False

    def add_column(self, name: str, text: str) -> None:
        self._added[name] = text

    def content(self) -> tuple[bytes, list[str]]:
        cells, losses = _without_views(self._cells), []
        for index, edits in self._edits.items():
            field, column = cells.field(index), _edited(cells.column(index), edits)
            if column.type != field.type:
                losses.append(f"The column {quoted(field.name)} is now {column.type}, as {field.type} cannot hold it.")
            cells = cells.set_column(
                index, field.with_type(column.type).with_nullable(field.nullable or column.null_count > 0), column
            )
        if not self._is_kept.all():
            cells = _with_stored_index(cells).filter(self._is_kept)
        for name, text in self._added.items():
            cells = cells.append_column(name, pa.repeat(text, cells.num_rows))
        return self._encode(_with_views_again(cells, self._cells.schema)), losses

    def _row(self, place: int) -> int:
        return row_at(self._places, place)

    def _index(self, column: str) -> int:
        if column in self._names:
            return self._names.index(column)
        for index, name in enumerate(self._names):
            if column.startswith(f"{name}."):
                return index
        raise CannotPatchError

    def _record(self, row: int, index: int) -> dict[str, Any]:
        value = self._edits.get(index, {}).get(row, self._cells.column(index)[row].as_py())
        return {self._cells.field(index).name: value}


def as_parquet(cells: pa.Table) -> bytes:
    file = pa.BufferOutputStream()
    parquet.write_table(_without_views(cells), file)
    return bytes(file.getvalue())


def as_arrow(cells: pa.Table, *, is_stream: bool) -> bytes:
    file = pa.BufferOutputStream()
    with (pa.ipc.new_stream if is_stream else pa.ipc.new_file)(file, cells.schema) as writer:
        writer.write_table(cells.unify_dictionaries())
    return bytes(file.getvalue())


def as_csv(cells: pa.Table, *, has_header: bool, gap_mark: str) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    if has_header:
        writer.writerow(cells.column_names)
    missing = gap_mark if cells.num_columns == 1 else ""  # an empty line would not be a row
    for batch in cells.to_batches(10_000):
        for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            writer.writerow(
                missing if cell is None else json.dumps(cell, default=str) if isinstance(cell, list) else cell
                for cell in row
            )
    return text.getvalue().encode()


def _without_views(cells: pa.Table) -> pa.Table:
    """Polars writes text as views, from which Arrow can neither take nor filter rows."""
    for index, field in enumerate(cells.schema):
        plain = _field_without_views(field)
        if plain.type != field.type:
            cells = cells.set_column(index, plain, cells.column(index).cast(plain.type))
    return cells


def _with_views_again(cells: pa.Table, original: pa.Schema) -> pa.Table:
    """Returns the table with the original type for each column that has only lost its views."""
    types = {(field.name, _field_without_views(field).type): field.type for field in original}
    for index, field in enumerate(cells.schema):
        kind = types.get((field.name, field.type), field.type)
        if kind != field.type:
            cells = cells.set_column(index, field.with_type(kind), cells.column(index).cast(kind))
    return cells


def _field_without_views(field: pa.Field) -> pa.Field:
    kind = field.type
    if pa.types.is_string_view(kind):
        kind = pa.large_string()
    elif pa.types.is_binary_view(kind):
        kind = pa.large_binary()
    elif pa.types.is_dictionary(kind):
        values = _field_without_views(pa.field("", kind.value_type))
        kind = pa.dictionary(kind.index_type, values.type, kind.ordered)
    elif pa.types.is_list(kind):
        kind = pa.list_(_field_without_views(kind.value_field))
    elif pa.types.is_large_list(kind):
        kind = pa.large_list(_field_without_views(kind.value_field))
    elif pa.types.is_fixed_size_list(kind):
        kind = pa.list_(_field_without_views(kind.value_field), kind.list_size)
    elif pa.types.is_struct(kind):
        kind = pa.struct(map(_field_without_views, kind))
    return field.with_type(kind)


def _edited(column: pa.ChunkedArray, edits: dict[int, Any]) -> pa.Array:
    """The type stays unless it cannot hold a new value, as integers cannot hold 2.5."""
    whole, values = column.combine_chunks(), list(edits.values())
    if pa.types.is_dictionary(whole.type):
        known = whole.dictionary.to_pylist()
        known += [each for each in dict.fromkeys(values) if each is not None and each not in known]
        code_of = {value: code for code, value in enumerate(known)}
        codes = {row: code_of.get(value) for row, value in edits.items()}
        indices = _edited(pa.chunked_array([whole.indices]), codes)
        return pa.DictionaryArray.from_arrays(
            indices, pa.array(known, whole.type.value_type), ordered=whole.type.ordered
        )
    try:
        new = (
            pa.array(values).cast(whole.type)
            if pa.types.is_primitive(whole.type) or pa.types.is_decimal(whole.type)
            else pa.array(values, whole.type)
        )
    except (pa.ArrowException, OverflowError):
        are_numbers = all(each is None or isinstance(each, int | float) for each in values)
        new = pa.array(values if are_numbers else [each and str(each) for each in values])
        try:
            whole = whole.cast(new.type)
        except pa.ArrowException:
            raise CannotPatchError from None
    picks = np.arange(len(whole))
    picks[list(edits)] = len(whole) + np.arange(len(edits))
    return pa.concat_arrays([whole, new]).take(picks)


def _with_stored_index(cells: pa.Table) -> pa.Table:
    """pandas keeps a range of ids as its start and its stop alone, which would not outlive the loss of a row."""
    indexed = with_range_index(cells)
    if indexed.num_columns == cells.num_columns:
        return cells
    name, facts = indexed.column_names[0], cells.schema.pandas_metadata
    shown = next(each["name"] for each in facts["index_columns"] if isinstance(each, dict))
    column = {"name": shown, "field_name": name, "pandas_type": "int64", "numpy_type": "int64", "metadata": None}
    facts |= {"index_columns": [name], "columns": [*facts["columns"], column]}
    return indexed.replace_schema_metadata(cells.schema.metadata | {b"pandas": json.dumps(facts).encode()})
