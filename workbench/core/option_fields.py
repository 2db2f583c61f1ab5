"""Declaring an option once, as a dataclass field. The command line, Python and the workspace file follow from that."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar

from workbench.core.errors import OptionError

_T = TypeVar("_T")
_KEY = "option"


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

    def read(self, given: Any) -> Any:
        """Returns the field's value, or raises `OptionError`."""
        try:
            return self.parse(given)
        except ValueError as error:
            cause = {int: f'"{given}" is no whole number', float: f'"{given}" is no number'}.get(self.parse, error)  # type: ignore[call-overload]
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
) -> _T:
    """Returns a dataclass field that is an option. The option has the field's name, unless it is given another."""
    declared = Option(name, "", label, help, metavar, parse, problem, repeats, per_file, subject)
    return field(default=default, metadata={_KEY: declared})


def options_of(record: Any) -> list[Option]:
    """Returns the options that a dataclass declares, in the order of its fields."""
    return [
        replace(each.metadata[_KEY], name=each.metadata[_KEY].name or each.name, field=each.name)
        for each in fields(record)
        if _KEY in each.metadata
    ]


def check_options(record: Any) -> None:
    """Raises `OptionError` for the first of a dataclass's options whose value cannot be used."""
    for each in options_of(record):
        value = getattr(record, each.field)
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
