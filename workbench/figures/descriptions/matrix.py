"""The confusion matrix, as a heatmap."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.evaluation.results.class_data import Confusion
from workbench.evaluation.selection import Cell
from workbench.figures.choices import Normalize
from workbench.figures.descriptions.palette import Palette, blend, rgb
from workbench.utils.arrays import Bools, Counts, Floats, Ints, Pixels, ratio
from workbench.utils.caching import cached_property
from workbench.utils.numbers import format_count
from workbench.utils.text import joined

# With more classes than this, the ones worth reading come first.
READABLE_CLASSES = 15
MOST_CLASSES_DRAWN = 2_000  # no screen has a pixel for each cell of more
_CAPTIONS = {
    Normalize.COUNT: "Counts",
    Normalize.ROW: "Share of each true class",
    Normalize.COLUMN: "Share of each predicted class",
    Normalize.TOTAL: "Share of the total",
}


@dataclass(frozen=True, eq=False)
class Heatmap:
    """Rows and columns are counted as they are drawn; `order` gives the class at each place."""

    title: str
    conditions: str
    confusion: Confusion
    order: Ints
    normalize: Normalize
    selected: Cell | None
    focus: int | None = None
    hides_diagonal: bool = False
    is_weighted: bool = False
    has_positive_class: bool = False
    row_axis: str = "Truth"
    column_axis: str = "Predicted"

    @property
    def caption(self) -> str:
        cells = _CAPTIONS[self.normalize]
        if self.is_weighted:
            cells = f"Weighted {cells.lower()}"
        return joined(cells, "errors only" if self.hides_diagonal else "", self.conditions)

    @property
    def is_of_shares(self) -> bool:
        return self.normalize is not Normalize.COUNT

    @property
    def is_large(self) -> bool:
        return len(self.order) > READABLE_CLASSES

    @cached_property
    def names(self) -> list[str]:
        return [self.confusion.names[index] for index in self.order]

    @cached_property
    def counts(self) -> Counts:
        return self.confusion.cells.dense(self.order)

    def limited_to(self, places: Sequence[int]) -> "Heatmap":
        """Returns the heatmap of the classes at those places. Its shares are still those of whole rows and columns."""
        return replace(self, order=self.order[list(places)])

    def places_by_importance(self) -> list[int]:
        """Returns every place: the background, the selected classes, those of the largest errors, then the largest."""
        confusion = self.confusion
        worst = confusion.cells.errors(len(confusion.names))
        pairs = np.column_stack([worst.truth, worst.predicted])
        if self.focus is not None:
            pairs = pairs[(pairs == self.focus).any(axis=1)]
        if confusion.has_background:
            # A detector misses far more than it confuses, so the two kinds of error take turns.
            is_miss = (pairs == len(confusion.names) - 1).any(axis=1)
            pairs = pairs[np.argsort(np.where(is_miss, is_miss.cumsum(), 2 * (~is_miss).cumsum()), kind="stable")]
        classes = [
            *([len(confusion.names) - 1] if confusion.has_background else []),
            *([] if self.focus is None else [self.focus]),
            *(confusion.place(self.selected) if self.selected else ()),
            *pairs.ravel().tolist(),
            *np.argsort(-confusion.row_totals, kind="stable").tolist(),
        ]
        places: list[int] = np.argsort(self.order)[list(dict.fromkeys(classes))].tolist()
        return places

    @cached_property
    def filled(self) -> Bools:
        """The cells that are drawn."""
        filled: Bools = self.counts != 0
        if self.hides_diagonal:
            np.fill_diagonal(filled, False)
        return filled

    @cached_property
    def values(self) -> Floats:
        if self.normalize is Normalize.COUNT:
            return self.counts.astype(float)
        if self.normalize is Normalize.COLUMN:
            return ratio(self.counts, self.confusion.class_counts.predicted[self.order])
        totals = self.confusion.row_totals
        return ratio(self.counts, totals[self.order, None] if self.normalize is Normalize.ROW else totals.sum())

    @property
    def selected_place(self) -> tuple[int, int] | None:
        if self.selected is None:
            return None
        places = self.order.tolist()
        row, column = self.confusion.place(self.selected)
        return (places.index(row), places.index(column)) if row in places and column in places else None

    def cell(self, row: int, column: int) -> Cell | None:
        """None for background against background, which nothing can be."""
        cell = self.confusion.cell(self.order[row], self.order[column])
        return None if cell == Cell(None, None) else cell

    def text(self, row: int, column: int) -> str:
        if self.cell(row, column) is None or (self.hides_diagonal and row == column):
            return "–"
        value = self.values[row, column]
        if self.normalize is Normalize.COUNT or value == 0:
            return format_count(value)
        if value < 0.001:
            return "<0.1%"
        return f"{value:.0%}" if value == 1 or (value >= 0.1 and len(self.order) > 5) else f"{value:.1%}"

    def describe(self, row: int, column: int) -> str:
        count, totals = self.counts[row, column], self.confusion.class_counts
        of_row = count / (totals.support[self.order[row]] or 1)
        of_column = count / (totals.predicted[self.order[column]] or 1)
        return (
            f"Truth: {self.names[row]}\nPredicted: {self.names[column]}\n"
            f"{format_count(count)} · {of_row:.1%} of the row · {of_column:.1%} of the column"
        )

    @cached_property
    def colour_shares(self) -> Floats:
        """The share that colours each cell. Counts take that of their row, so that a small class is not washed out."""
        return self.values if self.is_of_shares else ratio(self.counts, self.confusion.row_totals[self.order, None])

    @property
    def colour_name(self) -> str:
        return _CAPTIONS[self.normalize if self.is_of_shares else Normalize.ROW]

    @cached_property
    def colour_limit(self) -> float:
        """The share at the top of the colour bar. Without the diagonal, the errors have a scale of their own."""
        if self.hides_diagonal or self.normalize is Normalize.TOTAL:
            return float(self.colour_shares.max(where=self.filled, initial=0)) or 1.0
        return 1.0

    def colour_scale(self, palette: Palette) -> tuple[str, ...]:
        return palette.error_scale if self.hides_diagonal else palette.share_scale

    def colours(self, palette: Palette) -> Pixels:
        colours = np.full((*self.counts.shape, 3), rgb(palette.surface), dtype=np.uint8)
        colours[self.filled] = blend(self.colour_scale(palette), self.colour_shares[self.filled] / self.colour_limit)
        return colours

    def tag(self, row: int, column: int) -> str:
        """Returns TN, FP, FN or TP for a cell of a matrix of a negative and a positive class, and otherwise ""."""
        return ("TN", "FP", "FN", "TP")[2 * row + column] if self.has_positive_class else ""
