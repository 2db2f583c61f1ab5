import numpy as np
import pandas as pd
import pytest

from tests.evaluation.studies import open_frames, open_splits
from tests.strategies import calibrated_table, multilabel_table
from workbench.evaluation.selection import Cell
from workbench.evaluation.study_notes import study_notes


def test_a_filter_may_name_a_label_that_only_some_runs_have(tmp_path):
    frame = calibrated_table(np.random.default_rng(0), 40)
    splits = {"train": frame.assign(shop=["x", "y"] * 20), "test": frame.assign(shop=["y", "z"] * 20)}
    assert [each.units for each in open_splits(tmp_path, splits, where="shop != x").results] == [20, 40]


def test_labels_keep_their_thresholds_in_a_split_that_lists_them_in_another_order(tmp_path):
    frame = multilabel_table(np.random.default_rng(0))
    study = open_splits(tmp_path, {"val": frame, "test": frame[frame.columns[::-1]]}, choose="f1", per_class=True)
    first, second = (
        dict(zip(each.classes.names, each.thresholding.class_thresholds, strict=True)) for each in study.results
    )
    assert list(first) == list(second)[::-1]
    assert first == second


def test_single_precision_scores_are_listed_as_they_are_counted(tmp_path):
    frame = pd.DataFrame({"y_true": [1, 1, 0], "y_score": np.float32([0.9, 0.7, 0.1])})
    result = open_frames(tmp_path, frame, threshold=0.7).result
    assert len(result.items.listing(Cell("1", "1"))) == result.metrics["tp"]


def test_a_filter_that_empties_validation_does_not_tune_on_test(tmp_path):
    splits = {
        "val": pd.DataFrame({"y_true": [1, 0], "y_score": [0.8, 0.2], "shop": "x"}),
        "test": pd.DataFrame({"y_true": [1, 0], "y_score": [0.6, 0.2], "shop": "y"}),
    }
    study = open_splits(tmp_path, splits, where="shop = y", choose="f1")
    assert (study.result.run.split, study.result.thresholding.threshold) == ("test", 0.8)
    assert "threshold-unfiltered" in [note.code for note in study_notes(study)]


@pytest.mark.parametrize(("has_ids", "expected"), [(False, 1), (True, 0)])
def test_pairing_by_position_gets_a_note(tmp_path, has_ids, expected):
    frame = pd.DataFrame({"y_true": [1, 1, 0, 0], "y_score": [0.9, 0.4, 0.6, 0.1]})
    if has_ids:
        frame["id"] = list("abcd")
    study = open_frames(tmp_path, frame, frame.assign(y_score=[0.8, 0.7, 0.2, 0.3]))
    assert [note.code for note in study_notes(study)].count("paired-by-position") == expected
