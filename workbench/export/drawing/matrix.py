"""Drawing the confusion matrix with matplotlib. Of many classes it shows those that matter, and names each."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from matplotlib import colors
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import SubFigure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator, PercentFormatter

from workbench.export.drawing.sheet import Sheet, TooSmallError
from workbench.export.drawing.text import inches_of, line_count, plain
from workbench.figures.descriptions.matrix import Heatmap
from workbench.figures.descriptions.palette import text_on
from workbench.utils.caching import cached_property
from workbench.utils.numbers import format_brief

_LARGEST_INCHES = 18
_ALL_UP_TO, _OF_MORE = 100, 40  # classes, at the automatic size
_SMALLEST_NAMES, _SMALLEST_POINTS = 0.8, 4.5
_BAR, _AXIS = 0.8, 0.34  # inches for the colour bar and for an axis's label, at the usual size of text


@dataclass(frozen=True)
class _Layout:
    """Lengths are in inches."""

    heatmap: Heatmap  # of only the classes that are drawn
    rows: list[int]
    columns: list[int]
    name_width: float
    rotation: int  # of the columns' names
    below: float
    cell: tuple[float, float]

    def text(self, row: int, column: int) -> str:
        """Counts in the millions, as of pixels, would leave room for only a few classes."""
        heatmap = self.heatmap
        text = heatmap.text(row, column)
        is_brief = self.has_long_counts and text[0].isdigit()
        return format_brief(heatmap.values[row, column]) if is_brief else text

    @cached_property
    def has_long_counts(self) -> bool:
        heatmap = self.heatmap
        return not heatmap.is_of_shares and len(heatmap.order) > 3 and heatmap.counts.max() >= 1e6

    def text_points(self, sheet: Sheet) -> float:
        """Returns the size at which every cell's number fits."""
        longest = max((self.text(*at) for at in product(self.rows, self.columns)), key=len)
        across, down = self.cell
        return min(1.4 * sheet.points, 0.66 * 72 * down, 0.86 * across / inches_of(longest, 1))

    def is_legible(self, sheet: Sheet) -> bool:
        least = max(_SMALLEST_POINTS, 0.55 * sheet.points)
        return min(self.cell) >= 0.95 * _SMALLEST_NAMES * sheet.line and self.text_points(sheet) >= least


def draw_heatmap(sheet: Sheet, heatmap: Heatmap) -> None:
    total, unit, by_importance = len(heatmap.order), sheet.unit, heatmap.places_by_importance()
    left, top, across, down = sheet.style.zoom or (0, 0, total, total)
    rows, columns = (_within(by_importance, *side) for side in ((top, down), (left, across)))
    count = max(len(rows), len(columns))
    count = count if count <= _ALL_UP_TO else _OF_MORE
    names = [heatmap.confusion.names[heatmap.order[place]] for place in (*rows[:count], *columns[:count])]
    longest = max(inches_of(plain(name), sheet.points) for name in names)
    side = float(np.clip(0.42 * min(count, len(columns)), 3.2, _LARGEST_INCHES)) * unit
    sheet.start(heatmap.title, heatmap.caption, side + min(longest, 2.4 * unit) + (_BAR + _AXIS) * unit)
    count = min(count, int(min(sheet.width, sheet.room) / (0.9 * _SMALLEST_NAMES * sheet.line)))
    layouts = (_layout(sheet, heatmap, rows[:shown], columns[:shown]) for shown in range(count, min(count, 2) - 1, -1))
    if (layout := next((each for each in layouts if each.is_legible(sheet)), None)) is None:
        raise TooSmallError

    body = sheet.body(layout.cell[1] * len(layout.rows) + layout.below)
    axes = body.add_subplot()
    _draw_cells(axes, sheet, layout)
    _name_classes(axes, sheet, layout)
    classes = total - heatmap.confusion.has_background
    label = sheet.x_label(heatmap.column_axis)
    if max(len(layout.rows), len(layout.columns)) < total:
        shown = len(layout.heatmap.order) - int((layout.heatmap.order == classes).sum())
        label += f" ({shown} of {classes:,} classes; {classes - shown:,} left out)"
    axes.set_xlabel(sheet.wrapped(label.strip(), 0.75 * sheet.width))
    axes.set_ylabel(sheet.wrapped(sheet.y_label(heatmap.row_axis), sheet.height - layout.below, lines=2))
    _draw_colour_bar(body, axes, sheet, layout)


def _within(places: Sequence[int], start: float, length: float) -> list[int]:
    first = min(max(round(start), 0), len(places) - 1)
    return [place for place in places if first <= place < max(round(start + length), first + 1)]


