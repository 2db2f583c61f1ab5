import pytest

from tests.files import coco_results, coco_truth, open_study, write
from tests.simulations.planted import HEALTHY_TASKS, box_study, has_false_alarm, table_study
from workbench.evaluation.edits import set_filter
from workbench.evaluation.filtering.syntax import parse_filter
from workbench.evaluation.selection import Cell
from workbench.evaluation.slicing.distinctions import distinctions
from workbench.evaluation.slicing.weak_slices import weak_slices
from workbench.tasks.findings import checked
from workbench.utils.progress import no_progress


def _overlap(found, planted):
    return (found & planted).sum() / (found | planted).sum()


@pytest.mark.parametrize("kind", ["category", "range", "pair"])
@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_a_planted_slice_of_rows_comes_first_and_its_filter_gives_its_number(tmp_path, task, kind):
    study, planted = table_study(tmp_path, task, kind, seed=1)
    found = weak_slices(study.result, no_progress)
    assert _overlap(study.result.columns.passing(found[0].filter), planted) > 0.8
    assert len(found) <= (2 if task == "binary" else 1) + (kind != "category")
    filtered = study.with_settings(set_filter(study, found[0].filter)).result
    assert (filtered.units, filtered.metrics[found[0].key]) == (found[0].rows, pytest.approx(found[0].value))
    assert found[0].interval[0] < found[0].value < found[0].interval[1]


@pytest.mark.parametrize("kind", ["category", "range", "pair"])
def test_a_planted_slice_of_images_is_found(tmp_path, kind):
    study, planted = box_study(tmp_path, kind, seed=1, images=600)
    first = next(each for each in weak_slices(study.result, no_progress) if each.key == "recall")
    assert _overlap(study.result.columns.passing(first.filter)[-len(planted) :], planted) > 0.75


@pytest.mark.parametrize("task", HEALTHY_TASKS)
@pytest.mark.slow
def test_a_healthy_model_seldom_gets_a_slice(tmp_path, task):
    assert sum(has_false_alarm(tmp_path, task, seed) for seed in range(20)) <= 1


def test_the_slice_in_which_the_newer_model_is_worse_is_a_finding(tmp_path):
    study, _ = table_study(tmp_path, "multiclass", "category", seed=2, models=2)
    notes = checked(study, no_progress, only=study.result, searches=True)
    assert [note.selection.text for note in notes if note.code == "worse-slice"] == ["channel = phone"]
    assert not [note for note in notes if note.code == "weak-slice"]


def test_columns_that_give_away_the_outcome_are_not_searched(tmp_path):
    study, _ = table_study(
        tmp_path,
        "regression",
        "healthy",
        seed=3,
        how_far=lambda own: abs(own.y_true - own.y_pred) * 7,
        gap=lambda own: own.y_pred - own.y_true,
    )
    assert {"how_far", "gap"} <= set(study.result.columns.inputs)
    assert weak_slices(study.result, no_progress) == []


def test_a_selection_is_explained_by_the_column_that_sets_it_apart(tmp_path):
    study, _ = table_study(tmp_path, "binary", "category", seed=4)
    found = distinctions(study.result, Cell("0", "1"), no_progress)
    assert [each.filter for each in found] == ["channel = phone"]
    assert found[0].share > 2 * found[0].rest


def test_all_numbers_of_a_slice_of_boxes_are_those_of_its_filter(tmp_path):
    """Small objects are found by boxes that are a little larger, so their own area would put them outside."""
    truths, found = [], []
    for image in range(1, 201):
        truths += [(image, 1, [0, 0, 20, 20]), (image, 1, [50, 50, 60, 60])]
        found += [(image, 1, [0, 0, 24, 24], 0.9), (image, 1, [50, 50, 60, 60], 0.9)]
        found += [(image, 1, [150, 0, 21, 21], 0.9)] * (image % 2)
    paths = [write(tmp_path, "f.json", coco_results(found)), write(tmp_path, "t.json", coco_truth(truths, images=200))]
    result = open_study(paths).result
    slices = weak_slices(result, no_progress)
    assert slices
    for each in slices:
        inside, outside = (result.under(parse_filter(text)) for text in (each.filter, f"not ({each.filter})"))
        assert each.value == pytest.approx(inside.metrics[each.key])
        assert each.rest == pytest.approx(outside.metrics[each.key])
        assert each.rows == inside.uncertainty.support(each.key).count
        assert each.interval[0] <= each.value < each.interval[1]
