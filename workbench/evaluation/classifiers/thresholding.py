"""The scores of a classifier, and what the threshold makes of them."""

from abc import abstractmethod
from dataclasses import replace

import numpy as np

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.runs import ClassificationRun
from workbench.evaluation.results.classes import Classes
from workbench.evaluation.results.part import Sibling
from workbench.evaluation.results.result import Result
from workbench.evaluation.results.thresholding import Thresholding
from workbench.evaluation.tables.columns import TableColumns
from workbench.metrics.confusion import defined
from workbench.metrics.costs import CostCurve, Costs, RowCostCurve
from workbench.metrics.registry import Values
from workbench.metrics.scores import FixedOutcomes, SortedScores
from workbench.utils.arrays import Floats, Ints, first_place
from workbench.utils.caching import stage
from workbench.utils.text import quoted

NO_ANSWER_NAME = "no answer"


class ClassifierThresholding(Thresholding):
    run: ClassificationRun
    result: Result
    takes_cost_columns = True
    columns = Sibling[TableColumns]()
    classes = Sibling[Classes]()

    @abstractmethod
    def predicted(self, rows: Ints | slice) -> Ints:
        """The class that each of these rows counts as at the operating point.

        For an unanswered row that is the other class of two, and otherwise the number of classes.
        """

    @property
    @abstractmethod
    def cut_rows(self) -> tuple[int, Floats] | None:
        """The class that the threshold decides on and each row's score for it, or None if there is no threshold."""

    def outcome_costs(self, costs: Costs, positive: int) -> tuple[Floats, Floats]:
        """Returns what each row costs if it is flagged as that class, and if it is not."""
        dataset = self.run.dataset
        tp, fp, fn, tn = (
            self.columns.feature(cost).values if isinstance(cost, str) else cost
            for cost in (costs.tp, costs.fp, costs.fn, costs.tn)
        )
        is_positive, weight = dataset.truth == positive, 1.0 if dataset.weight is None else dataset.weight
        return np.where(is_positive, tp, fp) * weight, np.where(is_positive, fn, tn) * weight

    def check_costs(self, costs: Costs) -> None:
        self._check_costs(costs, self.cut_rows[0] if self.cut_rows else 1 if self.classes.positive_choices else None)

    @stage(entries=2)
    def _check_costs(self, costs: Costs, positive: int | None) -> None:
        """A row needs a value only for the outcomes that its class can have."""
        for outcome, name in costs.stated.items():
            if not isinstance(name, str):
                continue
            feature, dataset = self.columns.feature(name), self.run.dataset
            if feature.labels is not None or feature.is_date:
                raise InputError(f"{self.run.name}: {quoted(feature.name)} cannot be a cost, as it is not all numbers.")
            applies = positive is not None and (dataset.truth == positive) == (outcome in ("tp", "fn"))
            if (row := first_place(applies & ~(np.abs(feature.values) < limits.MAGNITUDE), True)) is not None:
                place = f"{dataset.source.place_name} {dataset.source.place(int(dataset.source_rows[row]))}"
                raise InputError(f"{self.run.name}, {place}: {quoted(feature.name)} gives no cost. Fill it in.")

    def cost_curve(self, costs: Costs) -> CostCurve:
        return self._row_cost_curve(costs, self.classes.focus) if costs.columns else super().cost_curve(costs)

    @stage(entries=2)
    def _row_cost_curve(self, costs: Costs, focus: int | None) -> CostCurve:
        assert self.cut_rows is not None
        return RowCostCurve.of(self.deciding_scores(), *self.outcome_costs(costs, self.cut_rows[0]))

    def deciding_scores(self) -> Floats:
        """Returns the scores of the `cut_rows`. A row without one has an infinite score, on the side of its label."""
        assert self.cut_rows is not None
        positive, score = self.cut_rows
        if (unscored := self.run.predictions.unscored) is None:
            return score
        return np.where(unscored, np.where(self.predicted(slice(None)) == positive, np.inf, -np.inf), score)

    def total_cost(self, costs: Costs, values: Values) -> float | None:
        if self.applies:
            return defined(float(self.cost_curve(costs).at(self.threshold)))
        if not self.classes.positive_choices:
            return None
        return float(self.row_costs(costs).sum())

    def row_costs(self, costs: Costs) -> Floats:
        """Returns what the decision on each row of a binary run costs, times the row's weight."""
        return np.where(self.predicted(slice(None)) == 1, *self.outcome_costs(costs, 1))

    def _with_unscored_rows(self, ranked: SortedScores, positive: int) -> SortedScores:
        """Returns the sorted scores of the `scored` result, with the outcomes of the other rows for that class."""
        rows, dataset = self.run.predictions.unscored_rows, self.run.dataset
        weight = None if dataset.weight is None else dataset.weight[rows]
        is_flagged = self._standing_labels(rows) == positive
        return replace(ranked, fixed=FixedOutcomes.of(dataset.truth[rows] == positive, is_flagged, weight))

    @abstractmethod
    def _standing_labels(self, rows: Ints | slice) -> Ints:
        """Returns what `predicted` does for rows that no threshold decides."""
