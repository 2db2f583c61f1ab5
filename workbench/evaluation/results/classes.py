"""The part of a result that has a confusion matrix, and metrics for each class."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.core.runs import Run
from workbench.evaluation.results.class_data import ClassTable, Confusion, MicroAverage
from workbench.evaluation.results.listing import Listing
from workbench.evaluation.results.part import Part, kept_property
from workbench.evaluation.selection import Cell, OfClass, Selection
from workbench.metrics.class_scores import OneVsRest
from workbench.metrics.registry import METRICS, Values
from workbench.metrics.support import THIN
from workbench.utils.arrays import Bools, Counts


class Classes(Part):
    @property
    def key(self) -> str:
        """The metric that classes are compared by."""
        return "f1"

    @property
    @abstractmethod
    def names(self) -> Sequence[str]: ...

    @kept_property
    def confusion(self) -> Confusion:
        return self._confusion()

    @abstractmethod
    def _confusion(self) -> Confusion: ...

    @property
    @abstractmethod
    def table(self) -> ClassTable: ...

    @property
    def support(self) -> Counts:
        """Each class's number of true rows or objects; with weights, the effective one."""
        return self.table.columns["support"]

    @property
    @abstractmethod
    def support_noun(self) -> str:
        """What `class_support` counts, in the plural."""

    @property
    def are_thin(self) -> Bools:
        """Whether each class has too few true rows or objects to go by."""
        return np.round(self.support) < THIN

    def listing(self) -> Listing:
        """Returns the `class_table` with its thin classes marked."""
        meaning = f"A class with under {THIN} {self.support_noun} has too few to go by."
        return replace(self.table.listing(), faint=self.are_thin, faint_meaning=meaning)

    @property
    def positive_choices(self) -> Sequence[str]:
        """The classes that can be made the positive one, with the present one first."""
        return ()

    @property
    def focus_choices(self) -> Sequence[str]:
        """The classes that can be looked at one at a time."""
        return () if self.positive_choices else self.names

    @kept_property
    def focus(self) -> int | None:
        """The index of the class in view, or None if there is none or this run lacks it."""
        name = self.settings.focus
        return self.focus_choices.index(name) if name in self.focus_choices else None

    @property
    def focus_class(self) -> str | None:
        """The name of the class in view, or None if there is none or this run lacks it."""
        return None if self.focus is None else self.settings.focus

    @property
    @abstractmethod
    def operating_point(self) -> Values:
        """Precision, recall, F1 and the counts of the class in view."""

    @property
    def micro(self) -> MicroAverage | None:
        """The curves of all classes pooled, where those are not the `binary_scores` already."""
        return None

    @property
    def areas(self) -> OneVsRest | None:
        """The areas under each class's ROC and PR curve against the rest, if the files hold a score for each."""
        return None

    @property
    def positive_share(self) -> float | None:
        """The share of the positive class, or None if the task has none."""
        return None

    def at_prevalence(self, prevalence: float) -> Run:
        """Returns the run with its negatives reweighted to give that share. Only a run with a positive class can."""
        raise NotImplementedError

    def accepts(self, selection: Selection) -> bool:
        if isinstance(selection, Cell):
            return {selection.truth, selection.predicted} <= set(self.confusion.sides)
        return isinstance(selection, OfClass) and selection.name in self.names

    def counts_by_unit(self, index: int) -> tuple[Counts, Counts, Counts]:
        """Returns what each row or image has of that class: found, predicted and true. Boxes have no need of it."""
        raise NotImplementedError

    @property
    def keys_of_a_class(self) -> list[str]:
        """The metrics to read of one class: the one that compares classes, the other rates, and the support."""
        rates = [key for key in self.table.columns if METRICS[key].style == "rate"]
        return list(dict.fromkeys((self.key, *rates, "support")))
