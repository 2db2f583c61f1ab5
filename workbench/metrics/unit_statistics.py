"""Metrics that are a ratio of two sums over rows, queries or images. Any subset or resample of them is two sums."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from workbench.metrics.bootstrap import Resampler
from workbench.utils.arrays import Counts, Floats


@dataclass(frozen=True, eq=False)
class UnitStatistic:
    """What each unit adds to a metric's numerator and denominator. Without a denominator the metric is a mean."""

    numerator: Counts
    denominator: Counts | None = None
    if_empty: float | None = None  # the metric where the denominator sums to 0

    @property
    def is_proportion(self) -> bool:
        """Whether each unit is one trial or none, and either a success or not."""
        return self.numerator.dtype == bool

    def value(self, weight: Floats) -> float | None:
        """Returns the metric when each unit counts by its weight."""
        total = weight.sum() if self.denominator is None else weight @ self.denominator
        return float(weight @ self.numerator / total) if total else self.if_empty


def resampler_of(statistics: Mapping[str, UnitStatistic]) -> Resampler:
    return lambda times: {key: each.value(times) for key, each in statistics.items()}


def discordant_counts(first: UnitStatistic, second: UnitStatistic) -> tuple[int, int, int] | None:
    """Returns the trials in which only the second succeeds, those in which only the first does, and all trials.

    It is None unless both are proportions of the same trials, as McNemar's test needs, and there are some.
    """
    if not (first.is_proportion and second.is_proportion):
        return None
    trials, others = (
        np.ones(len(each.numerator), dtype=bool) if each.denominator is None else each.denominator
        for each in (first, second)
    )
    if not trials.any() or not np.array_equal(trials, others):
        return None
    gained, lost = second.numerator > first.numerator, second.numerator < first.numerator
    return int(np.count_nonzero(gained)), int(np.count_nonzero(lost)), int(np.count_nonzero(trials))
