"""Spreadsheets. Only the saved values of cells are read; no formula or macro is run."""

import re
import zipfile
import zlib
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.inventory import InputItem
from workbench.core.options import ImportOptions, Role
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.files import check_unpacked, reading
from workbench.readers.tables.cells.names import names_output, role_of
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.formats.delimited import knows_names, tidied_table
from workbench.readers.tables.formats.header import Header, Row, header_among
from workbench.utils.progress import Progress
from workbench.utils.text import listed, quoted

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\s[^<>]{0,200}?\br="([A-Z]{1,9})(\d{1,12})"[^<>/]{0,200}>')
_ROWS_SEEN = 100


@dataclass(frozen=True, eq=False)
class _Sheet:
    name: str
    content: "CalamineSheet"
    header: Header
    is_visible: bool


def read_workbook(path: Path, options: ImportOptions, progress: Progress) -> Table:
    """Reads the chosen sheet, or else the first visible one of those that look most like a table of predictions."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    with reading(path), path.open("rb") as file:
        try:
            if zipfile.is_zipfile(path):
                _check_size(path)
            book = CalamineWorkbook.from_filelike(file)
            visible = {each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible}
            names, found = _sheet_names(path, book.sheet_names, options.sheet), list[_Sheet]()
            for name in names:
                progress(f"Reading {path.name}", 0)
                content = book.get_sheet_by_name(name)
                if header := _header_of(content, options):
                    found.append(_Sheet(name, content, header, name in visible))
            if not found:
                raise InputError(f"{path.name} has no table in {listed(names, 12)}. Check the file.")
            sheet = max(found, key=lambda each: (*_promise(each.header, options), each.is_visible))
            cells = _cells_under_header(sheet)
        except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError):
            raise InputError(f"{path.name} is a damaged, cut-off or locked workbook. Save it again.") from None

    table = tidied_table(path, cells, np.arange(cells.num_rows) + sheet.header.line + 1, "row", sheet.header)
    competitors = {each.name for each in found if any(map(knows_names(options), each.header.names))}
    inventory = [InputItem("sheet", sheet.name, path.name, "table" if sheet.is_visible else "table (a hidden sheet)")]
    advice = remedy(OptionValue("sheet", "NAME"), " reads another.")
    for name in book.sheet_names:
        if name == sheet.name:
            continue
        item = InputItem("sheet", name, path.name)
        if name in competitors:
            item = replace(item, warning=f"Only {quoted(sheet.name)} was read.", remedies=(advice,))
        inventory.append(item)
    return replace(table, sheets=tuple(book.sheet_names), facts=(f'sheet "{sheet.name}"',), inventory=tuple(inventory))


def _header_of(content: "CalamineSheet", options: ImportOptions) -> Header | None:
    if content.end is None:
        return None
    first = content.to_python(skip_empty_area=False, nrows=_ROWS_SEEN)
    rows = [Row(line, list(map(_text, row))) for line, row in enumerate(first, 1)]
    rows = [row for row in rows if row.filled]
    return header_among(rows, knows_names(options)) if len(rows) > 1 else None


def _cells_under_header(sheet: _Sheet) -> pa.Table:
    """A merged cell keeps its value in its first row only, and holds for all its rows."""
    grid, header = sheet.content.to_python(skip_empty_area=False), sheet.header
    for (top, left), (bottom, _) in sheet.content.merged_cell_ranges or ():
        if header.line <= top < len(grid) and left < len(grid[top]):
            for row in grid[top + 1 : bottom + 1]:
                row[left] = grid[top][left]
    columns = [
        pa.array([_text(row[index]) if index < len(row) else "" for row in grid[header.line :]], pa.string())
        for index in range(len(header.names))
    ]
    return pa.table(columns, names=header.names)


def _promise(header: Header, options: ImportOptions) -> tuple[bool, bool]:
    """A sheet of results may have a score or a label too, but seldom a truth and a prediction."""
    said = {name.casefold() for _, name in options.columns}
    has_both = Role.TRUTH in map(role_of, header.names) and any(map(names_output, header.names))
    is_whole = said - {""} <= set(map(str.casefold, header.names)) if said else has_both
    return is_whole, any(map(knows_names(options), header.names))


def _sheet_names(path: Path, names: list[str], wanted: str | None) -> list[str]:
    if wanted is None:
        return names
    if chosen := [name for name in names if name.strip().casefold() == wanted.strip().casefold()]:
        return chosen
    raise InputError(
        f'{path.name} has no sheet "{wanted}".',
        remedy("For ", OptionValue("sheet"), f" choose from {listed(names, 20)}."),
    )


def _text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return value.isoformat() if isinstance(value, date) else str(value)


def _check_size(path: Path) -> None:
    """A sheet is loaded as one full grid, however few of its cells are filled."""
    with zipfile.ZipFile(path) as archive:
        check_unpacked(path, sum(entry.file_size for entry in archive.infolist()))
        for name in archive.namelist():
            if not re.search(r"worksheets/[^/]+\.xml$", name):
                continue
            rows, columns, tail = 0, 0, b""
            with archive.open(name) as file:
                while block := file.read(1 << 22):
                    if cells := _FILLED_CELL.findall(tail + block):
                        letters, numbers = map(set, zip(*cells, strict=True))
                        rows, columns = max(rows, *map(int, numbers)), max(columns, *map(_column_number, letters))
                    tail = block[-500:]
                    if rows * columns > limits.SHEET_CELLS:
                        raise InputError(
                            f"{path.name} has a sheet of {rows:,} rows by {columns:,} columns, and the limit is "
                            f"{limits.SHEET_CELLS:,} cells. Clear any stray cells, or save it as CSV."
                        )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
