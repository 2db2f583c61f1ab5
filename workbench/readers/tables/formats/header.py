"""Finding a text table's separator and header in its first lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from workbench.readers.tables.cells.numbers import MISSING, marks_that_fit

# Of separators that fit equally well the first wins, as commas also occur inside numbers and titles.
_SEPARATORS = "\t;|,"
SPACES = " "  # any run of them
_ROWS_SEEN = 100
HEAD_CHARACTERS = 1 << 20


@dataclass(frozen=True)
class Header:
    separator: str
    names: list[str]
    line: int  # the header's last line, from 1
    titles: list[str]  # the text above it
    is_absent: bool = False  # then `names` are blank, and `line` is the last before the rows


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


def find_header(text: str, is_known_name: Callable[[str], bool]) -> Header | None:
    """None if the text has no filled line."""
    readings = {separator: _rows(text, separator) for separator in _SEPARATORS}
    separator = max(readings, key=lambda each: _usual_width(readings[each])[1])
    if _are_decimal_commas(readings[","], is_known_name):
        separator = "\t"
    if _usual_width(readings[separator])[0] == 1 and _are_spaced(spaced := _spaced_rows(text)):
        return header_among(spaced, is_known_name, SPACES)
    return header_among(readings[separator], is_known_name, separator)


def header_among(rows: list[Row], is_known_name: Callable[[str], bool], separator: str = "") -> Header | None:
    if not rows:
        return None
    width = _usual_width(rows)[0]
    index = _header_index(rows, width, is_known_name)
    names, below = rows[index].cells, rows[index + 1 :]
    titles = [" ".join(" ".join(row.cells).split()) for row in rows[:index]]
    if not _count_of_names(rows[index], rows, is_known_name) and _is_data(rows[index], below):
        return Header(separator, [""] * len(names), rows[index].line - 1, titles, is_absent=True)
    if below and all(len(row.cells) == len(names) + 1 for row in below):
        # The rows end with a separator, or begin with R's unnamed row names.
        names = ["", *names] if any(row.cells[-1].strip() for row in below) else [*names, ""]
    elif below and not names[-1].strip() and all(len(row.cells) == len(names) - 1 for row in below):
        names = names[:-1]
    # NumPy writes its header as a comment.
    names = [names[0].removeprefix("# "), *names[1:]]
    return Header(separator, [name.strip().strip('"') for name in names], rows[index].line, titles)


def _count_of_names(row: Row, rows: list[Row], is_known_name: Callable[[str], bool]) -> int:
    """Returns how many cells name a role. True and real do so too, but as values they recur in rows and columns."""
    others = [other.cells for other in rows if other.cells != row.cells]
    known = [(place, cell) for place, cell in enumerate(row.cells[:100]) if is_known_name(cell)]
    return len({cell for place, cell in known if not any(cells[place : place + 1] == [cell] for cells in others)})


def _is_data(first: Row, below: list[Row]) -> bool:
    """Whether some cell is like those under it, and none is a word above numbers."""
    cells = [cell.strip() for cell in first.cells]
    numbered = [cell for cell in cells if cell]
    if len(numbered) + (not cells[0]) > 1 and numbered == [str(index) for index in range(len(numbered))]:
        # pandas numbers the columns of an array.
        return bool(cells[0]) and all(cell.strip().isdigit() for row in below for cell in row.cells)
    if cells == ["0"] and len(below) >= 10 and all("." in row.cells[0] for row in below):
        return False  # pandas again: as a value among these it would be 0.0
    alike = False
    for index, cell in enumerate(cells[:50]):
        column = [text for row in below for text in map(str.strip, row.cells[index : index + 1]) if text]
        over_numbers = 2 * sum(bool(marks_that_fit(text)) for text in column) > len(column)
        over_dates_or_ids = cell.isalpha() and len(column) >= 10 and all(re.search(r"\d", text) for text in column)
        if (over_numbers or over_dates_or_ids) and cell.lower() not in MISSING and not marks_that_fit(cell):
            return False
        alike |= bool(cell) and (cell in column or (bool(marks_that_fit(cell)) and (over_numbers or not column)))
    return alike


def _are_decimal_commas(rows: list[Row], is_known_name: Callable[[str], bool]) -> bool:
    """One column of numbers such as 0,25, under one name or all of them under 1."""
    body = [",".join(row.cells).strip() for row in rows[1:]]
    if not body or not all(re.fullmatch(r"-?\d+(,\d+)?", text) for text in body):
        return False
    if len(rows[0].cells) == 1 and is_known_name(rows[0].cells[0]):
        return True
    return all(re.fullmatch(r"0,\d+|0|1(,0+)?", text) for text in body) and any(len(text) > 3 for text in body)


def spaced_cells(line: str) -> list[str]:
    return re.findall(r'"[^"]*"(?!\S)|\S+', line) if '"' in line else line.split()


def _spaced_rows(text: str) -> list[Row]:
    lines = islice(((number, line) for number, line in enumerate(io.StringIO(text), 1) if line.strip()), _ROWS_SEEN)
    return [Row(number, spaced_cells(line.removeprefix("# "))) for number, line in lines]


def _are_spaced(rows: list[Row]) -> bool:
    """Rows of as many words each, with numbers or quotes among them, which a column of labels would not be."""
    width, count = _usual_width(rows)
    usual = [row for row in rows if len(row.cells) == width][1:]
    has_numbers = all(any(marks_that_fit(cell) or cell.startswith('"') for cell in row.cells[:10]) for row in usual)
    is_label = all(
        len(row.cells) == 2 and row.cells[0] == usual[0].cells[0] and row.cells[0].isalpha() for row in usual
    )
    return width > 1 and count >= max(len(rows) - 2, 2) and has_numbers and not is_label


def _rows(text: str, separator: str) -> list[Row]:
    """The text may end inside a long cell, so the last row of a text that was cut is left out."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    readings = []
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE) if separator == "\t" else (csv.QUOTE_MINIMAL,):
        reader = csv.reader(io.StringIO(text), delimiter=separator, quoting=quoting)
        filled = (row for cells in reader if (row := Row(reader.line_num, cells)).filled)
        try:
            rows = list(islice(filled, _ROWS_SEEN))
        except csv.Error:
            rows = []
        is_cut = len(text) >= HEAD_CHARACTERS - 1 and 1 < len(rows) < _ROWS_SEEN
        readings.append(rows[:-1] if is_cut else rows)
    return min(readings, key=lambda rows: len(rows) - _usual_width(rows)[1])


