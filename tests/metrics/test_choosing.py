"""Each rule against trying every score, in exact fractions."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given

from tests.strategies import binary_rows, generators
from workbench.core.errors import InputError
from workbench.metrics.costs import Costs
from workbench.metrics.scores import FixedOutcomes, SortedScores
from workbench.metrics.threshold_rules import Constraint, ThresholdRule, choose_threshold

FLOOR = Fraction(4, 5)


def floored(rate, other):
    return (rate >= FLOOR, other if rate >= FLOOR else (rate, other))


MERITS = {
    "f1": lambda tp, fp, fn, tn: 2 * tp / (2 * tp + fp + fn),
    "youden": lambda tp, fp, fn, tn: tp / (tp + fn) + tn / (tn + fp),
    "recall>=0.8": lambda tp, fp, fn, tn: floored(tp / (tp + fn), tp / (tp + fp)),
    "precision>=80%": lambda tp, fp, fn, tn: floored(tp / (tp + fp), tp / (tp + fn)),
    "cost:fp=0.1,fn=0.3": lambda tp, fp, fn, tn: -(fp + 3 * fn),
    "cost:fn=1,fp=0": lambda tp, fp, fn, tn: -fn,
}


@pytest.mark.parametrize("text", MERITS)
@given(generators)
def test_a_rule_gives_the_highest_of_the_best_scores(text, rng):
    truth, score = binary_rows(rng)
    times, unscored = rng.integers(1, rng.choice([2, 4]), len(truth)), int(rng.choice([0, 5]))
    ranked = SortedScores.of(truth, score, times / 10)
    if unscored:
        whole = SortedScores.of(truth.repeat(times), score.repeat(times))
        ranked = SortedScores(whole.positives, whole.negatives, FixedOutcomes(fn=unscored))

    def row_score(cut):
        tp, fp, fn, tn = (
            Fraction(int(times[a & b].sum())) for a in (score >= cut, score < cut) for b in (truth, ~truth)
        )
        return MERITS[text](tp, fp, fn + unscored, tn)

    best = max(np.unique(score)[::-1], key=row_score)
    choice = choose_threshold(ranked, ThresholdRule.parse(text))
    assert choice.threshold == best
    if ">=" in text:
        assert bool(choice.shortfall) == (not row_score(best)[0])


@given(generators)
def test_a_budget_is_used_and_never_passed_in_silence(rng):
    (truth, score), alerts = binary_rows(rng), rng.integers(1, 60)
    choice = choose_threshold(SortedScores.of(truth, score), ThresholdRule.parse(f"top:{alerts}"))
    allowed = [cut for cut in score if (score >= cut).sum() <= alerts]
    assert (choice.threshold, bool(choice.shortfall)) == (min(allowed, default=score.max()), not allowed)


@given(generators)
def test_a_budget_counts_weights_as_repeated_rows(rng):
    (truth, score), rule = binary_rows(rng), ThresholdRule.parse(f"top:{rng.integers(1, 120)}")
    times = np.r_[1, rng.integers(0, 5, len(truth) - 1)]
    repeated = choose_threshold(SortedScores.of(truth.repeat(times), score.repeat(times)), rule)
    assert choose_threshold(SortedScores.of(truth, score, times.astype(float)), rule) == repeated


def test_rounding_in_a_sum_of_weights_does_not_break_a_budget():
    ranked = SortedScores.of(np.ones(40, dtype=bool), np.arange(40.0), np.full(40, 0.1))
    assert choose_threshold(ranked, ThresholdRule.parse("top:3")).threshold == 10


@pytest.mark.parametrize(
    ("truth", "text", "said"),
    [
        ([0, 1, 1], "precision>=0.7", "the most is 0.666"),
        ([0, 0, 1], "cost:fp=5,fn=1", "flagging nothing"),
        ([0, 0, 0], "f1", "finds a positive"),
        ([1, 1, 1], "youden", "no negatives"),
    ],
)
def test_a_rule_that_cannot_be_met_says_why(truth, text, said):
    ranked = SortedScores.of(np.array(truth, dtype=bool), np.array([0.9, 0.5, 0.1]))
    assert said in choose_threshold(ranked, ThresholdRule.parse(text)).shortfall


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (" Recall ≥ 99.9% ", ThresholdRule(None, (Constraint("recall", 0.999),))),
        ("precision>=0,950", ThresholdRule(None, (Constraint("precision", 0.95),))),
        ("cost: fn=2e3; fp=1,5", ThresholdRule("cost", costs=Costs(1.5, 2000))),
    ],
)
def test_spellings_of_a_rule(text, rule):
    assert ThresholdRule.parse(text) == rule


@pytest.mark.parametrize(
    "text", ["", "best", "recall>=95", "top:0", "cost:fp=1", "cost:fp=1,fp=2", "cost:fp=0,fn=0", "cost:fp=1,fn=1,000"]
)
def test_what_is_no_rule(text):
    with pytest.raises(InputError, match="is no rule"):
        ThresholdRule.parse(text)
