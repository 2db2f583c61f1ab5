"""Rules, costs and prevalence, against trying every threshold."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from tests.evaluation.studies import describe, open_frames
from tests.files import THREE_CLASSES, open_study, study_of, write, write_pets
from workbench.core.errors import InputError
from workbench.evaluation.statistics.like_for_like import Equal, like_for_like
from workbench.evaluation.study_notes import study_notes
from workbench.export.report.content import ReportDraft
from workbench.export.report.options import ReportOptions
from workbench.figures.view import View
from workbench.metrics.costs import Costs, near_best_range
from workbench.metrics.threshold_rules import ThresholdRule
from workbench.utils.progress import no_progress
from workbench.workspace.arguments import request_for
from workbench.workspace.opening import open_request


def payments(seed, rows=300):
    rng = np.random.default_rng(seed)
    truth = rng.random(rows) < 0.2
    score = (1 / (1 + np.exp(1.5 - 2 * truth - rng.normal(size=rows)))).round(2)
    amount, weight = rng.lognormal(3, 1, rows).round(2), rng.integers(1, 4, rows)
    return pd.DataFrame({"y_true": truth * 1, "y_score": score, "Order amount": amount, "sample_weight": weight})


def every_threshold(frame):
    rows = []
    for cut in np.unique(frame.y_score)[::-1]:
        flagged, positive, weight = frame.y_score >= cut, frame.y_true == 1, frame.sample_weight
        tp, alerts = weight[flagged & positive].sum(), weight[flagged].sum()
        cost = (
            4 * alerts
            + (weight * frame["Order amount"])[positive & ~flagged].sum()
            - weight[~flagged & ~positive].sum()
        )
        rates = {
            "recall": tp / weight[positive].sum(),
            "precision": tp / alerts,
            "fpr": (alerts - tp) / weight[~positive].sum(),
        }
        rows.append({"cut": cut, "alerts": alerts, "cost": cost, "saving": -cost, **rates})
    return pd.DataFrame(rows)


COSTS = "fp=4, tp=4, fn=order amount, tn=-1"


@pytest.mark.parametrize(
    ("rule", "allowed", "goal"),
    [
        (f"cost:{COSTS}", "cut >= 0", "saving"),
        (f"cost:{COSTS} and top:90", "alerts <= 90", "saving"),
        ("recall>=0.5 AND top:200", "recall >= 0.5 and alerts <= 200", "precision"),
        ("precision>=0.5 and fpr<=10%", "precision >= 0.5 and fpr <= 0.1", "recall"),
    ],
)
def test_a_rule_takes_the_best_threshold_that_keeps_its_constraints(tmp_path, rule, allowed, goal):
    for seed in range(4):
        table = every_threshold(frame := payments(seed)).query(allowed)
        study, best = open_frames(tmp_path, frame, choose=rule), table.loc[table[goal].idxmax()]
        assert (study.result.thresholding.threshold, study.result.metrics["flagged"]) == (best.cut, best.alerts)
        assert study.result.metrics.get("cost") == (pytest.approx(best.cost) if "cost" in rule else None)
        assert "rule-unmet" not in [note.code for note in study_notes(study)]
        assert ThresholdRule.parse(study.origin.rule.text) == study.origin.rule


def test_a_conflict_says_by_how_much(tmp_path):
    table = every_threshold(frame := payments(0))
    study = open_frames(tmp_path, frame, choose="recall>=0.9 and top:60")
    needed, reached = table.query("recall >= 0.9").alerts.min(), table.query("alerts <= 60").recall.max()
    words = f"a recall of 0.9 needs {needed} alerts; with 60 alerts it is {np.floor(reached * 1000) / 1000:.3f}"
    assert [words in note.message for note in study_notes(study) if note.code == "rule-unmet"] == [True]
    assert study.result.metrics["recall"] == pytest.approx(reached)


def test_every_threshold_in_the_marked_range_is_near_the_best_and_none_beside_it(tmp_path):
    costs = Costs.parse("fp=4,tp=4,fn=order amount")
    for seed in range(6):
        curve = open_frames(tmp_path, payments(seed), costs=costs).result.thresholding.cost_curve(costs)
        lowest, low, high = near_best_range(curve)
        assert lowest == curve.at(np.arange(101) / 100).min()
        assert curve.at(np.linspace(low, high, 500)).max() <= 1.05 * lowest
        assert curve.at(high + 1e-9) > 1.05 * lowest
        below = curve.candidates[curve.candidates < low]
        assert not len(below) or curve.at(below[0]) > 1.05 * lowest


@pytest.mark.parametrize(
    ("text", "costs", "cause"),
    [
        ("y_true,y_score,amount\n1,.9,\n0,.2,5\n", "fp=1,fn=amount", "line 2"),
        ("y_true,y_score,amount\n1,.9,high\n0,.2,low\n", "fp=1,fn=amount", "not all numbers"),
        ("y_true,y_score,amount\n1,.9,3\n0,.2,5\n", "fp=1,fn=price", 'no column "price"'),
    ],
)
def test_a_cost_that_is_missing_is_refused(tmp_path, text, costs, cause):
    with pytest.raises(InputError, match=cause):
        study_of(tmp_path, text, costs=Costs.parse(costs))


def test_a_row_needs_no_cost_for_an_outcome_that_it_cannot_have(tmp_path):
    study = study_of(tmp_path, "y_true,y_score,loss\n1,.4,70\n0,.6,\n1,.9,5\n", costs=Costs.parse("fp=2,fn=loss"))
    assert study.result.metrics["cost"] == 72


@pytest.mark.parametrize(
    "text", ["fp=1", "fp=1,fp=2,fn=3", "fp=-1,fn=2", "fp=0,fn=0", "fp=1,fn=1,000", "fp=1,fn=1e999"]
)
def test_bad_costs(text):
    with pytest.raises(ValueError, match=r"cost|fp and fn|neither"):
        Costs.parse(text)


def test_boxes_and_labels_have_a_cost_too(tmp_path):
    boxes = open_study(write_pets(tmp_path), costs=Costs(2, 5, 1), threshold=0.5).result.metrics
    assert boxes["cost"] == 2 * boxes["fp"] + 5 * boxes["fn"] + boxes["tp"]
    labels = study_of(
        tmp_path, "true_a,true_b,prob_a,prob_b\n1,1,.9,.4\n0,0,.7,.1\n0,1,0,1\n", costs=Costs(1, 10, 100, 1000)
    )
    assert labels.result.metrics["cost"] == 2211
    with pytest.raises(InputError, match="True negatives"):
        open_study(write_pets(tmp_path), costs=Costs(tn=1))


@pytest.mark.parametrize("prevalence", [1e-6, 0.002, 0.7])
def test_a_prevalence_reweights_the_negatives(tmp_path, prevalence):
    frame = payments(1)
    result = open_frames(tmp_path, frame, prevalence=prevalence, threshold=0.4).result
    totals = frame.groupby("y_true").sample_weight.transform("sum")
    weight = frame.sample_weight / totals * np.where(frame.y_true, prevalence, 1 - prevalence)
    truth, flagged, by_weight = frame.y_true, frame.y_score >= 0.4, {"sample_weight": weight}
    expected = {
        "precision": metrics.precision_score(truth, flagged, **by_weight),
        "npv": metrics.precision_score(truth, flagged, pos_label=0, **by_weight),
        "fpr": 1 - metrics.recall_score(truth, flagged, pos_label=0, **by_weight),
        "average_precision": metrics.average_precision_score(truth, frame.y_score, **by_weight),
        "tp": frame.sample_weight[flagged & (truth == 1)].sum(),
    }
    assert {key: result.metrics[key] for key in expected} == pytest.approx(expected, rel=1e-9)


def test_a_prevalence_needs_two_classes(tmp_path):
    with pytest.raises(InputError, match="is multiclass"):
        study_of(tmp_path, THREE_CLASSES, prevalence=0.1)


def test_alerts_are_counted_by_the_day_of_the_event(tmp_path):
    rows = "1,.9,1970-01-01,2026-03-01 23:00\n0,.8,1999-01-01,2026-03-04 01:00\n0,.1,1980-01-01,2026-03-02 10:00\n"
    study = study_of(tmp_path, f"y_true,y_score,birth_date,day\n{rows}")
    assert study.result.metrics["flagged_per_day"] == 0.5
    assert describe(study, "threshold").caption.endswith("2 flagged, 0.5 a day")


@pytest.mark.parametrize(
    ("equal", "threshold", "changes"), [(Equal.VOLUME, 0.06, [1, 1, 1, 1]), (Equal.RECALL, 0.07, [1, 1, 0, 1])]
)
def test_like_for_like_counts_positives_apart_from_negatives(tmp_path, equal, threshold, changes):
    rows = "1,.9,.09\n1,.8,.01\n1,.3,.07\n0,.7,.02\n0,.2,.06\n0,.1,.03\n"
    matched = like_for_like(*study_of(tmp_path, f"y_true,old_prob,new_prob\n{rows}").results, equal)
    assert (matched.second.thresholding.threshold, list(matched.changes.values())) == (threshold, changes)


def test_the_decision_keeps_every_digit_and_a_report_has_costs_only_if_they_were_given(tmp_path, workbench):
    path = write(tmp_path, "p.csv", "y_true,y_score\n1,0.12345678901234568\n0,0.1\n1,0.9\n")
    decision = json.loads(workbench("evaluate", path, "--choose", "recall>=1", "--json")[1])["runs"][0]["decision"]
    assert (decision["operator"], decision["threshold"], decision["rule"]) == (">=", 0.12345678901234568, "recall>=1.0")
    for costs in (None, Costs(1, 9)):
        report = ReportDraft(open_study([path], costs=costs), View(), lambda _: []).report(ReportOptions(), no_progress)
        assert ("Cost by threshold" in repr(report)) == bool(costs)


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%d.%m.%Y", "%b %d, %Y", "%Y年%m月%d日"])
def test_a_stray_date_in_any_spelling_is_named_and_adds_no_days(tmp_path, form):
    dates = pd.to_datetime(["1970-01-01", *pd.date_range("2026-03-13", periods=10).repeat(30)[1:]])
    result = open_frames(tmp_path, payments(0).assign(day=dates.strftime(form))).result
    assert (result.columns.days, "stray-dates" in [note.code for note in result.notes]) == (10, True)


@pytest.mark.parametrize(("floor", "is_met"), [(0.6, True), (0.9, False)])
def test_a_rule_that_cannot_be_met_is_not_named_as_if_it_were(tmp_path, floor, is_met):
    path = write(tmp_path, "p.csv", "y_true,y_score\n0,0.9\n1,0.8\n1,0.7\n0,0.2\n")
    study = open_request(request_for([path], {"choose": f"precision>={floor}"})).study
    assert study.rule_words.startswith("Chosen for" if is_met else "Target not met")
