"""A spreadsheet's rows of totals. Their numbers give them away; a label such as "Total" only suggests one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from workbench.core.notes import Note
from workbench.readers.tables.cells import compute as pc
from workbench.readers.tables.cells.arrow_types import with_plain_types
from workbench.readers.tables.cells.column import is_text, spread
from workbench.readers.tables.cells.numbers import MISSING, BadNumberError, NumberStyle, marks_that_fit, parse_numbers
from workbench.readers.tables.cells.table import Table, new_table, number_style_of
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.text import quoted

_SUMMARY_LABEL = re.compile(
    r"(grand |sub)?totals?|sum|mean|average|avg|median|count|summe|gesamt|합계|평균|合[计計]|总计|總計|平均",
    re.IGNORECASE,
)
_TOTAL_WORD = r"\b(sub)?totals?\b|\bsum\b|summe|gesamt|합계|소계|[合小总總][计計]"
_END_LABEL = re.compile(f"{_TOTAL_WORD}|^(all|{_SUMMARY_LABEL.pattern})$", re.IGNORECASE)
_MOST_SUMMARY_ROWS = 4
_DIGITS_BEYOND_CHANCE = 5
_MOST_ROWS_OF_A_REPORT, _MOST_SUBTOTALS, _LABEL_COLUMNS = 50_000, 200, 3
_COLUMNS_SEEN = 50


def without_summary_rows(
    cells: pa.Table, places: Ints, place_name: str, separator: str = ""
) -> tuple[pa.Table, Ints, list[Note]]:
    """Returns the cells and places of the rows that are data, and notes on those that are, or seem to be, totals.

    Every cell must be text.
    """
    totals = _summary_rows(cells, number_style_of(cells, separator))
    notes = list(_kept_notes(cells, totals, places, place_name))
    if not totals:
        return cells, places, notes
    keep, note = _skipping(totals, places, place_name)
    return cells.filter(keep), places[keep], [note, *notes]


def typed_table(
    path: Path, cells: pa.Table, places: Ints | None = None, place_name: str = "row", *, has_header: bool = True
) -> Table:
    """Returns the table of a format that has types, without its totals.

    Programs write these formats, so totals are sought only if the first or the last row is labelled as one.
    """
    table = new_table(path, cells, places, place_name, has_header=has_header)
    columns = table.columns[:_COLUMNS_SEEN]
    ends = (column.cells[row].as_py() for column in columns if is_text(column.cells) for row in (0, -1))
    if table.rows > _MOST_ROWS_OF_A_REPORT or not any(_END_LABEL.search(text or "") for text in ends):
        return table
    texts = pa.table([_as_text(column.cells) for column in columns], names=[column.name for column in columns])
    if not (totals := _summary_rows(texts, number_style_of(texts, ","))):
        return table
    keep, note = _skipping(totals, table.origin.places, place_name)
    places = table.origin.places
    table = new_table(path, with_plain_types(cells).filter(keep), places[keep], place_name, has_header=has_header)
    return replace(table, notes=(note,), summary_places=tuple(places[~keep].tolist()))


def _as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if is_text(cells) or pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return cells.cast(pa.string()).fill_null("")
    return pa.chunked_array([[""] * len(cells)])


def _skipping(totals: Sequence[int], places: Ints, place_name: str) -> tuple[Bools, Note]:
    """Returns which rows stay, and the note on the others."""
    if len(totals) == 1:
        message = f"{place_name.capitalize()} {places[totals[0]]} sums up other rows, and was left out."
    else:
        message = f"{len(totals)} {place_name}s sum up other rows, and were left out (first: {places[totals[0]]})."
    keep = np.ones(len(places), dtype=bool)
    keep[totals] = False
    return keep, Note("total-skipped", message)


def _kept_notes(cells: pa.Table, totals: Sequence[int], places: Ints, place_name: str) -> Iterator[Note]:
    if totals or cells.num_rows < 2:
        return
    for row, others in ((0, "below"), (cells.num_rows - 1, "above")):
        if label := _lone_summary_label(cells, row):
            yield Note(
                "total-kept",
                f"{place_name.capitalize()} {places[row]} begins {quoted(label)}, but does not sum up the rows "
                f"{others} it, so it counts as a row. Delete it if it is none.",
            )


def _lone_summary_label(cells: pa.Table, row: int) -> str | None:
    """A word such as "average" that begins other rows too is a value like any other."""
    label = _summary_label(cells, row)
    return label if label and pc.sum(pc.equal(cells.column(0), label)).as_py() <= 1 else None


def _summary_label(cells: pa.Table, row: int) -> str | None:
    """Returns the row's first filled cell if that is a word such as "Total"."""
    first = next(filter(None, (text.strip(" :") for text in _row(cells, row))), "")
    return first if _SUMMARY_LABEL.fullmatch(first) else None


