"""Which of one run's rows, queries or images are which of another's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.data.arrays import Bools, Ints
from workbench.data.notes import listed
from workbench.data.runs import ClassificationRun, MultilabelRun, RankingRun, RegressionRun, TableRun

BY_POSITION = "by position"


@dataclass(frozen=True, eq=False)
class Pairing:
    own: Ints
    other: Ints
    how: str  # or, if nothing pairs, why not

    def __bool__(self) -> bool:
        return len(self.own) > 0


def unpaired(reason: str) -> Pairing:
    return Pairing(np.empty(0, int), np.empty(0, int), reason)


def pair_rows(own: TableRun, other: TableRun) -> Pairing:
    """Pairs the rows by an id that both runs have, or else by position. Paired rows must agree on the truth."""
    if isinstance(own, RankingRun) and isinstance(other, RankingRun):
        return _by_keys(np.array(own.queries, dtype=object), np.array(other.queries, dtype=object), "by query")
    if own.source is other.source and (same_rows := _by_keys(own.kept, other.kept, "by row")):
        return _checked(own, other, same_rows)

    for ids in own.source.shared_ids(own, other):
        how = f"by {listed(ids.names)}"
        if not ids.are_unique:
            by_position = _by_position(own, other)
            if (ids.own_keys[by_position.own] != ids.other_keys[by_position.other]).any():
                return unpaired(f"{listed(ids.names)} repeats, and shows that their rows are in another order")
            continue
        own_rows, other_rows = np.flatnonzero(ids.own_keys >= 0), np.flatnonzero(ids.other_keys >= 0)
        found = _by_keys(ids.own_keys[own_rows], ids.other_keys[other_rows], how)
        pairing = _checked(own, other, Pairing(own_rows[found.own], other_rows[found.other], found.how))
        if pairing or ids.is_certain:
            return pairing
    return _checked(own, other, _by_position(own, other))


def _checked(own: TableRun, other: TableRun, pairing: Pairing) -> Pairing:
    if not pairing:
        return pairing
    if differing := np.count_nonzero(_truths_differ(own, other, pairing)):
        return unpaired(f"{pairing.how}, {differing:,} of their rows differ in the truth")
    weights = ((own.weight, pairing.own), (other.weight, pairing.other))
    if any(weight is not None and not weight[rows].any() for weight, rows in weights):
        return unpaired(f"{pairing.how}, they share only rows of weight 0")
    return pairing


def _by_keys(own: Ints, other: Ints, how: str) -> Pairing:
    if np.array_equal(own, other):
        return Pairing(np.arange(len(own)), np.arange(len(own)), how)
    _, mine, theirs = np.intersect1d(own, other, assume_unique=True, return_indices=True)
    order = np.argsort(mine)
    return Pairing(mine[order], theirs[order], how) if len(mine) else unpaired(f"{how}, they have nothing in common")


def _by_position(own: TableRun, other: TableRun) -> Pairing:
    if own.listed != other.listed:
        fewer, more = sorted((own.listed, other.listed))
        return unpaired(f"one has {more:,} rows and the other {fewer:,}, with no ids in common")
    return _by_keys(own.position, other.position, BY_POSITION)


def _truths_differ(own: TableRun, other: TableRun, pairing: Pairing) -> Bools:
    differ: Bools = np.zeros(len(pairing.own), dtype=bool)
    if isinstance(own, RegressionRun) and isinstance(other, RegressionRun):
        differ = ~np.isclose(own.truth[pairing.own], other.truth[pairing.other], rtol=1e-4, atol=1e-6 * own.truth.std())
    elif isinstance(own, ClassificationRun) and isinstance(other, ClassificationRun):
        differ = _places(own.classes, other.classes)[own.truth[pairing.own]] != other.truth[pairing.other]
    elif isinstance(own, MultilabelRun) and isinstance(other, MultilabelRun):
        for mine, place in zip(own.truth, _places(own.classes, other.classes), strict=True):
            differ |= mine[pairing.own] != (place >= 0 and other.truth[place, pairing.other])
    return differ


def _places(own: Sequence[str], other: Sequence[str]) -> Ints:
    """Each class's place among the others; -1 if it has none."""
    place = {fold(name): index for fold in (str.casefold, str) for index, name in enumerate(other)}
    return np.array([place.get(name, place.get(name.casefold(), -1)) for name in own])
