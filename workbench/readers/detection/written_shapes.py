"""The masks, rotated boxes and keypoints of one file, in its own units, before the images' sizes are known."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from workbench.core.geometry import Shape
from workbench.core.notes import Note
from workbench.utils.arrays import Bools, Floats
from workbench.utils.text import counted

SHAPES_BOXED = "shapes-boxed"
SHAPE_FIELDS = {"segmentation": Shape.MASK, "keypoints": Shape.KEYPOINTS, "rbox": Shape.ROTATED, "poly": Shape.ROTATED}
Polygons = list[list[float]]  # the parts of one object, each a flat list of x and y


class WrittenRle(msgspec.Struct, gc=False):
    """COCO's runs, packed or listed. Nothing has checked them yet."""

    size: tuple[int, int]  # height and width
    counts: str | list[int]


@dataclass(frozen=True, eq=False)
class BoxedRuns:
    """CVAT's runs, which go along the rows of the mask's own box and begin with the background."""

    runs: Sequence[int]
    box: tuple[int, int, int, int]  # x, y, width and height


@dataclass(frozen=True, eq=False)
class MaskParts:
    """Masks of several forms that together are one object."""

    parts: Sequence["WrittenMask"]


WrittenMask = Polygons | WrittenRle | BoxedRuns | MaskParts | None


@dataclass(frozen=True)
class WrittenSkeleton:
    """What a file says of its keypoints. Each part is empty or 0 where it says nothing."""

    count: int = 0
    names: tuple[str, ...] = ()
    links: tuple[tuple[int, int], ...] = ()  # from 0
    mirror: tuple[int, ...] = ()
    sigmas: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class WrittenPoses:
    numbers: Floats  # (boxes, numbers), two or three for each point; NaN for a box without any
    skeleton: WrittenSkeleton
    stated_empty: Bools | None = None  # the file says that these have no labelled point


@dataclass(frozen=True, eq=False)
class WrittenShapes:
    """Each function gives a shape for every box of the file, and is None if the file has no such shapes."""

    masks: Callable[[], Sequence[WrittenMask]] | None = None
    corners: Callable[[], Floats] | None = None  # (boxes, 4, 2); NaN for an upright box
    poses: Callable[[], WrittenPoses] | None = None
    gives_boxes: bool = True  # if not, its format has nothing but the other shapes, and its boxes are around those
    is_sized_by_boxes: bool = False  # a predicted mask's size is its box's, as pycocotools has it

    @property
    def held(self) -> set[Shape]:
        offered = {Shape.MASK: self.masks, Shape.ROTATED: self.corners, Shape.KEYPOINTS: self.poses}
        return {Shape.BOX, *(shape for shape, read in offered.items() if read)}


def corners_by_box(corners: Mapping[int, ArrayLike], boxes: int) -> Floats:
    """Returns the corners of so many boxes, shaped (boxes, 4, 2), with NaN for those that are not given."""
    every = np.full((boxes, 4, 2), np.nan)
    every[list(corners)] = np.reshape(np.array(list(corners.values()), dtype=float), (-1, 4, 2))
    return every


def outlines_note(path: Path, count: int) -> tuple[Note, ...]:
    """Returns the note for a file whose boxes stand for other shapes. It is dropped if those shapes are scored."""
    message = (
        f"{path.name} has {counted(count, 'shape')} other than an upright box. "
        "The box around each is scored, and not the shape itself."
    )
    return (Note(SHAPES_BOXED, message),) if count else ()
