"""Boundary IoU and the pixels near an edge, against SciPy's erosion."""

import numpy as np
import pytest
from scipy import ndimage

from tests.evaluation.studies import describe
from tests.files import open_study, write_label_images
from workbench.evaluation.selection import WrongPixels
from workbench.readers.segmentation.label_images import load_labels


def blobs(random, values, shape):
    coarse = random.choice(values, (shape[0] // 23 + 2, shape[1] // 31 + 2))
    down, across = random.integers(20, size=2)
    return np.kron(coarse, np.ones((23, 31), dtype=int))[down : down + shape[0], across : across + shape[1]]


def rim(mask, frame=0):
    depth = max(round(0.02 * np.hypot(*mask.shape)), 1)
    return mask & ~ndimage.binary_erosion(mask, np.ones((3, 3)), depth, border_value=frame)


def scenes(seed):
    random = np.random.default_rng(seed)
    truths = [blobs(random, [0, 1, 2, 255], shape) for shape in ((150, 210), (90, 60), (1, 40), (200, 3))]
    return truths, [np.where(blobs(random, [0, 0, 1], own.shape), 2, np.roll(own, 3, 1) % 255) for own in truths]


def boundary_ious(truths, predictions, classes):
    ious = []
    for members in classes:
        rims = [
            (rim(np.isin(truth, members)), rim(np.isin(predicted, members) & (truth != 255)))
            for truth, predicted in zip(truths, predictions, strict=True)
        ]
        ious.append(sum((a & b).sum() for a, b in rims) / sum((a | b).sum() for a, b in rims))
    return ious


@pytest.mark.parametrize("seed", range(3))
def test_boundary_iou_follows_filters_and_merges(seed, tmp_path):
    truths, predictions = scenes(seed)
    paths = write_label_images(tmp_path, truths, predictions)
    result = open_study(paths).result
    assert result.classes.table.columns["boundary_iou"] == pytest.approx(boundary_ious(truths, predictions, [0, 1, 2]))
    result = open_study(paths, where="image = 0", merges=(("both", ("1", "2")),)).result
    assert result.metrics["boundary_miou"] == pytest.approx(
        np.mean(boundary_ious(truths[:1], predictions[:1], [0, [1, 2]]))
    )


def test_what_is_predicted_under_the_ignore_label_costs_nothing(tmp_path):
    truths, _ = scenes(0)
    paths = write_label_images(tmp_path, truths, [np.where(own == 255, 1, own) for own in truths])
    assert open_study(paths).result.metrics["boundary_miou"] == 1


def test_the_image_colours_just_the_pixels_that_the_figure_counts(tmp_path):
    truths, predictions = (side[:1] for side in scenes(1))
    study = open_study(write_label_images(tmp_path, truths, predictions))
    near = np.logical_or.reduce([rim(truths[0] == value, frame=1) for value in (0, 1, 2)])
    wrong = (truths[0] != predictions[0]) & (truths[0] != 255)
    bars = describe(study, "edges").groups[0].bars
    for bar, mask in zip(bars, (wrong & near, wrong & ~near), strict=True):
        assert bar.value == pytest.approx(mask.sum() / wrong.sum())
        photo = describe(study, "image", selection=bar.selection)
        assert ((photo.overlay.rgba(load_labels(photo.source.labels, 1000))[..., 0] > 0) == mask).all()
        zoomed = photo.overlay.rgba(load_labels(photo.source.labels, 1000, (0.2, 0.2, 0.4, 0.4)))
        assert ((zoomed[..., 0] > 0) == mask[30:90, 42:126]).all()
    assert [bar.selection for bar in bars] == [WrongPixels(True), WrongPixels(False)]
