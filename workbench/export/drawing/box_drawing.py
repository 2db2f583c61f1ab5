"""Drawing boxes and their labels with matplotlib."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import patches
from matplotlib.axes import Axes
from matplotlib.path import Path as DrawingPath

from workbench.core.geometry import Outline
from workbench.export.drawing.text import inches_of, plain
from workbench.figures.descriptions.box_labels import place_labels
from workbench.figures.descriptions.box_marks import BoxMark, DifferenceMark, Rectangle, Stroke
from workbench.figures.descriptions.palette import BLANK_PHOTO_COLOUR, HALO_COLOUR, rgb, text_on

_CORNER_MARKS = {Stroke.FALSE: "X", Stroke.MISSED: "D"}


def show_window(axes: Axes, window: Rectangle, ground: str = BLANK_PHOTO_COLOUR) -> None:
    x, y, width, height = window
    axes.set(xlim=(x, x + width), ylim=(y + height, y), xticks=[], yticks=[], facecolor=ground)
    axes.spines[:].set_visible(False)


def draw_box(axes: Axes, box: BoxMark, unit: float) -> None:
    (x, y, width, height), stroke, colour = box.xywh, box.stroke, box.colour
    if stroke in (Stroke.AREA, Stroke.LINE):
        _draw_swatch(axes, box, unit)
        return
    opacity, points = box.opacity, ((0.7 if stroke.is_thin or box.dimmed else 1.4) + 0.6 * box.bold) * unit
    points *= 0.7 if box.outline else 1  # a line that follows a shape hides more of it
    halo: dict[str, Any] = {"edgecolor": HALO_COLOUR, "linewidth": points + 1.1 * unit, "alpha": 0.6 * opacity}
    line: dict[str, Any] = {"edgecolor": colour, "linewidth": points, "alpha": opacity}
    line |= {"linestyle": (0, (3, 2)) if stroke.is_dashed else "-", "hatch": "//" if stroke is Stroke.CROWD else None}
    corner: tuple[float, float] | None = x + width, y + height
    if (outline := box.outline) is None:
        for style in (halo, line):
            axes.add_artist(patches.Rectangle((x, y), width, height, fill=False, zorder=2, **style))
    else:
        corner = outline.corner if outline.polygons else None
        line["hatch"] = line["hatch"] if outline.polygons else None
        for style in ({"facecolor": colour, "alpha": box.fill, "linewidth": 0}, halo, line):
            patch = patches.PathPatch(_path(outline), fill="facecolor" in style, zorder=2, joinstyle="round", **style)
            axes.add_artist(patch)
        if outline.points:
            face, edge = (HALO_COLOUR, colour) if stroke.is_dashed else (colour, HALO_COLOUR)
            axes.plot(
                *np.transpose(outline.points),
                "o",
                ms=2.2 * points + unit,
                mfc=face,
                mec=edge,
                mew=0.5 * unit,
                alpha=opacity,
            )
    if corner and not box.dimmed and (marker := _CORNER_MARKS.get(stroke)):
        share = max(abs(width), abs(height)) / abs(np.diff(axes.get_xlim())[0])
        size = (6 if stroke is Stroke.FALSE else 4) * unit * float(np.clip(25 * share, 0.6, 1))
        axes.plot(*corner, marker, color=colour, ms=size, mec=HALO_COLOUR, mew=0.5, alpha=opacity)


def _draw_swatch(axes: Axes, box: BoxMark, unit: float) -> None:
    x, y, width, height = box.xywh
    if box.stroke is Stroke.AREA:
        axes.add_artist(patches.Rectangle((x, y), width, height, color=box.colour, zorder=2))
    else:
        axes.plot((x, x + width), (y + height, y), color=box.colour, linewidth=1.2 * unit)


def draw_region(axes: Axes, region: DifferenceMark, unit: float) -> None:
    is_filled, path = region.outline.is_filled, _path(region.outline)
    style: dict[str, Any] = {"alpha": region.opacity, "linewidth": 0} if is_filled else {"linewidth": unit}
    axes.add_artist(patches.PathPatch(path, fill=is_filled, color=region.colour, zorder=1.5, **style))


def _path(outline: Outline) -> DrawingPath:
    """A hole runs the other way round than the polygon that holds it, and so stays unfilled."""
    closed = [DrawingPath(np.vstack([polygon, polygon[:1]]), closed=True) for polygon in outline.polygons]
    return DrawingPath.make_compound_path(*closed, *map(DrawingPath, outline.lines))


def draw_labels(axes: Axes, boxes: Sequence[BoxMark], window: Rectangle, inches: float, points: float) -> None:
    """`inches` is the width that the window is drawn at."""
    units_an_inch = window[2] / inches

    def measure(text: str) -> tuple[float, float]:
        return (inches_of(plain(text), points) + 4 / 72) * units_an_inch, (points + 3) / 72 * units_an_inch

    places = np.array([box.xywh for box in boxes]).reshape(-1, 4)
    for box, (x, y, width, height) in place_labels(boxes, places, measure, window):
        axes.add_artist(patches.Rectangle((x, y), width, height, facecolor=box.colour, linewidth=0, zorder=4))
        middle = (x + width / 2, y + height / 2)
        axes.text(
            *middle,
            plain(box.label),
            size=points,
            color=text_on(np.array(rgb(box.colour))),
            ha="center",
            va="center_baseline",
            zorder=5,
        )
