"""Values inside a list of objects, which the user names by their path, such as judgments.0.decision."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.formats.records import typed_cells


def with_nested_fields(table: Table, names: Iterable[str]) -> Table:
    """Returns the table with a column for each such path among the names."""
    added = []
    for name in sorted(set(names).difference(table.headers)):
        if holder := next((column for column in table.columns if name.startswith(f"{column.name}.")), None):
            steps = name.removeprefix(f"{holder.name}.").split(".")
            values = [_follow(cell, steps) for cell in objects_in(holder)]
            if any(value is not None for value in values):
                added.append(holder.derived(name, typed_cells(values)))
    return replace(table, columns=[*table.columns, *added]) if added else table


def objects_in(column: Column) -> list[Any]:
    """Returns the cells as Python values. Text is read as JSON, and is None where it is not."""
    cells: list[Any] = column.cells.to_pylist()
    return list(map(_decoded, cells)) if column.is_text else cells


def _decoded(text: str | None) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text or "")
    return None


def _follow(value: Any, steps: list[str]) -> Any:
    for step in steps:
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        elif isinstance(value, dict):
            value = value.get(step)
        else:
            return None
    return value
