"""Drawing a chart with matplotlib."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from workbench.export.sheet import Sheet
from workbench.export.text import inches_of, line_count
from workbench.export.ticks import PlainTicks
from workbench.figures.chart import (
    Band,
    Chart,
    Density,
    Histogram,
    Line,
    Mark,
    Points,
    Shading,
    Texts,
    ThresholdLine,
    Whiskers,
)
from workbench.figures.palette import Palette, density_colours
from workbench.utils.numbers import log_ticks

# More points than this are one raster layer under vector text, which keeps the file small.
_VECTOR_POINTS = 5_000
_TICKS = 0.9  # the size of names along an axis


def draw_chart(sheet: Sheet, chart: Chart) -> None:
    sheet.start(chart.title, chart.caption, 6 * sheet.unit)
    labels = [mark.label for mark in chart.marks] + [_line_name(chart.threshold)]
    labels = [sheet.wrapped(label, sheet.width - 0.7 * sheet.unit) for label in labels]
    widest = max(inches_of(label, sheet.points) for label in labels) + 0.5 * sheet.unit
    columns = min(max(int(sheet.width / widest), 1), 4)
    legend_height = np.ceil(sum(map(line_count, labels)) / columns) * 1.3 * sheet.line
    across, up = ([sheet.wrapped(text, 0.3 * sheet.width, _TICKS) for _, text in a.ticks] for a in (chart.x, chart.y))
    widths = [inches_of(text, sheet.points * _TICKS) for text in across]
    is_slanted = max(widths, default=0) * len(widths) > 0.75 * sheet.width
    plot_height = max(min(0.72 * sheet.width, 0.56 * sheet.width + 0.55), sum(map(line_count, up)) * 1.5 * sheet.line)
    body = sheet.body(plot_height + legend_height + (0.6 * max(widths) if is_slanted else 0))
    palette = sheet.palette
    axes = body.add_subplot()
    handles = [_draw_mark(axes, mark, palette, 0.75 * sheet.unit) for mark in chart.marks]
    handles.append(_draw_threshold(axes, chart.threshold, palette, sheet.unit) if chart.threshold else Patch())
    if chart.region:
        left, right, bottom, top = chart.region
        axes.add_patch(Rectangle((left, bottom), right - left, top - bottom, fill=False, edgecolor=palette.marked))
    for axis, own, room in ((axes.xaxis, chart.x, sheet.width), (axes.yaxis, chart.y, sheet.height - legend_height)):
        axis.set_label_text(sheet.wrapped(own.label, 0.85 * room))
        if own.ticks:
            texts = across if axis is axes.xaxis else up
            axis.set_ticks([place for place, _ in own.ticks], texts, size=sheet.points * _TICKS)
        elif own.is_log:
            zoom, at = sheet.style.zoom, int(own is chart.y)
            low, high = (zoom[at], zoom[at] + zoom[at + 2]) if zoom else own.span
            ticks = log_ticks(low, high, int(room / sheet.unit * 1.1))
            axis.set_ticks([place for place, _ in ticks], [text for _, text in ticks])
        else:
            axis.set_major_formatter(PlainTicks())
    if is_slanted:
        axes.tick_params(axis="x", labelrotation=40, labelrotation_mode="xtick")
    axes.set(xlim=chart.x.span, ylim=chart.y.span)
    if zoom := sheet.style.zoom:
        axes.set(xlim=(zoom[0], zoom[0] + zoom[2]), ylim=(zoom[1], zoom[1] + zoom[3]))
    axes.grid(chart.has_grid)
    if named := [(handle, label) for handle, label in zip(handles, labels, strict=True) if label]:
        body.legend(*zip(*named, strict=True), loc="outside lower center", ncols=columns, columnspacing=1.2)


def _draw_mark(axes: Axes, mark: Mark, palette: Palette, points_a_pixel: float) -> Artist:
    """Returns what stands for the mark in the legend."""
    colour = palette.ink(mark.ink)
    match mark:
        case Line():
            if mark.filled:
                axes.fill_between(mark.x, mark.y, color=colour, alpha=0.1, linewidth=0)
            style = "--" if mark.dashed else "-"
            return axes.plot(mark.x, mark.y, style, color=colour, linewidth=mark.width * points_a_pixel)[0]
        case Band():
            return axes.fill_between(
                mark.x,
                mark.low,
                mark.high,
                facecolor=to_rgba(colour, 0.1),
                edgecolor=colour,
                linewidth=0.7,
                zorder=1.8,
            )
        case Histogram():
            fill = to_rgba(colour, 0.16 if mark.hollow else 0.45)
            return axes.stairs(mark.heights, mark.edges, fill=True, facecolor=fill, edgecolor=colour, linewidth=0.6)
        case Points():
            area, raster = (mark.size * points_a_pixel) ** 2, len(mark.x) > _VECTOR_POINTS
            marker = "X" if mark.crossed else "o"
            return axes.scatter(
                mark.x, mark.y, area, colour, marker=marker, alpha=mark.opacity, linewidths=0, rasterized=raster
            )
        case Whiskers():
            return axes.vlines(mark.x, mark.low, mark.high, colour, linewidth=points_a_pixel)
        case Texts():
            for x, y, text in zip(mark.x, mark.y, mark.texts, strict=True):
                axes.text(
                    x,
                    y,
                    text,
                    ha="center",
                    va="center" if mark.is_centred else "bottom",
                    size="small",
                    color=colour,
                    clip_on=True,
                    in_layout=False,
                )
            return Patch()
        case Shading():
            axes.imshow(mark.pixels(palette), origin="lower", extent=mark.extent, aspect="auto", interpolation="none")
            return Patch()
        case Density():
            pixels = density_colours(mark.counts, palette)
            axes.imshow(pixels, origin="lower", extent=mark.extent, aspect="auto", interpolation="none", zorder=1)
            return Patch(color=colour, alpha=0.7)


def _line_name(line: ThresholdLine | None) -> str:
    if line and line.applies:
        return f"{line.moves} {line.label}"
    return "As predicted" if line and line.point else ""


def _draw_threshold(axes: Axes, line: ThresholdLine, palette: Palette, unit: float) -> Artist:
    if line.point:
        point = np.array([line.point]).T
        axes.plot(*point, "o", color=palette.text, markeredgecolor=palette.surface, markersize=6 * unit, zorder=5)
    if not line.applies:
        return Line2D([], [], marker="o", linestyle="", color=palette.text)
    return axes.axvline(line.x, color=palette.text, linewidth=0.9 * unit, linestyle=":")
