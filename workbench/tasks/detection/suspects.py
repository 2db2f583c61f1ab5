"""Likely errors in the labels of boxes: missing objects, wrong classes and bad boxes.

Each starts from a detection that the labels contradict. Its strength is its confidence, averaged with that of the
other models' boxes in the same place, and it is discounted by whatever would explain it as the model's own error.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.core.detection import DetectionRun, Detections
from workbench.evaluation.results.review import MOST_SUSPECTS, SuspectList, Verdict
from workbench.metrics.detection.candidates import CandidatePairs
from workbench.metrics.detection.error_types import BACKGROUND_IOU
from workbench.metrics.detection.overlaps import Overlaps, find_overlaps
from workbench.utils.arrays import Bools, Floats, Ints, ratio

_MATCH = 0.5
_WEAKEST = 0.1  # the strength under which a suspect is not worth a look
_SMALL_SIDE = 32  # in pixels; smaller detections are often wrong, and hard to judge
# Models themselves often find what is not there, and draw loose boxes, but seldom contradict a class firmly.
_MISSING_WEIGHT, _BAD_BOX_WEIGHT = 0.55, 0.4


def detections_in_classes(run: DetectionRun, classes: Sequence[str]) -> Detections:
    """Returns the run's detections labelled by their places among those classes, or by -1 if theirs is not there."""
    place = {name: index for index, name in enumerate(classes)}
    labels = np.array([place.get(name, -1) for name in run.dataset.classes])
    detections = run.predictions.detections
    return replace(detections, label=labels[detections.label])


def box_suspects(candidates: CandidatePairs, others: Sequence[Detections], *, in_pixels: bool) -> SuspectList:
    """Returns the suspects as detections by rank, with objects numbered after all detections as their targets.

    The `others` are the detections of the other models, with this one's class indices.
    """
    count, truths = len(candidates.detections), candidates.truths
    pairs, own, other = candidates.overlaps, candidates.nearest_own, candidates.nearest_other
    confidence = _as_shares(candidates.detections.score)
    # How firmly some detection backs each object's label as it stands.
    backing = np.zeros(len(truths))
    same = candidates.same_class
    np.maximum.at(backing, same.truth, confidence[same.detection] ** 2 * _ramp(same.iou, 0.3, 0.7))
    is_free = (own.iou < _MATCH) & ~candidates.over_limit & ~candidates.detections_left_out
    strength = np.zeros(count)
    free = np.flatnonzero(is_free & (confidence >= 0.2))
    strength[free] = _strength(candidates.detections.take(free), confidence[free], others, in_pixels=in_pixels)

    strength[free] *= 1 - 0.5 * _hedging(candidates.detections, free, confidence)
    unbacked = np.r_[1 - backing, 0.0]
    wrong_class = strength * _ramp(other.iou, 0.4, 0.8) * unbacked[other.truth]
    bad_box = strength * _BAD_BOX_WEIGHT * (own.iou >= BACKGROUND_IOU) * unbacked[own.truth]
    explained = np.zeros(count)
    near = pairs.where(strength[pairs.detection] > 0)
    np.maximum.at(explained, near.detection, _explains(candidates, near))
    # An object of its class that lies near, and that nothing else backs, is the same object with a bad box.
    explained = np.maximum(explained, _ramp(own.iou, 0.1, 0.3) * unbacked[own.truth])
    missing = strength * _MISSING_WEIGHT * (1 - explained)

    scores = np.stack([missing, wrong_class, bad_box])
    kind, score = scores.argmax(axis=0), scores.max(axis=0)
    items = np.flatnonzero(score > _WEAKEST)
    items = items[np.argsort(-score[items], kind="stable")]
    targets = np.choose(kind[items], [-1, other.truth[items], own.truth[items]])
    # One suspect is enough for each object.
    is_first = targets < 0
    is_first[np.unique(targets, return_index=True)[1]] = True
    items, targets = items[is_first][: 2 * MOST_SUSPECTS], targets[is_first][: 2 * MOST_SUSPECTS]
    is_first = ~_repeats(candidates.detections.take(items), targets < 0)
    items, targets = items[is_first], targets[is_first]
    verdicts = [(Verdict.ADD, Verdict.PREDICTED_LABEL, Verdict.PREDICTED_BOX)[each] for each in kind[items]]
    return SuspectList.ranked(items, score[items], verdicts, np.where(targets < 0, -1, targets + count))


