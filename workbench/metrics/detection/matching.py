"""Which detection takes which truth at one IoU threshold."""

from dataclasses import dataclass

import numpy as np

from workbench.metrics.detection.candidates import RANK_BITS, CandidatePairs, Nearest, sort_key
from workbench.metrics.detection.overlaps import Overlaps
from workbench.metrics.detection.protocols import Matcher
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.caching import cached_property

# As in pycocotools, a threshold of 1 leaves room for rounding.
HIGHEST_IOU = 1 - 1e-10


@dataclass(frozen=True, eq=False)
class Matching:
    """The matching at one IoU threshold, over all scores. No confidence changes it."""

    threshold: float
    tp: Bools  # for each detection
    ignored: Bools  # on an optional truth, outside the filter or over the cap: counted neither way
    partner: Ints  # the truth that the detection took, or -1
    iou: Floats  # with that truth, or else the best with an object of its class
    finder: Ints  # for each truth, the detection that hit it; len(detections) if none did
    fp: Bools
    tp_keys: Ints  # rising
    fp_keys: Ints

    @cached_property
    def fp_counts(self) -> Ints:
        return fp_above(self.tp_keys, self.fp_keys)


def fp_above(tps: Ints, fp: Ints) -> Ints:
    """For each hit, the false positives of its class that outrank it. Both are given as rising standings."""
    label = tps >> RANK_BITS
    class_starts = np.searchsorted(fp, np.arange(label.max(initial=0) + 1) << RANK_BITS)
    counts: Ints = np.searchsorted(fp, tps) - class_starts[label]
    return counts


def match(candidates: CandidatePairs, threshold: float) -> Matching:
    """Matches detections to objects of their class, by the protocol's matcher, over all scores.

    A pair needs an IoU at or above the threshold. Detections choose by falling score. One that takes an ignored
    object, lies outside the filter or is over the protocol's limit is neither a true nor a false positive.
    """
    count, needed = len(candidates.detections), min(threshold, HIGHEST_IOU)
    taken = _MATCHERS[candidates.protocol.matcher](candidates, needed)
    tps = taken.where(~candidates.ignore[taken.truth])

    tp = np.zeros(count, dtype=bool)
    tp[tps.detection] = True
    partner = np.full(count, -1, dtype=np.int32)
    partner[taken.detection] = taken.truth
    iou = candidates.nearest_own.iou.copy()
    iou[taken.detection] = taken.iou
    finder = np.full(len(candidates.truths), count)
    finder[tps.truth] = tps.detection
    ignored = candidates.over_limit | (((partner >= 0) | candidates.never_false) & ~tp)
    fp = ~(tp | ignored)
    tp_keys = np.sort(sort_key(candidates.detections.label[tps.detection], tps.detection))
    fp_keys = candidates.sort_keys.compress(fp[candidates.by_class])
    return Matching(threshold, tp, ignored, partner, iou, finder, fp, tp_keys, fp_keys)


def _best_free(candidates: CandidatePairs, needed: float) -> Overlaps:
    return candidates.offers.reaching(needed).accepted(candidates.crowd)[0]


def _best_only(candidates: CandidatePairs, needed: float) -> Overlaps:
    """A detection goes to its best truth, taken or not, and has no second choice."""
    best = Nearest.of(candidates.same_class.where(candidates.same_class.iou >= needed), len(candidates.detections))
    detection = np.flatnonzero(best.truth >= 0)
    pairs = Overlaps(detection, best.truth[detection], best.iou[detection])
    is_first = np.zeros(len(detection), dtype=bool)
    is_first[np.unique(pairs.truth, return_index=True)[1]] = True
    return pairs.where(is_first | candidates.crowd[pairs.truth])


_MATCHERS = {Matcher.BEST_FREE: _best_free, Matcher.FIRST_BEST_FREE: _best_free, Matcher.BEST_ONLY: _best_only}
