"""How good the probabilities are, as probabilities."""

from collections.abc import Mapping

import numpy as np

from workbench.metrics.registry import Values
from workbench.utils.arrays import Bools, Counts, Floats, Ints
from workbench.utils.parallel import over_stretches

_EPSILON = np.finfo(np.float64).eps


def sigmoid(logits: Floats) -> Floats:
    probabilities: Floats = np.exp(-np.logaddexp(0, -logits))
    return probabilities


def softmax(logits: Floats) -> Floats:
    """Over the first axis of (classes, rows)."""
    powers: Floats = np.exp(logits - logits.max(axis=0), dtype=float)
    powers /= powers.sum(axis=0)
    return powers


def log_losses(probability_of_truth: Floats) -> Floats:
    """In nats, clipped at float64's epsilon."""
    clipped = np.clip(probability_of_truth, _EPSILON, 1 - _EPSILON, dtype=float)
    losses: Floats = np.negative(np.log(clipped, out=clipped), out=clipped)
    return losses


def binary_losses(y_true: Bools, probability: Floats) -> dict[str, Floats]:
    """Each row's part in the metric of that key."""
    log_loss, brier = np.empty((2, len(y_true)))

    def fill(stretch: slice) -> None:
        truth, stated = y_true[stretch], probability[stretch].astype(float, copy=False)
        log_loss[stretch], brier[stretch] = log_losses(np.abs(~truth - stated)), np.square(stated - truth)

    over_stretches(fill, len(y_true))
    return {"log_loss": log_loss, "brier": brier}


def multiclass_losses(y_true: Ints, probabilities: Floats) -> dict[str, Floats]:
    """The same from (classes, rows) probabilities. Brier runs to 2."""
    of_truth = probabilities[y_true, np.arange(len(y_true))].astype(float)
    squares = np.einsum("cr,cr->r", probabilities, probabilities, dtype=float)
    return {"log_loss": log_losses(of_truth), "brier": np.maximum(squares - 2 * of_truth + 1, 0)}


def weighted_means(parts: Mapping[str, Counts], weight: Floats | None) -> Values:
    if weight is None:
        return {key: float(part.mean()) for key, part in parts.items()}
    return {key: float(part @ weight / weight.sum()) for key, part in parts.items()}


def top_class(scores: Floats, without: int | None = None) -> tuple[Ints, Floats]:
    """Each row's best class (of equals, the first) and its score, from (classes, rows) scores."""
    # argmax over the first axis would copy the whole matrix.
    best = np.full(scores.shape[1], -np.inf, dtype=scores.dtype)
    top = np.zeros(scores.shape[1], dtype=np.int32)
    for index, column in enumerate(scores):
        if index != without:
            top[column > best] = index
            np.maximum(best, column, out=best)
    return top, best


def constant_sum(scores: Floats) -> float | None:
    """Returns what non-negative (classes, rows) scores add up to in every row, allowing for rounding, or None."""
    sums = scores.sum(axis=0, dtype=float)
    usual = float(np.median(sums))
    tolerance = max(0.021, 0.0005 * len(scores))
    if scores.min() < -1e-6 or usual <= 0 or np.abs(sums / usual - 1).max() > tolerance:
        return None
    return 1.0 if abs(usual - 1) <= tolerance else usual
