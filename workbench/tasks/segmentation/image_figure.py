"""An image with its label overlay, the gallery of such images, and what the inspector says of one."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

import numpy as np

from workbench.core.images import NO_CLASS
from workbench.evaluation.selection import Cell, OfClass, Skipped, WrongPixels
from workbench.evaluation.study import Study
from workbench.figures.builders.lists import records_in_order
from workbench.figures.builders.overlay import model_ink
from workbench.figures.choices import LabelLayer, choice_words
from workbench.figures.descriptions.box_marks import KeyEntry, Stroke
from workbench.figures.descriptions.chart import Columns, Empty
from workbench.figures.descriptions.details import Details, ModelAnswer, ScoreBar
from workbench.figures.descriptions.gallery import Crop, Gallery, Tile
from workbench.figures.descriptions.label_overlay import LabelOverlay
from workbench.figures.descriptions.palette import (
    BACKGROUND_LABEL_COLOUR,
    IGNORED_COLOUR,
    LABEL_COLOURS,
    PIXEL_PART_COLOURS,
    SHARED_COLOUR,
    WRONG_PIXEL_COLOUR,
)
from workbench.figures.descriptions.photo import Photo
from workbench.figures.descriptions.records import Records
from workbench.figures.item_order import is_reviewed, items_in_view, review_facts
from workbench.figures.view import View, image_in_view
from workbench.metrics.confusion import defined
from workbench.metrics.registry import METRICS
from workbench.metrics.segmentation import class_iou, pixel_class_counts
from workbench.tasks.segmentation.result import SegmentationResult
from workbench.utils.arrays import Ints, stable_order
from workbench.utils.numbers import format_fixed
from workbench.utils.text import counted, joined, quoted, shortened

_CLASSES_IN_KEY = 12
_TILE_OPACITY = 0.6
_CONFUSIONS_LISTED = 5
# The colour and the name of each cell of an image that is coloured.
_Colouring = dict[tuple[int, int], tuple[str, str]]


def _cells_on(result: SegmentationResult, image: int) -> dict[tuple[int, int], int]:
    """Returns the pixels of each pair of a true and a predicted class, the largest first."""
    cells, own = result.run.predictions, result.run.predictions.on_image(image)
    predicted = np.where(cells.predicted[own] == len(result.classes.names), NO_CLASS, cells.predicted[own])
    pairs = zip(
        zip(cells.truth[own].tolist(), predicted.tolist(), strict=True), cells.pixels[own].tolist(), strict=True
    )
    return dict(sorted(pairs, key=lambda each: -each[1]))


def _class_name(result: SegmentationResult, index: int) -> str:
    return "no class" if index == NO_CLASS else shortened(result.classes.names[index], 30)


def _class_colours(result: SegmentationResult, cells: Collection[tuple[int, int]]) -> dict[int, str]:
    """Returns the labels' own colours. Without those, a class keeps its colour unless a larger one here has it too."""
    background = result.run.dataset.background
    colours = {NO_CLASS: IGNORED_COLOUR} | ({} if background is None else {background: BACKGROUND_LABEL_COLOUR})
    own, names = result.run.dataset.colours, result.classes.names
    colours |= {
        index: own[names[index]] for cell in cells for index in cell if index != NO_CLASS and names[index] in own
    }
    for index in (index for cell in cells for index in cell if index not in colours):
        first = index - (background is not None and background < index)
        choices = [LABEL_COLOURS[(first + shift) % len(LABEL_COLOURS)] for shift in range(len(LABEL_COLOURS))]
        colours[index] = next((each for each in choices if each not in colours.values()), choices[0])
    return colours


