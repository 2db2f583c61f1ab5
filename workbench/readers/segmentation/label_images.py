"""Decoding one label image. A pixel's code is its value, or its colour after `COLOUR`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.geometry import Box
from workbench.core.images import NO_CLASS, LabelFile
from workbench.metrics.boundaries import boundary_width, near_an_edge
from workbench.readers.files import reading
from workbench.readers.photos import opened_image
from workbench.utils.arrays import Bools, Ints, run_starts

COLOUR = 1 << 24
WHITE, BLACK = COLOUR | 0xFFFFFF, COLOUR
_LOSSY_FORMATS = ("JPEG", "MPO")
_JPEG_TINT = 16  # what JPEG may add to one channel of a grey
_GLIMPSE_SIDE = 256


@dataclass(frozen=True, eq=False)
class LabelImage:
    codes: Ints  # (height, width)
    palette: tuple[int, ...]  # the code of each index's colour, if the image has indices
    is_lossy: bool


def read_label_image(path: Path, page: int = 0) -> LabelImage:
    """Never converts to grey, in which colours would merge. Raises `InputError` if the image cannot hold labels."""
    with reading(path), opened_image(path, path.name) as image:
        image.seek(page)
        return _decoded(image, path)


def glimpse_of(path: Path) -> LabelImage:
    """Returns a spread of the image's pixels, which is quick to have even of a large photo."""
    with reading(path), opened_image(path, path.name) as image:
        if image.width * image.height > limits.PHOTO_PIXELS:
            raise Image.DecompressionBombError
        image.draft(image.mode, (2 * _GLIMPSE_SIDE, 2 * _GLIMPSE_SIDE))
        size = min(image.width, _GLIMPSE_SIDE), min(image.height, _GLIMPSE_SIDE)
        return _decoded(image.resize(size, Image.Resampling.NEAREST), path, image.format)


def page_count(path: Path) -> int:
    if path.suffix.lower() not in (".tif", ".tiff"):
        return 1
    with reading(path), opened_image(path, path.name) as image:
        return int(getattr(image, "n_frames", 1))


def _decoded(image: Image.Image, path: Path, format: str | None = None) -> LabelImage:
    if image.width * image.height > limits.PHOTO_PIXELS:
        raise Image.DecompressionBombError
    is_lossy = (format or image.format) in _LOSSY_FORMATS
    palette = _colour_codes(np.reshape(image.getpalette() or [], (-1, 3))).tolist() if image.mode in ("P", "PA") else []
    if image.mode in ("LA", "PA"):
        pixels = np.asarray(image)[..., 0]
    else:
        pixels = np.asarray(image if len(image.getbands()) == 1 else image.convert("RGB"))
    if pixels.ndim == 3 and is_lossy and np.ptp(pixels, axis=2).max() <= _JPEG_TINT:
        pixels = pixels[..., 1]
    if palette[:2] == [WHITE, BLACK] and pixels.max() <= 1:
        # An optimiser has put the first colour that it met first, but white is the foreground.
        pixels, palette = 1 - pixels, [BLACK, WHITE]
    return LabelImage(_colour_codes(pixels) if pixels.ndim == 3 else _values(pixels, path), tuple(palette), is_lossy)


