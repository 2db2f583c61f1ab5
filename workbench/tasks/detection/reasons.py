"""Why a box counts as it does, in words. "This car" is the box's partner, which the viewer shows."""

import math

import numpy as np

from workbench.evaluation.selection import Outcome
from workbench.metrics.detection.error_types import BACKGROUND_IOU
from workbench.tasks.detection.outcomes import BoxOutcome, BoxOutcomes
from workbench.tasks.detection.shape_errors import shape_error
from workbench.utils.text import capitalised, shortened, with_article


def what_happened(boxes: BoxOutcomes, box: BoxOutcome) -> str:
    """Returns it as a person would say it, such as "A bus was called a truck"."""
    partner = None if box.partner is None else boxes.box(box.partner)
    own, other = (with_article(shortened(each.name, 60)) for each in (box, partner or box))
    match box.outcome:
        case Outcome.CLASSIFICATION:
            words = f"{other} was called {own}"
        case Outcome.FALSE_NEGATIVE if partner and partner.label != box.label:
            words = f"{own} was called {other}"
        case Outcome.LOCALIZATION | Outcome.FALSE_NEGATIVE:
            words = f"{own} was found, but placed loosely"
        case Outcome.BOTH:
            words = f"{other} was called {own}, and placed loosely"
        case Outcome.DUPLICATE:
            words = f"{own} was found twice"
        case Outcome.BACKGROUND:
            words = f"it saw {own} where none is labelled"
        case Outcome.MISSED:
            words = f"{own} was missed"
        case Outcome.TRUE_POSITIVE | Outcome.FOUND:
            words = f"{own} was found"
        case Outcome.LABELLED:
            words = f"{own} is labelled"
        case _:
            words = f"this {shortened(box.name, 60)} does not count"
    return capitalised(words)


def outcome_title(boxes: BoxOutcomes, box: BoxOutcome) -> str:
    """Returns the name of its outcome. An object whose detection is an error is named by what is wrong with that."""
    if box.outcome is not Outcome.FALSE_NEGATIVE or box.partner is None:
        return box.outcome.title
    return (
        "Found, but placed loosely" if boxes.box(box.partner).label == box.label else "Found, but with the wrong class"
    )


def reason(boxes: BoxOutcomes, box: BoxOutcome) -> str:
    if box.outcome is Outcome.FILTERED_OUT:
        return "it counts neither way"
    partner = None if box.partner is None else boxes.box(box.partner)
    words = (_of_truth if box.is_truth else _of_detection)(boxes, box, partner)
    if partner is None or Outcome.CROWD in (box.outcome, partner.outcome):
        return words
    detection, truth = (partner, box) if box.is_truth else (box, partner)
    return "; ".join(filter(None, (words, shape_error(boxes, detection.number, truth.number))))


def _of_detection(boxes: BoxOutcomes, box: BoxOutcome, partner: BoxOutcome | None) -> str:
    if box.outcome is Outcome.BELOW_THRESHOLD:
        return "confidence {} is under the {} in use".format(*_told_apart(box.score, boxes.confidence(box.label)))
    if partner is None and box.outcome is Outcome.IGNORED:
        candidates = boxes.operating.candidates
        if not candidates.over_limit[box.number]:
            return f"this image was not checked for every {box.name}, so it counts neither way"
        return f"it is not among the top {candidates.protocol.max_detections} of its {candidates.protocol.limit_words}"
    if partner is None:
        return f"no object overlaps it by more than {boxes.shape.similarity_name} {BACKGROUND_IOU:.2f}"
    iou, needed = overlap_words(boxes, box)
    match box.outcome:
        case Outcome.LOCALIZATION:
            return f"{iou} with this {partner.name}; {needed} is needed"
        case Outcome.CLASSIFICATION:
            return f"{iou} with this {partner.name}, and {_with_its_own_class(box)}"
        case Outcome.BOTH:
            return f"{iou} with this {partner.name} ({needed} is needed), and {_with_its_own_class(box)}"
        case Outcome.DUPLICATE:
            if partner.partner is None or partner.outcome is Outcome.FILTERED_OUT:
                return f"this {partner.name} was already found"
            return f"this {partner.name} was already found{_at(boxes.box(partner.partner))}"
        case Outcome.IGNORED:
            return f"it lies on this {_optional_kind(boxes, partner)}, so it counts neither way"
        case _:
            return f"{iou} with this {partner.name}"