def _summary_rows(cells: pa.Table, style: NumberStyle) -> list[int]:
    """Returns the rows that only sum up others, in order: at the end, at the top, or beside a group of rows."""
    end = cells.num_rows - _count_closing_rows(cells, style)
    body = cells.slice(0, end)
    totals = _labelled_totals(body, style)
    opening = range(_count_opening_rows(body, style))
    return sorted({*opening, *totals, *range(end, cells.num_rows)})


def _count_opening_rows(cells: pa.Table, style: NumberStyle) -> int:
    labelled = 0
    while labelled < min(_MOST_SUMMARY_ROWS, cells.num_rows - 3) and _lone_summary_label(cells, labelled):
        labelled += 1
    for count in range(labelled, 0, -1):
        rows, body = [_row(cells, row) for row in range(count)], cells.slice(count)
        if all(_count_digits(row) >= _DIGITS_BEYOND_CHANCE and _sums_up(row, body, style) for row in rows):
            return count
    return int(cells.num_rows > 3 and _is_total(_row(cells, 0), cells.slice(1), style))


def _count_digits(texts: Iterable[str]) -> int:
    return sum(len(re.sub(r"\D", "", text).lstrip("0")) for text in texts)


def _labelled_totals(cells: pa.Table, style: NumberStyle) -> list[int]:
    """Returns the rows with a label such as "North Total" that sum up the group above, the group below, or all."""
    if cells.num_rows > _MOST_ROWS_OF_A_REPORT:
        return []
    is_labelled = np.zeros(cells.num_rows, dtype=bool)
    for column in cells.columns[:_LABEL_COLUMNS]:
        is_labelled |= np.asarray(pc.match_substring_regex(column, _TOTAL_WORD, ignore_case=True))
    rows = np.flatnonzero(is_labelled).tolist()
    if not 0 < len(rows) <= _MOST_SUBTOTALS:
        return []
    totals, data = [], cells.filter(~is_labelled)
    for before, row, after in zip([-1, *rows[:-1]], rows, [*rows[1:], cells.num_rows], strict=True):
        groups, texts = (cells[before + 1 : row], cells[row + 1 : after], data), _row(cells, row)
        if any(group.num_rows > 1 and _is_total(texts, group, style) for group in groups):
            totals.append(row)
    return totals


def _count_closing_rows(cells: pa.Table, style: NumberStyle) -> int:
    last, labelled = cells.num_rows - 1, 0
    while labelled < min(_MOST_SUMMARY_ROWS, last) and _summary_label(cells, last - labelled):
        labelled += 1
    # A company named Total may stand just above the totals.
    for count in range(labelled, 0, -1):
        body = cells.slice(0, cells.num_rows - count)
        if all(_sums_up(_row(cells, last - place), body, style) for place in range(count)):
            return count
    return int(last >= 3 and _is_total(_row(cells, last), cells.slice(0, last), style))


def _row(cells: pa.Table, row: int) -> list[str]:
    return [column[row].as_py().strip() for column in cells.columns[:_COLUMNS_SEEN]]


def _sums_up(texts: Sequence[str], body: pa.Table, style: NumberStyle) -> bool:
    """Whether every cell beside the label is empty, or a statistic of its column."""
    filled = [place for place, text in enumerate(texts) if text.lower() not in MISSING]
    for place in filled[1:]:
        value, above = _number(texts[place], style), _numbers(body.column(place), style)
        statistics = [body.num_rows]
        if above is not None:
            statistics += [above.sum(), above.mean(), np.median(above), len(above)]
        if value is None or not np.isclose(statistics, value, rtol=1e-9, atol=_rounding(texts[place])).any():
            return False
    return True


def _is_total(texts: Sequence[str], body: pa.Table, style: NumberStyle) -> bool:
    """Whether every number is its column's sum, and too many digits agree for that to be chance."""
    places = [place for place, text in enumerate(texts) if marks_that_fit(text)]
    if len(places) < 2 or _count_digits(texts[place] for place in places) < _DIGITS_BEYOND_CHANCE:
        return False
    for place in places:
        value, some = _number(texts[place], style), _numbers(spread(body.column(place)), style)
        if value is None or some is None or abs(value) <= np.abs(some).max():
            return False
        above = _numbers(body.column(place), style)
        if above is None or not np.isclose(above.sum(), value, rtol=1e-9, atol=_rounding(texts[place])):
            return False
    return True


def _numbers(texts: pa.ChunkedArray, style: NumberStyle) -> Floats | None:
    try:
        values = parse_numbers(texts, style)
    except BadNumberError:
        return None
    values = values[np.isfinite(values)]
    return values if len(values) else None


def _number(text: str, style: NumberStyle) -> float | None:
    values = _numbers(pa.chunked_array([[text]]), style)
    return None if values is None else float(values[0])


def _rounding(text: str) -> float:
    """Returns half a unit of the last digit that is shown."""
    decimals = re.search(r"[.,](\d+)\D*$", text)
    places = len(decimals[1]) if decimals else 0
    if "%" in text:
        places += 2
    return 0.501 * 10.0**-places
