"""How a text table quotes its cells, and the signs that a quote has swallowed whole rows."""

import csv
import io
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from workbench.readers.tables.cells import compute as pc
from workbench.readers.tables.cells.column import spread
from workbench.readers.tables.cells.numbers import MISSING, marks_that_fit
from workbench.utils.arrays import Ints

_CELLS_EXAMINED = 200


@dataclass(frozen=True)
class Quoting:
    quote: str | None = '"'
    escape: str | None = None


STANDARD = Quoting()  # a quote inside a quoted cell is doubled
BACKSLASH = Quoting(escape="\\")  # as Spark writes
UNQUOTED = Quoting(quote=None)  # a quote is a character like any other, as in many files with tabs


def quotings_to_try(head: str, separator: str) -> list[Quoting]:
    """Returns the likeliest first, going by the start of the file."""
    escapes = '\\"' in head and _is_malformed(head, separator, STANDARD)
    quotings = [BACKSLASH, STANDARD] if escapes and not _is_malformed(head, separator, BACKSLASH) else [STANDARD]
    if separator == "\t":
        quotings.append(UNQUOTED)
    return quotings if BACKSLASH in quotings else [*quotings, BACKSLASH]


def _is_malformed(head: str, separator: str, quoting: Quoting) -> bool:
    try:
        list(csv.reader(io.StringIO(head), delimiter=separator, escapechar=quoting.escape, strict=True))
    except csv.Error as error:
        return "unexpected end of data" not in str(error)  # the head may end inside a cell
    return False


def line_breaks(cells: pa.Table) -> Ints:
    """Returns how many line breaks the cells of each row hold."""
    breaks = np.zeros(cells.num_rows, dtype=np.int32)
    for column in cells.columns:
        if any(b"\n" in chunk.buffers()[2].to_pybytes() for chunk in column.chunks if len(chunk)):
            breaks += np.asarray(pc.count_substring(column, "\n"))
    return breaks


def row_that_swallows(cells: pa.Table, breaks: Ints, separator: str) -> int | None:
    """Returns the first row whose lines would each be a row like the others if its quotes were plain characters."""
    if not breaks.any():
        return None
    broken = np.flatnonzero(breaks)
    suspects = cells.take(broken)
    separators = sum(np.asarray(pc.count_substring(column, separator)) for column in suspects.columns)
    # A quote that is never closed takes in the file's last line break too.
    full_lines = np.maximum(breaks[broken] - 1, 1)
    places = np.flatnonzero(separators >= full_lines * (cells.num_columns - 1))[:_CELLS_EXAMINED]
    usual = [[text.strip() for text in spread(column).to_pylist() if "\n" not in text] for column in cells.columns]
    for place in places.tolist():
        written = separator.join(column[place].as_py() for column in suspects.columns)
        rows = [line.split(separator) for line in written.splitlines() if line.strip()]
        if len(rows) > 1 and all(len(row) >= cells.num_columns and _resembles(row, usual) for row in rows[1:]):
            return int(broken[place])
    return None


def _resembles(row: list[str], usual: list[list[str]]) -> bool:
    """Whether the row has numbers where the others do, and shares a number's place or a label with them."""
    is_alike = not any(usual)
    for cell, others in zip(map(str.strip, row), usual, strict=False):
        are_numbers = bool(others) and all(map(marks_that_fit, others[:20]))
        if are_numbers and not marks_that_fit(cell) and cell.lower() not in MISSING:
            return False
        is_alike |= bool(cell) and (are_numbers or cell in others)
    return is_alike
