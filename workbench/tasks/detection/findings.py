"""Findings on detectors."""

from collections.abc import Iterator

from workbench.core.notes import Note
from workbench.evaluation.selection import Outcome
from workbench.tasks.detection.result import DetectionResult
from workbench.utils.numbers import format_rounded_down

_NOTABLE_GAIN = 0.02


def detection_findings(result: DetectionResult) -> Iterator[Note]:
    run = result.run
    if not run.predictions.has_scores or not len(run.predictions.detections):
        return
    kind, (_, gain) = max(result.errors(None).items(), key=lambda error: error[1][1] or 0)
    if gain and gain >= _NOTABLE_GAIN:
        yield Note(
            "costliest-error",
            f"Over all classes and confidences, {Outcome(kind).title.lower()}s cost most: fixing them would add "
            f"{gain:.3f} to AP at {result.overlap_words}.",
            20,
            "errors",
        )
    if (lowest := result.saved_above) is not None:
        yield Note(
            "already-cut",
            f"No detection is under confidence {format_rounded_down(lowest)}, so they were cut before saving, "
            "which lowers AP. Save them down to 0.001.",
            50,
            "pr",
        )
