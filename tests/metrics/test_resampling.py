"""Counting an image some number of times, against really copying it."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings

from tests.strategies import boxes, boxes_at, generators
from workbench.core.detection import Detections, Truths
from workbench.core.geometry import Rectangles
from workbench.metrics.detection.candidates import CandidatePairs
from workbench.metrics.detection.coco import SIZE_BANDS, coco_scores
from workbench.metrics.detection.matching import match
from workbench.metrics.detection.operating_counts import OperatingCounts, cross_class_pairs
from workbench.metrics.detection.protocol_scores import ProtocolScores
from workbench.metrics.detection.protocols import COCO, PROTOCOLS, VOC07
from workbench.metrics.detection.resampling import ap_resampler
from workbench.metrics.unit_statistics import resampler_of
from workbench.tasks.detection.uncertainty import DetectionUncertainty

IMAGES, CLASSES = 4, 3


def copied(found, times):
    rows = np.repeat(np.arange(len(found)), times[found.image])
    copy = np.array([each for count in times[found.image] for each in range(count)], dtype=int)
    return replace(boxes_at(found, rows), image=found.image[rows] + IMAGES * copy)


def operating_counts(candidates):
    matching = match(candidates, 0.6)
    return OperatingCounts(candidates, matching, cross_class_pairs(candidates, matching), candidates.shown_at(0.4))


@pytest.mark.parametrize("protocol", PROTOCOLS.values(), ids=PROTOCOLS)
@settings(max_examples=25)
@given(generators)
def test_counting_an_image_again_is_copying_it(protocol, rng):
    both, times = boxes(rng, ties=False), rng.integers(0, 5, IMAGES)
    candidates = CandidatePairs.of(*both, CLASSES, protocol)
    copy = CandidatePairs.of(*(copied(each, times) for each in both), CLASSES, protocol)
    ours = ap_resampler(candidates, 0.6)(times.astype(float))
    by_class = ProtocolScores(copy).class_ap(0.6)
    assert ours["ap"] == pytest.approx(by_class, abs=1e-9, nan_ok=True)
    assert ours["all"] == pytest.approx(copy.support)
    if protocol is COCO:
        for key in ours.keys() - SIZE_BANDS.keys():
            assert ours[key] == pytest.approx(coco_scores(copy).by_class[key], abs=1e-9, nan_ok=True)
    # Of the run, the counts need only the number of images.
    run = SimpleNamespace(dataset=SimpleNamespace(images=range(IMAGES)))
    statistics = DetectionUncertainty(
        run, ProtocolScores(candidates), operating_counts(candidates), "ap"
    ).unit_statistics()
    expected = operating_counts(copy).counts.pooled().values(0)
    assert resampler_of(statistics)(times.astype(float)) == {
        key: expected[key] for key in ("precision", "recall", "f1")
    }


@pytest.mark.parametrize(("protocol", "ap"), [(COCO, 70 / 101), (VOC07, 7 / 11)])
def test_seven_of_ten_found_falls_short_of_the_grid_point_here_too(protocol, ap):
    image, zeros, xywh = np.arange(10), np.zeros(10, dtype=int), np.tile([0.0, 0, 9, 9], (10, 1))
    truths = Truths(
        image=image, label=zeros, geometry=Rectangles(xywh), area=zeros + 81.0, crowd=zeros > 0, difficult=zeros > 0
    )
    found = Detections(image=image, label=zeros, geometry=Rectangles(xywh), score=image / 10).take(image[:7])
    resample = ap_resampler(CandidatePairs.of(truths, found, 1, protocol), 0.5)
    assert resample(np.ones(10))["ap50"] == pytest.approx([ap])


@pytest.mark.parametrize("band", ["all", "small", "large"])
def test_one_size_band_alone_has_the_aps_that_it_has_among_all(band):
    rng = np.random.default_rng(0)
    candidates, times = CandidatePairs.of(*boxes(rng, ties=False), CLASSES, COCO), rng.integers(0, 3, IMAGES) * 1.0
    alone, among_all = ap_resampler(candidates, 0.5, band)(times), ap_resampler(candidates, 0.5)(times)
    assert ("ap" if band == "all" else f"ap_{band}") in alone
    np.testing.assert_equal(alone, {key: among_all[key] for key in alone})
