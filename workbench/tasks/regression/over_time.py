"""Actual and predicted values along a column of dates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from workbench.core.source_table import Feature
from workbench.evaluation.periods import Period, finest_period, period_starts
from workbench.evaluation.selection import Where
from workbench.evaluation.series import series_selection
from workbench.evaluation.study import Study
from workbench.figures.builders.overlay import model_ink
from workbench.figures.builders.scatter import selected_region
from workbench.figures.descriptions.chart import Axis, Band, Chart, Columns, Empty, Line, Mark, Points, Readout, padded
from workbench.figures.descriptions.palette import Ink
from workbench.figures.scope import Context, unfollowed_words
from workbench.figures.spec import Offer
from workbench.figures.view import View
from workbench.metrics.forecasts import means_by
from workbench.metrics.regression import value_span
from workbench.tasks.regression.forecast_chart import forecast_chart, time_axis
from workbench.tasks.regression.result import RegressionResult
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.numbers import format_amount
from workbench.utils.text import counted, format_day, joined, listed, quoted

_FEWEST_POINTS, _MOST_WIDE_POINTS, _MOST_POINTS = 30, 200, 400
_WHOLE = 0.9  # of the usual number of dates in a period, as February has of a month
_ROWS_IN_A_MEAN = 20  # the fewest that a period should have, where single rows share no series
_REGULAR_STEPS = 4  # between the dates of one series, as months have four lengths
_MOST_SERIES, _MOST_DATES_OF_A_SERIES = 2_000, 5_000


@dataclass(frozen=True, eq=False)
class _Means:
    """The values at each point of the chart, in the order of time."""

    time: Floats
    rows: Ints
    actual: Floats
    predicted: Floats
    error: Floats
    bounds: tuple[Floats, Floats] | None
    period: Period | None  # None: each date is a point
    lacks_ends: bool = False  # a first or last period is left out, since the dates cover only a part of it


def series_offer(study: Study, view: View) -> Offer:
    series = study.result.columns.series
    names: Sequence[str] = (series and series.labels) or ()
    return {None: "All series", **{name: name for name in names[:_MOST_SERIES]}}, view.charts.series


def points_in_time(dates: Floats, most: int) -> tuple[Floats, Ints, Period | None]:
    """Returns the times of at most about so many points, each date's point, and the period that a point stands for.

    Each date is a point while they fit. Beyond that a point is a whole calendar period, since means over any other
    number of days would turn a weekly cycle into a slower wave that is not there.
    """
    times, point = np.unique(dates, return_inverse=True)
    if len(times) <= most:
        return times, point, None
    period = finest_period(times, most)
    starts, of_time = np.unique(period_starts(times, period), return_inverse=True)
    return starts, of_time[point], period


def over_time_chart(result: RegressionResult, view: View, study: Study) -> Chart | Empty:
    if (dates := result.columns.times) is None:
        return Empty("There is no column of dates.")
    series, name = result.columns.series, view.charts.series
    chosen = view.selection if isinstance(view.selection, Where) else None
    if name is not None and (chosen := series_selection(result.columns, name)) is None:
        if series is None:
            return Empty(f"There is no series {quoted(name)}. No column tells several series apart in these rows.")
        return Empty(f"There is no series {quoted(name)}. Choose from {listed(series.labels or ())}.")
    if not len(rows := _dated_rows(result, dates, chosen)):
        return Empty("None of these rows has a date.")
    if _is_drawn_in_full(study, result, dates.take(rows), is_one_series=series is None or name is not None):
        return forecast_chart(study, result, view, chosen, rows)
    means = _means(result, dates, rows, is_of_series=series is not None)
    across = time_axis(dates, (float(means.time[0]) - 1, float(dates.values[rows].max()) + 1))
    up, ink = _value_axis(means), model_ink(study, result)
    return Chart(
        "Actual and predicted over time",
        across,
        up,
        tuple(_marks(means, ink)),
        joined(chosen.text if chosen else "", _point_words(means), unfollowed_words(study, Context.BASELINE)),
        region=selected_region(view, across, up),
        read=partial(_read, means),
        table=partial(_table, means),
    )


def _is_drawn_in_full(study: Study, result: RegressionResult, dates: Feature, *, is_one_series: bool) -> bool:
    """Returns whether each date is drawn. Means by period would lose a series' cutoffs and its other models."""
    if not result.forecast:
        return False
    has_more = is_one_series and bool(study.others or result.columns.cutoffs)
    return not dates.is_date or len(np.unique(dates.values)) <= (_MOST_DATES_OF_A_SERIES if has_more else _MOST_POINTS)


