"""What the codes of two folders' label images mean. It is decided over the whole folders, never image by image."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.readers.segmentation.blended_edges import Extent, without_blends
from workbench.readers.segmentation.label_images import BLACK, COLOUR, WHITE
from workbench.utils.arrays import Ints
from workbench.utils.text import counted, listed

MOST_CLASSES_IN_AN_IMAGE = 64  # an image with more greys than this has been blurred, or holds probabilities
FOREGROUND = 255
_CUT, _NEARLY_WHITE, _NEARLY_BLACK = 128, 224, 32
_WHITES = (1, FOREGROUND, 65535)  # at 1 bit, at 8 and at 16
_FEW_GREYS = 16
_VIRIDIS = {COLOUR | 0x440154: BLACK, COLOUR | 0xFDE724: WHITE, COLOUR | 0xFDE725: WHITE}  # matplotlib's two ends


@dataclass(frozen=True, eq=False)
class Side:
    """What one folder's images hold."""

    name: str
    codes: Ints  # rising
    extent: Extent  # of each code
    most_in_an_image: int  # of different codes
    most_beside_black: int  # of different codes other than 0 and black, in one image
    palettes: Collection[tuple[int, ...]]
    is_lossy: bool


@dataclass(frozen=True, eq=False)
class LabelValues:
    """Each side's codes as the values that the classes go by. A value is a number, or the code of a colour."""

    truth: Ints
    predicted: Ints
    notes: tuple[Note, ...]


def as_greys(codes: Ints) -> Ints | None:
    """Returns the codes as plain values, or None if some are colours other than grey."""
    codes = codes.astype(np.int64)
    levels = codes & 0xFF
    is_colour = codes >= COLOUR
    return None if (is_colour & (codes != COLOUR | levels * 0x010101)).any() else np.where(is_colour, levels, codes)


def value_name(value: int) -> str:
    """Returns a number as it is, and a colour as #rrggbb."""
    return f"#{value - COLOUR:06x}" if value >= COLOUR else str(value)


def value_named(name: str) -> int | None:
    """The reverse of `value_name`. Returns None for any other text."""
    if re.fullmatch(r"#[0-9a-fA-F]{6}", name := name.strip()):
        return COLOUR | int(name[1:], 16)
    return int(name) if re.fullmatch(r"[0-9]{1,7}", name) else None


def label_values(truth: Side, predicted: Side, listed_colours: tuple[int, ...]) -> LabelValues:
    """Returns the values, however they were encoded. A list of names may give each number's colour."""
    notes: list[Note] = []
    true_codes = _unblended(truth, predicted, notes)
    # Beside two classes, many greys cannot be classes, whether they fill areas or not.
    is_graded = len(np.unique(true_codes)) <= 2 and _has_many_greys(predicted)
    predicted_codes = predicted.codes if is_graded else _unblended(predicted, truth, notes)
    true_values, values = _in_common_terms((truth, true_codes), (predicted, predicted_codes), listed_colours)
    true_values, values = _with_one_white(truth, true_values), _with_one_white(predicted, values)
    is_soft = truth.most_in_an_image > MOST_CLASSES_IN_AN_IMAGE and _spans_the_greys(true_values)
    if (truth.is_lossy or is_soft or _is_blurred_binary(truth)) and not is_binary(true_values):
        true_values = _cut(truth, true_values, notes)
    is_soft = len(np.unique(values)) > _FEW_GREYS and _spans_the_greys(values)
    has_two_classes = set(true_values.tolist()) <= {0, 1, FOREGROUND}
    if (predicted.is_lossy or is_soft or _is_blurred_binary(predicted)) and has_two_classes and not is_binary(values):
        values = _cut(predicted, values, notes)
    elif predicted.is_lossy and not has_two_classes:
        raise _lossy(predicted)
    return LabelValues(true_values, _on_the_truth_s_foreground(true_values, values), tuple(notes))


def is_binary(values: Ints) -> bool:
    return set(values.tolist()) <= {0, FOREGROUND}


def _unblended(side: Side, other: Side, notes: list[Note]) -> Ints:
    codes = side.codes
    if set(codes.tolist()) <= _VIRIDIS.keys():
        return np.array([_VIRIDIS[code] for code in codes.tolist()], dtype=np.int64)
    if side.palettes or side.is_lossy or _is_blurred_binary(side):
        return codes
    plain = without_blends(codes, side.extent, other.codes)
    if count := int(np.count_nonzero(plain != codes)):
        message = (
            f"The edges in {side.name} are blended, which gives {counted(count, 'further shade')}. "
            "Each such pixel counts for the class whose colour is nearest."
        )
        notes.append(Note("edges-blended", message))
    return plain


