"""The search for an id that two tables share. It serves a separate truth, the pairing of runs, and metadata."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np
import pyarrow as pa

from workbench.core.options import Role
from workbench.readers.tables.cells import compute as pc
from workbench.readers.tables.cells.column import Column, spread
from workbench.readers.tables.cells.ids import (
    Pair,
    are_unique,
    counts_rows,
    is_index,
    is_permutation,
    joint_keys,
    may_be_id,
    namesakes,
    share_in_common,
)
from workbench.readers.tables.cells.names import names_an_id, role_of, strength_of
from workbench.utils.arrays import Ints
from workbench.utils.caching import cached_property

_COLUMNS_TRIED, _OTHER_NAMES_TRIED, _COMPOSITES_TRIED = 12, 4, 20
_MOST_COLUMNS_IN_A_KEY = 4
_ROWS_GLANCED_AT = 2_000
_ROWS_BEYOND_CHANCE = 5
_KEY_ROLES = (Role.ID, Role.IMAGE, Role.QUERY)


@dataclass(frozen=True, eq=False)
class Side:
    """One table's part in the search."""

    columns: Sequence[Column]  # those that hold neither a truth nor a prediction
    ids: Collection[Column] = ()  # those of them that are known to be ids
    rows: Ints | None = None  # the rows that count, if not all do

    @property
    def counted(self) -> Ints | slice:
        return slice(None) if self.rows is None else self.rows


@dataclass(frozen=True, eq=False)
class Key:
    """Columns that may hold one id, in pairs of the own table's and the other's."""

    pairs: Sequence[Pair]
    sides: tuple[Side, Side]
    is_named: bool = False  # as an id, so that it is one whatever its values

    @cached_property
    def values(self) -> tuple[Ints, Ints]:
        """A number for each row that counts on either side, which is equal where the ids are."""
        own, other = joint_keys(self.pairs)
        return own[self.sides[0].counted], other[self.sides[1].counted]

    @cached_property
    def overlap(self) -> float:
        return share_in_common(*self.values)

    @cached_property
    def tells_rows_apart(self) -> bool:
        """Whether each id names one row of the other table."""
        return are_unique(self.values[1])

    @property
    def counts_rows(self) -> bool:
        """Whether both sides run 1, 2, 3, and so say no more than the rows' positions do."""
        ends = zip(self.pairs[0], self.sides, strict=True)
        return len(self.pairs) == 1 and all(counts_rows(column, side.counted) for column, side in ends)

    @property
    def may_be_row_numbers(self) -> bool:
        """Whether both hold 1 to n in some order under no plain name of an id, as ranks and fresh indexes do too."""
        (own, other), *more = self.pairs
        if more or (self.is_named and not is_index(own) and not is_index(other)):
            return False
        return is_permutation(own, self.sides[0].counted) and is_permutation(other, self.sides[1].counted)

    @property
    def is_sound(self) -> bool:
        return self.tells_rows_apart and self.overlap > 0 and not self.counts_rows


def best_key(keys: Iterator[Key]) -> Key | None:
    """Returns the first sound key, or else the first that is named as one, whose fault the caller will report."""
    named = None
    for key in keys:
        if key.is_sound:
            return key
        named = named or (key if key.is_named else None)
    return named


def shared_keys(own: Side, other: Side, least_overlap: float = 0.5) -> Iterator[Key]:
    """Yields the keys that the tables may share, likeliest first, and whatever the order of their columns:

    1. Columns that are known or named as ids, even if their values do not bear that out.
    2. Other columns of one name, and then of two names, that tell the other table's rows apart.
    3. The fewest columns of one name that do so together, such as a shop and a date.

    The last two kinds must have at least `least_overlap` of their values in common.
    """
    sides = (own, other)
    mine, theirs = (sorted(_candidates(side), key=lambda column: _unlikeliness(column, side)) for side in sides)
    same = namesakes(mine, theirs)
    paired = {column for pair in same for column in pair}
    mine, theirs = ([column for column in each if column not in paired] for each in (mine, theirs))

    named = [pair for pair in same if _is_named(pair[0], own) or _is_named(pair[1], other)]
    named += [(first, second) for first in mine[:2] for second in theirs[:2] if _are_named_ids(first, second, sides)]
    for pair in sorted(
        named, key=lambda pair: (pair[0] not in own.ids and pair[1] not in other.ids, is_index(pair[0]))
    ):
        yield Key([pair], sides, is_named=True)

    unique = [pair for pair in same if pair not in named and _looks_unique(pair[1], other)][:_COLUMNS_TRIED]
    singles = [pair for pair in unique if _may_share_values(*pair)]
    singles += [pair for pair in _under_other_names(mine, theirs, other) if pair not in named]
    for pair in singles:
        key = Key([pair], sides)
        if key.tells_rows_apart and key.overlap >= least_overlap and not _differ_only_in_place(*key.values):
            yield key
    parts = [pair for pair in same if not _has_fractions(pair[1]) and not _looks_unique(pair[1], other)]
    for key in islice(_composites(parts[: 2 * _MOST_COLUMNS_IN_A_KEY], sides), _COMPOSITES_TRIED):
        if key.tells_rows_apart and key.overlap >= least_overlap and not _differ_only_in_place(*key.values):
            yield key
            return