def _as_shares(scores: Floats) -> Floats:
    low, high = min(scores.min(initial=0), 0), max(scores.max(initial=1), 1)
    shares: Floats = (scores - low) / (high - low)
    return shares


def _ramp(values: Floats, low: float, high: float) -> Floats:
    return np.clip((values - low) / (high - low), 0, 1)


def _sharpened(confidence: Floats) -> Floats:
    """Detectors crowd their sure boxes just under 1, so the distance from 1 counts too, on a log scale."""
    return confidence * (0.5 + 0.5 * _ramp(-np.log10(np.maximum(1 - confidence, 1e-9)), 0, 2.5))


def _strength(detections: Detections, confidence: Floats, others: Sequence[Detections], *, in_pixels: bool) -> Floats:
    total = _sharpened(confidence)
    for theirs in others:
        pairs = find_overlaps(detections, theirs, np.zeros(len(theirs), dtype=bool))
        pairs = pairs.where(detections.label[pairs.detection] == theirs.label[pairs.truth])
        agreement = np.zeros(len(detections))
        votes = _sharpened(_as_shares(theirs.score)[pairs.truth]) * _ramp(pairs.iou, 0.3, 0.8)
        np.maximum.at(agreement, pairs.detection, votes)
        total = total + agreement
    size = _ramp(np.sqrt(detections.area), -_SMALL_SIDE, 1.75 * _SMALL_SIDE) if in_pixels else 1
    return total / (1 + len(others)) * size


def _hedging(detections: Detections, asked: Ints, confidence: Floats) -> Floats:
    """Returns how firmly the model also gives each of the `asked` detections' places another class."""
    pairs = find_overlaps(detections.take(asked), detections, np.zeros(len(detections), dtype=bool))
    pairs = pairs.where(detections.label[asked[pairs.detection]] != detections.label[pairs.truth])
    hedging = np.zeros(len(asked))
    np.maximum.at(hedging, pairs.detection, confidence[pairs.truth] * _ramp(pairs.iou, 0.4, 0.8))
    return hedging


def _explains(candidates: CandidatePairs, pairs: Overlaps) -> Floats:
    """Returns how far each object explains the detection: as a part or a group of its class, or as the same thing."""
    detections, truths = candidates.detections, candidates.truths
    areas = detections.area[pairs.detection], truths.geometry.area[pairs.truth]
    shared = pairs.iou * (areas[0] + areas[1]) / (1 + pairs.iou)
    is_crowd = candidates.crowd[pairs.truth]
    inside = np.where(is_crowd, pairs.iou, ratio(shared, np.minimum(*areas)))
    of_its_class = np.where(is_crowd, _ramp(inside, 0.2, 0.5), 0.8 * _ramp(inside, 0.4, 0.95))
    of_another = 0.9 * _ramp(pairs.iou, 0.4, 0.8) * ~is_crowd
    return np.where(detections.label[pairs.detection] == truths.label[pairs.truth], of_its_class, of_another)


def _repeats(suspects: Detections, is_missing: Bools) -> Bools:
    """Returns which missing objects an earlier one of the suspects has proposed already."""
    pairs = find_overlaps(suspects, suspects, np.zeros(len(suspects), dtype=bool))
    both = is_missing[pairs.detection] & is_missing[pairs.truth]
    repeats = np.zeros(len(suspects), dtype=bool)
    repeats[pairs.detection[both & (pairs.truth < pairs.detection) & (pairs.iou >= _MATCH)]] = True
    return repeats
