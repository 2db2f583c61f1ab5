"""What the results of all runs from tables share."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from workbench.data.arrays import Bools, Floats, Ints
from workbench.data.caching import cached_property
from workbench.data.notes import counted, format_day, listed
from workbench.data.progress import Progress
from workbench.data.runs import Feature, TableRun
from workbench.evaluation.filters import Comparison, passes
from workbench.evaluation.listing import Field, Listing, skipped_listing, table_listing
from workbench.evaluation.pairing import Pairing, pair_rows
from workbench.evaluation.result import Result, shared_property
from workbench.evaluation.selection import Between, Bin, Changed, Region, Selection, Skipped, Where
from workbench.metrics.bootstrap import (
    FEW_REPLICATES,
    MANY_REPLICATES,
    Resampler,
    bootstrap,
    sample_keeping,
    standing_for_all,
)
from workbench.metrics.registry import format_amount
from workbench.metrics.support import Support

_ROWS_DRAWN = 200_000
_DRAWS = 5_000_000


class TableResult(Result):
    _INHERITED: ClassVar[tuple[str, ...]] = ()  # shared properties that a part of the run takes from the whole
    run: TableRun

    @property
    def size(self) -> tuple[int, int]:
        return len(self.run.kept), len(self.run.skipped)

    @property
    def units(self) -> int:
        return len(self.run.kept)

    @property
    def extent(self) -> str:
        return counted(self.units, self.item_noun)

    @property
    def columns(self) -> Sequence[str]:
        return self.run.source.headers

    def _feature(self, column: int) -> Feature:
        return self.run.source.feature(column).take(self.run.kept)

    def skipped_passes(self, comparison: Comparison) -> Bools:
        """Returns, for each of the run's skipped rows, whether it passes the comparison."""
        feature = self.run.source.feature(self._column_index(comparison.column))
        return passes(feature.take(self.run.skipped), comparison)

    def narrowed(self, mask: Bools) -> Self | None:
        weight = self.run.weight
        return self.take(np.flatnonzero(mask)) if (mask if weight is None else weight[mask]).any() else None

    def take(self, rows: Ints) -> Self:
        return self._of_part(self.run.take(rows))

    def _of_part(self, run: TableRun) -> Self:
        inherited: dict[str, Any] = {name: (None, getattr(self, name)) for name in self._INHERITED}
        return type(self)(run, self.settings, inherited)

    def _weights(self, times: Floats) -> Floats:
        return times if self.run.weight is None else times * self.run.weight

    def on_units(self, units: Ints) -> Self:
        return self if np.array_equal(units, np.arange(self.units)) else self.take(units)

    @property
    def is_sampled(self) -> bool:
        """Whether there are so many rows that the bootstrap works on a sample of them."""
        return self.units > _ROWS_DRAWN

    def bootstrap_replicates(
        self, progress: Progress, *, quick: bool = False, kept: Ints | None = None
    ) -> dict[str, Floats]:
        """If the run `is_sampled`, the sample holds the `kept` rows, and only the replicates' spread is the whole's."""
        units = min(self.units, _ROWS_DRAWN)
        replicates = FEW_REPLICATES if quick else int(np.clip(_DRAWS // units, FEW_REPLICATES, MANY_REPLICATES))
        if not self.is_sampled:
            return bootstrap(self.resampler(), units, replicates, progress)
        rows, chance = sample_keeping(self.units, units, np.empty(0, int) if kept is None else kept)
        return bootstrap(standing_for_all(self.take(rows).resampler(), chance), units, replicates, progress)

    def rows_that_differ(self, other: "TableResult") -> Ints:
        """Returns the rows that another run on the same rows answers differently.

        If they would fill over half of the bootstrap's sample, they are those that differ most. Rows that one run
        gets right and the other wrong come first.
        """
        distance = np.abs(self._wrongness - other._wrongness)
        if self.merit.dtype == bool:
            distance[self.merit != other.merit] = np.inf
        rows, most = np.flatnonzero(distance), _ROWS_DRAWN // 2
        return rows if len(rows) <= most else np.argpartition(distance, -most)[-most:]

    def support(self, key: str) -> Support:
        return self._supports.get(key, self._row_support)

    @cached_property
    def _supports(self) -> dict[str, Support]:
        """Those of the metrics that do not count every row."""
        return {}

    @shared_property
    def _row_support(self) -> Support:
        weight = self._relative_weight
        count = self.units if weight is None else weight.sum() ** 2 / (weight @ weight)
        return Support.of(count, self._effective("queries" if self.item_noun == "query" else "rows"))

    @shared_property
    def _relative_weight(self) -> Floats | None:
        """The weights as shares of the largest, so that their squares neither overflow nor vanish."""
        return None if self.run.weight is None else self.run.weight / self.run.weight.max()

    @property
    def class_support_noun(self) -> str:
        return self._effective("true rows")

    def _effective(self, noun: str) -> str:
        return noun if self.run.weight is None else f"effective {noun}"

    def resampler(self) -> Resampler:
        def resample(times: Floats) -> dict[str, Any]:
            weight = self._weights(times)
            if not weight.any():
                return {}
            drawn = self._of_part(replace(self.run, weight=weight))
            return drawn.metrics | ({"classes": table.columns[self.class_key]} if (table := drawn.class_table) else {})

        return resample

    def _pair_with(self, other: Self) -> Pairing:
        return pair_rows(self.run, other.run)

    @property
    @abstractmethod
    def merit(self) -> Floats | Bools:
        """How well each row is answered: whether it is right, or a number that is higher the better."""

    @property
    @abstractmethod
    def _wrongness(self) -> Floats:
        """What puts the worst rows first. No threshold changes it."""

    @shared_property
    def worst_first(self) -> Ints:
        return _worst_first(self._wrongness)

    def changed(self, for_the_better: bool) -> Bools:
        mask = np.zeros(self.units, dtype=bool)
        if self.rival is not None:
            pairing = self.pairing(self.rival)
            own, other = self.merit[pairing.own], self.rival.merit[pairing.other]
            mask[pairing.own] = own > other if for_the_better else own < other
        return mask

    @property
    def change_counts(self) -> tuple[int, int]:
        return int(self.changed(False).sum()), int(self.changed(True).sum())

    def measure(self, name: str, *, is_column: bool) -> Feature:
        """What a plot's axis shows of each row."""
        return self.feature(name)

    def selected(self, selection: Selection | None) -> Bools | None:
        """None for all rows."""
        match selection:
            case Where(text):
                return self.shared("selected slice", text, lambda: self.passing(text))
            case Changed(for_the_better):
                return self.changed(for_the_better)
            case Bin(low, high) if self.forecast:
                return self.forecast.within(low, high)
            case Region(bounds):
                inside = np.ones(self.units, dtype=bool)
                for bound in bounds:
                    values = self.measure(bound.quantity, is_column=bound.is_column).values
                    inside &= (values >= bound.low) & (values <= bound.high)
                return inside
            case _:
                return None

    def rows(self, selection: Selection | None) -> Ints:
        """Worst first."""
        if (mask := self.selected(selection)) is None:
            return self.worst_first
        if 20 * np.count_nonzero(mask) > len(mask):
            return self.worst_first[mask[self.worst_first]]
        rows = np.flatnonzero(mask)
        return rows[_worst_first(self._wrongness[rows])]

    @abstractmethod
    def _fields(self) -> list[Field]: ...

    def listing(self, selection: Selection | None) -> Listing:
        if isinstance(selection, Skipped):
            return skipped_listing(self.run)
        return table_listing(self.run, self.rows(selection), self._fields())

    def name_of(self, selection: Selection) -> str:
        match selection:
            case Where(text):
                return text
            case Changed(for_the_better):
                rival = self.rival.run.name if self.rival else "none"
                return f"{'Better' if for_the_better else 'Worse'} here than in {rival}"
            case Region(bounds):
                return ", ".join(map(self._bound_in_words, bounds))
            case Bin(low, high):
                return f"Probability {low:.3g} to {high:.3g}"
            case _:
                return "Skipped rows"

    def _bound_in_words(self, bound: Between) -> str:
        name = bound.quantity if bound.is_column else bound.quantity.capitalize()
        whole = self.run.source.feature(self.columns.index(name)) if bound.is_column else Feature(name, np.empty(0))
        if whole.labels is not None:
            return (
                f"{name} {listed(whole.labels[max(math.ceil(bound.low), 0) : max(math.floor(bound.high) + 1, 0)], 3)}"
            )
        low, high = (format_day(end) if whole.is_date else format_amount(end) for end in (bound.low, bound.high))
        return f"{name} {low} to {high}"

    def outcome_words(self, row: int) -> tuple[str, str]:
        """What the model said of the row, and how that stands to the truth."""
        raise NotImplementedError


def _worst_first(wrongness: Floats) -> Ints:
    """Equals stand as in the file. Packed into one integer a row, they sort several times faster than by argsort."""
    with np.errstate(over="ignore"):
        bits = (0 - wrongness.astype(np.float32)).view(np.int32)
    keys = (bits ^ ((bits >> 31) & 0x7FFFFFFF)).astype(np.int64)
    keys <<= 32
    keys |= np.arange(len(keys), dtype=np.int32)
    keys.sort()
    return keys.astype(np.int32)
