"""Which columns of a table of boxes were used, and which of the others could change the result."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from workbench.core.box_fields import BoxFormat
from workbench.core.detection import Instances
from workbench.core.geometry import Rectangles
from workbench.core.inventory import InputItem, Unused
from workbench.core.options import ImportOptions, Role
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.detection.box_file import (
    BoxFile,
    as_xywh,
)
from workbench.readers.detection.fields import Fields
from workbench.readers.detection.meeting import repeats_boxes
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.names import words
from workbench.readers.tables.cells.profile import Profile
from workbench.readers.tables.cells.table import Table
from workbench.utils.arrays import Ints

_MOST_GROUPS, _BOXES_COMPARED = 20, 2_000


def column_inventory(
    table: Table, roles: dict[Column, str], file: BoxFile, rows: Ints, options: ImportOptions
) -> Iterator[InputItem]:
    """Yields an item for each column. `roles` are those of the used columns, and `rows` the rows that hold a box."""

    def values(column: Column) -> Iterator[object]:
        yield from column.cells.to_pylist() if column.is_list else column.spellings[0]

    names: dict[Column, str] = {}
    for place, column in enumerate(table.columns, 1):
        is_clear = column.name and table.headers.index(column.name) == place - 1
        names[column] = column.name if is_clear else f"{column.name} (column {place})".strip()
    fields = Fields({names[column]: role for column, role in roles.items()}, "column")
    for column, name in names.items():
        fields.add(name, values(column))
    ignored = {name.casefold() for name in options.names_of(Role.IGNORE)}
    column_of = {name: column for column, name in names.items()}
    for item in fields.inventory(table.path.name):
        column = column_of[item.name]
        if column.name.casefold() in ignored:
            yield replace(item, warning="")
        elif item.is_used or item.warning or not column.name:
            yield item
        elif file.score is None and not options.denies(Role.SCORE) and _may_be_score(column):
            advice = remedy("To rank the boxes by it, add ", OptionValue("column", f"score={column.name}"))
            yield replace(item, warning=Unused.MAY_BE_SCORE, remedies=(advice,))
        elif "model" not in roles.values() and _marks_repeats(column, file, rows):
            advice = remedy("If they are models, add ", OptionValue("column", f"model={column.name}"))
            yield replace(item, warning=Unused.REPEATED_BOXES, remedies=(advice,))
        else:
            yield item


def _may_be_score(column: Column) -> bool:
    values = Profile.of(column)
    return values is not None and values.is_shares and len(values.labels) > 1


def _marks_repeats(column: Column, file: BoxFile, rows: Ints) -> bool:
    """Returns whether each of the column's few values has boxes of its own on the same objects."""
    values = Profile.of(column)
    if values is None or values.has_fractions or not 1 < len(values.labels) <= _MOST_GROUPS:
        return False
    if {"rank", "index"} & set(words(column.name)):
        return False  # each box of an image has its own
    step = len(file.image) // _BOXES_COMPARED + 1
    some = np.flatnonzero(file.image % step == 0)[:_BOXES_COMPARED]
    geometry = Rectangles(as_xywh(file.numbers[some], file.layout or BoxFormat.XYWH))
    return repeats_boxes(Instances(file.image[some], file.label[some], geometry), column.spellings[1][rows[some]])
