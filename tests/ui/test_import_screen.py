"""Saying how a table is read."""

import json
import shlex

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from tests.files import write
from tests.ui.driver import LEFT, pick
from workbench.core.options import Role
from workbench.metrics.costs import Costs
from workbench.ui.dialogs.inventory_dialog import InventoryDialog
from workbench.ui.import_screen.file_options_dialog import FileOptionsDialog
from workbench.ui.import_screen.table_screen import TableScreen

UNCLEAR = "paid,guess,note,prediction\n1.5,1,a,2\n3.5,3.5,b,3\n"
ANSWERS = "gold,prediction\n" + "yes,yes\nno,No.\nyes,I say yes\nno,maybe\nno,nope\nyes,I say yes\n"


def ready(app):
    screen = next(screen for screen in app.window.findChildren(TableScreen) if screen.isVisible())
    app.qtbot.waitUntil(lambda: not screen.jobs.lanes)
    return screen


def ask(app):
    app.action("Import options…").trigger()
    return ready(app)


def accept(app):
    QTest.mouseClick(ready(app).open_button, LEFT)
    app.settle()


def give(app, column, *entries):
    """Clicks the column's chip, and chooses the last of the entries, which the others lead to."""
    grid = ready(app).grid
    index = grid.model().index(0, [own.name for own in grid.columns].index(column))
    grid.scrollTo(index)
    QTest.mouseClick(grid.viewport(), LEFT, pos=grid.visualRect(index).center())
    menu = top = next(menu for menu in grid.findChildren(QMenu) if menu.isVisible())
    for entry in entries[:-1]:
        menu = next(inner for inner in menu.findChildren(QMenu) if inner.title() == entry)
    next(action for action in menu.actions() if action.text() == entries[-1]).trigger()
    top.close()


def chips(app):
    grid = ready(app).grid
    return {column.name: grid.model().index(0, place).data() for place, column in enumerate(grid.columns)}


def file_options(app):
    return ready(app).findChild(FileOptionsDialog)


def test_unclear_columns_are_asked_about_once(launch):
    app = launch()
    app.open_text(UNCLEAR)
    assert ready(app).grid.columns[0].cells == ("1.5", "3.5")
    give(app, "paid", "Truth")
    assert chips(app) == {"paid": "Truth", "guess": "Feature", "note": "Feature", "prediction": "Prediction"}
    assert "0.750" in ready(app).summary.toPlainText()
    accept(app)
    assert app.tiles()["mae"] == "0.5"
    app.window.close()

    later = launch()
    later.open([write(later.folder, "other.csv", UNCLEAR + "2.5,2.5,c,6\n")])
    assert (later.window.findChild(TableScreen), later.tiles()["mae"]) == (None, "1.500")
    ask(later)
    give(later, "guess", "Predicted label or value")
    accept(later)
    assert later.tiles()["mae"] == "0.1667"


def test_enter_opens_the_likeliest_reading_even_before_its_result_is_shown(app):
    app.open_text("went,member,p\n" + "".join(f"{n % 2},{n // 2 % 2},{(n % 2 + n / 26) / 3}\n" for n in range(40)))
    QTest.keyClick(app.window.findChild(TableScreen), Qt.Key.Key_Return)
    app.qtbot.waitUntil(lambda: app.workspace.study is not None)
    app.settle()
    assert 'truth "went"' in app.workspace.result.run.reading


def test_another_reading_is_one_click_away(app):
    app.open_text(UNCLEAR)
    cards = ready(app).readings.cards
    truth = next(name for name, chip in chips(app).items() if chip == "Truth")
    QTest.mouseClick(cards[1], LEFT)
    assert (chips(app)[truth], [card.isChecked() for card in cards[:2]]) == ("Feature", [False, True])


def test_a_column_can_be_relieved_of_its_role(app):
    app.open_text("y_true,y_pred,sample_weight\n1,1,9\n0,1,1\n")
    assert app.tiles()["accuracy"] == "0.900"
    ask(app)
    give(app, "sample_weight", "Feature")
    accept(app)
    assert app.tiles()["accuracy"] == "0.500"


