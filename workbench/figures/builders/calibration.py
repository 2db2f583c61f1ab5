"""The reliability diagram."""

import numpy as np

from workbench.evaluation.results.capabilities import Calibrated, Thresholded
from workbench.evaluation.selection import Bin
from workbench.evaluation.study import Study
from workbench.figures.builders.overlay import overlays
from workbench.figures.builders.score_axis import ScoreAxis
from workbench.figures.builders.threshold import threshold_line
from workbench.figures.descriptions.chart import (
    UNIT_SPAN,
    Axis,
    Chart,
    Empty,
    Histogram,
    Line,
    Mark,
    Points,
    Readout,
    Texts,
    Whiskers,
)
from workbench.figures.descriptions.log_axes import placed
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import Scale, View
from workbench.metrics.calibration import observed_near
from workbench.metrics.registry import METRICS
from workbench.utils.numbers import format_brief
from workbench.utils.text import counted

_TALLEST_BAR = 0.16
_NARROWEST_COUNTED_BIN = 0.07
_COUNTS_AT = -0.085  # below their bars, where no curve can cross them


def calibration_chart(result: Calibrated, view: View, study: Study) -> Chart | Empty:
    cut = _cut_probabilities(result)
    axis = cut and cut.binary_scores and ScoreAxis.of(cut.binary_scores, view)
    log_from = axis.span[0] if axis and axis.axis.is_log else 0
    if not axis and view.scale is Scale.LOG and result.positive_choices and result.calibration_data:
        log_from = min(max(result.calibration_data.span[0], 1e-6), 0.1)  # the scores are logits
    bins, calibration_data = (
        result.reliability(quantiles=view.quantile_bins, log_from=log_from),
        result.calibration_data,
    )
    if bins is None or calibration_data is None:
        return Empty("There are no probabilities to check. Add them, or say that the scores are logits.")
    edges, filled, (low, high) = bins.edges, np.flatnonzero(bins.share), bins.interval
    heights, middles = bins.rows / bins.rows.max() * _TALLEST_BAR, (edges[1:] + edges[:-1]) / 2
    wide = filled[np.diff(edges)[filled] >= _NARROWEST_COUNTED_BIN]
    marks: list[Mark] = [Line("perfect", np.array([0.0, 1]), np.array([0.0, 1]), Ink.MUTED, "Perfect", 1, dashed=True)]
    if not log_from:
        marks[:0] = [
            Histogram("rows", edges, heights, Ink.NEUTRAL, "Rows", hollow=True),
            Texts("counts", middles[wide], np.full(len(wide), _COUNTS_AT), tuple(map(format_brief, bins.rows[wide]))),
        ]
    for each in overlays(study, result):
        if own := each.result.reliability(quantiles=view.quantile_bins, log_from=log_from):
            x, y = own.stated[own.share > 0], own.observed[own.share > 0]
            if each.is_in_view:
                marks.append(Whiskers("intervals", x, low[filled], high[filled], each.ink))
            label = each.scored_label(each.name or "Observed, with 95% intervals")
            marks.append(Line(each.key("curve"), x, y, each.ink, label, each.width))
            marks.append(Points(each.key("bins"), x, y, each.ink, size=7 if each.is_in_view else 4))

    def bin_at(x: float) -> int:
        return int(np.searchsorted(edges[1:-1], x))

    def read(x: float, _: float) -> Readout | None:
        if not bins.share[at := bin_at(x)]:
            return None
        text = f"{edges[at]:.3g} to {edges[at + 1]:.3g}: {counted(bins.rows[at], 'row')}\nStated {bins.stated[at]:.3g}"
        observed = f"Observed {bins.observed[at]:.3g} ({low[at]:.3g} to {high[at]:.3g})"
        return Readout(bins.stated[at], bins.observed[at], f"{text}\n{observed}")

    losses = (
        f"{name} {METRICS[key].format(value)}"
        for key, name in (("brier", "Brier"), ("log_loss", "Log loss"))
        if (value := result.metrics.get(key)) is not None
    )
    table = {"from": edges[:-1], "to": edges[1:], "rows": bins.rows}
    rates = {"stated": bins.stated, "observed": bins.observed, "observed_low": low, "observed_high": high}
    chosen, names = view.selection, (f"Stated probability of {calibration_data.event}", "Observed share")
    x_axis, y_axis = (Axis.log(name, log_from, 1) if log_from else Axis(name, UNIT_SPAN) for name in names)
    if not log_from:
        y_axis = Axis(y_axis.label, (_COUNTS_AT - 0.005, UNIT_SPAN[1]))
    error = result.metrics.get("ece") if log_from and not view.quantile_bins else bins.error
    parts = [f"ECE {METRICS['ece'].format(error)}" + (" (quantile bins)" if view.quantile_bins else ""), *losses]
    line = None
    if cut and axis and cut.binary_scores and cut.threshold_applies:
        near = observed_near(cut.binary_scores.scores, cut.threshold)
        line = threshold_line(cut, cut.threshold, axis.snapped, near and near[:2])
        if near:
            stated, observed, rows = near
            parts.insert(
                0, f"Near the threshold: stated {stated:.2g}, observed {observed:.2g} ({counted(rows, 'row')})"
            )
    left, right = x_axis.place_of([chosen.low, chosen.high]).tolist() if isinstance(chosen, Bin) else (0, 0)
    chart = Chart(
        "Calibration",
        x_axis,
        y_axis,
        tuple(marks),
        caption=" · ".join(parts),
        threshold=line,
        region=(left, right, *y_axis.span) if isinstance(chosen, Bin) else None,
        read=read,
        pick=lambda x: Bin(*edges[bin_at(x) :][:2].tolist()),
        table=lambda: table | {key: np.where(bins.share > 0, rate, np.nan) for key, rate in rates.items()},
    )
    return placed(chart)


def _cut_probabilities(result: Calibrated) -> Thresholded | None:
    """Returns the result if its threshold cuts the very probabilities that the diagram shows."""
    return (
        result
        if isinstance(result, Thresholded) and result.positive_choices and result.scores_are_probabilities
        else None
    )
