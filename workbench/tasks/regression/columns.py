"""The columns of a regression, with those that make it a forecast: its times, series, cutoffs and horizon."""

import re
from collections.abc import Callable
from typing import Self

import numpy as np

from workbench.core.options import Role
from workbench.core.source_table import Feature
from workbench.evaluation.periods import Period, period_of_length
from workbench.evaluation.tables.columns import TableColumns
from workbench.evaluation.tables.dates import DAY
from workbench.metrics.forecasts import horizons, pair_numbers, skips_weekends, time_step, working_days
from workbench.tasks.regression.series_key import as_series, numbered, series_key
from workbench.utils.arrays import Ints
from workbench.utils.caching import stage_property

HORIZON = "horizon"
_CUTOFF = re.compile(r"cut[ _-]?off([ _]?(date|time|ds))?|(forecast[ _]?)?origin", re.IGNORECASE)
_TIME = "ds"  # as Prophet and Nixtla call it; theirs may be whole numbers too
_SERIES = "unique_id"
_COLUMNS_TRIED = 8
FEWEST_ROWS_OF_A_SERIES = 5


class RegressionColumns(TableColumns):
    @property
    def derived(self) -> dict[str, Callable[[], Feature]]:
        derived, source = super().derived, self.run.dataset.source
        if len(key := self._series_columns) > 1:
            derived[self._series_name] = lambda: as_series(self._series_name, list(map(source.feature, key)))
        if self.cutoff_column is not None and self._own_horizon is None:
            derived[self._horizon_name] = lambda: self._whole._derived_horizon[0]
        return derived

    @stage_property
    def is_forecast(self) -> bool:
        if self.parent:
            return self.parent.is_forecast
        if self.time_column is None:
            return False
        if self.run.dataset.source.headers[self.time_column].casefold() == _TIME or self.cutoff_column is not None:
            return True
        # A few visits of each patient are no series to forecast.
        return self.series is not None and self.units >= FEWEST_ROWS_OF_A_SERIES * len(self.series.labels or ())

    @stage_property
    def time_column(self) -> int | None:
        """The place of the column of dates, or of the numbers that stand for them in Nixtla's own layout."""
        if self.parent:
            return self.parent.time_column
        if (place := self._place_named(_TIME)) is None:
            return self.date_column
        times = self.run.dataset.source.feature(place)
        has_layout = any(self._place_named(name) is not None for name in (_SERIES, "cutoff"))
        return place if times.is_date or (times.labels is None and has_layout) else self.date_column

    @stage_property
    def cutoff_column(self) -> int | None:
        """The place of the column that has the last time which each row's forecast could see."""
        if self.parent:
            return self.parent.cutoff_column
        source = self.run.dataset.source
        for place in (place for place in self._free_columns if _CUTOFF.fullmatch(source.headers[place])):
            cutoffs, times = source.feature(place).take(self.run.dataset.source_rows), self.times
            is_alike = times and cutoffs.labels is None and cutoffs.is_date == times.is_date
            if times and is_alike and np.mean(cutoffs.values <= times.values) > 0.5:
                return place
        return None

    @property
    def times(self) -> Feature | None:
        return None if self.time_column is None else self.at_place(self.time_column)

    @property
    def cutoffs(self) -> Feature | None:
        return None if self.cutoff_column is None else self.at_place(self.cutoff_column)

    @property
    def horizon(self) -> Feature | None:
        """Each row's steps from its cutoff, or the numbers in the file's own column of that name."""
        if self._own_horizon is not None:
            return self.at_place(self._own_horizon)
        return None if self.cutoff_column is None else self.feature(self._horizon_name)

    @property
    def step_name(self) -> str:
        """What a step of the horizon is, such as "day"."""
        return self._whole._derived_horizon[1] if self._horizon_name in self.derived else "step"

    @stage_property
    def series(self) -> Feature | None:
        """Its labels are only those of the series that the rows have."""
        return as_series(self._series_name, [self.feature(self._series_name)]) if self._series_columns else None

    @stage_property
    def tells_series_apart(self) -> bool:
        """False if several rows are of one time and cutoff, and no column says which series each belongs to."""
        return bool(self._series_columns) or self._moments().max() + 1 == self.units

    @stage_property
    def _series_columns(self) -> tuple[int, ...]:
        if self.parent:
            return self.parent._series_columns
        if self.time_column is None:
            return ()
        headers, moments = self.run.dataset.source.headers, self._moments()
        named = self._place_named(_SERIES)
        # Nixtla's series need not share their dates. A gap in their names makes the spread NaN.
        if (
            named is not None
            and np.ptp(ids := self.at_place(named).values) > 0
            and pair_numbers(numbered(ids), moments).max() + 1 == self.units
        ):
            return (named,)
        roles = {name: role for role, name in self.run.roles}
        places = [
            place
            for place in self._free_columns
            if place not in (self.time_column, self.cutoff_column)
            and roles.get(headers[place]) in (None, Role.GROUP, Role.ID)
        ]
        places = sorted(places, key=lambda place: headers[place] not in roles)[:_COLUMNS_TRIED]
        key = series_key(list(map(self.at_place, places)), moments)
        return tuple(places[at] for at in key)

    def _moments(self) -> Ints:
        """Returns a number for each row's time and cutoff."""
        return numbered(*(feature.values for feature in (self.times, self.cutoffs) if feature))

    @property
    def _series_name(self) -> str:
        headers, key = self.run.dataset.source.headers, self._series_columns
        return headers[key[0]] if len(key) == 1 else self._unused("series", "series_key")

    @stage_property
    def _own_horizon(self) -> int | None:
        """The place of a forecast's own column of horizons, unless that holds such texts as "3 days"."""
        if (place := self._place_named(HORIZON)) is None or not self.is_forecast:
            return None
        horizon = self.run.dataset.source.feature(place)
        return place if horizon.labels is None and not horizon.is_date else None

    @property
    def _horizon_name(self) -> str:
        return self._unused(HORIZON, f"{HORIZON}_steps")

    def _unused(self, name: str, otherwise: str) -> str:
        return otherwise if name in map(str.casefold, self.run.dataset.source.headers) else name

    def _place_named(self, name: str) -> int | None:
        headers = self.run.dataset.source.headers
        return next((place for place in self._free_columns if headers[place].casefold() == name), None)

    @property
    def _free_columns(self) -> list[int]:
        headers = self.run.dataset.source.headers
        return [place for place, name in enumerate(headers) if name not in self.run.used_columns]

    @property
    def _whole(self) -> Self:
        return self.parent._whole if self.parent else self

    @stage_property
    def _derived_horizon(self) -> tuple[Feature, str]:
        """The horizon of every row of the source, and the name of its step."""
        assert self.time_column is not None
        assert self.cutoff_column is not None
        source = self.run.dataset.source
        times, cutoffs = source.feature(self.time_column), source.feature(self.cutoff_column)
        at, since, series = times.values, cutoffs.values, np.zeros(len(times.values), dtype=int)
        if self._series_columns:
            series = numbered(*(source.feature(place).values for place in self._series_columns))
        step = time_step(at, series) or float(np.min(at - since, where=at > since, initial=np.inf))
        period = period_of_length(step) if times.is_date else None
        name = str(period or "step")
        if period is Period.DAY and skips_weekends(at):
            at, since, step, name = working_days(at), working_days(since), 1, "working day"
        elif step < DAY and times.utc_offsets is not None and cutoffs.utc_offsets is not None:
            at, since = at - times.utc_offsets, since - cutoffs.utc_offsets
        return Feature(self._horizon_name, horizons(at, since, series, step)), name
