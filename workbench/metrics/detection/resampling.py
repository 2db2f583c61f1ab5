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
from workbench.utils.arrays import Bools, Floats, Ints, ratio

# As a share of a class's standard error. It is set so that AP's intervals hold in tests/evaluation/coverage.py.
_OPTIMISM = 0.4


class RankedMatches:
    """One size band at several IoU thresholds.

    The detections stand in order of class and rank. Those `inside` are false positives wherever they match
    nothing; `matched` and `tp` hold, as bits, the thresholds at which each matches and at which that is a hit.
    """

    def __init__(
        self, candidates: CandidatePairs, order: Ints, inside: Bools, matched: Ints, tp: Ints, wanted: Bools, steps: int
    ) -> None:
        self._candidates, self._wanted = candidates, np.flatnonzero(wanted)
        label, image = candidates.detections.label[order], candidates.detections.image[order]
        active = np.flatnonzero((tp != 0) | ((matched != 0) & inside))
        bits = 1 << np.arange(steps)[:, None]
        self._tp = (tp[active] & bits) != 0
        self._change = self._tp.astype(np.int8) - (((matched[active] & bits) != 0) & inside[active])
        self._label, self._image, self._inside_image = label[active], image[active], image[inside]
        inside_before = np.r_[0, np.cumsum(inside)]
        self._inside_span = inside_before[np.searchsorted(label, self._label)], inside_before[active + 1]
        self._class_start = np.searchsorted(self._label, self._label)

    def class_ap(self, times: Floats) -> Floats:
        """Shaped (thresholds, classes), from how many times each image counts. NaN without objects."""
        candidates, own = self._candidates, times[self._image]
        support = np.bincount(
            candidates.truths.label[self._wanted], times[candidates.truths.image[self._wanted]], candidates.classes
        )
        running = np.r_[0, np.cumsum(times[self._inside_image])]
        counted = running[self._inside_span[1]] - running[self._inside_span[0]] + self._within_class(self._change * own)
        gained = self._tp * own
        detected = self._within_class(gained)
        # Each class is lifted above all that follow it, so one running maximum makes every envelope.
        lift = 2.0 * (candidates.classes - self._label)
        peaks = np.maximum.accumulate((ratio(detected, counted) * (gained > 0) + lift)[:, ::-1], axis=1)[:, ::-1] - lift
        objects = np.maximum(support, 1)[self._label]
        if candidates.protocol.interpolation in RECALL_GRIDS:
            grid, weights = RECALL_GRIDS[candidates.protocol.interpolation]
            after, before = (_points_reached(tps / objects, grid) for tps in (detected, detected - gained))
            reached = np.r_[0, np.cumsum(weights)] / weights.sum()
            widths = reached[after] - reached[before]
        else:
            widths = gained / objects
        areas = np.array([np.bincount(self._label, row, candidates.classes) for row in peaks * widths])
        return np.where(support > 0, areas, np.nan)

    def _within_class(self, amounts: Floats) -> Floats:
        running = np.cumsum(amounts, axis=1)
        sums: Floats = running - (running - amounts)[:, self._class_start]
        return sums


def _points_reached(recall: Floats, grid: Floats) -> Ints:
    """Of an even grid; none before the first hit. This is quicker than a search."""
    nearest = (recall * (len(grid) - 1) + 0.5).astype(np.intp)
    points: Ints = nearest + ((grid[nearest] <= recall) & (recall > 0))
    return points


def _matches_by_band(candidates: CandidatePairs) -> dict[str, RankedMatches]:
    """By size band."""
    steps, wanted = len(IOU_GRID), wanted_by_band(candidates)
    order = candidates.by_class[~candidates.over_limit[candidates.by_class]]
    settled = [bits[order] for bits in settle_every_setting(candidates, wanted)]
    bands = {}
    for band, name in enumerate(SIZE_BANDS):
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


def ap_resampler(candidates: CandidatePairs, iou: float) -> Resampler:
    """Returns a resampler over images for the protocol's APs, with each class's AP under "classes"."""
    protocol = candidates.protocol
    averaged = protocol.iou_grid or (iou,)
    thresholds = tuple(dict.fromkeys((*averaged, 0.5, 0.75)))
    if matches_in_one_pass(protocol):
        bands = _matches_by_band(candidates)
    else:
        names = list(SIZE_BANDS) if protocol.has_size_bands else ["all"]
        bands = {band: _matches_at(in_band(candidates, band), thresholds) for band in names}

    def resample(times: Floats) -> dict[str, Any]:
        areas = {band: matches.class_ap(times) for band, matches in bands.items()}
        overall = areas.pop("all")
        by_class = overall[: len(averaged)].mean(axis=0)
        parts = {"ap": by_class, "ap50": overall[thresholds.index(0.5)], "ap75": overall[thresholds.index(0.75)]}
        parts |= {f"ap_{band}": area[: len(averaged)] for band, area in areas.items()}
        parts |= by_frequency(candidates, by_class)
        return {key: mean_of_defined(part) for key, part in parts.items()} | {"classes": by_class}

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
