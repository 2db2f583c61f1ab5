"""The state under each order in which jobs can finish. There is no widget and no thread here."""

import pytest

from tests.files import QUANTITIES, open_study, write, write_pets
from workbench.evaluation.selection import Cell
from workbench.metrics.threshold_rules import ThresholdRule
from workbench.model.analysis import QuietLane
from workbench.model.store import EDITING, OPENING
from workbench.workspace.opening import open_request

SHOPS = "y_true,y_score,shop\n1,0.9,x\n0,0.5,x\n1,0.8,x\n1,0.3,y\n0,0.2,y\n0,0.6,x\n0,0.7,x\n"
ONE_MORE = SHOPS + "1,0.1,y\n"
EITHER_FIRST = pytest.mark.parametrize("order", [(OPENING, EDITING), (EDITING, OPENING)], ids=" before ".join)


@pytest.fixture
def shops(workspace, pool, tmp_path):
    """The workspace on two models. At the end, its numbers must be those that its state gives from the files."""
    workspace.open([write(tmp_path, name, SHOPS) for name in ("a.csv", "b.csv")])
    pool.finish_all()
    yield workspace
    assert set(workspace.jobs.lanes) <= {QuietLane("review"), QuietLane("figures")}
    if workspace.study:
        assert workspace.result.metrics == open_request(workspace.request).study.result.metrics


def counts(workspace):
    return workspace.result.classes.confusion.counts.tolist()


def test_a_drag_during_a_slow_edit_is_kept(shops, pool):
    shops.scoring.set_filter("shop = y")
    pool.work(EDITING)
    shops.scoring.set_threshold(0.25)
    assert (shops.study.where, counts(shops)) == ("", [[1, 3], [0, 3]])
    pool.finish_all()
    assert (shops.study.where, shops.result.thresholding.threshold, counts(shops)) == (
        "shop = y",
        0.25,
        [[1, 0], [0, 1]],
    )


def test_a_drag_during_a_change_of_protocol_is_kept(workspace, pool, tmp_path):
    workspace.open(paths := write_pets(tmp_path, photos=None))
    pool.finish_all()
    workspace.scoring.set_protocol("voc", 100)
    workspace.scoring.set_threshold(0.65)
    workspace.scoring.set_iou(0.7)
    assert workspace.result.objects.protocol.name == "coco"
    pool.finish_all()
    assert workspace.result.metrics == open_study(paths, protocol="voc", threshold=0.65, iou=0.7).result.metrics


@pytest.mark.parametrize(("is_filter_first", "threshold"), [(True, 0.3), (False, 0.8)])
def test_slow_edits_are_made_in_the_order_of_their_asking(shops, pool, is_filter_first, threshold):
    steps = [
        lambda: shops.scoring.set_filter("shop = y"),
        lambda: shops.scoring.choose(ThresholdRule("f1"), per_class=False),
    ]
    for step in steps if is_filter_first else reversed(steps):
        step()
    pool.finish_all()
    assert (shops.study.where, shops.result.thresholding.threshold) == ("shop = y", threshold)


def test_the_reply_of_a_replaced_edit_is_never_shown(shops, pool):
    shown = []
    shops.changed.connect(lambda: shown.append(shops.state.settings.where))
    shops.scoring.set_filter("shop = x")
    pool.work(EDITING)
    shops.scoring.set_filter("shop = y")
    pool.finish_all()
    assert shown == ["shop = y"]


@pytest.mark.parametrize("is_cancelled", [True, False], ids=["cancelled", "refused"])
def test_the_edits_behind_one_that_stops_are_still_made(shops, pool, failures, is_cancelled):
    shops.scoring.set_filter("shop = y" if is_cancelled else "height > 2")
    shops.runs.show("b")
    if is_cancelled:
        shops.jobs.cancel(EDITING)
    pool.finish_all()
    assert (shops.study.where, shops.result.run.name) == ("", "b")
    if not is_cancelled:
        assert '"height"' in str(failures.pop())


@EITHER_FIRST
def test_what_is_set_during_a_reload_applies_to_the_new_rows(shops, pool, tmp_path, order):
    write(tmp_path, "a.csv", ONE_MORE)
    shops.reload()
    shops.scoring.set_threshold(0.25)
    shops.select(Cell("1", "0"))
    shops.scoring.set_filter("shop = y")
    pool.finish(*order)
    pool.finish_all()
    assert (shops.result.thresholding.threshold, shops.view.selection, counts(shops)) == (
        0.25,
        Cell("1", "0"),
        [[1, 0], [1, 1]],
    )


@EITHER_FIRST
def test_a_run_that_is_removed_during_a_reload_stays_removed(shops, pool, order):
    shops.reload()
    shops.runs.remove("a")
    pool.finish(*order)
    pool.finish_all()
    assert [each.run.name for each in shops.study.results] == ["b"]


@EITHER_FIRST
def test_an_edit_of_the_old_files_never_reaches_the_new(shops, pool, tmp_path, order):
    shops.scoring.set_filter("shop = y")
    shops.open([write(tmp_path, "next.csv", QUANTITIES)])
    pool.finish(*order)
    pool.finish_all()
    assert (shops.study.task, shops.study.where) == ("regression", "")


def test_the_last_files_to_be_asked_for_are_opened(shops, pool, tmp_path):
    shops.open([write(tmp_path, "first.csv", SHOPS)])
    pool.work(OPENING)
    shops.open([write(tmp_path, "second.csv", QUANTITIES)])
    pool.finish_all()
    assert [path.name for path in shops.state.paths] == ["second.csv"]


def test_no_late_reply_reopens_what_was_closed(shops, pool):
    shops.reload()
    shops.scoring.set_filter("shop = y")
    pool.work(OPENING)
    pool.work(EDITING)
    shops.close_run()
    pool.finish_all()
    assert (shops.study, shops.state.paths) == (None, ())


def test_a_failed_opening_leaves_the_state_as_it_was(shops, pool, failures, tmp_path):
    shops.scoring.set_threshold(0.25)
    state, study = shops.state, shops.study
    shops.open([tmp_path / "absent.csv"])
    pool.finish_all()
    assert (shops.state, shops.study) == (state, study)
    assert "absent.csv" in str(failures.pop())


def test_a_threshold_for_the_old_positive_class_is_dropped(shops, pool):
    shops.set_positive("0")
    shops.scoring.set_threshold(0.25)
    pool.finish_all()
    assert (shops.result.classes.positive_choices[0], shops.result.thresholding.threshold) == ("0", 0.5)


def test_a_save_holds_the_state_at_its_start(shops, pool, tmp_path):
    shops.scoring.set_threshold(0.25)
    shops.saver.save(path := tmp_path / "w.workbench", b"")
    shops.scoring.set_threshold(0.75)
    pool.finish_all()
    assert (open_study([path]).result.thresholding.threshold, shops.home, shops.saver.has_unsaved_work) == (
        0.25,
        path,
        True,
    )


@pytest.mark.parametrize("is_save_first", [True, False])
def test_new_files_never_belong_to_the_old_files_workspace(shops, pool, tmp_path, is_save_first):
    shops.saver.save(path := tmp_path / "w.workbench", b"")
    shops.open([write(tmp_path, "next.csv", QUANTITIES)])
    pool.finish(*((path, OPENING) if is_save_first else (OPENING, path)))
    assert (open_study([path]).task, shops.study.task, shops.home) == ("binary", "regression", None)
