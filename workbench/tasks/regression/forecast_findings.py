"""Findings on forecasts: losing to a naive one, and the series on which a model fails."""

from collections.abc import Iterator

import numpy as np

from workbench.evaluation.findings.finding import NO_SKILL, Finding
from workbench.evaluation.results.result import Result
from workbench.evaluation.series import series_selection
from workbench.evaluation.statistics.comparison import differences
from workbench.evaluation.study import Study
from workbench.metrics.registry import METRICS
from workbench.tasks.regression.columns import FEWEST_ROWS_OF_A_SERIES
from workbench.tasks.regression.forecast import RegressionForecast
from workbench.tasks.regression.result import RegressionResult
from workbench.utils.arrays import ratio
from workbench.utils.progress import no_progress
from workbench.utils.text import quoted

_FEWEST_SERIES = 5
_FAR_ABOVE = 2  # times the usual WAPE
_NOTABLE = 0.02  # of all the error


def forecast_findings(study: Study, result: RegressionResult) -> Iterator[Finding]:
    if result.forecast is None:
        return
    naive = None if result.is_naive else study.natural_baseline(result)
    if naive and naive.pairing(result):
        yield from _no_better_than_naive(result, naive)
    yield from _failing_series(result, result.forecast)


def _no_better_than_naive(result: RegressionResult, naive: Result) -> Iterator[Finding]:
    change = differences(naive, result, no_progress, tested=False).metrics.get("mae")
    if change and change.size >= 0:
        own, theirs = map(METRICS["mae"].column_format([change.second, change.first]), (change.second, change.first))
        yield Finding(
            "no-better-than-naive",
            title=f"It does not beat {naive.run.model}",
            message=f"Its MAE is {own}, and that of the naive forecast is {theirs}.",
            cost=NO_SKILL,
            figure="compare",
        )


def _failing_series(result: RegressionResult, forecast: RegressionForecast) -> Iterator[Finding]:
    """A large series has a large error, so a series fails only if its WAPE is far above the usual one."""
    errors = forecast.by_series
    is_known = ~np.isnan(errors.wape)
    if np.count_nonzero(is_known) < _FEWEST_SERIES:
        return
    usual = float(np.median(errors.wape[is_known]))
    is_failing = (errors.wape > _FAR_ABOVE * usual) & (errors.rows >= FEWEST_ROWS_OF_A_SERIES)
    # The share of all the error that would go, if the series had the usual WAPE.
    excess = np.where(
        is_failing, errors.share * (1 - ratio(np.full(len(is_failing), usual), np.nan_to_num(errors.wape))), 0
    )
    if excess.sum() < _NOTABLE:
        return
    worst, count = int(excess.argmax()), int(is_failing.sum())
    name = errors.names[worst]
    message = f"Its WAPE is {errors.wape[worst]:.0%}, against {usual:.0%} on a typical series."
    if count > 1:
        message += (
            f" {count:,} series have over twice that, and hold {errors.share[is_failing].sum():.0%} of all the error."
        )
    else:
        message += f" That is {errors.share[worst]:.0%} of all the error."
    yield Finding(
        "failing-series",
        message,
        title=f"It fails {'most ' if count > 1 else ''}on the series {quoted(name)}",
        cost=float(excess.sum()),
        figure="over-time",
        selection=series_selection(result.columns, name),
    )
