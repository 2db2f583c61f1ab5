"""Joining a separate truth to a table of predictions: by id, or else by position."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from workbench.core.errors import InputError
from workbench.core.inventory import InputItem
from workbench.core.notes import Note
from workbench.core.reading import Pairs
from workbench.readers.advice import BY_POSITION
from workbench.readers.tables.cells import compute as pc
from workbench.readers.tables.cells.column import Column, Element
from workbench.readers.tables.cells.ids import (
    NO_ID,
    Pair,
    counts_rows,
    id_keys,
    id_title,
    is_index,
    joint_keys,
    namesakes,
)
from workbench.readers.tables.cells.table import SeparateTruth, Table
from workbench.utils.arrays import Ints
from workbench.utils.text import counted, listed, quoted


def with_truth(table: Table, truth: Table, join: Pairs) -> Table:
    """Returns the table with the truth's columns beside its own. They are empty in rows that have no partner.

    Without columns to `join` by, the rows pair by position. A column whose name is taken gains " (truth)".
    """
    pairs = [(table.column(own), truth.column(theirs)) for own, theirs in join]
    own_key, true_key = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    rows = partners_by_id(table, truth, pairs) if pairs else _by_position(table, truth)
    notes = _unjoined_notes(table, truth, pairs[0], rows) if pairs else []
    if all(is_index(own) and counts_rows(own) and counts_rows(theirs) for own, theirs in pairs):
        message = f"{table.path.name} and {truth.path.name} share no id, so their rows were paired by position."
        notes.append(Note("paired-by-position", f"{message} The result is right only if they are in the same order."))

    taken = {name.casefold() for column in table.whole.columns for name in (column.name, column.written_name)}
    origin = truth.origin.take(rows)
    picks = None if np.array_equal(rows, np.arange(truth.rows)) else pa.array(rows, mask=rows < 0)

    def joined(column: Column) -> Column:
        suffix = " (truth)" if column.name.casefold() in taken else ""
        element = column.element and Element(column.element.of + suffix, column.element.index)
        cells = column.cells if picks is None else column.cells.take(picks)
        return Column(column.name + suffix, cells, origin, column.hint, element, suffix)

    whole_truths = [column for column in truth.columns if column not in true_key and column.name]
    truths = list(map(joined, whole_truths))
    by_name = {own.name: whole for own, whole in zip(truths, whole_truths, strict=True)}
    by_name |= {own.name: theirs for own, theirs in (*namesakes(table.columns, whole_truths), *pairs)}
    fact = f"truth from {truth.path.name}, joined by {listed(map(id_title, own_key)) or 'position'}"
    keys = [InputItem("column", column.name, column.origin.path.name, "id") for column in (*own_key, *true_key)]
    return replace(
        table,
        columns=[*table.columns, *truths],
        set_aside={**table.set_aside, **{joined(column): warning for column, warning in truth.set_aside.items()}},
        notes=(*table.notes, *truth.notes, *notes),
        facts=(*table.facts, fact),
        inventory=(*table.inventory, *truth.inventory, *keys),
        class_names=table.class_names or truth.class_names,
        truth_path=truth.path,
        truth_columns=truths,
        separate_truth=SeparateTruth(by_name, np.arange(truth.rows), rows),
    )


def partners_by_id(table: Table, truth: Table, pairs: Sequence[Pair]) -> Ints:
    """Returns the truth's row for each of the table's, or -1. Raises `InputError` if none has one."""
    (own_id, true_id), (own, theirs) = pairs[0], joint_keys(pairs)
    _refuse_repeats(true_id, [theirs])
    rows: Ints = np.where(own == NO_ID, -1, pc.index_in(own, pa.array(theirs)).fill_null(-1)).astype(np.int64)
    if (rows < 0).all():
        remedies = [BY_POSITION] if table.rows == truth.rows else []
        raise InputError(
            f"{table.path.name} and {truth.path.name} share no {quoted(own_id.name)}: one begins "
            f"{quoted(own_id.cell(0))}, the other {quoted(true_id.cell(0))}.{_lost_digits(own_id, true_id)} "
            "Check the files.",
            *remedies,
        )
    return rows


def refuse_repeated_ids(table: Table, join: Pairs, dividers: Collection[Column]) -> None:
    """Raises `InputError` if two predictions have one id, and no model, split or fold among `dividers` parts them."""
    key = [table.column(own) for own, _ in join]
    if key:
        _refuse_repeats(key[0], [id_keys(column)[0] for column in (*key, *dividers)])


def _unjoined_notes(table: Table, truth: Table, ids: Pair, rows: Ints) -> list[Note]:
    used = np.zeros(truth.rows, dtype=bool)
    used[rows[rows >= 0]] = True
    notes = []
    for column, alone, other in ((ids[0], rows < 0, truth), (ids[1], ~used, table)):
        if alone.any():
            first, count = int(np.argmax(alone)), counted(int(alone.sum()), "row")
            example = f"{quoted(column.cell(first))}, {column.where(first)}"
            notes.append(Note("rows-unjoined", f"{other.path.name} has no partner for {count} (first: {example})."))
    return notes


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
