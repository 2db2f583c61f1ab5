"""The bounds on the share allow three standard errors of the trials. The width catches an interval that is too safe."""

import math
from functools import partial

import pytest

from tests.evaluation.coverage import SAMPLERS, image_sampler, measure, paired, single, unpaired
from tests.evaluation.studies import FEWEST_REPLICATES

BINARY, REGRESSION, RANKING = (
    SAMPLERS[name] for name in ("binary, 300 rows", "regression, 200 rows", "ranking, 100 queries")
)
COCO = partial(image_sampler, 50, population=4000)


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
def test_coco_ap_s_interval_holds_and_errs_on_the_wide_side(tmp_path):
    """It allows for the bias of AP on few objects, which widens it."""
    measured = measure(COCO, single, 30, tmp_path, FEWEST_REPLICATES, only="ap")["ap"]
    assert measured.share >= 0.9
    assert 1 < measured.width < 1.8
