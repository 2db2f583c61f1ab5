"""How a result's metrics and its operating point are named, wherever they are shown."""

from collections.abc import Sequence

import numpy as np

from workbench.evaluation.results.result import Result, positive_choices
from workbench.metrics.detection.protocol_scores import ALL_RANKED_KEYS
from workbench.metrics.intervals import Interval
from workbench.metrics.registry import METRICS
from workbench.metrics.regression import Tolerance
from workbench.utils.arrays import Ints
from workbench.utils.numbers import format_count, format_percent
from workbench.utils.text import counted, joined

_NAMED_BY_SHAPE = ("ap", "ap50", "ap75")


_CLINICAL_NAMES = {"recall": "sensitivity", "precision": "PPV"}


def metric_name(result: Result, key: str, name: str = "") -> str:
    """Returns the metric's name, or the given one, with anything that must be said beside it."""
    name, objects = _qualified(result, key, name or METRICS[key].name), result.objects
    if key in _CLINICAL_NAMES and positive_choices(result):
        return f"{name} ({_CLINICAL_NAMES[key]})"
    if objects and key == "iou":
        return f"{objects.similarity_name} threshold"
    if objects and key in ALL_RANKED_KEYS:
        return f"{name} ({objects.protocol.short_title})"
    return name


def tile_name(result: Result, key: str) -> str:
    """Returns the metric's name where there is little room."""
    level = result.items.interval_level
    if key == "coverage" and level:
        return f"{format_percent(level)} coverage"
    if key == "bias" and result.forecast:
        return "Bias"
    if key == "support" and result.run.is_labels_alone:
        return "Objects" if result.objects else "Pixels"
    return _qualified(result, key, METRICS[key].tile_name)


def _qualified(result: Result, key: str, name: str) -> str:
    if key == "within_tolerance":
        return f"Within {Tolerance.parse(result.settings.tolerance).words}"
    if key in _NAMED_BY_SHAPE and result.objects and result.objects.other_shape:
        return f"{result.objects.shape.noun.capitalize()} {name}"
    if METRICS[key].style == "count" and result.items.is_weighted:
        return f"{name} (weighted)"
    return name


def metric_text(result: Result, key: str, digits: int = 3) -> str:
    """Returns the metric's value as it is shown."""
    value = result.metrics.get(key)
    if key == "threshold" and value is not None and result.thresholding:
        return result.thresholding.text
    return METRICS[key].format(value, digits)


def coverage_words(result: Result, key: str) -> str:
    """Returns such as "on 4 of 37" if that metric leaves out some units, and otherwise ""."""
    behind, total = result.behind(key).units, result.units + result.items.left_out
    return f"on {behind:,} of {total:,}" if behind < total else ""


def operating_words(result: Result) -> str:
    """Returns the operating point in words, such as "Confidence 0.9 · IoU 0.5", or "" if there is none."""
    if result.run.is_labels_alone:
        return ""
    overlap = result.objects.overlap_words if result.objects else ""
    return joined(threshold_words(result), overlap)


def threshold_words(result: Result) -> str:
    """Returns such as "Threshold 0.5", or "" if the predictions come from no threshold."""
    thresholding = result.thresholding
    if thresholding is None or thresholding.slider_scores is None:
        return ""
    if thresholding.applies:
        return f"{thresholding.name} {thresholding.text}"
    return f"Each class at its own {thresholding.name.lower()}" if result.settings.class_thresholds else ""


def change_words(result: Result) -> str:
    """Returns which way a change from the result's baseline is taken."""
    assert result.baseline
    return f"Change is {result.run.model} − {result.baseline.run.model}"


def thresholds_words(results: Sequence[Result]) -> str:
    """Returns the threshold that the runs are scored at, or each one's where they differ, or "" if there are none."""
    words = [threshold_words(result) for result in results]
    if len(set(words)) == 1:
        return words[0]
    return ", ".join(f"{result.run.model}: {own.lower()}" for result, own in zip(results, words, strict=True) if own)


def count_text(result: Result, count: float) -> str:
    """Returns a count of the result's outcomes, which says so if the rows have weights."""
    return f"{format_count(count)} (weighted)" if result.items.is_weighted else format_count(count)


def as_said(
    result: Result, key: str, value: float | None, interval: Interval | None
) -> tuple[str, float | None, Interval | None]:
    """Returns the name, the value and the interval of a metric that stands alone.

    A bias is said without a sign, except to a forecaster, who is used to one.
    """
    if result.forecast:
        return tile_name(result, key), value, interval
    if key == "bias" and value is not None and value < 0:
        return "Predicts too low by", -value, interval and (-interval[1], -interval[0])
    if key == "bias" and value is not None:
        return "Predicts too high by", value, interval
    return tile_name(result, key), value, interval


def count_of_items(result: Result, items: Ints, noun: str = "") -> str:
    """Returns such as "12 errors among 200 rows". Items that are all right, or all wrong, are simply counted."""
    everything, errors = counted(len(items), noun or result.items.noun), result.items.error_count(items)
    return f"{counted(errors, 'error')} among {everything}" if errors and errors < len(items) else everything


def place_among(result: Result, items: Ints, place: int | None) -> str:
    """Returns such as "3 of 12 errors". Where the items are of both kinds, errors and the rest are counted apart."""
    errors = result.items.error_count(items)
    if place is None:
        return f"– of {counted(errors, 'error')}" if errors else f"– of {len(items):,}"
    before = result.items.are_errors(items[: place + 1])
    if before is None or not errors:
        return f"{place + 1:,} of {len(items):,}"
    if before[-1]:
        return f"{np.count_nonzero(before):,} of {counted(errors, 'error')}"
    return f"{np.count_nonzero(~before):,} of {len(items) - errors:,} not wrong"


def wins_words(result: Result) -> str:
    """Returns on how many series a forecast beats its baseline, and by how much, or "" if that cannot be said."""
    own, baseline = result.forecast, result.baseline.forecast if result.baseline else None
    if own is None or baseline is None or (wins := own.wins(baseline)) is None:
        return ""
    relative = "" if wins.relative_mae is None else f"Relative MAE {wins.relative_mae:.2f}"
    if wins.series == 1:
        return relative
    ties = f", ties on {wins.ties:,}" if wins.ties else ""
    ends = f" ({wins.interval[0]:.2f} to {wins.interval[1]:.2f})" if wins.interval else ""
    return joined(f"Better on {wins.won:,} of {wins.series:,} series{ties}", relative + ends + wins.ratio_coverage)
