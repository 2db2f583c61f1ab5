"""Any sequence of verdicts gives the numbers of the exported truth, and withdrawing them gives the original's."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from tests.evaluation.reviews import (
    CLASSES,
    assert_trainable,
    csv_text,
    files_in,
    hand_back,
    table_text,
    with_corrections,
)
from tests.files import coco_truth, open_study, study_of, write
from workbench.core.corrections import Action, corrections_json, read_corrections
from workbench.core.geometry import Shape
from workbench.core.options import ClassIds
from workbench.evaluation.results.review import Verdict
from workbench.evaluation.threshold_edits import set_threshold

IMAGES = 5
ON_THE_TRUTH = {
    "binary": "y_true == 1",
    "named classes": "y_true == spam",
    "multiclass": "y_true != dog",
    "multilabel": "true_dog == 1",
    "regression": "y_true > 30",
    "with totals": "y_true > 30",
}


def pick(rng, choices):
    choices = list(choices)
    return choices[rng.integers(len(choices))]


def assert_withdrawn_and_replayed(folder, original, reviewed):
    corrections = reviewed.settings.corrections
    assert read_corrections(write(folder, "c.json", corrections_json(corrections))) == corrections
    assert with_corrections(reviewed, ()).result.metrics == original
    withdrawn = with_corrections(reviewed, ())
    if reviewed.result.objects:
        # A detector's default confidence is that of its best F1, and the original is scored at the corrected one.
        withdrawn = withdrawn.with_settings(set_threshold(withdrawn, reviewed.result.thresholding.threshold))
    assert reviewed.original.result.metrics == withdrawn.result.metrics


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("task", ON_THE_TRUTH)
def test_verdicts_on_rows(tmp_path, task, seed):
    rng = np.random.default_rng(seed)
    study = study_of(tmp_path, table_text(task, rng))
    original = dict(study.result.metrics)
    for _ in range(20):
        result = study.result
        # The first few rows get one verdict after another.
        row, verdict = int(rng.integers(pick(rng, (3, result.units)))), pick(rng, result.review.verdict_words)
        choices = result.review.label_choices(row)
        label = float(rng.normal(50, 20)) if choices is None else pick(rng, choices.values())
        if correction := result.review.correction(row, verdict, label if verdict is Verdict.RELABEL else None):
            study = with_corrections(study, (*study.settings.corrections, correction))
    hand_back(study, tmp_path / "out.csv")
    hand_back(study, tmp_path / "out.parquet")
    assert not study.corrected_runs.unfit
    assert study.result.metrics != original
    assert open_study([tmp_path / "out.csv"]).result.metrics == pytest.approx(study.result.metrics)
    assert open_study([tmp_path / "out.parquet"]).result.metrics == pytest.approx(study.result.metrics)
    filtered = study.with_settings(replace(study.settings, where=ON_THE_TRUTH[task])).result.metrics
    assert open_study([tmp_path / "out.csv"], where=ON_THE_TRUTH[task]).result.metrics == pytest.approx(filtered)
    assert_withdrawn_and_replayed(tmp_path, original, study)


def write_scene(folder, rng):
    """Boxes come from a small pool, so objects coincide with each other and with detections."""
    pool = [[*rng.integers(0, 40, 2).tolist(), *rng.integers(11, 59, 2).tolist()] for _ in range(3)]
    truths = [(image, int(rng.integers(1, 3)), pick(rng, pool)) for image in range(1, IMAGES + 1) for _ in range(3)]
    found = []
    for image in [*range(1, IMAGES + 1)] * 4:
        x, y, width, height = np.array(pick(rng, pool)) + pick(rng, (0, 0, 1)) * rng.uniform(0, 9, 4)
        found.append((f"{image}.png", pick(rng, CLASSES), x, y, x + width, y + height, rng.uniform(0.5, 1)))
    (folder / "images").mkdir()
    for image in range(1, IMAGES + 1):
        Image.new("L", (200, 100)).save(folder / "images" / f"{image}.png")
    predictions = write(folder, "found.csv", csv_text("filename,class,xmin,ymin,xmax,ymax,score", found))
    return predictions, write(folder, "truth.json", coco_truth(truths, CLASSES[:2], IMAGES))


def objects_of(study):
    dataset = study.result.run.dataset
    truths = dataset.truths
    facts = zip(truths.label, truths.geometry.bounds.tolist(), truths.crowd, strict=True)
    return {
        int(key): (dataset.classes[at], box, crowd) for key, (at, box, crowd) in zip(truths.ids, facts, strict=True)
    }


def with_a_verdict(study, rng, verdicts):
    result, before = study.result, objects_of(study)
    ids = result.items.ids
    added = np.flatnonzero(-1 - ids >= 3 * IMAGES)
    item = int(pick(rng, added) if len(added) and rng.random() < 0.4 else rng.integers(len(ids)))
    verdict = pick(rng, verdicts)
    if ids[item] < 0 and rng.random() < 0.2:
        correction = result.review.redrawn(item, tuple(rng.uniform(5, 45, 4).tolist()))
    else:
        correction = result.review.correction(item, verdict, pick(rng, CLASSES) if verdict is Verdict.RELABEL else None)
    if correction is None or (correction.action is Action.EXCLUDE and result.run.dataset.excluded_images):
        return study
    study = with_corrections(study, (*study.settings.corrections, correction))
    if ids[item] < 0 and correction.action is not Action.EXCLUDE:
        after = objects_of(study)
        assert {key for key in before if before[key] != after.get(key)} <= {-1 - ids[item]}
    assert set(study.corrected_runs.unfit.values()) <= {"the truth has that object already"}
    return study


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("target", ["coco", "yolo", "voc"])
@pytest.mark.parametrize("source", ["coco", "yolo", "voc"])
def test_verdicts_on_boxes(tmp_path, source, target, seed):
    rng = np.random.default_rng([seed, *source.encode(), *target.encode()])
    found, truth = write_scene(tmp_path, rng)

    def opened(path):
        return open_study([found], truth=path, images=tmp_path / "images")

    if source != "coco":
        hand_back(opened(truth), truth := tmp_path / source, source)
    study = opened(truth)
    original = dict(study.result.metrics)
    verdicts = [each for each in Verdict if each is not Verdict.IGNORE or target != "yolo"]
    for _ in range(40):
        study = with_a_verdict(study, rng, [*verdicts, Verdict.ADD, Verdict.ADD])
    out = tmp_path / ("out.json" if target == "coco" else "out")
    hand_back(study, out, target)
    assert study.result.metrics != original
    assert opened(out).result.metrics == pytest.approx(study.result.metrics)
    if target == "yolo":
        assert_trainable(out)
        assert open_study([found], truth=out).result.metrics == pytest.approx(study.result.metrics)
    if source == target == "voc":
        assert not re.search(rb"\d\.\d", b"".join(files_in(out).values()))
    assert_withdrawn_and_replayed(tmp_path, original, study)


def drawn_shapes(rng, box, shape):
    """Returns COCO's fields for a mask or a pose that spans the box."""
    x, y, width, height = box
    across, down = rng.uniform(0.2, 0.8, 2)
    points = np.array([(0, 0), (across, 0), (1, down), (1, 1), (0, 1)]) * (width, height) + (x, y)
    if shape is Shape.MASK:
        return {"segmentation": [points.ravel().tolist()]}
    return {"keypoints": np.c_[points, [2] * 5].ravel().tolist(), "num_keypoints": 5}


