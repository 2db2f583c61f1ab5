"""Comparing ids between files. They are compared as text, so no digit and no leading zero is ever lost."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa

from workbench.core.options import Role
from workbench.readers.tables.cells import compute as pc
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.features import distinct_texts
from workbench.readers.tables.cells.names import role_of, strength_of, words
from workbench.utils.arrays import Ints, run_starts

Pair = tuple[Column, Column]
NO_ID = -1
_MOST_FOLDERS = 8
_FILE_NAME = re.compile(r"\.[A-Za-z]\w{1,4}$")
# Spellings that programs change on the way, from the most harmless to the least.
_RESPELLINGS = (
    ((r"^(-?\d+)\.0*$", r"\1"),),  # one gap in a column is enough for pandas to write 7 as 7.0
    ((r"^(\d{4}-\d\d-\d\d)[T ]00:00:00(\.0*)?$", r"\1"), (r"^(\d{4}-\d\d-\d\d)[T ]([\d:]+)(\.0*)?$", r"\1 \2")),
    ((r"^0+(\d+)$", r"\1"), (r"^(-?\d+\.\d*[1-9])0+$", r"\1")),  # spreadsheets drop these zeros
)


def id_keys(*columns: Column) -> list[Ints]:
    """Returns a key for each row of each column. Keys are equal where the ids are, and NO_ID for an empty cell.

    Two spellings, such as 7 and 007, are one id only if no column uses such spellings to tell its own rows apart.
    """
    numbers = [_plain_integers(column) for column in columns]
    if all(each is not None for each in numbers):
        return [each for each in numbers if each is not None]

    texts, codes = zip(*map(distinct_texts, columns), strict=True)
    texts = _by_path_tails(tuple(map(_without_exponents, texts)))
    for replacements in _RESPELLINGS:
        respelled = tuple(_replaced(own, replacements) for own in texts)
        if all(pc.count_distinct(new) == pc.count_distinct(old) for new, old in zip(respelled, texts, strict=True)):
            texts = respelled
    known = pc.unique(pa.concat_arrays(list(texts)))
    known = known.filter(pc.not_equal(known, ""))
    places = (np.asarray(pc.index_in(own, known).fill_null(NO_ID), dtype=np.int64) for own in texts)
    return [own[rows] for own, rows in zip(places, codes, strict=True)]


def joint_keys(pairs: Sequence[Pair]) -> tuple[Ints, Ints]:
    """Returns the keys of the two tables' rows, for an id that is made of all these pairs of columns."""
    own, other = id_keys(*pairs[0])
    for pair in pairs[1:]:
        first, second = np.concatenate([own, other]), np.concatenate(id_keys(*pair))
        joint = _dense(_dense(first) * len(first) + _dense(second))
        own, other = joint[: len(own)], joint[len(own) :]
    return own, other


def are_unique(keys: Ints) -> bool:
    """Whether no id comes twice. Empty cells do not count."""
    known = np.sort(keys[keys != NO_ID])
    return len(known) > 0 and not (known[1:] == known[:-1]).any()


def share_in_common(own: Ints, other: Ints) -> float:
    """Returns the share of the ids of the side with fewer that the other side has too."""
    # Sorting is several times faster than np.unique on millions of ids.
    own, other = (np.sort(keys[keys != NO_ID]) for keys in (own, other))
    own, other = own[run_starts(own)], other[run_starts(other)]
    return len(np.intersect1d(own, other, assume_unique=True)) / max(min(len(own), len(other)), 1)


def counts_rows(column: Column, rows: Ints | slice = slice(None)) -> bool:
    """Whether it runs 0, 1, 2 or 1, 2, 3, and so says no more than a row's position does."""
    numbers = _plain_integers(column)
    return numbers is not None and numbers[rows][0] in (0, 1) and bool((np.diff(numbers[rows]) == 1).all())


def is_permutation(column: Column, rows: Ints | slice = slice(None)) -> bool:
    """Whether it holds 0 to n or 1 to n in any order. Any two such columns share their values, ids or not."""
    numbers = _plain_integers(column)
    return numbers is not None and bool(numbers[rows].min() <= 1 and np.ptp(numbers[rows]) < len(numbers[rows]))


def is_index(column: Column) -> bool:
    """Whether its name, or its lack of one, marks a data frame's index, which may have been reset."""
    return not column.name or (role_of(column.name) is Role.ID and strength_of(column.name) == 1)


def namesakes(own: Sequence[Column], other: Sequence[Column]) -> list[Pair]:
    """Returns the pairs of columns whose names differ at most in case and punctuation."""
    theirs = {_name_key(column): column for column in other if not column.element}
    return [(column, theirs[_name_key(column)]) for column in own if _name_key(column) in theirs and not column.element]


def may_be_id(column: Column) -> bool:
    is_free = role_of(column.name) in (None, Role.ID, Role.IMAGE, Role.QUERY, Role.ITEM)
    return is_free and not (column.element or pa.types.is_nested(column.cells.type))


def id_title(column: Column) -> str:
    return column.name or "the index"


def _by_path_tails(texts: tuple[pa.Array, ...]) -> tuple[pa.Array, ...]:
    """Cuts paths of files to their longest common tail, if they share none as they are written.

    A folder is dropped from both only above the file's own, so that train/1.jpg is never test/1.jpg.
    """
    if len(texts) != 2 or not all(len(own) and _FILE_NAME.search(own[0].as_py()) for own in texts):
        return texts
    if pc.any(pc.is_in(*texts)).as_py():
        return texts
    paths = [pc.replace_substring(own, "\\", "/") for own in texts]
    folders = min(_MOST_FOLDERS, *(pc.max(pc.count_substring(own, "/")).as_py() for own in paths))
    for kept in range(folders, 0, -1) if folders else [0]:
        tails = tuple(pc.replace_substring_regex(own, rf"^.*/((?:[^/]*/){{{kept}}}[^/]*)$", r"\1") for own in paths)
        if all(pc.count_distinct(own).as_py() == len(own) for own in tails) and pc.any(pc.is_in(*tails)).as_py():
            return tails
    return texts


def _plain_integers(column: Column) -> Ints | None:
    """Returns the numbers if each cell is a whole number from 0 up, written the one usual way."""
    cells = column.cells
    if cells.null_count or not (column.is_text or pa.types.is_integer(cells.type)):
        return None
    with suppress(pa.ArrowInvalid):
        numbers = np.asarray(cells.cast(pa.int64()))
        is_padded = column.is_text and pc.sum(pc.starts_with(cells, "0")).as_py() > pc.sum(pc.equal(cells, "0")).as_py()
        if not is_padded and numbers.min() >= 0:
            return numbers
    return None


def _without_exponents(texts: pa.Array) -> pa.Array:
    """R writes 100000 as 1e+05, and NumPy as 1.000000e+05. Past 15 digits such a number has lost some."""
    written = pc.match_substring_regex(texts, r"^\d(\.\d+)?e\+(0?\d|1[0-4])$")
    if not pc.any(written).as_py():
        return texts
    return pc.replace_with_mask(
        texts, written, pa.array([f"{float(t):.15g}" for t in texts.filter(written).to_pylist()])
    )


def _replaced(texts: pa.Array, replacements: Sequence[tuple[str, str]]) -> pa.Array:
    for pattern, replacement in replacements:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def _dense(keys: Ints) -> Ints:
    return np.unique(keys, return_inverse=True)[1]


def _name_key(column: Column) -> str:
    return "".join(words(column.name))
