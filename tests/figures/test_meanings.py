"""Each number has one scope, one sign and one meaning, wherever it stands."""

import re

import numpy as np
import pandas as pd
import pytest

from tests.evaluation.studies import describe, open_frames, saved
from tests.figures.test_scope import write_runs
from tests.files import open_study
from workbench.evaluation.edits import remove_run, show_run
from workbench.evaluation.results.listing import TableLayout
from workbench.evaluation.selection import Changed, Where
from workbench.export.json_output import study_json
from workbench.export.report.blocks import Pictures
from workbench.export.report.content import ReportDraft
from workbench.export.report.options import ReportOptions
from workbench.figures.builders.headline import KnownIntervals, headline_metrics
from workbench.figures.view import View
from workbench.tasks.registry import task_of
from workbench.utils.progress import no_progress


def cells(figure, heading):
    """Returns the text and the value under that heading, by the name of the row."""
    return {row.name: row.cells[figure.headings.index(heading) - 1] for row in figure.rows}


@pytest.mark.parametrize(("task", "name", "key"), [("detection", "dog", "ap"), ("multiclass", "1", "f1")])
def test_with_a_class_in_view_compare_and_slices_have_that_class_s_numbers(tmp_path, task, name, key):
    study = open_study(**write_runs(tmp_path, task), focus=name, baseline="b")
    own, theirs = (
        result.classes.table.value(list(result.classes.names).index(name), key)
        for result in (study.result, study.result.baseline)
    )
    assert describe(study, "slices", metric=key).reference == pytest.approx(own)
    compare = describe(study, "compare")
    assert compare.caption.startswith(f'Class "{name}"')
    assert compare.rows[0].value == pytest.approx(own - theirs)


@pytest.mark.parametrize(("run", "other", "change"), [("a", "b", -0.25), ("b", "a", 0.25)])
def test_a_change_is_the_run_in_view_less_the_baseline_and_in_json_b_less_a(tmp_path, run, other, change):
    frame = pd.DataFrame({"y_true": list("xyzz") * 20, "shop": ["north"] * 40 + ["south"] * 40})
    study = open_frames(
        tmp_path, frame.assign(y_pred=list("xxxz") * 20), frame.assign(y_pred=list("xyxz") * 20), run=run
    )
    compare, slices = describe(study, "compare"), describe(study, "slices", by="shop", metric="accuracy")
    assert cells(compare, "Change")["Accuracy"][1] == pytest.approx(change)
    assert [value for _, value in cells(slices, "Change").values()] == pytest.approx([change] * 2)
    assert cells(describe(study, "runs", metric="accuracy"), "Change")[run][1] == pytest.approx(change)
    assert all(f"{run} − {other}" in figure.caption for figure in (compare, slices))
    assert study_json(study)["comparisons"][0]["metrics"]["accuracy"]["difference"] == pytest.approx(0.25)


@pytest.mark.parametrize(("shift", "words"), [(2, "Predicts too high by"), (-2, "Predicts too low by")])
def test_the_bias_is_said_in_words_and_keeps_its_sign_in_json(tmp_path, shift, words):
    actual = np.linspace(10.5, 50.5, 30)
    study = open_frames(tmp_path, pd.DataFrame({"y_true": actual, "y_pred": actual + shift}))
    assert study_json(study)["runs"][0]["metrics"]["bias"] == pytest.approx(shift)
    [tile] = (tile for tile in headline_metrics(study.result, KnownIntervals()) if tile.key == "bias")
    assert (tile.name, float(tile.value)) == (words, 2)


def test_a_bin_of_whole_numbers_names_only_those_that_it_holds(tmp_path):
    frame = pd.DataFrame({"y_true": [0, 1] * 30, "y_pred": [0, 1, 1] * 20, "children": np.arange(60) % 6})
    rows = describe(open_frames(tmp_path, frame), "slices", by="children", edges=(2, 4, 5)).rows
    assert [row.name for row in rows] == ["up to 1", "2 to 3", "4", "5 and over"]


def daily(days, series=("a",)):
    """The actual values have a weekly cycle, and nothing else."""
    dates = pd.date_range("2001-01-01", periods=days)
    week = 100.5 + 40 * (dates.day_of_week >= 5)
    return pd.concat(pd.DataFrame({"shop": name, "date": dates, "y_true": week, "y_pred": week + 1}) for name in series)


