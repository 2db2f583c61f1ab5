import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from tests.files import PETS, QUANTITIES, SCORED, THREE_CLASSES, coco_truth, write, write_pets
from workbench.core.errors import InputError
from workbench.core.options import FileOptions, Role
from workbench.core.reading_errors import MovedError
from workbench.evaluation.selection import (
    FALSE_NEGATIVES,
    Between,
    Bin,
    BoxSelection,
    Cell,
    OfClass,
    Region,
    Skipped,
    Where,
)
from workbench.export.json_output import study_json
from workbench.figures.choices import Colouring, Grouping, Layer, MatrixOrder, Normalize, Order
from workbench.figures.view import View
from workbench.metrics.costs import Costs
from workbench.readers.samples import find_sample
from workbench.workspace.arguments import request_for
from workbench.workspace.file import read_workspace
from workbench.workspace.migrations import SINGLE_LAYOUT, migrated
from workbench.workspace.opening import open_request
from workbench.workspace.request import Request
from workbench.workspace.saving import save_workspace

# Never change these files: they stand for what users have saved.
VERSION_1 = Path(__file__).parents[1] / "saved" / "version-1"


# The keys of earlier releases whose values the migration has moved to others.
MOVED = {"layout", "chosen_under", "standing", "own_thresholds", "tuned_on", "by", "shares", "prices"}


def assert_holds_all_of(new, old):
    """Later releases may add keys, at any depth."""
    if isinstance(old, dict):
        for key in (key for key in old if key in new or key not in MOVED):
            assert_holds_all_of(new[key], old[key])
    elif isinstance(old, list):
        for own, earlier in zip(new, old, strict=True):
            assert_holds_all_of(own, earlier)
    else:
        assert new == old


def save(folder, paths, view=None, **options):
    opened = open_request(Request.of(paths, **options))
    save_workspace(replace(opened.state, view=view or View()), opened.study, folder / "w.workbench")
    return opened.study, folder / "w.workbench"


def reopen(path):
    opened = open_request(Request.of([path]))
    return opened.study, opened.state.view


def test_a_version_1_table_workspace_opens_whole():
    study, view = reopen(VERSION_1 / "table.workbench")
    result = study.result
    assert (study.changes, study.where, study.origin.rule.text, result.run.name) == (
        (),
        "age >= 30",
        "recall>=0.9",
        "new",
    )
    assert [result.metrics[key] for key in ("threshold", "tp", "fp", "fn", "tn")] == [0.4, 2, 1, 0, 1]
    assert (result.classes.positive_choices[0], result.settings.bins, result.run.split) == ("ill", 5, "test")
    assert view == View().with_values(
        selection=Cell("well", "ill"),
        normalize=Normalize.ROW,
        quantile_bins=True,
        by="age",
        metric="f1",
        x="age",
        y="s",
        grouping=Grouping.TRUTH,
    )


def test_a_version_1_detection_workspace_opens_whole():
    study, view = reopen(VERSION_1 / "boxes.workbench")
    settings = study.result.settings
    assert (study.changes, settings.protocol, settings.iou, settings.focus) == ((), "voc", 0.7, "dog")
    assert settings.class_thresholds == (("cat", 0.9), ("dog", 0.25))
    assert view == View().with_values(
        selection=BoxSelection(FALSE_NEGATIVES, "dog", "medium"),
        image="2.png",
        layers=frozenset({Layer.TRUTH, Layer.BELOW_THRESHOLD}),
        colouring=Colouring.CLASS,
        order=Order.LOWEST_IOU,
        matrix_order=MatrixOrder.CLUSTER,
        hides_diagonal=True,
    )
    assert study.costs == Costs(1, 20)


@pytest.mark.parametrize("name", ["table.workbench", "boxes.workbench"])
def test_a_version_1_workspace_is_saved_again_with_every_key_and_value(tmp_path, name):
    folder = shutil.copytree(VERSION_1, tmp_path / "copy")
    opened = open_request(Request.of([folder / name]))
    save_workspace(opened.state, opened.study, folder / "again.workbench")
    old, new = (json.loads((folder / each).read_text()) for each in (name, "again.workbench"))
    assert (old.pop("version"), old.pop("layout"), new["version"], new["layouts"]) == (1, "", 3, {})
    assert (opened.state.settings.corrections, opened.state.settings.merges) == ((), ())
    assert_holds_all_of(new, migrated(old, 1))


def test_the_one_layout_of_version_1_is_kept(tmp_path):
    text = (VERSION_1 / "table.workbench").read_text().replace('"layout": ""', '"layout": "ZG9ja3M="')
    assert read_workspace(write(tmp_path, "w.workbench", text)).provenance.layouts == {SINGLE_LAYOUT: b"docks"}


@pytest.mark.parametrize(
    ("text", "selection", "options"),
    [
        (SCORED, Bin(0.6, 0.7), {"choose": "cost:fp=1000,fn=0"}),
        (SCORED + "1,\n", Skipped(), {"threshold": 0.1 + 0.2}),
        (SCORED, Where("y_score > 0.5"), {"positive": "0", "choose": "top:2"}),
        (THREE_CLASSES, OfClass("b"), {"positive": "b", "threshold": 0.55}),
        (QUANTITIES, Region((Between("residual", -1, 3),)), {}),
    ],
)
def test_it_comes_back_the_same_in_another_place(tmp_path, text, selection, options):
    (tmp_path / "a" / "work").mkdir(parents=True)
    study, _ = save(
        tmp_path / "a" / "work", [write(tmp_path, "a/자료/p.csv", text)], View(selection=selection), **options
    )
    again, view = reopen((tmp_path / "a").rename(tmp_path / "b") / "work" / "w.workbench")
    assert (study_json(again), view.selection) == (study_json(study), selection)


