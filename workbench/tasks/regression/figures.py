"""The figures of a regression."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from workbench.evaluation.selection import Quantity
from workbench.figures.chart import (
    Axis,
    Band,
    Chart,
    Columns,
    Density,
    Empty,
    Histogram,
    Line,
    Mark,
    Points,
    Readout,
    padded,
)
from workbench.figures.features import PointGroup
from workbench.figures.palette import Ink
from workbench.figures.scatter import RESIDUAL, selected_points, selected_region
from workbench.figures.view import View
from workbench.metrics.registry import METRICS
from workbench.metrics.regression import value_span
from workbench.tasks.regression.result import RegressionResult
from workbench.utils.arrays import Floats, Ints
from workbench.utils.numbers import format_amount, format_fixed
from workbench.utils.text import counted

DENSITY_FROM = 50_000


def residuals_chart(result: RegressionResult, view: View) -> Chart:
    low, high = result.spans["residual"]
    x = Axis("Predicted", padded(result.spans["predicted"]), "predicted")
    y = Axis(RESIDUAL, padded((min(low, 0), max(high, 0))), "residual")
    marks = [*_cloud(result, view, "predicted", "residual"), _level("zero", x, 0)]
    if trend := result.residual_trend:
        marks.append(Band("band", trend.x, trend.low, trend.high, Ink.NEUTRAL, "10th to 90th percentile"))
        marks.append(Line("trend", trend.x, trend.median, Ink.TEXT, "Median"))
    caption = f"{_caption(result, 'mae', 'rmse')} · Mean residual {format_amount(-(result.metrics['bias'] or 0))}"
    return Chart(
        "Residuals", x, y, tuple(marks), caption, region=selected_region(view, x, y), table=partial(_table, result)
    )


def predicted_actual_chart(result: RegressionResult, view: View) -> Chart:
    span = padded(value_span(np.array([result.spans["actual"], result.spans["predicted"]])))
    x, y = Axis("Actual", span, "actual"), Axis("Predicted", span, "predicted")
    marks = (
        *_cloud(result, view, "actual", "predicted"),
        Line("identity", np.array(span), np.array(span), Ink.TEXT, "Perfect", width=1),
        _level("mean", x, result.mean_actual, f"Always the mean ({format_amount(result.mean_actual)})"),
    )
    caption = _caption(result, "r2")
    return Chart(
        "Predicted against actual",
        x,
        y,
        marks,
        caption,
        region=selected_region(view, x, y),
        table=partial(_table, result),
    )


def histogram_chart(result: RegressionResult, view: View) -> Chart:
    counts, edges = result.residual_histogram
    x = Axis(RESIDUAL, padded(result.spans["residual"]), "residual")
    y = Axis("Rows", (0, float(counts.max()) * 1.06))
    zero = Line("zero", np.zeros(2), np.array(y.span), Ink.MUTED, width=1, dashed=True)

    def read(at: float, _: float) -> Readout:
        index = int(np.clip(np.searchsorted(edges, at) - 1, 0, len(counts) - 1))
        low, high = edges[index : index + 2]
        text = f"{format_amount(low)} to {format_amount(high)}\n{counted(int(counts[index]), 'row')}"
        return Readout((low + high) / 2, float(counts[index]), text)

    marks = (Histogram("residuals", edges, counts, Ink.RUN), zero)
    caption = _caption(result, "median_ae", "max_error")
    return Chart("Histogram of residuals", x, y, marks, caption, region=selected_region(view, x, y), read=read)


def qq_chart(result: RegressionResult, view: View) -> Chart | Empty:
    expected, observed = result.residual_quantiles
    if len(expected) < 3:
        return Empty("A Q-Q plot needs at least three rows.")
    x = Axis("Normal quantile", padded(value_span(expected)))
    y = Axis(RESIDUAL, padded(result.spans["residual"]), "residual")
    # Through the quartiles, so that heavy tails bend away from the line and do not tilt it.
    quartile = 0.6745
    low, high = np.interp((-quartile, quartile), expected, observed)
    normal = (low + high) / 2 + np.array(x.span) * (high - low) / (2 * quartile)
    marks = (
        Points("quantiles", expected, observed, Ink.RUN, "Residuals", size=4),
        Line("normal", np.array(x.span), normal, Ink.TEXT, "If they were normal", width=1.5),
    )
    read = partial(_read_quantile, expected, observed)
    return Chart("Q-Q plot of residuals", x, y, marks, region=selected_region(view, x, y), read=read)


def _read_quantile(expected: Floats, observed: Floats, x: float, y: float) -> Readout:
    at = int(np.argmin(np.abs(expected - x)))
    text = f"Normal quantile {format_fixed(expected[at], 2)}\nResidual {format_amount(observed[at])}"
    return Readout(float(expected[at]), float(observed[at]), text)


def _cloud(result: RegressionResult, view: View, x: Quantity, y: Quantity) -> list[Mark]:
    xs, ys = result.values[x], result.values[y]
    marks: list[Mark]
    if len(xs) < DENSITY_FROM:
        size, opacity = (6, 0.55) if len(xs) < 2000 else (3, 0.3)
        marks = [Points("rows", xs, ys, Ink.RUN, size=size, opacity=opacity)]
    else:
        density = result.density(x, y)
        marks = [
            Density("density", density.counts, density.extent, label="Density of rows (log)"),
            Points("outliers", density.lone_x, density.lone_y, Ink.NEUTRAL, size=3.5, opacity=0.5),
        ]
    return [*marks, *selected_points(result, view, xs, ys)]


def _table(result: RegressionResult) -> Columns:
    return {str(quantity): values for quantity, values in result.values.items()}


def _level(key: str, x: Axis, height: float, label: str = "") -> Line:
    return Line(key, np.array(x.span), np.full(2, height), Ink.MUTED, label, width=1, dashed=True)


def _caption(result: RegressionResult, *keys: str) -> str:
    return " · ".join(f"{METRICS[key].name} {METRICS[key].format(result.metrics[key])}" for key in keys)


def error_groups(result: RegressionResult, view: View, drawn: Ints) -> Iterator[PointGroup]:
    """Where the residual is not on an axis, the points that are far off are marked."""
    if view.y is None:
        yield PointGroup("", Ink.RUN, np.ones(len(drawn), dtype=bool))
        return
    residual, far = result.values["residual"][drawn], result.metrics["rmse"] or 0
    yield PointGroup("Within one RMSE", Ink.MUTED, np.abs(residual) <= far)
    yield PointGroup("Too low", Ink.MARKED, residual > far, are_errors=True)
    yield PointGroup("Too high", Ink.BAD, residual < -far, are_errors=True)
