"""Findings on detectors."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from workbench.core.notes import Note
from workbench.evaluation.findings.finding import SET_UP_WRONGLY, Finding
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import BoxSelection, Outcome
from workbench.evaluation.study import Study
from workbench.metrics.detection.error_types import ErrorType
from workbench.tasks.detection.result import DetectionResult
from workbench.tasks.detection.stages import class_or_mean
from workbench.utils.arrays import Bools
from workbench.utils.numbers import format_rounded_down
from workbench.utils.text import capitalised, counted, listed, plural, shortened, with_article

_NOTABLE_GAIN = 0.02
_FEWEST_EMPTY_IMAGES = 2
# Each type's title, and what follows its count if that is one or more.
_WORDS = {
    ErrorType.CLS: ("classes are mixed up", "{box} has the wrong class", "{boxes} have the wrong class"),
    ErrorType.LOC: (
        "{boxes} are placed loosely",
        "{box} overlaps its object too little",
        "{boxes} overlap their object too little",
    ),
    ErrorType.BOTH: ("{boxes} are loose and of the wrong class", "{box} has both faults", "{boxes} have both faults"),
    ErrorType.DUPE: (
        "objects are found twice",
        "{box} repeats a more confident one",
        "{boxes} repeat a more confident one",
    ),
    ErrorType.BKG: ("it finds objects that are not there", "{box} lies on no object", "{boxes} lie on no object"),
    ErrorType.MISS: ("objects are missed", "object is not found", "objects are not found"),
}


def detection_findings(result: DetectionResult) -> Iterator[Note]:
    run = result.run
    if not run.predictions.has_scores or not len(run.predictions.detections):
        return
    costly = [finding for finding, gain in _error_types(result) if gain >= _NOTABLE_GAIN]
    yield from (replace(finding, code="costliest-error") for finding in costly[:1])
    yield from costly[1:]
    if (lowest := result.thresholding.saved_above) is not None:
        yield Finding(
            "already-cut",
            title="The detections were cut before saving",
            message=f"None is under confidence {format_rounded_down(lowest)}, which lowers AP. "
            "Save them down to 0.001.",
            cost=SET_UP_WRONGLY,
            figure="pr",
        )


def main_box_errors(result: DetectionResult) -> list[Finding]:
    """Returns a finding on every type of error that occurs, however little it costs."""
    return [finding for finding, _ in _error_types(result)]


def _error_types(result: DetectionResult) -> list[tuple[Finding, float]]:
    """Returns each type of error that occurs with the AP that fixing it would gain, the costliest first."""
    errors, found = result.classes.errors(None), []
    total = sum(count for count, _ in errors.values())
    lacking = 1 - (class_or_mean(result.objects.iou_scores.class_ap, None) or 0)
    for kind, (count, gain) in errors.items():
        if not count and not gain:
            continue
        title, singular, several = (
            words.format(box=result.items.noun, boxes=plural(result.items.noun)) for words in _WORDS[kind]
        )
        sentences = [f"{counted(count, singular, several)}." if count else "They lie under the confidence in use."]
        if kind is ErrorType.CLS and count:
            sentences[0] = sentences[0].removesuffix(".") + _commonest_confusion(result)
        if gain:
            sentences.append(f"Fixing such errors would add {gain:.3f} to {ap_name(result)}.")
        finding = Finding(
            "costly-error",
            title=capitalised(title),
            message=" ".join(sentences),
            cost=count / total if gain is None else gain / (lacking or 1),
            selection=BoxSelection(frozenset({Outcome(kind)})),
        )
        found.append((finding, gain or 0))
    return sorted(found, key=lambda pair: -pair[0].cost)


def _commonest_confusion(result: DetectionResult) -> str:
    confusion = result.classes.confusion
    if not len((worst := confusion.confusions).count):
        return "."
    truth, predicted = (with_article(shortened(confusion.names[side[0]])) for side in (worst.truth, worst.predicted))
    return f", such as {truth} called {predicted}."


def ap_name(result: DetectionResult) -> str:
    """Returns the name of AP at the IoU threshold in use, which is what fixing errors is measured in."""
    is_ap50 = result.settings.iou == 0.5 and "ap50" in result.metrics
    return "AP50" if is_ap50 else f"AP at {result.objects.overlap_words}"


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
        yield Finding(
            "images-without-detections",
            title="It may not have been run on every image",
            message=f"It has no detection at all on {counted(len(images), 'image')} where {name} has some: {examples}. "
            "Their objects count as missed.",
            cost=SET_UP_WRONGLY,
        )


def _has_detections(result: DetectionResult) -> Bools:
    return np.bincount(result.run.predictions.detections.image, minlength=result.units) > 0
