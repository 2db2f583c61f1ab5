"""The named views, the inspector, the context menus and the command search."""

import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog, QWidget

from tests.files import QUANTITIES, SCORED, THREE_CLASSES, write
from tests.marks import slow_except
from tests.ui.driver import CTRL, LEFT, click, pick, shown
from workbench.evaluation.selection import Suspects
from workbench.figures.choices import Order
from workbench.figures.view import ViewName
from workbench.readers.samples import SAMPLES, find_sample
from workbench.tasks.layouts import panel_names, tab_groups

# Release 3f01cd9 saved this, on `SCORED`, after Rows had been closed and Calibration brought to the front.
OLD_WORKSPACE = Path(__file__).with_name("saved_layout") / "version-1.workbench"


def in_sight(app):
    return {name for name, dock in app.window.dock_area.docks.items() if not dock.visibleRegion().isEmpty()}


def assert_stands_as_built(app, view):
    area = app.window.dock_area
    assert (area.view, app.open_panels()) == (view, set(panel_names(area.views[view])))
    assert in_sight(app) == {first for first, *_ in tab_groups(area.views[view])}
    assert all(area.docks[name].is_filled for name in in_sight(app))
    assert (app.window.width(), app.window.height()) == (1366, 740)


def open_signs(app, **options):
    app.open(next(each for each in SAMPLES if each.name == "detection").paths, **options)


@pytest.mark.parametrize("sample", slow_except(SAMPLES, "detection"), ids=lambda sample: sample.name)
def test_a_view_shows_only_its_own_panels_also_after_maximising(app, sample):
    app.open(sample.paths)
    area = app.window.dock_area
    assert {name for name, dock in area.docks.items() if dock.is_filled} == in_sight(app)
    for view in area.views:
        app.show_view(view)
        assert_stands_as_built(app, view)
        if sample.name in ("binary", "detection"):
            lead = area.lead
            app.press("m")
            app.settle()
            assert in_sight(app) == {lead}
            app.press("m")
            app.settle()
            assert_stands_as_built(app, view)
    assert area.layouts == {}


def test_another_task_opens_while_a_panel_is_maximised(app):
    app.open_text(QUANTITIES)
    app.command("Maximise or restore the panel")
    app.workspace.scoring.set_filter("y_true > 15")
    app.settle()
    app.open_text(THREE_CLASSES)
    assert_stands_as_built(app, ViewName.OVERVIEW)


def test_a_crop_leads_to_inspect_and_back(pets):
    for view in (*pets.window.dock_area.views, ViewName.GALLERY):
        pets.show_view(view)
    pets.press(Qt.Key.Key_Escape)
    canvas = pets.panel("gallery").canvas
    crop = canvas.tile_rectangle(1).center().toPoint()
    click(canvas, crop)
    QTest.mouseDClick(canvas.viewport(), LEFT, pos=crop)
    pets.settle()
    assert_stands_as_built(pets, ViewName.INSPECT)
    assert pets.panel("image").stepper.place.text().startswith("2 of")
    pets.press(Qt.Key.Key_Backspace)
    pets.settle()
    assert_stands_as_built(pets, ViewName.GALLERY)


def test_a_view_that_the_files_have_nothing_for_is_not_offered(app):
    app.open_text(SCORED, name=ViewName.COMPARE)
    assert (app.window.dock_area.view, app.window.scope.views.buttons[ViewName.COMPARE].isVisible()) == (
        ViewName.OVERVIEW,
        False,
    )
    assert "nothing for the Compare view" in app.window.banner.message.text()


def test_a_rearranged_view_is_remembered_and_saved(launch):
    first = launch()
    first.open_text(SCORED, name=ViewName.THRESHOLD)
    first.window.dock_area.docks["cost"].close()
    arranged = first.open_panels()
    first.show_view(ViewName.OVERVIEW)
    assert_stands_as_built(first, ViewName.OVERVIEW)
    first.show_view(ViewName.THRESHOLD)
    assert first.open_panels() == arranged
    first.command("Save the workspace")
    path = first.name_file("w.workbench")
    first.command("Reset the layout")
    first.window.close()

    second = launch()
    second.open_text(SCORED, name=ViewName.THRESHOLD)
    assert_stands_as_built(second, ViewName.THRESHOLD)
    second.open([path])
    assert (second.window.dock_area.view, second.open_panels()) == (ViewName.THRESHOLD, arranged)


def test_a_layout_from_before_there_were_views_opens_as_the_overview(app):
    write(app.folder, "p.csv", SCORED)
    app.open([Path(shutil.copy(OLD_WORKSPACE, app.folder))])
    for _ in range(2):
        assert (app.window.dock_area.view, "rows" in app.open_panels()) == (ViewName.OVERVIEW, False)
        assert in_sight(app) == {"summary", "classes", "threshold", "roc", "calibration"}
        app.show_view(ViewName.THRESHOLD)
        assert_stands_as_built(app, ViewName.THRESHOLD)
        app.show_view(ViewName.OVERVIEW)


