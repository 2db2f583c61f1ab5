"""Verdicts, undo and merges while the jobs that score them finish in a forced order."""

import json

import pytest

from tests.files import THREE_CLASSES, open_study, write, write_pets
from workbench.evaluation.results.review import Verdict
from workbench.model.store import EDITING, OPENING
from workbench.workspace.opening import open_request


@pytest.fixture
def pets(workspace, pool, tmp_path):
    workspace.open(write_pets(tmp_path, photos=None), threshold=0.5)
    pool.finish_all()
    return workspace


def counts(values):
    return [values[key] for key in ("tp", "fp", "fn")]


def assert_agrees_with_a_fresh_evaluation(workspace):
    assert workspace.provisional is None
    assert workspace.result.metrics == open_request(workspace.request).study.result.metrics


@pytest.mark.parametrize("focus", [None, "cat"])
@pytest.mark.parametrize("verdict", [each for each in Verdict if each is not Verdict.PREDICTED_BOX])
def test_the_provisional_counts_are_the_final_ones(pets, pool, verdict, focus):
    item = pets.browser.item_index
    pets.set_focus(focus)
    pets.browser.choose_item(item)
    pets.review.give(verdict, "cat")
    pets.review.give(Verdict.REMOVE)
    assert pets.review.corrections
    early = counts(pets.provisional.operating_point)
    pool.finish_all()
    assert early == counts(pets.result.classes.operating_point)
    assert_agrees_with_a_fresh_evaluation(pets)


@pytest.mark.parametrize("progress", ["waiting", "worked", "delivered"])
def test_an_undo_wins_however_far_the_verdict_has_been_scored(pets, pool, progress):
    original = pets.result.metrics
    pets.review.give(Verdict.PREDICTED_LABEL)
    if progress != "waiting":
        (pool.work if progress == "worked" else pool.finish)(EDITING)
    pets.history.undo()
    pool.finish_all()
    assert (pets.result.metrics, pets.review.corrections) == (original, ())
    pets.history.redo()
    pool.finish_all()
    assert counts(pets.result.metrics) == [3, 0, 1]


@pytest.mark.parametrize("lanes", [(OPENING, EDITING), (EDITING, OPENING)])
def test_a_verdict_and_an_undo_during_a_reload_stay(pets, pool, lanes):
    pets.reload()
    pets.review.give(Verdict.PREDICTED_LABEL)
    pets.review.give(Verdict.REMOVE)
    pool.finish(*lanes)
    pets.history.undo()
    pool.finish_all()
    assert (len(pets.review.corrections), counts(pets.result.metrics)) == (1, [3, 0, 1])
    assert_agrees_with_a_fresh_evaluation(pets)


@pytest.mark.parametrize("is_merged_yet", [True, False])
def test_a_merge_is_undone_and_redone_whether_or_not_it_has_been_scored(workspace, pool, tmp_path, is_merged_yet):
    workspace.open([write(tmp_path, "p.csv", THREE_CLASSES)])
    pool.finish_all()
    workspace.review.merge("ab", ["a", "b"])
    (pool.finish if is_merged_yet else pool.work)(EDITING)
    workspace.history.undo()
    pool.finish_all()
    assert list(workspace.result.classes.names) == ["a", "b", "c"]
    workspace.history.redo()
    pool.finish_all()
    assert list(workspace.result.classes.names) == ["ab", "c"]


def test_two_merges_in_quick_succession_both_hold(workspace, pool, tmp_path):
    workspace.open([write(tmp_path, "p.csv", "y_true,y_pred\na,b\nb,b\nc,d\nd,e\ne,a\n")])
    pool.finish_all()
    workspace.review.merge("ab", ["a", "b"])
    workspace.review.merge("cd", ["c", "d"])
    pool.finish_all()
    assert list(workspace.result.classes.names) == ["ab", "cd", "e"]


def test_a_save_before_the_verdict_is_scored_records_the_corrected_numbers(pets, pool, tmp_path):
    pets.review.give(Verdict.PREDICTED_LABEL)
    pets.saver.save(path := tmp_path / "w.workbench", {})
    pool.finish(path)
    saved = open_study([path])
    assert (counts(saved.result.metrics), saved.changes) == ([3, 0, 1], ())
    assert json.loads(path.read_bytes())["headline"]["found"]["recall"] == 0.75
