"""95% intervals on a run's metrics, and the differences between two runs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from workbench.data.arrays import Floats
from workbench.data.progress import Progress
from workbench.data.runs import BinaryRun
from workbench.evaluation.result import Result
from workbench.evaluation.table_result import TableResult
from workbench.metrics.bootstrap import bootstrap_interval, bootstrap_test
from workbench.metrics.intervals import (
    ALPHA,
    Interval,
    least_p_value,
    mcnemar_p_value,
    normal_interval,
    normal_p_value,
    paired_rate_interval,
    spanning,
    unseen_share,
    wilson,
)
from workbench.metrics.registry import METRICS, Metric
from workbench.metrics.support import Support, smaller

# The bootstrap does not hold for an extreme, nor for a sum of absolute gaps that may truly be 0.
_WITHOUT_INTERVAL = ("max_error", "ece")
_ROUNDING = 1e-10  # of a value: two that are closer are equal


def judged_keys(result: Result) -> list[str]:
    """The metrics that say how good the model is, the headline ones first."""
    keys = dict.fromkeys((*result.headline, *result.metrics))
    return [key for key in keys if METRICS[key].is_judged and result.metrics[key] is not None]


def intervals(result: Result, progress: Progress, only: str | None = None) -> dict[str, Interval]:
    """Returns 95% intervals by metric key: Wilson's for rates, DeLong's for AUC, and otherwise the bootstrap's.

    None of them is a single point: a metric whose uncertainty cannot be told is left out. Asking for `only` one key
    takes fewer replicates.
    """
    rates, found = result.rates, {}
    for key in judged_keys(result):
        if only not in (None, key) or key in _WITHOUT_INTERVAL:
            continue
        if key in rates:
            interval = _rate_interval(*rates[key])
        elif result.units < 2:
            interval = None
        elif key.startswith("roc_auc"):
            interval = _auc_interval(result, key)
        else:
            interval = _resampled_interval(result, key, _replicates(result, progress, quick=only is not None).get(key))
        if interval and not math.isclose(*interval, rel_tol=_ROUNDING):
            found[key] = METRICS[key].bounded(interval[0]), METRICS[key].bounded(interval[1])
    return found


def _rate_interval(hits: float, trials: float) -> Interval | None:
    if not trials:
        return None
    low, high = wilson(hits, trials)
    return float(low), float(high)


def _auc_interval(result: Result, key: str) -> Interval | None:
    if (influence := result.shared("influences", None, result.auc_influences).get(key)) is None:
        return None
    value, support = result.metrics[key] or 0.0, result.support(key)
    low, high = normal_interval(value, influence)
    is_normal = not support.is_thin and 0 < low < high - _ROUNDING and high < 1
    return (low, high) if is_normal else _with_the_unseen((low, high), METRICS[key], value, support)


def _resampled_interval(result: Result, key: str, replicates: Floats | None) -> Interval | None:
    value, support = result.metrics[key] or 0.0, result.support(key)
    if replicates is None or not support.count or (interval := bootstrap_interval(value, replicates)) is None:
        return None
    return _with_the_unseen((interval[0] - result.optimism(key), interval[1]), METRICS[key], value, support)


def _with_the_unseen(interval: Interval, metric: Metric, value: float, support: Support) -> Interval:
    """A bounded metric's interval reaches as far as cases that the sample has missed could move it."""
    (lowest, highest), share = metric.bounds, _unseen(support)
    if math.isinf(highest - lowest):
        return interval
    return spanning(interval, (value - share * (value - lowest), value + share * (highest - value)))


def _unseen(support: Support) -> float:
    return unseen_share(support.count if support.trials is None else support.trials)


@dataclass(frozen=True)
class Difference:
    """The second value minus the first."""

    first: float
    second: float
    support: Support  # the smaller of the two runs'
    interval: Interval | None = None
    p_value: float | None = None

    @property
    def size(self) -> float:
        return self.second - self.first

    @property
    def is_clear(self) -> bool:
        return self.interval is not None and (self.interval[0] > 0 or self.interval[1] < 0)


