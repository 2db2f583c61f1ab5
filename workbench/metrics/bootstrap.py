"""A bootstrap by random halves: in each replicate, a coin decides whether a unit counts twice or not at all.

The spread is that of drawing with replacement. The gain is in tests between two models. For a mean, the share of
halves in which the difference changes sign is the p-value of the paired permutation test (Hartigan's typical
values), so the test holds even where the models differ on a handful of rows. With replacement, four rows that all
favour one model would give p = 0.04, though four coins agree one time in eight.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from workbench.metrics.intervals import ALPHA, Interval
from workbench.utils.arrays import Floats, Ints
from workbench.utils.parallel import in_parallel
from workbench.utils.progress import Progress, job_progress, no_progress

# From how many times each unit counts, to each metric's value or values.
Resampler = Callable[[Floats], Mapping[str, Any]]

FEW_REPLICATES, MANY_REPLICATES = 200, 1000

_SEED = 20_240_917
_SLOW_SIZE = 50_000
_BATCH = 8  # the replicates that are shared among the cores between two reports of progress


def bootstrap(
    resample: Resampler, units: int, replicates: int, progress: Progress = no_progress, size: int = 0
) -> dict[str, Floats]:
    """Returns each metric's value in each replicate, along the first axis, with NaN where it is undefined.

    The seed is fixed, so two runs on the same units see the same halves, and their replicates are paired.
    `size` counts the values that a replicate works through, if they are more than the units.
    """
    random, drawn = np.random.default_rng(_SEED), list[Mapping[str, Any]]()
    # A window's background job takes one replicate at a time, which leaves a core to the window and stops it sooner.
    batch = _BATCH if job_progress.get() is no_progress or max(size, units) < _SLOW_SIZE else 1
    while left := replicates - len(drawn):
        progress("Working out the intervals", len(drawn) / replicates)
        halves = [2.0 * random.integers(2, size=units, dtype=bool) for _ in range(min(left, batch))]
        drawn += in_parallel(resample, halves, max(size, units))
    found = {}
    for key in max(drawn, key=len):
        blank = np.nan * np.asarray(next(values[key] for values in drawn if key in values), dtype=float)
        found[key] = np.array([each.get(key, blank) for each in drawn], dtype=float)
    return found


def subsample(units: int, size: int) -> Any:
    return np.sort(np.random.default_rng(_SEED).choice(units, size, replace=False))


def sample_keeping(units: int, size: int, kept: Ints) -> tuple[Ints, Floats]:
    """Returns `size` units in rising order, the `kept` ones among them, and each one's chance of being taken."""
    is_kept = np.zeros(units, dtype=bool)
    is_kept[kept] = True
    others, room = np.flatnonzero(~is_kept), size - len(kept)
    taken = np.sort(np.r_[kept, others[subsample(len(others), room)]])
    return taken, np.where(is_kept[taken], 1.0, room / len(others))


def standing_for_all(resample: Resampler, chance: Floats) -> Resampler:
    """Weighs a sample's units so that its replicates have the spread of the whole's. Their centre is the sample's."""
    swing = np.sqrt(chance)
    return lambda times: resample((1 + (times - 1) * swing) / chance)


def bootstrap_interval(estimate: float, replicates: Floats) -> Interval | None:
    """Returns the 95% interval of one run's metric, or None if too few replicates are defined.

    The replicates' spread is laid around the estimate, as halving biases metrics such as AP on rare classes.
    """
    known = replicates[~np.isnan(replicates)]
    if (tail := _tail(len(known))) < 1:
        return None
    deviations = np.sort(known) - known.mean()
    return estimate + min(float(deviations[tail - 1]), 0), estimate + max(float(deviations[-tail]), 0)


def bootstrap_test(difference: float, replicates: Floats) -> tuple[Interval, float]:
    """Returns the 95% percentile interval of a paired difference, and its two-sided p-value.

    The interval leaves out 0 exactly when the p-value is under 0.05. A replicate of 0 counts against the difference,
    and so does an undefined one; with too many of those, the interval's ends are infinite. The replicates are not
    centred, since that would move those at 0 to one side. The p-value is never under 2 / (replicates + 1).
    """
    undefined, tail = np.isnan(replicates), _tail(len(replicates))
    low = np.sort(np.r_[-np.inf, np.where(undefined, -np.inf, replicates)])[tail]
    high = np.sort(np.r_[np.inf, np.where(undefined, np.inf, replicates)])[-1 - tail]
    against = int(np.count_nonzero(undefined | (replicates * np.sign(difference) <= 0)))
    interval = min(float(low), difference), max(float(high), difference)
    return interval, min(2 * (against + 1) / (len(replicates) + 1), 1.0)


def _tail(replicates: int) -> int:
    """The rank, from either end, of the replicate that bounds a 95% interval."""
    return math.ceil(ALPHA / 2 * (replicates + 1)) - 1
