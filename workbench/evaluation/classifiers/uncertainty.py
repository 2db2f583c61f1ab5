"""What the intervals and tests need of a classifier."""

import numpy as np

from workbench.core.runs import ClassificationRun
from workbench.evaluation.classifiers.classes import ClassifierClasses
from workbench.evaluation.classifiers.rows import ClassifierRows
from workbench.evaluation.classifiers.thresholding import ClassifierThresholding
from workbench.evaluation.results.part import Sibling
from workbench.evaluation.tables.uncertainty import TableUncertainty
from workbench.metrics.support import effective_count
from workbench.metrics.unit_statistics import UnitStatistic
from workbench.utils.arrays import Floats


class ClassifierUncertainty(TableUncertainty):
    run: ClassificationRun
    items = Sibling[ClassifierRows]()
    classes = Sibling[ClassifierClasses]()
    thresholding = Sibling[ClassifierThresholding]()

    @property
    def _outside_the_commonest(self) -> float:
        """The effective number of rows of all other classes. Agreement beyond chance shows only with them."""
        counts = self.classes.effective_counts
        commonest = counts.sums.support.argmax()
        others = (np.delete(each.support, commonest).sum(keepdims=True) for each in (counts.sums, counts.squares))
        return float(effective_count(*others)[0])

    def class_trials(self) -> Floats | None:
        dataset = self.run.dataset
        return self.design.effective_groups_by_class(dataset.truth, len(dataset.classes))

    def rates(self) -> dict[str, tuple[float, float]]:
        return {"accuracy": self.classes.effective_counts.pooled().recall(0)}

    def unit_statistics(self) -> dict[str, UnitStatistic]:
        return {"accuracy": UnitStatistic(self.items.row_score)}
