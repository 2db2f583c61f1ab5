"""Quick runs of the simulations in false_alarms.py. The bounds allow three standard errors of the trials."""

import math

import numpy as np
import pytest

from tests.simulations.false_alarms import CASES, false_alarms, paired, unpaired
from workbench.metrics.bootstrap import bootstrap, bootstrap_test
from workbench.metrics.intervals import auc_influence, mcnemar_p_value, normal_p_value


def most_alarms(trials):
    return 0.05 + 3 * math.sqrt(0.05 * 0.95 / trials)


@pytest.mark.parametrize(
    ("case", "trials"),
    [
        ("binary, different", 12),
        ("binary, near-identical", 12),
        ("binary, weighted, near-identical", 6),
        ("multiclass, near-identical", 8),
        ("multilabel, near-identical", 8),
        ("regression, near-identical", 12),
        ("ranking, near-identical", 12),
        ("detection, near-identical", 5),
    ],
)
@pytest.mark.slow
def test_equal_models_are_seldom_called_different(case, trials, tmp_path):
    shares = false_alarms(CASES[case], paired, trials, tmp_path)
    assert np.mean(list(shares.values())) <= most_alarms(trials)


@pytest.mark.parametrize("case", ["80 classes, rows, different", "80 classes, patients, different"])
@pytest.mark.slow
def test_equal_models_seldom_differ_on_any_of_many_thin_classes(case, tmp_path):
    shares = false_alarms(CASES[case], paired, 15, tmp_path)
    assert shares["any class"] <= most_alarms(15)
    assert 0 < shares["a class, unadjusted"] <= 0.05


def test_two_samples_of_one_model_show_no_gap_and_no_shift(tmp_path):
    shares = false_alarms(CASES["binary, different"], unpaired, 100, tmp_path, only="roc_auc")
    assert max(shares["roc_auc"], shares["shift"]) <= most_alarms(100)


@pytest.mark.parametrize("differing", [1, 4, 8, 200])
def test_the_bootstrap_test_holds_however_few_rows_differ(differing):
    """Each of the 2,000 trials is one column, so that a single bootstrap serves them all."""
    changes = np.random.default_rng(0).choice([-1.0, 1.0], (differing, 2000))
    changes *= np.random.default_rng(1).exponential(size=changes.shape)
    replicates = bootstrap(lambda times: {"change": times @ changes}, differing, 400)["change"]
    p_values = np.array([bootstrap_test(*each)[1] for each in zip(changes.sum(axis=0), replicates.T, strict=True)])
    assert np.mean(p_values < 0.05) <= most_alarms(2000)
    if differing == 200:
        assert np.mean(p_values < 0.05) > 0.03


@pytest.mark.parametrize("differing", [1, 6, 20, 500])
def test_mcnemar_s_test_holds(differing):
    fixed = np.random.default_rng(0).binomial(differing, 0.5, 2000)
    assert np.mean([mcnemar_p_value(each, differing - each) < 0.05 for each in fixed]) <= most_alarms(2000)


def test_delong_s_test_holds():
    rng, truth, alarms = np.random.default_rng(0), np.arange(100) % 2 == 0, []
    for _ in range(500):
        first, second = rng.normal(truth) + rng.normal(0, 0.5, (2, 100))
        before, after = ((score[truth, None] > score[~truth]).mean() for score in (first, second))
        influence = auc_influence(truth, second) - auc_influence(truth, first)
        alarms.append(normal_p_value(after - before, influence) < 0.05)
    assert 0.02 < np.mean(alarms) <= most_alarms(500)
