"""Metrics that follow from a confusion matrix. Its rows are the truth and its columns the predictions."""

import math
from dataclasses import dataclass

import numpy as np

from workbench.metrics.registry import Values
from workbench.utils.arrays import Bools, Counts, Floats, Ints, ratio


def confusion_matrix(y_true: Ints, y_pred: Ints, classes: int, weight: Floats | None = None) -> Counts:
    cells = y_true.astype(np.int64) * classes + y_pred
    return np.bincount(cells, weight, classes * classes).reshape(classes, classes)


@dataclass(frozen=True, eq=False)
class SparseConfusion:
    """The cells of a confusion matrix that are not 0, row by row. With many classes, they are a tiny part of it."""

    truth: Ints
    predicted: Ints
    count: Counts
    classes: int

    @classmethod
    def of(cls, matrix: Counts) -> "SparseConfusion":
        truth, predicted = np.nonzero(matrix)
        return cls(truth, predicted, matrix[truth, predicted], len(matrix))

    @classmethod
    def of_rows(cls, y_true: Ints, y_pred: Ints, classes: int, weight: Floats | None = None) -> "SparseConfusion":
        if classes**2 <= len(y_true):
            return cls.of(confusion_matrix(y_true, y_pred, classes, weight))
        cells, cell_of = np.unique(y_true.astype(np.int64) * classes + y_pred, return_inverse=True)
        count = np.bincount(cell_of, weight, len(cells))
        truth, predicted = np.divmod(cells[count != 0], classes)
        return cls(truth, predicted, count[count != 0], classes)

    def class_counts(self) -> "ClassCounts":
        sums = ClassCounts.of_rows(self.truth, self.predicted, self.classes, self.count)
        return ClassCounts(*(each.astype(self.count.dtype) for each in (sums.tp, sums.predicted, sums.support)))

    def dense(self, order: Ints) -> Counts:
        """Returns the matrix of those classes, in that order."""
        place = np.full(self.classes, -1)
        place[order] = np.arange(len(order))
        rows, columns = place[self.truth], place[self.predicted]
        matrix, is_kept = np.zeros((len(order), len(order)), self.count.dtype), (rows >= 0) & (columns >= 0)
        matrix[rows[is_kept], columns[is_kept]] = self.count[is_kept]
        return matrix

    def errors(self, classes: int) -> "SparseConfusion":
        """Returns the cells off the diagonal among the first so many classes, from the largest down."""
        wrong = np.flatnonzero((self.truth != self.predicted) & (self.truth < classes) & (self.predicted < classes))
        worst = wrong[np.argsort(-self.count[wrong], kind="stable")]
        return SparseConfusion(self.truth[worst], self.predicted[worst], self.count[worst], self.classes)


@dataclass(frozen=True, eq=False)
class ClassCounts:
    """One entry a class. Precision with nothing predicted is 0; any other rate of 0/0 is NaN."""

    tp: Counts
    predicted: Counts
    support: Counts

    @classmethod
    def of(cls, matrix: Counts) -> "ClassCounts":
        return cls(matrix.diagonal(), matrix.sum(axis=0), matrix.sum(axis=1))

    @classmethod
    def of_rows(cls, y_true: Ints, y_pred: Ints, classes: int, weight: Floats) -> "ClassCounts":
        """Without the matrix, which is large where there are many classes. A prediction past the last is of none."""
        tp = np.bincount(y_true, weight * (y_true == y_pred), classes)
        return cls(tp, np.bincount(y_pred, weight, classes)[:classes], np.bincount(y_true, weight, classes))

    @property
    def precision(self) -> Floats:
        return ratio(self.tp, self.predicted)

    @property
    def recall(self) -> Floats:
        return share(self.tp, self.support)

    @property
    def f1(self) -> Floats:
        return share(2 * self.tp, self.predicted + self.support)

    def of_first(self, classes: int) -> "ClassCounts":
        return ClassCounts(self.tp[:classes], self.predicted[:classes], self.support[:classes])

    def pooled(self) -> "ClassCounts":
        return ClassCounts(*(counts.sum(keepdims=True) for counts in (self.tp, self.predicted, self.support)))

    def values(self, index: int) -> Values:
        """The counts and rates of one class against the rest."""
        tp = self.tp[index].item()
        return {
            "tp": tp,
            "fp": self.predicted[index].item() - tp,
            "fn": self.support[index].item() - tp,
            "precision": float(self.precision[index]),
            "recall": defined(self.recall[index]),
            "f1": defined(self.f1[index]),
        }


