from dataclasses import replace

import numpy as np
import pytest

from tests.evaluation.studies import open_frames, replicates
from tests.strategies import calibrated_table
from workbench.evaluation.intervals import intervals
from workbench.evaluation.sampling import SamplingDesign
from workbench.utils.progress import no_progress


@pytest.mark.parametrize(
    ("design", "is_independent", "allows_mcnemar"),
    [({}, True, True), ({"weight": np.ones(4)}, True, False), ({"groups": np.arange(4) // 2}, False, False)],
)
def test_the_design_decides_which_formulas_hold(design, is_independent, allows_mcnemar):
    design = SamplingDesign(4, **design)
    assert (design.is_independent, design.allows_mcnemar) == (is_independent, allows_mcnemar)


def test_the_units_of_a_group_are_drawn_together():
    design = SamplingDesign(5, groups=np.array([7, 3, 7, 90, 3]))
    times = design.bootstrap(lambda times: {"times": times}, 100, no_progress)["times"]
    assert (times[:, [0, 1]] == times[:, [2, 4]]).all()
    assert len(np.unique(times, axis=0)) == 2**3


@pytest.mark.parametrize("key", ["accuracy", "roc_auc", "brier"])
def test_copies_of_a_row_narrow_no_interval_once_they_are_a_group(key, tmp_path):
    def width(result):
        low, high = intervals(result, no_progress, key)[key]
        return high - low

    frame = calibrated_table(np.random.default_rng(0), 200)
    originals = open_frames(tmp_path, frame).result
    copies = open_frames(tmp_path, frame.loc[frame.index.repeat(9)]).result
    dataset = replace(copies.run.dataset, groups=np.arange(1800) // 9)
    grouped = type(copies)(replace(copies.run, dataset=dataset), copies.settings)
    with replicates(200):
        assert width(copies) == pytest.approx(width(originals) / 3, rel=0.25)
        assert width(grouped) == pytest.approx(width(originals), rel=0.25)
