"""How many images, objects and detections are scored, in words."""

import numpy as np

from workbench.core.geometry import Shape
from workbench.metrics.detection.candidates import CandidatePairs
from workbench.utils.text import counted


def images_with_boxes(candidates: CandidatePairs, images: int) -> int:
    """Returns how many of the images hold an object or a detection that passes the filter."""
    holds_a_box = np.zeros(images, dtype=bool)
    holds_a_box[candidates.truths.image[~candidates.truths_left_out]] = True
    holds_a_box[candidates.detections.image[~candidates.detections_left_out]] = True
    return int(np.count_nonzero(holds_a_box))


def extent_in_words(candidates: CandidatePairs, images: str, detections: int | None, shape: Shape) -> str:
    """Returns such as "200 images · 1,400 objects · 9,000 detections · COCO protocol"."""
    protocol, inside = candidates.protocol, ~candidates.truths_left_out
    objects = counted(int(inside.sum()), "object")
    if optional := int(candidates.crowd[inside].sum()):
        noun = "crowd or difficult object" if protocol.ignores_difficult else "crowd region"
        objects += f" ({counted(optional, noun)})"
    scored_on = "" if shape is Shape.BOX else f" on {shape.words}"
    counts = [images, objects] if detections is None else [images, objects, counted(detections, "detection")]
    return " · ".join((*counts, f"{protocol.title} protocol{scored_on}"))
