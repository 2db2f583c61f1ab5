"""A run's metrics by the values of one column. Each slice is a filter, so it can be selected."""

import math
import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from workbench.core.errors import InputError
from workbench.core.options import Role
from workbench.core.source_table import Feature
from workbench.evaluation.filtering.filters import number_text
from workbench.evaluation.filtering.syntax import And, Comparison, Filter, comparisons_in, parse_filter
from workbench.evaluation.periods import Period
from workbench.evaluation.results.result import Result
from workbench.evaluation.statistics.intervals import intervals
from workbench.metrics.intervals import Interval
from workbench.metrics.registry import METRICS, Values
from workbench.metrics.support import Support
from workbench.utils.arrays import Floats
from workbench.utils.caching import stage
from workbench.utils.progress import Progress
from workbench.utils.text import format_day, shortened

_MOST_SLICES = 200
_FEW_NUMBERS = 12
_BINS = 8
_MISSING, _OTHERS = "(missing)", "(all others)"


@dataclass(frozen=True)
class Binning:
    """The user's own bins: the edges for a column of numbers, and the period for one of dates."""

    edges: tuple[float, ...] = ()
    period: Period | None = None


AUTOMATIC_BINS = Binning()
# Each period's unit, its length in that unit, and the most slices for which it is chosen unasked.
_PERIODS = {
    Period.HOUR: ("h", 1, 24),
    Period.DAY: ("D", 1, 31),
    Period.WEEK: ("D", 7, 13),
    Period.MONTH: ("M", 1, 36),
    Period.QUARTER: ("M", 3, 0),
    Period.YEAR: ("Y", 1, math.inf),
}


def parse_edges(given: Any) -> tuple[float, ...]:
    """Reads bin edges such as "18, 40, 65", or a list of numbers."""
    words = re.split(r"[\s,;]+", given.replace("−", "-").strip(" ,;")) if isinstance(given, str) else given
    try:
        edges = sorted({float(each) for each in words if each != ""})
    except (ValueError, TypeError):
        raise ValueError(f'"{given}" is no list of numbers, such as 18,40,65') from None
    if isinstance(given, str) and re.search(r"\d,0\d", given):
        raise ValueError(f'a comma parts the edges, so write "{given}" without thousands separators')
    if not all(map(math.isfinite, edges)) or len(edges) >= _MOST_SLICES:
        raise ValueError(f"it takes fewer than {_MOST_SLICES} finite numbers")
    return tuple(edges)


@dataclass(frozen=True)
class Slice:
    name: str  # its key in the JSON, where a range stands by its two edges
    label: str
    where: str
    size: int
    metrics: Values
    supports: dict[str, Support]  # of each metric that says how good the model is
    interval: Interval | None  # of the metric that was asked for

    @property
    def is_missing(self) -> bool:
        """Whether it holds the rows that have no value in the column."""
        condition = parse_filter(self.where)
        return isinstance(condition, Comparison) and condition.sign == "missing"


def slices(
    result: Result, column: str, progress: Progress, interval_of: str | None = None, binning: Binning = AUTOMATIC_BINS
) -> list[Slice]:
    """Returns the run's metrics for each value, range or period of the column. Empty slices are left out.

    With `interval_of`, each slice also has that metric's 95% interval.
    """
    feature, filters, found = result.columns.feature(column), slice_filters(result, column, binning), []
    at_hand = {} if interval_of else result.columns.metrics_by_label(feature.name)
    is_whole = holds_whole_numbers(feature)
    for index, (name, condition) in enumerate(filters.items()):

        def report(step: str = "", share: float = 0, index: int = index) -> None:
            progress(f"Slicing by {feature.name}", (index + share) / len(filters))

        report()
        label = slice_label(name, condition, is_whole=is_whole)
        if name in at_hand:
            found.append(Slice(name, label, condition.text, *at_hand[name], None))
        elif part := result.under(condition):
            size = result.items.extent_of(condition.mask(result.columns.passes))
            interval = intervals(part, report, interval_of).get(interval_of) if interval_of else None
            supports = {key: part.uncertainty.support(key) for key in part.metrics if METRICS[key].measures_quality}
            found.append(Slice(name, label, condition.text, size, part.metrics, supports, interval))
    return [part for part in found if part.size]


