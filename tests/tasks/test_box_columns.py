import json

import pytest
from PIL import Image

from tests.files import open_study, write_pets
from tests.simulations.planted import box_study
from workbench.evaluation.edits import set_options
from workbench.evaluation.filtering.syntax import parse_filter
from workbench.evaluation.slicing.slices import slices
from workbench.readers.column_names import DERIVED_BOX_COLUMNS
from workbench.tasks.detection.reasons import reason, what_happened
from workbench.utils.progress import no_progress


@pytest.fixture
def street(tmp_path):
    """A bright image whose car is found, and a dark one with a found car, a missed one and a false positive."""
    images = [
        {"id": at, "file_name": f"{name}/{at}.png", "width": 100, "height": 100}
        for at, name in enumerate(("day", "night"))
    ]
    for image, grey in zip(images, (200, 20), strict=True):
        (tmp_path / image["file_name"]).parent.mkdir()
        Image.new("L", (100, 100), grey).save(tmp_path / image["file_name"])
    boxes = [(0, [0, 10, 40, 20], False), (1, [10, 10, 20, 20], False), (1, [70, 70, 10, 20], True)]
    objects = [
        {"image_id": at, "category_id": 1, "bbox": box, "attributes": {"occluded": hidden}} for at, box, hidden in boxes
    ]
    found = [(0, [0, 10, 40, 20], 0.9), (1, [10, 10, 20, 20], 0.6), (1, [40, 70, 20, 20], 0.8)]
    (tmp_path / "gt.json").write_text(
        json.dumps({"images": images, "annotations": objects, "categories": [{"id": 1, "name": "car"}]})
    )
    (tmp_path / "dt.json").write_text(
        json.dumps([{"image_id": at, "category_id": 1, "bbox": box, "score": score} for at, box, score in found])
    )
    return lambda where: (
        open_study(
            [tmp_path / "dt.json"], truth=tmp_path / "gt.json", images=tmp_path, threshold=0.5, where=where
        ).result
    )


@pytest.mark.parametrize(
    ("where", "counts"),
    [
        ("folder = night", (1, 1, 1)),
        ("brightness > 0.5", (1, 0, 0)),
        ("aspect_ratio > 1.5", (1, 0, 0)),
        ("at_edge = true", (1, 0, 0)),
        ("y > 0.5", (0, 1, 1)),
        ("occluded = true", (0, 0, 1)),
        ("not occluded = 1", (2, 0, 0)),
        ("overlap = 0", (2, 0, 1)),
        ("confidence >= 0.7", (1, 1, 2)),
        ("iou > 0 and folder = night", (1, 0, 1)),
    ],
)
def test_what_a_filter_leaves(street, where, counts):
    metrics = street(where).metrics
    assert (metrics["tp"], metrics["fp"], metrics["fn"]) == counts


def test_what_only_objects_have_gives_no_precision(street):
    result = street("occluded = false")
    assert [result.metrics[key] for key in ("precision", "f1", "ap", "recall")] == [None, None, None, 1]
    assert any("only objects have" in note.message for note in result.notes)


def test_a_filter_on_confidence_says_what_it_does_to_ap(street):
    result = street("confidence >= 0.7")
    assert result.metrics["ap"] == pytest.approx(34 / 101)
    assert "detections-filtered" in [note.code for note in result.notes]


@pytest.mark.parametrize("protocol", ["coco", "voc"])
def test_slices_by_class_equal_filters_by_class(tmp_path, protocol):
    study, _ = box_study(tmp_path, "category", seed=5, images=40)
    result = study.with_settings(set_options(study, protocol=protocol)).result
    found = slices(result, "class", no_progress)
    assert len(found) == 3
    for each in found:
        part = result.under(parse_filter(each.where))
        assert each.metrics == pytest.approx(part.metrics)
        assert {key: own.count for key, own in each.supports.items()} == {
            key: part.uncertainty.support(key).count for key in each.supports
        }


def test_no_field_of_a_file_can_take_a_derived_column_s_name(street):
    assert set(street("").columns.names) - {"occluded"} == DERIVED_BOX_COLUMNS


@pytest.mark.parametrize("where", ["class = cat", "x < 0.5 and class != dog"])
def test_a_filter_does_not_change_why_a_box_is_wrong(tmp_path, where):
    """A dog was called a cat, and the filter leaves out the dog."""
    whole, filtered = (open_study(write_pets(tmp_path), threshold=0.5, where=each).result for each in ("", where))
    assert filtered.classes.errors(0) == whole.classes.errors(0)
    boxes = filtered.items.boxes
    assert what_happened(boxes, boxes.box(1)) == "A dog was called a cat"


def test_a_duplicate_on_an_object_outside_the_filter_is_still_one(tmp_path):
    found = [(1, 1, [10, 10, 33, 33], 0.9), (1, 1, [10, 10, 31, 31], 0.8)]
    files = write_pets(tmp_path, truths=[(1, 1, [10, 10, 34, 34])], detections=found)
    boxes = open_study(files, threshold=0.5, where="size = small").result.items.boxes
    assert reason(boxes, boxes.box(1)) == "this cat was already found"


def test_a_filter_leaves_the_threshold_its_digits(tmp_path):
    found = [(1, 1, [10, 10, 40, 40], 0.9), (1, 2, [100, 10, 40, 40], 0.7124), (2, 2, [0, 0, 9, 9], 0.7122)]
    files = write_pets(tmp_path, detections=found)
    texts = [open_study(files, threshold=0.7123, where=each).result.thresholding.text for each in ("", "class = cat")]
    assert texts == ["0.7123", "0.7123"]
