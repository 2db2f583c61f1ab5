"""A delimited table, in which single cells are replaced and every other character stays."""

import re
from pathlib import Path
from typing import Any

import pyarrow as pa

from workbench.core.options import ImportOptions
from workbench.export.truth.sheet import CannotPatchError, row_at
from workbench.export.truth.writing import encoded
from workbench.readers.files import read_text, read_verbatim
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.formats.delimited import knows_names
from workbench.readers.tables.formats.header import HEAD_CHARACTERS, SPACES, find_header
from workbench.readers.tables.formats.quoting import Quoting, line_breaks, quotings_to_try

_Span = tuple[int, int]
_LINE_END = re.compile(r"\r\n|\n|\r")
_SPACED_CELL = re.compile(r'"[^"\r\n]*"(?!\S)|\S+')


class TextSheet:
    def __init__(self, path: Path, table: Table, options: ImportOptions, gap_mark: str) -> None:
        head = read_text(path, options.encoding, HEAD_CHARACTERS)
        header = find_header(head, knows_names(options))
        assert header is not None
        self._table, self._encoding, self._separator = table, options.encoding, header.separator
        self._quotings = quotings_to_try(head, header.separator)
        self._text = read_verbatim(path, options.encoding)
        self._starts = [int(self._text.startswith("\ufeff")), *(end.end() for end in _LINE_END.finditer(self._text))]
        self._header_line, self._gap_mark = header.line, gap_mark
        self._edits: dict[_Span, str] = {}
        self._dropped: set[int] = set()

    def get(self, place: int, column: str) -> str:
        return self._table.cell(self._row(place), self._table.headers.index(column))

    def put(self, place: int, column: str, value: Any) -> None:
        spans, quoting = self._cells(place)
        start, end = spans[self._table.headers.index(column)]
        text = self._gap_mark if value is None else str(value)
        text = self._quoted(text, quoting, always=self._text.startswith('"', start, end))
        if not text and (len(spans) == 1 or self._separator == SPACES):
            text = '""'
        self._edits[start, end] = text

    def drop(self, place: int) -> None:
        start = self._starts[place - 1]
        is_total = place in self._table.summary_places
        spans = self._spans(start, self._quotings[0]) if is_total else self._cells(place)[0]
        end = _LINE_END.search(self._text, spans[-1][1])
        self._edits[start, end.end() if end else len(self._text)] = ""
        self._dropped.add(place)

    def add_column(self, name: str, text: str) -> None:
        table, cell = self._table, self._quoted(text, self._quotings[0])
        breaks = line_breaks(pa.table([column.cells for column in table.columns], names=table.headers))
        for place, more_lines in zip(table.origin.places.tolist(), breaks.tolist(), strict=True):
            if place not in self._dropped:
                self._append(place + more_lines, cell)
        # The header recurs where files have been strung together.
        header = self._text[slice(*self._line(self._header_line))]
        for line in range(self._header_line, len(self._starts) + 1):
            if self._text[slice(*self._line(line))] == header:
                self._append(line, name)

    def content(self) -> tuple[bytes, list[str]]:
        pieces, done = [], 0
        for (start, end), text in sorted(self._edits.items()):
            pieces += [self._text[done:start], text]
            done = end
        return encoded("".join([*pieces, self._text[done:]]), self._encoding), []

    def _row(self, place: int) -> int:
        return row_at(self._table.origin.places, place)

    def _quoted(self, text: str, quoting: Quoting, *, always: bool = False) -> str:
        needs_quotes = any(mark in text for mark in (self._separator, '"', "\n", "\r"))
        if not quoting.quote or not (always or needs_quotes):
            return text
        text = text.replace("\\", "\\\\").replace('"', '\\"') if quoting.escape else text.replace('"', '""')
        return f'"{text}"'

    def _line(self, line: int) -> _Span:
        """Returns where the line of that number is, without its line end."""
        start = self._starts[line - 1]
        end = _LINE_END.search(self._text, start)
        return start, end.start() if end else len(self._text)

    def _append(self, line: int, text: str) -> None:
        end = self._line(line)[1]
        self._edits[end, end] = self._edits.get((end, end), "") + self._separator + text

    def _cells(self, place: int) -> tuple[list[_Span], Quoting]:
        """Returns where the row's cells are, under the quoting that gives what the reader found in them."""
        row = self._row(place)
        expected = [column.cell(row) for column in self._table.columns]
        for quoting in self._quotings if place <= len(self._starts) else ():
            spans = self._spans(self._starts[place - 1], quoting)[: len(expected)]
            found = [_unquoted(self._text[start:end], quoting) for start, end in spans]
            if list(map(str.split, found)) == list(map(str.split, expected)):
                return spans, quoting
        raise CannotPatchError

    def _spans(self, start: int, quoting: Quoting) -> list[_Span]:
        if self._separator == SPACES:
            end = _LINE_END.search(self._text, start)
            return [
                cell.span()
                for cell in _SPACED_CELL.finditer(self._text, start, end.start() if end else len(self._text))
            ]
        escaped = r"\\.|" if quoting.escape else ""
        in_quotes = rf'(?:"(?:{escaped}""|[^"])*+")?' if quoting.quote else ""
        pattern = re.compile(rf"{in_quotes}(?:{escaped}[^{re.escape(self._separator)}\r\n])*+", re.DOTALL)
        spans = []
        while cell := pattern.match(self._text, start):
            spans.append(cell.span())
            if not self._text.startswith(self._separator, cell.end()):
                break
            start = cell.end() + 1
        return spans


def _unquoted(cell: str, quoting: Quoting) -> str:
    if quoting.quote and cell.startswith('"'):
        inside, _, after = cell[1:].rpartition('"')
        cell = (inside if quoting.escape and '\\"' in inside else inside.replace('""', '"')) + after
    return re.sub(r"\\(.)", r"\1", cell, flags=re.DOTALL) if quoting.escape else cell
