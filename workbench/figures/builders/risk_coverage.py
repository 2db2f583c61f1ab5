"""Accuracy against coverage: what a classifier gains by leaving its least confident rows to a person."""

import numpy as np

from workbench.evaluation.classifiers.abstaining import abstaining
from workbench.evaluation.classifiers.result import ClassifierResult
from workbench.evaluation.study import Study
from workbench.figures.builders.overlay import overlays
from workbench.figures.descriptions.chart import (
    UNIT_SPAN,
    Axis,
    Chart,
    Columns,
    Empty,
    Line,
    Readout,
    Setting,
    ThresholdLine,
    padded,
)
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.metrics.abstaining import confidence_for_coverage
from workbench.metrics.scores import SortedScores
from workbench.utils.arrays import Floats, ratio
from workbench.utils.numbers import format_amount, format_percent, format_rounded_down
from workbench.utils.text import joined

_SHOWN_FROM = 0.05  # of coverage; to its left a few rows make the accuracy swing


def risk_coverage_chart(result: ClassifierResult, view: View, study: Study) -> Chart | Empty:
    if (answers := result.items.answers) is None:
        return Empty("There are no scores, so no row is less confident than another. Add a column of scores.")
    lines = [
        Line(
            each.key("curve"),
            *_points(own, own.curve.threshold),
            each.ink,
            each.scored_label(each.name or "The model"),
            each.width,
        )
        for each in overlays(study, result)
        if (own := each.result.items.answers)
    ]
    aimed = abstaining(study, result)
    cut = confidence_for_coverage(answers, 1 - view.charts.abstain)
    if aimed and aimed.confidence is not None:
        cut = aimed.confidence
    (coverage,), (accuracy,) = _points(answers, np.array([cut]))
    lowest = min(float(each.y[each.x >= _SHOWN_FROM].min()) for each in lines)
    cuts, (xs, ys) = answers.curve.threshold, (lines[-1].x, lines[-1].y)

    def read(x: float, _: float) -> Readout:
        at = int(np.argmin(np.abs(xs - x)))
        return Readout(
            xs[at], ys[at], f"Coverage {xs[at]:.1%}\nAccuracy {ys[at]:.1%}\nConfidence {format_amount(cuts[at])}"
        )

    def table() -> Columns:
        return {"confidence": answers.distinct} | dict(
            zip(("coverage", "accuracy"), _points(answers, answers.distinct), strict=True)
        )

    def share_sent(x: float) -> float:
        return round(min(max(1 - x, 0), 1), 3)

    right, marks = format_percent(float(format_rounded_down(accuracy))), lines
    caption = (
        f"Send the least confident {format_percent(round(1 - coverage, 3))} to a person; the rest is {right} right"
    )
    if aimed:
        caption = joined(aimed.rule_words, caption if aimed.confidence is None else aimed.outcome_words)
        target = Line("target", np.array([0.0, 1]), np.full(2, aimed.target), Ink.MUTED, "Target", 1, dashed=True)
        lowest, marks = min(lowest, aimed.target), [target, *lines]
    return Chart(
        "Accuracy against coverage",
        Axis("Coverage (most confident rows first)", UNIT_SPAN),
        Axis("Accuracy", padded((min(lowest, 0.999), 1), 0.06)),
        tuple(marks),
        caption=caption,
        threshold=ThresholdLine(
            coverage, format_percent(round(coverage, 3)), True, share_sent, (coverage, accuracy), Setting.ABSTAINING
        ),
        read=read,
        table=table,
    )


def _points(answers: SortedScores, cuts: Floats) -> tuple[Floats, Floats]:
    """Returns the share of rows that are answered from each confidence up, and the accuracy of those answers."""
    wrong, right = answers.counts(cuts)
    return (wrong + right) / (answers.total_positives + answers.total_negatives), ratio(right, wrong + right)
