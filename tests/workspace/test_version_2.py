import json
import shutil
from pathlib import Path

import pytest

from tests.workspace.test_workspace_files import assert_holds_all_of
from workbench.evaluation.selection import RandomSample, Suspects
from workbench.workspace.file import read_workspace
from workbench.workspace.migrations import migrated
from workbench.workspace.opening import open_request
from workbench.workspace.request import Request
from workbench.workspace.saving import save_workspace

# Never change these files: they stand for what users have saved.
VERSION_2 = Path(__file__).parents[1] / "saved" / "version-2"


def test_a_table_workspace_opens_with_its_corrections_and_its_merge():
    opened = open_request(Request.of([VERSION_2 / "table.workbench"]))
    study, view = opened.study, opened.state.view
    assert (study.changes, study.truth_words) == ((), "With 2 corrections to the truth · Merged: pet = cat + dog")
    assert (study.result.metrics["accuracy"], study.original.result.metrics["accuracy"]) == (4 / 5, 3 / 6)
    assert (study.settings.corrections[0].comment, study.corrected_runs.unfit) == (
        "it barks",
        {3: "no row has that id"},
    )
    assert (view.name, view.selection, view.hides_reviewed) == ("review", Suspects(), True)


def test_a_box_workspace_opens_with_its_corrections_and_its_merge():
    opened = open_request(Request.of([VERSION_2 / "boxes.workbench"]))
    study = opened.study
    assert (study.changes, study.truth_words) == ((), "With 6 corrections to the truth · Merged: pet = cat + dog")
    assert (study.result.metrics["ap"], opened.state.view.selection) == (pytest.approx(1), RandomSample())
    assert study.result.run.dataset.truths.crowd.tolist() == [True, False, False, True, False]
    assert study.original.result.metrics["ap"] < 0.7


@pytest.mark.parametrize("name", ["table.workbench", "boxes.workbench"])
def test_it_is_saved_again_with_every_key_and_value(tmp_path, name):
    folder = shutil.copytree(VERSION_2, tmp_path / "copy")
    opened, layouts = open_request(Request.of([folder / name])), read_workspace(folder / name).provenance.layouts
    save_workspace(opened.state, opened.study, folder / "again.workbench", layouts=layouts)
    old, new = (json.loads((folder / each).read_text()) for each in (name, "again.workbench"))
    assert (old.pop("version"), new["version"]) == (2, 3)
    assert_holds_all_of(new, migrated(old, 2))
    assert layouts == {"review": b"docks"}
