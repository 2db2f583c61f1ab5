"""From an error's count to its picture and its reason."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from tests.files import write_pets
from tests.ui.driver import LEFT, click, drag, on_chart, pick, shown
from workbench.figures.choices import Colouring, Order, choice_words
from workbench.figures.descriptions.box_marks import Stroke

WRONG_CLASS = "A dog was called a cat"


def tiles(app):
    canvas = app.panel("gallery").canvas
    return [(canvas.tile(place).title, canvas.tile(place).subtitle) for place in range(canvas.count)]


def click_bar(app, panel, row, group=0):
    canvas = app.panel(panel).canvas
    QTest.mouseClick(canvas, LEFT, pos=canvas.cell_rectangle(row, group).center().toPoint())


def order_gallery(app, order):
    pick(app.panel("gallery").order, choice_words(order))


def test_a_bar_selects_its_boxes_and_they_follow_the_confidence(pets):
    click_bar(pets, "errors", 4)
    assert tiles(pets) == []
    pets.workspace.scoring.set_threshold(0.2)
    assert tiles(pets) == [("dog 0.30", "Background")]
    pets.panel("errors")
    pets.press(Qt.Key.Key_Down)
    assert tiles(pets) == [("cat", "Missed")]


def test_a_size_band_selects_its_missed_objects(pets):
    assert [bar.text for bar in pets.panel("size").description.groups[1].bars] == ["1 of 1", "1 of 3", "0 of 0"]
    click_bar(pets, "size", 1, 1)
    assert tiles(pets) == [("dog", "Found, but with the wrong class")]


def test_an_iou_bin_selects_its_boxes_and_the_line_moves_the_iou(pets):
    canvas = pets.panel("iou").canvas
    click(canvas, on_chart(canvas, 0.62, 0.3))
    assert tiles(pets) == [("dog 0.70", "True positive")]
    drag(canvas, on_chart(canvas, 0.5, 0.2), on_chart(canvas, 0.8, 0.2))
    assert (pets.workspace.result.thresholding.threshold, tiles(pets)) == (0.5, [("dog 0.70", "Localization")])


def test_the_gallery_narrows_to_a_class_s_false_positives(pets):
    pets.workspace.scoring.set_threshold(0.2)
    pets.click_row(pets.panel("classes").table, pets.column("Class", "classes").index("cat"))
    QTest.mouseClick(pets.window.controls.counts.buttons[1], LEFT)
    assert tiles(pets) == [("cat 0.80", "Classification")]


@pytest.mark.parametrize(
    ("order", "first"),
    [
        (Order.ERRORS_FIRST, "cat 0.80"),
        (Order.MOST_CONFIDENT, "cat 0.90"),
        (Order.LEAST_CONFIDENT, "cat 0.60"),
        (Order.LOWEST_IOU, "cat 0.80"),
        (Order.SMALLEST, "cat 0.60"),
        (Order.WHOLE_IMAGES, "2.png"),
    ],
)
def test_the_gallery_s_orders(pets, order, first):
    order_gallery(pets, order)
    assert tiles(pets)[0][0] == first


def test_a_tile_shows_its_photo_and_enter_opens_the_viewer_on_it(pets):
    order_gallery(pets, Order.MOST_CONFIDENT)
    canvas = pets.panel("gallery").canvas
    canvas.repaint()
    pets.settle()
    tile = canvas.tile_rectangle(0).toRect()
    picture = canvas.viewport().grab().toImage()
    assert picture.pixelColor(tile.topLeft() + QPoint(40, 40)) == QColor(0, 40, 0)
    pets.press(Qt.Key.Key_Return)
    pets.settle()
    viewer = pets.window.dock_area.docks["image"].panel
    assert (viewer.isVisible(), viewer.description.source.name) == (True, "1.png")
    assert (viewer.description.verdict, viewer.description.reason) == ("A cat was found", "IoU 1.00 with this cat.")
    assert viewer.canvas.area.viewRect().width() < 200


def test_a_long_gallery_makes_only_the_tiles_on_screen(app):
    stray = [(1 + index % 3, 1, [index % 150, index % 70, 20, 20], 0.9) for index in range(20_000)]
    app.open(write_pets(app.folder, detections=stray), threshold=0.5, max_detections=10_000)
    canvas = app.panel("gallery").canvas
    app.press(Qt.Key.Key_End)
    canvas.repaint()
    app.settle()
    assert canvas.place == canvas.count - 1 >= 20_000
    assert canvas.viewport().rect().contains(canvas.tile_rectangle(canvas.place).center().toPoint())
    assert 0 < len(app.workspace.thumbnails) < 60


def test_a_clicked_box_shows_its_partner_and_is_marked_in_the_list(pets):
    table, canvas = pets.panel("boxes").table, pets.panel("image").canvas
    click(canvas, canvas.on_screen(10, 10, 40, 40).center().toPoint())
    photo = shown(pets)
    assert (photo.verdict, photo.shared) == (WRONG_CLASS, (10, 10, 40, 40))
    assert [box.label for box in photo.boxes if not box.dimmed] == ["true: dog", "cat 0.80"]
    assert table.selectedIndexes()[1].data() == "Classification"
    pets.click_row(table, 1)
    assert shown(pets).reason == "It lies on this cat crowd, so it counts neither way."
    pets.press(Qt.Key.Key_Escape)
    assert not any(box.dimmed for box in shown(pets).boxes)


def test_errors_are_stepped_through_across_images(pets):
    pets.workspace.scoring.set_iou(0.7)
    seen = []
    for key in "pnnnp":
        QTest.keyClick(pets.window, key)
        seen.append((shown(pets).source.name, shown(pets).verdict))
    wrong, loose = ("2.png", "A dog was called a cat"), ("1.png", "A dog was found, but placed loosely")
    assert seen[:2] == [wrong, loose]
    assert (seen[2][1].endswith("was missed"), seen[4]) == (True, seen[2])


def test_boxes_below_the_threshold_and_colourings(pets):
    QTest.keyClick(pets.window, "g")
    assert [box.xywh for box in shown(pets).boxes if box.stroke is Stroke.FAINT] == [(100, 70, 20, 20)]
    pets.panel("image").colourings[Colouring.CLASS].trigger()
    assert ([entry.name for entry in shown(pets).key], shown(pets).iou) == (["cat", "dog"], None)
    assert len({box.colour for box in shown(pets).boxes}) == 2


def test_an_image_is_found_by_part_of_its_name(pets):
    pets.action("Find…").trigger()
    finder = pets.window.focusWidget()
    pets.type_into(finder, "3.P")
    assert shown(pets).source.name == "3.png"
    pets.type_into(finder, "nine")
    assert 'no image "nine"' in pets.window.banner.message.text()


def test_a_broken_photo_gets_a_message_in_its_place(app):
    paths = write_pets(app.folder)
    (app.folder / "images" / "2.png").write_text("not a photo")
    app.open(paths)
    assert app.panel("image").problem.text() == "2.png is damaged, or is not an image."


def test_the_rules_switch_live_and_are_named_in_the_toolbar(pets):
    rules, tile = pets.window.menus.rules, pets.panel("summary").tiles[0]
    rules.protocols["voc07"].trigger()
    pets.settle()
    assert (tile.name.text(), tile.value.text(), pets.workspace.result.thresholding.threshold) == ("AP", "0.545", 0.5)
    assert pets.window.controls.rules.text().startswith("VOC 11-point")
    rules.protocols["coco"].trigger()
    pets.settle()
    rules.cap.trigger()
    dialog = pets.window.findChild(QInputDialog)
    dialog.setIntValue(1)
    dialog.accept()
    pets.settle()
    assert "cuts 1 of them" in pets.panel("summary").notes.toPlainText()


def test_the_protocols_follow_the_class_in_view(pets):
    panel = pets.panel("protocols")
    pets.workspace.set_focus("cat")
    pets.settle()
    assert panel.description.title == 'AP of "cat" under each protocol'
