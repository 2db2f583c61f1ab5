"""The figures that say why a detector fails: by error type, by object size and by IoU."""

import numpy as np

from workbench.evaluation.selection import FALSE_NEGATIVES, FALSE_POSITIVES, TRUE_POSITIVES, BoxSelection, Outcome
from workbench.evaluation.study import Study
from workbench.figures.builders.overlay import MOST_OTHER_BARS, model_groups, model_ink, overlays
from workbench.figures.descriptions.bars import Bar, BarChart, BarGroup
from workbench.figures.descriptions.chart import (
    UNIT_SPAN,
    Axis,
    Chart,
    Empty,
    Histogram,
    Line,
    Points,
    Readout,
    Setting,
    ThresholdLine,
)
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.figures.wording import metric_name, operating_words
from workbench.metrics.detection.error_types import ErrorType
from workbench.metrics.registry import METRICS
from workbench.tasks.detection.findings import ap_name
from workbench.tasks.detection.result import DetectionResult
from workbench.tasks.detection.stages import IOU_SWEEP
from workbench.utils.text import counted

_MEANINGS = {
    ErrorType.CLS: "The box fits an object, but names another class.",
    ErrorType.LOC: "The class is right, but the box overlaps the object too little.",
    ErrorType.BOTH: "The box overlaps an object too little, and names another class.",
    ErrorType.DUPE: "A more confident box had already found the object.",
    ErrorType.BKG: "The box lies on no object.",
    ErrorType.MISS: "No box was made for the object, not even one with a low IoU or another class.",
}
SIZES = {"small": "Up to 32×32 pixels.", "medium": "32×32 to 96×96 pixels.", "large": "From 96×96 pixels up."}
_IOU_EDGES = np.arange(21) / 20
# The last bin holds an IoU of exactly 1 too.
_IOU_BOUNDS = np.r_[_IOU_EDGES[:-1], np.inf]


def errors_chart(result: DetectionResult, view: View, study: Study) -> BarChart:
    # With one class, no box can have another.
    kinds = [kind for kind in ErrorType if len(result.classes.names) > 1 or kind not in (ErrorType.CLS, ErrorType.BOTH)]

    def bars(own: DetectionResult) -> tuple[list[Bar], list[Bar]]:
        counts, gains = [], []
        errors = own.classes.errors(own.classes.focus)
        for kind in kinds:
            count, gain = errors[kind]
            rule = BoxSelection(frozenset({Outcome(kind)}), result.classes.focus_class)
            counts.append(Bar(count, f"{count:,}", rule))
            gains.append(Bar(gain or 0, "n/a" if gain is None else METRICS["ap"].format_change(round(gain, 3)), rule))
        return counts, gains

    headings = BarGroup("Count", (), Ink.NEUTRAL), BarGroup(f"{ap_name(result)} gain if fixed", (), Ink.GOOD)
    groups = model_groups(study, result, bars, headings)
    groups, of_gains = (
        (groups, " · gains over all confidences") if result.thresholding.binary_scores else (groups[:1], "")
    )
    return BarChart(
        f"Errors of {result.classes.focus_name}",
        f"{_shared_caption(study, result)} · {result.objects.protocol.short_title}{of_gains}",
        rows=tuple(Outcome(kind).words for kind in kinds),
        meanings=tuple(
            f"{_MEANINGS[kind]}\nThe count follows the confidence; the gain is over all confidences." for kind in kinds
        ),
        groups=tuple(groups),
        selected=view.selection,
    )


def size_chart(result: DetectionResult, view: View, study: Study) -> BarChart | Empty:
    if not result.run.dataset.in_pixels:
        return Empty("The images' sizes are unknown, so objects have no size in pixels. Add the images.")

    def bars(own: DetectionResult) -> tuple[list[Bar], list[Bar]]:
        recalls, misses = [], []
        for size in SIZES:
            rules = [
                BoxSelection(each, result.classes.focus_class, size)
                for each in (frozenset({Outcome.FOUND}), FALSE_NEGATIVES)
            ]
            found, missed = (len(own.items.boxes.selected(rule)) for rule in rules)
            recall = found / max(found + missed, 1)
            recalls.append(Bar(recall, f"{recall:.3f}" if found + missed else "n/a", rules[0]))
            misses.append(Bar(missed, f"{missed:,} of {found + missed:,}", rules[1]))
        return recalls, misses

    kinds = BarGroup("Recall", (), Ink.NEUTRAL, 1), BarGroup("False negatives", (), Ink.BAD)
    return BarChart(
        f"Recall of {result.classes.focus_name} by object size",
        _shared_caption(study, result),
        rows=tuple(size.capitalize() for size in SIZES),
        meanings=tuple(SIZES.values()),
        groups=model_groups(study, result, bars, kinds),
        selected=view.selection,
    )