@pytest.mark.parametrize("name", ["y_score", "y_pred"])
def test_an_output_that_becomes_a_feature_leaves_the_other_to_be_scored(app, name):
    app.open_text("y_true,y_pred,y_score\n1,0,.9\n0,0,.1\n")
    ask(app)
    give(app, name, "Feature")
    accept(app)
    assert app.tiles()["accuracy"] == {"y_score": "0.500", "y_pred": "1.000"}[name]


def test_two_models_of_which_one_has_a_confidence_are_stated_by_clicking(app, workbench):
    app.open_text("y_true,y_pred,second,sure\na,a,a,.9\nb,a,b,.6\nc,c,c,.8\nc,c,a,.7\nb,b,a,.5\n")
    ask(app)
    give(app, "second", "Another model", "Predicted label or value")
    give(app, "sure", "second", "Confidence of the prediction")
    assert list(chips(app).values()) == ["Truth", "y_pred: prediction", "second: prediction", "second: confidence"]
    QTest.mouseClick(ready(app).copy_button, LEFT)
    accept(app)
    results = app.workspace.study.results
    runs = [(own.run.name, own.metrics["accuracy"], own.run.predictions.confidence is not None) for own in results]
    assert runs == [("y_pred", 0.8, False), ("second", 0.6, True)]
    printed = json.loads(workbench(*shlex.split(QGuiApplication.clipboard().text())[1:], "--json")[1])
    assert {run["name"]: run["metrics"]["accuracy"] for run in printed["runs"]} == {"y_pred": 0.8, "second": 0.6}


def test_each_model_keeps_its_own_target_when_another_role_changes(app):
    rows = "a,1.5,10.5,2,11.5,2.5,12.5\nb,2.5,30.5,3,31.5,3.5,32.5\nc,4.5,20.5,5,21.5,5.5,22.5\n"
    app.open_text(f"id,height,mass,height_xgb,mass_xgb,height_rf,mass_rf\n{rows}")
    ask(app)
    give(app, "id", "Feature")
    assert chips(app)["mass"] == "Truth of 2 models"
    accept(app)
    errors = {own.run.name: own.metrics["mae"] for own in app.workspace.study.results}
    assert errors == {"height_xgb": 0.5, "height_rf": 1, "mass_xgb": 1, "mass_rf": 2}


def test_a_multilabel_table_under_any_names_is_stated_by_clicking(app):
    app.open_text("cat,dog,q_cat,q_dog\n1,1,9,-4\n0,1,-2,8\n1,0,3,-1\n")
    for name in ("cat", "dog"):
        give(app, name, "Truth of one label")
    for name in ("q_cat", "q_dog"):
        give(app, name, "Score of one class")
    accept(app)
    assert (app.workspace.study.task, app.workspace.result.metrics["subset_accuracy"]) == ("multilabel", 2 / 3)


def test_answers_in_free_text_are_mapped_or_marked_as_none(app):
    app.open_text(ANSWERS)
    panel = ready(app).labels
    rows = {panel.table.item(row, 0).text(): row for row in range(panel.table.rowCount())}
    assert {label: panel.box(row).currentText() for label, row in rows.items()} == {
        "maybe": "A class of its own",
        "nope": "A class of its own",
        "I say yes": "yes",
    }
    pick(panel.box(rows["nope"]), "no")
    QTest.mouseClick(ready(app).labels.accept_button, LEFT)
    accept(app)
    result = app.workspace.result
    assert (result.task, result.metrics["accuracy"], result.run.predictions.unanswered_count) == ("binary", 5 / 6, 1)


def test_a_column_of_one_name_in_both_files_has_a_role_in_each(app):
    files = {"p.csv": "id,sales,other\na,1.5,3.5\nb,4.5,4.5\n", "truth.csv": "id,sales\na,2.5\nb,3.5\n"}
    app.open([write(app.folder, name, text) for name, text in files.items()])
    ready(app) if app.workspace.study is None else ask(app)
    give(app, "other", "Predicted label or value")
    assert chips(app) == {"id": "Id", "sales": "Feature", "other": "Prediction", "sales (truth)": "Truth"}


