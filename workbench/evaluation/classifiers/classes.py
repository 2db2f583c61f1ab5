"""The classes of a classifier: its matrix, and the metrics of each."""

from collections.abc import Sequence

import numpy as np

from workbench.core.runs import ClassificationRun
from workbench.evaluation.classifiers.thresholding import ClassifierThresholding
from workbench.evaluation.results.classes import Classes
from workbench.evaluation.results.part import Sibling, kept_property
from workbench.evaluation.results.result import Result
from workbench.metrics.confusion import ClassCounts
from workbench.metrics.support import EffectiveCounts
from workbench.utils.arrays import Counts, Floats
from workbench.utils.caching import stage_property


class ClassifierClasses(Classes):
    run: ClassificationRun
    result: Result
    thresholding = Sibling[ClassifierThresholding]()

    @property
    def counts(self) -> ClassCounts:
        return self.confusion.class_counts.of_first(len(self.names))

    @stage_property
    def support(self) -> Floats:
        return self.effective_counts.true

    @property
    def support_noun(self) -> str:
        return self.result.uncertainty.design.effective("true rows")

    @property
    def names(self) -> Sequence[str]:
        return self.run.dataset.classes

    @kept_property
    def effective_counts(self) -> EffectiveCounts:
        if (weight := self.result.uncertainty.design.relative_weight) is None:
            return EffectiveCounts(self.counts, self.counts)
        rows = (
            self.run.dataset.truth,
            self.thresholding.predicted(slice(None)),
            len(self.run.dataset.classes),
        )
        return EffectiveCounts(ClassCounts.of_rows(*rows, weight), ClassCounts.of_rows(*rows, np.square(weight)))

    def counts_by_unit(self, index: int) -> tuple[Counts, Counts, Counts]:
        predicted, true = self.thresholding.predicted(slice(None)) == index, self.run.dataset.truth == index
        return predicted & true, predicted, true
