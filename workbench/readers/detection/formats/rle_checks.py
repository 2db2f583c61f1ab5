"""Checking the run-length masks that a file holds."""

import math
from collections.abc import Callable, Sequence

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.rle import measured, packed
from workbench.readers.detection.written_shapes import WrittenRle
from workbench.utils.arrays import Ints, first_place

REMAKE = "Encode it again, with pycocotools.mask.encode."


def checked_rles(masks: Sequence[WrittenRle], place: Callable[[int], str]) -> tuple[list[bytes], Ints]:
    """Returns the packed runs and each mask's pixels. Raises `InputError` unless the runs fill their size exactly."""
    texts, areas = [], [math.prod(mask.size) if min(mask.size) > 0 else 0 for mask in masks]
    for index, (mask, area) in enumerate(zip(masks, areas, strict=True)):
        if not 0 < area <= limits.PHOTO_PIXELS:
            raise bad_size(place(index), *mask.size[::-1])
        if isinstance(mask.counts, str):
            texts.append(mask.counts.encode(errors="replace"))
        elif min(mask.counts, default=-1) < 0 or sum(mask.counts) != area:
            raise _malformed(place(index), -1 if min(mask.counts, default=0) < 0 else sum(mask.counts), area)
        else:
            texts.append(packed(mask.counts, *mask.size))
    covered, pixels = measured(texts)
    if (index_of_bad := first_place(covered != areas, True)) is not None:
        raise _malformed(place(index_of_bad), int(covered[index_of_bad]), areas[index_of_bad])
    return texts, pixels


def _malformed(place: str, covered: int, area: int) -> InputError:
    cause = "are not valid" if covered < 0 else f"cover {covered:,} pixels, but its size has {area:,}"
    return InputError(f"{place}: the mask's runs {cause}. {REMAKE}")


def bad_size(place: str, width: float, height: float) -> InputError:
    return InputError(
        f"{place}: the mask's size is {width:g} × {height:g}. It must be positive, and within the limit of "
        f"{limits.PHOTO_PIXELS // 10**6} megapixels."
    )
