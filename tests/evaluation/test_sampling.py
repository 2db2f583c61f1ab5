from dataclasses import replace

import numpy as np
import pytest

from tests.evaluation.studies import open_frames, replicates
from tests.strategies import calibrated_table
from workbench.evaluation.results.sampling import SamplingDesign
from workbench.evaluation.statistics.intervals import intervals
from workbench.evaluation.tables.uncertainty import TableUncertainty
from workbench.metrics.costs import Costs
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


@pytest.mark.parametrize("costs", [None, Costs(fp=2, fn="amount")])
@pytest.mark.parametrize("threshold", [None, 0.3])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_binary_resampler_agrees_with_scoring_afresh(costs, threshold, is_weighted, tmp_path):
    random = np.random.default_rng(0)
    frame = calibrated_table(random, 300).round(2).assign(amount=random.random(300))
    frame = frame.assign(sample_weight=random.random(300)) if is_weighted else frame
    uncertainty = open_frames(tmp_path, frame, costs=costs, threshold=threshold).result.uncertainty
    times = random.choice([0, 0.5, 2], 300)
    quick, afresh = uncertainty.resampler()(times), TableUncertainty.resampler(uncertainty)(times)
    assert quick.pop("classes") == pytest.approx(afresh.pop("classes"))
    assert quick == pytest.approx({key: afresh[key] for key in afresh.keys() - {"ece", "threshold"}})
    for key in ("average_precision", "accuracy", "recall", "specificity", "fpr"):
        assert uncertainty.shortcut(key)(uncertainty.weights(times)) == pytest.approx(afresh[key])


def test_a_class_s_groups_count_by_the_weight_that_they_give_it():
    labels, groups = np.array([0, 0, 0, 0, 2, 2]), np.array([7, 7, 3, 3, 3, 9])
    assert SamplingDesign(6).effective_groups_by_class(labels, 3) is None
    assert SamplingDesign(6, groups=groups).effective_groups_by_class(labels, 3) == pytest.approx([2, 0, 2])
    weighted = SamplingDesign(6, np.array([1.0, 1, 1, 1, 3, 1]), groups)
    assert weighted.effective_groups_by_class(labels, 3) == pytest.approx([2, 0, 16 / 10])
