"""By which columns a table of predictions joins its separate truth."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from workbench.core.notes import Note
from workbench.core.options import MODEL_ROLES, OUTPUT_ROLES, ImportOptions, Role
from workbench.core.reading import Pairs
from workbench.readers.advice import BY_POSITION
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.ids import Pair, are_unique, counts_rows, id_keys, is_index, may_be_id, namesakes
from workbench.readers.tables.cells.names import names_an_id, names_output, role_of
from workbench.readers.tables.cells.profile import Profile
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.joining.keys import Key, Side, best_key, shared_keys
from workbench.readers.tables.joining.truth import partners_by_id
from workbench.readers.tables.propose.evidence import skill
from workbench.readers.tables.propose.side_roles import side_roles
from workbench.utils.arrays import Ints
from workbench.utils.text import quoted

_ROWS_COMPARED, _COLUMNS_COMPARED, _NAMESAKES_COMPARED = 2_000, 4, 8


def join_of(table: Table, truth: Table, options: ImportOptions) -> tuple[Pairs, list[Note]]:
    """Returns the names of the id's columns in both tables, which are none for a join by position, and any doubt."""
    if options.denies(Role.ID):
        return (), []
    values = {name.casefold().removesuffix(" (truth)") for role in MODEL_ROLES for name in options.names_of(role)}
    own, theirs = ([c for c in each.columns if c.name.casefold() not in values] for each in (table, truth))
    if stated := options.names_of(Role.ID):
        return _names([_stated_pair(table, truth, stated[0])]), []

    # Without named outputs, a column that shares the truth's values may well hold the predictions.
    has_outputs = any(map(names_output, table.headers)) or any(map(options.names_of, OUTPUT_ROLES))
    sides = Side(own, _images(table)), Side(theirs, _images(truth))
    keys = chain(shared_keys(*sides, 0.5 if has_outputs else 0.9), _row_numbers(sides))
    key = best_key(key for key in keys if _may_join(key, table, truth, has_outputs=has_outputs))
    if key is None:
        shared = [pair for pair in namesakes(own, theirs) if pair[0].name and all(map(may_be_id, pair))]
        return _names(_without_key(table, truth, shared[:_NAMESAKES_COMPARED], has_outputs=has_outputs)), []
    first, second = key.pairs[0]
    if key.may_be_row_numbers and table.rows == truth.rows and counts_rows(first) != counts_rows(second):
        return _by_number_or_position(table, truth, key.pairs[0])
    return _names(key.pairs), []


def _images(table: Table) -> list[Column]:
    return [column for role, column in side_roles(table, ImportOptions()).items() if role is Role.IMAGE]


def _row_numbers(sides: tuple[Side, Side]) -> Iterator[Key]:
    """Yields the first columns of both tables, if one is an index and the other may be those numbers, shuffled."""
    if all(side.columns for side in sides):
        pair = (sides[0].columns[0], sides[1].columns[0])
        key = Key([pair], sides)
        if any(map(is_index, pair)) and all(map(may_be_id, pair)) and key.may_be_row_numbers:
            yield key


def _names(pairs: Sequence[Pair]) -> Pairs:
    return tuple((own.name, theirs.name) for own, theirs in pairs)


def _stated_pair(table: Table, truth: Table, name: str) -> Pair:
    """One file may have the id under another name."""
    ids = [[each.named(name)] if name.casefold() in map(str.casefold, each.headers) else [] for each in (table, truth)]
    if any(ids) and not all(ids):
        key = best_key(shared_keys(Side(ids[0] or table.columns, ids[0]), Side(ids[1] or truth.columns, ids[1]), 0.9))
        if key is not None:
            return key.pairs[0]
    return table.named(name), truth.named(name)


