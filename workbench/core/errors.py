"""The errors that are meant for the user's eyes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from workbench.core.remedies import OptionValue, Remedy, Wording, as_flags, remedy, with_remedies


class InputError(Exception):
    """Bad input. Its `cause` names the file, the place and what is wrong, and its `remedies` name options that help.

    As text it is both, with the options in its `wording`. The command and Python each set their own.
    """

    wording: Wording = staticmethod(as_flags)

    def __init__(self, cause: str, *remedies: Remedy) -> None:
        super().__init__(cause)
        self.cause, self.remedies = cause, remedies

    def worded(self, wording: Wording) -> str:
        return with_remedies(self.cause, self.remedies, wording)

    def lines(self) -> list[str]:
        """Returns its text for a terminal, where each of several choices has lines of its own."""
        return [self.worded(self.wording)]

    def __str__(self) -> str:
        return self.worded(self.wording)


class ArgumentError(InputError, TypeError):
    """A Python function was given an unknown keyword or a value of a wrong type, which Python calls a `TypeError`."""


class OptionError(InputError):
    """An option has a value that cannot be used. The `problem` completes a sentence that begins with the option."""

    def __init__(self, option: str, problem: str, value: str | None = None) -> None:
        super().__init__("", remedy(OptionValue(option, value), f" {problem}"))


class NoFigureError(InputError):
    """One figure has nothing to show, or no room to show it in. That need not stop the others."""


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a failure to write the path into an `InputError`."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}. Choose another place.") from None
