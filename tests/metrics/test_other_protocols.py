"""The protocols of Ultralytics and LVIS, and the waterfall between any two protocols."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from tests.files import (
    PET_DETECTIONS,
    coco_results,
    coco_truth,
    evaluate_files,
    note_codes,
    open_study,
    write,
    write_pets,
)
from tests.metrics.random_shapes import data_set, study_of_coco
from tests.strategies import boxes, generators
from workbench.core.errors import InputError
from workbench.core.remedies import OptionValue
from workbench.evaluation.option_labels import offer_in
from workbench.export.figures import describe_figure
from workbench.figures.view import View
from workbench.metrics.detection.average_precision import matching_ap
from workbench.metrics.detection.candidates import CandidatePairs
from workbench.metrics.detection.matching import match
from workbench.metrics.detection.protocol_steps import steps_between
from workbench.metrics.detection.protocols import PROTOCOLS, ULTRALYTICS


def trapezoid_ap(is_hit, objects):
    """The definition, step by step: a curve with three added points, its envelope, and 101 linear readings of that."""
    hits = np.cumsum(is_hit)
    recall = np.r_[0, hits / objects, hits[-1] / objects, 1]
    precision = np.r_[1, hits / np.arange(1, len(hits) + 1), 0, 0]
    along = np.linspace(0, 1, 101)
    return np.trapezoid(np.interp(along, recall, np.maximum.accumulate(precision[::-1])[::-1]), along)


@given(generators)
def test_ultralytics_ap_is_its_definition(rng):
    candidates = CandidatePairs.of(*boxes(rng), 3, ULTRALYTICS)
    matching = match(candidates, 0.5)
    for label, ap in enumerate(matching_ap(candidates, matching)):
        is_hit = matching.tp[(candidates.detections.label == label) & ~candidates.over_limit]
        if len(is_hit) and candidates.support[label]:
            assert ap == pytest.approx(trapezoid_ap(is_hit, candidates.support[label]), abs=1e-12)


PLACE = {"image_id": 1, "category_id": 1}


def similarity(folder, found, true, **options):
    result = study_of_coco(folder, [PLACE | found | {"score": 1}], data_set([PLACE | true]), **options).result
    return float(result.items.boxes.iou(np.array([0]))[0])


def test_ultralytics_compares_rotated_boxes_as_normal_distributions(tmp_path):
    def density(centre, width, height, angle):
        x, y = np.meshgrid(*(np.arange(-100, 250, 0.5) - at for at in centre))
        along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
        heights = np.exp(-6 * (along / width) ** 2 - 6 * (across / height) ** 2)
        return heights / heights.sum()

    bhattacharyya = np.sqrt(density((70, 60), 80, 20, 0.5) * density((74, 61), 70, 24, 0.6)).sum()
    true, found = {"rbox": [70, 60, 80, 20, 0.5]}, {"rbox": [74, 61, 70, 24, 0.6]}
    prob_iou = similarity(tmp_path, found, true, protocol="ultralytics")
    assert prob_iou == pytest.approx(1 - np.sqrt(1 - bhattacharyya), abs=1e-6)
    assert prob_iou > similarity(tmp_path, found, true) + 0.1


def test_ultralytics_takes_a_poses_scale_from_its_box_and_not_from_its_area(tmp_path):
    true = {"bbox": [20, 20, 80, 50], "area": 900, "keypoints": [30, 30, 2, 60, 40, 2, 0, 0, 0]}
    found = {"keypoints": [38, 30, 1, 60, 40, 1, 5, 5, 1]}
    for protocol, scale in (("coco", 900), ("ultralytics", 0.53 * 80 * 50)):
        oks = similarity(tmp_path, found, true, protocol=protocol, sigmas=(0.2,) * 3)
        assert oks == pytest.approx((1 + np.exp(-64 / (8 * 0.2**2 * scale))) / 2)


def test_ultralytics_misses_a_pose_without_points_that_coco_ignores(tmp_path):
    pose = PLACE | {"bbox": [20, 20, 80, 50], "keypoints": [30, 30, 2, 60, 40, 2]}
    truth = data_set([pose, pose | {"image_id": 2, "keypoints": [0] * 6, "num_keypoints": 0}])
    found = [PLACE | {"score": 1, "keypoints": pose["keypoints"]}]
    results = (study_of_coco(tmp_path, found, truth, protocol=name).result for name in ("coco", "ultralytics"))
    assert [result.metrics["fn"] for result in results] == [0, 1]


def test_ultralytics_counts_a_repeated_label_once(tmp_path):
    paths = write_pets(tmp_path, truths=[(1, 1, [10, 10, 40, 40])] * 2, detections=PET_DETECTIONS[:1])
    coco, ultralytics = (evaluate_files(paths, protocol=name) for name in ("coco", "ultralytics"))
    assert (coco.metrics["fn"], ultralytics.metrics["fn"], "repeats-dropped" in note_codes(ultralytics)) == (1, 0, True)


def test_ultralytics_keeps_as_many_detections_as_the_fullest_image_has_objects(tmp_path):
    truths = [(1, 1, [5 * (n % 40), 5 * (n // 40), 4, 4]) for n in range(320)]
    paths = write_pets(tmp_path, truths=truths, detections=[(*truth, 0.9) for truth in truths])
    assert evaluate_files(paths, protocol="ultralytics").metrics["fn"] == 0
    assert evaluate_files(paths, protocol="ultralytics", max_detections=300).metrics["fn"] == 20


def test_ultralytics_counts_a_detection_on_a_crowd_as_false(tmp_path):
    coco, ultralytics = (
        evaluate_files(write_pets(tmp_path), protocol=name, threshold=0) for name in ("coco", "ultralytics")
    )
    assert ultralytics.metrics["fp"] == coco.metrics["fp"] + 1


def lvis_files(folder):
    """Every image has a detection of both classes. Only the cat of image 1 is right, and it scores lowest."""
    truth = coco_truth([(1, 1, [0, 0, 9, 9]), (2, 2, [50, 50, 9, 9])])
    for image, negative, not_exhaustive in zip(truth["images"], ([], [], [1]), ([], [2], []), strict=True):
        image |= {"neg_category_ids": negative, "not_exhaustive_category_ids": not_exhaustive}
    for category, frequency in zip(truth["categories"], "rf", strict=True):
        category["frequency"] = frequency
    found = [(image, label, [0, 0, 9, 9], 0.2 * image) for image in (1, 2, 3) for label in (1, 2)]
    return [write(folder, "found.json", coco_results(found)), write(folder, "truth.json", truth)]


def test_lvis_counts_a_detection_only_where_its_class_was_checked(tmp_path):
    plain, lvis = (evaluate_files(lvis_files(tmp_path), protocol=name, threshold=0) for name in ("coco", "lvis"))
    assert OptionValue("protocol", "lvis") in [offer_in(note.remedies) for note in plain.notes]
    assert "unused-input" not in note_codes(lvis)
    assert [lvis.metrics[key] for key in ("fp", "ap_rare", "ap_common", "ap_frequent")] == [1, 0.5, None, 0]


def test_lvis_is_refused_without_its_fields(tmp_path):
    with pytest.raises(InputError, match="neg_category_ids"):
        evaluate_files(write_pets(tmp_path), protocol="lvis")


@pytest.mark.parametrize(("start", "end"), list(permutations(PROTOCOLS.values(), 2)))
def test_the_steps_change_every_rule_that_moves_ap(start, end):
    *_, last = steps_between(start, end)
    assert replace(last.protocol, name=end.name, title=end.title, has_size_bands=end.has_size_bands) == end


def test_the_waterfall_runs_between_the_numbers_that_each_protocol_gives(tmp_path):
    paths = write_pets(tmp_path)
    study = open_study(paths)
    ap = {name: evaluate_files(paths, protocol=name).metrics["ap"] for name in study.result.objects.protocol_choices}
    for start, end in permutations(ap, 2):
        table = pd.DataFrame(
            describe_figure(study, "protocols", View().with_values(from_protocol=start, to_protocol=end)).table
        )
        steps = table[table.section == "Rule by rule"]
        assert table.ap[: len(ap)].tolist() == pytest.approx(list(ap.values()))
        assert (steps.ap.iloc[0], ap[start] + steps.change.sum()) == pytest.approx((ap[start], ap[end]), abs=1e-12)


def test_saving_above_a_confidence_is_scored_as_such_a_file_would_be(tmp_path):
    detections = [*PET_DETECTIONS, (2, 1, [60, 50, 20, 20], 0.1)]
    table = describe_figure(open_study(write_pets(tmp_path, detections=detections)), "protocols", View()).table
    cut = evaluate_files(write_pets(tmp_path / "cut", detections=PET_DETECTIONS)).metrics["ap"]
    assert table["ap"][table["step"].index("COCO, from confidence 0.25 up")] == pytest.approx(cut)
    assert cut < table["ap"][0]
