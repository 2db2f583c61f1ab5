"""The count of unanswered items in the Summary, the question about them, and results with undefined metrics."""

import pytest
from PySide6.QtCore import QUrl
from PySide6.QtTest import QTest

from tests.evaluation.test_groups import six_patients
from tests.export.test_undefined_metrics import OCCLUDED
from tests.files import PET_DETECTIONS, coco_truth, write, write_label_images, write_pets
from tests.ui.driver import LEFT

GAPS = "id,y_true,y_pred\nr1,a,a\nr2,b,b\nr3,c,c\nr4,a,\n"


def test_a_click_lists_them_and_the_menu_leaves_them_out(app):
    app.open_text(GAPS)
    button = app.panel("summary").unanswered
    assert (button.text(), app.tiles()["accuracy"]) == ("1 unanswered, counted as wrong", "0.750")
    button.click()
    assert (app.column("id"), app.column("Predicted")) == (["r4"], ["no answer"])

    button.leave_out.trigger()
    app.settle()
    summary = app.panel("summary")
    assert (summary.unanswered.text(), app.tiles()["accuracy"]) == ("1 unanswered, left out", "1.000")
    assert summary.tiles[0].coverage.text() == "on 3 of 4"
    summary.unanswered.click()
    assert app.column("id") == ["r4"]

    app.open_text(GAPS.replace("r4,a,", "r4,a,b"))
    assert app.panel("summary").unanswered.isHidden()


@pytest.mark.parametrize(("choice", "accuracy"), [("button", "0.500"), ("refuse", "1.000")])
def test_the_window_asks_where_half_are_empty(app, choice, accuracy):
    app.open_text(f"{GAPS}r5,b,\nr6,b,\n")
    assert (app.workspace.study, "3 of 6 rows" in app.window.banner.message.text()) == (None, True)
    QTest.mouseClick(getattr(app.window.banner, choice), LEFT)
    app.settle()
    assert app.tiles()["accuracy"] == accuracy


@pytest.mark.parametrize(("predicted", "listed"), [(2, ["2"]), (1, ["1", "2"])])
def test_label_images_without_a_prediction_are_listed(app, tmp_path, predicted, listed):
    model, truth = write_label_images(tmp_path, [[[0, 1], [1, 2]]] * 3, [[[0, 1], [2, 2]]] * predicted)
    app.open([model], truth=truth)
    app.panel("summary").unanswered.click()
    assert app.column("Image") == listed
    visit_every_view(app)


def test_a_group_that_was_found_is_turned_off_by_its_link(app):
    app.open_text(six_patients().to_csv(index=False))
    notes = app.panel("summary").notes
    place = [note.code for note in notes._notes].index("groups-found")
    notes.anchorClicked.emit(QUrl(str(place)))
    app.settle()
    assert app.workspace.result.uncertainty.design.is_independent


def visit_every_view(app):
    for name in app.window.dock_area.views:
        app.show_view(name)
        for panel in app.open_panels():
            app.panel(panel)


def test_two_annotators_are_compared_in_every_view(app, tmp_path):
    other = write(tmp_path, "other.json", coco_truth([box[:3] for box in PET_DETECTIONS]))
    app.open([other], truth=write_pets(tmp_path)[1])
    visit_every_view(app)
    assert app.tiles()["tp"] == "2"


def test_a_filter_on_an_attribute_of_objects_shows_in_every_view(app, tmp_path):
    app.open(write_pets(tmp_path, truths=OCCLUDED), where="occluded = true")
    visit_every_view(app)
    assert (app.tiles()["recall"], app.tiles()["precision"]) == ("0.500", "n/a")
    app.window.controls.threshold.slider.setValue(0)
    app.settle()
    assert app.window.controls.threshold.isVisible()
    assert app.workspace.result.thresholding.threshold < 0.5
