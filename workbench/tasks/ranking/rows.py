"""The rows of a ranking, each of which is a query."""

import numpy as np

from workbench.core.runs import RankingRun
from workbench.evaluation.results.listing import Field, Listing, label_field, number_field
from workbench.evaluation.results.part import Sibling, kept_property
from workbench.evaluation.results.review import Review
from workbench.evaluation.selection import Selection, Skipped
from workbench.evaluation.tables.rows import TableRows
from workbench.metrics.ranking import Rankings
from workbench.metrics.registry import METRICS
from workbench.utils.arrays import Floats, Ints
from workbench.utils.caching import stage_property

_CURVE_POINTS = 100

_QUERY_NAMES = {"map": "AP", "mrr": "Reciprocal rank"}  # of the metrics, for one query


class RankingRows(TableRows):
    run: RankingRun

    change_words = ("Worse", "Better")

    lists_skipped = False
    review = Sibling[Review]()

    @stage_property
    def rankings(self) -> Rankings:
        return Rankings.of(self.run.predictions.retrieved, self.run.dataset.judged, self.units)

    @kept_property
    def by_query(self) -> dict[str, Floats]:
        return self.rankings.at(self.settings.k) | self.rankings.overall

    @property
    def extent(self) -> str:
        retrieved, judged = len(self.run.predictions.retrieved.item), len(self.run.dataset.judged.item)
        return f"{super().extent} · {retrieved:,} retrieved · {judged:,} judged"

    @property
    def longest(self) -> int:
        return self._longest

    @stage_property
    def _longest(self) -> int:
        return int(self.rankings.retrieved.rank.max(initial=1))

    @stage_property
    def curves(self) -> tuple[Ints, dict[str, Floats]]:
        """Cut-offs up to the longest list's length, and nDCG, recall and precision at each."""
        ends = np.r_[1 : min(self.longest, _CURVE_POINTS // 2) + 1, np.linspace(1, self.longest, _CURVE_POINTS // 2)]
        cuts = np.unique(ends.round().astype(int))
        means = np.array([[values.mean() for values in self.rankings.at(k).values()] for k in cuts.tolist()])
        return cuts, dict(zip(("nDCG", "Recall", "Precision"), means.T, strict=True))

    @property
    def row_score(self) -> Floats:
        return self.by_query[f"ndcg@{self.settings.k}"]

    @property
    def row_loss(self) -> Floats:
        return -self.row_score

    @property
    def row_error(self) -> Floats:
        return 1 - self.row_score

    @property
    def error_key(self) -> str:
        return f"ndcg@{self.settings.k}"

    def in_order(self, selection: Selection | None) -> Ints:
        """Here the order follows the cut-off."""
        if (in_order := self.review.items_of(selection)) is not None:
            return in_order
        order, mask = np.argsort(self.row_score, kind="stable"), self.selected(selection)
        return order if mask is None else order[mask[order]]

    def outcome_title(self, row: int) -> str:
        return f"Query {self.run.dataset.queries[row]}"

    def outcome_words(self, row: int) -> tuple[str, str]:
        ndcg, *others = (
            f"{_QUERY_NAMES.get(key) or METRICS[key].name} {own[row]:.3f}" for key, own in self.by_query.items()
        )
        return "No results" if self.is_unanswered(row) else ndcg, " · ".join(others)

    def _fields(self) -> list[Field]:
        return [
            label_field("Query", lambda rows: rows, self.run.dataset.queries),
            *(
                number_field(_QUERY_NAMES.get(key) or METRICS[key].name, values, 3)
                for key, values in self.by_query.items()
            ),
            number_field("Relevant", self.rankings.relevant, 0),
        ]

    def listing(self, selection: Selection | None) -> Listing:
        if isinstance(selection, Skipped):
            return super().listing(selection)
        return Listing(self.in_order(selection), tuple(self._fields()))

    def query_in_view(self, item_id: int | None, selection: Selection | None) -> int | None:
        """Returns the index of the query with that id, or else of the selection's worst."""
        if (chosen := self.index_of(item_id)) is not None:
            return chosen
        rows = self.in_order(selection)
        return int(rows[0]) if len(rows) else None

    def ranked_list(self, query: int) -> Listing:
        """What was retrieved, then the relevant items that were not."""
        found, ideal = self.rankings.retrieved, self.rankings.ideal
        own, judged = found.span_of(query), ideal.span_of(query)
        lost = judged[(ideal.grade[judged] >= 1) & ~np.isin(ideal.item[judged], found.item[own])]
        blank = np.full(len(lost), np.nan)
        item, grade = np.r_[found.item[own], ideal.item[lost]], np.r_[found.grade[own], ideal.grade[lost]]
        rank, k = np.r_[found.rank[own], blank], self.settings.k
        outcome = np.select([np.isnan(rank), (grade >= 1) & (rank <= k), grade >= 1, np.isnan(grade)], [0, 1, 2, 3], 4)
        words = ("✗ not retrieved", "✓ relevant", f"↓ relevant, past {k}", "not judged", "")
        fields = (
            number_field("Rank", rank, 0),
            label_field("Item", item.__getitem__, self.run.dataset.items),
            label_field("Outcome", outcome.__getitem__, words),
            number_field("Score", np.r_[found.score[own], blank]),
            number_field("Grade", grade),
        )
        return Listing(np.arange(len(item)), fields)
