import numpy as np
import pytest
from hypothesis import given
from pytest import approx  # noqa: PT013
from scipy import stats
from sklearn.calibration import calibration_curve
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint

from tests.strategies import binary_rows, generators
from workbench.metrics.calibration import CalibrationData
from workbench.metrics.intervals import (
    auc_influence,
    mcnemar_p_value,
    normal_interval,
    normal_p_value,
    paired_rate_interval,
    student_test,
    wilson,
)
from workbench.metrics.scores import SortedScores
from workbench.metrics.shift import label_distance, numeric_distance


@pytest.mark.parametrize("trials", [1, 7, 100, 10**6])
def test_wilson_against_statsmodels(trials):
    hits = np.linspace(0, trials, 9).round()
    assert np.array(wilson(hits, trials)) == approx(np.array(proportion_confint(hits, trials, method="wilson")))


@pytest.mark.parametrize(("fixed", "broken"), [(0, 0), (0, 6), (4, 4), (12, 3), (5000, 5200)])
def test_mcnemar_against_statsmodels(fixed, broken):
    assert mcnemar_p_value(fixed, broken) == approx(mcnemar([[9, fixed], [broken, 9]], exact=True).pvalue, rel=1e-9)


@pytest.mark.parametrize(("gain", "loss"), [(0.002, 0), (0.02, 0.005), (0.1, 0.1), (0.3, 0.05)])
def test_the_paired_interval_of_a_rate_holds_however_few_rows_change(gain, loss):
    draws = np.random.default_rng(0).multinomial(100, [gain, loss, 1 - gain - loss], 2000)
    low, high = np.array([paired_rate_interval(fixed, broken, 100) for fixed, broken, _ in draws]).T
    assert np.mean((low <= gain - loss) & (gain - loss <= high)) > 0.935
    assert (high - low).mean() < 2 * 1.96 * np.sqrt((gain + loss) / 100) + 0.05


def delong(truth, *scores):
    """The AUCs and their covariance, from every pair of a positive and a negative."""
    wins = np.array([(1 + np.sign(score[truth, None] - score[~truth])) / 2 for score in scores])
    return wins.mean(axis=(1, 2)), np.cov(wins.mean(axis=2)) / truth.sum() + np.cov(wins.mean(axis=1)) / (~truth).sum()


@given(generators)
def test_delong_against_every_pair(rng):
    truth, first = (np.r_[each, each[:2]] for each in binary_rows(rng))
    second = (first + rng.normal(0, 0.5, len(first))).round(1)
    (before, after), covariance = delong(truth, first, second)
    influence = auc_influence(truth, first)
    half = stats.norm.ppf(0.975) * np.sqrt(covariance[0, 0])
    assert normal_interval(before, influence) == approx((before - half, before + half))
    if (variance := [-1, 1] @ covariance @ [-1, 1]) > 1e-12:
        expected = 2 * stats.norm.sf(abs(after - before) / np.sqrt(variance))
        assert normal_p_value(after - before, auc_influence(truth, second) - influence) == approx(expected)


def test_a_weighted_row_s_influence_is_the_auc_s_slope_in_its_weight():
    rng = np.random.default_rng(0)
    truth, score, weight = np.arange(30) % 2 == 0, rng.random(30).round(1), rng.exponential(size=30)
    nudged = [SortedScores.of(truth, score, weight * (1 + 1e-6 * row)).roc_auc for row in np.eye(30)]
    slopes = (np.array(nudged) - SortedScores.of(truth, score, weight).roc_auc) / 1e-6
    assert auc_influence(truth, score, weight) == approx(slopes * np.sqrt(15 / 14), abs=1e-6)


@pytest.mark.parametrize("quantiles", [False, True])
def test_reliability_against_scikit_learn(quantiles):
    rng = np.random.default_rng(0)
    probability = rng.beta(1, 2, 500)
    outcome = rng.random(500) < probability
    bins = CalibrationData("", outcome, probability, None).reliability(5, quantiles=quantiles)
    observed, stated = calibration_curve(
        outcome, probability, n_bins=5, strategy="quantile" if quantiles else "uniform"
    )
    assert np.r_[bins.observed, bins.stated] == approx(np.r_[observed, stated])


def test_a_bin_whose_weight_lies_on_few_rows_has_their_interval():
    outcome, probability = np.arange(100) % 2 == 0, np.full(100, 0.5)
    weighted = CalibrationData("", outcome, probability, 7.0 * (np.arange(100) < 10)).reliability(1)
    assert np.ravel(weighted.interval) == approx(proportion_confint(5, 10, method="wilson"))


@given(generators)
def test_distances_against_scipy(rng):
    first, second = rng.integers(0, 5, 300).astype(float), rng.integers(rng.integers(2), 5, 200).astype(float)
    assert numeric_distance(first, second).size == approx(stats.ks_2samp(first, second, method="asymp").statistic)
    table = [np.bincount(each.astype(int), minlength=5) for each in (first, second)]
    assert label_distance(first, second).p_value == approx(stats.chi2_contingency(table).pvalue)


@pytest.mark.parametrize("groups", [2, 7, 100])
def test_student_s_test_against_scipy(groups):
    changes = np.random.default_rng(0).normal(0.3, 1, groups)
    interval, p_value = student_test(changes.mean(), changes.std() / np.sqrt(groups), groups)
    expected = stats.ttest_1samp(changes, 0)
    assert (*interval, p_value) == pytest.approx((*expected.confidence_interval(), expected.pvalue))
