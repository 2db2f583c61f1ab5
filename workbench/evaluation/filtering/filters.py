"""Testing a column's values against a filter's comparisons."""

import math
import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from functools import partial, reduce
from typing import Any

import numpy as np

from workbench.core.errors import InputError
from workbench.core.source_table import Feature
from workbench.evaluation.filtering.syntax import Comparison, Test
from workbench.utils.arrays import Bools
from workbench.utils.text import listed, quoted
from workbench.utils.words import folded, have_phrase

_ORDERINGS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_DAY = 86_400
_SINGLE_FRACTIONS = 2**23  # single precision has none from here on


class _UnknownLabel(InputError):
    pass


def as_shown(value: float) -> float:
    """0.1 for the 0.10000000149011612 that a file in single precision holds."""
    is_single = abs(value) < _SINGLE_FRACTIONS and float(np.float32(value)) == value
    return float(str(np.float32(value))) if is_single and len(repr(value)) > 12 else value


def number_text(value: float) -> str:
    """Returns the number as a filter must spell it."""
    return repr(as_shown(value)).removesuffix(".0")


def sharing_labels(tests: Sequence[Test]) -> list[Test]:
    """Returns the tests of several runs, changed so that a label is refused only if none of the runs has it."""

    def in_run(own: Test, comparison: Comparison) -> Bools:
        try:
            return own(comparison)
        except _UnknownLabel:
            for value in comparison.values:
                alone = replace(comparison, values=(value,))
                if not any(_knows(test, alone) for test in tests):
                    own(alone)
            return own(replace(comparison, is_strict=False))

    return [partial(in_run, own) for own in tests]


def _knows(test: Test, comparison: Comparison) -> bool:
    try:
        test(comparison)
    except _UnknownLabel:
        return False
    return True


def passes(feature: Feature, comparison: Comparison) -> Bools:
    """A missing value passes no comparison, negated or not."""
    known: Bools = ~np.isnan(feature.values)
    if comparison.sign == "missing":
        return known if comparison.negated else ~known
    if feature.labels is None:
        meeting = _numbers_pass(feature, comparison)
        return known & (~meeting if comparison.negated else meeting)
    wanted = np.array([*labels_pass(feature.name, feature.labels, comparison), False]) != comparison.negated
    passing: Bools = known & wanted[np.where(known, feature.values, -1).astype(np.int32)]
    return passing


def labels_pass(name: str, labels: Sequence[str], comparison: Comparison) -> list[bool]:
    """Returns whether each label meets the comparison, before any negation."""
    if comparison.sign == "has":
        return have_phrase(labels, comparison.values[0])
    if comparison.sign == "contains":
        return [folded(comparison.values[0]) in folded(label) for label in labels]
    if comparison.sign != "=":
        numbers, bound = [_exact_number(label) for label in labels], _exact_number(comparison.values[0])
        if bound is None or None in numbers:
            raise InputError(f"The filter: {quoted(name)} holds text, such as {listed(labels[:2])}. Compare it with =.")
        return [_ORDERINGS[comparison.sign](number, bound) for number in numbers]

    wanted: set[str] = set()
    for value in comparison.values:
        found = _labels_meant(value, labels)
        if not found and comparison.is_strict:
            message = f"The filter: {quoted(name)} is never {quoted(value)}. It has {listed(labels, 12)}."
            if value.casefold() in ("", "na", "n/a", "nan", "null"):
                message += ' Such cells are read as missing values, which "is missing" finds.'
            raise _UnknownLabel(message)
        wanted.update(found)
    return [label in wanted for label in labels]


def _labels_meant(value: str, labels: Sequence[str]) -> list[str]:
    """Returns the label as typed; or else those in another letter case; or else the only one of that number."""
    if value in labels:
        return [value]
    if found := [label for label in labels if folded(label) == folded(value.strip())]:
        return found
    if value in ("0", "1") and set(labels) <= {"false", "true"}:
        return [label for label in labels if label == ("false", "true")[int(value)]]
    number = _exact_number(value)
    found = [] if number is None else [label for label in labels if _exact_number(label) == number]
    return found if len(found) == 1 else []


def _exact_number(text: str) -> Decimal | None:
    return Decimal(text) if re.fullmatch(r"-?\d+(\.\d+)?", text, re.ASCII) else None


def _numbers_pass(feature: Feature, comparison: Comparison) -> Bools:
    if comparison.sign in ("contains", "has"):
        raise InputError(f"The filter: {quoted(feature.name)} holds no text. Compare it with =, < or >.")
    masks = []
    for text in comparison.values:
        values, (bound, is_day) = feature.values, _bound(feature, text)
        if feature.utc_offsets is not None and _time(text).tzinfo:
            # A time with a zone is a moment. Any other is compared with the times as they are written.
            values = values - feature.utc_offsets
        if is_day:
            # A date without a time stands for its whole day.
            values = values // _DAY * _DAY
        elif abs(bound) < _SINGLE_FRACTIONS and as_shown(single := float(np.float32(bound))) == bound != single:
            values = np.where(values == single, bound, values)
        masks.append(_ORDERINGS[comparison.sign](values, bound) if comparison.sign in _ORDERINGS else values == bound)
    passing: Bools = reduce(operator.or_, masks)
    return passing


def _time(text: str) -> datetime:
    return datetime.fromisoformat(text.replace("/", "-"))


def _bound(feature: Feature, text: str) -> tuple[float, bool]:
    try:
        if feature.is_date:
            time = _time(text)
            return time.replace(tzinfo=time.tzinfo or UTC).timestamp(), len(text) <= len("2024-03-31")
        if math.isnan(number := float(text.replace("−", "-").replace("%", "e-2"))):
            raise ValueError(text)
        return number, False
    except ValueError:
        kind = "dates. Write one as 2024-03-31" if feature.is_date else "numbers. Write one as 1234.5"
        raise InputError(
            f"The filter: {quoted(text)} does not fit {quoted(feature.name)}, which holds {kind}."
        ) from None
