"""The differences between two runs, with their intervals and tests."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.evaluation.results.result import Result
from workbench.evaluation.statistics.intervals import (
    EQUAL_WITHIN,
    WITHOUT_INTERVAL,
    class_supports,
    intervals,
    quality_keys,
    replicates_of,
)
from workbench.metrics.bootstrap import bootstrap_test
from workbench.metrics.intervals import (
    ALPHA,
    Interval,
    holm,
    least_p_value,
    mcnemar_p_value,
    normal_interval,
    normal_p_value,
    paired_rate_interval,
    spanning,
    student_test,
    unseen_share,
)
from workbench.metrics.registry import METRICS, Metric
from workbench.metrics.support import Support, smaller
from workbench.metrics.unit_statistics import discordant_counts
from workbench.utils.arrays import Bools, Floats
from workbench.utils.numbers import format_rounded_down
from workbench.utils.progress import Progress


@dataclass(frozen=True)
class Difference:
    """The second value minus the first."""

    first: float
    second: float
    support: Support  # the smaller of the two runs'
    promised: float | None = None  # the value that both should have
    interval: Interval | None = None
    p_value: float | None = None
    test: str = ""  # the name of the one that gave the p-value
    p_is_floor: bool = False  # the p-value is the least that the bootstrap could give
    adjusted_p_value: float | None = None  # for the number of classes or subgroups that were compared

    @property
    def size(self) -> float:
        return self.second - self.first

    @property
    def is_clear(self) -> bool:
        if self.adjusted_p_value is not None and self.adjusted_p_value >= ALPHA:
            return False
        return self.interval is not None and (self.interval[0] > 0 or self.interval[1] < 0)


@dataclass(frozen=True)
class Differences:
    metrics: dict[str, Difference]
    classes: dict[str, Difference] = field(default_factory=dict)  # in the results' `class_key`


def plain_differences(first: Result, second: Result) -> Differences:
    """Returns the differences of the metrics and the classes that are defined in both runs, without tests."""
    metrics = {
        key: Difference(
            *pair,
            support=smaller(first.uncertainty.support(key), second.uncertainty.support(key)),
            promised=second.promised(key),
        )
        for key, pair in _values(first, second).items()
    }
    if not (first.classes and second.classes) or first.classes.key != second.classes.key:
        return Differences(metrics)
    before, after = _class_values(first), _class_values(second)
    supports, other_supports = class_supports(first), class_supports(second)
    classes = {
        name: Difference(value, after[name], support=smaller(supports[name], other_supports[name]))
        for name, value in before.items()
        if name in after
    }
    return Differences(metrics, classes)


def unpaired_differences(first: Result, second: Result, progress: Progress, only: str | None = None) -> Differences:
    """For independent samples. Each interval's sides are added in squares (Zou and Donner's MOVER)."""
    found = plain_differences(first, second)
    before, after = intervals(first, progress, only), intervals(second, progress, only)
    metrics = {key: unpaired_difference(each, before.get(key), after.get(key)) for key, each in found.metrics.items()}
    return Differences(metrics, found.classes)


def unpaired_difference(plain: Difference, before: Interval | None, after: Interval | None) -> Difference:
    """Returns the difference with the interval that follows from those of its two independent values."""
    if before is None or after is None:
        return plain
    below = math.hypot(plain.second - after[0], before[1] - plain.first)
    above = math.hypot(after[1] - plain.second, plain.first - before[0])
    return replace(plain, interval=(plain.size - below, plain.size + above))


def differences(first: Result, second: Result, progress: Progress, *, tested: bool) -> Differences:
    """On the rows that pair, if any do: DeLong's test for AUC, McNemar's for rates, else a paired bootstrap.

    An interval leaves out 0 exactly when its p-value is under 0.05. A metric that needs scores is compared on the rows
    that both runs have scores for, so that leaving out the hard ones gains nothing.
    """
    found = _differences(first, second, progress, tested=tested)
    if (first.scored is first and second.scored is second) or not second.pairing(first):
        return found
    of_scores = {}
    if second.scored.pairing(first.scored):
        of_scores = _differences(first.scored, second.scored, progress, tested=tested).metrics
    metrics = {}
    for key, difference in found.metrics.items():
        if key not in first.score_keys:
            metrics[key] = difference
        elif key in of_scores:
            metrics[key] = of_scores[key]
    return Differences(metrics, found.classes)


def _differences(first: Result, second: Result, progress: Progress, *, tested: bool) -> Differences:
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
    if first.uncertainty.design.is_independent:
        found.metrics.update(_delong_differences(first, second, plain))
        for key, (fixed, broken, rows) in _changes(first, second).items():
            interval, p_value = paired_rate_interval(fixed, broken, rows), mcnemar_p_value(fixed, broken)
            found.metrics[key] = replace(plain.metrics[key], interval=interval, p_value=p_value, test="McNemar")
    return found


def _bootstrapped_differences(first: Result, second: Result, plain: Differences, progress: Progress) -> Differences:
    sampled = first.uncertainty.replicates_beside(second.uncertainty, progress)
    before, after = sampled or (replicates_of(first, progress), replicates_of(second, progress))
    metrics, stretches = dict(plain.metrics), _shared_stretches(first, second, progress)
    for key in (metrics.keys() & before.keys() & after.keys()).difference(WITHOUT_INTERVAL):
        changes = after[key] - before[key]
        if key in stretches:
            metrics[key] = _by_spread(metrics[key], METRICS[key], changes, stretches[key])
        else:
            metrics[key] = bootstrapped(metrics[key], METRICS[key], changes, is_sampled=sampled is not None)
    if not (plain.classes and first.classes and second.classes):
        return Differences(metrics)
    old, new = _by_class(first, before["classes"], progress), _by_class(second, after["classes"], progress)
    classes = {}
    for name, difference in plain.classes.items():
        changes = new[name].replicates - old[name].replicates
        stretch = (old[name].stretch + new[name].stretch) / 2
        classes[name] = _by_spread(difference, METRICS[first.classes.key], changes, stretch)
    return Differences(metrics, with_holm(classes))


def _shared_stretches(first: Result, second: Result, progress: Progress) -> dict[str, float]:
    """Returns the mean of both runs' `gap_stretches`, for each metric that has them."""
    before, after = first.uncertainty.gap_stretches(progress), second.uncertainty.gap_stretches(progress)
    return {key: float(before[key] + after[key]) / 2 for key in before.keys() & after.keys() - {"classes"}}


