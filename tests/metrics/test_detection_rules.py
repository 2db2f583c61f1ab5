"""VOC's rules and the error types, against plain loops that follow the written rules box by box."""

import numpy as np
import pytest
from hypothesis import given

from tests.strategies import boxes, generators
from workbench.metrics.detection.average_precision import matching_ap
from workbench.metrics.detection.candidates import CandidatePairs
from workbench.metrics.detection.error_types import ErrorType, ap_gains, diagnose, error_counts
from workbench.metrics.detection.matching import match
from workbench.metrics.detection.operating_counts import OperatingCounts, cross_class_pairs
from workbench.metrics.detection.protocols import VOC, VOC07

CLASSES = 3


def iou(a, b, extra=0):
    sides = [min(a[i] + a[i + 2], b[i] + b[i + 2]) - max(a[i], b[i]) + extra for i in (0, 1)]
    shared = max(sides[0], 0) * max(sides[1], 0)
    return shared / ((a[2] + extra) * (a[3] + extra) + (b[2] + extra) * (b[3] + extra) - shared)


def area_under_envelope(hits, objects, grid=None):
    found = np.cumsum(hits)
    precision, recall = found / np.arange(1, len(hits) + 1), found / max(objects, 1)
    if grid is None:
        return sum(precision[rank:].max() for rank in np.flatnonzero(hits)) / objects
    return np.mean([precision[recall >= level].max(initial=0) for level in grid])


def nearest(candidates, rank, wanted, extra=0):
    """The best IoU with the wanted truths of the detection's image, and the first truth that has it."""
    found, truths = candidates.detections, candidates.truths
    near = np.flatnonzero(wanted & (truths.image == found.image[rank]))
    overlaps = [(iou(found.geometry.bounds[rank], truths.geometry.bounds[each], extra), each) for each in near]
    return max(overlaps, key=lambda pair: pair[0], default=(0, -1))


@pytest.mark.parametrize(("protocol", "grid"), [(VOC, None), (VOC07, np.arange(11) * 0.1)])
@given(generators)
def test_voc(protocol, grid, rng):
    truths, detections = boxes(rng)
    needed = rng.choice([0.3, 0.5, 0.7])
    candidates = CandidatePairs.of(truths, detections, CLASSES, protocol)
    ignore, expected = truths.difficult | truths.crowd, []
    for label in range(CLASSES):
        taken, hits = set(), []
        for rank in np.flatnonzero(candidates.detections.label == label):
            overlap, truth = nearest(candidates, rank, truths.label == label, extra=1)
            if overlap < needed:
                hits.append(False)
            elif not ignore[truth]:
                hits.append(truth not in taken)
                taken.add(truth)
        objects = np.sum((truths.label == label) & ~ignore)
        expected.append(area_under_envelope(hits, objects, grid) if objects else np.nan)
    assert matching_ap(candidates, match(candidates, needed)) == pytest.approx(expected, abs=1e-9, nan_ok=True)


def error_of(candidates, rank, needed):
    same, wanted = candidates.truths.label == candidates.detections.label[rank], ~candidates.truths.crowd
    (own, own_truth), (other, other_truth) = (nearest(candidates, rank, wanted & side) for side in (same, ~same))
    if 0.1 <= own < needed:
        return ErrorType.LOC, own_truth
    if other >= needed:
        return ErrorType.CLS, other_truth
    if own >= needed:
        return ErrorType.DUPE, None
    return ErrorType.BKG if max(own, other) <= 0.1 else ErrorType.BOTH, None


@given(generators)
def test_error_counts_at_any_confidence(rng):
    candidates = CandidatePairs.of(*boxes(rng), CLASSES)
    matching, shown = match(candidates, rng.choice([0.3, 0.5, 0.75])), rng.integers(0, len(candidates.detections) + 1)
    expected, sought = np.zeros((len(ErrorType), CLASSES), int), set(matching.partner[:shown])
    for rank in np.flatnonzero(matching.fp[:shown]):
        kind, claimed = error_of(candidates, rank, matching.threshold)
        expected[kind, candidates.detections.label[rank]] += 1
        sought.add(claimed)
    for truth in set(np.flatnonzero(~candidates.truths.crowd)) - sought:
        expected[ErrorType.MISS, candidates.truths.label[truth]] += 1
    operating = OperatingCounts(candidates, matching, cross_class_pairs(candidates, matching), shown)
    assert error_counts(operating, diagnose(candidates, matching)).tolist() == expected.tolist()


@given(generators)
def test_each_fix_s_gain(rng):
    candidates = CandidatePairs.of(*boxes(rng), CLASSES)
    matching, truths = match(candidates, 0.5), candidates.truths
    gains, before = ap_gains(candidates, matching, diagnose(candidates, matching)), matching_ap(candidates, matching)
    errors = {rank: error_of(candidates, rank, 0.5) for rank in np.flatnonzero(matching.fp)}
    for fix in ErrorType:
        free, ranked = set(np.flatnonzero(~truths.crowd)) - set(matching.partner), []
        for rank in np.flatnonzero(~matching.ignored):
            kind, claimed = errors.get(rank, (None, None))
            if kind is not fix:
                ranked.append((candidates.detections.label[rank], kind is None))
            elif claimed in free:
                ranked.append((truths.label[claimed], True))
            free.discard(claimed)
        for label in np.flatnonzero(candidates.support):
            dropped = sum(truths.label[truth] == label for truth in free) if fix is ErrorType.MISS else 0
            hits = [hit for each, hit in ranked if each == label]
            after = area_under_envelope(hits, candidates.support[label] - dropped, np.linspace(0, 1, 101))
            assert gains[fix, label] == pytest.approx(after - before[label], abs=1e-9)
