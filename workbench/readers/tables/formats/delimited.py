"""CSV, with whichever separator it has."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.options import ImportOptions, Role
from workbench.readers.advice import IF_UTF_16
from workbench.readers.files import read_text, reading
from workbench.readers.tables.cells import compute as pc
from workbench.readers.tables.cells.column import spread
from workbench.readers.tables.cells.names import role_of
from workbench.readers.tables.cells.table import NoRowsError, Table, check_shape, new_table
from workbench.readers.tables.formats.arrow_input import native_copy, native_utf8
from workbench.readers.tables.formats.header import HEAD_CHARACTERS, SPACES, Header, find_header, spaced_cells
from workbench.readers.tables.formats.quoting import Quoting, line_breaks, quotings_to_try, row_that_swallows
from workbench.readers.tables.formats.summary_rows import without_summary_rows
from workbench.utils.arrays import Bools, Ints
from workbench.utils.parallel import side_by_side
from workbench.utils.progress import Progress
from workbench.utils.text import counted, listed, quoted

# A row must fit into one block. The larger ones are for files with very long cells.
_BLOCK_BYTES = (1 << 23, 1 << 27, 1 << 30)
_TELLING_ROLES = (Role.TRUTH, Role.PREDICTED, Role.SCORE, Role.CONFIDENCE, Role.ID, Role.QUERY)


class _QuotingError(Exception):
    """The rows do not fit the header, which another way of quoting may fix."""


class _RowTooLongError(Exception):
    pass


def read_delimited(path: Path, options: ImportOptions, progress: Progress) -> Table:
    head = read_text(path, options.encoding, HEAD_CHARACTERS)
    if "\0" in head:
        raise InputError(f"{path.name} is not a text table.", IF_UTF_16)
    header = find_header(head, knows_names(options))
    if header is None:
        raise NoRowsError(f"{path.name} is empty. It should hold a header and a row for each prediction.")
    check_shape(path, 1, len(header.names))
    parse = partial(_parse_in_any, quotings_to_try(head, header.separator), path, header, options.encoding, progress)
    with reading(path, options.encoding):
        # Arrow imports pandas when it meets its first Python value, which can as well be while it parses.
        parsed, _ = side_by_side(parse, partial(pa.scalar, ""), path.stat().st_size)
    return tidied_table(path, *parsed, "line", header)


def knows_names(options: ImportOptions) -> Callable[[str], bool]:
    """Tells the names that a header is known by."""
    named = options.stated_names
    return lambda name: name.strip().casefold() in named or role_of(name) in _TELLING_ROLES


def tidied_table(path: Path, cells: pa.Table, lines: Ints, place_name: str, header: Header) -> Table:
    """Without the rows that people put among the data."""
    notes = []
    if header.titles:
        notes.append(Note("title-skipped", f"Text above the header was left out: {listed(header.titles, 2)}."))
    repeats, blanks = side_by_side(
        partial(_rows_equal_to, cells, header.names),
        partial(_rows_equal_to, cells, [""] * len(header.names)),
        cells.num_rows,
    )
    if repeats.any() and not header.is_absent:
        notes.append(Note("header-repeated", f"The header recurs on {counted(repeats.sum(), 'line')}, left out."))
    keep = ~(repeats | blanks)
    if len(keep) and _is_rule("".join(column[0].as_py() for column in cells.columns)):
        keep[0] = False
    if not keep.all():
        cells, lines = cells.filter(keep), lines[keep]
    lines_with_totals = lines
    cells, lines, of_totals = without_summary_rows(cells, lines, place_name, header.separator)
    notes += of_totals
    if header.is_absent:
        cells = cells.select([index for index, column in enumerate(cells.columns) if any(spread(column).to_pylist())])
    table = new_table(path, cells, lines, place_name, has_header=not header.is_absent, separator=header.separator)
    totals = np.setdiff1d(lines_with_totals, lines).tolist() if len(lines) < len(lines_with_totals) else []
    return replace(table, notes=tuple(notes), summary_places=tuple(totals))


def _parse_in_any(
    quotings: Sequence[Quoting], path: Path, header: Header, encoding: str, progress: Progress
) -> tuple[pa.Table, Ints]:
    """Returns the reading under the first quoting that gives whole rows, or raises the first one's error."""
    errors = []
    for quoting in quotings:
        for block_bytes in _BLOCK_BYTES:
            try:
                return _parse(path, header, quoting, block_bytes, encoding, progress)
            except _RowTooLongError as error:
                if block_bytes == _BLOCK_BYTES[-1]:
                    errors.append(InputError(*error.args))
            except _QuotingError as error:
                errors.append(InputError(*error.args))
                break
    raise errors[0]


