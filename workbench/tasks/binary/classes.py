"""The classes of a binary model: its matrix, and the metrics of each."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.runs import BinaryRun
from workbench.evaluation.classifiers.classes import ClassifierClasses
from workbench.evaluation.results.class_data import ClassTable, Confusion
from workbench.evaluation.results.part import Sibling
from workbench.metrics.confusion import confusion_matrix
from workbench.metrics.registry import Values
from workbench.tasks.binary.thresholding import BinaryThresholding
from workbench.utils.numbers import format_amount, format_percent
from workbench.utils.text import counted


class BinaryClasses(ClassifierClasses):
    run: BinaryRun
    thresholding = Sibling[BinaryThresholding]()

    @property
    def positive_choices(self) -> Sequence[str]:
        return self.run.dataset.classes[::-1]

    def _confusion(self) -> Confusion:
        if self.thresholding.binary_scores and self.thresholding.applies:
            ranked = self.thresholding.binary_scores.scores
            tp, fp = ranked.counts(self.thresholding.threshold)
            counts = np.array([[ranked.total_negatives - fp, fp], [ranked.total_positives - tp, tp]])
        else:
            counts = confusion_matrix(
                self.run.dataset.truth, self.thresholding.predicted(slice(None)), 2, self.run.dataset.weight
            )
        return Confusion.of(counts, self.run.dataset.classes)

    def at_prevalence(self, prevalence: float) -> BinaryRun:
        """The positives keep their weights, since it is mostly the negatives that were sampled."""
        run, (negatives, positives) = self.run, self.counts.support
        if not (negatives and positives):
            raise InputError(f"{run.name} has only one class, so no weights can give it a prevalence.")
        factor = float(positives * (1 - prevalence) / (negatives * prevalence))
        weight = np.where(run.dataset.truth == 1, 1.0, factor) * (
            1 if run.dataset.weight is None else run.dataset.weight
        )
        message = (
            f"Each negative counts {format_amount(factor)} times, for a prevalence of {format_percent(prevalence)}. "
            "Every rate and every weighted count is at that prevalence, and only numbers of rows are plain."
        )
        if skipped := len(run.skipped):
            message += f" That leaves out {counted(skipped, 'skipped row')}; if one class has most of them, it is off."
        notes = (*run.notes, Note("reweighted", message))
        return replace(run, dataset=replace(run.dataset, weight=weight), notes=notes)

    @property
    def operating_point(self) -> Values:
        return self.result.metrics

    @property
    def positive_share(self) -> float:
        return float(self.counts.support[1] / self.counts.support.sum())

    @property
    def table(self) -> ClassTable:
        return ClassTable.of(self.run.dataset.classes, self.counts, is_weighted=self.run.dataset.weight is not None)
