"""Which columns say that a row of predictions and a row of a separate truth belong together."""

from collections.abc import Sequence

import numpy as np

from workbench.core.options import ImportOptions, Role
from workbench.readers.advice import BY_POSITION
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.ids import (
    MOST_COLUMNS_IN_A_KEY,
    Pair,
    are_unique,
    counts_rows,
    differ_only_in_place,
    id_candidates,
    id_keys,
    is_index,
    is_permutation,
    joint_keys,
    may_be_id,
    namesakes,
    share_in_common,
)
from workbench.readers.tables.cells.names import names_an_id, names_output, role_of, strength_of
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.propose.side_roles import side_roles
from workbench.utils.text import quoted

_VALUE_ROLES = (Role.TRUTH, Role.PREDICTED, Role.SCORE, Role.CONFIDENCE)
_ROWS_BEYOND_CHANCE = 5


def join_columns(table: Table, truth: Table, options: ImportOptions) -> list[Pair]:
    """Returns the pairs of columns, the predictions' first, that make up the id. It is empty for a join by position.

    The first of these that exists is the id:

    1. The column that the user names.
    2. A column that is named as an id, unless it only counts the rows in both files.
    3. A column of any name that is unique in the truth and shares its values with the predictions.
    4. The first few shared columns together, such as a shop and a date.
    5. Any other column that is named as an id.
    """
    if (said := dict(options.columns).get(Role.ID)) is not None:
        return [_as_said(table, truth, said)] if said else []

    search = _IdSearch(table, truth, options)
    named = search.named()
    if named and search.tells_rows_apart(named):
        return [named]
    found = search.by_values() or search.together()
    if found and not (named and differ_only_in_place(*joint_keys(found))):
        return found
    if named:
        return [named]
    search.refuse_other_order()
    return []


