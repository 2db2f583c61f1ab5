"""A budget of alerts a day, like for like with intervals, and abstaining with a target."""

import numpy as np
import pytest

from tests.evaluation.studies import describe, open_frames, replicates
from tests.tasks.tables import fraud, three_classes
from workbench.core.errors import InputError
from workbench.core.options import ScoreKind
from workbench.evaluation.statistics.like_for_like import Equal, like_for_like, matched_differences
from workbench.export.decision import decision_json
from workbench.export.json_output import study_json
from workbench.metrics.threshold_rules import ThresholdRule
from workbench.utils.progress import no_progress


def notes_of(study):
    return {note["code"]: note["message"] for note in study_json(study)["notes"]}


@pytest.mark.parametrize(("typed", "alerts"), [("top:5/day", 100), ("TOP: 5 a day", 100), ("top:0.5/day", 10)])
def test_a_daily_budget_is_spread_over_the_days_of_validation(typed, alerts, tmp_path):
    study = open_frames(tmp_path, fraud(), choose=typed)
    assert study.results[0].metrics["flagged"] == alerts
    assert ThresholdRule.parse(decision_json(study, study.result)["rule"]) == ThresholdRule.parse(typed)
    assert "days-shared" not in notes_of(study)


def test_the_test_split_is_held_to_its_own_days(tmp_path):
    frame = fraud()
    frame.loc[frame.split == "test", "date"] = "2024-03-21"
    study = open_frames(tmp_path, frame, choose="top:5/day")
    assert study.result.metrics["flagged"] < 100
    assert f"{study.result.metrics['flagged']} alerts a day, over the budget of 5" in notes_of(study)["target-missed"]


def test_a_daily_budget_needs_dates_and_splits_that_do_not_share_them(tmp_path):
    with pytest.raises(InputError, match="needs a column of dates"):
        open_frames(tmp_path, fraud().drop(columns="date"), choose="top:5/day")
    shuffled = fraud().assign(split=["validation", "test"] * 1000)
    assert "days-shared" in notes_of(open_frames(tmp_path, shuffled, choose="top:5/day"))


def test_rules_take_the_clinical_words():
    assert ThresholdRule.parse("Sensitivity ≥ 90% and specificity>=0.7") == ThresholdRule.parse(
        "recall>=0.9 and fpr<=0.3"
    )


@pytest.mark.parametrize("equal", Equal)
def test_like_for_like_sees_through_a_change_of_scale_and_finds_a_real_loss(equal, tmp_path):
    frame, key = fraud().drop(columns="split"), {Equal.VOLUME: "recall", Equal.RECALL: "precision"}[equal]
    noisy = frame.assign(y_score=(frame.y_score + np.random.default_rng(0).random(len(frame))) / 2)
    study = open_frames(tmp_path, frame, frame.assign(y_score=frame.y_score**3), noisy)
    same, worse = (pair[f"equal_{equal}"]["metrics"][key] for pair in study_json(study, tested=True)["comparisons"])
    assert same["interval"][0] <= 0 <= same["interval"][1]
    assert worse["interval"][0] < worse["difference"] < worse["interval"][1] < 0


@pytest.mark.parametrize("equal", Equal)
def test_leaving_out_the_rows_that_no_replicate_flags_keeps_the_interval(equal, tmp_path, monkeypatch):
    frame = fraud(8_000).drop(columns="split")
    noisy = frame.assign(y_score=frame.y_score * np.random.default_rng(0).uniform(0.7, 1, len(frame)))
    matched = like_for_like(*open_frames(tmp_path, frame, noisy, threshold=0.9).results, equal)
    with replicates(600):
        whole = matched_differences(matched, equal, no_progress)["precision"]
        monkeypatch.setattr("workbench.evaluation.statistics.like_for_like._ROWS_ALL_KEPT", 100)
        part = matched_differences(matched, equal, no_progress)["precision"]
    assert part.interval == pytest.approx(whole.interval, abs=0.15 * np.ptp(whole.interval))


@pytest.mark.parametrize(
    ("kind", "threshold"), [(ScoreKind.PROBABILITY, 0.5), (ScoreKind.PROBABILITY, 0.9), (ScoreKind.RAW, 0.9)]
)
def test_the_copied_scores_send_the_same_rows_to_a_person(kind, threshold, tmp_path):
    frame = fraud()
    study = open_frames(tmp_path, frame, threshold=threshold, scores=kind, target_accuracy=0.9)
    rule = decision_json(study, study.result)["abstaining"]
    answered = frame[~frame.y_score.between(*rule["abstain_between"], inclusive="neither")]
    accuracy = ((answered.y_score >= threshold) == answered.y_true).groupby(answered.split).mean()
    assert 0.9 <= accuracy["validation"] < 0.903
    assert rule["accuracy"] == pytest.approx(accuracy["test"])
    assert rule["coverage"] == pytest.approx((answered.split == "test").sum() / (frame.split == "test").sum())
    assert describe(study, "risk-coverage").threshold.x == pytest.approx(rule["coverage"])


def test_the_confidence_comes_from_validation_alone(tmp_path):
    frame = three_classes()
    spoilt = frame.assign(y_true=np.where(frame.split == "test", "a", frame.y_true))
    fair, failing = (open_frames(tmp_path, rows, target_accuracy=0.8) for rows in (frame, spoilt))
    confidences = {decision_json(study, study.result)["abstaining"]["confidence"] for study in (fair, failing)}
    assert len(confidences) == 1
    assert "chosen on validation" in describe(fair, "risk-coverage").caption
    assert "abstaining-missed" in notes_of(failing)


def test_without_validation_it_says_that_it_flatters_and_an_unreachable_target_gives_no_confidence(tmp_path):
    frame = three_classes().drop(columns="split")
    assert "flatters" in notes_of(open_frames(tmp_path, frame, target_accuracy=0.8))["abstaining"]
    frame.loc[0] = ["a", 0, 1, 0]
    study = open_frames(tmp_path, frame, target_accuracy=1)
    assert decision_json(study, study.result) is None
    assert "No confidence" in notes_of(study)["abstaining-missed"]


def test_rows_without_scores_are_not_counted_as_answered(tmp_path):
    frame = fraud()
    frame.loc[::4, "y_score"] = np.nan
    study = open_frames(tmp_path, frame, target_accuracy=0.1)
    assert decision_json(study, study.result)["abstaining"]["coverage"] == pytest.approx(0.75, abs=0.01)
