"""Rotated boxes, which are any quadrilaterals, and their exact IoU."""

import math
from dataclasses import dataclass
from itertools import combinations, product
from typing import Self

import numpy as np

from workbench.core.geometry import Box, Geometry, Outline, Rectangles, Shape, ShapeFields, boxes_around, corners_of
from workbench.utils.arrays import Bools, Floats, Ints, ratio
from workbench.utils.caching import cached_property

# As a share of the two areas. What the sums leave of two shapes that do not overlap is far below it.
_ROUNDING = 1e-12
_NEARLY_SQUARE = 1.15  # the ratio of a box's sides under which it has no long one


@dataclass(frozen=True, eq=False)
class RotatedBoxes(Geometry):
    """The corners may run either way round and need not form a rectangle, but no two sides may cross."""

    shape = Shape.ROTATED
    corners: Floats  # (boxes, 4, 2)

    @cached_property
    def bounds(self) -> Floats:
        return boxes_around(self.corners)

    @cached_property
    def area(self) -> Floats:
        first, second = self.corners[:, 2] - self.corners[:, 0], self.corners[:, 3] - self.corners[:, 1]
        return abs(_cross(first, second)) / 2

    @property
    def numbers(self) -> Floats:
        return self.corners.reshape(-1, 8)

    def as_in_ultralytics(self) -> Geometry:
        return GaussianBoxes(self.corners)

    def take(self, index: Ints | slice) -> Self:
        return type(self)(self.corners[index])

    def similarity(self, own: Ints, truth: Self, theirs: Ints, crowd: Bools) -> tuple[Ints, Ints, Floats]:
        own, theirs, _ = Rectangles(self.bounds).similarity(own, truth._upright, theirs, crowd)
        shared = _shared_area(self.corners[own], truth.corners[theirs])
        own_area, truth_area = self.area[own], truth.area[theirs]
        shared = np.minimum(shared, np.minimum(own_area, truth_area))
        kept = np.flatnonzero(shared > _ROUNDING * (own_area + truth_area))
        union = np.where(crowd[theirs], own_area, own_area + truth_area - shared)
        # Rounding would put an IoU of exactly 0.5, as whole coordinates give it, on either side of that threshold.
        return own[kept], theirs[kept], (shared[kept] / union[kept]).round(14)

    def outline(self, index: int) -> Outline:
        return Outline([self.corners[index]])

    def joined(self, *others: Self) -> Self:
        return type(self)(np.concatenate([each.corners for each in (self, *others)]))

    def fields(self, index: int) -> ShapeFields:
        return {"poly": tuple(self.corners[index].ravel().tolist())}

    def adopted(self, box: Box, fields: ShapeFields, image_size: tuple[float, float]) -> Self:
        corners = np.reshape(fields["poly"], (1, 4, 2)) if "poly" in fields else corners_of(np.array([box]))
        return type(self)(untangled(corners.astype(float))[0])

    def equals(self, other: Geometry) -> bool:
        return isinstance(other, RotatedBoxes) and super().equals(other) and np.allclose(self.area, other.area)

    def angle_error(self, index: int, truth: Self, theirs: int) -> float:
        """Returns the degrees, from 0 to 90, between two boxes' long sides. Squares differ by 45 at most."""
        (own_angle, own_ratio), (their_angle, their_ratio) = self._direction(index), truth._direction(theirs)
        period = 90 if min(own_ratio, their_ratio) < _NEARLY_SQUARE else 180
        return abs((own_angle - their_angle + period / 2) % period - period / 2)

    def _direction(self, index: int) -> tuple[float, float]:
        """Returns the angle of the long sides in degrees, and how many times longer they are than the short ones."""
        a, b, c, d = self.corners[index]
        short, long = sorted((b - a + c - d, d - a + c - b), key=lambda side: math.hypot(*side))
        return math.degrees(math.atan2(long[1], long[0])), math.hypot(*long) / max(math.hypot(*short), 1e-300)

    @cached_property
    def _upright(self) -> Rectangles:
        return Rectangles(self.bounds)


@dataclass(frozen=True, eq=False)
class GaussianBoxes(RotatedBoxes):
    """Rotated boxes whose similarity is ProbIoU (Llerena et al., 2021), which takes each for a normal distribution.

    Boxes that do not come near each other are left at 0, where the formula would give them up to about 0.1.
    """

    def similarity(self, own: Ints, truth: Self, theirs: Ints, crowd: Bools) -> tuple[Ints, Ints, Floats]:
        own, theirs, _ = Rectangles(self.bounds).similarity(own, truth._upright, theirs, crowd)
        (centres, spreads), (true_centres, true_spreads) = self._gaussians, truth._gaussians
        x, y = (centres[own] - true_centres[theirs]).T
        first, second = spreads[own], true_spreads[theirs]
        mean = (first + second) / 2
        joint, both = _determinant(mean), _determinant(first) * _determinant(second)
        kept = np.flatnonzero((joint > 0) & (both > 0))
        apart = (mean[:, 1] * x**2 + mean[:, 0] * y**2 - 2 * mean[:, 2] * x * y)[kept] / joint[kept]
        bhattacharyya = apart / 8 + np.log(joint[kept] / np.sqrt(both[kept])) / 2
        similarity = 1 - np.sqrt(1 - np.exp(-bhattacharyya.clip(min=0)))
        return own[kept][similarity > 0], theirs[kept][similarity > 0], similarity[similarity > 0]

    @cached_property
    def _gaussians(self) -> tuple[Floats, Floats]:
        """Each centre, and each variance of x, variance of y and covariance."""
        # In fractions of an image a rectangle is sheared, and fitting another would change it.
        corners = self.corners if abs(self.corners).max(initial=0) <= 2 else smallest_rectangles(self.corners)
        a, b, c, d = corners.transpose(1, 0, 2)
        sides = np.stack([b - a + c - d, d - a + c - b]) / 2
        x, y = sides[..., 0], sides[..., 1]
        return corners.mean(axis=1), np.column_stack([(x * x).sum(0), (y * y).sum(0), (x * y).sum(0)]) / 12


