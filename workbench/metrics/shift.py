"""How far apart two samples of one column lie."""

import math
from dataclasses import dataclass

import numpy as np

from workbench.utils.arrays import Floats


@dataclass(frozen=True)
class Distance:
    size: float  # from 0 for the same distribution, to 1 for no overlap
    p_value: float


def numeric_distance(first: Floats, second: Floats) -> Distance:
    """Kolmogorov and Smirnov's: the widest gap between the shares up to any value."""
    first, second = np.sort(first), np.sort(second)
    values = np.r_[first, second]
    gaps = np.searchsorted(first, values, "right") / len(first) - np.searchsorted(second, values, "right") / len(second)
    size = float(np.abs(gaps).max())
    return Distance(size, min(2 * math.exp(-2 * size**2 * len(first) * len(second) / len(values)), 1.0))


def label_distance(first: Floats, second: Floats) -> Distance:
    """Total variation: the share of rows that would have to change label. The test is chi-squared."""
    from scipy.special import chdtrc

    _, codes = np.unique(np.r_[first, second], return_inverse=True)
    table = np.array([np.bincount(part, minlength=codes.max() + 1) for part in np.split(codes, [len(first)])])
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    size = float(np.abs(table[0] / len(first) - table[1] / len(second)).sum() / 2)
    return Distance(size, float(chdtrc(codes.max(), ((table - expected) ** 2 / expected).sum())) if size else 1.0)
