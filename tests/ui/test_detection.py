"""Linked panels, for boxes."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from tests.files import write_pets
from tests.ui.driver import LEFT, drag, hover, shown
from workbench.figures.choices import Layer
from workbench.figures.descriptions.box_marks import Stroke


def test_it_opens_on_a_confident_error_and_steps_through_the_images(pets):
    assert shown(pets).verdict == "A dog was called a cat"
    names = []
    for key in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Down):
        pets.press(key)
        names.append(shown(pets).source.name)
    assert names == ["2.png", "1.png", "3.png", "3.png"]
    canvas = pets.panel("image").canvas
    assert canvas.grab().toImage().pixelColor(canvas.rect().center()) == QColor(0, 120, 0)


def test_the_matrix_has_a_background_row_and_column(pets):
    pets.panel("confusion")
    assert pets.matrix() == [[1, 0, 1], [1, 1, 0], [0, 0, 0]]
    pets.type_into(pets.window.controls.threshold.field, "0.2")
    assert pets.matrix() == [[1, 0, 1], [1, 1, 0], [0, 1, 0]]


def test_the_iou_slider_recolours_the_boxes(pets):
    def loose_box():
        box = next(box for box in shown(pets).boxes if box.xywh == (100, 10, 40, 24) and "0.70" in box.label)
        return box.stroke, QColor(box.colour).blue() > QColor(box.colour).red()

    pets.press(Qt.Key.Key_Down)
    assert loose_box() == (Stroke.PREDICTION, True)
    slider = pets.window.controls.iou.slider
    start, end = slider.rect().center(), QPoint(slider.width() * 4 // 5, slider.height() // 2)
    QTest.mousePress(slider, LEFT, pos=start)
    QTest.mouseMove(slider, end)
    assert loose_box() == (Stroke.FALSE, False)
    QTest.mouseRelease(slider, LEFT, pos=end)
    assert pets.tiles()["recall"] == "0.250"


def test_a_cell_narrows_the_images(pets):
    pets.click_cell(1, 1)
    assert (shown(pets).source.name, pets.panel("image").stepper.place.text()) == ("1.png", "1 of 1")
    assert [box.label for box in shown(pets).boxes if box.label and not box.dimmed] == ["true: dog", "dog 0.70"]


def test_hovering_a_box_tells_of_it(pets):
    canvas = pets.panel("image").canvas
    hover(canvas, canvas.on_screen(10, 10, 40, 40).center().toPoint())
    assert all(part in canvas.readout.text() for part in ("cat", "Confidence 0.800", "IoU"))


def test_layers_toggle(pets):
    assert Stroke.CROWD in {box.stroke for box in shown(pets).boxes}
    pets.panel("image").layers[Layer.CROWDS].trigger()
    assert Stroke.CROWD not in {box.stroke for box in shown(pets).boxes}


def test_zoom_pan_and_fit(pets):
    canvas = pets.panel("image").canvas
    pets.press(Qt.Key.Key_0)
    fitted = canvas.on_screen(0, 0, 200, 100)
    pets.press(Qt.Key.Key_Plus)
    zoomed = canvas.on_screen(0, 0, 200, 100)
    assert zoomed.width() == pytest.approx(1.4 * fitted.width())
    drag(canvas, QPoint(100, 100), QPoint(150, 100))
    pets.workspace.scoring.set_threshold(0.2)
    assert canvas.on_screen(0, 0, 200, 100).left() == pytest.approx(zoomed.left() + 50, abs=1)
    pets.press(Qt.Key.Key_0)
    assert canvas.on_screen(0, 0, 200, 100).toRect() == fitted.toRect()


def test_without_photos_the_boxes_show_and_the_folder_can_be_located(app):
    app.open(write_pets(app.folder, photos="far/far/away"))
    panel = app.panel("image")
    assert (panel.locate.isVisible(), panel.canvas.has_picture, bool(panel.description.boxes)) == (
        True,
        False,
        True,
    )
    app.drop(app.folder / "far" / "far")
    assert (panel.locate.isVisible(), panel.canvas.has_picture) == (False, True)
    app.workspace.scoring.set_filter("brightness < 0.15")
    app.settle()
    assert (app.workspace.study.where, app.workspace.result.metrics["recall"]) == ("brightness < 0.15", 1)
