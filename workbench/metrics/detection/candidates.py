"""The pairs of a detection and an object that could match. They serve every confidence and IoU threshold."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.core.detection import Detections, FederatedLabels, Truths
from workbench.core.geometry import Geometry
from workbench.metrics.detection.greedy import Offers
from workbench.metrics.detection.overlaps import NO_OVERLAPS, Overlaps, check_memory, find_overlaps, fits_in_memory
from workbench.metrics.detection.protocols import COCO, Crowds, LimitScope, Matcher, Protocol
from workbench.utils.arrays import Bools, Floats, Ints, place_in_run, stable_order
from workbench.utils.caching import cached_property
from workbench.utils.progress import Progress, no_progress

RANK_BITS = 32
_PAIRS_SAMPLED = 2_000_000
_SURELY = 0.95  # of a sample's estimate. Nearer to the limit than that, the pairs themselves are counted
_RULES_OF_OVERLAP = ("pixel_offset", "measures_as_ultralytics", "drops_repeats", "needs_empty_poses")
_THE_SAME_UNDER_A_FILTER = (
    "by_class",
    "sort_keys",
    "group",
    "rank_in_group",
    "over_limit",
    "same_class",
    "unchecked",
    "_classes_agree",
    "nearest_own",
    "nearest_other",
)


def sort_key(label: Ints, rank: Ints) -> Ints:
    """A detection's class and rank as one number, which sorts by both."""
    return label.astype(np.int64) << RANK_BITS | rank


