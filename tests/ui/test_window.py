"""Opening, exporting, and what the window remembers."""

import re
import threading
from pathlib import Path

import pytest
from PySide6.QtCore import QSettings, Qt
from PySide6.QtTest import QTest

from tests.files import QUANTITIES, SCORED, write, write_pets
from tests.ui.driver import CTRL, LEFT
from workbench.core.options import Task
from workbench.figures.descriptions.palette import DARK
from workbench.readers import opening
from workbench.ui.dialogs.help_dialog import HelpDialog
from workbench.ui.window.main_window import MainWindow
from workbench.ui.window.start_page import StartPage


def test_dropped_halves_are_asked_for_and_joined(app):
    found, truth = write_pets(app.folder)
    app.drop(found)
    assert app.window.banner.button.text() == "Open the annotations…"
    app.drop(truth)
    assert (app.window.dock_area.task.name, app.window.banner.isVisible()) == (Task.DETECTION, False)


def test_a_bad_file_leaves_the_open_one(app):
    app.open_text(SCORED)
    app.drop(write(app.folder, "<b>bad.csv", ""))
    assert app.window.banner.message.text().startswith("<b>bad.csv is empty")
    assert app.matrix() == [[3, 1], [1, 2]]


def test_opening_shows_progress_and_can_be_cancelled(app, monkeypatch, qtbot):
    app.open_text(SCORED)
    release, read_files = threading.Event(), opening.read_files
    monkeypatch.setattr(opening, "read_files", lambda *given, **_: release.wait(30) and read_files(*given))
    app.workspace.open([write(app.folder, "next.csv", QUANTITIES)])
    qtbot.waitUntil(app.window.status.progress.isVisible)
    QTest.mouseClick(app.window.status.cancel, LEFT)
    release.set()
    app.workspace.jobs.close()  # waits for the reading, whose reply must be dropped
    app.settle()
    assert (app.window.dock_area.task.name, app.window.status.progress.isVisible()) == (Task.BINARY, False)


def test_each_task_s_layout_is_remembered_and_can_be_reset(launch):
    first = launch()
    first.open_text(SCORED)
    first.window.dock_area.docks["rows"].close()
    first.window.dock_area.docks["confusion"].setFloating(True)
    first.open_text(QUANTITIES)
    assert first.window.dock_area.docks["rows"].isVisible()
    first.window.close()

    second = launch()
    second.open_text(SCORED)
    docks = second.window.dock_area.docks
    assert (docks["rows"].isVisible(), docks["confusion"].isFloating()) == (False, True)
    second.action("Reset the layout").trigger()
    second.settle()
    assert (docks["rows"].isVisible(), docks["confusion"].isFloating()) == (True, False)
    second.workspace.scoring.set_threshold(0.05)
    assert second.matrix() == [[0, 4], [0, 3]]


def test_the_theme_reaches_the_plots_and_is_remembered(launch):
    first = launch()
    first.open_text(SCORED)
    first.action("Dark").trigger()
    assert first.panel("roc").canvas.grab().toImage().pixelColor(2, 2).name() == DARK.surface
    assert launch().window.theme.palette is DARK


def test_a_new_theme_keeps_the_class_in_the_toolbar(app):
    app.open(write_pets(app.folder))
    app.workspace.set_focus("dog")
    app.settle()
    app.action("Dark").trigger()
    assert app.window.narrowing.classes.currentText() == "dog"


def test_a_closed_panel_comes_back_from_the_command_search(app):
    app.open_text(SCORED)
    summary = app.window.dock_area.docks["summary"]
    summary.close()
    app.workspace.scoring.set_threshold(0.05)
    app.press(Qt.Key.Key_K, CTRL)
    app.search("panel summ")
    assert (summary.isVisible(), app.tiles()["recall"]) == (True, "1.000")


def test_help_and_the_manual_list_the_same_shortcuts(pets):
    pets.command("Shortcuts")
    shown = pets.window.findChild(HelpDialog).tabs.currentWidget().toPlainText()
    page = (Path(__file__).parents[2] / "docs" / "shortcuts.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(.+)` \| (.+) \|$", page, re.MULTILINE)
    assert [cell for row in rows for cell in row] == shown.strip().split("\n")


@pytest.mark.parametrize("name", ["p.csv", "lost.csv"])
def test_the_start_page_shows_only_if_the_first_files_do_not_open(qtbot, tmp_path, name):
    write(tmp_path, "p.csv", SCORED)
    window = MainWindow(QSettings(str(tmp_path / "settings"), QSettings.Format.IniFormat))
    qtbot.addWidget(window)
    window.workspace.open([tmp_path / name])
    window.show()
    assert window.findChild(StartPage) is None
    qtbot.waitUntil(lambda: window.is_settled, timeout=60_000)
    assert (window.findChild(StartPage) is None) == (name == "p.csv")
    window.workspace.close_run()
    assert window.start_page.isVisible()
