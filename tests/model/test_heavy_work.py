"""How often files are read, scores are sorted, and boxes are paired and matched."""

from unittest.mock import patch

import pytest

from tests.files import SCORED, write, write_pets
from workbench.metrics.detection import candidates
from workbench.metrics.scores import SortedScores
from workbench.metrics.threshold_rules import ThresholdRule
from workbench.model.loading import warm_up
from workbench.model.store import EDITING, OPENING
from workbench.readers import opening, plan
from workbench.tasks.detection import stages
from workbench.utils.progress import no_progress


def counting(owner, name):
    return patch.object(owner, name, wraps=getattr(owner, name))


def draw(workspace):
    """Asks for all that the panels would."""
    warm_up(workspace.study, workspace.view, no_progress)


@pytest.fixture
def tables(workspace, pool, tmp_path):
    workspace.open([write(tmp_path, f"{name}.csv", SCORED) for name in "abc"])
    pool.finish_all()
    return workspace


@pytest.fixture
def pets(workspace, pool, tmp_path):
    workspace.open(write_pets(tmp_path, photos=None))
    pool.finish_all()
    return workspace


@pytest.mark.parametrize(
    ("edit", "outcome", "expected"),
    [
        pytest.param(lambda w: w.runs.remove("a"), lambda study: study.models, ["b", "c"], id="remove"),
        pytest.param(
            lambda w: w.runs.mark({"a": ("m", "train"), "b": ("m", "test")}),
            lambda study: (study.models, study.result.run.name),
            (["m", "c"], "a"),
            id="mark",
        ),
        pytest.param(lambda w: w.runs.show("c"), lambda study: study.result.run.name, "c", id="show"),
        pytest.param(
            lambda w: w.set_positive("0"),
            lambda study: study.result.classes.positive_choices[0],
            "0",
            id="positive class",
        ),
        pytest.param(lambda w: w.scoring.set_filter("y_score > 0.5"), lambda study: study.result.units, 3, id="filter"),
    ],
)
def test_an_edit_reads_no_file(tables, pool, edit, outcome, expected):
    for path in tables.state.paths:
        path.unlink()
    with counting(opening, "read_files") as read:
        edit(tables)
        pool.finish_all()
    assert (outcome(tables.study), read.call_count) == (expected, 0)


def test_a_reload_reads_each_file_once_whatever_is_set_meanwhile(tables, pool):
    with counting(plan, "read_table") as read:
        tables.reload()
        tables.scoring.set_threshold(0.25)
        pool.finish(OPENING)
        tables.scoring.set_threshold(0.35)
        pool.finish_all()
    assert (tables.result.thresholding.threshold, read.call_count) == (0.35, 3)


def test_only_a_new_filter_sorts_the_scores_again(tables, pool):
    with counting(SortedScores, "of") as sort:
        for threshold in (0.25, 0.65):
            tables.scoring.set_threshold(threshold)
            draw(tables)
        tables.scoring.choose(ThresholdRule("f1"), per_class=False)
        tables.runs.mark({"a": ("m", None)})
        tables.runs.remove("c")
        pool.finish_all()
        assert sort.call_count == 0
        for where in ("y_score > 0.1", "", "y_score > 0.1"):
            tables.scoring.set_filter(where)
            pool.finish_all()
        assert sort.call_count == 3  # once for each run that is left, and for the confidence of the one in view


@pytest.mark.parametrize(
    ("edit", "pairings", "matchings"),
    [
        pytest.param(lambda w: w.scoring.set_threshold(0.65), 0, 0, id="confidence"),
        pytest.param(lambda w: w.set_focus("dog"), 0, 0, id="class"),
        pytest.param(lambda w: w.scoring.set_iou(0.7), 0, 1, id="IoU"),
        pytest.param(lambda w: w.scoring.set_filter("class = cat"), 0, 1, id="filter"),
        pytest.param(lambda w: w.scoring.set_protocol("voc", 100), 1, 1, id="protocol"),
    ],
)
def test_an_edit_of_a_detector_repeats_only_the_stages_that_it_changes(pets, pool, edit, pairings, matchings):
    before = pets.state
    with counting(candidates, "find_overlaps") as pair, counting(stages, "match") as match:
        edit(pets)
        pool.finish_all()
        draw(pets)
    assert pets.state != before
    assert (pair.call_count, match.call_count) == (pairings, matchings)


def test_a_drag_and_a_change_of_protocol_do_not_evict_each_other(pets, pool):
    pets.scoring.set_protocol("voc", 100)
    pool.work(EDITING)
    with counting(candidates, "find_overlaps") as pair, counting(stages, "match") as match:
        for threshold in (0.35, 0.65):
            pets.scoring.set_threshold(threshold)
            draw(pets)
        pool.finish_all()
        draw(pets)
    assert (
        pets.result.objects.protocol.name,
        pets.result.thresholding.threshold,
        pair.call_count,
        match.call_count,
    ) == ("voc", 0.65, 0, 0)


def test_a_drag_after_several_changes_of_protocol_pairs_no_boxes(pets, pool):
    """Each change replaces the last before its reply arrives, so the protocol on screen is still the first."""
    for protocol, max_detections in (("voc", 100), ("voc07", 100), ("coco", 1)):
        pets.scoring.set_protocol(protocol, max_detections)
        pool.work(EDITING)
        with counting(candidates, "find_overlaps") as pair:
            pets.scoring.set_threshold(pets.result.thresholding.threshold - 0.1)
            draw(pets)
        assert pair.call_count == 0
