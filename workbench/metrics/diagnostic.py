"""The measures of a diagnostic test that clinical papers report: likelihood ratios and net benefit."""

import numpy as np
from numpy.typing import ArrayLike

from workbench.metrics.registry import Values
from workbench.utils.arrays import Counts, Floats


def likelihood_ratios(matrix: Counts) -> Values:
    """Returns both ratios from [[tn, fp], [fn, tp]]. One is None if it would be infinite, or if a class is absent."""
    (tn, fp), (fn, tp) = matrix.tolist()
    if not (tp + fn and tn + fp):
        return {"lr_positive": None, "lr_negative": None}
    scale = (tn + fp) / (tp + fn)
    # Sums of weights leave a speck where a count should be 0.
    speck = 1e-12 * (tn + fp)
    return {
        "lr_positive": tp / fp * scale if fp > speck else None,
        "lr_negative": fn / tn * scale if tn > speck else None,
    }


def net_benefit(tp: ArrayLike, fp: ArrayLike, rows: float, threshold: ArrayLike) -> Floats:
    """Returns Vickers and Elkin's net benefit at each threshold, which is a probability under 1."""
    threshold = np.asarray(threshold, dtype=float)
    benefit: Floats = np.subtract(tp, np.multiply(fp, threshold / (1 - threshold))) / rows
    return benefit