@dataclass(frozen=True)
class Differences:
    metrics: dict[str, Difference]
    classes: dict[str, Difference] = field(default_factory=dict)  # in the results' `class_key`


def plain_differences(first: Result, second: Result) -> Differences:
    """Returns the differences of the metrics and the classes that are defined in both runs, without tests."""
    metrics = {
        key: Difference(*pair, support=smaller(first.support(key), second.support(key)))
        for key, pair in _values(first, second).items()
    }
    before, after = _class_values(first), _class_values(second)
    classes = {
        name: Difference(
            value, after[name][0], support=Support.of(min(count, after[name][1]), first.class_support_noun)
        )
        for name, (value, count) in before.items()
        if name in after
    }
    return Differences(metrics, classes)


def unpaired_differences(first: Result, second: Result, progress: Progress, only: str | None = None) -> Differences:
    """For independent samples. Each interval's sides are added in squares (Zou and Donner's MOVER)."""
    found = plain_differences(first, second)
    before, after = intervals(first, progress, only), intervals(second, progress, only)
    metrics = {key: _unpaired(each, before.get(key), after.get(key)) for key, each in found.metrics.items()}
    return Differences(metrics, found.classes)


def _unpaired(plain: Difference, before: Interval | None, after: Interval | None) -> Difference:
    if before is None or after is None:
        return plain
    below = math.hypot(plain.second - after[0], before[1] - plain.first)
    above = math.hypot(after[1] - plain.second, plain.first - before[0])
    return replace(plain, interval=(plain.size - below, plain.size + above))


def differences(first: Result, second: Result, progress: Progress, *, tested: bool) -> Differences:
    """On the rows that pair, if any do: DeLong's test for AUC, McNemar's for rates, else a paired bootstrap.

    An interval leaves out 0 exactly when its p-value is under 0.05.
    """
    if pairing := second.pairing(first):
        # In the first's order, so that every later model meets the same draws.
        order = np.argsort(pairing.other, kind="stable")
        first, second = first.on_units(pairing.other[order]), second.on_units(pairing.own[order])
    elif tested:
        return unpaired_differences(first, second, progress)
    plain = plain_differences(first, second)
    if not tested or first.units < 2:
        return plain
    found = _bootstrapped_differences(first, second, plain, progress)
    if isinstance(first, TableResult) and isinstance(second, TableResult):
        found.metrics.update(_delong_differences(first, second, plain))
        for key, (fixed, broken, rows) in _changes(first, second).items():
            interval, p_value = paired_rate_interval(fixed, broken, rows), mcnemar_p_value(fixed, broken)
            found.metrics[key] = replace(plain.metrics[key], interval=interval, p_value=p_value)
    return found


def _replicates(result: Result, progress: Progress, *, quick: bool = False) -> dict[str, Floats]:
    """Kept, since the intervals and every comparison take the same draws."""
    work = partial(result.bootstrap_replicates, progress, quick=quick)
    return result.shared(f"replicates, {quick=}", result.settings, work)


def _bootstrapped_differences(first: Result, second: Result, plain: Differences, progress: Progress) -> Differences:
    if isinstance(first, TableResult) and isinstance(second, TableResult) and first.is_sampled:
        # A plain sample could miss the few rows that make all of the difference.
        is_sampled, kept = True, first.rows_that_differ(second)
        before, after = (each.bootstrap_replicates(progress, kept=kept) for each in (first, second))
    else:
        is_sampled, before, after = False, _replicates(first, progress), _replicates(second, progress)
    metrics, classes = dict(plain.metrics), dict(plain.classes)
    for key in (metrics.keys() & before.keys() & after.keys()).difference(_WITHOUT_INTERVAL):
        metrics[key] = _bootstrapped(metrics[key], METRICS[key], after[key] - before[key], is_sampled=is_sampled)
    places = [{name: index for index, name in enumerate(_class_names(each))} for each in (first, second)]
    for name, each in plain.classes.items():
        changes = after["classes"][:, places[1][name]] - before["classes"][:, places[0][name]]
        classes[name] = _bootstrapped(each, METRICS[first.class_key], changes, is_sampled=is_sampled)
    return Differences(metrics, classes)


