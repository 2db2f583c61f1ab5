"""95% intervals on a run's metrics."""

import math

from workbench.evaluation.results.result import Result
from workbench.evaluation.settings import Settings
from workbench.metrics.bootstrap import bootstrap_interval
from workbench.metrics.intervals import (
    Interval,
    normal_interval,
    rate_ratio_interval,
    spanning,
    trials_behind,
    unseen_share,
    widened_for_few,
    wilson,
)
from workbench.metrics.registry import METRICS, Metric
from workbench.metrics.support import Support
from workbench.utils.arrays import Floats
from workbench.utils.caching import stage
from workbench.utils.progress import Progress

# The bootstrap does not hold for an extreme, nor for a sum of absolute gaps that may truly be 0.
WITHOUT_INTERVAL = ("max_error", "ece")
_FEWEST_UNITS = 1.5  # effective ones; a single row or group has no spread
EQUAL_WITHIN = 1e-10  # of a value: two that are closer are equal


def quality_keys(result: Result) -> list[str]:
    """The metrics that say how good the model is, the headline ones first."""
    keys = dict.fromkeys((*result.headline, *result.metrics))
    return [key for key in keys if METRICS[key].measures_quality and result.metrics[key] is not None]


def intervals(result: Result, progress: Progress, only: str | None = None) -> dict[str, Interval]:
    """Returns 95% intervals by metric key: Wilson's for rates, DeLong's for AUC, and otherwise the bootstrap's.

    None of them is a single point: a metric whose uncertainty cannot be told is left out. Asking for `only` one key
    is quicker, and may take fewer replicates.
    """
    is_independent, found = result.uncertainty.design.is_independent, {}
    rates = result.uncertainty.rates() if is_independent else {}
    for key in quality_keys(result):
        if only not in (None, key) or key in WITHOUT_INTERVAL:
            continue
        if METRICS[key].style == "ratio":
            interval = _likelihood_ratio_interval(result, key, progress, only)
        elif key in rates:
            interval = _rate_interval(*rates[key])
        elif (result.uncertainty.design.effective_groups or result.units) < _FEWEST_UNITS:
            interval = None
        elif key.startswith("roc_auc") and is_independent:
            interval = _auc_interval(result, key)
        else:
            interval = _resampled_interval(result, key, progress, only)
        if interval and not math.isclose(*interval, rel_tol=EQUAL_WITHIN):
            found[key] = METRICS[key].bounded(interval[0]), METRICS[key].bounded(interval[1])
    return found


def _rate_interval(hits: float, trials: float) -> Interval | None:
    if not trials:
        return None
    low, high = wilson(hits, trials)
    return float(low), float(high)


def _likelihood_ratio_interval(result: Result, key: str, progress: Progress, only: str | None) -> Interval | None:
    """With groups, each rate counts as the number of independent rows that its own interval stands for."""
    rates = []
    for name in ("recall", "fpr"):
        hits, trials = result.uncertainty.rates()[name]
        if not result.uncertainty.design.is_independent:
            if (interval := _resampled_interval(result, name, progress, only and name)) is None:
                return None
            trials = trials_behind((max(interval[0], 0), min(interval[1], 1)))
            hits = (result.metrics[name] or 0) * trials
        rates.append((hits if key == "lr_positive" else trials - hits, trials))
    if not all(trials for _, trials in rates):
        return None
    value = result.metrics[key] or 0
    return spanning(rate_ratio_interval(*rates), (value, value))


def _auc_interval(result: Result, key: str) -> Interval | None:
    if (influence := _auc_influences(result).get(key)) is None:
        return None
    value, support = result.metrics[key] or 0.0, result.uncertainty.support(key)
    low, high = normal_interval(value, influence)
    is_normal = not support.is_thin and 0 < low < high - EQUAL_WITHIN and high < 1
    return (low, high) if is_normal else _with_the_unseen((low, high), METRICS[key], value, support)


def _resampled_interval(result: Result, key: str, progress: Progress, only: str | None) -> Interval | None:
    value, support = result.metrics[key] or 0.0, result.uncertainty.support(key)
    replicates = replicates_of(result, progress, only).get(key)
    if replicates is None or not support.count or (interval := bootstrap_interval(value, replicates)) is None:
        return None
    stretch = result.uncertainty.gap_stretches(progress, only=only).get(key)
    if stretch is not None or not result.uncertainty.design.is_independent:
        interval = widened_for_few(value, interval, support.independent_count)
    interval = _with_the_unseen(interval, METRICS[key], value, support)
    return interval if stretch is None else _without_luck(interval, value, float(stretch))


def _without_luck(interval: Interval, value: float, stretch: float) -> Interval:
    """Returns the interval with each end `stretch` times as far from 1. It still reaches up to the value."""
    low, high = (1 - stretch * (1 - end) for end in interval)
    return low, max(high, value)


def _with_the_unseen(interval: Interval, metric: Metric, value: float, support: Support) -> Interval:
    """A bounded metric's interval reaches as far as cases that the sample has missed could move it."""
    (lowest, highest), share = metric.bounds, unseen_share(support.independent_count)
    if math.isinf(highest - lowest):
        return interval
    return spanning(interval, (value - share * (value - lowest), value + share * (highest - value)))


def replicates_of(result: Result, progress: Progress, only: str | None = None) -> dict[str, Floats]:
    """Returns the bootstrap's replicates. They are kept, since the intervals and every comparison take the same."""
    return _replicates(result, result.settings, only, progress=progress)


@stage(entries=3)
def _replicates(result: Result, settings: Settings, only: str | None, *, progress: Progress) -> dict[str, Floats]:
    return result.uncertainty.replicates(progress, only=only)


@stage(entries=1)
def _auc_influences(result: Result) -> dict[str, Floats]:
    return result.uncertainty.auc_influences()


def class_supports(result: Result) -> dict[str, Support]:
    """Returns each class's support by name, with the images or groups behind it as its trials."""
    assert result.classes
    trials, supports = result.uncertainty.class_trials(), {}
    for index, (name, count) in enumerate(zip(result.classes.names, result.classes.support, strict=True)):
        own_trials = None if trials is None else round(float(min(count, trials[index])))
        supports[name] = Support.of(count, result.classes.support_noun, own_trials)
    return supports


def class_intervals(result: Result, progress: Progress) -> dict[str, Interval]:
    """Returns the 95% interval of each class's `class_key` metric, by name, where the bootstrap can tell one."""
    assert result.classes
    replicates = replicates_of(result, progress).get("classes") if result.units > 1 else None
    if replicates is None:
        return {}
    metric, supports, found = METRICS[result.classes.key], class_supports(result), {}
    stretches = result.uncertainty.gap_stretches(progress).get("classes")
    for index, name in enumerate(result.classes.names):
        value, support = result.classes.table.value(index, metric.key), supports[name]
        if value is None or not support.count:
            continue
        interval = bootstrap_interval(value, replicates[:, index])
        if interval is None:
            continue
        if support.trials is not None:
            interval = widened_for_few(value, interval, support.trials)
        interval = _with_the_unseen(interval, metric, value, support)
        if stretches is not None:
            interval = _without_luck(interval, value, float(stretches[index]))
        found[name] = metric.bounded(interval[0]), metric.bounded(interval[1])
    return found
