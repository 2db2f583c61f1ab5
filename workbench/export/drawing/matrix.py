"""Drawing the confusion matrix with matplotlib. Of many classes it shows those that matter, and names each."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from matplotlib import colors
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.figure import SubFigure
from matplotlib.patches import Rectangle
from matplotlib.ticker import FuncFormatter, MaxNLocator

from workbench.export.drawing.sheet import Sheet, TooSmallError
from workbench.export.drawing.text import inches_of, plain
from workbench.figures.descriptions.matrix import MOST_CLASSES_DRAWN, Heatmap, cell_colours
from workbench.figures.descriptions.palette import text_on
from workbench.utils.caching import cached_property
from workbench.utils.numbers import format_percent

_LARGEST_INCHES = 18
_AT_THE_AUTOMATIC_SIZE, _AT_ANY_SIZE = 15, 100  # the most classes that are drawn
_SMALLEST_NAMES, _SMALLEST_POINTS = 0.8, 4.5
_BAR, _AXIS = 0.8, 0.34  # inches for the colour bar and for an axis's label, at the usual size of text


@dataclass(frozen=True)
class _Layout:
    """Lengths are in inches."""

    heatmap: Heatmap
    rows: range
    columns: range
    name_width: float
    rotation: int  # of the columns' names
    below: float
    cell: tuple[float, float]

    def text(self, row: int, column: int) -> str:
        """Counts in the millions, as of pixels, would leave room for only a few classes."""
        return self.heatmap.text(row, column, is_brief=self.has_long_counts)

    @cached_property
    def has_long_counts(self) -> bool:
        heatmap = self.heatmap
        return not heatmap.is_of_shares and len(heatmap.order) > 3 and heatmap.counts.max() >= 1e6

    def text_points(self, sheet: Sheet) -> float:
        """Returns the size at which every cell's number fits."""
        longest = max((self.text(*at) for at in product(self.rows, self.columns)), key=len)
        across, down = self.cell
        return min(
            (1.4 if len(self.rows) <= 6 else 0.9) * sheet.points,
            0.66 * 72 * down,
            0.86 * across / inches_of(longest, 1),
        )

    def is_legible(self, sheet: Sheet) -> bool:
        least = max(_SMALLEST_POINTS, 0.55 * sheet.points)
        return min(self.cell) >= 0.95 * _SMALLEST_NAMES * sheet.line and self.text_points(sheet) >= least


def draw_heatmap(sheet: Sheet, heatmap: Heatmap) -> None:
    is_automatic = (not sheet.frame.width or sheet.style.tallest is not None) and not sheet.style.zoom
    most = min(len(heatmap.by_errors), _AT_THE_AUTOMATIC_SIZE if is_automatic else _AT_ANY_SIZE)
    largest, rows, columns = _part(sheet, heatmap, most)
    longest = max(inches_of(plain(largest.row_names[row]), sheet.points) for row in rows)
    side = float(np.clip(0.3 * len(columns), 3.2, _LARGEST_INCHES)) * sheet.unit
    sheet.start(heatmap.title, heatmap.caption, side + min(longest, 2.4 * sheet.unit) + (_BAR + _AXIS) * sheet.unit)

    most = min(most, int(min(sheet.width, sheet.room) / (0.9 * _SMALLEST_NAMES * sheet.line)))
    counts = range(most, min(most, 2) - 1, -1)
    layouts = (_layout(sheet, *_part(sheet, heatmap, count)) for count in counts if count)
    if (layout := next((each for each in layouts if each.is_legible(sheet)), None)) is None:
        raise TooSmallError
    body = sheet.body(layout.cell[1] * len(layout.rows) + layout.below)
    axes = body.add_subplot()
    _draw_cells(axes, sheet, layout)
    _name_classes(axes, sheet, layout)
    extent = layout.heatmap.extent
    if (len(layout.rows), len(layout.columns)) != layout.heatmap.counts.shape:
        extent = f"a part of the {len(heatmap.by_errors):,} classes"
    label = sheet.x_label(heatmap.column_axis) + (f" ({extent})" if extent else "")
    axes.set_xlabel(sheet.wrapped(label.strip(), 0.75 * sheet.width))
    axes.set_ylabel(sheet.wrapped(sheet.y_label(heatmap.row_axis), sheet.height - layout.below, lines=2))
    _draw_colour_bar(body, axes, sheet, layout)


