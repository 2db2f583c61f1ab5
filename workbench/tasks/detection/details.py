"""Everything about the current object or detection, for the inspector."""

from collections.abc import Iterator
from functools import partial

from workbench.core.geometry import Shape
from workbench.evaluation.selection import ERRORS, Outcome
from workbench.evaluation.study import Study
from workbench.figures.builders.overlay import model_ink
from workbench.figures.descriptions.chart import Empty
from workbench.figures.descriptions.details import Details, ModelAnswer
from workbench.figures.descriptions.palette import Ink
from workbench.figures.item_order import review_facts
from workbench.figures.view import View
from workbench.tasks.detection.box_styles import box_label
from workbench.tasks.detection.image_figure import box_in_view, counterpart
from workbench.tasks.detection.outcomes import BoxOutcome
from workbench.tasks.detection.reasons import outcome_title, reason, what_happened
from workbench.tasks.detection.result import DetectionResult
from workbench.utils.numbers import format_fixed
from workbench.utils.text import capitalised


def box_inspection(result: DetectionResult, view: View, study: Study) -> Details | Empty:
    if (number := result.items.index_of(view.item)) is None:
        return Empty("Click a box to see why it counts as it does, or press → for the next one.")
    boxes = result.items.boxes
    box = boxes.box(number)
    # A suspect's proposal can be about another object than the one that it competed for, and verdicts go to that one.
    shown = box_in_view(result, view, number).partner
    partner = None if shown is None else boxes.box(shown)
    facts = [("Object" if box.is_truth else "Detection", _box_words(box, result))]
    if partner:
        facts.append(("Object" if partner.is_truth else "Detection", _box_words(partner, result)))
    summary = outcome_title(boxes, box)
    if view.viewer.shows_baseline and result.baseline:
        facts.insert(0, ("Model", f"{result.run.name}. The image shows {result.baseline.run.name}."))
    explanation = reason(boxes, box)
    return Details(
        what_happened(boxes, box),
        summary,
        f"{capitalised(explanation)}.",
        tuple(facts),
        answers=tuple(_answers(result, number, study)) if study.others else (),
        review=review_facts(result, number),
    )


def _ink(outcome: Outcome) -> Ink:
    if outcome in ERRORS:
        return Ink.BAD
    return Ink.GOOD if outcome in (Outcome.TRUE_POSITIVE, Outcome.FOUND) else Ink.MUTED


def _box_words(box: BoxOutcome, result: DetectionResult) -> str:
    if result.images.needs_sizes:
        return box_label(box)
    if result.objects.shape in (Shape.MASK, Shape.ROTATED):
        geometry, index = result.items.boxes.shape_of(box.number)
        return f"{box_label(box)}, area {format_fixed(geometry.area[index], 0)} px"
    return f"{box_label(box)}, {format_fixed(box.xywh[2], 0)} × {format_fixed(box.xywh[3], 0)} px"


def _answers(result: DetectionResult, number: int, study: Study) -> Iterator[ModelAnswer]:
    """Yields what each model makes of that object, or of that place."""
    for peer in study.peers(result):
        if peer.run is not result.run and not result.pairing(peer):
            continue
        answer = partial(ModelAnswer, peer.run.model, model_ink(study, peer))
        if (theirs := number if peer.run is result.run else counterpart(result, number, peer)) is None:
            yield answer("no such detection", None)
            continue
        box = peer.items.boxes.box(theirs)
        shown = peer.items.boxes.box(box.partner) if box.is_truth and box.partner is not None else box
        text = (
            outcome_title(peer.items.boxes, shown)
            if shown.is_truth
            else f"{box_label(shown)} · {shown.outcome.words.lower()}"
        )
        yield answer(text, {Ink.GOOD: True, Ink.BAD: False}.get(_ink(box.outcome)))