def _layout(sheet: Sheet, heatmap: Heatmap, rows: Sequence[int], columns: Sequence[int]) -> _Layout:
    places, unit = sorted({*rows, *columns}), sheet.unit
    part = heatmap.limited_to(places)
    longest = max(inches_of(plain(name), sheet.points) for name in part.names)
    if len(places) > 6:
        longest *= _SMALLEST_NAMES
    name_width = min(longest, 2.4 * unit, 0.3 * sheet.width, 0.45 * sheet.room)
    across = (sheet.width - name_width - (_BAR + _AXIS) * unit) / len(columns)
    is_upright = longest <= 0.88 * across or (len(columns) <= 3 and name_width <= 1.5 * across)
    rotation = 0 if is_upright else 45 if across > 1.25 * sheet.line else 90
    upright_height = min(np.ceil(longest / across), 4) * sheet.line
    below = {0: upright_height, 45: 0.72 * name_width + 0.5 * sheet.line, 90: name_width}[rotation] + _AXIS * unit
    down = (sheet.room - below) / len(rows)
    if not sheet.is_fixed:
        down = min(down, max(across, 1.2 * sheet.line), max(2.6 / len(rows), 0.4) * unit)
    own_rows, own_columns = (sorted(map(places.index, side)) for side in (rows, columns))
    return _Layout(part, own_rows, own_columns, name_width, rotation, below, (across, down))


def _draw_cells(axes: Axes, sheet: Sheet, layout: _Layout) -> None:
    heatmap, palette, points = layout.heatmap, sheet.palette, layout.text_points(sheet)
    colours, across, down = heatmap.colours(palette), len(layout.columns), len(layout.rows)
    cells = [(x, y, (row, column)) for y, row in enumerate(layout.rows) for x, column in enumerate(layout.columns)]
    filled = [cell for cell in cells if heatmap.filled[cell[2]]]
    squares = [[(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)] for x, y, _ in filled]
    axes.add_collection(PolyCollection(squares, facecolors=[colours[at] / 255 for *_, at in filled], linewidths=0))
    axes.hlines(range(down), 0, across, palette.grid, linewidth=0.6)
    axes.vlines(range(across), 0, down, palette.grid, linewidth=0.6)
    for x, y, at in cells if max(across, down) <= 10 else filled:
        ink = text_on(colours[at]) if heatmap.filled[at] else palette.muted
        axes.text(x + 0.5, y + 0.5, layout.text(*at), ha="center", va="center", size=points, color=ink, in_layout=False)
        if (tag := heatmap.tag(*at)) and layout.cell[1] > 3 * sheet.line:
            axes.text(x + 0.04, y + 0.06, tag, va="top", size=sheet.points, color=ink, in_layout=False)
    for x, y, at in cells:
        if at == heatmap.selected_place and not sheet.style.is_plain:
            axes.add_artist(Rectangle((x, y), 1, 1, fill=False, edgecolor=palette.text, linewidth=1.5))
    axes.set(xlim=(0, across), ylim=(down, 0))
    axes.spines[:].set_color(palette.grid)
    axes.spines[:].set_visible(True)


def _name_classes(axes: Axes, sheet: Sheet, layout: _Layout) -> None:
    names, (across, down) = layout.heatmap.names, layout.cell
    scale = _SMALLEST_NAMES if len(names) > 6 else float(np.clip(min(layout.cell) / sheet.line, _SMALLEST_NAMES, 1))
    rooms = {0: (0.94 * across, 4 * sheet.line), 45: (layout.name_width, 0.7 * across), 90: (layout.name_width, across)}
    for axis, places, (width, height) in (
        (axes.yaxis, layout.rows, (layout.name_width, down)),
        (axes.xaxis, layout.columns, rooms[layout.rotation]),
    ):
        lines = int(np.clip(height / (scale * sheet.line), 1, 4))
        texts = [sheet.wrapped(names[place], width + 0.02, scale, lines) for place in places]
        axis.set_ticks(np.arange(len(places)) + 0.5, texts, size=sheet.points * scale)
    if layout.rotation:
        axes.tick_params(axis="x", labelrotation=layout.rotation, labelrotation_mode="xtick")
    axes.tick_params(length=0, labelcolor=sheet.palette.text, pad=4 * sheet.unit)


def _draw_colour_bar(body: SubFigure, axes: Axes, sheet: Sheet, layout: _Layout) -> None:
    heatmap, height = layout.heatmap, sheet.height - layout.below
    scale = LinearSegmentedColormap.from_list("shares", heatmap.colour_scale(sheet.palette), 48)
    bar = body.colorbar(
        ScalarMappable(colors.Normalize(0, heatmap.colour_limit), scale),
        ax=axes,
        ticks=MaxNLocator(5 if height > 10 * sheet.line else 2, steps=[1, 2, 5, 10]),
        format=PercentFormatter(1),
        aspect=height / (0.09 * sheet.unit),
        pad=0.08 * sheet.unit / sheet.width,
    )
    name = sheet.wrapped(heatmap.colour_name, height, 0.85, 2)
    bar.set_label(name if line_count(name) == 1 or "…" not in name else "Share", size=0.85 * sheet.points)
    bar.ax.spines[:].set_visible(False)
    bar.ax.tick_params(length=0, labelsize=0.85 * sheet.points)
    if bar.solids:
        bar.solids.set(rasterized=False, edgecolor="face")