def _with_one_white(side: Side, values: Ints) -> Ints:
    """In a set of files that each have two values, white is the foreground at any depth."""
    whites = set(values.tolist()) - {0}
    if side.most_beside_black <= 1 and whites <= set(_WHITES) and whites != {1}:
        return np.where(values > 0, FOREGROUND, 0)
    return values


def _on_the_truth_s_foreground(truth: Ints, predicted: Ints) -> Ints:
    """Where one side is black and white, and the other has one value beside black, those two are the foreground."""
    true_ones, own = (set(values.tolist()) - {0, BLACK} for values in (truth, predicted))
    if true_ones == {1, FOREGROUND} and own == {FOREGROUND}:
        true_ones = {1}  # and 255 is the ignore label
    if not true_ones and own == {1}:
        true_ones = {FOREGROUND}
    if len(true_ones) != 1 or len(own) > 1 or not {FOREGROUND, WHITE} & (true_ones | own):
        return predicted
    black = BLACK if truth.max() >= COLOUR else 0
    return np.where(np.isin(predicted, (0, BLACK)), black, true_ones.pop())


def _is_blurred_binary(side: Side) -> bool:
    """Returns whether it has several greys, of which only dark and bright ones fill areas, as a smoothed mask has."""
    greys = as_greys(side.codes)
    if greys is None or side.palettes or not _NEARLY_WHITE <= greys.max(initial=0) <= FOREGROUND:
        return False
    is_middle = (greys > _NEARLY_BLACK) & (greys < _NEARLY_WHITE)
    return not (is_middle & side.extent.is_solid).any() and bool(np.count_nonzero(greys > _NEARLY_BLACK) > 2)


def _has_many_greys(side: Side) -> bool:
    greys = as_greys(side.codes)
    return greys is not None and len(greys) > _FEW_GREYS and _spans_the_greys(greys)


def _spans_the_greys(values: Ints) -> bool:
    return bool(values.max() <= FOREGROUND and np.count_nonzero(values >= _CUT) > _FEW_GREYS / 2)


def _cut(side: Side, values: Ints, notes: list[Note]) -> Ints:
    if values.max() > FOREGROUND or (values.max() < _CUT and values.max() > 0):
        raise _lossy(side)
    message = (
        f"{side.name} has {len(np.unique(values)):,} shades of grey, as a mask has that was saved as JPEG or as "
        f"probabilities. From {_CUT} up a pixel counts as the foreground."
    )
    notes.append(Note("greys-cut", message))
    return np.where(values >= _CUT, FOREGROUND, 0)


def _lossy(side: Side) -> InputError:
    return InputError(f"{side.name} holds JPEG files, which blur the classes' values. Save the label images as PNG.")


def _in_common_terms(
    truth: tuple[Side, Ints], predicted: tuple[Side, Ints], listed_colours: tuple[int, ...]
) -> tuple[Ints, Ints]:
    """Colours are looked up in a palette, if either side or the list has one. Failing that, greys are plain values."""
    palettes = {*truth[0].palettes, *predicted[0].palettes}
    has_numbers = any(codes.min(initial=COLOUR) < COLOUR for _, codes in (truth, predicted))
    if not palettes and listed_colours and has_numbers:
        palettes = {listed_colours}
    true_values, values = (_looked_up(side.name, codes, palettes) for side, codes in (truth, predicted))
    true_greys, greys = as_greys(true_values), as_greys(values)
    if true_greys is not None and greys is not None:
        return true_greys, greys
    return true_values, values


def _looked_up(name: str, codes: Ints, palettes: Collection[tuple[int, ...]]) -> Ints:
    """Raises `InputError` for a colour that the palettes give to different classes, or to none."""
    colours = codes[codes >= COLOUR].tolist()
    indices = {code: {palette.index(code) for palette in palettes if code in palette} for code in colours}
    if not palettes or (not all(indices.values()) and as_greys(codes) is not None):
        return codes
    if unclear := [value_name(code) for code, own in indices.items() if len(own) != 1]:
        raise InputError(
            f"{name} has colours that the palettes do not give to one class: {listed(unclear)}. "
            "Save both sides with the same colours, or both as class numbers."
        )
    return np.array([min(indices.get(code, {code})) for code in codes.tolist()], dtype=np.int64)
