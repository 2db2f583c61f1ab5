"""Reviewing the labels of a multiclass model."""

import numpy as np

from workbench.core.merges import Merges
from workbench.core.predictions import NO_ANSWER
from workbench.core.runs import MulticlassRun, Run
from workbench.evaluation.classifiers.review import ClassifierReview
from workbench.evaluation.results.part import Sibling
from workbench.tasks.multiclass.classes import MulticlassClasses
from workbench.tasks.multiclass.merging import merge_classes
from workbench.tasks.multiclass.thresholding import MulticlassThresholding
from workbench.utils.arrays import Floats, Ints


class MulticlassReview(ClassifierReview):
    run: MulticlassRun
    thresholding = Sibling[MulticlassThresholding]()
    classes = Sibling[MulticlassClasses]()

    def _belief(self, rows: Ints, classes: Ints) -> Floats:
        scores, confidence = self.run.predictions.scores, self.run.predictions.confidence
        if scores is None:
            return np.where(
                self.thresholding.labels[rows] == classes,
                1.0 if confidence is None else confidence[rows].clip(1e-9, 1),
                0,
            )
        low, high = (0, 1) if self.thresholding.scores_are_probabilities else (scores.min(), scores.max())
        share: Floats = (scores[classes, rows] - low) / (high - low or 1)
        return share

    def _best_other_class(self) -> Ints:
        labels = np.where(
            self.thresholding.labels < len(self.classes.names), self.thresholding.labels, self.run.dataset.truth
        )
        if self.run.predictions.scores is None:
            return labels
        top = self.run.predictions.on_all_rows(self.scored.thresholding.top[0], NO_ANSWER)
        return np.where(top == NO_ANSWER, labels, top)

    def merged(self, run: MulticlassRun, merges: Merges) -> Run:
        return merge_classes(run, merges)
