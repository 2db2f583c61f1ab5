"""The errors that a dialog can answer: a missing half, an encoding, the columns' roles, or a file that has moved."""

from collections.abc import Sequence
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.options import Hint
from workbench.utils.text import listed


class IncompleteError(InputError):
    """The files are sound, but another one is needed beside them."""

    def __init__(self, finding: str, *, held: Sequence[Path], missing: str) -> None:
        super().__init__(f"{finding} Add {missing}: workbench takes PREDICTIONS --truth ANNOTATIONS.")
        self.finding = finding
        self.held = tuple(held)
        self.missing = missing


class EncodingError(InputError):
    """The file is not text in the chosen encoding."""


class ColumnsError(InputError):
    """A table was read, but the user must say what its columns mean.

    The `hints` have been tried and give a result, best first. The `proposals` are yet to be tried.
    """

    def __init__(
        self,
        question: str,
        *,
        columns: Sequence[str],
        path: Path,
        truth: Path | None = None,
        proposals: Sequence[Hint] = (),
        hints: Sequence[Hint] = (),
        advice: str = "",
    ) -> None:
        super().__init__(question)
        self.question, self.advice = question, advice
        self.path = path
        self.truth = truth  # the file whose columns were joined to the table's
        self.columns, self.proposals, self.hints = tuple(columns), tuple(proposals), tuple(hints)
        self.is_one_of_several = False  # then a hint must name the file, or it would apply to the others too

    def __str__(self) -> str:
        parts = [self.question, f"Its columns are {listed(self.columns, 40)}.", self.advice]
        flags = [hint.flags(self.path if self.is_one_of_several else None) for hint in self.hints]
        if flags:
            parts.append(f"Try {' or '.join(flags)}")
        elif not self.advice:
            parts.append("Say what they hold with --column ROLE=NAME.")
        return " ".join(filter(None, parts))


class BoxReadingError(InputError):
    """Files of boxes were read, but the user must give their layout, class ids, names or photos."""

    def __init__(self, question: str, way_out: str) -> None:
        super().__init__(f"{question} {way_out}")
        self.question = question


class MovedError(InputError):
    """An input is no longer where it was."""

    def __init__(self, path: Path, holder: Path) -> None:
        self.path, self.finding = path, f"{holder.name} needs {path.name}, which is no longer in {path.parent}."
        super().__init__(f"{self.finding} Put it back, or open the workspace in the window to locate it.")
