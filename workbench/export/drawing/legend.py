"""A figure's legend, fitted to the place that the style gives it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import SubFigure

from workbench.export.drawing.sheet import Sheet, TooSmallError
from workbench.export.drawing.text import inches_of, line_count
from workbench.export.style import LegendPlace

_HANDLE, _PAD, _BETWEEN, _SPACING = 1.9, 0.5, 1.2, 0.3  # in multiples of the font's size
_SCALES = (0.92, 0.82, 0.72)
_MOST_COLUMNS = 6


@dataclass(frozen=True)
class Legend:
    labels: tuple[str, ...]  # "" for a series that is not named
    points: float
    columns: int = 1
    below: float = 0  # the room that it takes from the plot, in inches
    beside: float = 0

    def draw(self, sheet: Sheet, body: SubFigure, axes: Axes, handles: Sequence[Artist]) -> None:
        if not (named := [(handle, label) for handle, label in zip(handles, self.labels, strict=True) if label]):
            return
        is_inside = not (self.below or self.beside)
        outside = "outside lower center" if self.below else "outside right upper"
        place: Any = sheet.style.legend.replace("-", " ") if is_inside else outside
        legend = (axes if is_inside else body).legend(
            *zip(*named, strict=True),
            loc=place,
            ncols=self.columns,
            fontsize=self.points,
            handlelength=_HANDLE,
            handletextpad=_PAD,
            columnspacing=_BETWEEN,
            labelspacing=_SPACING,
            borderpad=0.3 if is_inside else 0,
            borderaxespad=0.3,
            frameon=is_inside,
            facecolor=sheet.palette.surface,
            edgecolor="none",
        )
        # A cloud's points are too small and faint to be told apart one by one.
        for handle in legend.legend_handles:
            if isinstance(handle, PathCollection):
                handle.set(sizes=[(0.7 * self.points) ** 2], alpha=1)


def fitted_legend(sheet: Sheet, labels: Sequence[str]) -> Legend:
    """Returns the legend in the largest text that leaves the plot most of the room. Raises `TooSmallError`."""
    if sheet.style.legend is LegendPlace.NONE or not any(labels):
        return Legend(("",) * len(labels), sheet.points)
    fit = _below if sheet.style.legend is LegendPlace.BELOW else _upright
    for lines in (2, 1):
        for scale in _SCALES:
            if legend := fit(sheet, labels, scale, lines):
                return legend
    raise TooSmallError


def _below(sheet: Sheet, labels: Sequence[str], scale: float, lines: int) -> Legend | None:
    em, room = sheet.points * scale / 72, sheet.width - 2 * sheet.margin
    # On one line each, names give way until two columns fit.
    width = room if lines > 1 else (room - _BETWEEN * em) / 2
    texts = tuple(sheet.wrapped(label, width - (_HANDLE + _PAD) * em, scale, lines) for label in labels)
    named = np.array([text for text in texts if text], dtype=object)
    for count in range(min(len(named), _MOST_COLUMNS), 0, -1):
        columns = [list(column) for column in np.array_split(named, count)]
        if sum(_width(column, em) for column in columns) + (count - 1) * _BETWEEN * em <= room + 1e-6:
            break
    height = max(_height(column, em) for column in columns) + 0.6 * em
    return Legend(texts, sheet.points * scale, count, below=height) if height <= 0.4 * sheet.room else None


def _upright(sheet: Sheet, labels: Sequence[str], scale: float, lines: int) -> Legend | None:
    em, is_beside = sheet.points * scale / 72, sheet.style.legend is LegendPlace.RIGHT
    width = (0.4 if is_beside else 0.7) * sheet.width - (_HANDLE + _PAD) * em
    texts = tuple(sheet.wrapped(label, width, scale, lines + is_beside) for label in labels)
    named = [text for text in texts if text]
    if _height(named, em) > min(sheet.room, 0.75 * sheet.width) * (1 if is_beside else 0.7):
        return None
    return Legend(texts, sheet.points * scale, beside=_width(named, em) if is_beside else 0)


def _width(texts: Sequence[str], em: float) -> float:
    return max(inches_of(text, 72 * em) for text in texts) + (_HANDLE + _PAD) * em


def _height(texts: Sequence[str], em: float) -> float:
    return sum(1.2 * line_count(text) + _SPACING for text in texts) * em
