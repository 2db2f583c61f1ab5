"""Finding the slices in which a model is clearly worse than elsewhere, or worse than its baseline."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from workbench.core.source_table import Feature, is_outcome_name
from workbench.evaluation.filtering.syntax import And, Comparison, Filter, Not, conjuncts
from workbench.evaluation.results.error_measures import ErrorMeasure
from workbench.evaluation.results.result import Result
from workbench.evaluation.settings import Settings
from workbench.evaluation.slicing.conditions import ColumnConditions, conditions_of
from workbench.evaluation.slicing.texts import Texts, texts_of
from workbench.metrics.bootstrap import subsample
from workbench.metrics.intervals import ALPHA, Interval, wilson
from workbench.metrics.slice_search import FEWEST_ITEMS, SliceSearch, as_ranks
from workbench.metrics.word_search import WordSearch
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.caching import stage
from workbench.utils.progress import Progress

ITEMS_SEARCHED = 200_000
_COLUMNS_SEARCHED = 60
_MOST_SLICES = 6  # of one metric
_LEAST_SHARE = 0.02  # of all the error
_LEAST_RATIO = 1.3  # of the slice's mean error to that of the rest
_LARGE_SHARE = 0.1  # a slice that explains so much matters at any ratio
_LEAKS_FROM = 0.95  # the share of an output's variance, in ranks, that lies between a column's bins
_Z = 1.96


@dataclass(frozen=True)
class WeakSlice:
    filter: str
    rows: int  # or queries, objects or detections
    key: str
    value: float
    rest: float  # the metric outside the slice, or the baseline's in it
    interval: Interval
    p_value: float  # adjusted for the whole search, by Bonferroni's method
    test: str
    share: float  # of all the error, which would go if the slice were as good as `rest`
    size_words: str
    baseline: str = ""  # its name, if the slice is one in which the baseline is better
    within: str = ""  # the filter of the true class that it lies in, if the `rest` is that class's other rows


def weak_slices(result: Result, progress: Progress) -> list[WeakSlice]:
    """Returns the slices in which the run is weak, the one that explains most of its error first."""
    return _search(result, result.settings, None, progress=progress)


def worse_slices(result: Result, progress: Progress) -> list[WeakSlice]:
    """Returns the slices in which the run falls behind its baseline, and further than it does elsewhere."""
    baseline = result.baseline
    return _search(result, result.settings, (baseline.run, baseline.settings), progress=progress) if baseline else []


@stage(entries=3)
def _search(result: Result, settings: Settings, baseline: Hashable, *, progress: Progress) -> list[WeakSlice]:
    measures = [each for each in result.error_measures() if len(each.items) >= 2 * FEWEST_ITEMS]
    if baseline:
        measures = [
            each.at(np.flatnonzero(~np.isnan(each.baseline_error)))
            for each in measures
            if each.baseline_error is not None
        ]
    found: list[WeakSlice] = []
    for measure in measures:
        texts = texts_of(result, measure, progress)
        # Every search has an equal part of the chance of a false discovery.
        searches = len(measures) * (2 if texts else 1)
        found += _slices_of(result, measure, searches, progress, against_baseline=bool(baseline))
        if texts:
            found += _slices_by_words(result, measure, texts, searches, against_baseline=bool(baseline))
    return sorted(found, key=lambda each: -each.share)


def searched_columns(result: Result, measure: ErrorMeasure, progress: Progress) -> list[ColumnConditions]:
    """Returns the conditions on the measure's columns, without the columns that give away the outcome."""
    names, found = [name for name in measure.columns if not is_outcome_name(name)][:_COLUMNS_SEARCHED], []
    for done, name in enumerate(names):
        progress("Searching for weak slices", done / len(names))
        feature = result.columns.feature(name).take(measure.items)
        if (conditions := conditions_of(feature)) and not _leaks(feature, conditions.binned.codes, measure):
            found.append(conditions)
    return found


