"""Cutting the gallery's small pictures out of an image."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.core.errors import InputError
from workbench.figures.descriptions.box_marks import Rectangle
from workbench.figures.descriptions.framing import as_shares
from workbench.figures.descriptions.gallery import Crop
from workbench.figures.descriptions.label_overlay import load_overlaid
from workbench.readers.photos import cut_out
from workbench.utils.arrays import Pixels


@dataclass(frozen=True, eq=False)
class Thumbnail:
    window: Rectangle  # in the boxes' units
    pixels: Pixels | None = None
    problem: str = ""


def blank_thumbnail(crop: Crop, problem: str = "") -> Thumbnail:
    return Thumbnail(crop.window(crop.source.size if min(crop.source.size) > 0 else None), None, problem)


def cut_thumbnails(crops: Sequence[Crop], side: int) -> list[Thumbnail]:
    """The crops are all of one image and overlay. It is decoded once, no finer than the smallest of them needs."""
    source, longest = crops[0].source, math.inf
    if is_sized := min(source.size) > 0:
        smallest = min(max(crop.window(source.size)[2:]) for crop in crops)
        longest = side * max(source.size) / smallest
    elif all(crop.around is None for crop in crops):
        longest = side
    try:
        photo, photo_size = load_overlaid(source, crops[0].overlay, longest)
    except InputError as error:
        return [blank_thumbnail(crop, str(error)) for crop in crops]
    frame = source.size if is_sized else photo_size
    thumbnails = []
    for crop in crops:
        window = crop.window(frame)
        part = as_shares(window, frame)
        across, down = part[2] * photo.width, part[3] * photo.height
        size = max(round(side * across / max(across, down)), 1), max(round(side * down / max(across, down)), 1)
        thumbnails.append(Thumbnail(window, np.asarray(cut_out(photo, part, size))))
    return thumbnails
