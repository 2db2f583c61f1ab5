"""How well a reading of the predictions meets the truth, on a sample and whatever the classes."""

import numpy as np

from workbench.core.detection import DetectionRun, Instances
from workbench.core.geometry import Rectangles
from workbench.metrics.detection.overlaps import Overlaps, find_overlaps
from workbench.readers.detection.pairing import Half, Pairing
from workbench.utils.arrays import Bools, Floats, Ints

MET = 0.5  # the IoU at which a detection is on an object
_SAMPLED_DETECTIONS = 50_000
_FEWEST_REPEATS = 4


def _overlaps(pairing: Pairing, truth: Half, found: Half) -> Overlaps:
    truth_rows, found_rows = pairing.sample
    truths, detections = (
        Instances(half.image[rows], half.file.label[rows], Rectangles(half.xywh(rows)))
        for half, rows in ((truth, truth_rows), (found, found_rows))
    )
    with np.errstate(all="ignore"):
        return find_overlaps(detections, truths, crowd=np.zeros(len(truths), dtype=bool))


def best_ious(pairing: Pairing, truth: Half, found: Half) -> Floats:
    """For each sampled object, its highest IoU with a detection."""
    overlaps = _overlaps(pairing, truth, found)
    best = np.zeros(len(pairing.sample[0]))
    np.fmax.at(best, overlaps.truth, overlaps.iou)
    return best


def objects_found(run: DetectionRun) -> Bools:
    """For each object, whether a detection of its class is on it. Of a large run, a spread of the images is judged."""
    step = len(run.predictions.detections) // _SAMPLED_DETECTIONS + 1
    detections = run.predictions.detections.take(np.flatnonzero(run.predictions.detections.image % step == 0))
    with np.errstate(all="ignore"):
        overlaps = find_overlaps(detections, run.dataset.truths, run.dataset.truths.crowd)
    is_hit = (overlaps.iou >= MET) & (detections.label[overlaps.detection] == run.dataset.truths.label[overlaps.truth])
    found = np.zeros(len(run.dataset.truths), dtype=bool)
    found[overlaps.truth[is_hit]] = True
    return found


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


def most_that_can_meet(pairing: Pairing) -> int:
    return min(map(len, pairing.sample))


def labels_that_meet(pairing: Pairing) -> tuple[Ints, Ints]:
    """Of each sampled object that is met: its class, and that of the most confident detection on it."""
    truth_rows, found_rows = pairing.sample
    found = pairing.found.file
    overlaps = _overlaps(pairing, pairing.truth, pairing.found)
    overlaps = overlaps.where(overlaps.iou >= MET)
    rows = found_rows[overlaps.detection]
    order = np.lexsort((-overlaps.iou, np.zeros(len(rows)) if found.score is None else -found.score[rows]))
    objects, first = np.unique(overlaps.truth[order], return_index=True)
    return pairing.truth.file.label[truth_rows[objects]], found.label[rows[order][first]]
