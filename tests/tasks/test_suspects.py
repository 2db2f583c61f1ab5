"""Planted label errors: the suspects find them, and the random sample measures their rate."""

import csv

import numpy as np

from tests.evaluation.reviews import CLASSES, csv_text, with_corrections
from tests.files import coco_results, coco_truth, open_study, study_of, write
from workbench.core.corrections import Action, Correction
from workbench.evaluation.review_notes import label_error_rate
from workbench.evaluation.selection import Suspects
from workbench.evaluation.study_notes import study_notes
from workbench.figures.view import View
from workbench.tasks.detection.details import box_inspection


def proposals(result, count):
    return [result.review.proposal(item) for item in result.review.suspects.items[:count].tolist()]


def test_a_classifiers_first_suspects_are_the_planted_errors(tmp_path):
    rng, rows = np.random.default_rng(0), 400
    truth = rng.integers(3, size=rows)
    odds = np.exp(rng.normal(size=(rows, 3)) + 3 * np.eye(3)[truth])
    given = np.where(np.arange(rows) < 20, (truth + 1) % 3, truth)
    cells = zip(range(rows), np.array(CLASSES)[given], *(odds.T / odds.sum(axis=1)), strict=True)
    result = study_of(tmp_path, csv_text("id,y_true,p_cat,p_dog,p_eel", cells)).result
    assert sum(int(each.id) < 20 and each.label == CLASSES[truth[int(each.id)]] for each in proposals(result, 20)) >= 16


def planted_boxes(folder):
    """Images 1 to 5 lack their object, 6 to 10 have a wrong class, and 11 to 15 a bad box. The model errs too."""
    rng, truths, found = np.random.default_rng(0), [], []
    for image in range(1, 61):
        label, box = int(rng.integers(1, 3)), [10, 10, 60, 60]
        found.append((image, label, (box + rng.normal(0, 1, 4)).tolist(), rng.uniform(0.9, 1)))
        found.append((image, label, [15, 15, 25, 25], rng.uniform(0.8, 1)))  # a part of the object
        found.append((image, label, [120, 10, 50, 50], rng.uniform(0.1, 0.5)))
        if image > 5:
            truths.append((image, 3 - label if image <= 10 else label, [10, 10, 60, 150] if 10 < image <= 15 else box))
    found = [each for each in found if each[0] > 15 or each[2][2] != 25]
    return [write(folder, "found.json", coco_results(found)), write(folder, "t.json", coco_truth(truths, images=60))]


def test_the_first_suspects_among_boxes_are_the_planted_errors(tmp_path):
    found = {(each.image, each.action) for each in proposals(open_study(planted_boxes(tmp_path)).result, 15)}
    actions = [Action.ADD] * 5 + [Action.RELABEL] * 5 + [Action.MOVE] * 5
    assert found == {(f"{image}.png", action) for image, action in enumerate(actions, 1)}


def test_the_file_of_suspects_has_the_promised_columns(workbench, tmp_path):
    workbench("export", *planted_boxes(tmp_path), "--figure", "suspects", "--out", tmp_path / "s.csv")
    rows = list(csv.DictReader((tmp_path / "s.csv").read_text("utf-8-sig").splitlines()))
    assert [rows[0][name] for name in ("action", "x", "y", "width", "height")] == [
        "relabel",
        "10.0",
        "10.0",
        "60.0",
        "60.0",
    ]
    assert rows[0]["image"] in [f"{image}.png" for image in range(6, 11)]
    strengths = [float(row["strength"]) for row in rows]
    assert strengths == sorted(strengths, reverse=True)


def test_the_samples_interval_covers_the_true_rate(tmp_path):
    rng, rows, rate = np.random.default_rng(0), 4000, 0.1
    study = study_of(tmp_path, csv_text("id,y_true,y_score", ((row, row % 2, row / rows) for row in range(rows))))
    sample, covered = study.result.review.random_sample.tolist(), 0
    assert abs(np.mean(sample) / rows - 0.5) < 0.06
    for _ in range(60):
        # The errors come in runs, as those of one careless hour do.
        is_wrong = np.repeat(rng.permutation(rows // 10) < rate * rows / 10, 10)
        verdicts = (Correction(Action.EXCLUDE if is_wrong[row] else Action.CONFIRM, id=row) for row in sample)
        low, high = label_error_rate(study.result, with_corrections(study, verdicts).result).interval
        covered += low <= rate <= high
    assert covered >= 54


def test_verdicts_after_a_gap_in_the_sample_do_not_count(tmp_path):
    study = study_of(tmp_path, csv_text("id,y_true,y_score", ((row, row % 2, row / 50) for row in range(50))))
    first, second, _, fourth = study.result.review.random_sample[:4].tolist()
    verdicts = [Correction(Action.CONFIRM, id=first), *(Correction(Action.EXCLUDE, id=row) for row in (second, fourth))]
    assert "1 of 2 labels needed a correction" in str(study_notes(with_corrections(study, verdicts)))


def test_the_inspector_names_the_object_that_a_proposal_is_about(tmp_path):
    """The weak detection competes for a large object of its own class, but lies exactly on one of another."""
    truths = [(1, 1, [0, 0, 150, 100]), (1, 2, [10, 10, 60, 60])]
    found = [(1, 1, [10, 10, 60, 60], 0.9)]
    study = open_study([write(tmp_path, "f.json", coco_results(found)), write(tmp_path, "t.json", coco_truth(truths))])
    result = study.result
    (item,) = result.review.suspects.items.tolist()
    details = box_inspection(result, View(selection=Suspects(), item=int(result.items.ids[item])), study)
    assert result.review.proposal(item).action is Action.RELABEL
    assert dict(details.facts)["Object"] == f"{result.review.proposal(item).was}, 60 × 60 px"
