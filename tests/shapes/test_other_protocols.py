"""The protocols of Ultralytics and LVIS, and the waterfall between any two protocols."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from tests.files import PET_DETECTIONS, coco_results, coco_truth, evaluate_files, note_codes, write, write_pets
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
from workbench.workspace.opening import open_study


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
    ap = {name: evaluate_files(paths, protocol=name).metrics["ap"] for name in study.result.protocol_choices}
    for start, end in permutations(ap, 2):
        table = pd.DataFrame(describe_figure(study, "protocols", View(from_protocol=start, to_protocol=end)).table)
        steps = table[table.section == "Rule by rule"]
        assert table.ap[: len(ap)].tolist() == pytest.approx(list(ap.values()))
        assert (steps.ap.iloc[0], ap[start] + steps.change.sum()) == pytest.approx((ap[start], ap[end]), abs=1e-12)


def test_saving_above_a_confidence_is_scored_as_such_a_file_would_be(tmp_path):
    detections = [*PET_DETECTIONS, (2, 1, [60, 50, 20, 20], 0.1)]
    table = describe_figure(open_study(write_pets(tmp_path, detections=detections)), "protocols", View()).table
    cut = evaluate_files(write_pets(tmp_path / "cut", detections=PET_DETECTIONS)).metrics["ap"]
    assert table["ap"][table["step"].index("COCO, from confidence 0.25 up")] == pytest.approx(cut)
    assert cut < table["ap"][0]
