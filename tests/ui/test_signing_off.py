import json

import pytest
from PySide6.QtGui import QGuiApplication

from tests.evaluation.sign_offs import fraud, prices
from tests.evaluation.studies import saved
from tests.files import open_study
from workbench.core.options import Role
from workbench.evaluation.selection import LeastConfident
from workbench.evaluation.study_notes import study_notes
from workbench.metrics.costs import Costs
from workbench.ui.dialogs.rule_dialog import RuleDialog
from workbench.ui.widgets.labels import Caption, LineLabel
from workbench.workspace.saving import save_workspace


@pytest.fixture
def payments(app):
    app.open([saved(app.folder, fraud(30_000))], columns=((Role.TRUTH, "is_fraud"),))
    return app


def test_a_sign_off_from_the_prevalence_to_the_saved_decision(payments):
    app, controls, workspace = payments, payments.window.controls, payments.workspace
    app.type_into(controls.prevalence.field, "1/500")
    app.settle()
    assert (workspace.result.classes.positive_share, controls.prevalence.field.text()) == (pytest.approx(0.002), "0.2%")
    app.window.menus.choose.rules["cost"].trigger()
    dialog = app.window.findChild(RuleDialog)
    dialog.costs["fn"].setEditText("1,000")
    assert not dialog.apply.isEnabled()
    dialog.costs["fn"].setEditText("amount")
    dialog.checks["top"].setChecked(True)
    dialog.apply.click()
    app.settle()
    chosen = workspace.result.thresholding.threshold
    app.window.menus.choose.copy.trigger()
    decision = json.loads(QGuiApplication.clipboard().text())
    assert (decision["threshold"], decision["tuned_on"]) == (chosen, "validation")
    assert decision["rule"] == "cost:fp=1.0,fn=amount and top:100"

    position = controls.threshold.slider.value()
    controls.threshold.slider.setValue(300)
    assert (workspace.result.thresholding.threshold, controls.threshold.slider.value()) == (chosen, position)
    app.window.banner.button.click()
    app.settle()
    assert workspace.result.thresholding.threshold < chosen
    assert (controls.rule.text(), "cost" in app.tiles()) == ("Tuned on test", True)

    save_workspace(workspace.state, workspace.study, app.folder / "w.workbench")
    again = open_study([app.folder / "w.workbench"])
    assert (again.result.metrics, again.costs) == (workspace.result.metrics, Costs(1, "amount"))
    assert "tuned-on-test" in [note.code for note in study_notes(again)]


def test_the_slider_spends_its_length_on_small_scores_and_a_hand_set_threshold_locks_too(payments):
    workspace, slider = payments.workspace, payments.window.controls.threshold.slider
    workspace.runs.show("old (validation)")
    payments.settle()
    slider.setValue(500)
    assert 0.2 < workspace.result.metrics["recall"] < 0.8
    assert workspace.result.thresholding.threshold < 0.03
    chart = payments.panel("threshold").description
    assert chart.x.is_log
    assert chart.threshold.threshold_at(-2) == 0.01
    payments.panel("threshold").controls["log"].button.click()
    assert not payments.panel("threshold").description.x.is_log
    payments.panel("like-for-like").controls["use"].button.click()
    assert workspace.result.baseline.metrics["flagged"] == workspace.result.metrics["flagged"]
    workspace.runs.show("old (test)")
    payments.settle()
    assert workspace.study.is_threshold_locked

    payments.panel("risk-coverage").canvas.threshold_dragged.emit(0.25)
    payments.settle()
    assert workspace.view.selection == LeastConfident(0.25)
    assert len(workspace.result.items.in_order(workspace.view.selection)) == workspace.result.units // 4


def test_the_tolerance_is_typed_and_a_bad_one_changes_nothing(app):
    app.open([saved(app.folder, frame := prices(200))])
    for typed in ("20000", "much"):
        app.type_into(app.panel("histogram").controls["tolerance"].field, typed)
        app.settle()
        assert f"{((frame.y_true - frame.y_pred).abs() <= 20_000).mean():.1%}" in app.panel("histogram").caption.text()
    assert "neither a share" in app.window.banner.message.text()


def test_the_rule_has_the_selections_room_until_there_is_a_selection(payments):
    controls = payments.window.controls
    payments.window.menus.choose.rules["f1"].trigger()
    payments.settle()
    assert controls.rule.isVisible()
    assert not payments.window.status.selection.isVisible()
    payments.workspace.select(LeastConfident(0.1))
    payments.settle()
    assert payments.window.status.selection.button.isVisible()


def test_a_line_loses_whole_parts_and_a_caption_wraps(app):
    text = "Observed 0.91 · ECE 0.0941237"
    line, caption = LineLabel(), Caption()
    for label in (line, caption):
        label.setParent(app.window)
        label.resize(label.fontMetrics().horizontalAdvance(text) - 10, 20)
        label.set_text(text)
    assert (line.shown_text, caption.shown_text) == ("Observed 0.91", text)
    assert caption.height() > 1.5 * caption.fontMetrics().height()
