"""The rows of a binary model."""

import numpy as np

from workbench.core.runs import BinaryRun
from workbench.evaluation.classifiers.rows import ClassifierRows
from workbench.evaluation.results.class_data import OUTCOMES
from workbench.evaluation.results.error_measures import ErrorMeasure
from workbench.evaluation.results.listing import Field, label_field, number_field
from workbench.evaluation.results.part import Sibling
from workbench.evaluation.selection import Cell, Selection
from workbench.metrics.probability import sigmoid
from workbench.tasks.binary.calibration import BinaryCalibration
from workbench.tasks.binary.classes import BinaryClasses
from workbench.tasks.binary.thresholding import SCORE_NAMES, BinaryThresholding
from workbench.utils.arrays import Bools, Floats
from workbench.utils.caching import stage_property


class BinaryRows(ClassifierRows):
    run: BinaryRun
    thresholding = Sibling[BinaryThresholding]()
    calibration = Sibling[BinaryCalibration]()
    classes = Sibling[BinaryClasses]()

    @stage_property
    def row_loss(self) -> Floats:
        if self.run.predictions.score is None:
            return 1.0 - self.row_score
        if self.run.predictions.unscored is not None:
            return self._loss_with_unscored_rows()
        if losses := self.calibration.losses():
            return losses["log_loss"].astype(np.float32)
        margin = self.run.predictions.score - self.thresholding.default[0]
        return np.where(self.run.dataset.truth == 1, -margin, margin)

    def answer_confidence(self) -> Floats | None:
        """It is the distance from the threshold. For probabilities that is the ratio of their odds, as a share."""
        if (score := self.run.predictions.score) is None:
            return None
        if not self.thresholding.scores_are_probabilities or not 0 < self.thresholding.threshold < 1:
            return np.asarray(np.abs(score - self.thresholding.threshold))
        if self.thresholding.threshold != 0.5:
            score = (
                score
                * (1 - self.thresholding.threshold)
                / (score * (1 - self.thresholding.threshold) + (1 - score) * self.thresholding.threshold)
            )
        return np.asarray(np.maximum(score, 1 - score))

    def unsure_scores(self, confidence: float) -> tuple[float, float]:
        threshold = self.thresholding.threshold
        if not self.thresholding.scores_are_probabilities or not 0 < threshold < 1:
            return threshold - confidence, threshold + confidence
        low, high = (
            threshold * share / (threshold * share + (1 - threshold) * (1 - share))
            for share in (1 - confidence, confidence)
        )
        return low, high

    def name_of(self, selection: Selection) -> str:
        name = super().name_of(selection)
        if isinstance(selection, Cell):
            truth, predicted = self.classes.confusion.place(selection)
            return f"{OUTCOMES[2 * truth + predicted].capitalize()}s: {name}"
        return name

    def outcome_title(self, row: int) -> str:
        outcome = OUTCOMES[2 * self.run.dataset.truth[row] + self.thresholding.predicted(np.array([row]))[0]]
        return f"Unanswered, so a {outcome}" if self.is_unanswered(row) else outcome.capitalize()

    def error_measures(self) -> list[ErrorMeasure]:
        """Each class is searched apart, so that a slice is not called weak merely for having more positives."""
        is_positive = self.run.dataset.truth == 1
        return [
            self._error_measure("recall", "positives", is_positive),
            self._error_measure("specificity", "negatives", ~is_positive),
        ]

    def row_class_scores(self, row: int) -> tuple[Floats, Bools] | None:
        if (probability := self._probability_of(row)) is None:
            return None
        return np.array([1 - probability, probability]), np.arange(2) == self.run.dataset.truth[row]

    def _probability_of(self, row: int) -> float | None:
        score = self.run.predictions.score
        if score is None or self.calibration.data is None or np.isnan(score[row]):
            return None
        return float(score[row] if self.thresholding.scores_are_probabilities else sigmoid(score[row]))

    def _confidence_of(self, row: int, predicted: int) -> float | None:
        probability = self._probability_of(row)
        return None if probability is None else abs(1 - predicted - probability)

    def _score_fields(self) -> list[Field]:
        return (
            []
            if self.run.predictions.score is None
            else [number_field(SCORE_NAMES[self.run.predictions.score_kind], self.run.predictions.score)]
        )

    def _outcome_field(self) -> Field:
        return label_field(
            "Outcome", lambda rows: 2 * self.run.dataset.truth[rows] + self.thresholding.predicted(rows), OUTCOMES
        )
