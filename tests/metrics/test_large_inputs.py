"""Past the sizes at which work is cut into pieces for threads."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import calibration, metrics

from tests.files import evaluate_text
from workbench.core.detection import Detections, Truths
from workbench.core.geometry import Rectangles
from workbench.metrics.detection.candidates import CandidatePairs
from workbench.metrics.detection.coco import coco_scores
from workbench.metrics.detection.error_types import ap_gains, diagnose
from workbench.metrics.detection.matching import match
from workbench.utils.arrays import stable_order


@given(st.lists(st.tuples(st.sampled_from([-np.inf, -1.5, -0.0, 0.0, 2.5, np.nan]), st.integers(0, 3))))
def test_stable_order_is_lexsort(pairs):
    first, second = np.array([a for a, _ in pairs], float), np.array([b for _, b in pairs], int)
    assert stable_order(first, second).tolist() == np.lexsort((second, first)).tolist()


def test_a_long_table_agrees_with_scikit_learn(tmp_path):
    random = np.random.default_rng(0)
    score = random.random(600_000).round(6)
    truth = (random.random(len(score)) < score**2).astype(int)
    result = evaluate_text(tmp_path, "y_true,y_score\n" + "".join(map("{},{}\n".format, truth, score)))
    assert result.metrics["log_loss"] == pytest.approx(metrics.log_loss(truth, score), abs=1e-9)
    assert result.metrics["brier"] == pytest.approx(metrics.brier_score_loss(truth, score), abs=1e-9)
    observed, _ = calibration.calibration_curve(truth, score, n_bins=10)
    assert result.calibration.reliability().observed == pytest.approx(observed, abs=1e-4)


def test_threads_and_pieces_change_no_detection_metric(monkeypatch):
    random = np.random.default_rng(0)
    image, label, xywh = random.integers(20, size=300), random.integers(3, size=300), random.uniform(5, 150, (300, 4))
    truths = Truths(
        image, label, Rectangles(xywh), xywh[:, 2] * xywh[:, 3], random.random(300) < 0.05, np.zeros(300, bool)
    )
    of = random.integers(300, size=900)
    moved = Rectangles(abs(random.normal(xywh[of], 9)))
    found = Detections(image[of], label[of] ^ (of % 7 == 0), moved, random.random(900))

    def numbers():
        candidates = CandidatePairs.of(truths, found, 4)
        matching = match(candidates, 0.5)
        return coco_scores(candidates).values, ap_gains(candidates, matching, diagnose(candidates, matching))

    in_one_piece = numbers()
    monkeypatch.setattr("workbench.utils.parallel._WORTH_THREADS", 0)
    monkeypatch.setattr("workbench.metrics.detection.overlaps._CHUNK", 64)
    assert in_one_piece[0]["ap"] > 0.05
    np.testing.assert_equal(numbers(), in_one_piece)
