"""The account of a table's columns: which have a role, and which of the rest could change the result."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from workbench.core.inventory import InputItem
from workbench.core.options import ImportOptions, Role
from workbench.core.runs import TableRun
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.unused_columns import ColumnWarning, UnusedColumnChecker

_COLUMNS_JUDGED_BY_VALUE = 60


def inventory_of(
    tables: Sequence[Table], runs: Sequence[TableRun], options: ImportOptions, warnings: Mapping[Column, str]
) -> tuple[InputItem, ...]:
    """Returns an item for each file, sheet and column of the tables that these runs were read from.

    `warnings` are those of columns that the reader has left out for a reason of its own.
    """
    items: dict[tuple[str, str, str], InputItem] = {}
    for item in _items(tables, runs, options, warnings):
        key = (item.kind, item.name, item.file)
        if key not in items or (item.is_used and not items[key].is_used):
            items[key] = item
    return tuple(items.values())


def _items(
    tables: Sequence[Table], runs: Sequence[TableRun], options: ImportOptions, warnings: Mapping[Column, str]
) -> Iterator[InputItem]:
    own, *separate = tables
    yield InputItem("file", own.path.name, role="predictions")
    for path in filter(None, [own.truth_path, *(table.path for table in separate)]):
        yield InputItem("file", path.name, role="truth")

    roles = {name: role for run in reversed(runs) for role, name in run.roles}
    for table in tables:
        yield from table.inventory
        by_role: dict[Role, list[Column]] = {}
        unused = []
        for column in table.columns:
            if role := roles.get(column.element.of if column.element else column.name):
                by_role.setdefault(role, []).append(column)
                yield _item(column, role=role)
            else:
                unused.append(column)
        checker = UnusedColumnChecker.of(by_role, runs[0], options)
        for place, column in enumerate(unused):
            # A table of many features has its outputs at one end.
            by_value = min(place, len(unused) - place) < _COLUMNS_JUDGED_BY_VALUE
            if column in warnings:
                yield _item(column, warning=ColumnWarning(warnings[column]))
            else:
                yield _item(column, warning=checker.warning(column, by_value=by_value))
        yield from (_item(column, warning=ColumnWarning(text)) for column, text in table.set_aside.items())


def _item(column: Column, role: str = "", warning: ColumnWarning | None = None) -> InputItem:
    item = InputItem("column", column.written_name, column.origin.path.name, str(role))
    return replace(item, warning=warning.text, remedies=warning.remedies) if warning else item
