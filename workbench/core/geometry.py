"""The shapes of objects and detections. Scoring and drawing know a shape only through `Geometry`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar, Self, TypedDict

import msgspec
import numpy as np

from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.caching import cached_property
from workbench.utils.text import plural

Box = tuple[float, float, float, float]  # x, y, width and height


class Shape(StrEnum):
    """What the overlap of a detection and an object is measured on."""

    BOX = "box"
    MASK = "mask"
    ROTATED = "rotated"
    KEYPOINTS = "keypoints"

    @property
    def noun(self) -> str:
        """What one object's shape is called."""
        return {Shape.ROTATED: "rotated box", Shape.KEYPOINTS: "pose"}.get(self, self.value)

    @property
    def words(self) -> str:
        """What the shapes of a file are called."""
        return "keypoints" if self is Shape.KEYPOINTS else plural(self.noun)

    @property
    def similarity_name(self) -> str:
        return "OKS" if self is Shape.KEYPOINTS else "IoU"


class Rle(msgspec.Struct, frozen=True):
    """A mask as COCO packs it: runs down the columns, beginning with the background."""

    size: tuple[int, int]  # height and width
    counts: str


class ShapeFields(TypedDict, total=False):
    """One shape beyond its box, under the names that COCO files and corrections give it."""

    segmentation: Rle
    poly: tuple[float, ...]  # x and y of four corners
    keypoints: tuple[float, ...]  # x, y and a flag for each point


@dataclass(frozen=True, eq=False)
class Outline:
    """What draws one shape that is no upright box, in its image's coordinates."""

    polygons: Sequence[Floats] = ()  # closed, each shaped (corners, 2). One inside another is a hole
    is_filled: bool = False
    lines: Sequence[Floats] = ()  # each shaped (2, 2)
    points: Sequence[Floats] = ()

    @cached_property
    def corner(self) -> tuple[float, float] | None:
        """Its point that lies furthest to the bottom right, or None if it is empty."""
        every = np.vstack([np.empty((0, 2)), *self.polygons, *self.points])
        return tuple(every[every.sum(axis=1).argmax()].tolist()) if len(every) else None


class Geometry(ABC):
    """The shapes of any number of objects or detections, each in its own image's coordinates."""

    shape: ClassVar[Shape]
    # If not, `similarity` is given every pair of an image, with the pairs of each image standing together.
    is_pruned_by_bounds: ClassVar[bool] = True

    @property
    @abstractmethod
    def bounds(self) -> Floats:
        """The upright box of each shape, shaped (shapes, 4): x, y, width and height. Corrections name it by that."""

    @property
    @abstractmethod
    def area(self) -> Floats:
        """The area of each shape. It is never negative."""

    @property
    def unlabelled(self) -> Bools:
        """The objects that have a box but no such shape. They need not be found."""
        return np.zeros(len(self), dtype=bool)

    @property
    def numbers(self) -> Floats:
        """A row for each shape, which is the same only for shapes that are."""
        return np.column_stack([self.bounds, self.area])

    @abstractmethod
    def take(self, index: Ints | slice) -> Self:
        """Returns the shapes at those places, in that order."""

    @abstractmethod
    def similarity(self, own: Ints, truth: Self, theirs: Ints, crowd: Bools) -> tuple[Ints, Ints, Floats]:
        """Measures pairs of shapes: each of `own` with the shape of the `truth` at the same place in `theirs`.

        Returns both indices and the similarity, from 0 to 1, of the pairs whose similarity is above 0, in the order
        given. `crowd` has a value for each shape of the truth. Against a crowd, the overlap is a share of the own
        shape alone.
        """

    @abstractmethod
    def outline(self, index: int) -> Outline | None:
        """Returns what draws one shape, or None if its box does."""

    @abstractmethod
    def joined(self, *others: Self) -> Self:
        """Returns these shapes followed by the others'."""

    @abstractmethod
    def fields(self, index: int) -> ShapeFields:
        """Returns one shape as a file holds it."""

    @abstractmethod
    def adopted(self, box: Box, fields: ShapeFields, image_size: tuple[float, float]) -> Self:
        """Returns one new shape of this kind. Raises `LookupError`, with the reason, if the fields give none."""

    def equals(self, other: "Geometry") -> bool:
        """Returns whether the other has the same shapes in the same order, apart from rounding."""
        return other.shape is self.shape and len(other) == len(self) and np.allclose(self.bounds, other.bounds)

    def padded(self, pixels: float) -> Self:
        """Returns the shapes as a protocol sees them that adds so many pixels to each side's length."""
        return self

    def as_in_ultralytics(self) -> "Geometry":
        """Returns the shapes with the similarity that Ultralytics gives them."""
        return self

    def __len__(self) -> int:
        return len(self.bounds)


