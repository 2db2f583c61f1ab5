"""A series' actual values, with every model's forecasts, bands and cutoffs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from workbench.core.source_table import Feature
from workbench.evaluation.filtering.filters import number_text
from workbench.evaluation.selection import Where
from workbench.evaluation.study import Study
from workbench.evaluation.tables.dates import DAY
from workbench.figures.builders.overlay import Overlay, overlays
from workbench.figures.builders.scatter import selected_region
from workbench.figures.descriptions.chart import (
    Axis,
    Band,
    Chart,
    Columns,
    Line,
    Mark,
    Points,
    Readout,
    Whiskers,
    padded,
)
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.metrics.forecasts import means_by
from workbench.metrics.regression import value_span
from workbench.tasks.regression.result import RegressionResult
from workbench.tasks.regression.series_key import numbered
from workbench.utils.arrays import Floats, Ints
from workbench.utils.numbers import format_amount, format_percent
from workbench.utils.text import counted, format_day, joined

_MOST_WINDOWS = 24  # that are drawn apart, each from its own cutoff
_MOST_OVERLAPPING = 8
_MOST_WIDE_POINTS = 200


@dataclass(frozen=True, eq=False)
class _Path:
    """A model's values at each time after each cutoff, in that order. Over several series they are means."""

    model: Overlay[RegressionResult]
    cutoff: Floats  # 0 throughout, if there are no cutoffs
    time: Floats
    rows: Ints
    actual: Floats
    predicted: Floats
    error: Floats
    bounds: tuple[Floats, Floats] | None


def forecast_chart(study: Study, result: RegressionResult, view: View, chosen: Where | None, rows: Ints) -> Chart:
    """Returns the chart of those rows of the run in view, which all have a time."""
    times, series = result.columns.times, result.columns.series
    assert times is not None
    count = len(np.unique(series.values[rows])) if series else 1
    is_one_series = count == 1 and result.columns.tells_series_apart
    paths = [path for model in overlays(study, result) if (path := _path(model, result, rows, has_band=is_one_series))]
    own = paths[-1]
    mean_of = f"{count:,} series" if count > 1 else f"about {counted(round(own.rows.mean()), 'row')} at each time"
    windows, remark = _windows(own) if result.columns.cutoffs else ([], "")
    moments, moment = np.unique(own.time, return_inverse=True)
    actual = means_by(moment, own.actual, None, len(moments))
    heights = np.concatenate([actual, *(values for path in paths for values in (path.predicted, *(path.bounds or ())))])
    up = Axis("Value" if is_one_series else "Mean value", padded(value_span(heights[np.isfinite(heights)])))
    cutoffs = np.array([window[0] for window in windows if len(window) == 1])
    across = time_axis(times, value_span(np.r_[moments, cutoffs]))
    is_dense = len(own.time) > _MOST_WIDE_POINTS
    marks: list[Mark] = [*_bands(paths, windows), *_forecasts(paths, windows, is_dense=is_dense)]
    marks.append(Line("actual", moments, actual, Ink.TEXT, "Actual", 1 if is_dense else 1.5))
    if len(moments) < 3:
        marks.append(Points("actuals", moments, actual, Ink.TEXT))
    for number, cutoff in enumerate(cutoffs.tolist()):
        ends, label = np.array(up.span), "" if number else "Cutoff"
        marks.insert(0, Line(f"cutoff {number}", np.full(2, cutoff), ends, Ink.MUTED, label, 1, dashed=True))
    return Chart(
        "Actual values and forecasts over time",
        across,
        up,
        tuple(marks),
        joined(chosen.text if chosen else "", "" if is_one_series else f"The mean of {mean_of}", remark),
        region=selected_region(view, across, up),
        read=partial(_read, paths, times),
        table=partial(_table, paths, times, has_cutoffs=result.columns.cutoffs is not None),
    )


def time_axis(times: Feature, span: tuple[float, float]) -> Axis:
    """Returns the axis along which a drag selects rows by their times."""
    span = padded(span, 0.02)
    if not times.is_date:
        return Axis(times.name, span, times.name, True)
    ticks = np.linspace(*span, 9)[1::2]
    ticks = np.round(ticks / DAY) * DAY if span[1] - span[0] > 8 * DAY else ticks
    return Axis(times.name, span, times.name, True, tuple((at, format_day(at)) for at in ticks.tolist()))


