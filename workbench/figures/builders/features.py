"""Any two columns, coloured by outcome or by class; and residuals against any column."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import numpy as np

from workbench.core.options import Role
from workbench.evaluation.classifiers.result import ClassifierResult
from workbench.evaluation.study import Study
from workbench.evaluation.tables.associations import plotting_columns
from workbench.evaluation.tables.result import TableResult
from workbench.figures.builders.decision_regions import majority, nearest_rows
from workbench.figures.builders.scatter import RESIDUAL, selected_region
from workbench.figures.builders.slices import column_choices
from workbench.figures.choices import Grouping, choice_words
from workbench.figures.descriptions.chart import Axis, Band, Chart, Empty, Line, Mark, Points, Shading, padded
from workbench.figures.descriptions.palette import AnyInk, ClassInk, Ink
from workbench.figures.shared import has_inputs, ignored_by_items
from workbench.figures.spec import FigureSpec, Offer, ViewChoice, of_result
from workbench.figures.view import View
from workbench.metrics.bootstrap import subsample
from workbench.metrics.regression import trend, value_span
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.caching import stage
from workbench.utils.text import format_day

_MOST_POINTS = 4_000
_FEW_ERRORS = 300  # more would hide the other points
_MOST_TICKS = 12
_CLASS_COLOURS = 8


@dataclass(frozen=True, eq=False)
class _Plotted:
    axis: Axis
    values: Floats  # of the rows that are drawn


@dataclass(frozen=True, eq=False)
class PointGroup:
    name: str
    ink: AnyInk
    rows: Bools  # of those that are drawn
    are_errors: bool = False


# Gives the groups of points, from the result, the view and the rows that are drawn.
Grouper = Callable[[Any, View, Ints], Iterable[PointGroup]]


def features_figure(grouper: Grouper, groupings: Sequence[Grouping] = ()) -> FigureSpec:
    """Returns the Features figure of a task, which lets the user choose among the `groupings`."""
    choices = (
        ViewChoice("x", "The column across", partial(_column_offer, 0), "x"),
        ViewChoice("y", "The column up", partial(_column_offer, 1), "y"),
        ViewChoice(
            "grouping",
            "What colours the points",
            lambda study, view: (
                {each: choice_words(each) for each in groupings},
                view.charts.grouping if view.charts.grouping in groupings else Grouping.PREDICTED,
            ),
        ),
    )
    describe = of_result(partial(features_chart, grouper=grouper, is_shaded=bool(groupings)))
    return FigureSpec(
        "features",
        "Features",
        Chart,
        describe,
        has_inputs,
        choices=choices,
        is_long=True,
        is_reported=_plots_inputs,
        ignores=ignored_by_items,
    )


def _plots_inputs(study: Study) -> bool:
    """Only of just two inputs is the plot the whole picture. Any two of more would be arbitrary."""
    return len(study.result.columns.inputs) == 2


def right_and_wrong(result: TableResult, view: View, drawn: Ints) -> Iterator[PointGroup]:
    is_right = result.items.row_score[drawn].astype(bool)
    yield PointGroup("Correct", Ink.NEUTRAL, is_right)
    yield PointGroup("Wrong", Ink.BAD, ~is_right, are_errors=True)


def by_class(result: ClassifierResult, view: View, drawn: Ints) -> Iterator[PointGroup]:
    """Groups the points by their true or their predicted class, and marks the errors."""
    truth, predicted = result.run.dataset.truth[drawn], result.thresholding.predicted(drawn)
    labels = truth if view.charts.grouping is Grouping.TRUTH else predicted
    named = _named_classes(result)
    yield PointGroup("Other classes", Ink.MUTED, ~np.isin(labels, named))
    for place, label in enumerate(named):
        yield PointGroup(result.classes.names[label], ClassInk(place), labels == label)
    yield PointGroup("Wrong", Ink.BAD, truth != predicted, are_errors=True)


def _column_offer(axis: int, study: Study, view: View) -> Offer:
    result = cast(TableResult, study.result)
    entries: dict[str | None, str] = {None: "Residual"} if axis and "residual" in result.items.quantities else {}
    entries |= {name: name for name in column_choices(result)}
    return entries, plotted_columns(result, view)[axis]


def plotted_columns(result: TableResult, view: View) -> tuple[str, str | None]:
    """Returns the columns across and up. Where the result has residuals, no second column means those."""
    choices, informative = column_choices(result), plotting_columns(result.columns)
    outputs = (Role.SCORE, Role.CONFIDENCE, Role.PROBABILITIES, Role.PREDICTED, Role.TRUTH)
    scores = [name for each in outputs for role, name in result.run.roles if role is each and name in choices]
    x = view.charts.x or next(iter((*informative, *scores, *choices)))
    if "residual" in result.items.quantities:
        return x, view.charts.y
    return x, view.charts.y or next((name for name in (*informative, *scores, *choices) if name != x), x)


def features_chart(result: TableResult, view: View, grouper: Grouper, *, is_shaded: bool) -> Chart | Empty:
    """A classifier's plot `is_shaded` by the class that it predicts."""
    if not result.columns.inputs and view.charts.x is None:
        return Empty("The file holds only truth and predictions. Add the model's inputs as columns to plot them.")
    across, up = plotted_columns(result, view)
    selected, drawn = result.items.selected(view.selection), _sample(result)
    if selected is not None and len(drawn) < result.units:
        rows = np.flatnonzero(selected)
        drawn = np.union1d(drawn, rows if len(rows) <= _MOST_POINTS else rows[subsample(len(rows), _MOST_POINTS)])
    x, y = _plotted(result, across, drawn, 0), _plotted(result, up, drawn, 1)
    known = ~np.isnan(x.values) & ~np.isnan(y.values)
    if not known.any():
        return Empty("No row has a value in both columns. Choose others.")
    lit = known if selected is None else known & selected[drawn]
    size = 6 if len(drawn) < 1500 else 4
    shading = _shading(cast(ClassifierResult, result), view, across, up) if is_shaded and up else None
    marks: list[Mark] = [shading] if shading else []
    marks.append(Points("others", x.values[known & ~lit], y.values[known & ~lit], Ink.MUTED, "", size, 0.2))
    for group in grouper(result, view, drawn):
        name, ink, is_error = group.name, group.ink, group.are_errors
        if (own := group.rows & lit).any():
            side, opacity = (size + 2, 1) if is_error and own.sum() < _FEW_ERRORS else (size, 0.55)
            marks.append(Points(f"group {name}", x.values[own], y.values[own], ink, name, side, opacity, is_error))
    if up is None:
        marks.append(Line("zero", np.array(x.axis.span), np.zeros(2), Ink.MUTED, width=1, dashed=True))
        if not x.axis.ticks and (line := trend(x.values[known], y.values[known])):
            marks.append(Band("band", line.x, line.low, line.high, Ink.NEUTRAL, "10th to 90th percentile"))
            marks.append(Line("trend", line.x, line.median, Ink.TEXT, "Median"))
    shown, total = int(known.sum()), result.units
    caption = f"{shown:,} of {total:,} rows" + (", drawn at random" if len(drawn) < total else "")
    return Chart(
        f"{up or 'Residuals'} against {across}",
        x.axis,
        y.axis,
        tuple(marks),
        caption=" · ".join(filter(None, (caption if shown < total else "", Shading.meaning if shading else ""))),
        region=selected_region(view, x.axis, y.axis),
        table=partial(result.items.in_full, None),
    )


