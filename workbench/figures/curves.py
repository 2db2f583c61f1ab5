"""The ROC and the precision-recall curve."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from workbench.data.arrays import Floats
from workbench.evaluation.detection.result import DetectionResult
from workbench.evaluation.multiclass import MulticlassResult
from workbench.evaluation.multilabel import MultilabelResult
from workbench.evaluation.result import ClassResult
from workbench.evaluation.study import Study
from workbench.figures.box_errors import NO_SCORES
from workbench.figures.chart import UNIT_SPAN, Axis, Chart, Empty, Line, Readout, ThresholdLine
from workbench.figures.overlay import Overlay, overlays
from workbench.figures.palette import Ink
from workbench.figures.threshold import rates_caption, threshold_line, threshold_table
from workbench.figures.view import View
from workbench.metrics.class_scores import MACRO_GRID, mean_of_defined
from workbench.metrics.detection.average_precision import RECALL_GRID
from workbench.metrics.scores import Curve, SortedScores, envelope

_ENDS = np.array([0.0, 1.0])
_RECALL = Axis("Recall", UNIT_SPAN)
_PRECISION = Axis("Precision", UNIT_SPAN)


def roc_chart(result: ClassResult, view: View, study: Study) -> Chart | Empty:
    curve = threshold = table = None
    if contrast := result.contrast:
        ranked, curve = contrast.scores, contrast.scores.curve
        if ranked.roc_auc is None:
            return Empty(f'A ROC curve needs rows of both "{contrast.positive}" and "{contrast.negative}".')
        point = result.operating_point
        here = ((point["fp"] or 0) / ranked.total_negatives, point["recall"] or 0)
        x = float(ranked.rates(result.line).false_positive_rate[0])
        threshold = threshold_line(result, x, ranked.threshold_for_false_positive_rate, here)
        table = partial(threshold_table, result)
    elif isinstance(result, MulticlassResult) and result.micro:
        curve = result.micro.curve
    if curve is None:
        return no_scores(result, "ROC curve")
    chance = Line("chance", _ENDS, _ENDS, Ink.MUTED, "Chance", width=1, dashed=True)
    return Chart(
        _titled("ROC curve", result),
        Axis("False-positive rate", UNIT_SPAN),
        Axis("Recall (true-positive rate)", UNIT_SPAN),
        (chance, *(line for each in overlays(study, result) for line in _lines(each, is_roc=True))),
        caption=rates_caption(result),
        threshold=threshold,
        read=_reader(curve, curve.false_positive_rate, curve.recall),
        table=table,
    )


def pr_chart(result: ClassResult, view: View, study: Study) -> Chart | Empty:
    threshold = table = None
    if contrast := result.contrast:
        ranked, curve = contrast.scores, contrast.scores.curve
        if ranked.average_precision is None:
            return Empty(f'A PR curve needs rows that are truly "{contrast.positive}".')
        chance = ranked.total_positives / (ranked.total_positives + ranked.total_negatives)
        threshold, table = _recall_line(result, ranked), partial(threshold_table, result)
    elif isinstance(result, MulticlassResult) and result.micro:
        curve, chance = result.micro.curve, 1 / len(result.run.classes)
    else:
        return no_scores(result, "PR curve")
    level = Line("chance", _ENDS, np.full(2, chance), Ink.MUTED, f"Chance {chance:.3f}", width=1, dashed=True)
    return Chart(
        _titled("Precision and recall", result),
        _RECALL,
        _PRECISION,
        (level, *(line for each in overlays(study, result) for line in _lines(each, is_roc=False))),
        caption=rates_caption(result),
        threshold=threshold,
        read=_reader(curve, curve.recall, curve.precision),
        table=table,
    )


def _lines(overlay: Overlay[ClassResult], *, is_roc: bool) -> Iterator[Line]:
    """A lone model shows its averages too. Among others it has one line: the class in view's, or the macro one."""
    result, area_name, contrast = overlay.result, "AUC" if is_roc else "AP", overlay.result.contrast

    def points(curve: Curve) -> tuple[Floats, Floats]:
        return _roc_points(curve) if is_roc else _steps(curve.recall, curve.precision)

    areas = result.areas if isinstance(result, MulticlassResult | MultilabelResult) else None
    macro = areas and mean_of_defined(areas.roc_auc if is_roc else areas.average_precision)
    if areas and macro is not None and not (overlay.name and contrast):
        x, y = (np.r_[0, MACRO_GRID], np.r_[0, areas.macro_recall]) if is_roc else (MACRO_GRID, areas.macro_precision)
        ink, width = (overlay.ink, overlay.width) if overlay.name else (Ink.THIRD, 1.5)
        yield Line(overlay.key("macro"), x, y, ink, overlay.label(f"Macro {area_name} {macro:.3f}"), width)
    if isinstance(result, MulticlassResult) and not overlay.name and (micro := result.micro):
        label = f"Micro {area_name} {(micro.roc_auc if is_roc else micro.average_precision):.3f}"
        yield Line("micro", *points(micro.curve), Ink.FOURTH, label, 1.5, dashed=True)
    if contrast and (area := contrast.scores.roc_auc if is_roc else contrast.scores.average_precision) is not None:
        is_pooled = isinstance(result, MultilabelResult) and result.settings.focus is None
        label = overlay.label(f"{area_name} {area:.3f}", "All labels" if is_pooled else contrast.positive)
        line = points(contrast.scores.curve)
        yield Line(overlay.key("curve"), *line, overlay.ink, label, overlay.width, filled=overlay.is_in_view)


