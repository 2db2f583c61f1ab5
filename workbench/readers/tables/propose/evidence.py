"""What the values say: how well one column predicts another. Guesses, hints and warnings all go by this."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa

from workbench.core.errors import InputError
from workbench.metrics.scores import SortedScores, cut_that_reproduces
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.numbers import MISSING
from workbench.readers.tables.cells.spelling import label_key
from workbench.utils.arrays import Floats, Ints

_MOST_LABELS = 1_000


@dataclass(frozen=True, eq=False)
class Values:
    """A column of a sample, read both ways."""

    column: Column
    labels: list[str]  # the distinct ones, as `label_key` spells them
    codes: Ints  # each row's index among the labels, or -1
    numbers: Floats | None  # NaN where missing; None unless the column holds numbers
    has_fractions: bool

    @classmethod
    def of(cls, column: Column) -> "Values | None":
        """Returns None for a column that holds neither labels nor numbers."""
        if pa.types.is_nested(column.cells.type):
            return None
        try:
            texts, rows = column.spellings
        except InputError:
            return None
        try:
            numbers = column.numbers.astype(float) if column.is_numeric else None
        except InputError:
            numbers = None
        has_fractions = numbers is not None and bool((np.floor(numbers) < numbers).any())
        keys = texts if has_fractions else list(map(_label_key, texts))
        labels = [key for key in dict.fromkeys(keys) if key not in MISSING - {"none"}]
        place = {label: index for index, label in enumerate(labels)}
        return cls(column, labels, np.array([place.get(key, -1) for key in keys])[rows], numbers, has_fractions)

    @property
    def is_binary(self) -> bool:
        return len(self.labels) == 2

    @property
    def is_shares(self) -> bool:
        return self.has_fractions and self.numbers is not None and not ((self.numbers < 0) | (self.numbers > 1)).any()


_label_key = lru_cache(maxsize=1 << 14)(label_key)


def label_skill(truth: Values, output: Values) -> float:
    """Returns Cohen's kappa of the output as predicted labels: 0 at chance, and 1 if every row agrees."""
    known = (truth.codes >= 0) & (output.codes >= 0)
    if truth.has_fractions or output.has_fractions or len(truth.labels) > _MOST_LABELS or not known.any():
        return 0.0
    place = {label: index for index, label in enumerate(truth.labels)}
    unknown = len(place)
    recoded = np.array([place.get(label, unknown) for label in output.labels])
    return kappa(truth.codes[known], recoded[output.codes[known]])


def shared_labels(first: Values, second: Values) -> float:
    """Returns the share of all their labels that both have, which is 0 for quantities."""
    if first.has_fractions or second.has_fractions:
        return 0.0
    own, other = set(first.labels), set(second.labels)
    return len(own & other) / max(len(own | other), 1)


def kappa(truth: Ints, predicted: Ints) -> float:
    classes = int(max(truth.max(), predicted.max())) + 1
    by_chance = np.bincount(truth, minlength=classes) @ np.bincount(predicted, minlength=classes) / len(truth) ** 2
    return float((np.mean(truth == predicted) - by_chance) / (1 - by_chance)) if by_chance < 1 else 0.0


def score_skill(truth: Values, output: Values) -> float:
    """Returns |2 AUC - 1| of the output as a score for two classes, less what chance often gives on so few rows."""
    if not truth.is_binary or output.numbers is None or len(output.labels) <= 2:
        return 0.0
    known = (truth.codes >= 0) & ~np.isnan(output.numbers)
    positive = truth.codes[known] == 1
    if positive.all() or not positive.any():
        return 0.0
    return max(abs(2 * roc_auc(truth, output) - 1) - chance_in_auc(positive.sum(), (~positive).sum()), 0.0)


def roc_auc(truth: Values, output: Values) -> float:
    """Returns the area for the truth's second label, or 0.5 where there is none."""
    assert output.numbers is not None
    known = (truth.codes >= 0) & ~np.isnan(output.numbers)
    area = SortedScores.of(truth.codes[known] == 1, output.numbers[known]).roc_auc if known.any() else None
    return 0.5 if area is None else area


def chance_in_auc(positives: int, negatives: int) -> float:
    """Returns the standard deviation of 2 AUC - 1 for a score that knows nothing."""
    return float(np.sqrt((positives + negatives + 1) / (3 * positives * negatives)))


