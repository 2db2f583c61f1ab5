"""Cutting the gallery's small pictures out of an image."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from workbench.core.errors import InputError
from workbench.figures.descriptions.box_marks import Rectangle
from workbench.figures.descriptions.gallery import Crop
from workbench.figures.descriptions.label_overlay import load_overlaid
from workbench.utils.arrays import Pixels

_LONGEST_SIDE = 4096


@dataclass(frozen=True, eq=False)
class Thumbnail:
    window: Rectangle  # in the boxes' units
    pixels: Pixels | None = None
    problem: str = ""


def blank_thumbnail(crop: Crop, problem: str = "") -> Thumbnail:
    return Thumbnail(crop.window(crop.source.size if min(crop.source.size) > 0 else None), None, problem)


def cut_thumbnails(crops: Sequence[Crop], side: int) -> list[Thumbnail]:
    """The crops are all of one image and overlay. It is decoded once, no finer than the smallest of them needs."""
    source, longest = crops[0].source, _LONGEST_SIDE
    if is_sized := min(source.size) > 0:
        smallest = min(max(crop.window(source.size)[2:]) for crop in crops)
        longest = int(min(side * max(source.size) / smallest, _LONGEST_SIDE))
    elif all(crop.around is None for crop in crops):
        longest = side
    try:
        pixels, photo_size = load_overlaid(source, crops[0].overlay, longest)
    except InputError as error:
        return [blank_thumbnail(crop, str(error)) for crop in crops]
    frame, photo = source.size if is_sized else photo_size, Image.fromarray(pixels)
    across, down = photo.width / frame[0], photo.height / frame[1]
    thumbnails = []
    for crop in crops:
        x, y, width, height = window = crop.window(frame)
        box = (x * across, y * down, min((x + width) * across, photo.width), min((y + height) * down, photo.height))
        scale = side / max(width * across, height * down)
        size = (max(round(width * across * scale), 1), max(round(height * down * scale), 1))
        thumbnails.append(Thumbnail(window, np.asarray(photo.resize(size, Image.Resampling.BICUBIC, box))))
    return thumbnails