def scaled_to(codes: Ints, shape: tuple[int, ...]) -> Ints:
    """Returns the codes at that height and width, by nearest neighbour."""
    if codes.shape == shape:
        return codes
    rows, columns = ((2 * np.arange(new) + 1) * old // (2 * new) for new, old in zip(shape, codes.shape, strict=True))
    scaled: Ints = codes[rows[:, None], columns]
    return scaled


def _colour_codes(rgb: NDArray[Any]) -> Ints:
    codes: Ints = COLOUR | rgb[..., 0].astype(np.int32) << 16 | rgb[..., 1].astype(np.int32) << 8 | rgb[..., 2]
    return codes


def _values(pixels: NDArray[Any], path: Path) -> Ints:
    if pixels.dtype == bool:
        return pixels.view(np.uint8).clip(max=1)
    low, high = pixels.min(), pixels.max()
    is_whole = pixels.dtype.kind != "f" or bool((pixels == pixels.round()).all())
    if not (low >= 0 and high < COLOUR and is_whole):
        raise InputError(
            f"{path.name} has values from {low:g} to {high:g}, but a class is a whole number from 0 up. "
            "Save each pixel's class, or a probability as grey from 0 to 255."
        )
    return pixels if pixels.dtype == np.uint8 else pixels.astype(np.int32)


def paired_codes(first: Ints, second: Ints) -> tuple[Ints, Ints, Ints]:
    """Returns each pair of codes that two images of one size have at the same pixel, and how many pixels have it."""
    first, second = first.ravel(), second.ravel()
    # Neighbours mostly agree, so whole runs are counted at once.
    starts = np.flatnonzero(run_starts(first) | run_starts(second))
    pairs, place = np.unique(first[starts].astype(np.int64) << 32 | second[starts], return_inverse=True)
    pixels = np.bincount(place, np.diff(starts, append=len(first))).astype(np.int64)
    return pairs >> 32, pairs & 0xFFFFFFFF, pixels


@dataclass(frozen=True, eq=False)
class LabelPixels:
    """An image's labels, for drawing."""

    cells: list[tuple[int, int]]  # the pairs of a true and a predicted class that it has
    cell_at: Ints  # (height, width): each pixel's index into those
    near_edge: Bools  # the same shape: whether it lies near an edge between true classes


def load_classes(files: Sequence[LabelFile], no_class: int) -> tuple[Ints, Ints]:
    """Returns the true and the predicted class of every pixel, with `no_class` where there is none.

    Raises `InputError` if a file is no longer as it was read.
    """
    return _both_sides(files, _codes_in(files), no_class)


def _codes_in(files: Sequence[LabelFile]) -> list[Ints]:
    """Returns each file's codes, at the size of the first."""
    planes = [read_label_image(file.path, file.page).codes for file in files]
    return [scaled_to(plane, planes[0].shape) for plane in planes]


def _both_sides(files: Sequence[LabelFile], planes: Sequence[Ints], no_class: int) -> tuple[Ints, Ints]:
    truth, *predicted = (_classes_of(plane, file, no_class) for plane, file in zip(planes, files, strict=True))
    return truth, predicted[0] if predicted else np.full_like(truth, no_class)


def _classes_of(codes: Ints, file: LabelFile, no_class: int) -> Ints:
    flat, coding = codes.ravel(), file.coding
    starts = np.flatnonzero(run_starts(flat))
    place = np.searchsorted(coding.codes, flat[starts]).clip(max=len(coding.codes) - 1)
    if (coding.codes[place] != flat[starts]).any():
        raise InputError(f"{file.path.name} has changed since it was read. Reload the files.")
    classes = np.where(coding.classes == NO_CLASS, no_class, coding.classes).astype(np.int16)
    return np.repeat(classes[place], np.diff(starts, append=len(flat))).reshape(codes.shape)


def load_labels(files: Sequence[LabelFile], longest_side: int, part: Box = (0, 0, 1, 1)) -> LabelPixels:
    """Returns the true and the predicted class of every so many pixels. Raises `InputError`.

    The `part` is in shares of the image's width and height.
    """
    planes = _codes_in(files)
    height, width = planes[0].shape
    spans = _span(*part[1::2], height), _span(*part[::2], width)
    lengths = [span.stop - span.start for span in spans]
    step = -(-max(lengths) // longest_side)
    step = step if min(lengths) > step else 1
    # An edge just outside the part counts too, so a margin is read with it.
    margin = max(round(boundary_width((height, width)) / step), 1)
    rows, columns = (
        np.arange(span.start + step // 2 - margin * step, span.stop + margin * step, step).clip(0, length - 1)
        for span, length in zip(spans, (height, width), strict=True)
    )
    around = _both_sides(files, [plane[rows].take(columns, axis=1) for plane in planes], NO_CLASS)
    inside = np.s_[margin:-margin, margin:-margin]
    sides = [side[inside] - NO_CLASS for side in around]
    truth, predicted, _ = paired_codes(*sides)
    cell_at = np.searchsorted(truth << 32 | predicted, sides[0].astype(np.int64) << 32 | sides[1])
    cells = zip((truth + NO_CLASS).tolist(), (predicted + NO_CLASS).tolist(), strict=True)
    return LabelPixels(list(cells), cell_at.astype(np.int32), near_an_edge(around[0], margin)[inside])


def _span(start: float, length: float, pixels: int) -> slice:
    first = min(round(start * pixels), pixels - 1)
    return slice(first, min(max(round((start + length) * pixels), first + 1), pixels))
