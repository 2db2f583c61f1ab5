"""Whole calendar periods."""

from enum import StrEnum

import numpy as np

from workbench.utils.arrays import Floats


class Period(StrEnum):
    HOUR = "hour"
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    QUARTER = "quarter"
    YEAR = "year"


_MONDAY = 4  # 5 January 1970, in days
_MEAN_SECONDS = {
    Period.HOUR: 3_600,
    Period.DAY: 86_400,
    Period.WEEK: 604_800,
    Period.MONTH: 2_629_746,
    Period.QUARTER: 7_889_238,
    Period.YEAR: 31_556_952,
}


def finest_period(seconds: Floats, most: int) -> Period:
    """Returns the shortest period of which the dates span at most about so many."""
    span = float(seconds.max() - seconds.min())
    return next((period for period, length in _MEAN_SECONDS.items() if span / length < most), Period.YEAR)


def period_starts(seconds: Floats, period: Period) -> Floats:
    """Returns the start of each date's period, in seconds. Weeks start on a Monday."""
    unit = {Period.HOUR: "h", Period.DAY: "D", Period.WEEK: "D", Period.YEAR: "Y"}.get(period, "M")
    numbers = np.floor(seconds).astype(np.int64).astype("datetime64[s]").astype(f"datetime64[{unit}]").astype(np.int64)
    if period is Period.WEEK:
        numbers -= (numbers - _MONDAY) % 7
    elif period is Period.QUARTER:
        numbers -= numbers % 3
    return numbers.astype(f"datetime64[{unit}]").astype("datetime64[s]").astype(float)


def period_of_length(seconds: float) -> Period | None:
    """Returns the period that is about so long, if one is."""
    return next((period for period, length in _MEAN_SECONDS.items() if abs(seconds / length - 1) < 0.1), None)
