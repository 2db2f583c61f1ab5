"""The reliability diagram."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from workbench.evaluation.recalibrating import can_be_recalibrated
from workbench.evaluation.results.result import Result, positive_choices
from workbench.evaluation.selection import Bin
from workbench.evaluation.study import Study
from workbench.figures.builders.overlay import overlays
from workbench.figures.builders.score_axis import ScoreAxis
from workbench.figures.builders.threshold import threshold_line
from workbench.figures.choices import Scale
from workbench.figures.descriptions.chart import (
    UNIT_SPAN,
    Axis,
    Chart,
    Columns,
    Empty,
    Histogram,
    Line,
    Mark,
    Points,
    Readout,
    Texts,
    ThresholdLine,
    Whiskers,
)
from workbench.figures.descriptions.log_axes import placed
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.figures.wording import metric_text
from workbench.metrics.calibration import CalibrationData, Reliability, observed_near
from workbench.metrics.registry import METRICS
from workbench.utils.numbers import format_brief
from workbench.utils.text import counted, joined

_TALLEST_BAR = 0.16
_NARROWEST_COUNTED_BIN = 0.07
_COUNTS_AT = -0.17  # below their bars, where no curve can cross them


def calibration_chart(result: Result, view: View, study: Study) -> Chart | Empty:
    calibration = result.calibration
    if calibration is None or calibration.data is None:
        if can_be_recalibrated(result):
            return Empty(
                "The scores are no probabilities. Say that they are logits, or recalibrate them on a validation split."
            )
        return Empty("There are no probabilities to check. Add them, or say that the scores are logits.")
    axis = _score_axis(result, view)
    log_from = _log_from(result, calibration.data, axis, view)
    bins = calibration.reliability(quantiles=view.charts.quantile_bins, log_from=log_from)
    assert bins is not None
    x_axis, y_axis = _axes(calibration.data.event, log_from)
    line, near_words = _threshold_marks(result, axis)
    region = None
    if isinstance(view.selection, Bin):
        left, right = x_axis.place_of([view.selection.low, view.selection.high]).tolist()
        region = (left, right, *y_axis.span)

    perfect = Line("perfect", np.array([0.0, 1]), np.array([0.0, 1]), Ink.MUTED, "Perfect", 1, dashed=True)
    chart = Chart(
        "Calibration",
        x_axis,
        y_axis,
        (*([] if log_from else _row_counts(bins)), perfect, *_curves(result, view, study, log_from)),
        caption=joined(near_words, *_error_words(result, bins, view, log_from)),
        threshold=line,
        region=region,
        read=partial(_read, bins),
        pick=lambda x: Bin(*bins.edges[_bin_at(bins, x) :][:2].tolist()),
        table=partial(_table, bins),
    )
    return placed(chart)


def shows_threshold(result: Result, view: View) -> bool:
    return _score_axis(result, view) is not None and result.thresholding is not None and result.thresholding.applies


def _score_axis(result: Result, view: View) -> ScoreAxis | None:
    """Returns the axis of the threshold if that cuts the very probabilities that the diagram shows."""
    thresholding = result.thresholding
    if thresholding is None or not positive_choices(result) or not thresholding.scores_are_probabilities:
        return None
    return ScoreAxis.of(thresholding.binary_scores, view) if thresholding.binary_scores else None


def _log_from(result: Result, data: CalibrationData, axis: ScoreAxis | None, view: View) -> float:
    """Returns where the log axes start, or 0 for linear ones."""
    if axis is not None:
        return axis.span[0] if axis.axis.is_log else 0
    if view.charts.scale is Scale.LOG and positive_choices(result):
        return min(max(data.span[0], 1e-6), 0.1)  # the scores are logits
    return 0


def _axes(event: str, log_from: float) -> tuple[Axis, Axis]:
    across, up = f"Stated probability of {event}", "Observed share"
    if log_from:
        return Axis.log(across, log_from, 1), Axis.log(up, log_from, 1)
    return Axis(across, UNIT_SPAN), Axis(up, (_COUNTS_AT - 0.005, UNIT_SPAN[1]))


def _row_counts(bins: Reliability) -> list[Mark]:
    edges = bins.edges
    heights, middles = bins.rows / bins.rows.max() * _TALLEST_BAR, (edges[1:] + edges[:-1]) / 2
    wide = np.flatnonzero((bins.share > 0) & (np.diff(edges) >= _NARROWEST_COUNTED_BIN))
    return [
        Histogram("rows", edges, heights, Ink.NEUTRAL, "Rows", hollow=True),
        Texts("counts", middles[wide], np.full(len(wide), _COUNTS_AT), tuple(map(format_brief, bins.rows[wide]))),
    ]


def _curves(result: Result, view: View, study: Study, log_from: float) -> Iterator[Mark]:
    for overlay in overlays(study, result):
        assert overlay.result.calibration
        bins = overlay.result.calibration.reliability(quantiles=view.charts.quantile_bins, log_from=log_from)
        if bins is None:
            continue
        filled = bins.share > 0
        x, y = bins.stated[filled], bins.observed[filled]
        if overlay.is_in_view:
            low, high = bins.interval
            yield Whiskers("intervals", x, low[filled], high[filled], overlay.ink)
        label = overlay.scored_label(overlay.name or "Observed, with 95% intervals")
        yield Line(overlay.key("curve"), x, y, overlay.ink, label, overlay.width)
        yield Points(overlay.key("bins"), x, y, overlay.ink, size=7 if overlay.is_in_view else 4)


def _threshold_marks(result: Result, axis: ScoreAxis | None) -> tuple[ThresholdLine | None, str]:
    """Returns the threshold's line, and what the caption says of the rows near it."""
    thresholding = result.thresholding
    if axis is None or thresholding is None or thresholding.binary_scores is None or not thresholding.applies:
        return None, ""
    near = observed_near(thresholding.binary_scores.scores, thresholding.threshold)
    line = threshold_line(result, thresholding.threshold, axis.snapped, near and near[:2])
    if near is None:
        return line, ""
    stated, observed, rows = near
    return line, f"Near the threshold: stated {stated:.2g}, observed {observed:.2g} ({counted(rows, 'row')})"


