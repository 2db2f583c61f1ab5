"""How files of boxes were read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from workbench.core.box_fields import BoxFormat
from workbench.core.geometry import Shape
from workbench.utils.arrays import Floats


@dataclass(frozen=True)
class Joining:
    """How the predictions were fitted to the truth."""

    images: tuple[int, int]  # how many of the predictions' images joined, and how many they have
    classes: tuple[int, int]  # the same of their classes
    boxes_by_class: tuple[tuple[str, int], ...] = ()  # of the predictions, before any map of names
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