def _bootstrapped(plain: Difference, metric: Metric, replicates: Floats, *, is_sampled: bool) -> Difference:
    is_tie = np.abs(replicates) <= _ROUNDING * max(abs(plain.first), abs(plain.second))
    if is_sampled and not np.isnan(replicates).all():
        replicates = replicates - np.nanmean(replicates) + plain.size
    interval, p_value = bootstrap_test(plain.size, np.where(is_tie, 0, replicates))
    # An end at 0 means that in many halves the models do not differ at all.
    return _tested(plain, metric, interval, p_value, few_differ=min(map(abs, interval)) <= _ROUNDING * abs(plain.first))


def _delong_differences(first: TableResult, second: TableResult, plain: Differences) -> dict[str, Difference]:
    before, after = first.auc_influences(), second.auc_influences()
    if not (keys := before.keys() & after.keys() & plain.metrics.keys()):
        return {}
    found, least = {}, least_p_value(len(first.rows_that_differ(second)))
    for key in keys:
        each, influence = plain.metrics[key], after[key] - before[key]
        low, high = normal_interval(each.size, influence)
        p_value = max(normal_p_value(each.size, influence), least) if abs(each.size) > _ROUNDING else 1.0
        few_differ = least >= ALPHA or high - low <= _ROUNDING
        found[key] = _tested(each, METRICS[key], (low, high), p_value, few_differ=few_differ)
    return found


def _tested(plain: Difference, metric: Metric, interval: Interval, p_value: float, *, few_differ: bool) -> Difference:
    """Where few rows differ, the sample says little of how far others might, so the interval allows for those."""
    lowest, highest = metric.bounds
    widest = highest - lowest
    if few_differ:
        scale = 1 if math.isfinite(widest) else max(abs(plain.first), abs(plain.second))
        share = _unseen(plain.support)
        reach = share * scale if p_value >= ALPHA else share * abs(plain.size)
        interval = spanning(interval, (plain.size - reach, plain.size + reach))
    if p_value >= ALPHA:
        interval = spanning(interval, (0.0, 0.0))
    low, high = max(interval[0], -widest), min(interval[1], widest)
    has_interval = math.isfinite(high - low) and low < high
    return replace(plain, interval=(low, high) if has_interval else None, p_value=p_value)


def _changes(first: TableResult, second: TableResult) -> dict[str, tuple[int, int, int]]:
    """The fixed rows, the broken ones and all, of each rate that both models take over the same unweighted rows."""
    keys = first.rates.keys() & second.rates.keys()
    if not keys or first.run.weight is not None or second.run.weight is not None:
        return {}
    before, after = first.merit, second.merit
    among = dict.fromkeys(("accuracy", "subset_accuracy"), np.ones(first.units, dtype=bool))
    own, other = first.run, second.run
    if isinstance(own, BinaryRun) and isinstance(other, BinaryRun) and np.array_equal(own.truth, other.truth):
        among |= {"recall": own.truth == 1, "specificity": own.truth == 0}
    return {
        key: (int((after > before)[rows].sum()), int((after < before)[rows].sum()), int(rows.sum()))
        for key, rows in among.items()
        if key in keys and rows.any()
    }


def _values(first: Result, second: Result) -> dict[str, tuple[float, float]]:
    pairs = {key: (first.metrics[key], second.metrics.get(key)) for key in judged_keys(first)}
    return {key: (a, b) for key, (a, b) in pairs.items() if a is not None and b is not None}


def _class_names(result: Result) -> Sequence[str]:
    return result.class_table.names if result.class_table else ()


def _class_values(result: Result) -> dict[str, tuple[float, float]]:
    """The value and the support of each class that has a value."""
    values = result.class_table.columns[result.class_key].tolist() if result.class_table else []
    classes = zip(_class_names(result), values, result.class_support.tolist(), strict=True)
    return {name: (value, count) for name, value, count in classes if not math.isnan(value)}
