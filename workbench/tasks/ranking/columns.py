"""The columns of a ranking."""

from collections.abc import Container

from workbench.core.runs import RankingRun
from workbench.evaluation.tables.columns import TableColumns

_TREC_COLUMNS = ("Q0", "iteration", "rank", "tag")  # they say nothing of a query


class RankingColumns(TableColumns):
    run: RankingRun

    @property
    def inputs(self) -> list[str]:
        return [name for name in super().inputs if name not in _TREC_COLUMNS]

    @property
    def of_a_row(self) -> Container[str]:
        return self.inputs
