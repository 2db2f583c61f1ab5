"""The bootstrap and the supports of a regression."""

import numpy as np

from workbench.core.runs import RegressionRun
from workbench.evaluation.results.part import Sibling, kept_property
from workbench.evaluation.tables.uncertainty import TableUncertainty
from workbench.metrics.support import Support
from workbench.metrics.unit_statistics import UnitStatistic
from workbench.tasks.regression.rows import RegressionRows


class RegressionUncertainty(TableUncertainty):
    run: RegressionRun
    items = Sibling[RegressionRows]()

    def rates(self) -> dict[str, tuple[float, float]]:
        if self.design.weight is not None:
            return {}
        values = self.result.metrics
        trials = {key: self.support(key).count for key in ("within_tolerance", "coverage") if key in values}
        return {key: (round((values[key] or 0) * count), count) for key, count in trials.items()}

    def unit_statistics(self) -> dict[str, UnitStatistic]:
        return {"mae": UnitStatistic(np.abs(self.items.values["residual"]))}

    @kept_property
    def supports(self) -> dict[str, Support]:
        if (bounds := self.items.bounds) is None:
            return {}
        share = np.count_nonzero(~np.isnan(bounds[0])) / self.design.units
        support = Support.of(share * self.row_support.count, self.design.effective("rows with bounds"))
        return {"coverage": support, "interval_width": support}
