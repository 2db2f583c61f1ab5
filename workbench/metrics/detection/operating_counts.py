"""The counts at one operating point: a confidence and an IoU threshold."""

from dataclasses import dataclass

import numpy as np

from workbench.metrics.confusion import ClassCounts, confusion_matrix
from workbench.metrics.detection.candidates import CandidatePairs
from workbench.metrics.detection.greedy import Offers
from workbench.metrics.detection.matching import HIGHEST_IOU, Matching
from workbench.metrics.detection.overlaps import Overlaps
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.caching import cached_property


def cross_class_pairs(candidates: CandidatePairs, matching: Matching) -> Overlaps:
    """False positives that overlap an object of another class well enough to be a confusion."""
    pairs = candidates.other_class.where(candidates.other_class.iou >= min(matching.threshold, HIGHEST_IOU))
    return pairs.where(matching.fp[pairs.detection])


@dataclass(frozen=True, eq=False)
class OperatingCounts:
    """Arrays over detections cover only the `shown` ones. The class after the last is the background."""

    candidates: CandidatePairs
    matching: Matching
    cross_class: Overlaps
    shown: int
    class_thresholds: Floats | None = None  # if set, some of the shown ones are under that of their class

    @cached_property
    def above_threshold(self) -> Bools:
        """Whether each detection reaches its confidence; one more entry, which does not, stands for none."""
        detected, above_threshold = (
            self.candidates.detections,
            np.zeros(len(self.candidates.detections) + 1, dtype=bool),
        )
        top, own = slice(self.shown), self.class_thresholds
        above_threshold[top] = True if own is None else detected.score[top] >= own[detected.label[top]]
        return above_threshold

    @cached_property
    def tp(self) -> Bools:
        return self.matching.tp[: self.shown] & self.above_threshold[: self.shown]

    @cached_property
    def fp(self) -> Bools:
        return ~(self.tp | self.matching.ignored[: self.shown]) & self.above_threshold[: self.shown]

    @cached_property
    def missed(self) -> Bools:
        return ~self.above_threshold[self.matching.finder] & ~self.candidates.ignore

    @cached_property
    def counts(self) -> ClassCounts:
        label, classes = self.candidates.detections.label[: self.shown], self.candidates.classes
        tps = np.bincount(label.compress(self.tp), minlength=classes)
        return ClassCounts(tps, tps + np.bincount(label.compress(self.fp), minlength=classes), self.candidates.support)

    @cached_property
    def confusions(self) -> Overlaps:
        """Only the leftovers pair up across classes, so the matrix's diagonal is the true positives."""
        candidates = self.candidates
        open_pairs = self.cross_class.where(
            self.above_threshold[self.cross_class.detection] & self.missed[self.cross_class.truth]
        )
        return Offers.plain(open_pairs, candidates.ignore, candidates.detections.image).accepted(candidates.crowd)[0]

    @cached_property
    def true_class(self) -> Ints:
        """The matrix row of each detection, or -1 if it is ignored."""
        rows = np.where(self.tp, self.candidates.detections.label[: self.shown], -1)
        rows[self.fp] = self.candidates.classes
        rows[self.confusions.detection] = self.candidates.truths.label[self.confusions.truth]
        return rows

    @cached_property
    def unpaired(self) -> Bools:
        """The objects that nothing was predicted for: the matrix's background column."""
        alone = self.missed.copy()
        alone[self.confusions.truth] = False
        return alone

    @cached_property
    def matrix(self) -> Ints:
        candidates, size = self.candidates, self.candidates.classes + 1
        truth, predicted = candidates.truths.label, candidates.detections.label
        matrix = confusion_matrix(truth[self.confusions.truth], predicted[self.confusions.detection], size)
        np.fill_diagonal(matrix[:-1, :-1], self.counts.tp)
        matrix[-1, :-1] = self.counts.predicted - matrix[:-1, :-1].sum(axis=0)
        matrix[:, -1] = np.bincount(self.candidates.truths.label[self.unpaired], minlength=size)
        return matrix
