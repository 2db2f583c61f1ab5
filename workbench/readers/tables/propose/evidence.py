"""What the values of two columns say about each other. Only the functions named for skill ask how good a model is."""

import numpy as np

from workbench.metrics.scores import SortedScores, cut_that_reproduces
from workbench.readers.tables.cells.profile import Profile
from workbench.utils.arrays import Floats, Ints


def _as_true_codes(truth: Profile, output: Profile) -> Ints:
    """Returns each row's index among the truth's labels. It is -1 for a gap, and one past them for another label."""
    place = {label: index for index, label in enumerate(truth.bare_labels)}
    return np.array([*(place.get(label, len(truth.labels)) for label in output.bare_labels), -1])[output.codes]


def _number_pairs(first: Profile, second: Profile) -> tuple[Floats, Floats]:
    """Returns the numbers of the rows that both fill, which are none if either holds words."""
    if first.numbers is None or second.numbers is None:
        return np.empty(0), np.empty(0)
    known = first.is_filled & second.is_filled
    return first.numbers[known], second.numbers[known]


def shared_labels(first: Profile, second: Profile) -> float:
    """Returns the share of the rows whose label the other column has too, on the side where that is less."""
    if first.has_fractions or second.has_fractions or not first.labels or not second.labels:
        return 0.0
    sides = ((first, second), (second, first))
    return min(float(np.mean(_as_true_codes(a, b)[b.codes >= 0] < len(a.labels))) for a, b in sides)


def is_in_range(truth: Profile, output: Profile, slack: float = 1) -> bool:
    """Returns whether the output is centred within `slack` standard deviations of the truth, and not much wider."""
    if not len(truth.filled) or not len(output.filled):
        return False
    with np.errstate(all="ignore"):
        spread = truth.filled.std() or abs(truth.filled[0])
        is_centred = abs(output.filled.mean() - truth.filled.mean()) <= slack * spread
        return bool(is_centred and output.filled.std() <= (1 + slack) * spread)


def are_equivalent(first: Profile, second: Profile) -> bool:
    """Returns whether each tells what the other does, as a class and its code do, or a logit and its probability."""
    if first.has_fractions or second.has_fractions:
        own, other = _number_pairs(first, second)
        if len(own) < 2 or np.ptp(own) == 0 or np.ptp(other) == 0 or first.is_binary != second.is_binary:
            return False
        return any((np.diff(side[np.lexsort((side, own))]) >= 0).all() for side in (other, -other))
    known = (first.codes >= 0) & (second.codes >= 0)
    codes, other_codes = first.codes[known], second.codes[known]
    pairs = np.unique(codes * len(second.labels) + other_codes)
    return 0 < len(pairs) == len(np.unique(codes)) == len(np.unique(other_codes))


def are_copies(first: Profile, second: Profile) -> bool:
    """Returns whether the rows that both fill hold the same values."""
    if first.has_fractions or second.has_fractions:
        own, other = _number_pairs(first, second)
        return len(own) > 0 and bool(np.allclose(own, other))
    known = (first.codes >= 0) & (second.codes >= 0)
    if not known.any() or (_as_true_codes(first, second) != first.codes)[known].any():
        return False
    # A good model may err only outside the sample.
    return first.column.sampled is first.column or first.column.texts.equals(second.column.texts)


def are_complements(first: Profile, second: Profile) -> bool:
    own, other = _number_pairs(first, second)
    return len(own) > 0 and bool(np.allclose(own + other, 1, atol=0.011))


def is_rounding_of(rounded: Profile, exact: Profile) -> bool:
    own, other = _number_pairs(rounded, exact)
    is_near = len(own) > 0 and np.abs(own - other).max() <= 0.5
    return bool(is_near) and any(np.allclose(own, other.round(digits)) for digits in range(7))


