"""The probabilities of a binary model."""

from dataclasses import replace

import numpy as np

from workbench.core.options import ScoreKind
from workbench.core.recalibration import Recalibration
from workbench.core.runs import BinaryRun
from workbench.evaluation.classifiers.calibration import ClassifierCalibration
from workbench.evaluation.results.part import Sibling
from workbench.metrics.calibration import CalibrationData
from workbench.metrics.probability import binary_losses, sigmoid
from workbench.metrics.recalibration import fit_logistic, recalibrated
from workbench.tasks.binary.thresholding import BinaryThresholding
from workbench.utils.arrays import Floats
from workbench.utils.caching import stage, stage_property


class BinaryCalibration(ClassifierCalibration):
    run: BinaryRun
    thresholding = Sibling[BinaryThresholding]()

    @property
    def data(self) -> CalibrationData | None:
        return self.scored._data

    @stage_property
    def _data(self) -> CalibrationData | None:
        run = self.run
        if run.predictions.score is None or run.predictions.score_kind is ScoreKind.RAW:
            return None
        probability = (
            run.predictions.score if self.thresholding.scores_are_probabilities else sigmoid(run.predictions.score)
        )
        dataset = run.dataset
        return CalibrationData(
            f'"{dataset.classes[1]}"', dataset.truth == 1, probability, dataset.weight, dataset.groups
        )

    def losses(self) -> dict[str, Floats]:
        return binary_losses(self.data.outcome, self.data.probability) if self.data else {}

    @property
    def scores_to_recalibrate(self) -> Floats | None:
        return self.run.predictions.score

    @stage(entries=1)
    def fit(self) -> Recalibration:
        dataset, predictions = self.scored.run.dataset, self.scored.run.predictions
        assert predictions.score is not None
        return fit_logistic(dataset.truth == 1, predictions.score, predictions.score_kind, dataset.weight)

    def recalibrated(self, fit: Recalibration) -> BinaryRun:
        own = self.run.predictions
        assert own.score is not None
        score, predicted = recalibrated(own.score, fit), None
        if own.predicted is not None and own.unscored is not None:
            # The file's labels stand only where there is no score to go by.
            predicted = np.where(own.unscored, own.predicted, score >= 0.5)
        predictions = replace(own, score=score, predicted=predicted, score_kind=ScoreKind.PROBABILITY)
        return replace(self.run, predictions=predictions)
