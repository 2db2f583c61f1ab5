"""Selective prediction: how often a classifier errs if it answers only where it is most confident."""

from bisect import bisect_left

import numpy as np

from workbench.metrics.scores import SortedScores
from workbench.utils.arrays import Floats, ratio, run_starts

_SERIES_FROM = 30  # the harmonic number's asymptotic series is exact to a double from here on


def area_under_risk_coverage(ranked: SortedScores) -> float:
    """Returns the mean, over k, of the error rate among the k most confident rows.

    The positives are the wrong answers. Rows of equal confidence count as in a random order.
    Weights are scaled to a mean of 1, and then a row counts as often as it weighs.
    """
    rows, total = len(ranked.positives) + len(ranked.negatives), ranked.total_positives + ranked.total_negatives
    if not len(ranked.positives):
        return 0.0
    scale = rows / total
    wrong = ranked.positives[run_starts(ranked.positives)]
    (wrong_from, right_from), (wrong_above, right_above) = map(ranked.counts, (wrong, np.nextafter(wrong, np.inf)))
    first, last = scale * (wrong_above + right_above), scale * (wrong_from + right_from)
    # An error at rank r adds 1/k to the sum for each k from r on. This is the mean of that over its ties' ranks.
    before, through = _harmonic(first), _harmonic(last)
    added = _harmonic(np.array([float(rows)])) - through + 1 - first * ratio(through - before, last - first)
    return float(np.clip((wrong_from - wrong_above) @ added / total, 0, 1))


def _harmonic(count: Floats) -> Floats:
    """Returns 1 + 1/2 + ... + 1/n, which this extends to fractions."""
    is_small = count < _SERIES_FROM
    n = np.where(is_small, count + _SERIES_FROM, count).astype(float)
    inverse = n**-2
    value: Floats = np.log(n) + np.euler_gamma + 0.5 / n - inverse * (1 / 12 - inverse * (1 / 120 - inverse / 252))
    value[is_small] -= (1 / (count[is_small, None] + np.arange(1, _SERIES_FROM + 1))).sum(axis=1)
    return value


def confidence_for_coverage(ranked: SortedScores, coverage: float) -> float:
    """Returns the highest confidence from which at least that share of the rows is answered."""
    wanted = coverage * (ranked.total_positives + ranked.total_negatives) * (1 - 1e-12)
    enough = [
        side[place - 1]
        for side in (ranked.positives, ranked.negatives)
        if (place := bisect_left(side, True, key=lambda cut: bool(np.add(*ranked.counts(cut)) < wanted)))
    ]
    return float(max(enough, default=ranked.span[0]))


def confidence_for_accuracy(ranked: SortedScores, accuracy: float) -> float | None:
    """Returns the lowest confidence from which the answers are right that often, or None if there is none."""
    cuts = ranked.distinct
    wrong, right = ranked.counts(cuts)
    reaching = cuts[right >= accuracy * (wrong + right) * (1 - 1e-12)]
    return float(reaching[-1]) if len(reaching) else None
