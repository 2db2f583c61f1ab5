"""Cells that hold several values: a vector of numbers, or a set of labels."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from workbench.core.options import Role
from workbench.readers.tables.cells import compute as pc
from workbench.readers.tables.cells.column import Column, Element, Origin
from workbench.readers.tables.cells.mappings import columns_by_label
from workbench.readers.tables.cells.names import role_of
from workbench.readers.tables.cells.numbers import MISSING, marks_that_fit
from workbench.readers.tables.cells.spelling import is_whole_number, label_key, natural_order
from workbench.readers.tables.cells.table import Table, check_shape
from workbench.utils.arrays import Bools

_BRACKETED = r"(?s)^(?:array|tensor|tf\.Tensor|set|c)?[\[({]+(.*?)[\])}]*(?:, [a-z_]+=.*\)|[\])}])$"
_NUMBERS = re.compile(r"(?:[\s,;]|[-+.\d]|e[-+]?\d|nan)*", re.IGNORECASE)
_NUMPY_WRAPPER = r"np\.\w+\(([^()]*)\)"
_AS_NUMBERS = (
    (_NUMPY_WRAPPER, r"\1"),
    (r"(?i)\btrue\b", "1"),
    (r"(?i)\bfalse\b", "0"),
    ("null|None", "nan"),
    ("[\"']", ""),
)
_WHOLE_NUMBERS = re.compile(r"\d+(?:[ ,;|]+\d+)*")
_SEPARATORS = "|;,"


def element_columns(name: str, matrix: NDArray[Any], origin: Origin, hint: str) -> list[Column]:
    parts = np.ascontiguousarray(matrix.T)
    return [
        Column(f"{name}[{index}]", pa.chunked_array([pa.array(part)]), origin, hint, Element(name, index))
        for index, part in enumerate(parts)
    ]


def with_vectors_spread(table: Table, wanted: Iterable[Column]) -> Table:
    """Each wanted column of vectors or mappings gives way to a column for each element."""
    spread = {column: parts for column in wanted if (parts := columns_by_label(column) or element_columns_of(column))}
    if not spread:
        return table
    columns = [part for each in table.columns for part in spread.get(each, [each])]
    return replace(table, columns=columns)


def element_columns_of(column: Column) -> list[Column]:
    """Returns a column for each element of a column of vectors. It is empty for any other column."""
    if (lists := _number_lists(column)) is None:
        return []
    lengths = np.asarray(pc.list_value_length(lists).fill_null(0))
    try:
        values = np.asarray(
            lists.flatten().cast(pa.float32() if lists.type.value_type == pa.float32() else pa.float64())
        )
    except pa.ArrowInvalid:
        row = next(row for row, cell in enumerate(lists.to_pylist()) if not all(map(_is_number, cell or ())))
        raise column.fault(row, "is not a list of numbers. It may have been shortened when it was saved") from None
    width, are_whole = (
        int(np.bincount(lengths)[1:].argmax()) + 1 if lengths.any() else 0,
        (values == values.round()).all(),
    )
    is_ragged = (uneven := (lengths != width) & (lengths > 0)).any()
    if not width or (
        are_whole
        and (is_ragged or (width > 1 and not np.isin(values, (0, 1)).all() and role_of(column.hint) is not Role.SCORE))
    ):
        return []  # sets of numbered labels
    if is_ragged:
        raise column.fault(int(np.argmax(uneven)), f"has {lengths[uneven][0]} values, but most rows have {width}")
    check_shape(column.origin.path, len(lengths), width)
    matrix = np.full((len(lengths), width), np.nan, dtype=values.dtype)
    matrix[lengths > 0] = values.reshape(-1, width)
    if width == 1:
        return [Column(column.name, pa.chunked_array([matrix[:, 0]]), column.origin, column.hint)]
    return element_columns(column.name, matrix, column.origin, column.hint)


def _is_number(text: str) -> bool:
    try:
        pa.scalar(text).cast(pa.float64())
    except pa.ArrowInvalid:
        return False
    return True


def _number_lists(column: Column) -> pa.Array | None:
    if column.is_list:
        kind = column.cells.type.value_type
        is_plain = pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_boolean(kind)
        return column.cells.combine_chunks() if is_plain else None
    if column.is_numeric:
        return None
    sample, needed = column.sample, []
    for pattern, replacement in _AS_NUMBERS:
        if any(re.search(pattern, cell) for cell in sample):
            sample = [re.sub(pattern, replacement, cell) for cell in sample]
            needed.append((pattern, replacement))
    inner = [found[1] for cell in sample if cell[:1] != "(" or "," in cell if (found := re.match(_BRACKETED, cell))]
    # An empty list may be one of anything.
    if 2 * sum(bool(text and _NUMBERS.fullmatch(text)) for text in inner) <= len(sample) - inner.count(""):
        return None
    texts = pc.utf8_trim_whitespace(column.texts.combine_chunks())
    texts = pc.if_else(pc.is_in(pc.utf8_lower(texts), pa.array(sorted(MISSING))), "", texts)
    for pattern, replacement in needed:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    texts = pc.utf8_trim_whitespace(
        pc.replace_substring_regex(pc.replace_substring_regex(texts, _BRACKETED, r"\1"), "[,;]", " ")
    )
    return pc.utf8_split_whitespace(pc.if_else(pc.equal(texts, ""), None, texts))


def label_sets(column: Column, *, surely: bool) -> tuple[list[list[str]], NDArray[Any]] | None:
    """Returns the distinct sets, and each row's index among them. Unless `surely`, it is None for single labels."""
    if column.is_list:
        return _sets_of_lists(column)
    if not surely and not _may_be_sets(column):
        return None
    texts, codes = column.spellings
    sets = _sets_in_texts(texts, surely=surely)
    return None if sets is None else (sets, codes)


