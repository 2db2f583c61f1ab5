"""The stroke, the colour and the label that each outcome gives a box, and the key to them."""

import math
from collections.abc import Sequence

import numpy as np

from workbench.evaluation.selection import FALSE_NEGATIVES, FALSE_POSITIVES, Outcome
from workbench.figures.choices import Colouring, Layer
from workbench.figures.descriptions.box_marks import KeyEntry, Stroke
from workbench.figures.descriptions.palette import (
    CATEGORY_COLOURS,
    IGNORED_COLOUR,
    MISSED_COLOUR,
    TRUTH_COLOUR,
    hex_colour,
    iou_colours,
)
from workbench.tasks.detection.outcomes import BoxOutcome
from workbench.utils.text import shortened

STROKES = {
    Outcome.CROWD: Stroke.CROWD,
    Outcome.BELOW_THRESHOLD: Stroke.FAINT,
    Outcome.FILTERED_OUT: Stroke.FAINT,
    Outcome.FOUND: Stroke.TRUTH,
    Outcome.LABELLED: Stroke.TRUTH,
    Outcome.IGNORED: Stroke.PREDICTION,
    Outcome.TRUE_POSITIVE: Stroke.PREDICTION,
    **dict.fromkeys(FALSE_NEGATIVES, Stroke.MISSED),
    **dict.fromkeys(FALSE_POSITIVES, Stroke.FALSE),
}

LAYERS = {
    Stroke.CROWD: Layer.CROWDS,
    Stroke.FAINT: Layer.BELOW_THRESHOLD,
    Stroke.TRUTH: Layer.TRUTH,
    Stroke.PREDICTION: Layer.PREDICTIONS,
    Stroke.MISSED: Layer.MISSED,
    Stroke.FALSE: Layer.PREDICTIONS,
}

_FIXED_COLOURS = {
    Outcome.CROWD: IGNORED_COLOUR,
    Outcome.IGNORED: IGNORED_COLOUR,
    Outcome.FILTERED_OUT: IGNORED_COLOUR,
    Outcome.FOUND: TRUTH_COLOUR,
    Outcome.LABELLED: TRUTH_COLOUR,
    **dict.fromkeys(FALSE_NEGATIVES, MISSED_COLOUR),
}

_OUTCOME_COLOURS = dict(zip((Outcome.TRUE_POSITIVE, *sorted(FALSE_POSITIVES)), CATEGORY_COLOURS, strict=False))

_TRUTH_KEY = (
    KeyEntry("Truth", Stroke.TRUTH, TRUTH_COLOUR),
    KeyEntry("Missed", Stroke.MISSED, MISSED_COLOUR),
    KeyEntry("Crowd", Stroke.CROWD, IGNORED_COLOUR),
)

_IGNORED_KEY = KeyEntry("Ignored", Stroke.PREDICTION, IGNORED_COLOUR)

_CLASSES_IN_KEY = 8


def box_colours(boxes: Sequence[BoxOutcome], colouring: Colouring, iou: float) -> list[str]:
    if colouring is Colouring.CLASS:
        # By the classes on this image, since a whole data set has more classes than there are clear colours.
        place = {label: index for index, label in enumerate(sorted({box.label for box in boxes}))}
        return [CATEGORY_COLOURS[place[box.label] % len(CATEGORY_COLOURS)] for box in boxes]
    if colouring is Colouring.OUTCOME:
        return [(_FIXED_COLOURS | _OUTCOME_COLOURS).get(box.outcome, IGNORED_COLOUR) for box in boxes]
    scale = iou_colours(np.nan_to_num([box.iou for box in boxes]), iou)
    return [_FIXED_COLOURS.get(box.outcome) or hex_colour(colour) for box, colour in zip(boxes, scale, strict=True)]


def box_key(boxes: Sequence[BoxOutcome], colours: Sequence[str], colouring: Colouring) -> tuple[KeyEntry, ...]:
    ignored = [_IGNORED_KEY] if any(box.outcome is Outcome.IGNORED for box in boxes) else []
    if colouring is Colouring.IOU:
        return (KeyEntry("False positive", Stroke.FALSE, "#ff5e5e"), *_TRUTH_KEY, *ignored)
    if colouring is Colouring.OUTCOME:
        outcomes = _OUTCOME_COLOURS.items()
        return (*(KeyEntry(each.words, STROKES[each], colour) for each, colour in outcomes), *_TRUTH_KEY, *ignored)
    names = {box.label: (shortened(box.name, 60), colour) for box, colour in zip(boxes, colours, strict=True)}
    shown = [names[label] for label in sorted(names)[:_CLASSES_IN_KEY]]
    return tuple(KeyEntry(name, Stroke.PREDICTION, colour) for name, colour in shown)


def box_label(box: BoxOutcome, colouring: Colouring = Colouring.IOU) -> str:
    name = shortened(box.name, 60)
    if colouring is Colouring.OUTCOME and box.outcome in FALSE_POSITIVES:
        return f"{name}: {box.outcome.words.lower()}"
    if math.isnan(box.score):
        return name
    return f"{name} ({box.score:.2f})" if name[-1:].isdigit() else f"{name} {box.score:.2f}"
