"""A column that names the positive class. A corrected truth gets one where the rarer class is no longer positive."""

from dataclasses import replace

from workbench.core.inventory import InputItem
from workbench.core.options import ImportOptions
from workbench.readers.tables.cells.table import Table

POSITIVE_COLUMN = "positive_class"


def with_positive_read(table: Table, options: ImportOptions) -> tuple[Table, ImportOptions]:
    """Returns the table with that column set aside, and the options with its class unless they name one already."""
    column = next((column for column in table.columns if column.name == POSITIVE_COLUMN), None)
    if column is None or column.is_list:
        return table, options
    names = {text.strip() for text in column.spellings[0]} - {""}
    if len(names) != 1 or len(table.columns) == 1:
        return table, options
    table = table.setting_aside({column: ""})
    if options.positive is not None:
        return table, options
    item = InputItem("column", POSITIVE_COLUMN, table.path.name, role="positive class")
    return replace(table, inventory=(*table.inventory, item)), replace(options, positive=names.pop())
