"""Giving types to columns that were read as text, for a format that has types."""

import json
from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.readers.tables.cells.column import is_text
from workbench.readers.tables.cells.numbers import MISSING, BadNumberError, NumberStyle, parse_numbers

_WHOLE = r"^(0|-?[1-9]\d*)$"
_WHOLE_WITH_POINT = r"^(0|-?[1-9]\d{0,14})\.0$"
# As a number, 007 would lose its zeros, 12E3 its letter, and a long id its last digits.
_CODE = r"^[+-]?0\d|^\d+[eE]\d+$|^\+|^-?\d{16,}$"
_DATE_TYPES = (pa.date32(), pa.timestamp("us"), pa.timestamp("us", "UTC"))


def with_types_found(cells: pa.Table, style: NumberStyle, naming: Collection[str]) -> pa.Table:
    """Returns the table with numbers, truth values and ISO dates typed, where a whole column holds them.

    The `naming` columns hold classes or ids, so they get a type only if no spelling is lost by it.
    """
    columns = []
    for name, column in zip(cells.column_names, cells.columns, strict=True):
        columns.append(_typed(column, style, is_naming=name in naming) if is_text(column) else column)
    return pa.table(columns, names=cells.column_names)


def with_lists_decoded(cells: pa.Table) -> pa.Table:
    """Returns the table with lists in place of their JSON text, where Arrow has a type for them."""
    for index, column in enumerate(cells.columns):
        if is_text(column) and _all_match(column, r"^\["):
            with suppress(ValueError, OverflowError, pa.ArrowException):
                lists = pa.array([text and json.loads(text) for text in column.to_pylist()])
                cells = cells.set_column(index, cells.column_names[index], lists)
    return cells


def _typed(column: pa.ChunkedArray, style: NumberStyle, *, is_naming: bool) -> pa.ChunkedArray | pa.Array:
    texts = pc.utf8_trim_whitespace(column)
    # Among classes, "None" and "-" may be names.
    gaps = ["", "na", "nan"] if is_naming else sorted(MISSING)
    texts = pc.if_else(pc.is_in(pc.utf8_lower(texts), pa.array(gaps)), None, texts)
    if texts.null_count == len(texts):
        return column
    with suppress(pa.ArrowInvalid, BadNumberError):
        if _all_match(texts, _WHOLE):
            return texts.cast(pa.int64())
        if _all_match(texts, "(?i)^(true|false)$"):
            return pc.equal(pc.utf8_lower(texts), "true")
        if is_naming:
            return texts.cast(pa.float64()) if _all_match(texts, _WHOLE_WITH_POINT) else column
        if _all_match(texts, r"^\d{4}-\d\d-\d\d"):
            return _as_dates(texts) or column
        if not pc.any(pc.match_substring_regex(texts, _CODE)).as_py():
            numbers = parse_numbers(texts.fill_null(""), style)
            return pa.array(numbers, mask=np.isnan(numbers))
    return column


def _as_dates(texts: pa.ChunkedArray) -> pa.ChunkedArray | None:
    for kind in _DATE_TYPES:
        with suppress(pa.ArrowInvalid):
            return texts.cast(kind)
    return None


def _all_match(texts: pa.ChunkedArray, pattern: str) -> bool:
    """Returns whether there are filled cells, and all of them match."""
    return bool(pc.all(pc.match_substring_regex(texts, pattern)).as_py())
