"""Which of one run's rows, queries or images are which of another's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.core.runs import TableRun
from workbench.utils.arrays import Ints
from workbench.utils.text import listed


@dataclass(frozen=True, eq=False)
class Pairing:
    own: Ints
    other: Ints
    how: str  # or, if nothing pairs, why not
    is_by_position: bool = False  # nothing but their order says that the rows are the same

    def __bool__(self) -> bool:
        return len(self.own) > 0


def unpaired(reason: str) -> Pairing:
    return Pairing(np.empty(0, int), np.empty(0, int), reason)


def pair_rows(own: TableRun, other: TableRun) -> Pairing:
    """Pairs the rows by an id that both runs have, or else by position. Paired rows must agree on the truth."""
    if own.dataset.source is other.dataset.source and (
        same_rows := _by_keys(own.dataset.source_rows, other.dataset.source_rows, "by row")
    ):
        return _checked(own, other, same_rows)

    for ids in own.dataset.source.shared_ids(own.identifiable_rows, other.identifiable_rows):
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


def pair_by_name(own: TableRun, other: TableRun, own_names: Sequence[str], other_names: Sequence[str]) -> Pairing:
    """Pairs rows that each have a name of their own, as queries do. Paired rows must agree on the truth."""
    names = np.array(own_names, dtype=object), np.array(other_names, dtype=object)
    return _checked(own, other, _by_keys(*names, "by query"))


def _checked(own: TableRun, other: TableRun, pairing: Pairing) -> Pairing:
    if not pairing:
        return pairing
    if differing := np.count_nonzero(own.dataset.truth_differs(pairing.own, other.dataset, pairing.other)):
        return unpaired(f"{pairing.how}, {differing:,} of their rows differ in the truth")
    weights = ((own.dataset.weight, pairing.own), (other.dataset.weight, pairing.other))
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
    return replace(_by_keys(own.position, other.position, "by position"), is_by_position=True)
