"""A spreadsheet's rows of totals. Their numbers give them away; a label such as "Total" only suggests one."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.readers.tables.column import spread
from workbench.readers.tables.numbers import MISSING, BadNumberError, NumberStyle, marks_that_fit, parse_numbers
from workbench.utils.arrays import Floats

_SUMMARY_LABEL = re.compile(
    r"(grand |sub)?totals?|sum|mean|average|avg|median|count|summe|gesamt|합계|평균|合[计計]|总计|總計|平均",
    re.IGNORECASE,
)
_TOTAL_WORD = r"\b(sub)?totals?\b|\bsum\b|summe|gesamt|합계|소계|[合小总總][计計]"
_MOST_SUMMARY_ROWS = 4
_MOST_ROWS_OF_A_REPORT, _MOST_SUBTOTALS, _LABEL_COLUMNS = 50_000, 200, 3
_COLUMNS_SEEN = 50


def summary_label(cells: pa.Table, row: int) -> str | None:
    """Returns the row's first filled cell if that is a word such as "Total"."""
    first = next(filter(None, (text.strip(" :") for text in _row(cells, row))), "")
    return first if _SUMMARY_LABEL.fullmatch(first) else None


def summary_rows(cells: pa.Table, style: NumberStyle) -> list[int]:
    """Returns the rows that only sum up others, in order: at the end, at the top, or beside a group of rows.

    Every cell must be text.
    """
    end = cells.num_rows - _count_closing_rows(cells, style)
    body = cells.slice(0, end)
    totals = _labelled_totals(body, style)
    if not totals and end > 3 and _is_total(_row(body, 0), body.slice(1), style):
        totals = [0]
    return [*totals, *range(end, cells.num_rows)]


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
    while labelled < min(_MOST_SUMMARY_ROWS, last) and summary_label(cells, last - labelled):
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
    if len(places) < 2 or sum(len(re.sub(r"\D", "", texts[place]).lstrip("0")) for place in places) < 5:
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
