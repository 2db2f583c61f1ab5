"""The part of a result whose rows are forecasts: of one or more series, at some times, and maybe from cutoffs."""

from abc import abstractmethod
from collections.abc import Sequence

from workbench.core.runs import Run
from workbench.evaluation.results.part import Part
from workbench.metrics.forecasts import Wins, means_by
from workbench.utils.arrays import Floats, Ints
from workbench.utils.caching import stage


class Forecast(Part):
    @property
    @abstractmethod
    def errors(self) -> Floats:
        """Each row's absolute error."""

    @property
    @abstractmethod
    def series(self) -> tuple[Ints, Sequence[str]]:
        """Each row's series, as a place among the names that follow. A lone series is called ""."""

    @property
    @abstractmethod
    def tells_series_apart(self) -> bool:
        """False if the rows are of several series, which are all taken as one."""

    def mae_beside(self, other: "Forecast") -> tuple[Floats, Floats]:
        """Returns this model's MAE and the other's in each of the series, on the rows that pair."""
        return self._mae_beside(other.run, other=other)

    def wins(self, baseline: "Forecast") -> Wins | None:
        """Returns how it fares against the baseline series by series, or None if that cannot be told."""
        is_known = self.tells_series_apart and self.result.pairing(baseline.result)
        return Wins.of(*self.mae_beside(baseline)) if is_known else None

    @stage(entries=8)
    def _mae_beside(self, run: Run, *, other: "Forecast") -> tuple[Floats, Floats]:
        pairing, (series, names), weight = (
            self.result.pairing(other.result),
            self.series,
            self.result.uncertainty.design.weight,
        )
        own, theirs = (
            means_by(series[pairing.own], errors, None if weight is None else weight[pairing.own], len(names))
            for errors in (self.errors[pairing.own], other.errors[pairing.other])
        )
        return own, theirs