def share(part: Counts, whole: Counts) -> Floats:
    """NaN where the whole is 0."""
    shares: Floats = part / np.where(whole == 0, np.nan, whole)
    return shares


def defined(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def binary_metrics(matrix: Counts) -> Values:
    """From [[tn, fp], [fn, tp]]."""
    counts = ClassCounts.of(matrix)
    negative = {
        "tn": matrix[0, 0].item(),
        "flagged": matrix[:, 1].sum().item(),
        "specificity": defined(counts.recall[0]),
        "fpr": defined(share(matrix[0, 1:], matrix[:1].sum(axis=1))[0]),
        "npv": defined(share(matrix[0, :1], matrix[:, :1].sum(axis=0))[0]),
    }
    return counts.values(1) | negative | _agreement(counts)


def multiclass_metrics(counts: ClassCounts) -> Values:
    """Macro averages cover the classes that are in the truth or the predictions. An undefined rate counts as 0."""
    values, pooled = _agreement(counts), counts.pooled()
    seen = counts.support + counts.predicted > 0
    for name in ("precision", "recall", "f1"):
        rates = np.nan_to_num(getattr(counts, name))
        values[f"{name}_macro"] = float(rates[seen].mean())
        values[f"{name}_micro"] = float(getattr(pooled, name)[0])
        values[f"{name}_weighted"] = float(np.average(rates, weights=counts.support))
    return values


def _agreement(counts: ClassCounts) -> Values:
    # Python's numbers, as the products overflow 64 bits on large files.
    rows, tp = counts.support.sum().item(), counts.tp.sum().item()
    by_chance = (counts.support @ counts.predicted).item()
    beyond_chance = tp * rows - by_chance
    # The unanswered rows are a column of their own. Weights that were summed in another order leave a speck.
    unanswered = rows - counts.predicted.sum().item()
    sides = (counts.support, np.append(counts.predicted, unanswered if unanswered > 1e-9 * rows else 0))
    # Each is divided first, as the fourth power of tiny weights would round to 0.
    spread = math.prod(max(side.sum().item() ** 2 - (side @ side).item(), 0) / rows**2 for side in sides)
    return {
        "accuracy": tp / rows,
        "baseline_accuracy": counts.support.max().item() / rows,
        "balanced_accuracy": float(np.nanmean(counts.recall)),
        "mcc": beyond_chance / rows**2 / math.sqrt(spread) if spread else 0.0,
        "kappa": beyond_chance / (rows**2 - by_chance) if by_chance != rows**2 else None,
    }


def multilabel_metrics(counts: ClassCounts, rows: float, rows_all_right: float) -> Values:
    """Macro averages cover every label; an undefined rate counts as 0."""
    values: Values = {}
    for name in ("precision", "recall", "f1"):
        values[f"{name}_macro"] = float(np.nan_to_num(getattr(counts, name)).mean())
        values[f"{name}_micro"] = defined(getattr(counts.pooled(), name)[0])
    wrong = counts.predicted + counts.support - 2 * counts.tp
    return values | {"hamming_loss": float(wrong.mean() / rows), "subset_accuracy": float(rows_all_right / rows)}


def label_counts(truth: Bools, predicted: Bools, weight: Floats | None) -> ClassCounts:
    """Returns each label's counts, from arrays shaped (labels, rows)."""
    parts = (truth & predicted, predicted, truth)
    return ClassCounts(*(part.sum(axis=1) if weight is None else part @ weight for part in parts))
