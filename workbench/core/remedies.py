"""Ways out of a problem, kept as data so that the command, the window and Python can each word them."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class OptionValue:
    """An option that a message mentions, by its name in Python. The value is as it would be typed, if it has one."""

    name: str
    value: str | None = None


# Says one or more options in the words of the command line, of Python or of the window.
Wording = Callable[[Sequence[OptionValue]], str]


def as_flags(options: Sequence[OptionValue]) -> str:
    """Returns the options as they are typed in a shell, such as `--scores logit`."""
    return shlex.join(as_arguments(options))


def as_arguments(options: Sequence[OptionValue]) -> list[str]:
    """Returns the options as the arguments of a command, such as ["--scores", "logit"]."""
    arguments = []
    for option in options:
        arguments.append(f"--{option.name.replace('_', '-')}")
        if option.value is not None:
            arguments.append(option.value)
    return arguments


def as_keywords(options: Sequence[OptionValue]) -> str:
    """Returns the options as keyword arguments, such as `scores='logit'`. One that repeats takes a list."""
    values: dict[str, list[str]] = {}
    for option in options:
        values.setdefault(option.name, []).extend([] if option.value is None else [option.value])
    return ", ".join(
        f"{name}={(own[0] if len(own) == 1 else own)!r}" if own else f"{name}=" for name, own in values.items()
    )


@dataclass(frozen=True)
class Remedy:
    """A sentence of advice that mentions options. Each of its parts is plain text, or options to be given together."""

    parts: tuple[str | tuple[OptionValue, ...], ...]

    def worded(self, wording: Wording = as_flags) -> str:
        return "".join(part if isinstance(part, str) else wording(part) for part in self.parts)

    @property
    def options(self) -> list[OptionValue]:
        return [option for part in self.parts if not isinstance(part, str) for option in part]


def remedy(*parts: str | OptionValue | Sequence[OptionValue]) -> Remedy:
    """Builds a remedy from its parts in order, such as `remedy("Try ", OptionValue("task", "binary"), ".")`."""

    def frozen(part: str | OptionValue | Sequence[OptionValue]) -> str | tuple[OptionValue, ...]:
        if isinstance(part, str):
            return part
        return (part,) if isinstance(part, OptionValue) else tuple(part)

    return Remedy(tuple(map(frozen, parts)))


def with_remedies(cause: str, remedies: Sequence[Remedy], wording: Wording) -> str:
    """Returns the cause, followed by each remedy in that wording."""
    return " ".join(filter(None, (cause, *(each.worded(wording) for each in remedies))))
