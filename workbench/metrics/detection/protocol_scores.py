"""AP and AR under any protocol."""

from collections import defaultdict

import numpy as np

from workbench.core.geometry import Shape
from workbench.metrics.class_scores import mean_of_defined
from workbench.metrics.confusion import share
from workbench.metrics.detection.average_precision import matching_ap
from workbench.metrics.detection.candidates import CandidatePairs
from workbench.metrics.detection.coco import (
    RECALL_LIMITS,
    SIZE_BANDS,
    CocoScores,
    coco_scores,
    in_band,
    matches_in_one_pass,
)
from workbench.metrics.detection.matching import match
from workbench.metrics.detection.protocols import COCO_IOU_GRID
from workbench.metrics.registry import Values
from workbench.utils.arrays import Bools, Floats
from workbench.utils.caching import StageCache, cached_property, stage

_SIZES = tuple(SIZE_BANDS)[1:]
SIZE_KEYS = tuple(f"{measure}_{band}" for measure in ("ap", "ar") for band in _SIZES)
RANKED_KEYS = ("ap", "ap50", "ap75", *SIZE_KEYS[:3], *(f"ar{limit}" for limit in RECALL_LIMITS), *SIZE_KEYS[3:])

_POSE_KEYS = ("ap", "ap50", "ap75", "ap_medium", "ap_large", "ar", "ar50", "ar75", "ar_medium", "ar_large")
_FREQUENCY_KEYS = {"ap_rare": "r", "ap_common": "c", "ap_frequent": "f"}
# Every key that some protocol gives for some shape.
ALL_RANKED_KEYS = tuple(dict.fromkeys((*RANKED_KEYS, *_POSE_KEYS, *_FREQUENCY_KEYS)))


def ranked_keys(candidates: CandidatePairs) -> tuple[str, ...]:
    """Returns the keys of the metrics that rank all detections, for that shape and protocol."""
    keys = _POSE_KEYS if candidates.truths.geometry.shape is Shape.KEYPOINTS else RANKED_KEYS
    return (*keys, *_FREQUENCY_KEYS) if candidates.protocol.is_federated else keys


def by_frequency(candidates: CandidatePairs, class_ap: Floats) -> dict[str, Floats]:
    """Returns the AP of the rare, the common and the frequent classes under LVIS, with NaN for the other classes."""
    if candidates.federated is None or not candidates.protocol.is_federated:
        return {}
    letters = np.array([candidates.federated.frequency.get(label, "") for label in range(candidates.classes)])
    return {key: np.where(letters == letter, class_ap, np.nan) for key, letter in _FREQUENCY_KEYS.items()}


class ProtocolScores:
    """The metrics that rank all detections, and so hold for every confidence."""

    def __init__(self, candidates: CandidatePairs) -> None:
        self.candidates, self.protocol = candidates, candidates.protocol
        self.cache = StageCache()

    @stage(entries=128)
    def class_ap_at(self, iou: float) -> Floats:
        """Returns each class's AP at one IoU threshold. It is NaN for a class without objects."""
        if self._one_pass and iou in COCO_IOU_GRID:
            by_class: Floats = self._one_pass.precision[0, COCO_IOU_GRID.index(iou)]
            return by_class
        return matching_ap(self.candidates, match(self.candidates, iou))

    def class_ap(self, iou: float) -> Floats:
        """Returns each class's AP as the protocol reports it: over its grid, or else at the IoU threshold in use."""
        if self._one_pass:
            return self._one_pass.class_ap
        by_class: Floats = np.mean([self.class_ap_at(each) for each in self.protocol.iou_grid or (iou,)], axis=0)
        return by_class

    @stage(entries=2)
    def values(self, iou: float) -> Values:
        """Returns the value of each of the `ranked_keys`, or None where it is undefined or the protocol has none."""
        values: Values = dict.fromkeys(ranked_keys(self.candidates))
        return values | {key: mean_of_defined(each) for key, each in self.by_class(iou).items()}

    def by_class(self, iou: float) -> dict[str, Floats]:
        """Returns those of the `ranked_keys` that the protocol has, each with a value for every class."""
        if self._one_pass:
            found, recall = dict(self._one_pass.by_class), self._one_pass.recall[0]
            found |= {"ar": recall.mean(axis=0), "ar50": recall[0], "ar75": recall[COCO_IOU_GRID.index(0.75)]}
        else:
            found = {"ap": self.class_ap(iou), "ap50": self.class_ap_at(0.5), "ap75": self.class_ap_at(0.75)}
            by_size = self._by_size(self.protocol.iou_grid or (iou,)) if self.protocol.has_size_bands else {}
            found |= {key: each.mean(axis=0) for key, each in by_size.items()}
        found |= by_frequency(self.candidates, found["ap"])
        return {key: found[key] for key in ranked_keys(self.candidates) if key in found}

    @cached_property
    def _one_pass(self) -> CocoScores | None:
        return coco_scores(self.candidates) if matches_in_one_pass(self.protocol) else None

    @stage(entries=2)
    def _by_size(self, thresholds: tuple[float, ...]) -> dict[str, Floats]:
        """Returns AP and AR by size, and AR by the number of detections, each shaped (thresholds, classes)."""
        found: defaultdict[str, list[Floats]] = defaultdict(list)
        for band in SIZE_BANDS:
            candidates = in_band(self.candidates, band)
            for iou in thresholds:
                matching = match(candidates, iou)
                if band == "all":
                    for limit in RECALL_LIMITS:
                        found[f"ar{limit}"].append(
                            _recall(candidates, matching.tp & (candidates.rank_in_group < limit))
                        )
                else:
                    found[f"ap_{band}"].append(matching_ap(candidates, matching))
                    found[f"ar_{band}"].append(_recall(candidates, matching.tp))
        return {key: np.array(rows) for key, rows in found.items()}


def _recall(candidates: CandidatePairs, tp: Bools) -> Floats:
    return share(np.bincount(candidates.detections.label[tp], minlength=candidates.classes), candidates.support)
