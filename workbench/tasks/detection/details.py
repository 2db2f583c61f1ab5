"""Everything about the current object or detection, for the inspector."""

from collections.abc import Iterator

import numpy as np

from workbench.evaluation.selection import ERRORS, Outcome
from workbench.evaluation.study import Study
from workbench.figures.chart import Empty
from workbench.figures.details import Details, ModelAnswer
from workbench.figures.item_order import review_facts
from workbench.figures.overlay import model_ink
from workbench.figures.palette import Ink
from workbench.figures.view import View
from workbench.tasks.detection.box_styles import box_label
from workbench.tasks.detection.outcomes import BoxOutcome
from workbench.tasks.detection.reasons import reason
from workbench.tasks.detection.result import DetectionResult
from workbench.utils.numbers import format_fixed


def box_inspection(result: DetectionResult, view: View, study: Study) -> Details | Empty:
    if (number := result.item_index(view.item)) is None:
        return Empty("Click a box to see why it counts as it does, or press → for the next one.")
    boxes = result.boxes
    box = boxes.box(number)
    partner = None if box.partner is None else boxes.box(box.partner)
    facts = [("Object" if box.is_truth else "Detection", _box_words(box, result))]
    if partner:
        facts.append(("Object" if partner.is_truth else "Detection", _box_words(partner, result)))
    facts.append(("Image", result.images.names[box.image]))
    summary = box_label(box)
    if (detection := partner if box.is_truth else box) and partner:
        summary += f" · IoU {boxes.diagnosis.partners(np.array([detection.number]))[1][0]:.2f}"
    explanation = reason(boxes, box)
    truth = box if box.is_truth else partner
    return Details(
        box.outcome.title,
        _ink(box.outcome),
        summary,
        f"{explanation[0].upper()}{explanation[1:]}.",
        tuple(facts),
        answers=tuple(_answers(result, truth, study)) if truth and study.others else (),
        review=review_facts(result, view, number),
    )


def _ink(outcome: Outcome) -> Ink:
    if outcome in ERRORS:
        return Ink.BAD
    return Ink.GOOD if outcome in (Outcome.TRUE_POSITIVE, Outcome.FOUND) else Ink.MUTED


def _box_words(box: BoxOutcome, result: DetectionResult) -> str:
    if result.needs_image_sizes:
        return box_label(box)
    return f"{box_label(box)}, {format_fixed(box.xywh[2], 0)} × {format_fixed(box.xywh[3], 0)} px"


def _answers(result: DetectionResult, truth: BoxOutcome, study: Study) -> Iterator[ModelAnswer]:
    """Yields what each model makes of the object."""
    for peer in study.peers(result):
        assert isinstance(peer, DetectionResult)
        if peer.run is not result.run and not result.pairing(peer):
            continue
        if (number := peer.item_index(int(result.item_ids[truth.number]))) is None:
            continue
        own = peer.boxes.box(number)
        detection = None if own.partner is None else peer.boxes.box(own.partner)
        text = own.outcome.words if detection is None else f"{box_label(detection)} · {detection.outcome.words.lower()}"
        is_counted = own.outcome is Outcome.FOUND or own.outcome in ERRORS
        yield ModelAnswer(
            peer.run.model, model_ink(study, peer), text, own.outcome is Outcome.FOUND if is_counted else None
        )
