"""The errors that a dialog can answer: a missing file, an encoding, the columns' roles, or a file that has moved."""

from collections.abc import Sequence
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.options import Hint
from workbench.core.remedies import OptionValue, Remedy, remedy
from workbench.utils.text import listed

_NAME_THE_COLUMNS = remedy("Say what they hold with ", OptionValue("column", "ROLE=NAME"), ".")


def try_one_of(choices: Sequence[Sequence[OptionValue]], separator: str) -> Remedy:
    """Returns the remedy that offers each set of options in turn. It has no full stop, which might be pasted too."""
    parts: list[str | Sequence[OptionValue]] = []
    for choice in choices:
        parts += [separator if parts else "Try ", choice]
    return remedy(*parts)


class IncompleteError(InputError):
    """The files are sound, but another one is needed beside them.

    `held` are the paths to open again with it, and `missing` says what it is, such as "the annotations".
    """

    def __init__(self, finding: str, *, held: Sequence[Path], missing: str) -> None:
        advice = remedy(f"Add {missing}: workbench takes PREDICTIONS ", OptionValue("truth", "ANNOTATIONS"), ".")
        super().__init__(finding, advice)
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
        advice: Sequence[Remedy] = (),
        doubted_truth: str = "",
    ) -> None:
        super().__init__(f"{question} Its columns are {listed(columns, 40)}.")
        self.question, self.advice = question, tuple(advice)
        self.path = path
        self.truth = truth  # the file whose columns were joined to the table's
        self.columns, self.proposals = tuple(columns), tuple(proposals)
        self.doubted_truth = doubted_truth  # the column that no hint may take for the truth
        self.offer(hints)

    def offer(self, hints: Sequence[Hint], *, is_one_of_several: bool = False) -> None:
        """Sets the hints and the remedies that follow from them. Among several files, each hint names its file."""
        self.hints = tuple(hints)
        file = self.path if is_one_of_several else None
        if self.hints:
            self.remedies = (*self.advice, try_one_of([hint.option_values(file) for hint in self.hints], " or "))
        else:
            self.remedies = self.advice or (_NAME_THE_COLUMNS,)


class BoxReadingError(InputError):
    """Files of boxes were read, but the user must give their layout, class ids, names or images."""

    def __init__(self, question: str, *remedies: Remedy) -> None:
        super().__init__(question, *remedies)
        self.question = question


class UnansweredError(InputError):
    """So many predictions are empty that the user must say whether they count."""

    def __init__(self, question: str) -> None:
        wrong, skip = OptionValue("missing", "wrong"), OptionValue("missing", "skip")
        super().__init__(question, remedy("Add ", wrong, " to count them as errors, or ", skip, " to leave them out."))
        self.question = question


class MovedError(InputError):
    """An input is no longer where it was."""

    def __init__(self, path: Path, holder: Path) -> None:
        self.path, self.finding = path, f"{holder.name} needs {path.name}, which is no longer in {path.parent}."
        super().__init__(f"{self.finding} Put it back, or open the workspace in the window to locate it.")
