"""The interval of a class, and the test of its change."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from tests.evaluation.studies import open_boxes, open_frames, replicates
from tests.files import open_study
from workbench.core.detection import Detections, Truths
from workbench.core.geometry import Rectangles
from workbench.core.options import Role
from workbench.evaluation.statistics.comparison import differences
from workbench.evaluation.statistics.intervals import class_intervals, intervals
from workbench.metrics.bootstrap import FEW_REPLICATES
from workbench.utils.progress import no_progress


@pytest.fixture(autouse=True)
def few_replicates():
    with replicates(FEW_REPLICATES):
        yield


def places(sources):
    """Returns the image or patient of each of 120 cats and 60 dogs. The dogs share that many sources of the 60."""
    return np.r_[np.arange(120) % 60, np.arange(60) % sources]


IS_DOG = np.arange(180) >= 120
# The second model misses every third dog, in runs of two, so that two sources would lose alike.
IS_MISSED = IS_DOG & (np.arange(180) % 6 < 2)


def detectors(folder, sources):
    boxes = Rectangles(np.c_[30.0 * np.arange(180), np.zeros(180), np.full((180, 2), 20.0)])
    never = np.zeros(180, dtype=bool)
    truths = Truths(places(sources), IS_DOG * 1, boxes, area=boxes.area, crowd=never, difficult=never)
    found = Detections(truths.image, truths.label, boxes, np.full(180, 0.9))
    return open_boxes(folder, truths, found, found.take(np.flatnonzero(~IS_MISSED)), images=60).results


def classifiers(folder, sources):
    truth = np.where(IS_DOG, "dog", np.where(np.arange(180) < 60, "cat", "eel"))
    first = pd.DataFrame({"patient": places(sources), "y_true": truth, "y_pred": truth})
    second = first.assign(y_pred=np.where(IS_MISSED, "cat", truth))
    return open_frames(folder, first, second, columns=((Role.GROUP, "patient"),)).results


def taggers(folder, sources):
    is_cat = np.arange(180) < 150
    labels = {"true_cat": is_cat, "true_dog": IS_DOG, "pred_cat": is_cat, "pred_dog": IS_DOG}
    first = pd.DataFrame(labels).astype(int).assign(patient=places(sources))
    second = first.assign(pred_dog=(IS_DOG & ~IS_MISSED) * 1)
    return open_frames(folder, first, second, columns=((Role.GROUP, "patient"),)).results


def segmenters(folder, sources):
    """Every image has a pixel of a dog, but those of the sources have 600."""
    for image in range(60):
        truth = np.zeros(900, dtype=np.uint8)
        truth[: 600 if image < sources else 1] = 1
        worse = np.where(np.arange(900) % 3 == 2, 0, truth)
        for name, pixels in (("truth", truth), ("a", truth), ("b", worse)):
            (folder / name).mkdir(exist_ok=True)
            Image.fromarray(pixels.reshape(30, 30)).save(folder / name / f"{image}.png")
    return open_study([folder / "a", folder / "b"], truth=folder / "truth").results


MODELS = [(detectors, "dog"), (classifiers, "dog"), (taggers, "dog"), (segmenters, "1")]


@pytest.mark.parametrize(("models", "name"), MODELS)
def test_a_class_from_two_images_or_groups_gets_no_tight_interval_and_no_verdict(models, name, tmp_path):
    first, second = models(tmp_path, 2)
    for result in (first, second):
        low, high = class_intervals(result, no_progress)[name]
        assert high - low > 0.6
    change = differences(first, second, no_progress, tested=True).classes[name]
    assert change.p_value >= 0.5
    assert change.interval[0] < -0.6 < 0.2 < change.interval[1]


@pytest.mark.parametrize(("models", "name"), MODELS)
def test_the_same_class_from_sixty_gets_both(models, name, tmp_path):
    first, second = models(tmp_path, 60)
    assert class_intervals(first, no_progress)[name][0] > 0.9
    change = differences(first, second, no_progress, tested=True).classes[name]
    assert change.is_clear
    assert change.interval[0] < change.size < change.interval[1] < -0.05


def test_a_mean_ap_is_no_surer_than_the_images_behind_its_classes(tmp_path):
    assert intervals(detectors(tmp_path, 2)[0], no_progress)["ap"][0] < 0.7
    assert intervals(detectors(tmp_path, 60)[0], no_progress)["ap"][0] > 0.9


def test_among_80_classes_the_larger_loss_has_the_smaller_p_value_however_thin_the_class(tmp_path):
    """Class k has 28 rows, of which the second model gives k to the last class if k is at most 20."""
    label, row = np.divmod(np.arange(80 * 28), 28)
    truth = np.array([f"k{index}" for index in label])
    first = pd.DataFrame({"y_true": truth, "y_pred": truth})
    second = first.assign(y_pred=np.where((row < label) & (label <= 20), "k79", truth))
    classes = differences(*open_frames(tmp_path, first, second).results, no_progress, tested=True).classes
    changes = [classes[f"k{lost}"] for lost in (0, 2, 4, 8, 14, 20)]
    p_values = [change.p_value for change in changes]
    assert p_values == sorted(p_values, reverse=True)
    assert [change.interval[1] < 0 for change in changes] == [False, False, False, True, True, True]
    assert [p_value < 0.05 for p_value in p_values] == [False, False, False, True, True, True]
    assert changes[-1].adjusted_p_value == pytest.approx(80 * p_values[-1], rel=0.1)
    assert changes[-1].is_clear
    assert not changes[3].is_clear
