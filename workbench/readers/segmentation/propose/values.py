"""What the predicted values stand for, and which true one is ignored."""

from dataclasses import replace

import numpy as np

from workbench.core.image_reading import ImageReading
from workbench.core.options import ClassIds
from workbench.core.reading import Pairs
from workbench.readers.decide import Proposal
from workbench.readers.image_readings import BEATEN, Choice, only, undecided
from workbench.readers.segmentation import cityscapes
from workbench.readers.segmentation.candidates import USUAL_IGNORE_LABEL, Cells, LabelCandidates
from workbench.readers.segmentation.class_names import names_a_background
from workbench.readers.segmentation.label_images import BLACK, COLOUR
from workbench.readers.segmentation.label_values import is_binary, value_name
from workbench.utils.arrays import Ints
from workbench.utils.text import listed

_BY_FAR = 4  # times as many right pixels under another reading of the values
_MOST_ARE_RIGHT = 0.4
_LEAST_GAP = 16  # between greys that were chosen for the eye


def value_choices(candidates: LabelCandidates, reading: ImageReading) -> list[Choice]:
    """Values are taken as they are. If far more pixels would be right otherwise, the user must say so."""
    is_stated = reading.class_ids or reading.label_map
    reading = replace(reading, class_ids=reading.class_ids or ClassIds.AS_IS)
    if is_stated:
        return only(reading)
    if candidates.is_cityscapes(reading):
        return _numberings(candidates, reading)
    cells, title = candidates.cells(reading), candidates.model.labels.title
    is_counted = cells.truth != ignore_label_of(cells, reading.ignore_label)
    truth, predicted, pixels = cells.truth[is_counted], cells.predicted[is_counted], cells.pixels[is_counted]
    enough = max(_BY_FAR * pixels[truth == predicted].sum(), _MOST_ARE_RIGHT * pixels.sum())
    for shift, class_ids in ((1, ClassIds.PLUS_ONE), (-1, ClassIds.MINUS_ONE)):
        is_right = truth == predicted + shift
        if pixels[is_right].sum() > enough and len(np.unique(truth[is_right])) > 1:
            doubt = f"The values of {title} seem to be one too {'low' if shift > 0 else 'high'}."
            return undecided([replace(reading, class_ids=class_ids), reading], doubt)

    best_map, right = _best_map(truth, predicted, pixels)
    mapped = replace(reading, label_map=best_map)
    true_values, values = set(truth.tolist()), set(predicted.tolist())
    if values and true_values and (max(values) >= COLOUR) != (max(true_values) >= COLOUR):
        sides = ("colours", "class numbers") if max(values) >= COLOUR else ("class numbers", "colours")
        return undecided(
            [mapped], "{} holds {} and its truth holds {}, and no palette links the two.".format(title, *sides)
        )
    true_ones, own = true_values - {0, BLACK}, values - {0, BLACK}
    if best_map and ((true_ones and own and not true_ones & own) or (len(best_map) > 1 and right > enough)):
        return undecided([mapped, reading], f"The values of {title} seem to stand for other classes than its truth's.")
    return only(reading)


def _numberings(candidates: LabelCandidates, reading: ImageReading) -> list[Choice]:
    """Predictions for Cityscapes have its label ids or its training ids."""
    both = [reading, replace(reading, class_ids=ClassIds.CITYSCAPES)]
    right = {}
    for own in both:
        cells = candidates.cells(own)
        right[own] = int(cells.pixels[(cells.truth == cells.predicted) & (cells.truth != cityscapes.VOID)].sum())
    best, other = sorted(both, key=lambda own: -right[own])
    if right[best] > _BY_FAR * right[other] or right[best] == right[other] > 0:
        return [Proposal(best, 0), Proposal(other, BEATEN)]
    title = candidates.model.labels.title
    return undecided([best, other], f"The pixels do not show whether {title} has label ids or training ids.")


def _best_map(truth: Ints, predicted: Ints, pixels: Ints) -> tuple[Pairs, int]:
    """Returns a true value for each predicted one that it changes, going by the fullest cells, and the right pixels."""
    cells, place = np.unique(np.column_stack([predicted, truth]), axis=0, return_inverse=True)
    sums = np.bincount(place.ravel(), pixels)
    chosen: dict[int, int] = {}
    right = 0
    for cell in np.argsort(-sums).tolist():
        value, true_value = cells[cell].tolist()
        if value not in chosen and true_value not in chosen.values():
            chosen[value] = true_value
            right += int(sums[cell])
    return tuple(
        (value_name(value), value_name(true)) for value, true in sorted(chosen.items()) if value != true
    ), right


def ignore_label_choices(candidates: LabelCandidates, reading: ImageReading) -> list[Choice]:
    if reading.ignore_label is not None:
        return only(reading)
    cells = candidates.cells(reading)
    usual = replace(reading, ignore_label=ignore_label_of(cells, reading.ignore_label))
    true_values, title = np.unique(cells.truth), candidates.model.labels.title
    lacks_zero = len(true_values) > 2 and true_values[0] == 0 and 0 not in cells.predicted
    if lacks_zero and not names_a_background(candidates.names_file(reading), candidates.options.encoding):
        doubt = f"The truth has the value 0, which {title} never predicts. It may stand for unlabelled pixels."
        return undecided([replace(reading, ignore_label=0), usual], doubt)
    are_for_the_eye = len(true_values) > 2 and np.diff(true_values).min() >= _LEAST_GAP
    if are_for_the_eye and USUAL_IGNORE_LABEL in true_values and not candidates.is_cityscapes(reading):
        as_a_class = replace(reading, ignore_label=-1)
        doubt = f"The truth has the greys {listed(true_values.tolist())}. White may be a class, or the label to ignore."
        return only(as_a_class) if USUAL_IGNORE_LABEL in cells.predicted else undecided([as_a_class, usual], doubt)
    return only(usual)


def ignore_label_of(cells: Cells, stated: int | None) -> int:
    """Returns the one that is stated, or else the usual one. A truth of only black and white has none."""
    if stated is not None:
        return stated
    return -1 if is_binary(cells.values[0]) else USUAL_IGNORE_LABEL
