"""The bounds on the share allow three standard errors of the trials. The width catches an interval that is too safe."""

import math

import numpy as np
import pytest

from tests.evaluation.studies import FEWEST_REPLICATES
from tests.simulations import ap_coverage
from tests.simulations.coverage import SAMPLERS, image_sampler, measure, paired, single, unpaired

BINARY, REGRESSION, RANKING = (
    SAMPLERS[name] for name in ("binary, 300 rows", "regression, 200 rows", "ranking, 100 queries")
)


@pytest.mark.parametrize(
    ("case", "trial", "key", "trials"),
    [
        pytest.param(BINARY, single, "recall", 600, id="Wilson"),
        pytest.param(BINARY, single, "roc_auc", 600, id="DeLong"),
        pytest.param(BINARY, unpaired, "accuracy", 400, id="two samples"),
        pytest.param(REGRESSION, single, "mae", 60, id="rows"),
        pytest.param(RANKING, single, "ndcg@10", 100, id="queries"),
        pytest.param(RANKING, paired, "ndcg@10", 80, id="paired"),
    ],
)
@pytest.mark.slow
def test_intervals_hold_the_true_value_95_times_in_100(case, trial, key, trials, tmp_path):
    measured = measure(case, trial, trials, tmp_path, **({} if trial is paired else {"only": key}))[key]
    assert measured.share == pytest.approx(0.95, abs=3 * math.sqrt(0.95 * 0.05 / trials))
    assert measured.width == pytest.approx(1, abs=3 / math.sqrt(2 * trials))


@pytest.mark.slow
def test_ap_s_intervals_hold_where_rare_classes_make_it_run_high(tmp_path):
    """On 100 images of 20 classes, AP runs high by more than its spread, which a plain interval misses."""
    rng, images, trials = np.random.default_rng(0), 4000, 60
    models, _ = image_sampler(images, tmp_path, rng, population=images, classes=20)
    measured = ap_coverage.measure(models, 100, trials, count=2 * FEWEST_REPLICATES)
    for kind in ("one run", "difference"):
        assert measured[kind, "ap"].share >= 0.95 - 3 * math.sqrt(0.95 * 0.05 / trials)
        assert 0.9 < measured[kind, "ap"].width < 1.45
