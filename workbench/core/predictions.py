"""What a model said of a table's rows. The last axis of every array runs along the rows of the run's dataset."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from workbench.core.datasets import ItemValues, take_rows
from workbench.core.options import ScoreKind
from workbench.utils.arrays import Bools, Floats, Ints, any_or_none, widened

NO_ANSWER = -1  # in place of the predicted class of an unanswered row


@dataclass(frozen=True, eq=False, kw_only=True)
class TablePredictions:
    """Each mask is None unless it marks some row."""

    unanswered: Bools | None = None  # the rows that have no prediction, and count as wrong
    unscored: Bools | None = None  # those whose scores are NaN: the unanswered, and any with only a predicted label

    @property
    def unanswered_count(self) -> int:
        return 0 if self.unanswered is None else int(np.count_nonzero(self.unanswered))

    @property
    def unscored_rows(self) -> Ints:
        return np.empty(0, dtype=int) if self.unscored is None else np.flatnonzero(self.unscored)

    def on_all_rows(self, values: NDArray[Any], fill: float = np.nan) -> NDArray[Any]:
        """Returns values that only the rows with scores have, with `fill` for the other rows."""
        return widened(values, self.unscored, fill)

    def take(self, rows: Ints, count: int) -> Self:
        """Returns the predictions for those of the `count` rows, in that order."""
        taken = take_rows(self, rows)
        return replace(taken, unanswered=any_or_none(taken.unanswered), unscored=any_or_none(taken.unscored))

    def without_scores(self) -> Self:
        """Returns the predictions as a file without scores has them. It is for rows of which none has a score."""
        return self


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassPredictions(TablePredictions):
    predicted: Ints | None  # the file's own labels, as indices into the dataset's classes, or NO_ANSWER
    score_kind: ScoreKind

    def without_scores(self) -> Self:
        if self.predicted is not None:
            return replace(self, unscored=None)
        # Only rows of weight 0 can have had a score, and without it they have no answer either.
        assert self.unscored is not None
        unanswered = np.ones_like(self.unscored)
        return replace(self, predicted=np.full(len(unanswered), NO_ANSWER), unanswered=unanswered, unscored=None)


@dataclass(frozen=True, eq=False, kw_only=True)
class BinaryPredictions(ClassPredictions):
    score: Floats | None  # of the positive class

    def without_scores(self) -> Self:
        return replace(super().without_scores(), score=None)


@dataclass(frozen=True, eq=False, kw_only=True)
class MulticlassPredictions(ClassPredictions):
    """The scores are never logits, since softmax has been applied to those."""

    scores: Floats | None  # (classes, rows), so that one class's scores lie together
    confidence: Floats | None  # of the predicted class, in files that hold no more

    def without_scores(self) -> Self:
        return replace(super().without_scores(), scores=None, confidence=None)


@dataclass(frozen=True, eq=False, kw_only=True)
class MultilabelPredictions(TablePredictions):
    """There are predicted labels, scores, or both, shaped (labels, rows). A sigmoid has been applied to logits."""

    predicted: Bools | None  # an unanswered row has no label
    scores: Floats | None
    score_kind: ScoreKind

    def without_scores(self) -> Self:
        assert self.scores is not None
        predicted = np.zeros(self.scores.shape, dtype=bool) if self.predicted is None else self.predicted
        return replace(self, predicted=predicted, scores=None, unscored=None)


@dataclass(frozen=True, eq=False, kw_only=True)
class RegressionPredictions(TablePredictions):
    predicted: Floats
    lower: Floats | None = None  # the prediction interval, which is NaN where a row has none
    upper: Floats | None = None
    level: float | None = None  # the coverage that its columns' names promise


@dataclass(frozen=True, eq=False, kw_only=True)
class RankingPredictions(TablePredictions):
    retrieved: ItemValues

    def take(self, rows: Ints, count: int) -> Self:
        return replace(super().take(rows, count), retrieved=self.retrieved.of_queries(rows, count))
