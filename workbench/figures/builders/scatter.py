"""Showing the selection on a plot whose points are rows."""

import numpy as np

from workbench.evaluation.selection import Region
from workbench.evaluation.tables.result import TableResult
from workbench.figures.descriptions.chart import Axis, Points
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.utils.arrays import Floats

_SELECTED_POINTS = 5_000


def selected_points(result: TableResult, view: View, xs: Floats, ys: Floats) -> list[Points]:
    if (mask := result.items.selected(view.selection)) is None:
        return []
    rows = np.flatnonzero(mask)
    drawn = rows[:: len(rows) // _SELECTED_POINTS + 1]
    return [
        Points("selected", xs[drawn], ys[drawn], Ink.MARKED, f"Selected ({len(rows):,})", 6 if len(drawn) < 500 else 3)
    ]


def selected_region(view: View, x: Axis, y: Axis) -> tuple[float, float, float, float] | None:
    """The selection's rectangle, if it was drawn on axes like these."""
    if not isinstance(view.selection, Region):
        return None
    bounds: dict[object, tuple[float, float]] = {
        (bound.quantity, bound.is_column): (bound.low, bound.high)
        for bound in view.selection.bounds[: -1 if view.charts.series else None]
    }
    across, up = (x.quantity, x.is_column), (y.quantity, y.is_column)
    if not set(bounds) <= {across, up}:
        return None
    left, right = x.place_of(bounds[across]).tolist() if across in bounds else x.span
    bottom, top = y.place_of(bounds[up]).tolist() if up in bounds else y.span
    return left, right, bottom, top


RESIDUAL = "Residual (actual − predicted)"
