"""The ways to say that a row has several labels."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from tests.files import evaluate_files, evaluate_text, note_codes
from tests.readers.tables.tables import CLASSES, opened
from workbench.core.options import Task

MARKS = np.array(list(product([0, 1], repeat=3)))
PREDICTED = np.roll(MARKS, 1, axis=0)
SCORES = PREDICTED / 2 + 0.25


def names(row):
    return CLASSES[row == 1].tolist()


def as_r_writes(labels):
    return f"c({str(labels)[1:-1]})".replace("'", '"') if len(labels) > 1 else "".join(labels) or "character(0)"


CELLS = {
    "bars": lambda row: "|".join(names(row)),
    "commas": lambda row: ", ".join(names(row)),
    "spaces": lambda row: " ".join(names(row)),
    "list": lambda row: str(names(row)),
    "set": lambda row: str(set(names(row))),
    "tuple": lambda row: str(tuple(names(row))),
    "R": lambda row: as_r_writes(names(row)),
    "numbers": lambda row: ",".join(map(str, np.flatnonzero(row) + 1)),
    "list of numbers": lambda row: str(np.flatnonzero(row).tolist()),
    "vector": str,
    "vector of truth values": lambda row: str((row == 1).tolist()),
}


@pytest.mark.parametrize("form", CELLS)
def test_labels_in_one_cell(form, tmp_path):
    frame = pd.DataFrame({"labels": map(CELLS[form], MARKS), "predicted": map(CELLS[form], PREDICTED)})
    run = evaluate_text(tmp_path, frame.to_csv()).run
    assert (run.dataset.truth.T.tolist(), run.predictions.predicted.T.tolist()) == (MARKS.tolist(), PREDICTED.tolist())


@pytest.mark.parametrize(("truth", "score"), [("true_{}", "prob_{}"), ("{}", "{}_pred"), ("label.{}", "scores.{}")])
def test_columns_pair_up_by_label(truth, score, tmp_path):
    header = [*map(truth.format, CLASSES), *map(score.format, CLASSES[::-1])]
    run = evaluate_text(tmp_path, pd.DataFrame(np.c_[MARKS, SCORES[:, ::-1]], columns=header).to_csv()).run
    assert run.dataset.classes == ("cat", "dog", "eel")
    assert (run.dataset.truth.T.tolist(), run.predictions.scores.T.tolist()) == (MARKS.tolist(), SCORES.tolist())


def test_typed_lists_and_a_sigmoid_for_each_label(tmp_path):
    logits = np.log(SCORES / (1 - SCORES))
    pd.DataFrame({"labels": MARKS.tolist(), "logits": logits.tolist()}).to_parquet(tmp_path / "p.parquet")
    assert pytest.approx(SCORES) == evaluate_files([tmp_path / "p.parquet"]).run.predictions.scores.T


def test_a_submission_and_its_solution(tmp_path):
    files = {"p.csv": "id,b,a y,.2,.7 x,.9,.8", "truth.csv": "id,a,b,Usage x,1,1,Public y,1,0,Private"}
    result = opened(tmp_path, files).result
    assert (result.task, result.metrics["subset_accuracy"]) == (Task.MULTILABEL, 1)


@pytest.mark.parametrize(
    "labels",
    [
        ["very bad", "bad", "good", "very good"],
        [" ".join(pair) for pair in product(("red", "blue", "grey", "pink"), ("cube", "ball", "cone", "ring"))],
        ["tench, Tinca tinca", "goldfish, Carassius auratus", "hen"],
        ["(0, 10]", "(10, 20]", "(20, 30]"],
    ],
)
def test_names_of_several_words_are_single_labels(labels, tmp_path):
    result = evaluate_text(tmp_path, pd.DataFrame({"y_true": labels, "y_pred": labels}).to_csv())
    assert (result.task, set(result.run.dataset.classes)) == (Task.MULTICLASS, set(labels))


def test_one_mark_a_row_is_one_class_unless_told(tmp_path):
    text = "true_a,true_b,true_c,p_a,p_b,p_c\n1,0,0,.5,.25,.25\n0,1,0,.25,.5,.25\n0,0,1,.5,.25,.25\n"
    assert evaluate_text(tmp_path, text).metrics["accuracy"] == pytest.approx(2 / 3)
    assert evaluate_text(tmp_path, text, task=Task.MULTILABEL).task == Task.MULTILABEL


@pytest.mark.parametrize("unknown", ["", "NA"])
def test_beside_lists_a_blank_is_no_empty_set(unknown, tmp_path):
    result = evaluate_text(tmp_path, f"labels;predicted\n['a', 'b'];['a']\n[];['b']\n{unknown};['a']\n")
    assert (result.run.dataset.classes, result.items.size) == (("a", "b"), (2, 1))


def test_rows_that_may_be_empty_sets_are_mentioned(tmp_path):
    assert "rows-empty" in note_codes(evaluate_text(tmp_path, "labels,predicted\na|b,a\n,\nb,b\na,a|b\n"))


def test_a_label_without_a_prediction_is_not_dropped(tmp_path):
    text = "true_cat,true_dog,true_eel,prob_cat,prob_dog\n1,1,0,.9,.8\n0,1,1,.2,.7\n"
    notes = evaluate_text(tmp_path, text).notes
    assert any(note.code == "unused-input" and "true_eel" in note.message for note in notes)


def test_a_stray_word_in_a_feature_stops_nothing(tmp_path):
    text = "true_a,true_b,prob_a,prob_b,height\n1,1,.9,.8,5.5\n0,1,.2,.8,7.25\n1,0,.6,.1,about 5.1\n"
    assert evaluate_text(tmp_path, text).metrics["f1_micro"] == 1
