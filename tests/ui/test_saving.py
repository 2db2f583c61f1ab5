import json

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog

from tests.files import QUANTITIES, SCORED, write, write_pets
from workbench.core.options import Answer, Role
from workbench.evaluation.selection import Cell
from workbench.ui.window.error_reporter import ErrorDialog, ErrorReporter, log_path
from workbench.workspace.python_request import read_call


def saved_work(app):
    app.open_text(SCORED)
    app.workspace.scoring.set_threshold(0.35)
    app.click_cell(0, 1)
    app.window.dock_area.docks["roc"].close()
    app.command("Save the workspace")
    return app.name_file("w.workbench")


def test_everything_comes_back_from_the_recent_files(launch):
    first = launch()
    saved_work(first)
    assert first.window.windowTitle().startswith("w.workbench –")
    first.command("Reset the layout")
    assert first.window.close()

    second = launch()
    assert second.window.start_page.links[0].text().startswith("w.workbench")
    second.window.start_page.links[0].click()
    second.settle()
    assert (second.matrix(), second.column("Line")) == ([[2, 2], [1, 2]], ["5", "6"])
    assert not second.window.dock_area.docks["roc"].isVisible()
    assert not second.workspace.saver.has_unsaved_work


def test_remembered_column_roles_travel_with_it(app, workbench):
    app.workspace.answers = (Answer(("a", "b"), ((Role.TRUTH, "b"), (Role.SCORE, "a"))),)
    app.open_text("a,b\n0.9,1\n0.2,0\n")
    app.command("Save the workspace")
    assert workbench("evaluate", app.name_file("w.workbench"), "--require", "roc_auc>=1")[0] == 0


def test_reloading_keeps_the_settings(app):
    app.open_text(SCORED)
    app.workspace.scoring.set_threshold(0.35)
    app.click_cell(0, 1)
    write(app.folder, "p.csv", SCORED + "0,0.38\n")
    app.command("Reload")
    assert (app.matrix(), app.workspace.view.selection) == ([[2, 3], [1, 2]], Cell("0", "1"))
    assert app.workspace.saver.has_unsaved_work


def test_a_moved_input_can_be_located(app, monkeypatch):
    path = saved_work(app)
    moved = (app.folder / "p.csv").rename(app.folder / "renamed.csv")
    app.command("Close")
    app.drop(path)
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *given: ([str(moved)], ""))
    app.window.banner.button.click()
    app.settle()
    assert (app.matrix(), app.window.banner.isVisible()) == ([[2, 2], [1, 2]], False)
    assert app.workspace.saver.has_unsaved_work


def test_a_changed_input_is_announced(app):
    path = saved_work(app)
    write(app.folder, "p.csv", SCORED + "0,0.38\n")
    app.drop(path)
    assert app.window.banner.message.text().startswith('"p.csv" has changed')


def test_unsaved_work_is_asked_about(app):
    app.open_text(SCORED)
    app.click_cell(0, 1)
    assert not app.workspace.saver.has_unsaved_work
    app.workspace.scoring.set_threshold(0.35)
    other = write(app.folder, "q.csv", QUANTITIES)
    for button, task in (("Cancel", "binary"), ("Discard", "regression")):
        app.drop(other)
        app.answer(button)
        assert app.workspace.result.task == task


def test_quitting_waits_for_the_save_and_not_for_a_failed_one(app):
    app.open_text(SCORED)
    app.workspace.scoring.set_threshold(0.35)
    (app.folder / "taken.workbench").mkdir()
    assert not app.window.close()
    app.answer("Save")
    app.window.findChild(QFileDialog).reject()
    app.window.saving._write_as(app.window.close, app.folder / "taken")
    app.settle()
    assert (app.window.isVisible(), "cannot be written" in app.window.banner.message.text()) == (True, True)
    app.window.close()
    app.answer("Save")
    assert (app.name_file("w.workbench").exists(), app.window.isVisible()) == (True, False)


def test_tables_from_python_are_saved_beside_it(app, workbench):
    app.workspace.saver.scratch = app.folder / "scratch"
    app.open([table := write(app.folder, "scratch/p.csv", SCORED)])
    app.command("Save the workspace")
    path = app.name_file("w.workbench")
    table.unlink()
    code, out, _ = workbench("evaluate", path)
    assert (code, "changed" in out) == (0, False)


def test_arrays_from_python_are_written_only_with_the_workspace_and_keep_their_meaning(app, workbench):
    scratch = app.workspace.saver.scratch = app.folder / "scratch"
    keywords = {"y_true": ["NA", "NA", "EU", "AS"], "y_pred": ["EU", "eu", "EU", "AS"]}
    app.workspace.submit(read_call(None, None, keywords, {}, scratch).request)
    app.settle()
    app.command("Save the workspace")
    code, out, _ = workbench("evaluate", app.name_file("w.workbench"), "--json")
    assert (code, json.loads(out)["runs"][0]["metrics"]["accuracy"], "changed" in out) == (0, 0.5, False)
    assert not scratch.exists()


def test_an_unexpected_error_is_shown_once_and_logged(app):
    def fail():
        raise ZeroDivisionError("<b>boom")

    app.open_text(SCORED)
    reporter = ErrorReporter(app.window, takes_all=True)
    for _ in range(3):
        QTimer.singleShot(0, fail)
    app.qtbot.waitUntil(lambda: app.window.findChild(ErrorDialog) is not None)
    reporter.close()
    (dialog,) = app.window.findChildren(ErrorDialog)
    dialog.copy.click()
    assert QApplication.clipboard().text().count("ZeroDivisionError: <b>boom") == 1
    assert "<b>boom" in log_path().read_text(encoding="utf-8")
    QApplication.clipboard().clear()
    app.workspace.scoring.set_threshold(0.05)
    assert app.matrix() == [[0, 4], [0, 3]]


def test_the_first_confidence_outlasts_a_new_iou_and_a_reload(app):
    app.open(write_pets(app.folder))
    app.workspace.scoring.set_iou(0.75)
    app.command("Reload")
    assert (app.workspace.result.thresholding.threshold, app.workspace.result.settings.iou) == (0.7, 0.75)