def _path(model: Overlay[RegressionResult], result: RegressionResult, rows: Ints, *, has_band: bool) -> _Path | None:
    """Returns the model's values on those of the result's rows that it has too, or None if it has none."""
    theirs = rows
    if not model.is_in_view:
        pairing = result.pairing(model.result)
        is_shown = np.isin(pairing.own, rows)
        rows, theirs = pairing.own[is_shown], pairing.other[is_shown]
    if not len(rows):
        return None
    times, cutoffs, weight = result.columns.times, result.columns.cutoffs, result.run.dataset.weight
    assert times is not None
    keys = np.nan_to_num(cutoffs.values[rows]) if cutoffs else np.zeros(len(rows)), times.values[rows]
    point = numbered(*keys)
    first = np.unique(point, return_index=True)[1]

    def mean(values: Floats) -> Floats:
        return means_by(point, values[theirs], None if weight is None else weight[rows], len(first))

    items = model.result.items
    bounds = (mean(items.bounds[0]), mean(items.bounds[1])) if items.bounds and has_band else None
    actual, predicted = mean(items.values["actual"]), mean(items.values["predicted"])
    return _Path(
        model, keys[0][first], keys[1][first], np.bincount(point), actual, predicted, mean(items.row_loss), bounds
    )


def _windows(path: _Path) -> tuple[list[Floats], str]:
    """Returns the cutoffs behind each line that is drawn, and what the caption says if those are not all."""
    cutoffs = np.unique(path.cutoff)
    overlaps = len(np.unique(path.time)) < len(path.time)
    if not overlaps and len(cutoffs) > _MOST_WINDOWS:
        return [cutoffs], f"The forecasts from {len(cutoffs):,} cutoffs are joined"
    if not overlaps or len(cutoffs) <= _MOST_OVERLAPPING:
        return list(cutoffs[:, None]), ""
    kept = cutoffs[np.linspace(0, len(cutoffs) - 1, _MOST_OVERLAPPING).round().astype(int)]
    return list(kept[:, None]), f"{len(kept)} of {len(cutoffs):,} cutoffs are drawn"


def _stretches(path: _Path, windows: Sequence[Floats]) -> list[Ints]:
    """Returns the path's points in each window that has any, in the order of time."""
    found = [np.flatnonzero(np.isin(path.cutoff, window)) for window in windows] or [np.arange(len(path.time))]
    return [points[np.argsort(path.time[points])] for points in found if len(points)]


def _bands(paths: Sequence[_Path], windows: Sequence[Floats]) -> Iterator[Mark]:
    for path in paths:
        if path.bounds is None:
            continue
        (low, high), model, level = path.bounds, path.model, path.model.result.items.interval_level
        label = f"{format_percent(level)} interval" if level else "Prediction interval"
        for number, points in enumerate(_stretches(path, windows)):
            points = points[~np.isnan(low + high)[points]]
            key, shown = model.key(f"interval {number}"), label if model.is_in_view and not number else ""
            if len(points) > 1:
                # An edge would be taken for one more forecast.
                yield Band(key, path.time[points], low[points], high[points], model.ink, shown, has_edges=False)
            else:
                yield Whiskers(key, path.time[points], low[points], high[points], model.ink)


def _forecasts(paths: Sequence[_Path], windows: Sequence[Floats], *, is_dense: bool) -> Iterator[Mark]:
    """A model has one line, which breaks between its windows."""
    for path in paths:
        model, stretches = path.model, _stretches(path, windows)
        x, y = (
            np.concatenate([np.r_[values[points], np.nan] for points in stretches] or [[np.nan]])[:-1]
            for values in (path.time, path.predicted)
        )
        # A wide pen is very slow on a jagged line.
        yield Line(model.key("predicted"), x, y, model.ink, model.name or "Predicted", 1 if is_dense else model.width)
        if lone := [points[0] for points in stretches if len(points) == 1]:
            yield Points(model.key("predictions"), path.time[lone], path.predicted[lone], model.ink)


def _time_text(times: Feature, value: float) -> str:
    return format_day(value) if times.is_date else number_text(value)


def _read(paths: Sequence[_Path], times: Feature, x: float, y: float) -> Readout:
    """Where several forecasts reach one time, it reads that from the latest cutoff."""
    own = paths[-1]
    time = float(own.time[np.argmin(np.abs(own.time - x))])
    actual = float(own.actual[own.time == time][-1])
    lines = [_time_text(times, time), f"Actual {format_amount(actual)}"]
    for path in reversed(paths):
        if len(predicted := path.predicted[path.time == time]):
            lines.append(f"{path.model.name or 'Predicted'} {format_amount(predicted[-1])}")
    return Readout(time, actual, "\n".join(lines))


def _table(paths: Sequence[_Path], times: Feature, *, has_cutoffs: bool) -> Columns:
    *others, own = paths
    table: Columns = {"date": [_time_text(times, value) for value in own.time.tolist()]}
    if has_cutoffs:
        table["cutoff"] = [_time_text(times, value) for value in own.cutoff.tolist()]
    table |= {"rows": own.rows, "actual": own.actual, "predicted": own.predicted, "mae": own.error}
    table |= dict(zip(("lower", "upper"), own.bounds or (), strict=False))
    for path in others:
        for name, values in zip(("predicted", "lower", "upper"), (path.predicted, *(path.bounds or ())), strict=False):
            known = dict(zip(zip(path.cutoff, path.time, strict=True), values, strict=True))
            table[f"{name} of {path.model.result.run.name}"] = list(
                map(known.get, zip(own.cutoff, own.time, strict=True))
            )
    return table
