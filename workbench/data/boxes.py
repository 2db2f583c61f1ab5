"""The records of a detection run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from workbench.data.arrays import Bools, Floats, Ints
from workbench.data.caching import cached_property
from workbench.data.errors import BoxReadingError
from workbench.data.options import BoxFormat, ClassIds, FileOptions
from workbench.data.runs import Run


def area_of(xywh: Floats) -> Floats:
    """Never negative: a box with swapped corners would otherwise be in no size band, and drop out of AP alone."""
    return abs(xywh[:, 2] * xywh[:, 3])


@dataclass(frozen=True, eq=False)
class Boxes:
    image: Ints  # indices into the run's images
    label: Ints  # indices into the run's classes
    xywh: Floats  # (boxes, 4)

    def __len__(self) -> int:
        return len(self.image)


@dataclass(frozen=True, eq=False)
class Truths(Boxes):
    area: Floats
    crowd: Bools
    difficult: Bools


@dataclass(frozen=True, eq=False)
class Detections(Boxes):
    score: Floats

    @cached_property
    def area(self) -> Floats:
        return area_of(self.xywh)

    def take(self, index: Ints) -> "Detections":
        return Detections(self.image[index], self.label[index], self.xywh.take(index, axis=0), self.score[index])


@dataclass(frozen=True)
class PhotoSource:
    folder: Path | None
    name: str
    size: tuple[float, float]  # as annotated; 0 where unknown
    embedded_in: Path | None = None  # an annotation file that holds a copy of the photo


@dataclass(frozen=True, eq=False)
class Images:
    """In the order that breaks ties between equal scores."""

    names: tuple[str, ...]
    sizes: Floats  # (images, 2): width and height, 0 where unknown
    folder: Path | None = None
    embedded_in: Mapping[int, Path] = field(default_factory=dict)  # by image

    def __len__(self) -> int:
        return len(self.names)

    def photo(self, image: int, folder: Path | None = None) -> PhotoSource:
        width, height = self.sizes[image].tolist()
        return PhotoSource(folder or self.folder, self.names[image], (width, height), self.embedded_in.get(image))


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


@dataclass(frozen=True)
class BoxHint:
    """Options that have been tried, and give a result."""

    flags: str  # as they are typed in a shell
    file_options: tuple[FileOptions, ...]


class BoxOptionError(BoxReadingError):
    """The boxes of the file at `path` do not show which of the `values` its `option` has."""

    def __init__(
        self,
        question: str,
        path: Path,
        option: str,
        values: Sequence[BoxFormat | ClassIds],
        *,
        advice: str = "",
        hints: Sequence[BoxHint] = (),
    ) -> None:
        tried = f"Try {', or else '.join(hint.flags for hint in hints)}" if hints else ""
        super().__init__(question, " ".join(filter(None, (advice, tried))))
        self.path, self.option, self.values, self.advice = path, option, tuple(values), advice
        self.hints = tuple(hints)  # best first

    def with_hints(self, hints: Sequence[BoxHint]) -> "BoxOptionError":
        return BoxOptionError(self.question, self.path, self.option, self.values, advice=self.advice, hints=hints)


@dataclass(frozen=True, eq=False, kw_only=True)
class DetectionRun(Run):
    images: Images
    classes: tuple[str, ...]
    truths: Truths
    detections: Detections
    joining: Joining
    skipped: int = 0
    has_scores: bool = True  # if not, every score is 1
    in_pixels: bool = True  # if not, boxes are fractions of images whose size is given as 1 by 1
