"""The shapes of objects and detections. Scoring and drawing know a shape only through `Geometry`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.caching import cached_property

Box = tuple[float, float, float, float]  # x, y, width and height


class Geometry(ABC):
    """The shapes of any number of objects or detections, each in its own image's coordinates."""

    @property
    @abstractmethod
    def bounds(self) -> Floats:
        """The upright box around each shape, shaped (shapes, 4): x, y, width and height."""

    @property
    @abstractmethod
    def area(self) -> Floats:
        """The area of each shape. It is never negative."""

    @abstractmethod
    def take(self, index: Ints | slice) -> Self:
        """Returns the shapes at those places, in that order."""

    @abstractmethod
    def similarity(self, own: Ints, truth: Self, theirs: Ints, crowd: Bools) -> tuple[Ints, Ints, Floats]:
        """Measures pairs of shapes: each of `own` with the shape of the `truth` at the same place in `theirs`.

        Returns both indices and the similarity, from 0 to 1, of the pairs whose similarity is above 0, in the order
        given. `crowd` has a value for each shape of the truth. Against a crowd, the overlap is a share of the own
        shape alone. Only pairs whose bounds touch need be given.
        """

    @abstractmethod
    def outline(self, index: int) -> list[Floats]:
        """Returns the closed polygons that draw one shape, each shaped (corners, 2)."""

    @abstractmethod
    def joined(self, other: Self) -> Self:
        """Returns these shapes followed by the other's."""

    def padded(self, pixels: float) -> Self:
        """Returns the shapes as a protocol sees them that adds so many pixels to each side's length."""
        return self

    def __len__(self) -> int:
        return len(self.bounds)


@dataclass(frozen=True, eq=False)
class Rectangles(Geometry):
    """Upright boxes, whose similarity is their IoU."""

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

    def outline(self, index: int) -> list[Floats]:
        x, y, width, height = self.xywh[index]
        return [np.array([(x, y), (x + width, y), (x + width, y + height), (x, y + height)])]

    def joined(self, other: Self) -> Self:
        return type(self)(np.concatenate([self.xywh, other.xywh]))

    def padded(self, pixels: float) -> Self:
        return type(self)(self.xywh + np.array([0, 0, pixels, pixels])) if pixels else self

    @cached_property
    def _edges(self) -> tuple[Floats, Floats, Floats, Floats, Floats]:
        x, y, width, height = np.ascontiguousarray(self.xywh.T)
        return x, y, x + width, y + height, width * height


def intersection(a: Box, b: Box) -> Box | None:
    """Returns the box that two boxes share, or None if they do not overlap."""
    x, y = max(a[0], b[0]), max(a[1], b[1])
    width, height = min(a[0] + a[2], b[0] + b[2]) - x, min(a[1] + a[3], b[1] + b[3]) - y
    return (x, y, width, height) if width > 0 and height > 0 else None


def box_iou(a: Box, b: Box) -> float:
    shared = intersection(a, b)
    area = shared[2] * shared[3] if shared else 0
    return area and area / (a[2] * a[3] + b[2] * b[3] - area)
