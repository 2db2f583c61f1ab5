"""Findings on regressions."""

from collections.abc import Iterator

import numpy as np

from workbench.core.notes import Note
from workbench.evaluation.findings.data_checks import ROWS_TOO_MANY_FOR_LUCK, too_perfect
from workbench.evaluation.findings.finding import NO_SKILL, SET_UP_WRONGLY, Finding
from workbench.evaluation.statistics.intervals import intervals
from workbench.evaluation.tables.dates import DAY
from workbench.metrics.regression import regression_metrics, rising_p_value
from workbench.tasks.regression.over_time import points_in_time
from workbench.tasks.regression.result import RegressionResult
from workbench.utils.arrays import Floats
from workbench.utils.caching import stage
from workbench.utils.numbers import format_amount, format_percent
from workbench.utils.progress import no_progress
from workbench.utils.text import counted, format_day

_FEW = 0.02  # of the rows
_HEAVY_TAIL = 1.4  # RMSE over MAE, which is 1.25 for normal errors
_ROWS_SEEN = 100_000
_FEWEST_ROWS = 30
_SHORTFALL = 0.02  # of coverage; less is no matter, however sure it is
_LARGE_BIAS = 0.5  # of the MAE
_GROWTH = 1.25
_MOST_PERIODS = 60
_BY_CHANCE = 0.001
_NEAR_ZERO = 0.05  # of the typical size of the truth


@stage(entries=1)
def regression_findings(result: RegressionResult) -> list[Note]:
    return [
        *_findings(result),
        *_other_scale(result),
        *_bias(result),
        *_short_coverage(result),
        *_growing_error(result),
        *_too_perfect(result),
    ]


def _findings(result: RegressionResult) -> Iterator[Note]:
    values, run = result.metrics, result.run
    kept = slice(None) if run.dataset.weight is None else run.dataset.weight > 0
    error, size = np.abs(result.items.values["residual"][kept]), np.abs(run.dataset.truth[kept])
    weight, rows = 1 if run.dataset.weight is None else run.dataset.weight[kept] / run.dataset.weight.max(), len(error)
    if (r2 := values["r2"]) is not None and r2 < 0:
        mean = format_amount(result.items.mean_actual)
        yield Finding(
            "worse-than-mean",
            title="Always answering the mean would do better",
            message=f"R² is {format_amount(r2, 3)}, and a constant {mean} gives 0.",
            cost=NO_SKILL,
            figure="predicted-actual",
        )
    few, squares = max(int(rows * _FEW), 1), np.square(error) * weight
    top = np.partition(squares, -few)[-few:].sum()
    # A few heavy weights can hold most of the error too, without any error being large.
    if (
        rows >= 20
        and top > squares.sum() / 2
        and (values["rmse"] or 0) > _HEAVY_TAIL * (values["mae"] or 0)
        and not _errors_are_in_proportion(error, size, few)
    ):
        yield Finding(
            "outliers",
            title="A few huge errors dominate",
            message=f"Just {counted(few, 'row')} of {rows:,} make {top / squares.sum():.0%} of the squared error, so "
            f"RMSE ({format_amount(values['rmse'] or 0)}) is far above MAE ({format_amount(values['mae'] or 0)}).",
            cost=float(np.partition(error * weight, -few)[-few:].sum() / (error * weight).sum()),
            figure="rows",
        )
    if (mape := values["mape"]) and (near := size < _NEAR_ZERO * np.median(size)).any():
        shares = weight * error / size
        if (part := shares[near].sum() / shares.sum()) > 0.25:
            yield Note(
                "mape-unsafe",
                f"MAPE ({mape:.0%}) is unsafe: {part:.0%} of it comes from {counted(int(near.sum()), 'row')} whose "
                "truth is near zero. Read MAE.",
            )


def _errors_are_in_proportion(error: Floats, size: Floats, few: int) -> bool:
    """Returns whether the largest errors are merely those of the largest truths, as with skewed prices."""
    if not size.all():
        return False
    relative = error / size
    return bool(
        np.median(relative[np.argpartition(error, -few)[-few:]]) < 4 * np.median(relative)
        and relative.max() < 20 * relative.mean()
    )


