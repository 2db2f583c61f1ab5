"""Comparing ids between files. They are compared as text, so no digit and no leading zero is ever lost."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.options import Role
from workbench.core.source_table import SharedIds
from workbench.readers.tables.cells.column import Column, spread
from workbench.readers.tables.cells.features import distinct_texts
from workbench.readers.tables.cells.names import names_an_id, role_of, strength_of, words
from workbench.utils.arrays import Ints

Pair = tuple[Column, Column]
NO_ID = -1
_COLUMNS_TRIED = 12
MOST_COLUMNS_IN_A_KEY = 4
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
    own, other = (np.unique(keys[keys != NO_ID]) for keys in (own, other))
    return len(np.intersect1d(own, other, assume_unique=True)) / max(min(len(own), len(other)), 1)


def differ_only_in_place(own: Ints, other: Ints) -> bool:
    """Returns whether some rows differ, while every value that both have stands in the same row of each.

    Two models' answers are like that. As an id, such a column would leave out just the rows where they disagree.
    """
    if len(own) != len(other):
        return False
    differs = own != other
    return bool(differs.any() and not np.isin(own[differs], other).any())


def may_be_row_numbers(own: Column, other: Column) -> bool:
    """Returns whether one column counts the rows and the other shuffles those numbers, under no name of an id.

    They may be one id. Or one may be a new index, and the other a rank or an index from before a shuffle.
    """
    if len(own.cells) != len(other.cells) or counts_rows(own) == counts_rows(other):
        return False
    are_named_alike = _name_key(own) == _name_key(other) or (names_an_id(own.name) and names_an_id(other.name))
    is_surely_id = are_named_alike and not is_index(own) and not is_index(other)
    return not is_surely_id and is_permutation(own) and is_permutation(other)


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


def id_candidates(own: Sequence[Column], other: Sequence[Column]) -> Iterator[Pair]:
    """Yields the pairs that may hold one id: those of one name and then the rest, each with the likeliest first."""
    own, other = ([column for column in side if may_be_id(column) and _looks_unique(column)] for side in (own, other))
    own, other = (sorted(side, key=_unlikeliness)[:_COLUMNS_TRIED] for side in (own, other))
    same = namesakes(own, other)
    yield from (pair for pair in same if _may_share_values(*pair))
    taken = {column for pair in same for column in pair}
    own, other = ([c for c in side if c not in taken and not _has_fractions(c)] for side in (own, other))
    yield from ((mine, theirs) for mine in own[:4] for theirs in other[:4])


def ids_of_runs(
    own: Sequence[Column], other: Sequence[Column], own_rows: Ints, other_rows: Ints, named: Pair | None
) -> Iterator[SharedIds]:
    """Yields what may identify the rows of two runs, likeliest first. `named` are the columns with the role of id."""
    deferred = []
    singles = [*filter(None, [named]), *(pair for pair in id_candidates(own, other) if pair != named)]
    shared = [pair for pair in namesakes(own, other) if all(may_be_id(c) and not _has_fractions(c) for c in pair)]
    for pairs in chain(([pair] for pair in singles), _composite_keys(shared, own_rows)):
        own_keys, other_keys = joint_keys(pairs)
        own_keys, other_keys = own_keys[own_rows], other_keys[other_rows]
        (first, second), is_named = pairs[0], pairs == [named]
        overlap = share_in_common(own_keys, other_keys)
        if overlap == 0 or (overlap < 0.5 and not is_named):
            continue
        if not (is_named or names_an_id(first.name)) and differ_only_in_place(own_keys, other_keys):
            continue
        is_unique = are_unique(own_keys) and are_unique(other_keys)
        is_number = len(pairs) == 1 and is_permutation(first, own_rows) and is_permutation(second, other_rows)
        is_certain = not is_number or (not is_index(first) and (is_named or names_an_id(first.name)))
        ids = SharedIds([id_title(mine) for mine, _ in pairs], own_keys, other_keys, is_unique, is_certain)
        if len(pairs) == 1 and counts_rows(first, own_rows) and counts_rows(second, other_rows):
            deferred += [ids] if is_certain else []
        elif is_unique:
            yield ids
        elif is_named:
            deferred.append(ids)
    yield from deferred


def id_title(column: Column) -> str:
    return column.name or "the index"


def _composite_keys(shared: Sequence[Pair], rows: Ints) -> Iterator[list[Pair]]:
    """Yields the fewest of the first columns that tell these rows apart together, if some do.

    A needless part, such as whether the prediction was correct, would lose the rows on which two runs differ in it.
    """

    def are_key(pairs: Sequence[Pair]) -> bool:
        return are_unique(joint_keys(pairs)[0][rows])

    parts: list[Pair] = []
    for pair in shared:
        if are_key([pair]):
            continue
        parts.append(pair)
        if len(parts) > 1 and are_key(parts):
            for part in parts[:-1]:
                others = [each for each in parts if each is not part]
                if are_key(others):
                    parts = others
            yield parts
            return
        if len(parts) == MOST_COLUMNS_IN_A_KEY:
            return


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


def _unlikeliness(column: Column) -> tuple[bool, bool]:
    return not names_an_id(column.name), _has_fractions(column)


def _has_fractions(column: Column) -> bool:
    """Judged on a few cells, since a mere feature need not be readable as a whole."""
    if not column.is_numeric:
        return False
    texts = spread(column.cells).cast(pa.string())
    return bool(pc.any(pc.match_substring_regex(texts, r"[.,]\d*[1-9]")).as_py())


def _looks_unique(column: Column) -> bool:
    """Stacked models repeat each id, so only a column with very few values is ruled out."""
    some = spread(column.cells)
    return bool(pc.count_distinct(some).as_py() > len(some) // 20)


def _may_share_values(own: Column, other: Column) -> bool:
    """A quick test that spares the features and the scores of a large table a full comparison."""
    if not _has_fractions(own) or own.cells.type != other.cells.type:
        return True
    return bool(pc.any(pc.is_in(other.cells, spread(own.cells).combine_chunks())).as_py())
