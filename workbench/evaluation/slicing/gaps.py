"""The gaps between subgroups: each slice against the largest, with an interval and a test."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.evaluation.filtering.syntax import parse_filter
from workbench.evaluation.results.result import Result
from workbench.evaluation.slicing.slices import Binning, Slice, is_fold
from workbench.evaluation.statistics.comparison import Difference, unpaired_difference, with_holm
from workbench.metrics.intervals import ALPHA, fisher_p_value, spanning, z_test_p_value
from workbench.metrics.registry import METRICS
from workbench.metrics.support import smaller

_MOST_SUBGROUPS = 12


@dataclass(frozen=True)
class Gaps:
    reference: Slice
    by_slice: Mapping[str, Difference]  # by name: the slice's value minus the reference's


def subgroup_gaps(result: Result, column: str, key: str, found: Sequence[Slice], binning: Binning) -> Gaps | None:
    """Returns the gaps in a metric, from slices that have its intervals. Holm's method allows for their number.

    It is None unless the slices are a few subgroups of a table's rows: not periods, folds, tags, or bins that
    nobody has chosen.
    """
    measured = [part for part in found if part.interval]
    if not 2 <= len(measured) <= len(found) <= _MOST_SUBGROUPS or not _are_subgroups(result, column, binning):
        return None
    # A total grows with a slice, and two ratios are not compared by their difference.
    if key == "cost" or METRICS[key].style == "ratio":
        return None
    reference = max(measured, key=lambda part: (not part.is_missing, part.size))
    gaps = {part.name: _gap(result, key, reference, part) for part in measured if part is not reference}
    return Gaps(reference, with_holm(gaps) if len(gaps) > 1 else gaps)


def _are_subgroups(result: Result, column: str, binning: Binning) -> bool:
    if result.images or result.columns.is_tag(column):
        return False
    feature = result.columns.feature(column)
    if feature.is_date or is_fold(result, feature.name):
        return False
    return (
        feature.labels is not None
        or bool(binning.edges)
        or len(np.unique(feature.values[~np.isnan(feature.values)])) <= _MOST_SUBGROUPS
    )


def _gap(result: Result, key: str, reference: Slice, part: Slice) -> Difference:
    support = smaller(part.supports[key], reference.supports[key])
    plain = Difference(reference.metrics[key] or 0, part.metrics[key] or 0, support)
    gap, design = unpaired_difference(plain, reference.interval, part.interval), result.uncertainty.design
    assert gap.interval
    if design.is_independent and design.weight is None and key in result.uncertainty.rates():
        p_value = fisher_p_value(*_counts(result, reference, key), *_counts(result, part, key))
        # Fisher's test is a little stricter than the interval.
        interval = gap.interval if p_value < ALPHA else spanning(gap.interval, (0.0, 0.0))
        return replace(gap, interval=interval, p_value=p_value, test="Fisher")
    is_delong = key.startswith("roc_auc") and design.is_independent and _is_even(gap)
    return replace(gap, p_value=z_test_p_value(gap.size, gap.interval), test="DeLong" if is_delong else "z-test")


def _counts(result: Result, part: Slice, key: str) -> tuple[int, int]:
    own = result.under(parse_filter(part.where))
    assert own is not None
    hits, trials = own.uncertainty.rates()[key]
    return round(hits), round(trials)


def _is_even(gap: Difference) -> bool:
    """An interval that has been widened for a small slice is no longer DeLong's."""
    return gap.interval is not None and math.isclose(sum(gap.interval) / 2, gap.size, abs_tol=1e-12)