def _parse(
    path: Path, header: Header, quoting: Quoting, block_bytes: int, encoding: str, progress: Progress
) -> tuple[pa.Table, Ints]:
    """Returns every cell as text, and each row's line."""
    keys = [str(index) for index in range(len(header.names))]
    ragged: list[csv.InvalidRow] = []
    blank_rows: list[int] = []

    def judge_ragged(row: csv.InvalidRow) -> str:
        if (text := row.text.replace(header.separator, "").strip()) and not _is_rule(text):
            ragged.append(row)
            return "error"
        blank_rows.append(row.number)
        return "skip"

    batches = []
    is_spaced = header.separator == SPACES
    opened = partial(_tabbed if is_spaced else native_utf8, path, encoding)
    read_options = csv.ReadOptions(
        use_threads=False,  # with threads, a ragged row has no number
        block_size=block_bytes,
        skip_rows=header.line,
        column_names=keys,
    )
    parse_options = csv.ParseOptions(
        delimiter="\t" if is_spaced else header.separator,
        quote_char=quoting.quote or False,
        escape_char=quoting.escape or False,
        newlines_in_values=True,
        ignore_empty_lines=False,
    )
    convert_options = csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string()))
    try:
        for batch in csv.open_csv(opened(), read_options, parse_options, convert_options):
            batches.append(batch)
            progress(f"Reading {path.name}", min(len(batches) * block_bytes / path.stat().st_size, 1))
    except pa.ArrowInvalid:
        # Only read_csv, which reports no progress, keeps a callback on this thread: see arrow_input.py.
        batches.clear()
        parse_options.invalid_row_handler = judge_ragged
        try:
            batches = csv.read_csv(opened(), read_options, parse_options, convert_options).to_batches()
        except pa.ArrowInvalid as error:
            raise _explain(error, path, ragged) from None
    cells = pa.Table.from_batches(batches, pa.schema([(key, pa.string()) for key in keys]))
    first = header.line + 1
    lines: Ints = np.arange(first, first + cells.num_rows + len(blank_rows), dtype=np.uint32)
    if blank_rows:
        lines = np.delete(lines, np.array(blank_rows) - first)
    breaks = line_breaks(cells)
    if breaks.any():
        lines = lines + np.cumsum(breaks) - breaks
    if (row := row_that_swallows(cells, breaks, "\t" if is_spaced else header.separator)) is not None:
        raise _QuotingError(f"{path.name}, line {lines[row]}: a quote is opened and never closed on its row. Close it.")
    return cells.rename_columns(header.names), lines


def _is_rule(text: str) -> bool:
    """What Markdown and database consoles draw around a table."""
    return bool(re.fullmatch(r"[+: ]*-{3}[-+: ]*|```|\(\d+ rows?\)", text))


def _tabbed(path: Path, encoding: str) -> pa.NativeFile:
    """With a tab for each run of spaces."""
    lines = read_text(path, encoding).split("\n")
    return native_copy(["\n".join("\t".join(spaced_cells(line)) for line in lines).encode(errors="replace")])


def _explain(error: Exception, path: Path, ragged: list[csv.InvalidRow]) -> Exception:
    if ragged:
        row = ragged[0]
        return _QuotingError(
            f"{path.name}, line {row.number}: {quoted(row.text)} has {counted(row.actual_columns, 'cell')}, "
            f"but the header has {row.expected_columns}. The file may be cut off, or a cell may need quotes."
        )
    if "invalid UTF8" in str(error):
        return UnicodeError()
    if "Empty CSV" in str(error) or "Could not skip" in str(error):
        return NoRowsError(f"{path.name} has no rows under its header.")
    if "straddl" in str(error):
        return _RowTooLongError(f"{path.name} has a row of over 1 GiB. A quote may be left open.")
    return _QuotingError(f"{path.name} cannot be read as a table. A quote may be left open ({error}).")


def _rows_equal_to(cells: pa.Table, texts: list[str]) -> Bools:
    same = np.ones(cells.num_rows, dtype=bool)
    for column, text in zip(cells.columns, texts, strict=True):
        same &= np.asarray(pc.equal(pc.utf8_trim_whitespace(column), text))
        if not same.any():
            break
    return same
