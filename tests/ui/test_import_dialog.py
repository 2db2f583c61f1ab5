"""Saying how a table is read."""

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.files import write
from tests.ui.driver import LEFT, pick
from workbench.ui.dialogs.columns_dialog import ColumnsDialog
from workbench.ui.dialogs.inventory_dialog import InventoryDialog

UNKNOWN = "paid,guess,note,prediction\n1.5,1,a,2\n3.5,3.5,b,3\n"


def ready(app):
    dialog = app.window.findChild(ColumnsDialog)
    app.qtbot.waitUntil(lambda: not dialog.jobs.lanes)
    return dialog


def ask(app):
    app.window.menus.action("Import options…").trigger()
    return ready(app)


def accept(app):
    QTest.mouseClick(ready(app).open_button, LEFT)
    app.settle()


def test_unknown_columns_are_asked_for_once(launch):
    app = launch()
    app.open_text(UNKNOWN)
    dialog = ready(app)
    assert dialog.roles.item(0, 2).text().split() == ["1.5,", "3.5"]
    pick(dialog.roles.box("paid"), "Truth")
    assert ready(app).headline.text() == "R² 0.750"
    assert dialog.roles.box("prediction").currentText() == "Automatic: predicted label or value"
    accept(app)
    assert app.tiles()["mae"] == "0.5"
    app.window.close()

    later = launch()
    later.open([write(later.folder, "other.csv", UNKNOWN + "2.5,2.5,c,6\n")])
    assert (later.window.findChild(ColumnsDialog), later.tiles()["mae"]) == (None, "1.5")
    pick(ask(later).roles.box("guess"), "Predicted label or value")
    accept(later)
    assert later.tiles()["mae"] == "0.1667"


def test_a_column_can_be_relieved_of_its_role(app):
    app.open_text("y_true,y_pred,sample_weight\n1,1,9\n0,1,1\n")
    assert app.tiles()["accuracy"] == "0.900"
    pick(ask(app).roles.box("sample_weight"), "No role")
    accept(app)
    assert app.tiles()["accuracy"] == "0.500"


def test_the_sheet_and_the_positive_class(app):
    path = app.folder / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        for sheet, predicted in (("old", "xxy"), ("new", "xyy")):
            pd.DataFrame({"y_true": list("xxy"), "y_pred": list(predicted)}).to_excel(book, sheet_name=sheet)
    app.open([path])
    pick(ask(app).sheet, "new")
    pick(ready(app).positive, "x")
    accept(app)
    assert (app.tiles()["precision"], app.tiles()["recall"]) == ("1.000", "0.500")


def test_the_encoding_is_offered(app):
    app.open([write(app.folder, "p.csv", "y_true,y_pred\n개,개\n소,개\n".encode("cp949"))])
    QTest.mouseClick(app.window.banner.button, LEFT)
    pick(ready(app).encoding, "cp949")
    accept(app)
    assert set(app.column("Truth")) == {"개", "소"}


def test_the_best_hint_is_filled_in_so_that_enter_is_enough(app):
    app.open_text("sold,fcst_a\n" + "".join(f"{n}.5,{n + 1}.5\n" for n in range(30)))
    dialog = ready(app)
    assert dialog.headline.text().startswith("R²")
    QTest.keyClick(dialog, Qt.Key.Key_Return)
    app.settle()
    assert app.tiles()["mae"] == "1"


@pytest.mark.parametrize("name", ["y_score", "y_pred"])
def test_no_role_leaves_the_other_output_to_be_scored(app, name):
    app.open_text("y_true,y_pred,y_score\n1,0,.9\n0,0,.1\n")
    pick(ask(app).roles.box(name), "No role")
    accept(app)
    assert app.tiles()["accuracy"] == {"y_score": "0.500", "y_pred": "1.000"}[name]


def test_answers_for_one_file_leave_the_others_alone(app):
    files = {"a.csv": "y_true,y_pred,other\n1.5,1.5,2.5\n2.5,2.5,3.5\n", "b.csv": "y_true,y_pred\n1.5,3.5\n2.5,4.5\n"}
    app.open([write(app.folder, name, text) for name, text in files.items()])
    app.workspace.runs.show("a")
    app.settle()
    pick(ask(app).roles.box("other"), "Predicted label or value")
    accept(app)
    assert {each.run.name: each.metrics["mae"] for each in app.workspace.study.results} == {"a": 1, "b": 2}


def test_the_status_bar_opens_the_account_of_the_input(app):
    app.open_text("y_true,y_pred,weight,age\n1,1,9,30\n0,1,1,41\n")
    button = app.window.statusBar().inputs
    assert button.text() == "Inputs: 1 not used"
    QTest.mouseClick(button, LEFT)
    dialog = app.window.findChild(InventoryDialog)
    groups = map(dialog.tree.topLevelItem, range(3))
    names = [[group.child(row).text(0) for row in range(group.childCount())] for group in groups]
    assert (names[0], names[1][1:], names[2]) == (["weight"], ["y_true", "y_pred"], ["age"])
    QTest.mouseClick(dialog.change_button, LEFT)
    assert ready(app).roles.box("weight").currentText() == "Automatic"
