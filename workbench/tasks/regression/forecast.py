"""A regression whose rows are forecasts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from workbench.core.runs import RegressionRun
from workbench.evaluation.results.forecast import Forecast
from workbench.evaluation.results.part import Sibling
from workbench.metrics.confusion import share
from workbench.metrics.forecasts import means_by
from workbench.tasks.regression.columns import RegressionColumns
from workbench.tasks.regression.rows import RegressionRows
from workbench.utils.arrays import Floats, Ints, ratio
from workbench.utils.caching import stage_property

_NAIVE = re.compile(r"na[iï]ve|persistence|random.?walk|last.?(value|week|month|year)", re.IGNORECASE)
_PLAIN_BENCHMARK = re.compile(r"baseline|benchmark", re.IGNORECASE)


def is_named_naive(model: str) -> bool:
    """Returns whether the name is that of a forecast which only repeats the past, such as SeasonalNaive."""
    return bool((_NAIVE.search(model) and "bayes" not in model.casefold()) or _PLAIN_BENCHMARK.fullmatch(model))


@dataclass(frozen=True, eq=False)
class SeriesErrors:
    """Each array has a value for each series, and NaN where that is undefined."""

    names: Sequence[str]
    rows: Ints
    mae: Floats
    wape: Floats
    bias: Floats
    share: Floats  # of the summed absolute error


class RegressionForecast(Forecast):
    run: RegressionRun
    items = Sibling[RegressionRows]()
    columns = Sibling[RegressionColumns]()

    @property
    def errors(self) -> Floats:
        return self.items.row_loss

    @stage_property
    def series(self) -> tuple[Ints, Sequence[str]]:
        feature = self.columns.series
        return (
            (feature.values.astype(int), feature.labels or ()) if feature else (np.zeros(self.units, dtype=int), [""])
        )

    @property
    def tells_series_apart(self) -> bool:
        return self.columns.tells_series_apart

    @stage_property
    def by_series(self) -> SeriesErrors:
        (series, names), weight, values = self.series, self.run.dataset.weight, self.items.values
        mae, size, bias = (
            means_by(series, own, weight, len(names))
            for own in (self.errors, np.abs(values["actual"]), -values["residual"])
        )
        summed = np.bincount(series, self.errors if weight is None else self.errors * weight)
        return SeriesErrors(names, np.bincount(series), mae, share(mae, size), bias, ratio(summed, summed.sum()))

    def by_horizon(self, key: Literal["mae", "coverage"], starts: Floats) -> Floats:
        """Returns the metric over the horizons from each of the rising `starts` to the next, or NaN if it has none."""
        horizon, bounds = self.columns.horizon, self.items.bounds
        if horizon is None or (key == "coverage" and bounds is None):
            return np.full(len(starts), np.nan)
        values = self.errors
        if key == "coverage" and bounds:
            values = np.where(np.isnan(bounds[0]) | np.isnan(bounds[1]), np.nan, ~self.items.is_outside)
        stretch = np.searchsorted(starts, horizon.values, "right") - 1
        values = np.where(horizon.values >= starts[0], values, np.nan)
        return means_by(stretch.clip(0), values, self.run.dataset.weight, len(starts))


def forecast_of(result: Any) -> RegressionForecast | None:
    return RegressionForecast(result) if result.columns.is_forecast else None
