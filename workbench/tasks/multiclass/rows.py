"""The rows of a multiclass model."""

from dataclasses import replace

import numpy as np

from workbench.core.runs import MulticlassRun
from workbench.evaluation.classifiers.rows import ClassifierRows
from workbench.evaluation.results.error_measures import ErrorMeasure
from workbench.evaluation.results.listing import Field, label_field, number_field
from workbench.evaluation.results.part import Sibling
from workbench.tasks.multiclass.calibration import MulticlassCalibration
from workbench.tasks.multiclass.thresholding import MulticlassThresholding
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.caching import stage_property
from workbench.utils.text import quoted

_LONGEST_TITLE = 56


class MulticlassRows(ClassifierRows):
    run: MulticlassRun
    thresholding = Sibling[MulticlassThresholding]()
    calibration = Sibling[MulticlassCalibration]()

    @stage_property
    def row_loss(self) -> Floats:
        if self.run.predictions.unscored is not None:
            return self._loss_with_unscored_rows()
        if losses := self.calibration.losses():
            return losses["log_loss"]
        sign = np.where(self.thresholding.labels == self.run.dataset.truth, -1.0, 1.0)
        return (
            sign
            if self.thresholding.confidence is None
            else sign * (self.thresholding.confidence - self.thresholding.confidence.min() + 1)
        )

    def answer_confidence(self) -> Floats | None:
        scores = self.run.predictions.scores
        if scores is None or not self.thresholding.applies:
            return self.thresholding.confidence
        return self.thresholding.scores_of(self.thresholding.predicted(slice(None)))

    def row_class_scores(self, row: int) -> tuple[Floats, Bools] | None:
        scores = self.run.predictions.scores
        if scores is None or np.isnan(scores[0, row]):
            return None
        return (scores[:, row], np.arange(len(scores)) == self.run.dataset.truth[row])

    def _confidence_of(self, row: int, predicted: int) -> float | None:
        if self.run.predictions.scores is not None:
            return float(self.run.predictions.scores[predicted, row])
        return None if self.run.predictions.confidence is None else float(self.run.predictions.confidence[row])

    def error_measures(self) -> list[ErrorMeasure]:
        measure, truth = self._error_measure("accuracy", "rows"), self.run.dataset.truth
        outputs = (
            truth,
            self.thresholding.predicted(slice(None)),
            *([] if self.thresholding.confidence is None else [np.nan_to_num(self.thresholding.confidence)]),
        )
        return [replace(measure, outputs=(*measure.outputs, *(each[measure.items].astype(float) for each in outputs)))]

    def _score_fields(self) -> list[Field]:
        run, scores = self.run, self.run.predictions.scores
        if scores is None:
            return (
                [] if run.predictions.confidence is None else [number_field("Confidence", run.predictions.confidence)]
            )

        def field(title: str, classes: Ints) -> Field:
            return number_field(title, self.thresholding.scores_of(classes))

        return [
            field("Score of predicted", self.thresholding.predicted(slice(None))),
            field("Score of truth", run.dataset.truth),
        ]

    def _outcome_field(self) -> Field:
        def is_right(rows: Ints) -> Ints:
            right: Ints = (self.run.dataset.truth[rows] == self.thresholding.predicted(rows)).astype(int)
            return right

        return label_field("Outcome", is_right, ("wrong", "correct"))

    def outcome_title(self, row: int) -> str:
        if self.is_unanswered(row) or self.row_score[row]:
            return super().outcome_title(row)
        names, predicted = self.run.dataset.classes, self.thresholding.predicted(np.array([row]))[0]
        title = f"{quoted(names[self.run.dataset.truth[row]])} was taken for {quoted(names[predicted])}"
        # The line below it has both names too.
        return title if len(title) <= _LONGEST_TITLE else super().outcome_title(row)
