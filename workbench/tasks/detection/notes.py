"""What must be said beside a detection run's numbers."""

from collections.abc import Container, Iterator

import numpy as np

from workbench.core.detection import DetectionRun, Instances
from workbench.core.geometry import Rectangles, Shape
from workbench.core.keypoints import Keypoints
from workbench.core.notes import Note
from workbench.core.remedies import OptionValue, Remedy, remedy
from workbench.evaluation.results.result import undefined
from workbench.evaluation.selection import BoxSelection, Outcome
from workbench.metrics.detection.error_types import ErrorType
from workbench.metrics.detection.overlaps import find_overlaps
from workbench.metrics.detection.protocol_scores import SIZE_KEYS
from workbench.metrics.detection.protocols import PROTOCOLS, Crowds
from workbench.metrics.registry import Values
from workbench.tasks.detection.outcomes import BoxOutcomes
from workbench.tasks.detection.stages import IouScores
from workbench.utils.arrays import Ints
from workbench.utils.text import counted, listed

_NEAR_ZERO = 0.03
_CROWD_NOTES = {
    Crowds.IGNORED: ("crowds-as-difficult", "The VOC protocol knows no crowds, so they count as difficult objects."),
    Crowds.REMOVED: ("crowds-removed", "Ultralytics removes crowds, so a detection on one is a false positive."),
    Crowds.ORDINARY: ("crowds-as-objects", "LVIS knows no crowds, so each must be found like any other object."),
}


def detection_notes(run: DetectionRun, scores: IouScores, values: Values, explained: Container[str]) -> Iterator[Note]:
    """Yields the notes on those metrics, without saying again why the `explained` ones are undefined."""
    candidates = scores.candidates
    if (ap := values["ap"]) is not None and ap < _NEAR_ZERO:
        cause, *remedies = _likely_cause(run, scores)
        yield Note("ap-near-zero", f"AP is near zero. {cause}", remedies=tuple(remedies))
    if capped := int(np.count_nonzero(candidates.over_limit & ~candidates.detections_left_out)):
        yield Note(
            "detections-capped",
            f"Only the top {candidates.protocol.max_detections:,} detections of an {candidates.protocol.limit_words} "
            f"count, which cuts {capped:,} of them.",
            remedies=(remedy(OptionValue("max_detections"), " raises the limit."),),
        )
    yield from _mostly_crowds(run)
    if candidates.protocol.drops_repeats:
        repeats = counted(int(run.dataset.truths.repeats.sum()), "object")
        yield Note("repeats-dropped", f"Ultralytics drops a label that repeats another, which leaves out {repeats}.")
    if candidates.protocol.crowds in _CROWD_NOTES and run.dataset.truths.crowd.any():
        yield Note(*_CROWD_NOTES[candidates.protocol.crowds])
    if (
        PROTOCOLS[candidates.protocol.name].pixel_offset
        and not run.dataset.in_pixels
        and run.dataset.shape is Shape.BOX
    ):
        yield Note("sizes-unknown", "The images' sizes are unknown, so VOC's extra pixel is not added to a side.")
    yield from _undefined_notes(run, scores, {key: value for key, value in values.items() if key not in explained})


def _mostly_crowds(run: DetectionRun) -> Iterator[Note]:
    crowd = run.dataset.truths.crowd
    # Regions to ignore, as KITTI and MOT have them, may well outnumber the objects.
    if 2 * crowd.sum() > len(crowd) and (crowd.all() or run.truth_source.format == "COCO"):
        message = (
            f"{crowd.sum():,} of the truth's {counted(len(crowd), 'object')} are marked as crowds, which are never "
            'scored. CVAT marks every brushed mask so: if they are single objects, set their "iscrowd" to 0.'
        )
        yield Note("mostly-crowds", message)


def _undefined_notes(run: DetectionRun, scores: IouScores, values: Values) -> Iterator[Note]:
    support = scores.candidates.support
    lacking = [key for key, value in values.items() if value is None and key != "threshold"]
    if values["threshold"] is None and run.predictions.has_scores:
        yield undefined(["threshold"], "each class has its own")
    if not run.predictions.has_scores:
        yield Note("no-scores", "The predictions have no scores, so there are counts and pictures but no AP or AR.")
    if not support.any() and lacking:
        yield undefined(lacking, f"the truth has no objects{' but crowds' if run.dataset.truths.crowd.any() else ''}")
    elif run.predictions.has_scores and not scores.candidates.protocol.has_size_bands:
        yield Note("undefined-metric", "AR, and AP by size, are n/a: they belong to the COCO protocol.")
    elif run.predictions.has_scores and lacking:
        kind = "of that size" if all(key in SIZE_KEYS for key in lacking) else "of that size or frequency"
        reason = f"the truth has no objects {kind}" if run.dataset.in_pixels else "the images' sizes are unknown"
        yield undefined(lacking, reason)
    if support.any() and (absent := np.flatnonzero(support == 0)).size:
        yield Note(
            "undefined-metric",
            f"The truth has no {listed((run.dataset.classes[index] for index in absent), 3)}. "
            "AP leaves such a class out; its false positives still count.",
        )
    if not values["tp"] and not values["fp"]:
        yield Note("undefined-metric", "No detection reaches the confidence, so precision is given as 0.")


