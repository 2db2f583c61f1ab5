"""A workspace gives the numbers that it gave, however its files would be read today."""

import json
import shutil
from pathlib import Path

import pytest

from tests.files import open_study
from tests.readers.detection import scenes
from tests.workspace.test_workspace_files import save
from workbench.core.reading_errors import Question
from workbench.workspace.opening import open_request
from workbench.workspace.request import Request
from workbench.workspace.saving import save_workspace

# Never change these files: they stand for what users have saved.
GUESSES, IMAGES, VERSION_3 = (
    Path(__file__).parents[1] / "saved" / name for name in ("version-2-guesses", "version-2-images", "version-3")
)
AS_SAVED = [
    ("punctuation", "accuracy", {"punctuation": 3 / 5}),
    ("extra", "mae", {"extra": 0.5}),
    ("commoner", "roc_auc", {"commoner": pytest.approx(7 / 24)}),
    ("na", "accuracy", {"na": 3 / 4}),
    ("feature", "roc_auc", {"prediction": pytest.approx(8 / 9), "rac": pytest.approx(5 / 9)}),
]


def values(path, key):
    study = open_study([path])
    assert study.changes == ()
    return {result.run.name: result.metrics[key] for result in study.results}


@pytest.mark.parametrize(("name", "key", "saved"), AS_SAVED)
def test_version_2_keeps_the_guesses_of_its_release(tmp_path, name, key, saved):
    folder = shutil.copytree(GUESSES, tmp_path / "copy")
    assert values(folder / f"{name}.workbench", key) == saved
    opened = open_request(Request.of([folder / f"{name}.workbench"]))
    save_workspace(opened.state, opened.study, folder / "again.workbench")
    assert values(folder / "again.workbench", key) == saved


@pytest.mark.parametrize(("name", "key", "saved"), AS_SAVED)
def test_those_tables_alone_are_read_otherwise(name, key, saved):
    try:
        today = values(GUESSES / f"{name}.csv", key)
    except Question as question:
        today = question
    assert today != saved


def test_version_3_opens_with_its_models_and_its_map():
    study = open_study([VERSION_3 / "table.workbench"])
    runs = [(own.run.name, own.metrics["accuracy"], own.run.predictions.confidence is None) for own in study.results]
    assert (runs, study.changes) == ([("small", 0.75, True), ("large", 0.75, False)], ())


def test_the_stored_reading_needs_no_options_and_no_rule(tmp_path):
    path = shutil.copytree(VERSION_3, tmp_path / "copy") / "table.workbench"
    saved = json.loads(path.read_text())
    saved["options"] |= {"columns": [], "model_columns": [], "label_map": []}
    path.write_text(json.dumps(saved))
    assert values(path, "accuracy") == {"small": 0.75, "large": 0.75}


@pytest.mark.parametrize(
    ("name", "key", "saved"), [("unlabelled", "miou", 5 / 8), ("shifted", "miou", 0), ("hashes", "ap50", 51 / 101)]
)
def test_version_2_of_images_opens_without_the_question_that_its_files_now_raise(name, key, saved):
    with pytest.raises(Question):
        open_study([IMAGES / name / "predicted"], truth=IMAGES / name / "truth")
    assert values(IMAGES / name / "saved.workbench", key) == {"predicted": pytest.approx(saved)}


def test_the_stored_reading_of_boxes_is_followed_without_its_options(tmp_path):
    paths = [
        scenes.text(tmp_path / name, boxes, "cxcywh") for name, boxes in (("a", scenes.FOUND), ("b", scenes.TRUTH))
    ]
    study, path = save(tmp_path, paths, box_format="cxcywh")
    saved = json.loads(path.read_text())
    saved["options"]["box_format"] = None
    path.write_text(json.dumps(saved))
    assert values(path, "ap") == {"a": study.result.metrics["ap"]}


@pytest.mark.parametrize("name", ["listed", "splits"])
def test_version_2_keeps_the_split_that_its_release_read(name):
    truth = IMAGES / name / ("Annotations" if name == "listed" else "data.yaml")
    assert open_study([IMAGES / name / "predicted"], truth=truth).result.metrics["recall"] == 1
    assert values(IMAGES / name / "saved.workbench", "recall") == {"predicted": 0.5 if name == "listed" else 0}
