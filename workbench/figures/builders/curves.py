"""The ROC and the precision-recall curve."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from workbench.evaluation.class_result import in_class
from workbench.evaluation.results.result import Result, positive_choices
from workbench.evaluation.statistics.intervals import intervals
from workbench.evaluation.study import Study
from workbench.figures.builders.overlay import Overlay, overlays
from workbench.figures.builders.threshold import rates_caption, threshold_line, threshold_table
from workbench.figures.choices import Scale
from workbench.figures.descriptions.chart import UNIT_SPAN, Axis, Chart, Empty, Line, Readout, ThresholdLine
from workbench.figures.descriptions.log_axes import along, placed
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.metrics.class_scores import MACRO_GRID, mean_of_defined
from workbench.metrics.registry import METRICS
from workbench.metrics.scores import Curve, SortedScores
from workbench.utils.arrays import Floats
from workbench.utils.numbers import format_amount
from workbench.utils.progress import no_progress

_LOG_UNDER = 0.02  # positives for each negative
_ENDS = np.array([0.0, 1.0])
RECALL_AXIS = Axis("Recall", UNIT_SPAN)
_PRECISION = Axis("Precision", UNIT_SPAN)


def roc_chart(result: Result, view: View, study: Study) -> Chart | Empty:
    assert result.thresholding
    curve = threshold = table = None
    if binary_scores := result.thresholding.scored.binary_scores:
        ranked, curve = binary_scores.scores, binary_scores.scores.curve
        if ranked.roc_auc is None:
            return Empty(f'A ROC curve needs rows of both "{binary_scores.positive}" and "{binary_scores.negative}".')
        point = result.thresholding.scored.classes.operating_point
        here = ((point["fp"] or 0) / ranked.total_negatives, point["recall"] or 0)
        x = float(ranked.rates(result.thresholding.threshold).false_positive_rate[0])
        threshold = threshold_line(result, x, ranked.threshold_for_false_positive_rate, here)
        table = partial(threshold_table, result)
    elif result.classes and result.classes.micro:
        curve = result.classes.micro.curve
    if curve is None:
        return Empty(result.thresholding.why_no_scores("ROC curve"))
    across = _false_positive_axis(result, view)
    diagonal = along(across, 60).clip(max=1) if across.is_log else _ENDS
    chance = Line("chance", diagonal, diagonal, Ink.MUTED, "Chance", width=1, dashed=True)
    chart = Chart(
        _titled("ROC curve", result),
        across,
        Axis("Recall (sensitivity)" if positive_choices(result) else "Recall (true-positive rate)", UNIT_SPAN),
        (chance, *(line for each in overlays(study, result) for line in _lines(each, is_roc=True))),
        caption=rates_caption(result),
        threshold=threshold,
        read=partial(_nearest, curve, curve.false_positive_rate, curve.recall, across),
        can_be_log=binary_scores is not None,
        table=table,
    )
    return placed(chart)


def _false_positive_axis(result: Result, view: View) -> Axis:
    """Unless the view says which, it is a log axis where positives are so rare that only tiny rates are of use."""
    assert result.thresholding
    assert result.classes
    if binary_scores := result.thresholding.scored.binary_scores:
        ranked = binary_scores.scores
        is_rare = ranked.total_positives < _LOG_UNDER * ranked.total_negatives and result.classes.positive_choices
        if view.charts.scale is Scale.LOG if view.charts.scale else is_rare:
            return Axis.log("False-positive rate", min(1 / len(ranked.negatives), 0.1), 1)
    return Axis("False-positive rate", UNIT_SPAN)


def pr_chart(result: Result, view: View, study: Study) -> Chart | Empty:
    assert result.thresholding
    threshold = table = None
    if binary_scores := result.thresholding.scored.binary_scores:
        ranked, curve = binary_scores.scores, binary_scores.scores.curve
        if ranked.average_precision is None:
            return Empty(f'A PR curve needs rows that are truly "{binary_scores.positive}".')
        chance = ranked.total_positives / (ranked.total_positives + ranked.total_negatives)
        threshold, table = recall_line(result.scored, ranked), partial(threshold_table, result)
    elif result.classes and result.classes.micro:
        curve, chance = result.classes.micro.curve, 1 / len(result.classes.names)
    else:
        return Empty(result.thresholding.why_no_scores("PR curve"))
    level = Line(
        "chance",
        _ENDS,
        np.full(2, chance),
        Ink.MUTED,
        f"Chance {METRICS['precision'].format(chance)}",
        width=1,
        dashed=True,
    )
    return Chart(
        _titled("Precision and recall", result),
        RECALL_AXIS,
        _PRECISION,
        (level, *(line for each in overlays(study, result) for line in _lines(each, is_roc=False))),
        caption=rates_caption(result),
        threshold=threshold,
        read=curve_reader(curve, curve.recall, curve.precision),
        table=table,
    )


def _lines(overlay: Overlay[Result], *, is_roc: bool) -> Iterator[Line]:
    """A lone model shows its averages too. Among others it has one line: the class in view's, or the macro one."""
    result = overlay.result.scored
    assert result.thresholding
    area_name, binary_scores = "AUC" if is_roc else "AP", result.thresholding.binary_scores

    def points(curve: Curve) -> tuple[Floats, Floats]:
        return _roc_points(curve) if is_roc else pr_steps(curve.recall, curve.precision)

    areas = result.classes.areas if result.classes else None
    macro = areas and mean_of_defined(areas.roc_auc if is_roc else areas.average_precision)
    if areas and macro is not None and not (overlay.name and binary_scores):
        x, y = (np.r_[0, MACRO_GRID], np.r_[0, areas.macro_recall]) if is_roc else (MACRO_GRID, areas.macro_precision)
        ink, width = (overlay.ink, overlay.width) if overlay.name else (Ink.TEXT, 1.5)
        label = overlay.scored_label(overlay.label(f"Macro {area_name} {macro:.3f}"))
        keys = ("roc_auc_ovr", "roc_auc_macro") if is_roc else ("average_precision_macro",)
        yield Line(overlay.key("macro"), x, y, ink, label, width, interval=partial(_interval, overlay.result, keys))
    if result.classes and not overlay.name and (micro := result.classes.micro):
        label = f"Micro {area_name} {(micro.roc_auc if is_roc else micro.average_precision):.3f}"
        yield Line("micro", *points(micro.curve), Ink.NEUTRAL, label, 1.5, dashed=True)
    if (
        binary_scores
        and (area := binary_scores.scores.roc_auc if is_roc else binary_scores.scores.average_precision) is not None
    ):
        label = overlay.label(f"{area_name} {area:.3f}", binary_scores.curve_name or binary_scores.positive)
        line = points(binary_scores.scores.curve)
        yield Line(
            overlay.key("curve"),
            *line,
            overlay.ink,
            overlay.scored_label(label),
            overlay.width,
            filled=overlay.is_in_view,
            interval=partial(_interval_in_view, overlay.result, "roc_auc" if is_roc else "average_precision"),
        )


