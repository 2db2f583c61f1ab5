"""The square that the network sees of a box, and which of its patches the box covers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from workbench.core.images import PhotoSource
from workbench.readers.appearance.network import GRID, SIDE
from workbench.readers.photos import cut_out, decode_photo
from workbench.utils.arrays import Floats, Pixels

_CONTEXT = 1.2  # times the box's longer side
_SMALLEST_PIXELS = 48


@dataclass(frozen=True, eq=False)
class SquareCrop:
    pixels: Pixels  # (SIDE, SIDE, 3)
    weights: Floats  # of each patch, row by row; they sum to 1


def square_crops(source: PhotoSource, boxes: Sequence[tuple[float, ...] | None]) -> list[SquareCrop]:
    """Returns a crop for each box, or for None the whole image. Raises `InputError` if the image cannot be read."""
    smallest = min((_CONTEXT * max(box[2:]) for box in boxes if box), default=None)
    longest_side = 2.0 * SIDE
    if smallest is not None:
        is_sized = min(source.size) > 0 and smallest > 0
        longest_side = max(longest_side, SIDE * max(source.size) / smallest) if is_sized else math.inf
    photo, size = decode_photo(source, longest_side)
    # Boxes are in the annotated size, which is 1 by 1 where they are fractions.
    scale = np.divide(size, source.size) if min(source.size) > 0 else np.ones(2)
    frame = np.array(size, dtype=float)
    return [_crop(photo, frame, np.multiply(box, np.tile(scale, 2)) if box else np.r_[0, 0, frame]) for box in boxes]


def _crop(photo: Image.Image, frame: Floats, box: Floats) -> SquareCrop:
    """The `frame` and the `box` are in pixels. A square that is larger than the image is cut to it, and stretched."""
    corner, sides = box[:2], box[2:]
    window = np.minimum(max(_CONTEXT * sides.max(), _SMALLEST_PIXELS), frame)
    start = np.clip(corner + (sides - window) / 2, 0, frame - window)
    pixels = np.asarray(cut_out(photo, tuple(np.r_[start / frame, window / frame].tolist()), (SIDE, SIDE)))
    borders = start + window * np.linspace(0, 1, GRID + 1)[:, None]
    across, down = np.diff(np.clip(borders, corner, corner + sides), axis=0).T
    # A box without an area, or outside the image, takes the whole square.
    weights = np.outer(down, across).ravel() + 1e-9
    return SquareCrop(pixels, (weights / weights.sum()).astype(np.float32))
