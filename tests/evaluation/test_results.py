from dataclasses import replace

import numpy as np
import pytest

from tests.files import SCORED, THREE_CLASSES, evaluate_files, evaluate_text, note_codes
from workbench.evaluation.settings import Settings
from workbench.metrics.registry import METRICS
from workbench.readers.samples import find_sample


@pytest.mark.parametrize(
    ("text", "threshold"),
    [
        (SCORED, 0.5),
        ("y_true,logit\n1,2\n0,-1\n", 0),
        ("y_true,score\n1,7\n1,4\n0,3\n", 4),
        ("y_true,y_pred,y_score\n1,1,0.3\n0,1,0.2\n0,0,0.1\n", 0.2),
    ],
)
def test_where_the_threshold_starts(text, threshold, tmp_path):
    assert evaluate_text(tmp_path, text).metrics["threshold"] == threshold


def test_labels_that_no_cut_gives_stand_until_one_is_set(tmp_path):
    result = evaluate_text(tmp_path, "y_true,y_pred,y_score\n1,1,0.2\n0,0,0.4\n1,1,0.9\n")
    assert (result.metrics["threshold"], result.metrics["tp"]) == (None, 2)
    assert result.at(Settings(0.5)).metrics["tp"] == 1


def test_a_class_s_threshold_sends_the_rest_to_their_runner_up(tmp_path):
    assert evaluate_text(tmp_path, THREE_CLASSES).classes.confusion.counts.tolist() == [
        [1, 2, 0],
        [0, 1, 0],
        [0, 0, 2],
    ]
    result = evaluate_text(tmp_path, THREE_CLASSES, positive="b", threshold=0.7)
    assert result.classes.confusion.counts.tolist() == [[2, 0, 1], [0, 1, 0], [0, 0, 2]]
    assert "class-threshold" in note_codes(result)


@pytest.mark.parametrize(
    "text",
    [
        "y_true,y_score\n0,0.2\n0,0.1\n",
        "y_true,y_score\n1,0.8\n1,0.7\n",
        "y_true,y_pred\n1,1\n0,0\n",
        "y_true,y_pred\na,a\nb,c\n",
        "y_true,prob_a,prob_b,prob_c\na,0.8,0.1,0.1\n",
        "y_true,y_pred\n0.5,1\n0.5,2\n",
    ],
)
def test_every_undefined_value_has_its_note(text, tmp_path):
    result = evaluate_text(tmp_path, text)
    said = " ".join(note.message for note in result.notes if note.code == "undefined-metric")
    lacking = [METRICS[key].name for key, value in result.metrics.items() if value is None]
    assert lacking
    assert [name for name in lacking if name not in said] == []


@pytest.mark.parametrize("sample", ["binary", "multiclass", "detection"])
def test_every_cell_lists_as_many_items_as_it_counts(sample):
    start = evaluate_files(find_sample(sample).paths)
    start = start.at(replace(start.settings, focus=start.classes.names[1]))
    for result in (start, start.at(replace(start.settings, threshold=0.1, iou=0.7))):
        for cell, count in np.ndenumerate(result.classes.confusion.counts):
            assert len(result.items.listing(result.classes.confusion.cell(*cell))) == count


def test_the_classes_of_imagenet_21k_need_no_dense_matrix(tmp_path):
    truth = np.tile(np.arange(21_841), 3)
    predicted = np.where(np.arange(len(truth)) < 21_000, (truth + 1) % 21_841, truth)
    result = evaluate_text(tmp_path, "y_true,y_pred\n" + "".join(map("{},{}\n".format, truth, predicted)))
    assert (result.task, result.metrics["accuracy"]) == ("multiclass", pytest.approx(1 - 21_000 / len(truth)))
    assert len(result.classes.confusion.cells.count) == 21_841 + 21_000
    assert "counts" not in vars(result.classes.confusion)


@pytest.mark.parametrize("scale", [1, 10])
def test_thousands_of_whole_amounts_are_a_regression(scale, tmp_path):
    random = np.random.default_rng(0)
    truth = scale * random.integers(1000, 9000, 20_000)
    rows = map("{},{}\n".format, truth, truth + random.integers(-200, 200, len(truth)))
    assert evaluate_text(tmp_path, "y_true,y_pred\n" + "".join(rows)).task == "regression"
