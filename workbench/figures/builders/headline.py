"""The headline metrics, of the run or of the class in view, and the table of classes with their intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.evaluation.results.listing import Field, Listing
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import FALSE_NEGATIVES, FALSE_POSITIVES, TRUE_POSITIVES, BoxSelection, Selection
from workbench.evaluation.statistics.comparison import Difference, differences
from workbench.evaluation.statistics.intervals import class_intervals, intervals
from workbench.evaluation.study import Study
from workbench.figures.wording import as_said, coverage_words, metric_text, threshold_words, tile_name, wins_words
from workbench.metrics.intervals import Interval
from workbench.metrics.registry import METRICS, Values
from workbench.utils.numbers import format_count
from workbench.utils.progress import Progress
from workbench.utils.text import quoted

_BESIDE_THE_LEAD = 3
_BEST_KNOWN = ("accuracy", "precision", "recall")


@dataclass(frozen=True)
class KnownIntervals:
    metrics: Mapping[str, Interval] = field(default_factory=dict)
    classes: Mapping[str, Interval] = field(default_factory=dict)  # of the result's `class_key`


def known_intervals(result: Result, progress: Progress) -> KnownIntervals:
    by_class = class_intervals(result, progress) if result.classes else {}
    return KnownIntervals(intervals(result, progress), by_class)


@dataclass(frozen=True)
class HeadlineMetric:
    key: str
    name: str
    value: str
    interval: str
    coverage: str  # such as "on 4 of 37", if the metric leaves some out
    is_reworded: bool = False  # its name says its sign, so a change in it could not be read


def headline_keys(result: Result) -> list[str]:
    """Returns the one metric that leads, and the three beside it. The best known ones are preferred."""
    has_focus = result.classes is not None and result.classes.focus is not None
    lead, *others = result.classes.keys_of_a_class if result.classes and has_focus else result.headline
    wanted = sorted(others, key=lambda key: key not in _BEST_KNOWN)[:_BESIDE_THE_LEAD]
    return [lead, *(key for key in others if key in wanted)]


def headline_metrics(result: Result, known: KnownIntervals, point: Values | None = None) -> list[HeadlineMetric]:
    """Returns the metrics to read first. With a class in view, they are that class's.

    A `point` holds newer counts and rates than the result has.
    """
    keys, classes = headline_keys(result), result.classes
    if classes is None or classes.focus is None:
        values, intervals = {key: result.metrics[key] for key in keys}, known.metrics
    else:
        values = {key: classes.table.value(classes.focus, key) for key in keys}
        own = known.classes.get(classes.names[classes.focus])
        intervals = {classes.key: own} if own else {}
    if point:
        values, intervals = {key: point.get(key, value) for key, value in values.items()}, {}
    # A bias near 0 would give the others more decimals than they need.
    amounts = [value for key, value in values.items() if METRICS[key].style == "amount" and key != "bias"]

    def headline(key: str) -> HeadlineMetric:
        metric = METRICS[key]
        name, value, interval = as_said(result, key, values[key], intervals.get(key))
        write = metric.column_format(amounts) if metric.style == "amount" else metric.format
        texts = write(value), metric.format_interval(interval), coverage_words(result, key)
        return HeadlineMetric(key, name, *texts, is_reworded=name != tile_name(result, key))

    return list(map(headline, keys))


def headline_changes(study: Study, progress: Progress, *, tested: bool) -> dict[str, Difference]:
    """Returns how the metrics of the run in view, or of its class in view, differ from its baseline's."""
    own = study.of_class_in_view
    if own is None or own.result.baseline is None:
        return {}
    return differences(own.result.baseline, own.result, progress, tested=tested).metrics


def baseline_condition(result: Result) -> str:
    """Returns the baseline's threshold in words if the changes rest on another than the run's own, or else ""."""
    if result.baseline is None or threshold_words(result.baseline) in ("", threshold_words(result)):
        return ""
    if result.baseline.settings.class_thresholds:
        return "The baseline has its own thresholds"
    return f"The baseline is at {threshold_words(result.baseline).lower()}"


def yardstick(result: Result) -> str:
    """Returns what a model that knows nothing would score, where the first headline metric needs that, or else ""."""
    if result.classes and result.classes.focus is not None:
        return f"Of the class {quoted(result.classes.focus_class)}"
    match result.headline[0]:
        case "roc_auc" | "balanced_accuracy":
            return "Guessing gives 0.500"
        case "average_precision" if result.classes:
            return f"Guessing gives {METRICS['average_precision'].format(result.classes.positive_share)}"
        case "accuracy":
            return f"The commonest class alone gives {metric_text(result, 'baseline_accuracy')}"
        case "mae" if result.forecast:
            return wins_words(result)
        case "r2" if result.metrics.get("baseline_mae"):
            return f"Always answering the mean gives R² 0 and MAE {metric_text(result, 'baseline_mae')}"
    return ""


def outcome_counts(result: Result, point: Values | None = None) -> dict[str, Selection]:
    """Returns the counts of TP, FP and FN as texts, such as "12 TP", each with its selection."""
    classes = result.classes
    if classes is None or not (result.objects or classes.positive_choices) or result.run.is_labels_alone:
        return {}
    selections: Sequence[Selection]
    if result.objects:
        selections = [
            BoxSelection(own, classes.focus_class) for own in (TRUE_POSITIVES, FALSE_POSITIVES, FALSE_NEGATIVES)
        ]
    else:
        places = {"tp": (1, 1), "fp": (0, 1), "fn": (1, 0)}
        selections = [classes.confusion.cell(*place) for place in places.values()]
        # The matrix is much quicker to have than all the metrics.
        point = point or {key: classes.confusion.counts[place].item() for key, place in places.items()}
    point, unit = point or classes.operating_point, " (weighted)" if result.items.is_weighted else ""
    texts = (f"{format_count(point[key] or 0)} {key.upper()}{unit}" for key in ("tp", "fp", "fn"))
    return dict(zip(texts, selections, strict=True))


def class_records(result: Result, known: KnownIntervals, search: str = "") -> Listing:
    """Returns the classes whose names hold the search text, with the interval beside the metric that compares them."""
    assert result.classes
    listing, metric = result.classes.listing(), METRICS[result.classes.key]

    names, table = result.classes.names, result.classes.table

    def text(index: int) -> str:
        return metric.format_interval(known.classes.get(names[index]))

    lows = np.array([known.classes.get(name, (np.nan,))[0] for name in result.classes.names])
    interval = Field("95% interval", text, lows.__getitem__, is_number=True, meaning=f"Of {metric.name}")
    name, *others = listing.fields
    lead = [each for each in others if each.title == table.title_of(metric.key)]
    rest = [replace(each, bar=None) for each in others if each not in lead]
    # What says most comes first, since a narrow panel shows only the first columns.
    rest.sort(key=lambda each: (each.title != table.title_of("support"), each.is_number))
    wanted = [search.strip().casefold() in name.casefold() for name in result.classes.names]
    items = listing.items[wanted]
    if metric.style == "count":
        items = items[np.argsort(-result.classes.table.columns[result.classes.key][items], kind="stable")]
    elif len(names) > 2:
        items = items[np.lexsort((table.columns[metric.key][items], result.classes.are_thin[items]))]
    intervals = [interval] if metric.style == "rate" else []
    return replace(listing, items=items, fields=(name, *lead, *intervals, *rest))
