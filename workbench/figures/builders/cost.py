"""The total cost at every threshold, and the range of thresholds that is nearly as cheap as the best."""

import math

import numpy as np

from workbench.evaluation.results.result import Result
from workbench.evaluation.study import Study
from workbench.figures.builders.overlay import overlays
from workbench.figures.builders.score_axis import ScoreAxis
from workbench.figures.builders.threshold import threshold_line, threshold_table
from workbench.figures.descriptions.chart import Axis, Band, Chart, Columns, Empty, Line, Mark, Readout
from workbench.figures.descriptions.log_axes import placed
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.metrics.costs import NEAR_BEST, CostCurve, Costs
from workbench.utils.numbers import format_amount, format_count

_COST_POINTS = 401


def cost_chart(result: Result, view: View, study: Study) -> Chart | Empty:
    """Without costs it counts the errors."""
    assert result.thresholding
    if (binary_scores := result.thresholding.binary_scores) is None or binary_scores.scores.is_empty:
        return Empty(result.thresholding.why_no_scores("cost curve"))
    costs, axis = study.costs or Costs(), ScoreAxis.of(binary_scores, view)
    curve = result.thresholding.cost_curve(costs)
    cuts = np.union1d(axis.spaced(_COST_POINTS), binary_scores.scores.curve.threshold.clip(*axis.span))
    lines = []
    for overlay in overlays(study, result):
        own = overlay.result.thresholding
        if own and own.binary_scores and (overlay.is_in_view or own.binary_scores.span == binary_scores.span):
            totals = own.cost_curve(costs).at(cuts)
            lines.append(Line(overlay.key("cost"), cuts, totals, overlay.ink, overlay.name, overlay.width))
    idle, totals = float(curve.at(np.inf)), lines[-1].y
    lowest, low, high = result.thresholding.near_best_costs(costs)
    # A flood of false positives at low scores would flatten the part that matters.
    bottom = min(0, lowest, idle, *(float(each.y.min()) for each in lines))
    top = min(max(float(totals.max()), idle), bottom + 2 * (max(idle, lowest) - bottom) or np.inf)
    here, words = _cost_here(result, costs, curve)
    if here > top > bottom:
        # It grows by doubling, so that a drag seldom moves the axis.
        top = bottom + (top - bottom) * 2 ** math.ceil(math.log2((here - bottom) / (top - bottom)))
    span = 1.05 * bottom, bottom + (1.08 * (top - bottom) or 1)
    if axis.axis.is_log:
        # Far down the axis every curve has left the plot.
        start = max(axis.span[0], min(float(cuts[each.y <= span[1]].min(initial=low)) for each in lines) / 10)
        axis = ScoreAxis(Axis.log(binary_scores.score_name, start, axis.span[1]), (start, axis.span[1]))
    ends = dict.fromkeys(format_amount(end, 3) for end in (low, high))
    near = f"Within {NEAR_BEST:.0%} of the lowest cost: {' to '.join(ends)}"
    marks: list[Mark] = [
        Band("near", np.array([low, high]), np.full(2, span[0]), np.full(2, span[1]), Ink.GOOD, near),
        Line("nothing", np.array(axis.span), np.full(2, idle), Ink.MUTED, "Flagging nothing", 1, dashed=True),
    ]

    def read(x: float, _: float) -> Readout:
        cost = float(curve.at(cut := axis.snapped(x)))
        return Readout(cut, cost, f"Threshold {format_amount(cut, 6)}\nCost {format_amount(cost)}")

    def table() -> Columns:
        columns = threshold_table(result)
        return columns | {"cost": curve.at(columns["threshold"])}

    chart = Chart(
        "Cost by threshold",
        axis.axis,
        Axis("Total cost" if study.costs else "Errors", span),
        (*marks, *lines),
        caption=words,
        threshold=threshold_line(
            result, result.thresholding.threshold, axis.snapped, (result.thresholding.threshold, here)
        ),
        read=read,
        table=table,
    )
    return placed(chart)


def _cost_here(result: Result, costs: Costs, curve: CostCurve) -> tuple[float, str]:
    """Returns the cost at the operating point, and its sum in words."""
    assert result.classes
    assert result.thresholding
    assert result.thresholding.binary_scores is not None
    if costs.columns:
        total = result.metrics.get("cost")
        here = float(curve.at(result.thresholding.threshold)) if total is None else total
        return here, f"Cost {format_amount(here)} · at {costs.words}"
    counts = {key: result.classes.operating_point[key] or 0 for key in ("tp", "fp", "fn")}
    counts["tn"] = result.thresholding.binary_scores.scores.total_negatives - counts["fp"]
    weighted = " (weighted counts)" if result.items.is_weighted else ""
    terms = (
        f"{format_count(counts[key])} {key.upper()} × {format_amount(float(cost), 6)}"
        for key, cost in costs.stated.items()
    )
    return costs.total(counts), f"Cost {format_amount(costs.total(counts))} = {' + '.join(terms)}{weighted}"