def test_the_sheet_and_the_positive_class(app):
    path = app.folder / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        for sheet, predicted in (("old", "xxy"), ("new", "xyy")):
            pd.DataFrame({"y_true": list("xxy"), "y_pred": list(predicted)}).to_excel(book, sheet_name=sheet)
    app.open([path])
    QTest.mouseClick(ask(app).options_button, LEFT)
    pick(file_options(app).sheet, "new")
    QTest.mouseClick(file_options(app).apply_button, LEFT)
    pick(ready(app).positive, "x")
    accept(app)
    assert (app.tiles()["precision"], app.tiles()["recall"]) == ("1.000", "0.500")


def test_the_encoding_is_offered(app):
    app.open([write(app.folder, "p.csv", "y_true,y_pred\n개,개\n소,개\n".encode("cp949"))])
    QTest.mouseClick(app.window.banner.button, LEFT)
    pick(file_options(app).encoding, "cp949")
    QTest.mouseClick(file_options(app).apply_button, LEFT)
    accept(app)
    assert set(app.column("Truth")) == {"개", "소"}


def test_answers_for_one_file_leave_the_others_alone(app):
    files = {"a.csv": "y_true,y_pred,other\n1.5,1.5,2.5\n2.5,2.5,3.5\n", "b.csv": "y_true,y_pred\n1.5,3.5\n2.5,4.5\n"}
    app.open([write(app.folder, name, text) for name, text in files.items()])
    app.workspace.runs.show("a")
    app.settle()
    ask(app)
    give(app, "other", "Predicted label or value")
    accept(app)
    assert {each.run.name: each.metrics["mae"] for each in app.workspace.study.results} == {"a": 1, "b": 2}


def test_of_two_files_that_look_alike_one_click_names_the_truth(app):
    files = {"a.csv": "id,Survived\n1,1\n2,0\n3,0\n", "b.csv": "id,Survived\n1,1\n2,1\n3,0\n"}
    app.open([write(app.folder, name, text) for name, text in files.items()])
    assert app.window.banner.button.text() == "b.csv is the truth"
    QTest.mouseClick(app.window.banner.button, LEFT)
    app.settle()
    assert app.tiles()["recall"] == "0.500"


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
    assert chips(app)["weight"] == "Feature"


TWO_SCORES = "y_true,y_score,other,plan\n1,0.9,7,a\n0,0.6,2,a\n1,0.35,5,a\n0,0.2,3,b\n1,0.7,9,b\n0,0.1,1,a\n"


def test_import_options_keep_the_threshold_the_costs_and_the_filter(app):
    app.open_text(TWO_SCORES, threshold=0.3, costs=Costs(fp=1, fn=5), where="plan = a")
    before = app.workspace.result.metrics
    ask(app)
    accept(app)
    assert (app.workspace.readings, app.workspace.result.metrics, app.window.banner.isVisible()) == (2, before, False)


def test_a_threshold_on_other_scores_is_reset_and_that_is_said(app):
    app.open_text(TWO_SCORES, threshold=0.3, where="plan = a")
    ask(app)
    give(app, "y_score", "Feature")
    give(app, "other", "Score of the positive class")
    accept(app)
    assert (app.workspace.result.thresholding.threshold > 1, app.workspace.study.where) == (True, "plan = a")
    assert "does not fit the threshold" in app.window.banner.message.text()


def test_undo_takes_back_a_role_for_good_and_redo_returns_it(app):
    def after(step):
        step()
        app.settle()
        return dict(app.workspace.result.run.roles)[Role.SCORE]

    app.open_text(TWO_SCORES)
    ask(app)
    give(app, "y_score", "Feature")
    give(app, "other", "Score of the positive class")
    accept(app)
    assert not app.window.banner.isVisible()  # no threshold had been set
    history, reopen = app.workspace.history, lambda: app.open_text(TWO_SCORES)
    steps = (history.undo, history.redo, history.undo, app.workspace.reload, reopen)
    assert list(map(after, steps)) == ["y_score", "other", "y_score", "y_score", "y_score"]