def cut_label(labels: Profile, score: Profile) -> str | None:
    """Returns the label that stands in just the rows whose score is over some threshold, if one does."""
    if not labels.is_binary or score.numbers is None:
        return None
    known = (labels.codes >= 0) & score.is_filled
    codes, numbers = labels.codes[known], score.numbers[known]
    if len(np.unique(codes)) < 2:
        return None
    cuts = (code for code in (0, 1) if cut_that_reproduces(codes == code, numbers, 0) is not None)
    return next((labels.labels[code] for code in cuts), None)


def is_error_of(errors: Profile, truth: Profile, output: Profile) -> bool:
    """Returns whether the column holds the difference of the two, its square, or whether they agree."""
    if errors.is_binary:
        is_right = (_as_true_codes(truth, output) == truth.codes)[errors.codes >= 0]
        return bool(len(np.unique(is_right == errors.codes[errors.codes >= 0])) == 1)
    if errors.numbers is None or truth.numbers is None or output.numbers is None:
        return False
    with np.errstate(all="ignore"):
        distance = np.abs(truth.numbers - output.numbers)
        known = errors.is_filled & ~np.isnan(distance)
        written = np.abs(errors.numbers[known])
        forms = (distance[known], distance[known] ** 2)
        return bool(written.any()) and any(np.allclose(form, written, atol=0.02 * written.mean()) for form in forms)


def skill(truth: Profile, output: Profile) -> float:
    """Returns the best that the output does as labels, as a score or as a forecast: 0 at chance, and at most 1."""
    return max(label_skill(truth, output), _score_skill(truth, output), forecast_skill(truth, output))


def label_skill(truth: Profile, output: Profile) -> float:
    """Returns Cohen's kappa."""
    known = (truth.codes >= 0) & (output.codes >= 0)
    if truth.has_fractions or output.has_fractions or not known.any():
        return 0.0
    actual, predicted, classes = truth.codes[known], _as_true_codes(truth, output)[known], len(truth.labels) + 1
    by_chance = np.bincount(actual, minlength=classes) @ np.bincount(predicted, minlength=classes) / len(actual) ** 2
    return float((np.mean(actual == predicted) - by_chance) / (1 - by_chance)) if by_chance < 1 else 0.0


def _score_skill(truth: Profile, output: Profile) -> float:
    """Returns |2 AUC - 1|, less what chance often gives."""
    if not truth.is_binary or output.numbers is None or len(output.labels) <= 2:
        return 0.0
    return max(abs(2 * roc_auc(truth, truth.labels[1], output) - 1) - chance_in_auc(truth), 0)


def chance_in_auc(truth: Profile) -> float:
    """Returns the standard deviation of 2 AUC - 1 for a score that knows nothing."""
    counts = np.bincount(truth.codes[truth.codes >= 0], minlength=2).clip(1)
    return float(np.sqrt((counts[0] + counts[1] + 1) / (3 * counts[0] * counts[1])))


def roc_auc(truth: Profile, positive: str, score: Profile) -> float:
    """Returns 0.5 where there is no area."""
    known = (truth.codes >= 0) & score.is_filled
    if score.numbers is None or positive not in truth.labels or not known.any():
        return 0.5
    area = SortedScores.of(truth.codes[known] == truth.labels.index(positive), score.numbers[known]).roc_auc
    return 0.5 if area is None else area


def probability_skill(truth: Profile, output: Profile) -> float:
    """Returns the Brier skill score of the output as the probability of either class. Features seldom have any."""
    if not truth.is_binary or not output.is_shares or output.numbers is None:
        return 0.0
    known = (truth.codes >= 0) & output.is_filled
    return max(_r_squared((truth.codes[known] == code).astype(float), output.numbers[known]) for code in (0, 1))


def forecast_skill(truth: Profile, output: Profile) -> float:
    """Returns R², or 0 if that is negative."""
    return _r_squared(*_number_pairs(truth, output)) if len(truth.labels) > 2 else 0.0


def _r_squared(actual: Floats, predicted: Floats) -> float:
    with np.errstate(all="ignore"):
        if not len(actual) or not 0 < actual.var() < np.inf:
            return 0.0
        return float(max(1 - np.mean(np.square(actual - predicted)) / actual.var(), 0))