def _determinant(spreads: Floats) -> Floats:
    determinant: Floats = spreads[:, 0] * spreads[:, 1] - spreads[:, 2] ** 2
    return determinant


def smallest_rectangles(corners: Floats) -> Floats:
    """Returns the corners of the smallest rectangle around each quadrilateral. One of its sides joins two corners."""
    best, smallest = corners.astype(float), np.full(len(corners), np.inf)
    for first, second in combinations(range(4), 2):
        line = corners[:, second] - corners[:, first]
        length = np.hypot(*line.T)
        along = line / np.where(length > 0, length, 1)[:, None]
        axes = np.stack([along, along[:, ::-1] * (-1, 1)], axis=1)
        boxes = boxes_around(corners @ axes.transpose(0, 2, 1))
        area = np.where(length > 0, boxes[:, 2] * boxes[:, 3], np.inf)
        is_smaller = area < smallest
        best[is_smaller], smallest[is_smaller] = (corners_of(boxes) @ axes)[is_smaller], area[is_smaller]
    return best


def turned_corners(boxes: Floats) -> Floats:
    """Returns corners shaped (boxes, 4, 2), from rows of the centre, width, height and radians clockwise on screen."""
    across, down = (corners_of(np.array([(-0.5, -0.5, 1, 1)])) * boxes[:, None, 2:4]).transpose(2, 0, 1)
    cos, sin = np.cos(boxes[:, 4:]), np.sin(boxes[:, 4:])
    corners: Floats = boxes[:, None, :2] + np.stack([across * cos - down * sin, across * sin + down * cos], axis=2)
    return corners


def untangled(corners: Floats) -> tuple[Floats, int]:
    """Returns the corners with those of each self-crossing shape in the order of their hull, and how many crossed."""
    sides = np.roll(corners, -1, axis=1) - corners
    turns = np.sign(_cross(sides, np.roll(sides, -1, axis=1)))
    # A convex shape turns one way four times, and a concave one three times.
    crossed = np.flatnonzero(((turns > 0).sum(axis=1) == 2) & ((turns < 0).sum(axis=1) == 2))
    offsets = corners[crossed] - corners[crossed].mean(axis=1, keepdims=True)
    order = np.argsort(np.arctan2(offsets[..., 1], offsets[..., 0]), axis=1)
    corners = corners.copy()
    corners[crossed] = np.take_along_axis(corners[crossed], order[..., None], axis=1)
    return corners, len(crossed)


def _cross(first: Floats, second: Floats) -> Floats:
    product: Floats = first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]
    return product


def _shared_area(first: Floats, second: Floats) -> Floats:
    """Returns the area that each pair of simple polygons shares, whether or not they are convex.

    A polygon is the sum of the regions under its sides, each signed by its direction. So the shared area is a signed
    sum, over pairs of sides, of the area under the lower one. Over closed polygons that reduces to half the signed
    sum of the areas between the two sides. Nothing is clipped, so sides that touch or coincide need no care.
    """
    origin = first[:, :1]
    own_sides, their_sides = _sides(first - origin), _sides(second - origin)
    total = np.zeros(len(first))
    for (own_x, own_y, own_run, own_rise), (their_x, their_y, their_run, their_rise) in product(own_sides, their_sides):
        left = np.maximum(np.minimum(own_x, own_x + own_run), np.minimum(their_x, their_x + their_run))
        right = np.minimum(np.maximum(own_x, own_x + own_run), np.maximum(their_x, their_x + their_run))
        at = np.flatnonzero(right > left)
        ends = np.stack([left[at], right[at]])
        gaps = own_y[at] + own_rise[at] * ((ends - own_x[at]) / own_run[at])
        gaps -= their_y[at] + their_rise[at] * ((ends - their_x[at]) / their_run[at])
        # Between sides that cross lie two triangles, and between any others a trapezoid.
        sizes = abs(gaps).sum(axis=0)
        mean_gap = np.where(gaps[0] * gaps[1] < 0, ratio((gaps**2).sum(axis=0), sizes), sizes) / 2
        total[at] += np.sign(own_run[at] * their_run[at]) * (ends[1] - ends[0]) * mean_gap
    return abs(total) / 2


def _sides(corners: Floats) -> list[tuple[Floats, Floats, Floats, Floats]]:
    """Returns, for each side, the x and y of its start and how far it leads along each axis."""
    x, y = np.ascontiguousarray(corners.transpose(2, 1, 0))
    return list(zip(x, y, np.roll(x, -1, axis=0) - x, np.roll(y, -1, axis=0) - y, strict=True))
