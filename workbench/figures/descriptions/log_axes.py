"""Log axes. A chart is described in its own values, and then placed on them."""

from dataclasses import replace

import numpy as np

from workbench.figures.descriptions.chart import (
    Axis,
    Band,
    Chart,
    Histogram,
    Line,
    Mark,
    Points,
    Readout,
    Texts,
    Whiskers,
)
from workbench.utils.arrays import Floats


def placed(chart: Chart) -> Chart:
    """Returns the chart with its marks, its threshold and its readout at their places on any log axis."""
    x, y = chart.x, chart.y
    if not (x.is_log or y.is_log):
        return chart
    read, pick, line = chart.read, chart.pick, chart.threshold

    def value(axis: Axis, place: float) -> float:
        return 10**place if axis.is_log else place

    def read_at(across: float, up: float) -> Readout | None:
        found = read(value(x, across), value(y, up)) if read else None
        return found and Readout(float(x.place_of(found.x)), float(y.place_of(found.y)), found.text)

    if line:
        threshold_at = line.threshold_at
        line = replace(
            line,
            x=float(x.place_of(line.x)),
            threshold_at=lambda place: threshold_at(value(x, place)),
            point=line.point and (float(x.place_of(line.point[0])), float(y.place_of(line.point[1]))),
        )
    return replace(
        chart,
        marks=tuple(_placed(mark, x, y) for mark in chart.marks),
        threshold=line,
        read=read and read_at,
        pick=pick and (lambda place: pick(value(x, place))),
    )


def _placed(mark: Mark, x: Axis, y: Axis) -> Mark:
    match mark:
        case Line() | Points() | Texts():
            return replace(mark, x=x.place_of(mark.x), y=y.place_of(mark.y))
        case Band() | Whiskers():
            return replace(mark, x=x.place_of(mark.x), low=y.place_of(mark.low), high=y.place_of(mark.high))
        case Histogram():
            return replace(mark, edges=x.place_of(mark.edges))
        case _:
            return mark  # a grid of cells is counted on the places to begin with


def along(axis: Axis, count: int = 2) -> Floats:
    """Returns so many values, evenly spaced along the whole axis."""
    places = np.linspace(*axis.span, count)
    return 10**places if axis.is_log else places
