"""Names for the array types, and array idioms that several layers use."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Counts = NDArray[Any]  # whole numbers, or sums of weights
Pixels = NDArray[np.uint8]


def run_starts(sorted_keys: NDArray[Any]) -> Bools:
    """True at the first element of each run of equal keys."""
    starts = np.ones(len(sorted_keys), dtype=bool)
    starts[1:] = sorted_keys[1:] != sorted_keys[:-1]
    return starts


def place_in_run(sorted_keys: NDArray[Any]) -> Ints:
    """0, 1, 2, ... along each run of equal keys."""
    index = np.arange(len(sorted_keys))
    return index - np.maximum.accumulate(np.where(run_starts(sorted_keys), index, 0))


def stable_order(*keys: NDArray[Any]) -> Ints:
    """A stable argsort by the first key, then the next. Whole numbers are not negative, and NaN sorts last.

    Each key is packed with its place into one integer, since a plain sort is several times faster.
    """
    order: Ints | None = None
    for key in reversed(keys):
        own = key if order is None else key[order]
        packed, shift = _dense_ranks(own) if own.dtype.kind == "f" else own.astype(np.int64), len(own).bit_length()
        packed <<= shift
        packed |= np.arange(len(own))
        packed.sort()
        packed &= (1 << shift) - 1
        order = packed if order is None else order[packed]
    assert order is not None
    return order


def _dense_ranks(values: Floats) -> Ints:
    known = np.flatnonzero(~np.isnan(values))
    order = known[np.argsort(values[known])] if len(known) < len(values) else np.argsort(values)
    ranks = np.full(len(values), len(values) + 1)
    # If cumsum has to convert them itself, it holds the interpreter lock meanwhile.
    ranks[order] = np.cumsum(run_starts(values[order]).astype(np.int64))
    return ranks


def ratio(part: Ints | Floats, whole: Ints | Floats | float) -> Floats:
    """0 where the whole is 0."""
    shares: Floats = part / np.where(whole == 0, 1, whole)
    return shares


def any_or_none(mask: Bools | None) -> Bools | None:
    """Returns the mask if it marks anything, and otherwise None."""
    return mask if mask is not None and mask.any() else None


def widened(values: NDArray[Any], is_gap: Bools | None, fill: float) -> NDArray[Any]:
    """Returns the values spread along the last axis over the places that are no gap, with `fill` in the gaps."""
    if is_gap is None:
        return values
    wide = np.full((*values.shape[:-1], len(is_gap)), fill, dtype=values.dtype)
    wide[..., ~is_gap] = values
    return wide


def scrambled(numbers: Ints) -> NDArray[np.uint64]:
    """Returns SplitMix64's finaliser of each number, which sends neighbouring numbers far apart."""
    keys = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        keys ^= keys >> np.uint64(shift)
        keys *= np.uint64(factor)
    keys ^= keys >> np.uint64(31)
    return keys


def first_place(values: NDArray[Any], wanted: object) -> int | None:
    """Returns the index of the first element that equals the wanted one, or None if none does."""
    places = np.flatnonzero(values == wanted)
    return int(places[0]) if len(places) else None
