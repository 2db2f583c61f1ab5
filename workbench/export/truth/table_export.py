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
from workbench.core.options import ImportOptions, Role
from workbench.core.runs import MultilabelRun, RegressionRun, TableRun
from workbench.export.truth.arrow_sheet import ArrowSheet, as_arrow, as_csv, as_parquet
from workbench.export.truth.column_types import with_lists_decoded, with_types_found
from workbench.export.truth.json_sheet import JsonLinesSheet, JsonListSheet
from workbench.export.truth.label_cells import LabelCells
from workbench.export.truth.same_reading import gap_mark, positive_to_state
from workbench.export.truth.sheet import CannotPatchError, Sheet
from workbench.export.truth.text_sheet import TextSheet
from workbench.export.truth.writing import write_file
from workbench.readers.files import reading, unpacked_name
from workbench.readers.sniff import read_table
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.formats.arrow_input import native_file
from workbench.readers.tables.formats.known import BINARY_TABLES, DELIMITED, JSON, TableFormat
from workbench.readers.tables.formats.memory import write_memory_table
from workbench.readers.tables.unpack.positive_column import POSITIVE_COLUMN
from workbench.utils.arrays import Ints
from workbench.utils.progress import Progress
from workbench.utils.text import counted, quoted

_ARROW_FORMATS = ("Parquet", "Feather", "Arrow stream")


def write_table(
    runs: Sequence[TableRun], file: Path, path: Path, imports: ImportOptions, progress: Progress
) -> list[Note]:
    """Writes the `file` with the corrections of the runs whose truth it holds. Returns notes on what is not kept."""
    if given := imports.in_memory(file):
        file.parent.mkdir(exist_ok=True)
        write_memory_table(given, file)  # the copy is made by patching a file
    table, options = read_table(file, imports, progress), imports.for_file(file)
    suffix, mark = unpacked_name(path).suffix.lower(), gap_mark(runs)
    format = _format_of(file, options)
    try:
        sheet = _own_sheet(table, format, options, suffix, mark)
        if sheet is None:
            sheet = _converted_sheet(table, format, runs, path, mark)
            losses = [f"{file.name} is converted, which keeps the values of its table and nothing around them."]
        else:
            losses = _drop_totals(sheet, table, runs)
        losses += _correct(sheet, runs, table.headers, mark)
        losses += _keep_positive(sheet, table, runs)
        content, more = sheet.content()
    except CannotPatchError:
        advice = "Export the corrections instead" if suffix == ".parquet" else "Write it as a .parquet file"
        raise InputError(f"The truth in {file.name} has a shape that cannot be written back. {advice}.") from None
    write_file(path, content)
    return [Note("truth-not-kept", message) for message in (*losses, *more)]


def _correct(sheet: Sheet, runs: Sequence[TableRun], headers: Sequence[str], mark: str) -> list[str]:
    """Every cell is read before any is changed, since new labels are copied from other rows."""
    values, excluded = dict[tuple[int, str], Any](), dict[int, list[str]]()
    for run in runs:
        original = run.original or run
        cells = LabelCells(original, headers, sheet)
        is_in_file = cells.places > 0
        is_kept = np.isin(original.dataset.source_rows, run.dataset.source_rows)
        excluded |= dict.fromkeys(cells.places[~is_kept & is_in_file].tolist(), cells.columns)
        rows, truth = np.flatnonzero(is_kept), vars(run.dataset)["truth"]
        differs = (vars(original.dataset)["truth"][..., rows] != truth).reshape(-1, len(rows)).any(axis=0)
        differs &= is_in_file[rows]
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
            # Among sets of labels that are written as text, an empty cell is the empty set.
            holds_set = isinstance(runs[0], MultilabelRun) and isinstance(sheet.get(place, column), str)
            sheet.put(place, column, mark if holds_set else None)
    message = f"The truth is joined by position, so it keeps {counted(len(excluded), 'excluded row')}, without a label."
    return [message] if excluded else []


