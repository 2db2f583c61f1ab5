"""The gallery of a detector: a crop for each selected box, or each whole image."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from workbench.core.corrections import tag_names
from workbench.evaluation.selection import ERRORS, Outcome, Selection, has_own_order
from workbench.figures.builders.lists import records_in_order
from workbench.figures.choices import Colouring, Order
from workbench.figures.descriptions.box_marks import BoxMark, Stroke
from workbench.figures.descriptions.gallery import Crop, Gallery, Tile
from workbench.figures.descriptions.palette import TRUTH_COLOUR
from workbench.figures.descriptions.records import Records
from workbench.figures.item_order import is_reviewed, items_in_view, review_words
from workbench.figures.view import View
from workbench.figures.wording import count_of_items
from workbench.tasks.detection.box_styles import STROKES, box_colours, box_key, box_label
from workbench.tasks.detection.clear_errors import clear_errors_first
from workbench.tasks.detection.image_figure import box_details, box_in_view
from workbench.tasks.detection.outcomes import BoxOutcome, BoxOutcomes
from workbench.tasks.detection.reasons import outcome_title
from workbench.tasks.detection.result import DetectionResult
from workbench.utils.arrays import Bools, Floats, Ints, stable_order
from workbench.utils.caching import stage
from workbench.utils.text import counted

_ON_A_TILE = ERRORS | {Outcome.TRUE_POSITIVE, Outcome.LABELLED}
_MOST_ON_A_TILE = 150
_SORT_KEYS: dict[Order, Callable[[BoxOutcomes, Ints], Floats | Bools]] = {
    Order.ERRORS_FIRST: clear_errors_first,
    Order.MOST_CONFIDENT: lambda boxes, numbers: -boxes.score(numbers),
    Order.LEAST_CONFIDENT: lambda boxes, numbers: boxes.score(numbers),
    Order.HIGHEST_IOU: lambda boxes, numbers: -boxes.iou(numbers),
    Order.LOWEST_IOU: lambda boxes, numbers: boxes.iou(numbers),
    Order.LARGEST: lambda boxes, numbers: -boxes.area(numbers),
    Order.SMALLEST: lambda boxes, numbers: boxes.area(numbers),
}


def box_order(result: DetectionResult, view: View) -> Ints:
    """Returns the selected boxes in the view's order. By whole images, each image's boxes stand together."""
    return items_in_view(result, view, partial(_sorted_boxes, result.items.boxes, view.selection, view.gallery.order))


@stage(entries=2)  # the gallery, the filmstrip and the keys all ask
def _sorted_boxes(boxes: BoxOutcomes, selection: Selection | None, order: Order) -> Ints:
    numbers = boxes.selected(selection)
    if order is not Order.ERRORS_FIRST or not has_own_order(selection):
        numbers = numbers[stable_order(_SORT_KEYS.get(order, clear_errors_first)(boxes, numbers))]
    if order is not Order.WHOLE_IMAGES:
        return numbers
    images, place = boxes.images_worst_first(selection), np.zeros(len(boxes.run.dataset.images), dtype=np.int64)
    place[images] = np.arange(len(images))
    return numbers[stable_order(place[boxes.image(numbers)])]


def box_records(result: DetectionResult, view: View) -> Records:
    return records_in_order(result, view, box_order(result, view))


def box_gallery(result: DetectionResult, view: View) -> Gallery:
    boxes, selection = result.items.boxes, view.selection
    title = "Gallery" if selection is None else result.items.name_of(selection)
    table = partial(result.items.in_full, selection)
    if view.gallery.order is Order.WHOLE_IMAGES:
        images = boxes.images_worst_first(selection)
        tile = partial(_image_tile, result, view, boxes.errors_by_image(selection))
        return Gallery(title, counted(len(images), "image"), images, tile, table)
    numbers = box_order(result, view)
    return Gallery(
        title,
        count_of_items(result, numbers),
        numbers,
        partial(_box_tile, result, view),
        partial(result.items.in_full, selection, numbers),
        key=box_key((), (), _colouring(view)),
        iou=result.settings.iou if _colouring(view) is Colouring.IOU else None,
        similarity_name=result.objects.similarity_name,
    )


def _colouring(view: View) -> Colouring:
    """Class colours hold within one image only, so they would mislead across tiles."""
    return Colouring.IOU if view.viewer.colouring is Colouring.CLASS else view.viewer.colouring


def _box_tile(result: DetectionResult, view: View, number: int) -> Tile:
    box = box_in_view(result, view, number)
    marks = _marks(result, view, [box])
    if box.partner is not None:
        partner = result.items.boxes.box(box.partner)
        other = BoxMark(
            partner.number,
            partner.xywh,
            Stroke.TRUTH,
            TRUTH_COLOUR,
            outline=result.items.boxes.outline(partner.number),
        )
        marks = (*([other] if partner.is_truth else _marks(result, view, [partner])), *marks)
    source = result.run.dataset.images.photo(box.image)

    def details() -> str:
        return f"{box_details(result.items.boxes, number)}\n{source.name}"

    return Tile(
        Crop(source, box.xywh),
        marks,
        box_label(box),
        review_words(result, view, number) or _tile_words(result.items.boxes, box),
        details,
        is_reviewed=is_reviewed(result, number),
    )


def _tile_words(boxes: BoxOutcomes, box: BoxOutcome) -> str:
    if box.outcome is Outcome.BOTH:
        return "Class and place"
    return outcome_title(boxes, box) if box.outcome is Outcome.FALSE_NEGATIVE else box.outcome.words


def _image_tile(result: DetectionResult, view: View, errors: Ints, image: int) -> Tile:
    source, count = result.images.all.photo(image), int(errors[image])
    boxes = result.items.boxes
    shown = [
        box for box in boxes.describe(boxes.on_image(image)[:_MOST_ON_A_TILE].tolist()) if box.outcome in _ON_A_TILE
    ]
    tags = (tag for tag in result.tags.of_images if result.images.all.find(str(tag.image)) == image)
    marks = tuple(replace(mark, dimmed=mark.outline is None) for mark in _marks(result, view, shown[::-1]))
    return Tile(
        Crop(source, None),
        marks,
        source.name,
        counted(count, "error"),
        lambda: source.name,
        f"{count:,}" if count else "",
        tags=", ".join(tag_names(tuple(tags)).values()),
    )


def _marks(result: DetectionResult, view: View, boxes: list[BoxOutcome]) -> tuple[BoxMark, ...]:
    colours = box_colours(boxes, _colouring(view), result.settings.iou)
    return tuple(
        BoxMark(box.number, box.xywh, STROKES[box.outcome], colour, outline=result.items.boxes.outline(box.number))
        for box, colour in zip(boxes, colours, strict=True)
    )