def test_over_time_draws_the_points_while_they_fit(tmp_path):
    table = describe(open_frames(tmp_path, daily(365)), "over-time").table()
    assert np.asarray(table["actual"]).tolist() == daily(365)["y_true"].tolist()


@pytest.mark.parametrize("days", [1001, 1803])
def test_over_time_makes_no_wave_or_spike_of_a_weekly_cycle(tmp_path, days):
    figure = describe(open_frames(tmp_path, daily(days).iloc[4:]), "over-time")
    assert "week" in figure.caption
    assert np.ptp(figure.table()["actual"]) == pytest.approx(0)


def test_a_slice_of_one_series_chooses_that_series(tmp_path):
    result = open_frames(tmp_path, daily(30, "ab")).result
    view = View().selecting(result, Where("shop = b"))
    assert view.charts.series == "b"
    assert View().with_values(series="b").fitted(result).selection == view.selection
    assert view.selecting(result, None).charts.series is None


def test_a_report_has_one_prevalence_and_labels_what_is_weighted(tmp_path, workbench):
    truth = (np.arange(1000) < 10) * 1
    frame = pd.DataFrame({"y_true": truth, "y_score": np.random.default_rng(0).beta(1 + 3 * truth, 3)})
    page = tmp_path / "report.html"
    assert workbench("report", saved(tmp_path, frame), "--prevalence", "0.2%", "--out", page)[0] == 0
    text = re.sub(r"<[^>]*>", " ", page.read_text(encoding="utf-8"))
    assert "Only 0.2% of the rows are positives" in text
    assert "(weighted) are positives" in text
    assert not re.search(r"(?<![\d.])1(\.0+)?%", text)


@pytest.mark.parametrize(
    ("task", "name"), [("multiclass", "1"), ("multilabel", "dog"), ("detection", "dog"), ("segmentation", "1")]
)
def test_what_one_model_has_broken_in_a_class_the_other_has_fixed(tmp_path, task, name):
    study = open_study(**write_runs(tmp_path, task), focus=name)
    result, baseline = study.result, study.result.baseline
    counts = []
    for own in (study, study.with_settings(show_run(study, baseline.run.name))):
        views = (View(selection=Changed(for_the_better)) for for_the_better in (False, True))
        counts.append([len(task_of(own).item_order(own.result, view)) for view in views])
    assert counts[0] == counts[1][::-1] != [0, 0]
    if task == "multiclass":
        truth = result.run.dataset.truth == 1
        own, theirs = ((run.run.predictions.scores.argmax(axis=0) == 1) == truth for run in (result, baseline))
        assert counts[0] == [(theirs & ~own).sum(), (own & ~theirs).sum()]


@pytest.mark.parametrize("models", [1, 3])
@pytest.mark.parametrize(
    ("task", "name"), [("multiclass", "1"), ("multilabel", "dog"), ("detection", "dog"), ("segmentation", "1")]
)
def test_a_report_leads_with_the_class_in_view(tmp_path, task, name, models):
    study = open_study(**write_runs(tmp_path, task), focus=name)
    for run in [result.run.name for result in study.results if result.run.model in study.models[models:]]:
        study = study.with_settings(remove_run(study, run))
    study = study.with_settings(show_run(study, study.result.run.name))
    classes = study.result.classes
    draft = ReportDraft(study, View(), lambda progress: ())
    scope, lead, *_ = draft.report(ReportOptions(), no_progress).sections[0].blocks
    assert f'class "{name}"' in scope.text
    assert f"{classes.table.value(classes.focus, classes.key):.3f}" in lead.text


def test_a_report_keeps_the_series_and_sorts_only_among_the_worst_rows(tmp_path):
    frame = daily(30, "ab").assign(size=range(60))
    frame["y_pred"] += 60 - frame["size"]
    view = View().with_values(series="b").with_layout("rows", TableLayout("size", is_descending=True))
    report = ReportDraft(open_frames(tmp_path, frame), view, lambda progress: ()).report(ReportOptions(), no_progress)
    blocks = [block for section in report.sections for block in section.blocks]
    figures = [picture.figure for block in blocks if isinstance(block, Pictures) for picture in block.pictures]
    assert "shop = b" in next(figure.caption for figure in figures if "over time" in figure.title)
    [headings, *rows] = next(block.rows for block in blocks if "size" in getattr(block, "rows", [()])[0])
    assert [int(row[headings.index("size")]) for row in rows] == list(range(9, -1, -1))
