"""Ranking metrics, as trec_eval takes them. An item is relevant from grade 1, and its gain is its grade."""

from dataclasses import dataclass

import numpy as np

from workbench.core.datasets import ItemValues
from workbench.utils.arrays import Counts, Floats, Ints, place_in_run, ratio
from workbench.utils.caching import cached_property


@dataclass(frozen=True, eq=False)
class RankedLists:
    """Items in order of query and rank. Ranks start at 1."""

    queries: int
    query: Ints
    item: Ints
    rank: Ints
    score: Floats
    grade: Floats  # NaN where the item is not judged

    @cached_property
    def _useful(self) -> Ints:
        return np.flatnonzero(self.grade > 0)

    def relevant_at(self, k: float) -> Floats:
        rows = self._useful
        return self._by_query(rows, (self.grade[rows] >= 1) & (self.rank[rows] <= k))

    def gain_at(self, k: int) -> Floats:
        """Each query's discounted cumulative gain."""
        rows = self._useful[self.rank[self._useful] <= k]
        return self._by_query(rows, self.grade[rows] / np.log2(self.rank[rows] + 1))

    def span_of(self, query: int) -> Ints:
        return np.arange(*np.searchsorted(self.query, [query, query + 1]))

    def _by_query(self, rows: Ints, amounts: Counts) -> Floats:
        return np.bincount(self.query[rows], amounts, self.queries).astype(float)


@dataclass(frozen=True, eq=False)
class Rankings:
    """What was retrieved, beside the best order of all that was judged. Methods give a value for each query."""

    retrieved: RankedLists
    ideal: RankedLists

    @classmethod
    def of(cls, retrieved: ItemValues, judged: ItemValues, queries: int) -> "Rankings":
        """Equal scores go by item, falling."""
        items = int(max(retrieved.item.max(initial=0), judged.item.max(initial=0))) + 1
        keys, wanted = (part.query.astype(np.int64) * items + part.item for part in (judged, retrieved))
        by_key = np.argsort(keys)
        at = np.searchsorted(keys[by_key], wanted)
        grade = np.where(np.r_[keys[by_key], -1][at] == wanted, np.r_[judged.value[by_key], 0][at], np.nan)

        def ranked(part: ItemValues, grades: Floats) -> RankedLists:
            order = np.lexsort((-part.item.astype(np.int64), -part.value, part.query))
            query = part.query[order]
            return RankedLists(
                queries, query, part.item[order], place_in_run(query) + 1, part.value[order], grades[order]
            )

        return cls(ranked(retrieved, grade), ranked(judged, judged.value))

    @cached_property
    def relevant(self) -> Floats:
        return self.ideal.relevant_at(np.inf)

    def at(self, k: int) -> dict[str, Floats]:
        found = self.retrieved.relevant_at(k)
        return {
            f"ndcg@{k}": ratio(self.retrieved.gain_at(k), self.ideal.gain_at(k)),
            f"recall@{k}": ratio(found, self.relevant),
            f"precision@{k}": found / k,
        }

    @cached_property
    def overall(self) -> dict[str, Floats]:
        lists = self.retrieved
        hits = np.flatnonzero(lists.grade >= 1)
        query, rank = lists.query[hits], lists.rank[hits]
        found = place_in_run(query) + 1
        return {
            "map": ratio(np.bincount(query, found / rank, lists.queries), self.relevant),
            "mrr": np.bincount(query, (found == 1) / rank, lists.queries).astype(float),
        }
