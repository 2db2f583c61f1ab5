"""The errors that a dialog can answer: a missing file, an encoding, the columns' roles, or a file that has moved."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.image_reading import ImageReading
from workbench.core.options import Answer, ImportOptions
from workbench.core.reading import Reading
from workbench.core.remedies import OptionValue, Remedy, remedy
from workbench.utils.text import listed

NAME_THE_COLUMNS = remedy("Say what they hold with ", OptionValue("column", "ROLE=NAME"), ".")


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


class NothingPairsError(InputError):
    """No predicted image is one of the truth's."""


class EncodingError(InputError):
    """The file is not text in the chosen encoding."""


@dataclass(frozen=True)
class Offer:
    """One reading of a Question. Adding its options to those that were given gives that reading."""

    summary: str
    options: tuple[OptionValue, ...]
    answer: Answer | None = None  # the same, for a table's import screen
    reading: Reading | None = None


@dataclass(frozen=True, kw_only=True)
class ImageOffer(Offer):
    title: str
    detail: str
    image_reading: ImageReading
    parts: frozenset[str]  # of that Reading, which its options state

    def stated_in(self, options: ImportOptions) -> ImportOptions:
        return self.image_reading.stated_in(options, self.parts)


class Question(InputError):
    """The input can be read in several ways, which are its `readings`, the likeliest first."""

    def __init__(self, question: str, readings: Sequence[Offer], *advice: Remedy, context: str = "") -> None:
        parts: list[str | Sequence[OptionValue]] = []
        for reading in readings:
            parts += [", or " if parts else "Try ", reading.options, f" ({reading.summary})"]
        super().__init__(f"{question} {context}".strip(), *([remedy(*parts, ".")] if parts else []), *advice)
        self.question, self.readings, self.advice = question, tuple(readings), advice

    def lines(self) -> list[str]:
        if not self.readings:
            return super().lines()
        lines = [self.cause, "Add the options of the reading that you mean. The likeliest is first."]
        for reading in self.readings:
            lines += [f"  {reading.summary}:", f"      {self.wording(reading.options)}"]
        return [*lines, *(advice.worded(self.wording) for advice in self.advice)]


class ColumnsError(Question):
    """A table was read, but the user must say what its columns mean. It has no readings if none would build."""

    def __init__(
        self,
        question: str,
        *,
        columns: Sequence[str],
        path: Path,
        readings: Sequence[Offer] = (),
        advice: Sequence[Remedy] = (),
    ) -> None:
        if not readings and not advice:
            advice = [NAME_THE_COLUMNS]
        super().__init__(question, readings, *advice, context=f"Its columns are {listed(columns, 40)}.")
        self.path, self.finding = path, question.removeprefix(f"{path.name}: ")


class ImageReadingError(Question):
    """Boxes or label images were read, but the user must say how. It has no readings if none would build."""

    def __init__(
        self, question: str, *advice: Remedy, offers: Sequence[ImageOffer] = (), path: Path | None = None
    ) -> None:
        """The `path` is that of text whose fields must be named."""
        super().__init__(question, offers, *advice)
        self.offers, self.path = tuple(offers), path


class UnansweredError(Question):
    """So many predictions are empty that the user must say whether they count."""

    def __init__(self, question: str) -> None:
        wrong = Offer("They count as errors", (OptionValue("missing", "wrong"),))
        skip = Offer("They are left out", (OptionValue("missing", "skip"),))
        super().__init__(question, [wrong, skip])


class MovedError(InputError):
    """An input is no longer where it was."""

    def __init__(self, path: Path, holder: Path) -> None:
        self.path, self.finding = path, f"{holder.name} needs {path.name}, which is no longer in {path.parent}."
        super().__init__(f"{self.finding} Put it back, or open the workspace in the window to locate it.")
