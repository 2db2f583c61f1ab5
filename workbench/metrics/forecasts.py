"""The arithmetic of a forecast review: steps from the cutoff, and which model wins on which series."""

from dataclasses import dataclass

import numpy as np

from workbench.metrics.confusion import share
from workbench.metrics.intervals import Interval, student_test
from workbench.utils.arrays import Floats, Ints

_WEEKDAY_OF_DAY_0 = 3  # 1 January 1970 was a Thursday
_DAY = 86_400
_SLACK = 0.25  # of a step, as months differ in length and summer time moves an hour


def time_step(times: Floats, series: Ints) -> float | None:
    """Returns the usual distance between neighbouring times of one series, or None if no series has two.

    It is the shortest that is not rare, so gaps and stray times do not change it.
    """
    order = np.lexsort((times, series))
    distances = np.diff(times[order])[np.diff(series[order]) == 0]
    if not len(distances := distances[distances > 0]):
        return None
    short = np.quantile(distances, 0.05, method="lower")
    return float(distances[np.abs(distances / short - 1) <= _SLACK].mean())


def skips_weekends(seconds: Floats) -> bool:
    """Returns whether the dates fall on both Fridays and Mondays, and never between."""
    counts = np.bincount((seconds[~np.isnan(seconds)] // _DAY + _WEEKDAY_OF_DAY_0).astype(np.int64) % 7, minlength=7)
    return bool(counts[:5].all() and not counts[5:].any())


def working_days(seconds: Floats) -> Floats:
    """Returns the number of each date among the working days. A weekend has that of its Friday."""
    weeks, weekday = np.divmod(seconds // _DAY + _WEEKDAY_OF_DAY_0, 7)
    numbers: Floats = 5 * weeks + np.minimum(weekday, 4)
    return numbers


def horizons(times: Floats, cutoffs: Floats, series: Ints, step: float) -> Floats:
    """Returns how many steps each time lies after its cutoff, or NaN if it lacks either.

    A cutoff need not be one of the data's own times, and the first time after it is still step 1.
    """
    steps = (times - cutoffs) / step
    window = pair_numbers(series, np.unique(cutoffs, return_inverse=True)[1])
    first = np.full(int(window.max()) + 1, np.inf)
    np.minimum.at(first, window, np.where(steps > 0, steps, np.inf))
    first = np.where(np.isinf(first), 1, first)[window]
    ahead = np.maximum(np.ceil(first - _SLACK), 1) + np.round(steps - first)
    return np.where(steps > 0, ahead, np.round(steps)) + 0.0


def pair_numbers(first: Ints, second: Ints) -> Ints:
    """Returns a number for each distinct pair of two numbers from 0 up, in the order of the pairs."""
    return np.unique(first.astype(np.int64) * (int(second.max()) + 1) + second, return_inverse=True)[1]


def means_by(groups: Ints, values: Floats, weight: Floats | None, count: int) -> Floats:
    """Returns the mean of the known values in each of so many groups, or NaN where a group has none."""
    is_known = np.isfinite(values)
    mass = is_known if weight is None else is_known * weight
    return share(np.bincount(groups, np.where(is_known, values, 0) * mass, count), np.bincount(groups, mass, count))


@dataclass(frozen=True)
class Wins:
    """On how many series a model has a lower MAE than its baseline, a higher one, and the same."""

    won: int
    lost: int
    ties: int
    relative_mae: float | None  # the geometric mean of its MAE over the baseline's, where neither is 0
    interval: Interval | None  # Student's, on the logarithms
    series_in_ratio: int

    @classmethod
    def of(cls, mae: Floats, baseline_mae: Floats) -> "Wins":
        """The arrays have a value for each series, and NaN for one that takes no part."""
        is_tie = np.isclose(mae, baseline_mae, rtol=1e-12, atol=0)
        won, lost = (int(np.count_nonzero(is_ahead & ~is_tie)) for is_ahead in (mae < baseline_mae, mae > baseline_mae))
        has_ratio = (mae > 0) & (baseline_mae > 0)
        logs, relative, interval = np.log(mae[has_ratio] / baseline_mae[has_ratio]), None, None
        if len(logs):
            relative = float(np.exp(logs.mean()))
        if len(logs) > 1 and logs.std() > 1e-12:
            ends, _ = student_test(float(logs.mean()), float(logs.std() / np.sqrt(len(logs))), len(logs))
            interval = float(np.exp(ends[0])), float(np.exp(min(ends[1], 700)))
        return cls(won, lost, int(is_tie.sum()), relative, interval, len(logs))

    @property
    def series(self) -> int:
        return self.won + self.lost + self.ties

    @property
    def ratio_coverage(self) -> str:
        """Such as " on 2 of them" if the relative MAE leaves some series out, and otherwise empty."""
        return f" on {self.series_in_ratio:,} of them" if 0 < self.series_in_ratio < self.series else ""
