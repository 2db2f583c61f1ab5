"""The colours that are laid over an image's pixels by their true and their predicted class."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from PIL import Image

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.geometry import Box
from workbench.core.images import NO_CLASS, PhotoSource
from workbench.figures.descriptions.palette import BLANK_PHOTO_COLOUR, rgb
from workbench.readers.photos import decode_photo, load_photo
from workbench.readers.segmentation.label_images import LabelPixels, load_labels
from workbench.utils.arrays import Pixels

_SHADE = 200  # of 255


@dataclass(frozen=True)
class LabelOverlay:
    """A cell is a true and a predicted class, either of which may be `NO_CLASS`. Those without a colour stay clear."""

    colours: tuple[tuple[tuple[int, int], str], ...]
    opacity: float
    classes: tuple[str, ...]
    darkens_the_rest: bool = False  # so that a colour stands out even on pixels of much the same colour
    near_edge: bool | None = None  # only the pixels near an edge between true classes are coloured, or only the others

    def rgba(self, labels: LabelPixels) -> Pixels:
        """Returns the overlay at full opacity, shaped (height, width, 4)."""
        colours = dict(self.colours)
        rest = (0, 0, 0, _SHADE if self.darkens_the_rest else 0)
        table = [(*rgb(colours[cell]), 255) if cell in colours else rest for cell in labels.cells]
        pixels: Pixels = np.array(table, dtype=np.uint8).take(labels.cell_at, axis=0)
        if self.near_edge is not None:
            pixels[labels.near_edge != self.near_edge] = rest
        return pixels

    def describe(self, labels: LabelPixels, across: float, down: float) -> str:
        """Returns the classes at a place that is given in fractions of the image, or "" outside it."""
        if not (0 <= across < 1 and 0 <= down < 1):
            return ""
        height, width = labels.cell_at.shape
        truth, predicted = labels.cells[labels.cell_at[int(down * height), int(across * width)]]
        true_name = "ignored" if truth == NO_CLASS else self.classes[truth]
        return f"Truth: {true_name}\nPredicted: {'no class' if predicted == NO_CLASS else self.classes[predicted]}"


def overlaid_picture(
    picture: Image.Image | None, source: PhotoSource, overlay: LabelOverlay, longest_side: int, part: Box = (0, 0, 1, 1)
) -> Image.Image:
    """Returns the picture of that part of the image with the overlay on it. Without a picture, the ground is blank."""
    colours = Image.fromarray(overlay.rgba(load_labels(source.labels, longest_side, part)))
    opacity = overlay.opacity if picture else 1
    picture = picture.convert("RGB") if picture else Image.new("RGB", colours.size, BLANK_PHOTO_COLOUR)
    colours = colours.resize(picture.size, Image.Resampling.NEAREST)
    picture.paste(colours, mask=colours.getchannel("A").point(lambda alpha: round(alpha * opacity)))
    return picture


def load_overlaid(
    source: PhotoSource, overlay: LabelOverlay | None, longest_side: float
) -> tuple[Image.Image, tuple[int, int]]:
    """Returns what `decode_photo` does, with the overlay on it. Without the image, the labels lie on a blank ground."""
    if overlay is None:
        return decode_photo(source, longest_side)
    side = int(min(longest_side, max(source.size)))
    picture: Image.Image | None = None
    size = round(source.size[0]), round(source.size[1])
    with suppress(InputError):
        pixels, size = load_photo(source, int(min(longest_side, limits.PHOTO_PIXELS)))
        picture = Image.fromarray(pixels)
    return overlaid_picture(picture, source, overlay, side), size
