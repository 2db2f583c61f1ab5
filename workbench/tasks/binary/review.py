"""Reviewing the labels of a binary model."""

import numpy as np

from workbench.core.runs import BinaryRun
from workbench.evaluation.classifiers.review import ClassifierReview
from workbench.evaluation.results.part import Sibling
from workbench.metrics.probability import sigmoid
from workbench.tasks.binary.calibration import BinaryCalibration
from workbench.tasks.binary.thresholding import BinaryThresholding
from workbench.utils.arrays import Floats, Ints


class BinaryReview(ClassifierReview):
    run: BinaryRun
    thresholding = Sibling[BinaryThresholding]()
    calibration = Sibling[BinaryCalibration]()

    def _belief(self, rows: Ints, classes: Ints) -> Floats:
        score = self.run.predictions.score
        if self.calibration.data:
            for_positive = self.calibration.data.probability[rows]
        elif score is not None:
            for_positive = sigmoid((score[rows] - self.thresholding.default[0]) / (score.std() or 1))
        else:
            for_positive = self.thresholding.predicted(rows).astype(float)
        return np.where(classes == 1, for_positive, 1 - for_positive)

    def _best_other_class(self) -> Ints:
        return 1 - self.run.dataset.truth
