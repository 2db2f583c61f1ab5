"""Predicted quantities. A residual is actual minus predicted."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np

from workbench.core.notes import Note
from workbench.core.options import Task
from workbench.core.runs import RegressionRun
from workbench.core.source_table import Feature
from workbench.evaluation.results.error_measures import ErrorMeasure
from workbench.evaluation.results.listing import Field, number_field
from workbench.evaluation.results.result import undefined
from workbench.evaluation.results.review import SuspectList, Verdict
from workbench.evaluation.selection import Quantity
from workbench.evaluation.tables.result import TableResult
from workbench.evaluation.tables.uncertainty import TableUncertainty
from workbench.metrics.registry import Values
from workbench.metrics.regression import (
    Tolerance,
    interval_metrics,
    regression_metrics,
)
from workbench.metrics.support import Support
from workbench.metrics.unit_statistics import UnitStatistic
from workbench.utils.arrays import Bools, Floats
from workbench.utils.caching import cached_property, stage, stage_property
from workbench.utils.numbers import format_amount, format_percent
from workbench.utils.text import counted

_FAR = 6  # typical errors; for normal ones that is four standard deviations


class RegressionResult(TableResult):
    task = Task.REGRESSION.value
    change_words = ("Further off", "Closer")
    verdict_words: Mapping[Verdict, str] = {
        Verdict.CONFIRM: "Value is right",
        Verdict.RELABEL: "Type the value…",
        Verdict.EXCLUDE: "Exclude",
    }
    can_count_unanswered = False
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

    @property
    def tolerance(self) -> Tolerance:
        return Tolerance.parse(self.settings.tolerance)

    @property
    def bounds(self) -> tuple[Floats, Floats] | None:
        """The lower and the upper end of each row's prediction interval, if the file has any."""
        lower, upper = self.run.predictions.lower, self.run.predictions.upper
        return None if lower is None or upper is None else (lower, upper)

    @stage_property
    def is_outside(self) -> Bools:
        """Whether each row has a prediction interval that misses its truth."""
        truth = self.run.dataset.truth
        return (truth < self.bounds[0]) | (truth > self.bounds[1]) if self.bounds else np.zeros(len(truth), dtype=bool)

    def _metrics(self) -> Values:
        return self._error_metrics | self._within(self.tolerance) | self._interval_metrics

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
        return interval_metrics(self.run.dataset.truth, *self.bounds, self.run.dataset.weight) if self.bounds else {}

    def metric_name(self, key: str, name: str = "") -> str:
        return f"Within {self.tolerance.words}" if key == "within_tolerance" else super().metric_name(key, name)

    def tile_name(self, key: str) -> str:
        level = self.run.predictions.level
        return (
            f"{format_percent(level)} coverage"
            if key == "coverage" and level
            else self.metric_name(key, super().tile_name(key))
        )

    def incomparable(self, other: Self) -> dict[str, str]:
        levels = [each.run.predictions.level for each in (other, self)]
        if levels[0] is None or levels[1] is None or levels[0] == levels[1]:
            return {}
        reason = f"their intervals are of {format_percent(levels[0])} and of {format_percent(levels[1])}"
        return {"coverage": reason, "interval_width": reason}

    def more_json(self) -> dict[str, Any]:
        level = {"interval_level": self.run.predictions.level} if self.bounds else {}
        return {"tolerance": self.settings.tolerance, **level}

    @property
    def headline(self) -> tuple[str, ...]:
        return ("r2", "mae", "rmse", "median_ape", "within_tolerance", "coverage" if self.bounds else "bias")

    @property
    def trivial_baseline(self) -> str:
        baseline = self.metrics["baseline_mae"]
        if not baseline:
            return ""
        return f"MAE is {self.metric_text('mae')}, against {format_amount(baseline)} for always answering the mean"

    @cached_property
    def uncertainty(self) -> "RegressionUncertainty":
        return RegressionUncertainty(self)

    @property
    def quantities(self) -> Mapping[str, Floats]:
        return {str(name): values for name, values in self.values.items()}

    def values_of(self, quantity: Quantity) -> Floats:
        """Returns the quantity of each row. A percentage is of the truth, and is NaN where that is 0."""
        return self._percentages if quantity == "residual %" else self.values[quantity]

    @stage_property
    def _percentages(self) -> Floats:
        truth = self.run.dataset.truth
        with np.errstate(over="ignore"):
            return 100 * self.values["residual"] / np.where(truth == 0, np.nan, np.abs(truth))

    def measure(self, name: str, *, is_column: bool) -> Feature:
        is_percentage = name == "residual %" and not is_column
        return Feature(name, self._percentages) if is_percentage else super().measure(name, is_column=is_column)

    def has_quantity(self, name: str) -> bool:
        return name == "residual %" or super().has_quantity(name)

    @stage_property
    def mean_actual(self) -> float:
        return float(np.average(self.run.dataset.truth, weights=self.run.dataset.weight))

    def outcome_words(self, row: int) -> tuple[str, str]:
        ends = [format_amount(each[row]) for each in self.bounds or () if not np.isnan(each[row])]
        return (
            f"Predicted {format_amount(self.run.predictions.predicted[row])}"
            + (f" ({' to '.join(ends)})" if ends else ""),
            f"true {format_amount(self.run.dataset.truth[row])}",
        )

    def outcome_title(self, row: int) -> str:
        if not (residual := float(self.values["residual"][row])):
            return "Exact"
        return f"Too {'low' if residual > 0 else 'high'} by {format_amount(abs(residual))}"

    def _fields(self) -> list[Field]:
        own = [number_field(quantity.capitalize(), values) for quantity, values in self.values.items()]
        own += [number_field("Absolute error", self.row_loss), number_field("Residual %", self._percentages, 1)]
        return [*own, *map(number_field, ("Lower bound", "Upper bound"), self.bounds or ())]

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
            yield undefined([key for key in ("mape", "median_ape", "wape") if self.metrics[key] is None], reason)
        if self.bounds and self.metrics["coverage"] is None:
            yield undefined(["coverage", "interval_width"], "no row has both bounds")
        elif self.bounds and self.metrics["interval_width"] is None:
            yield undefined(["interval_width"], "a bound is infinite")
        if self.metrics["r2"] is None:
            yield undefined(["r2"], "the truth is the same in every row")


class RegressionUncertainty(TableUncertainty[RegressionResult]):
    def rates(self) -> dict[str, tuple[float, float]]:
        if self.design.weight is not None:
            return {}
        values = self.result.metrics
        trials = {key: self.support(key).count for key in ("within_tolerance", "coverage") if key in values}
        return {key: (round((values[key] or 0) * count), count) for key, count in trials.items()}

    def unit_statistics(self) -> dict[str, UnitStatistic]:
        return {"mae": UnitStatistic(np.abs(self.result.values["residual"]))}

    @cached_property
    def supports(self) -> dict[str, Support]:
        if (bounds := self.result.bounds) is None:
            return {}
        share = np.count_nonzero(~np.isnan(bounds[0])) / self.design.units
        support = Support.of(share * self.row_support.count, self.effective("rows with bounds"))
        return {"coverage": support, "interval_width": support}
