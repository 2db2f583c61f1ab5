"""A table of JSON records: one on each line, or all in a list."""

import json
import re
from pathlib import Path
from typing import Any

from workbench.core.options import ImportOptions
from workbench.export.truth.sheet import CannotPatchError, holder_of
from workbench.export.truth.writing import encoded
from workbench.readers.files import read_verbatim
from workbench.readers.tables.cells.table import Table


class JsonLinesSheet:
    """Lines that are not corrected stay as they are."""

    def __init__(self, path: Path, options: ImportOptions) -> None:
        self._encoding = options.encoding
        self._lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", read_verbatim(path, options.encoding))

    def get(self, place: int, column: str) -> Any:
        holder, key = holder_of(self._record(place), column)
        return holder[key]

    def put(self, place: int, column: str, value: Any) -> None:
        record = self._record(place)
        holder, key = holder_of(record, column)
        holder[key] = value
        self._rewrite(place, record)

    def drop(self, place: int) -> None:
        self._record(place)
        self._lines[place - 1] = ""

    def add_column(self, name: str, text: str) -> None:
        for place, line in enumerate(self._lines, 1):
            if line.strip():
                self._rewrite(place, self._record(place) | {name: text})

    def content(self) -> tuple[bytes, list[str]]:
        return encoded("".join(self._lines), self._encoding), []

    def _rewrite(self, place: int, record: Any) -> None:
        line = self._lines[place - 1]
        self._lines[place - 1] = json.dumps(record, ensure_ascii=line.isascii()) + line[len(line.rstrip()) :]

    def _record(self, place: int) -> Any:
        try:
            return json.loads(self._lines[place - 1].lstrip("\ufeff"))
        except ValueError:
            raise CannotPatchError from None


class JsonListSheet:
    """The list may stand under a key, and the document's other keys are kept."""

    def __init__(self, path: Path, table: Table, options: ImportOptions) -> None:
        self._text, self._encoding = read_verbatim(path, options.encoding).lstrip("\ufeff"), options.encoding
        self._document = json.loads(self._text)
        keys = [item.name for item in table.inventory if item.role == "table"]
        self._records = self._document[keys[0]] if len(keys) == 1 else self._document
        if not isinstance(self._records, list):
            raise CannotPatchError
        self._dropped: set[int] = set()

    def get(self, place: int, column: str) -> Any:
        holder, key = holder_of(self._records[place - 1], column)
        return holder[key]

    def put(self, place: int, column: str, value: Any) -> None:
        holder, key = holder_of(self._records[place - 1], column)
        holder[key] = value

    def drop(self, place: int) -> None:
        self._dropped.add(place)

    def add_column(self, name: str, text: str) -> None:
        for record in self._records:
            record[name] = text

    def content(self) -> tuple[bytes, list[str]]:
        self._records[:] = [each for place, each in enumerate(self._records, 1) if place not in self._dropped]
        indent = re.match(r"\s*[\[{]\r?\n([ \t]+)", self._text)
        text = json.dumps(self._document, indent=indent[1] if indent else None, ensure_ascii=self._text.isascii())
        return encoded(text + "\n", self._encoding), []
