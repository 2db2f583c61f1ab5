from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from tests.files import coco_results, coco_truth, open_study, write
from tests.simulations.planted import table_study
from workbench.core.errors import InputError
from workbench.evaluation.edits import remove_run, rename_model
from workbench.evaluation.gate import Requirement
from workbench.evaluation.periods import Period
from workbench.evaluation.selection import Where
from workbench.evaluation.slicing.slices import Binning, parse_edges, slices
from workbench.evaluation.study import Study
from workbench.evaluation.threshold_edits import set_threshold
from workbench.figures.builders.runs import runs_table, trend_chart
from workbench.figures.builders.slice_grid import slice_grid
from workbench.figures.view import View
from workbench.metrics.intervals import holm
from workbench.tasks.detection.error_figures import errors_chart
from workbench.ui.widgets.filter_field import completions
from workbench.utils.progress import no_progress


def _study(folder, text, **options):
    (folder / "p.csv").write_text(text)
    return open_study([folder / "p.csv"], **options)


def test_slices_take_the_user_s_edges_and_period(tmp_path):
    rows = [(17, "2024-03-31"), (18, "2024-04-01"), (39, "2024-04-07"), (40, "2024-04-08")]
    result = _study(
        tmp_path, "y_true,y_pred,age,day\n" + "".join(f"{age}.5,1.5,{age},{day}\n" for age, day in rows)
    ).result

    def sizes(column, **binning):
        return {each.name: each.size for each in slices(result, column, no_progress, binning=Binning(**binning))}

    assert sizes("age", edges=parse_edges("40, 18")) == {"under 18": 1, "18 to 40": 2, "40 and over": 1}
    assert sizes("day", period=Period.WEEK) == {
        "week from 2024-03-25": 1,
        "week from 2024-04-01": 2,
        "week from 2024-04-08": 1,
    }
    assert sizes("day", period=Period.QUARTER) == {"from 2024-01": 1, "from 2024-04": 3}
    with pytest.raises(ValueError, match="thousands"):
        parse_edges("1,000")


def test_a_text_has_a_length_to_filter_by(tmp_path):
    lines = [f"a,{'ab'[at % 2]},{'some words of text ' * (2 + at % 2)}{at}\n" for at in range(10)]
    result = _study(tmp_path, "y_true,y_pred,body\n" + "".join(lines), where="body_length > 45").result
    assert (result.units, result.metrics["accuracy"]) == (5, 0)


def test_the_heatmap_s_cells_are_filters(tmp_path):
    study, _ = table_study(tmp_path, "multiclass", "pair", seed=1)
    chart = slice_grid(study, View().with_values(by="amount", edges=(30,), by_second="channel"), no_progress)
    table = chart.table()
    worst = int(np.argmin(table["accuracy"]))
    assert (table["amount"][worst], table["channel"][worst]) == ("30 and over", "phone")
    assert chart.pick_cell(worst % 2 + 0.5, worst // 2 + 0.5) == Where("amount >= 30 and channel = phone")


def test_checkpoints_have_a_trend_and_a_best_run(tmp_path):
    study, _ = table_study(tmp_path, "multiclass", "category", seed=1, rows=800, models=3)
    accuracies = [each.metrics["accuracy"] for each in study.results]
    assert trend_chart(study, View(), no_progress).table()["accuracy"].tolist() == accuracies
    rows = runs_table(study, View(), no_progress).rows
    assert [row.cells[0][0].startswith("★") for row in rows] == [each == max(accuracies) for each in accuracies]


def test_a_renamed_run_keeps_its_own_threshold_and_can_be_removed(tmp_path):
    study = _study(
        tmp_path,
        "model,id,y_true,score\n" + "".join(f"{m},{at},{at % 2},0.{at + 1}\n" for m in "ab" for at in range(6)),
    )
    for edit in (
        partial(set_threshold, threshold=0.25),
        partial(rename_model, model="a", name="old"),
    ):
        study = study.with_settings(edit(study))
    assert {each.run.name: each.thresholding.threshold for each in study.results} == {"old": 0.25, "b": 0.5}
    with pytest.raises(InputError, match="name of its own"):
        rename_model(study, "b", "old")
    assert [each.run.name for each in study.with_settings(remove_run(study, "old")).results] == ["b"]


@pytest.mark.parametrize(
    ("text", "fails"),
    [
        ("change(accuracy) >= -0.2", False),
        ("change(accuracy)>=-1%", True),
        ("recall[1]>=0.7", False),
        ("Change( f1[1] )>=0", True),
    ],
)
def test_the_gate_takes_a_class_and_a_change(tmp_path, text, fails):
    study, _ = table_study(tmp_path, "multiclass", "category", seed=1, rows=800, models=2)
    assert bool(Requirement.parse(text).failures(study)) is fails


@pytest.mark.parametrize("text", ["f1[zebra]>=0.5", "change(accuracy)>=0", "mcc[1]>=0"])
def test_a_requirement_that_cannot_be_judged_is_refused(tmp_path, text):
    with pytest.raises(InputError, match="cannot be used"):
        Requirement.parse(text).failures(table_study(tmp_path, "multiclass", "healthy", seed=1, rows=100)[0])


def test_holm_s_correction_agrees_with_statsmodels():
    from statsmodels.stats.multitest import multipletests

    p_values = np.random.default_rng(0).random(30) ** 4
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ch", ["channel"]),
        ("age > 3 and CHANNEL = ", ["web", '"call centre"']),
        ("channel in (web, ca", ['"call centre"']),
        ("channel = web", []),
        ("age > ", []),
    ],
)
def test_the_filter_completes_columns_and_labels(typed, offered):
    assert completions(typed, {"channel": ["web", "call centre"], "age": ()})[1] == offered


def test_the_heatmap_colours_only_the_cells_that_are_worse_than_the_whole(tmp_path):
    study, _ = table_study(tmp_path, "multiclass", "pair", seed=1)
    chart = slice_grid(study, View().with_values(by="amount", edges=(30,), by_second="channel"), no_progress)
    is_worse = chart.table()["accuracy"] < study.result.metrics["accuracy"]
    assert 0 < is_worse.sum() < len(is_worse)
    assert (chart.marks[0].cells.ravel() >= 0).tolist() == is_worse.tolist()


def test_all_runs_are_held_against_the_first_until_another_is_chosen(tmp_path):
    study, _ = table_study(tmp_path, "multiclass", "category", seed=1, rows=800, models=3)
    for baseline, place in ((None, 0), (study.models[2], 2)):
        rows = runs_table(Study(study.runs, replace(study.settings, baseline=baseline)), View(), no_progress).rows
        assert [row.cells[2][0] for row in rows].index("baseline") == place


def test_bars_of_two_detectors_do_not_claim_one_confidence(tmp_path):
    truth = write(tmp_path, "t.json", coco_truth([(1, 1, [0, 0, 20, 20])]))
    found = [write(tmp_path, f"m{s}.json", coco_results([(1, 1, [0, 0, 20, 20], s / 10)])) for s in (3, 8)]
    for options, words in (({}, "Each model at its own confidence"), ({"threshold": 0.2}, "Confidence 0.2")):
        study = open_study([*found, truth], **options)
        assert words in errors_chart(study.result, View(), study).caption