def _may_join(key: Key, table: Table, truth: Table, *, has_outputs: bool) -> bool:
    (own, theirs), *more = key.pairs
    for place, each in enumerate((table, truth)):
        taken = {pair[place] for pair in key.pairs}
        if not any(column.name and column not in taken and not names_an_id(column.name) for column in each.columns):
            return False  # no truth or no prediction would be left
    if more:
        # Anything less than every row might be predictions that meet their truth.
        return has_outputs or bool(np.isin(*key.values).all())
    if not key.is_named and own.is_numeric and own.has_fractions:
        return has_outputs and any(role_of(name) is Role.TRUTH for name in truth.headers)
    # A test set keeps its index from before the split, while a new frame of predictions counts from 0 or 1.
    is_renumbered = is_index(own) and table.rows == truth.rows and (counts_rows(own) or counts_rows(theirs))
    return not is_renumbered or np.array_equal(np.sort(key.values[0]), np.sort(key.values[1]))


def _without_key(table: Table, truth: Table, shared: Sequence[Pair], *, has_outputs: bool) -> list[Pair]:
    """Returns a column that looks like an id and joins nothing, if there is one, so that the join says so.

    Raises `InputError` if some column shows that the rows are in another order.
    """
    for pair in (pair for pair in shared if not pair[0].has_fractions and not pair[1].has_fractions):
        own, theirs = id_keys(*pair)
        are_names = not pair[1].is_numeric and len(np.unique(theirs)) > max(0.9 * len(theirs), 10)
        if (
            not pair[1].is_numeric
            and (has_outputs or are_names)
            and are_unique(theirs)
            and not np.isin(own, theirs).any()
        ):
            return [pair] if min(len(table.columns), len(truth.columns)) > 1 else []
        if table.rows != truth.rows or (own == theirs).all():
            continue
        is_shuffled = has_outputs and np.array_equal(np.sort(own), np.sort(theirs))
        if is_shuffled or (are_names and np.isin(own, theirs).mean() > 2 * np.mean(own == theirs)):
            row = int(np.argmax(own != theirs))
            cause = (
                f"stands beside {quoted(pair[1].cell(row))} of {truth.path.name}, so the rows are in another order, "
                "and no column tells them all apart. Give both files an id column"
            )
            raise pair[0].fault(row, cause, BY_POSITION)
    return []


def _by_number_or_position(table: Table, truth: Table, pair: Pair) -> tuple[Pairs, list[Note]]:
    """Decides whether shuffled row numbers are an id, by the order under which the files' values go together."""
    own_rows = np.arange(0, table.rows, table.rows // _ROWS_COMPARED + 1)
    true_rows = partners_by_id(table, truth, [pair])[own_rows]
    own_rows, true_rows = own_rows[true_rows >= 0], true_rows[true_rows >= 0]
    outputs = _values_on(own_rows, table, pair[0])
    by_number, by_position = (
        max((skill(values, output) for values in _values_on(rows, truth, pair[1]) for output in outputs), default=0)
        for rows in (true_rows, own_rows)
    )
    beyond_chance = 3 / np.sqrt(len(own_rows))
    if by_number > by_position + beyond_chance:
        return _names([pair]), []
    own, theirs = (quoted(column.name) if column.name else "the index" for column in pair)
    finding = f"Of {own} of {table.path.name} and {theirs} of {truth.path.name}, one only counts the rows."
    if by_position > by_number + beyond_chance:
        return (), [Note("id-doubtful", f"{finding} They are not taken for an id, as the values fit only by position.")]
    note = Note("id-doubtful", f"{finding} They were joined as an id, but may be none.", remedies=(BY_POSITION,))
    return _names([pair]), [note]


def _values_on(rows: Ints, table: Table, key: Column) -> list[Profile]:
    columns = [column for column in table.columns if column is not key and column.name and not names_an_id(column.name)]
    columns = sorted(columns, key=lambda column: role_of(column.hint) is None)[:_COLUMNS_COMPARED]
    taken = (column.derived(column.name, column.cells.take(rows).combine_chunks()) for column in columns)
    return list(filter(None, map(Profile.of, taken)))
