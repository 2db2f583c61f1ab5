"""Counting the pixels of pairs of label images, by their codes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.readers.segmentation.blended_edges import Extent, inner_pixels
from workbench.readers.segmentation.label_images import (
    BLACK,
    LabelImage,
    page_count,
    paired_codes,
    read_label_image,
    scaled_to,
)
from workbench.readers.segmentation.label_values import Side
from workbench.utils.arrays import Ints
from workbench.utils.text import counted

NO_CODE = -1
_BRIGHT = 100  # only an image with such a value may have greys that are blended


@dataclass(frozen=True, eq=False)
class _Encoding:
    size: tuple[int, int]  # width and height
    palette: tuple[int, ...]
    is_lossy: bool
    inner_pixels: dict[int, int] | None  # None where no code can be a blend


@dataclass(frozen=True, eq=False)
class CountedPage:
    """One pair of images. Without a prediction, every predicted code is `NO_CODE`."""

    page: int
    codes: tuple[Ints, Ints]  # the true and the predicted code of each cell
    pixels: Ints
    encodings: tuple[_Encoding, ...]  # the truth's, and the prediction's if there is one

    @property
    def size(self) -> tuple[int, int]:
        return self.encodings[0].size


def counted_pages(truth: Path, predicted: Path | None) -> list[CountedPage]:
    """Returns the counts of each page. A prediction of another size is scaled to its truth."""
    pages = page_count(truth)
    if predicted and (own := page_count(predicted)) != pages:
        raise InputError(
            f"{predicted.name} has {counted(own, 'page')}, but its truth has {pages:,}. Give both the same pages."
        )
    return [_counted(truth, predicted, page) for page in range(pages)]


def _counted(truth_file: Path, predicted_file: Path | None, page: int) -> CountedPage:
    files = [truth_file, *filter(None, [predicted_file])]
    images = [read_label_image(file, page) for file in files]
    planes = [scaled_to(image.codes, images[0].codes.shape) for image in images]
    true_codes, predicted_codes, pixels = paired_codes(planes[0], planes[-1])
    if predicted_file is None:
        predicted_codes = np.full(len(pixels), NO_CODE)
    encodings = []
    for file, image, plane, codes in zip(files, images, planes, (true_codes, predicted_codes), strict=False):
        distinct = np.unique(codes)
        check_class_count(len(distinct), file.name)
        encodings.append(_encoding(image, plane, distinct))
    return CountedPage(page, (true_codes, predicted_codes), pixels, tuple(encodings))


def _encoding(image: LabelImage, plane: Ints, codes: Ints) -> _Encoding:
    may_be_blended = len(codes) > 2 and codes.max() >= _BRIGHT and not image.palette and not image.is_lossy
    height, width = image.codes.shape
    # Scaling up would make an area of each blended pixel, so the image is judged at its own size.
    scale = plane.size / image.codes.size
    inner = {code: int(scale * count) for code, count in inner_pixels(image.codes).items()} if may_be_blended else None
    return _Encoding((width, height), image.palette, image.is_lossy, inner)


def check_class_count(count: int, name: str) -> None:
    if count > limits.MATRIX_CLASSES:
        raise InputError(
            f"{name}: {count:,} values or colours are past the limit of {limits.MATRIX_CLASSES:,} classes. "
            "Label images have one for each class: save them as PNG, without blending or smoothing."
        )


def side_of(pages: Sequence[CountedPage], side: int, name: str) -> Side:
    """Returns what the truth, which is side 0, or the predictions hold."""
    pixels, inner = Counter[int](), Counter[int]()
    most, most_beside_black = 0, 0
    present = [page for page in pages if side < len(page.encodings)]
    for page in present:
        codes, place = np.unique(page.codes[side], return_inverse=True)
        own = dict(zip(codes.tolist(), np.bincount(place, page.pixels).astype(int).tolist(), strict=True))
        pixels.update(own)
        inner.update(own if (known := page.encodings[side].inner_pixels) is None else known)
        most, most_beside_black = max(most, len(own)), max(most_beside_black, len(own.keys() - {0, BLACK}))
    ordered = sorted(pixels)
    extent = Extent(*(np.array([counts[code] for code in ordered], dtype=np.int64) for counts in (pixels, inner)))
    palettes = {page.encodings[side].palette for page in present} - {()}
    is_lossy = any(page.encodings[side].is_lossy for page in present)
    return Side(name, np.array(ordered, dtype=np.int64), extent, most, most_beside_black, palettes, is_lossy)
