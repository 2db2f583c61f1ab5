"""The rows of a regression."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from workbench.core.runs import RegressionRun
from workbench.core.source_table import Feature
from workbench.evaluation.results.error_measures import ErrorMeasure
from workbench.evaluation.results.listing import Field, number_field
from workbench.evaluation.selection import Quantity
from workbench.evaluation.tables.rows import TableRows
from workbench.metrics.regression import Tolerance
from workbench.tasks.regression.columns import HORIZON
from workbench.utils.arrays import Bools, Floats
from workbench.utils.caching import stage_property
from workbench.utils.numbers import format_amount


class RegressionRows(TableRows):
    run: RegressionRun

    change_words = ("Further off", "Closer")

    can_count_unanswered = False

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

    @property
    def error_key(self) -> str:
        return "mae"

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

    def error_measures(self) -> list[ErrorMeasure]:
        """Every forecast is worse further ahead, so that is no weak slice."""
        measures = super().error_measures()
        if not self.result.forecast:
            return measures
        return [
            replace(own, columns=[name for name in own.columns if not name.casefold().startswith(HORIZON)])
            for own in measures
        ]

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

    @property
    def interval_level(self) -> float | None:
        return self.run.predictions.level
