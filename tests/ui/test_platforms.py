"""What Windows and macOS do differently, as far as it can be simulated."""

import json
import re

from PySide6.QtGui import QAction

from tests.files import SCORED, python, write

# As Qt's Cocoa plugin does: at the launch, each word comes as a file unless it is among the application's arguments.
_LIKE_MACOS = """
import json, sys
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication
from workbench.cli import main

def say_what_is_open():
    (window,) = (each for each in QApplication.topLevelWidgets() if hasattr(each, "workspace"))
    if window.workspace.study and window.is_settled:
        study = window.workspace.study
        thresholds = {{each.run.name: each.thresholding.threshold for each in study.results}}
        print(json.dumps([thresholds, window.workspace.readings]))
        window.abandon()

def launch(run=QApplication.exec):
    for word in (*(each for each in sys.argv if each[0] != "-"), *{handed_over}):
        if word not in QApplication.arguments():
            QApplication.postEvent(QApplication.instance(), QFileOpenEvent(word))
    timer = QTimer(interval=300)
    timer.timeout.connect(say_what_is_open)
    timer.start()
    run()

QApplication.exec = staticmethod(launch)
sys.argv = ["workbench", *{arguments}]
main()
"""


def launched(folder, arguments=(), handed_over=()):
    """Returns each run's threshold, and how often files were read."""
    for name in ("old.csv", "new.csv"):
        write(folder, name, SCORED)
    return json.loads(python(_LIKE_MACOS.format(arguments=arguments, handed_over=handed_over), folder))


def test_macos_does_not_open_the_arguments_again(tmp_path):
    assert launched(tmp_path, ["open", "old.csv", "new.csv", "--threshold", "0.3"]) == [{"old": 0.3, "new": 0.3}, 1]


def test_files_that_macos_hands_over_together_are_one_request(tmp_path):
    assert launched(tmp_path, handed_over=["old.csv", "new.csv"]) == [{"old": 0.5, "new": 0.5}, 1]


def test_the_menu_bar_of_macos_would_lose_nothing(app, tmp_path):
    app.open([write(tmp_path, f"{name}.csv", SCORED) for name in ("config-a", "setup", "quit rate")])
    entries = [action for action in actions_below(app.window.menuBar()) if not action.menu()]
    assert [action.text() for action in entries if "\t" in action.text()] == []
    # Qt moves an entry to the application's menu if its text begins in one of these ways.
    moved = [
        action.text()
        for action in entries
        if action.menuRole() is QAction.MenuRole.TextHeuristicRole
        and re.match("about|config|preference|options|setting|setup|quit|exit", action.text().replace("&", ""), re.I)
    ]
    assert moved == ["&Quit", "&About"]
    assert any(action.text().startswith("config-a") for action in entries)


def actions_below(menu):
    for action in menu.actions():
        yield action
        if action.menu():
            yield from actions_below(action.menu())


def test_a_pattern_that_no_shell_has_expanded_names_its_files(workbench, tmp_path):
    folder = tmp_path / "runs [1]"
    folder.mkdir()
    for name in ("b.csv", "a.csv", "c.tsv"):
        write(folder, name, SCORED)
    code, out, _ = workbench("evaluate", folder / "*.csv", "--json")
    assert (code, [run["name"] for run in json.loads(out)["runs"]]) == (0, ["a", "b"])
    code, _, error = workbench("evaluate", folder / "*.parquet")
    assert (code, "*.parquet" in error) == (2, True)
