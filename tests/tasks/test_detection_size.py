"""How much a detection run holds: what it says of that, and what it refuses."""

import tracemalloc

import numpy as np
import pytest

from tests.evaluation.studies import open_boxes
from tests.strategies import street
from workbench.core.detection import Detections, Truths
from workbench.core.errors import InputError
from workbench.core.geometry import Rectangles
from workbench.metrics.detection.candidates import CandidatePairs

MEMORY = "workbench.metrics.detection.overlaps._MEMORY_FOR_PAIRS"


def test_the_image_count_follows_the_filter(tmp_path):
    truths, found = street(np.random.default_rng(0), 20)
    crowded = np.count_nonzero(np.bincount(truths.image) >= 5)
    assert open_boxes(tmp_path, truths, found, images=20).result.items.extent.startswith("20 images")
    filtered = open_boxes(tmp_path, truths, found, images=20, where="objects >= 5")
    assert filtered.result.items.extent.startswith(f"{crowded} of 20 images")


def piled(images, classes=1):
    """Each image has 100 objects and 100 detections, nearly all in one place: 10,000 overlapping pairs."""
    rng, count = np.random.default_rng(0), 100 * images

    def boxes():
        xywh = np.c_[rng.uniform(0, 5, (count, 2)), np.full((count, 2), 100.0)]
        return {"image": np.arange(count) // 100, "label": np.arange(count) % classes, "geometry": Rectangles(xywh)}

    never = np.zeros(count, dtype=bool)
    truths = Truths(**boxes(), area=np.full(count, 1e4), crowd=never, difficult=never)
    return truths, Detections(**boxes(), score=rng.random(count))


def test_too_many_overlaps_are_refused_before_they_are_all_held(monkeypatch):
    monkeypatch.setattr(MEMORY, 10**7)
    with pytest.raises(InputError, match=r"At least [1-9]\d\d,\d{3} pairs of boxes overlap"):
        CandidatePairs.of(*piled(500), 1)


def test_pairs_of_one_class_count_for_more(monkeypatch):
    monkeypatch.setattr(MEMORY, 10**7)
    assert len(CandidatePairs.of(*piled(5, classes=10), 10).overlaps.iou) == 50_000
    with pytest.raises(InputError, match="of memory"):
        CandidatePairs.of(*piled(5), 1)


def test_what_is_accepted_stays_within_the_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(MEMORY, 11 * 10**6)
    study = open_boxes(tmp_path, *piled(3), images=3)
    tracemalloc.start()
    try:
        assert type(study.result)(study.result.run, study.result.settings).metrics["ap50"] == 1
        assert tracemalloc.get_traced_memory()[1] < 11 * 10**6
    finally:
        tracemalloc.stop()


def test_a_sample_refuses_too_many_pairs_without_building_them():
    truths, detections = piled(2_500)
    tracemalloc.start()
    with pytest.raises(InputError, match="pairs of boxes overlap"):
        CandidatePairs.of(truths, detections, 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * 25_000_000  # bytes for each pair, of which one that is built takes 24
