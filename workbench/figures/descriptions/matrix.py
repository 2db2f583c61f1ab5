"""The confusion matrix, as a heatmap."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.evaluation.results.class_data import Confusion
from workbench.evaluation.selection import Cell
from workbench.figures.choices import Normalize
from workbench.figures.descriptions.palette import Palette, blend, rgb
from workbench.utils.arrays import Bools, Counts, Floats, Ints, Pixels, first_place, ratio
from workbench.utils.caching import cached_property
from workbench.utils.numbers import format_brief, format_count
from workbench.utils.text import joined

# With more classes than this, the ones worth reading come first.
READABLE_CLASSES = 15
MOST_CLASSES_DRAWN = 2_000  # no screen has a pixel for each cell of more
OTHER = -1  # in place of a class: the column of all the classes that are not drawn
_FAINTEST = 0.03  # of the colour scale, so that one error in a thousand still shows
_CAPTIONS = {
    Normalize.COUNT: "Counts",
    Normalize.ROW: "Share of each true class",
    Normalize.COLUMN: "Share of each predicted class",
    Normalize.TOTAL: "Share of the total",
}


@dataclass(frozen=True, eq=False)
class Heatmap:
    """Rows and columns are counted as they are drawn. The background, if there is one, is the last of both."""

    title: str
    conditions: str
    confusion: Confusion
    order: Ints  # of all the classes
    by_errors: Ints  # the classes without the background, from the one that is most worth drawing down
    normalize: Normalize
    selected: Cell | None
    focus: int | None = None
    hides_diagonal: bool = False
    is_weighted: bool = False
    has_positive_class: bool = False
    is_of_objects: bool = False  # then the background is "no object" as a truth, and "missed" as a prediction
    drawn: int | None = None  # how many classes; None is all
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

    def folded(self, count: int) -> "Heatmap":
        """Returns it with only that many classes. One more column holds the others, so that each row adds up."""
        return replace(self, drawn=count if count < len(self.by_errors) else None)

    @property
    def extent(self) -> str:
        """Which classes are drawn, or "" if all are."""
        if self.drawn is None:
            return ""
        which = "with the most errors" if self.focus is None else "nearest to the one in view"
        return f"the {self.drawn:,} of {len(self.by_errors):,} classes {which}"

    @cached_property
    def rows(self) -> Ints:
        """The class of each row. Those of the selected cell are always among them."""
        if self.drawn is None:
            return self.order
        classes = len(self.by_errors)
        selected = [index for index in self.confusion.place(self.selected) if index < classes] if self.selected else []
        leading = list(dict.fromkeys((*selected, *self.by_errors[: self.drawn].tolist())))[: self.drawn]
        return np.extract(np.isin(self.order, leading) | (self.order == classes), self.order)

    @cached_property
    def columns(self) -> Ints:
        return self.rows if self.drawn is None else np.insert(self.rows, self.drawn, OTHER)

    @cached_property
    def row_names(self) -> list[str]:
        return self._names(self.rows, "no object")

    @cached_property
    def column_names(self) -> list[str]:
        return self._names(self.columns, "missed")

    def _names(self, classes: Ints, background: str) -> list[str]:
        own = {OTHER: "other"} | ({len(self.by_errors): background} if self.is_of_objects else {})
        return [own.get(index) or self.confusion.names[index] for index in classes.tolist()]

    @cached_property
    def counts(self) -> Counts:
        counts = self.confusion.cells.dense(self.rows)
        if self.drawn is None:
            return counts
        rest = self.confusion.row_totals[self.rows] - counts.sum(axis=1)
        # Sums of weights leave a trace where there is nothing.
        return np.insert(counts, self.drawn, rest * (rest > 1e-9 * self.confusion.row_totals[self.rows]), axis=1)

    @cached_property
    def is_right(self) -> Bools:
        """Whether each cell holds right answers."""
        return np.equal.outer(self.rows, self.columns)

    @cached_property
    def filled(self) -> Bools:
        """The cells that are coloured."""
        filled: Bools = self.counts != 0
        return filled & ~self.is_right if self.hides_diagonal else filled

    @cached_property
    def _column_totals(self) -> Counts:
        predicted = self.confusion.class_counts.predicted
        return np.where(self.columns == OTHER, predicted.sum() - predicted[self.rows].sum(), predicted[self.columns])

    @cached_property
    def values(self) -> Floats:
        if self.normalize is Normalize.COUNT:
            return self.counts.astype(float)
        if self.normalize is Normalize.COLUMN:
            return ratio(self.counts, self._column_totals)
        totals = self.confusion.row_totals
        return ratio(self.counts, totals[self.rows, None] if self.normalize is Normalize.ROW else totals.sum())

    @property
    def selected_place(self) -> tuple[int, int] | None:
        if self.selected is None:
            return None
        truth, predicted = self.confusion.place(self.selected)
        row, column = first_place(self.rows, truth), first_place(self.columns, predicted)
        return None if row is None or column is None else (row, column)

    def cell(self, row: int, column: int) -> Cell | None:
        """Returns None for the column of the other classes, and for background against background."""
        if self.columns[column] == OTHER:
            return None
        cell = self.confusion.cell(self.rows[row], self.columns[column])
        return None if cell == Cell(None, None) else cell

    def text(self, row: int, column: int, *, is_brief: bool = False) -> str:
        """A brief count has at most four characters, such as "35M"."""
        if self.is_right[row, column] and (self.hides_diagonal or self.cell(row, column) is None):
            return "–"
        value = self.values[row, column]
        if self.normalize is Normalize.COUNT or value == 0:
            return format_brief(value) if is_brief else format_count(value)
        if value < 0.001:
            return "<0.1%"
        return f"{value:.0%}" if value == 1 or (value >= 0.1 and len(self.order) > 5) else f"{value:.1%}"

    def describe(self, row: int, column: int) -> str:
        count = self.counts[row, column]
        of_row = count / (self.confusion.row_totals[self.rows[row]] or 1)
        of_column = count / (self._column_totals[column] or 1)
        return (
            f"Truth: {self.row_names[row]}\nPredicted: {self.column_names[column]}\n"
            f"{format_count(count)} · {of_row:.1%} of the row · {of_column:.1%} of the column"
        )

    @cached_property
    def colour_shares(self) -> Floats:
        """The share that colours each cell. Counts take that of their row, so that a small class is not washed out."""
        return self.values if self.is_of_shares else ratio(self.counts, self.confusion.row_totals[self.rows, None])

    @property
    def colour_name(self) -> str:
        return _CAPTIONS[self.normalize if self.is_of_shares else Normalize.ROW]

    @cached_property
    def colour_limit(self) -> float:
        """The share of the strongest colour. Without the diagonal, the errors have a scale of their own."""
        if self.hides_diagonal or self.normalize is Normalize.TOTAL:
            return float(self.colour_shares.max(where=self.filled, initial=0)) or 1.0
        return 1.0

    def colours(self, palette: Palette) -> Pixels:
        """Returns each cell's RGB. Right and wrong cells have two hues, on one scale."""
        colours = np.full((*self.counts.shape, 3), rgb(palette.empty_cell), dtype=np.uint8)
        for cells, is_right in ((self.filled & self.is_right, True), (self.filled & ~self.is_right, False)):
            colours[cells] = cell_colours(self.colour_shares[cells] / self.colour_limit, palette, is_right=is_right)
        return colours

    def tag(self, row: int, column: int) -> str:
        """Returns TN, FP, FN or TP for a cell of a matrix of a negative and a positive class, and otherwise ""."""
        return ("TN", "FP", "FN", "TP")[2 * row + column] if self.has_positive_class else ""


def cell_colours(strength: Floats, palette: Palette, *, is_right: bool) -> Pixels:
    """Returns RGB for strengths from 0 to 1."""
    return blend(palette.share_scale if is_right else palette.error_scale, _FAINTEST + (1 - _FAINTEST) * strength)
