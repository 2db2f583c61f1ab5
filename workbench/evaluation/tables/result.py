"""What the results of all runs from tables share."""

import math
from abc import abstractmethod
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self, cast

import numpy as np
from numpy.typing import NDArray

from workbench.core import limits
from workbench.core.corrections import Action, Correction
from workbench.core.options import Role
from workbench.core.runs import TableRun
from workbench.core.source_table import Feature
from workbench.evaluation.filtering.filters import passes, sharing_labels
from workbench.evaluation.filtering.syntax import Comparison, Filter, Test
from workbench.evaluation.results.capabilities import Calibrated
from workbench.evaluation.results.error_measures import ErrorMeasure
from workbench.evaluation.results.listing import Field, Listing, decimals_by_column, source_listing, table_listing
from workbench.evaluation.results.pairing import Pairing, pair_rows
from workbench.evaluation.results.review import Corrected, Numbered, Reviewable, SuspectList, Verdict
from workbench.evaluation.selection import (
    FIXED_NAMES,
    Between,
    Bin,
    Changed,
    Region,
    Selection,
    Skipped,
    Unanswered,
    Where,
)
from workbench.evaluation.tables.corrected_columns import corrected_feature
from workbench.evaluation.tables.dates import DateSpan, date_span, find_date_column
from workbench.evaluation.tables.free_text import find_text_column, lengths_of
from workbench.evaluation.tables.row_corrections import correct_rows, identify_rows, name_row
from workbench.evaluation.tables.uncertainty import TableUncertainty
from workbench.utils.arrays import Bools, Floats, Ints, widened
from workbench.utils.caching import stage, stage_property
from workbench.utils.numbers import format_amount
from workbench.utils.text import format_day, listed


