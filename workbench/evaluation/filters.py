"""Filters, such as `age >= 40 and region in (north, "south west")`. They are parsed, and never run as code."""

import math
import operator
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache, partial, reduce
from typing import Any

import numpy as np

from workbench.data import limits
from workbench.data.arrays import Bools
from workbench.data.errors import InputError
from workbench.data.notes import listed, quoted
from workbench.data.runs import Feature

_TOKEN = re.compile(
    r"""\s*(?:(?P<quoted>"(?:[^"]|"")*"|'[^']*'|`[^`]*`|“[^”]*”)|(?P<sign>[<>!=]=|<>|&&?|\|\|?|[<>=≤≥≠(),\[\]])"""
    r"""|(?P<word>[^\s<>!=≤≥≠(),\[\]&|"'`“][^\s<>!=≤≥≠(),\[\]&|"]*))"""
)
_SPELLINGS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "[": "(", "]": ")"}
_SPELLINGS |= {"&": "and", "&&": "and", "|": "or", "||": "or"}
_KEYWORDS = ("and", "or", "not", "in", "is", "contains")
_ORDERINGS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_EXAMPLE = 'Write such as: age >= 40 and region = "north"'
_DAY = 86_400
_SINGLE_FRACTIONS = 2**23  # single precision has none from here on


@dataclass(frozen=True)
class Comparison:
    column: str
    sign: str  # an ordering, "=", "contains" or "missing"
    values: tuple[str, ...] = ()  # for "=", any one of them will do
    negated: bool = False
    is_strict: bool = True  # whether a label that the column lacks is refused


class _UnknownLabel(InputError):
    pass


Test = Callable[[Comparison], Bools]
Filter = Callable[[Test], Bools]


@lru_cache(maxsize=64)
def parse_filter(text: str) -> Filter:
    return _Parser(text).whole()


def literal(text: str) -> str:
    """A column's name or a label, as a filter must spell it."""
    is_plain = re.fullmatch(r"[\w.-]+", text) and text.lower() not in _KEYWORDS
    return text if is_plain else '"{}"'.format(text.replace('"', '""'))


def as_shown(value: float) -> float:
    """0.1 for the 0.10000000149011612 that a file in single precision holds."""
    is_single = abs(value) < _SINGLE_FRACTIONS and float(np.float32(value)) == value
    return float(str(np.float32(value))) if is_single and len(repr(value)) > 12 else value


def passing_in_each(where: str, tests: Sequence[Test]) -> list[Bools]:
    """For several runs at once: a label is refused only if none of them has it."""

    def in_run(own: Test, comparison: Comparison) -> Bools:
        try:
            return own(comparison)
        except _UnknownLabel:
            for value in comparison.values:
                alone = replace(comparison, values=(value,))
                if not any(_knows(test, alone) for test in tests):
                    own(alone)
            return own(replace(comparison, is_strict=False))

    return [parse_filter(where)(partial(in_run, own)) for own in tests]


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
    wanted = np.array([*_labels_pass(feature.name, feature.labels, comparison), False]) != comparison.negated
    passing: Bools = known & wanted[np.where(known, feature.values, -1).astype(np.int32)]
    return passing


def _labels_pass(name: str, labels: Sequence[str], comparison: Comparison) -> list[bool]:
    if comparison.sign == "contains":
        return [_folded(comparison.values[0]) in _folded(label) for label in labels]
    if comparison.sign != "=":
        numbers, bound = [_exact_number(label) for label in labels], _exact_number(comparison.values[0])
        if bound is None or None in numbers:
            raise InputError(f"The filter: {quoted(name)} holds text, such as {listed(labels[:2])}. Compare it with =.")
        return [_ORDERINGS[comparison.sign](number, bound) for number in numbers]

    wanted: set[str] = set()
    for value in comparison.values:
        found = _labels_meant(value, labels)
        if not found and comparison.is_strict:
            raise _UnknownLabel(f"The filter: {quoted(name)} is never {quoted(value)}. It has {listed(labels, 12)}.")
        wanted.update(found)
    return [label in wanted for label in labels]


