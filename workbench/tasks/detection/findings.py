"""Findings on detectors."""

from collections.abc import Iterator

import numpy as np

from workbench.core.notes import Note
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import Outcome
from workbench.evaluation.study import Study
from workbench.tasks.detection.result import DetectionResult
from workbench.utils.arrays import Bools
from workbench.utils.numbers import format_rounded_down
from workbench.utils.text import counted, listed

_NOTABLE_GAIN = 0.02
_FEWEST_EMPTY_IMAGES = 2


def detection_findings(result: DetectionResult) -> Iterator[Note]:
    run = result.run
    if not run.predictions.has_scores or not len(run.predictions.detections):
        return
    kind, (_, gain) = max(result.classes.errors(None).items(), key=lambda error: error[1][1] or 0)
    if gain and gain >= _NOTABLE_GAIN:
        yield Note(
            "costliest-error",
            f"Over all classes and confidences, {Outcome(kind).title.lower()}s cost most: fixing them would add "
            f"{gain:.3f} to AP at {result.objects.overlap_words}.",
            20,
            "errors",
        )
    if (lowest := result.thresholding.saved_above) is not None:
        yield Note(
            "already-cut",
            f"No detection is under confidence {format_rounded_down(lowest)}, so they were cut before saving, "
            "which lowers AP. Save them down to 0.001.",
            50,
            "pr",
        )


def empty_image_findings(study: Study, result: Result) -> Iterator[Note]:
    """Yields a finding if a detector has nothing on images where another has detections: it may not have seen them."""
    if not isinstance(result, DetectionResult):
        return
    others = [
        peer
        for peer in study.peers(result)
        if isinstance(peer, DetectionResult) and peer.run is not result.run and result.pairing(peer)
    ]
    is_empty = ~_has_detections(result)
    by_peer = {peer.run.name: np.flatnonzero(is_empty & _has_detections(peer)) for peer in others}
    name = max(by_peer, key=lambda peer: len(by_peer[peer]), default=None)
    if name is not None and len(by_peer[name]) >= _FEWEST_EMPTY_IMAGES:
        images = by_peer[name]
        examples = listed((result.images.all.names[image] for image in images.tolist()), 3)
        message = (
            f"It has no detection at all on {counted(len(images), 'image')} where {name} has some: {examples}. "
            "Their objects count as missed. Check that it was run on them."
        )
        yield Note("images-without-detections", message, 65)


def _has_detections(result: DetectionResult) -> Bools:
    return np.bincount(result.run.predictions.detections.image, minlength=result.units) > 0