class TableResult(Reviewable):
    """A result whose items and units are both the rows of a table."""

    lists_skipped: ClassVar[bool] = True
    verdict_words: Mapping[Verdict, str] = {
        Verdict.CONFIRM: "Label is right",
        Verdict.PREDICTED_LABEL: "Use the prediction",
        Verdict.RELABEL: "Relabel…",
        Verdict.EXCLUDE: "Exclude",
    }
    run: TableRun

    @property
    def size(self) -> tuple[int, int]:
        return len(self.run.dataset.source_rows), len(self.run.skipped)

    @property
    def extent(self) -> str:
        return self.units_in_words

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

    @property
    def scored(self) -> Self:
        return self if self.run.predictions.unscored is None else cast(Self, self._scored.at(self.settings))

    @stage_property
    def _scored(self) -> "TableResult":
        assert self.run.predictions.unscored is not None
        return self.take(np.flatnonzero(~self.run.predictions.unscored))

    @stage_property
    def unscored_rows(self) -> Ints:
        unscored = self.run.predictions.unscored
        return np.empty(0, dtype=int) if unscored is None else np.flatnonzero(unscored)

    def on_all_rows(self, values: NDArray[Any], fill: float = np.nan) -> NDArray[Any]:
        """Returns the values that the `scored` result has for its rows, with `fill` for the other rows."""
        return widened(values, self.run.predictions.unscored, fill)

    def _loss_with_unscored_rows(self) -> Floats:
        """Returns a `row_loss` by which an error without a score follows the other errors, and leads what is right."""
        own = self.at(replace(self.settings, threshold=None, class_thresholds=()))
        loss, unscored = own.scored.row_loss, self.unscored_rows
        mildest_error = loss.min(where=~own.scored.row_score.astype(bool), initial=loss.max() + 1)
        losses = self.on_all_rows(loss)
        losses[unscored] = np.where(own.row_score[unscored], loss.min(), mildest_error)
        return losses

    @stage_property
    def text_column(self) -> int | None:
        """The place of the column of free text, if there is one."""
        return self._parent.text_column if self._parent else find_text_column(self.run)

    @stage_property
    def date_column(self) -> int | None:
        """The place of the column that says when each row happened, if there is one."""
        return self._parent.date_column if self._parent else find_date_column(self.run)

    @property
    def dates(self) -> Feature | None:
        return None if self.date_column is None else self._feature(self.date_column)

    @property
    def days(self) -> int:
        """How many calendar days the rows' dates span, apart from stray ones. It is 0 without dates."""
        return self.date_span.days

    @stage_property
    def date_span(self) -> DateSpan:
        return date_span(self.dates.values) if self.dates else DateSpan()

    @property
    def columns(self) -> Sequence[str]:
        """The file's own, and then the length of any free text."""
        headers, text = self.run.dataset.source.headers, self.text_column
        return (
            headers if text is None or f"{headers[text]}_length" in headers else [*headers, f"{headers[text]}_length"]
        )

    def source_feature(self, column: int) -> Feature:
        """Returns one of the `columns`, with a value for every row of the source."""
        source = self.run.dataset.source
        if column < len(source.headers) or self.text_column is None:
            return source.feature(column)
        return lengths_of(source.feature(self.text_column), self.columns[column])

    @property
    def input_columns(self) -> list[str]:
        run = self.run
        taken = run.used_columns | {name for role, name in run.roles if role is not Role.FOLD}
        free = [name for name in dict.fromkeys(self.columns) if name and name not in taken]
        return sorted(free, key=lambda name: (Role.FOLD, name) not in run.roles)

    @property
    def row_columns(self) -> Container[str]:
        """The columns that say something of one item, beside its truth and predictions."""
        return set(self.columns) - self.run.used_columns

    @stage(entries=2)
    def _feature(self, column: int) -> Feature:
        is_derived = column >= len(self.run.dataset.source.headers)
        feature = self.source_feature(column) if is_derived else corrected_feature(self.run, column)
        return feature.take(self.run.dataset.source_rows)

    @property
    def item_ids(self) -> Ints:
        return self.run.dataset.source_rows

    @property
    def units(self) -> int:
        return len(self.run.dataset)

    @property
    @abstractmethod
    def uncertainty(self) -> "TableUncertainty[Any]": ...

    def _pair_with(self, other: TableRun) -> Pairing:
        return pair_rows(self.run, other)

    def under(self, condition: Filter, test: Test | None = None) -> Self | None:
        """The filter holds for the rows that are left out too."""
        part = super().under(condition, test)
        if part is None or not self.left_out:
            return part
        # The other rows vouch for any label in the filter that none of these has.
        passing = condition.mask(sharing_labels([self._left_out_passes, test or self.passes])[0])
        return type(self)(replace(part.run, left_out=self.run.left_out[passing]), self.settings, parent=self)

    def _left_out_passes(self, comparison: Comparison) -> Bools:
        feature = self.source_feature(self._column_index(comparison.column))
        return passes(feature.take(self.run.left_out), comparison)

    def subset(self, mask: Bools) -> Self | None:
        weight = self.run.dataset.weight
        return self.take(np.flatnonzero(mask)) if (mask if weight is None else weight[mask]).any() else None

    def take(self, rows: Ints) -> Self:
        """Returns the result on those rows, in that order."""
        return type(self)(self.run.take(rows), self.settings, parent=self)

    def on_units(self, units: Ints) -> Self:
        return self if np.array_equal(units, np.arange(self.units)) else self.take(units)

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
        return self.feature(name) if is_column else Feature(name, self.quantities[name])

    def selected(self, selection: Selection | None) -> Bools | None:
        """Returns whether each row is selected, or None if all are."""
        if (rows := self.review_items(selection)) is not None:
            mask = np.zeros(self.units, dtype=bool)
            mask[rows] = True
            return mask
        match selection:
            case Where(text):
                return self._selected_slice(text)
            case Changed(for_the_better):
                return self.changed(for_the_better)
            case Unanswered():
                return self.run.predictions.unanswered
            case Bin(low, high) if isinstance(self, Calibrated) and self.calibration_data:
                return self.on_all_rows(self.calibration_data.within(low, high), False)
            case Region(bounds):
                inside = np.ones(self.units, dtype=bool)
                for bound in bounds:
                    values = self.measure(bound.quantity, is_column=bound.is_column).values
                    inside &= (values >= bound.low) & (values <= bound.high)
                return inside
            case _:
                return None

    @stage(entries=2)
    def _selected_slice(self, where: str) -> Bools:
        return self.passing(where)

    def accepts(self, selection: Selection) -> bool:
        if isinstance(selection, Region):
            return all(
                each.quantity in self.columns if each.is_column else self.has_quantity(each.quantity)
                for each in selection.bounds
            )
        return selection == Skipped() or super().accepts(selection)

    def rows(self, selection: Selection | None) -> Ints:
        """Returns the selected rows, worst first."""
        if (in_order := self.review_items(selection)) is not None:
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
        return table_listing(self.run, self.rows(selection), self._fields(), self._column_decimals)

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
                return FIXED_NAMES[selection]

    def _bound_in_words(self, bound: Between) -> str:
        name = bound.quantity if bound.is_column else bound.quantity.capitalize()
        whole = self.source_feature(self.columns.index(name)) if bound.is_column else Feature(name, np.empty(0))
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
            [name for name in self.input_columns if self.columns.index(name) != self.text_column],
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
        return self.item_noun.capitalize()

    def row_class_scores(self, row: int) -> tuple[Floats, Bools] | None:
        """Returns each class's score for the row and whether it is true, or None if classes have no scores."""
        return None

    def outcome_words(self, row: int) -> tuple[str, str]:
        """What the model said of the row, and how that stands to the truth."""
        return "", ""

    # Reviewing

    def corrected(self, corrections: Numbered, peers: Sequence[Self]) -> Corrected:
        return correct_rows(self, corrections, peers)

    def identified(self, corrections: Numbered, peers: Sequence[Self]) -> Numbered:
        return identify_rows(self, corrections, peers)

    def correction(
        self, item: int, verdict: Verdict, label: Any = None, target: int | None = None
    ) -> Correction | None:
        if verdict not in self.verdict_words:
            return None
        if verdict is Verdict.PREDICTED_LABEL and (label := self._predicted_label(item, target)) is None:
            return None
        action = {Verdict.CONFIRM: Action.CONFIRM, Verdict.EXCLUDE: Action.EXCLUDE}.get(verdict, Action.RELABEL)
        names = name_row(cast(TableRun, self.run_as_read), int(self.item_ids[item]))
        if action is Action.RELABEL:
            names = names | {
                {tuple: "labels", float: "value"}.get(type(label), "label"): "" if label is None else label
            }
        return Correction(action, **names)

    def _predicted_label(self, row: int, target: int | None) -> Any:
        """Returns the row's prediction, or a suspect's `target`, as a label. It is None if that is the truth."""
        return None

    def _find_suspects(self, others: Sequence[Self]) -> SuspectList:
        nothing = np.empty(0, dtype=int)
        return SuspectList(nothing, np.empty(0), (), nothing)

    def mean_over_models(
        self, others: Sequence[Self], values: Callable[[Self, Ints, Ints], Floats], rows: Ints
    ) -> Floats:
        """Averages some value of those rows over this model and the others that have them.

        `values` takes a model, its own indices of some of the rows, and their places among the `rows`.
        """
        total, count = values(self, rows, np.arange(len(rows))).astype(float), np.ones(len(rows))
        for other in others:
            pairing, theirs = self.pairing(other), np.full(self.units, -1)
            theirs[pairing.own] = pairing.other
            places = np.flatnonzero(theirs[rows] >= 0)
            total[places] += values(other, theirs[rows[places]], places)
            count[places] += 1
        mean: Floats = total / count
        return mean

    @property
    def labelled_items(self) -> Ints:
        return np.arange(self.units)


def _worst_first(wrongness: Floats) -> Ints:
    """Equals stand as in the file. Packed into one integer a row, they sort several times faster than by argsort."""
    with np.errstate(over="ignore"):
        bits = (0 - wrongness.astype(np.float32)).view(np.int32)
    keys = (bits ^ ((bits >> 31) & 0x7FFFFFFF)).astype(np.int64)
    keys <<= 32
    keys |= np.arange(len(keys), dtype=np.int32)
    keys.sort()
    return keys.astype(np.int32)
