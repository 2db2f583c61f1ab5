"""Tables in JSON and JSON Lines. A nested key is the column "a.b"."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.inventory import InputItem
from workbench.core.options import ImportOptions
from workbench.readers.files import check_size, read_text
from workbench.readers.json_faults import json_fault
from workbench.readers.tables.cells.names import suggested_role
from workbench.readers.tables.cells.table import Table, check_shape
from workbench.readers.tables.formats.summary_rows import typed_table
from workbench.utils.progress import Progress
from workbench.utils.text import listed

_RECORDS_A_STEP = 20_000


def read_records(path: Path, options: ImportOptions, progress: Progress) -> Table:
    check_size(path, limits.JSON_TABLE_BYTES, "a table in JSON")
    lines, documents = zip(*_documents(path, read_text(path, options.encoding), progress), strict=True)
    is_one = len(documents) == 1
    records, used_keys = _records(documents[0]) if is_one else (list(documents), None)
    if not records:
        raise InputError(f"{path.name} has no rows. It should hold a record for each prediction.")
    has_header = isinstance(records[0], dict)
    columns: dict[str, list[Any]] = {}
    for row, record in enumerate(records):
        if isinstance(record, dict) != has_header:
            place = f"record {row + 1}" if is_one else f"line {lines[row]}"
            raise InputError(f"{path.name}, {place}: this is not of the first record's kind. Correct it.")
        for name, value in _flat(path, record if has_header else {"": record}):
            if name not in columns:
                check_shape(path, len(records) * 8, len(columns) + 1)
                columns[name] = [None] * len(records)
            columns[name][row] = value
    try:
        cells = pa.table(list(map(typed_cells, columns.values())), names=list(columns))
    except UnicodeError:
        raise InputError(f"{path.name} holds half of a surrogate pair, which is no text. Write it again.") from None
    places, place_name = (None, "record") if is_one else (np.array(lines), "line")
    table = typed_table(path, cells, places, place_name, has_header=has_header)
    return table if used_keys is None else replace(table, inventory=tuple(_fields(path, documents[0], used_keys)))


def _fields(path: Path, document: dict[str, Any], used_keys: Sequence[str]) -> Iterator[InputItem]:
    """Accounts for the keys of a document that holds the table under only some of them."""
    for key, value in document.items():
        if key in used_keys:
            yield InputItem("field", key, path.name, "table")
        elif isinstance(value, list) and len(value) > 1 and (isinstance(value[0], dict | list) or suggested_role(key)):
            warning = f"Only {listed(used_keys)} was read. Save any other table as a file of its own."
            yield InputItem("field", key, path.name, warning=warning)
        else:
            yield InputItem("field", key, path.name)


def _documents(path: Path, text: str, progress: Progress) -> Iterator[tuple[int, Any]]:
    """Each with its line. Python's own decoder takes the NaN that Python writes."""
    decoder, start, line = json.JSONDecoder(), len(text) - len(text.lstrip()), 1
    counted_to = 0
    while True:
        line, counted_to = line + text.count("\n", counted_to, start), start
        try:
            document, start = decoder.raw_decode(text, start)
        except RecursionError:
            raise _too_deep(path) from None
        except json.JSONDecodeError as error:
            raise InputError(f"{path.name}, line {error.lineno}: {json_fault(text, error.pos, error.msg)}") from None
        except ValueError as error:
            raise InputError(f"{path.name}, line {line}: {json_fault(text, start, error)}") from None
        yield line, document
        if line % _RECORDS_A_STEP == 0:
            progress(f"Reading {path.name}", start / len(text))
        while start < len(text) and text[start].isspace():
            start += 1
        if start == len(text):
            return


def _records(document: Any) -> tuple[list[Any], list[str] | None]:
    """Returns the records of a list, of a list under a key, or of any of the shapes that pandas writes.

    Beside them stand the document's keys that they come from, or None if they come from all of it.
    """
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [], None
    if (records := _split_records(document)) is not None:
        return records, ["columns", "name", "index", "data"]

    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    if tables := [key for key, value in lists.items() if isinstance(value[0], dict)]:
        key = max(tables, key=lambda key: (any(map(suggested_role, lists[key][0])), len(lists[key])))
        return lists[key], [key]
    if len(lists) > 1:
        lengths = {len(value) for key, value in lists.items() if suggested_role(key)} or set(map(len, lists.values()))
        columns = {key: value for key, value in lists.items() if {len(value)} == lengths}
        if len(columns) > 1:
            return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)], list(columns)

    if document and all(isinstance(value, dict) for value in document.values()):
        return _nested_records(document), None
    if any(map(suggested_role, document)):
        return [document], None
    return [{"id": key, "value": value} for key, value in document.items()], None


def _split_records(document: dict[str, Any]) -> list[dict[str, Any]] | None:
    """Reads pandas' orient="split", of a DataFrame or a Series. The index becomes a column without a name."""
    names, index, data = document.get("columns"), document.get("index"), document.get("data")
    if not isinstance(data, list):
        return None
    if document.keys() == {"name", "index", "data"}:
        names, data = [document["name"] or "value"], [[value] for value in data]
    if not isinstance(names, list) or not all(isinstance(row, list) and len(row) == len(names) for row in data):
        return None
    records = [dict(zip(map(str, names), row, strict=True)) for row in data]
    return _with_index(records, index) if isinstance(index, list) and len(index) == len(data) else records


def _nested_records(document: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    if _is_by_query(document):
        pairs = ((query, *pair) for query, values in document.items() for pair in values.items())
        return [dict(zip(("query_id", "doc_id", "score"), pair, strict=True)) for pair in pairs]
    if not any(map(suggested_role, document)):
        return [{"id": key, **record} for key, record in document.items()]
    index = list(dict.fromkeys(key for column in document.values() for key in column))
    return _with_index([{name: column.get(key) for name, column in document.items()} for key in index], index)


def _with_index(records: list[dict[str, Any]], index: list[Any]) -> list[dict[str, Any]]:
    if all(str(key) == str(place) for place, key in enumerate(index)):
        return records
    return [{"": key, **record} for key, record in zip(index, records, strict=True)]


def _is_by_query(document: dict[str, dict[str, Any]]) -> bool:
    """{query: {item: number}}, as pytrec_eval, ranx and BEIR have runs and qrels. A table's records share keys."""
    first, *rest = document.values()
    return (
        any(values.keys() != first.keys() for values in rest)
        and not any(map(suggested_role, (*islice(document, 100), *islice(first, 100))))
        and all(isinstance(value, int | float) for values in document.values() for value in values.values())
    )


def _flat(path: Path, record: dict[str, Any], prefix: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    if depth > limits.NESTING:
        raise _too_deep(path)
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(path, value, f"{prefix}{key}.", depth + 1)
        else:
            yield prefix + key, value


def typed_cells(values: list[Any]) -> pa.Array:
    """Typed if the values are of one plain kind, and otherwise as they were written."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {int, float} or kinds in ({str}, {bool}):
        try:
            return pa.array(values, None if kinds else pa.string())
        except (pa.ArrowException, OverflowError):
            pass
    texts = [each if each is None or isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in values]
    return pa.array(texts, pa.string())


def _too_deep(path: Path) -> InputError:
    return InputError(f"{path.name} is nested past the limit of {limits.NESTING} levels. Check the file.")
