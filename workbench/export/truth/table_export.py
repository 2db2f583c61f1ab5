"""Writing a corrected table: patched under its own suffix, and otherwise converted to CSV or Parquet."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.options import ImportOptions
from workbench.core.runs import TableRun
from workbench.export.truth.arrow_sheet import ArrowSheet, as_arrow, as_csv, as_parquet
from workbench.export.truth.json_sheet import JsonLinesSheet, JsonListSheet
from workbench.export.truth.label_cells import LabelCells
from workbench.export.truth.sheet import CannotPatchError, Sheet
from workbench.export.truth.text_sheet import TextSheet
from workbench.export.truth.writing import write_file
from workbench.readers.files import reading, unpacked_name
from workbench.readers.formats import read_table
from workbench.readers.tables.arrow_input import native_file
from workbench.readers.tables.formats import BINARY_TABLES, DELIMITED, JSON
from workbench.readers.tables.table import Table
from workbench.utils.progress import Progress
from workbench.utils.text import counted


def write_table(
    runs: Sequence[TableRun], file: Path, path: Path, imports: ImportOptions, progress: Progress
) -> list[Note]:
    """Writes the `file` with the corrections of the runs whose truth it holds. Returns notes on what is not kept."""
    table, options = read_table(file, imports, progress), imports.for_file(file)
    suffix = unpacked_name(path).suffix.lower()
    try:
        sheet, losses = _own_sheet(file, table, options, suffix), []
        if sheet is None:
            sheet = _converted_sheet(table, path)
            losses.append(f"{file.name} is converted, which keeps the values of its table and nothing around them.")
        losses += _correct(sheet, runs, table.headers)
        content, more = sheet.content()
    except CannotPatchError:
        advice = "Export the corrections instead" if suffix == ".parquet" else "Write it as a .parquet file"
        raise InputError(f"The truth in {file.name} has a shape that cannot be written back. {advice}.") from None
    write_file(path, content)
    return [Note("truth-not-kept", message) for message in (*losses, *more)]


def _correct(sheet: Sheet, runs: Sequence[TableRun], headers: Sequence[str]) -> list[str]:
    """Every cell is read before any is changed, since new labels are copied from other rows."""
    values, excluded = dict[tuple[int, str], Any](), dict[int, list[str]]()
    for run in runs:
        original = run.original or run
        cells = LabelCells(original, headers, sheet)
        is_kept = np.isin(original.dataset.source_rows, run.dataset.source_rows)
        excluded |= dict.fromkeys(cells.places[~is_kept].tolist(), cells.columns)
        rows, truth = np.flatnonzero(is_kept), vars(run.dataset)["truth"]
        differs = (vars(original.dataset)["truth"][..., rows] != truth).reshape(-1, len(rows)).any(axis=0)
        for row, new in zip(rows[differs].tolist(), truth.T[differs], strict=True):
            values |= {(int(cells.places[row]), name): value for name, value in cells.spelled(row, new).items()}
    for (place, column), value in values.items():
        if place not in excluded and value != sheet.get(place, column):
            sheet.put(place, column, value)
    if not any(note.code == "paired-by-position" for run in runs for note in run.notes):
        for place in excluded:
            sheet.drop(place)
        return []
    for place, columns in excluded.items():
        for column in columns:
            sheet.put(place, column, None)
    message = f"The truth is joined by position, so it keeps {counted(len(excluded), 'excluded row')}, without a label."
    return [message] if excluded else []


def _own_sheet(file: Path, table: Table, options: ImportOptions, suffix: str) -> Sheet | None:
    """Returns the file's own content, or None if the suffix asks for another format or this one is not written."""
    if file.is_dir():
        return None
    format = next(each for each in (*BINARY_TABLES, JSON, DELIMITED) if each.recognises(file, options))
    if suffix not in (*format.suffixes, unpacked_name(file).suffix.lower()):
        return None
    if format is DELIMITED:
        return TextSheet(file, table, options)
    if format is JSON:
        return JsonLinesSheet(file, options) if table.place_name == "line" else JsonListSheet(file, table, options)
    with reading(file):
        if format.name == "Parquet":
            cells = parquet.ParquetFile(native_file(file)).read()
            return ArrowSheet(cells, np.arange(1, cells.num_rows + 1), as_parquet)
        if format.name in ("Feather", "Arrow stream"):
            is_stream = format.name == "Arrow stream"
            cells = (pa.ipc.open_stream if is_stream else pa.ipc.open_file)(native_file(file)).read_all()
            return ArrowSheet(cells, np.arange(1, cells.num_rows + 1), partial(as_arrow, is_stream=is_stream))
    return None


def _converted_sheet(table: Table, path: Path) -> Sheet:
    cells = pa.table([column.cells for column in table.columns], names=table.headers)
    if unpacked_name(path).suffix.lower() == ".csv":
        return ArrowSheet(cells, table.origin.places, partial(as_csv, has_header=table.origin.has_header))
    if path.suffix.lower() == ".parquet":
        return ArrowSheet(cells, table.origin.places, as_parquet)
    raise InputError(f"{path.name}: {table.path.name} cannot be written so. End the name in .csv or .parquet.")