def _part(sheet: Sheet, heatmap: Heatmap, count: int) -> tuple[Heatmap, range, range]:
    """Returns the heatmap and the rows and columns that show so many classes, of the zoomed part if there is one."""
    if sheet.style.zoom:
        left, top, across, down = sheet.style.zoom
        whole = heatmap.folded(MOST_CLASSES_DRAWN)
        rows, columns = _within(len(whole.rows), top, down), _within(len(whole.columns), left, across)
        if len(rows) < len(whole.rows) or len(columns) < len(whole.columns):
            return whole, rows[:count], columns[:count]
    folded = heatmap.folded(count)
    return folded, range(len(folded.rows)), range(len(folded.columns))


def _within(places: int, start: float, length: float) -> range:
    first = min(max(round(start), 0), places - 1)
    return range(first, min(max(round(start + length), first + 1), places))


def _layout(sheet: Sheet, heatmap: Heatmap, rows: range, columns: range) -> _Layout:
    names = [*(heatmap.row_names[row] for row in rows), *(heatmap.column_names[column] for column in columns)]
    longest, unit = max(inches_of(plain(name), sheet.points) for name in names), sheet.unit
    if len(rows) > 6:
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
    return _Layout(heatmap, rows, columns, name_width, rotation, below, (across, down))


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
    heatmap, (across, down) = layout.heatmap, layout.cell
    scale = (
        _SMALLEST_NAMES if len(layout.rows) > 6 else float(np.clip(min(layout.cell) / sheet.line, _SMALLEST_NAMES, 1))
    )
    rooms = {0: (0.94 * across, 4 * sheet.line), 45: (layout.name_width, 0.7 * across), 90: (layout.name_width, across)}
    for axis, names, places, (width, height) in (
        (axes.yaxis, heatmap.row_names, layout.rows, (layout.name_width, down)),
        (axes.xaxis, heatmap.column_names, layout.columns, rooms[layout.rotation]),
    ):
        lines = int(np.clip(height / (scale * sheet.line), 1, 4))
        texts = [sheet.wrapped(names[place], width + 0.02, scale, lines) for place in places]
        axis.set_ticks(np.arange(len(places)) + 0.5, texts, size=sheet.points * scale)
    if layout.rotation:
        axes.tick_params(axis="x", labelrotation=layout.rotation, labelrotation_mode="xtick")
    axes.tick_params(length=0, labelcolor=sheet.palette.text, pad=4 * sheet.unit)


def _draw_colour_bar(body: SubFigure, axes: Axes, sheet: Sheet, layout: _Layout) -> None:
    heatmap, height = layout.heatmap, sheet.height - layout.below
    strength = np.linspace(0, 1, 24)
    wrong, right = (cell_colours(strength, sheet.palette, is_right=side) / 255 for side in (False, True))
    # Wrong answers run down from 0, and right ones up.
    scale, top = (
        (wrong[::-1], 0.0) if heatmap.hides_diagonal else (np.vstack([wrong[::-1], right]), heatmap.colour_limit)
    )
    bar = body.colorbar(
        ScalarMappable(colors.Normalize(-heatmap.colour_limit, top), colors.ListedColormap(scale)),
        ax=axes,
        ticks=MaxNLocator(5 if height > 10 * sheet.line else 2, steps=[1, 2, 5, 10]),
        format=FuncFormatter(lambda share, _: format_percent(abs(share))),
        aspect=height / (0.09 * sheet.unit),
        pad=0.08 * sheet.unit / sheet.width,
    )
    sides = "wrong" if heatmap.hides_diagonal else "wrong ← → right"
    name = f"{heatmap.colour_name}: {sides}"
    bar.set_label(name if inches_of(name, sheet.points) <= height else sides, size=0.85 * sheet.points)
    bar.ax.spines[:].set_visible(False)
    bar.ax.tick_params(length=0, labelsize=0.85 * sheet.points)
    if bar.solids:
        bar.solids.set(rasterized=False, edgecolor="face")
