"""The gain and the lift of acting on the top scores."""

import numpy as np

from workbench.evaluation.results.result import Result, slider_scores
from workbench.evaluation.study import Study
from workbench.figures.builders.overlay import overlays
from workbench.figures.builders.threshold import threshold_line, threshold_table
from workbench.figures.descriptions.chart import UNIT_SPAN, Axis, Chart, Columns, Empty, Line, Readout
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.metrics.scores import SortedScores
from workbench.utils.arrays import Floats
from workbench.utils.numbers import format_amount


def gain_chart(result: Result, view: View, study: Study) -> Chart | Empty:
    return _top_scores_chart(result, study, is_lift=False)


def lift_chart(result: Result, view: View, study: Study) -> Chart | Empty:
    return _top_scores_chart(result, study, is_lift=True)


def _top_scores_chart(result: Result, study: Study, *, is_lift: bool) -> Chart | Empty:
    assert result.thresholding
    name = "Lift" if is_lift else "Gain"
    if (binary_scores := result.thresholding.scored.binary_scores) is None:
        return Empty(result.thresholding.why_no_scores(f"{name.lower()} curve"))
    ranked = binary_scores.scores
    if not ranked.total_positives:
        return Empty(f'A {name.lower()} curve needs rows that are truly "{binary_scores.positive}".')

    def points(scores: SortedScores, cuts: Floats) -> tuple[Floats, Floats]:
        tp, fp = scores.counts(cuts)
        flagged, found = (tp + fp) / (scores.total_positives + scores.total_negatives), tp / scores.total_positives
        return flagged, found / np.maximum(flagged, 1e-300) if is_lift else found

    marks = []
    for each in overlays(study, result):
        if (own := slider_scores(each.result.scored)) and own.scores.total_positives:
            x, y = points(own.scores, own.scores.curve.threshold)
            start = y[0] if is_lift else 0
            label = each.scored_label(each.name or "The model")
            marks.append(Line(each.key("curve"), np.r_[0, x], np.r_[start, y], each.ink, label, each.width))
    chance = Line("chance", np.array([0.0, 1]), np.array([float(is_lift), 1]), Ink.MUTED, "Chance", 1, dashed=True)
    cuts = ranked.curve.threshold
    xs, ys = points(ranked, cuts)
    (flagged,), (height,) = points(ranked, np.array([result.thresholding.threshold]))

    def nearest(x: float) -> int:
        return int(np.argmin(np.abs(xs - x)))

    def words(x: float, y: float) -> str:
        return f"The top {x:.1%} " + (
            f"hold {y:.2f}× their share of positives" if is_lift else f"hold {y:.1%} of the positives"
        )

    def read(x: float, _: float) -> Readout:
        at = nearest(x)
        return Readout(xs[at], ys[at], f"Threshold {format_amount(cuts[at])}\n{words(xs[at], ys[at])}")

    def table() -> Columns:
        columns = threshold_table(result.scored)
        return columns | dict(zip(("share_flagged", name.lower()), points(ranked, columns["threshold"]), strict=True))

    return Chart(
        f'{name} for "{binary_scores.positive}"',
        Axis("Share of rows, top scores first", UNIT_SPAN),
        Axis("Lift", (0, 1.06 * max(float(m.y.max()) for m in marks)))
        if is_lift
        else Axis("Positives found", UNIT_SPAN),
        (chance, *marks),
        caption=words(flagged, height),
        threshold=threshold_line(result, flagged, lambda x: float(cuts[nearest(x)]), (flagged, height)),
        read=read,
        table=table,
    )