class _IdSearch:
    def __init__(self, table: Table, truth: Table, options: ImportOptions) -> None:
        self._table, self._truth = table, truth
        values = {name.casefold() for role, name in options.columns if role in _VALUE_ROLES and name}
        self._own, self._theirs = ([c for c in t.columns if c.name.casefold() not in values] for t in (table, truth))
        self._have_headers = table.origin.has_header and truth.origin.has_header
        self._shared = namesakes(self._own, self._theirs) if self._have_headers else []
        # Without named outputs, a column that shares the truth's values may well hold the predictions.
        self._has_outputs = any(map(names_output, table.headers)) or len(self._own) < len(table.columns)

    def named(self) -> Pair | None:
        pair = self._named_in_both() or self._named_in_each()
        return None if pair is None or _is_renumbered(*pair) else pair

    def tells_rows_apart(self, pair: Pair) -> bool:
        own, theirs = id_keys(*pair)
        return are_unique(theirs) and share_in_common(own, theirs) > 0 and not all(map(counts_rows, pair))

    def by_values(self) -> list[Pair]:
        if min(len(self._table.columns), len(self._truth.columns)) < 2:
            return []
        for pair in id_candidates(self._own, self._theirs):
            own, theirs = id_keys(*pair)
            if not are_unique(theirs) or all(map(counts_rows, pair)) or _is_renumbered(*pair):
                continue
            needed = self._overlap_needed(pair, are_unique(own))
            if needed is not None and share_in_common(own, theirs) >= needed:
                return [pair]
        return []

    def together(self) -> list[Pair]:
        """Anything less than every row might be predictions that meet their truth."""
        shared = self._plain_namesakes()
        most = min(len(shared), MOST_COLUMNS_IN_A_KEY, len(self._table.columns) - 1, len(self._truth.columns) - 1)
        for count in range(2, most + 1):
            own, theirs = joint_keys(shared[:count])
            if are_unique(theirs) and np.isin(own, theirs).all():
                return shared[:count]
        return []

    def refuse_other_order(self) -> None:
        """Refuses a join by position that some column contradicts."""
        if self._table.rows != self._truth.rows:
            return
        for pair in self._plain_namesakes():
            own, theirs = id_keys(*pair)
            are_names = not pair[1].is_numeric and len(np.unique(theirs)) > max(0.9 * len(theirs), 10)
            is_shuffled = self._has_outputs and np.array_equal(np.sort(own), np.sort(theirs))
            is_astray = are_names and np.isin(own, theirs).mean() > 2 * np.mean(own == theirs)
            if (is_shuffled or is_astray) and (own != theirs).any():
                row = int(np.argmax(own != theirs))
                raise pair[0].fault(
                    row,
                    f"stands beside {quoted(pair[1].cell(row))} of {self._truth.path.name}, so the rows are in "
                    "another order, and no column tells them all apart. Give both files an id column",
                    BY_POSITION,
                )

    def _overlap_needed(self, pair: Pair, is_unique_in_both: bool) -> float | None:
        """Returns how much of their ids two columns must share to be the id, or None if no share would show it."""
        own, theirs = pair
        if all(names_an_id(column.name) for column in self._truth.columns if column is not theirs):
            return None
        may_be_values = not self._has_outputs or not self._has_other_truth(theirs)
        if pair in self._shared:
            if may_be_values and own.is_numeric and own.has_fractions:
                return None
            return 0.5 if is_unique_in_both and not may_be_values else 1
        are_first = own is self._table.columns[0] and theirs is self._truth.columns[0]
        if not own.is_numeric:
            return 1 if may_be_values else 0.5 if are_first or is_unique_in_both else None
        if may_be_values or not is_unique_in_both or not self._have_headers:
            return None
        has_id_name = names_an_id(own.name) or names_an_id(theirs.name)
        is_chance = self._truth.rows < _ROWS_BEYOND_CHANCE or is_permutation(own) or is_permutation(theirs)
        return 0.9 if are_first or has_id_name or not is_chance else None

    def _has_other_truth(self, key: Column) -> bool:
        others = [column for column in self._truth.columns if column is not key and column.name]
        is_named = any(column not in self._theirs or role_of(column.name) is Role.TRUTH for column in others)
        return is_named or (bool(others) and key is self._truth.columns[0])

    def _plain_namesakes(self) -> list[Pair]:
        shared = [pair for pair in self._shared if pair[0].name][: 2 * MOST_COLUMNS_IN_A_KEY]
        return [pair for pair in shared if all(may_be_id(column) and not column.has_fractions for column in pair)]

    def _named_in_both(self) -> Pair | None:
        table, truth = self._table, self._truth
        if not table.origin.has_header and not truth.origin.has_header:
            first, second = table.columns[0], truth.columns[0]
            return (first, second) if len(truth.columns) == 2 and len(table.columns) > 1 and _is_key(second) else None
        for own, theirs in self._shared:
            if role_of(own.name) is Role.ID and strength_of(own.name) > 1:
                return own, theirs
        if len(truth.columns) < 2 or len(table.columns) < 2:
            return None
        for own, theirs in sorted(self._shared, key=lambda pair: (is_index(pair[0]), not names_an_id(pair[0].name))):
            is_placed = not own.is_numeric or theirs is truth.columns[0]
            if names_an_id(own.name) or (role_of(own.name) in (None, Role.IMAGE) and is_placed and _is_key(theirs)):
                return own, theirs
        return None

    def _named_in_each(self) -> Pair | None:
        own, theirs = _id_of(self._table), _id_of(self._truth)
        if own in self._own and theirs in self._theirs and own and theirs and own.name and theirs.name:
            return own, theirs
        return None


def _id_of(table: Table) -> Column | None:
    side, first = side_roles(table, ImportOptions()), table.columns[0]
    return side.get(Role.ID) or side.get(Role.IMAGE) or (first if names_an_id(first.name) else None)


def _as_said(table: Table, truth: Table, name: str) -> Pair:
    """One file may have the id under another name."""
    own, theirs = (t.named(name) if name.casefold() in map(str.casefold, t.headers) else None for t in (table, truth))
    if own and not theirs:
        theirs = _partner_of(own, truth)
    elif theirs and not own:
        own = _partner_of(theirs, table)
    return own or table.named(name), theirs or truth.named(name)


def _partner_of(column: Column, table: Table) -> Column | None:
    candidates: Sequence[Column] = [each for each in table.columns[:20] if may_be_id(each)]
    sharing = (each for each in candidates if share_in_common(*id_keys(column, each)) >= 0.9 and _is_key(each))
    return _id_of(table) or next(sharing, None)


def _is_renumbered(own: Column, theirs: Column) -> bool:
    """A test set keeps its index from before the split, while a new frame of predictions counts from 0 or 1."""
    if not is_index(own) or len(own.cells) != len(theirs.cells) or not (counts_rows(own) or counts_rows(theirs)):
        return False
    own_keys, true_keys = id_keys(own, theirs)
    return not np.array_equal(np.sort(own_keys), np.sort(true_keys))


def _is_key(column: Column) -> bool:
    return not (column.is_list or column.is_indicator or column.has_fractions) and are_unique(id_keys(column)[0])
