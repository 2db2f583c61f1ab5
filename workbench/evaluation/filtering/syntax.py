"""Filters, such as `age >= 40 and region in (north, "south west")`, as syntax trees. They are never run as code."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from itertools import takewhile

import numpy as np

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.utils.arrays import Bools
from workbench.utils.text import quoted


@dataclass(frozen=True)
class Comparison:
    column: str
    sign: str  # an ordering, "=", "contains", "has", "missing", or "search" for bare words, which have no column
    values: tuple[str, ...] = ()  # for "=", any one of them will do
    negated: bool = False
    is_strict: bool = True  # whether a label that the column lacks is refused

    def mask(self, test: "Test") -> Bools:
        """Returns which items pass, given a function that tells it of one comparison."""
        return test(self)

    @property
    def text(self) -> str:
        """The filter as `parse_filter` reads it."""
        column, values = literal(self.column), ", ".join(map(literal, self.values))
        negation = "not " if self.negated else ""
        if self.sign == "search":
            return values
        if self.sign == "missing":
            return f"{column} is {negation}missing"
        if len(self.values) > 1:
            return f"{column} {negation}in ({values})"
        return f"{column} {negation}{self.sign} {values}"


@dataclass(frozen=True)
class Not:
    part: "Filter"

    def mask(self, test: "Test") -> Bools:
        return ~self.part.mask(test)

    @property
    def text(self) -> str:
        return f"not ({self.part.text})"


@dataclass(frozen=True)
class And:
    parts: tuple["Filter", ...]

    def mask(self, test: "Test") -> Bools:
        return reduce(np.logical_and, (part.mask(test) for part in self.parts))

    @property
    def text(self) -> str:
        return " and ".join(f"({part.text})" if isinstance(part, And | Or) else part.text for part in self.parts)


@dataclass(frozen=True)
class Or:
    parts: tuple["Filter", ...]

    def mask(self, test: "Test") -> Bools:
        return reduce(np.logical_or, (part.mask(test) for part in self.parts))

    @property
    def text(self) -> str:
        return " or ".join(f"({part.text})" if isinstance(part, Or) else part.text for part in self.parts)


Filter = Comparison | Not | And | Or
Test = Callable[[Comparison], Bools]

_TOKEN = re.compile(
    r"""\s*(?:(?P<quoted>"(?:[^"]|"")*"|'[^']*'|`[^`]*`|“[^”]*”)|(?P<sign>[<>!=]=|<>|&&?|\|\|?|[<>=≤≥≠(),\[\]])"""
    r"""|(?P<word>[^\s<>!=≤≥≠(),\[\]&|"'`“][^\s<>!=≤≥≠(),\[\]&|"]*))"""
)

_SPELLINGS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "[": "(", "]": ")"}
_SPELLINGS |= {"&": "and", "&&": "and", "|": "or", "||": "or"}
_KEYWORDS = ("and", "or", "not", "in", "is", "contains")

_EXAMPLE = 'Write such as: age >= 40 and region = "north". Put other text in quotes.'


@lru_cache(maxsize=64)
def parse_filter(text: str) -> Filter:
    """Returns the filter's syntax tree. Raises `InputError`, which says where the text goes wrong."""
    return _Parser(text).whole()


def literal(text: str) -> str:
    """A column's name or a label, as a filter must spell it."""
    is_plain = re.fullmatch(r"[\w.-]+", text) and text.lower() not in (*_KEYWORDS, "has")
    return text if is_plain else '"{}"'.format(text.replace('"', '""'))


def comparisons_in(condition: Filter) -> list[Comparison]:
    if isinstance(condition, Comparison):
        return [condition]
    parts = (condition.part,) if isinstance(condition, Not) else condition.parts
    return [each for part in parts for each in comparisons_in(part)]


def with_value_renamed(condition: Filter, column: str, old: str, new: str) -> Filter:
    """Returns the filter with the new value wherever it sets that column equal to the old one, in any letter case."""
    if isinstance(condition, Not):
        return Not(with_value_renamed(condition.part, column, old, new))
    if not isinstance(condition, Comparison):
        return replace(condition, parts=tuple(with_value_renamed(part, column, old, new) for part in condition.parts))
    if (condition.column.casefold(), condition.sign) != (column.casefold(), "="):
        return condition
    return replace(
        condition, values=tuple(new if own.casefold() == old.casefold() else own for own in condition.values)
    )


def conjuncts(condition: Filter) -> list[Filter]:
    """Returns the conditions that must all hold."""
    return [each for part in condition.parts for each in conjuncts(part)] if isinstance(condition, And) else [condition]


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
        return self._chain("or", Or, lambda: self._chain("and", And, self._single))

    def _chain(self, word: str, node: type[And | Or], part: Callable[[], Filter]) -> Filter:
        parts = [part()]
        while self._take(word):
            parts.append(part())
        return node(tuple(parts)) if len(parts) > 1 else parts[0]

    def _single(self) -> Filter:
        self._depth += 1
        if self._depth > limits.NESTING:
            raise InputError(f"The filter is nested past the limit of {limits.NESTING} levels.")
        parsed: Filter
        if self._take("not"):
            is_bare = self._tokens[-1][0] != "("
            parsed = Not(part := self._single())
            if is_bare and isinstance(part, Comparison) and part.sign == "search":
                words = part.values[0]
                raise InputError(
                    f"The filter could mean two things. For the phrase, write {literal(f'not {words}')} in quotes. "
                    f"For the rows without it, write not ({literal(words)})."
                )
        elif self._take("("):
            parsed = self._either()
            self._expect(")", '")"')
        else:
            parsed = self._search() or self._comparison(self._words("a column's name"))
        self._depth -= 1
        return parsed

    def _search(self) -> Comparison | None:
        """Reads `text has WORDS`, or bare words, if no other sign follows. So a name such as "has kids" stays one."""
        ahead = list(takewhile(lambda token: token[0] in ("word", "quoted", "not"), reversed(self._tokens)))
        if not ahead or self._tokens[-1 - len(ahead)][0] not in ("end", "and", "or", ")"):
            return None
        signs = (at for at, (kind, text) in enumerate(ahead[1:-1], 1) if (kind, text.lower()) == ("word", "has"))
        if next(signs, None) is None:
            if ahead[1:] and (ahead[-1][0], ahead[-1][1].lower()) == ("word", "has"):
                del self._tokens[-len(ahead) :]
                raise self._wanting("a word")
            return Comparison("", "search", (self._words("a word"),))
        column = [self._tokens.pop()[1]]
        while self._tokens[-1][0] == "word" and self._tokens[-1][1].lower() != "has":
            column.append(self._tokens.pop()[1])
        negated = self._take("not")
        self._expect("word", '"has"')
        words = []
        while self._tokens[-1][0] == "not":
            words.append(self._tokens.pop()[1])
        if not words or self._tokens[-1][0] == "word":
            words.append(self._words("a word"))
        return Comparison(" ".join(column), "has", (" ".join(words),), negated)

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
        for sign in ("=", "!=", "contains", "<", "<=", ">", ">="):
            if self._take(sign):
                return Comparison(column, sign.lstrip("!"), (self._words("a value"),), negated != (sign == "!="))
        raise self._wanting("=, !=, <, >, in, has, contains or is missing")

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
