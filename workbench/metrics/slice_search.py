"""Searching one and two conditions for the slice in which a value is most surely raised.

Each column has been cut into bins, and a condition is a set of bins. So the sums of every pair of conditions come from
one two-way histogram and two matrix products. The p-value allows for every condition that was tried (Bonferroni's
bound), with half of the chance given to single conditions and half to pairs.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from typing import cast

import numpy as np

from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.progress import Progress

FEWEST_ITEMS = 20
_MOST_PAIRED_COLUMNS = 20
_PAIR_HANDICAP = 0.97
_CHECKED = 12  # candidates, in falling order of their score, that get the test which allows for clusters


@dataclass(frozen=True, eq=False)
class BinnedColumn:
    codes: Ints  # each item's bin
    conditions: Floats  # (conditions, bins): 1 where the condition holds the bin
    handicap: Floats  # a factor on each condition's score, so that a plainer one wins where both say the same


@dataclass(frozen=True, eq=False)
class Candidate:
    conditions: tuple[tuple[int, int], ...]  # each a column, and one of its conditions
    p_value: float


class SliceSearch:
    """The `values` are 0 or 1, or else ranks. With `changes`, a slice's sum of those must be above 0 too."""

    def __init__(
        self, columns: Sequence[BinnedColumn], values: Floats, clusters: Ints | None, changes: Floats | None = None
    ) -> None:
        self._columns, self._values, self._clusters, self._changes = columns, values, clusters, changes
        self._is_binary = changes is None and bool(np.isin(values, (0, 1)).all())
        self._weights = [None, values, *([] if changes is None else [changes, changes**2])]
        self.is_left = np.ones(len(values), dtype=bool)  # not in a slice that has been taken
        self._moments = float(values.mean()), float(values.var())

    def take_out(self, mask: Bools) -> None:
        """Leaves those items out of the rest of the search, so that no slice is found again under another name."""
        self.is_left &= ~mask
        if len(values := self._values[self.is_left]):
            self._moments = float(values.mean()), float(values.var())

    def mask(self, conditions: Iterable[tuple[int, int]]) -> Bools:
        masks = (self._columns[at].conditions[index].astype(bool)[self._columns[at].codes] for at, index in conditions)
        return cast(Bools, reduce(np.logical_and, masks))

    def best_of_each_column(self) -> list[Candidate]:
        """Returns each column's best single condition, the surest first."""
        rows = np.arange(len(self._values))
        scores = [self._scores((at,), rows) for at in range(len(self._columns))]
        tried = sum(each.size for each in scores)
        order = sorted(range(len(scores)), key=lambda at: -scores[at].max())
        return [self._tested(((at, int(scores[at].argmax())),), scores[at].max(), tried) for at in order]

    def best(self, level: float, progress: Progress) -> Candidate | None:
        """Returns the surest slice among the items that are left, if its p-value is under the level."""
        rows = np.flatnonzero(self.is_left)
        if len(rows) < 2 * FEWEST_ITEMS or not np.ptp(self._values[rows]):
            return None
        scores: dict[tuple[int, ...], Floats] = {(at,): self._scores((at,), rows) for at in range(len(self._columns))}
        singles = sum(each.size for each in scores.values())
        strongest = sorted(range(len(self._columns)), key=lambda at: -scores[at,].max())[:_MOST_PAIRED_COLUMNS]
        for pair in combinations(sorted(strongest), 2):
            progress("Searching for weak slices", 0)
            scores[pair] = self._scores(pair, rows)
        # The pairs of columns that were passed over count too, since the data chose them.
        sizes = np.array([len(each.conditions) for each in self._columns], dtype=float)
        tried = {1: 2 * singles, 2: max(sizes.sum() ** 2 - sizes @ sizes, 1)}
        # A second condition must earn the many more ways that there were to choose it.
        merit = {key: each.max() ** 2 - 2 * math.log(tried[len(key)]) for key, each in scores.items() if each.max() > 0}
        for key in sorted(merit, key=lambda key: -merit[key])[:_CHECKED]:
            indices = np.unravel_index(scores[key].argmax(), scores[key].shape)
            found = self._tested(tuple(zip(key, map(int, indices), strict=True)), scores[key].max(), tried[len(key)])
            if found.p_value < level:
                return found
        return None

    def _sums(self, key: tuple[int, ...], rows: Ints) -> list[Floats]:
        """Returns the count and the sum of each weight under every condition, or pair of conditions."""
        columns = [self._columns[at] for at in key]
        shape = [each.conditions.shape[1] for each in columns]
        codes = columns[0].codes if len(key) == 1 else columns[0].codes * shape[1] + columns[1].codes
        is_all = len(rows) == len(codes)
        codes = codes if is_all else codes[rows]
        sums = []
        for weight in self._weights:
            own = weight if weight is None or is_all else weight[rows]
            inside = columns[0].conditions @ np.bincount(codes, own, math.prod(shape)).reshape(shape)
            sums.append(inside if len(key) == 1 else inside @ columns[1].conditions.T)
        return sums

    def _scores(self, key: tuple[int, ...], rows: Ints) -> Floats:
        """Returns each slice's z-score against the rest: the G-test's for 0 and 1, or else the rank-sum test's."""
        from scipy.special import xlogy

        sums = self._sums(key, rows)
        (count, total), items, (mean, variance) = sums[:2], len(rows), self._moments
        is_fit = (count >= FEWEST_ITEMS) & (items - count >= FEWEST_ITEMS) & (total > count * mean)
        count, total, scores = count[is_fit], total[is_fit], np.zeros(count.shape)
        if self._is_binary:
            deviance = np.zeros(len(count))
            for size, ones in ((count, total), (items - count, (items * mean - total).clip(0))):
                zeros = (size - ones).clip(0)
                deviance += xlogy(ones, ones / (size * mean)) + xlogy(zeros, zeros / (size * (1 - mean)))
            scores[is_fit] = np.sqrt(2 * deviance.clip(0))
        else:
            scores[is_fit] = (total - count * mean) / np.sqrt(variance * count * (1 - count / items))
        if self._changes is not None:
            scores = np.minimum(scores, sums[2] / np.sqrt(np.maximum(sums[3], 1e-300)))
        handicaps = [self._columns[at].handicap for at in key]
        return scores * (handicaps[0] if len(key) == 1 else _PAIR_HANDICAP * np.outer(*handicaps))

    def _tested(self, conditions: tuple[tuple[int, int], ...], score: float, tried: float) -> Candidate:
        if self._clusters is not None:
            inside, values, clusters = (
                each[self.is_left] for each in (self.mask(conditions), self._values, self._clusters)
            )
            terms = [(inside - inside.mean()) * (values - values.mean())]
            if self._changes is not None:
                terms.append(inside * self._changes[self.is_left])
            for each in terms:
                by_cluster = np.bincount(clusters, each)
                score = min(score, by_cluster.sum() / (np.linalg.norm(by_cluster) or 1))
        return Candidate(conditions, min(tried * math.erfc(score / math.sqrt(2)) / 2, 1.0))


def as_ranks(values: Floats) -> Floats:
    """Returns each value's rank as a share from 0 to 1. Equal values share their mean rank."""
    _, index, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(counts) - counts / 2)[index] / len(values)
    return ranks
