"""Any two columns, coloured by outcome or by class; and residuals against any column."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from workbench.data.arrays import Bools, Floats, Ints
from workbench.data.notes import format_day
from workbench.data.options import Role
from workbench.evaluation.binary import OUTCOMES, BinaryResult
from workbench.evaluation.classifier import ClassifierResult
from workbench.evaluation.regression import RegressionResult
from workbench.evaluation.slices import input_columns
from workbench.evaluation.table_result import TableResult
from workbench.figures.chart import Axis, Band, Chart, Empty, Line, Mark, Points, padded
from workbench.figures.palette import Ink
from workbench.figures.residuals import RESIDUAL
from workbench.figures.scatter import selected_region
from workbench.figures.slices import column_choices
from workbench.figures.view import Grouping, View
from workbench.metrics.bootstrap import subsample
from workbench.metrics.regression import trend, value_span

_MOST_POINTS = 4_000
_FEW_ERRORS = 300  # more would hide the other points
_MOST_TICKS = 12
_CLASS_COLOURS = 10


@dataclass(frozen=True, eq=False)
class _Plotted:
    axis: Axis
    values: Floats  # of the rows that are drawn


def plotted_columns(result: TableResult, view: View) -> tuple[str, str | None]:
    """For a regression, no second column means the residual."""
    choices, inputs = column_choices(result), input_columns(result)
    numeric = [name for name in inputs[:20] if result.run.source.feature(result.columns.index(name)).labels is None]
    scores = [name for role, name in result.run.roles if role in (Role.SCORE, Role.CONFIDENCE) and name in choices]
    x = view.x or next(iter((*numeric, *choices)))
    if isinstance(result, RegressionResult):
        return x, view.y
    return x, view.y or next((name for name in (*numeric, *scores, *choices) if name != x), x)


def features_chart(result: TableResult, view: View) -> Chart | Empty:
    if not input_columns(result) and view.x is None:
        return Empty("The file holds only truth and predictions. Add the model's inputs as columns to plot them.")
    across, up = plotted_columns(result, view)
    drawn = np.arange(result.units) if result.units <= _MOST_POINTS else subsample(result.units, _MOST_POINTS)
    x, y = _plotted(result, across, drawn, 0), _plotted(result, up, drawn, 1)
    known = ~np.isnan(x.values) & ~np.isnan(y.values)
    if not known.any():
        return Empty("No row has a value in both columns. Choose others.")
    selected = result.selected(view.selection)
    lit = known if selected is None else known & selected[drawn]
    size = 6 if len(drawn) < 1500 else 4
    marks: list[Mark] = [Points("others", x.values[known & ~lit], y.values[known & ~lit], Ink.MUTED, "", size, 0.2)]
    for name, ink, rows, is_error in _groups(result, view, drawn):
        if (own := rows & lit).any():
            side, opacity = (size + 2, 1) if is_error and own.sum() < _FEW_ERRORS else (size, 0.55)
            marks.append(Points(f"group {name}", x.values[own], y.values[own], ink, name, side, opacity, is_error))
    if up is None:
        marks.append(Line("zero", np.array(x.axis.span), np.zeros(2), Ink.MUTED, width=1, dashed=True))
        if not x.axis.ticks and (line := trend(x.values[known], y.values[known])):
            marks.append(Band("band", line.x, line.low, line.high, Ink.CONTRAST, "10th to 90th percentile"))
            marks.append(Line("trend", line.x, line.median, Ink.CONTRAST, "Median"))
    shown, total = int(known.sum()), result.units

    return Chart(
        f"{up or 'Residuals'} against {across}",
        x.axis,
        y.axis,
        tuple(marks),
        caption=f"{shown:,} of {total:,} rows" + ", drawn at random" * (len(drawn) < total) if shown < total else "",
        region=selected_region(view, x.axis, y.axis),
        table=partial(result.selected_columns, None),
    )


def _plotted(result: TableResult, column: str | None, drawn: Ints, seed: int) -> _Plotted:
    feature = result.measure(column or "residual", is_column=column is not None)
    values, known = feature.values[drawn], feature.values[~np.isnan(feature.values)]
    span, ticks = padded(value_span(known) if len(known) else (0, 1)), []
    if feature.labels is not None:
        # Spread a little, since rows with one label would otherwise hide one another.
        values = values + np.random.default_rng(seed).uniform(-0.3, 0.3, len(values))
        places = range(0, len(feature.labels), len(feature.labels) // _MOST_TICKS + 1)
        span, ticks = (
            (-0.5, len(feature.labels) - 0.5),
            [(float(at), feature.labels[at]) for at in places],
        )
    elif feature.is_date:
        ticks = [(at, format_day(at)) for at in np.linspace(*span, 9)[1::2].tolist()]
    return _Plotted(
        Axis(feature.name if column else RESIDUAL, span, feature.name, column is not None, tuple(ticks)), values
    )


def _groups(result: TableResult, view: View, drawn: Ints) -> Iterator[tuple[str, Ink | int, Bools, bool]]:
    """Each one's name, colour and rows, and whether they are errors."""
    if isinstance(result, RegressionResult):
        if view.y is None:
            yield "", Ink.MAIN, np.ones(len(drawn), dtype=bool), False
            return
        residual, far = result.values["residual"][drawn], result.metrics["rmse"] or 0
        yield "Within one RMSE", Ink.MUTED, np.abs(residual) <= far, False
        yield "Too low", Ink.MAIN, residual > far, True
        yield "Too high", Ink.CONTRAST, residual < -far, True
    elif isinstance(result, ClassifierResult) and view.grouping is not Grouping.OUTCOME:
        truth, predicted = result.run.truth[drawn], result.predicted(drawn)
        labels, wrong = truth if view.grouping is Grouping.TRUTH else predicted, truth != predicted
        named = np.sort(np.argsort(-result.counts.support, kind="stable")[:_CLASS_COLOURS]).tolist()
        yield "Other classes", Ink.MUTED, ~np.isin(labels, named), False
        for place, label in enumerate(named):
            yield result.run.classes[label], place, labels == label, False
        yield "Wrong", Ink.TEXT, wrong, True
    elif isinstance(result, BinaryResult):
        outcome = 2 * result.run.truth[drawn] + result.predicted(drawn)
        for code, ink in ((0, Ink.THIRD), (3, Ink.MAIN), (1, Ink.CONTRAST), (2, Ink.FOURTH)):
            yield OUTCOMES[code].capitalize(), ink, outcome == code, code in (1, 2)
    else:
        right = result.merit[drawn].astype(bool)
        yield "Right", Ink.MAIN, right, False
        yield "Wrong", Ink.CONTRAST, ~right, True
