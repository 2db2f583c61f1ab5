"""What binary and multiclass results share."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import cast

import numpy as np

from workbench.data.arrays import Bools, Floats, Ints
from workbench.data.caching import cached_property
from workbench.data.notes import Note, counted, listed
from workbench.data.runs import ClassificationRun
from workbench.evaluation.listing import Field, label_field, number_field
from workbench.evaluation.result import ClassResult, shared_property, undefined
from workbench.evaluation.selection import Cell, OfClass, Selection
from workbench.evaluation.table_result import TableResult
from workbench.metrics.confusion import ClassCounts
from workbench.metrics.probability import weighted_means
from workbench.metrics.registry import Values
from workbench.metrics.support import EffectiveCounts, effective_count


class ClassifierResult(TableResult, ClassResult):
    run: ClassificationRun

    @abstractmethod
    def predicted(self, rows: Ints | slice) -> Ints:
        """The class that each of these rows gets at the operating point."""

    @abstractmethod
    def _score_fields(self) -> list[Field]: ...

    @abstractmethod
    def _outcome_field(self) -> Field: ...

    @abstractmethod
    def _losses(self) -> dict[str, Floats]:
        """Each row's log loss and Brier score, if there are probabilities."""

    def _probability_metrics(self) -> Values:
        def work() -> Values:
            error = bins.error if (bins := self.reliability()) else None
            return weighted_means(self._losses(), self.run.weight) | {"ece": error}

        return self.shared("probability metrics", self.settings.bins, work)

    @property
    def counts(self) -> ClassCounts:
        return ClassCounts.of(self.confusion.counts)

    @property
    def extent(self) -> str:
        return f"{super().extent} · {counted(len(self.run.classes), 'class')}"

    @property
    def merit(self) -> Bools:
        right: Bools = self.predicted(slice(None)) == self.run.truth
        return right

    @cached_property
    def _effective_counts(self) -> EffectiveCounts:
        if (weight := self._relative_weight) is None:
            return EffectiveCounts(self.counts, self.counts)
        rows = self.run.truth, self.predicted(slice(None)), len(self.run.classes)
        return EffectiveCounts(ClassCounts.of_rows(*rows, weight), ClassCounts.of_rows(*rows, np.square(weight)))

    @shared_property
    def class_support(self) -> Floats:
        return self._effective_counts.true

    @property
    def _outside_the_commonest(self) -> float:
        """The effective number of rows of all other classes. Agreement beyond chance shows only with them."""
        counts = self._effective_counts
        commonest = counts.sums.support.argmax()
        others = (np.delete(each.support, commonest).sum(keepdims=True) for each in (counts.sums, counts.squares))
        return float(effective_count(*others)[0])

    @property
    def rates(self) -> dict[str, tuple[float, float]]:
        return {"accuracy": self._effective_counts.pooled().recall(0)}

    def selected(self, selection: Selection | None) -> Bools | None:
        match selection:
            case Cell(truth, predicted):
                mask = (self.run.truth == truth) & (self.predicted(slice(None)) == predicted)
            case OfClass(index):
                mask = (self.run.truth == index) | (self.predicted(slice(None)) == index)
            case _:
                return super().selected(selection)
        return cast(Bools, mask)

    def _fields(self) -> list[Field]:
        run, has_loss = self.run, self.metrics["log_loss"] is not None
        return [
            label_field("Truth", run.truth.__getitem__, run.classes),
            label_field("Predicted", self.predicted, run.classes),
            *self._score_fields(),
            self._outcome_field(),
            *([number_field("Log loss", self._wrongness, ".3f")] if has_loss else []),
        ]

    def outcome_words(self, row: int) -> tuple[str, str]:
        truth, predicted, names = self.run.truth[row], self.predicted(np.array([row]))[0], self.run.classes
        confidence = self._confidence_of(row, int(predicted))
        said = names[predicted] if confidence is None else f"{names[predicted]} ({confidence:.2f})"
        return said, "✓ right" if truth == predicted else f"✗ is {names[truth]}"

    @abstractmethod
    def _confidence_of(self, row: int, predicted: int) -> float | None: ...

    def name_of(self, selection: Selection) -> str:
        names = self.run.classes
        match selection:
            case Cell(truth, predicted):
                return f'"{names[truth]}" predicted as "{names[predicted]}"'
            case OfClass(index):
                return f'"{names[index]}", true or predicted'
            case _:
                return super().name_of(selection)

    def _count_notes(self) -> Iterator[Note]:
        counts, names = self.counts, self.run.classes
        if (never := np.flatnonzero((counts.predicted == 0) & (counts.support > 0))).size:
            yield Note(
                "undefined-metric",
                f"Nothing is predicted as {listed(names[index] for index in never)}, so precision there is 0.",
            )
        if self.metrics["kappa"] is None:
            yield undefined(["kappa"], "the truth and the predictions hold one and the same class")
        if min(np.count_nonzero(counts.support), np.count_nonzero(counts.predicted)) < 2:
            yield Note("undefined-metric", "MCC is given as 0: the truth or the predictions hold only one class.")
