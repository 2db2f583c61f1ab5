"""Finding the rows that corrections name, and applying those to a table's run."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from workbench.core.corrections import Action, Correction
from workbench.core.datasets import TableDataset
from workbench.core.errors import InputError
from workbench.core.options import Role, Split
from workbench.core.runs import TableRun
from workbench.core.source_table import is_id_name
from workbench.evaluation.review import Corrected, Numbered, note_verdict
from workbench.utils.arrays import Bools, Ints, first_place
from workbench.utils.text import quoted

if TYPE_CHECKING:
    from workbench.evaluation.table_result import TableResult

_COLUMNS_TRIED = 50
_unique_cells = WeakKeyDictionary[TableDataset, dict[int, Bools]]()


def name_row(run: TableRun, source_row: int) -> dict[str, Any]:
    """Returns the fields that name a row of an uncorrected run: its id if that is its own, or else its number."""
    source, row = run.dataset.source, _row_from(run.dataset.source_rows, source_row)
    names = {"run": run.name, "split": run.split, "was": run.dataset.label_text(row)}
    usual = run.column_of(Role.ID, Role.IMAGE, Role.QUERY)
    others = [place for place, name in enumerate(source.headers[:_COLUMNS_TRIED]) if is_id_name(name)]
    for column in others if usual is None else [usual]:
        text = source.cell(source_row, column)
        if text and _are_unique(run.dataset, column)[row]:
            return names | {"id": text, "column": None if column == usual else source.headers[column]}
    return names | {"row": int(run.position[row]) + 1}


def _row_from(source_rows: Ints, source_row: int) -> int:
    """The rows nearly always keep the order of their source, and then a binary search finds one."""
    row: int | None = min(int(np.searchsorted(source_rows, source_rows.dtype.type(source_row))), len(source_rows) - 1)
    row = row if source_rows[row] == source_row else first_place(source_rows, source_row)
    assert row is not None
    return row


def _are_unique(dataset: TableDataset, column: int) -> Bools:
    """It is kept, since a list of suspects names a row for each line that it shows."""
    known = _unique_cells.setdefault(dataset, {})
    if column not in known:
        known[column] = dataset.source.are_unique(column, dataset.source_rows)
    return known[column]


def correct_rows(result: "TableResult", corrections: Numbered, peers: Sequence["TableResult"]) -> Corrected:
    """Returns the result's run with the corrections applied. Raises `InputError` if they exclude every row."""
    run, dataset = result.run, result.run.dataset
    found, reasons = _find_rows(result, corrections, peers), dict[int, str]()
    labels, excluded, verdicts = dict[int, Any](), set[int](), dict[int, Correction]()
    for place, correction in corrections.items():
        rows = found.get(place, [])
        try:
            label = dataset.read_label(correction) if correction.action is Action.RELABEL else None
        except ValueError as error:
            reasons[place] = str(error)
            continue
        if not rows:
            reasons[place] = "no row has that id" if correction.row is None else "there is no such row"
        elif correction.was is not None and not dataset.is_labelled(rows[0], correction.was, label):
            reasons[place] = f"its label is now {quoted(dataset.label_text(rows[0]))}, not {quoted(correction.was)}"
        else:
            for row in rows:
                note_verdict(verdicts, int(dataset.source_rows[row]), correction)
            if correction.action is Action.RELABEL:
                labels |= dict.fromkeys(rows, label)
            elif correction.action is Action.EXCLUDE:
                excluded.update(rows)
    corrected = replace(run, dataset=dataset.relabelled(labels), original=run, verdicts=verdicts)
    if excluded:
        kept = np.delete(np.arange(len(dataset)), list(excluded))
        if not len(kept) or (dataset.weight is not None and not dataset.weight[kept].any()):
            raise InputError(f"The corrections exclude every row of {run.name}.")
        corrected = corrected.take(kept)
    return Corrected(corrected, frozenset(corrections.keys() - reasons.keys()), reasons)


def _find_rows(result: "TableResult", corrections: Numbered, peers: Sequence["TableResult"]) -> dict[int, list[int]]:
    """A row is sought in the run that was reviewed, and followed from there by the pairing of the runs."""
    by_anchor: defaultdict[TableResult, dict[int, Correction]] = defaultdict(dict)
    for place, correction in corrections.items():
        if correction.image is None and (anchor := _anchor(result, correction, peers)):
            by_anchor[anchor][place] = correction
    found: dict[int, list[int]] = {}
    for anchor, own in by_anchor.items():
        rows = _rows_named(anchor.run, own)
        if anchor is not result:
            pairing = result.pairing(anchor)
            paired = np.full(anchor.units, -1)
            paired[pairing.other] = pairing.own
            rows = {place: [int(paired[row]) for row in each if paired[row] >= 0] for place, each in rows.items()}
        found |= rows
    return found


def _anchor(result: "TableResult", correction: Correction, peers: Sequence["TableResult"]) -> "TableResult | None":
    reviewed = next((each for each in peers if each.run.name == correction.run), None)
    # The user may have marked the run as another split than the one that it was read as.
    split = reviewed.run.split if reviewed else correction.split

    def is_on_split(each: "TableResult") -> bool:
        splits = [Split.named(name) or name for name in (split, each.run.split)]
        return None in splits or splits[0] == splits[1]

    if not is_on_split(result):
        return None
    if reviewed:
        return reviewed
    return result if correction.row is None else next(filter(is_on_split, peers))


def _rows_named(run: TableRun, corrections: Numbered) -> dict[int, list[int]]:
    found, headers = dict[int, list[int]](), run.dataset.source.headers
    for name in {each.column for each in corrections.values() if each.id is not None}:
        ids = {
            place: str(each.id) for place, each in corrections.items() if each.id is not None and each.column == name
        }
        column = headers.index(name) if name in headers else run.column_of(Role.ID, Role.IMAGE, Role.QUERY)
        rows = {} if column is None else _rows_by_id(run, column, list(ids.values()))
        found |= {place: rows.get(text, []) for place, text in ids.items()}
    if numbers := {place: each.row - 1 for place, each in corrections.items() if each.row is not None}:
        rows_there = np.flatnonzero(
            np.isin(run.position, [each for each in numbers.values() if 0 <= each < run.listed])
        )
        by_position = dict(zip(run.position[rows_there].tolist(), rows_there.tolist(), strict=True))
        found |= {place: [by_position[each]] for place, each in numbers.items() if each in by_position}
    return found


def _rows_by_id(run: TableRun, column: int, ids: Sequence[str]) -> dict[str, list[int]]:
    in_source, source_rows = run.dataset.source.rows_with(column, ids), run.dataset.source_rows
    rows = np.flatnonzero(np.isin(source_rows, [row for each in in_source.values() for row in each]))
    own = dict(zip(source_rows[rows].tolist(), rows.tolist(), strict=True))
    return {text: [own[row] for row in each if row in own] for text, each in in_source.items()}
