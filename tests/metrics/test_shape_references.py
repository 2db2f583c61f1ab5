"""Masks and keypoints against pycocotools, rotated boxes against shapely, and label images against scikit-learn."""

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pycocotools import mask
from sklearn import metrics

from tests.files import open_study, write_label_images
from tests.metrics import random_shapes
from tests.metrics.random_shapes import pycocotools_stats, study_of_coco
from tests.strategies import generators
from workbench.core.box_fields import BoxFormat
from workbench.core.geometry import Shape
from workbench.core.options import ClassIds
from workbench.core.rle import decoded, encoded, measured
from workbench.core.rotated_boxes import RotatedBoxes, turned_corners, untangled

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.mark.parametrize("with_boxes", [True, False])
@pytest.mark.parametrize(
    ("make", "shape", "kind"),
    [(random_shapes.masks, Shape.MASK, "segm"), (random_shapes.poses, Shape.KEYPOINTS, "keypoints")],
)
def test_every_number_of_pycocotools(make, shape, kind, with_boxes, tmp_path):
    for seed in range(15):
        results, truth = make(np.random.default_rng(seed), with_boxes)
        expected = pycocotools_stats(results, truth, kind)
        options = {"box_format": BoxFormat.XYWH, "class_ids": ClassIds.AS_IS}
        ours = study_of_coco(tmp_path, results, truth, shape=shape, **options).result.metrics
        assert list(ours.values())[: len(expected)] == pytest.approx(expected, abs=1e-9), seed


@given(generators)
def test_packed_runs_are_read_and_written_as_pycocotools_does(rng):
    height, width = rng.integers(1, 300, 2).tolist()
    shares = rng.choice([0, 0.001, 0.5, 0.999, 1], 5)
    images = [np.asfortranarray(rng.random((height, width)) < share) for share in shares]
    texts = [mask.encode(each.view(np.uint8))["counts"] for each in images]
    covered, foreground = measured(texts)
    assert (set(covered), foreground.tolist()) == ({height * width}, [each.sum() for each in images])
    for text, image in zip(texts, images, strict=True):
        assert encoded(*decoded(text, height), height, width) == encoded(image, 0, 0, height, width) == text


@given(st.lists(st.binary(max_size=12), max_size=5))
def test_a_malformed_text_leaves_its_neighbours_alone(junk):
    sound = mask.encode(np.eye(40, dtype=np.uint8, order="F"))["counts"]
    covered, foreground = measured([text for each in junk for text in (each, sound)])
    assert (covered[1::2].tolist(), foreground[1::2].tolist()) == ([1600] * len(junk), [40] * len(junk))


@given(generators)
def test_rotated_iou_is_shapely_s(rng):
    """Whole coordinates on a small grid give shared sides and corners, concave shapes, flat ones and crossed ones."""
    scale, offset = rng.choice([1, 0.37, 1000]), rng.choice([0, 1e4])
    raw = [
        offset + scale * (rng.integers(0, 7, (60, 4, 2)) + rng.choice([0, 1]) * rng.random((60, 4, 2))) for _ in "ab"
    ]
    first, second = (RotatedBoxes(untangled(corners)[0]) for corners in raw)
    crowd, every, ours = rng.random(60) < 0.2, np.arange(60), np.zeros(60)
    own, _, iou = first.similarity(every, second, every, crowd)
    ours[own] = iou
    a, b = (
        shapely.make_valid(shapely.polygons(each.corners - offset), method="structure", keep_collapsed=False)
        for each in (first, second)
    )
    shared = shapely.area(shapely.intersection(a, b, grid_size=1e-12 * scale))
    union = np.where(crowd, shapely.area(a), shapely.area(a) + shapely.area(b) - shared)
    assert ours == pytest.approx(shared / np.maximum(union, 1e-3 * scale**2), abs=1e-8)


def test_a_self_crossing_box_is_its_hull():
    corners, crossed = untangled(np.array([[(0, 0), (4, 2), (4, 0), (0, 2)], [(0, 0), (4, 0), (1, 1), (0, 4)]], float))
    assert (RotatedBoxes(corners).area.tolist(), crossed) == ([8, 4], 1)


@pytest.mark.parametrize(("sides", "turn", "error"), [((40, 10), 20, 20), ((40, 10), 170, 10), ((10, 10), 80, 10)])
def test_the_angle_s_error_allows_for_a_box_s_symmetry(sides, turn, error):
    boxes = RotatedBoxes(turned_corners(np.array([(0, 0, *sides, 0.3), (5, 5, *sides, 0.3 + np.radians(turn))])))
    assert boxes.angle_error(0, boxes, 1) == pytest.approx(error)


@pytest.mark.parametrize("seed", range(8))
def test_label_images_give_scikit_learn_s_numbers(seed, tmp_path):
    rng = np.random.default_rng(seed)
    truths = [rng.choice([0, 1, 2, 5, 255], rng.integers(3, 12, 2)) for _ in range(4)]
    predictions = [np.where(rng.random(t.shape) < 0.6, t, rng.choice([0, 1, 2, 7, 255], t.shape)) for t in truths]
    paths = write_label_images(tmp_path, truths, predictions)
    for where, kept in (("", slice(None)), ("image in (1, 2)", slice(1, 3))):
        result = open_study(paths, where=where).result
        truth, predicted = (np.concatenate([each.ravel() for each in side[kept]]) for side in (truths, predictions))
        truth, predicted = truth[truth != 255], predicted[truth != 255]
        labels = sorted({*truth, *predicted} - {255})
        assert {key: value for key, value in result.metrics.items() if key != "boundary_miou"} == pytest.approx(
            {
                "miou": metrics.jaccard_score(truth, predicted, labels=labels, average="macro"),
                "miou_foreground": metrics.jaccard_score(truth, predicted, labels=labels[1:], average="macro"),
                "dice_macro": metrics.f1_score(truth, predicted, labels=labels, average="macro"),
                "pixel_accuracy": metrics.accuracy_score(truth, predicted),
                "recall_macro": metrics.recall_score(truth, predicted, labels=sorted(set(truth)), average="macro"),
            }
        )
    alone = open_study(paths, where="image = 1").result.metrics
    assert {key: scores[0] for key, scores in result.columns.image_scores.items()} == pytest.approx(
        {key: alone[key] for key in result.columns.image_scores}
    )
