"""COCO's twelve numbers, from one pass of the matcher for all IoU thresholds and size bands."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from workbench.metrics.class_scores import mean_of_defined
from workbench.metrics.detection.average_precision import precision_on_grid
from workbench.metrics.detection.candidates import CandidatePairs
from workbench.metrics.detection.greedy import Offers
from workbench.metrics.detection.protocols import COCO, COCO_IOU_GRID, Protocol
from workbench.metrics.registry import Values
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.caching import cached_property
from workbench.utils.parallel import in_parallel, side_by_side

IOU_GRID = np.array(COCO_IOU_GRID)
SIZE_BANDS = {"all": (0, 1e10), "small": (0, 32**2), "medium": (32**2, 96**2), "large": (96**2, 1e10)}
RECALL_LIMITS = (1, 10, 100)


@dataclass(frozen=True, eq=False)
class CocoScores:
    """NaN for a class without objects in the band."""

    precision: Floats  # (bands, IoU thresholds, classes)
    recall: Floats  # (bands, IoU thresholds, classes)
    recall_by_cap: Floats  # (caps of 1, 10 and 100, IoU thresholds, classes)

    @cached_property
    def class_ap(self) -> Floats:
        by_class: Floats = self.precision[0].mean(axis=0)
        return by_class

    @cached_property
    def by_class(self) -> dict[str, Floats]:
        """Each of the twelve numbers for each class."""
        bands = list(enumerate(SIZE_BANDS))[1:]
        parts = {
            "ap": self.precision[0],
            "ap50": self.precision[0, :1],
            "ap75": self.precision[0, 5:6],
            **{f"ap_{name}": self.precision[band] for band, name in bands},
            **{f"ar{cap}": recall for cap, recall in zip(RECALL_LIMITS, self.recall_by_cap, strict=True)},
            **{f"ar_{name}": self.recall[band] for band, name in bands},
        }
        return {key: part.mean(axis=0) for key, part in parts.items()}

    @cached_property
    def values(self) -> Values:
        return {key: mean_of_defined(part) for key, part in self.by_class.items()}


def coco_scores(candidates: CandidatePairs) -> CocoScores:
    """Returns AP and AR for each size band, IoU threshold and class, as pycocotools gives them.

    The pairs' protocol must be one that `matches_in_one_pass`.
    """
    steps = len(IOU_GRID)
    wanted = wanted_by_band(candidates)
    (matched, tp), (order, label, area, counts) = side_by_side(
        partial(settle_every_setting, candidates, wanted), partial(_in_order, candidates), len(candidates.over_limit)
    )

    # Only the few detections that ever match differ between thresholds; the rest are counted once a band.
    active = np.flatnonzero((matched != 0)[order])
    active_label, active_rank = label[active], candidates.rank_in_group[order[active]]
    matched, tp = matched[order[active]], tp[order[active]]
    class_start, active_start = (
        np.searchsorted(labels, np.arange(candidates.classes))[active_label] for labels in (label, active_label)
    )
    precision, recall = np.empty((2, len(SIZE_BANDS), steps, candidates.classes))
    recall_by_cap = np.empty((len(RECALL_LIMITS), steps, candidates.classes))

    def score(band: int) -> None:
        support = np.bincount(candidates.truths.label[wanted[band]], minlength=candidates.classes)
        objects = np.where(support > 0, support, np.nan)
        inside = in_size_band(area, list(SIZE_BANDS)[band]) & counts
        counted_unmatched = _count_within_class(inside, active, class_start)
        tp_at, matched_at = ((bits >> (band * steps)).astype(np.int16) for bits in (tp, matched * inside[active]))
        for step in range(steps):
            is_tp = (tp_at & 1 << step) != 0
            change = is_tp.view(np.int8) - ((matched_at & 1 << step) != 0)
            tps = np.flatnonzero(is_tp)
            counted = counted_unmatched[tps] + _count_within_class(change, tps, active_start[tps])
            own = active_label[tps]
            precision[band, step] = precision_on_grid(own, counted, support).mean(axis=1)
            recall[band, step] = np.bincount(own, minlength=candidates.classes) / objects
            for index, cap in enumerate(RECALL_LIMITS if band == 0 else ()):
                recall_by_cap[index, step] = np.bincount(own, active_rank[tps] < cap, candidates.classes) / objects

    in_parallel(score, range(len(SIZE_BANDS)), len(order))
    return CocoScores(precision, recall, recall_by_cap)


def _in_order(candidates: CandidatePairs) -> tuple[Ints, Ints, Floats, Bools]:
    """The detections under the cap by class and rank, with their labels, their areas, and which pass the filter."""
    order = candidates.by_class.compress(~candidates.over_limit[candidates.by_class])
    return (
        order,
        candidates.detections.label[order],
        candidates.detections.area[order],
        ~candidates.never_false[order],
    )


def wanted_by_band(candidates: CandidatePairs) -> list[Bools]:
    return [in_size_band(candidates.truths.area, band) & ~candidates.ignore for band in SIZE_BANDS]


def settle_every_setting(candidates: CandidatePairs, wanted: list[Bools]) -> tuple[Ints, Ints]:
    """For each detection, as bits: the settings in which it matched, and those in which that is a hit."""
    steps = len(IOU_GRID)
    pairs = candidates.same_class.where(candidates.same_class.iou >= IOU_GRID[0])
    passed = (1 << (IOU_GRID[:, None] <= pairs.iou).sum(axis=0, dtype=np.int8).astype(np.int64)) - 1
    eligible = passed * sum(1 << (band * steps) for band in range(len(wanted)))
    ignored = np.zeros(len(candidates.truths), dtype=np.int64)
    for band, is_wanted in enumerate(wanted):
        ignored[~is_wanted] |= ((1 << steps) - 1) << (band * steps)
    taken, settings = Offers.of(pairs, eligible, ignored, candidates.group).accepted(candidates.crowd)
    matched, tp = np.zeros((2, len(candidates.detections)), dtype=np.int64)
    # A detection matches once in a setting, so adding its bits joins them.
    np.add.at(matched, taken.detection, settings)
    np.add.at(tp, taken.detection, settings & ~ignored[taken.truth])
    return matched, tp


def _count_within_class(amounts: Bools | Ints, at: Ints, class_start: Ints) -> Ints:
    """The sum of the amounts from each position's class start up to and including the position."""
    running = np.zeros(len(amounts) + 1, dtype=np.int32)
    np.cumsum(amounts, out=running[1:])
    counts: Ints = running[at + 1] - running[class_start]
    return counts


def in_size_band(area: Floats, band: str) -> Bools:
    low, high = SIZE_BANDS[band]
    return (area >= low) & (area <= high)


def matches_in_one_pass(protocol: Protocol) -> bool:
    """Returns whether the protocol has COCO's matcher, IoU grid, interpolation and size bands."""
    rules = (protocol.matcher, protocol.iou_grid, protocol.interpolation, protocol.has_size_bands)
    return rules == (COCO.matcher, COCO.iou_grid, COCO.interpolation, COCO.has_size_bands)


def in_band(candidates: CandidatePairs, band: str) -> CandidatePairs:
    """Returns the pairs with only the objects and detections of that size band counting."""
    if band == "all":
        return candidates
    return candidates.subset(in_size_band(candidates.truths.area, band), in_size_band(candidates.detections.area, band))