def _plotted(result: TableResult, column: str | None, drawn: Ints, seed: int) -> _Plotted:
    feature = result.items.measure(column or "residual", is_column=column is not None)
    values, span, ticks = feature.values[drawn], _span(result, column), []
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


@stage(entries=4)
def _span(result: TableResult, column: str | None) -> tuple[float, float]:
    """It takes a pass over all rows, which a step of a drag has no time for."""
    values = result.items.measure(column or "residual", is_column=column is not None).values
    known = values[~np.isnan(values)]
    return padded(value_span(known) if len(known) else (0, 1))


@stage(entries=1)
def _sample(result: TableResult) -> Ints:
    return (
        np.arange(result.units) if result.units <= _MOST_POINTS else np.asarray(subsample(result.units, _MOST_POINTS))
    )


def _named_classes(result: ClassifierResult) -> list[int]:
    """Returns the largest classes, which get a colour each."""
    named: list[int] = np.sort(np.argsort(-result.classes.counts.support, kind="stable")[:_CLASS_COLOURS]).tolist()
    return named


def _shading(result: ClassifierResult, view: View, across: str, up: str) -> Shading | None:
    if (grid := _grid(result, across, up)) is None:
        return None
    rows, nearest, extent = grid
    named = _named_classes(result)
    place = np.full(len(result.classes.names) + 1, -1)
    place[named] = np.arange(len(named))
    inks: tuple[AnyInk, ...] = tuple(map(ClassInk, range(len(named))))
    if result.classes.positive_choices and view.charts.grouping is Grouping.OUTCOME:
        inks = (Ink.NEUTRAL, Ink.GOOD)  # those of the true negatives and the true positives
    return Shading("predicted class", place[majority(result.thresholding.predicted(rows), nearest)], inks, extent)


@stage(entries=2)
def _grid(
    result: ClassifierResult, across: str, up: str
) -> tuple[Ints, Ints, tuple[float, float, float, float]] | None:
    """Returns the rows that speak for the plane, those nearest to each of its cells, and its extent."""
    if across == up or any(result.columns.feature(name).labels is not None for name in (across, up)):
        return None
    rows = _sample(result)
    x, y = _plotted(result, across, rows, 0), _plotted(result, up, rows, 1)
    known, extent = ~np.isnan(x.values) & ~np.isnan(y.values), (*x.axis.span, *y.axis.span)
    nearest = nearest_rows(x.values[known], y.values[known], extent)
    return None if nearest is None else (rows[known], nearest, extent)
