"""Predicted quantities. A residual is actual minus predicted."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from workbench.core.notes import Note
from workbench.core.options import Task
from workbench.core.runs import RegressionRun
from workbench.evaluation.results.part import PartOf
from workbench.evaluation.results.result import undefined
from workbench.evaluation.tables.result import TableResult
from workbench.metrics.registry import Values
from workbench.metrics.regression import (
    Tolerance,
    interval_metrics,
    regression_metrics,
)
from workbench.tasks.regression.columns import RegressionColumns
from workbench.tasks.regression.forecast import RegressionForecast, forecast_of, is_named_naive
from workbench.tasks.regression.review import RegressionReview
from workbench.tasks.regression.rows import RegressionRows
from workbench.tasks.regression.uncertainty import RegressionUncertainty
from workbench.utils.caching import stage, stage_property
from workbench.utils.numbers import format_percent
from workbench.utils.text import counted


class RegressionResult(TableResult):
    task = Task.REGRESSION.value
    run: RegressionRun
    items = PartOf(RegressionRows)
    columns: PartOf[RegressionColumns] = PartOf(RegressionColumns)
    forecast: PartOf[RegressionForecast | None] = PartOf(forecast_of)
    review = PartOf(RegressionReview)

    def _metrics(self) -> Values:
        return self._error_metrics | self._within(self.items.tolerance) | self._interval_metrics

    @stage_property
    def _error_metrics(self) -> Values:
        run = self.run
        return regression_metrics(run.dataset.truth, run.predictions.predicted, run.dataset.weight)

    @stage(entries=2)
    def _within(self, tolerance: Tolerance) -> Values:
        is_within = tolerance.allows(self.run.dataset.truth, self.run.predictions.predicted)
        return {"within_tolerance": float(np.average(is_within, weights=self.run.dataset.weight))}

    @stage_property
    def _interval_metrics(self) -> Values:
        return (
            interval_metrics(self.run.dataset.truth, *self.items.bounds, self.run.dataset.weight)
            if self.items.bounds
            else {}
        )

    def incomparable(self, other: Self) -> dict[str, str]:
        levels = [each.run.predictions.level for each in (other, self)]
        if levels[0] is None or levels[1] is None or levels[0] == levels[1]:
            return {}
        reason = f"their intervals are of {format_percent(levels[0])} and of {format_percent(levels[1])}"
        return {"coverage": reason, "interval_width": reason}

    def more_json(self) -> dict[str, Any]:
        level = {"interval_level": self.run.predictions.level} if self.items.bounds else {}
        return {"tolerance": self.settings.tolerance, **level}

    @property
    def headline(self) -> tuple[str, ...]:
        if self.forecast:
            # R² would only say that the series differ in size.
            return ("mae", "wape", "bias", *(["coverage"] if self.items.bounds else []), "rmse")
        return ("r2", "mae", "rmse", "coverage" if self.items.bounds else "bias", "median_ape", "within_tolerance")

    @property
    def is_naive(self) -> bool:
        return is_named_naive(self.run_as_read.model) and self.forecast is not None

    @property
    def uncertainty(self) -> RegressionUncertainty:
        return RegressionUncertainty(self)

    def _own_notes(self) -> Iterator[Note]:
        if self.metrics["mape"] is None:
            zeros = np.count_nonzero(self.run.dataset.truth == 0)
            reason = f"the truth is 0 in {counted(int(zeros), 'row')}" if zeros else "a truth is all but 0"
            yield undefined([key for key in ("mape", "median_ape", "wape") if self.metrics[key] is None], reason)
        if self.items.bounds and self.metrics["coverage"] is None:
            yield undefined(["coverage", "interval_width"], "no row has both bounds")
        elif self.items.bounds and self.metrics["interval_width"] is None:
            yield undefined(["interval_width"], "a bound is infinite")
        if self.forecast and not self.forecast.tells_series_apart:
            message = "No column tells the series apart, though their dates repeat, so there are no wins by series."
            yield Note("series-unknown", f"{message} Add a column unique_id.")
        if self.metrics["r2"] is None:
            yield undefined(["r2"], "the truth is the same in every row")