def _sets_of_lists(column: Column) -> tuple[list[list[str]], NDArray[Any]]:
    try:
        joined = pc.binary_join(column.cells.cast(pa.list_(pa.string())), "\0").fill_null("")
    except pa.ArrowException:
        raise column.fault(0, "is not a list of labels. Give each label its own column") from None
    encoded = pc.dictionary_encode(joined).combine_chunks()
    sets = [[label.strip() for label in text.split("\0") if label.strip()] for text in encoded.dictionary.to_pylist()]
    return sets, np.asarray(encoded.indices)


def _sets_in_texts(texts: Sequence[str], *, surely: bool) -> list[list[str]] | None:
    if any(text.startswith('c("') for text in texts):
        # R writes a set of one bare.
        return [[] if text == "character(0)" else _listed_parts(text, "\0") for text in texts]
    texts = ["" if text.strip().lower() in (*MISSING, "set()") else text for text in texts]
    if (bracketed := _bracketed_sets(texts)) is not None:
        return bracketed
    for mark in _SEPARATORS:
        if any(mark in text for text in texts):
            sets = [_parts(text, mark) for text in texts]
            return sets if surely or _recombine(sets) else None
    return _spaced_sets(texts, surely=surely)


def _bracketed_sets(texts: Sequence[str]) -> list[list[str]] | None:
    """Returns None unless all are lists. Ranges such as (0, 10] and [10, 20) are single labels."""
    texts = [text.strip() for text in texts]
    brackets = [re.match(_BRACKETED, text) for text in texts]
    if not any(brackets) or not all(text[:1] + text[-1:] in ("", "[]", "{}", "()") for text in texts):
        return None
    inner = [re.sub(_NUMPY_WRAPPER, r"\1", found[1]) if found else "" for found in brackets]
    return [_listed_parts(text, "," if "," in text else " ") for text in inner]


def _spaced_sets(texts: Sequence[str], *, surely: bool) -> list[list[str]] | None:
    """Spaces part labels only if the words also stand alone or in other company."""
    spaced = [_parts(text, " ") for text in texts]
    if surely:
        return spaced if _recombine(spaced) else [_parts(text, "\0") for text in texts]
    # Names of several words are hardly more than their words, or are all as long, as "red cube" and its kin.
    filled = {tuple(map(label_key, labels)) for labels in spaced if labels}
    are_many = len(filled) > 1.5 * len(set().union(*filled))
    return spaced if are_many and len(set(map(len, filled))) > 2 else None


def labels_in(columns: Iterable[Column], fold: Callable[[str], str]) -> list[str]:
    """Returns the labels that the columns' sets hold, in natural order. Those that `fold` alike are one."""
    names: dict[str, str] = {}
    for column in columns:
        sets = label_sets(column, surely=True)
        assert sets is not None
        for members in sets[0]:
            for label in members:
                names.setdefault(fold(label), label_key(label) if is_whole_number(label) else label)
    return sorted(names.values(), key=natural_order)


def unknown_sets(column: Column) -> Bools:
    """An empty cell is the empty set, unless the file has [] for that."""
    if column.is_list:
        return np.asarray(column.cells.is_null())
    has_brackets = any(cell.startswith("[") for cell in column.sample)
    unknown = MISSING if has_brackets else MISSING - {"", "none", "-", "–"}
    texts, codes = column.spellings
    gaps: Bools = np.array([text.strip().lower() in unknown for text in texts])[codes]
    return gaps


def _may_be_sets(column: Column) -> bool:
    if column.is_numeric:
        # 1,2 may be a fraction, but 1,2,3 is not.
        return all(map(_WHOLE_NUMBERS.fullmatch, column.sample)) and not all(map(marks_that_fit, column.sample))
    return any(mark in cell for cell in column.sample for mark in f"{_SEPARATORS} [{{")


def _recombine(sets: list[list[str]]) -> bool:
    """Unlike the parts of names such as "tench, Tinca tinca"."""
    uses = Counter(label for each in sets for label in set(each))
    return 2 * sum(count > 1 for count in uses.values()) >= len(uses) > 0 or (
        len(uses) <= len(sets) and any(count > 1 for count in uses.values())
    )


def _listed_parts(text: str, mark: str) -> list[str]:
    if quoted := re.findall(r"'([^']*)'|\"([^\"]*)\"", text):
        return [label for pair in quoted if (label := "".join(pair).strip())]
    return _parts(text, mark)


def _parts(text: str, mark: str) -> list[str]:
    return [] if text.strip().lower() in MISSING else [part.strip() for part in text.split(mark) if part.strip()]
