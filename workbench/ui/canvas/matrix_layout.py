"""How much of a confusion matrix can be read in a given room, and where its names go."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics

from workbench.figures.descriptions.matrix import Heatmap
from workbench.utils.text import breakable, shortened

GAP = 6
SLANT = 40  # degrees
WRAPPED = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap
_MOST_CLASSES = 40
_LONGEST_SLANTED = 105  # pixels; the columns of longer names go by their rows' numbers
_SHARE_FOR_NAMES = 0.5
_TALLEST_CELL = 150


@dataclass(frozen=True)
class MatrixLayout:
    classes: int  # how many are drawn
    cells: QRectF
    bottom: float  # of the names below the cells
    name_width: int
    row_labels: Sequence[str]
    column_labels: Sequence[str]
    has_axes: bool  # "Truth" and "Predicted" stand beside it
    is_readable: bool


def readable_layout(heatmap: Heatmap, size: QSize, metrics: QFontMetrics) -> MatrixLayout:
    """Returns the layout of as many classes as fit with their whole names and their numbers."""
    most = min(len(heatmap.by_errors), _MOST_CLASSES, max(size.height() // metrics.height(), 2))
    for count in range(most, 2, -1):
        if (layout := matrix_layout(heatmap.folded(count), size, metrics)).is_readable:
            return layout
    return matrix_layout(heatmap.folded(2), size, metrics)


def matrix_layout(heatmap: Heatmap, size: QSize, metrics: QFontMetrics) -> MatrixLayout:
    line, advance = metrics.height(), metrics.horizontalAdvance
    rows, columns = ([shortened(name, 90) for name in names] for names in (heatmap.row_names, heatmap.column_names))
    classes = len(heatmap.by_errors) if heatmap.drawn is None else heatmap.drawn
    widest = max(map(advance, rows))
    has_axes = len(rows) <= 4
    for_axis = line + GAP if has_axes else 0
    if (
        widest > max(_LONGEST_SLANTED, size.width() * (1 - _SHARE_FOR_NAMES) / len(columns))
        and classes <= _MOST_CLASSES
    ):
        rows[:classes] = [f"{name}\u00a0\u00a0{number}" for number, name in enumerate(rows[:classes], 1)]
        columns[:classes] = map(str, range(1, classes + 1))
        widest = max(map(advance, rows))
    name_width = min(widest + 2, int(size.width() * _SHARE_FOR_NAMES))
    left = for_axis + name_width + GAP
    across = (size.width() - left - 2) / len(columns)
    slanted = [min(advance(name), _LONGEST_SLANTED) for name in columns if advance(name) + 4 > across]
    below = for_axis + GAP + line + int(max(slanted, default=0) * math.sin(math.radians(SLANT)) * 0.95)
    down = min((size.height() - below - 2) / len(rows), max(across, 3 * line + 2), _TALLEST_CELL)

    rows = list(map(breakable, rows))
    is_readable = across >= advance("000") + 4 + 8 * (heatmap.is_of_shares or heatmap.counts.max() >= 1000)
    if is_readable:
        tallest = max(metrics.boundingRect(0, 0, name_width, 0, WRAPPED, name).height() for name in rows)
        is_readable = down >= tallest + 4
    cells = QRectF(left, 2, max(across * len(columns), 10), max(down * len(rows), 10))
    return MatrixLayout(classes, cells, cells.bottom() + below, name_width, rows, columns, has_axes, is_readable)