def holds_whole_numbers(feature: Feature) -> bool:
    if feature.labels is not None or feature.is_date:
        return False
    return bool(np.array_equal(feature.values, feature.values.round(), equal_nan=True))


def slice_label(name: str, condition: Filter, *, is_whole: bool) -> str:
    """Returns what a slice is called. A range of whole numbers goes by the first and the last that it holds."""
    bounds = {own.sign: own.values[0] for own in comparisons_in(condition) if own.sign in (">=", "<")}
    if not is_whole or not bounds:
        return name
    first = math.ceil(float(bounds[">="])) if ">=" in bounds else None
    last = math.ceil(float(bounds["<"])) - 1 if "<" in bounds else None
    if first is None:
        return f"up to {last}"
    if last is None:
        return f"{first} and over"
    return str(first) if first == last else f"{first} to {last}"


def slice_filters(result: Result, column: str, binning: Binning = AUTOMATIC_BINS) -> dict[str, Filter]:
    """Returns the filter of each slice, by its name."""
    feature = result.columns.feature(column)
    if result.columns.is_tag(column):
        # An item may have several tags, so these slices overlap.
        filters: dict[str, Filter] = {name: Comparison(feature.name, "=", (name,)) for name in result.tags.names}
        return filters | {_unlike(filters, "(no tag)"): Comparison(feature.name, "missing")}
    return _filters(feature, binning, each_value=is_fold(result, feature.name))


def mean_and_sd(found: list[Slice]) -> dict[str, tuple[float, float]]:
    """Of each metric that all the slices have."""
    keys = [key for key in found[0].metrics if METRICS[key].measures_quality] if len(found) > 1 else []
    table = {key: np.array([each.metrics[key] for each in found], dtype=float) for key in keys}
    return {key: (float(row.mean()), float(row.std(ddof=1))) for key, row in table.items() if not np.isnan(row).any()}


def is_fold(result: Result, column: str) -> bool:
    return (Role.FOLD, column) in result.run.roles


