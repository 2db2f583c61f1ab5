"""Both classes' scores, with precision, recall and F1 at every threshold."""

from collections.abc import Callable
from functools import partial

import numpy as np

from workbench.evaluation.results.class_data import BinaryScores
from workbench.evaluation.results.result import Result
from workbench.figures.builders.score_axis import ScoreAxis
from workbench.figures.descriptions.chart import (
    UNIT_SPAN,
    Axis,
    Chart,
    Columns,
    Empty,
    Histogram,
    Line,
    Readout,
    ThresholdLine,
    padded,
)
from workbench.figures.descriptions.log_axes import placed
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.metrics.registry import METRICS
from workbench.utils.arrays import Floats, ratio
from workbench.utils.numbers import format_amount, format_count

_BINS = 40
_RATE_POINTS = 401


def threshold_chart(result: Result, view: View) -> Chart | Empty:
    assert result.thresholding
    binary_scores = result.thresholding.binary_scores
    if binary_scores is None:
        return Empty(result.thresholding.why_no_scores("threshold to move"))
    if binary_scores.scores.is_empty:
        return Empty("There are no detections here, so no confidence to choose.")
    axis = ScoreAxis.of(binary_scores, view)
    rates = binary_scores.scores.rates(axis.spaced(_RATE_POINTS))
    # Above the highest score nothing is predicted, and precision has no value to draw.
    reached = rates.threshold <= binary_scores.scores.span[1]
    lines = (
        Line("precision", rates.threshold[reached], rates.precision[reached], Ink.GOLD, "Precision", 1.5),
        Line("recall", rates.threshold, rates.recall, Ink.MARKED, "Recall", 1.5, dashed=True),
        Line("f1", rates.threshold, rates.f1, Ink.TEXT, "F1", 2),
    )
    chart = Chart(
        "Scores and threshold",
        axis.axis,
        Axis("Rate (bars are scaled)", UNIT_SPAN),
        (*_histograms(binary_scores, axis.spaced(_BINS + 1), is_weighted=result.items.is_weighted), *lines),
        caption=" · ".join((rates_caption(result), flagged_words(result))),
        threshold=threshold_line(result, result.thresholding.threshold, axis.snapped),
        read=partial(_read, binary_scores, axis),
        can_be_log=binary_scores.scale.log_from > 0,
        table=partial(threshold_table, result),
    )
    return placed(chart)


def confidence_chart(binary_scores: BinaryScores, *, can_choose: bool, is_weighted: bool) -> Chart:
    return Chart(
        "Confidence of correct and wrong answers",
        Axis(binary_scores.score_name, padded(binary_scores.span, 0.02)),
        Axis("Share (of each group, scaled)", UNIT_SPAN),
        _histograms(binary_scores, np.linspace(*binary_scores.span, _BINS + 1), is_weighted=is_weighted),
        hint="Choose a class to move its threshold" if can_choose else "",
    )


def _histograms(binary_scores: BinaryScores, edges: Floats, *, is_weighted: bool) -> tuple[Histogram, Histogram]:
    """Each class as shares of itself, so that a rare one shows; both are scaled alike to fill the height."""
    counts, weighted = binary_scores.scores.histograms(edges), "weighted: " if is_weighted else ""
    shares = [ratio(side, side.sum()) for side in counts]
    tallest = max(side.max() for side in shares) / 0.9
    positive, negative = (
        f"{name} ({weighted}{format_count(side.sum())})"
        for name, side in zip((binary_scores.positive, binary_scores.negative), counts, strict=True)
    )
    return (
        Histogram("negatives", edges, shares[1] / tallest, Ink.NEUTRAL, negative, hollow=True),
        Histogram("positives", edges, shares[0] / tallest, Ink.GOOD, positive),
    )


def _read(binary_scores: BinaryScores, axis: ScoreAxis, x: float, y: float) -> Readout:
    threshold = axis.snapped(x)
    rates = binary_scores.scores.rates(threshold)
    text = f"Precision {rates.precision[0]:.3f}\nRecall {rates.recall[0]:.3f}\nF1 {rates.f1[0]:.3f}"
    return Readout(threshold, float(rates.f1[0]), f"Threshold {format_amount(threshold, 6)}\n{text}")


def threshold_line(
    result: Result,
    x: float,
    threshold_at: Callable[[float], float],
    point: tuple[float, float] | None = None,
) -> ThresholdLine:
    assert result.thresholding
    unset = "drag to set one for all" if result.settings.class_thresholds else "drag to set"
    label = result.thresholding.text if result.thresholding.applies else unset
    return ThresholdLine(x, label, result.thresholding.applies, threshold_at, point)


def rates_caption(result: Result) -> str:
    assert result.classes
    assert result.thresholding
    if result.thresholding.binary_scores is None:
        return ""
    point = result.classes.operating_point
    rates = " · ".join(
        f"{METRICS[key].name} {METRICS[key].format(point[key])}" for key in ("precision", "recall", "f1")
    )
    if result.thresholding.applies:
        return rates
    return f"{'By class' if result.settings.class_thresholds else 'As predicted'}: {rates}"


def flagged_words(result: Result) -> str:
    """Says how many alerts the operating point makes, and how many a day if the rows have dates."""
    assert result.classes
    flagged = result.metrics.get("flagged")
    if flagged is None:
        flagged = sum(result.classes.operating_point[key] or 0 for key in ("tp", "fp"))
    days = result.columns.days
    words = f"{format_count(flagged)} flagged" + (f", {format_count(flagged / days)} a day" if days else "")
    return f"{words} (weighted)" if result.items.is_weighted else words


def threshold_table(result: Result) -> Columns:
    """The counts and the rates at every score in the data."""
    assert result.thresholding
    assert result.thresholding.binary_scores is not None
    ranked = result.thresholding.binary_scores.scores
    rates = ranked.rates(ranked.distinct)
    tp, fp = ranked.counts(rates.threshold)
    table = {"threshold": rates.threshold, "tp": tp, "fp": fp, "fn": ranked.total_positives - tp}
    if result.thresholding.has_true_negatives:
        table |= {"tn": ranked.total_negatives - fp, "false_positive_rate": rates.false_positive_rate}
    return table | {"precision": rates.precision, "recall": rates.recall, "f1": rates.f1}