def _colouring(result: SegmentationResult, view: View, image: int) -> _Colouring:
    cells, selection = _cells_on(result, image), view.selection
    colours, layer = _class_colours(result, cells), view.viewer.overlay
    if layer in (LabelLayer.TRUTH, LabelLayer.PREDICTION):
        return _by_class(result, image, int(layer is LabelLayer.PREDICTION), without=result.run.dataset.background)
    if isinstance(selection, OfClass) and selection.name in result.classes.names:
        index = result.classes.names.index(selection.name)
        parts = {(True, True): "Shared", (True, False): "Missed", (False, True): "Spilled"}
        named = {cell: parts[cell[0] == index, cell[1] == index] for cell in cells if index in cell}
        return {cell: (PIXEL_PART_COLOURS[name], name) for cell, name in named.items()}
    if isinstance(selection, Cell) and result.accepts(selection):
        truth, predicted = result.classes.confusion.place(selection)
        cell = truth, NO_CLASS if selection.predicted is None else predicted
        colour = SHARED_COLOUR if truth == predicted else WRONG_PIXEL_COLOUR
        return {cell: (colour, " → ".join(_class_name(result, index) for index in cell))}
    wrong = (cell for cell in cells if cell[0] != cell[1])
    if isinstance(selection, WrongPixels):
        words = "Wrong, near an edge" if selection.near_edge else "Wrong, away from edges"
        return dict.fromkeys(wrong, (WRONG_PIXEL_COLOUR, words))
    if layer is LabelLayer.ALL:
        return dict.fromkeys(wrong, (WRONG_PIXEL_COLOUR, "Wrong"))
    # A palette's black background would not show on the darkened image.
    colours |= {index: BACKGROUND_LABEL_COLOUR for index, colour in colours.items() if colour == "#000000"}
    return {cell: (colours[cell[1]], f"Predicted {quoted(_class_name(result, cell[1]))} by mistake") for cell in wrong}


def _by_class(result: SegmentationResult, image: int, side: int, without: int | None = None) -> _Colouring:
    """Returns the colours of the true classes if the `side` is 0, and of the predicted ones if it is 1."""
    cells = _cells_on(result, image)
    colours = _class_colours(result, cells)
    return {cell: (colours[cell[side]], _class_name(result, cell[side])) for cell in cells if cell[side] != without}


def _overlay(result: SegmentationResult, view: View, colouring: _Colouring, opacity: float) -> LabelOverlay:
    colours = tuple((cell, colour) for cell, (colour, _) in colouring.items())
    shows_errors = view.viewer.overlay in (LabelLayer.ERRORS, LabelLayer.ALL)
    near_edge = view.selection.near_edge if shows_errors and isinstance(view.selection, WrongPixels) else None
    return LabelOverlay(colours, opacity, result.run.dataset.classes, shows_errors, near_edge)


def _score_words(result: SegmentationResult, image: int) -> str:
    miou, accuracy = (defined(result.columns.image_scores[key][image]) for key in ("miou", "pixel_accuracy"))
    if accuracy is None:
        return "Every pixel is ignored"
    if len(result.images.all.label_files[image]) == 1:
        return "No prediction · Every pixel is missed"
    return f"mIoU {METRICS['miou'].format(miou)} · {1 - accuracy:.1%} of the pixels wrong"


def label_photo(result: SegmentationResult, view: View) -> Photo | Empty:
    if (image := image_in_view(result.images, view)) is None:
        return Empty("No image holds the selection. Press Esc to clear it.")
    photo, baseline = _photo(result, view, image), result.baseline
    theirs = (
        baseline.images.all.index_of(result.images.all.ids[image]) if baseline and result.pairing(baseline) else None
    )
    is_split = view.viewer.overlay is LabelLayer.ALL
    if not (view.viewer.side_by_side or view.viewer.shows_baseline) or baseline is None or theirs is None:
        return _split(result, image, photo) if is_split else photo
    beside = replace(_photo(baseline, view, theirs), is_baseline=True)
    if not view.viewer.side_by_side:
        beside = _split(baseline, theirs, beside) if is_split else beside
        return replace(beside, heading=joined(baseline.run.name, beside.caption))
    before = _split(result, image, photo).before[:-1] if is_split else ()
    if is_split and not isinstance(view.selection, Cell | OfClass | WrongPixels):
        photo, beside = _labels_pane(result, image, photo, 1), _labels_pane(baseline, theirs, beside, 1)
    beside = replace(beside, heading=joined(baseline.run.name, beside.caption.partition(" · ")[0]))
    heading = joined(result.run.name, photo.caption.partition(" · ")[0])
    return _with_one_key(replace(photo, heading=heading, before=before, beside=beside))


def _split(result: SegmentationResult, image: int, errors: Photo) -> Photo:
    """Returns the errors after the plain photo, if there is one, the truth and the prediction."""
    has_photos = result.images.all.folder is not None
    plain = [replace(errors, overlay=None, key=(), heading="Photo")] if has_photos else []
    before = (*plain, *(_labels_pane(result, image, errors, side) for side in (0, 1)))
    return _with_one_key(replace(errors, heading="Errors", before=before))