def _dated_rows(result: RegressionResult, dates: Feature, selection: Where | None) -> Ints:
    is_shown, weight = ~np.isnan(dates.values), result.run.dataset.weight
    if weight is not None:
        is_shown &= weight > 0
    if (selected := result.items.selected(selection)) is not None:
        is_shown &= selected
    return np.flatnonzero(is_shown)


def _means(result: RegressionResult, dates: Feature, rows: Ints, *, is_of_series: bool) -> _Means:
    times, items, weight = dates.values[rows], result.items, result.run.dataset.weight
    steps = np.unique(np.diff(np.unique(times)))
    is_regular = is_of_series or len(steps) <= _REGULAR_STEPS
    # Rows at odd times are no series, and one by one they would show only noise.
    most = _MOST_POINTS if is_regular else int(np.clip(len(rows) // _ROWS_IN_A_MEAN, _FEWEST_POINTS, _MOST_POINTS))
    time, point, period = points_in_time(times, most)
    is_whole = _in_whole_periods(times, point) if period and is_regular else np.ones(len(rows), dtype=bool)
    if lacks_ends := not is_whole.all():
        rows = rows[is_whole]
        kept, point = np.unique(point[is_whole], return_inverse=True)
        time = time[kept]

    def mean(values: Floats) -> Floats:
        return means_by(point, values[rows], None if weight is None else weight[rows], len(time))

    bounds = items.bounds and (mean(items.bounds[0]), mean(items.bounds[1]))
    actual, predicted = mean(items.values["actual"]), mean(items.values["predicted"])
    return _Means(time, np.bincount(point), actual, predicted, mean(items.row_loss), bounds, period, lacks_ends)


def _in_whole_periods(times: Floats, point: Ints) -> Bools:
    """Returns whether each row's period is whole. The mean of a part of a week would be a false spike at either end."""
    dates = np.bincount(point[np.unique(times, return_index=True)[1]])
    is_whole = dates >= _WHOLE * np.median(dates)
    is_whole[1:-1] = True
    return is_whole[point]


def _value_axis(means: _Means) -> Axis:
    heights = [means.actual, means.predicted, *(bound[~np.isnan(bound)] for bound in means.bounds or ())]
    if means.rows.max() == 1:
        return Axis("Value", padded(value_span(np.concatenate(heights))))
    return Axis("Mean value", padded(value_span(np.concatenate([*heights, means.error, np.zeros(1)]))))


def _marks(means: _Means, ink: int) -> Iterator[Mark]:
    x = means.time
    if means.bounds:
        low, high = means.bounds
        has_both = ~np.isnan(low + high)
        yield Band("interval", x[has_both], low[has_both], high[has_both], ink, "Prediction interval")
    # A wide pen is very slow on a jagged line.
    is_dense = len(x) > _MOST_WIDE_POINTS
    yield Line("predicted", x, means.predicted, ink, "Predicted", 1 if is_dense else 2)
    yield Line("actual", x, means.actual, Ink.TEXT, "Actual", 1 if is_dense else 1.2)
    if len(x) < 3:
        yield Points("actuals", x, means.actual, Ink.TEXT)
        yield Points("predictions", x, means.predicted, ink)
    if means.rows.max() > 1:
        yield Line("error", x, means.error, Ink.BAD, "MAE", 1 if is_dense else 1.5, dashed=not is_dense)


def _point_words(means: _Means) -> str:
    rows = f"about {counted(round(means.rows.mean()), 'row')}"
    if means.period:
        ends = f"an incomplete {means.period} at either end is left out" if means.lacks_ends else ""
        return joined(f"Each point is the mean of one {means.period}, {rows}", ends)
    return f"Each point is the mean of {rows}" if means.rows.max() > 1 else ""


def _read(means: _Means, x: float, y: float) -> Readout:
    at = int(np.argmin(np.abs(means.time - x)))
    when = f"The {means.period} from {format_day(means.time[at])}" if means.period else format_day(means.time[at])
    values = (("Actual", means.actual), ("Predicted", means.predicted), ("MAE", means.error))
    lines = [
        f"{when}: {counted(int(means.rows[at]), 'row')}",
        *(f"{name} {format_amount(own[at])}" for name, own in values),
    ]
    return Readout(means.time[at], means.actual[at], "\n".join(lines))


def _table(means: _Means) -> Columns:
    table: Columns = {"date": list(map(format_day, means.time)), "rows": means.rows}
    table |= {"actual": means.actual, "predicted": means.predicted, "mae": means.error}
    return table | dict(zip(("lower", "upper"), means.bounds or (), strict=False))
