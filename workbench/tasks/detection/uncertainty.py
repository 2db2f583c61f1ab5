"""The bootstrap over images, and how many objects or detections each of a detector's metrics rests on."""

from dataclasses import replace

import numpy as np

from workbench.core.detection import DetectionRun
from workbench.evaluation.sampling import SamplingDesign, Uncertainty
from workbench.metrics.bootstrap import FEW_REPLICATES, MANY_REPLICATES
from workbench.metrics.detection.coco import SIZE_BANDS, wanted_by_band
from workbench.metrics.detection.operating_counts import OperatingCounts
from workbench.metrics.detection.protocol_scores import ProtocolScores
from workbench.metrics.detection.resampling import ap_optimism, ap_resampler
from workbench.metrics.support import Support, macro_support
from workbench.metrics.unit_statistics import UnitStatistic, resampler_of
from workbench.utils.arrays import Floats, Ints
from workbench.utils.caching import cached_property, stage
from workbench.utils.progress import Progress

_MANY_OBJECTS = 10_000


class DetectionUncertainty(Uncertainty):
    def __init__(self, run: DetectionRun, scores: ProtocolScores, operating: OperatingCounts) -> None:
        self._run, self._scores, self._operating, self.cache = run, scores, operating, scores.cache

    @property
    def design(self) -> SamplingDesign:
        return SamplingDesign(len(self._run.dataset.images))

    def support(self, key: str) -> Support:
        return self._by_key.get(key) or self._by_key[band_of(key)]

    @cached_property
    def _by_key(self) -> dict[str, Support]:
        return _supports(self._operating)

    def optimism(self, key: str, value: float) -> float:
        return ap_optimism(self._scores.candidates, band_of(key), value) if key.startswith("ap") else 0.0

    def unit_statistics(self) -> dict[str, UnitStatistic]:
        operating, candidates = self._operating, self._scores.candidates
        image = candidates.detections.image[: operating.shown]
        tp, fp, objects = (
            np.bincount(images, minlength=self.design.units).astype(float)
            for images in (image[operating.tp], image[operating.fp], candidates.truths.image[~candidates.ignore])
        )
        return {
            "precision": UnitStatistic(tp, tp + fp, if_empty=0.0),
            "recall": UnitStatistic(tp, objects),
            "f1": UnitStatistic(2 * tp, tp + fp + objects),
        }

    def replicates(self, progress: Progress, *, only: str | None = None) -> dict[str, Floats]:
        count = FEW_REPLICATES if len(self._run.dataset.truths) > _MANY_OBJECTS else MANY_REPLICATES // 2
        found = self.design.bootstrap(resampler_of(self.unit_statistics()), count, progress)
        if only in found or not self._run.predictions.has_scores:
            return found
        iou = None if self._scores.protocol.iou_grid else self._operating.matching.threshold
        return found | self._ap_replicates(count, iou, only and band_of(only), progress=progress)

    @stage(entries=2)
    def _ap_replicates(
        self, count: int, iou: float | None, band: str | None, *, progress: Progress
    ) -> dict[str, Floats]:
        """The IoU threshold is None where the protocol has a grid of its own, and the band if all are wanted."""
        candidates = self._scores.candidates
        resample = ap_resampler(candidates, iou or 0.5, band)
        return self.design.bootstrap(resample, count, progress, len(candidates.detections))


def band_of(key: str) -> str:
    """Returns the size band of an AP or AR, or "all" for one that has none."""
    band = key.partition("_")[2]
    return band if band in SIZE_BANDS else "all"


def _supports(operating: OperatingCounts) -> dict[str, Support]:
    """Returns the support of precision, recall and F1, and under each size band's name that of its AP and AR."""
    candidates, truths = operating.candidates, operating.candidates.truths
    found_on = candidates.detections.image[: operating.shown]
    objects = truths.image[~candidates.ignore]
    counted = {
        "precision": (found_on[operating.tp | operating.fp], "detections"),
        "recall": (objects, "objects"),
        "f1": (np.r_[objects, found_on[operating.fp]], "objects and false positives"),
    }
    supports = {key: _on_images(Support(len(images), noun), images) for key, (images, noun) in counted.items()}
    for band, wanted in zip(SIZE_BANDS, wanted_by_band(candidates), strict=True):
        supports[band] = _on_images(macro_support(np.bincount(truths.label[wanted]), "objects"), truths.image[wanted])
    return supports


def _on_images(support: Support, images: Ints) -> Support:
    """The boxes of one image are not independent, so there are no more trials than images."""
    return replace(support, trials=min(support.count, int(np.count_nonzero(np.bincount(images)))))
