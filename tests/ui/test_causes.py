"""Tagging, and finding look-alikes, in the window."""

import threading
import time

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox

from tests.evaluation.test_words import texts_frame
from tests.files import write, write_label_images, write_pets
from tests.readers.appearance.tiny_model import write_tiny_model
from tests.ui.driver import click
from workbench.evaluation.selection import ErrorSample, Similar, Tagged, Untagged, WrongPixels
from workbench.figures.choices import Order
from workbench.figures.view import ViewName
from workbench.ui.canvas.tile_grid import TileGrid

ALT, SHIFT = Qt.KeyboardModifier.AltModifier, Qt.KeyboardModifier.ShiftModifier


def tag(app, text):
    app.press("t")
    app.search(text)


def counts(app):
    app.settle()
    return {name: cost.count for name, cost in app.workspace.result.causes.costs.items()}


def answer(app, text):
    [question] = (box for box in app.window.findChildren(QMessageBox) if box.isVisible())
    next(button for button in question.buttons() if button.text().startswith(text)).click()
    app.qtbot.wait(10)
    app.settle()
    app.window.activateWindow()
    app.qtbot.waitUntil(app.window.isActiveWindow)


@pytest.fixture
def inspecting(app):
    app.open(write_pets(app.folder), name=ViewName.INSPECT)
    return app


@pytest.fixture
def colours(app):
    """Twenty-four pictures in three colours. The model is wrong on every fourth."""
    random, lines = np.random.default_rng(0), ["image,y_true,y_pred"]
    for row in range(24):
        pixels = 200 * np.eye(3)[row % 3] + random.integers(40, size=(20, 20, 3))
        Image.fromarray(pixels.astype(np.uint8)).save(app.folder / f"{row}.png")
        lines.append(f"{row}.png,{row % 2},{int(row % 4 == 1)}")
    app.open([write(app.folder, "p.csv", "\n".join(lines))], name=ViewName.INSPECT)
    return app


def test_keys_give_complete_repeat_and_take_back_tags(inspecting):
    app = inspecting
    tag(app, "glare at night")
    app.press("n")
    tag(app, "GLA")
    tag(app, "night")  # it is within the other, but does not start it
    assert counts(app) == {"glare at night": 2, "night": 1}
    assert [chip.isChecked() for chip in app.panel("tagging").chips.chips.values()] == [True, True]
    app.press("p")
    tag(app, "")
    for _ in range(3):  # sooner than the study follows
        app.press("1", ALT)
    assert counts(app) == {"glare at night": 1, "night": 2}
    assert app.workspace.history.to_undo == "the change of tags"
    app.workspace.history.undo()
    assert counts(app)["glare at night"] == 2


def test_a_tag_keeps_its_key_when_its_first_use_is_taken_back(colours):
    for name in ("first", "second", "first"):
        tag(colours, name)
        colours.press("n")
    colours.workspace.review.withdraw(0)
    assert colours.workspace.tagging.slots == {0: "first", 1: "second"}
    colours.workspace.tagging.remove("first")
    assert colours.workspace.tagging.slots == {1: "second"}


def test_the_sample_goes_on_at_its_first_gap(colours):
    colours.workspace.sample_errors()
    for steps in (2, 1):
        tag(colours, "glare")
        colours.workspace.browser.step_item(steps)
    colours.panel("tagging").sample.click()
    assert colours.workspace.browser.item_place == 1


def test_a_picture_that_cannot_be_read_starts_no_search(colours):
    colours.workspace.similarity.model.path = write_tiny_model(colours.folder / "model")
    (colours.folder / f"{colours.workspace.browser.item_index}.png").unlink()
    colours.press("s")
    colours.settle()
    assert "cannot be read" in colours.window.banner.message.text()
    assert (colours.workspace.view.name, colours.workspace.view.selection) == (ViewName.INSPECT, None)


def test_closing_a_maximised_panel_brings_the_others_back(inspecting):
    area = inspecting.window.dock_area
    area.toggle_maximised("tagging")
    area.docks["tagging"].close()
    inspecting.settle()
    assert (area.docks["image"].isVisible(), area.docks["tagging"].isVisible()) == (True, False)


def test_the_image_in_view_follows_the_choice_of_edges(app):
    truth = np.arange(100)[None].repeat(100, axis=0) // 50
    app.open(write_label_images(app.folder, [truth], [0 * truth]), name=ViewName.INSPECT)
    pictures = []
    for near_edge in (True, False):
        app.workspace.select(WrongPixels(near_edge))
        app.settle()
        pictures.append(app.panel("image").canvas.grab().toImage())
    assert pictures[0] != pictures[1]


def test_a_tag_leaves_the_threshold_and_the_truth_alone(inspecting):
    before = inspecting.workspace.study
    tag(inspecting, "glare")
    inspecting.press("9")
    assert counts(inspecting).keys() == {"glare", "ask the labelling team"}
    study = inspecting.workspace.study
    assert (study.thresholds, study.rule_words) == (before.thresholds, before.rule_words)
    assert not inspecting.window.controls.truth.isVisible()
    assert inspecting.workspace.review.progress[0] > 0


def test_tags_are_merged_and_removed_even_under_their_own_filter(inspecting):
    app, tagging = inspecting, inspecting.workspace.tagging
    tag(app, "glare")
    tag(app, "shine")
    app.press("n")
    tag(app, "shine")
    app.workspace.scoring.set_filter("tag = shine")
    app.settle()
    tagging.rename("shine", "GLARE")
    assert (counts(app), len(app.workspace.review.corrections)) == ({"glare": 2}, 2)
    assert app.workspace.study.where == "tag = glare"
    for _ in range(2):
        app.workspace.history.undo()
        app.settle()
    assert (counts(app), app.workspace.study.where) == ({"shine": 2, "glare": 1}, "tag = shine")
    tagging.remove("glare")
    assert counts(app) == {"shine": 2}


