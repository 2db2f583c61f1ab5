"""How files of boxes were read, and the error for those that do not show how to read them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from workbench.core.geometry import Shape
from workbench.core.options import BoxFormat, ClassIds, FileOptions
from workbench.core.reading_errors import BoxReadingError, try_one_of
from workbench.core.remedies import OptionValue, Remedy
from workbench.utils.arrays import Floats


@dataclass(frozen=True)
class Joining:
    """How the predictions were fitted to the truth."""

    images: tuple[int, int]  # how many of the predictions' images joined, and how many they have
    classes: tuple[int, int]  # the same of their classes
    box_format: BoxFormat | None = None  # None where the format leaves no choice
    class_ids: ClassIds | None = None  # None where classes join by name
    predictions: Path = Path()
    layout_file: Path = Path()  # the file that `box_format` speaks of: the predictions, or else the truth
    stated: tuple[FileOptions, ...] = ()  # the user's options, as they applied to each of the two files
    suggested: tuple[FileOptions, ...] = ()  # options that fit better, though not clearly enough to be taken
    image_ids: tuple[int | str | None, ...] = ()  # the id that the truth gives each of the dataset's images, if any


@dataclass(frozen=True)
class TruthSource:
    """How the truth stands in its files, so that corrections can be written in their terms."""

    path: Path
    format: str
    files: tuple[Path, ...]  # where each image has one
    images: tuple[int, ...]  # the dataset's index of each image, in the files' order
    class_ids: tuple[int | str | None, ...]  # of the truth's own classes, which come first among the dataset's
    names_file: Path | None
    layout: BoxFormat
    in_fractions: bool
    has_scores: bool
    has_polygons: bool
    keypoint_numbers: int  # how many follow the box in a line of text
    keypoint_count: Callable[[], int] = field(compare=False)  # how many points those are
    polygon_of: Callable[[int], Floats | None] = field(compare=False)  # of a line of text, shaped (corners, 2)
    shapes: frozenset[Shape]  # all that the files hold
    states_areas: bool


@dataclass(frozen=True)
class BoxHint:
    """Options that have been tried, and give a result."""

    options: tuple[OptionValue, ...]  # what the user would add
    file_options: tuple[FileOptions, ...]  # the same, as they apply to each file


class BoxOptionError(BoxReadingError):
    """The boxes of the file at `path` do not show which of the `values` its `option` has."""

    def __init__(
        self,
        question: str,
        path: Path,
        option: str,
        values: Sequence[BoxFormat | ClassIds],
        *,
        advice: Sequence[Remedy] = (),
        hints: Sequence[BoxHint] = (),
    ) -> None:
        tried = [try_one_of([hint.options for hint in hints], ", or else ")] if hints else []
        super().__init__(question, *advice, *tried)
        self.path, self.option, self.values, self.advice = path, option, tuple(values), tuple(advice)
        self.hints = tuple(hints)  # best first

    def with_hints(self, hints: Sequence[BoxHint]) -> "BoxOptionError":
        """Returns the same error with these hints, best first."""
        return BoxOptionError(self.question, self.path, self.option, self.values, advice=self.advice, hints=hints)
