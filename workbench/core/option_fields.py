"""Declaring an option once, as a dataclass field. The command line, Python and the workspace file follow from that."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from enum import Enum, auto
from pathlib import Path
from typing import Any, TypeVar

from workbench.core import python_values
from workbench.core.errors import OptionError
from workbench.core.python_values import Takes

_T = TypeVar("_T")
_KEY = "option"
_TAKES_BY_PARSER: dict[object, Takes] = {
    bool: python_values.FLAG,
    int: python_values.WHOLE_NUMBER,
    float: python_values.NUMBER,
    Path: python_values.PATH,
}


class Effect(Enum):
    """What giving an option does to the numbers that a workspace was saved with."""

    NONE = auto()
    NUMBERS = auto()
    THRESHOLDS = auto()  # it also sets a threshold, or changes what one means, so the saved ones give way


@dataclass(frozen=True)
class Option:
    """How one option is named, explained, read from text and checked."""

    name: str  # in Python; the flag has hyphens for its underscores
    field: str  # of the dataclass that declares it
    label: str  # in the window
    help: str
    metavar: str
    parse: Callable[[Any], Any]  # from what the user gave to the field's value; `bool` makes it a flag
    problem: Callable[[Any], str | None] | None  # says what is wrong with a value, as for an `OptionError`
    repeats: bool  # `parse` takes all its values at once
    per_file: bool  # "FILE:" before a value limits it to that file
    subject: str  # if set, only the tasks that list the option use it; a note tells others that it is for this
    takes: Takes  # in Python
    effect: Effect
    is_of_one_figure: bool  # only `export` and Python's `figure` take it

    def read(self, given: Any) -> Any:
        """Returns the field's value, or raises `OptionError`."""
        try:
            return self.parse(given)
        except ValueError as error:
            is_number = self.parse in (int, float)
            cause = f'"{given}" is no {self.takes.words.removeprefix("a ")}' if is_number else error
            raise OptionError(self.name, f"cannot be used: {cause}.") from None


def option(
    default: _T,
    label: str,
    help: str,
    metavar: str = "",
    *,
    parse: Callable[[Any], Any],
    problem: Callable[[Any], str | None] | None = None,
    name: str = "",
    repeats: bool = False,
    per_file: bool = False,
    subject: str = "",
    takes: Takes | None = None,
    effect: Effect = Effect.NUMBERS,
    is_of_one_figure: bool = False,
) -> _T:
    """Returns a dataclass field that is an option. The option has the field's name, unless it is given another."""
    usual = python_values.TEXTS if repeats or per_file else _TAKES_BY_PARSER.get(parse, python_values.TEXT)
    declared = Option(
        name,
        "",
        label,
        help,
        metavar,
        parse,
        problem,
        repeats,
        per_file,
        subject,
        takes or usual,
        effect,
        is_of_one_figure,
    )
    return field(default=default, metadata={_KEY: declared})


def options_of(record: Any) -> list[Option]:
    """Returns the options that a dataclass declares, with those of its groups, in the order of the fields."""
    options = []
    for member in fields(record):
        if _KEY in member.metadata:
            declared = member.metadata[_KEY]
            options.append(replace(declared, name=declared.name or member.name, field=member.name))
        elif is_dataclass(member.default_factory):
            options += options_of(member.default_factory)
    return options


def flat_values(record: Any) -> dict[str, Any]:
    """Returns a dataclass's values by field. A group, which is a dataclass by default, gives its own in its place."""
    values: dict[str, Any] = {}
    for member in fields(record):
        value = getattr(record, member.name)
        values |= flat_values(value) if is_dataclass(member.default_factory) else {member.name: value}
    return values


def check_options(record: Any) -> None:
    """Raises `OptionError` for the first of a dataclass's options whose value cannot be used."""
    values = flat_values(record)
    for each in options_of(record):
        value = values[each.field]
        if each.problem and value is not None and (problem := each.problem(value)):
            raise OptionError(each.name, problem)


def one_of(choices: Iterable[_T]) -> Callable[[Any], _T]:
    """Returns a parser that takes any of the choices, in any letter case."""
    by_text = {str(each): each for each in choices}

    def parse(given: Any) -> _T:
        if (text := str(given).strip().lower()) not in by_text:
            raise ValueError(f'"{given}" is not one of {", ".join(by_text)}')
        return by_text[text]

    return parse


def named_values(given: Any, form: str, *, may_be_empty: bool = False) -> Iterator[tuple[str, Any]]:
    """Yields the pairs of a mapping, or of texts such as "NAME=VALUE". The `form` shows how to write one."""
    if isinstance(given, Mapping):
        for key, values in given.items():
            for value in values if isinstance(values, list | tuple) else [values]:
                yield str(key), value
        return
    for text in [given] if isinstance(given, str) else given:
        key, equals, value = text.partition("=")
        if not key.strip() or not equals or not (value or may_be_empty):
            raise ValueError(f'"{text}" is not written as {form}')
        yield key.strip(), value


def within(low: float, high: float) -> Callable[[float], str | None]:
    """Returns a check that a number lies from `low` to `high`."""
    return lambda value: None if low <= value <= high else f"must be from {low:,} to {high:,}, not {value:,}."


def comma_separated(given: Any) -> tuple[str, ...]:
    """Returns the names in a text such as "A,B", or in a list."""
    return tuple(filter(None, map(str.strip, given.split(",")))) if isinstance(given, str) else tuple(map(str, given))
