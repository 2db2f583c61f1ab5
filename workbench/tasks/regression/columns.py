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
from workbench.utils.arrays import Floats, Ints
from workbench.utils.caching import stage_property

HORIZON = "horizon"
_CUTOFF = re.compile(r"cut[ _-]?off([ _]?(date|time|ds))?|(forecast[ _]?)?origin", re.IGNORECASE)
_TIME = "ds"  # as Prophet and Nixtla call it; theirs may be whole numbers too
_COLUMNS_TRIED = 8


class RegressionColumns(TableColumns):
    @property
    def derived(self) -> dict[str, Callable[[], Feature]]:
        if self.cutoff_column is None or HORIZON in map(str.casefold, self.run.dataset.source.headers):
            return super().derived
        return super().derived | {HORIZON: lambda: self._whole._derived_horizon[0]}

    @property
    def is_forecast(self) -> bool:
        if self.time_column is None:
            return False
        is_named_so = self.run.dataset.source.headers[self.time_column].casefold() == _TIME
        return is_named_so or self.cutoff_column is not None or self._series_column is not None

    @stage_property
    def time_column(self) -> int | None:
        """The place of the column of dates, or of the numbers that stand for them."""
        if self.parent:
            return self.parent.time_column
        source = self.run.dataset.source
        named = (place for place in self._free_columns if source.headers[place].casefold() == _TIME)
        return next((place for place in named if source.feature(place).labels is None), self.date_column)

    @stage_property
    def cutoff_column(self) -> int | None:
        """The place of the column that has the last time which each row's forecast could see."""
        if self.parent:
            return self.parent.cutoff_column
        source = self.run.dataset.source
        for place in (place for place in self._free_columns if _CUTOFF.fullmatch(source.headers[place])):
            cutoffs, times = source.feature(place), self.times
            if times and cutoffs.labels is None and cutoffs.is_date == times.is_date:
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
        if not self.is_forecast or HORIZON not in map(str.casefold, self.names):
            return None
        horizon = self.feature(HORIZON)
        return horizon if horizon.labels is None and not horizon.is_date else None

    @property
    def step_name(self) -> str:
        """What a step of the horizon is, such as "day"."""
        return self._whole._derived_horizon[1] if HORIZON in self.derived else "step"

    @stage_property
    def series(self) -> Feature | None:
        """Its labels are only those of the series that the rows have."""
        if self._series_column is None:
            return None
        feature = self.at_place(self._series_column)
        values, series = np.unique(feature.values, return_inverse=True)
        labels = [feature.labels[int(value)] if feature.labels else f"{value:.0f}" for value in values.tolist()]
        return Feature(feature.name, series.astype(float), labels)

    @stage_property
    def _series_column(self) -> int | None:
        """The place of the first column whose every value has each time at most once for a cutoff, if times recur."""
        if self.parent:
            return self.parent._series_column
        if (times := self.times) is None:
            return None
        moments = _numbered(times.values)
        if self.cutoffs:
            moments = pair_numbers(moments, _numbered(self.cutoffs.values))
        # Where only a few times recur, as among sales that are dated to the minute, any column would pass by luck.
        if 3 * (int(moments.max()) + 1) > 2 * len(moments) and not self._named_series:
            return None
        source = self.run.dataset.source
        roles = [name for role, name in self.run.roles if role in (Role.GROUP, Role.ID)]
        inputs = (
            source.headers[place] for place in self._free_columns if place not in (self.time_column, self.cutoff_column)
        )
        taken = {name for role, name in self.run.roles if role not in (Role.GROUP, Role.ID)}
        names = [
            name
            for name in dict.fromkeys((*self._named_series, *roles, *inputs))
            if name in source.headers and name not in taken
        ]
        for place in map(source.headers.index, names[:_COLUMNS_TRIED]):
            feature = self.at_place(place)
            values, series = np.unique(feature.values, return_inverse=True)
            are_several = 1 < len(values) <= len(series) / (1 if feature.name in self._named_series else 2)
            may_be = are_several and not feature.is_date and (values == values.round()).all()
            if may_be and pair_numbers(series, moments).max() + 1 == len(series):
                return place
        return None

    @property
    def _named_series(self) -> list[str]:
        return [name for name in self.run.dataset.source.headers if name.casefold() == "unique_id"]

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
        if self._series_column is not None:
            series = _numbered(source.feature(self._series_column).values)
        step = time_step(at, series) or float(np.min(at - since, where=at > since, initial=np.inf))
        period = period_of_length(step) if times.is_date else None
        name = str(period or "step")
        if period is Period.DAY and skips_weekends(at):
            at, since, step, name = working_days(at), working_days(since), 1, "working day"
        elif step < DAY and times.utc_offsets is not None and cutoffs.utc_offsets is not None:
            at, since = at - times.utc_offsets, since - cutoffs.utc_offsets
        return Feature(HORIZON, horizons(at, since, series, step)), name


def _numbered(values: Floats) -> Ints:
    return np.unique(values, return_inverse=True)[1]
