from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import expit, log_softmax, logit, softmax
from sklearn.linear_model import LogisticRegression

from tests.evaluation.studies import open_frames, open_splits, saved
from tests.files import note_codes
from tests.tasks.tables import fraud, three_classes
from workbench.core.errors import InputError
from workbench.core.options import ScoreKind
from workbench.evaluation import edits
from workbench.evaluation.results.review import Verdict
from workbench.evaluation.threshold_edits import set_threshold
from workbench.export.decision import decision_json
from workbench.export.json_output import study_json
from workbench.metrics.recalibration import fit_logistic

FUNCTIONS = {"sigmoid": expit, "logit": logit, "clip": np.clip, "log": np.log, "softmax": lambda x: softmax(x, axis=1)}


def twin(study, split="test"):
    return next(result for result in study.results if result.run.recalibration and result.run.split == split)


def by_formula(study, **scores):
    """Applies the copied formula, as the program that gets it would."""
    return eval(decision_json(study, twin(study))["recalibration"]["formula"], FUNCTIONS | scores)


@pytest.mark.parametrize("kind", ScoreKind)
@pytest.mark.parametrize("prevalence", [None, 0.01])
def test_the_fit_is_scikit_learns_on_the_validation_split(kind, prevalence, tmp_path):
    frame = fraud().assign(sample_weight=lambda rows: rows.index % 4)
    x = logit(frame.y_score) if kind is not ScoreKind.RAW else 600 + 40 * logit(frame.y_score)
    frame = frame if kind is ScoreKind.PROBABILITY else frame.assign(y_score=x)
    study = open_frames(tmp_path, frame, recalibrate=True, scores=kind, prevalence=prevalence)

    is_fitted = frame.split == "validation"
    truth, weight = frame.y_true[is_fitted], frame.sample_weight[is_fitted] * 1.0
    if prevalence:
        weight[truth == 0] *= weight[truth == 1].sum() / weight[truth == 0].sum() * (1 - prevalence) / prevalence
    peer = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(x[is_fitted].to_frame(), truth, weight)
    expected = {"slope": peer.coef_.item(), "intercept": peer.intercept_.item()}
    assert study_json(study)["runs"][-1]["recalibration"] == pytest.approx(expected, rel=1e-6)
    scores = frame.y_score[~is_fitted].to_numpy()
    assert by_formula(study, score=scores) == pytest.approx(twin(study).run.predictions.score, rel=1e-12)


def test_neither_the_test_labels_nor_a_filter_move_the_fit(tmp_path):
    frame = fraud()
    flipped = frame.assign(y_true=np.where(frame.split == "test", 1 - frame.y_true, frame.y_true))
    studies = [
        open_frames(tmp_path, rows, recalibrate=True, where=where)
        for rows, where in ((frame, ""), (flipped, ""), (frame, "region = north"))
    ]
    assert len({twin(study).run.recalibration for study in studies}) == 1


def test_the_temperature_has_the_lowest_log_loss_and_changes_no_answer(tmp_path):
    frame = three_classes().assign(sample_weight=lambda rows: 1 + rows.index % 3)
    study = open_frames(tmp_path, frame, recalibrate=True)
    fitted, scores = frame[frame.split == "validation"], frame.filter(like="prob_")
    is_true = pd.get_dummies(fitted.y_true).to_numpy()

    def loss(temperature):
        return -log_softmax(np.log(scores.loc[fitted.index]) / temperature, axis=1)[is_true] @ fitted.sample_weight

    best = minimize_scalar(loss, bounds=(0.1, 20), options={"xatol": 1e-9}).x
    assert study_json(study)["runs"][-1]["recalibration"] == {"temperature": pytest.approx(best, rel=1e-6)}
    assert twin(study).metrics["accuracy"] == study.result.metrics["accuracy"]
    assert twin(study).metrics["ece"] < study.result.metrics["ece"] / 2
    expected = twin(study).run.predictions.scores.T
    assert by_formula(study, scores=scores[frame.split == "test"].to_numpy()) == pytest.approx(expected)


def test_scores_of_exactly_0_and_1_do_not_decide_the_fit(tmp_path):
    frame = fraud()
    exact = twin(open_frames(tmp_path, frame, recalibrate=True)).run.recalibration
    frame["y_score"] = frame.y_score.round(2)
    study = open_frames(tmp_path, frame, recalibrate=True)
    assert twin(study).run.recalibration.limits == (0.005, 0.995)
    assert twin(study).run.recalibration.slope == pytest.approx(exact.slope, rel=0.1)
    scores = frame.y_score[frame.split == "test"].to_numpy()
    assert by_formula(study, score=scores) == pytest.approx(twin(study).run.predictions.score)