def _titled(title: str, result: ClassResult) -> str:
    focus = result.settings.focus
    return title if focus is None else f'{title} of "{result.focus_choices[focus]}"'


def detection_pr_chart(result: DetectionResult, view: View, study: Study) -> Chart | Empty:
    if result.contrast is None:
        return NO_SCORES
    ranked, name, iou = result.contrast.scores, result.focus_name, result.settings.iou
    if not ranked.total_positives:
        return Empty(f"The truth has no objects of {name}, so recall is undefined.")
    if ranked.is_empty:
        return Empty(f"There are no detections of {name}, so there is no curve.")
    curve, runs = ranked.curve, overlays(study, result)
    marks = list(map(_envelope, (each for each in runs if each.result.contrast and each.result.ap_here is not None)))
    if len(runs) == 1:
        marks.append(Line("raw", curve.recall, curve.precision, Ink.CONTRAST, "Raw", width=1))
        if result.settings.focus is None:
            mean = np.nanmean(result.class_precision, axis=0)
            label = f"Class mean: {_ap_words(result, result.ap_here)}"
            marks.append(Line("mean", RECALL_GRID, mean, Ink.THIRD, label, 1.5, dashed=True))
    return Chart(
        f"Precision and recall of {name} at IoU {iou:g}",
        _RECALL,
        Axis(f"Precision at IoU {iou:g}", UNIT_SPAN),
        tuple(marks),
        caption=rates_caption(result),
        threshold=_recall_line(result, ranked),
        read=_reader(curve, curve.recall, curve.precision),
        table=partial(threshold_table, result),
    )


def _envelope(overlay: Overlay[DetectionResult]) -> Line:
    result = overlay.result
    assert result.contrast is not None
    curve = result.contrast.scores.curve
    if result.settings.focus is not None:
        label = overlay.label(_ap_words(result, result.ap_here), "Envelope")
    elif overlay.name:
        label = overlay.label(f"pooled {_ap_words(result, result.pooled_ap)}")
    else:
        label = "Pooled envelope"
    outline = _steps(curve.recall, envelope(curve.precision))
    return Line(overlay.key("envelope"), *outline, overlay.ink, label, overlay.width, filled=overlay.is_in_view)


def _ap_words(result: DetectionResult, ap: float | None) -> str:
    return f"AP@{result.settings.iou:g} {ap:.3f} ({result.qualifier('ap')})"


def no_scores(result: ClassResult, figure: str) -> Empty:
    if isinstance(result, DetectionResult):
        return NO_SCORES
    if isinstance(result, MulticlassResult) and result.areas:
        return Empty(f"The {figure} is of one class against the rest. Choose a class.")
    wanted = "a probability column for each class" if result.focus_choices else "a column of scores"
    return Empty(f"No scores in this file, so no {figure}. Add {wanted}.")


def _recall_line(result: ClassResult, ranked: SortedScores) -> ThresholdLine:
    point = result.operating_point
    here = (point["recall"] or 0, point["precision"] or 0)
    x = float(ranked.rates(result.line).recall[0])
    return threshold_line(result, x, ranked.threshold_for_recall, here)


def _roc_points(curve: Curve) -> tuple[Floats, Floats]:
    return np.r_[0, curve.false_positive_rate], np.r_[0, curve.recall]


def _steps(recall: Floats, precision: Floats) -> tuple[Floats, Floats]:
    """Each precision holds over the recall that it gained, so the area under the steps is the AP."""
    gained = np.diff(recall, prepend=0) > 0
    before = np.r_[0, recall][:-1]
    keep = np.c_[gained, np.ones_like(gained)].ravel()
    return np.c_[before, recall].ravel()[keep], np.repeat(precision, 2)[keep]


def _reader(curve: Curve, xs: Floats, ys: Floats) -> Callable[[float, float], Readout]:
    return partial(_nearest, curve, xs, ys)


def _nearest(curve: Curve, xs: Floats, ys: Floats, x: float, y: float) -> Readout:
    at = int(np.argmin(np.hypot(xs - x, ys - y)))
    lines = [f"Threshold {curve.threshold[at]:.4g}", f"Precision {curve.precision[at]:.3f}"]
    lines.append(f"Recall {curve.recall[at]:.3f}")
    if xs is curve.false_positive_rate:
        lines.append(f"False-positive rate {xs[at]:.3f}")
    return Readout(float(xs[at]), float(ys[at]), "\n".join(lines))
