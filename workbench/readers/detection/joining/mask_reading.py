"""From a file's masks, in any of their forms, to checked and packed ones on the run's images."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

import numpy as np

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.geometry import corners_of
from workbench.core.images import Images
from workbench.core.masks import Masks
from workbench.core.notes import Note
from workbench.core.rle import encoded, rasterised, united
from workbench.readers.detection.formats.rle_checks import bad_size, checked_rles
from workbench.readers.detection.joining.pairing import PlacedBoxes
from workbench.readers.detection.written_shapes import BoxedRuns, MaskParts, Polygons, WrittenMask, WrittenRle
from workbench.utils.arrays import Ints, first_place
from workbench.utils.text import counted, quoted


def sizes_from_masks(boxes: PlacedBoxes, images: Images) -> None:
    """Fills in the unknown sizes of the images that have a run-length encoded mask."""
    if boxes.file.shapes.masks and not images.sizes.all():
        for mask, image in zip(boxes.file.shapes.masks(), boxes.image.tolist(), strict=True):
            if isinstance(mask, WrittenRle) and image >= 0 and not images.sizes[image, 0]:
                images.sizes[image] = np.clip(mask.size[::-1], 0, 2**31)


def read_masks(boxes: PlacedBoxes, rows: Ints, images: Images, *, is_truth: bool) -> tuple[Masks, list[Note]]:
    """Returns the masks of those rows, whose images all have a size. Raises `InputError` for one that is unsound.

    An object without a mask gets its filled box, and a detection without one an empty mask.
    """
    file, xywh = boxes.file, boxes.xywh(rows)
    every = file.shapes.masks() if file.shapes.masks else [None] * len(file.numbers)
    written, frames = [every[row] for row in rows.tolist()], images.sizes[boxes.image[rows]]
    sizes = frames[:, ::-1].round().astype(np.int64)

    def place(index: int) -> str:
        return f"{file.path.name}, mask {rows[index] + 1} (on {quoted(images.names[boxes.image[rows[index]]])})"

    if (large := first_place(frames.prod(axis=1) > limits.PHOTO_PIXELS, True)) is not None:
        raise bad_size(place(large), *frames[large])
    rles, short_parts = [], 0
    for index, (mask, (height, width)) in enumerate(zip(written, sizes.tolist(), strict=True)):
        if isinstance(mask, WrittenRle):
            if mask.size != (height, width):
                raise InputError(
                    f"{place(index)}: the mask's size is {mask.size[1]} × {mask.size[0]}, but the image's is "
                    f'{width} × {height}. Scale the masks to their images, and write "size" as [height, width].'
                )
            rles.append(mask)
            continue
        if mask is None:
            box = corners_of(xywh[index : index + 1]).clip(0, (width, height))
            counts = rasterised([box.ravel().tolist()] if is_truth else [], height, width)
        else:
            short_parts += sum(len(part) < 6 for part in mask) if isinstance(mask, list) else 0
            counts = _packed_runs(mask, height, width, file.in_fractions, partial(place, index))
        rles.append(WrittenRle((height, width), counts.decode()))
    texts, pixels = checked_rles(rles, place)
    lacking = np.array([mask is None for mask in written], dtype=bool)
    masks = Masks(np.array(texts, dtype=object), sizes, xywh, pixels.astype(float), lacking & is_truth)
    return masks, list(_notes(file.path.name, short_parts, int(lacking.sum()), is_truth=is_truth))


def _packed_runs(mask: WrittenMask, height: int, width: int, in_fractions: bool, place: Callable[[], str]) -> bytes:
    if isinstance(mask, BoxedRuns):
        return _from_boxed_runs(mask, height, width, place())
    if isinstance(mask, MaskParts):
        return united([_packed_runs(part, height, width, in_fractions, place) for part in mask.parts], height, width)
    assert isinstance(mask, list)
    if odd := next((part for part in mask if len(part) % 2), None):
        raise InputError(f"{place()}: a polygon has {len(odd)} numbers. Give each point an x and a y.")
    if in_fractions:
        mask = [(np.reshape(part, (-1, 2)) * (width, height)).ravel().tolist() for part in mask]
    if not _is_short_enough(mask):
        raise InputError(
            f"{place()}: the mask's outline is longer than the limit of {limits.OUTLINE_PIXELS:,} pixels. "
            "Check its points."
        )
    return rasterised([part for part in mask if len(part) >= 6], height, width)


def _is_short_enough(polygons: Polygons) -> bool:
    """The rasteriser takes memory for every step along the outline."""
    reach = max(map(abs, chain.from_iterable(polygons)), default=0)
    if reach * 2 * sum(map(len, polygons)) <= limits.OUTLINE_PIXELS:
        return True  # as most masks plainly are
    corners = [np.reshape(part, (-1, 2)) for part in polygons]
    length = sum(np.abs(points - np.roll(points, 1, axis=0)).max(axis=1, initial=0).sum() for points in corners)
    return bool(length <= limits.OUTLINE_PIXELS and reach <= limits.OUTLINE_PIXELS)


def _from_boxed_runs(mask: BoxedRuns, height: int, width: int, place: str) -> bytes:
    x, y, across, down = mask.box
    if min(across, down) < 1 or across * down > limits.PHOTO_PIXELS or max(abs(x), abs(y)) > limits.PHOTO_PIXELS:
        raise bad_size(place, across, down)
    if min(mask.runs) < 0 or sum(mask.runs) != across * down:
        raise InputError(f"{place}: the mask's runs do not fill its {across} × {down} pixels. Export it again.")
    pixels = np.repeat(np.arange(len(mask.runs)) % 2 == 1, mask.runs).reshape(down, across)
    return encoded(pixels, x, y, height, width)


def _notes(name: str, short_parts: int, lacking: int, *, is_truth: bool) -> Iterator[Note]:
    if short_parts:
        yield Note("polygons-dropped", f"{name} has {counted(short_parts, 'polygon')} of under three points, left out.")
    if lacking and is_truth:
        message = "Such an object need not be found, and a detection that fills its box counts neither way."
        yield Note("masks-missing", f"{name} has {counted(lacking, 'object')} with a box but no mask. {message}")
    elif lacking:
        message = "Such a detection is a false positive."
        yield Note("masks-missing", f"{name} has {counted(lacking, 'detection')} with a box but no mask. {message}")
