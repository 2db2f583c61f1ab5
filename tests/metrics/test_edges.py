import numpy as np
import pytest

from workbench.metrics.calibration import CalibrationData
from workbench.metrics.confusion import binary_metrics
from workbench.metrics.detection.average_precision import precision_on_grid
from workbench.metrics.regression import normal_quantiles, point_density, regression_metrics, trend
from workbench.metrics.scores import CURVE_POINTS, SortedScores, cut_that_reproduces


def ranked(positives, negatives):
    return SortedScores(np.sort(np.array(positives, float)), np.sort(np.array(negatives, float)))


def test_a_thinned_curve_keeps_its_area():
    rng = np.random.default_rng(0)
    scores = ranked(rng.normal(2, 1, 3_000), rng.normal(0, 1, 200_000))
    curve = scores.curve
    assert len(curve.threshold) <= 1.1 * CURVE_POINTS
    assert np.trapezoid(curve.recall, curve.false_positive_rate) == pytest.approx(scores.roc_auc, abs=1e-3)
    assert np.diff(curve.recall, prepend=0) @ curve.precision == pytest.approx(scores.average_precision, abs=2e-3)


def test_of_equal_f1_the_highest_threshold_wins():
    assert ranked([0.9, 0.2], [0.5, 0.4]).best_f1_threshold == 0.9


def test_a_place_on_a_curve_gives_a_score_in_the_data():
    scores = ranked([0.9, 0.7, 0.3], [0.6, 0.4, 0.2, 0.1])
    assert [scores.threshold_for_false_positive_rate(rate) for rate in (-1, 0.25, 0.5, 1)] == [
        0.7,
        0.6,
        0.3,
        0.1,
    ]
    assert [scores.threshold_for_recall(recall) for recall in (0, 0.6, 2)] == [0.9, 0.7, 0.3]


@pytest.mark.parametrize(
    ("labels", "cut"), [([0, 0, 1, 1], 0.5), ([0, 1, 1, 1], 0.3), ([1, 0, 1, 1], None), ([1, 1, 1, 1], 0.1)]
)
def test_the_cut_that_reproduces_labels(labels, cut):
    assert cut_that_reproduces(np.array(labels, bool), np.array([0.1, 0.3, 0.6, 0.8]), 0.5) == cut


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_a_probability_on_an_edge_falls_in_the_lower_bin(kind):
    error = CalibrationData("", np.array([True, False]), np.array([0.3, 0.35], dtype=kind), None).reliability(10).error
    assert error == pytest.approx((0.7 + 0.35) / 2)


def test_counts_past_64_bits_do_not_overflow():
    assert binary_metrics(np.array([[9, 1], [1, 9]]) * 10**7)["mcc"] == pytest.approx(0.8)


def test_seven_of_ten_found_reaches_seventy_grid_points():
    assert precision_on_grid(np.zeros(7, int), np.arange(1, 8), np.array([10])).sum() == 70


def test_absurd_regression_values_are_undefined():
    assert regression_metrics(np.array([0.0, 1.0]), np.ones(2))["mape"] is None
    assert regression_metrics(np.full(3, 0.1), np.ones(3))["r2"] is None


def test_summaries_of_many_points_keep_the_outlier():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 100_000))
    y[0] = 50
    density = point_density(x, y)
    assert 50 in density.lone_y
    assert density.counts.sum() + len(density.lone_x) == len(x)
    assert normal_quantiles(np.sort(y))[1][-1] == 50


def test_the_trend_follows_the_median():
    x = np.linspace(0, 10, 3000)
    line = trend(x, 2 * x + np.tile([-1, 0, 1], 1000))
    assert line.median == pytest.approx(2 * line.x, abs=0.05)
    assert (line.high - line.low).min() > 1.9
    assert trend(np.ones(3000), x) is None
