"""Searching the words of texts for the one whose texts most surely have a raised value.

The p-value allows for every word that was tried, in all texts and within each class (Bonferroni's bound). A word must
stand out among texts of the same class and of about the same length, or it would only repeat that those are hard.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.metrics.slice_search import FEWEST_ITEMS, BinnedColumn, SliceSearch, as_ranks
from workbench.utils.arrays import Bools, Floats, Ints

_LENGTH_BINS = 5
_CHECKED = 12  # candidates, in falling order of their score, that get the full test
_NARROWER_HANDICAP = 0.95  # a pair of words, or a word within a class, must do better than the plain word
_FEWEST_IN_A_STRATUM = 50


@dataclass(frozen=True, eq=False)
class Occurrences:
    """Which texts have which phrases: the first two arrays have a value for each time that one does."""

    text: Ints
    phrase: Ints
    phrases: Sequence[str]


@dataclass(frozen=True, eq=False)
class FoundWord:
    phrase: str
    label: int | None  # the class within which it was found
    mask: Bools  # its texts
    p_value: float


class WordSearch:
    """The `values` and the `changes` are as `SliceSearch` takes them. Each array has a value for every text."""

    def __init__(
        self,
        occurrences: Occurrences,
        values: Floats,
        labels: Ints,
        lengths: Floats,
        clusters: Ints | None,
        changes: Floats | None,
    ) -> None:
        self._occurrences, self._values, self._labels = occurrences, values, labels
        self._clusters, self._changes, self._strata = clusters, changes, _strata(labels, lengths)
        self.is_left = np.ones(len(values), dtype=bool)
        # The candidates are each phrase in all texts, and then each phrase within each class that has it.
        count, classes = len(occurrences.phrases), int(labels.max(initial=0)) + 1
        self._text, self._candidate = occurrences.text, occurrences.phrase
        self._phrase, self._label = np.arange(count), np.full(count, -1)
        if classes > 1:
            keys, within = np.unique(occurrences.phrase * classes + labels[occurrences.text], return_inverse=True)
            self._text, self._candidate = np.tile(self._text, 2), np.r_[self._candidate, count + within]
            self._phrase, self._label = np.r_[self._phrase, keys // classes], np.r_[self._label, keys % classes]
        is_pair = np.array([" " in phrase for phrase in occurrences.phrases], dtype=int)
        self._handicap = _NARROWER_HANDICAP ** (is_pair[self._phrase] + (self._label >= 0))

    def best(self, level: float) -> FoundWord | None:
        """Returns the surest word among the texts that are left, if its p-value is under the level."""
        scores, tried = self._scores()
        for candidate in np.argsort(-scores * self._handicap, kind="stable")[:_CHECKED].tolist():
            p_value = tried * math.erfc(scores[candidate] / math.sqrt(2)) / 2
            if not tried or p_value >= level:
                continue
            mask, label = np.zeros(len(self._values), dtype=bool), int(self._label[candidate])
            mask[self._text[self._candidate == candidate]] = True
            among = self.is_left & ((self._labels == label) | (label < 0))
            if (p_value := max(p_value, tried * self._p_value(mask, among))) < level:
                phrase = self._occurrences.phrases[self._phrase[candidate]]
                return FoundWord(phrase, None if label < 0 else label, mask, p_value)
        return None

    def _scores(self) -> tuple[Floats, int]:
        """Returns each candidate's z-score within the strata, and how many have enough texts to be tried."""
        left, strata = self.is_left.astype(float), self._strata
        sizes = np.maximum(np.bincount(strata, left), 1)
        excess = left * (self._values - (np.bincount(strata, left * self._values) / sizes)[strata])
        variance = left * (np.bincount(strata, excess**2) / sizes)[strata]
        count, total, spread = (
            np.bincount(self._candidate, values[self._text], len(self._phrase)) for values in (left, excess, variance)
        )
        among = np.r_[np.bincount(self._labels, left), left.sum()][self._label]
        is_fit = (count >= FEWEST_ITEMS) & (among - count >= FEWEST_ITEMS) & (spread > 0)
        scores = np.zeros(len(count))
        scores[is_fit] = total[is_fit] / np.sqrt(spread[is_fit] * (1 - count[is_fit] / among[is_fit]))
        return scores, int(is_fit.sum())

    def _p_value(self, mask: Bools, among: Bools) -> float:
        """Returns that of the test that any slice gets, which allows for clusters and for rare errors."""
        column = BinnedColumn(mask[among].astype(int), np.array([[0.0, 1.0]]), np.ones(1))
        clusters = None if self._clusters is None else self._clusters[among]
        changes = None if self._changes is None else self._changes[among]
        return SliceSearch([column], self._values[among], clusters, changes).best_of_each_column()[0].p_value


def _strata(labels: Ints, lengths: Floats) -> Ints:
    """Returns a number for each text, which those of one class and of about the same length share."""
    bins = (np.bincount(labels) // _FEWEST_IN_A_STRATUM).clip(1, _LENGTH_BINS)[labels]
    strata: Ints = labels * _LENGTH_BINS + (as_ranks(lengths) * bins).astype(int)
    return strata
