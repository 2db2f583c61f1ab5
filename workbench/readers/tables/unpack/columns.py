"""A table in the form in which its columns take roles."""

from collections.abc import Collection

from workbench.core.options import Role
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.lists import with_vectors_spread
from workbench.readers.tables.cells.names import names_a_label, names_an_id, names_output, role_of
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.unpack.nested_fields import with_nested_fields
from workbench.readers.tables.unpack.top_k import with_top_classes_read


def unpacked(table: Table, stated: Collection[str], ignored: Collection[str]) -> Table:
    """Returns the table with a plain column for each value that may have a role, and the `ignored` set aside.

    The `stated` names are those that the user or a Reading has given roles.
    """
    table = with_nested_fields(table, stated)
    table = _without_repeats(table)
    unwanted = set(map(str.casefold, ignored))
    table = table.setting_aside(
        {column: "" for column in table.columns if {column.name.casefold(), column.written_name.casefold()} & unwanted}
    )
    wanted = {name.casefold().removesuffix(" (truth)") for name in stated}
    table = with_top_classes_read(table, lambda column: column.name.casefold() in wanted)
    # The elements of "probs" are named "probs[0]" or "probs.cat".
    wanted |= {name.rpartition(mark)[0] for name in wanted for mark in "[."}
    values = [column for column in table.columns if column.name and not names_an_id(column.name)]
    return with_vectors_spread(table, [c for c in values if len(values) == 1 or _may_have_role(c, wanted)])


def _without_repeats(table: Table) -> Table:
    """Tables that were set side by side each bring their own copy of the truth."""
    first = {column.name: column for column in reversed(table.columns)}
    repeats = (column for column in table.columns if column is not first[column.name])
    return table.setting_aside({column: "" for column in repeats if column.cells.equals(first[column.name].cells)})


def _may_have_role(column: Column, stated: Collection[str]) -> bool:
    name = column.hint
    return column.name.casefold() in stated or names_output(name) or names_a_label(name) or role_of(name) is Role.TRUTH
