from dataclasses import replace

import pytest

from tests.files import PET_DETECTIONS, PETS, coco_results, coco_truth, evaluate_files, note_codes, write, write_pets
from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.reading_errors import IncompleteError
from workbench.workspace.opening import open_request
from workbench.workspace.request import Request


def evaluate(folder, truth, predictions):
    return evaluate_files([write(folder, "found.json", predictions)], truth=write(folder, "truth.json", truth))


@pytest.fixture
def clean(tmp_path):
    return evaluate(tmp_path, coco_truth(PETS), coco_results(PET_DETECTIONS)).metrics


def test_files_come_in_any_order(tmp_path, clean):
    assert evaluate_files(write_pets(tmp_path)[::-1]).metrics == clean


@pytest.mark.parametrize(("given", "missing"), [(0, "the annotations"), (1, "the predictions")])
def test_the_other_half_is_asked_for(given, missing, tmp_path, clean):
    paths = write_pets(tmp_path)
    with pytest.raises(IncompleteError, match=missing) as asked:
        evaluate_files([paths[given]])
    assert open_request(replace(Request.of([paths[1 - given]]), held=asked.value.held)).study.result.metrics == clean


def test_ids_and_numbers_may_be_text(tmp_path, clean):
    predictions = [
        (f"00{image}", str(label), list(map(str, box)), str(score)) for image, label, box, score in PET_DETECTIONS
    ]
    assert evaluate(tmp_path, coco_truth(PETS), coco_results(predictions)).metrics == clean


def test_results_with_their_own_ids_join_by_name(tmp_path, clean):
    boxes = [(4 - image, 3 - label, box, {"score": score}) for image, label, box, score in PET_DETECTIONS]
    predictions = coco_truth(boxes, classes=("dog", "cat"))
    for image in predictions["images"]:
        image["file_name"] = f"{4 - image['id']}.png"
    assert evaluate(tmp_path, coco_truth(PETS), predictions).metrics == clean


def test_annotation_ids_do_not_matter(tmp_path, clean):
    result = evaluate(
        tmp_path, coco_truth([(*box[:3], dict(*box[3:], id=0)) for box in PETS]), coco_results(PET_DETECTIONS)
    )
    assert result.metrics == clean
    assert "annotation-ids" in note_codes(result)


def test_what_does_not_join_is_reported(tmp_path, clean):
    strays = [(9, 1, [0, 0, 5, 5], 0.95), (1, 7, [0, 0, 5, 5], 0.95)]
    result = evaluate(tmp_path, coco_truth(PETS), coco_results(PET_DETECTIONS + strays))
    assert {"rows-skipped", "classes-unknown"} <= note_codes(result)
    assert (result.items.size, result.metrics["ap"], result.metrics["fp"]) == ((6, 1), clean["ap"], clean["fp"] + 1)


def test_no_detections_score_zero(tmp_path):
    metrics = evaluate(tmp_path, coco_truth(PETS), []).metrics
    assert (metrics["ap"], metrics["ap_large"], metrics["fn"]) == (0, None, 4)


@pytest.mark.parametrize(
    ("predictions", "words"),
    [
        ('[{"image_id": 1,\n "categ', "found.json, line 2"),
        ([{"image_id": 1, "category_id": 1, "bbox": [1, 2, 3], "score": 1}], "box 1.*has 3 numbers"),
        (coco_results([(1, 1, [0, 0, 1, 1], 0.5), (1, 1, [0, 0, 1, 1], None)]), 'box 2: "score" is missing'),
        (coco_results([(1, 1, [0, 0, "inf", 1], 0.5)]), "not finite"),
        (coco_results([(77, 1, [0, 0, 1, 1], 0.5)]), "belong together"),
    ],
    ids=range(5),
)
def test_bad_results(predictions, words, tmp_path):
    with pytest.raises(InputError, match=words):
        evaluate(tmp_path, coco_truth(PETS), predictions)


def test_too_many_pairs_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "BOX_PAIRS", 2)
    with pytest.raises(InputError, match="limit is 2"):
        evaluate_files(write_pets(tmp_path))
