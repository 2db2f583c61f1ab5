"""The bootstrap and the supports of a ranking."""

from workbench.core.runs import RankingRun
from workbench.evaluation.results.part import Sibling
from workbench.evaluation.tables.uncertainty import TableUncertainty
from workbench.metrics.bootstrap import Resampler
from workbench.metrics.unit_statistics import UnitStatistic, resampler_of
from workbench.tasks.ranking.rows import RankingRows


class RankingUncertainty(TableUncertainty):
    run: RankingRun
    items = Sibling[RankingRows]()

    def unit_statistics(self) -> dict[str, UnitStatistic]:
        return {key: UnitStatistic(values) for key, values in self.items.by_query.items()}

    def resampler(self) -> Resampler:
        return resampler_of(self.unit_statistics())
