"""95% intervals, and tests of a difference."""

import math
from collections.abc import Iterable
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from workbench.metrics.scores import SortedScores, twice_the_rank
from workbench.utils.arrays import Bools, Floats

Interval = tuple[float, float]

ALPHA = 0.05

_Z = NormalDist().inv_cdf(1 - ALPHA / 2)


def wilson(hits: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats]:
    hits, trials = np.asarray(hits, dtype=float), np.asarray(trials, dtype=float)
    middle = (hits + _Z**2 / 2) / (trials + _Z**2)
    half = _Z * np.sqrt((hits * (trials - hits)).clip(0) / trials + _Z**2 / 4) / (trials + _Z**2)
    return np.where(hits > 0, middle - half, 0.0), np.where(hits < trials, middle + half, 1.0)


def rate_ratio_interval(above: tuple[float, float], below: tuple[float, float]) -> Interval:
    """Returns Simel's interval, on the log scale, for the ratio of two independent rates. Each is hits and trials.

    If a count of hits or misses is 0, all four gain a half.
    """
    half = 0.5 if any(min(hits, trials - hits) < 1e-9 for hits, trials in (above, below)) else 0
    (hits, trials), (other_hits, other_trials) = ((hits + half, trials + 2 * half) for hits, trials in (above, below))
    middle = hits / trials * other_trials / other_hits
    reach = math.exp(min(_Z * math.sqrt(1 / hits - 1 / trials + 1 / other_hits - 1 / other_trials), 700))
    return middle / reach if above[0] else 0.0, middle * reach


def trials_behind(interval: Interval) -> float:
    """Returns the number of trials at which a rate would have this Wilson's interval."""
    low, high = interval
    # Its ends are the roots of (rate - p)² = z² p (1 - p) / trials, which gives their sum and their product.
    closeness = (math.sqrt(low * high) + math.sqrt((1 - low) * (1 - high))) ** 2
    return _Z**2 * closeness / max(1 - closeness, 1e-18)


def fisher_p_value(hits: int, trials: int, other_hits: int, other_trials: int) -> float:
    """Returns the two-sided p-value of Fisher's exact test of two independent rates."""
    from scipy.special import gammaln

    total = hits + other_hits
    possible = np.arange(max(total - other_trials, 0), min(total, trials) + 1)
    cells = np.array([possible, trials - possible, total - possible, other_trials - total + possible])
    log_chances = -gammaln(cells + 1).sum(axis=0)
    chances = np.exp(log_chances - log_chances.max())
    return min(float(chances[chances <= chances[hits - possible[0]] * (1 + 1e-7)].sum() / chances.sum()), 1.0)


def z_test_p_value(difference: float, interval: Interval) -> float:
    """Returns the two-sided p-value that goes with a 95% interval, from its side that faces 0."""
    reach = difference - interval[0] if difference > 0 else interval[1] - difference
    return 2 * NormalDist().cdf(-_Z * abs(difference) / reach) if reach > 0 else float(difference == 0)


def unseen_share(trials: float) -> float:
    """Returns the share of a population that so many trials may have missed altogether. It is 0.56 for three.

    This is the upper end of Wilson's interval for no hits. No resampling can show it, since it is not in the sample.
    """
    return _Z**2 / (trials + _Z**2)


def widened_for_few(value: float, interval: Interval, groups: float) -> Interval:
    """Returns a bootstrap interval with Student's allowance for a spread that is known from so few groups."""
    from scipy.special import stdtrit

    groups = max(groups, 2)
    factor = float(stdtrit(groups - 1, 1 - ALPHA / 2)) / _Z * math.sqrt(groups / (groups - 1))
    return value + factor * (interval[0] - value), value + factor * (interval[1] - value)


def student_test(difference: float, spread: float, groups: float) -> tuple[Interval, float]:
    """Returns Student's 95% interval and two-sided p-value, from the standard deviation of a bootstrap's replicates."""
    from scipy.special import stdtr

    interval = widened_for_few(difference, (difference - _Z * spread, difference + _Z * spread), groups)
    if spread == 0:
        return interval, float(difference == 0)
    groups = max(groups, 2)
    error = spread * math.sqrt(groups / (groups - 1))
    return interval, 2 * float(stdtr(groups - 1, -abs(difference) / error))


def spanning(*intervals: Interval) -> Interval:
    """Returns the narrowest interval that holds them all."""
    return min(low for low, _ in intervals), max(high for _, high in intervals)


def auc_influence(y_true: Bools, y_score: Floats, weight: Floats | None = None) -> Floats | None:
    """Each row's pull on the AUC. The sum of their squares is DeLong's variance. None without two rows a class."""
    ranked = SortedScores.of(y_true, y_score, weight)
    if ranked.roc_auc is None or min(len(ranked.positives), len(ranked.negatives)) < 2:
        return None
    influence = np.zeros(len(y_true))
    beaten = twice_the_rank(ranked.negatives, y_score[y_true], ranked.negative_weights) / (2 * ranked.total_negatives)
    beating = twice_the_rank(ranked.positives, y_score[~y_true], ranked.positive_weights) / (2 * ranked.total_positives)
    for side, placement, total, count in (
        (y_true, beaten, ranked.total_positives, len(ranked.positives)),
        (~y_true, 1 - beating, ranked.total_negatives, len(ranked.negatives)),
    ):
        influence[side] = (placement - ranked.roc_auc) / total * np.sqrt(count / (count - 1))
    return influence if weight is None else influence * weight


def mean_auc_influence(truths: Iterable[Bools], scores: Floats, weight: Floats | None = None) -> Floats | None:
    """The same for the mean AUC of classes, whose scores are shaped (classes, rows)."""
    total, count = np.zeros(scores.shape[1]), 0
    for truth, score in zip(truths, scores, strict=True):
        if (influence := auc_influence(truth, score, weight)) is not None:
            total += influence
            count += 1
    return total / count if count else None


def normal_interval(estimate: float, influence: Floats) -> Interval:
    half = _Z * float(np.linalg.norm(influence))
    return estimate - half, estimate + half


def normal_p_value(difference: float, influence: Floats) -> float:
    if (error := float(np.linalg.norm(influence))) == 0:
        return float(difference == 0)
    return 2 * NormalDist().cdf(-abs(difference) / error)


def least_p_value(differing_rows: int) -> float:
    """Returns the chance that so many rows all favour the same one of two equal models. No test can show more."""
    return min(2.0 ** (1 - differing_rows), 1.0)


def mcnemar_p_value(fixed: int, broken: int) -> float:
    """Exact and two-sided."""
    from scipy.special import bdtr

    return min(2 * float(bdtr(min(fixed, broken), fixed + broken, 0.5)), 1.0) if fixed + broken else 1.0


def paired_rate_interval(fixed: int, broken: int, rows: int) -> Interval:
    """Returns Bonett and Price's interval for the change in a rate, which holds where few rows change.

    It is stretched to 0 where McNemar's exact test, which is a little stricter, finds no difference.
    """
    middle = (fixed - broken) / (rows + 2)
    half = _Z * math.sqrt(((fixed + broken + 2) / (rows + 2) - middle**2) / (rows + 2))
    interval = max(middle - half, -1.0), min(middle + half, 1.0)
    return interval if mcnemar_p_value(fixed, broken) < ALPHA else spanning(interval, (0.0, 0.0))


def holm(p_values: Floats) -> Floats:
    """Returns Holm's adjusted p-values. The chance that any true null gets one under a level is at most that level."""
    order, adjusted = np.argsort(p_values, kind="stable"), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted
