"""Ranked lists. A row is a query, and the operating point is the cut-off K."""

from collections.abc import Iterator

import numpy as np

from workbench.data.arrays import Floats, Ints
from workbench.data.caching import cached_property
from workbench.data.errors import InputError
from workbench.data.notes import Note, counted
from workbench.data.options import Options, Task
from workbench.data.runs import RankingRun
from workbench.evaluation.listing import Field, Listing, label_field, number_field
from workbench.evaluation.parts import Settings
from workbench.evaluation.result import shared_property
from workbench.evaluation.selection import Selection
from workbench.evaluation.table_result import TableResult
from workbench.metrics.bootstrap import Resampler
from workbench.metrics.probability import weighted_means
from workbench.metrics.ranking import Rankings
from workbench.metrics.registry import METRICS, Values

_CURVE_POINTS = 100


def evaluate_ranking(run: RankingRun, settings: Settings, options: Options) -> "RankingResult":
    if options.threshold is not None or options.positive is not None:
        raise InputError(f"{run.name} was read as ranking, which has --k, but no --threshold or --positive.")
    return RankingResult(run, settings)


class RankingResult(TableResult):
    task = Task.RANKING
    item_noun = unit_noun = "query"
    change_words = ("Worse", "Better")
    lists_skipped = False
    run: RankingRun

    @shared_property
    def _rankings(self) -> Rankings:
        return Rankings.of(self.run.retrieved, self.run.judged, self.units)

    @cached_property
    def _by_query(self) -> dict[str, Floats]:
        return self._rankings.at(self.settings.k) | self._rankings.overall

    def _metrics(self) -> Values:
        return weighted_means(self._by_query, None)

    @property
    def headline(self) -> tuple[str, ...]:
        return tuple(self.metrics)

    @property
    def extent(self) -> str:
        return f"{super().extent} · {len(self.run.retrieved.item):,} retrieved · {len(self.run.judged.item):,} judged"

    @shared_property
    def longest(self) -> int:
        return int(self._rankings.retrieved.rank.max())

    @shared_property
    def curves(self) -> tuple[Ints, dict[str, Floats]]:
        """Cut-offs up to the longest list's length, and nDCG, recall and precision at each."""
        ends = np.r_[1 : min(self.longest, _CURVE_POINTS // 2) + 1, np.linspace(1, self.longest, _CURVE_POINTS // 2)]
        cuts = np.unique(ends.round().astype(int))
        means = np.array([[values.mean() for values in self._rankings.at(k).values()] for k in cuts.tolist()])
        return cuts, dict(zip(("nDCG", "Recall", "Precision"), means.T, strict=True))

    @property
    def merit(self) -> Floats:
        return self._by_query[f"ndcg@{self.settings.k}"]

    @property
    def _wrongness(self) -> Floats:
        return -self.merit

    def rows(self, selection: Selection | None) -> Ints:
        """Here the order follows the cut-off."""
        order, mask = np.argsort(self.merit, kind="stable"), self.selected(selection)
        return order if mask is None else order[mask[order]]

    def resampler(self) -> Resampler:
        return lambda times: weighted_means(self._by_query, times) if times.any() else {}

    def _fields(self) -> list[Field]:
        names = {"map": "AP", "mrr": "1 / first rank"}
        return [
            label_field("Query", lambda rows: rows, self.run.queries),
            *(
                number_field(names.get(key) or METRICS[key].name, values, ".3f")
                for key, values in self._by_query.items()
            ),
            number_field("Relevant", self._rankings.relevant, ",.0f"),
        ]

    def listing(self, selection: Selection | None) -> Listing:
        return Listing(self.rows(selection), tuple(self._fields()))

    def query_in_view(self, chosen: int | None, selection: Selection | None) -> int | None:
        return next(iter(self.rows(selection)[:1].tolist()), None) if chosen is None else chosen

    def ranked_list(self, query: int) -> Listing:
        """What was retrieved, then the relevant items that were not."""
        found, ideal = self._rankings.retrieved, self._rankings.ideal
        own, judged = found.span_of(query), ideal.span_of(query)
        lost = judged[(ideal.grade[judged] >= 1) & ~np.isin(ideal.item[judged], found.item[own])]
        blank = np.full(len(lost), np.nan)
        item, grade = np.r_[found.item[own], ideal.item[lost]], np.r_[found.grade[own], ideal.grade[lost]]
        rank, k = np.r_[found.rank[own], blank], self.settings.k
        outcome = np.select([np.isnan(rank), (grade >= 1) & (rank <= k), grade >= 1, np.isnan(grade)], [0, 1, 2, 3], 4)
        words = ("✗ not retrieved", "✓ relevant", f"↓ relevant, past {k}", "not judged", "")
        fields = (
            number_field("Rank", rank, ".0f"),
            label_field("Item", item.__getitem__, self.run.items),
            number_field("Score", np.r_[found.score[own], blank]),
            number_field("Grade", grade, "g"),
            label_field("Outcome", outcome.__getitem__, words),
        )
        return Listing(np.arange(len(item)), fields)

    def _own_notes(self) -> Iterator[Note]:
        if barren := int(np.count_nonzero(self._rankings.relevant == 0)):
            yield Note("undefined-metric", f"No item is relevant to {counted(barren, 'query')}, which count as 0.")
