"""When two boxes are taken for one object while the files are being read."""

import numpy as np

from workbench.core.detection import Instances
from workbench.metrics.detection.overlaps import find_overlaps
from workbench.utils.arrays import Ints

MET = 0.5  # the IoU at which a detection is on an object

_FEWEST_REPEATS = 4


def repeats_boxes(boxes: Instances, group: Ints) -> bool:
    """Returns whether most boxes overlap a box of another group more than any of their own group."""
    with np.errstate(all="ignore"):
        overlaps = find_overlaps(boxes, boxes, crowd=np.zeros(len(boxes), dtype=bool))
    first, second = overlaps.detection, overlaps.truth
    is_twin = (first != second) & (boxes.label[first] == boxes.label[second]) & (overlaps.iou >= MET)
    within, across = np.zeros((2, len(boxes)))
    for best, is_kind in ((within, group[first] == group[second]), (across, group[first] != group[second])):
        np.fmax.at(best, first[is_twin & is_kind], overlaps.iou[is_twin & is_kind])
    return bool(np.count_nonzero(across > within) > max(len(boxes) / 2, _FEWEST_REPEATS - 1))