def test_rows_without_a_score_stay_unanswered(tmp_path):
    frame = fraud()
    frame.loc[::10, "y_score"] = np.nan
    study = open_frames(tmp_path, frame, recalibrate=True)
    assert twin(study).items.unanswered == study.result.items.unanswered > 0
    assert (
        twin(study).run.recalibration == twin(open_frames(tmp_path, frame.dropna(), recalibrate=True)).run.recalibration
    )


def test_rare_positives_with_a_far_score_still_settle():
    rng = np.random.default_rng(0)
    score = np.r_[rng.normal(size=100_000), 1e6]
    truth = np.r_[rng.random(100_000) < expit(3 * score[:-1] - 12), True]
    fit = fit_logistic(truth, score, ScoreKind.RAW)
    assert (fit.slope, fit.intercept) == pytest.approx((3, -12), rel=0.15)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda rows: rows.drop(columns="split"), "no validation split"),
        (lambda rows: rows.replace({"validation": "train"}), "no validation split"),
        (lambda rows: rows.replace({"test": "train"}), "no other split"),
        (lambda rows: rows.assign(y_score=rows.y_true * 0.5 + rows.y_score / 4), "perfectly"),
        (lambda rows: rows.assign(y_true=rows.y_true * (rows.split == "test")), "only one class"),
        (lambda rows: rows.drop(columns="y_score").assign(y_pred=rows.y_true), "with scores"),
    ],
)
def test_it_says_why_there_can_be_no_fair_fit(change, reason, tmp_path):
    with pytest.raises(InputError, match=reason):
        open_frames(tmp_path, change(fraud()), recalibrate=True)


def test_it_refuses_a_test_split_that_holds_the_validation_rows(tmp_path):
    frame = fraud().drop(columns="split")
    with pytest.raises(InputError, match="shares 500 rows"):
        open_splits(tmp_path, {"validation": frame[:1000], "test": frame[500:]}, recalibrate=True)


def test_each_is_compared_with_its_own_source_and_a_model_without_scores_is_named(tmp_path):
    frame = fraud()
    labels = frame.drop(columns="y_score").assign(y_pred=(frame.y_score > 0.5) * 1)
    study = open_frames(tmp_path, labels, frame, recalibrate=True)
    pairs = {(first.run.model, second.run.model) for first, second in study.comparisons()}
    assert pairs == {("a", "b"), ("b", "b recalibrated")}
    assert "not-recalibrated" in note_codes(study)


def test_in_an_open_study_it_flags_the_same_rows_and_takes_the_users_name(tmp_path):
    study = open_frames(tmp_path, fraud())
    study = study.with_settings(set_threshold(study, 0.7))
    before = study.with_settings(edits.rename_model(study, "a", "Ours"))
    after = before.with_settings(edits.with_recalibration(before))
    assert (after.result.run.name, after.result.baseline.run.name) == ("Ours recalibrated (test)", "Ours (test)")
    assert after.result.metrics["threshold"] < 0.4
    assert np.array_equal(after.result.thresholding.flagged_units(), before.result.thresholding.flagged_units())

    removed = after.with_settings(edits.remove_run(after, after.result.run.name))
    assert (removed.models, removed.result.metrics) == (["Ours"], before.result.metrics)


def test_a_verdict_on_a_recalibrated_run_corrects_the_files_truth(tmp_path):
    study = open_frames(tmp_path, fraud().drop(columns="id"), recalibrate=True)
    correction = twin(study).review.correction(0, Verdict.EXCLUDE)
    corrected = study.with_settings(replace(study.settings, corrections=(correction,)))
    assert [old.units - new.units for old, new in zip(study.results, corrected.results, strict=True)] == [0, 1, 0, 1]


def test_a_requirement_does_not_judge_the_rows_that_were_fitted(workbench, tmp_path):
    _, _, error = workbench("evaluate", saved(tmp_path, fraud()), "--recalibrate", "--require", "roc_auc>=0.99")
    assert "recalibrated (test)" in error
    assert "recalibrated (validation)" not in error


def test_a_later_prevalence_changes_the_probabilities_but_not_the_alerts(tmp_path):
    study = open_frames(tmp_path, fraud())
    before = study.with_settings(edits.with_recalibration(study))
    after = before.with_settings(edits.set_prevalence(before, 0.005))
    assert after.result.metrics["threshold"] < before.result.metrics["threshold"] / 10
    assert after.result.metrics["recall"] == study.result.metrics["recall"]
