"""Finding the column that dates a table's rows."""

import re
from typing import NamedTuple

import numpy as np

from workbench.core.runs import TableRun
from workbench.utils.arrays import Floats

DAY = 86_400  # seconds
_COLUMNS_SEEN, _ROWS_SEEN, _DATES_SEEN = 60, 5, 10_000
_MAY_BE_A_DATE = re.compile(r"\d\D+\d")  # the reader decides; this only spares it the other columns
_NUMBER = re.compile(r"[-+]?[\d,]*\.?\d*(e[-+]?\d+)?")
# Such a date is about a person or a forecast's origin, and does not say when the row happened.
_OTHER_DATES = re.compile(
    "birth|dob|born|cut.?off|origin$|expir|signup|sign_up|joined|built|opened|regist", re.IGNORECASE
)


def find_date_column(run: TableRun) -> int | None:
    """Returns the place of the first column of dates. Only a column whose first cells could be dates is read."""
    source, rows = run.dataset.source, run.dataset.source_rows[:_ROWS_SEEN].tolist()
    spread = run.dataset.source_rows[:: len(run.dataset) // _DATES_SEEN + 1]
    for column, name in enumerate(source.headers[:_COLUMNS_SEEN]):
        if name in run.used_columns or _OTHER_DATES.search(name):
            continue
        cells = [cell for row in rows if (cell := source.cell(row, column).strip()) and len(cell) < 40]
        may_be = any(_MAY_BE_A_DATE.search(cell) and not _NUMBER.fullmatch(cell) for cell in cells)
        if may_be and source.feature_of(column, spread).is_date and source.feature(column).is_date:
            return column
    return None


class DateSpan(NamedTuple):
    days: int = 0
    stray_dates: int = 0


def date_span(seconds: Floats) -> DateSpan:
    """Returns the calendar days from the first date to the last, and how many stray dates that leaves out.

    A stray date, such as a placeholder of 1970, lies further from the bulk than the bulk is long, and over a month.
    """
    if not len(days := seconds[~np.isnan(seconds)] // DAY):
        return DateSpan()
    low, high = np.quantile(days[:: len(days) // _DATES_SEEN + 1], (0.05, 0.95), method="nearest")
    reach = max(high - low, 31)
    kept = days[(days >= low - reach) & (days <= high + reach)]
    return DateSpan(int(np.ptp(kept)) + 1, len(days) - len(kept))
