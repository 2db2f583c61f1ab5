"""Drawing the confusion matrix with matplotlib."""

import math
from itertools import product

import numpy as np
from matplotlib import colors
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter

from workbench.export.sheet import Sheet
from workbench.export.text import inches_of, line_count, plain
from workbench.figures.matrix import Heatmap
from workbench.figures.palette import text_on

_LARGEST_INCHES = 18
# Beyond this many classes the cells are one raster layer, and hold no text.
_VECTOR_CLASSES = 120
_SMALLEST_POINTS = 3.5


def draw_heatmap(sheet: Sheet, heatmap: Heatmap) -> None:
    count, unit = len(heatmap.names), sheet.unit
    left, top, across, down = sheet.style.zoom or (0, 0, count, count)
    columns, rows = (
        range(max(round(start), 0), min(max(round(start + length), round(start) + 1), count))
        for start, length in ((left, across), (top, down))
    )
    longest = max(inches_of(plain(name), sheet.points) for name in sorted(heatmap.names, key=len)[-20:])
    side = float(np.clip(0.42 * len(columns), 3.2, _LARGEST_INCHES)) * unit
    part = f" · {len(rows)} by {len(columns)} of {count:,} classes" * (min(len(rows), len(columns)) < count)
    sheet.start(heatmap.title, heatmap.caption + part, side + min(longest, 2.4 * unit) + 1.2 * unit)
    for_names = min(longest, 2.4 * unit, 0.3 * sheet.width)
    cell_width = (sheet.width - for_names - 1.2 * unit) / len(columns)
    slanted = longest > 0.95 * cell_width and len(columns) > 3
    below = (0.8 * for_names if slanted else 0) + 0.6 * unit
    body = sheet.body(min(cell_width, max(2.6 / len(rows), 0.4) * unit) * len(rows) + below)
    cell_height = max(sheet.height - below, 0.3) / len(rows)
    axes = body.add_subplot()
    _draw_cells(axes, sheet, heatmap, rows, columns, (cell_width, cell_height))
    if place := heatmap.selected_place:
        axes.add_artist(Rectangle(place[::-1], 1, 1, fill=False, edgecolor=sheet.palette.text, linewidth=1.5))

    # Names shrink to two thirds before any is left out.
    scale = float(np.clip(min(cell_width, cell_height) / sheet.line, 0.67, 1))
    for axis, places, room, pitch in (
        (axes.yaxis, rows, for_names, cell_height),
        (axes.xaxis, columns, for_names if slanted else cell_width, cell_width),
    ):
        shown = places[:: math.ceil(0.75 * scale * sheet.line / pitch)]
        names = [sheet.wrapped(heatmap.names[at], room + 0.02, scale) for at in shown]
        if (slanted or axis is axes.yaxis) and max(
            map(line_count, names)
        ) * scale * sheet.line > 1.15 * pitch * shown.step:
            names = [plain(heatmap.names[at]) for at in shown]
        axis.set_ticks(np.array(shown) + 0.5, names, size=sheet.points * scale)
    if slanted:
        axes.tick_params(
            axis="x", labelrotation=45 if cell_width > 1.6 * sheet.line else 90, labelrotation_mode="xtick"
        )
    axes.set(xlim=(columns.start, columns.stop), ylim=(rows.stop, rows.start))
    axes.set(xlabel=heatmap.column_axis, ylabel=heatmap.row_axis)
    axes.tick_params(length=0, labelcolor=sheet.palette.text, pad=5)
    axes.spines[:].set_color(sheet.palette.grid)
    axes.spines[:].set_visible(True)
    scale_colours = LinearSegmentedColormap.from_list("shares", heatmap.colour_scale(sheet.palette), 48)
    shares = ScalarMappable(colors.Normalize(0, heatmap.colour_limit), scale_colours)
    bar = body.colorbar(shares, ax=axes, format=PercentFormatter(1), label=heatmap.colour_name, aspect=30, pad=0.03)
    bar.ax.spines[:].set_visible(False)
    bar.ax.tick_params(length=0)
    if bar.solids:
        bar.solids.set(rasterized=False, edgecolor="face")


def _draw_cells(
    axes: Axes, sheet: Sheet, heatmap: Heatmap, rows: range, columns: range, cell: tuple[float, float]
) -> None:
    count, palette, colours = len(heatmap.names), sheet.palette, heatmap.colours(sheet.palette)
    if max(len(rows), len(columns)) > _VECTOR_CLASSES:
        axes.imshow(colours, extent=(0, count, count, 0), interpolation="none", aspect="auto")
        return
    filled = np.argwhere(heatmap.filled[rows.start : rows.stop, columns.start : columns.stop]) + np.array(
        [rows.start, columns.start]
    )
    squares = filled[:, None, ::-1] + np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    axes.add_collection(PolyCollection(list(squares), facecolors=colours[tuple(filled.T)] / 255, linewidths=0))
    axes.hlines(rows, 0, count, palette.grid, linewidth=0.6)
    axes.vlines(columns, 0, count, palette.grid, linewidth=0.6)
    texts = {at: heatmap.text(*at) for at in product(rows, columns) if count <= 15 or heatmap.filled[at]}
    widest = inches_of(max(texts.values(), key=len, default="0"), sheet.points)
    size = min(1.3 * sheet.points, 0.5 * 72 * cell[1], sheet.points * 0.82 * cell[0] / widest)
    for (row, column), text in texts.items() if size >= _SMALLEST_POINTS else ():
        ink = text_on(colours[row, column]) if heatmap.filled[row, column] else palette.muted
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=size, color=ink, in_layout=False)
        if tag := heatmap.tag(row, column):
            axes.text(column + 0.04, row + 0.06, tag, va="top", size=sheet.points, color=ink, in_layout=False)