def test_a_sample_is_found_wherever_it_is_installed(tmp_path):
    _, path = save(tmp_path, find_sample("regression").paths)
    assert json.loads(path.read_text())["files"] == ["sample:regression/predictions.csv"]
    assert reopen(path)[0].task == "regression"


def test_a_changed_input_is_reported_and_the_selection_follows_its_names(tmp_path):
    _, path = save(
        tmp_path, [write(tmp_path, "p.csv", "y_true,y_pred\nb,c\nc,c\nd,d\n")], View(selection=Cell("b", "c"))
    )
    write(tmp_path, "p.csv", "y_true,y_pred\na,a\nb,c\nc,c\nd,d\n")
    study, view = reopen(path)
    assert [note.message for note in study.changes] == [
        '"p.csv" has changed since the workspace was saved.',
        "Accuracy was 0.6667 when saved, and is 0.7500.",
    ]
    assert view.selection == Cell("b", "c")


def test_locating_one_input_finds_those_that_moved_with_it(tmp_path):
    study, path = save(tmp_path, write_pets(tmp_path / "old"))
    new, request = (tmp_path / "old").rename(tmp_path / "new"), Request.of([path]).unpacked()
    with pytest.raises(MovedError, match=r"needs found\.json") as lost:
        open_request(request)
    assert study_json(open_request(request.relocated(lost.value.path, new / "found.json")).study) == study_json(study)


def test_lost_photos_cost_no_numbers(tmp_path):
    study, path = save(tmp_path, [*write_pets(tmp_path), tmp_path / "images"], images=tmp_path / "images")
    shutil.rmtree(tmp_path / "images")
    assert reopen(path)[0].result.metrics == study.result.metrics


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version": 3', '"version": 4', "newer release"),
        ('"version": 3', '"version": "one"', "damaged"),
        ("evaluation-workbench", "other", "no workspace"),
        ('"./p.csv"', "7", "damaged"),
        ('"iou": 0.5', '"iou": 5', "--iou"),
        ('"threshold": 0.25', '"threshold": NaN', "finite"),
        ("}", "", "damaged"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, old, new, words):
    _, path = save(tmp_path, [write(tmp_path, "p.csv", SCORED)], threshold=0.25)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=words):
        reopen(path)


def test_the_commands_take_it_and_options_overrule_it(workbench, tmp_path):
    study, path = save(tmp_path, write_pets(tmp_path), iou=0.75, choose="f1")

    def printed(*options):
        return json.loads(workbench("evaluate", path, "--json", *options)[1])

    assert printed() == study_json(study)
    overruled = printed("--iou", 0.5, "--threshold", 0.2)
    assert [overruled["runs"][0]["metrics"][key] for key in ("iou", "threshold", "tp")] == [0.5, 0.2, 2]
    assert "result-changed" not in str(overruled)


@pytest.mark.parametrize("was_named", [True, False])
def test_a_new_truth_replaces_that_of_a_table(workbench, tmp_path, was_named):
    predictions = write(tmp_path, "p.csv", "id,y_pred\na,1\nb,0\nc,1\n")
    old = write(tmp_path, "truth.csv", "id,y_true\na,0\nb,0\nc,1\n")
    new = write(tmp_path, "new.csv", "id,y_true\na,1\nb,0\nc,1\n")
    _, path = save(tmp_path, [predictions], truth=old) if was_named else save(tmp_path, [old, predictions])
    if was_named:
        old.unlink()
    expected = workbench("evaluate", predictions, "--truth", new, "--json")
    assert workbench("evaluate", path, "--truth", new, "--json") == expected


@pytest.mark.parametrize("was_named", [True, False])
def test_a_new_truth_replaces_that_of_two_detectors(workbench, tmp_path, was_named):
    found, old = write_pets(tmp_path)
    models = [found, shutil.copy(found, tmp_path / "other.json")]
    new = write(tmp_path, "new.json", coco_truth(PETS[:-2], ("cat", "dog")))
    _, path = save(tmp_path, models, truth=old) if was_named else save(tmp_path, [old, *models])
    expected = workbench("evaluate", *models, "--truth", new, "--json")
    assert workbench("evaluate", path, "--truth", new, "--json") == expected


def test_an_option_for_one_file_leaves_those_of_the_others(tmp_path):
    first, second = (write(tmp_path, name, SCORED) for name in ("a.csv", "b.csv"))
    _, path = save(tmp_path, [first, second], file_options=(FileOptions(first, encoding="cp1252"),))
    options = request_for([path], {"scores": f"{second}:raw"}).unpacked().state.imports
    assert (options.for_file(first).encoding, options.for_file(second).scores) == ("cp1252", "raw")


@pytest.mark.parametrize("prefix", ["", "{}:"])
@pytest.mark.parametrize("saved_for_one_file", [True, False])
def test_a_stated_column_overrules_the_saved_one(tmp_path, prefix, saved_for_one_file):
    table = write(tmp_path, "p.csv", "y_true,a,b\n1,0.9,0.1\n0,0.2,0.8\n")
    columns = ((Role.SCORE, "a"),)
    options = {"file_options": (FileOptions(table, columns=columns),)} if saved_for_one_file else {"columns": columns}
    _, path = save(tmp_path, [table], **options)
    study = open_request(request_for([path], {"column": [f"{prefix.format(table)}score=b"]})).study
    assert study.result.metrics["roc_auc"] == 0
