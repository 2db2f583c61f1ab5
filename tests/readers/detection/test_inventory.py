"""Every file and field is listed as used or unused, and those that could change the result get a note."""

import pytest

from tests.files import write
from tests.readers.detection import scenes
from tests.readers.detection.scenes import FOUND, TRUTH, codes, edited, holds, read, read_all, warned_of, with_column
from workbench.core.box_fields import BoxFormat
from workbench.core.options import ClassIds

MASK = [[0, 0, 9, 0, 9, 9]]


def roles(run, file):
    return {item.name: item.role for item in run.inventory if item.file == file}


@pytest.mark.parametrize("write_truth", scenes.TRUTH_WRITERS)
@pytest.mark.parametrize("write_found", [scenes.coco, scenes.voc_results, scenes.table])
def test_clean_files_stay_quiet_and_name_their_roles(write_truth, write_found, tmp_path):
    paths = write_found(tmp_path / "a", FOUND), write_truth(tmp_path / "b", TRUTH)
    run = read(*paths, scenes.photos(tmp_path / "photos"))
    assert "unused-input" not in codes(run)
    assert {"truth", "predictions", "box", "class", "score"} <= {item.role for item in run.inventory}


def test_every_column_is_listed_and_an_ordinary_one_gets_no_note(tmp_path):
    predictions = with_column(scenes.table(tmp_path, FOUND), "camera", lambda row: row % 3)
    run = read(predictions, scenes.coco(tmp_path, TRUTH))
    assert roles(run, "boxes.csv") == {
        **{"filename": "image", "width": "image size", "height": "image size", "class": "class", "score": "score"},
        **dict.fromkeys(("xmin", "ymin", "xmax", "ymax"), "box"),
        "camera": "",
    }
    assert not codes(run)


@pytest.mark.parametrize("name", ["angle", "rotation_deg", "theta", "ignore", "weight", "objectness", "split"])
def test_a_column_that_could_matter_is_named_unless_it_is_empty(name, tmp_path):
    truth = scenes.coco(tmp_path, TRUTH)
    run = read(with_column(scenes.table(tmp_path, FOUND), name, lambda row: row % 2), truth)
    assert [name in note.message for note in scenes.notes_of(run) if note.code == "unused-input"] == [True]
    assert not codes(read(with_column(scenes.table(tmp_path, FOUND), name, lambda row: 0), truth))


@pytest.mark.parametrize(
    ("part", "field", "value"),
    [("annotations", "ignore", 1), ("images", "neg_category_ids", []), ("images", "not_exhaustive_category_ids", [2])],
)
def test_a_field_of_one_coco_record_is_named(part, field, value, tmp_path):
    truth = edited(scenes.coco(tmp_path, TRUTH), lambda document: document[part][-1].update({field: value}))
    run = read(scenes.results(tmp_path, FOUND), truth)
    assert (holds(run), warned_of(run)) == (True, {f"{part}.{field}"})


def test_a_field_is_found_however_late_it_comes(tmp_path):
    predictions = edited(scenes.results(tmp_path, FOUND * 300), lambda items: items[-1].update(angle=30))
    assert warned_of(read(predictions, scenes.coco(tmp_path, TRUTH))) == {"angle"}


def test_masks_are_named_only_if_the_model_predicts_them(tmp_path):
    truth = edited(scenes.coco(tmp_path, TRUTH), lambda document: document["annotations"][0].update(segmentation=MASK))
    predictions = scenes.results(tmp_path, FOUND)
    assert not codes(read(predictions, truth))
    edited(predictions, lambda items: items[0].update(segmentation=MASK))
    assert warned_of(read(predictions, truth)) == {"segmentation"}


@pytest.mark.parametrize("kind", ["bitmasklabels", "vectorlabels", "brushlabels", "notyetinvented"])
def test_label_studio_s_regions_without_a_box_are_named(kind, tmp_path):
    region = {"type": kind, "value": {kind: ["cat"]}}
    truth = edited(scenes.label_studio(tmp_path, TRUTH), lambda t: t[0]["annotations"][0]["result"].append(region))
    run = read(scenes.table(tmp_path, FOUND), truth)
    assert (holds(run), warned_of(run)) == (True, {kind})


def test_an_option_without_effect_is_named(tmp_path):
    paths = scenes.table(tmp_path, FOUND), scenes.coco(tmp_path, TRUTH)
    assert warned_of(read(*paths, class_ids=ClassIds.PLUS_ONE)) == {"class-ids plus-one"}
    assert warned_of(read(*paths, box_format=BoxFormat.CXCYWH)) == {"box-format cxcywh"}


@pytest.mark.parametrize("name", ["license_plate_01", "LICENSE", "readme", "classes", "labels", "train"])
def test_no_label_file_is_skipped_for_its_name(name, tmp_path):
    truth, predictions = (
        [b._replace(image=name) if b.image == "photo.0" else b for b in boxes] for boxes in (TRUTH, FOUND)
    )
    labels = scenes.text(tmp_path / "truth", truth, "cxcywh", fractions=True)
    run = read(
        scenes.text(tmp_path / "found", predictions, "cxcywh", fractions=True), labels, box_format=BoxFormat.CXCYWH
    )
    assert holds(run, truth, predictions)


def test_a_stray_among_the_labels_is_named_and_a_licence_is_not(tmp_path):
    labels = scenes.yolo(tmp_path / "labels", TRUTH)
    write(labels, "LICENSE.txt", "Permission is granted to anyone.\n")
    write(labels, "photo.9.txt", "to be labelled\n")
    assert warned_of(read(scenes.table(tmp_path, FOUND), labels)) == {"photo.9.txt"}


def test_a_folder_of_runs_gives_one_for_each_that_has_predictions(tmp_path):
    detect = tmp_path / "runs/detect"
    scenes.results(detect / "val", FOUND).rename(detect / "val/predictions.json")
    scenes.bare_yolo(detect / "val2/labels", FOUND[:9])
    scenes.photos(detect / "val2", ["confusion_matrix"])
    scenes.photos(detect / "val3", ["confusion_matrix"])
    scenes.bare_yolo(detect / "predict/labels", FOUND)
    write(detect, "train/results.csv", "epoch,loss\n1,0.5\n")
    runs = read_all(detect, truth=scenes.data_set(tmp_path / "pets", TRUTH))
    assert [(run.name, len(run.predictions.detections)) for run in runs] == [("predict", 18), ("val", 18), ("val2", 9)]
    assert warned_of(runs[0]) == {"val3"}


def test_a_model_column_gives_a_run_for_each_model(tmp_path):
    predictions = with_column(
        scenes.table(tmp_path, FOUND + FOUND[:4]), "model", lambda row: "old" if row < 18 else "new"
    )
    old, new = read_all(predictions, scenes.coco(tmp_path, TRUTH))
    assert (old.name, holds(old), new.name, holds(new, predictions=FOUND[:4])) == ("old", True, "new", True)
