"""The random sample of errors, and the shares that it gives."""

import numpy as np
import pandas as pd
import pytest

from tests.evaluation.reviews import with_corrections
from tests.evaluation.studies import open_frames
from workbench.evaluation.selection import ErrorSample
from workbench.metrics.error_sample import share_of_error, turns


@pytest.mark.parametrize(("errors", "drawn", "spread"), [(1000, 50, 0), (80, 50, 0), (1000, 50, 1.5), (150, 50, 1.5)])
def test_the_interval_holds_the_cause_s_share_of_all_the_error(errors, drawn, spread):
    random, held, misses = np.random.default_rng(0), [], []
    for _ in range(600):
        sizes = random.lognormal(0, spread, errors)
        # The large errors have other causes than the small ones.
        is_cause = random.random(errors) < np.where(sizes > 2, 0.6, 0.2)
        times = turns(random.integers(10**9) + np.arange(errors), sizes)
        order = np.argsort(times)
        share, (low, high) = share_of_error(sizes[order[:drawn]], is_cause[order[:drawn]], times[order[drawn]])
        truth = sizes[is_cause].sum() / sizes.sum()
        held.append(low <= truth <= high)
        misses.append(share - truth)
    assert 0.92 < np.mean(held) < 0.985
    assert abs(np.mean(misses)) < 0.01


def test_shares_come_only_from_the_sample_up_to_its_first_gap(tmp_path):
    study = open_frames(
        tmp_path, pd.DataFrame({"id": range(400), "y_true": [0, 1] * 200, "y_pred": [0, 1, 1, 0] * 100})
    )
    sample = study.result.items.in_order(ErrorSample()).tolist()
    assert sorted(sample) == [row for row in range(400) if row % 4 > 1]

    def shares(**rows):
        tags = [study.result.review.tag(row, name) for name, own in rows.items() for row in own]
        return with_corrections(study, tags).result.causes.sample_shares

    assert shares(glare=sample[:9] + sample[10:]).shares == {}
    partly = shares(glare=sample[:5], night=sample[5:20], skipped=sample[21:41])
    assert (partly.size, partly.shares["glare"][0]) == (20, pytest.approx(0.25))
    assert partly.shares["skipped"][0] == pytest.approx(0.1)  # it has at least those that are tagged
    assert shares(glare=sample[:50], night=sample[50:]).shares["glare"] == (
        pytest.approx(0.25),
        pytest.approx((0.25, 0.25)),
    )
