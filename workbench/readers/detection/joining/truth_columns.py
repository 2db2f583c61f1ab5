"""The truth's extra fields as the columns of a dataset: their names, their order, and their place in the inventory."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from workbench.core.inventory import InputItem
from workbench.core.source_table import Feature
from workbench.readers.column_names import DERIVED_BOX_COLUMNS, SLICING_ROLE, free_name
from workbench.readers.detection.box_file import BoxFile
from workbench.readers.detection.extra_fields import ExtraColumn
from workbench.utils.arrays import Ints

_Features = tuple[Feature, ...]


def truth_columns(truth: BoxFile, file_images: Ints) -> tuple[_Features, _Features]:
    """Returns the columns of the images and those of the objects. No two have one name, in any letter case.

    `file_images` has the place in the file of each of the run's images, or -1 for one that the truth lacks.
    """
    extra, taken = truth.extra_columns(), set(DERIVED_BOX_COLUMNS)
    of_images = tuple(taken_or_missing(each, file_images) for each in _named(extra.of_images, "image", taken))
    return of_images, tuple(_named(extra.of_objects, "object", taken))


def taken_or_missing(feature: Feature, rows: Ints) -> Feature:
    """Returns the column on those rows, with a missing value for each row of -1."""
    taken = feature.take(rows)
    return replace(taken, values=np.where(rows < 0, np.nan, taken.values))


def with_columns_used(inventory: Iterable[InputItem], truth: BoxFile) -> Iterator[InputItem]:
    """Marks the fields that became columns. One with a warning keeps it, as it still lacks the role it may need."""
    extra = truth.extra_columns()
    fields = dict.fromkeys(name for column in (*extra.of_images, *extra.of_objects) for name in column.fields)
    listed = set()
    for item in inventory:
        listed.add(item.name)
        if item.role or item.warning:
            yield item
        elif item.name in fields:
            yield replace(item, role=SLICING_ROLE)
        elif not any(name.startswith(f"{item.name}.") for name in fields):
            yield item
    yield from (InputItem("field", name, truth.path.name, SLICING_ROLE) for name in fields if name not in listed)


def _named(columns: Sequence[ExtraColumn], level: str, taken: set[str]) -> Iterator[Feature]:
    last_parts = Counter(column.path[-1].casefold() for column in columns)
    for column in columns:
        is_clear = last_parts[column.path[-1].casefold()] == 1
        name = column.path[-1] if is_clear else "_".join(column.path)
        yield replace(column.feature, name=free_name(name, level, taken))