def test_an_error_stays_in_the_list_of_untagged_ones_while_it_is_tagged(inspecting):
    inspecting.workspace.select(Untagged())
    order = inspecting.workspace.browser.item_order.tolist()
    tag(inspecting, "glare")
    inspecting.press("n")
    assert (inspecting.workspace.browser.item_order.tolist(), inspecting.workspace.browser.item_place) == (order, 1)


def test_whole_images_are_tagged_in_the_gallery_of_those(inspecting):
    inspecting.show_view(ViewName.GALLERY)
    inspecting.workspace.adjust(order=Order.WHOLE_IMAGES)
    tag(inspecting, "first")
    inspecting.panel("gallery").canvas.setFocus()
    inspecting.press(Qt.Key.Key_Right, SHIFT)
    tag(inspecting, "both")
    entries = inspecting.workspace.review.corrections
    assert [(entry.tag, entry.box, entry.detection) for entry in entries] == [
        (name, None, None) for name in ("first", "both", "both")
    ]


def test_tags_and_their_selection_are_saved(inspecting, launch):
    tag(inspecting, "glare")
    inspecting.workspace.select(Tagged("glare"))
    inspecting.workspace.saver.save(inspecting.folder / "w.workbench", {})
    inspecting.settle()
    later = launch()
    later.open([inspecting.folder / "w.workbench"])
    assert (counts(later), later.workspace.view.selection) == ({"glare": 1}, Tagged("glare"))


def test_look_alikes_are_found_tagged_and_left_again(colours, launch, monkeypatch):
    app = colours
    app.workspace.select(ErrorSample())
    row = app.workspace.browser.item_index
    app.press("s")
    answer(app, "Cancel")
    assert app.workspace.view.selection == ErrorSample()
    for folder in (app.folder, write_tiny_model(app.folder / "model").parent):
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_, folder=folder: str(folder))
        app.press("s")
        answer(app, "Choose a folder")
        assert "holds no model.safetensors" in app.window.banner.message.text()
    order = app.workspace.browser.item_order
    assert (app.workspace.view.name, order[0], set(order[:8] % 3)) == (ViewName.GALLERY, row, {row % 3})
    for _ in range(7):
        app.press(Qt.Key.Key_Right, SHIFT)
    tag(app, "colour")
    cost = app.workspace.result.causes.costs["colour"]
    assert (cost.count, cost.errors) == (8, 2)
    app.press(Qt.Key.Key_Escape)
    app.settle()
    view = app.workspace.view
    assert (view.name, view.selection, app.workspace.browser.item_index) == (ViewName.INSPECT, ErrorSample(), row)
    app.qtbot.waitUntil(lambda: app.panel("tagging").strip.count == 5)

    later = launch()
    later.open([app.folder / "p.csv"])
    later.workspace.similarity.find_similar()
    later.settle()
    assert isinstance(later.workspace.view.selection, Similar)


def test_a_download_waits_for_consent_and_says_when_it_is_cancelled(colours, monkeypatch):
    started = threading.Event()

    def endless(folder, progress):
        started.set()
        while True:
            progress("Downloading the image model", 0.5)
            time.sleep(0.005)

    monkeypatch.setattr("workbench.model.image_model.download_model", endless)
    colours.press("s")
    question = colours.window.findChild(QMessageBox)
    assert ("88 MB" in question.informativeText(), started.is_set()) == (True, False)
    next(button for button in question.buttons() if button.text().startswith("Download")).click()
    colours.qtbot.waitUntil(colours.window.status.cancel.isVisible)
    colours.window.status.cancel.click()
    colours.settle()
    assert "was cancelled" in colours.window.banner.message.text()
    assert colours.workspace.view.selection is None


def test_a_click_on_a_heading_marks_its_group(colours):
    colours.workspace.similarity.model.path = write_tiny_model(colours.folder / "model")
    colours.show_view(ViewName.GALLERY)
    gallery = colours.panel("gallery")
    gallery.grouping.click()
    colours.settle()
    click(gallery.canvas, QPoint(40, 10))
    marked = np.array(colours.workspace.browser.marked_indices)
    assert (len(marked), len(set(marked % 3)), gallery.grouping.isChecked()) == (8, 1, True)
    gallery.grouping.click()
    assert not colours.workspace.similarity.is_grouped


def test_each_group_of_tiles_starts_a_row_below_its_heading():
    grid = TileGrid(7, [0, 4], columns=3, cell=(10, 20), heading=5)
    assert [grid.corner_of(place) for place in (0, 3, 4, 6)] == [(0, 5), (0, 25), (0, 50), (20, 50)]
    assert [grid.place_at(*point) for point in ((1, 26), (11, 26), (1, 46), (21, 69), (1, 71))] == [
        3,
        None,
        None,
        6,
        None,
    ]
    assert (grid.heading_at(46), grid.places_between(26, 51), grid.tops[-1]) == (range(4, 7), (3, 7), 70)


def test_a_word_in_the_filter_box_is_highlighted_and_the_text_stays_text(app):
    app.open_text(texts_frame(0, "<b>Refund", rows=200).to_csv(index=False), name=ViewName.INSPECT)
    app.type_into(app.window.narrowing.filter, "refund")
    app.settle()
    page = app.panel("item").page
    assert "<b>Refund" in page.toPlainText()
    marked = page.document().find("Refund").charFormat().background().color().name()
    assert marked == app.window.theme.palette.warning