def iou_chart(result: DetectionResult, view: View) -> Chart | Empty:
    boxes, focus = result.items.boxes, result.classes.focus_class
    tp, fp = (
        np.histogram(boxes.iou(boxes.selected(BoxSelection(outcomes, focus))), _IOU_BOUNDS)[0]
        for outcomes in (TRUE_POSITIVES, FALSE_POSITIVES)
    )
    if not (tp + fp).any():
        return Empty(f"No detection of {result.classes.focus_name} reaches the confidence. Lower it to see their IoU.")
    y = Axis("Detections", (0, float(np.maximum(tp, fp).max()) * 1.12))

    def bin_at(x: float) -> int:
        return int(np.clip(np.searchsorted(_IOU_EDGES, x, "right") - 1, 0, len(tp) - 1))

    def pick(x: float) -> BoxSelection:
        low, high = _IOU_BOUNDS[bin_at(x) :][:2].tolist()
        return BoxSelection(TRUE_POSITIVES | FALSE_POSITIVES, focus, iou=(low, high))

    def read(x: float, _: float) -> Readout:
        index = bin_at(x)
        low, high = _IOU_EDGES[index : index + 2]
        counts = f"{counted(tp[index], 'true positive')}\n{counted(fp[index], 'false positive')}"
        return Readout(
            (low + high) / 2,
            max(tp[index], fp[index]),
            f"{result.objects.similarity_name} {low:g} to {high:g}\n{counts}",
        )

    chosen = view.selection.iou if isinstance(view.selection, BoxSelection) else None
    return Chart(
        f"{result.objects.similarity_name} of the detections of {result.classes.focus_name}",
        Axis(f"{result.objects.similarity_name} with an object of the same class", UNIT_SPAN),
        y,
        (
            Histogram("fp", _IOU_EDGES, fp, Ink.BAD, "false positives", hollow=True),
            Histogram("tp", _IOU_EDGES, tp, Ink.GOOD, "true positives"),
        ),
        caption=_caption(result),
        threshold=_iou_line(result),
        region=(chosen[0], min(chosen[1], 1), *y.span) if chosen else None,
        read=read,
        pick=pick,
    )


def ap_iou_chart(result: DetectionResult, view: View, study: Study) -> Chart | Empty:
    if result.thresholding.binary_scores is None:
        return Empty(result.thresholding.why_no_scores("curve"))
    if (here := result.classes.ap_here) is None:
        return Empty(f"The truth has no objects of {result.classes.focus_name}, so there is no AP.")
    sweep, name = result.classes.ap_sweep, metric_name(result, "ap")
    runs = [
        each
        for each in overlays(study, result)
        if each.result.thresholding.binary_scores and each.result.classes.ap_here is not None
    ]
    lines = [
        Line(each.key("curve"), IOU_SWEEP, each.result.classes.ap_sweep, each.ink, each.name, each.width)
        for each in runs
    ]

    def read(x: float, _: float) -> Readout:
        at = int(np.argmin(np.abs(IOU_SWEEP - x)))
        return Readout(
            IOU_SWEEP[at], sweep[at], f"{result.objects.similarity_name} {IOU_SWEEP[at]:.2f}\n{name} {sweep[at]:.3f}"
        )

    return Chart(
        f"AP of {result.classes.focus_name} by {result.objects.similarity_name} threshold",
        Axis(metric_name(result, "iou"), UNIT_SPAN),
        Axis(name, UNIT_SPAN),
        (*lines, Points("steps", IOU_SWEEP, sweep, model_ink(study, result))),
        caption=f"{name} {here:.3f} at {result.objects.overlap_words}",
        threshold=_iou_line(result, (result.settings.iou, here)),
        read=read,
    )


def _iou_line(result: DetectionResult, point: tuple[float, float] | None = None) -> ThresholdLine:
    iou = result.settings.iou
    return ThresholdLine(iou, f"{iou:g}", True, _snapped_iou, point, Setting.IOU, result.objects.similarity_name)


def _snapped_iou(x: float) -> float:
    return min(max(round(x, 2), 0.01), 1.0)


def _caption(result: DetectionResult) -> str:
    return f"{operating_words(result)} · {result.classes.focus_name}"


def _shared_caption(study: Study, result: DetectionResult) -> str:
    """Returns a caption that holds for every model whose bars are drawn."""
    *others, _ = overlays(study, result)
    if not result.thresholding.has_scores or all(
        each.result.thresholding.threshold == result.thresholding.threshold for each in others[:MOST_OTHER_BARS]
    ):
        return _caption(result)
    return f"Each model at its own confidence · {result.objects.overlap_words} · {result.classes.focus_name}"
