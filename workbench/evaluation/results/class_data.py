"""The tables and score sets that results with classes give."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from workbench.evaluation.results.listing import Field, Listing, label_field
from workbench.evaluation.results.score_scale import ScoreScale
from workbench.evaluation.selection import Cell
from workbench.metrics.confusion import ClassCounts, SparseConfusion, defined
from workbench.metrics.registry import METRICS
from workbench.metrics.scores import Curve, SortedScores
from workbench.utils.arrays import Counts, Floats, Ints
from workbench.utils.caching import cached_property


@dataclass(frozen=True, eq=False)
class ClassTable:
    names: Sequence[str]
    columns: dict[str, Floats | Ints]  # by metric key; NaN is undefined
    hidden: tuple[str, ...] = ()  # columns that only the JSON has
    extra: tuple[Field, ...] = ()  # columns that are no metric
    is_weighted: bool = False

    @classmethod
    def of(
        cls, names: Sequence[str], counts: ClassCounts, *, is_weighted: bool = False, **more: Floats | Counts
    ) -> "ClassTable":
        rates = {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1}
        return cls(names, {"support": counts.support, **rates, **more}, is_weighted=is_weighted)

    def title_of(self, key: str) -> str:
        metric = METRICS[key]
        return f"{metric.short_name} (weighted)" if self.is_weighted and metric.style == "count" else metric.short_name

    def value(self, index: int, key: str) -> float | None:
        value = self.columns[key][index]
        return value.item() if METRICS[key].style == "count" else defined(value)

    def listing(self) -> Listing:
        def field(key: str) -> Field:
            metric = METRICS[key]
            return Field(
                self.title_of(key),
                lambda index: metric.format(self.value(index, key)),
                self.columns[key].__getitem__,
                is_number=True,
                meaning=metric.explanation,
                bar=partial(self.value, key=key) if metric.style == "rate" else None,
            )

        name = label_field("Class", lambda indices: indices, self.names)
        return Listing(
            np.arange(len(self.names)),
            (name, *(field(key) for key in self.columns if key not in self.hidden), *self.extra),
        )


@dataclass(frozen=True, eq=False)
class Confusion:
    cells: SparseConfusion
    names: Sequence[str]
    has_background: bool = False  # as the last row and column

    @classmethod
    def of(cls, matrix: Counts, names: Sequence[str], *, has_background: bool = False) -> "Confusion":
        return cls(SparseConfusion.of(matrix), names, has_background)

    @cached_property
    def counts(self) -> Counts:
        """The whole matrix, with the truth in rows. It takes gigabytes for the most classes that a table can have."""
        return self.cells.dense(np.arange(len(self.names)))

    @cached_property
    def class_counts(self) -> ClassCounts:
        return self.cells.class_counts()

    @cached_property
    def confusions(self) -> SparseConfusion:
        """The cells in which one class is taken for another, from the largest down. The background is no class."""
        return self.cells.errors(len(self.names) - self.has_background)

    @cached_property
    def sides(self) -> list[str | None]:
        """The name of each row and column as a `Cell` has it, which is None for the background."""
        return [*self.names[:-1], None] if self.has_background else list(self.names)

    @property
    def row_totals(self) -> Counts:
        return self.class_counts.support

    def cell(self, row: int, column: int) -> Cell:
        return Cell(self.sides[row], self.sides[column])

    def place(self, cell: Cell) -> tuple[int, int]:
        """Returns the cell's row and column. Raises `ValueError` if the matrix lacks one of its classes."""
        return self.sides.index(cell.truth), self.sides.index(cell.predicted)


@dataclass(frozen=True, eq=False)
class BinaryScores:
    """Positives ranked against negatives: what the curves and the threshold line are made of."""

    scores: SortedScores
    positive: str
    negative: str
    score_name: str
    span: tuple[float, float]
    curve_name: str = ""  # in a legend, where that is not the positives' name

    @cached_property
    def scale(self) -> ScoreScale:
        return ScoreScale.of(self.scores, self.span)


def score_span(scores: SortedScores) -> tuple[float, float]:
    low, high = scores.span
    if low >= 0 and high <= 1:
        return 0.0, 1.0
    return (low, high) if low < high else (low - 1, high + 1)


@dataclass(frozen=True, eq=False)
class MicroAverage:
    curve: Curve
    roc_auc: float | None
    average_precision: float | None

    @classmethod
    def of(cls, pooled: SortedScores) -> "MicroAverage":
        return cls(pooled.curve, pooled.roc_auc, pooled.average_precision)


# The cells of a two-class matrix, row by row.
OUTCOMES = ("true negative", "false positive", "false negative", "true positive")
