"""Opening vision projects in the window, and saying how boxes and label images are read."""

import json
import shlex

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from tests.files import write_label_images
from tests.metrics.random_shapes import data_set, study_of_coco
from tests.readers.detection import scenes
from tests.readers.detection.scenes import FOUND, TRUTH, holds
from tests.readers.detection.test_projects import ELSEWHERE, ultralytics
from tests.readers.detection.test_text_fields import per_image
from tests.readers.segmentation.test_label_projects import IOU, PREDICTIONS, TRUTHS, save
from tests.ui.driver import LEFT, pick, shown
from workbench.core.corrections import Action
from workbench.evaluation.results.review import Verdict
from workbench.figures.view import ViewName
from workbench.ui.import_screen.image_screen import ImageScreen


def ready(app):
    screen = next(screen for screen in app.window.findChildren(ImageScreen) if screen.isVisible())
    app.qtbot.waitUntil(lambda: not screen.jobs.lanes)
    return screen


def ask(app):
    app.action("Import options…").trigger()
    return ready(app)


def enter(app):
    QTest.keyClick(ready(app), Qt.Key.Key_Return)
    app.settle()


def gives(app):
    return ready(app).summary.toPlainText()


def runs(app):
    return [result.run for result in app.workspace.study.unfiltered]


def banner(app):
    return app.window.banner.message.text()


@pytest.fixture
def project(app):
    root = ultralytics(app.folder / "pets", val=TRUTH, test=ELSEWHERE)
    scenes.bare_yolo(root / "runs/epoch2/labels", FOUND)
    return root


def test_a_folder_opens_from_the_start_page_and_what_was_found_is_said(app, project, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(project))
    QTest.mouseClick(app.window.start_page.folder_button, LEFT)
    app.settle()
    assert holds(runs(app)[0])
    assert banner(app) == (
        'Found in pets: the truth in "data/data.yaml" (val split), 1 run ("epoch2"), '
        'and the photos in "data/val/images".'
    )


def test_reloading_finds_new_runs(app, project):
    app.drop(project)
    scenes.bare_yolo(project / "runs/epoch10/labels", FOUND[:9])
    app.command("Reload")
    assert [run.name for run in runs(app)] == ["epoch2", "epoch10"]


def test_a_folder_of_predictions_is_added_from_the_runs_menu(app, project, monkeypatch):
    app.drop(project)
    other = scenes.bare_yolo(app.folder / "other", FOUND)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(other))
    next(action for action in app.window.menus.runs.actions() if "folder" in action.text()).trigger()
    app.settle()
    assert sorted(run.name for run in runs(app)) == ["epoch2", "other"]


def test_the_screen_draws_both_sides_and_follows_the_choice_of_a_split(app, project):
    app.drop(project)
    screen = ask(app)
    before = gives(app), screen.photos.tiles[0].canvas.grab().toImage()
    assert screen.photos.tiles[0].name.text().startswith("3 TP · 0 FP · 0 FN")
    pick(screen.truth, "data/data.yaml, test split")
    assert gives(app) != before[0]
    assert screen.photos.tiles[0].canvas.grab().toImage() != before[1]
    enter(app)
    assert holds(runs(app)[0], ELSEWHERE)


def test_the_likeliest_reading_is_chosen_and_enter_is_enough(app):
    app.open([scenes.text(app.folder / name, boxes, "cxcywh") for name, boxes in (("a", FOUND), ("b", TRUTH))])
    assert ready(app).form.truth_layout.currentText() == "Centre, width, height"
    enter(app)
    assert holds(runs(app)[0])


def test_a_choice_holds_only_for_the_run_in_view(app):
    found = scenes.results(app.folder, FOUND)
    app.open([found.rename(found.with_stem("old")), scenes.results(app.folder, FOUND), scenes.coco(app.folder, TRUTH)])
    screen = ask(app)
    pick(screen.run, "results")
    pick(ready(app).form.layout, "Centre, width, height")
    assert "0.000" in gives(app)
    enter(app)
    assert list(map(holds, runs(app))) == [True, False]


def test_the_fields_of_an_unknown_layout_are_named_by_clicking(app, workbench):
    def row(box):
        left, top, right, bottom = box.numbers("xyxy")
        return box.score, top, left, "cam1", bottom, right, 7, box.label

    app.open([per_image(app.folder / "found", FOUND, row), scenes.coco(app.folder, TRUTH)])
    assert not ready(app).open_button.isEnabled()
    for place, role in {0: "Score", 1: "Top", 2: "Left", 4: "Bottom", 5: "Right", 7: "Class"}.items():
        pick(ready(app).strips[0].boxes[place], role)
    QTest.mouseClick(ready(app).copy_button, LEFT)
    enter(app)
    assert holds(runs(app)[0])
    _, _, *arguments = shlex.split(QGuiApplication.clipboard().text())
    printed = json.loads(workbench("evaluate", *arguments, "--json")[1])
    assert printed["runs"][0]["metrics"]["ap"] == pytest.approx(app.workspace.result.metrics["ap"])