def _interval(result: Result | None, keys: Sequence[str]) -> str:
    """Returns the 95% interval of the first of those metrics that the result has, or "" if there is none."""
    key = next((key for key in keys if result and key in result.metrics), None)
    return METRICS[key].format_interval(intervals(result, no_progress).get(key)) if result and key else ""


def _interval_in_view(result: Result, key: str) -> str:
    has_focus = result.classes is not None and result.classes.focus is not None
    return _interval(in_class(result) if has_focus else result, [key])


def _titled(title: str, result: Result) -> str:
    assert result.classes
    focus = result.classes.focus
    return title if focus is None else f'{title} of "{result.classes.focus_choices[focus]}"'


def recall_line(result: Result, ranked: SortedScores) -> ThresholdLine:
    assert result.classes
    assert result.thresholding
    point = result.classes.operating_point
    here = (point["recall"] or 0, point["precision"] or 0)
    x = float(ranked.rates(result.thresholding.threshold).recall[0])
    return threshold_line(result, x, ranked.threshold_for_recall, here)


def _roc_points(curve: Curve) -> tuple[Floats, Floats]:
    return np.r_[0, curve.false_positive_rate], np.r_[0, curve.recall]


def pr_steps(recall: Floats, precision: Floats) -> tuple[Floats, Floats]:
    """Each precision holds over the recall that it gained, so the area under the steps is the AP."""
    gained = np.diff(recall, prepend=0) > 0
    before = np.r_[0, recall][:-1]
    keep = np.c_[gained, np.ones_like(gained)].ravel()
    return np.c_[before, recall].ravel()[keep], np.repeat(precision, 2)[keep]


def curve_reader(curve: Curve, xs: Floats, ys: Floats) -> Callable[[float, float], Readout]:
    return partial(_nearest, curve, xs, ys, RECALL_AXIS)


def _nearest(curve: Curve, xs: Floats, ys: Floats, across: Axis, x: float, y: float) -> Readout:
    at = int(np.argmin(np.hypot((across.place_of(xs) - across.place_of(x)) / np.ptp(across.span), ys - y)))
    lines = [
        f"Threshold {format_amount(curve.threshold[at])}",
        f"Precision {METRICS['precision'].format(curve.precision[at])}",
    ]
    lines.append(f"Recall {curve.recall[at]:.3f}")
    if xs is curve.false_positive_rate:
        lines.append(f"False-positive rate {METRICS['fpr'].format(xs[at])}")
    return Readout(float(xs[at]), float(ys[at]), "\n".join(lines))
