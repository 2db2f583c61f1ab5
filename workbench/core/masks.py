"""Instance masks. They stay packed, and only those that are drawn are decoded."""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray

from workbench.core.geometry import Box, Geometry, Outline, Rle, Shape, ShapeFields
from workbench.core.rle import decoded, measured
from workbench.utils.arrays import Bools, Floats, Ints, run_starts

_FINEST_OUTLINE = 1_000  # pixels across; a larger mask is outlined at every so many


@dataclass(frozen=True, eq=False)
class Masks(Geometry):
    """Every array has a value for each mask. All the masks of one image have its size."""

    shape = Shape.MASK
    is_pruned_by_bounds = False
    counts: NDArray[np.object_]  # sound packed runs, as bytes
    sizes: Ints  # (masks, 2): height and width
    boxes: Floats  # as the file gives them, or else around the pixels
    pixels: Floats
    only_boxed: Bools  # the file gives no mask, and the filled box stands in

    @property
    def bounds(self) -> Floats:
        return self.boxes

    @property
    def area(self) -> Floats:
        return self.pixels

    @property
    def unlabelled(self) -> Bools:
        return self.only_boxed

    def take(self, index: Ints | slice) -> Self:
        return type(self)(*(array[index] for array in self._arrays))

    def similarity(self, own: Ints, truth: Self, theirs: Ints, crowd: Bools) -> tuple[Ints, Ints, Floats]:
        from pycocotools import mask

        rows = np.flatnonzero(run_starts(own))
        images = [*rows[run_starts(theirs[rows])].tolist(), len(own)]
        iou = np.empty(len(own))
        for start, stop in pairwise(images):
            objects = theirs[start : start + np.searchsorted(own[start:stop], own[start], "right")]
            detections = own[start : stop : len(objects)]
            flags = crowd[objects].astype(np.uint8)
            iou[start:stop] = mask.iou(self._records(detections), truth._records(objects), flags).ravel()
        kept = np.flatnonzero(iou > 0)
        return own[kept], theirs[kept], iou[kept]

    def outline(self, index: int) -> Outline:
        return _mask_outline(self.counts[index], int(self.sizes[index, 0]))

    def joined(self, *others: Self) -> Self:
        columns = zip(*(each._arrays for each in (self, *others)), strict=True)
        return type(self)(*map(np.concatenate, columns))

    def fields(self, index: int) -> ShapeFields:
        height, width = self.sizes[index].tolist()
        return {"segmentation": Rle((height, width), self.counts[index].decode())}

    def adopted(self, box: Box, fields: ShapeFields, image_size: tuple[float, float]) -> Self:
        if (rle := fields.get("segmentation")) is None:
            raise LookupError("it gives a box but no mask")
        covered, foreground = measured([counts := rle.counts.encode()])
        if rle.size[::-1] != image_size or covered[0] != math.prod(rle.size):
            raise LookupError("its mask does not fit the image")
        arrays = np.array([rle.size]), np.array([box], dtype=float), foreground.astype(float), np.zeros(1, dtype=bool)
        return type(self)(np.array([counts], dtype=object), *arrays)

    def equals(self, other: Geometry) -> bool:
        return isinstance(other, Masks) and np.array_equal(self.counts, other.counts)

    def shared_pixels(self, index: int, truth: Self, theirs: int) -> int:
        """Returns how many pixels one of these masks shares with one of the truth's, on the same image."""
        from pycocotools import mask

        share = mask.iou(self._records(np.array([index])), truth._records(np.array([theirs])), [1])[0, 0]
        return round(float(share * self.pixels[index]))

    def pixel_parts(self, index: int, truth: Self, theirs: int) -> tuple[Outline, ...]:
        """Returns the outlines of the pixels that both masks have, that only the truth's has, and only this one."""
        return _pixel_parts(self.counts[index], truth.counts[theirs], int(self.sizes[index, 0]))

    @property
    def _arrays(self) -> tuple[Any, ...]:
        return self.counts, self.sizes, self.boxes, self.pixels, self.only_boxed

    def _records(self, index: Ints) -> list[dict[str, Any]]:
        size = self.sizes[index[0]].tolist()
        return [{"size": size, "counts": counts} for counts in self.counts[index].tolist()]


def polygon_around(mask: Rle) -> Floats | None:
    """Returns one polygon, shaped (corners, 2), that fills a sound mask. An empty mask has none.

    Further parts and holes hang on the first part by bridges without width.
    """
    rings = _mask_outline(mask.counts.encode(), mask.size[0]).polygons
    if len(rings) <= 1:
        return rings[0] if rings else None
    return np.vstack([piece for ring in rings for piece in (ring, ring[:1], rings[0][:1])])


@lru_cache(maxsize=2048)
def _mask_outline(counts: bytes, height: int) -> Outline:
    return _traced(*decoded(counts, height))


@lru_cache(maxsize=32)
def _pixel_parts(predicted: bytes, true: bytes, height: int) -> tuple[Outline, ...]:
    crops = [decoded(counts, height) for counts in (predicted, true)]
    left, top = min(x for _, x, _ in crops), min(y for _, _, y in crops)
    right, bottom = max(x + each.shape[1] for each, x, _ in crops), max(y + len(each) for each, _, y in crops)
    own, theirs = (
        np.pad(each, ((y - top, bottom - y - len(each)), (x - left, right - x - each.shape[1]))) for each, x, y in crops
    )
    return tuple(_traced(part, left, top) for part in (own & theirs, theirs & ~own, own & ~theirs))


def _traced(pixels: Bools, left: int, top: int) -> Outline:
    """The line runs halfway between the centres of the pixels inside and of those outside."""
    from contourpy import contour_generator

    step = max(pixels.shape) // _FINEST_OUTLINE + 1
    rings = cast(list[Floats], contour_generator(z=np.pad(pixels[::step, ::step], 1)).lines(0.5))
    return Outline([(_turning_points(ring[:-1]) - 0.5) * step + (left, top) for ring in rings], is_filled=True)


def _turning_points(ring: Floats) -> Floats:
    before, after = ring - np.roll(ring, 1, axis=0), np.roll(ring, -1, axis=0) - ring
    turning: Floats = ring[before[:, 0] * after[:, 1] != before[:, 1] * after[:, 0]]
    return turning