@dataclass(frozen=True, eq=False)
class CandidatePairs:
    truths: Truths
    detections: Detections  # by falling score, then image, then file order
    detection_ids: Ints  # each one's place in the predictions
    overlaps: Overlaps
    classes: int
    protocol: Protocol
    # Outside the filter, a box is treated as COCO treats one outside a size band.
    truths_left_out: Bools
    detections_left_out: Bools
    dropped: Bools | None = None  # detections that can match nothing, like those over the limit
    federated: FederatedLabels | None = None

    @classmethod
    def of(
        cls,
        truths: Truths,
        detections: Detections,
        classes: int,
        protocol: Protocol = COCO,
        progress: Progress = no_progress,
        federated: FederatedLabels | None = None,
    ) -> "CandidatePairs":
        """Ranks the detections and measures their overlaps. Raises `InputError` if too many pairs overlap."""
        order = stable_order(-detections.score, detections.image)
        ranked = detections.take(order)
        none_left_out = np.zeros(len(truths), dtype=bool), np.zeros(len(ranked), dtype=bool)
        unmeasured = cls(truths, ranked, order, NO_OVERLAPS, classes, protocol, *none_left_out, federated=federated)
        unmeasured._check_a_sample()
        candidates = replace(unmeasured, overlaps=_overlaps_under(protocol, truths, ranked, progress))
        check_memory(len(candidates.overlaps.iou), int(np.count_nonzero(candidates._may_match)))
        return candidates

    def _check_a_sample(self) -> None:
        """Raises `InputError` at once where a sample of the detections shows that far too many pairs overlap."""
        pairs = int(
            np.bincount(self.truths.image, minlength=self.detections.image.max(initial=0) + 1)[
                self.detections.image
            ].sum()
        )
        if fits_in_memory(pairs, pairs):
            return
        step = max(pairs // _PAIRS_SAMPLED, 1)
        sample = np.sort(np.random.default_rng(0).permutation(len(self.detections))[::step])
        overlaps = _overlaps_under(self.protocol, self.truths, self.detections.take(sample), no_progress)
        detection = sample[overlaps.detection]
        may_match = (self.detections.label[detection] == self.truths.label[overlaps.truth]) & ~self.over_limit[
            detection
        ]
        scale = _SURELY * len(self.detections) / len(sample)
        check_memory(int(scale * len(detection)), int(scale * np.count_nonzero(may_match)))

    def under(self, protocol: Protocol, progress: Progress = no_progress) -> "CandidatePairs":
        """Returns the same detections and filter under another protocol. They are measured again only if need be."""
        crowds_agree = protocol.crowds is self.protocol.crowds or not self.truths.crowd.any()
        if crowds_agree and all(getattr(protocol, rule) == getattr(self.protocol, rule) for rule in _RULES_OF_OVERLAP):
            return replace(self, protocol=protocol)
        return replace(
            self, protocol=protocol, overlaps=_overlaps_under(protocol, self.truths, self.detections, progress)
        )

    def subset(self, truths: Bools, detections: Bools) -> "CandidatePairs":
        """Returns the pairs with only these objects and detections counting. The rest are ignored, not removed."""
        narrow = replace(
            self,
            truths_left_out=self.truths_left_out | ~truths,
            detections_left_out=self.detections_left_out | ~detections,
        )
        vars(narrow).update({name: getattr(self, name) for name in _THE_SAME_UNDER_A_FILTER})
        return narrow

    def without(self, detections: Bools) -> "CandidatePairs":
        """Returns the pairs as if those detections had never been made, though they keep their ranks."""
        dropped = detections if self.dropped is None else self.dropped | detections
        return replace(self, dropped=dropped, detections_left_out=self.detections_left_out | dropped)

    @cached_property
    def crowd(self) -> Bools:
        """The truths that take any number of detections."""
        crowd = self.truths.crowd & (self.protocol.crowds is not Crowds.ORDINARY)
        return crowd | self.truths.difficult if self.protocol.ignores_difficult else crowd

    @cached_property
    def ignore(self) -> Bools:
        """The truths that need not be found, and whose detections count neither way."""
        return self._optional | self.truths_left_out

    @cached_property
    def _optional(self) -> Bools:
        """Those to `ignore` under any filter."""
        ignore = self.crowd.copy()
        if not self.protocol.needs_empty_poses:
            ignore |= self.truths.geometry.unlabelled
        return ignore | self.truths.repeats if self.protocol.drops_repeats else ignore

    @cached_property
    def unchecked(self) -> Bools:
        """The detections of a class that their image was not fully checked for, if the protocol minds that."""
        if self.federated is None or not self.protocol.is_federated:
            return np.zeros(len(self.detections), dtype=bool)
        return self.federated.unchecked(self.truths, self.detections, self.classes)

    @cached_property
    def never_false(self) -> Bools:
        """The detections that are ignored if they match nothing."""
        return self.detections_left_out | self.unchecked

    @cached_property
    def by_class(self) -> Ints:
        """The detections in order of class, each class by rank."""
        return stable_order(self.detections.label)

    @cached_property
    def sort_keys(self) -> Ints:
        """Those of the detections `by_class`, which therefore rise."""
        return sort_key(self.detections.label[self.by_class], self.by_class)

    @cached_property
    def group(self) -> Ints:
        """Detections compete within one image and class."""
        return self.detections.image.astype(np.int64) * self.classes + self.detections.label

    @cached_property
    def rank_in_group(self) -> Ints:
        """Each detection's rank, from 0, in its image and class."""
        return self._rank_within(self.group)

    def _rank_within(self, group: Ints) -> Ints:
        if self.dropped is not None:
            group = np.where(self.dropped, group.max(initial=0) + 1, group)
        order = stable_order(group)
        rank = np.empty(len(order), dtype=np.int64)
        rank[order] = place_in_run(group[order])
        return rank

    @cached_property
    def over_limit(self) -> Bools:
        """The detections that the protocol's `max_detections` cuts, and those that are `dropped`."""
        cut = np.zeros(len(self.detections), dtype=bool) if self.dropped is None else self.dropped
        if self.protocol.max_detections is None:
            return cut
        is_by_image = self.protocol.limit_scope is LimitScope.IMAGE
        rank = self._rank_within(self.detections.image) if is_by_image else self.rank_in_group
        return cut | (rank >= self.protocol.max_detections)

    @cached_property
    def same_class(self) -> Overlaps:
        return self.overlaps.where(self._may_match)

    @cached_property
    def _may_match(self) -> Bools:
        return self._classes_agree & ~self.over_limit[self.overlaps.detection]

    @cached_property
    def offers(self) -> Offers:
        first_wins = self.protocol.matcher is Matcher.FIRST_BEST_FREE
        return Offers.plain(self.same_class, self.ignore, self.group, first_wins=first_wins)

    @cached_property
    def other_class(self) -> Overlaps:
        """Pairs across classes, with objects that must be found."""
        return self.overlaps.where(~self._classes_agree & ~self.ignore[self.overlaps.truth])

    @cached_property
    def nearest_own(self) -> "Nearest":
        """Each detection's best overlap with an object of its class that must be found.

        Objects outside the filter count here, since a filter must not change why a box is wrong.
        """
        pairs = self.same_class
        return Nearest.of(pairs.where(~self._optional[pairs.truth]), len(self.detections))

    @cached_property
    def nearest_other(self) -> "Nearest":
        """The same among the objects of other classes."""
        if self.truths_left_out.any():
            pairs = self.overlaps.where(~self._classes_agree & ~self._optional[self.overlaps.truth])
            return Nearest.of(pairs, len(self.detections))
        return Nearest.of(self.other_class, len(self.detections))

    @cached_property
    def _classes_agree(self) -> Bools:
        agree: Bools = self.detections.label[self.overlaps.detection] == self.truths.label[self.overlaps.truth]
        return agree

    @cached_property
    def support(self) -> Ints:
        """The objects to be found in each class."""
        return np.bincount(self.truths.label[~self.ignore], minlength=self.classes)

    @cached_property
    def _rising_scores(self) -> Floats:
        return self.detections.score[::-1].copy()

    def shown_at(self, confidence: float) -> int:
        """How many detections, from the top, reach the confidence."""
        return len(self.detections) - int(np.searchsorted(self._rising_scores, confidence))


def _overlaps_under(protocol: Protocol, truths: Truths, detections: Detections, progress: Progress) -> Overlaps:
    def measured(geometry: Geometry) -> Geometry:
        return (
            geometry.as_in_ultralytics() if protocol.measures_as_ultralytics else geometry.padded(protocol.pixel_offset)
        )

    overlaps = find_overlaps(
        replace(detections, geometry=measured(detections.geometry)),
        replace(truths, geometry=measured(truths.geometry)),
        truths.crowd & (protocol.crowds is Crowds.OVERLAP),
        progress,
    )
    matches_nothing = truths.crowd & (protocol.crowds is Crowds.REMOVED)
    if protocol.drops_repeats:
        matches_nothing |= truths.repeats
    if protocol.needs_empty_poses:
        matches_nothing |= truths.geometry.unlabelled
    return overlaps.where(~matches_nothing[overlaps.truth]) if matches_nothing.any() else overlaps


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