def _usual_width(rows: list[Row]) -> tuple[int, int]:
    """The commonest number of cells above one, and how many rows have it."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return widths.most_common(1)[0] if widths else (1, 0)


def _heads_a_series(rows: list[Row], is_known_name: Callable[[str], bool]) -> bool:
    """One name beside an unnamed index, which would otherwise pass for a title."""
    if len(rows) < 2 or len(rows[0].cells) != 2 or rows[0].cells[0].strip():
        return False
    below = rows[1].cells
    return not any(map(is_known_name, below)) and (is_known_name(rows[0].cells[1]) or any(map(marks_that_fit, below)))


def _header_index(rows: list[Row], width: int, is_known_name: Callable[[str], bool]) -> int:
    """The row that names the most roles; failing that, the first well-filled row of the usual width."""
    if width == 2 and _heads_a_series(rows, is_known_name):
        return 0
    wide = [index for index, row in enumerate(rows) if row.filled >= min(2, width)]
    known = {index: _count_of_names(rows[index], rows, is_known_name) for index in wide[:30]}
    usual = [index for index in wide if len(rows[index].cells) == width and 2 * rows[index].filled > width]
    first = usual[0] if usual else 0
    best = max(known, key=lambda index: (known[index], len(rows[index].cells) == width), default=first)
    # A lone "target" or "class" further down is more likely a label than a header.
    return best if known.get(best, 0) >= (1 if best <= first else 2) else first
