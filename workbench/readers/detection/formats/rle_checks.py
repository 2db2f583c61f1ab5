"""Checking the run-length masks that a file holds."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.rle import measured, packed
from workbench.readers.detection.written_shapes import WrittenRle
from workbench.utils.arrays import Ints, first_place

REMAKE = "Encode it again, with pycocotools.mask.encode."


def checked_rles(masks: Sequence[WrittenRle], place: Callable[[int], str]) -> tuple[list[bytes], Ints]:
    """Returns the packed runs and each mask's pixels. Raises `InputError` unless the runs fill their size exactly."""
    sizes = [mask.size for mask in masks]
    area_of = {size: math.prod(size) if min(size) > 0 else 0 for size in dict.fromkeys(sizes)}
    for size, area in area_of.items():
        if not 0 < area <= limits.PHOTO_PIXELS:
            raise bad_size(place(sizes.index(size)), *size[::-1])
    areas = np.fromiter(map(area_of.__getitem__, sizes), np.int64, len(sizes))
    texts = [
        mask.counts.encode(errors="replace") if isinstance(mask.counts, str) else _packed(mask, partial(place, index))
        for index, mask in enumerate(masks)
    ]
    covered, pixels = measured(texts)
    if (index_of_bad := first_place(covered != areas, True)) is not None:
        raise _malformed(place(index_of_bad), int(covered[index_of_bad]), int(areas[index_of_bad]))
    return texts, pixels


def _packed(mask: WrittenRle, place: Callable[[], str]) -> bytes:
    assert isinstance(mask.counts, list)
    covered = -1 if min(mask.counts, default=0) < 0 else sum(mask.counts)
    if covered != math.prod(mask.size):
        raise _malformed(place(), covered, math.prod(mask.size))
    return packed(mask.counts, *mask.size)


def _malformed(place: str, covered: int, area: int) -> InputError:
    cause = "are not valid" if covered < 0 else f"cover {covered:,} pixels, but its size has {area:,}"
    return InputError(f"{place}: the mask's runs {cause}. {REMAKE}")


def bad_size(place: str, width: float, height: float) -> InputError:
    return InputError(
        f"{place}: the mask's size is {width:g} × {height:g}. It must be positive, and within the limit of "
        f"{limits.PHOTO_PIXELS // 10**6} megapixels."
    )
