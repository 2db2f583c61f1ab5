"""Images and their boxes for printing in grey. Outcomes differ in their lines, so every box is white."""

from collections.abc import Container, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageColor

from workbench.figures.descriptions.box_marks import BoxMark, KeyEntry, Stroke
from workbench.figures.descriptions.palette import IGNORED_COLOUR, hex_colour
from workbench.figures.descriptions.photo import Photo

_WHITE = "#ffffff"
_NAMES = {
    Stroke.PREDICTION: "TP",
    Stroke.FALSE: "False positive",
    Stroke.TRUTH: "Truth",
    Stroke.MISSED: "Missed",
    Stroke.CROWD: "Crowd",
    Stroke.FAINT: "Not counted",
}


def grey_picture(picture: Image.Image) -> Image.Image:
    """Its whites are dimmed, so that white lines show on them."""
    return picture.convert("L").point(lambda level: round(0.8 * level)).convert("RGB")


def grey_boxes(boxes: Sequence[BoxMark]) -> tuple[BoxMark, ...]:
    return tuple(map(_grey_box, boxes))


def _grey_box(box: BoxMark) -> BoxMark:
    if box.stroke is Stroke.FALSE and box.label:
        box = replace(box, label=f"FP: {box.label}")  # the cross at its corner is easily missed
    if box.stroke is Stroke.PREDICTION and box.colour == IGNORED_COLOUR:
        box = replace(box, stroke=Stroke.FAINT)  # only its colour tells it from a true positive
    return replace(box, colour=_WHITE)


def grey_key(key: Sequence[KeyEntry], strokes: Container[Stroke]) -> tuple[KeyEntry, ...]:
    """Returns the key to those strokes in white, after the key's areas and lines in grey."""
    areas = (replace(each, colour=_grey(each.colour)) for each in key if each.stroke in (Stroke.AREA, Stroke.LINE))
    return (*areas, *(KeyEntry(name, stroke, _WHITE) for stroke, name in _NAMES.items() if stroke in strokes))


def grey_photo(photo: Photo) -> Photo:
    strokes = {box.stroke for each in photo.panes for box in grey_boxes(each.boxes)}
    return replace(
        photo,
        boxes=grey_boxes(photo.boxes),
        regions=tuple(replace(each, colour=_grey(each.colour)) for each in photo.regions),
        key=grey_key(photo.key, strokes),
        iou=None,
        beside=photo.beside and grey_photo(photo.beside),
    )


def _grey(colour: str) -> str:
    return hex_colour(np.full(3, ImageColor.getcolor(colour, "L"), dtype=np.uint8))
