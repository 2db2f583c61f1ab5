"""A weak slice in a person's words: a title, and one sentence of evidence."""

import re
from collections import defaultdict

from workbench.evaluation.filtering.syntax import Comparison, comparisons_in, parse_filter
from workbench.evaluation.results.result import Result, positive_choices
from workbench.evaluation.slicing.weak_slices import WeakSlice
from workbench.evaluation.truth_words import positives_words
from workbench.metrics.registry import METRICS
from workbench.utils.numbers import format_amount, format_shares
from workbench.utils.text import capitalised, quoted

SAID_IN_PERCENT = ("recall", "precision", "specificity", "accuracy", "subset_accuracy")
_STARK = 1.5  # times the error elsewhere
_SIGNS = {"=": "is {}", "has": "has {}", "<": "is under {}", ">=": "is at least {}"}
_SIGNS_OF_DATES = _SIGNS | {"<": "is before {}", ">=": "is {} or later"}
# What a box is called under a condition on one of a detector's own columns, and how the evidence says the condition.
_KINDS_OF_BOX = {
    ("area", "<"): ("small", "under {} px²"),
    ("area", ">="): ("large", "of {} px² or more"),
    ("aspect_ratio", "<"): ("narrow", "under {} times as wide as tall"),
    ("aspect_ratio", ">="): ("wide", "at least {} times as wide as tall"),
    ("overlap", ">="): ("overlapping", "that overlap another by {} or more"),
    ("size", "="): ("{}", "that are {}"),
    ("class", "="): ('"{}"', 'of the class "{}"'),
}


def slice_title(result: Result, weak: WeakSlice) -> str:
    """Returns such as "Small objects are missed", or "Errors are larger where age is at least 60"."""
    kind, _ = _kind_of_box(result, weak)
    where = f"where {condition_words(result, weak.filter)}"
    if weak.baseline:
        return f"{result.run.model} loses most {f'on {kind} objects' if kind else where}"
    match weak.key:
        case "recall" if kind:
            is_stark = 1 - weak.value > _STARK * (1 - weak.rest)
            return capitalised(f"{kind} objects are missed{'' if is_stark else ' more often'}")
        case "precision" if kind:
            return capitalised(f"{kind} detections are more often false")
        case "recall":
            return f"It misses more {where}"
        case "precision" | "specificity":
            return f"It raises more false alarms {where}"
        case "mae":
            return f"Errors are larger {where}"
        case "accuracy" | "subset_accuracy" | "pixel_accuracy":
            return f"It is wrong more often {where}"
    return f"It does worse {where}"


def slice_evidence(result: Result, weak: WeakSlice) -> str:
    """Returns the sentence that sets the slice's value against that of the rest, or against the baseline's."""
    _, place = _kind_of_box(result, weak)
    value, rest = format_shares(weak.value, weak.rest)
    elsewhere = "in the rest of that class" if weak.within else "elsewhere"
    against = f"for {weak.baseline}" if weak.baseline else elsewhere
    match weak.key:
        case "recall":
            positives = positive_choices(result)
            items = positives_words(result.run, positives[0]) if positives else weak.size_words
            return f"It finds {value} of the {items} {place}, against {rest} {against}."
        case "precision":
            return f"Of the {weak.size_words} {place}, {value} are right, against {rest} {against}."
        case "specificity":
            value, rest = format_shares(1 - weak.value, 1 - weak.rest)
            return f"It flags {value} of the negatives there, against {rest} {against}."
        case "accuracy" | "subset_accuracy":
            return f"It gets {value} of those {weak.size_words} right, against {rest} {against}."
    metric = METRICS[weak.key]
    value, rest = map(metric.column_format((weak.value, weak.rest)), (weak.value, weak.rest))
    return f"{metric.name} is {value} on those {weak.size_words}, against {rest} {against}."


def condition_words(result: Result, where: str) -> str:
    """Returns the filter of a slice as a clause, such as 'age is under 40 and region is "north"'."""
    by_column: defaultdict[str, list[str]] = defaultdict(list)
    for comparison in comparisons_in(parse_filter(where)):
        by_column[comparison.column].append(_comparison_words(result, comparison))
    return " and ".join(
        f"{column} {' but '.join([first, *(words.removeprefix('is ') for words in more)])}"
        for column, (first, *more) in by_column.items()
    )


def _comparison_words(result: Result, comparison: Comparison) -> str:
    if comparison.sign == "missing":
        return "is given" if comparison.negated else "is missing"
    feature, value = result.columns.feature(comparison.column), comparison.values[0]
    if feature.is_date:
        return _SIGNS_OF_DATES[comparison.sign].format(value)
    return _SIGNS[comparison.sign].format(_grouped(value) if feature.labels is None else quoted(value))


def _kind_of_box(result: Result, weak: WeakSlice) -> tuple[str, str]:
    """Returns an adjective for the slice's boxes, or "" if there is none, and the words that say which they are."""
    first, *others = comparisons_in(parse_filter(weak.filter))
    if not result.objects or others or (first.column, first.sign) not in _KINDS_OF_BOX:
        return "", "there"
    kind, place = _KINDS_OF_BOX[first.column, first.sign]
    if first.column == "aspect_ratio" and (float(first.values[0]) - 1) * (1 if first.sign == ">=" else -1) < 0:
        return "", "there"  # it holds both wide and narrow boxes
    value = first.values[0] if first.sign == "=" else format_amount(float(first.values[0]), 15)
    return kind.format(value), place.format(value)


def _grouped(number: str) -> str:
    """Returns the number with its thousands grouped, unless it looks like a year."""
    return number if re.fullmatch(r"(19|20)\d\d", number) else format_amount(float(number), 15)
