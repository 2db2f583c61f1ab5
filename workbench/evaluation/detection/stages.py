"""The heavy work, in two stages: what the rules settle, and what an IoU threshold settles under them."""

from functools import partial

import numpy as np

from workbench.data.arrays import Floats
from workbench.data.boxes import DetectionRun
from workbench.data.caching import cached_property
from workbench.data.parallel import side_by_side
from workbench.data.progress import Progress, unwatched
from workbench.evaluation.parts import Contrast, Settings, score_span
from workbench.metrics.class_scores import mean_of_defined
from workbench.metrics.detection.average_precision import matching_ap, matching_precision, pooled_ap
from workbench.metrics.detection.coco import IOU_GRID, CocoScores, coco_scores
from workbench.metrics.detection.error_types import ap_gains, diagnose
from workbench.metrics.detection.matching import match
from workbench.metrics.detection.scene import Rules, Scene
from workbench.metrics.detection.tally import rival_pairs
from workbench.metrics.scores import SortedScores

IOU_SWEEP = np.r_[np.arange(1, 10) / 20, IOU_GRID]


class UnderRules:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._ap_at: dict[float, Floats] = {}

    @classmethod
    def of(cls, run: DetectionRun, settings: Settings, progress: Progress = unwatched) -> "UnderRules":
        # Without scores there is no top to keep, so nothing is capped.
        rules = Rules(settings.protocol, settings.cap if run.has_scores else None, run.in_pixels)
        return cls(Scene.of(run.truths, run.detections, len(run.classes), rules, progress))

    @cached_property
    def coco(self) -> CocoScores:
        return coco_scores(self.scene)

    def class_ap_at(self, iou: float) -> Floats:
        if iou not in self._ap_at:
            if self.scene.rules.is_coco and iou in IOU_GRID:
                self._ap_at[iou] = self.coco.precision[0, IOU_GRID.tolist().index(iou)]
            else:
                self._ap_at[iou] = matching_ap(self.scene, match(self.scene, iou))
        return self._ap_at[iou]


class AtIou:
    """Holds for every confidence."""

    def __init__(self, scene: Scene, iou: float) -> None:
        self.scene = scene
        self.matching = match(scene, iou)
        self.diagnosis, self.rivals = side_by_side(
            partial(diagnose, scene, self.matching),
            partial(rival_pairs, scene, self.matching),
            len(scene.other_class.iou),
        )
        self._contrasts: dict[int | None, Contrast] = {}

    @cached_property
    def precision(self) -> Floats:
        return matching_precision(self.scene, self.matching)

    @cached_property
    def class_ap(self) -> Floats:
        return matching_ap(self.scene, self.matching)

    @cached_property
    def pooled_ap(self) -> float:
        return pooled_ap(self.scene, self.matching)

    @cached_property
    def gains(self) -> Floats:
        return ap_gains(self.scene, self.matching, self.diagnosis)

    def contrast(self, focus: int | None) -> Contrast:
        if focus not in self._contrasts:
            found, support = self.scene.detections, self.scene.support
            own = True if focus is None else found.label == focus
            hits, false = (
                found.score.compress(mask & own)[::-1].copy() for mask in (self.matching.hit, self.matching.false)
            )
            objects = int(support.sum() if focus is None else support[focus])
            ranked = SortedScores(hits, false, objects - len(hits))
            self._contrasts[focus] = Contrast(ranked, "hits", "false positives", "Confidence", score_span(ranked))
        return self._contrasts[focus]


def class_or_mean(by_class: Floats, focus: int | None) -> float | None:
    return mean_of_defined(by_class if focus is None else by_class[focus : focus + 1])
