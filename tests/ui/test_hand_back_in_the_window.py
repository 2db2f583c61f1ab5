import json

from PySide6.QtWidgets import QFileDialog, QInputDialog

from tests.evaluation.reviews import corrections_file
from tests.files import SCORED, write_pets
from tests.ui.conftest import _as_in_the_application, launch  # noqa: F401
from workbench.core.corrections import Action, Correction


def ask_for_the_truth(app):
    next(each for each in app.window.menus.review.actions() if "corrected &truth" in each.text()).trigger()
    app.settle()


def test_a_table_leaves_with_its_corrections(launch):  # noqa: F811
    app = launch()
    app.open_text(SCORED, corrections=(Correction(Action.EXCLUDE, row=3),))
    ask_for_the_truth(app)
    assert app.name_file("out").with_suffix(".csv").read_text() == SCORED.replace("1,0.3\n", "")


def test_boxes_leave_in_the_format_that_is_chosen(launch, monkeypatch):  # noqa: F811
    app = launch()
    app.open(write_pets(app.folder), corrections=(Correction(Action.EXCLUDE, image="2.png"),))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *given: str(app.folder))

    def choose(place):
        ask_for_the_truth(app)
        (dialog,) = (each for each in app.window.findChildren(QInputDialog) if each.isVisible())
        dialog.setTextValue(dialog.comboBoxItems()[place])
        dialog.accept()
        app.settle()

    choose(0)
    assert len(json.loads(app.name_file("out.json").read_text())["annotations"]) == 2
    choose(2)
    assert sorted(each.name for each in (app.folder / "found-corrected-truth").iterdir()) == ["1.xml", "3.xml"]


def test_imported_corrections_are_not_replaced(launch, monkeypatch):  # noqa: F811
    app = launch()
    app.open(write_pets(app.folder))
    file = corrections_file(app.folder, {"action": "exclude", "image": "2.png"})
    before = file.read_bytes()
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *given: ([str(file)], ""))
    next(action for action in app.window.menus.review.actions() if "Import" in action.text()).trigger()
    app.settle()
    app.workspace.reload()
    app.settle()
    failures = []
    app.workspace.failed.connect(lambda error, request: failures.append(str(error)))
    app.workspace.exports.corrected_truth(file, "coco")
    app.settle()
    assert (file.read_bytes(), "among the inputs" in failures[0]) == (before, True)
