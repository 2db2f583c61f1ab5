"""Actual and predicted values along a column of dates."""

from collections.abc import Sequence

import numpy as np

from workbench.core.options import Role
from workbench.core.source_table import Feature
from workbench.evaluation.study import Study
from workbench.evaluation.tables.dates import DAY
from workbench.figures.builders.scatter import selected_region
from workbench.figures.descriptions.chart import Axis, Band, Chart, Columns, Empty, Line, Mark, Points, Readout, padded
from workbench.figures.descriptions.palette import Ink
from workbench.figures.spec import Offer
from workbench.figures.view import View
from workbench.metrics.confusion import share
from workbench.metrics.regression import value_span
from workbench.tasks.regression.result import RegressionResult
from workbench.utils.arrays import Floats, Ints
from workbench.utils.caching import stage
from workbench.utils.numbers import format_amount
from workbench.utils.text import counted, format_day, listed, quoted

_MOST_PERIODS = 400
_ROWS_IN_A_MEAN = 20  # the fewest that a period should have, where single rows share no series
_REGULAR_STEPS = 4  # between the dates of one series, as months have four lengths
_MOST_SERIES = 2_000
_COLUMNS_TRIED = 8


@stage(entries=1)
def series_column(result: RegressionResult) -> Feature | None:
    """Returns the first column whose every value has each date at most once, if dates recur."""
    if (dates := result.columns.dates) is None:
        return None
    distinct, date = np.unique(dates.values, return_inverse=True)
    named = [name for role, name in result.run.roles if role in (Role.GROUP, Role.ID) and name in result.columns.names]
    for name in [*named, *result.columns.inputs][:_COLUMNS_TRIED] if len(distinct) < len(date) else ():
        feature = result.columns.feature(name)
        values, series = np.unique(feature.values, return_inverse=True)
        may_be = not feature.is_date and 2 * len(values) <= len(date) and (values == values.round()).all()
        if may_be and len(np.unique(series.astype(np.int64) * len(distinct) + date)) == len(date):
            labels = [feature.labels[int(each)] if feature.labels else f"{each:.0f}" for each in values.tolist()]
            return Feature(feature.name, series.astype(float), labels)
    return None


def series_offer(study: Study, view: View) -> Offer:
    series = series_column(study.result) if isinstance(study.result, RegressionResult) else None
    names: Sequence[str] = (series and series.labels) or ()
    return {None: "All series", **{name: name for name in names[:_MOST_SERIES]}}, view.series


def periods_of(dates: Floats, most: int) -> Ints:
    """Numbers the dates from 0 in their order. If there are too many, runs of whole days share a number."""
    distinct, period = np.unique(dates, return_inverse=True)
    if len(distinct) <= most:
        return period
    length = (distinct[-1] - distinct[0]) / most
    length = np.ceil(length / DAY) * DAY if length > DAY / 4 else length
    return np.unique((dates - distinct[0] // DAY * DAY) // length, return_inverse=True)[1]


def over_time_chart(result: RegressionResult, view: View) -> Chart | Empty:
    if (dates := result.columns.dates) is None:
        return Empty("There is no column of dates.")
    series, weight = series_column(result), result.run.dataset.weight
    is_shown = ~np.isnan(dates.values) & (True if weight is None else weight > 0)
    if view.series is not None:
        if series is None or view.series not in (series.labels or ()):
            known = (
                f"Choose from {listed(series.labels or ())}."
                if series
                else "No column tells several series apart in these rows."
            )
            return Empty(f"There is no series {quoted(view.series)}. {known}")
        is_shown &= series.values == list(series.labels or ()).index(view.series)
    if not len(rows := np.flatnonzero(is_shown)):
        return Empty("None of these rows has a date.")
    times = dates.values[rows]
    steps = np.unique(np.diff(np.sort(times)))
    is_a_series = series is not None or (len(steps) <= _REGULAR_STEPS and steps.all())
    period = periods_of(times, _MOST_PERIODS if is_a_series else int(np.clip(len(rows) // _ROWS_IN_A_MEAN, 30, 52)))
    own = np.ones(len(rows)) if weight is None else weight[rows]

    def mean(values: Floats) -> Floats:
        known = np.isfinite(values[rows])
        return share(np.bincount(period, np.where(known, values[rows], 0) * own), np.bincount(period, known * own))

    x, actual, predicted = (
        mean(dates.values),
        mean(result.items.values["actual"]),
        mean(result.items.values["predicted"]),
    )
    error, counts = mean(result.items.row_loss), np.bincount(period)
    table: Columns = {
        "date": list(map(format_day, x)),
        "rows": counts,
        "actual": actual,
        "predicted": predicted,
        "mae": error,
    }
    marks: list[Mark] = []
    heights = [actual, predicted]
    if result.items.bounds:
        low, high = map(mean, result.items.bounds)
        table |= {"lower": low, "upper": high}
        has_both = ~np.isnan(low + high)
        heights += [low[has_both], high[has_both]]
        marks.append(Band("interval", x[has_both], low[has_both], high[has_both], Ink.RUN, "Prediction interval"))
    marks += [Line("predicted", x, predicted, Ink.RUN, "Predicted"), Line("actual", x, actual, Ink.TEXT, "Actual", 1.2)]
    if len(x) < 3:
        marks += [Points("actuals", x, actual, Ink.TEXT), Points("predictions", x, predicted, Ink.RUN)]
    if counts.max() > 1:
        heights += [error, np.zeros(1)]
        marks.append(Line("error", x, error, Ink.BAD, "MAE", 1.5, dashed=True))

    def read(at: float, _: float) -> Readout:
        index = int(np.argmin(np.abs(x - at)))
        numbers = (
            f"{name} {format_amount(each[index])}"
            for name, each in (("Actual", actual), ("Predicted", predicted), ("MAE", error))
        )
        return Readout(
            x[index],
            actual[index],
            "\n".join((f"{format_day(x[index])}: {counted(int(counts[index]), 'row')}", *numbers)),
        )

    span = padded((float(times.min()) - 1, float(times.max()) + 1), 0.02)
    ticks = tuple((at, format_day(at)) for at in np.linspace(*span, 9)[1::2].tolist())
    across = Axis(dates.name, span, dates.name, True, ticks)
    up = Axis("Mean value" if counts.max() > 1 else "Value", padded(value_span(np.concatenate(heights))))
    subject = f"{series.name} = {view.series}" if series and view.series else ""
    means = f"Each point is the mean of about {counted(round(counts.mean()), 'row')}" if counts.max() > 1 else ""
    caption = " · ".join(filter(None, (subject, means)))
    region = selected_region(view, across, up)
    return Chart(
        "Actual and predicted over time",
        across,
        up,
        tuple(marks),
        caption,
        region=region,
        read=read,
        table=lambda: table,
    )
