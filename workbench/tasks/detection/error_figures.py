"""The figures that say why a detector fails: by error type, by object size and by IoU."""

import numpy as np

from workbench.evaluation.selection import FALSE_NEGATIVES, FALSE_POSITIVES, TRUE_POSITIVES, BoxSelection, Outcome
from workbench.figures.bars import Bar, BarChart, BarGroup
from workbench.figures.chart import (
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
from workbench.figures.palette import Ink
from workbench.figures.view import View
from workbench.metrics.detection.error_types import ErrorType
from workbench.metrics.registry import METRICS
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
_SIZES = {"small": "Up to 32×32 pixels.", "medium": "32×32 to 96×96 pixels.", "large": "From 96×96 pixels up."}
_IOU_EDGES = np.arange(21) / 20
# The last bin holds an IoU of exactly 1 too.
_IOU_BOUNDS = np.r_[_IOU_EDGES[:-1], np.inf]


def errors_chart(result: DetectionResult, view: View) -> BarChart:
    focus = result.focus
    counts, gains = [], []
    for kind, (count, gain) in result.errors(focus).items():
        rule = BoxSelection(frozenset({Outcome(kind)}), result.focus_class)
        counts.append(Bar(count, f"{count:,}", rule))
        gains.append(Bar(gain or 0, "n/a" if gain is None else METRICS["ap"].format_change(round(gain, 5)), rule))
    groups = [BarGroup("Count", tuple(counts), Ink.NEUTRAL)]
    if result.run.predictions.has_scores:
        groups.append(BarGroup("AP gain if fixed", tuple(gains), Ink.GOOD))
    return BarChart(
        f"Errors of {result.focus_name}",
        f"{_caption(result)} · {result.protocol.name.upper()}",
        rows=tuple(Outcome(kind).words for kind in ErrorType),
        meanings=tuple(
            f"{meaning}\nThe count follows the confidence; the gain is over all confidences."
            for meaning in _MEANINGS.values()
        ),
        groups=tuple(groups),
        selected=view.selection,
    )


def size_chart(result: DetectionResult, view: View) -> BarChart | Empty:
    if not result.run.dataset.in_pixels:
        return Empty("The images' sizes are unknown, so objects have no size in pixels. Add the images.")
    recalls, misses = [], []
    for size in _SIZES:
        rules = [
            BoxSelection(outcomes, result.focus_class, size)
            for outcomes in (frozenset({Outcome.FOUND}), FALSE_NEGATIVES)
        ]
        found, missed = (len(result.boxes.selected(rule)) for rule in rules)
        recall = found / max(found + missed, 1)
        recalls.append(Bar(recall, f"{recall:.3f}" if found + missed else "n/a", rules[0]))
        misses.append(Bar(missed, f"{missed:,} of {found + missed:,}", rules[1]))
    return BarChart(
        f"Recall of {result.focus_name} by object size",
        _caption(result),
        rows=tuple(size.capitalize() for size in _SIZES),
        meanings=tuple(_SIZES.values()),
        groups=(
            BarGroup("Recall", tuple(recalls), Ink.NEUTRAL, 1),
            BarGroup("False negatives", tuple(misses), Ink.BAD),
        ),
        selected=view.selection,
    )


def iou_chart(result: DetectionResult, view: View) -> Chart | Empty:
    boxes, focus = result.boxes, result.focus_class
    tp, fp = (
        np.histogram(boxes.iou(boxes.selected(BoxSelection(outcomes, focus))), _IOU_BOUNDS)[0]
        for outcomes in (TRUE_POSITIVES, FALSE_POSITIVES)
    )
    if not (tp + fp).any():
        return Empty(f"No detection of {result.focus_name} reaches the confidence. Lower it to see their IoU.")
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
        return Readout((low + high) / 2, max(tp[index], fp[index]), f"IoU {low:g} to {high:g}\n{counts}")

    chosen = view.selection.iou if isinstance(view.selection, BoxSelection) else None
    return Chart(
        f"IoU of the detections of {result.focus_name}",
        Axis("IoU with an object of the same class", UNIT_SPAN),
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


def ap_iou_chart(result: DetectionResult, view: View) -> Chart | Empty:
    if not result.run.predictions.has_scores:
        return Empty(result.why_no_scores("curve"))
    if (here := result.ap_here) is None:
        return Empty(f"The truth has no objects of {result.focus_name}, so there is no AP.")
    sweep, name = result.ap_sweep, result.metric_name("ap")

    def read(x: float, _: float) -> Readout:
        at = int(np.argmin(np.abs(IOU_SWEEP - x)))
        return Readout(IOU_SWEEP[at], sweep[at], f"IoU {IOU_SWEEP[at]:.2f}\n{name} {sweep[at]:.3f}")

    return Chart(
        f"AP of {result.focus_name} by IoU threshold",
        Axis("IoU threshold", UNIT_SPAN),
        Axis(name, UNIT_SPAN),
        (Line("curve", IOU_SWEEP, sweep, Ink.RUN), Points("steps", IOU_SWEEP, sweep, Ink.RUN)),
        caption=f"{name} {here:.3f} at IoU {result.settings.iou:g}",
        threshold=_iou_line(result, (result.settings.iou, here)),
        read=read,
    )


def _iou_line(result: DetectionResult, point: tuple[float, float] | None = None) -> ThresholdLine:
    iou = result.settings.iou
    return ThresholdLine(iou, f"{iou:g}", True, _snapped_iou, point, Setting.IOU)


def _snapped_iou(x: float) -> float:
    return min(max(round(x, 2), 0.01), 1.0)


def _caption(result: DetectionResult) -> str:
    return f"{result.conditions} · {result.focus_name}"
