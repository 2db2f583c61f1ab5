"""How a predicted mask, rotated box or pose differs from its object's: in words, and as regions on the image."""

from dataclasses import dataclass

import numpy as np

from workbench.core.geometry import Outline
from workbench.core.keypoints import Keypoints
from workbench.core.masks import Masks
from workbench.core.rotated_boxes import RotatedBoxes
from workbench.figures.descriptions.box_marks import DifferenceMark
from workbench.figures.descriptions.palette import PIXEL_PART_COLOURS, SPILLED_COLOUR
from workbench.tasks.detection.outcomes import BoxOutcomes
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.text import counted, shortened

# A point is at its target from this similarity on (after Ronchi and Perona).
NEAR = 0.5
_POINTS_NAMED = 3


@dataclass(frozen=True, eq=False)
class PointErrors:
    """Each array is shaped (pairs, points), for pairs of a predicted and a true pose."""

    is_labelled: Bools
    distance: Floats  # in pixels
    similarity: Floats
    is_swapped: Bools  # it is far from its own place, and at that of its twin on the other side

    @classmethod
    def of(cls, predicted: Keypoints, own: Ints, truth: Keypoints, theirs: Ints) -> "PointErrors":
        points, targets, is_labelled = predicted.points[own], truth.points[theirs], truth.is_labelled[theirs]
        mirror = list(truth.skeleton.mirror)
        similarity = truth.point_similarity(points, targets, theirs)
        is_at_twin = (truth.point_similarity(points, targets[:, mirror], theirs) >= NEAR) & is_labelled[:, mirror]
        distance = np.linalg.norm(points - targets, axis=2)
        return cls(is_labelled, distance, similarity, is_labelled & (similarity < NEAR) & is_at_twin)


def shape_error(boxes: BoxOutcomes, detection: int, truth: int) -> str:
    """Returns a clause on how the two shapes differ, or "" if there is nothing to add to their overlap."""
    (predicted, own), (true, theirs) = boxes.shape_of(detection), boxes.shape_of(truth)
    if isinstance(predicted, RotatedBoxes) and isinstance(true, RotatedBoxes) and boxes.run.dataset.in_pixels:
        return f"the angle is off by {predicted.angle_error(own, true, theirs):.0f}°"
    if isinstance(predicted, Masks) and isinstance(true, Masks):
        shared = predicted.shared_pixels(own, true, theirs)
        missed, spilled = (1 - shared / max(area, 1) for area in (true.area[theirs], predicted.area[own]))
        return f"{missed:.0%} of the object is missed, and {spilled:.0%} of the mask spills over"
    if isinstance(predicted, Keypoints) and isinstance(true, Keypoints):
        errors, names = PointErrors.of(predicted, np.array([own]), true, np.array([theirs])), true.skeleton.names
        far = np.flatnonzero(errors.is_labelled[0] & (errors.similarity[0] < NEAR))
        if not len(far):
            return ""
        worst = far[np.argsort(errors.similarity[0, far], kind="stable")][:_POINTS_NAMED]
        words = (
            f"{len(far)} of {counted(int(errors.is_labelled.sum()), 'point')} {'is' if len(far) == 1 else 'are'} off"
        )
        words += (
            f" ({', '.join(shortened(names[point], 20) for point in worst)}{', …' if len(far) > len(worst) else ''})"
        )
        swapped = int(errors.is_swapped.sum())
        return f"{words}, {swapped} with left and right swapped" if swapped else words
    return ""


def pair_regions(boxes: BoxOutcomes, detection: int, truth: int) -> tuple[DifferenceMark, ...]:
    """Returns what shows the difference: a mask's three parts, or a line from each keypoint to its truth."""
    (predicted, own), (true, theirs) = boxes.shape_of(detection), boxes.shape_of(truth)
    if isinstance(predicted, Masks) and isinstance(true, Masks) and not boxes.operating.candidates.ignore[theirs]:
        parts = zip(PIXEL_PART_COLOURS.items(), predicted.pixel_parts(own, true, theirs), strict=True)
        return tuple(DifferenceMark(outline, colour, name) for (name, colour), outline in parts)
    if isinstance(predicted, Keypoints) and isinstance(true, Keypoints):
        joined = true.is_labelled[theirs] & predicted.points[own].any(axis=1)
        lines = np.stack([predicted.points[own, joined], true.points[theirs, joined]], axis=1)
        return (DifferenceMark(Outline(lines=list(lines)), SPILLED_COLOUR, "Point's error"),) if len(lines) else ()
    return ()
