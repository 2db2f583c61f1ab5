"""A detector's precision-recall curve."""

from functools import partial

import numpy as np

from workbench.evaluation.study import Study
from workbench.figures.builders.curves import RECALL_AXIS, curve_reader, pr_steps, recall_line
from workbench.figures.builders.overlay import Overlay, overlays
from workbench.figures.builders.threshold import rates_caption, threshold_table
from workbench.figures.descriptions.chart import UNIT_SPAN, Axis, Chart, Empty, Line
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.metrics.detection.average_precision import RECALL_GRID
from workbench.metrics.scores import envelope
from workbench.tasks.detection.result import DetectionResult


def detection_pr_chart(result: DetectionResult, view: View, study: Study) -> Chart | Empty:
    if result.thresholding.binary_scores is None:
        return Empty(result.thresholding.why_no_scores("curve"))
    ranked, name = result.thresholding.binary_scores.scores, result.classes.focus_name
    if not ranked.total_positives:
        return Empty(f"The truth has no objects of {name}, so recall is undefined.")
    if ranked.is_empty:
        return Empty(f"There are no detections of {name}, so there is no curve.")
    curve, runs = ranked.curve, overlays(study, result)
    marks = list(
        map(
            _envelope,
            (
                each
                for each in runs
                if each.result.thresholding.binary_scores and each.result.classes.ap_here is not None
            ),
        )
    )
    if len(runs) == 1:
        marks.append(Line("raw", curve.recall, curve.precision, Ink.MUTED, "Raw", width=1))
        if result.classes.focus is None:
            mean = np.nanmean(result.classes.precision, axis=0)
            label = f"Class mean: {_ap_words(result, result.classes.ap_here)}"
            marks.append(Line("mean", RECALL_GRID, mean, Ink.TEXT, label, 1.5, dashed=True))
    return Chart(
        f"Precision and recall of {name} at {result.objects.overlap_words}",
        RECALL_AXIS,
        Axis(f"Precision at {result.objects.overlap_words}", UNIT_SPAN),
        tuple(marks),
        caption=rates_caption(result),
        threshold=recall_line(result, ranked),
        read=curve_reader(curve, curve.recall, curve.precision),
        table=partial(threshold_table, result),
    )


def _envelope(overlay: Overlay[DetectionResult]) -> Line:
    result = overlay.result
    assert result.thresholding.binary_scores is not None
    curve = result.thresholding.binary_scores.scores.curve
    if result.classes.focus is not None:
        label = overlay.label(_ap_words(result, result.classes.ap_here), "Envelope")
    else:
        # The area under a pooled curve is not the AP, and beside it would read as a contradiction.
        label = overlay.name or "Pooled envelope"
    outline = pr_steps(curve.recall, envelope(curve.precision))
    return Line(overlay.key("envelope"), *outline, overlay.ink, label, overlay.width, filled=overlay.is_in_view)


def _ap_words(result: DetectionResult, ap: float | None) -> str:
    return f"AP@{result.settings.iou:g} {ap:.3f} ({result.objects.protocol.short_title})"
