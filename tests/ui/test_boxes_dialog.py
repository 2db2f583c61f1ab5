"""Saying how each file of boxes is read."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.readers.detection import scenes
from tests.readers.detection.scenes import FOUND, TRUTH, holds
from workbench.core.options import BoxFormat, ClassIds
from workbench.ui.dialogs.boxes_dialog import BoxesDialog
from workbench.workspace.request import Request


def runs(app):
    return [each.run for each in app.workspace.study.unfiltered]


def test_the_best_hint_is_filled_in_and_enter_is_enough(app):
    app.open([scenes.text(app.folder / name, boxes, "cxcywh") for name, boxes in (("a", FOUND), ("b", TRUTH))])
    dialog = app.window.findChild(BoxesDialog)
    app.qtbot.waitUntil(lambda: dialog.joined.text().endswith("1.000"))
    assert dialog.box_format.currentData() == BoxFormat.CXCYWH
    QTest.keyClick(dialog, Qt.Key.Key_Return)
    app.settle()
    assert holds(runs(app)[0])
    assert [own.path.name for own in app.workspace.request.state.imports.file_options] == ["b"]


def test_the_dialog_opens_on_the_named_run_and_changes_only_its_file(app):
    found = scenes.results(app.folder, FOUND, (0, 1, 2))
    old = found.rename(found.with_stem("old"))
    paths = old, scenes.results(app.folder, FOUND), scenes.coco(app.folder, TRUTH)
    request = Request.of(paths, class_ids=ClassIds.PLUS_ONE)
    dialog = BoxesDialog(request, app.window.theme, app.window, "results")
    dialog.answered.connect(app.workspace.submit)
    dialog.open()
    app.qtbot.waitUntil(lambda: dialog.joined.text().endswith("1.000"))
    assert (dialog.file.text().endswith("results.json"), dialog.class_ids.currentIndex()) == (True, 0)
    dialog.box_format.setCurrentIndex(dialog.box_format.findData(BoxFormat.CXCYWH.value))
    dialog.box_format.activated.emit(0)
    app.qtbot.waitUntil(lambda: dialog.joined.text().endswith("0.000"))
    dialog.accept()
    app.settle()
    assert list(map(holds, runs(app))) == [True, False]
