"""What binary and multiclass results share."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from workbench.core.notes import Note
from workbench.core.runs import ClassificationRun
from workbench.evaluation.classifiers.calibration import ClassifierCalibration
from workbench.evaluation.classifiers.classes import ClassifierClasses
from workbench.evaluation.classifiers.review import ClassifierReview
from workbench.evaluation.classifiers.rows import ClassifierRows
from workbench.evaluation.classifiers.thresholding import ClassifierThresholding
from workbench.evaluation.classifiers.uncertainty import ClassifierUncertainty
from workbench.evaluation.results.part import PartOf
from workbench.evaluation.results.result import undefined
from workbench.evaluation.tables.result import TableResult
from workbench.metrics.abstaining import area_under_risk_coverage
from workbench.metrics.registry import Values
from workbench.metrics.scores import SortedScores
from workbench.utils.caching import stage_property
from workbench.utils.text import listed

# They lead a recalibrated run, as they are all that sets it apart from its source.
RECALIBRATION_KEYS = ("log_loss", "ece", "brier")


class ClassifierResult(TableResult):
    """A result that predicts exactly one class for each row."""

    run: ClassificationRun
    items: PartOf[ClassifierRows]
    classes: PartOf[ClassifierClasses]
    thresholding: PartOf[ClassifierThresholding]
    calibration: PartOf[ClassifierCalibration]
    review: PartOf[ClassifierReview]

    @stage_property
    def _abstaining_metrics(self) -> Values:
        """They are of the model's own answers, since ranking all rows afresh would be too slow for a drag."""
        own = self.at(replace(self.settings, threshold=None))
        if (confidence := own.items.answer_confidence()) is None:
            return {"aurc": None}
        return {
            "aurc": area_under_risk_coverage(SortedScores.of(~own.items.row_score, confidence, self.run.dataset.weight))
        }

    @property
    @abstractmethod
    def uncertainty(self) -> ClassifierUncertainty: ...

    def _count_notes(self) -> Iterator[Note]:
        counts, names = self.classes.counts, self.run.dataset.classes
        if (never := np.flatnonzero((counts.predicted == 0) & (counts.support > 0))).size:
            yield Note(
                "undefined-metric",
                f"Nothing is predicted as {listed(names[index] for index in never)}, so precision there is 0.",
            )
        if self.settings.costs and self.metrics["cost"] is None:
            yield undefined(["cost"], "it is that of one class's threshold, and none is set")
        if self.metrics["kappa"] is None:
            yield undefined(["kappa"], "the truth and the predictions hold one and the same class")
        if min(np.count_nonzero(counts.support), np.count_nonzero(counts.predicted)) < 2:
            yield Note("undefined-metric", "MCC is given as 0: the truth or the predictions hold only one class.")
