"""Everything that follows from ranking positives against negatives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from workbench.utils.arrays import Bools, Floats, Ints, ratio
from workbench.utils.caching import cached_property

CURVE_POINTS = 1000


@dataclass(frozen=True, eq=False)
class Curve:
    """Rates at falling thresholds. A rate is 0 where its denominator is."""

    threshold: Floats
    precision: Floats
    recall: Floats
    false_positive_rate: Floats
    f1: Floats


@dataclass(frozen=True)
class FixedOutcomes:
    """The counts of the items that no threshold moves: rows without a score, or objects that were never boxed."""

    tn: float = 0
    fp: float = 0
    fn: float = 0
    tp: float = 0
    silent_fp: float = 0  # those of the false positives that are unanswered, and so raise no alert

    @classmethod
    def of(cls, y_true: Bools, y_pred: Bools, weight: Floats | None) -> "FixedOutcomes":
        return cls(*np.bincount(2 * y_true.astype(np.intp).ravel() + y_pred.ravel(), weight, 4).tolist())


NONE_FIXED = FixedOutcomes()


@dataclass(frozen=True, eq=False)
class SortedScores:
    """Both classes' scores, each sorted rising, so that the counts at a threshold are two binary searches.

    Positive means score >= threshold. With weights, every count is a sum of them. The counts and the rates take in the
    `fixed` items, but the areas do not hold with them: take those from the items that have scores.
    """

    positives: Floats
    negatives: Floats
    fixed: FixedOutcomes = NONE_FIXED
    positive_weights: Floats | None = None
    negative_weights: Floats | None = None

    @classmethod
    def of(cls, y_true: Bools, y_score: Floats, weight: Floats | None = None) -> "SortedScores":
        if weight is not None:
            return reweighting(y_true, y_score)(weight)
        # Sorting apart spares an argsort, which is several times slower than a sort.
        positives, negatives = y_score[y_true], y_score[~y_true]
        positives.sort()
        negatives.sort()
        return cls(positives.astype(float, copy=False), negatives.astype(float, copy=False))

    @cached_property
    def _totals(self) -> tuple[float, float]:
        tp, fp = self.counts(-np.inf)
        return tp.item() + self.fixed.fn, fp.item() + self.fixed.tn

    @property
    def total_positives(self) -> float:
        return self._totals[0]

    @property
    def total_negatives(self) -> float:
        return self._totals[1]

    @property
    def is_empty(self) -> bool:
        return not len(self.positives) and not len(self.negatives)

    @cached_property
    def span(self) -> tuple[float, float]:
        """The lowest and the highest score."""
        ends = [side[end] for side in (self.positives, self.negatives) if len(side) for end in (0, -1)]
        return (float(min(ends)), float(max(ends))) if ends else (0.0, 1.0)

    def counts(self, threshold: ArrayLike) -> tuple[Floats, Floats]:
        """True and false positives at each threshold; whole numbers unless there are weights."""
        cuts = np.asarray(threshold, dtype=float)
        tp, fp = (
            len(side) - np.searchsorted(side, cuts) if sums is None else sums[np.searchsorted(side, cuts)]
            for side, sums in zip((self.positives, self.negatives), self._weight_from, strict=True)
        )
        return np.asarray(tp + self.fixed.tp), np.asarray(fp + self.fixed.fp)

    @cached_property
    def _weight_from(self) -> list[Floats | None]:
        """For each side, the weight from each place to the top."""
        sides = (self.positive_weights, self.negative_weights)
        return [None if weights is None else np.r_[np.cumsum(weights[::-1])[::-1], 0] for weights in sides]

    def rates(self, threshold: ArrayLike) -> Curve:
        cuts = np.atleast_1d(np.asarray(threshold, dtype=float))
        tp, fp = self.counts(cuts)
        return Curve(
            threshold=cuts,
            precision=ratio(tp, tp + fp),
            recall=ratio(tp, self.total_positives),
            false_positive_rate=ratio(fp, self.total_negatives),
            f1=ratio(2 * tp, tp + fp + self.total_positives),
        )

    @property
    def distinct(self) -> Floats:
        """Every score once, falling."""
        return np.union1d(self.positives, self.negatives)[::-1]

    @property
    def turning_points(self) -> Floats:
        """The positives' scores and the highest, falling. Going down past a negative alone never gains anything."""
        return np.union1d(self.positives, [self.span[1]])[::-1]

    @cached_property
    def curve(self) -> Curve:
        """Every distinct score, or about CURVE_POINTS of them between which no rate moves far."""
        sides = (self.positives, self.negatives)
        whole = sum(map(len, sides)) <= CURVE_POINTS
        return self.rates(np.unique(np.concatenate([s if whole else _landmarks(s) for s in sides]))[::-1])

    @cached_property
    def roc_auc(self) -> float | None:
        """Ties count half. None without both classes."""
        if not len(self.positives) or not len(self.negatives):
            return None
        beaten = twice_the_rank(self.negatives, self.positives, self.negative_weights)
        return float(np.average(beaten, weights=self.positive_weights) / (2 * self.total_negatives))

    @cached_property
    def average_precision(self) -> float | None:
        """The step sum, without interpolation. None without positives."""
        if not self.total_positives:
            return None
        tp, fp = self.counts(self.positives)
        gained = 1 if self.positive_weights is None else self.positive_weights
        return float((gained * tp / (tp + fp)).sum() / self.total_positives)

    @cached_property
    def best_f1_threshold(self) -> float:
        """The score with the best F1; of equals, the highest."""
        if not len(self.positives):
            return self.span[1]
        candidates = self.rates(self.positives)
        return float(self.positives[::-1][np.argmax(candidates.f1[::-1])])

    def positives_at(self, recall: ArrayLike) -> Floats:
        """For each recall, the highest positive score that reaches it."""
        wanted = np.multiply(recall, self.total_positives) - self.fixed.tp
        return _from_the_top(self.positives, self._weight_from[0], wanted, "left")

    def negatives_past(self, rate: ArrayLike) -> Floats:
        """For each false-positive rate, the highest negative score that passes it; at 1, the lowest."""
        return _from_the_top(self.negatives, self._weight_from[1], np.multiply(rate, self.total_negatives), "right")

    def threshold_for_recall(self, recall: float) -> float:
        """The highest score whose recall is nearest to the one given."""
        if not len(self.positives):
            return self.span[1]
        return float(self.positives_at(recall - 0.5 / (len(self.positives) + self.fixed.fn)))

    def threshold_for_false_positive_rate(self, rate: float) -> float:
        """The score that finds the most positives at about that rate."""
        if not len(self.negatives) or (rate := rate + 0.5 / len(self.negatives)) >= 1:
            return self.span[0]
        first_refused = self.negatives_past(rate)
        above = [
            side[index]
            for side in (self.positives, self.negatives)
            if (index := np.searchsorted(side, first_refused, "right")) < len(side)
        ]
        return float(min(above, default=first_refused))

    def histograms(self, edges: Floats) -> tuple[Floats, Floats]:
        """Positives and negatives in each bin; the outer bins take what lies beyond them."""
        tp, fp = self.counts(np.r_[-np.inf, edges[1:-1], np.inf])
        return -np.diff(tp), -np.diff(fp)


