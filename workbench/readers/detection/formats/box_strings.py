"""All the boxes of an image in one cell, as competitions want them: "0.9 10 20 30 40 0.8 ..." or "10 20 30 40;..."."""

import re
from dataclasses import dataclass

import numpy as np

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.numbers import MISSING
from workbench.utils.arrays import Floats, Ints
from workbench.utils.text import quoted

_SHAPE = "Write each box as four numbers, after its class and its score if it has them"


@dataclass(frozen=True, eq=False)
class BoxStrings:
    rows: Ints  # each box's row of the table
    numbers: Floats  # (boxes, 4)
    score: Floats | None
    classes: list[str] | None


def read_box_strings(column: Column) -> BoxStrings:
    spellings, index = column.spellings
    groups = [
        (row, words)
        for row, spelling in enumerate(index.tolist())
        for group in spellings[spelling].split(";")
        if group.strip().lower() not in MISSING and not re.fullmatch(r"\s*no.?box\s*", group, re.IGNORECASE)
        if (words := group.replace(",", " ").split())
    ]
    if not groups:
        return BoxStrings(np.empty(0, dtype=int), np.empty((0, 4)), None, None)
    readings = [reading for width in (6, 5, 4) if (reading := _in_boxes_of(width, groups))]
    if not readings:
        row = next((row for row, words in groups if len(words) != len(groups[0][1])), groups[0][0])
        raise column.fault(row, f"is not a list of boxes. {_SHAPE}")
    # Scores that fall into their places are no accident, whereas any numbers can be taken in fours.
    scored = [reading for reading in readings if reading.score is not None]
    if len(scored or readings) > 1:
        raise InputError(
            f"{column.origin.path.name}, column {quoted(column.name)}: it is unclear where one box ends and the "
            "next begins. Put a semicolon between the boxes."
        )
    return (scored or readings)[0]


def _in_boxes_of(width: int, groups: list[tuple[int, list[str]]]) -> BoxStrings | None:
    """Returns the reading with so many words a box, or None if the words do not fit it."""
    if any(len(words) % width for _, words in groups):
        return None
    rows = np.repeat([row for row, _ in groups], [len(words) // width for _, words in groups])
    words = [word for _, own in groups for word in own]
    columns = [words[place::width] for place in range(width)]
    values = list(map(_numbers, columns))
    boxes = [each for each in values[-4:] if each is not None]
    if len(boxes) < 4:
        return None
    numbers = np.column_stack(boxes)
    if width == 4:
        return BoxStrings(rows, numbers, None, None)
    before, last = values[-5], boxes[-1]
    if width == 6:
        is_class = values[0] is None or not (values[0] % 1).any()
        return BoxStrings(rows, numbers, before, columns[0]) if is_class and _are_scores(before) else None
    if before is not None and _are_scores(before) and ((before % 1).any() or before.all()):
        return BoxStrings(rows, numbers, before, None)
    if before is not None and _are_scores(last) and np.abs(numbers).max() > 2:
        return BoxStrings(rows, np.column_stack([before, *boxes[:3]]), last, None)
    return BoxStrings(rows, numbers, None, columns[0]) if before is None or not (before % 1).any() else None


def _numbers(words: list[str]) -> Floats | None:
    try:
        values = np.array(list(map(float, words)))
    except ValueError:
        return None
    return values if (np.abs(values) < limits.MAGNITUDE).all() else None


def _are_scores(values: Floats | None) -> bool:
    return values is not None and bool(((values >= 0) & (values <= 1)).all())
