"""The bootstrap over images, and how many objects or detections each of a detector's metrics rests on."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.core.detection import DetectionRun
from workbench.evaluation.results.sampling import SamplingDesign, Uncertainty
from workbench.metrics.bootstrap import FEW_REPLICATES, MANY_REPLICATES
from workbench.metrics.confusion import ClassCounts, share
from workbench.metrics.detection.candidates import CandidatePairs
from workbench.metrics.detection.coco import SIZE_BANDS, wanted_by_band
from workbench.metrics.detection.operating_counts import OperatingCounts
from workbench.metrics.detection.optimism import ClassAps, gap_stretches
from workbench.metrics.detection.protocol_scores import ProtocolScores
from workbench.metrics.detection.resampling import ap_resampler
from workbench.metrics.support import Support, effective_sources, macro_count, macro_support
from workbench.metrics.unit_statistics import UnitStatistic, resampler_of
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.caching import cached_property, stage
from workbench.utils.progress import Progress

_MANY_OBJECTS = 10_000


@dataclass(frozen=True, eq=False)
class _ResampledAps:
    """Both are by metric key, with each class's AP under "classes"."""

    replicates: dict[str, Floats]
    stretches: dict[str, Floats]


class DetectionUncertainty(Uncertainty):
    def __init__(self, run: DetectionRun, scores: ProtocolScores, operating: OperatingCounts, class_key: str) -> None:
        self._run, self._scores, self._operating, self.cache = run, scores, operating, scores.cache
        self._class_key = class_key

    @property
    def design(self) -> SamplingDesign:
        return SamplingDesign(len(self._run.dataset.images))

    def support(self, key: str) -> Support:
        return self._by_key.get(key) or self._by_key[band_of(key)]

    @cached_property
    def _by_key(self) -> dict[str, Support]:
        return _supports(self._operating)

    def class_trials(self) -> Floats:
        candidates = self._scores.candidates
        return _images_by_class(candidates, ~candidates.ignore)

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

    @property
    def _replicate_count(self) -> int:
        return FEW_REPLICATES if len(self._run.dataset.truths) > _MANY_OBJECTS else MANY_REPLICATES // 2

    def replicates(self, progress: Progress, *, only: str | None = None) -> dict[str, Floats]:
        found = self.design.bootstrap(resampler_of(self.unit_statistics()), self._replicate_count, progress)
        found |= self._aps(progress, only).replicates
        if self._class_key != "ap" and only is None:
            found |= self.design.bootstrap(self._class_rates, self._replicate_count, progress)
        return found

    def _class_rates(self, times: Floats) -> dict[str, Floats]:
        """Returns each class's recall or F1 if each image counts that many times."""
        operating, candidates = self._operating, self._scores.candidates
        tp, fp, objects = (
            np.bincount(boxes.label[rows], times[boxes.image[rows]], candidates.classes)
            for boxes, rows in (
                (candidates.detections, np.flatnonzero(operating.tp)),
                (candidates.detections, np.flatnonzero(operating.fp)),
                (candidates.truths, np.flatnonzero(~candidates.ignore)),
            )
        )
        return {"classes": getattr(ClassCounts(tp, tp + fp, objects), self._class_key)}

    def gap_stretches(self, progress: Progress, *, only: str | None = None) -> dict[str, Floats]:
        return self._aps(progress, only).stretches

    def _aps(self, progress: Progress, only: str | None) -> _ResampledAps:
        wants_ap = only is None or only.startswith("ap")
        if not wants_ap or self._class_key != "ap":
            return _ResampledAps({}, {})
        iou = None if self._scores.protocol.iou_grid else self._operating.matching.threshold
        return self._resampled_aps(self._replicate_count, iou, only and band_of(only), progress=progress)

    @stage(entries=2)
    def _resampled_aps(self, count: int, iou: float | None, band: str | None, *, progress: Progress) -> _ResampledAps:
        """The IoU threshold is None where the protocol has a grid of its own, and the band if all are wanted."""
        candidates = self._scores.candidates
        resample = ap_resampler(candidates, iou or 0.5, band)
        whole = resample(np.ones(self.design.units))
        halves = self.design.bootstrap(resample, count, progress, len(candidates.detections))
        replicates, stretches = {}, {}
        for key in whole.keys() - SIZE_BANDS.keys():
            in_whole = ClassAps(whole[key], whole[band_of(key)])
            in_halves = ClassAps(halves[key], halves[band_of(key)] / 2)  # a half counts each of its objects twice
            of_the_mean, by_class = gap_stretches(in_whole, in_halves)
            replicates[key] = share(np.nansum(in_halves.ap, axis=1), np.isfinite(in_halves.ap).sum(axis=1))
            stretches[key] = np.array(of_the_mean)
            if key == "ap":
                replicates["classes"], stretches["classes"] = in_halves.ap, by_class
        return _ResampledAps(replicates, stretches)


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
        support = macro_support(np.bincount(truths.label[wanted]), "objects")
        trials = round(macro_count(_images_by_class(candidates, wanted)))
        supports[band] = _on_images(replace(support, trials=trials), truths.image[wanted])
    return supports


def _images_by_class(candidates: CandidatePairs, wanted: Bools) -> Floats:
    """Returns the effective number of images that hold each class's wanted objects."""
    truths = candidates.truths
    return effective_sources(truths.label[wanted], truths.image[wanted], candidates.classes)


def _on_images(support: Support, images: Ints) -> Support:
    """The boxes of one image are not independent, so there are no more trials than images."""
    return replace(support, trials=min(support.independent_count, int(np.count_nonzero(np.bincount(images)))))
