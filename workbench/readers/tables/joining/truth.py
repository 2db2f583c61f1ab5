"""Joining a separate truth to a table of predictions: by id, or else by position."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from workbench.core.errors import InputError
from workbench.core.inventory import InputItem
from workbench.core.notes import Note
from workbench.core.options import ImportOptions, Role
from workbench.readers.advice import BY_POSITION, overruled_by
from workbench.readers.tables.cells.column import Column, Element
from workbench.readers.tables.cells.ids import (
    NO_ID,
    Pair,
    counts_rows,
    id_keys,
    is_index,
    joint_keys,
    may_be_row_numbers,
    namesakes,
)
from workbench.readers.tables.cells.names import names_an_id, names_output, role_of, strength_of
from workbench.readers.tables.cells.table import SeparateTruth, Table
from workbench.readers.tables.join_keys import join_columns
from workbench.readers.tables.propose.evidence import Values, best_skill, follow_from_scores, is_copy_of
from workbench.readers.tables.propose.side_roles import side_roles
from workbench.utils.arrays import Ints
from workbench.utils.text import counted, listed, quoted

_ROWS_COMPARED, _COLUMNS_COMPARED = 2_000, 4
_ROWS_TO_DOUBT_A_COPY = 10


def with_truth(table: Table, truth: Table, options: ImportOptions) -> Table:
    """Returns the table with the truth's columns beside its own. They are empty in rows that have no partner.

    A column whose name is taken gains the suffix " (truth)".
    """
    pairs = join_columns(table, truth, options)
    doubts: list[Note] = []
    if len(pairs) == 1 and not options.states(Role.ID) and may_be_row_numbers(*pairs[0]):
        pairs, doubts = _by_number_or_position(table, truth, pairs[0], options)
    own_key, true_key = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    rows, notes = _by_id(table, truth, pairs, options) if pairs else (_by_position(table, truth), [])
    if all(is_index(own) and counts_rows(own) and counts_rows(theirs) for own, theirs in pairs):
        message = f"{table.path.name} and {truth.path.name} share no id, so their rows were paired by position."
        notes.append(Note("paired-by-position", f"{message} The result is right only if they are in the same order."))

    taken = {column.name.casefold() for column in (*table.columns, *table.set_aside)}
    origin = truth.origin.take(rows)
    picks = None if np.array_equal(rows, np.arange(truth.rows)) else pa.array(rows, mask=rows < 0)

    def joined(column: Column) -> Column:
        suffix = " (truth)" if column.name.casefold() in taken else ""
        element = column.element and Element(column.element.of + suffix, column.element.index)
        cells = column.cells if picks is None else column.cells.take(picks)
        return Column(column.name + suffix, cells, origin, column.hint, element, suffix)

    whole_truths = _hinted_truths(truth, true_key)
    truths = list(map(joined, whole_truths))
    by_name = {own.name: whole for own, whole in zip(truths, whole_truths, strict=True)}
    by_name |= {own.name: theirs for own, theirs in (*namesakes(table.columns, whole_truths), *pairs)}
    hinted, guesses = _hinted_predictions(table, truth, truths, own_key, true_key, options)
    fact = f"truth from {truth.path.name}, joined by {listed(c.name or 'the index' for c in own_key) or 'position'}"
    keys = [InputItem("column", column.name, column.origin.path.name, "id") for column in (*own_key, *true_key)]
    return replace(
        table,
        columns=[*(hinted.get(column, column) for column in table.columns), *truths],
        set_aside={**table.set_aside, **{joined(column): warning for column, warning in truth.set_aside.items()}},
        notes=(*table.notes, *truth.notes, *doubts, *notes, *guesses),
        facts=(*table.facts, fact),
        inventory=(*table.inventory, *truth.inventory, *keys),
        class_names=table.class_names or truth.class_names,
        truth_path=truth.path,
        truth_columns=truths,
        separate_truth=SeparateTruth(by_name, np.arange(truth.rows), rows),
    )


def _by_number_or_position(
    table: Table, truth: Table, pair: Pair, options: ImportOptions
) -> tuple[list[Pair], list[Note]]:
    """Decides whether shuffled row numbers are an id, by the order under which the files' values go together."""
    own_rows = np.arange(0, table.rows, table.rows // _ROWS_COMPARED + 1)
    true_rows = _by_id(table, truth, [pair], options)[0][own_rows]
    own_rows, true_rows = own_rows[true_rows >= 0], true_rows[true_rows >= 0]

    def values_on(rows: Ints, side: Table, key: Column) -> list[Values]:
        columns = sorted(_values_of(side, [key]), key=lambda column: role_of(column.hint) is None)[:_COLUMNS_COMPARED]
        return list(filter(None, (Values.of(c.derived(c.name, c.cells.take(rows).combine_chunks())) for c in columns)))

    outputs = values_on(own_rows, table, pair[0])
    by_number, by_position = (
        max((best_skill(each, output) for each in values_on(rows, truth, pair[1]) for output in outputs), default=0)
        for rows in (true_rows, own_rows)
    )
    beyond_chance = 3 / np.sqrt(len(own_rows))
    if by_number > by_position + beyond_chance:
        return [pair], []
    own, theirs = (quoted(column.name) if column.name else "the index" for column in pair)
    finding = f"Of {own} of {table.path.name} and {theirs} of {truth.path.name}, one only counts the rows."
    if by_position > by_number + beyond_chance:
        return [], [Note("id-doubtful", f"{finding} They are not taken for an id, as the values fit only by position.")]
    return [pair], [
        Note("id-doubtful", f"{finding} They were joined as an id, but may be none.", remedies=(BY_POSITION,))
    ]


def _by_id(table: Table, truth: Table, pairs: Sequence[Pair], options: ImportOptions) -> tuple[Ints, list[Note]]:
    """Returns the truth's row for each of the table's, or -1."""
    (own_id, true_id), (own, theirs) = pairs[0], joint_keys(pairs)
    _refuse_repeats(true_id, [theirs])
    headers = {"", *map(str.casefold, table.headers)}
    side = side_roles(
        table, ImportOptions(columns=tuple(each for each in options.columns if each[1].casefold() in headers))
    )
    groups = [id_keys(side[role])[0] for role in (Role.MODEL, Role.SPLIT, Role.FOLD) if role in side]
    _refuse_repeats(own_id, [own, *groups])

    order = np.argsort(theirs)
    rows = order[np.searchsorted(theirs, own, sorter=order).clip(max=len(order) - 1)]
    rows[(theirs[rows] != own) | (own == NO_ID)] = -1
    if (rows < 0).all():
        remedies = [BY_POSITION] if table.rows == truth.rows else []
        raise InputError(
            f"{table.path.name} and {truth.path.name} share no {quoted(own_id.name)}: one begins "
            f"{quoted(own_id.cell(0))}, the other {quoted(true_id.cell(0))}.{_lost_digits(own_id, true_id)} "
            "Check the files.",
            *remedies,
        )

    used = np.zeros(truth.rows, dtype=bool)
    used[rows[rows >= 0]] = True
    notes = []
    for column, alone, other in ((own_id, rows < 0, truth), (true_id, ~used, table)):
        if alone.any():
            first, count = int(np.argmax(alone)), counted(int(alone.sum()), "row")
            example = f"{quoted(column.cell(first))}, {column.where(first)}"
            notes.append(Note("rows-unjoined", f"{other.path.name} has no partner for {count} (first: {example})."))
    return rows, notes


def _lost_digits(*columns: Column) -> str:
    if any(re.fullmatch(r"\d[.,]\d+[eE]\+(1\d|2\d)", column.cell(0)) for column in columns):
        return " Long ids that are saved as numbers lose digits, so save them as text."
    return ""


def _refuse_repeats(column: Column, keys: Sequence[Ints]) -> None:
    """The first keys are the column's. Rows without an id join nothing, and are no repeats."""
    order = np.lexsort(keys)
    order = order[keys[0][order] != NO_ID]
    same = np.logical_and.reduce([np.diff(key[order]) == 0 for key in keys])
    if same.any():
        first, second = order[int(np.argmax(same)) :][:2].tolist()
        place = f"{column.origin.place_name} {column.origin.places[first]}"
        raise column.fault(second, f"is the id of {place} too.{_lost_digits(column)} Give each row its own id")


def _by_position(table: Table, truth: Table) -> Ints:
    if table.rows != truth.rows:
        hint = " One may lack its header, or have one too many." if abs(table.rows - truth.rows) == 1 else ""
        raise InputError(
            f"{table.path.name} has {counted(table.rows, 'row')} and {truth.path.name} has {truth.rows:,}, so they "
            f"cannot be joined by position.{hint} Give both an id column."
        )
    mine, theirs = (np.diff(each.origin.places) > 1 for each in (table, truth))
    if len(table.columns) == len(truth.columns) == 1 and mine.any() and theirs.any() and (mine != theirs).any():
        raise InputError(
            f"{table.path.name} and {truth.path.name} have empty lines in different places, so they cannot be joined "
            "by position. Write NA for a missing value."
        )
    return np.arange(truth.rows)


def _values_of(table: Table, key: list[Column]) -> list[Column]:
    """Returns the columns that may hold a truth or a prediction."""
    side = set(side_roles(table, ImportOptions()).values())
    return [c for c in table.columns if c not in key and c not in side and c.name and not names_an_id(c.name)]


def _as_vector(columns: list[Column], hint: str) -> dict[Column, Column]:
    """A lone column or list takes the role, and so do columns without names, as the elements of one list."""
    if not columns:
        return {}
    if len({column.element.of if column.element else column.name for column in columns}) == 1:
        return {column: column.hinted(hint) for column in columns}
    if columns[0].origin.has_header and [column.name for column in columns] != list(map(str, range(len(columns)))):
        return {}
    return {c: Column(c.name, c.cells, c.origin, hint, Element("columns", index)) for index, c in enumerate(columns)}


def _hinted_truths(truth: Table, key: list[Column]) -> list[Column]:
    hinted = _as_vector(_values_of(truth, key), "truth")
    return [hinted.get(column, column) for column in truth.columns if column not in key and column.name]


def _hinted_predictions(
    table: Table, truth: Table, joined: list[Column], key: list[Column], true_key: list[Column], options: ImportOptions
) -> tuple[dict[Column, Column], list[Note]]:
    """Returns the columns whose role shows only beside a separate truth, with a note for any that is a guess.

    `joined` are the truth's columns in the order of the table's rows.
    """
    values, notes = _values_of(table, key), []
    outputs = [column for column in values if names_output(column.hint)]
    hinted = {} if outputs else _as_vector([c for c in values if not _is_plainly_truth(c, values)], "prediction")
    is_said = options.states(Role.PREDICTED)

    def repeats_truth(column: Column) -> bool:
        name = column.name.casefold()
        likely = (each for each in joined if role_of(each.hint) is Role.TRUTH or each.written_name.casefold() == name)
        return any(is_copy_of(column, each) for each in likely if not each.element)

    if len(hinted) == 1 and not is_said and table.rows >= _ROWS_TO_DOUBT_A_COPY:
        (column,) = hinted
        if repeats_truth(column):
            message = f'"{column.name}" of {table.path.name} equals the truth on every row, so it may be a copy of it.'
            notes.append(Note("predicted-doubtful", f"{message} Check that this is the file of predictions."))
    if not hinted and not is_said and not any(role_of(column.hint) is Role.PREDICTED for column in outputs):
        # Submissions name the prediction after the truth. Such a column may also be a copy of it, old or new.
        names = {column.name.casefold() for column in _values_of(truth, true_key)}
        names &= {name.casefold() for role, name in options.columns if role is Role.TRUTH} or names
        for column in values:
            is_label = (role_of(column.name), strength_of(column.name)) == (Role.TRUTH, 1)
            is_twin = is_label or ({column.name.casefold()} == names and role_of(column.name) is None)
            if is_twin and (follow_from_scores(column, outputs) if outputs else not repeats_truth(column)):
                hinted = {column: column.hinted("prediction")}
                message = f'"{column.name}" of {table.path.name} was taken for the prediction.'
                notes.append(Note("predicted-guessed", message, remedies=(overruled_by("column", "predicted=NAME"),)))
                break
    if len(key) == 1 and role_of(key[0].hint) is not Role.IMAGE:
        hinted[key[0]] = key[0].hinted("id")
    return hinted, notes


def _is_plainly_truth(column: Column, values: Sequence[Column]) -> bool:
    """A lone column is the prediction under any name, but among others y_true is a copy of the truth."""
    return (
        len(values) > 1 and not column.element and (role_of(column.name), strength_of(column.name)) == (Role.TRUTH, 3)
    )
