"""Any column as something to filter or slice by. It never fails."""

import unicodedata
from contextlib import suppress

import numpy as np
import pyarrow as pa

from workbench.core.errors import InputError
from workbench.core.source_table import Feature
from workbench.readers.tables.cells import compute as pc
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.dates import as_seconds, without_time_zones
from workbench.readers.tables.cells.numbers import MISSING
from workbench.readers.tables.cells.spelling import natural_order
from workbench.utils.arrays import Ints

_SORTED_NATURALLY = 50_000  # more labels than this are ids, whose order hardly matters
_CODE = r"^(0\d+|-?\d{16,})$"  # as a number it would lose a zero or a digit


def as_feature(column: Column) -> Feature:
    """Returns numbers, dates or labels. Codes such as 007, and ids too long for a float, are labels."""
    if column.is_numeric and not _holds_codes(column):
        with suppress(InputError):
            values = column.numbers_or_infinite
            return Feature(column.name, np.where(np.isinf(values), np.nan, values).astype(float, copy=False))
    distinct, codes = distinct_texts(column)
    missing = np.asarray(pc.is_in(pc.utf8_lower(distinct), pa.array(sorted(_missing_labels(distinct)))))
    filled = np.flatnonzero(~missing)
    labels = distinct.take(filled)
    values = np.full(len(distinct), np.nan)
    clock_times, offsets = without_time_zones(labels)
    if (seconds := as_seconds(clock_times)) is not None:
        values[filled] = seconds
        if offsets is None:
            return Feature(column.name, values[codes], is_date=True)
        utc_offsets = np.zeros(len(distinct), dtype=np.float32)
        utc_offsets[filled] = offsets
        return Feature(column.name, values[codes], is_date=True, utc_offsets=utc_offsets[codes])
    order = np.asarray(pc.sort_indices(labels)).tolist()
    names = labels.to_pylist()
    if len(names) <= _SORTED_NATURALLY:
        order.sort(key=lambda index: natural_order(names[index]))
    values[filled[order]] = np.arange(len(order))
    return Feature(column.name, values[codes], [names[index] for index in order])


def distinct_texts(column: Column) -> tuple[pa.Array, Ints]:
    """Returns the texts in order of first appearance, and each row's index among them.

    Spaces around a text are dropped, and an accent is the same whether it is stored with its letter or apart.
    """
    encoded = pc.dictionary_encode(_trimmed(column)).combine_chunks()
    texts, codes = encoded.dictionary, np.asarray(encoded.indices)
    if pc.all(pc.string_is_ascii(texts)).as_py():
        return texts, codes
    composed = pc.dictionary_encode(pa.array([unicodedata.normalize("NFC", text) for text in texts.to_pylist()]))
    return composed.dictionary, np.asarray(composed.indices)[codes]


def _holds_codes(column: Column) -> bool:
    if pa.types.is_floating(column.cells.type):
        return False
    if pa.types.is_integer(column.cells.type):
        return any(abs(end or 0) >= 10**15 for end in pc.min_max(column.cells).as_py().values())
    if any("." in cell or "," in cell for cell in column.sample):
        return False
    return bool(pc.any(pc.match_substring_regex(pc.unique(_trimmed(column)), _CODE)).as_py())


def _trimmed(column: Column) -> pa.ChunkedArray:
    try:
        texts = column.texts
    except InputError:
        texts = pa.chunked_array([[column.cell(row) for row in range(len(column.cells))]], pa.string())
    return pc.utf8_trim_whitespace(texts)


def _missing_labels(distinct: pa.Array) -> frozenset[str]:
    """None is a fair label, and so is NA among codes such as EU and APAC."""
    others = [text for text in distinct[:50].to_pylist() if text.lower() not in MISSING]
    are_codes = bool(others) and all(text.isupper() and 1 < len(text) < 6 for text in others)
    return MISSING - ({"none", "na"} if are_codes else {"none"})
