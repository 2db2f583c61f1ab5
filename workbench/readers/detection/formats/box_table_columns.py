"""The further columns of a table of boxes, as columns of its images or of its objects."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa

from workbench.readers.detection.extra_fields import (
    OBJECT_FLAGS,
    ExtraColumn,
    ExtraColumns,
    is_worth_slicing,
    may_be_column,
    with_booleans,
)
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.features import as_feature
from workbench.readers.tables.cells.names import words
from workbench.readers.tables.cells.table import Table
from workbench.utils.arrays import Ints


def further_columns(table: Table, used: Collection[Column], image: Ints, rows: Ints) -> ExtraColumns:
    """A column describes the images if it never changes within one, unless its name is that of an object's flag.

    `image` has the image of each of the table's rows, and `rows` are those that hold a box.
    """
    first_rows = np.unique(image, return_index=True)[1]
    of_images, of_objects = [], []
    for column in table.columns:
        if column in used or pa.types.is_nested(column.cells.type) or not may_be_column(column.name, "object"):
            continue
        if not is_worth_slicing(feature := with_booleans(as_feature(column))):
            continue
        by_image = feature.take(first_rows)
        is_of_objects = "".join(words(column.name)) in (*OBJECT_FLAGS, "isdifficult", "pose")
        if not is_of_objects and np.array_equal(by_image.values[image], feature.values, equal_nan=True):
            of_images.append(ExtraColumn((column.name,), by_image, (column.name,)))
        else:
            of_objects.append(ExtraColumn((column.name,), feature.take(rows), (column.name,)))
    return ExtraColumns(of_images, of_objects)
