"""What is worked out once for a run and its rules, and serves every confidence and IoU threshold after it."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.data.arrays import Bools, Floats, Ints, place_in_run, stable_order
from workbench.data.boxes import Detections, Truths
from workbench.data.caching import cached_property
from workbench.data.options import COCO_CAP, Protocol
from workbench.data.progress import Progress, unwatched
from workbench.metrics.detection.greedy import Offers
from workbench.metrics.detection.overlaps import Overlaps, box_overlaps, check_memory

RANK_BITS = 32
_THE_SAME_UNDER_A_FILTER = (
    "by_class",
    "standings",
    "group",
    "rank_in_group",
    "over_cap",
    "same_class",
    "_classes_agree",
)


def standing(label: Ints, rank: Ints) -> Ints:
    """A detection's class and rank as one number, which sorts by both."""
    return label.astype(np.int64) << RANK_BITS | rank


@dataclass(frozen=True)
class Rules:
    protocol: Protocol = Protocol.COCO
    cap: int | None = COCO_CAP  # on the detections of one image and class
    in_pixels: bool = True

    @property
    def is_coco(self) -> bool:
        return self.protocol is Protocol.COCO


@dataclass(frozen=True, eq=False)
class Scene:
    truths: Truths
    detections: Detections  # by falling score, then image, then file order
    overlaps: Overlaps
    classes: int
    rules: Rules
    # Outside the filter, a box is treated as COCO treats one outside a size band.
    truths_left_out: Bools
    detections_left_out: Bools

    @classmethod
    def of(
        cls,
        truths: Truths,
        detections: Detections,
        classes: int,
        rules: Rules | None = None,
        progress: Progress = unwatched,
    ) -> "Scene":
        rules = rules or Rules()
        ranked = detections.take(stable_order(-detections.score, detections.image))
        found, real = ranked, truths
        if not rules.is_coco:
            # VOC counts the pixels at both ends of a side, and knows no crowds.
            growth = np.array([0, 0, 1, 1]) * rules.in_pixels
            found = replace(ranked, xywh=ranked.xywh + growth)
            real = replace(truths, xywh=truths.xywh + growth, crowd=np.zeros_like(truths.crowd))
        nothing = (np.zeros(len(boxes), dtype=bool) for boxes in (truths, ranked))
        scene = cls(truths, ranked, box_overlaps(found, real, progress), classes, rules, *nothing)
        check_memory(len(scene.overlaps.iou), int(np.count_nonzero(scene._may_match)))
        return scene

    def narrowed(self, truths: Bools, detections: Bools) -> "Scene":
        narrow = replace(
            self,
            truths_left_out=self.truths_left_out | ~truths,
            detections_left_out=self.detections_left_out | ~detections,
        )
        vars(narrow).update({name: getattr(self, name) for name in _THE_SAME_UNDER_A_FILTER})
        return narrow

    @cached_property
    def absorbing(self) -> Bools:
        """The truths that take any number of detections."""
        return self.truths.crowd if self.rules.is_coco else self.truths.crowd | self.truths.difficult

    @cached_property
    def optional(self) -> Bools:
        """The truths that need not be found, and whose detections count neither way."""
        return self.absorbing | self.truths_left_out

    @cached_property
    def by_class(self) -> Ints:
        """The detections in order of class, each class by rank."""
        return stable_order(self.detections.label)

    @cached_property
    def standings(self) -> Ints:
        """Those of the detections `by_class`, which therefore rise."""
        return standing(self.detections.label[self.by_class], self.by_class)

    @cached_property
    def group(self) -> Ints:
        """Detections compete within one image and class."""
        return self.detections.image.astype(np.int64) * self.classes + self.detections.label

    @cached_property
    def rank_in_group(self) -> Ints:
        order = stable_order(self.group)
        rank = np.empty(len(order), dtype=np.int64)
        rank[order] = place_in_run(self.group[order])
        return rank

    @cached_property
    def over_cap(self) -> Bools:
        if self.rules.cap is None or not self.rules.is_coco:
            return np.zeros(len(self.detections), dtype=bool)
        return self.rank_in_group >= self.rules.cap

    @cached_property
    def same_class(self) -> Overlaps:
        return self.overlaps.where(self._may_match)

    @cached_property
    def _may_match(self) -> Bools:
        return self._classes_agree & ~self.over_cap[self.overlaps.detection]

    @cached_property
    def offers(self) -> Offers:
        return Offers.plain(self.same_class, self.optional, self.group)

    @cached_property
    def other_class(self) -> Overlaps:
        """Pairs across classes, with objects that must be found."""
        return self.overlaps.where(~self._classes_agree & ~self.optional[self.overlaps.truth])

    @cached_property
    def nearest_own(self) -> "Nearest":
        """Each detection's best overlap with an object of its class that must be found."""
        pairs = self.same_class
        return Nearest.of(pairs.where(~self.optional[pairs.truth]), len(self.detections))

    @cached_property
    def nearest_other(self) -> "Nearest":
        return Nearest.of(self.other_class, len(self.detections))

    @cached_property
    def _classes_agree(self) -> Bools:
        agree: Bools = self.detections.label[self.overlaps.detection] == self.truths.label[self.overlaps.truth]
        return agree

    @cached_property
    def support(self) -> Ints:
        """The objects to be found in each class."""
        return np.bincount(self.truths.label[~self.optional], minlength=self.classes)

    @cached_property
    def _rising_scores(self) -> Floats:
        return self.detections.score[::-1].copy()

    def shown_at(self, confidence: float) -> int:
        """How many detections, from the top, reach the confidence."""
        return len(self.detections) - int(np.searchsorted(self._rising_scores, confidence))


@dataclass(frozen=True, eq=False)
class Nearest:
    """For each detection, the truth of highest IoU (of equals, the first), or -1 with an IoU of 0."""

    truth: Ints
    iou: Floats

    @classmethod
    def of(cls, pairs: Overlaps, detections: int) -> "Nearest":
        iou = np.zeros(detections)
        np.maximum.at(iou, pairs.detection, pairs.iou)
        best = pairs.where(pairs.iou == iou[pairs.detection])
        truth = np.full(detections, np.iinfo(np.int32).max, dtype=np.int32)
        np.minimum.at(truth, best.detection, best.truth)
        return cls(np.where(iou > 0, truth, -1), iou)