def reweighting(y_true: Bools, y_score: Floats) -> Callable[[Floats], SortedScores]:
    """Returns a function from the rows' weights to their sorted scores. It sorts once, for any number of weights."""
    orders = [rows[np.argsort(y_score[rows])] for rows in map(np.flatnonzero, (y_true, ~y_true))]
    sorted_scores = [y_score[order].astype(float, copy=False) for order in orders]

    def weighted(weight: Floats) -> SortedScores:
        weights = [weight[order] for order in orders]
        first, second = (np.flatnonzero(each > 0) for each in weights)
        return SortedScores(
            sorted_scores[0][first], sorted_scores[1][second], NONE_FIXED, weights[0][first], weights[1][second]
        )

    return weighted


def twice_the_rank(sorted_scores: Floats, scores: Floats, weights: Floats | None = None) -> Floats:
    """For each score, 2 for every sorted score below it and 1 for every tie, each times its weight."""
    below, up_to = np.searchsorted(sorted_scores, scores, "left"), np.searchsorted(sorted_scores, scores, "right")
    if weights is None:
        return np.add(below, up_to, dtype=float)
    sums: Floats = np.r_[0, np.cumsum(weights)]
    return sums[below] + sums[up_to]


def _from_the_top(scores: Floats, sums: Floats | None, amount: Floats, side: Literal["left", "right"]) -> Floats:
    if sums is not None:
        taken = np.searchsorted(sums[::-1], amount, side)
    else:
        taken = (np.ceil(amount) if side == "left" else np.floor(amount) + 1).astype(int)
    found: Floats = scores[-np.clip(taken, 1, len(scores))]
    return found


def _landmarks(scores: Floats) -> Floats:
    """Evenly spaced ranks, and denser ones at the top, where precision moves fastest."""
    if not len(scores):
        return scores
    even = np.linspace(1, len(scores), CURVE_POINTS * 2 // 5)
    top = np.geomspace(1, len(scores), CURVE_POINTS // 8)
    ranks: Ints = np.r_[even, top].round().astype(int)
    return scores[-ranks]


def envelope(precision: Floats) -> Floats:
    """At each point, the best precision at that recall or a higher one."""
    best: Floats = np.maximum.accumulate(precision[..., ::-1], axis=-1)[..., ::-1]
    return best


def cut_that_reproduces(predicted: Bools, y_score: Floats, preferred: float) -> float | None:
    """A threshold that gives exactly these labels (the preferred one if it does), or None."""
    highest_negative = y_score.max(where=~predicted, initial=-np.inf)
    lowest_positive = y_score.min(where=predicted, initial=np.inf)
    if highest_negative >= lowest_positive:
        return None
    if highest_negative < preferred <= lowest_positive:
        return preferred
    return float(lowest_positive if predicted.any() else np.nextafter(highest_negative, np.inf))
