"""The errors of a pose model, keypoint by keypoint."""

import math

import numpy as np

from workbench.core.keypoints import Keypoints
from workbench.evaluation.selection import TRUE_POSITIVES, BoxSelection, Outcome
from workbench.figures.descriptions.chart import Empty
from workbench.figures.descriptions.estimates import Estimate, Estimates
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.figures.wording import operating_words
from workbench.metrics.confusion import defined, share
from workbench.metrics.support import THIN
from workbench.tasks.detection.result import DetectionResult
from workbench.tasks.detection.shape_errors import NEAR, PointErrors
from workbench.utils.arrays import stable_order
from workbench.utils.text import counted


def keypoint_table(result: DetectionResult, view: View) -> Estimates | Empty:
    """It covers the true positives and the localization errors, each against its object."""
    predicted, truth = result.objects.candidates.detections.geometry, result.objects.candidates.truths.geometry
    if not (isinstance(predicted, Keypoints) and isinstance(truth, Keypoints)):
        return Empty("Only keypoints have this figure.")
    boxes = result.items.boxes
    numbers = boxes.selected(BoxSelection(TRUE_POSITIVES | {Outcome.LOCALIZATION}, result.classes.focus_class))
    objects = boxes.diagnosis.partners(numbers)[0]
    # An object counts once: with the pose that found it, or else with the most confident one that came near.
    order = stable_order(boxes.outcome(numbers) != Outcome.TRUE_POSITIVE)
    firsts = order[np.unique(objects[order], return_index=True)[1]]
    if not len(firsts):
        return Empty("No pose meets an object at this confidence.")
    errors, skeleton = PointErrors.of(predicted, numbers[firsts], truth, objects[firsts]), truth.skeleton
    labelled = errors.is_labelled.sum(axis=0)
    similarity = share((errors.similarity * errors.is_labelled).sum(axis=0), labelled)
    off = share((errors.is_labelled & (errors.similarity < NEAR)).sum(axis=0), labelled)
    has_twin = np.array(skeleton.mirror) != np.arange(len(labelled))
    swapped = np.where(has_twin, errors.is_swapped.sum(axis=0), np.nan)
    by_point = zip(errors.distance.T, errors.is_labelled.T, strict=True)
    median = np.array([np.median(distances[own]) if own.any() else np.nan for distances, own in by_point])

    def cell(value: float, text: str) -> tuple[str, float | None]:
        return ("n/a", None) if math.isnan(value) else (text, value)

    rows = tuple(
        Estimate(
            name,
            (
                cell(median[point], f"{median[point]:,.1f}"),
                cell(swapped[point], f"{swapped[point]:,.0f}"),
                cell(off[point], f"{off[point]:.0%}"),
            ),
            defined(off[point]),
            ink=Ink.BAD,
            is_faint=labelled[point] < THIN,
            meaning=f"Labelled in {counted(int(labelled[point]), 'pose')}. Its sigma is {skeleton.sigmas[point]:g}.",
        )
        for point, name in enumerate(skeleton.names)
    )
    return Estimates(
        "Errors by keypoint",
        f"{counted(len(firsts), 'pose')} · {operating_words(result)}",
        ("Keypoint", "Median px", "L/R swaps", "Off"),
        rows,
        "Share off",
        {
            "keypoint": list(skeleton.names),
            "labelled": labelled,
            "mean_similarity": similarity,
            "median_error": median,
            "share_off": off,
            "left_right_swaps": swapped,
        },
        as_bars=True,
        key=f"off: similarity under {NEAR}",
    )
