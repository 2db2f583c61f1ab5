"""The gallery of a detector: a crop for each selected box, or each whole image."""

from collections.abc import Callable
from functools import partial

import numpy as np

from workbench.figures.box_marks import BoxMark, Stroke
from workbench.figures.gallery import Crop, Gallery, Tile
from workbench.figures.palette import TRUTH_COLOUR
from workbench.figures.view import Colouring, Order, View
from workbench.tasks.detection.box_styles import STROKES, box_colours, box_label
from workbench.tasks.detection.image_figure import box_details
from workbench.tasks.detection.outcomes import BoxOutcome, BoxOutcomes
from workbench.tasks.detection.result import DetectionResult
from workbench.utils.arrays import Bools, Floats, Ints, stable_order
from workbench.utils.text import counted

_BOXES_ON_A_WHOLE_IMAGE = 100

_SORT_KEYS: dict[Order, Callable[[BoxOutcomes, Ints], Floats | Bools]] = {
    Order.ERRORS_FIRST: lambda boxes, numbers: ~boxes.is_error(numbers),
    Order.MOST_CONFIDENT: lambda boxes, numbers: -boxes.score(numbers),
    Order.LEAST_CONFIDENT: lambda boxes, numbers: boxes.score(numbers),
    Order.HIGHEST_IOU: lambda boxes, numbers: -boxes.iou(numbers),
    Order.LOWEST_IOU: lambda boxes, numbers: boxes.iou(numbers),
    Order.LARGEST: lambda boxes, numbers: -boxes.area(numbers),
    Order.SMALLEST: lambda boxes, numbers: boxes.area(numbers),
}


def box_gallery(result: DetectionResult, view: View) -> Gallery:
    boxes, selection = result.boxes, view.selection
    title = "Gallery" if selection is None else result.name_of(selection)
    table = partial(result.selected_columns, selection)
    if view.order is Order.WHOLE_IMAGES:
        images = boxes.images_worst_first(selection)
        tile = partial(_image_tile, result, view, boxes.selected(selection), boxes.errors_by_image(selection))
        return Gallery(title, counted(len(images), "image"), images, tile, table)
    numbers = boxes.selected(selection)
    numbers = numbers[stable_order(_SORT_KEYS[view.order](boxes, numbers))]
    return Gallery(title, counted(len(numbers), "box"), numbers, partial(_box_tile, result, view), table)


def _box_tile(result: DetectionResult, view: View, number: int) -> Tile:
    box = result.boxes.box(number)
    marks = _marks(result, view, [box])
    if box.partner is not None:
        partner = result.boxes.box(box.partner)
        other = BoxMark(partner.number, partner.xywh, Stroke.TRUTH, TRUTH_COLOUR)
        marks = (*([other] if partner.is_truth else _marks(result, view, [partner])), *marks)
    source = result.run.dataset.images.photo(box.image, view.image_folder)

    def details() -> str:
        return f"{box_details(result.boxes, number)}\n{source.name}"

    return Tile(Crop(source, box.xywh), marks, box_label(box), box.outcome.words, details)


def _image_tile(result: DetectionResult, view: View, selected: Ints, errors: Ints, image: int) -> Tile:
    numbers = np.intersect1d(result.boxes.on_image(image), selected, assume_unique=True)
    if (wrong := result.boxes.is_error(numbers)).any():
        numbers = numbers[wrong]
    marks = _marks(result, view, result.boxes.describe(numbers[:_BOXES_ON_A_WHOLE_IMAGE]))
    source = result.run.dataset.images.photo(image, view.image_folder)
    return Tile(Crop(source, None), marks, source.name, counted(int(errors[image]), "error"), lambda: source.name)


def _marks(result: DetectionResult, view: View, boxes: list[BoxOutcome]) -> tuple[BoxMark, ...]:
    # Class colours hold within one photo only, so they would mislead across tiles.
    colouring = Colouring.IOU if view.colouring is Colouring.CLASS else view.colouring
    colours = box_colours(boxes, colouring, result.settings.iou)
    return tuple(BoxMark(b.number, b.xywh, STROKES[b.outcome], c) for b, c in zip(boxes, colours, strict=True))
