"""One history holds thresholds, rules, filters, merges, runs and verdicts. No threshold moves unless it is moved."""

import numpy as np
import pandas as pd
import pytest

from tests.files import THREE_CLASSES, open_study, write, write_pets
from workbench.evaluation.results.review import Verdict
from workbench.metrics.threshold_rules import ThresholdRule


def scored(folder, name, seed):
    truth = np.arange(60) % 2
    scores = np.random.default_rng(seed).beta(1 + 2 * truth, 2).round(3)
    frame = pd.DataFrame({"id": range(60), "y_true": truth, "y_score": scores, "age": np.arange(60) + 18})
    return write(folder, name, frame.to_csv(index=False))


@pytest.fixture
def do(workspace, pool):
    """Calls a function, and lets the work that it starts finish."""

    def finish(function, *arguments, **options):
        function(*arguments, **options)
        pool.finish_all()
        workspace.settled.emit()  # as it does a moment after a drag

    return finish


@pytest.fixture
def two(workspace, do, tmp_path):
    do(workspace.open, [scored(tmp_path, "old.csv", 1), scored(tmp_path, "new.csv", 2)])
    return workspace


def thresholds(workspace):
    return {result.run.name: result.thresholding.threshold for result in workspace.study.results}


def rules(workspace):
    return {own.run: own.rule for own in workspace.study.thresholds}


def facts(workspace):
    study = workspace.study
    numbers = {result.run.name: result.metrics for result in study.results}
    return numbers, thresholds(workspace), rules(workspace), study.where, len(study.settings.corrections)


def exclude_the_worst(workspace):
    workspace.set_current(None, int(workspace.result.items.ids[workspace.browser.item_order[0]]))
    workspace.review.give(Verdict.EXCLUDE)


def test_every_kind_of_step_is_undone_and_redone_in_order(two, do, tmp_path):
    steps = [
        ("the threshold", two.scoring.set_threshold, 0.3),
        ("the threshold", lambda rule: two.scoring.choose(rule, per_class=False), ThresholdRule.parse("recall>=0.9")),
        ("the filter", two.scoring.set_filter, "age > 30"),
        ("the verdict", exclude_the_worst, two),
        ("the change of runs", two.runs.add, [scored(tmp_path, "third.csv", 3)]),
        ("the change of runs", two.runs.remove, "new"),
        ("the threshold", two.scoring.set_threshold, 0.7),
    ]
    states = [facts(two)]
    for subject, function, value in steps:
        do(function, value)
        assert (two.history.to_undo, facts(two) in states) == (subject, False)
        states.append(facts(two))
    for expected in reversed(states[:-1]):
        do(two.history.undo)
        assert facts(two) == expected
    assert two.history.to_undo is None
    for expected in states[1:]:
        do(two.history.redo)
        assert facts(two) == expected
    assert two.history.to_redo is None


def test_undos_in_quick_succession_end_where_slow_ones_do(two, do, pool, tmp_path):
    first = facts(two)
    do(two.scoring.set_filter, "age > 30")
    do(two.runs.add, [scored(tmp_path, "third.csv", 3)])
    do(two.scoring.set_threshold, 0.3)
    last = facts(two)
    for step, expected in ((two.history.undo, first), (two.history.redo, last)):
        for _ in range(3):
            step()
        pool.finish_all()
        assert facts(two) == expected


def test_a_drag_is_one_step_and_a_new_step_ends_the_redo(two, do):
    for threshold in (0.45, 0.4, 0.35):
        two.scoring.set_threshold(threshold)
    do(two.history.undo)
    assert (thresholds(two)["old"], two.history.to_undo, two.history.to_redo) == (0.5, None, "the threshold")
    do(two.scoring.set_filter, "age > 30")
    assert two.history.to_redo is None


def test_looking_is_no_step(two, do):
    do(two.runs.show, "new")
    do(two.adjust, by="age")
    assert two.history.to_undo is None


def test_other_files_begin_another_history(two, do, tmp_path):
    do(two.scoring.set_threshold, 0.3)
    do(two.open, [write(tmp_path, "p.csv", THREE_CLASSES)])
    assert two.history.to_undo is None


def test_typing_one_model_s_threshold_leaves_the_other_s_and_its_rule(two, do):
    do(two.runs.show, "new")
    do(two.scoring.choose, ThresholdRule.parse("recall>=0.9"), per_class=False)
    chosen = thresholds(two)["new"]
    do(two.runs.show, "old")
    do(two.scoring.set_threshold, 0.77)
    assert (thresholds(two), rules(two)) == ({"old": 0.77, "new": chosen}, {"old": None, "new": "recall>=0.9"})


def test_a_rule_leaves_a_threshold_that_was_typed_for_another_model(two, do):
    do(two.scoring.set_threshold, 0.77)
    do(two.runs.show, "new")
    do(two.scoring.choose, ThresholdRule.parse("f1"), per_class=False)
    assert thresholds(two)["old"] == 0.77


def test_a_file_of_the_same_name_moves_no_threshold(workspace, do, tmp_path):
    do(workspace.open, [scored(tmp_path, "may/scores.csv", 1)])
    do(workspace.scoring.set_threshold, 0.31)
    do(workspace.runs.add, [scored(tmp_path, "june/scores.csv", 2)])
    assert (workspace.result.run.name, workspace.result.thresholding.threshold) == ("may/scores", 0.31)


@pytest.mark.parametrize("rule", [None, "f1"])
def test_corrections_move_no_confidence_and_the_original_is_scored_at_the_same(workspace, do, tmp_path, rule):
    do(workspace.open, write_pets(tmp_path, photos=None), choose=rule)
    before = workspace.result.thresholding.threshold
    for item in range(len(workspace.result.items.ids)):
        if correction := workspace.result.review.correction(item, Verdict.ADD, None):
            do(workspace.review.add_new, (correction,))
    study = workspace.study
    assert (
        open_study(write_pets(tmp_path), corrections=study.settings.corrections).result.thresholding.threshold != before
    )
    assert (study.result.thresholding.threshold, study.original.result.thresholding.threshold) == (before, before)


def test_a_class_has_its_threshold_again_when_it_returns_to_view(workspace, do, tmp_path):
    do(workspace.open, [write(tmp_path, "p.csv", THREE_CLASSES)], positive="a")
    do(workspace.scoring.set_threshold, 0.25)
    do(workspace.set_focus, "b")
    assert workspace.result.settings.threshold is None
    do(workspace.runs.rename, "p", "renamed")
    do(workspace.saver.save, tmp_path / "w.workbench", {})
    do(workspace.open, [tmp_path / "w.workbench"])
    do(workspace.set_focus, "a")
    assert (workspace.result.settings.threshold, workspace.history.to_undo) == (0.25, None)
