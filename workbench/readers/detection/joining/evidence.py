"""How well a reading of the predictions meets the truth, on a sample and whatever the classes."""

from itertools import product

import numpy as np

from workbench.core.box_fields import BoxFormat
from workbench.core.detection import DetectionRun, Instances
from workbench.core.geometry import Rectangles
from workbench.metrics.detection.overlaps import Overlaps, find_overlaps
from workbench.readers.detection.joining.pairing import Pairing, PlacedBoxes
from workbench.readers.detection.meeting import MET
from workbench.utils.arrays import Bools, Floats, Ints

_SAMPLED_DETECTIONS = 50_000


def _overlaps(pairing: Pairing, truth: PlacedBoxes, predictions: PlacedBoxes) -> Overlaps:
    truth_rows, predicted_rows = pairing.sample
    truths, detections = (
        Instances(boxes.image[rows], boxes.file.label[rows], Rectangles(boxes.xywh(rows)))
        for boxes, rows in ((truth, truth_rows), (predictions, predicted_rows))
    )
    with np.errstate(all="ignore"):
        return find_overlaps(detections, truths, crowd=np.zeros(len(truths), dtype=bool))


def best_ious(pairing: Pairing, truth: PlacedBoxes, predictions: PlacedBoxes) -> Floats:
    """For each sampled object, its highest IoU with a detection."""
    overlaps = _overlaps(pairing, truth, predictions)
    best = np.zeros(len(pairing.sample[0]))
    np.fmax.at(best, overlaps.truth, overlaps.iou)
    return best


def most_objects_met(pairing: Pairing) -> int:
    """Returns how many sampled objects have a detection on them, under the layouts that are best of those possible."""

    def readings(boxes: PlacedBoxes, *, is_truth: bool) -> list[PlacedBoxes]:
        is_known = boxes.file.layout_is_certain or (is_truth and boxes.file.layout is not None)
        return [boxes] if is_known else [boxes.read_as(layout) for layout in BoxFormat]

    sides = product(readings(pairing.truth, is_truth=True), readings(pairing.predictions, is_truth=False))
    return max(int((best_ious(pairing, truth, predictions) >= MET).sum()) for truth, predictions in sides)


def detected_truths(run: DetectionRun) -> Bools:
    """For each object, whether a detection of its class is on it. Of a large run, a spread of the images is judged."""
    step = len(run.predictions.detections) // _SAMPLED_DETECTIONS + 1
    detections = run.predictions.detections.take(np.flatnonzero(run.predictions.detections.image % step == 0))
    with np.errstate(all="ignore"):
        overlaps = find_overlaps(detections, run.dataset.truths, run.dataset.truths.crowd)
    is_match = (overlaps.iou >= MET) & (
        detections.label[overlaps.detection] == run.dataset.truths.label[overlaps.truth]
    )
    is_detected = np.zeros(len(run.dataset.truths), dtype=bool)
    is_detected[overlaps.truth[is_match]] = True
    return is_detected


def most_that_can_meet(pairing: Pairing) -> int:
    return min(map(len, pairing.sample))


def labels_that_meet(pairing: Pairing) -> tuple[Ints, Ints]:
    """Of each sampled object that is met: its class, and that of the most confident detection on it."""
    truth_rows, predicted_rows = pairing.sample
    predictions = pairing.predictions.file
    overlaps = _overlaps(pairing, pairing.truth, pairing.predictions)
    overlaps = overlaps.where(overlaps.iou >= MET)
    rows = predicted_rows[overlaps.detection]
    order = np.lexsort((-overlaps.iou, np.zeros(len(rows)) if predictions.score is None else -predictions.score[rows]))
    objects, first = np.unique(overlaps.truth[order], return_index=True)
    return pairing.truth.file.label[truth_rows[objects]], predictions.label[rows[order][first]]
