"""Finding the rows that corrections name, and applying those to a table's run."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol
from weakref import WeakKeyDictionary

import numpy as np
from msgspec import structs

from workbench.core.corrections import Action, Correction, RowContent
from workbench.core.datasets import TableDataset
from workbench.core.errors import InputError
from workbench.core.options import Role, Split
from workbench.core.runs import TableRun
from workbench.core.source_table import is_id_name
from workbench.evaluation.results.pairing import Pairing
from workbench.evaluation.results.review import Corrected, FoundTags, Numbered, note_verdict
from workbench.evaluation.tables.row_content import RowContents
from workbench.utils.arrays import Bools, Ints, first_place
from workbench.utils.text import quoted

_COLUMNS_TRIED = 50
_INDEX_NAME = re.compile(r"|index|idx|row([ _]?(id|no|num|number))?|level_0|unnamed.*", re.IGNORECASE)
_unique_cells = WeakKeyDictionary[TableDataset, dict[int, Bools]]()


class _Table(Protocol):
    """A table's run, which can be paired with another's."""

    run: TableRun

    @property
    def units(self) -> int: ...

    def pairing(self, other: Any) -> Pairing: ...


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


def correct_rows(result: _Table, corrections: Numbered, peers: Sequence[_Table]) -> Corrected:
    """Returns the result's run with the corrections applied. Raises `InputError` if they exclude every row."""
    run, dataset = result.run, result.run.dataset
    (found, by_position), reasons = _find_rows(result, corrections, peers), dict[int, str]()
    labels, excluded, verdicts = dict[int, Any](), set[int](), dict[int, Correction]()
    for place, correction in corrections.items():
        rows = found.get(place, [])
        try:
            label = dataset.read_label(correction) if correction.action is Action.RELABEL else None
        except ValueError as error:
            reasons[place] = str(error)
            continue
        if not rows:
            reasons[place] = _why_not_found(correction)
        elif correction.was is not None and not dataset.is_labelled(rows[0], correction.was, label):
            reasons[place] = _why_it_differs(dataset, rows[0], correction)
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
    applied = frozenset(corrections.keys() - reasons.keys())
    renumbered = _all_renumbered(result, corrections, peers, found)
    return Corrected(corrected, applied, reasons, not applied.isdisjoint(by_position), renumbered)


def tagged_rows(result: _Table, tags: Numbered, peers: Sequence[_Table]) -> FoundTags:
    """Returns the rows that the tags name. A tag outlives a new label, unless only a number names its row."""
    dataset, (found, by_position) = result.run.dataset, _find_rows(result, tags, peers)
    ids, reasons = dict[int, list[int]](), dict[int, str]()
    for place, tag in tags.items():
        if not (rows := found.get(place)):
            reasons[place] = _why_not_found(tag)
        elif place in by_position and tag.was is not None and not dataset.is_labelled(rows[0], tag.was, None):
            reasons[place] = _why_it_differs(dataset, rows[0], tag)
        else:
            ids[place] = dataset.source_rows[rows].tolist()
    return FoundTags(ids, reasons, _all_renumbered(result, tags, peers, found), not by_position.isdisjoint(ids))


def _why_it_differs(dataset: TableDataset, row: int, correction: Correction) -> str:
    return f"its label is now {quoted(dataset.label_text(row))}, not {quoted(correction.was)}"


def _all_renumbered(
    result: _Table, corrections: Numbered, peers: Sequence[_Table], found: Mapping[int, list[int]]
) -> Numbered:
    return {
        place: _renumbered(result.run, corrections[place], rows[0])
        for place, rows in found.items()
        if rows and corrections[place].content and _anchor(result, corrections[place], peers) is result
    }


def _renumbered(run: TableRun, correction: Correction, row: int) -> Correction:
    if correction.row is not None:
        return structs.replace(correction, row=int(run.position[row]) + 1)
    column = _id_column(run, correction.column)
    if column is None:
        return structs.replace(correction, id=None, column=None, row=int(run.position[row]) + 1)
    return structs.replace(correction, id=run.dataset.source.cell(int(run.dataset.source_rows[row]), column))


def _why_not_found(correction: Correction) -> str:
    if correction.content:
        return "the file no longer shows which row it was"
    return "no row has that id" if correction.row is None else "there is no such row"


def identify_rows(result: _Table, corrections: Numbered, peers: Sequence[_Table]) -> Numbered:
    """Returns each correction that names a row of this run by a mere number, and fits it, with that row's content."""
    run = result.run
    numbered = {
        place: correction
        for place, correction in corrections.items()
        if correction.content is None and _is_numbered(run, correction) and _anchor(result, correction, peers) is result
    }
    if not numbered:
        return {}
    rows = {
        place: found[0]
        for place, found in _rows_named(run, numbered)[0].items()
        if len(found) == 1
        and (numbered[place].was is None or run.dataset.is_labelled(found[0], numbered[place].was or "", None))
    }
    contents = RowContents.of(run)
    places = np.searchsorted(contents.source_rows, run.dataset.source_rows[list(rows.values())]).tolist()
    return {
        place: structs.replace(numbered[place], content=content)
        for place, content in zip(rows, contents.content_at(places), strict=True)
    }