def _labels_pane(result: SegmentationResult, image: int, photo: Photo, side: int) -> Photo:
    colouring = _by_class(result, image, side)
    overlay = LabelOverlay(
        tuple((cell, colour) for cell, (colour, _) in colouring.items()), 1, result.run.dataset.classes
    )
    return replace(photo, overlay=overlay, key=_key(colouring), heading=("Truth", "Prediction")[side])


def _key(colouring: _Colouring) -> tuple[KeyEntry, ...]:
    return tuple(dict.fromkeys(KeyEntry(name, Stroke.AREA, colour) for colour, name in colouring.values()))[
        :_CLASSES_IN_KEY
    ]


def _with_one_key(photo: Photo) -> Photo:
    return replace(photo, key=tuple(dict.fromkeys(entry for pane in photo.panes for entry in pane.key)))


def _photo(result: SegmentationResult, view: View, image: int) -> Photo:
    colouring, cells = _colouring(result, view, image), _cells_on(result, image)

    def table() -> Columns:
        sides = {
            name: [_class_name(result, cell[at]) for cell in cells] for at, name in enumerate(("truth", "predicted"))
        }
        return sides | {"pixels": list(cells.values())}

    return Photo(
        source=result.images.all.photo(image),
        caption=_score_words(result, image),
        conditions="" if view.viewer.overlay is LabelLayer.ALL else choice_words(view.viewer.overlay),
        boxes=(),
        key=_key(colouring),
        iou=None,
        details=lambda number: "",
        table=table,
        overlay=_overlay(result, view, colouring, view.viewer.opacity),
    )


def image_order(result: SegmentationResult, view: View) -> Ints:
    return items_in_view(result, view, partial(result.images.worst_first, view.selection))


def image_records(result: SegmentationResult, view: View) -> Records:
    return records_in_order(result, view, None if isinstance(view.selection, Skipped) else image_order(result, view))


def label_gallery(result: SegmentationResult, view: View) -> Gallery:
    images = image_order(result, view)
    selected = None if isinstance(view.selection, OfClass) else result.items.selected_pixels(view.selection)

    def tile(image: int) -> Tile:
        source, scores = result.images.all.photo(image), _score_words(result, image)
        return Tile(
            Crop(source, None, _overlay(result, view, _colouring(result, view, image), _TILE_OPACITY)),
            (),
            source.name,
            scores.partition(" · ")[0] if selected is None else counted(int(selected[image]), "pixel"),
            lambda: f"{source.name}\n{scores}",
            is_reviewed=is_reviewed(result, image),
        )

    title = "Gallery" if view.selection is None else result.items.name_of(view.selection)
    caption = f"{counted(len(images), 'image')}, worst first"
    return Gallery(title, caption, images, tile, partial(result.items.in_full, view.selection, images))


def image_details(result: SegmentationResult, view: View, study: Study) -> Details | Empty:
    if (image := image_in_view(result.images, view)) is None:
        return Empty("No image holds the selection.")
    cells, own = result.run.predictions, result.run.predictions.on_image(image)
    counts = pixel_class_counts(cells.truth[own], cells.predicted[own], cells.pixels[own], len(result.classes.names))
    iou, total = class_iou(counts), counts.support.sum()
    present = stable_order(-(counts.support + counts.predicted))[: np.count_nonzero(~np.isnan(iou))]
    wrong = [(cell, pixels) for cell, pixels in _cells_on(result, image).items() if cell[0] != cell[1]]
    facts = tuple(
        (f"{pixels / total:.1%}", " called ".join(_class_name(result, index) for index in cell))
        for cell, pixels in wrong[:_CONFUSIONS_LISTED]
    )
    answers = []
    for peer in study.peers(result) if study.others else ():
        theirs = peer.images.all.index_of(result.images.all.ids[image])
        words = "has no such image" if theirs is None else _score_words(peer, theirs)
        answers.append(ModelAnswer(peer.run.model, model_ink(study, peer), words, None))
    title, _, summary = _score_words(result, image).partition(" · ")
    return Details(
        title,
        summary,
        facts=facts,
        bars=tuple(
            ScoreBar(result.classes.names[at], iou[at], format_fixed(iou[at], 3), False) for at in present.tolist()
        ),
        bars_title="IoU by class",
        answers=tuple(answers),
        review=review_facts(result, image),
    )
