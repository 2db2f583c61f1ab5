"""The headline metrics, of the run or of the class in view, and the table of classes with their intervals."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.evaluation.results.listing import Field, Listing
from workbench.evaluation.results.result import Result
from workbench.evaluation.statistics.intervals import class_intervals, intervals
from workbench.figures.wording import as_said, coverage_words, operating_words, trivial_baseline
from workbench.metrics.intervals import Interval
from workbench.metrics.registry import METRICS, Values
from workbench.utils.numbers import format_count
from workbench.utils.progress import Progress
from workbench.utils.text import quoted

_TILES = 6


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


def headline_metrics(result: Result, known: KnownIntervals, point: Values | None = None) -> list[HeadlineMetric]:
    """Returns the metrics to read first. With a class in view, they are that class's.

    A `point` holds newer counts and rates than the result has.
    """

    def headline(key: str, value: float | None, interval: Interval | None) -> HeadlineMetric:
        metric = METRICS[key]
        if point:
            value, interval = point.get(key, value), None
        name, value, interval = as_said(result, key, value, interval)
        return HeadlineMetric(
            key,
            name,
            metric.format(value),
            metric.format_interval(interval),
            coverage_words(result, key),
        )

    if not result.classes or result.classes.focus is None:
        return [headline(key, result.metrics[key], known.metrics.get(key)) for key in result.headline]
    classes, focus = result.classes, result.classes.focus
    own = {classes.key: known.classes.get(classes.names[focus])}
    keys = dict.fromkeys((*classes.keys_of_a_class[: _TILES - 1], "support"))
    return [headline(key, classes.table.value(focus, key), own.get(key)) for key in keys]


def headline_caption(result: Result, point: Values | None = None) -> str:
    """Says what the headline metrics are of, with the counts behind their rates."""
    parts = [result.items.extent]
    if result.classes:
        if (
            result.classes.focus_class is not None and "recall" in result.classes.table.columns
        ) or "tp" in result.metrics:
            point = point or result.classes.operating_point
            parts = [" · ".join(f"{format_count(point[key] or 0)} {key.upper()}" for key in ("tp", "fp", "fn"))]
            parts[0] += " (weighted)" if result.items.is_weighted else ""
        if result.classes.focus_class is not None:
            parts.insert(0, f"Class {quoted(result.classes.focus_class)}")
    return " · ".join(filter(None, (*parts, operating_words(result), trivial_baseline(result))))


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
    elif result.images:
        # No confidence changes AP, so the worst classes can lead and still hold still during a drag.
        items = items[
            np.lexsort((result.classes.table.columns[result.classes.key][items], result.classes.are_thin[items]))
        ]
    intervals = [interval] if metric.style == "rate" else []
    return replace(listing, items=items, fields=(name, *lead, *intervals, *rest))
