"""Boxes as rows of a table, and selections of boxes in words."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.core.geometry import Shape
from workbench.evaluation.results.listing import Field, Listing, label_field
from workbench.evaluation.selection import (
    FALSE_NEGATIVES,
    FALSE_POSITIVES,
    TRUE_POSITIVES,
    BoxSelection,
    Cell,
    Changed,
    OfClass,
    Outcome,
    Selection,
    Where,
    selection_name,
)
from workbench.tasks.detection.outcomes import BoxOutcomes
from workbench.tasks.detection.reasons import reason
from workbench.utils.arrays import Floats, Ints

_GROUP_NAMES = {
    FALSE_POSITIVES: "false positives",
    FALSE_NEGATIVES: "false negatives",
    TRUE_POSITIVES: "true positives",
    frozenset({Outcome.FOUND}): "found objects",
    frozenset({Outcome.LABELLED}): "objects",
}


def box_listing(boxes: BoxOutcomes, numbers: Ints, *, with_image: bool) -> Listing:
    def number_field(title: str, values: Callable[[Ints], Floats]) -> Field:
        def text(number: int) -> str:
            value = values(np.array([number]))[0]
            return "" if np.isnan(value) else f"{value:.3f}"

        return Field(title, text, values, is_number=True, exact=values)

    fields = (
        *([label_field("Image", boxes.image, boxes.run.dataset.images.names)] if with_image else []),
        label_field("Class", boxes.label, boxes.run.dataset.classes),
        label_field("Outcome", boxes.outcome, [outcome.words for outcome in sorted(Outcome)]),
        number_field("Confidence", boxes.score),
        replace(
            number_field(boxes.shape.similarity_name, boxes.iou), meaning="With an object of the detection's own class"
        ),
        Field("Why", lambda number: reason(boxes, boxes.box(number)), boxes.outcome),
    )
    return Listing(numbers, fields)


def corners_and_sizes(boxes: BoxOutcomes, numbers: Ints) -> dict[str, Any]:
    return dict(zip(("x", "y", "width", "height"), boxes.xywh(numbers).T, strict=True))


def box_columns(boxes: BoxOutcomes, numbers: Ints) -> dict[str, Any]:
    return box_listing(boxes, numbers, with_image=True).columns() | corners_and_sizes(boxes, numbers)


def name_of_boxes(selection: Selection, baseline: str, shape: Shape) -> str:
    match selection:
        case Where(text):
            return text
        case Changed(for_the_better):
            return f"Found here, missed by {baseline}" if for_the_better else f"Missed here, found by {baseline}"
        case Cell(None, predicted):
            return f'Background predicted as "{predicted}"'
        case Cell(truth, None):
            return f'"{truth}" with no prediction'
        case Cell(truth, predicted):
            return f'"{truth}" predicted as "{predicted}"'
        case OfClass(name):
            return f'Class "{name}"'
        case BoxSelection(outcomes, label, size, iou, where):
            kind = _GROUP_NAMES.get(outcomes) or (f"{min(outcomes).title}s" if len(outcomes) == 1 else "detections")
            name = f"{size or ''} {kind}".strip().capitalize()
            name += f" with {shape.similarity_name} {iou[0]:g} to {min(iou[1], 1):g}" if iou else ""
            name += f" where {where}" if where else ""
            return name if label is None else f'{name}: "{label}"'
        case _:
            return selection_name(selection)