def _other_scale(result: RegressionResult) -> Iterator[Note]:
    """One side is a logarithm if undoing it turns a model that is worse than the mean into a good one."""
    if (r2 := result.metrics["r2"]) is None or r2 >= 0 or result.units < _FEWEST_ROWS // 3:
        return
    truth, predicted = (
        result.items.values[each][:: result.units // _ROWS_SEEN + 1] for each in ("actual", "predicted")
    )
    fits = {}
    for (logged, raw), sides in (
        (("predictions", "truth"), (predicted, truth)),
        (("truth", "predictions"), (truth, predicted)),
    ):
        if np.mean(sides[1] >= 0) < 0.98 or np.median(sides[1]) < 1.5 * np.median(sides[0]):
            continue
        kept = sides[1] > 0
        for name, logarithm in (("exp", np.log), ("expm1", np.log1p), ("10 to the power", np.log10)):
            pair = logarithm(sides[1][kept]), sides[0][kept]
            values = regression_metrics(*(pair if raw == "truth" else pair[::-1])) if kept.any() else {}
            fits[logged, raw, name] = values.get("r2") or 0
    if fits and (best := max(fits.values())) > 0.2:
        logged, raw, name = max(fits, key=fits.__getitem__)
        yield Finding(
            "log-scale",
            title=f"The {logged} may be on a log scale, and the {raw} not",
            message=f"With both as logarithms R² is {best:.2f}, and not {format_amount(r2, 3)}. "
            f"Transform the {logged} back with {name}.",
            cost=SET_UP_WRONGLY,
            figure="predicted-actual",
        )


def _bias(result: RegressionResult) -> Iterator[Finding]:
    bias, mae = result.metrics["bias"] or 0, result.metrics["mae"] or 0
    if result.units < _FEWEST_ROWS or not mae or abs(bias) < _LARGE_BIAS * mae:
        return
    residual, weight = result.items.values["residual"], result.run.dataset.weight
    without = float(np.average(np.abs(residual + bias), weights=weight))
    # A mean that a few huge errors have pulled aside is no bias of the other rows.
    if without >= mae:
        return
    interval = intervals(result, no_progress, "bias").get("bias")
    if interval and interval[0] * interval[1] > 0:
        yield Finding(
            "biased",
            title=f"It predicts too {'high' if bias > 0 else 'low'}",
            message=f"It is off by {format_amount(abs(bias))} on average. Without that, MAE would be "
            f"{format_amount(without)} and not {format_amount(mae)}.",
            cost=1 - without / mae,
            figure="residuals",
        )


def _short_coverage(result: RegressionResult) -> Iterator[Note]:
    level, coverage = result.run.predictions.level, result.metrics.get("coverage")
    if level is None or coverage is None or level - coverage < _SHORTFALL:
        return
    interval = intervals(result, no_progress, "coverage").get("coverage")
    # Half as far again as the 95% interval reaches is three standard errors.
    if interval and level > coverage + 1.5 * (interval[1] - coverage):
        truth, (_, upper) = result.items.values["actual"], result.items.bounds or (0, 0)
        above = np.count_nonzero(truth > upper) / np.count_nonzero(result.items.is_outside | (coverage == 0))
        message = (
            f"The {format_percent(level)} intervals hold only {coverage:.1%} of the truths ({interval[0]:.1%} to "
            f"{interval[1]:.1%}). Of the rest, {above:.0%} lie above the upper bound."
        )
        yield Finding(
            "coverage-short",
            message,
            title="Its prediction intervals are too narrow",
            cost=(level - coverage) / (1 - coverage),
            figure="residuals",
        )


def _growing_error(result: RegressionResult) -> Iterator[Note]:
    """The error must grow from period to period, and faster than the truth does."""
    if (dates := result.columns.dates) is None or len(rows := np.flatnonzero(~np.isnan(dates.values))) < _FEWEST_ROWS:
        return
    weight = np.ones(len(rows)) if result.run.dataset.weight is None else result.run.dataset.weight[rows]
    _, period, _ = points_in_time(dates.values[rows], _MOST_PERIODS)
    parts = (1, result.items.row_loss[rows], np.abs(result.items.values["actual"][rows]), dates.values[rows])
    mass, error, size, time = (
        sums[np.bincount(period, weight) > 0] for sums in (np.bincount(period, weight * each) for each in parts)
    )
    if (third := len(mass) // 3) < 2 or rising_p_value(error / mass) > _BY_CHANCE:
        return
    (early, late), sizes = (
        [each[part].sum() / mass[part].sum() for part in (slice(third), slice(-third, None))] for each in (error, size)
    )
    if late > _GROWTH * early and late * sizes[0] > _GROWTH * early * sizes[1]:
        first, last = (
            format_day(time[part].sum() / mass[part].sum() // DAY * DAY) for part in (slice(third), slice(-third, None))
        )
        numbers = f"MAE is {format_amount(early)} around {first}, and {format_amount(late)} around {last}"
        cost = float(1 - early * mass.sum() / error.sum())
        yield Finding("error-grows", f"{numbers}.", title="The error grows over time", cost=cost, figure="over-time")


def _too_perfect(result: RegressionResult) -> Iterator[Note]:
    if (r2 := result.metrics["r2"] or 0) > 0.99999 and result.units >= ROWS_TOO_MANY_FOR_LUCK:
        yield too_perfect(f"R² is {r2:.6f} on {result.units:,} rows", "predicted-actual")
