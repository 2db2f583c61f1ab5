"""Which errors are easy to see."""

import numpy as np

from workbench.evaluation.selection import Outcome
from workbench.tasks.detection.outcomes import BoxOutcomes
from workbench.utils.arrays import Floats, Ints, ratio

_CLEAR_SHARE = 0.01  # of its image; a box that covers less is hard to judge


def clear_errors_first(boxes: BoxOutcomes, numbers: Ints) -> Floats:
    """Returns a key to sort by: errors that are easy to see lead. Detections go by confidence, and objects by size."""
    if boxes.run.is_labels_alone:
        return boxes.image(numbers).astype(float)
    image_area = boxes.run.dataset.images.sizes.prod(axis=1)[boxes.image(numbers)]
    share = ratio(boxes.area(numbers), image_area).clip(0, 1)
    is_clear = (share >= _CLEAR_SHARE) | (image_area == 0)
    # Detections come first, by rank, so a stable sort keeps them in order of confidence.
    within = np.where(numbers < len(boxes.run.predictions.detections), 0, 1.9 - share)
    # An object whose detection is wrong shows that error a second time.
    within += boxes.outcome(numbers) == Outcome.FALSE_NEGATIVE
    return np.where(boxes.is_error(numbers), np.where(is_clear, 0, 3), 6) + within
