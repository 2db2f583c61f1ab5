import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.contingency_tables import mcnemar

from tests import strategies
from tests.evaluation.studies import describe, open_boxes, open_frames, replicates
from tests.files import note_codes
from workbench.core.options import Missing
from workbench.evaluation.gate import Requirement
from workbench.evaluation.study_notes import study_notes
from workbench.export.json_output import study_json
from workbench.export.report.numbers import metrics_block
from workbench.export.report.ranking import best_first, lead_key
from workbench.metrics.registry import METRICS


@pytest.fixture
def models():
    rng = np.random.default_rng(0)
    first = strategies.calibrated_table(rng, 120).assign(id=[f"r{row}" for row in range(120)])
    return first, first.assign(y_score=(first.y_score + rng.normal(0, 0.3, 120)).clip(0.01, 0.99))


def compared(folder, *frames, **options):
    return study_json(open_frames(folder, *frames, **options), tested=True)["comparisons"][0]


def test_rows_pair_by_id_in_any_order_and_else_by_position(models, tmp_path):
    first, second = models
    by_position = compared(tmp_path, first.drop(columns="id"), second.drop(columns="id"))
    assert by_position["paired"] == 120
    assert compared(tmp_path, first, second[::-1]) == by_position


def test_runs_are_compared_on_the_rows_that_both_have(models, tmp_path):
    first, second = models
    on_shared = compared(tmp_path, first[20:100], second[20:100])
    assert compared(tmp_path, first[:100], second[20:], missing=Missing.SKIP) == on_shared
    assert "runs-partly-paired" in note_codes(open_frames(tmp_path, first[:100], second[20:], missing=Missing.SKIP))


def test_a_skipped_row_does_not_shift_the_positions(models, tmp_path):
    first, second = (frame.drop(columns="id") for frame in models)
    holed = second.assign(y_score=second.y_score.mask(second.index == 0))
    assert compared(tmp_path, first, holed, missing=Missing.SKIP) == compared(tmp_path, first[1:], second[1:])


@pytest.mark.parametrize("without", [[], ["id"]])
def test_leaving_the_hard_rows_unanswered_wins_on_no_metric(models, without, tmp_path):
    first = models[0].drop(columns=without)
    is_hard = (first.y_true - first.y_score).abs() > 0.5
    study = open_frames(tmp_path, first, first.assign(y_score=first.y_score.mask(is_hard)))
    assert study.results[1].metrics["roc_auc"] > study.results[0].metrics["roc_auc"]
    changes = study_json(study, tested=True)["comparisons"][0]["metrics"]
    assert [changes[key]["difference"] for key in ("accuracy", "roc_auc", "log_loss")] == [0, 0, 0]
    assert Requirement.parse("change(roc_auc)>0").failures(study, Missing.SKIP)
    assert f"the {sum(~is_hard)} rows that both have scores for" in describe(study, "compare").caption


@pytest.mark.parametrize("output", ["y_score", "y_pred"])
def test_a_worse_model_that_leaves_out_its_errors_is_not_ranked_first(output, tmp_path):
    rng = np.random.default_rng(0)
    truth = np.arange(200) % 2 if output == "y_score" else rng.random(200)
    good = (0.25 + truth / 2 + rng.normal(0, 0.2, 200)).clip(0.01, 0.99)
    is_hard = abs(good - truth) > np.quantile(abs(good - truth), 0.7)
    worse = np.where(is_hard, np.nan, good)
    worse[np.flatnonzero(~is_hard)[0]] = 1 - round(truth[~is_hard][0])
    frames = [pd.DataFrame({"y_true": truth, output: values}) for values in (worse, good, good)]
    study = open_frames(tmp_path, *frames)
    key = study.result.headline[0]
    assert METRICS[key].improves(study.results[1].metrics[key], study.results[0].metrics[key])
    assert [result.run.name for result in best_first(study)] == ["b", "c", "a"]
    assert [row.cells[0][0].startswith("★") for row in describe(study, "runs").rows] == [False, True, True]


def test_a_report_ranks_by_a_metric_that_takes_in_the_unanswered_rows(models, tmp_path):
    whole = models[0]
    mostly_silent = whole.assign(y_score=whole.y_true.mask(whole.index % 3 > 0) * 0.8 + 0.1)
    study = open_frames(tmp_path, mostly_silent, whole, missing=Missing.WRONG)
    assert (lead_key(study.results), best_first(study)[0].run.name) == ("accuracy", "b")


def test_a_report_s_metrics_say_how_many_rows_each_takes_in(models, tmp_path):
    first = models[0]
    study = open_frames(tmp_path, first, first.assign(y_score=first.y_score.mask(first.index < 20)))
    name, whole, partial = metrics_block(study, study_json(study)["runs"]).rows[1]
    assert (name, " on " in whole, partial.endswith(" on 100 of 120")) == ("ROC AUC", False, True)


def test_runs_with_scores_on_different_rows_are_not_compared_by_them(models, tmp_path):
    first, is_even = models[0], models[0].index % 2 == 0
    frames = (first.assign(y_score=first.y_score.mask(gaps)) for gaps in (is_even, ~is_even))
    changes = compared(tmp_path, *frames, missing=Missing.WRONG)["metrics"]
    assert ("accuracy" in changes, "roc_auc" in changes) == (True, False)


