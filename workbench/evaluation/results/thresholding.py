"""The part of a result that cuts its predictions from scores at a threshold."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.remedies import OptionValue, remedy
from workbench.evaluation.results.class_data import BinaryScores
from workbench.evaluation.results.classes import Classes
from workbench.evaluation.results.items import Items
from workbench.evaluation.results.part import Part, Sibling, kept_property
from workbench.metrics.costs import CostCurve, Costs, FixedCostCurve, near_best_range
from workbench.metrics.registry import Values
from workbench.metrics.scores import SortedScores
from workbench.utils.arrays import Bools, Floats
from workbench.utils.caching import stage
from workbench.utils.numbers import format_amount, format_shortest
from workbench.utils.text import plural


class Thresholding(Part):
    name: ClassVar[str] = "Threshold"

    can_differ_by_class: ClassVar[bool] = False  # each class can have a threshold of its own
    takes_cost_columns: ClassVar[bool] = False
    has_true_negatives: ClassVar[bool] = True

    belongs_to_class: ClassVar[bool] = False  # then it is dropped when another class comes into view
    classes = Sibling[Classes]()
    items = Sibling[Items]()

    @property
    @abstractmethod
    def binary_scores(self) -> BinaryScores | None:
        """The scores that the threshold cuts, or None if there are none."""

    @property
    def slider_scores(self) -> BinaryScores | None:
        """The scores that a slider runs along. A filter may leave none of `binary_scores`, and yet a threshold."""
        return self.binary_scores

    @abstractmethod
    def why_no_scores(self, figure: str) -> str:
        """Says why that figure cannot be drawn without `binary_scores`, and what would give them."""

    @property
    @abstractmethod
    def threshold(self) -> float:
        """The threshold of the class in view. Only a result with `binary_scores` has one."""

    @property
    @abstractmethod
    def applies(self) -> bool:
        """False while the predictions do not come from that one threshold, such as a file's own labels."""

    @property
    @abstractmethod
    def scores_are_probabilities(self) -> bool: ...

    @kept_property
    def text(self) -> str:
        """The threshold with as few digits as give the same counts."""
        if self.parent:
            # The items under a filter may do with fewer digits, which would seem to be another threshold.
            return self.parent.at(self.settings).text
        is_of_one_class = self.belongs_to_class or self.settings.class_thresholds
        binary_scores = (self if is_of_one_class else self.of_all_classes).binary_scores
        if binary_scores is None:
            return format_amount(self.threshold)
        counts = binary_scores.scores.counts
        wanted = counts(self.threshold)
        return format_shortest(float(self.threshold), lambda near: counts(near) == wanted)

    @abstractmethod
    def total_cost(self, costs: Costs, values: Values) -> float | None:
        """Returns the cost of all the decisions, given the other metrics."""

    def check_costs(self, costs: Costs) -> None:
        """Raises `InputError` unless the run has the outcomes and the columns that the costs name."""
        if costs.columns:
            raise InputError(f"Costs from a column need a binary or multiclass run, and this is {self.result.task}.")
        if costs.tn and not self.has_true_negatives:
            raise InputError(f"True negatives cannot have a cost, since {self.result.task} does not have any.")

    def cost_curve(self, costs: Costs) -> CostCurve:
        """Returns the cost of the class in view at every threshold. Only a result with `binary_scores` has one."""
        assert self.binary_scores is not None
        return FixedCostCurve(self.binary_scores.scores, costs)

    def near_best_costs(self, costs: Costs) -> tuple[float, float, float]:
        """Returns the lowest cost, and the lowest and the highest threshold that come near it."""
        assert self.binary_scores is not None
        return self._near_best_costs(costs, self.binary_scores)

    @stage(entries=2)
    def _near_best_costs(self, costs: Costs, scores: BinaryScores) -> tuple[float, float, float]:
        return near_best_range(self.cost_curve(costs))

    @property
    def starts_at_best_f1(self) -> bool:
        """Whether no threshold has been set, and the one in use was taken from the very data that it is scored on."""
        return False

    @property
    def origin(self) -> str:
        """Such as "best F1 on these images" for a threshold that `starts_at_best_f1`. Otherwise it is empty."""
        if not self.starts_at_best_f1:
            return ""
        return f"best F1 on {'all' if self.parent else 'these'} {plural(self.result.unit_noun)}"

    @property
    def saved_above(self) -> float | None:
        """The lowest score, if it is so high that lower ones must have been dropped before the file was saved."""
        return None

    @kept_property
    def class_thresholds(self) -> Floats | None:
        """A threshold for each class, or None if all share one."""
        if not (own := dict(self.settings.class_thresholds)):
            return None
        return np.array([own.get(name, self.shared_threshold) for name in self.classes.names])

    @property
    def has_scores(self) -> bool:
        return self.binary_scores is not None

    @property
    def shared_threshold(self) -> float:
        """The threshold of every class that has none of its own."""
        return self.threshold

    @property
    def of_all_classes(self) -> Self:
        """The same part with no class in view."""
        return self.at(replace(self.settings, focus=None))

    def class_scores(self, index: int) -> SortedScores:
        """Returns the scores of one class. It is only for thresholds that `can_differ_by_class`."""
        raise NotImplementedError

    def flagged_units(self) -> Bools:
        """Returns whether each row is predicted positive. It is only for a run with a positive class."""
        raise NotImplementedError

    def positive_units(self) -> Bools:
        """Returns whether each row is truly positive. It is only for a run with a positive class."""
        raise NotImplementedError

    def starting_notes(self) -> Iterator[Note]:
        if self.starts_at_best_f1:
            message = f"The {self.name.lower()} starts at {self.text}, which gives the {self.origin}."
            advice = remedy("Set your own with ", OptionValue("threshold"), ".")
            yield Note("threshold-guessed", f"{message} That flatters F1 a little.", remedies=(advice,))