def _labels_meant(value: str, labels: Sequence[str]) -> list[str]:
    """Returns the label as typed; or else those in another letter case; or else the only one of that number."""
    if value in labels:
        return [value]
    if found := [label for label in labels if _folded(label) == _folded(value.strip())]:
        return found
    number = _exact_number(value)
    found = [] if number is None else [label for label in labels if _exact_number(label) == number]
    return found if len(found) == 1 else []


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _exact_number(text: str) -> Decimal | None:
    return Decimal(text) if re.fullmatch(r"-?\d+(\.\d+)?", text, re.ASCII) else None


def _numbers_pass(feature: Feature, comparison: Comparison) -> Bools:
    if comparison.sign == "contains":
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


class _Parser:
    def __init__(self, text: str) -> None:
        self._text, self._depth = text, 0
        self._tokens: list[tuple[str, str]] = []  # the kind, and the text; the next one is last
        place = 0
        while found := _TOKEN.match(text, place):
            kind, place = str(found.lastgroup), found.end()
            token = found[kind]
            if kind == "quoted":
                token = token[1:-1].replace('""', '"')
            elif kind == "sign" or token.lower() in _KEYWORDS:
                kind = _SPELLINGS.get(token, token.lower())
            self._tokens.append((kind, token))
        if text[place:].strip():
            raise InputError(f"The filter cannot be read from {quoted(text[place:])} on: is a quote open? {_EXAMPLE}")
        self._tokens = [("end", ""), *reversed(self._tokens)]

    def whole(self) -> Filter:
        parsed = self._either()
        self._expect("end", '"and" or "or"')
        return parsed

    def _either(self) -> Filter:
        return self._chain("or", operator.or_, lambda: self._chain("and", operator.and_, self._single))

    def _chain(self, word: str, combine: Callable[[Any, Any], Any], part: Callable[[], Filter]) -> Filter:
        parts = [part()]
        while self._take(word):
            parts.append(part())
        return lambda test: reduce(combine, (each(test) for each in parts))

    def _single(self) -> Filter:
        self._depth += 1
        if self._depth > limits.NESTING:
            raise InputError(f"The filter is nested past the limit of {limits.NESTING} levels.")
        parsed: Filter
        if self._take("not"):
            inner = self._single()
            parsed = lambda test: ~inner(test)  # noqa: E731
        elif self._take("("):
            parsed = self._either()
            self._expect(")", '")"')
        else:
            comparison = self._comparison(self._words("a column's name"))
            parsed = lambda test: test(comparison)  # noqa: E731
        self._depth -= 1
        return parsed

    def _comparison(self, column: str) -> Comparison:
        if self._take("is"):
            negated, is_bare = self._take("not"), self._tokens[-1][0] == "word"
            value = self._words('"missing"')
            if is_bare and value.lower() in ("missing", "empty", "null"):
                return Comparison(column, "missing", (), negated)
            return Comparison(column, "=", (value,), negated)
        negated = self._take("not")
        if self._take("in"):
            self._expect("(", '"("')
            values = [self._words("a value")]
            while self._take(","):
                values.append(self._words("a value"))
            self._expect(")", '")"')
            return Comparison(column, "=", tuple(values), negated)
        for sign in ("=", "!=", "contains", *_ORDERINGS):
            if self._take(sign):
                return Comparison(column, sign.lstrip("!"), (self._words("a value"),), negated != (sign == "!="))
        raise self._wanting("=, !=, <, >, in, contains or is missing")

    def _words(self, what: str) -> str:
        if self._tokens[-1][0] == "quoted":
            return self._tokens.pop()[1]
        words = []
        while self._tokens[-1][0] == "word":
            words.append(self._tokens.pop()[1])
        if not words:
            raise self._wanting(what)
        return " ".join(words)

    def _take(self, kind: str) -> bool:
        return self._tokens[-1][0] == kind and bool(self._tokens.pop())

    def _expect(self, kind: str, what: str) -> None:
        if not self._take(kind):
            raise self._wanting(what)

    def _wanting(self, what: str) -> InputError:
        kind, token = self._tokens[-1]
        place = "at its end" if kind == "end" else f"before {quoted(token)}"
        return InputError(f"The filter {quoted(self._text)} needs {what} {place}. {_EXAMPLE}")