def _is_numbered(run: TableRun, correction: Correction) -> bool:
    """Returns whether it names its row by position, or by a data frame's index, which a sort may number afresh."""
    if correction.id is None:
        return correction.row is not None
    column = _id_column(run, correction.column)
    return column is not None and bool(_INDEX_NAME.fullmatch(run.dataset.source.headers[column]))


def _id_column(run: TableRun, name: str | None) -> int | None:
    headers = run.dataset.source.headers
    return (
        headers.index(name) if name is not None and name in headers else run.column_of(Role.ID, Role.IMAGE, Role.QUERY)
    )


def _find_rows(result: _Table, corrections: Numbered, peers: Sequence[_Table]) -> tuple[dict[int, list[int]], set[int]]:
    """Returns what `_rows_named` does, from the run that was reviewed and from there by the pairing of the runs."""
    by_anchor: defaultdict[_Table, dict[int, Correction]] = defaultdict(dict)
    for place, correction in corrections.items():
        if correction.image is None and (anchor := _anchor(result, correction, peers)):
            by_anchor[anchor][place] = correction
    found, by_position = dict[int, list[int]](), set[int]()
    for anchor, own in by_anchor.items():
        rows, in_doubt = _rows_named(anchor.run, own)
        if anchor is not result:
            pairing = result.pairing(anchor)
            paired = np.full(anchor.units, -1)
            paired[pairing.other] = pairing.own
            rows = {place: [int(paired[row]) for row in each if paired[row] >= 0] for place, each in rows.items()}
        found |= rows
        by_position |= in_doubt
    return found, by_position


def _anchor(result: _Table, correction: Correction, peers: Sequence[_Table]) -> _Table | None:
    reviewed = next((each for each in peers if each.run.name == correction.run), None)
    # The user may have marked the run as another split than the one that it was read as.
    split = reviewed.run.split if reviewed else correction.split

    def is_on_split(each: _Table) -> bool:
        splits = [Split.named(name) or name for name in (split, each.run.split)]
        return None in splits or splits[0] == splits[1]

    if not is_on_split(result):
        return None
    if reviewed:
        return reviewed
    return result if correction.row is None and correction.content is None else next(filter(is_on_split, peers))


def _rows_named(run: TableRun, corrections: Numbered) -> tuple[dict[int, list[int]], set[int]]:
    """Returns the rows that each correction names, by its place, and the places of those that go by number alone."""
    found = _rows_by_content(run, corrections)
    rest = {place: correction for place, correction in corrections.items() if place not in found}
    ids = defaultdict[str | None, dict[int, str]](dict)
    numbers = {}
    for place, correction in rest.items():
        if correction.content and _may_be_renumbered(run, correction, correction.content):
            continue
        if correction.row is None:
            ids[correction.column][place] = str(correction.id)
        else:
            numbers[place] = correction.row - 1
    for name, own in ids.items():
        column = _id_column(run, name)
        rows = {} if column is None else _rows_by_id(run, column, list(own.values()))
        found |= {place: rows.get(text, []) for place, text in own.items()}
    last = int(run.position.max())
    by_position = _indices(run.position, [number for number in numbers.values() if 0 <= number <= last])
    found |= {place: [by_position[number]] for place, number in numbers.items() if number in by_position}
    return found, set(numbers)


def _may_be_renumbered(run: TableRun, correction: Correction, content: RowContent) -> bool:
    """Returns whether the rows are in another order than they were, with nothing that still holds their old numbers."""
    if RowContents.of(run).kept_their_order(content):
        return False
    column = None if correction.id is None else _id_column(run, correction.column)
    return column is None or RowContents.of(run).rises(column)


def _rows_by_content(run: TableRun, corrections: Numbered) -> dict[int, list[int]]:
    wanted = {place: correction.content for place, correction in corrections.items() if correction.content}
    if not wanted:
        return {}
    contents = RowContents.of(run)
    source_rows = {place: int(contents.source_rows[at]) for place, at in contents.find(wanted).items()}
    rows = _indices(run.dataset.source_rows, list(source_rows.values()))
    return {place: [rows[row]] if row in rows else [] for place, row in source_rows.items()}


def _indices(values: Ints, wanted: Sequence[int]) -> dict[int, int]:
    """Returns the index of each wanted value that is among the values."""
    there = np.flatnonzero(np.isin(values, wanted)) if wanted else np.empty(0, dtype=int)
    return dict(zip(values[there].tolist(), there.tolist(), strict=True))


def _rows_by_id(run: TableRun, column: int, ids: Sequence[str]) -> dict[str, list[int]]:
    in_source = run.dataset.source.rows_with(column, ids)
    own = _indices(run.dataset.source_rows, [row for each in in_source.values() for row in each])
    return {text: [own[row] for row in each if row in own] for text, each in in_source.items()}
