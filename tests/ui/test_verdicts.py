"""Reviewing labels in the window, and getting the verdicts back after a crash."""

import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.files import SCORED, THREE_CLASSES, write_pets
from tests.ui.driver import CTRL, LEFT, SHIFT, click, drag, shown
from workbench.core.corrections import Action
from workbench.evaluation.selection import FALSE_POSITIVES, BoxSelection
from workbench.figures.view import ViewName

_REVIEW_UNTIL_KILLED = """
import sys
from pathlib import Path
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from tests.ui.driver import Driver
from workbench.evaluation.results.review import Verdict
from workbench.ui.window.main_window import MainWindow

application, folder = QApplication([]), Path(sys.argv[1])
app = Driver(MainWindow(QSettings(str(folder / "settings.ini"), QSettings.Format.IniFormat)), None, folder)
app.open([folder / "found.json", folder / "truth.json"], threshold=0.5)
app.workspace.review.give(Verdict.PREDICTED_LABEL)
app.workspace.review.give(Verdict.REMOVE)
print("given", flush=True)
sys.stdin.read()
"""


def actions(app):
    return [each.action for each in app.workspace.review.corrections]


def counts(app):
    return [app.workspace.result.metrics[key] for key in ("tp", "fp", "fn")]


@pytest.fixture
def inspecting(pets):
    pets.show_view(ViewName.INSPECT)
    return pets


def test_a_key_gives_a_verdict_and_moves_on_and_can_be_undone(inspecting):
    app = inspecting
    first = shown(app).verdict
    assert counts(app) == [2, 1, 2]
    app.press("2")
    app.settle()
    assert (actions(app), counts(app)) == ([Action.RELABEL], [3, 0, 1])
    assert shown(app).verdict.endswith("was missed")
    app.press(Qt.Key.Key_Z, CTRL)
    app.settle()
    assert (actions(app), counts(app), shown(app).verdict) == ([], [2, 1, 2], first)
    app.press(Qt.Key.Key_Z, CTRL | SHIFT)
    app.settle()
    assert counts(app) == [3, 0, 1]


def test_a_key_gives_no_verdict_where_the_item_is_out_of_sight(app):
    app.open_text(SCORED)
    app.press("2")
    assert actions(app) == []
    app.show_view(ViewName.INSPECT)
    app.press("2")
    assert actions(app) == [Action.RELABEL]


def test_a_row_s_class_is_chosen_from_a_list(app):
    app.open_text(THREE_CLASSES, name=ViewName.INSPECT)
    app.press("3")
    app.search("c")
    assert app.matrix() == [[1, 1, 0], [0, 1, 0], [0, 1, 2]]


def test_a_verdict_reaches_every_marked_crop_and_is_undone_at_once(pets):
    pets.workspace.scoring.set_threshold(0.2)
    pets.workspace.select(BoxSelection(FALSE_POSITIVES))
    canvas = pets.panel("gallery").canvas
    click(canvas, canvas.tile_rectangle(0).center().toPoint())
    QTest.mouseClick(canvas.viewport(), LEFT, SHIFT, canvas.tile_rectangle(1).center().toPoint())
    pets.press("4")
    pets.settle()
    assert (actions(pets), counts(pets)) == ([Action.ADD] * 2, [4, 0, 2])
    pets.press(Qt.Key.Key_Z, CTRL)
    pets.settle()
    assert counts(pets) == [2, 2, 2]


def test_the_order_holds_still_during_a_review(app):
    app.open_text(SCORED, name=ViewName.INSPECT)
    lines = app.column("Line")
    for _ in range(2):
        app.press("2")
        app.settle()
    assert (app.workspace.result.metrics["accuracy"], app.column("Line")) == (1, lines)
    assert app.visible_panel("verdicts").progress.text() == "2 reviewed"
    QTest.mouseClick(app.visible_panel("verdicts").left, LEFT)
    assert app.column("Line") == lines[2:]


def test_dragging_a_corner_moves_the_object(inspecting):
    canvas = inspecting.panel("image").canvas
    start, end = (canvas.on_screen(*box).bottomRight().toPoint() for box in ((10, 10, 40, 40), (10, 10, 30, 20)))
    drag(canvas, start, end)
    inspecting.settle()
    [moved] = inspecting.workspace.review.corrections
    assert (moved.action, moved.box, moved.to) == (
        Action.MOVE,
        (10, 10, 40, 40),
        pytest.approx((10, 10, 30, 20), abs=0.5),
    )
    assert moved.to in [box.xywh for box in shown(inspecting).boxes]


def test_a_box_that_both_sides_missed_is_drawn_and_named(inspecting):
    canvas = inspecting.panel("image").canvas
    inspecting.press("0")
    inspecting.press("d")
    place = canvas.on_screen(100, 20, 20, 30).toRect()
    drag(canvas, place.topLeft(), place.bottomRight() + QPoint(1, 1))
    inspecting.search("dog")
    [added] = inspecting.workspace.review.corrections
    assert (added.action, added.label, added.box) == (Action.ADD, "dog", pytest.approx((100, 20, 20, 30), abs=0.5))
    assert counts(inspecting) == [2, 1, 3]


def test_the_verdicts_of_a_killed_process_are_offered_back(launch, tmp_path):
    paths, command = write_pets(tmp_path), [sys.executable, "-c", _REVIEW_UNTIL_KILLED, tmp_path]
    with subprocess.Popen(
        command, cwd=Path(__file__).parents[2], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        assert other.stdout.readline().strip() == b"given"
        app = launch()
        app.open(paths, threshold=0.5)
        assert not app.window.banner.isVisible()  # the journal of a living process is its own
        other.kill()
    app.window.close()

    app = launch()
    assert f'without saving its verdicts on "{paths[1].name}"' in app.window.banner.message.text()
    app.open(paths, threshold=0.5)
    assert ("2 unsaved changes" in app.window.banner.message.text(), actions(app)) == (True, [])
    QTest.mouseClick(app.window.banner.button, LEFT)
    app.settle()
    assert (actions(app), counts(app)) == ([Action.RELABEL, Action.REMOVE], [3, 0, 0])
    app.command("Save the workspace")
    app.name_file("w.workbench")
    assert list((tmp_path / "journals").glob("*.json")) == []
