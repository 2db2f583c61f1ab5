"""What the codes of two folders' label images mean. It is decided over the whole folders, never image by image."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.options import ClassIds, ImportOptions
from workbench.readers.segmentation.label_images import COLOUR
from workbench.utils.arrays import Ints
from workbench.utils.text import listed

MOST_CLASSES_IN_AN_IMAGE = 64  # an image with more greys than this has been blurred, or holds probabilities
_WHITE, _CUT = 255, 128
_USUAL_IGNORE_LABEL = 255
_FEW_GREYS = 16


@dataclass(frozen=True, eq=False)
class Side:
    """What one folder's images hold."""

    name: str
    codes: Ints  # rising
    most_in_an_image: int  # of different codes
    palettes: Collection[tuple[int, ...]]
    is_lossy: bool


@dataclass(frozen=True, eq=False)
class LabelValues:
    """Each side's codes as the values that the classes go by. A value is a number, or the code of a colour."""

    truth: Ints
    predicted: Ints
    ignore_label: int | None
    notes: tuple[Note, ...]


def as_greys(codes: Ints) -> Ints | None:
    """Returns the codes as plain values, or None if some are colours other than grey."""
    codes = codes.astype(np.int64)
    levels = codes & 0xFF
    is_colour = codes >= COLOUR
    return None if (is_colour & (codes != COLOUR | levels * 0x010101)).any() else np.where(is_colour, levels, codes)


def colour_name(code: int) -> str:
    return f"#{code - COLOUR:06x}"


def label_values(truth: Side, predicted: Side, options: ImportOptions) -> LabelValues:
    """Raises `InputError` if the two sides cannot be held against each other."""
    true_values, predicted_values = _in_common_terms(truth, predicted)
    notes: list[Note] = []
    is_soft = truth.is_lossy or (truth.most_in_an_image > MOST_CLASSES_IN_AN_IMAGE and _spans_the_greys(true_values))
    if is_soft and not _is_binary(true_values):
        true_values = _cut(truth, true_values, notes)
    is_soft = predicted.is_lossy or (len(predicted_values) > _FEW_GREYS and _spans_the_greys(predicted_values))
    has_two_classes = set(true_values.tolist()) <= {0, 1, _WHITE}
    if is_soft and has_two_classes and not _is_binary(predicted_values):
        predicted_values = _cut(predicted, predicted_values, notes)
    elif predicted.is_lossy and not has_two_classes:
        raise _lossy(predicted)
    ignore_label = options.ignore_label
    if ignore_label is None and not _is_binary(true_values):
        ignore_label = _USUAL_IGNORE_LABEL
    if _is_binary(true_values) and ignore_label != _WHITE:
        predicted_values = np.where(predicted_values == 1, _WHITE, predicted_values)
    elif has_two_classes and 1 in true_values and _is_binary(predicted_values):
        predicted_values = np.where(predicted_values == _WHITE, 1, predicted_values)
    if shift := {ClassIds.PLUS_ONE: 1, ClassIds.MINUS_ONE: -1}.get(options.class_ids or ClassIds.AS_IS):
        is_shifted = (predicted_values < COLOUR) & (predicted_values != _USUAL_IGNORE_LABEL)
        predicted_values = predicted_values + shift * is_shifted
    return LabelValues(true_values, predicted_values, ignore_label, tuple(notes))


def _is_binary(values: Ints) -> bool:
    return set(values.tolist()) <= {0, _WHITE}


def _spans_the_greys(values: Ints) -> bool:
    return bool(values.max() <= _WHITE and np.count_nonzero(values >= _CUT) > _FEW_GREYS / 2)


def _cut(side: Side, values: Ints, notes: list[Note]) -> Ints:
    if values.max() > _WHITE or (values.max() < _CUT and values.max() > 0):
        raise _lossy(side)
    message = (
        f"{side.name} has {len(np.unique(values)):,} shades of grey, as a mask has that was saved as JPEG or as "
        f"probabilities. From {_CUT} up a pixel counts as the foreground."
    )
    notes.append(Note("greys-cut", message))
    return np.where(values >= _CUT, _WHITE, 0)


def _lossy(side: Side) -> InputError:
    return InputError(f"{side.name} holds JPEG files, which blur the classes' values. Save the label images as PNG.")


def _in_common_terms(truth: Side, predicted: Side) -> tuple[Ints, Ints]:
    """Colours are looked up in a palette, if either side has one. Failing that, greys are plain values."""
    palettes = {*truth.palettes, *predicted.palettes}
    sides = [_looked_up(side, palettes) for side in (truth, predicted)]
    greys = list(map(as_greys, sides))
    if greys[0] is not None and greys[1] is not None:
        return greys[0], greys[1]
    for side, other, values in ((truth, predicted, sides[0]), (predicted, truth, sides[1])):
        if values.min() < COLOUR and not palettes:
            raise InputError(
                f"{side.name} holds class numbers and {other.name} holds colours, and no palette links the two. "
                "Save both in the same way."
            )
    return sides[0], sides[1]


def _looked_up(side: Side, palettes: Collection[tuple[int, ...]]) -> Ints:
    """Raises `InputError` for a colour that the palettes give to different classes, or to none."""
    colours = side.codes[side.codes >= COLOUR].tolist()
    indices = {code: {palette.index(code) for palette in palettes if code in palette} for code in colours}
    if not palettes or (not all(indices.values()) and as_greys(side.codes) is not None):
        return side.codes
    if unclear := [colour_name(code) for code, own in indices.items() if len(own) != 1]:
        raise InputError(
            f"{side.name} has colours that the palettes do not give to one class: {listed(unclear)}. "
            "Save both sides with the same colours, or both as class numbers."
        )
    return np.array([min(indices.get(code, {code})) for code in side.codes.tolist()])