def _drop_totals(sheet: Sheet, table: Table, runs: Sequence[TableRun]) -> list[str]:
    """A row of totals that no longer adds up would be read as data."""
    is_corrected = any(verdict.changes_truth for run in runs for verdict in run.verdicts.values())
    if not table.summary_places or not is_corrected:
        return []
    for place in table.summary_places:
        sheet.drop(place)
    return [f"The copy leaves out {counted(len(table.summary_places), 'row')} of totals, which may no longer add up."]


def _keep_positive(sheet: Sheet, table: Table, runs: Sequence[TableRun]) -> list[str]:
    positive = positive_to_state(runs)
    if positive is None or POSITIVE_COLUMN in runs[0].dataset.source.headers:
        return []
    cause = f"The positive class, {quoted(positive)}, is no longer the rarer one"
    if not table.origin.has_header:
        return [f"{cause}, and a table without a header cannot state it. Name it when you open the copy."]
    sheet.add_column(POSITIVE_COLUMN, positive)
    return [f"{cause}, so a new column {quoted(POSITIVE_COLUMN)} states it."]


def _format_of(file: Path, options: ImportOptions) -> TableFormat | None:
    """Returns None for a folder of parts."""
    if file.is_dir():
        return None
    return next(format for format in (*BINARY_TABLES, JSON, DELIMITED) if format.recognises(file, options))


def _own_sheet(
    table: Table, format: TableFormat | None, options: ImportOptions, suffix: str, mark: str
) -> Sheet | None:
    """Returns the file's own content, or None if the suffix asks for another format or this one is not written.

    Parquet holds all that Feather does, so between those the content is the file's own too.
    """
    if format is None:
        return None
    file = table.path
    is_same_format = suffix in (*format.suffixes, unpacked_name(file).suffix.lower())
    if format.name in _ARROW_FORMATS and (is_same_format or suffix == ".parquet"):
        cells, places = _arrow_cells(file, format)
        if format.name == "Parquet" or not is_same_format:
            return ArrowSheet(cells, places, as_parquet)
        return ArrowSheet(cells, places, partial(as_arrow, is_stream=format.name == "Arrow stream"))
    if is_same_format and format is DELIMITED:
        return TextSheet(file, table, options, mark)
    if is_same_format and format is JSON:
        return JsonLinesSheet(file, options) if table.place_name == "line" else JsonListSheet(file, table, options)
    return None


def _arrow_cells(file: Path, format: TableFormat) -> tuple[pa.Table, Ints]:
    """Returns the file's cells, with their types as they were written, and the rows' places."""
    with reading(file):
        if format.name == "Parquet":
            cells = parquet.ParquetFile(native_file(file)).read()
        elif format.name == "Feather":
            cells = pa.ipc.open_file(native_file(file)).read_all()
        else:
            cells = pa.ipc.open_stream(native_file(file)).read_all()
    return cells, np.arange(1, cells.num_rows + 1)


def _converted_sheet(
    table: Table, format: TableFormat | None, runs: Sequence[TableRun], path: Path, mark: str
) -> Sheet:
    cells, origin = pa.table([column.cells for column in table.columns], names=table.headers), table.origin
    if unpacked_name(path).suffix.lower() == ".csv":
        return ArrowSheet(cells, origin.places, partial(as_csv, has_header=origin.has_header, gap_mark=mark))
    if path.suffix.lower() != ".parquet":
        raise InputError(f"{path.name}: {table.path.name} cannot be written so. End the name in .csv or .parquet.")

    def encode(corrected: pa.Table) -> bytes:
        if format is JSON:
            return as_parquet(with_lists_decoded(corrected))
        if all(column.is_text for column in table.columns):
            return as_parquet(with_types_found(corrected, origin.number_style, _naming_columns(runs)))
        return as_parquet(corrected)

    return ArrowSheet(cells, origin.places, encode)


def _naming_columns(runs: Sequence[TableRun]) -> set[str]:
    """Returns the columns whose cells are names, though they may look like numbers."""
    roles = {Role.ID, Role.IMAGE, Role.GROUP, Role.MODEL, Role.SPLIT}
    if not isinstance(runs[0], RegressionRun):
        roles |= {Role.TRUTH, Role.PREDICTED}
    return {POSITIVE_COLUMN, *(name for run in runs for role, name in run.roles if role in roles)}
