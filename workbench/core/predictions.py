"""What a model said of a table's rows. The last axis of every array runs along the rows of the run's dataset."""

from dataclasses import dataclass, replace
from typing import Self

from workbench.core.datasets import ItemValues, take_rows
from workbench.core.options import ScoreKind
from workbench.utils.arrays import Bools, Floats, Ints

NO_PREDICTION = "(no prediction)"  # the class that stands for a missing prediction


@dataclass(frozen=True, eq=False, kw_only=True)
class TablePredictions:
    def take(self, rows: Ints, count: int) -> Self:
        """Returns the predictions for those of the `count` rows, in that order."""
        return take_rows(self, rows)


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassPredictions(TablePredictions):
    predicted: Ints | None  # the file's own labels, as indices into the dataset's classes
    score_kind: ScoreKind


@dataclass(frozen=True, eq=False, kw_only=True)
class BinaryPredictions(ClassPredictions):
    score: Floats | None  # of the positive class


@dataclass(frozen=True, eq=False, kw_only=True)
class MulticlassPredictions(ClassPredictions):
    """The scores are never logits, since softmax has been applied to those."""

    scores: Floats | None  # (classes, rows), so that one class's scores lie together
    confidence: Floats | None  # of the predicted class, in files that hold no more
    has_no_prediction_class: bool = False  # then the last class stands for a missing prediction


@dataclass(frozen=True, eq=False, kw_only=True)
class MultilabelPredictions(TablePredictions):
    """There are predicted labels, scores, or both, shaped (labels, rows). A sigmoid has been applied to logits."""

    predicted: Bools | None
    scores: Floats | None
    score_kind: ScoreKind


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
        return replace(self, retrieved=self.retrieved.of_queries(rows, count))