def _candidates(side: Side) -> list[Column]:
    return [column for column in side.columns if column in side.ids or may_be_id(column)]


def _unlikeliness(column: Column, side: Side) -> tuple[bool, bool, int, bool, str]:
    is_id = names_an_id(column.name) or role_of(column.name) in _KEY_ROLES
    return column not in side.ids, not is_id, -strength_of(column.name), column.is_numeric, column.name


def _is_named(column: Column, side: Side) -> bool:
    return column in side.ids or not column.name or names_an_id(column.name) or role_of(column.name) is Role.IMAGE


def _are_named_ids(own: Column, other: Column, sides: tuple[Side, Side]) -> bool:
    """Returns whether two different names say the same, as id and sample_id do. tweet_id and user_id do not."""
    ends = zip((own, other), sides, strict=True)
    return all(column.name and (column in side.ids or role_of(column.name) in _KEY_ROLES) for column, side in ends)


def _under_other_names(mine: Sequence[Column], theirs: Sequence[Column], other: Side) -> Iterator[Pair]:
    """Any two columns of small numbers share values, so numbers need the name of an id or enough unusual values."""
    mine = [column for column in mine[: 4 * _COLUMNS_TRIED] if not _has_fractions(column) and _has_many(column)]
    theirs = [each for each in theirs[: 4 * _COLUMNS_TRIED] if not _has_fractions(each) and _looks_unique(each, other)]
    for first in mine[:_OTHER_NAMES_TRIED]:
        for second in theirs[:_OTHER_NAMES_TRIED]:
            if not first.is_numeric:
                yield first, second
                continue
            are_ids = all(names_an_id(column.name) or is_index(column) for column in (first, second))
            is_chance = len(second.cells) < _ROWS_BEYOND_CHANCE or is_permutation(first) or is_permutation(second)
            if are_ids or (not is_chance and _looks_unique(first, Side(()))):
                yield first, second


def _composites(parts: Sequence[Pair], sides: tuple[Side, Side]) -> Iterator[Key]:
    """Yields the smaller ones first. A needless part, such as "correct", would lose the rows where two runs differ."""
    if len(parts) < 2:
        return
    rows = len(parts[0][1].cells) if sides[1].rows is None else len(sides[1].rows)
    counts = {pair: pc.count_distinct(pair[1].cells, mode="all").as_py() for pair in parts}
    for size in range(2, _MOST_COLUMNS_IN_A_KEY + 1):
        for pairs in combinations(parts, size):
            if math.prod(counts[pair] for pair in pairs) >= rows:
                yield Key(pairs, sides)


def _differ_only_in_place(own: Ints, other: Ints) -> bool:
    """Returns whether some rows differ, while every value that both have stands in the same row of each.

    Two models' answers are like that. As an id, such a column would leave out just the rows where they disagree.
    """
    if len(own) != len(other):
        return False
    differs = own != other
    return bool(differs.any() and not np.isin(own[differs], other).any())


# These glance at a few cells, which spares the features of a large table a full comparison.


def _has_fractions(column: Column) -> bool:
    if not column.is_numeric:
        return False
    texts = spread(column.cells).cast(pa.string())
    return bool(pc.any(pc.match_substring_regex(texts, r"[.,]\d*[1-9]")).as_py())


def _looks_unique(column: Column, side: Side) -> bool:
    if side.rows is None:
        some = column.cells.slice(0, _ROWS_GLANCED_AT)
    else:
        rows = np.sort(side.rows[:_ROWS_GLANCED_AT])
        some = column.cells.slice(rows[0], rows[-1] - rows[0] + 1).take(rows - rows[0])
    some = some.filter(pc.not_equal(some, "")) if column.is_text else some.drop_null()
    return len(some) > 0 and pc.count_distinct(some).as_py() == len(some)


def _has_many(column: Column) -> bool:
    some = spread(column.cells)
    return bool(pc.count_distinct(some).as_py() > len(some) // 20)


def _may_share_values(own: Column, other: Column) -> bool:
    if not _has_fractions(own) or own.cells.type != other.cells.type:
        return True
    return bool(pc.any(pc.is_in(other.cells, spread(own.cells).combine_chunks())).as_py())
