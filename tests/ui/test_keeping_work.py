import threading

import pytest
from PySide6.QtWidgets import QMessageBox

from tests.files import SCORED, open_study, write
from workbench.core.errors import InputError
from workbench.evaluation import edits
from workbench.metrics.threshold_rules import ThresholdRule
from workbench.model.steps import Step
from workbench.readers import opening

SHOPS = "y_true,y_score,shop\n1,0.9,x\n0,0.5,x\n1,0.8,x\n1,0.3,y\n0,0.2,y\n0,0.6,x\n0,0.7,x\n"


def test_a_filter_leaves_a_chosen_threshold_until_it_is_chosen_again(app):
    app.open_text(SHOPS, choose="f1")
    app.workspace.scoring.set_filter("shop = y")
    app.settle()
    assert (app.workspace.result.thresholding.threshold, app.window.controls.rule.text()) == (
        0.8,
        "Chosen for the best F1, without the filter",
    )
    app.command("Reload")
    app.command("Save the workspace")
    saved = open_study([app.name_file("w.workbench")])
    assert (
        app.workspace.result.thresholding.threshold,
        saved.result.thresholding.threshold,
        saved.where,
        saved.changes,
    ) == (
        0.8,
        0.8,
        "shop = y",
        (),
    )

    app.window.menus.choose.again.trigger()
    app.settle()
    assert (app.workspace.result.thresholding.threshold, app.window.menus.choose.again.isEnabled()) == (0.3, False)
    app.workspace.scoring.set_filter("")
    app.settle()
    app.command("Reload")
    assert (app.workspace.result.thresholding.threshold, app.workspace.result.units) == (0.3, 7)


def test_two_models_are_each_tuned_on_their_own_validation_file(app):
    scores = {"a": 0.4, "b": 0.5, "c": 0.6, "d": 0.7}
    app.open([write(app.folder, f"{name}.csv", f"y_true,y_score\n1,{x}\n0,0.1\n") for name, x in scores.items()])
    app.mark_runs(a=("old", "validation"), b=("old", "test"), c=("new", "test"), d=("new", "validation"))
    app.workspace.scoring.choose(ThresholdRule("f1"), per_class=False)
    app.workspace.runs.show("b")
    app.settle()
    study = app.workspace.study
    assert [each.thresholding.threshold for each in study.results] == [0.4, 0.4, 0.7, 0.7]
    assert (study.models, [each.run.name for each in study.others]) == (["old", "new"], ["c"])


def test_two_runs_cannot_be_the_same_split_of_one_model(app):
    app.open([write(app.folder, name, SCORED) for name in ("a.csv", "b.csv")])
    app.mark_runs(a=("m", "test"), b=("m", "test"))
    assert app.workspace.study.models == ["a", "b"]


@pytest.mark.parametrize("is_filter_first", [True, False])
def test_what_is_set_during_a_reload_stays(app, monkeypatch, is_filter_first):
    app.open_text(SHOPS)
    write(app.folder, "p.csv", SHOPS + "1,0.1,y\n")
    gate, read_files, readings = threading.Event(), opening.read_files, []
    monkeypatch.setattr(opening, "read_files", lambda *given, **_: readings.append(gate.wait(60)) or read_files(*given))
    app.workspace.reload()
    app.workspace.scoring.set_threshold(0.25)
    if is_filter_first:
        with app.qtbot.waitSignal(app.workspace.study_replaced):
            app.workspace.scoring.set_filter("shop = y")
    else:
        app.workspace.edit_in_background(
            Step.FILTERING, lambda study: gate.wait(60) and edits.set_filter(study, "shop=y")
        )
    gate.set()
    app.settle()
    assert (app.workspace.result.thresholding.threshold, app.matrix(), readings) == (0.25, [[1, 0], [1, 1]], [True])


def test_a_second_window_does_not_erase_the_first_ones_save(launch):
    first = launch()
    first.open_text(SCORED)
    first.command("Save the workspace")
    path = first.name_file("w.workbench")
    second = launch()
    second.open([path])
    for app, threshold in ((first, 0.15), (first, 0.25), (second, 0.65)):
        app.workspace.scoring.set_threshold(threshold)
        app.command("Save the workspace")
    assert open_study([path]).result.thresholding.threshold == 0.25
    assert ("another window" in second.window.banner.message.text(), second.workspace.saver.has_unsaved_work) == (
        True,
        True,
    )
    second.window.saving._write_as(None, path)
    second.settle()
    assert open_study([path]).result.thresholding.threshold == 0.65


@pytest.mark.parametrize(
    ("button", "fails", "is_written", "stays_open"),
    [
        (None, False, True, False),
        (None, True, False, True),
        ("Cancel", False, True, True),
        ("Discard", False, False, False),
    ],
)
def test_closing_during_a_report_asks(app, button, fails, is_written, stays_open):
    gate, path = threading.Event(), app.folder / "report.pdf"

    def report(progress):
        while not gate.wait(0.005):
            progress("Drawing", 0.5)
        if fails:
            raise InputError("The disk is full.")
        path.touch()
        return []

    app.workspace.write(path, report)
    assert not app.window.close()
    question = app.window.findChild(QMessageBox)
    assert "report.pdf" in question.text()
    with app.qtbot.waitSignal(question.destroyed):
        if button:
            question.button(QMessageBox.StandardButton[button]).click()
        else:
            gate.set()
    gate.set()
    app.settle()
    assert (path.exists(), app.window.isVisible()) == (is_written, stays_open)
