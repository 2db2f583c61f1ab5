"""The axes of a regression's plots, which may be logarithmic or in percent, and the rows as a cloud of points."""

from typing import cast

import numpy as np

from workbench.evaluation.selection import Quantity
from workbench.figures.builders.scatter import RESIDUAL, selected_points
from workbench.figures.choices import ResidualUnit, Scale
from workbench.figures.descriptions.chart import Axis, Density, Mark, Points, padded
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.metrics.regression import PointDensity, point_density, value_span
from workbench.tasks.regression.result import RegressionResult
from workbench.utils.arrays import Floats
from workbench.utils.caching import stage
from workbench.utils.text import counted

DENSITY_FROM = 50_000
_SKEWED = 4  # times the median, which the truth's 99th percentile reaches
_ROWS_SEEN = 100_000
_WIDEST_PERCENTAGES = 300


def can_be_log(result: RegressionResult) -> bool:
    return _amount_span(result, True, "predicted") is not None


def is_log(result: RegressionResult, view: View) -> bool:
    """Unless the view says which, amounts get log axes if the truth is positive and has a long upper tail."""
    return can_be_log(result) and (view.charts.scale is Scale.LOG if view.charts.scale else _is_skewed(result))


def in_percent(result: RegressionResult, view: View) -> bool:
    """Unless the view says which, residuals are percentages where the amounts have log axes."""
    wanted = view.charts.residuals is ResidualUnit.PERCENT if view.charts.residuals else is_log(result, view)
    return wanted and result.metrics["median_ape"] is not None


@stage(entries=1)
def _is_skewed(result: RegressionResult) -> bool:
    truth = result.run.dataset.truth
    first, middle, last = np.quantile(truth[:: len(truth) // _ROWS_SEEN + 1], (0.02, 0.5, 0.99))
    return bool(truth.min() >= 0 and first > 0 and last > _SKEWED * middle)


@stage(entries=6)
def _amount_span(result: RegressionResult, only_positive: bool, *quantities: Quantity) -> tuple[float, float] | None:
    columns = [result.items.values[each] for each in quantities]
    ends = [(each.min(where=each > 0, initial=np.inf) if only_positive else each.min(), each.max()) for each in columns]
    low, high = float(min(low for low, _ in ends)), float(max(high for _, high in ends))
    return (low, high) if low <= high else None


def amount_axis(result: RegressionResult, view: View, quantity: Quantity, *holding: Quantity) -> Axis:
    """Returns the axis of the actual or the predicted value. It is long enough for the other quantities too."""
    name = quantity.capitalize()
    if is_log(result, view) and (span := _amount_span(result, True, quantity, *holding)):
        return Axis.log(name, *span, quantity)
    return Axis(name, padded(value_span(np.array(_amount_span(result, False, quantity, *holding)))), quantity)


def residual_axis(result: RegressionResult, view: View) -> Axis:
    return _residual_axis(result, in_percent(result, view))


@stage(entries=2)
def _residual_axis(result: RegressionResult, is_percent: bool) -> Axis:
    """A truth near 0 gives a huge percentage, which would flatten all the others. Such rows lie outside the axis."""
    if not is_percent:
        return Axis(RESIDUAL, padded(value_span(np.r_[0, value_span(result.items.values["residual"])])), "residual")
    values = result.items.values_of("residual %")
    values = values[np.isfinite(values)]
    reach = max(_WIDEST_PERCENTAGES, 3 * float(np.quantile(np.abs(values[:: len(values) // _ROWS_SEEN + 1]), 0.9)))
    span = value_span(np.r_[0, np.clip(value_span(values), -reach, reach)])
    return Axis("Residual (% of actual)", padded(span), "residual %")


def values_along(result: RegressionResult, axis: Axis) -> Floats:
    return result.items.values_of(cast(Quantity, axis.quantity))


@stage(entries=3)
def not_shown(result: RegressionResult, *axes: Axis) -> str:
    """Says how many rows have no true place on those axes, or is empty if all have one."""
    lacks_a_place = np.zeros(result.units, dtype=bool)
    for axis in axes:
        values = values_along(result, axis)
        lacks_a_place |= values <= 0 if axis.is_log else ~((values >= axis.span[0]) & (values <= axis.span[1]))
    return f"{counted(count, 'row')} off the scale" if (count := int(np.count_nonzero(lacks_a_place))) else ""


def cloud(result: RegressionResult, view: View, x: Axis, y: Axis) -> list[Mark]:
    """Returns the rows as points, or as their density if they are many. Those outside their interval stand out."""
    xs, ys = values_along(result, x), values_along(result, y)
    marks: list[Mark]
    if len(xs) < DENSITY_FROM:
        size, opacity = (6, 0.55) if len(xs) < 2000 else (3, 0.3)
        outside = result.items.is_outside
        inside = ~outside
        label = f"Within their interval ({np.count_nonzero(inside):,})" if outside.any() else ""
        marks = [Points("rows", xs[inside], ys[inside], Ink.RUN, label, size, opacity)]
        if outside.any():
            label = f"Outside their interval ({np.count_nonzero(outside):,})"
            marks.append(Points("outside", xs[outside], ys[outside], Ink.BAD, label, size, opacity))
    else:
        density = _density(result, x, y)
        lone = (10**places if axis.is_log else places for axis, places in ((x, density.lone_x), (y, density.lone_y)))
        marks = [
            Density("density", density.counts, density.extent, label="Density of rows (log)"),
            Points("outliers", next(lone), next(lone), Ink.NEUTRAL, size=3.5, opacity=0.5),
        ]
    return [*marks, *selected_points(result, view, xs, ys)]


@stage(entries=2)
def _density(result: RegressionResult, x: Axis, y: Axis) -> PointDensity:
    xs, ys = x.place_of(values_along(result, x)), y.place_of(values_along(result, y))
    shown = (ys >= y.span[0]) & (ys <= y.span[1])
    return point_density(xs, ys) if shown.all() else point_density(xs[shown], ys[shown])
