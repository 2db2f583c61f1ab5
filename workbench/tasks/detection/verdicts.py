"""The corrections that verdicts on boxes make."""

from collections.abc import Callable
from functools import partial
from typing import Any

from workbench.core.corrections import Action, Correction
from workbench.core.detection import DetectionRun
from workbench.core.geometry import ShapeFields
from workbench.evaluation.results.review import ASK_WORDS, Verdict
from workbench.evaluation.selection import Outcome
from workbench.tasks.detection.corrections import same_boxes
from workbench.tasks.detection.outcomes import BoxOutcome
from workbench.utils.arrays import Ints

VERDICT_WORDS = {
    Verdict.CONFIRM: "Label is right",
    Verdict.PREDICTED_LABEL: "Use predicted class",
    Verdict.RELABEL: "Choose a class…",
    Verdict.ADD: "Add missing object",
    Verdict.PREDICTED_BOX: "Use predicted box",
    Verdict.REMOVE: "Not an object",
    Verdict.IGNORE: "Ignore it",
    Verdict.EXCLUDE: "Exclude the image",
    **ASK_WORDS,
}


def box_correction(
    run: DetectionRun,
    ids: Ints,
    shape_fields: Callable[[int], ShapeFields],
    box: BoxOutcome,
    partner: BoxOutcome | None,
    verdict: Verdict,
    label: str | None,
) -> Correction | None:
    """Returns what the verdict makes of a box and its partner, or None if it does not apply to them.

    The `ids` are those of the result's items, and `shape_fields` gives an item's shape.
    """
    original, image = run.original or run, run.dataset.images.ids[box.image]
    truth, detection = (box, partner) if box.is_truth else (partner, box)
    on_image = partial(Correction, image=image, detection=None if box.is_truth else box.xywh)
    if verdict is Verdict.EXCLUDE:
        return Correction(Action.EXCLUDE, image=image)
    predicted = None
    if detection and min(detection.xywh[2:]) > 0:
        # Its own class, and not one that it has been merged into.
        predicted = original.dataset.classes[original.predictions.detections.label[ids[detection.number]]]
    is_unmatched = predicted is not None and not box.is_truth and box.outcome is not Outcome.TRUE_POSITIVE
    if verdict is Verdict.ADD:
        return on_image(Action.ADD, box=box.xywh, label=predicted, **shape_fields(box.number)) if is_unmatched else None
    if truth is None:
        if is_unmatched and verdict in (Verdict.IGNORE, Verdict.RELABEL):
            shape, ignore = shape_fields(box.number), verdict is Verdict.IGNORE
            return on_image(Action.ADD, box=box.xywh, label=label or predicted, ignore=ignore, **shape)
        return on_image(Action.CONFIRM) if verdict is Verdict.CONFIRM else None
    on_object = partial(on_image, **name_object(run, int(ids[truth.number])))
    match verdict:
        case Verdict.PREDICTED_LABEL if detection and predicted and detection.label != truth.label:
            return on_object(Action.RELABEL, label=predicted)
        case Verdict.PREDICTED_BOX if detection and predicted:
            shape = shape_fields(detection.number)
            is_the_same = (detection.xywh, shape) == (truth.xywh, shape_fields(truth.number))
            return None if is_the_same else on_object(Action.MOVE, to=detection.xywh, **shape)
        case Verdict.PREDICTED_LABEL | Verdict.PREDICTED_BOX:
            return None
        case Verdict.RELABEL:
            return on_object(Action.RELABEL, label=label or "")
        case Verdict.REMOVE:
            return on_object(Action.REMOVE)
        case Verdict.IGNORE:
            return on_object(Action.IGNORE)
    return on_object(Action.CONFIRM)


def name_object(run: DetectionRun, item_id: int) -> dict[str, Any]:
    """Returns the fields that name an object: its box and label as they first were, and which of equals it is."""
    dataset, object_id = (run.original or run).dataset, -1 - item_id
    truths = dataset.truths
    if object_id >= len(truths):
        return dict(zip(("box", "was", "copy"), run.added_names[object_id], strict=True))
    box = tuple(truths.geometry.bounds[object_id].tolist())
    alike = truths.on_image(int(truths.image[object_id]))
    alike = alike[truths.label[alike] == truths.label[object_id]]
    equals = alike[same_boxes(truths.geometry.bounds[alike], box, in_pixels=dataset.in_pixels)].tolist()
    return {"box": box, "was": dataset.classes[truths.label[object_id]], "copy": equals.index(object_id)}
