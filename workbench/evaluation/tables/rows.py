"""The rows of a result from a table."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from workbench.core import limits
from workbench.core.images import PhotoSource
from workbench.core.options import Role
from workbench.core.runs import TableRun
from workbench.core.source_table import Feature
from workbench.evaluation.results.columns import names_tags
from workbench.evaluation.results.error_measures import ErrorMeasure
from workbench.evaluation.results.items import Items
from workbench.evaluation.results.listing import Field, Listing, decimals_by_column, source_listing, table_listing
from workbench.evaluation.results.part import Sibling
from workbench.evaluation.results.result import Result
from workbench.evaluation.results.review import Review
from workbench.evaluation.results.tags import Tags
from workbench.evaluation.selection import (
    Between,
    Bin,
    Changed,
    OfClass,
    Region,
    Selection,
    Skipped,
    Unanswered,
    Where,
    is_within_class,
    selection_name,
)
from workbench.evaluation.settings import Settings
from workbench.evaluation.tables.associations import by_link_with_loss
from workbench.evaluation.tables.columns import TableColumns
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.caching import stage, stage_property
from workbench.utils.numbers import format_amount
from workbench.utils.text import format_day, listed, plural


class TableRows(Items):
    run: TableRun
    result: Result

    lists_skipped = True
    review = Sibling[Review]()
    columns = Sibling[TableColumns]()

    @property
    def size(self) -> tuple[int, int]:
        return len(self.run.dataset.source_rows), len(self.run.skipped)

    @property
    def extent(self) -> str:
        return self.in_words

    @property
    def unanswered(self) -> int:
        return self._unanswered

    @stage_property
    def _unanswered(self) -> int:
        return self.run.predictions.unanswered_count

    @property
    def left_out(self) -> int:
        return len(self.run.left_out)

    def is_unanswered(self, row: int) -> bool:
        return self.run.predictions.unanswered is not None and bool(self.run.predictions.unanswered[row])

    def _loss_with_unscored_rows(self) -> Floats:
        """Returns a `row_loss` by which an error without a score follows the other errors, and leads what is right."""
        own = self.at(replace(self.settings, threshold=None, class_thresholds=()))
        loss, unscored = own.scored.row_loss, self.run.predictions.unscored_rows
        mildest_error = loss.min(where=~own.scored.row_score.astype(bool), initial=loss.max() + 1)
        losses = self.run.predictions.on_all_rows(loss)
        losses[unscored] = np.where(own.row_score[unscored], loss.min(), mildest_error)
        return losses

    @property
    def ids(self) -> Ints:
        return self.run.dataset.source_rows

    @property
    @abstractmethod
    def row_score(self) -> Floats | Bools:
        """How well each row is answered: whether it is right, or a number that is higher the better."""

    @property
    @abstractmethod
    def row_loss(self) -> Floats:
        """What puts the worst rows first. No threshold changes it."""

    @stage_property
    def worst_first(self) -> Ints:
        return _worst_first(self.row_loss)

    def are_errors(self, items: Ints) -> Bools | None:
        score = self.row_score
        return np.logical_not(score[items]) if score.dtype == bool else None

    def error_count(self, items: Ints) -> int | None:
        # Ten million rows are counted far sooner in their own order.
        if len(items) == self.units and self.row_score.dtype == bool:
            return self.units - int(np.count_nonzero(self.row_score))
        return super().error_count(items)

    def changed(self, for_the_better: bool) -> Bools:
        mask = np.zeros(self.units, dtype=bool)
        if self.baseline is not None:
            pairing = self.pairing(self.baseline)
            own, other = self.row_score[pairing.own], self.baseline.row_score[pairing.other]
            mask[pairing.own] = own > other if for_the_better else own < other
        return mask

    @property
    def change_counts(self) -> tuple[int, int]:
        return int(self.changed(False).sum()), int(self.changed(True).sum())

    @property
    def quantities(self) -> Mapping[str, Floats]:
        """What a plot's axis can show of each row besides the file's columns, by name."""
        return {}

    def has_quantity(self, name: str) -> bool:
        return name in self.quantities

    def measure(self, name: str, *, is_column: bool) -> Feature:
        """Returns one of the columns, or else one of the `quantities`."""
        return self.columns.feature(name) if is_column else Feature(name, self.quantities[name])

    def selected(self, selection: Selection | None) -> Bools | None:
        """Returns whether each row is selected, or None if all are. A class in view keeps only its own rows."""
        mask, classes = self._matching(selection), self.result.classes
        if classes is None or classes.focus_class is None or not is_within_class(selection):
            return mask
        if isinstance(selection, Changed):
            return self._changed_in_class(selection.for_the_better)
        of_class = self._matching(OfClass(classes.focus_class))
        assert of_class is not None
        return of_class if mask is None else mask & of_class

    def _changed_in_class(self, for_the_better: bool) -> Bools:
        """Returns the rows of which only one of the two models says rightly whether they have the class in view."""
        mask = np.zeros(self.units, dtype=bool)
        if self.baseline is not None:
            pairing = self.pairing(self.baseline)
            own, other = self._is_right_on_class[pairing.own], self.baseline._is_right_on_class[pairing.other]
            mask[pairing.own] = (own != other) & (own == for_the_better)
        return mask

    @property
    def _is_right_on_class(self) -> Bools:
        classes = self.result.classes
        if classes is None or classes.focus is None:
            return np.ones(self.units, dtype=bool)  # it neither has the class nor predicts it
        _, predicted, true = classes.counts_by_unit(classes.focus)
        return np.equal(predicted, true)

    def _matching(self, selection: Selection | None) -> Bools | None:
        if (rows := self.review.items_of(selection)) is not None:
            mask = np.zeros(self.units, dtype=bool)
            mask[rows] = True
            return mask
        match selection:
            case Where(text):
                return self._selected_slice(text, self.result.tags if names_tags(text) else None)
            case Changed(for_the_better):
                return self.changed(for_the_better)
            case Unanswered():
                return self.run.predictions.unanswered
            case Bin(low, high) if (calibration := self.result.calibration) and calibration.data:
                return self.run.predictions.on_all_rows(calibration.data.within(low, high), False)
            case Region(bounds):
                inside = np.ones(self.units, dtype=bool)
                for bound in bounds:
                    values = self.measure(bound.quantity, is_column=bound.is_column).values
                    inside &= (values >= bound.low) & (values <= bound.high)
                return inside
            case _:
                return None

    @stage(entries=2)
    def _selected_slice(self, where: str, tags: Tags | None) -> Bools:
        return self.columns.passing(where)

    def accepts(self, selection: Selection) -> bool:
        if isinstance(selection, Region):
            return all(
                each.quantity in self.columns.names if each.is_column else self.has_quantity(each.quantity)
                for each in selection.bounds
            )
        return selection == Skipped() or super().accepts(selection)

    def in_order(self, selection: Selection | None) -> Ints:
        """Returns the selected rows, worst first."""
        if (in_order := self.review.items_of(selection)) is not None:
            return in_order
        if (mask := self.selected(selection)) is None:
            return self.worst_first
        if 20 * np.count_nonzero(mask) > len(mask):
            return self.worst_first[mask[self.worst_first]]
        rows = np.flatnonzero(mask)
        return rows[_worst_first(self.row_loss[rows])]

    @abstractmethod
    def _fields(self) -> list[Field]: ...

    def listing(self, selection: Selection | None) -> Listing:
        if isinstance(selection, Skipped):
            return source_listing(self.run, self.run.left_out if selection.unanswered else self.run.skipped)
        return table_listing(self.run, self.in_order(selection), self._fields(), self._column_decimals)

    @stage_property
    def _column_decimals(self) -> dict[str, int]:
        return decimals_by_column(self.run)

    def name_of(self, selection: Selection) -> str:
        match selection:
            case Where(text):
                return text
            case Changed(for_the_better):
                baseline = self.baseline.run.name if self.baseline else "none"
                return f"{'Better' if for_the_better else 'Worse'} here than in {baseline}"
            case Region(bounds):
                return ", ".join(map(self._bound_in_words, bounds))
            case Bin(low, high):
                return f"Probability {format_amount(low, 3)} to {format_amount(high, 3)}"
            case _:
                return selection_name(selection)

    def _bound_in_words(self, bound: Between) -> str:
        name = bound.quantity if bound.is_column else bound.quantity.capitalize()
        whole = (
            self.columns.source_feature(self.columns.names.index(name))
            if bound.is_column
            else Feature(name, np.empty(0))
        )
        if whole.labels is not None:
            return (
                f"{name} {listed(whole.labels[max(math.ceil(bound.low), 0) : max(math.floor(bound.high) + 1, 0)], 3)}"
            )
        low, high = (format_day(end) if whole.is_date else format_amount(end) for end in (bound.low, bound.high))
        return f"{name} up to {high}" if bound.low < -limits.MAGNITUDE else f"{name} {low} to {high}"

    def selected_mask(self, selection: Selection) -> tuple[Bools, Bools]:
        mask, everything = self.selected(selection), np.ones(self.units, dtype=bool)
        return ~everything if mask is None else mask, everything

    @property
    def row_error(self) -> Floats | Bools:
        """Each row's error, which is 0 at best."""
        return ~self.row_score.astype(bool)

    @property
    def error_key(self) -> str:
        """The metric that is the mean `row_error`, or 1 minus that."""
        return "accuracy"

    def error_measures(self) -> list[ErrorMeasure]:
        return [self._error_measure(self.error_key, plural(self.noun))]

    def _error_measure(self, key: str, noun: str, among: Bools | None = None) -> ErrorMeasure:
        dataset = self.run.dataset
        rows = np.arange(self.units) if among is None else np.flatnonzero(among)
        if dataset.weight is not None:
            rows = rows[dataset.weight[rows] > 0]
        theirs = None
        if self.baseline and (pairing := self.pairing(self.baseline)):
            theirs = np.full(self.units, np.nan)
            theirs[pairing.own] = self.baseline.row_error[pairing.other]
        return ErrorMeasure(
            key,
            rows,
            self.row_error[rows],
            noun,
            [name for name in self.columns.inputs if self.columns.names.index(name) != self.columns.text_column],
            None if dataset.weight is None else dataset.weight[rows],
            None if dataset.groups is None else dataset.groups[rows],
            tuple(each[rows] for each in (self.row_loss, *self.quantities.values())),
            None if theirs is None else theirs[rows],
        )

    def outcome_title(self, row: int) -> str:
        """Returns how the row went, in a word or two."""
        if self.is_unanswered(row):
            return "Unanswered"
        if self.row_score.dtype == bool:
            return "Correct" if self.row_score[row] else "Wrong"
        return self.noun.capitalize()

    def row_class_scores(self, row: int) -> tuple[Floats, Bools] | None:
        """Returns each class's score for the row and whether it is true, or None if classes have no scores."""
        return None

    def outcome_words(self, row: int) -> tuple[str, str]:
        """What the model said of the row, and how that stands to the truth."""
        return "", ""

    @property
    def slicing_columns(self) -> list[str]:
        return self._slicing_columns

    @stage_property
    def _slicing_columns(self) -> list[str]:
        # At the usual cut-off, so that the order is the same whichever K was in force when it was first asked for.
        return by_link_with_loss(self.columns, self.at(replace(self.settings, k=Settings().k)).row_loss)

    def known_features(self) -> list[Feature]:
        names = self.columns.names
        labels = [name for role, name in self.run.roles if role in (Role.TRUTH, Role.PREDICTED) and name in names]
        return [self.columns.source_feature(names.index(name)) for name in (*self.slicing_columns, *labels[:2])]

    def picture(self, item: int) -> PhotoSource | None:
        dataset, column = self.run.dataset, self.run.column_of(Role.IMAGE)
        if column is None:
            return None
        return PhotoSource(dataset.image_folder, dataset.source.cell(int(dataset.source_rows[item]), column), (0, 0))

    @property
    def is_weighted(self) -> bool:
        return self.run.dataset.weight is not None


def _worst_first(wrongness: Floats) -> Ints:
    """Equals stand as in the file. Packed into one integer a row, they sort several times faster than by argsort."""
    with np.errstate(over="ignore"):
        bits = (0 - wrongness.astype(np.float32)).view(np.int32)
    keys = (bits ^ ((bits >> 31) & 0x7FFFFFFF)).astype(np.int64)
    keys <<= 32
    keys |= np.arange(len(keys), dtype=np.int32)
    keys.sort()
    return keys.astype(np.int32)