@dataclass(frozen=True, eq=False)
class Rectangles(Geometry):
    """Upright boxes, whose similarity is their IoU."""

    shape = Shape.BOX
    xywh: Floats

    @property
    def bounds(self) -> Floats:
        return self.xywh

    @cached_property
    def area(self) -> Floats:
        # A box with swapped corners would otherwise be in no size band, and drop out of AP alone.
        return abs(self.xywh[:, 2] * self.xywh[:, 3])

    def take(self, index: Ints | slice) -> Self:
        return type(self)(self.xywh[index] if isinstance(index, slice) else self.xywh.take(index, axis=0))

    def similarity(self, own: Ints, truth: Self, theirs: Ints, crowd: Bools) -> tuple[Ints, Ints, Floats]:
        left, top, right, bottom, area = self._edges
        truth_left, truth_top, truth_right, truth_bottom, truth_area = truth._edges
        height = np.minimum(bottom[own], truth_bottom[theirs])
        height -= np.maximum(top[own], truth_top[theirs])
        near = np.flatnonzero(height > 0)
        own, theirs, height = own[near], theirs[near], height[near]
        width = np.minimum(right[own], truth_right[theirs])
        width -= np.maximum(left[own], truth_left[theirs])
        near = np.flatnonzero(width > 0)
        own, theirs, intersection = own[near], theirs[near], width[near] * height[near]
        own_area = area[own]
        union = np.where(crowd[theirs], own_area, own_area + truth_area[theirs] - intersection)
        return own, theirs, intersection / union

    def outline(self, index: int) -> None:
        return None

    def joined(self, *others: Self) -> Self:
        return type(self)(np.concatenate([each.xywh for each in (self, *others)]))

    def fields(self, index: int) -> ShapeFields:
        return {}

    def adopted(self, box: Box, fields: ShapeFields, image_size: tuple[float, float]) -> Self:
        return type(self)(np.array([box], dtype=float))

    def padded(self, pixels: float) -> Self:
        return type(self)(self.xywh + np.array([0, 0, pixels, pixels])) if pixels else self

    @cached_property
    def _edges(self) -> tuple[Floats, Floats, Floats, Floats, Floats]:
        x, y, width, height = np.ascontiguousarray(self.xywh.T)
        return x, y, x + width, y + height, width * height


def boxes_around(points: Floats) -> Floats:
    """Returns x, y, width and height around each set of points, from an array shaped (sets, points, 2)."""
    low, high = points.min(axis=1), points.max(axis=1)
    return np.hstack([low, high - low])


def corners_of(xywh: Floats) -> Floats:
    """Returns the corners of upright boxes, shaped (boxes, 4, 2), clockwise from the top left."""
    corners: Floats = xywh[:, None, :2] + xywh[:, None, 2:] * np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    return corners


def fitted_into(points: Floats, box: Box) -> Floats:
    """Returns points, shaped (points, 2), shifted and stretched so that the box is the one around them."""
    low, extent = points.min(axis=0), np.ptp(points, axis=0)
    fitted: Floats = (points - low) / np.where(extent > 0, extent, 1) * box[2:] + box[:2]
    return fitted


def intersection(a: Box, b: Box) -> Box | None:
    """Returns the box that two boxes share, or None if they do not overlap."""
    x, y = max(a[0], b[0]), max(a[1], b[1])
    width, height = min(a[0] + a[2], b[0] + b[2]) - x, min(a[1] + a[3], b[1] + b[3]) - y
    return (x, y, width, height) if width > 0 and height > 0 else None


def box_iou(a: Box, b: Box) -> float:
    shared = intersection(a, b)
    area = shared[2] * shared[3] if shared else 0
    return area and area / (a[2] * a[3] + b[2] * b[3] - area)