@dataclass(frozen=True, eq=False)
class _ResampledClass:
    replicates: Floats
    stretch: float


def _by_class(result: Result, replicates: Floats, progress: Progress) -> dict[str, _ResampledClass]:
    """Returns each class's share of the bootstrap by name, since two runs may order their classes differently."""
    assert result.classes
    stretches = result.uncertainty.gap_stretches(progress).get("classes", np.ones(len(result.classes.names)))
    return {
        name: _ResampledClass(replicates[:, index], float(stretches[index]))
        for index, name in enumerate(result.classes.names)
    }


def with_holm(found: dict[str, Difference]) -> dict[str, Difference]:
    """Returns the differences with Holm's adjustment for their number."""
    adjusted = holm(np.array([difference.p_value for difference in found.values()], dtype=float))
    return {
        name: replace(difference, adjusted_p_value=p_value)
        for (name, difference), p_value in zip(found.items(), adjusted.tolist(), strict=True)
    }


def _by_spread(plain: Difference, metric: Metric, replicates: Floats, stretch: float) -> Difference:
    """Returns the difference with Student's test on the replicates' spread.

    A count of replicates could never give a p-value that passes Holm's adjustment for many classes. The spread can,
    and for AP it is free of the halves' own bias.
    """
    known, plain = replicates[~np.isnan(replicates)], replace(plain, test="bootstrap")
    if len(known) < 2:
        return _tested(plain, metric, (-math.inf, math.inf), 1.0, few_differ=False)
    spread, trials = float(known.std(ddof=1)), plain.support.independent_count
    (low, high), p_value = student_test(plain.size, spread, min(trials, len(known)))
    # Luck closes a share of both runs' gaps to 1, and so hides that share of their difference.
    interval = spanning((stretch * low, stretch * high), (plain.size, plain.size))
    # Few rows, images or groups may all favour one model by chance. If few differ, many halves hold none of them.
    silent_share = 1 - np.count_nonzero(~_is_tie(plain, known)) / len(replicates)
    least = max(least_p_value(trials), min(2 * silent_share, 1.0))
    few_differ = least >= ALPHA or spread <= EQUAL_WITHIN
    return _tested(plain, metric, interval, max(p_value, least), few_differ=few_differ)


def _is_tie(plain: Difference, replicates: Floats) -> Bools:
    return np.abs(replicates) <= EQUAL_WITHIN * max(abs(plain.first), abs(plain.second))


