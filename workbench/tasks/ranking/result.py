"""Ranked lists. A row is a query, and the operating point is the cut-off K."""

from collections.abc import Iterator

import numpy as np

from workbench.core.notes import Note
from workbench.core.options import Task
from workbench.core.runs import RankingRun, TableRun
from workbench.evaluation.results.pairing import Pairing, pair_by_name
from workbench.evaluation.results.part import PartOf
from workbench.evaluation.tables.result import TableResult
from workbench.metrics.probability import weighted_means
from workbench.metrics.registry import Values
from workbench.tasks.ranking.columns import RankingColumns
from workbench.tasks.ranking.review import RankingReview
from workbench.tasks.ranking.rows import RankingRows
from workbench.tasks.ranking.uncertainty import RankingUncertainty
from workbench.utils.text import counted


class RankingResult(TableResult):
    task = Task.RANKING.value
    unit_noun = "query"
    run: RankingRun
    items = PartOf(RankingRows)
    columns = PartOf(RankingColumns)
    review = PartOf(RankingReview)

    def _metrics(self) -> Values:
        return weighted_means(self.items.by_query, None)

    @property
    def headline(self) -> tuple[str, ...]:
        return tuple(self.metrics)

    @property
    def uncertainty(self) -> RankingUncertainty:
        return RankingUncertainty(self)

    def _pair_with(self, other: TableRun) -> Pairing:
        assert isinstance(other, RankingRun)
        return pair_by_name(self.run, other, self.run.dataset.queries, other.dataset.queries)

    def _own_notes(self) -> Iterator[Note]:
        is_barren, unanswered = self.items.rankings.relevant == 0, self.run.predictions.unanswered
        if barren := int(np.count_nonzero(is_barren if unanswered is None else is_barren & ~unanswered)):
            yield Note("undefined-metric", f"No item is relevant to {counted(barren, 'query')}. Such a query scores 0.")