def _likely_cause(run: DetectionRun, scores: IouScores) -> tuple[str, *tuple[Remedy, ...]]:
    """It is judged on the most confident detections, as many as there are objects."""
    detections = run.predictions.detections
    if not len(detections):
        return ("The predictions hold no boxes.",)
    covered, wanted = (np.count_nonzero(np.bincount(boxes.image)) for boxes in (detections, run.dataset.truths))
    kinds = scores.diagnosis.kind[: int(scores.candidates.support.sum())]
    share = np.bincount(kinds + 1, minlength=len(ErrorType) + 1) / len(kinds)
    box_format = OptionValue("box_format")
    if 4 * covered < wanted:
        return (f"Only {covered:,} of the {wanted:,} images with objects have detections: are these the same split?",)
    if run.predictions.skipped > len(detections):
        return ("Most detections are on images that the truth lacks: are these the same split?",)
    if 2 * run.dataset.truths.crowd.sum() > len(run.dataset.truths):
        return ("Most objects are marked as crowds.",)
    if isinstance(detections.geometry, Keypoints) and share[0] < 0.5 and share[1 + ErrorType.CLS] < 0.3:
        return (_why_poses_miss(detections.geometry, run),)
    if share[0] >= 0.5:
        return ("Most boxes are true positives, but they are few, or only just tight enough.",)
    if (wrong_class := share[1 + ErrorType.CLS]) >= 0.3:
        advice = remedy("Check ", OptionValue("class_ids"), " and ", OptionValue("names"), ".")
        return f"{wrong_class:.0%} of the top boxes fit an object of another class.", advice
    if (astray := share[1 + ErrorType.BKG]) >= 0.6:
        same = ", that both files use the same image size, and that their image ids mean the same images."
        return f"{astray:.0%} of the top boxes touch no object.", remedy("Check ", box_format, same)
    advice = remedy("Check ", box_format, ", the image size and the IoU threshold.")
    return "The top boxes overlap the objects, but loosely.", advice


def _why_poses_miss(poses: Keypoints, run: DetectionRun) -> str:
    boxes, truths = run.predictions.detections, run.dataset.truths
    detected = Instances(boxes.image, boxes.label, Rectangles(poses.bounds))
    objects = Instances(truths.image, truths.label, Rectangles(truths.geometry.bounds))
    overlaps = find_overlaps(detected, objects, np.zeros(len(truths), dtype=bool))
    is_found = 2 * len(np.unique(overlaps.truth[overlaps.iou >= 0.5])) > len(truths)
    corner, sides = poses.bounds[:, None, :2], poses.bounds[:, None, 2:]
    is_outside = (abs(poses.points - corner - sides / 2) > 0.6 * sides).any(axis=2) & poses.points.any(axis=2)
    if is_found and is_outside.mean() < 0.5:
        return "The boxes fit the objects, but the keypoints do not. Check that both sides list them in the same order."
    found = (
        "The boxes fit the objects, but most keypoints lie outside them" if is_found else "The keypoints lie far off"
    )
    return f"{found}. They may be on another scale, such as that of the network's input or of a crop."


def merge_notes(run: DetectionRun, boxes: BoxOutcomes, ids: Ints) -> Iterator[Note]:
    """Counts the duplicates that merging has made: those whose object was found under another of the old classes."""
    if run.original is None or set(run.original.dataset.classes) <= set(run.dataset.classes):
        return
    duplicates = boxes.selected(BoxSelection(frozenset({Outcome.DUPLICATE})))
    finders = boxes.operating.matching.finder[boxes.diagnosis.partners(duplicates)[0]]
    old_label, has_finder = run.original.predictions.detections.label, finders < len(run.predictions.detections)
    made = np.count_nonzero(old_label[ids[duplicates[has_finder]]] != old_label[ids[finders[has_finder]]])
    if not made:
        return
    yield Note(
        "merge-duplicates",
        f"Merging makes {counted(int(made), 'duplicate')} at this threshold, where one object has boxes of two of the "
        "merged classes. They count as false positives.",
    )
