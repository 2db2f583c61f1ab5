"""The figures of a regression."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from workbench.evaluation.selection import Where
from workbench.figures.builders.features import PointGroup
from workbench.figures.builders.scatter import selected_region
from workbench.figures.descriptions.chart import (
    Axis,
    Band,
    Chart,
    Columns,
    Empty,
    Histogram,
    Line,
    Mark,
    Points,
    Readout,
    padded,
)
from workbench.figures.descriptions.log_axes import along, placed
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.figures.wording import metric_text, tile_name
from workbench.metrics.regression import Trend, normal_quantiles, trend, value_span
from workbench.tasks.regression.axes import (
    amount_axis,
    can_be_log,
    cloud,
    in_percent,
    not_shown,
    residual_axis,
    values_along,
)
from workbench.tasks.regression.result import RegressionResult
from workbench.utils.arrays import Floats, Ints
from workbench.utils.caching import stage
from workbench.utils.numbers import format_amount, format_fixed
from workbench.utils.text import counted

_HISTOGRAM_BINS = 60


def residuals_chart(result: RegressionResult, view: View) -> Chart:
    x, y = amount_axis(result, view, "predicted"), residual_axis(result, view)
    marks = [*cloud(result, view, x, y), _level("zero", x, 0)]
    errors, bounds = _trends(result, y)
    if errors:
        marks.append(Band("band", errors.x, errors.low, errors.high, Ink.NEUTRAL, "10th to 90th percentile"))
        marks.append(Line("trend", errors.x, errors.median, Ink.TEXT, "Median"))
    for side, bound in enumerate(bounds):
        label = "" if side else "Median bounds"
        marks.append(Line(f"bound {side}", bound.x, bound.median, Ink.GOLD, label, 1.5, dashed=True))
    keys = ("median_ape", "wape") if in_percent(result, view) else ("mae", "rmse")
    caption = _caption(result, keys, x, y)
    return _scatter_chart(result, view, Chart("Residuals", x, y, tuple(marks), caption))


def _scatter_chart(result: RegressionResult, view: View, chart: Chart) -> Chart:
    region, table = selected_region(view, chart.x, chart.y), partial(_table, result)
    return placed(replace(chart, region=region, table=table, can_be_log=can_be_log(result)))


@stage(entries=2)
def _trends(result: RegressionResult, y: Axis) -> tuple[Trend | None, list[Trend]]:
    """Returns the trend of the residuals, and of the residual that a truth on each bound would have."""
    predicted = result.items.values["predicted"]

    def trend_of(values: Floats) -> Trend | None:
        known = np.isfinite(values)
        return trend(predicted, values) if known.all() else trend(predicted[known], values[known])

    with np.errstate(all="ignore"):
        at_bounds = [
            (bound - predicted) * (100 / np.abs(bound) if y.quantity == "residual %" else 1)
            for bound in result.items.bounds or ()
        ]
    return trend_of(values_along(result, y)), list(filter(None, map(trend_of, at_bounds)))


def predicted_actual_chart(result: RegressionResult, view: View) -> Chart:
    x, y = amount_axis(result, view, "actual", "predicted"), amount_axis(result, view, "predicted", "actual")
    marks = (
        *cloud(result, view, x, y),
        Line("identity", along(x, 200), along(x, 200), Ink.TEXT, "Perfect", width=1),
        _level("mean", x, result.items.mean_actual, f"Always the mean ({format_amount(result.items.mean_actual)})"),
    )
    caption = _caption(result, ("r2", "coverage", "interval_width") if result.items.bounds else ("r2",), x, y)
    return _scatter_chart(result, view, Chart("Predicted against actual", x, y, marks, caption))


def histogram_chart(result: RegressionResult, view: View) -> Chart:
    x = residual_axis(result, view)
    counts, edges = _histogram(result, x)
    y = Axis("Rows", (0, float(counts.max()) * 1.06))
    zero = Line("zero", np.zeros(2), np.array(y.span), Ink.MUTED, width=1, dashed=True)
    marks: list[Mark] = [Histogram("residuals", edges, counts, Ink.RUN), zero]
    if isinstance(view.selection, Where) and (selected := result.items.selected(view.selection)) is not None:
        own = np.histogram(values_along(result, x)[selected], edges)[0]
        marks.insert(1, Histogram("selected", edges, own, Ink.MARKED, f"Selected ({np.count_nonzero(selected):,})"))
    if (tolerance := result.items.tolerance).is_relative == in_percent(result, view):
        ends = np.array([-1, 1]) * tolerance.amount * (100 if tolerance.is_relative else 1)
        marks.insert(0, Band("tolerance", ends, np.zeros(2), np.full(2, y.span[1]), Ink.GOOD, "Tolerance"))

    def read(at: float, _: float) -> Readout:
        index = int(np.clip(np.searchsorted(edges, at) - 1, 0, len(counts) - 1))
        low, high = edges[index : index + 2]
        text = f"{format_amount(low)} to {format_amount(high)}\n{counted(int(counts[index]), 'row')}"
        return Readout((low + high) / 2, float(counts[index]), text)

    caption = _caption(result, ("within_tolerance", "median_ae", "max_error"), x)
    return Chart("Histogram of residuals", x, y, tuple(marks), caption, region=selected_region(view, x, y), read=read)


@stage(entries=2)
def _histogram(result: RegressionResult, axis: Axis) -> tuple[Ints, Floats]:
    values = values_along(result, axis)
    values = values[(values >= axis.span[0]) & (values <= axis.span[1])]
    return np.histogram(values, int(np.clip(1.5 * np.sqrt(len(values)), 5, _HISTOGRAM_BINS)), value_span(values))


@stage(entries=2)
def _quantiles(result: RegressionResult, axis: Axis) -> tuple[Floats, Floats]:
    values = values_along(result, axis)
    return normal_quantiles(np.sort(values[np.isfinite(values)]))


def qq_chart(result: RegressionResult, view: View) -> Chart | Empty:
    y = residual_axis(result, view)
    expected, observed = _quantiles(result, y)
    if len(expected) < 3:
        return Empty("A Q-Q plot needs at least three residuals.")
    x = Axis("Normal quantile", padded(value_span(expected)))
    # Through the quartiles, so that heavy tails bend away from the line and do not tilt it.
    quartile = 0.6745
    low, high = np.interp((-quartile, quartile), expected, observed)
    normal = (low + high) / 2 + np.array(x.span) * (high - low) / (2 * quartile)
    marks = (
        Points("quantiles", expected, observed, Ink.RUN, "Residuals", size=4),
        Line("normal", np.array(x.span), normal, Ink.TEXT, "If they were normal", width=1.5),
    )
    read, caption = partial(_read_quantile, expected, observed), not_shown(result, y)
    return Chart("Q-Q plot of residuals", x, y, marks, caption, region=selected_region(view, x, y), read=read)


def _read_quantile(expected: Floats, observed: Floats, x: float, y: float) -> Readout:
    at = int(np.argmin(np.abs(expected - x)))
    text = f"Normal quantile {format_fixed(expected[at], 2)}\nResidual {format_amount(observed[at])}"
    return Readout(float(expected[at]), float(observed[at]), text)


def _table(result: RegressionResult) -> Columns:
    bounds = dict(zip(("lower", "upper"), result.items.bounds or (), strict=False))
    return {str(quantity): values for quantity, values in result.items.values.items()} | bounds


def _level(key: str, x: Axis, height: float, label: str = "") -> Line:
    return Line(key, along(x), np.full(2, height), Ink.MUTED, label, width=1, dashed=True)


def _caption(result: RegressionResult, keys: Sequence[str], *axes: Axis) -> str:
    def words(key: str) -> str:
        name = tile_name(result, key)
        # A name such as "Within 10%" would run into its value.
        return f"{name}{':' if key == 'within_tolerance' else ''} {metric_text(result, key)}"

    return " · ".join(filter(None, (*map(words, keys), not_shown(result, *axes))))


def error_groups(result: RegressionResult, view: View, drawn: Ints) -> Iterator[PointGroup]:
    """Where the residual is not on an axis, the points that are far off are marked."""
    if view.charts.y is None:
        yield PointGroup("", Ink.RUN, np.ones(len(drawn), dtype=bool))
        return
    residual, far = result.items.values["residual"][drawn], result.metrics["rmse"] or 0
    yield PointGroup("Within one RMSE", Ink.MUTED, np.abs(residual) <= far)
    yield PointGroup("Too low", Ink.MARKED, residual > far, are_errors=True)
    yield PointGroup("Too high", Ink.BAD, residual < -far, are_errors=True)