def _with_its_own_class(detection: BoxOutcome) -> str:
    """That overlap gives the box its colour."""
    return f"{f'{detection.iou:.2f}' if detection.iou >= 0.005 else 'none'} with {with_article(detection.name)}"


def _of_truth(boxes: BoxOutcomes, box: BoxOutcome, partner: BoxOutcome | None) -> str:
    if box.outcome is Outcome.CROWD:
        return f"a {_optional_kind(boxes, box)} need not be found"
    if box.outcome is Outcome.LABELLED:
        return "there are no predictions to hold it against yet"
    if partner is None:
        return _why_unsought(boxes, box)
    iou, needed = overlap_words(boxes, partner)
    match partner.outcome:
        case Outcome.TRUE_POSITIVE:
            return f"a detection{_at(partner)} has {iou} with it"
        case Outcome.LOCALIZATION:
            return f"its {boxes.shape.noun}{_at(partner)} has {iou}; {needed} is needed"
        case Outcome.CLASSIFICATION:
            return f"it was called {partner.name}{_at(partner)}"
        case _:
            score, confidence = _told_apart(partner.score, boxes.confidence(partner.label))
            if boxes.operating.matching.tp[partner.number]:
                return f"it is found only at confidence {score}, under the {confidence} in use"
            best = f"its best {boxes.shape.noun} ({partner.name}, {iou})"
            return f"{best} has confidence {score}, under the {confidence} in use"


def _why_unsought(boxes: BoxOutcomes, box: BoxOutcome) -> str:
    candidates = boxes.operating.candidates
    pairs = candidates.same_class
    # Pairs stand in order of detection, so those of the shown ones come first.
    shown = int(np.searchsorted(pairs.detection, boxes.operating.shown))
    near = pairs.take(np.flatnonzero(pairs.truth[:shown] == box.number - len(candidates.detections)))
    if near.iou.max(initial=0) >= BACKGROUND_IOU:
        taken = boxes.operating.matching.partner[near.detection[near.iou.argmax()]]
        place = "lies on a crowd" if taken >= 0 and candidates.crowd[taken] else "belongs to another object"
        return f"the nearest {box.name} {boxes.shape.noun} ({boxes.shape.similarity_name} {near.iou.max():.2f}) {place}"
    return "no detection was made for it"


def overlap_words(boxes: BoxOutcomes, detection: BoxOutcome) -> tuple[str, str]:
    """Returns the overlap with its partner, such as "IoU 0.43", and the threshold with as many decimals."""
    _, iou = boxes.diagnosis.partners(np.array([detection.number]))
    value, needed = _told_apart(float(iou[0]), boxes.operating.matching.threshold)
    return f"{boxes.shape.similarity_name} {value}", needed


def _told_apart(value: float, limit: float) -> tuple[str, str]:
    """With two decimals, or as many as it takes to show that the value falls short."""
    digits = next((d for d in range(2, 12) if value >= limit or round(value, d) < round(limit, d)), 12)
    return f"{value:.{digits}f}", f"{limit:.{digits}f}"


def _at(detection: BoxOutcome) -> str:
    return "" if math.isnan(detection.score) else f" at {detection.score:.2f}"


def _optional_kind(boxes: BoxOutcomes, truth: BoxOutcome) -> str:
    candidates = boxes.operating.candidates
    index = truth.number - len(candidates.detections)
    if candidates.truths.crowd[index]:
        return f"{truth.name} crowd"
    if candidates.truths.geometry.unlabelled[index]:
        return f"{truth.name} without a labelled {boxes.shape.noun}"
    if candidates.protocol.drops_repeats and candidates.truths.repeats[index]:
        return f"repeated {truth.name}"
    return f"difficult {truth.name}"