@pytest.mark.parametrize(
    ("rows", "said"), [(slice(None, None, -1), "differ in the truth"), (slice(90), "120 rows and the other 90")]
)
def test_runs_that_cannot_be_paired_are_taken_as_two_samples(rows, said, models, tmp_path):
    first, second = (frame[["y_true", "y_score"]] for frame in models)
    study = open_frames(tmp_path, first, second[rows])
    assert said in next(note.message for note in study_notes(study) if note.code == "runs-unpaired")
    (comparison,) = study_json(study, tested=True)["comparisons"]
    auc = comparison["metrics"]["roc_auc"]
    assert (comparison["paired"], auc["p_value"]) == (0, None)
    assert auc["interval"][0] < auc["difference"] < auc["interval"][1]


def test_rates_have_mcnemar_s_test_on_their_own_rows(models, tmp_path):
    comparison, truth = compared(tmp_path, *models), models[0].y_true
    before, after = ((frame.y_score >= 0.5) == truth for frame in models)
    assert (comparison["fixed"], comparison["broken"]) == ((after & ~before).sum(), (before & ~after).sum())
    for key, rows in {"accuracy": truth >= 0, "recall": truth == 1, "specificity": truth == 0}.items():
        table = [[0, (after & ~before)[rows].sum()], [(before & ~after)[rows].sum(), 0]]
        assert comparison["metrics"][key]["difference"] == pytest.approx(after[rows].mean() - before[rows].mean())
        assert comparison["metrics"][key]["p_value"] == pytest.approx(mcnemar(table, exact=True).pvalue)


@pytest.mark.parametrize("make", [*strategies.ROW_TABLES, strategies.ranking_table])
def test_a_model_is_no_different_from_itself(make, tmp_path):
    frame = make(np.random.default_rng(1))
    tested = [each for each in compared(tmp_path, frame, frame)["metrics"].values() if each["p_value"] is not None]
    assert {(each["difference"], each["p_value"]) for each in tested} == {(0, 1)}
    assert all(each["interval"][0] < 0 < each["interval"][1] for each in tested)


def test_classes_are_compared_by_name(tmp_path):
    first = strategies.multilabel_table(np.random.default_rng(0))
    by_class = compared(tmp_path, first, first.assign(prob_k0=1 - first.prob_k0)[first.columns[::-1]])["per_class"]
    assert by_class.pop("k0")["f1"]["interval"][1] < 0
    assert [(each["f1"]["difference"], each["f1"]["p_value"]) for each in by_class.values()] == [(0, 1)] * 3


def test_pairing_images_shows_a_loss_that_lies_within_each_model_s_own_interval(tmp_path):
    study = open_boxes(tmp_path, *strategies.street(np.random.default_rng(0), 20, (3, 4)), images=20)
    content = study_json(study, tested=True)
    first, second = (run["intervals"]["ap"] for run in content["runs"])
    assert second[1] > first[0]
    assert content["comparisons"][0]["metrics"]["ap"]["interval"][1] < 0


def test_the_spread_of_very_many_rows_is_scaled_from_a_sample(tmp_path, monkeypatch):
    frame = strategies.regression_table(np.random.default_rng(0), 8000)
    monkeypatch.setattr("workbench.evaluation.tables.uncertainty._ROWS_DRAWN", 500)
    with replicates(400):
        low, high = study_json(open_frames(tmp_path, frame), tested=True)["runs"][0]["intervals"]["bias"]
    assert high - low == pytest.approx(2 * 1.96 * (frame.y_pred - frame.y_true).sem(), rel=0.2)


@pytest.mark.parametrize(("rows", "is_sampled"), [(1, False), (4, False), (1, True)])
def test_a_few_rows_that_all_favour_one_model_show_no_difference(rows, is_sampled, models, tmp_path, monkeypatch):
    if is_sampled:
        monkeypatch.setattr("workbench.evaluation.tables.uncertainty._ROWS_DRAWN", 60)
    first = models[0]
    missed = first.index[(first.y_true == 1) & (first.y_score < 0.5)][:rows]
    with replicates(100):
        found = compared(tmp_path, first, first.assign(y_score=first.y_score.mask(first.index.isin(missed), 0.99)))
    assert found["fixed"] == rows
    tested = [each for each in found["metrics"].values() if each["p_value"] is not None]
    # So many coins agree with this chance.
    assert min(each["p_value"] for each in tested) > 0.6 * 2 ** (1 - rows)
    assert all(each["interval"][0] <= 0 <= each["interval"][1] for each in tested)


def test_of_many_models_a_chart_keeps_the_baseline_and_counts_the_rest(tmp_path):
    scores = {f"score_m{n}": (np.random.default_rng(n).random(20) + [0, 1] * 10) / 2 for n in range(12)}
    chart = describe(open_frames(tmp_path, pd.DataFrame({"y_true": [0, 1] * 10, **scores}), baseline="m11"), "roc")
    assert chart.caption.startswith("10 of 12 models")
    assert sum(mark.label.startswith("m11 (baseline):") for mark in chart.marks) == 1