def test_inspect_gives_the_image_a_third_of_a_small_screen(app):
    def room_for_four_by_three():
        size = app.panel("image").canvas.viewport().size()
        width = min(size.width(), size.height() * 4 / 3)
        return width * width * 3 / 4

    open_signs(app, name=ViewName.INSPECT)
    usual = room_for_four_by_three()
    app.command("Maximise or restore the panel")
    assert room_for_four_by_three() > usual >= 1366 * 768 / 3


@pytest.mark.parametrize("order", [Order.ERRORS_FIRST, Order.SMALLEST])
def test_the_gallery_the_filmstrip_and_the_keys_have_one_order(pets, order):
    pets.workspace.adjust(order=order)
    gallery = pets.panel("gallery").canvas
    crops = [(tile.crop, tile.title) for tile in map(gallery.tile, range(gallery.count))]
    pets.show_view(ViewName.INSPECT)
    strip = pets.visible_panel("filmstrip").canvas
    assert [(tile.crop, tile.title) for tile in map(strip.tile, range(strip.count))] == crops
    for place, (crop, title) in enumerate(crops):
        photo = shown(pets)
        assert (strip.place, photo.source, photo.boxes[-1].label.rpartition(": ")[2]) == (place, crop.source, title)
        pets.press("n" if place % 2 else Qt.Key.Key_Right)


def test_the_inspector_keeps_the_user_s_text_as_text(app):
    text = "<b>Great</b> film &amp; <img src=x> I would see it again"
    app.open_text(f"y_true,y_pred,review,<i>note\n<unk>,<=50K,{text},<br>\n<=50K,<=50K,{text} and again,x\n")
    app.show_view(ViewName.INSPECT)
    assert app.panel("item").page.toPlainText() == text
    page = app.panel("inspector").page.toPlainText()
    assert [each for each in ("<unk>", "<=50K", "<i>note", "<br>") if each not in page] == []


def test_a_cell_s_context_menu_selects_it_and_merges_its_classes(app):
    app.open_text(THREE_CLASSES)
    canvas = app.panel("confusion").canvas
    commands = app.right_click(canvas, canvas.cell_rectangle(0, 1).center().toPoint())
    assert {"Inspect the selection", "Export this figure…", "Close this panel"} <= set(commands)
    assert len(app.workspace.browser.item_order) == 2
    commands['Merge "a" and "b"…'].trigger()
    app.window.findChild(QInputDialog).accept()
    app.settle()
    assert app.matrix() == [[4, 0], [0, 2]]


def test_a_crop_s_context_menu_is_about_that_crop(pets):
    pets.workspace.adjust(order=Order.MOST_CONFIDENT)
    canvas = pets.panel("gallery").canvas
    commands = pets.right_click(canvas, canvas.tile_rectangle(1).center().toPoint())
    commands["Copy the image's name"].trigger()
    assert QApplication.clipboard().text() == "2.png"
    commands["Filter to this image"].trigger()
    pets.settle()
    assert {canvas.tile(place).crop.source.name for place in range(canvas.count)} == {"2.png"}


def test_the_command_search_finds_classes_and_commands(pets):
    for text in ("class dog", "GALLERY", "no such command"):
        pets.press(Qt.Key.Key_K, CTRL)
        pets.search(text)
    assert (pets.workspace.result.classes.focus_class, pets.window.dock_area.view) == ("dog", ViewName.GALLERY)
    assert QApplication.activePopupWidget().list.topLevelItemCount() == 0
    QTest.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_Escape)


def test_opening_in_the_review_view_starts_on_the_suspects(app):
    app.open(find_sample("multiclass").paths, name=ViewName.REVIEW)
    assert app.workspace.view.selection == Suspects()
    assert app.workspace.browser.item_index == app.workspace.result.review.suspects.items[0]


def test_the_slices_name_their_column_after_a_run_that_orders_the_columns_otherwise(app):
    app.open(find_sample("multiclass").paths, name=ViewName.SLICES)
    app.workspace.runs.show("network (test)")
    app.settle()
    pick(app.panel("slices").controls["by"].box, "lighting")
    app.settle()
    assert app.panel("slices").description.title == "Accuracy by lighting"


def test_a_panel_that_floats_without_a_place_is_docked_by_its_view(pets):
    dock = pets.window.dock_area.docks["slices"]
    dock.setFloating(True)
    pets.workspace.show_view(ViewName.SLICES)
    pets.settle()
    assert (dock.isFloating(), dock.isVisible()) == (False, True)


def test_a_panel_that_floats_out_while_its_view_is_laid_out_is_painted(pets):
    pets.workspace.show_view(ViewName.GALLERY)
    area = pets.window.dock_area
    area.docks["gallery"].setFloating(True)
    pets.settle()
    assert all(each.updatesEnabled() for each in (area, *area.findChildren(QWidget)) if each.isVisible())