def write_shaped_scene(folder, rng, shape):
    truths, found = [], []
    for image in [*range(1, IMAGES + 1)] * 3:
        box = np.r_[rng.uniform(0, 40, 2), rng.uniform(20, 50, 2)]
        more = {"area": 0.7 * box[2] * box[3], "iscrowd": 0, **drawn_shapes(rng, box, shape)}
        truths.append((image, int(rng.integers(1, 3)), box.tolist(), more))
        near = box + rng.uniform(0, pick(rng, (1, 5)), 4) + pick(rng, (0, 0, 90)) * np.array([1, 0, 0, 0])
        place = {"image_id": image, "file_name": f"{image}.png", "category_id": int(rng.integers(1, 3))}
        found.append(place | {"bbox": near.tolist(), "score": rng.uniform(0.5, 1), **drawn_shapes(rng, near, shape)})
    (folder / "images").mkdir()
    for image in range(1, IMAGES + 1):
        Image.new("L", (200, 100)).save(folder / "images" / f"{image}.png")
    return write(folder, "found.json", found), write(folder, "truth.json", coco_truth(truths, CLASSES[:2], IMAGES))


def coco_mask_ap(truth, found):
    reference = COCO(truth)
    results = [result for result in json.loads(found.read_text()) if result["image_id"] in reference.imgs]
    evaluation = COCOeval(reference, reference.loadRes(results), "segm")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    return evaluation.stats[0]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("format", ["coco", "yolo"])
@pytest.mark.parametrize("shape", [Shape.MASK, Shape.KEYPOINTS])
def test_one_export_holds_verdicts_on_boxes_and_on_shapes(tmp_path, shape, format, seed):
    rng = np.random.default_rng([seed, *format.encode()])
    found, truth = write_shaped_scene(tmp_path, rng, shape)
    class_ids = ClassIds.MINUS_ONE if format == "yolo" else None

    def opened(path, scored, corrections=()):
        return open_study([found], truth=path, shape=scored, corrections=corrections, class_ids=class_ids)

    if format == "yolo":
        hand_back(open_study([found], truth=truth, shape=shape), truth := tmp_path / "yolo", "yolo")
    verdicts = [verdict for verdict in Verdict if verdict is not Verdict.IGNORE or format != "yolo"]
    corrections = ()
    for scored in (Shape.BOX, shape) * 2:
        study = opened(truth, scored, corrections)
        for _ in range(12):
            study = with_a_verdict(study, rng, [*verdicts, *(Verdict.ADD, Verdict.PREDICTED_BOX) * 3])
        corrections = study.settings.corrections
    assert {bool(new.shape_fields) for new in corrections if new.action in (Action.ADD, Action.MOVE)} == {False, True}

    studies = {scored: opened(truth, scored, corrections) for scored in (Shape.BOX, shape)}
    for in_view, study in studies.items():
        hand_back(study, out := tmp_path / (f"{in_view}.json" if format == "coco" else in_view))
        # YOLO's polygon is both the mask and the box, and can be exact for only one of them.
        is_exact_for_both = format == "coco" or shape is Shape.KEYPOINTS
        for scored in studies if is_exact_for_both else [in_view]:
            assert opened(out, scored).result.metrics == pytest.approx(studies[scored].result.metrics)
        if format == "yolo":
            assert_trainable(out)
        elif shape is Shape.MASK:
            assert coco_mask_ap(out, found) == pytest.approx(studies[shape].result.metrics["ap"])