@stage(entries=1)
def example_filter(result: Result) -> str:
    """Returns a filter that would work on this run, to show how one is written."""
    truth = [name for role, name in result.run.roles if role is Role.TRUTH]
    for name in [name for name in (*result.items.slicing_columns, *truth) if name in result.columns.names][:1]:
        feature = result.columns.feature(name)
        if feature.labels:
            return Comparison(feature.name, "=", (shortened(feature.labels[0], 20),)).text
        if len(known := np.unique(feature.values[:1000][~np.isnan(feature.values[:1000])])):
            middle = known[len(known) // 2]
            value = format_day(middle) if feature.is_date else number_text(float(f"{middle:.3g}"))
            return Comparison(
                feature.name, "=" if len(known) <= _FEW_NUMBERS and not feature.is_date else ">=", (value,)
            ).text
    return "age >= 40"


@stage(entries=1)
def filter_words(result: Result) -> dict[str, Sequence[str]]:
    """Returns the labels of each column that a filter can be completed with. Most columns have none at hand."""
    words: dict[str, Sequence[str]] = dict.fromkeys(filter(None, result.columns.names), ())
    return words | {feature.name: feature.labels for feature in result.items.known_features() if feature.labels}


def _filters(feature: Feature, binning: Binning, *, each_value: bool) -> dict[str, Filter]:
    column, known = feature.name, feature.values[~np.isnan(feature.values)]
    if feature.labels is not None:
        filters = _label_filters(feature, column, known)
    elif not len(known):
        filters = {}
    elif feature.is_date:
        filters = _period_filters(column, known, binning.period)
    elif binning.edges:
        filters = _edge_filters(column, list(map(number_text, binning.edges)))
    elif len(distinct := np.unique(known)) <= (_MOST_SLICES if each_value else _FEW_NUMBERS):
        filters = {number_text(value): Comparison(column, "=", (number_text(value),)) for value in distinct.tolist()}
    else:
        filters = _bin_filters(column, known, distinct)
    if len(known) < len(feature.values):
        filters[_unlike(filters, _MISSING)] = Comparison(column, "missing")
    return filters


def _unlike(labels: Container[str], name: str) -> str:
    return _unlike(labels, f"({name})") if name in labels else name


def _label_filters(feature: Feature, column: str, known: Floats) -> dict[str, Filter]:
    assert feature.labels is not None
    counts = np.bincount(known.astype(int), minlength=len(feature.labels))
    present = np.count_nonzero(counts)
    if present > _MOST_SLICES and counts.max() == 1:
        raise InputError(f'Every row has its own "{feature.name}", so that makes no slices. Choose another column.')
    names = [
        feature.labels[index] for index in np.sort(np.argsort(-counts, kind="stable")[: min(present, _MOST_SLICES)])
    ]
    filters: dict[str, Filter] = {name: Comparison(column, "=", (name,)) for name in names}
    if present > _MOST_SLICES:
        filters[_unlike(names, _OTHERS)] = Comparison(column, "=", tuple(names), negated=True)
    return filters


def _bin_filters(column: str, known: Floats, distinct: Floats) -> dict[str, Filter]:
    """Bins of about equal count, whose edges are the shortest numbers that keep them apart."""
    exact = np.unique(np.quantile(known, np.arange(1, _BINS) / _BINS, method="higher"))
    exact = exact[exact > distinct[0]] if exact[-1] > distinct[0] else distinct[1:2]
    gap = np.diff(np.unique(np.r_[distinct[0], exact, distinct[-1]])).min()
    edges = [number_text(round(edge, 1 - int(np.floor(np.log10(gap))))) for edge in exact.tolist()]
    return _edge_filters(column, edges)


def _edge_filters(column: str, edges: Sequence[str]) -> dict[str, Filter]:
    inner = {f"{low} to {high}": _range(column, low, high) for low, high in pairwise(edges)}
    return {
        f"under {edges[0]}": Comparison(column, "<", (edges[0],)),
        **inner,
        f"{edges[-1]} and over": _range(column, edges[-1], None),
    }


def _period_filters(column: str, known: Floats, period: Period | None) -> dict[str, Filter]:
    """Without a period it takes the finest that makes few enough slices. One that makes too many is lengthened."""
    ends = np.array([known.min(), known.max()]).astype(np.int64).astype("datetime64[s]")
    for unit, step, most in [_PERIODS[period]] if period else _PERIODS.values():
        first, last = ends.astype(f"datetime64[{unit}]")
        if (last - first).astype(int) < most * step:
            break
    if period in (Period.WEEK, Period.QUARTER):
        # Weeks start on a Monday, as 5 January 1970 was, and quarters in January.
        first -= (first.astype(int) - (4 if period is Period.WEEK else 0)) % step
    step = max(step, int((last - first).astype(int)) // _MOST_SLICES + 1)
    starts = np.arange(first, last + 1, step)
    exact = np.datetime_as_string(starts, "m" if unit == "h" else "D")
    names = [str(name).replace("T", " ") for name in (exact if unit == "h" else starts)]
    prefix = "" if step == 1 else "week from " if (unit, step) == ("D", 7) else "from "
    # The last has no end, which could lie past the year 9999.
    periods = zip(names, exact.tolist(), [*exact[1:].tolist(), None], strict=True)
    return {prefix + name: _range(column, start, end) for name, start, end in periods}


def _range(column: str, low: str, high: str | None) -> Filter:
    from_low = Comparison(column, ">=", (low,))
    return from_low if high is None else And((from_low, Comparison(column, "<", (high,))))
