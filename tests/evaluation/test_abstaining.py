import itertools

import numpy as np
import pandas as pd
import pytest

from tests.evaluation.studies import describe, open_frames
from workbench.evaluation.selection import LeastConfident
from workbench.metrics.abstaining import area_under_risk_coverage
from workbench.metrics.scores import SortedScores


def by_definition(is_wrong):
    return np.mean(np.cumsum(is_wrong) / np.arange(1, len(is_wrong) + 1))


@pytest.mark.parametrize("rows", [1, 5, 29, 31, 5000])
def test_the_area_is_the_mean_error_rate_of_the_most_confident(rows):
    rng = np.random.default_rng(rows)
    confidence, is_wrong = rng.random(rows), rng.random(rows) < 0.4
    area = area_under_risk_coverage(SortedScores.of(is_wrong, confidence))
    assert area == pytest.approx(by_definition(is_wrong[np.argsort(-confidence)]), abs=1e-10)


def test_ties_count_as_in_every_order():
    confidence, is_wrong = np.array([0.9, 0.7, 0.7, 0.7, 0.5, 0.5]), np.array([0, 1, 0, 1, 0, 1], dtype=bool)
    orders = [list(each) for each in itertools.permutations(range(6)) if (np.diff(confidence[list(each)]) <= 0).all()]
    expected = np.mean([by_definition(is_wrong[order]) for order in orders])
    assert area_under_risk_coverage(SortedScores.of(is_wrong, confidence)) == pytest.approx(expected, abs=1e-12)


def test_the_cut_selects_the_rows_nearest_to_the_threshold(tmp_path):
    frame = pd.DataFrame({"y_true": [1, 0, 1, 0, 0], "y_score": [0.95, 0.55, 0.4, 0.11, 0.01]})
    study = open_frames(tmp_path, frame)
    assert study.result.metrics["aurc"] == pytest.approx(by_definition([0, 0, 0, 1, 1]))
    assert study.result.items.selected(LeastConfident(0.4)).tolist() == [False, True, True, False, False]
    caption = describe(study, "risk-coverage", abstain=0.4).caption
    assert caption == "Send the least confident 40% to a person; the rest is 100% right"
    moved = open_frames(tmp_path, frame, threshold=0.1).result
    assert moved.items.selected(LeastConfident(0.2)).tolist() == [False, False, False, True, False]
