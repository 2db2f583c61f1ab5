import tempfile

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics as reference

from tests.files import write
from workbench import InputError, evaluate

RANDOM, ROWS = np.random.default_rng(0), 60
PETS = np.array(["cat", "dog", "eel"])
Y = RANDOM.integers(0, 2, ROWS)
SCORE = 0.3 * Y + 0.7 * RANDOM.random(ROWS)
LABEL = (SCORE > 0.6).astype(int)
WEIGHT = RANDOM.random(ROWS) + 0.1
CLASS, MATRIX = RANDOM.integers(0, 3, ROWS), RANDOM.dirichlet([1, 1, 1], ROWS)
MARKS, MARK_SCORES = RANDOM.integers(0, 2, (ROWS, 3)), RANDOM.random((ROWS, 3))
AMOUNT = RANDOM.normal(size=ROWS)
FRAME = pd.DataFrame({"left": Y, "risk": SCORE, "old": SCORE[::-1], "w": WEIGHT, "shop": ["a", "b"] * (ROWS // 2)})
AUC = pytest.approx(reference.roc_auc_score(Y, SCORE))
WEIGHTED_AUC = pytest.approx(reference.roc_auc_score(Y, SCORE, sample_weight=WEIGHT))
with_and_without_weights = pytest.mark.parametrize("weight", [None, WEIGHT], ids=["plain", "weighted"])


class Tensor:
    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return self.values


def classes(result):
    return list(result.to_dict()["runs"][0]["per_class"])


def note_codes(result):
    return {note["code"] for note in result.to_dict()["notes"]}


@with_and_without_weights
@pytest.mark.parametrize("held", [np.array, list, tuple, pd.Series, pd.DataFrame, Tensor])
def test_binary_numbers_are_scikit_learns(held, weight):
    found = evaluate(y_true=held(Y), y_score=held(SCORE), y_pred=held(LABEL), sample_weight=weight).metrics
    assert found["roc_auc"] == pytest.approx(reference.roc_auc_score(Y, SCORE, sample_weight=weight))
    assert found["log_loss"] == pytest.approx(reference.log_loss(Y, SCORE, sample_weight=weight))
    assert found["f1"] == pytest.approx(reference.f1_score(Y, LABEL, sample_weight=weight))


@pytest.mark.parametrize("labels", [(-1, 1), (False, True), (0.0, 1.0), (1, 2), (100, 200), ("bad", "good")])
@pytest.mark.parametrize("score", [SCORE, 40 * SCORE + 2, LABEL, np.c_[1 - SCORE, SCORE], np.c_[1.0 - LABEL, LABEL]])
def test_a_score_is_that_of_the_label_that_sorts_last(labels, score):
    truth = np.array(labels)[Y]
    expected = reference.roc_auc_score(truth, score if score.ndim == 1 else score[:, 1])
    assert evaluate(y_true=truth, y_score=score).metrics["roc_auc"] == pytest.approx(expected)


def test_the_class_of_a_score_is_told_and_can_be_named():
    truth = np.array(["legit", "fraud"])[Y]
    assert "add positive='fraud'" in " ".join(repr(evaluate(y_true=truth, y_score=SCORE)).split())
    result = evaluate(y_true=truth, y_score=SCORE, positive="fraud")
    assert result.metrics["roc_auc"] == AUC
    assert "positive-guessed" not in note_codes(result)


@with_and_without_weights
@pytest.mark.parametrize(
    ("truth", "score"),
    [
        (CLASS, MATRIX),
        (CLASS + 1, MATRIX.tolist()),
        (PETS[CLASS], MATRIX),
        (PETS[CLASS], pd.DataFrame(MATRIX)),
        (PETS[CLASS], pd.Series(list(MATRIX))),
        (pd.Categorical(PETS[CLASS]), pd.DataFrame(MATRIX, columns=PETS)[["eel", "cat", "dog"]]),
        (np.eye(3)[CLASS], MATRIX),
    ],
)
def test_multiclass_numbers_are_scikit_learns(truth, score, weight):
    found = evaluate(y_true=truth, y_score=score, sample_weight=weight).metrics
    assert found["log_loss"] == pytest.approx(reference.log_loss(CLASS, MATRIX, sample_weight=weight))
    assert found["accuracy"] == pytest.approx(reference.accuracy_score(CLASS, MATRIX.argmax(1), sample_weight=weight))


@with_and_without_weights
@pytest.mark.parametrize(
    ("truth", "score"),
    [
        (MARKS, MARK_SCORES),
        (sparse.csr_matrix(MARKS), MARK_SCORES.tolist()),
        (pd.DataFrame(MARKS, columns=PETS), pd.DataFrame(MARK_SCORES, columns=PETS).iloc[:, ::-1]),
        ([list(PETS[row > 0]) for row in MARKS], pd.DataFrame(MARK_SCORES, columns=PETS)),
    ],
)
def test_multilabel_numbers_are_scikit_learns(truth, score, weight):
    found = evaluate(y_true=truth, y_score=score, sample_weight=weight).metrics
    assert found["roc_auc_macro"] == pytest.approx(reference.roc_auc_score(MARKS, MARK_SCORES, sample_weight=weight))


def test_marks_are_labels_or_scores_as_their_keyword_says():
    marks = MARK_SCORES > 0.7
    as_labels, as_scores = evaluate(y_true=MARKS, y_pred=marks).metrics, evaluate(y_true=MARKS, y_score=marks).metrics
    assert as_labels["f1_macro"] == pytest.approx(reference.f1_score(MARKS, marks, average="macro"))
    assert as_scores["roc_auc_macro"] == pytest.approx(reference.roc_auc_score(MARKS, marks))


@with_and_without_weights
@pytest.mark.parametrize(("truth", "options"), [(AMOUNT, {}), (3 + 2 * Y, {}), (Y, {"task": "regression"})])
def test_regression_numbers_are_scikit_learns(truth, options, weight):
    predicted = truth + SCORE - 0.5
    found = evaluate(y_true=truth, y_pred=predicted, sample_weight=weight, **options).metrics
    assert found["r2"] == pytest.approx(reference.r2_score(truth, predicted, sample_weight=weight))


def test_missing_scores_are_unanswered():
    for score in ([None, *SCORE[1:]], np.ma.masked_equal(SCORE, SCORE[0])):
        assert evaluate(y_true=Y, y_score=score).to_dict()["runs"][0]["unanswered"] == 1


def test_models_by_name_give_a_row_each():
    result = evaluate(y_true=Y, y_score={"Random forest": SCORE, "a/b": 1 - SCORE}, y_pred={"labels only": LABEL})
    frame = result.to_frame()
    assert list(frame.index) == ["Random forest", "a/b", "labels only"]
    assert frame.loc["Random forest", "roc_auc"] == result.metrics["roc_auc"] == AUC
    assert np.isnan(frame.loc["labels only", "roc_auc"])
    assert all(map(pd.api.types.is_numeric_dtype, frame.dtypes))


def test_the_metrics_are_a_copy_of_those_in_view():
    result = evaluate(split={"train": FRAME.assign(risk=FRAME.old), "test": FRAME}, y_true="left", y_score="risk")
    result.metrics.clear()
    assert result.metrics == result.to_dict()["runs"][1]["metrics"]
    assert result.metrics["roc_auc"] == AUC
    assert result.to_frame()["split"].tolist() == ["train", "test"]


def test_keywords_name_the_columns_of_a_frame_or_add_to_them():
    misleading = FRAME.assign(prediction=1 - LABEL, y_score=0.5)
    for result in (
        evaluate(misleading, y_true="left", y_score="risk", sample_weight="w", by="shop"),
        evaluate(misleading, y_true="left", y_score={"new": "risk", "old": "old"}, sample_weight=WEIGHT, by="shop"),
        evaluate(misleading, y_true=Y, y_score=SCORE, sample_weight=WEIGHT, by="shop"),
        evaluate(y_true=FRAME.set_index("shop").left, y_score=SCORE, sample_weight=WEIGHT, by="shop"),
    ):
        assert result.metrics["roc_auc"] == WEIGHTED_AUC
        assert set(result.to_dict()["runs"][0]["slices"]) == {"a", "b"}


def test_a_ranking_takes_the_keywords_too():
    frame = pd.DataFrame({"query": np.arange(ROWS) // 10, "item": np.arange(ROWS)})
    expected = reference.ndcg_score(CLASS.reshape(-1, 10), SCORE.reshape(-1, 10))
    assert evaluate(frame, y_true=CLASS, y_score=SCORE).metrics["ndcg@10"] == pytest.approx(expected)


def test_keywords_go_with_positional_arguments(tmp_path):
    scores = write(tmp_path, "p.csv", pd.DataFrame({"y_score": SCORE, "sample_weight": 1}).to_csv(index=False))
    truth = write(tmp_path, "t.csv", FRAME[["left", "w"]].rename(columns={"left": "y_true"}).to_csv(index=False))
    for result in (
        evaluate(SCORE, Y, sample_weight=WEIGHT),
        evaluate(np.c_[1 - SCORE, SCORE], y_true=Y, sample_weight=list(WEIGHT)),
        evaluate(truth=Y, y_score=SCORE, sample_weight=WEIGHT),
        evaluate(scores, y_true=Y, sample_weight=WEIGHT),
        evaluate(scores, y_true=truth, sample_weight="w"),
        evaluate(FRAME, y_true="left", column={"score": "risk"}, sample_weight=WEIGHT),
    ):
        assert result.metrics["roc_auc"] == WEIGHTED_AUC


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y_true": Y, "y_pred": SCORE}, "y_pred holds fractions.*as y_score.*task='regression'"),
        ({"y_true": PETS[Y], "y_pred": SCORE}, "y_pred holds fractions"),
        ({"y_true": MARKS, "y_pred": MARK_SCORES}, "y_pred holds fractions"),
        ({"y_true": CLASS, "y_pred": MATRIX}, r"y_pred has the shape \(60, 3\)"),
        ({"y_true": AMOUNT, "y_score": SCORE}, "y_true holds quantities"),
        ({"y_true": np.arange(ROWS), "y_score": 9 * SCORE}, "y_score has one score a row"),
        ({"y_true": CLASS, "y_score": CLASS}, "y_score has one score a row"),
        ({"y_true": Y, "y_score": PETS[Y]}, "y_score must hold numbers"),
        ({"y_true": PETS[Y], "y_score": MATRIX}, "y_score has 3 columns.*names="),
        ({"y_true": Y, "y_score": {0: 1 - SCORE, 1: SCORE}}, "keys of y_score are the classes"),
        ({"y_true": Y, "y_score": np.ones((ROWS, 2, 2))}, "y_score has the shape"),
        ({"y_true": MATRIX, "y_pred": MATRIX}, "y_true has the shape"),
        ({"y_true": Y, "y_score": {"new": SCORE[1:]}}, r"y_true has 60 rows, but y_score\['new'\] has 59"),
        ({"y_true": Y, "y_pred": Y, "sample_weight": [1]}, "y_true has 60 rows, but sample_weight has 1"),
        ({"y_true": FRAME.left, "y_score": FRAME.risk[::-1]}, "y_true and y_score have the same index in another"),
        ({"y_true": Y, "y_score": SCORE, "sample_weight": 2}, "sample_weight takes a list"),
        ({"y_true": [], "y_score": []}, "y_true has no rows"),
        ({"y_true": Y}, "Add y_score or y_pred"),
        ({"y_score": SCORE}, "needs the truth"),
        ({"y_true": Y, "truth": Y, "y_score": SCORE}, "y_true or truth"),
        ({"frame_or_path": SCORE, "y_true": Y, "y_pred": LABEL}, "given twice, as y_pred"),
        ({"frame_or_path": FRAME, "y_true": "left", "y_score": "rsk"}, "y_score='rsk' names no column"),
        ({"frame_or_path": "p.csv", "y_true": "a", "y_score": "b"}, r"column=\['truth=a', 'score=b'\]"),
        ({"frame_or_path": FRAME, "y_true": Y, "column": {"truth": "left"}}, "y_true or its role in column="),
    ],
)
def test_what_does_not_fit_is_refused_by_name(arguments, message):
    with pytest.raises(InputError, match=message):
        evaluate(**arguments)


def test_names_go_with_indices_or_sorted_labels():
    assert classes(evaluate(MATRIX, CLASS, names=PETS)) == list(PETS)
    assert classes(evaluate(y_true=MARKS, y_score=MARK_SCORES, names=PETS)) == list(PETS)
    assert classes(evaluate(y_true=CLASS + 1, y_score=MATRIX, names=list(PETS))) == list(PETS)
    assert classes(evaluate(5 * LABEL + 2, 5 * Y + 2, names={7: "no", 2: "007"}, positive=7)) == ["007", "no"]
    assert classes(evaluate(y_true=Y, y_pred=LABEL, names=["kept", "left"], positive="kept")) == ["left", "kept"]
    assert "classes-unnamed" in note_codes(evaluate(MATRIX, CLASS, names=["cat", "dog"]))


@pytest.mark.parametrize("known", [PETS, np.array([1, 2, 5]), np.array([2, 0, 1])])
def test_names_may_be_the_classes_of_a_model(known):
    result = evaluate(y_true=known[Y], y_score=MATRIX, names=known)
    assert classes(result) == list(map(str, known))
    assert result.metrics["accuracy"] == pytest.approx(reference.accuracy_score(Y, MATRIX.argmax(1)))


@pytest.mark.parametrize(
    "given",
    [
        ({"y_true": list(Y), "y_score": list(SCORE)},),
        ({"label": FRAME.left, "proba": np.c_[1 - SCORE, SCORE]},),
        ({"y_score": SCORE, "y_pred": LABEL}, Y),
        ({"id": range(ROWS), "score": SCORE}, {"id": range(ROWS)[::-1], "y_true": Y[::-1]}),
        ([{"y_true": y, "y_score": score} for y, score in zip(Y, SCORE, strict=True)],),
    ],
)
def test_columns_and_rows_in_dicts_are_one_table(given):
    assert evaluate(*given).to_frame()["roc_auc"].tolist() == [AUC]


@pytest.mark.parametrize("given", [(Y, SCORE), (list(Y), AMOUNT), (Y + 1, FRAME.risk), (FRAME[["left"]], SCORE)])
def test_swapped_arguments_warn_the_caller(given):
    with pytest.warns(UserWarning, match=r"y_true=\.\.\., y_score=") as caught:
        result = evaluate(*given)
    assert [each.filename for each in caught] == [__file__]
    assert "arguments-swapped" in note_codes(result)


@pytest.mark.parametrize("given", [(CLASS, MATRIX), (PETS[Y], SCORE), (Y > 0, SCORE), (MARKS, MARK_SCORES)])
def test_swapped_arguments_warn_before_they_fail(given):
    with pytest.warns(UserWarning, match="look swapped"), pytest.raises(InputError):
        evaluate(*given)


def test_swapped_series_are_known_by_their_names():
    with pytest.warns(UserWarning, match=r"y_true=\.\.\., y_pred="):
        evaluate(pd.Series(Y, name="y_test"), pd.Series(LABEL, name="y_pred"))


@pytest.mark.parametrize(
    ("predicted", "truth", "options"),
    [
        (AMOUNT, SCORE, {}),
        (np.zeros(ROWS), SCORE, {}),
        (np.round(3 * AMOUNT), 3 * AMOUNT, {}),
        (3 + 4 * Y, 5 + AMOUNT, {}),
        (Y, SCORE, {"task": "regression"}),
    ],
)
def test_a_true_regression_gives_no_warning(predicted, truth, options):
    assert evaluate(predicted, truth, **options).to_dict()["task"] == "regression"


def test_scores_as_y_true_and_labels_as_y_pred_warn():
    with pytest.warns(UserWarning, match="y_pred holds labels"):
        assert "arguments-swapped" in note_codes(evaluate(y_true=SCORE, y_pred=Y))
    assert "arguments-swapped" not in note_codes(evaluate(y_true=SCORE, y_pred=Y, task="regression"))


def test_a_threshold_that_was_fitted_to_raw_scores_is_noted():
    assert "threshold-guessed" in note_codes(evaluate(y_true=Y, y_score=8 * SCORE - 4))
    assert "threshold-guessed" not in note_codes(evaluate(y_true=Y, y_score=8 * SCORE - 4, threshold=0))


def test_na_is_a_class_like_any_other():
    truth, predicted = ["NA", "NA", "EU", "AS"], ["EU", "EU", "EU", "AS"]
    assert evaluate(y_true=truth, y_pred=predicted).metrics["accuracy"] == reference.accuracy_score(truth, predicted)


def test_two_columns_of_scores_have_the_positive_class_of_one():
    labels = np.where(np.arange(ROWS) % 5, "stay", "leave")
    one, two = (evaluate(y_true=labels, y_score=score).metrics for score in (SCORE, np.c_[1 - SCORE, SCORE]))
    assert one["average_precision"] == two["average_precision"]
    assert one["average_precision"] == pytest.approx(reference.average_precision_score(labels == "stay", SCORE))


def test_labels_from_1_with_an_absent_class_are_not_guessed_at():
    with pytest.raises(InputError, match="names="):
        evaluate(y_true=[1, 2, 1, 2], y_score=np.eye(3)[[0, 1, 0, 1]])


def test_labels_are_matched_only_by_a_map():
    given = {"y_true": ["cat", "dog", "eel"], "y_pred": ["Cat.", "dog", "eel"]}
    assert evaluate(**given).metrics["accuracy"] == 2 / 3
    assert evaluate(**given, map={"Cat.": "cat"}).metrics["accuracy"] == 1


def test_tables_in_memory_are_never_written(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    kept = [evaluate(y_true=Y, y_score=SCORE), evaluate(FRAME, column={"truth": "left", "score": "risk"})]
    assert ([own.metrics["roc_auc"] for own in kept], list(tmp_path.iterdir())) == ([AUC, AUC], [])


def test_a_frames_weights_count_only_if_they_are_given():
    frame = pd.DataFrame({"y": [1, 1, 0, 0], "p": [1, 0, 0, 1], "sample_weight": [9, 1, 1, 1]})
    assert evaluate(frame, y_true="y", y_pred="p").metrics["accuracy"] == 0.5
    assert evaluate(frame, y_true="y", y_pred="p", sample_weight="sample_weight").metrics["accuracy"] == 10 / 12


def test_a_path_may_begin_at_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    write(tmp_path, "p.csv", "y_true,y_pred\na,a\nb,a\n")
    evaluate("~/p.csv").report("~/report.html")
    assert (tmp_path / "report.html").exists()
