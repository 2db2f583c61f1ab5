import re

import numpy as np
import pytest
from PySide6.QtCore import QUrl

from tests.files import svg_texts, write, write_label_images
from tests.metrics import random_shapes
from tests.ui.driver import shown
from workbench.core.geometry import Shape
from workbench.evaluation.results.review import Verdict
from workbench.evaluation.selection import BoxSelection, Outcome
from workbench.figures.choices import LabelLayer
from workbench.figures.descriptions.palette import WRONG_PIXEL_COLOUR
from workbench.figures.view import ViewName


def open_shapes(app, make, **options):
    results, truth = make(np.random.default_rng(5), with_boxes=True)
    app.open([write(app.folder, "found.json", results), write(app.folder, "truth.json", truth)], **options)


def test_a_note_and_the_toolbar_switch_the_shape(app):
    open_shapes(app, random_shapes.masks)
    notes, as_boxes = app.panel("summary").notes, app.tiles()["ap"]
    notes.anchorClicked.emit(QUrl(re.search(r'href="(\d+)">(<span[^>]*>)?Switch', notes.toHtml())[1]))
    app.settle()
    switch = app.window.controls.shape
    assert (switch.text(), app.tiles()["ap"] != as_boxes) == ("Masks ▾", True)
    switch.shapes[Shape.BOX].trigger()
    app.settle()
    assert app.tiles()["ap"] == as_boxes


@pytest.mark.parametrize(
    ("make", "shape", "parts"),
    [
        (random_shapes.masks, Shape.MASK, ["Shared", "Missed", "Spilled"]),
        (random_shapes.poses, Shape.KEYPOINTS, ["Point's error"]),
    ],
)
def test_the_current_shape_is_drawn_against_its_object_and_can_replace_it(app, make, shape, parts):
    open_shapes(app, make, shape=shape, threshold=0, iou=0.9)
    app.workspace.select(BoxSelection(frozenset({Outcome.LOCALIZATION})))
    app.show_view(ViewName.INSPECT)
    photo, item = shown(app), app.workspace.view.item
    assert ([each.name for each in photo.regions], photo.editable) == (parts, None)
    assert all(mark.outline for mark in photo.boxes if mark.bold)
    for figure in ("image", "gallery"):
        app.workspace.exports.figure(figure, app.folder / f"{figure}.svg")
    app.workspace.review.give(Verdict.PREDICTED_BOX)
    app.settle()
    result = app.workspace.result
    assert result.items.boxes.box(result.items.index_of(item)).iou == pytest.approx(1)
    assert shape.similarity_name in svg_texts(app.folder / "image.svg")


def test_a_cell_opens_the_images_with_most_of_its_pixels_and_colours_only_those(app):
    truth = np.repeat([[0, 1, 2]], 40, axis=1).repeat(80, axis=0)
    slightly, wholly = truth.copy(), np.where(truth == 1, 2, truth)
    slightly[:10, 40:80] = 2
    app.open(write_label_images(app.folder, [truth] * 3, [slightly, truth, wholly]))
    app.click_cell(1, 2)
    app.settle()
    assert app.column("Selected pixels") == ["3,200", "400"]
    panel = app.panel("image")

    def colour_at(x):
        return panel.canvas.grab().toImage().pixelColor(panel.canvas.on_screen(x, 40, 1, 1).center().toPoint()).name()

    panel.overlay.opacity.setValue(panel.overlay.opacity.maximum())
    assert (colour_at(60) == WRONG_PIXEL_COLOUR, colour_at(100) == WRONG_PIXEL_COLOUR) == (True, False)
    panel.overlay.buttons[LabelLayer.PREDICTION].click()
    assert colour_at(60) == colour_at(100) != colour_at(20)
    panel.overlay.buttons[LabelLayer.TRUTH].click()
    assert colour_at(60) != colour_at(100)
