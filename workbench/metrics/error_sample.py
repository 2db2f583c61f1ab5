"""A random sample of errors, and what share of all the error some kind of them has.

An error is drawn the sooner the larger it is: its turn is an exponential time whose rate is its size. Errors of one
size therefore stand in plain random order.
"""

import numpy as np

from workbench.metrics.intervals import Interval, wilson
from workbench.utils.arrays import Bools, Floats, Ints, scrambled


def turns(ids: Ints, sizes: Floats) -> Floats:
    """Returns when each error is drawn. It goes by a hash of the id, so no other error moves it."""
    uniform = (scrambled(scrambled(ids).view(np.int64)) >> np.uint64(11)) / 2.0**53
    times: Floats = -np.log1p(-uniform) / sizes
    return times


def share_of_error(sizes: Floats, is_of_kind: Bools, next_turn: float) -> tuple[float, Interval]:
    """Returns the kind's share of all the error with a 95% interval, from the errors drawn before the `next_turn`.

    Each counts by its size over its chance of being drawn (Hájek's estimator). The interval is Wilson's for the
    effective number of errors, and it closes as the sample takes in all of them.
    """
    chances = -np.expm1(-sizes * next_turn)
    weights = sizes / chances
    weights /= weights.sum()
    share, spread = min(float(weights @ is_of_kind), 1), float((1 - chances) @ weights**2)
    if not spread:
        return share, (share, share)
    low, high = wilson(share / spread, 1 / spread)
    return share, (float(low), float(high))
