"""AP when each image counts some number of times. The matches stay, since they never cross images."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from workbench.data.arrays import Bools, Floats, Ints, ratio
from workbench.metrics.bootstrap import Resampler
from workbench.metrics.class_scores import mean_of_defined
from workbench.metrics.confusion import ClassCounts
from workbench.metrics.detection.average_precision import RECALL_GRIDS
from workbench.metrics.detection.coco import IOU_GRID, SIZE_BANDS, in_size_band, settle_every_setting, wanted_by_band
from workbench.metrics.detection.matching import match
from workbench.metrics.detection.scene import Scene
from workbench.metrics.detection.tally import Tally

# As a share of a class's standard error. It is set so that AP's intervals hold in tests/evaluation/coverage.py.
_OPTIMISM = 0.4


class RankedHits:
    """One size band at several IoU thresholds.

    The detections stand in order of class and rank. Those `inside` are false positives wherever they match
    nothing; `matched` and `hit` hold, as bits, the thresholds at which each matches and at which that is a hit.
    """

    def __init__(
        self, scene: Scene, order: Ints, inside: Bools, matched: Ints, hit: Ints, wanted: Bools, steps: int
    ) -> None:
        self._scene, self._wanted = scene, np.flatnonzero(wanted)
        label, image = scene.detections.label[order], scene.detections.image[order]
        active = np.flatnonzero((hit != 0) | ((matched != 0) & inside))
        bits = 1 << np.arange(steps)[:, None]
        self._hit = (hit[active] & bits) != 0
        self._change = self._hit.astype(np.int8) - (((matched[active] & bits) != 0) & inside[active])
        self._label, self._image, self._inside_image = label[active], image[active], image[inside]
        inside_before = np.r_[0, np.cumsum(inside)]
        self._inside_span = inside_before[np.searchsorted(label, self._label)], inside_before[active + 1]
        self._class_start = np.searchsorted(self._label, self._label)

    def class_ap(self, times: Floats) -> Floats:
        """Shaped (thresholds, classes), from how many times each image counts. NaN without objects."""
        scene, own = self._scene, times[self._image]
        support = np.bincount(scene.truths.label[self._wanted], times[scene.truths.image[self._wanted]], scene.classes)
        running = np.r_[0, np.cumsum(times[self._inside_image])]
        counted = running[self._inside_span[1]] - running[self._inside_span[0]] + self._within_class(self._change * own)
        gained = self._hit * own
        found = self._within_class(gained)
        # Each class is lifted above all that follow it, so one running maximum makes every envelope.
        lift = 2.0 * (scene.classes - self._label)
        peaks = np.maximum.accumulate((ratio(found, counted) * (gained > 0) + lift)[:, ::-1], axis=1)[:, ::-1] - lift
        objects = np.maximum(support, 1)[self._label]
        if (grid := RECALL_GRIDS.get(scene.rules.protocol)) is not None:
            after, before = (_points_reached(hits / objects, grid) for hits in (found, found - gained))
            widths = (after - before) / len(grid)
        else:
            widths = gained / objects
        areas = np.array([np.bincount(self._label, row, scene.classes) for row in peaks * widths])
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


def _coco_hits(scene: Scene) -> dict[str, RankedHits]:
    """By size band."""
    steps, wanted = len(IOU_GRID), wanted_by_band(scene)
    order = scene.by_class[~scene.over_cap[scene.by_class]]
    settled = [bits[order] for bits in settle_every_setting(scene, wanted)]
    bands = {}
    for band, name in enumerate(SIZE_BANDS):
        inside = (in_size_band(scene.detections.area, name) & ~scene.detections_left_out)[order]
        matched, hit = ((bits >> (band * steps)) & ((1 << steps) - 1) for bits in settled)
        bands[name] = RankedHits(scene, order, inside, matched, hit, wanted[band], steps)
    return bands


def _voc_hits(scene: Scene, thresholds: Sequence[float]) -> RankedHits:
    order = scene.by_class
    matched, hit = np.zeros((2, len(order)), dtype=np.int64)
    for step, threshold in enumerate(thresholds):
        matching = match(scene, threshold)
        matched |= (~matching.false[order]).astype(np.int64) << step
        hit |= matching.hit[order].astype(np.int64) << step
    return RankedHits(scene, order, ~scene.detections_left_out[order], matched, hit, ~scene.optional, len(thresholds))


def ap_resampler(scene: Scene, iou: float) -> Resampler:
    is_coco = scene.rules.is_coco
    bands = _coco_hits(scene) if is_coco else {"all": _voc_hits(scene, (0.5, 0.75, iou))}

    def resample(times: Floats) -> dict[str, Any]:
        areas = {band: hits.class_ap(times) for band, hits in bands.items()}
        overall = areas.pop("all")
        by_class = overall.mean(axis=0) if is_coco else overall[2]
        parts = {"ap": by_class, "ap50": overall[0], "ap75": overall[5 if is_coco else 1]}
        parts |= {f"ap_{band}": area for band, area in areas.items()}
        return {key: mean_of_defined(part) for key, part in parts.items()} | {"classes": by_class}

    return resample


def ap_optimism(scene: Scene, band: str, ap: float) -> float:
    """Returns how far the mean AP of a size band may lie above its value on unlimited images.

    The envelope keeps the lucky peaks of a class's precision, so AP runs high by a part of the class's standard
    error. Unlike chance, this does not average out over classes, and resampling cannot see it in the rarest ones.
    """
    objects = np.bincount(scene.truths.label[in_size_band(scene.truths.area, band) & ~scene.optional])
    if not objects.any():
        return 0.0
    return _OPTIMISM * math.sqrt(max(ap * (1 - ap), 0)) * float(np.mean(objects[objects > 0] ** -0.5))


def counts_resampler(tally: Tally) -> Resampler:
    scene = tally.scene
    image = scene.detections.image[: tally.shown]
    images = (image[tally.hit], image[tally.hit | tally.false], scene.truths.image[~scene.optional])
    return lambda times: ClassCounts(*(times[each].sum(keepdims=True) for each in images)).values(0)
