"""AP when each image counts some number of times. The matches stay, since they never cross images."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from workbench.metrics.bootstrap import Resampler
from workbench.metrics.class_scores import mean_of_defined
from workbench.metrics.detection.average_precision import RECALL_GRIDS
from workbench.metrics.detection.candidates import CandidatePairs
from workbench.metrics.detection.coco import (
    IOU_GRID,
    SIZE_BANDS,
    in_band,
    in_size_band,
    matches_in_one_pass,
    settle_every_setting,
    wanted_by_band,
)
from workbench.metrics.detection.matching import match
from workbench.metrics.detection.protocol_scores import by_frequency
from workbench.metrics.scores import envelope
from workbench.utils.arrays import Bools, Floats, Ints, run_starts

# As a share of a class's standard error. It is set so that AP's intervals hold in tests/evaluation/coverage.py.
_OPTIMISM = 0.4


class RankedMatches:
    """One size band at several IoU thresholds.

    The detections stand in order of class and rank. Those `inside` are false positives wherever they match
    nothing; `matched` and `tp` hold, as bits, the thresholds at which each matches and at which that is a hit.
    Few detections match, so only the matches are listed: curve after curve, with a curve for each threshold and class.
    """

    def __init__(
        self, candidates: CandidatePairs, order: Ints, inside: Bools, matched: Ints, tp: Ints, wanted: Bools, steps: int
    ) -> None:
        self._protocol, self._shape = candidates.protocol, (steps, candidates.classes)
        self._object_label, self._object_image = candidates.truths.label[wanted], candidates.truths.image[wanted]
        label, image = candidates.detections.label[order], candidates.detections.image[order].astype(np.intp)
        counting = tp | np.where(inside, matched, 0)
        places = [np.flatnonzero(counting & (1 << step)) for step in range(steps)]
        place, step = np.concatenate(places), np.repeat(np.arange(steps), list(map(len, places)))
        self._curve, self._image = step * candidates.classes + label[place], image[place]
        self._is_hit, self._is_inside = (tp[place] >> step) & 1 == 1, inside[place]
        self._inside_image = image[inside]
        inside_before = np.r_[0, np.cumsum(inside)]
        self._inside_before_class = inside_before[np.searchsorted(label, np.arange(candidates.classes))]
        self._inside_through = inside_before[place + 1]

    def class_ap(self, times: Floats) -> Floats:
        """Returns the APs by threshold and class, from how many times each image counts. It is NaN without objects."""
        steps, classes = self._shape
        support = np.bincount(self._object_label, times[self._object_image], classes)
        curve, gained, detected, false = self._hits(times.astype(np.intp))  # whole numbers add up faster
        # Each curve is lifted above all that follow it, so one running maximum makes every envelope.
        lift = 2.0 * (steps * classes - curve)
        peaks = envelope(detected / (detected + false) + lift) - lift
        objects = np.tile(support, steps)[curve]
        if self._protocol.interpolation in RECALL_GRIDS:
            grid, weights = RECALL_GRIDS[self._protocol.interpolation]
            reached = (np.r_[0, np.cumsum(weights)] / weights.sum())[_points_reached(detected / objects, grid)]
            widths = np.where(run_starts(curve), reached, np.diff(reached, prepend=0))
        else:
            widths = gained / objects
        areas = np.bincount(curve, peaks * widths, steps * classes).reshape(self._shape)
        return np.where(support > 0, areas, np.nan)

    def _hits(self, times: Ints) -> tuple[Ints, Ints, Ints, Ints]:
        """Returns for each hit that counts: its curve, how often it counts, and the true and false positives so far."""
        steps, classes = self._shape
        drawn = np.flatnonzero((times > 0)[self._image])
        curve, own, is_hit = self._curve[drawn], times[self._image[drawn]], self._is_hit[drawn]
        starts, hits = np.searchsorted(curve, np.arange(steps * classes)), np.flatnonzero(is_hit)
        curve = curve[hits]
        detected, matched = _running_sums(own * is_hit), _running_sums(own * self._is_inside[drawn])
        inside = _running_sums(times[self._inside_image])
        # The false positives are the detections inside the band that match nothing.
        before = np.tile(inside[self._inside_before_class], steps) - matched[starts]
        false = inside[self._inside_through[drawn[hits]]] - matched[1:][hits] - before[curve]
        return curve, own[hits], detected[1:][hits] - detected[starts][curve], false


def _running_sums(amounts: Ints) -> Ints:
    """Returns the sum before each place, and then the total."""
    sums = np.zeros(len(amounts) + 1, dtype=amounts.dtype)
    np.cumsum(amounts, out=sums[1:])
    return sums


def _points_reached(recall: Floats, grid: Floats) -> Ints:
    """Returns how many points of an even grid each recall reaches. This is quicker than a search."""
    nearest = (recall * (len(grid) - 1) + 0.5).astype(np.intp)
    points: Ints = nearest + (grid[nearest] <= recall)
    return points


def _matches_by_band(candidates: CandidatePairs, names: Sequence[str]) -> dict[str, RankedMatches]:
    steps, wanted = len(IOU_GRID), wanted_by_band(candidates)
    order = candidates.by_class[~candidates.over_limit[candidates.by_class]]
    settled = [bits[order] for bits in settle_every_setting(candidates, wanted)]
    bands = {}
    for name in names:
        band = list(SIZE_BANDS).index(name)
        inside = (in_size_band(candidates.detections.area, name) & ~candidates.never_false)[order]
        matched, tp = ((bits >> (band * steps)) & ((1 << steps) - 1) for bits in settled)
        bands[name] = RankedMatches(candidates, order, inside, matched, tp, wanted[band], steps)
    return bands


def _matches_at(candidates: CandidatePairs, thresholds: Sequence[float]) -> RankedMatches:
    order = candidates.by_class
    matched, tp = np.zeros((2, len(order)), dtype=np.int64)
    for step, threshold in enumerate(thresholds):
        matching = match(candidates, threshold)
        matched |= (~matching.fp[order]).astype(np.int64) << step
        tp |= matching.tp[order].astype(np.int64) << step
    return RankedMatches(
        candidates, order, ~candidates.never_false[order], matched, tp, ~candidates.ignore, len(thresholds)
    )


def ap_resampler(candidates: CandidatePairs, iou: float, band: str | None = None) -> Resampler:
    """Returns a resampler over images for the protocol's APs, with each class's AP under "classes".

    Given a size `band`, it gives only that band's APs.
    """
    protocol = candidates.protocol
    averaged = protocol.iou_grid or (iou,)
    thresholds = tuple(dict.fromkeys((*averaged, 0.5, 0.75)))
    names = [band] if band else list(SIZE_BANDS) if protocol.has_size_bands else ["all"]
    if matches_in_one_pass(protocol):
        bands = _matches_by_band(candidates, names)
    else:
        bands = {name: _matches_at(in_band(candidates, name), thresholds) for name in names}

    def resample(times: Floats) -> dict[str, Any]:
        areas = {name: matches.class_ap(times) for name, matches in bands.items()}
        overall = areas.pop("all", None)
        by_size = {f"ap_{name}": mean_of_defined(area[: len(averaged)]) for name, area in areas.items()}
        if overall is None:
            return by_size
        by_class = overall[: len(averaged)].mean(axis=0)
        parts = {"ap": by_class, "ap50": overall[thresholds.index(0.5)], "ap75": overall[thresholds.index(0.75)]}
        parts |= by_frequency(candidates, by_class)
        return {key: mean_of_defined(part) for key, part in parts.items()} | by_size | {"classes": by_class}

    return resample


def ap_optimism(candidates: CandidatePairs, band: str, ap: float) -> float:
    """Returns how far the mean AP of a size band may lie above its value on unlimited images.

    The envelope keeps the lucky peaks of a class's precision, so AP runs high by a part of the class's standard
    error. Unlike chance, this does not average out over classes, and resampling cannot see it in the rarest ones.
    """
    objects = np.bincount(candidates.truths.label[in_size_band(candidates.truths.area, band) & ~candidates.ignore])
    if not objects.any():
        return 0.0
    return _OPTIMISM * math.sqrt(max(ap * (1 - ap), 0)) * float(np.mean(objects[objects > 0] ** -0.5))