def _leaks(feature: Feature, codes: Ints, measure: ErrorMeasure) -> bool:
    """A column leaks if it is an output under another name, or if its bins alone tell the errors from the rest."""
    if not measure.outputs:
        return False
    some = slice(None, None, len(codes) // 5_000 + 1)
    codes, known = codes[some], ~np.isnan(feature.values[some])
    for values in (measure.error[some].astype(float), *(each[some] for each in measure.outputs)):
        ranks = as_ranks(values) - 0.5
        if not (total := ranks @ ranks):
            continue
        sizes = np.bincount(codes)
        explained = (np.bincount(codes, ranks) ** 2 / np.maximum(sizes, 1)).sum() / total
        if explained > _LEAKS_FROM and known.mean() > 0.5:
            return True
    return False


def _slices_of(
    result: Result, whole: ErrorMeasure, searches: int, progress: Progress, *, against_baseline: bool
) -> Iterator[WeakSlice]:
    count = len(whole.items)
    measure = whole if count <= ITEMS_SEARCHED else whole.at(subsample(count, ITEMS_SEARCHED))
    if not count or not (columns := searched_columns(result, measure, progress)):
        return
    values, changes = _searched_values(measure, against_baseline=against_baseline)
    search = SliceSearch([each.binned for each in columns], values, measure.clusters, changes)
    reported: list[tuple[Bools, set[int]]] = []
    for _ in range(_MOST_SLICES):
        if (found := search.best(ALPHA / searches, progress)) is None:
            return
        mask, own_columns = search.mask(found.conditions), {at for at, _ in found.conditions}
        search.take_out(mask)
        if any(_repeats(mask, earlier, shares_a_column=bool(own_columns & theirs)) for earlier, theirs in reported):
            continue
        parts = [part for at, index in found.conditions for part in conjuncts(columns[at].filters[index])]
        condition = And(tuple(parts)) if len(parts) > 1 else parts[0]
        if weak := _measured(result, whole, condition, found.p_value * searches, against_baseline=against_baseline):
            reported.append((mask, own_columns))
            yield weak


def _slices_by_words(
    result: Result, whole: ErrorMeasure, texts: Texts, searches: int, *, against_baseline: bool
) -> Iterator[WeakSlice]:
    assert result.columns.text_column is not None
    measure, column = whole.at(texts.places), result.columns.names[result.columns.text_column]
    values, changes = _searched_values(measure, against_baseline=against_baseline)
    search = WordSearch(texts.occurrences, values, texts.labels, texts.lengths, measure.clusters, changes)
    for _ in range(_MOST_SLICES):
        if (found := search.best(ALPHA / searches)) is None:
            return
        search.is_left &= ~found.mask
        has_it = Comparison(column, "has", (found.phrase,))
        within = None if found.label is None else texts.classes[found.label]
        condition = And((has_it, within)) if within else has_it
        p_value = found.p_value * searches
        if weak := _measured(result, whole, condition, p_value, against_baseline=against_baseline, within=within):
            yield weak


def _searched_values(measure: ErrorMeasure, *, against_baseline: bool) -> tuple[Floats, Floats | None]:
    """Returns the values and the changes that `SliceSearch` takes."""
    values = measure.error.astype(float)
    if not against_baseline or measure.baseline_error is None:
        return values if measure.error.dtype == bool else as_ranks(values), None
    values = values - measure.baseline_error
    return as_ranks(values), np.sign(values) * as_ranks(np.abs(values))


def _repeats(mask: Bools, earlier: Bools, *, shares_a_column: bool) -> bool:
    """A slice repeats an earlier one if it lies mostly within that, or merely widens it along one of its columns."""
    shared = np.count_nonzero(mask & earlier)
    return bool(shared > mask.sum() / 2 or (shares_a_column and shared > earlier.sum() / 2))


def _measured(
    result: Result,
    measure: ErrorMeasure,
    condition: Filter,
    p_value: float,
    *,
    against_baseline: bool,
    within: Filter | None = None,
) -> WeakSlice | None:
    """Returns the slice with its numbers on all the data, or None if it explains too little to matter."""
    inside = _under(result, measure, condition)
    if not against_baseline:
        other = _under(result, measure, And((within, Not(condition))) if within else Not(condition))
    elif result.objects and result.baseline:
        other = _under(result.baseline, measure, condition)
    else:
        other = inside and replace(inside, error=cast(Floats, inside.baseline_error))
    if inside is None or other is None:
        return None
    mean, rest = (float(np.average(each.error, weights=each.weight)) for each in (inside, other))
    share = (mean - rest) * _weights(inside).sum() / (measure.error @ _weights(measure))
    if share < (_LEAST_SHARE if mean >= _LEAST_RATIO * rest else _LARGE_SHARE):
        return None
    low, high = sorted(map(measure.metric_of, _interval(inside, mean)))
    is_of_a_class = measure.noun in ("positives", "negatives")
    rows = result.items.extent_of(condition.mask(result.columns.passes)) if is_of_a_class else len(inside.items)
    return WeakSlice(
        condition.text,
        rows,
        measure.key,
        measure.metric_of(mean),
        measure.metric_of(rest),
        (low, high),
        p_value,
        "G-test" if measure.error.dtype == bool and not against_baseline else "rank-sum",
        share,
        f"{rows:,} {'rows' if is_of_a_class else measure.noun}",
        result.baseline.run.name if against_baseline and result.baseline else "",
        within.text if within else "",
    )


def _under(result: Result, measure: ErrorMeasure, condition: Filter) -> ErrorMeasure | None:
    """Returns the measure under a filter, or None if that leaves no items."""
    if result.objects:
        # Under a filter the boxes are matched afresh, and the numbers must be those that a click then shows.
        part = result.under(condition)
        own = next((each for each in part.error_measures() if each.key == measure.key), None) if part else None
    else:
        own = measure.at(np.flatnonzero(condition.mask(result.columns.passes)[measure.items]))
    return own if own and _weights(own).any() else None


def _weights(measure: ErrorMeasure) -> Floats:
    return np.ones(len(measure.items)) if measure.weight is None else measure.weight


def _interval(measure: ErrorMeasure, mean: float) -> Interval:
    """Returns the 95% interval of the mean error, which allows for weights and clusters."""
    own = _weights(measure) / _weights(measure).sum()
    terms = own * (measure.error - mean)
    trials = 1 / (own @ own)
    if measure.clusters is not None:
        terms = np.bincount(measure.clusters, terms)
    variance = float(terms @ terms)
    if measure.error.dtype != bool:
        return max(mean - _Z * math.sqrt(variance), 0), mean + _Z * math.sqrt(variance)
    trials = min(trials, mean * (1 - mean) / variance) if variance else trials
    low, high = wilson(mean * trials, trials)
    return float(low), float(high)
