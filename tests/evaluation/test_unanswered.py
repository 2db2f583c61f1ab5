"""Rows that have a truth and no prediction: how they count in each metric, at each threshold and under review."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

from tests.evaluation.reviews import with_verdict
from tests.evaluation.studies import open_frames
from tests.files import study_of
from workbench.core.options import Missing, Role
from workbench.core.reading_errors import UnansweredError
from workbench.evaluation.results.review import Verdict
from workbench.evaluation.selection import Cell, Skipped, Unanswered
from workbench.evaluation.statistics.intervals import intervals
from workbench.evaluation.statistics.like_for_like import Equal, like_for_like
from workbench.evaluation.study_notes import study_notes
from workbench.export.json_output import study_json
from workbench.figures.provenance import provenance
from workbench.figures.wording import coverage_words
from workbench.metrics.costs import Costs
from workbench.utils.progress import no_progress

ROWS = 60
CLASSES = np.array(["a", "b", "c"])


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.mark.parametrize("threshold", [0.0, 0.3, 0.9, 1.0])
def test_a_binary_row_is_an_error_at_every_threshold_and_in_no_curve(rng, threshold, tmp_path):
    truth, score, gap, weight = rng.integers(2, size=ROWS), rng.random(ROWS), rng.random(ROWS) < 0.3, rng.random(ROWS)
    frame = pd.DataFrame({"y_true": truth, "y_score": np.where(gap, np.nan, score), "sample_weight": weight})
    found = open_frames(tmp_path, frame.assign(fee=weight * 9), threshold=threshold, costs=Costs(2, "fee")).result
    predicted = np.where(gap, 1 - truth, score >= threshold)
    counts = reference.confusion_matrix(truth, predicted, sample_weight=weight).ravel()
    assert [found.metrics[key] for key in ("tn", "fp", "fn", "tp")] == pytest.approx(counts)
    assert found.metrics["cost"] == pytest.approx(2 * counts[1] + (9 * weight**2) @ (truth > predicted))
    scored = truth[~gap], score[~gap]
    assert found.metrics["roc_auc"] == pytest.approx(reference.roc_auc_score(*scored, sample_weight=weight[~gap]))
    assert found.metrics["log_loss"] == pytest.approx(reference.log_loss(*scored, sample_weight=weight[~gap]))
    assert coverage_words(found, "roc_auc") == f"on {np.count_nonzero(~gap)} of {ROWS}"
    assert found.uncertainty.resampler()(np.ones(ROWS))["f1"] == pytest.approx(found.metrics["f1"])


@pytest.mark.parametrize("options", [{}, {"positive": "b", "threshold": 0.0}, {"merges": (("ab", ("a", "b")),)}])
def test_a_multiclass_row_is_a_miss_of_its_class_and_no_class_itself(rng, options, tmp_path):
    truth, shares, gap = CLASSES[rng.integers(3, size=ROWS)], rng.dirichlet([1] * 3, ROWS), rng.random(ROWS) < 0.3
    frame = pd.DataFrame(np.where(gap[:, None], np.nan, shares), columns=[f"prob_{name}" for name in CLASSES])
    found = open_frames(tmp_path, frame.assign(y_true=truth), **options).result
    names = CLASSES
    if "merges" in options:
        names, truth = np.array(["ab", "c"]), np.where(truth == "c", "c", "ab")
        shares = np.c_[shares[:, :2].sum(axis=1), shares[:, 2]]
    predicted = np.where(gap, "none", "b" if "threshold" in options else names[shares.argmax(axis=1)])
    for values in (found.metrics, found.uncertainty.resampler()(np.ones(ROWS))):
        for mean in ("macro", "micro"):
            expected = reference.precision_recall_fscore_support(
                truth, predicted, labels=names, average=mean, zero_division=0
            )
            assert [values[f"{rate}_{mean}"] for rate in ("precision", "recall", "f1")] == pytest.approx(expected[:3])
        assert values["mcc"] == pytest.approx(reference.matthews_corrcoef(truth, predicted))
        assert values["log_loss"] == pytest.approx(reference.log_loss(truth[~gap], shares[~gap]))
    assert list(found.classes.table.names) == list(names)
    assert len(found.items.listing(Cell("c", None))) == np.count_nonzero(gap & (truth == "c"))


@pytest.mark.parametrize("threshold", [0.0, 0.5])
def test_a_multilabel_row_misses_its_labels_and_is_wrong_even_without_any(rng, threshold, tmp_path):
    truth, scores, gap = rng.random((ROWS, 2)) < 0.4, rng.random((ROWS, 2)), rng.random(ROWS) < 0.3
    cells = np.c_[truth, np.where(gap[:, None], np.nan, scores)]
    frame = pd.DataFrame(cells, columns=["true_a", "true_b", "prob_a", "prob_b"])
    found = open_frames(tmp_path, frame, threshold=threshold).result.metrics
    predicted = (scores >= threshold) & ~gap[:, None]
    assert found["f1_micro"] == pytest.approx(reference.f1_score(truth, predicted, average="micro"))
    assert found["subset_accuracy"] == pytest.approx(np.mean((truth == predicted).all(axis=1) & ~gap))
    assert found["roc_auc_macro"] == pytest.approx(reference.roc_auc_score(truth[~gap], scores[~gap]))


def test_a_label_without_its_score_is_an_answer_that_no_threshold_moves(tmp_path):
    text = "y_true,y_pred,y_score\n1,1,.9\n1,1,\n0,0,.2\n0,0,\n0,1,.6\n"
    for threshold, counts in ((None, [2, 1, 0, 2]), (0.95, [1, 0, 1, 3])):
        found = study_of(tmp_path, text, threshold=threshold).result
        assert ([found.metrics[key] for key in ("tp", "fp", "fn", "tn")], found.items.unanswered) == (counts, 0)


def test_a_rule_cannot_reach_the_rows_without_a_score(tmp_path):
    study = study_of(tmp_path, "y_true,y_score\n1,.9\n1,.2\n1,\n0,.4\n0,\n", choose="recall>=0.9")
    assert (study.result.thresholding.threshold, study.result.metrics["recall"]) == (0.2, pytest.approx(2 / 3))
    assert "rule-unmet" in {note.code for note in study_notes(study)}


@pytest.mark.parametrize(
    "text",
    [
        "y_true,y_pred\n1,\n0,1\n1,1\n0,0\n",
        "y_true,y_score\n1,\n0,.7\n1,.8\n0,.1\n",
        "y_true,y_pred\nb,\na,c\nb,b\nc,c\n",
        "y_true,p_a,p_b,p_c\nb,,,\na,.1,.1,.8\nb,.1,.8,.1\nc,.1,.1,.8\n",
    ],
)
def test_it_is_no_suspect_and_stays_wrong_under_any_label(text, tmp_path):
    study = study_of(tmp_path, text)
    result = study.result
    assert (result.review.suspects.items.tolist(), result.review.correction(0, Verdict.PREDICTED_LABEL)) == (
        [1],
        None,
    )
    assert (result.items.listing(None).items[:2].tolist(), result.items.listing(Unanswered()).cell(0, 2)) == (
        [0, 1],
        "no answer",
    )
    for label in result.classes.names:
        assert with_verdict(study, 0, Verdict.RELABEL, label).result.metrics["accuracy"] == 0.5


def test_groups_and_filters_take_in_the_unanswered_rows(tmp_path):
    rows = (f"{row // 3},{row % 2},{'' if row < 3 else 0.1 + 0.8 * (row % 2)}" for row in range(48))
    study = study_of(tmp_path, "\n".join(["pat,y_true,y_score", *rows]), columns=((Role.GROUP, "pat"),))
    low, high = intervals(study.result, no_progress)["accuracy"]
    assert low < study.result.metrics["accuracy"] == 15 / 16 < high
    only_gaps = study.with_settings(replace(study.settings, where="pat = 0")).result
    assert (only_gaps.metrics["accuracy"], only_gaps.metrics["roc_auc"], only_gaps.items.unanswered) == (0, None, 3)


@pytest.mark.parametrize("labels", ["abc", "123"])
def test_half_or_more_are_asked_about(labels, tmp_path):
    a, b, c = labels
    text = f"y_true,y_pred\n{a},{a}\n{b},{b}\n{c},{c}\n" + f"{a},\n{b},\n" * 2
    with pytest.raises(UnansweredError, match="4 of 7 rows"):
        study_of(tmp_path, text)
    assert study_of(tmp_path, text, missing=Missing.WRONG).result.metrics["accuracy"] == pytest.approx(3 / 7)
    study = study_of(tmp_path, text, missing=Missing.SKIP)
    assert (study.result.metrics["accuracy"], len(study.result.items.listing(Skipped(unanswered=True)))) == (1, 4)
    assert "on 3 of 7 rows" in provenance(study, in_full=False)


def test_a_split_without_any_prediction_was_not_run(tmp_path):
    text = "split,y_true,y_pred\n" + "train,c,\n" * 9 + "test,a,a\ntest,b,b\ntest,a,\n"
    (run,) = study_json(study_of(tmp_path, text))["runs"]
    assert (run["name"], run["unanswered"], list(run["per_class"])) == ("p (test)", 1, ["a", "b"])


def test_a_regression_leaves_its_gaps_out_and_says_so(tmp_path):
    document = study_json(study_of(tmp_path, "y_true,y_pred\n1.5,2.5\n2.5,\n3.5,\n", missing=Missing.WRONG))
    assert (document["runs"][0]["metrics"]["mae"], document["runs"][0]["unanswered"]) == (1, 2)
    assert any("on 1 of 3 rows" in note["message"] for note in document["notes"])


def test_a_slice_whose_only_answers_weigh_nothing_is_all_wrong(tmp_path):
    rows = ["a,.8,.1,.1,1,x", "b,.1,.8,.1,2,x", "c,.1,.1,.8,1,x", "a,.8,.1,.1,0,y", "b,,,,1,y"]
    study = study_of(tmp_path, "\n".join(["y_true,p_a,p_b,p_c,sample_weight,site", *rows]), where="site = y")
    assert (study.result.metrics["accuracy"], study.result.metrics["log_loss"]) == (0, None)
    assert intervals(study.result, no_progress)["accuracy"][0] == 0


def test_models_that_share_only_unscored_rows_are_not_matched_like_for_like(tmp_path):
    whole = pd.DataFrame({"id": list("abcdef"), "y_true": [0, 1] * 3, "y_pred": [0, 1, 1, 1, 0, 0]})
    scored_late = whole.assign(y_score=[np.nan, np.nan, np.nan, 0.8, 0.3, 0.4])
    first, second = open_frames(tmp_path, whole, scored_late).results
    assert like_for_like(first, second, Equal.VOLUME) is not None
    assert like_for_like(first.take(np.arange(3)), second, Equal.VOLUME) is None


def test_an_unanswered_row_raises_no_alert_and_takes_nothing_from_a_budget(tmp_path):
    text = "y_true,y_score\n1,.9\n1,.8\n0,.7\n1,.6\n0,.1\n0,\n0,\n"
    found = study_of(tmp_path, text, choose="top:3").result.metrics
    assert [found[key] for key in ("threshold", "flagged", "tp", "fp")] == [0.7, 3, 2, 3]