def bootstrapped(plain: Difference, metric: Metric, replicates: Floats, *, is_sampled: bool) -> Difference:
    """Returns the difference with the interval and the test that its replicates give."""
    is_tie = _is_tie(plain, replicates)
    if is_sampled and not np.isnan(replicates).all():
        replicates = replicates - np.nanmean(replicates) + plain.size
    interval, p_value = bootstrap_test(plain.size, np.where(is_tie, 0, replicates))
    # An end at 0 means that in many halves the models do not differ at all.
    few_differ = min(map(abs, interval)) <= EQUAL_WITHIN * abs(plain.first)
    tested = _tested(plain, metric, interval, p_value, few_differ=few_differ)
    return replace(tested, test="bootstrap", p_is_floor=p_value <= 2 / (len(replicates) + 1) < ALPHA)


def _delong_differences(first: Result, second: Result, plain: Differences) -> dict[str, Difference]:
    before, after = first.uncertainty.auc_influences(), second.uncertainty.auc_influences()
    if not (keys := before.keys() & after.keys() & plain.metrics.keys()):
        return {}
    found, least = {}, least_p_value(len(first.uncertainty.units_that_differ(second.uncertainty)))
    for key in keys:
        each, influence = plain.metrics[key], after[key] - before[key]
        low, high = normal_interval(each.size, influence)
        p_value = max(normal_p_value(each.size, influence), least) if abs(each.size) > EQUAL_WITHIN else 1.0
        few_differ = least >= ALPHA or high - low <= EQUAL_WITHIN
        found[key] = _tested(replace(each, test="DeLong"), METRICS[key], (low, high), p_value, few_differ=few_differ)
    return found


def _tested(plain: Difference, metric: Metric, interval: Interval, p_value: float, *, few_differ: bool) -> Difference:
    """Where few rows differ, the sample says little of how far others might, so the interval allows for those."""
    lowest, highest = metric.bounds
    widest = highest - lowest
    if few_differ:
        scale = 1 if math.isfinite(widest) else max(abs(plain.first), abs(plain.second))
        share = unseen_share(plain.support.independent_count)
        reach = share * scale if p_value >= ALPHA else share * abs(plain.size)
        interval = spanning(interval, (plain.size - reach, plain.size + reach))
    if p_value >= ALPHA:
        interval = spanning(interval, (0.0, 0.0))
    low, high = max(interval[0], -widest), min(interval[1], widest)
    has_interval = math.isfinite(high - low) and low < high
    return replace(plain, interval=(low, high) if has_interval else None, p_value=p_value)


def _changes(first: Result, second: Result) -> dict[str, tuple[int, int, int]]:
    """Returns the fixed rows, the broken ones and all, of each proportion that McNemar's test holds for."""
    if not (first.uncertainty.design.allows_mcnemar and second.uncertainty.design.allows_mcnemar):
        return {}
    before, after = first.uncertainty.unit_statistics(), second.uncertainty.unit_statistics()
    counts = {key: discordant_counts(each, after[key]) for key, each in before.items() if key in after}
    return {key: each for key, each in counts.items() if each}


def _values(first: Result, second: Result) -> dict[str, tuple[float, float]]:
    pairs = {
        key: (first.metrics[key], second.metrics.get(key))
        for key in quality_keys(first)
        if key not in second.incomparable(first) and METRICS[key].style != "ratio"
    }
    if "net_benefit" in pairs and first.metrics["threshold"] != second.metrics["threshold"]:
        del pairs["net_benefit"]  # the threshold sets what a false positive costs
    if first.units != second.units:
        pairs.pop("cost", None)  # a total, which grows with the rows
    return {key: (a, b) for key, (a, b) in pairs.items() if a is not None and b is not None}


def _class_values(result: Result) -> dict[str, float]:
    """Returns the value of each class that has one."""
    assert result.classes
    values = result.classes.table.columns[result.classes.key].tolist()
    return {name: value for name, value in zip(result.classes.names, values, strict=True) if not math.isnan(value)}


def cut_warning(*results: Result) -> str:
    """Returns what a comparison must say if any of its runs was saved above a high confidence, or else ""."""
    cuts = [
        f"{result.run.name} has no detection under confidence {format_rounded_down(result.thresholding.saved_above)}"
        for result in results
        if result.thresholding and result.thresholding.saved_above is not None
    ]
    if not cuts:
        return ""
    return f"{', and '.join(cuts)}. Such a cut lowers AP and AR, so their differences may not be the models' own."
