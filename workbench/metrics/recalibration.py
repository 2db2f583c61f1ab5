"""Fitting and applying a recalibration: Platt's logistic fit for two classes, and a temperature for more."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from workbench.core.options import ScoreKind
from workbench.core.recalibration import Recalibration
from workbench.metrics.probability import sigmoid, softmax
from workbench.utils.arrays import Bools, Floats, Ints

_MOST_STEPS = 200
_CLOSE_ENOUGH = 1e-13  # the fall in the mean log loss that another step promises
_CELLS_AT_ONCE = 2_000_000

# From the parameters to the mean log loss, its gradient and its Hessian.
_Loss = Callable[[Floats], tuple[float, Floats, Floats]]


def fit_logistic(y_true: Bools, y_score: Floats, kind: ScoreKind, weight: Floats | None = None) -> Recalibration:
    """Returns the unpenalised logistic fit on the scores, or on their logits if they are probabilities.

    Raises `ValueError`, with the reason, if the likelihood has no maximum.
    """
    if weight is not None:
        y_true, y_score, weight = y_true[weight > 0], y_score[weight > 0], weight[weight > 0]
    if y_true.all() or not y_true.any():
        raise ValueError("its rows hold only one class")
    positives, negatives = y_score[y_true], y_score[~y_true]
    if y_score.min() == y_score.max():
        raise ValueError("all its rows have the same score")
    if positives.min() >= negatives.max() or positives.max() <= negatives.min():
        raise ValueError("the scores part the classes perfectly, so the fit would have no end")

    unfitted = Recalibration(kind, limits=_limits(y_score, kind))
    logits, share = _binary_logits(y_score, unfitted), _shares(weight, len(y_true))
    # A raw score may be in millions, so the steps are taken on a standard scale.
    mean = share @ logits
    spread = np.sqrt(share @ np.square(logits - mean))
    x = (logits - mean) / spread

    def loss(parameters: Floats) -> tuple[float, Floats, Floats]:
        fitted = parameters[0] * x + parameters[1]
        probability = sigmoid(fitted)
        pull, bend = share * (probability - y_true), share * probability * (1 - probability)
        hessian = np.array([[bend @ np.square(x), bend @ x], [bend @ x, bend.sum()]])
        return share @ np.logaddexp(0, np.where(y_true, -fitted, fitted)), np.array([pull @ x, pull.sum()]), hessian

    base_rate = np.log(share[y_true].sum() / share[~y_true].sum())
    slope, intercept = _minimised(loss, np.array([0, base_rate]))
    return replace(unfitted, slope=float(slope / spread), intercept=float(intercept - slope * mean / spread))


def fit_temperature(y_true: Ints, scores: Floats, kind: ScoreKind, weight: Floats | None = None) -> Recalibration:
    """Returns the temperature with the lowest log loss, from (classes, rows) scores.

    Raises `ValueError`, with the reason, if no positive one has it.
    """
    if weight is not None and not weight.all():
        y_true, scores, weight = y_true[weight > 0], scores[:, weight > 0], weight[weight > 0]
    unfitted = Recalibration(kind, temperature=1, limits=(_limits(scores, kind)[0], 1))
    logits, share = _class_logits(scores, unfitted), _shares(weight, len(y_true))
    logits -= logits.max(axis=0)
    of_truth, rows_at_once = logits[y_true, np.arange(len(y_true))], _CELLS_AT_ONCE // len(logits) + 1
    if not of_truth.any():
        raise ValueError("every answer is right, so the fit would have no end")
    if share @ of_truth <= share @ logits.mean(axis=0):
        raise ValueError("the scores are no better than guessing")

    def loss(parameters: Floats) -> tuple[float, Floats, Floats]:
        sharpness, sums = parameters[0], np.zeros(3)
        if sharpness < 0:
            return np.inf, sums[:1], sums[:1]
        for start in range(0, len(y_true), rows_at_once):
            rows = slice(start, start + rows_at_once)
            own, powers = logits[:, rows], np.exp(sharpness * logits[:, rows])
            total = powers.sum(axis=0)
            mean = np.einsum("cr,cr->r", powers, own) / total
            variance = np.einsum("cr,cr->r", powers, np.square(own - mean)) / total
            sums += (
                np.array([np.log(total) - sharpness * of_truth[rows], mean - of_truth[rows], variance]) @ share[rows]
            )
        return sums[0], sums[1:2], sums[2:].reshape(1, 1)

    return replace(unfitted, temperature=float(1 / _minimised(loss, np.zeros(1))[0]))


def recalibrated(scores: Floats, fit: Recalibration) -> Floats:
    """Returns the new probabilities, in the shape of the scores. NaN stays NaN."""
    with np.errstate(divide="ignore", invalid="ignore"):
        if fit.temperature is not None:
            return softmax(_class_logits(scores, fit) / fit.temperature)
        logits = _binary_logits(scores, fit)
        # A slope of 0 would make NaN of an infinite logit.
        return sigmoid((fit.slope * logits if fit.slope else 0 * scores) + fit.intercept)


def _limits(scores: Floats, kind: ScoreKind) -> tuple[float, float]:
    """A probability of 0 has been rounded, so it counts as half of the smallest other one. A 1 is treated alike."""
    if kind is not ScoreKind.PROBABILITY:
        return 0, 1
    low = max(float(scores.min(where=scores > 0, initial=0.5)) / 2, 1e-300)
    high = min((1 + float(scores.max(where=scores < 1, initial=0.5))) / 2, 1 - 2**-53)
    return (low if scores.min() <= 0 else 0), (high if scores.max() >= 1 else 1)


def _binary_logits(scores: Floats, fit: Recalibration) -> Floats:
    if fit.score_kind is not ScoreKind.PROBABILITY:
        return scores.astype(float)
    held = scores.astype(float).clip(*fit.limits)
    logits: Floats = np.log(held) - np.log1p(-held)
    return logits


def _class_logits(scores: Floats, fit: Recalibration) -> Floats:
    logits = scores.astype(float)
    return np.log(logits.clip(*fit.limits)) if fit.score_kind is ScoreKind.PROBABILITY else logits


def _shares(weight: Floats | None, rows: int) -> Floats:
    return np.full(rows, 1 / rows) if weight is None else weight / weight.sum()


def _minimised(loss: _Loss, start: Floats) -> Floats:
    """Returns the minimum of a convex loss by Newton's method. A step that overshoots is halved."""
    best, (value, gradient, hessian) = start, loss(start)
    first_value, step = value, np.linalg.lstsq(hessian, gradient)[0]
    for _ in range(_MOST_STEPS):
        if gradient @ step <= _CLOSE_ENOUGH * first_value:
            return best - step
        trial = loss(best - step)
        if trial[0] <= value:
            best, (value, gradient, hessian) = best - step, trial
            step = np.linalg.lstsq(hessian, gradient)[0]
        else:
            step = step / 2
    raise ValueError("the fit does not settle")