def test_dropped_folders_of_label_images_are_no_photos_and_their_ignore_label_can_be_set(app):
    predicted, truth = write_label_images(app.folder, [[[0, 0, 1, 2]]], [[[0, 1, 1, 2]]])
    app.drop(predicted)
    app.drop(truth)
    assert app.tiles()["miou"] == "0.667"
    ask(app).form.ignore_label.setValue(0)
    assert "1.000" in gives(app)
    enter(app)
    assert app.tiles()["miou"] == "1.000"


def test_labels_alone_can_be_counted_and_corrected_and_then_get_a_run(app):
    app.drop(ultralytics(app.folder / "pets", val=TRUTH))
    assert app.tiles() == {"support": "18"}
    assert [bar.value for bar in app.panel("size").description.groups[0].bars] == [
        sum(low <= box.w * box.h < high for box in TRUTH) for low, high in ((0, 32**2), (32**2, 96**2), (96**2, 1e9))
    ]
    app.show_view(ViewName.GALLERY)
    assert not app.window.controls.counts.isVisible()
    app.show_view(ViewName.INSPECT)
    app.workspace.review.give(Verdict.REMOVE)
    app.settle()
    app.drop(scenes.bare_yolo(app.folder / "model", FOUND))
    assert [correction.action for correction in app.workspace.review.corrections] == [Action.REMOVE]
    assert [run.name for run in runs(app)] == ["model"]
    assert (app.workspace.result.metrics["tp"], len(app.workspace.result.run.dataset.truths)) == (17, 17)
    app.show_view(ViewName.GALLERY)
    assert app.window.controls.truth.isVisible()


@pytest.mark.parametrize("is_found_by_reloading", [False, True])
def test_label_images_alone_can_be_browsed_and_excluded_and_then_get_a_run(app, is_found_by_reloading):
    save(app.folder / "unet/masks", "{}_mask.png", TRUTHS)
    save(app.folder / "unet/masks", "{}_colour.png", TRUTHS, white=90)
    app.drop(app.folder / "unet")
    assert app.tiles() == {"support": f"{6 * 48 * 48:,}"}
    assert app.column("Support", "classes") == [f"{6 * (48 * 48 - 256):,}", f"{6 * 256:,}"]
    assert ask(app).photos.tiles[0].name.text().startswith("2 classes")
    ready(app).reject()
    for view in (ViewName.GALLERY, ViewName.INSPECT):
        app.show_view(view)
    assert [entry.name for entry in shown(app).key] == ["255"]
    app.workspace.review.give(Verdict.EXCLUDE)
    app.settle()
    if is_found_by_reloading:
        save(app.folder / "unet/results", "{}.png", PREDICTIONS)
        app.command("Reload")
    else:
        app.drop(save(app.folder / "model", "{}.png", PREDICTIONS))
    assert (app.workspace.result.units, app.workspace.result.metrics["miou_foreground"]) == (5, IOU)


def test_the_summary_gives_the_ap_of_the_other_shape_too(app):
    square, half = ([[10, 10, 50, 10, 50, bottom, 10, bottom]] for bottom in (50, 35))
    box = {"image_id": 1, "category_id": 1, "bbox": [10, 10, 40, 40]}
    study_of_coco(app.folder, [box | {"segmentation": half, "score": 1}], data_set([box | {"segmentation": square}]))
    app.open([app.folder / "found.json", app.folder / "truth.json"])
    tiles = app.visible_panel("summary").tiles[:2]
    assert [(tile.name.text(), tile.value.text()) for tile in tiles] == [("Box AP", "1.000"), ("Mask AP", "0.300")]


def test_a_threshold_survives_a_new_run_on_another_split(app, project):
    app.open([project], threshold=0.75)
    scenes.bare_yolo(project / "runs/final/labels", [box._replace(score=0.9) for box in ELSEWHERE])
    app.command("Reload")
    assert [run.name for run in runs(app)] == ["epoch2 (validation)", "final (test)"]
    assert (app.workspace.result.run.model, app.workspace.result.metrics["threshold"]) == ("epoch2", 0.75)
