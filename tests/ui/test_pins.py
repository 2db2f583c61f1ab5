import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from tests.files import SCORED, THREE_CLASSES
from tests.ui.driver import shown
from workbench.evaluation.results.review import Verdict
from workbench.utils.progress import no_progress
from workbench.workspace.pins import pinned_figure


def pin(app, panel, caption):
    app.panel(panel)
    app.command("Pin this figure or example…")
    dialog = app.window.findChild(QInputDialog)
    dialog.setTextValue(caption)
    dialog.accept()
    app.settle()


def click_pin(app, place):
    app.click_row(app.window.pinning.bar.cards, place)
    app.settle()


def test_a_click_returns_to_the_threshold_the_filter_and_the_zoom(app):
    app.open_text(SCORED)
    app.workspace.scoring.set_threshold(0.65)
    app.workspace.scoring.set_filter("y_score > 0.1")
    app.settle()
    app.panel("roc").canvas.plot_area.setRange(xRange=(0, 0.5), yRange=(0.5, 1), padding=0)
    pin(app, "roc", "The knee")
    app.panel("roc").zoom_to(None)
    app.workspace.scoring.set_threshold(0.2)
    app.workspace.scoring.set_filter("")
    app.show_view("inspect")
    click_pin(app, 0)
    assert (app.workspace.result.thresholding.threshold, app.workspace.study.where) == (0.65, "y_score > 0.1")
    dock = app.window.dock_area.docks["roc"]
    assert dock.is_on_show
    assert np.allclose(dock.panel.canvas.plot_area.viewRange(), [(0, 0.5), (0.5, 1)])


def test_a_colleague_sees_the_pins_and_the_report_holds_them(pets, launch, workbench):
    pets.workspace.adjust(image="1.png", item=None)
    pin(pets, "image", "<b>A loose box</b>")
    pets.workspace.adjust(image="2.png", item=None)
    pets.command("Save the workspace")
    path = pets.name_file("w.workbench")
    colleague = launch()
    colleague.open([path])
    bar = colleague.window.pinning.bar
    assert (bar.isVisible(), bar.cards.item(0).text()) == (True, "1. <b>A loose box</b>")
    click_pin(colleague, 0)
    assert shown(colleague).source.name == "1.png"
    assert workbench("report", path, "--sections", "pins", "--out", path.with_suffix(".html"))[0] == 0
    assert "1. &lt;b&gt;A loose box" in path.with_suffix(".html").read_text(encoding="utf-8")


def test_a_pin_keeps_its_numbers_and_undoes_no_verdict(app):
    app.open_text(THREE_CLASSES)
    before = app.matrix()
    pin(app, "confusion", "Before the review")
    app.show_view("inspect")
    app.workspace.review.give(Verdict.RELABEL, "b")
    app.settle()
    assert app.matrix() != before
    state, study = app.workspace.state, app.workspace.study
    assert pinned_figure(state.pins[0], state, study, no_progress).figure.counts.tolist() == before
    click_pin(app, 0)
    assert (app.matrix(), len(app.workspace.state.settings.corrections)) == (before, 1)


def test_a_pin_brings_back_its_positive_class(app):
    app.open_text("y_true,prob_a,prob_b\na,0.9,0.1\na,0.4,0.6\nb,0.2,0.8\n", positive="a")
    pin(app, "confusion", "Of a")
    app.workspace.set_positive("b")
    app.settle()
    assert app.workspace.result.metrics["recall"] == 1
    click_pin(app, 0)
    assert app.workspace.result.metrics["recall"] == 0.5


def test_the_delete_key_removes_a_pin(app):
    app.open_text(SCORED)
    for caption in ("one", "two"):
        pin(app, "roc", caption)
    cards = app.window.pinning.bar.cards
    cards.setCurrentRow(0)
    QTest.keyClick(cards, Qt.Key.Key_Delete)
    assert [each.caption for each in app.workspace.pins.pins] == ["two"]
