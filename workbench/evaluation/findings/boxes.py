"""Findings on detectors."""

from collections.abc import Iterator

from workbench.data.notes import Note
from workbench.evaluation.detection.result import DetectionResult
from workbench.evaluation.result import Result
from workbench.evaluation.selection import Outcome
from workbench.metrics.registry import format_rounded_down

_NOTABLE_GAIN = 0.02
_HIGH_CUT = 0.2
_FEWEST_DETECTIONS = 20


def detection_findings(result: DetectionResult) -> Iterator[Note]:
    run = result.run
    if not run.has_scores or not len(run.detections):
        return
    kind, (count, gain) = max(result.errors(None).items(), key=lambda error: error[1][1] or 0)
    if gain and gain >= _NOTABLE_GAIN:
        yield Note(
            "costliest-error",
            f'The costliest error is "{Outcome(kind).words}" ({count:,} at this confidence): mending it would add '
            f"{gain:.3f} to AP at IoU {result.settings.iou:g}.",
            20,
            "errors",
        )
    if (lowest := _cut_at(result)) is not None:
        yield Note(
            "already-cut",
            f"No detection is under confidence {format_rounded_down(lowest)}, so they were cut before saving, "
            "which lowers AP. Save them down to 0.001.",
            50,
            "pr",
        )


def cut_warning(*results: Result) -> str:
    """Returns what a comparison must say if any of its detectors was saved above a high confidence, or else ""."""
    cuts = [
        f"{result.run.name} has no detection under confidence {format_rounded_down(lowest)}"
        for result in results
        if (lowest := _cut_at(result)) is not None
    ]
    if not cuts:
        return ""
    return f"{', and '.join(cuts)}. Such a cut lowers AP and AR, so their differences may not be the models' own."


def _cut_at(result: Result) -> float | None:
    """The lowest confidence, if it is so high that lower ones must have been dropped."""
    if not isinstance(result, DetectionResult) or not result.run.has_scores:
        return None
    scores = result.run.detections.score
    if len(scores) < _FEWEST_DETECTIONS:
        return None
    lowest = float(scores.min())
    return lowest if _HIGH_CUT <= lowest < 1 else None
