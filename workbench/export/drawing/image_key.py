"""The key below an image: the colour bar of the IoU, and what each kind of line means."""

from collections.abc import Sequence

import numpy as np
from matplotlib import patches
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from workbench.export.drawing.box_drawing import draw_box, show_window
from workbench.export.drawing.sheet import Sheet
from workbench.export.drawing.text import inches_of
from workbench.export.style import LegendPlace
from workbench.figures.descriptions.box_marks import BoxMark, KeyEntry
from workbench.figures.descriptions.palette import BLANK_PHOTO_COLOUR, iou_colours

_LINE, _SWATCH, _COLOUR_BAR = 0.28, 0.33, 1.45  # inches, at the usual size of text
_TEXT = 0.9


class ImageKey:
    def __init__(self, sheet: Sheet, entries: Sequence[KeyEntry], iou: float | None, similarity_name: str) -> None:
        """The colour bar turns at `iou`. Without one there is no bar."""
        is_shown, unit = sheet.style.legend is not LegendPlace.NONE, sheet.unit
        self._sheet, self._iou, self._similarity_name = sheet, iou if is_shown else None, similarity_name
        self._places: list[tuple[KeyEntry, str, float, float]] = []
        left, top = sheet.margin + _COLOUR_BAR * unit * (iou is not None), 0.0
        for entry in entries if is_shown else ():
            name = sheet.wrapped(entry.name, 0.6 * sheet.width, _TEXT, 1)
            needed = _SWATCH * unit + inches_of(name, _TEXT * sheet.points)
            if left + needed > sheet.width - sheet.margin:
                left, top = sheet.margin, top + _LINE * unit
            self._places.append((entry, name, left, top))
            left += needed + 0.1 * unit
        self.height = top + (_LINE + 0.08) * unit if self._places or self._iou is not None else 0

    def draw(self, body: SubFigure, top: float) -> None:
        sheet, unit = self._sheet, self._sheet.unit
        top += 0.08 * unit
        if self._iou is not None:
            place = sheet.place(sheet.margin + 0.32 * unit, top + 0.02, (_COLOUR_BAR - 0.5) * unit, 0.1 * unit)
            _draw_colour_bar(body.add_axes(place), self._iou, self._similarity_name)
        if not self._places:
            return
        axes = body.add_axes(sheet.place(0, top, sheet.width, self.height))
        show_window(axes, (0, 0, sheet.width, self.height))
        axes.set_facecolor("none")
        ground = "#404040" if sheet.style.is_greyscale else BLANK_PHOTO_COLOUR
        for entry, name, x, y in self._places:
            axes.add_artist(patches.Rectangle((x, y), 0.28 * unit, 0.22 * unit, color=ground, linewidth=0))
            box = (x + 0.05 * unit, y + 0.05 * unit, 0.17 * unit, 0.11 * unit)
            draw_box(axes, BoxMark(0, box, entry.stroke, entry.colour), unit)
            axes.text(x + _SWATCH * unit, y + 0.11 * unit, name, va="center", size=_TEXT * sheet.points)


def _draw_colour_bar(axes: Axes, iou: float, name: str) -> None:
    edges = np.union1d(np.linspace(0, 1, 51), [iou])
    axes.pcolormesh(edges, [0, 1], iou_colours((edges[1:] + edges[:-1]) / 2, iou)[None], edgecolors="face", lw=0.2)
    ticks = [tick for tick in (0, 1) if abs(tick - iou) > 0.22] + [iou]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks], size="small")
    axes.set_yticks([0.5], [name], size="small")
    axes.tick_params(length=0, pad=2)
    axes.spines[:].set_visible(False)
