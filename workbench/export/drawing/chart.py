"""Drawing a chart with matplotlib."""

from dataclasses import replace

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from workbench.export.drawing.legend import fitted_legend
from workbench.export.drawing.patterns import Patterns
from workbench.export.drawing.sheet import Sheet
from workbench.export.drawing.text import inches_of, line_count, plain
from workbench.export.drawing.ticks import Ticks, set_named_ticks, set_number_ticks
from workbench.export.style import Element
from workbench.figures.descriptions.chart import (
    Band,
    Chart,
    Density,
    Heat,
    Histogram,
    Line,
    Mark,
    Points,
    Shading,
    Texts,
    ThresholdLine,
    Whiskers,
)
from workbench.figures.descriptions.palette import Ink, Palette, density_colours

# More points than this are one raster layer under vector text, which keeps the file small.
_VECTOR_POINTS = 5_000
_CLOUD_POINTS = 50
_TICKS = 0.9  # the size of the text along an axis


def draw_chart(sheet: Sheet, chart: Chart) -> None:
    chart = _in_style(chart, sheet)
    sheet.start(chart.title, chart.caption, 6 * sheet.unit)
    legend = fitted_legend(sheet, [*(mark.label for mark in chart.marks), _line_name(chart.threshold)])
    width = sheet.width - legend.beside
    height = max(min(0.72 * sheet.width, 0.56 * sheet.width + 0.55), len(chart.y.ticks) * 1.9 * sheet.line)
    across, is_slanted = _names_across(sheet, chart.x.ticks, 0.8 * width, min(height, sheet.room - legend.below))
    for_names = 0.6 * max(inches_of(text, sheet.points * _TICKS) for _, text in across) if is_slanted else 0
    body = sheet.body(height + legend.below + for_names)
    height = sheet.height - legend.below - for_names
    axes, patterns = body.add_subplot(), Patterns(sheet.style.is_greyscale)

    # The run in view is drawn last, and gets the solid line.
    for mark in reversed(chart.marks):
        if isinstance(mark, Line) and mark.ink is not Ink.MUTED:
            patterns.dashes(mark.key)
    handles = [_draw_mark(axes, mark, sheet, patterns) for mark in chart.marks]
    handles.append(_draw_threshold(axes, chart.threshold, sheet.palette, sheet.unit) if chart.threshold else Patch())
    if chart.region:
        left, right, bottom, top = chart.region
        outline = sheet.palette.marked
        axes.add_patch(Rectangle((left, bottom), right - left, top - bottom, fill=False, edgecolor=outline))

    up = _names_up(sheet, chart.y.ticks, 0.3 * width, height - 3 * sheet.line)
    for axis, own, names in ((axes.xaxis, chart.x, across), (axes.yaxis, chart.y, up)):
        if names:
            set_named_ticks(axis, names, sheet.points * _TICKS, is_slanted=is_slanted and names is across)
        else:
            set_number_ticks(axis, sheet.points * _TICKS, is_log=own.is_log)
    if is_slanted:
        axes.tick_params(axis="x", labelrotation=40, labelrotation_mode="xtick")
    axes.set_xlabel(sheet.wrapped(sheet.x_label(chart.x.label), 0.8 * width, lines=2))
    axes.set_ylabel(sheet.wrapped(sheet.y_label(chart.y.label), height - 2.2 * sheet.line, lines=3))
    axes.set(xlim=chart.x.span, ylim=chart.y.span)
    if zoom := sheet.style.zoom:
        axes.set(xlim=(zoom[0], zoom[0] + zoom[2]), ylim=(zoom[1], zoom[1] + zoom[3]))
    axes.grid(chart.has_grid)
    legend.draw(sheet, body, axes, handles)


def _in_style(chart: Chart, sheet: Sheet) -> Chart:
    """Returns the chart without what the style hides. A band or a heatmap's cells are data, and not shading."""
    style = sheet.style
    if style.has_intervals:
        chart = replace(chart, marks=tuple(map(_with_interval, chart.marks)))
    if not style.shows(Element.THRESHOLD):
        chart = replace(chart, threshold=None)
    # In grey, nothing would tell one class's region from another's.
    if not style.shows(Element.SHADING) or style.is_greyscale:
        marks = (mark for mark in chart.marks if isinstance(mark, Heat) or not isinstance(mark, Shading))
        chart = replace(chart, marks=tuple(replace(m, filled=False) if isinstance(m, Line) else m for m in marks))
        caption = " · ".join(part for part in chart.caption.split(" · ") if part != Shading.meaning)
        chart = replace(chart, caption=caption)
    if style.is_greyscale:
        chart = _with_pale_cloud(chart)
    return chart if style.shows(Element.SHADING) else replace(chart, region=None)


def _with_interval(mark: Mark) -> Mark:
    interval = mark.interval() if isinstance(mark, Line) and mark.interval else ""
    return replace(mark, label=f"{mark.label} (95% CI {interval})") if interval else mark


def _with_pale_cloud(chart: Chart) -> Chart:
    """Small markers hardly show their shape, so the largest of several clouds is told apart by its tone."""
    clouds = [mark for mark in chart.marks if isinstance(mark, Points)]
    largest = max(clouds, key=lambda mark: len(mark.x), default=None)
    if len(clouds) < 2 or largest is None or len(largest.x) < _CLOUD_POINTS:
        return chart
    pale = replace(largest, ink=Ink.MUTED, opacity=min(largest.opacity, 0.35))
    others = {id(mark): replace(mark, opacity=max(mark.opacity, 0.8)) for mark in clouds}
    return replace(chart, marks=tuple(pale if mark is largest else others.get(id(mark), mark) for mark in chart.marks))


