"""How many observations a metric rests on: the positives for recall, the flagged rows for precision, and so on."""

from dataclasses import dataclass

import numpy as np

from workbench.metrics.confusion import ClassCounts
from workbench.utils.arrays import Counts, Floats, Ints, ratio

THIN = 30  # observations; a number that rests on fewer is greyed


@dataclass(frozen=True)
class Support:
    """With weights, `count` is Kish's effective number: as many rows of equal weight would be as sure."""

    count: int
    noun: str  # what is counted, in the plural
    trials: int | None = None  # the independent observations, where those are something else, such as images

    @classmethod
    def of(cls, count: float, noun: str, trials: int | None = None) -> "Support":
        return cls(round(float(count)), noun, trials)

    @property
    def independent_count(self) -> int:
        return self.count if self.trials is None else self.trials

    @property
    def is_thin(self) -> bool:
        return self.count < THIN

    @property
    def words(self) -> str:
        """Such as "Support: 3 (positives). Under 30 is too few to go by." """
        counted = f"Support: {self.count:,} ({self.noun})."
        return f"{counted} Under {THIN} is too few to go by." if self.is_thin else counted


def smaller(support: Support, other: Support | None) -> Support:
    """Returns the support of a comparison, which is as thin as its thinner side."""
    return other if other is not None and other.count < support.count else support


def effective_count(sums: Counts, squares: Counts) -> Floats:
    """Returns Kish's effective number of rows, from the sums of their weights and of their squared weights."""
    return ratio(np.square(sums, dtype=float), squares)


def effective_sources(label: Ints, source: Ints, classes: int, weight: Counts | None = None) -> Floats:
    """Returns Kish's number of the images or groups that each class comes from, or 0 for an empty class.

    Each observation has a `label` and a `source`. A source counts by how much of the class it holds, so a class that
    lies mostly in two images has little more than two.
    """
    sources = int(source.max(initial=0)) + 1
    pairs, pair = np.unique(label.astype(np.int64) * sources + source, return_inverse=True)
    held, pair_label = np.bincount(pair, weight).astype(float), pairs // sources
    return effective_count(np.bincount(pair_label, held, classes), np.bincount(pair_label, np.square(held), classes))


def macro_count(by_class: Counts) -> float:
    """Returns the effective number of observations behind a mean over classes, in which the small ones weigh most.

    It is the total if the classes are of one size. Empty classes are left out.
    """
    present = by_class[by_class > 0]
    return float(len(present) ** 2 / (1 / present).sum()) if len(present) else 0.0


def weighted_rate(tp: float, total: float, tp_squares: float, squares: float) -> tuple[float, float]:
    """Returns the hits and the trials of an unweighted rate that is as sure as a weighted one.

    The arguments are sums of weights and of squared weights. The trials are Kish's number, or fewer where the rarer
    outcome falls on the heavier rows.
    """
    if total <= 0 or squares <= 0:
        return 0.0, 0.0
    rate, trials = min(tp / total, 1.0), total**2 / squares
    variance = (tp_squares * (1 - rate) ** 2 + (squares - tp_squares) * rate**2) / total**2
    if 0 < rate < 1 and variance > 0:
        trials = min(trials, rate * (1 - rate) / variance)
    return rate * trials, trials


@dataclass(frozen=True, eq=False)
class EffectiveCounts:
    """Each class's counts as sums of weights, and as sums of squared weights. Without weights the two are equal."""

    sums: ClassCounts
    squares: ClassCounts

    def pooled(self) -> "EffectiveCounts":
        return EffectiveCounts(self.sums.pooled(), self.squares.pooled())

    @property
    def true(self) -> Floats:
        return effective_count(self.sums.support, self.squares.support)

    @property
    def predicted(self) -> Floats:
        return effective_count(self.sums.predicted, self.squares.predicted)

    @property
    def either(self) -> Floats:
        """Those that are true or predicted, which is what F1 counts."""
        sums, squares = (each.support + each.predicted - each.tp for each in (self.sums, self.squares))
        return effective_count(sums, squares)

    def recall(self, index: int) -> tuple[float, float]:
        """Returns the effective hits and trials of one class's recall."""
        sums, squares = self.sums, self.squares
        return weighted_rate(sums.tp[index], sums.support[index], squares.tp[index], squares.support[index])

    def precision(self, index: int) -> tuple[float, float]:
        """Returns the effective hits and trials of one class's precision."""
        sums, squares = self.sums, self.squares
        return weighted_rate(sums.tp[index], sums.predicted[index], squares.tp[index], squares.predicted[index])

    def macro_supports(self, noun: str) -> dict[str, Support]:
        """Returns the support of the macro averages of precision, recall and F1."""
        counts = {"precision": self.predicted, "recall": self.true, "f1": self.either}
        return {f"{name}_macro": macro_support(by_class, noun) for name, by_class in counts.items()}


def macro_support(by_class: Counts, noun: str) -> Support:
    """Returns the support of a mean over classes, which is an effective number even without weights."""
    return Support.of(macro_count(by_class), f"effective {noun.removeprefix('effective ')}")
