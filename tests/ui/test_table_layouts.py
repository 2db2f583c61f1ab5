"""A table's order and columns are kept by its export, its pin, the report and the workspace."""

import re

import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from tests.ui.driver import CTRL, SHIFT
from tests.ui.test_pins import pin
from workbench.ui.widgets.column_widths import fitted_widths

# The costliest miss is the least sure one, so the table's own order differs.
LOANS = "y_true,y_score,amount,branch\n1,0.1,11,north\n1,0.2,33,south\n1,0.3,55,east\n0,0.1,7,west\n1,0.9,9,west\n"


@pytest.fixture
def arranged(app):
    app.open_text(LOANS)
    table = app.panel("rows").table
    header, titles = table.horizontalHeader(), [field.title for field in table.listing.fields]
    for _ in range(2):
        if not app.workspace.view.layout_of("rows").is_descending:
            header.sectionClicked.emit(titles.index("amount"))
            app.settle()
    header.customContextMenuRequested.emit(QPoint(header.sectionViewportPosition(titles.index("branch")) + 2, 2))
    menu = QApplication.activePopupWidget()
    menu.close()
    app.window.activateWindow()
    app.qtbot.waitUntil(app.window.isActiveWindow)
    next(action for action in menu.actions() if action.text() == "Hide this column").trigger()
    app.settle()
    assert app.column("amount")[:3] == ["55", "33", "11"]
    return app


def test_an_export_keeps_them(arranged):
    arranged.workspace.exports.figure("rows", path := arranged.folder / "rows.csv")
    arranged.settle()
    exported = pd.read_csv(path)
    assert (exported["amount"].tolist()[:3], "branch" in exported) == ([55, 33, 11], False)


def test_a_pin_keeps_them_for_the_report_and_a_workspace_for_the_command(arranged, workbench):
    arranged.click_row(arranged.panel("rows").table, 0)
    pin(arranged, "rows", "The costliest misses")
    arranged.command("Save the workspace")
    saved = arranged.name_file("w.workbench")
    csv, page = saved.with_suffix(".csv"), saved.with_suffix(".html")
    assert workbench("export", saved, "--figure", "rows", "--out", csv)[0] == 0
    assert pd.read_csv(csv)["amount"].tolist()[:3] == [55, 33, 11]
    assert workbench("report", saved, "--sections", "pins", "--out", page)[0] == 0
    text = page.read_text(encoding="utf-8")
    assert (re.findall(r">(11|33|55)<", text), "south" in text) == (["55", "33", "11"], False)


def test_the_edit_menu_names_its_step_and_its_keys_work_from_the_threshold_s_field(app):
    app.open_text(LOANS)
    field = app.window.controls.threshold.field
    field.setFocus()
    app.type_into(field, "0.25")
    app.settle()
    menu = app.window.menus.edit
    menu.aboutToShow.emit()
    assert (menu.undo.text(), menu.redo.isEnabled()) == ("&Undo the threshold", False)
    menu.aboutToHide.emit()
    for modifiers, expected in ((CTRL, 0.5), (CTRL | SHIFT, 0.25)):
        app.press(Qt.Key.Key_Z, modifiers)
        app.settle()
        assert (app.workspace.result.thresholding.threshold, float(field.text())) == (expected, expected)


def test_a_column_that_is_a_scroll_away_does_not_wrap():
    assert fitted_widths([200, 200, 300], [200, 200, 60], room=420)[2] == 300
