"""The list of a forecast's series, worst first, with the model that wins each."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from workbench.evaluation.filtering.syntax import Comparison
from workbench.evaluation.selection import Where
from workbench.evaluation.study import Study
from workbench.figures.builders.overlay import model_ink
from workbench.figures.descriptions.chart import Columns, Empty
from workbench.figures.descriptions.estimates import Estimate, Estimates, TableCell
from workbench.figures.descriptions.palette import AnyInk, Ink
from workbench.figures.view import View
from workbench.metrics.confusion import defined, share
from workbench.metrics.registry import METRICS
from workbench.tasks.regression.forecast import RegressionForecast
from workbench.tasks.regression.result import RegressionResult
from workbench.utils.arrays import Floats
from workbench.utils.progress import Progress
from workbench.utils.text import counted, joined


def has_series(study: Study) -> bool:
    return study.result.forecast is not None and study.result.columns.series is not None


def series_table(study: Study, view: View, progress: Progress) -> Estimates | Empty:
    result = study.result
    assert isinstance(result, RegressionResult)
    forecast, series = result.forecast, result.columns.series
    if forecast is None or series is None:
        return Empty("No column tells several series apart in these rows.")
    errors, baseline = forecast.by_series, forecast.baseline if result.baseline and result.baseline.forecast else None
    numbers = {"mae": errors.mae, "wape": errors.wape, "bias": errors.bias}
    columns = {
        "MAE": _cells("mae", errors.mae),
        "WAPE": _cells("wape", errors.wape),
        "Bias": _cells("bias", errors.bias, errors.mae),
    }
    table: Columns = {series.name: errors.names, "rows": errors.rows, **numbers, "share_of_error": errors.share}
    drawn, inks = errors.share, list[AnyInk]([model_ink(study, result)] * len(errors.names))
    is_compared = baseline is not None and bool(forecast.pairing(baseline))
    if baseline and is_compared:
        drawn, winners = share(*forecast.mae_beside(baseline)), _winners(study, forecast)
        inks = [Ink.GOOD if value < 1 else Ink.BAD if value > 1 else Ink.MUTED for value in drawn.tolist()]
        columns["Relative MAE"] = [
            ("n/a", None) if np.isnan(value) else (f"{value:.2f}", value) for value in drawn.tolist()
        ]
        ranks = {name: rank for rank, name in enumerate(sorted(set(winners)))}
        columns["Best model"] = [(name, ranks[name]) for name in winners]
        table |= {
            f"mae of {other.run.name}": forecast.mae_beside(other.forecast)[1]
            for other in study.others
            if other.forecast
        }
        table |= {"relative_mae": drawn, "best_model": winners}
    order = np.argsort(-errors.mae, kind="stable").tolist()
    rows = tuple(
        Estimate(
            errors.names[at],
            tuple(cells[at] for cells in columns.values()),
            defined(drawn[at]),
            ink=inks[at],
            selection=Where(Comparison(series.name, "=", (errors.names[at],)).text),
            meaning=f"{counted(int(errors.rows[at]), 'row')}, with {errors.share[at]:.1%} of all the error",
        )
        for at in order
    )
    return Estimates(
        f"{result.run.model} by series",
        _caption(study, table.get("best_model", ())),
        (series.name, *columns),
        rows,
        "Relative MAE" if is_compared else "Share of the error",
        {title: [cells[at] for at in order] for title, cells in table.items()},
        1 if is_compared else None,
        as_bars=not is_compared,
        is_in_percent=not is_compared,
    )


def _cells(key: str, values: Floats, decimals_of: Floats | None = None) -> list[TableCell]:
    write = METRICS[key].column_format(map(defined, (values if decimals_of is None else decimals_of).tolist()))
    return [(write(value), value) for value in map(defined, values.tolist())]


def _winners(study: Study, forecast: RegressionForecast) -> list[str]:
    """Returns the model with the lowest MAE on each series, or "tie". Each is held to the rows that it shares."""
    others = [other for other in study.others if other.forecast]
    margins = [np.zeros(len(forecast.series[1]))]
    for other in others:
        assert other.forecast
        own, theirs = forecast.mae_beside(other.forecast)
        margins.append(
            np.where(np.isclose(own, theirs, rtol=1e-12, atol=0), 0, np.nan_to_num(theirs - own, nan=np.inf))
        )
    stacked, names = np.array(margins), [study.result.run.model, *(other.run.model for other in others)]
    is_tie = np.count_nonzero(stacked == stacked.min(axis=0), axis=0) > 1
    return ["tie" if tied else names[best] for best, tied in zip(stacked.argmin(axis=0), is_tie, strict=True)]


def _caption(study: Study, winners: Sequence[str]) -> str:
    result = study.result
    if not winners or result.baseline is None:
        return "Largest MAE first"
    counts = ", ".join(f"{name} {count:,}" for name, count in Counter(winners).most_common())
    return joined(
        "Largest MAE first",
        f"Relative MAE is {result.run.model} ÷ {result.baseline.run.model}",
        f"Series on which each is best: {counts}",
    )
