"""Counting an image some number of times, against really copying it."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

from tests.strategies import boxes, boxes_at, generators
from workbench.core.detection import Detections, Truths
from workbench.metrics.detection.average_precision import matching_ap
from workbench.metrics.detection.candidates import CandidatePairs
from workbench.metrics.detection.coco import coco_scores
from workbench.metrics.detection.matching import match
from workbench.metrics.detection.operating_counts import OperatingCounts, cross_class_pairs
from workbench.metrics.detection.protocols import Protocol
from workbench.metrics.detection.resampling import ap_resampler

IMAGES, CLASSES = 4, 3


def copied(found, times):
    rows = np.repeat(np.arange(len(found)), times[found.image])
    copy = np.array([each for count in times[found.image] for each in range(count)], dtype=int)
    return replace(boxes_at(found, rows), image=found.image[rows] + IMAGES * copy)


def tally_of(candidates):
    matching = match(candidates, 0.6)
    return OperatingCounts(candidates, matching, cross_class_pairs(candidates, matching), candidates.shown_at(0.4))


@pytest.mark.parametrize("protocol", Protocol)
@settings(max_examples=25)
@given(generators)
def test_counting_an_image_again_is_copying_it(protocol, rng):
    both, times = boxes(rng, ties=False), rng.integers(0, 5, IMAGES)
    candidates = CandidatePairs.of(*both, CLASSES, Rules(protocol))
    copy = CandidatePairs.of(*(copied(each, times) for each in both), CLASSES, Rules(protocol))
    ours = ap_resampler(candidates, 0.6)(times.astype(float))
    by_class = coco_scores(copy).class_ap if protocol is Protocol.COCO else matching_ap(copy, match(copy, 0.6))
    assert ours.pop("classes") == pytest.approx(by_class, abs=1e-9, nan_ok=True)
    if protocol is Protocol.COCO:
        assert ours == pytest.approx({key: coco_scores(copy).values[key] for key in ours}, abs=1e-9)
    assert counts_resampler(tally_of(candidates))(times.astype(float)) == tally_of(copy).counts.pooled().values(0)


@pytest.mark.parametrize(("protocol", "ap"), [(Protocol.COCO, 70 / 101), (Protocol.VOC07, 7 / 11)])
def test_seven_of_ten_found_falls_short_of_the_grid_point_here_too(protocol, ap):
    image, zeros, xywh = np.arange(10), np.zeros(10, dtype=int), np.tile([0.0, 0, 9, 9], (10, 1))
    truths = Truths(image=image, label=zeros, xywh=xywh, area=zeros + 81.0, crowd=zeros > 0, difficult=zeros > 0)
    found = Detections(image=image, label=zeros, xywh=xywh, score=image / 10).take(image[:7])
    resample = ap_resampler(CandidatePairs.of(truths, found, 1, Rules(protocol)), 0.5)
    assert resample(np.ones(10))["ap50"] == pytest.approx(ap)
