"""Predicted quantities. A residual is actual minus predicted."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Self

import numpy as np

from workbench.core.notes import Note
from workbench.core.options import Task
from workbench.core.runs import RegressionRun
from workbench.evaluation.error_measures import ErrorMeasure
from workbench.evaluation.listing import Field, number_field
from workbench.evaluation.result import undefined
from workbench.evaluation.review import SuspectList, Verdict
from workbench.evaluation.selection import Quantity
from workbench.evaluation.table_result import TableResult
from workbench.evaluation.table_uncertainty import TableUncertainty
from workbench.metrics.registry import Values
from workbench.metrics.regression import (
    PointDensity,
    Trend,
    normal_quantiles,
    point_density,
    regression_metrics,
    trend,
    value_span,
)
from workbench.utils.arrays import Floats, Ints
from workbench.utils.caching import cached_property, stage, stage_property
from workbench.utils.numbers import format_amount
from workbench.utils.text import counted

_HISTOGRAM_BINS = 60
_FAR = 6  # typical errors; for normal ones that is four standard deviations


class RegressionResult(TableResult):
    task = Task.REGRESSION.value
    change_words = ("Further off", "Closer")
    verdict_words: Mapping[Verdict, str] = {
        Verdict.CONFIRM: "Value is right",
        Verdict.RELABEL: "Type the value…",
        Verdict.EXCLUDE: "Exclude",
    }
    run: RegressionRun

    @stage_property
    def values(self) -> dict[Quantity, Floats]:
        run = self.run
        return {
            "actual": run.dataset.truth,
            "predicted": run.predictions.predicted,
            "residual": run.dataset.truth - run.predictions.predicted,
        }

    @stage_property
    def row_loss(self) -> Floats:
        return np.abs(self.values["residual"])

    @property
    def row_score(self) -> Floats:
        return -self.row_loss

    @property
    def row_error(self) -> Floats:
        return self.row_loss

    def error_measures(self) -> list[ErrorMeasure]:
        return [self._error_measure("mae", "rows")]

    @stage(entries=1)
    def _metrics(self) -> Values:
        run = self.run
        return regression_metrics(run.dataset.truth, run.predictions.predicted, run.dataset.weight)

    @property
    def headline(self) -> tuple[str, ...]:
        return ("r2", "mae", "rmse", "median_ae", "mape", "bias")

    @cached_property
    def uncertainty(self) -> TableUncertainty["RegressionResult"]:
        return TableUncertainty(self)

    @property
    def quantities(self) -> Mapping[str, Floats]:
        return {str(name): values for name, values in self.values.items()}

    @stage_property
    def spans(self) -> dict[Quantity, tuple[float, float]]:
        return {quantity: value_span(values) for quantity, values in self.values.items()}

    @stage_property
    def mean_actual(self) -> float:
        return float(np.average(self.run.dataset.truth, weights=self.run.dataset.weight))

    @stage_property
    def residual_trend(self) -> Trend | None:
        return trend(self.run.predictions.predicted, self.values["residual"])

    @stage_property
    def residual_histogram(self) -> tuple[Ints, Floats]:
        bins = int(np.clip(1.5 * np.sqrt(len(self.run.dataset.truth)), 5, _HISTOGRAM_BINS))
        return np.histogram(self.values["residual"], bins, self.spans["residual"])

    @stage_property
    def residual_quantiles(self) -> tuple[Floats, Floats]:
        return normal_quantiles(np.sort(self.values["residual"]))

    @stage(entries=2)
    def density(self, x: Quantity, y: Quantity) -> PointDensity:
        return point_density(self.values[x], self.values[y])

    def outcome_words(self, row: int) -> tuple[str, str]:
        return (
            f"Predicted {format_amount(self.run.predictions.predicted[row])}",
            f"true {format_amount(self.run.dataset.truth[row])}",
        )

    def outcome_title(self, row: int) -> str:
        if not (residual := float(self.values["residual"][row])):
            return "Exact"
        return f"Too {'low' if residual > 0 else 'high'} by {format_amount(abs(residual))}"

    def _fields(self) -> list[Field]:
        own = [number_field(quantity.capitalize(), values) for quantity, values in self.values.items()]
        return [*own, number_field("Absolute error", self.row_loss)]

    def _find_suspects(self, others: Sequence[Self]) -> SuspectList:
        """A value is suspect if the models, on average, miss it by many times the median error."""
        residual = self.mean_over_models(
            others, lambda model, own, _: model.values["residual"][own], np.arange(self.units)
        )
        error = np.abs(residual)
        limit = _FAR * (float(np.median(error)) or float(error.mean()))
        rows = np.flatnonzero(error > limit)
        return SuspectList.ranked(rows, 1 - limit / error[rows], [Verdict.EXCLUDE], np.full(len(rows), -1))

    def _own_notes(self) -> Iterator[Note]:
        if self.metrics["mape"] is None:
            zeros = np.count_nonzero(self.run.dataset.truth == 0)
            reason = f"the truth is 0 in {counted(int(zeros), 'row')}" if zeros else "a truth is all but 0"
            yield undefined(["mape"], reason)
        if self.metrics["r2"] is None:
            yield undefined(["r2"], "the truth is the same in every row")
