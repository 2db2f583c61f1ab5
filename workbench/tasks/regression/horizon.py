"""Each forecast's error, and the coverage of its intervals, by how far ahead it looks."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from workbench.evaluation.filtering.filters import number_text
from workbench.evaluation.filtering.syntax import And, Comparison
from workbench.evaluation.selection import Where
from workbench.evaluation.statistics.common_ground import on_shared_units
from workbench.evaluation.study import Study
from workbench.figures.builders.overlay import Overlay, overlays
from workbench.figures.descriptions.chart import Axis, Chart, Columns, Empty, Line, Points, Readout, padded
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.metrics.confusion import defined
from workbench.metrics.registry import METRICS
from workbench.metrics.regression import value_span
from workbench.tasks.regression.columns import HORIZON
from workbench.tasks.regression.result import RegressionResult
from workbench.utils.arrays import Floats
from workbench.utils.numbers import format_percent
from workbench.utils.text import counted, joined, plural

_Key = Literal["mae", "coverage"]
_MOST_DOTS, _MOST_WIDE_POINTS = 40, 200
_FEWEST_POINTS, _ROWS_IN_A_POINT = 12, 50
_NO_HORIZON = Empty("There is no horizon. Add a column of cutoffs, with the last date that each forecast could see.")


def has_horizon(study: Study) -> bool:
    return isinstance(study.result, RegressionResult) and study.result.columns.horizon is not None


def has_bounds_and_horizon(study: Study) -> bool:
    peers = study.peers(study.result)
    return has_horizon(study) and any(isinstance(own, RegressionResult) and own.items.bounds for own in peers)


def horizon_chart(result: RegressionResult, view: View, study: Study, *, key: _Key) -> Chart | Empty:
    horizon = result.columns.horizon
    if horizon is None or not len(steps := np.unique(horizon.values[~np.isnan(horizon.values)])):
        return _NO_HORIZON
    # One series has only a row a cutoff at each step, which would show nothing but noise.
    together = max(min(math.ceil(_ROWS_IN_A_POINT * len(steps) / result.units), len(steps) // _FEWEST_POINTS), 1)
    first, last = (
        steps[::together],
        np.r_[steps[together - 1 :: together], steps[-1]][: math.ceil(len(steps) / together)],
    )
    x, values = (first + last) / 2, _by_model(study, result, key, first)
    if not values:
        return Empty("No model has the bounds of a prediction interval.")
    lines = [_line(model, x, own) for model, own in values.items()]
    dots = [Points(f"dots of {line.key}", line.x, line.y, line.ink, size=4) for line in lines if len(x) <= _MOST_DOTS]
    up, promised = _value_axis(study, key, lines)
    metric, unit = METRICS[key], result.columns.step_name

    def nearest(place: float) -> int:
        return int(np.argmin(np.abs(x - place)))

    def name_of(at: int) -> str:
        return " to ".join(dict.fromkeys((f"{first[at]:g}", f"{last[at]:g}")))

    def read(place: float, _: float) -> Readout:
        at = nearest(place)
        texts = (
            f"{model.result.run.model} {metric.format(defined(own[at]))}" for model, own in reversed(values.items())
        )
        return Readout(x[at], np.nan_to_num(values[shown][at]), "\n".join((f"Horizon {name_of(at)}", *texts)))

    def table() -> Columns:
        exact = _by_model(study, result, key, steps)
        return {HORIZON: steps} | {f"{key} of {model.result.run.name}": own for model, own in exact.items()}

    shown = list(values)[-1]
    known = np.flatnonzero(~np.isnan(values[shown]))
    ends = (f"{metric.format(values[shown][at])} at horizon {name_of(at)}" for at in sorted({known[0], known[-1]}))
    # Fractions of a step mean nothing.
    ticks = tuple((step, f"{step:g}") for step in steps.tolist()) if len(steps) <= 6 else ()
    return Chart(
        f"{metric.name} by horizon",
        Axis(f"Horizon ({plural(unit)} ahead)", padded(value_span(steps)), ticks=ticks),
        up,
        (*promised, *lines, *dots),
        joined(
            shown.label(", and ".join(ends)), f"A point stands for {counted(together, unit)}" if together > 1 else ""
        ),
        read=read,
        pick=lambda place: _selection(horizon.name, first[nearest(place)], last[nearest(place)]),
        table=table,
    )


def _by_model(
    study: Study, result: RegressionResult, key: _Key, starts: Floats
) -> dict[Overlay[RegressionResult], Floats]:
    """Returns the values of each model that has any, on the rows that all of them have. That in view is last."""
    models, values = overlays(study, result), {}
    for model, own in zip(models, on_shared_units([model.result for model in models], "mae"), strict=True):
        assert isinstance(own, RegressionResult)
        if own.forecast and not np.isnan(found := own.forecast.by_horizon(key, starts)).all():
            values[model] = found
    return values


def _line(model: Overlay[RegressionResult], x: Floats, values: Floats) -> Line:
    is_known, width = ~np.isnan(values), model.width if len(x) <= _MOST_WIDE_POINTS else 1
    return Line(model.key("curve"), x[is_known], values[is_known], model.ink, model.name, width)


def _value_axis(study: Study, key: _Key, lines: Sequence[Line]) -> tuple[Axis, list[Line]]:
    """Returns the axis, and a line for each coverage that a model promises."""
    heights = np.concatenate([line.y for line in lines])
    if key == "mae":
        return Axis("MAE", (0, 1.08 * float(heights.max()) or 1)), []
    ends = np.array(value_span(np.concatenate([line.x for line in lines])))
    levels = sorted({level for own in study.peers(study.result) if (level := own.items.interval_level)})
    promised = [
        Line(f"level {level}", ends, np.full(2, level), Ink.MUTED, f"Promised {format_percent(level)}", 1, dashed=True)
        for level in levels
    ]
    lowest = min(0.5, *levels, float(heights.min()))
    shares = [percent / 100 for percent in range(0, 101, 10 if lowest >= 0.5 else 25) if percent >= 100 * lowest]
    return Axis("Coverage", padded((lowest, 1)), ticks=tuple((at, format_percent(at)) for at in shares)), promised


def _selection(column: str, first: float, last: float) -> Where:
    if first == last:
        return Where(Comparison(column, "=", (number_text(first),)).text)
    return Where(
        And((Comparison(column, ">=", (number_text(first),)), Comparison(column, "<=", (number_text(last),)))).text
    )
