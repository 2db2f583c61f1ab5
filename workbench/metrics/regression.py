"""Regression metrics, and the summaries of residuals that the plots show."""

import re
from dataclasses import dataclass
from functools import reduce
from statistics import NormalDist
from typing import Any

import numpy as np

from workbench.metrics.confusion import defined
from workbench.metrics.registry import Values
from workbench.utils.arrays import Bools, Floats
from workbench.utils.number_parsing import NUMBER, read_number
from workbench.utils.numbers import format_amount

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
        mse, magnitude, spread = mean(np.square(error)), np.abs(y_true), y_true - mean(y_true)
        relative, has_size = size / magnitude, magnitude > 0
        # The variance of a constant can round to 1e-32, so compare the values themselves.
        variance = mean(np.square(spread)) if y_true.min() < y_true.max() else np.nan
        values = {
            "mae": mean(size),
            "mse": mse,
            "rmse": np.sqrt(mse),
            "median_ae": _median(size, weight),
            "mape": mean(relative),
            "median_ape": _median(relative[has_size], None if weight is None else weight[has_size]),
            "wape": mean(size) / mean(magnitude),
            "baseline_mae": mean(np.abs(spread)),
            "r2": 1 - mse / variance,
            "bias": mean(error),
            "max_error": size.max(),
        }
    return {key: defined(float(value)) for key, value in values.items()}


@dataclass(frozen=True)
class Tolerance:
    """The largest error that is good enough: an amount, or a share of the truth."""

    amount: float
    is_relative: bool

    @classmethod
    def parse(cls, text: str) -> "Tolerance":
        """Reads such as "10%" or "500". Raises `ValueError` if it is neither."""
        plain = "".join(str(text).lower().split()).removeprefix("±")
        if not re.fullmatch(NUMBER, plain) or not np.isfinite(amount := read_number(plain)):
            raise ValueError(f'"{text}" is neither a share, such as 10%, nor an amount, such as 500')
        return cls(amount, plain.endswith("%"))

    @property
    def words(self) -> str:
        return f"{100 * self.amount:g}%" if self.is_relative else f"±{format_amount(self.amount, 6)}"

    def allows(self, y_true: Floats, y_pred: Floats) -> Bools:
        # An error of exactly 10% must not fall outside by rounding.
        allowed = (self.amount * np.abs(y_true) if self.is_relative else self.amount) * (1 + 1e-12)
        return np.abs(y_pred - y_true) <= allowed


def interval_metrics(y_true: Floats, lower: Floats, upper: Floats, weight: Floats | None) -> Values:
    """Returns the coverage and the mean width, of the rows that have both bounds."""
    known = ~(np.isnan(lower) | np.isnan(upper)) & (True if weight is None else weight > 0)
    if not known.any():
        return {"coverage": None, "interval_width": None}
    truth, low, high, own = y_true[known], lower[known], upper[known], None if weight is None else weight[known]
    with np.errstate(invalid="ignore"):
        width = float(np.average(np.abs(high - low), weights=own))
    return {
        "coverage": float(np.average((low <= truth) & (truth <= high), weights=own)),
        "interval_width": defined(width),
    }


def _median(values: Floats, weight: Floats | None) -> float:
    """With whole weights, it is the median of the values repeated. It is NaN if there are none."""
    if weight is None or not len(values):
        return float(np.median(values)) if len(values) else np.nan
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


def rising_p_value(values: Floats) -> float:
    """Returns the one-sided p-value of Mann and Kendall's test for a rise. It is exact if no two values are equal."""
    falls = int(np.triu(values[:, None] >= values, 1).sum())
    # The chances of each number of inversions in a random order.
    chances = reduce(np.convolve, (np.full(size, 1 / size) for size in range(1, len(values) + 1)))
    return float(chances[: falls + 1].sum())
