"""Ranking metrics for more than two classes. Scores are shaped (classes, rows)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from workbench.metrics.scores import SortedScores, twice_the_rank
from workbench.utils.arrays import Bools, Floats, Ints, ratio
from workbench.utils.progress import Progress, no_progress

ONE_VS_ONE_LIMIT = 100
MACRO_GRID = np.linspace(0, 1, 501)


@dataclass(frozen=True, eq=False)
class OneVsRest:
    """Each class's areas (NaN where undefined), and the classes' mean curves over MACRO_GRID."""

    roc_auc: Floats
    average_precision: Floats
    macro_recall: Floats  # at each false-positive rate
    macro_precision: Floats  # at each recall


def one_vs_rest(
    truths: Iterable[Bools], scores: Floats, weight: Floats | None = None, progress: Progress = no_progress
) -> OneVsRest:
    """`truths` says, for each class in turn, which rows belong to it."""
    auc, precision = np.full((2, len(scores)), np.nan)
    recalls, precisions = [], []
    for index, truth in enumerate(truths):
        progress("Ranking each class", index / len(scores))
        if not truth.any() or (ranked := SortedScores.of(truth, scores[index], weight)).average_precision is None:
            continue
        precision[index] = ranked.average_precision
        precisions.append(ranked.rates(ranked.positives_at(MACRO_GRID)).precision)
        if ranked.roc_auc is not None:
            auc[index] = ranked.roc_auc
            recalls.append(_recall_on_grid(ranked))
    curves = (np.mean(each, axis=0) if each else np.full_like(MACRO_GRID, np.nan) for each in (recalls, precisions))
    return OneVsRest(auc, precision, *curves)


def each_class(y_true: Ints, classes: int) -> Iterator[Bools]:
    return (y_true == index for index in range(classes))


def _recall_on_grid(ranked: SortedScores) -> Floats:
    """The ROC curve's height at each grid point; a run of tied scores is a straight slope."""
    cut = ranked.negatives_past(MACRO_GRID)
    (tp_above, fp_above), (tp, fp) = ranked.counts(np.nextafter(cut, np.inf)), ranked.counts(cut)
    along = ratio(MACRO_GRID * ranked.total_negatives - fp_above, fp - fp_above)
    recall: Floats = (tp_above + along * (tp - tp_above)) / ranked.total_positives
    return recall


def pooled_scores(truths: Bools, scores: Floats, weight: Floats | None = None) -> SortedScores:
    """Every (class, row) decision in one ranking: the micro average."""
    return SortedScores.of(truths.ravel(), scores.ravel(), None if weight is None else np.tile(weight, len(scores)))


def one_vs_one_auc(y_true: Ints, scores: Floats, weight: Floats | None = None) -> float | None:
    """Hand and Till's mean over the pairs of classes that have true rows."""
    support = np.bincount(y_true, weight, len(scores))
    present = np.flatnonzero(support)
    if not 2 <= len(present) <= ONE_VS_ONE_LIMIT:
        return None
    total = 0.0
    for index in present:
        rows = np.flatnonzero(y_true == index)
        rows = rows[np.argsort(scores[index][rows])]
        ranks = twice_the_rank(scores[index][rows], scores[index], None if weight is None else weight[rows])
        losses = np.bincount(y_true, ranks if weight is None else ranks * weight, len(scores))
        others = present[present != index]
        total += float((1 - losses[others] / (2 * support[index] * support[others])).sum())
    return total / (len(present) * (len(present) - 1))


def in_top_k(y_true: Ints, scores: Floats, k: int) -> Bools:
    """Of tied classes the later ranks higher, as in scikit-learn."""
    own = scores[y_true, np.arange(len(y_true))]
    ahead = np.zeros(len(y_true), dtype=np.int32)
    for index, column in enumerate(scores):
        ahead += (column > own) | ((column == own) & (y_true < index))
    return ahead < k


def mean_of_defined(values: Floats) -> float | None:
    known = values[~np.isnan(values)]
    return float(known.mean()) if known.size else None
