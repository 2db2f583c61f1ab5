"""Drawing a table of estimates, with their intervals beside it, with matplotlib."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from workbench.export.sheet import Sheet
from workbench.export.text import inches_of, line_count, plain, wrapped
from workbench.export.ticks import PlainTicks
from workbench.figures.estimates import Estimate, Estimates
from workbench.utils.arrays import Floats

_MOST_ROWS = 50
_ROWS_ON_A_SLIDE = 16
_SMALLEST_SCALE = 0.72


def draw_estimates(sheet: Sheet, table: Estimates) -> None:
    table = table.cut_to(_ROWS_ON_A_SLIDE if sheet.style.size.inches[1] else _MOST_ROWS)
    rows = table.rows
    texts = [list(table.headings), *([row.name, *(text for text, _ in row.cells)] for row in rows)]
    unit, points = sheet.unit, sheet.points
    for line in texts:
        line[0] = wrapped(line[0], 2.2 * unit, points)
        line[1:] = [wrapped(text, 0.85 * unit, points) if line is texts[0] else plain(text) for text in line[1:]]
    widths = np.array([max(inches_of(text, points) for text in own) + 0.16 * unit for own in zip(*texts, strict=True)])
    is_drawn = any(row.value is not None for row in rows)
    width = sheet.style.size.inches[0] or max(widths.sum() + 2.2 * unit * is_drawn, 4 * unit)
    # Where room is short the text shrinks, and then the drawing gives way.
    room = width - 2 * sheet.margin
    is_drawn &= (room - 0.9 * unit) / widths.sum() >= _SMALLEST_SCALE
    remarks = (table.caption, table.key if is_drawn else "", table.warning)
    sheet.start(table.title, " · ".join(filter(None, remarks)), width)
    scale = min((room - 0.9 * unit * is_drawn) / widths.sum(), 1)
    heights = np.array([max(map(line_count, line)) + 0.42 for line in texts]) * sheet.line * scale
    below = 0.45 * unit * is_drawn + 0.02
    body = sheet.body(heights.sum() + below)
    edges = np.r_[0, np.cumsum(heights)] * min((sheet.height - below) / heights.sum(), 1.5)
    middles, rights = (edges[1:] + edges[:-1]) / 2, sheet.margin + np.cumsum(widths * scale) - 0.04

    page = body.add_axes((0, 0, 1, 1), xlim=(0, sheet.width), ylim=(sheet.height, 0))
    page.set_axis_off()
    page.hlines(edges[1:], sheet.margin, sheet.width - sheet.margin, sheet.palette.grid, linewidth=0.6)
    page.hlines(edges[1], sheet.margin, sheet.width - sheet.margin, sheet.palette.muted, linewidth=0.6)
    for line, y, row in zip(texts, middles, (None, *rows), strict=True):
        colour = sheet.palette.muted if row is None or row.is_faint else sheet.palette.text
        weight = "bold" if row and row.is_heading else "normal"
        for x, text in zip((sheet.margin, *rights[1:]), line, strict=True):
            page.text(
                x,
                y,
                text,
                ha="left" if x == sheet.margin else "right",
                va="center",
                size=points * scale,
                color=colour,
                weight=weight,
            )
    if is_drawn:
        left = rights[-1] + 0.2 * unit
        across, up = sheet.width - 2 * sheet.margin - left, edges[-1] - edges[1]
        axes = body.add_axes(
            (left / sheet.width, 1 - edges[-1] / sheet.height, across / sheet.width, up / sheet.height)
        )
        axes.set(xlim=table.span, ylim=(edges[-1], edges[1]), yticks=[], facecolor="none")
        axes.set_xlabel(sheet.wrapped(table.axis, across + 0.3, 0.85 * scale), size=0.85 * points * scale, labelpad=2)
        axes.tick_params(labelsize=0.85 * points * scale)
        axes.xaxis.set_major_locator(
            MaxNLocator(max(int(across / unit / 0.55), 2), steps=[1, 2, 5, 10], integer=table.as_bars)
        )
        axes.xaxis.set_major_formatter(PlainTicks())
        _draw_values(axes, sheet, table, rows, middles[1:])


def _draw_values(axes: Axes, sheet: Sheet, table: Estimates, rows: tuple[Estimate, ...], middles: Floats) -> None:
    axes.spines["left"].set_visible(False)
    if table.reference is not None:
        axes.axvline(table.reference, color=sheet.palette.muted, linewidth=0.7, linestyle="--")
    for row, y in zip(rows, middles, strict=True):
        colour = sheet.palette.muted if row.is_faint else sheet.palette.ink(row.ink)
        if row.other:
            ring = sheet.palette.ink(row.other[1])
            axes.plot(row.other[0], y, "o", color=ring, markerfacecolor="none", markersize=4.5 * sheet.unit)
        if row.interval:
            axes.hlines(y, *row.interval, colour, linewidth=1.2 * sheet.unit)
        if row.value is not None and row.start is not None:
            axes.barh(y, row.value - row.start, 0.6 * sheet.line, row.start, color=colour, edgecolor=colour, lw=0.6)
        elif row.value is not None and table.as_bars:
            axes.barh(y, row.value, 0.75 * sheet.line, color=colour)
        elif row.value is not None:
            face = sheet.palette.surface if row.is_faint else colour
            axes.plot(row.value, y, "o", color=colour, markerfacecolor=face, markersize=4.5 * sheet.unit)
