"""A column that names the positive class. A corrected truth gets one where the rarer class is no longer positive."""

from dataclasses import replace

from workbench.core.inventory import InputItem
from workbench.readers.tables.cells.table import Table

POSITIVE_COLUMN = "positive_class"


def with_positive_read(table: Table) -> tuple[Table, str | None]:
    """Returns the table with that column set aside, and its class. That is None if there is no such column."""
    column = next((column for column in table.columns if column.name == POSITIVE_COLUMN), None)
    if column is None or column.is_list:
        return table, None
    names = {text.strip() for text in column.spellings[0]} - {""}
    if len(names) != 1 or len(table.columns) == 1:
        return table, None
    table = table.setting_aside({column: ""})
    item = InputItem("column", POSITIVE_COLUMN, table.path.name, role="positive class")
    return replace(table, inventory=(*table.inventory, item)), names.pop()
