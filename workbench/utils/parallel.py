"""Spreading work that NumPy or Arrow does, without the interpreter lock, over the cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_T = TypeVar("_T")
_R = TypeVar("_R")

# More threads would only queue for the lock, and hold more pieces in memory.
_THREADS = min(os.cpu_count() or 1, 4)
_WORTH_THREADS = 100_000
_STRETCH = 1 << 18


def in_parallel(work: Callable[[_T], _R], pieces: Sequence[_T], size: int) -> list[_R]:
    """The answers in order. `size` counts the values of all the pieces. An error drops the pieces that still wait."""
    if size < _WORTH_THREADS or len(pieces) < 2:
        return list(map(work, pieces))
    with ThreadPoolExecutor(_THREADS) as pool:
        return list(pool.map(work, pieces))


def over_stretches(work: Callable[[slice], _R], rows: int) -> list[_R]:
    """The stretches are short enough to stay in the processor's cache, and the same on every machine."""
    return in_parallel(work, [slice(start, start + _STRETCH) for start in range(0, rows, _STRETCH)], rows)


def side_by_side(first: Callable[[], _T], second: Callable[[], _R], size: int) -> tuple[_T, _R]:
    if size < _WORTH_THREADS:
        return first(), second()
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(second)
        return first(), other.result()