def _names_across(sheet: Sheet, ticks: Ticks, width: float, height: float) -> tuple[Ticks, bool]:
    """Returns the names upright if they fit in two lines without a broken word, and otherwise to be slanted."""
    pitch, points = width / max(len(ticks), 1) - 0.05 * sheet.unit, sheet.points * _TICKS
    upright = [(place, sheet.wrapped(text, pitch, _TICKS, None)) for place, text in ticks]
    words = (word for _, text in ticks for word in plain(text).split())
    if all(line_count(text) <= 2 for _, text in upright) and all(inches_of(word, points) <= pitch for word in words):
        return upright, False
    lines = int(np.clip(pitch / 1.6 / (sheet.line * _TICKS), 1, 3))
    return [(place, sheet.wrapped(text, min(0.4 * width, 0.55 * height), _TICKS, lines)) for place, text in ticks], True


def _names_up(sheet: Sheet, ticks: Ticks, width: float, height: float) -> Ticks:
    lines = int(np.clip(height / max(len(ticks), 1) / (sheet.line * _TICKS), 1, 3))
    return [(place, sheet.wrapped(text, width, _TICKS, lines)) for place, text in ticks]


def _draw_mark(axes: Axes, mark: Mark, sheet: Sheet, patterns: Patterns) -> Artist:
    """Returns what stands for the mark in the legend."""
    palette, points_a_pixel = sheet.palette, 0.75 * sheet.unit
    colour = palette.ink(mark.ink)
    match mark:
        case Line():
            if mark.filled:
                axes.fill_between(mark.x, mark.y, color=colour, alpha=0.1, linewidth=0)
            dashes = "--" if mark.dashed else "-"
            if sheet.style.is_greyscale and mark.ink is not Ink.MUTED:
                dashes = patterns.dashes(mark.key)
            return axes.plot(mark.x, mark.y, linestyle=dashes, color=colour, linewidth=mark.width * points_a_pixel)[0]
        case Band():
            is_filled = sheet.style.shows(Element.SHADING) or not mark.has_edges
            fill, width = to_rgba(colour, mark.opacity if is_filled else 0), 0.7 if mark.has_edges else 0
            return axes.fill_between(
                mark.x, mark.low, mark.high, facecolor=fill, edgecolor=colour, linewidth=width, zorder=1.8
            )
        case Histogram():
            fill, hatch = to_rgba(colour, 0.16 if mark.hollow else 0.45), patterns.hatch(mark.ink)
            return axes.stairs(
                mark.heights,
                mark.edges,
                fill=True,
                facecolor="none" if hatch else fill,
                edgecolor=colour,
                hatch=hatch,
                linewidth=0.6,
            )
        case Points():
            area, raster = (mark.size * points_a_pixel) ** 2, len(mark.x) > _VECTOR_POINTS
            marker = "X" if mark.crossed else "o"
            if sheet.style.is_greyscale and mark.label:
                marker = patterns.marker(mark.key)
            return axes.scatter(
                mark.x, mark.y, area, colour, marker=marker, alpha=mark.opacity, linewidths=0, rasterized=raster
            )
        case Whiskers():
            return axes.vlines(mark.x, mark.low, mark.high, colour, linewidth=points_a_pixel)
        case Texts():
            _draw_texts(axes, mark, sheet)
            return Patch()
        case Shading():
            axes.imshow(mark.pixels(palette), origin="lower", extent=mark.extent, aspect="auto", interpolation="none")
            return Patch()
        case Density():
            pixels = density_colours(mark.counts, palette)
            axes.imshow(pixels, origin="lower", extent=mark.extent, aspect="auto", interpolation="none", zorder=1)
            return Patch(color=colour, alpha=0.7)


def _draw_texts(axes: Axes, mark: Texts, sheet: Sheet) -> None:
    """They shrink to the distance between neighbours, of which the plot's width is taken to hold as many as differ."""
    places = np.unique(mark.x)
    share = np.diff(places).min() / (np.ptp(places) + np.diff(places).min()) if len(places) > 1 else 1
    widest = max((inches_of(text, sheet.points) for text in mark.texts), default=0) or 1
    scale = float(np.clip(0.62 * sheet.width * share / widest, 0.6, 0.83))
    for x, y, text in zip(mark.x, mark.y, mark.texts, strict=True):
        axes.text(
            x,
            y,
            text,
            ha="center",
            va="center" if mark.is_centred else "bottom",
            size=sheet.points * scale,
            color=sheet.palette.ink(mark.ink),
            clip_on=True,
            in_layout=False,
        )


def _line_name(line: ThresholdLine | None) -> str:
    if line and line.applies:
        return f"{line.name or line.moves} {line.label}"
    return "As predicted" if line and line.point else ""


def _draw_threshold(axes: Axes, line: ThresholdLine, palette: Palette, unit: float) -> Artist:
    if line.point:
        point = np.array([line.point]).T
        axes.plot(*point, "o", color=palette.text, markeredgecolor=palette.surface, markersize=6 * unit, zorder=5)
    if not line.applies:
        return Line2D([], [], marker="o", linestyle="", color=palette.text)
    return axes.axvline(line.x, color=palette.text, linewidth=0.9 * unit, linestyle=(0, (1, 1.8)))
