"""Protocols that are no preset: each rule must take effect alone."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

from tests.strategies import boxes, generators
from workbench.core.detection import Detections, Truths
from workbench.core.geometry import Rectangles
from workbench.metrics.detection.candidates import CandidatePairs
from workbench.metrics.detection.protocol_scores import ProtocolScores
from workbench.metrics.detection.protocols import COCO, COCO_IOU_GRID, Crowds, Interpolation, LimitScope, Matcher
from workbench.metrics.detection.resampling import ap_resampler

BOX, LOWER, FAR = (0, 0, 100, 100), (0, 10, 100, 100), (500, 0, 100, 100)
HALF = 51 / 101  # the AP of a perfect precision up to a recall of 0.5


def candidates_of(protocol, objects, detections, labels=None, crowd=(), difficult=()):
    """All are on one image, and the detections are by rank. The labels are those of the objects and the detections."""
    shapes, found = (Rectangles(np.array(each, dtype=float)) for each in (objects, detections))
    image, found_image = np.zeros(len(shapes), int), np.zeros(len(found), int)
    flags = (np.isin(np.arange(len(shapes)), each) for each in (crowd, difficult))
    truths = Truths(image, np.array(labels or image), shapes, shapes.area, *flags)
    ranked = Detections(found_image, np.array(labels or found_image), found, 1 / np.arange(1, len(found) + 1))
    return CandidatePairs.of(truths, ranked, 2, protocol)


@pytest.mark.parametrize(
    ("rules", "objects", "detections", "more", "under_coco", "expected"),
    [
        ({"matcher": Matcher.BEST_ONLY}, [BOX, LOWER], [BOX, BOX], {}, 0.7 + 0.3 * HALF, HALF),
        ({"pixel_offset": 1}, [(0, 0, 9, 9)], [(0, 0, 9, 4.2)], {}, 0, 0.1),
        ({"crowds": Crowds.IGNORED}, [BOX, FAR], [(510, 10, 9, 9), BOX], {"crowd": [1]}, 1, 0.5),
        ({"ignores_difficult": True}, [BOX, FAR], [BOX], {"difficult": [1]}, HALF, 1),
        ({"max_detections": 1}, [BOX, FAR], [BOX, FAR], {}, 1, HALF),
        ({"max_detections": 1}, [BOX, FAR], [BOX, FAR], {"labels": [0, 1]}, 1, 1),
        ({"max_detections": 1, "limit_scope": LimitScope.IMAGE}, [BOX, FAR], [BOX, FAR], {"labels": [0, 1]}, 1, 0.5),
        ({"iou_grid": (0.25, 0.9)}, [BOX], [LOWER], {}, 0.7, 0.5),
        ({"iou_grid": None}, [BOX], [LOWER], {}, 0.7, 1),
        ({"interpolation": Interpolation.POINTS_11}, [BOX, FAR], [BOX], {}, HALF, 6 / 11),
        ({"interpolation": Interpolation.ALL_POINTS}, [BOX, FAR], [BOX], {}, HALF, 0.5),
    ],
)
def test_one_rule_changes_ap_as_worked_out_by_hand(rules, objects, detections, more, under_coco, expected):
    for protocol, ap in ((COCO, under_coco), (replace(COCO, **rules), expected)):
        candidates = candidates_of(protocol, objects, detections, **more)
        assert ProtocolScores(candidates).values(0.5)["ap"] == pytest.approx(ap)
        assert np.nanmean(ap_resampler(candidates, 0.5)(np.ones(1))["ap"]) == pytest.approx(ap)


def test_without_size_bands_only_ap_is_given():
    values = ProtocolScores(candidates_of(replace(COCO, has_size_bands=False), [BOX], [LOWER])).values(0.5)
    defined = {key: value for key, value in values.items() if value is not None}
    assert defined == pytest.approx({"ap": 0.7, "ap50": 1, "ap75": 1})


@settings(max_examples=15)
@given(generators)
def test_the_general_way_gives_the_twelve_numbers_of_coco_s_single_pass(rng):
    """The grid in falling order is the same set of thresholds, but is not taken for COCO's."""
    both, protocols = boxes(rng), (COCO, replace(COCO, iou_grid=COCO_IOU_GRID[::-1]))
    single_pass, general = (ProtocolScores(CandidatePairs.of(*both, 3, each)).values(0.5) for each in protocols)
    assert general == pytest.approx(single_pass, abs=1e-9)
