"""The account of a table's columns: which have a role, and which of the rest could change the result."""

from collections.abc import Iterator, Sequence

from workbench.core.inventory import InputItem
from workbench.core.runs import TableRun
from workbench.readers.tables.cells.table import Table


def inventory_of(
    tables: Sequence[Table], runs: Sequence[TableRun], warnings: Sequence[InputItem]
) -> tuple[InputItem, ...]:
    """Returns an item for each file, sheet and column of the tables that these runs were read from.

    The `warnings` are the items of those unused columns that could change the result.
    """
    warned = {(item.name, item.file): item for item in warnings}
    items: dict[tuple[str, str, str], InputItem] = {}
    for item in _items(tables, runs):
        key = (item.kind, item.name, item.file)
        if key not in items or (item.is_used and not items[key].is_used):
            items[key] = item if item.is_used else warned.get((item.name, item.file), item)
    return tuple(items.values())


def _items(tables: Sequence[Table], runs: Sequence[TableRun]) -> Iterator[InputItem]:
    own, *separate = tables
    yield InputItem("file", own.path.name, role="predictions")
    for path in filter(None, [own.truth_path, *(table.path for table in separate)]):
        yield InputItem("file", path.name, role="truth")
    roles = {name: role for run in reversed(runs) for role, name in run.roles}
    for table in tables:
        yield from table.inventory
        for column in table.columns:
            role = roles.get(column.element.of if column.element else column.name, "")
            yield InputItem("column", column.written_name, column.origin.path.name, str(role))
        for column, warning in table.set_aside.items():
            yield InputItem("column", column.written_name, column.origin.path.name, warning=warning)
