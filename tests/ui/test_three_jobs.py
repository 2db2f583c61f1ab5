"""A probability to deploy, a forecast review and a clinical table, through the window."""

import json

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.evaluation.studies import saved
from tests.tasks.tables import cohort, cross_validation, fraud
from tests.ui.cut_text import cut_texts
from tests.ui.driver import LEFT
from workbench.core.options import Role
from workbench.ui.dialogs.rule_dialog import RuleDialog


def click_recalibrate(app):
    [button] = [card.mend for card in app.panel("summary").cards.cards if card.mend.isVisible()]
    QTest.mouseClick(button, LEFT)
    app.settle()


def copied_decision(app):
    app.command("Copy the decision as JSON")
    return json.loads(QApplication.clipboard().text())


def test_one_click_recalibrates_and_one_undo_takes_it_back(app):
    app.open([saved(app.folder, fraud())])
    before = app.workspace.result.metrics
    click_recalibrate(app)
    result = app.workspace.result
    assert (result.run.name, result.baseline.run.name) == ("p recalibrated (test)", "p (test)")
    assert app.window.dock_area.docks["calibration"].is_on_show
    assert result.metrics["flagged"] == before["flagged"]
    assert result.metrics["ece"] < before["ece"] / 3
    assert copied_decision(app)["recalibration"]["formula"].startswith("sigmoid(0.")

    app.workspace.history.undo()
    app.settle()
    assert (app.workspace.study.models, app.workspace.result.metrics) == (["p"], before)


def test_without_a_validation_split_the_click_says_so(app):
    app.open([saved(app.folder, fraud().drop(columns="split"))])
    click_recalibrate(app)
    assert "no validation split" in app.window.banner.message.text()
    assert app.workspace.study.models == ["p"]


def test_a_daily_budget_and_a_target_go_into_the_decision(app):
    app.open([saved(app.folder, fraud())])
    app.window.menus.choose.rules["top"].trigger()
    dialog = app.window.findChild(RuleDialog)
    dialog.amounts["top"].setValue(6)
    dialog.per_day.click()
    dialog.accept()
    app.settle()
    app.type_into(app.panel("risk-coverage").controls["target"].field, "93")
    app.settle()
    decision = copied_decision(app)
    assert (decision["rule"], decision["abstaining"]["target_accuracy"]) == ("top:6/day", 0.93)

    app.workspace.set_abstaining(0.2)
    app.settle()
    assert app.panel("risk-coverage").description.threshold.x == pytest.approx(0.8, abs=0.01)
    assert app.panel("risk-coverage").controls["target"].field.text() == ""


def test_choosing_a_series_draws_it(app):
    app.open([saved(app.folder, cross_validation())])
    assert list(app.tiles()) == ["mae", "wape", "bias", "coverage"]
    app.click_row(app.panel("series").table, 1)
    app.settle()
    assert app.visible_panel("over-time").description.caption == f"unique_id = {app.column('unique_id', 'series')[1]}"
    assert list(cut_texts(app.window)) == []


def test_the_table_of_markers_is_copied_as_a_table(app):
    roles = ((Role.TRUTH, "outcome"), (Role.SCORE, "crp"), (Role.SCORE, "a<b & c_1"))
    app.open([saved(app.folder, cohort())], columns=roles, positive="Poor")
    app.panel("markers").setFocus()
    app.command("HTML, for Word")
    content = QApplication.clipboard().mimeData()
    assert content.html().count("<tr>") == 3
    assert "95% confidence intervals" in content.html()
    assert content.text().startswith("Marker\tCut-off\tAUC\tSensitivity")
    QApplication.clipboard().clear()
