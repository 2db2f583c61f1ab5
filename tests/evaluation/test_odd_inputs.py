"""The whole document and its printing, on the least that each task can be given."""

import json

import pytest

from tests.files import PET_DETECTIONS, PETS, open_study, study_of, write_pets
from workbench.cli.terminal import print_document
from workbench.core.options import Task
from workbench.export.json_output import study_json

WEIGHTED = "y_true,y_score,sample_weight"
LABELS = "true_a,true_b,prob_a,prob_b"
RANKED = "query,item,relevance,score"
TABLES = {
    "one row": (Task.BINARY, "y_true,y_score 1,0.8"),
    "one class": (Task.BINARY, "y_true,y_score 0,0.8 0,0.1 0,0.3"),
    "all ties": (Task.BINARY, "y_true,y_score 0,0.5 1,0.5 0,0.5 1,0.5"),
    "a class of no weight": (Task.BINARY, f"{WEIGHTED} 1,0.8,0 0,0.3,1 1,0.2,0 0,0.6,2"),
    "one row of weight": (Task.BINARY, f"{WEIGHTED} 1,0.8,0.1 0,0.3,0 1,0.2,0"),
    "one row of three classes": (Task.MULTICLASS, "y_true,prob_a,prob_b,prob_c a,0.2,0.5,0.3"),
    "a row a class": (Task.MULTICLASS, "y_true,prob_a,prob_b,prob_c,sample_weight a,.2,.5,.3,1 b,.2,.5,.3,0 c,0,0,1,2"),
    "no label is true": (Task.MULTILABEL, f"{LABELS} 0,0,0.1,0.2 0,0,0.3,0.1"),
    "every label is true": (Task.MULTILABEL, f"{LABELS},sample_weight 1,1,0.9,0.2,0.1 1,1,0.9,0.2,0"),
    "one quantity": (Task.REGRESSION, "y_true,y_pred 1.5,2.5"),
    "zeros": (Task.REGRESSION, "y_true,y_pred 0,0 0,0 0,0"),
    "extremes": (Task.REGRESSION, "y_true,y_pred,sample_weight 1e-300,1e99,1 1e99,-1e99,1e20 0,5,0 3,1,1"),
    "one query": (Task.RANKING, f"{RANKED} q,a,1,0.5 q,b,0,0.5"),
    "nothing relevant": (Task.RANKING, f"{RANKED} q,a,0,0.5 q,b,0,0.4 r,a,0,0.1"),
}


def assert_sound(study, by, capsys):
    content = json.loads(json.dumps(study_json(study, by=by, tested=True), allow_nan=False))
    for run in content["runs"]:
        for key, (low, high) in run["intervals"].items():
            assert low - 1e-12 <= run["metrics"][key] <= high + 1e-12
    print_document(study, content)
    printed = capsys.readouterr().out
    assert all(note["message"] in printed for note in content["notes"])
    return printed


@pytest.mark.parametrize("name", TABLES)
def test_tables_as_two_models_on_two_splits(name, tmp_path, capsys):
    task, (header, *rows) = TABLES[name][0], TABLES[name][1].split()
    runs = [f"{model},{split}" for model in ("old", "new") for split in ("train", "test")]
    lines = [f"{row},{run},s{place % 2}" for run in runs for place, row in enumerate(rows)]
    study = study_of(tmp_path, "\n".join([f"{header},model,split,shop", *lines]), task=task)
    assert len(study.results) == 4
    printed = assert_sound(study, "shop", capsys)
    assert "Gap from train" in printed


def test_models_that_share_only_rows_of_no_weight(tmp_path, capsys):
    text = f"id,model,{WEIGHTED}\n1,old,1,0.8,0\n2,old,0,0.3,1\n1,new,1,0.7,0\n3,new,0,0.3,1\n"
    assert "cannot be paired" in assert_sound(study_of(tmp_path, text), None, capsys)


@pytest.mark.parametrize("protocol", ["coco", "voc"])
@pytest.mark.parametrize(
    ("truths", "detections"),
    [(PETS, []), ([], PET_DETECTIONS), (PETS[4:], PET_DETECTIONS), (PETS[:1], PET_DETECTIONS[4:])],
    ids=["no detections", "no objects", "only a crowd", "no hit"],
)
def test_boxes(truths, detections, protocol, tmp_path, capsys):
    found, truth = write_pets(tmp_path, photos=None, truths=truths, detections=detections)
    other, _ = write_pets(tmp_path / "other", photos=None)
    assert_sound(open_study([found, other], truth=truth, protocol=protocol), "size", capsys)