def _error_words(result: Result, bins: Reliability, view: View, log_from: float) -> Iterator[str]:
    if view.charts.quantile_bins:
        yield f"ECE {METRICS['ece'].format(bins.error)} (quantile bins)"
    else:
        yield f"ECE {METRICS['ece'].format(result.metrics.get('ece') if log_from else bins.error)}"
    if result.calibration and result.calibration.is_of_one_class:
        return  # the losses are those of all labels
    for key, name in (("brier", "Brier"), ("log_loss", "Log loss")):
        if result.metrics.get(key) is not None:
            yield f"{name} {metric_text(result, key)}"


def _bin_at(bins: Reliability, x: float) -> int:
    return int(np.searchsorted(bins.edges[1:-1], x))


def _read(bins: Reliability, x: float, y: float) -> Readout | None:
    at, (low, high) = _bin_at(bins, x), bins.interval
    if not bins.share[at]:
        return None
    lines = (
        f"{bins.edges[at]:.3g} to {bins.edges[at + 1]:.3g}: {counted(bins.rows[at], 'row')}",
        f"Stated {bins.stated[at]:.3g}",
        f"Observed {bins.observed[at]:.3g} ({low[at]:.3g} to {high[at]:.3g})",
    )
    return Readout(bins.stated[at], bins.observed[at], "\n".join(lines))


def _table(bins: Reliability) -> Columns:
    low, high = bins.interval
    rates = {"stated": bins.stated, "observed": bins.observed, "observed_low": low, "observed_high": high}
    known = {key: np.where(bins.share > 0, rate, np.nan) for key, rate in rates.items()}
    return {"from": bins.edges[:-1], "to": bins.edges[1:], "rows": bins.rows} | known
