"""Whether the values of one group are more alike than those of different groups."""

import numpy as np

from workbench.utils.arrays import Floats, Ints

_ALPHA = 0.02


def design_effect(values: Floats, groups: Ints) -> float:
    """Returns how many times the groups raise the variance of the values' mean, or 1 if that may be chance.

    It is Kish's 1 + (m - 1) r, with the intraclass correlation r and the F test of a one-way analysis of variance.
    A value that is NaN is left out.
    """
    from scipy.special import fdtrc

    is_known = ~np.isnan(values)
    values, groups = values[is_known], groups[is_known]
    sizes = np.bincount(groups)
    rows, count = len(values), np.count_nonzero(sizes)
    if not 1 < count < rows or values.min() == values.max():
        return 1.0
    centred = (values - values.mean()) / np.ptp(values)
    between = float((np.bincount(groups, centred) ** 2 / np.maximum(sizes, 1)).sum())
    within = max(float(centred @ centred) - between, 1e-12 * between)
    ratio = (between / (count - 1)) / (within / (rows - count))
    if fdtrc(count - 1, rows - count, ratio) >= _ALPHA:
        return 1.0
    size_of_a_rows_group = float(sizes @ sizes) / rows
    usual_size = (rows - size_of_a_rows_group) / (count - 1)
    correlation = (ratio - 1) / (ratio - 1 + usual_size)
    return float(1 + (size_of_a_rows_group - 1) * correlation)
