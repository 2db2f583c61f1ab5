"""Finding the column that dates a table's rows."""

import re

from workbench.core.runs import TableRun

DAY = 86_400  # seconds
_COLUMNS_SEEN, _ROWS_SEEN = 60, 5
_MAY_BE_A_DATE = re.compile(r"\d{4}.\s?\d|\d[-/.]\d\d?[-/.]\d|\d.*[A-Za-z]{3}.*\d|[A-Za-z]{3}.*\d.*\d{4}")
_NUMBER = re.compile(r"[-+]?[\d,]*\.?\d*(e[-+]?\d+)?")
# Such a date is about a person or a forecast's origin, and does not say when the row happened.
_OTHER_DATES = re.compile("birth|dob|born|cutoff|expir|signup|sign_up|joined|built|opened|regist", re.IGNORECASE)


def find_date_column(run: TableRun) -> int | None:
    """Returns the place of the first column of dates. Only a column whose first cells could be dates is read."""
    source, rows = run.dataset.source, run.dataset.source_rows[:_ROWS_SEEN].tolist()
    for column, name in enumerate(source.headers[:_COLUMNS_SEEN]):
        if name in run.used_columns or _OTHER_DATES.search(name):
            continue
        cells = [cell for row in rows if (cell := source.cell(row, column).strip()) and len(cell) < 40]
        may_be = any(_MAY_BE_A_DATE.match(cell) and not _NUMBER.fullmatch(cell) for cell in cells)
        if may_be and source.feature(column).is_date:
            return column
    return None
