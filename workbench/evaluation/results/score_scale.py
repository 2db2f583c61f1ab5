"""Where along its length a slider puts each score."""

import math
from dataclasses import dataclass

import numpy as np

from workbench.metrics.scores import SortedScores
from workbench.utils.arrays import Floats

_KNOTS = 65
_CROWDED = 0.05  # of the span
_DECADES = 6


@dataclass(frozen=True, eq=False)
class ScoreScale:
    """It is linear, unless half of the scores crowd into a sliver of their span. Positions run from 0 to 1."""

    scores: Floats  # rising
    positions: Floats
    log_from: float  # the lowest score worth a place on a log axis; 0 if some scores are negative
    is_crowded_low: bool

    @classmethod
    def of(cls, ranked: SortedScores, span: tuple[float, float]) -> "ScoreScale":
        low, high = span
        sides = [side for side in (ranked.positives, ranked.negatives) if len(side)]
        if not sides:
            return cls(np.array(span), np.array([0.0, 1]), 0, False)
        first, middle, third = _at_shares(max(sides, key=len), np.array([0.25, 0.5, 0.75]))
        log_from = _log_from(sides, high) if low >= 0 else 0
        if third - first > _CROWDED * (high - low) or sum(map(len, sides)) < _KNOTS:
            return cls(np.array(span), np.array([0.0, 1]), log_from, False)
        knots = np.unique(np.r_[span, np.concatenate([_at_shares(side, np.linspace(0, 1, _KNOTS)) for side in sides])])
        below = [np.searchsorted(side, knots) / len(side) for side in (sides[0], sides[0], sides[-1])]
        # A quarter of the length stays linear, half follows the positives, and a quarter the negatives.
        positions = (knots - low) / (high - low) + np.sum(below, axis=0)
        return cls(knots, positions / positions[-1], log_from, log_from > 0 and middle < _CROWDED * high)

    def position_of(self, score: float) -> float:
        return float(np.interp(score, self.scores, self.positions))

    def score_at(self, position: float) -> float:
        """Returns the score there as a short number, so that the threshold shown is the one in use."""
        before, score, after = np.interp(position + np.array([-1e-3, 0, 1e-3]), self.positions, self.scores).tolist()
        step = min(filter(None, (score - before, after - score)), default=0)
        digits = -math.floor(math.log10(step) + 1e-6) if step else 17
        return min(max(round(score, digits), float(self.scores[0])), float(self.scores[-1]))


def _at_shares(side: Floats, shares: Floats) -> Floats:
    return side.take((shares * (len(side) - 1)).round().astype(int))


def _log_from(sides: list[Floats], high: float) -> float:
    above_zero = [part for side in sides if len(part := side[np.searchsorted(side, 0, "right") :])]
    lowest = min((float(part[len(part) // 100]) for part in above_zero), default=0)
    return min(max(lowest, high / 10**_DECADES), high / 10) if lowest else 0