def probability_skill(truth: Values, output: Values) -> float:
    """Returns the Brier skill score of the output as the probability of either class. Features seldom have any."""
    if not truth.is_binary or not output.is_shares or output.numbers is None:
        return 0.0
    outcome = np.where(truth.codes < 0, np.nan, truth.codes)
    return max(r_squared(outcome, output.numbers), r_squared(1 - outcome, output.numbers))


def forecast_skill(truth: Values, output: Values) -> float:
    """Returns R² of the output as predicted values, or 0 if that is negative."""
    if truth.numbers is None or output.numbers is None or len(truth.labels) <= 2:
        return 0.0
    return r_squared(truth.numbers, output.numbers)


def is_on_scale_of(truth: Values, output: Values) -> bool:
    """Returns whether the output has fractions, about the truth's mean, and a spread that is not much wider."""
    if truth.numbers is None or output.numbers is None or not output.has_fractions:
        return False
    with np.errstate(all="ignore"):
        spread = np.nanstd(truth.numbers)
        is_centred = abs(np.nanmean(output.numbers) - np.nanmean(truth.numbers)) <= spread / 2
        return bool(is_centred and np.nanstd(output.numbers) <= 1.5 * spread)


def r_squared(actual: Floats, predicted: Floats) -> float:
    known = ~np.isnan(actual + predicted)
    with np.errstate(all="ignore"):
        if not known.any() or not 0 < actual[known].var() < np.inf:
            return 0.0
        return float(max(1 - np.mean(np.square(actual[known] - predicted[known])) / actual[known].var(), 0))


def best_skill(truth: Values, output: Values) -> float:
    """Returns the highest skill that the output has as labels, as a score or as a forecast: 0 at chance, at most 1."""
    return max(label_skill(truth, output), score_skill(truth, output), forecast_skill(truth, output))


def are_copies(first: Values, second: Values) -> bool:
    """Returns whether the rows that both fill hold the same numbers, or the same labels in any coding."""
    if first.has_fractions or second.has_fractions:
        if first.numbers is None or second.numbers is None:
            return False
        known = ~np.isnan(first.numbers) & ~np.isnan(second.numbers)
        return bool(known.any() and np.allclose(first.numbers[known], second.numbers[known]))
    return are_equivalent(first, second) and (shared_labels(first, second) == 0 or label_skill(first, second) == 1)


def is_copy_of(column: Column, truth: Column) -> bool:
    """Returns whether a column repeats the truth. Labels are compared on every row, as a model may seldom err."""
    own, true = Values.of(column.sampled), Values.of(truth.sampled)
    if own is None or true is None or not are_copies(own, true):
        return False
    if own.has_fractions or column.sampled is column:
        return True
    own, true = Values.of(column), Values.of(truth)
    return own is not None and true is not None and are_copies(own, true)


def are_equivalent(first: Values, second: Values) -> bool:
    """Whether each tells all that the other does, as a class's name and its code do, or a logit and its probability."""
    known = (first.codes >= 0) & (second.codes >= 0)
    if not known.any():
        return False
    if first.numbers is not None and second.numbers is not None and (first.has_fractions or second.has_fractions):
        own, other = first.numbers[known], second.numbers[known]
        is_monotone = any((np.diff(each[np.lexsort((each, own))]) >= 0).all() for each in (other, -other))
        return is_monotone and bool(np.ptp(other) > 0)
    codes, other_codes = first.codes[known], second.codes[known]
    pairs = np.unique(codes * len(second.labels) + other_codes)
    return len(pairs) == len(np.unique(codes)) == len(np.unique(other_codes))


def is_cut_of(labels: Values, score: Values) -> bool:
    """Whether some threshold on the score gives exactly these two labels."""
    if not labels.is_binary or score.numbers is None or len(score.labels) <= 2:
        return False
    known = (labels.codes >= 0) & ~np.isnan(score.numbers)
    codes, numbers = labels.codes[known], score.numbers[known]
    if len(np.unique(codes)) < 2:
        return False
    return any(cut_that_reproduces(codes == code, numbers, 0) is not None for code in (0, 1))


def follow_from_scores(labels: Column, outputs: Sequence[Column]) -> bool:
    """Whether these could be the labels that the model gave with its one score: a cut of it, or what it is sure of."""
    if len(outputs) != 1:
        return False
    own, score = Values.of(labels.sampled), Values.of(outputs[0].sampled)
    if own is None or score is None or score.numbers is None or own.has_fractions:
        return False
    return not own.is_binary or is_cut_of(own, score) or not (score.numbers < 0.5).any()
