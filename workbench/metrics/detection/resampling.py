"""AP when each image counts some number of times. The matches stay, since they never cross images."""

from collections.abc import Sequence

import numpy as np

from workbench.metrics.bootstrap import Resampler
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


class RankedMatches:
    """One size band at several IoU thresholds.

    The detections stand in order of class and rank. Those `inside` are false positives wherever they match
    nothing; `matched` and `tp` hold, as bits, the thresholds at which each matches and at which that is a hit.
    Few detections match, so only the hits are listed: curve after curve, with a curve for each threshold and class.
    """

    def __init__(
        self, candidates: CandidatePairs, order: Ints, inside: Bools, matched: Ints, tp: Ints, wanted: Bools, steps: int
    ) -> None:
        self._protocol, self._shape = candidates.protocol, (steps, candidates.classes)
        self._object_label, self._object_image = candidates.truths.label[wanted], candidates.truths.image[wanted]
        label, image = candidates.detections.label[order], candidates.detections.image[order].astype(np.intp)
        inside_before = np.r_[0, np.cumsum(inside)]
        self._inside_image = image[inside]
        self._inside_before_class = inside_before[np.searchsorted(label, np.arange(candidates.classes))]
        place, step = _set_bits(tp, steps)
        self._curve, self._image = step * candidates.classes + label[place], image[place]
        self._inside_through = inside_before[place + 1]
        # The detections that count are those inside, but for a few exceptions: hits outside, and ignored ones inside.
        odd_place, odd_step = _set_bits(np.where(inside, matched & ~tp, tp), steps)
        self._odd_image, self._odd_sign = image[odd_place], np.where(inside[odd_place], -1, 1)
        self._odd_through = np.searchsorted(odd_step * len(order) + odd_place, step * len(order) + place, "right")
        odd_curve = odd_step * candidates.classes + label[odd_place]
        self._odd_before_curve = np.searchsorted(odd_curve, np.arange(steps * candidates.classes))

    def objects(self, times: Floats) -> Floats:
        """Returns how many objects of each class count, from how many times each image does."""
        return np.bincount(self._object_label, times[self._object_image], self._shape[1]).astype(float)

    def class_ap(self, times: Floats) -> Floats:
        """Returns the APs by threshold and class, from how many times each image counts. It is NaN without objects."""
        steps, classes = self._shape
        support = self.objects(times)
        curve, gained, detected, counted = self._hits(times.astype(np.int32))  # whole numbers add up faster
        # Each curve is lifted above all that follow it, so one running maximum makes every envelope.
        lift = 2.0 * (steps * classes - curve)
        peaks = envelope(detected / counted + lift) - lift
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
        """Returns for each hit that counts: its curve, how often it counts, and the hits and detections up to it."""
        steps, classes = self._shape
        gained = times.take(self._image)
        drawn = np.flatnonzero(gained > 0)
        curve, gained = self._curve.take(drawn), gained.take(drawn)
        detected, inside = _running_sums(gained), _running_sums(times.take(self._inside_image))
        odd = _running_sums(times.take(self._odd_image) * self._odd_sign)
        counted = inside.take(self._inside_through.take(drawn)) + odd.take(self._odd_through.take(drawn))
        counted_before = np.tile(inside[self._inside_before_class], steps) + odd[self._odd_before_curve]
        detected_before = detected[np.searchsorted(curve, np.arange(steps * classes))]
        return curve, gained, detected[1:] - detected_before.take(curve), counted - counted_before.take(curve)


def _set_bits(values: Ints, steps: int) -> tuple[Ints, Ints]:
    """Returns the place and the number of every bit that is set, in order of number and then of place."""
    some = np.flatnonzero(values)
    step, at = np.nonzero(values[some] & (1 << np.arange(steps))[:, None])
    return some[at], step


def _running_sums(amounts: Ints) -> Ints:
    """Returns the sum before each place, and then the total."""
    sums = np.zeros(len(amounts) + 1, dtype=amounts.dtype)
    np.cumsum(amounts, dtype=amounts.dtype, out=sums[1:])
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
    """Returns a resampler over images, each of whose values is an array by class.

    It gives the protocol's APs under their keys, and the numbers of objects under the name of each size band. Given a
    `band`, it gives only that band's.
    """
    protocol = candidates.protocol
    averaged = protocol.iou_grid or (iou,)
    thresholds = tuple(dict.fromkeys((*averaged, 0.5, 0.75)))
    names = [band] if band else list(SIZE_BANDS) if protocol.has_size_bands else ["all"]
    if matches_in_one_pass(protocol):
        bands = _matches_by_band(candidates, names)
    else:
        bands = {name: _matches_at(in_band(candidates, name), thresholds) for name in names}

    def resample(times: Floats) -> dict[str, Floats]:
        found = {}
        for name, matches in bands.items():
            found[name] = matches.objects(times)
            areas = matches.class_ap(times)
            by_class = areas[: len(averaged)].mean(axis=0)
            if name == "all":
                found |= {"ap": by_class, "ap50": areas[thresholds.index(0.5)], "ap75": areas[thresholds.index(0.75)]}
                found |= by_frequency(candidates, by_class)
            else:
                found[f"ap_{name}"] = by_class
        return found

    return resample
