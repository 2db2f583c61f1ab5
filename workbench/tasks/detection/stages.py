"""The heavy work, in two stages: what a protocol settles, and what an IoU threshold settles under it."""

from dataclasses import replace
from functools import partial

import numpy as np

from workbench.core.detection import DetectionDataset, DetectionRun
from workbench.core.errors import OptionError
from workbench.core.geometry import Shape
from workbench.evaluation.results.class_data import BinaryScores, score_span
from workbench.evaluation.settings import Settings
from workbench.metrics.class_scores import mean_of_defined
from workbench.metrics.detection.average_precision import matching_ap, matching_precision
from workbench.metrics.detection.candidates import CandidatePairs
from workbench.metrics.detection.coco import IOU_GRID
from workbench.metrics.detection.error_types import ap_gains, diagnose
from workbench.metrics.detection.matching import match
from workbench.metrics.detection.operating_counts import cross_class_pairs
from workbench.metrics.detection.protocol_scores import ProtocolScores
from workbench.metrics.detection.protocols import COCO, COCO_MAX_POSES, PROTOCOLS, ULTRALYTICS, Protocol
from workbench.metrics.scores import FixedOutcomes, SortedScores
from workbench.utils.arrays import Floats
from workbench.utils.caching import cached_property, stage
from workbench.utils.parallel import side_by_side

IOU_SWEEP = np.r_[np.arange(1, 10) / 20, IOU_GRID]


def protocol_for(run: DetectionRun, settings: Settings) -> Protocol:
    """Returns the protocol that the settings name, fitted to what the run's files hold.

    Raises `InputError` if it needs fields that the truth lacks.
    """
    protocol, dataset = PROTOCOLS[settings.protocol], run.dataset
    if protocol.is_federated and dataset.federated is None:
        problem = (
            'cannot be used: the truth has no "neg_category_ids", so it does not say what each image was checked for.'
        )
        raise OptionError("protocol", problem, protocol.name)
    if protocol.max_detections is not None:
        # Without scores there are no most confident detections to keep.
        limit = (settings.max_detections or _usual_limit(protocol, dataset)) if run.predictions.has_scores else None
        protocol = replace(protocol, max_detections=limit)
    # A rule that cannot apply is turned off, so that it is no step between two protocols.
    return replace(
        protocol,
        pixel_offset=protocol.pixel_offset if dataset.in_pixels and dataset.shape is Shape.BOX else 0,
        measures_as_ultralytics=protocol.measures_as_ultralytics and dataset.shape in (Shape.ROTATED, Shape.KEYPOINTS),
        drops_repeats=protocol.drops_repeats and bool(dataset.truths.repeats.any()),
        needs_empty_poses=protocol.needs_empty_poses and dataset.shape is Shape.KEYPOINTS,
    )


def _usual_limit(protocol: Protocol, dataset: DetectionDataset) -> int | None:
    if protocol is COCO and dataset.shape is Shape.KEYPOINTS:
        return COCO_MAX_POSES
    if protocol is ULTRALYTICS:
        objects = dataset.truths.image[~dataset.truths.crowd & ~dataset.truths.repeats]
        return max(protocol.max_detections or 0, int(np.bincount(objects).max(initial=0)))
    return protocol.max_detections


class IouScores:
    """The matching at one IoU threshold, and all that follows from it for every confidence."""

    def __init__(self, candidates: CandidatePairs, iou: float) -> None:
        self.candidates = candidates
        self.matching = match(candidates, iou)
        self.diagnosis, self.cross_class = side_by_side(
            partial(diagnose, candidates, self.matching),
            partial(cross_class_pairs, candidates, self.matching),
            len(candidates.other_class.iou),
        )
        self._binary_scores: dict[int | None, BinaryScores] = {}

    @cached_property
    def precision(self) -> Floats:
        return matching_precision(self.candidates, self.matching)

    @cached_property
    def class_ap(self) -> Floats:
        return matching_ap(self.candidates, self.matching)

    @cached_property
    def gains(self) -> Floats:
        return ap_gains(self.candidates, self.matching, self.diagnosis)

    def binary_scores(self, focus: int | None) -> BinaryScores:
        if focus not in self._binary_scores:
            found, support = self.candidates.detections, self.candidates.support
            own = True if focus is None else found.label == focus
            hits, false = (
                found.score.compress(mask & own)[::-1].copy() for mask in (self.matching.tp, self.matching.fp)
            )
            objects = int(support.sum() if focus is None else support[focus])
            ranked = SortedScores(hits, false, FixedOutcomes(fn=objects - len(hits)))
            self._binary_scores[focus] = BinaryScores(
                ranked, "true positives", "false positives", "Confidence", score_span(ranked)
            )
        return self._binary_scores[focus]


@stage(entries=2)
def iou_scores(scores: ProtocolScores, iou: float) -> IouScores:
    return IouScores(scores.candidates, iou)


def class_or_mean(by_class: Floats, focus: int | None) -> float | None:
    return mean_of_defined(by_class if focus is None else by_class[focus : focus + 1])
