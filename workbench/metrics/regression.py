"""Regression metrics, and the summaries of residuals that the plots show."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from workbench.metrics.confusion import defined
from workbench.metrics.registry import Values
from workbench.utils.arrays import Floats

_TREND_BINS = 30
_ROWS_IN_A_TREND_BIN = 30
_QUANTILE_POINTS = 400
_SPARSE_CELL = 2


def regression_metrics(y_true: Floats, y_pred: Floats, weight: Floats | None = None) -> Values:
    """MAPE is None if a truth is 0, and R² if the truth is constant."""
    if weight is not None:
        kept = np.flatnonzero(weight)
        y_true, y_pred, weight = y_true[kept], y_pred[kept], weight[kept]

    def mean(values: Floats) -> np.floating[Any]:
        average: np.floating[Any] = values.mean() if weight is None else values @ weight / weight.sum()
        return average

    error = y_pred - y_true
    size = np.abs(error)
    with np.errstate(all="ignore"):
        mse = mean(np.square(error))
        # The variance of a constant can round to 1e-32, so compare the values themselves.
        variance = mean(np.square(y_true - mean(y_true))) if y_true.min() < y_true.max() else np.nan
        values = {
            "mae": mean(size),
            "mse": mse,
            "rmse": np.sqrt(mse),
            "median_ae": np.median(size) if weight is None else _weighted_median(size, weight),
            "mape": mean(size / np.abs(y_true)),
            "r2": 1 - mse / variance,
            "bias": mean(error),
            "max_error": size.max(),
        }
    return {key: defined(float(value)) for key, value in values.items()}


def _weighted_median(values: Floats, weight: Floats) -> float:
    """With whole weights, the median of the values repeated."""
    order = np.argsort(values)
    reached = np.cumsum(weight[order])
    middle = np.searchsorted(reached, reached[-1] / 2 * np.array([1 - 1e-12, 1 + 1e-12]))
    return float(values[order[middle]].mean())


@dataclass(frozen=True, eq=False)
class Trend:
    """The median of y and its 10th and 90th percentiles, along x."""

    x: Floats
    low: Floats
    median: Floats
    high: Floats


def trend(x: Floats, y: Floats) -> Trend | None:
    """Over bins of equal count that never split equal x. None if there would be fewer than two."""
    bins = min(_TREND_BINS, len(x) // _ROWS_IN_A_TREND_BIN)
    if bins < 2:
        return None
    order = np.argsort(x)
    x, y = x[order], y[order]
    starts = np.unique(np.searchsorted(x, x[np.arange(bins) * len(x) // bins]))
    if len(starts) < 2:
        return None
    middles = x[(starts + np.r_[starts[1:], len(x)]) // 2]
    quantiles = np.array([np.quantile(part, (0.1, 0.5, 0.9)) for part in np.split(y, starts[1:])])
    return Trend(middles, *quantiles.T)


def normal_quantiles(sorted_values: Floats) -> tuple[Floats, Floats]:
    """Standard normal quantiles and the values at them: every value, or a subset that keeps both tails."""
    count = len(sorted_values)
    tail = np.geomspace(1, count, _QUANTILE_POINTS).round() - 1
    even = np.linspace(0, count - 1, _QUANTILE_POINTS).round()
    ranks = np.unique(np.r_[tail, even, count - 1 - tail]).astype(int)
    expected = np.array([NormalDist().inv_cdf(share) for share in (ranks + 0.5) / count])
    return expected, sorted_values[ranks]


@dataclass(frozen=True, eq=False)
class PointDensity:
    counts: Floats  # (y bins, x bins), 0 where the points are kept instead
    extent: tuple[float, float, float, float]  # left, right, bottom, top
    lone_x: Floats
    lone_y: Floats


def point_density(x: Floats, y: Floats, bins: int = 96) -> PointDensity:
    """Counts on a grid; the points of the emptiest cells are kept, so that outliers stay visible."""
    (left, right), (bottom, top) = value_span(x), value_span(y)
    column = np.minimum(((x - left) / (right - left) * bins).astype(int), bins - 1)
    row = np.minimum(((y - bottom) / (top - bottom) * bins).astype(int), bins - 1)
    cell = row * bins + column
    counts = np.bincount(cell, minlength=bins * bins)
    lone = (counts <= _SPARSE_CELL)[cell]
    grid = np.where(counts <= _SPARSE_CELL, 0.0, counts).reshape(bins, bins)
    return PointDensity(grid, (left, right, bottom, top), x[lone], y[lone])


def value_span(values: Floats) -> tuple[float, float]:
    """The lowest and the highest value, pushed apart if they are all but equal."""
    low, high = float(values.min()), float(values.max())
    if high - low > 1e-9 * max(abs(low), abs(high)):
        return low, high
    margin = abs(low) / 10 or 0.5
    return low - margin, high + margin
