"""Findings on regressions."""

from collections.abc import Iterator

import numpy as np

from workbench.core.notes import Note
from workbench.tasks.regression.result import RegressionResult
from workbench.utils.caching import stage
from workbench.utils.numbers import format_amount
from workbench.utils.text import counted

_FEW = 0.02  # of the rows
_HEAVY_TAIL = 1.4  # RMSE over MAE, which is 1.25 for normal errors
_NEAR_ZERO = 0.05  # of the typical size of the truth


@stage(entries=1)
def regression_findings(result: RegressionResult) -> list[Note]:
    return list(_findings(result))


def _findings(result: RegressionResult) -> Iterator[Note]:
    values, run = result.metrics, result.run
    kept = slice(None) if run.dataset.weight is None else run.dataset.weight > 0
    error, size = np.abs(result.values["residual"][kept]), np.abs(run.dataset.truth[kept])
    weight, rows = 1 if run.dataset.weight is None else run.dataset.weight[kept] / run.dataset.weight.max(), len(error)
    if (r2 := values["r2"]) is not None and r2 < 0:
        mean = format_amount(result.mean_actual)
        message = f"R² is {format_amount(r2, 3)}: always answering the mean, {mean}, would do better."
        yield Note("worse-than-mean", message, 80, "predicted-actual")
    few, squares = max(int(rows * _FEW), 1), np.square(error) * weight
    top = np.partition(squares, -few)[-few:].sum()
    # A few heavy weights can hold most of the error too, without any error being large.
    if rows >= 20 and top > squares.sum() / 2 and (values["rmse"] or 0) > _HEAVY_TAIL * (values["mae"] or 0):
        yield Note(
            "outliers",
            f"Just {counted(few, 'row')} of {rows:,} make {top / squares.sum():.0%} of the squared error, so "
            f"RMSE ({format_amount(values['rmse'] or 0)}) is far above MAE ({format_amount(values['mae'] or 0)}).",
            50,
            "residuals",
        )
    if (mape := values["mape"]) and (near := size < _NEAR_ZERO * np.median(size)).any():
        shares = weight * error / size
        if (part := shares[near].sum() / shares.sum()) > 0.25:
            yield Note(
                "mape-unsafe",
                f"MAPE ({mape:.0%}) is unsafe: {part:.0%} of it comes from {counted(int(near.sum()), 'row')} whose "
                "truth is near zero. Read MAE.",
                30,
                "predicted-actual",
            )
