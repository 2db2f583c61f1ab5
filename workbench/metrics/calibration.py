"""Whether events that are given a probability happen that often."""

from dataclasses import dataclass

import numpy as np

from workbench.metrics.intervals import wilson
from workbench.metrics.scores import SortedScores
from workbench.metrics.support import THIN
from workbench.utils.arrays import Bools, Counts, Floats, Ints, ratio
from workbench.utils.caching import cached_property
from workbench.utils.parallel import over_stretches

_ROWS_FOR_QUANTILES = 1_000_000
_FINE_BINS = 400


@dataclass(frozen=True, eq=False)
class Reliability:
    """One entry a bin. A bin runs from just above its lower edge up to its upper one."""

    edges: Floats
    rows: Ints
    share: Floats  # of all the weight
    stated: Floats  # the mean probability
    observed: Floats
    effective_rows: Counts  # Kish's: as many rows of equal weight would be as sure

    @property
    def error(self) -> float:
        return float(self.share @ np.abs(self.stated - self.observed))

    @property
    def error_by_chance(self) -> float:
        """What a perfectly calibrated model would show on so few rows."""
        return float(
            self.share @ np.sqrt(2 / np.pi * ratio(self.stated * (1 - self.stated).clip(0), self.effective_rows))
        )

    @property
    def interval(self) -> tuple[Floats, Floats]:
        return wilson(self.observed * self.effective_rows, np.maximum(self.effective_rows, 1))


@dataclass(frozen=True, eq=False)
class CalibrationData:
    """For each row, the probability that was stated and whether the event happened."""

    event: str
    outcome: Bools
    probability: Floats
    weight: Floats | None
    groups: Ints | None = None  # rows with the same number are not independent

    @cached_property
    def span(self) -> tuple[float, float]:
        return float(self.probability.min()), float(self.probability.max())

    def reliability(self, bins: int, *, quantiles: bool = False, log_from: float = 0) -> Reliability:
        probability, weight = self.probability, self.weight
        inner = np.geomspace(log_from, 1, bins + 1)[1:-1] if log_from else np.arange(1, bins) / bins
        if quantiles:
            sample = probability[:: len(probability) // _ROWS_FOR_QUANTILES + 1]
            inner = np.unique(np.quantile(sample, inner, method="lower")).astype(float)
        # In the probabilities' own precision, so that a single-precision 0.1 lies on the edge.
        edges, count = inner.astype(probability.dtype), len(inner) + 1

        def sums(stretch: slice) -> Floats:
            place, own = np.searchsorted(edges, probability[stretch]), None if weight is None else weight[stretch]
            parts: list[Counts] = [probability[stretch], self.outcome[stretch]]
            parts = parts if own is None else [*(part * own for part in parts), own, np.square(own)]
            return np.array([np.bincount(place, part, count) for part in (None, *parts)], dtype=float)

        counts, stated, observed, *of_weights = np.sum(over_stretches(sums, len(probability)), axis=0)
        rows = counts.astype(int)
        mass, effective = (of_weights[0], ratio(of_weights[0] ** 2, of_weights[1])) if of_weights else (rows, rows)
        stated, observed = ratio(stated, mass), ratio(observed, mass)
        if self.groups is not None:
            effective = np.minimum(effective, self._effective_by_group(np.searchsorted(edges, probability), observed))
        return Reliability(np.r_[0, inner, 1], rows, mass / mass.sum(), stated, observed, effective)

    def _effective_by_group(self, place: Ints, observed: Floats) -> Floats:
        """Returns for each bin how many independent rows would be as sure as resampling whole groups shows it to be."""
        assert self.groups is not None
        bins, weight = len(observed), np.ones(len(place)) if self.weight is None else self.weight
        cells, cell = np.unique(self.groups.astype(np.int64) * bins + place, return_inverse=True)
        pull = np.bincount(cell, weight * (self.outcome - observed[place]))
        variance = ratio(np.bincount(cells % bins, pull**2, bins), np.bincount(place, weight, bins) ** 2)
        return np.where(variance > 0, ratio(observed * (1 - observed), variance), np.bincount(cells % bins, None, bins))

    def within(self, low: float, high: float) -> Bools:
        """The first bin holds a probability of 0 too."""
        kind = self.probability.dtype.type
        inside: Bools = ((self.probability > kind(low)) | (low == 0)) & (self.probability <= kind(high))
        return inside


def observed_near(ranked: SortedScores, threshold: float) -> tuple[float, float, int] | None:
    """Returns the mean probability, the observed share and the number of the rows whose probability is near one.

    Their odds lie within a factor of 1.5 of the threshold's, or of up to 5 if it takes that to hold enough rows.
    """
    if not 0 < threshold < 1:
        return None
    for factor in (1.5, 2, 3, 5):
        odds = threshold / (1 - threshold) * np.array([1 / factor, factor])
        edges = odds / (1 + odds)
        rows = sum(int(np.ptp(np.searchsorted(side, edges))) for side in (ranked.positives, ranked.negatives))
        if rows >= THIN:
            break
    # The mean comes from fine bins, so that a drag need not add up the rows.
    fine = np.linspace(edges[0], edges[1], _FINE_BINS + 1)
    positives, negatives = (-np.diff(each) for each in ranked.counts(fine))
    if not (total := positives.sum() + negatives.sum()):
        return None
    return float((positives + negatives) @ (fine[1:] + fine[:-1]) / 2 / total), float(positives.sum() / total), rows
