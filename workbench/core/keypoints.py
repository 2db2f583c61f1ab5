"""Keypoints, their skeleton, and the object keypoint similarity (OKS) that stands in for IoU."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from workbench.core.geometry import Box, Geometry, Outline, Shape, ShapeFields
from workbench.utils.arrays import Bools, Floats, Ints

_COCO_PAIRS = {
    "eye": 0.025, "ear": 0.035, "shoulder": 0.079, "elbow": 0.072, "wrist": 0.062, "hip": 0.107, "knee": 0.087,
    "ankle": 0.089,
}  # fmt: skip
_COCO_LINKS = (
    *((0, 1), (0, 2), (1, 3), (2, 4)),
    *((5, 6), (5, 7), (7, 9), (6, 8), (8, 10)),
    *((5, 11), (6, 12), (11, 12), (11, 13), (13, 15), (12, 14), (14, 16)),
)
# The share of its box that an object is taken to fill where the truth gives no area, as in xtcocotools.
FILLED_SHARE = 0.53
_SIDE = re.compile(r"left|right|(?<![a-z])[lr](?![a-z])")
_OTHER_SIDE = {"left": "right", "right": "left", "l": "r", "r": "l"}


@dataclass(frozen=True)
class Skeleton:
    names: tuple[str, ...]
    sigmas: tuple[float, ...]  # how far each point may stray, as a share of the object's scale
    links: tuple[tuple[int, int], ...]  # of the points' indices, from 0
    mirror: tuple[int, ...]  # each point's twin on the other side, or itself
    ultralytics_sigmas: tuple[float, ...] = ()  # where that tool would take others


def mirror_of(names: Sequence[str]) -> tuple[int, ...]:
    """Returns the index of each point's twin, as names such as left_eye and right_eye show it, or else its own."""
    folded = [re.sub(r"(?<=^[LR])(?=[A-Z][a-z])", "_", name).casefold() for name in names]
    twins = [_SIDE.sub(lambda side: _OTHER_SIDE[side[0]], name) for name in folded]
    return tuple(folded.index(twin) if twin in folded else index for index, twin in enumerate(twins))


_COCO_NAMES = ("nose", *(f"{side}_{part}" for part in _COCO_PAIRS for side in ("left", "right")))
_COCO_SIGMAS = (0.026, *(sigma for sigma in _COCO_PAIRS.values() for _ in range(2)))
COCO_SKELETON = Skeleton(_COCO_NAMES, _COCO_SIGMAS, _COCO_LINKS, mirror_of(_COCO_NAMES))


@dataclass(frozen=True, eq=False)
class Keypoints(Geometry):
    """Every array has a value for each pose."""

    shape = Shape.KEYPOINTS
    is_pruned_by_bounds = False
    skeleton: Skeleton
    points: Floats  # (poses, points, 2)
    is_labelled: Bools  # (poses, points); every predicted point is
    boxes: Floats  # as the file gives them, or else around the points
    scale: Floats  # the area that distances are measured against
    without_points: Bools

    @property
    def bounds(self) -> Floats:
        return self.boxes

    @property
    def area(self) -> Floats:
        return self.scale

    @property
    def unlabelled(self) -> Bools:
        return self.without_points

    @property
    def numbers(self) -> Floats:
        return np.column_stack([self.boxes, self.points.reshape(len(self), 2 * len(self.skeleton.names))])

    def as_in_ultralytics(self) -> Self:
        skeleton = replace(self.skeleton, sigmas=self.skeleton.ultralytics_sigmas or self.skeleton.sigmas)
        return replace(self, skeleton=skeleton, scale=FILLED_SHARE * abs(self.boxes[:, 2] * self.boxes[:, 3]))

    def take(self, index: Ints | slice) -> Self:
        return type(self)(self.skeleton, *(array[index] for array in self._arrays))

    def similarity(self, own: Ints, truth: Self, theirs: Ints, crowd: Bools) -> tuple[Ints, Ints, Floats]:
        """OKS is the mean similarity of the labelled points. Without any, it is that of all to the grown box."""
        points, counted = self.points[own], truth.is_labelled[theirs]
        targets, blank = truth.points[theirs], np.flatnonzero(~counted.any(axis=1))
        corner, sides = truth.boxes[theirs[blank], None, :2], truth.boxes[theirs[blank], None, 2:]
        targets[blank], counted[blank] = points[blank].clip(corner - sides, corner + 2 * sides), True
        oks = (truth.point_similarity(points, targets, theirs) * counted).sum(axis=1) / counted.sum(axis=1)
        kept = np.flatnonzero(oks > 0)
        return own[kept], theirs[kept], oks[kept]

    def point_similarity(self, points: Floats, targets: Floats, poses: Ints) -> Floats:
        """Returns how near each point is to its target, from 0 to 1, at the scale of those of these poses."""
        offsets, variances = points - targets, (2 * np.array(self.skeleton.sigmas)) ** 2
        squares = offsets[..., 0] ** 2 + offsets[..., 1] ** 2
        similarity: Floats = np.exp(-squares / variances / (self.scale[poses, None] + np.spacing(1)) / 2)
        return similarity

    def outline(self, index: int) -> Outline | None:
        # Tools write a point that they have not found as 0, 0.
        points = self.points[index]
        shown = self.is_labelled[index] & points.any(axis=1)
        lines = [points[[first, second]] for first, second in self.skeleton.links if shown[first] and shown[second]]
        return Outline(lines=lines, points=list(points[shown])) if shown.any() else None

    def joined(self, *others: Self) -> Self:
        columns = zip(*(each._arrays for each in (self, *others)), strict=True)
        return type(self)(self.skeleton, *map(np.concatenate, columns))

    def fields(self, index: int) -> ShapeFields:
        flags = 2 * (self.is_labelled[index] & self.points[index].any(axis=1))
        return {"keypoints": tuple(np.column_stack([self.points[index], flags]).ravel().tolist())}

    def adopted(self, box: Box, fields: ShapeFields, image_size: tuple[float, float]) -> Self:
        if len(numbers := fields.get("keypoints", ())) != 3 * (count := len(self.skeleton.names)):
            raise LookupError(f"it does not give the {count} keypoints")
        triples, scale = np.array(numbers, dtype=float).reshape(1, -1, 3), FILLED_SHARE * box[2] * box[3]
        is_labelled = triples[..., 2] > 0
        arrays = np.array([box], dtype=float), np.array([scale]), np.array([not is_labelled.any()])
        return type(self)(self.skeleton, triples[..., :2], is_labelled, *arrays)

    def equals(self, other: Geometry) -> bool:
        return (
            isinstance(other, Keypoints)
            and super().equals(other)
            and self.skeleton == other.skeleton
            and np.allclose(self.points, other.points)
        )

    @property
    def _arrays(self) -> tuple[Any, ...]:
        return self.points, self.is_labelled, self.boxes, self.scale, self.without_points
