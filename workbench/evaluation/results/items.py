"""The part of a result that lists and selects its items: rows, queries, boxes or images."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from workbench.core.errors import InputError
from workbench.core.images import PhotoSource
from workbench.core.source_table import Feature
from workbench.evaluation.results.columns import ItemColumns
from workbench.evaluation.results.error_measures import ErrorMeasure
from workbench.evaluation.results.listing import Listing
from workbench.evaluation.results.part import Part, Sibling
from workbench.evaluation.selection import Changed, Selection, Skipped, Unanswered, Where
from workbench.utils.arrays import Bools, Ints
from workbench.utils.caching import stage_property
from workbench.utils.text import counted


class Items(Part):
    columns = Sibling[ItemColumns]()

    @property
    def noun(self) -> str:
        return self.result.unit_noun

    change_words: ClassVar[tuple[str, str]] = ("Broken", "Fixed")

    lists_skipped: ClassVar[bool] = False  # the rows that take no part can be listed
    can_count_unanswered: ClassVar[bool] = True  # the task has a way to count an item without a prediction as wrong

    @property
    @abstractmethod
    def size(self) -> tuple[int, int]:
        """How many rows or detections were scored, and how many were skipped."""

    @property
    @abstractmethod
    def extent(self) -> str:
        """How much was evaluated, in words."""

    @property
    def unanswered(self) -> int:
        """How many of its units have a truth and no prediction, and count as wrong."""
        return 0

    @property
    def left_out(self) -> int:
        """How many more have a truth and no prediction, and take no part."""
        return 0

    @property
    def in_words(self) -> str:
        """Such as "37 rows", or "on 4 of 37 rows" if the others are left out."""
        total = counted(self.units + self.left_out, self.result.unit_noun)
        return f"on {self.units:,} of {total}" if self.left_out else total

    @property
    @abstractmethod
    def ids(self) -> Ints:
        """A number for each item that names it under any filter and any settings."""

    def index_of(self, item_id: int | None) -> int | None:
        """Returns the place of the item with that id, or None if this result lacks it."""
        if item_id is None:
            return None
        lowest, places = self._places_by_id
        return (
            int(places[item_id - lowest])
            if 0 <= item_id - lowest < len(places) and places[item_id - lowest] >= 0
            else None
        )

    def indices_of(self, ids: Ints) -> Ints:
        """Returns the places of the items with those ids, in that order, without any that this result lacks."""
        lowest, places = self._places_by_id
        found = places[np.clip(ids - lowest, -1, len(places) - 1)]
        return found[found >= 0]

    @stage_property
    def _places_by_id(self) -> tuple[int, Ints]:
        """The lowest id, and a table from there on. Its last entry stands for every id outside it."""
        ids = self.ids
        lowest = int(ids.min(initial=0))
        places = np.full(int(ids.max(initial=0)) - lowest + 2, -1, dtype=np.int32)
        places[ids - lowest] = np.arange(len(ids))
        return lowest, places

    @abstractmethod
    def listing(self, selection: Selection | None) -> Listing:
        """Returns the selected items, worst first. None selects all."""

    def in_full(self, selection: Selection | None, items: Ints | None = None) -> dict[str, Any]:
        """Returns the selected items for a file, in their own order or as the `items`."""
        listing = self.listing(selection)
        if items is not None:
            listing = replace(listing, items=items)
        return listing.columns() | self.more_columns(listing.items)

    @abstractmethod
    def name_of(self, selection: Selection) -> str: ...

    def accepts(self, selection: Selection) -> bool:
        """Returns whether the run has the classes and columns that the selection names."""
        if isinstance(selection, Where):
            try:
                self.columns.passing(selection.text)
            except InputError:
                return False
            return True
        if isinstance(selection, Unanswered):
            return self.unanswered > 0
        if selection == Skipped(unanswered=True):
            return self.left_out > 0
        return isinstance(selection, Changed) and self.baseline is not None

    def error_measures(self) -> list[ErrorMeasure]:
        """Returns the errors of single items, among which weak slices are sought."""
        return []

    def selected_mask(self, selection: Selection) -> tuple[Bools, Bools]:
        """Returns which items are selected, and which are of their kind, to be held against them."""
        mask = np.zeros(len(self.ids), dtype=bool)
        mask[self.listing(selection).items] = True
        return mask, np.ones_like(mask)

    def are_errors(self, items: Ints) -> Bools | None:
        """Returns whether each of those items is an error, or None if an item is not simply right or wrong."""
        return None

    def error_count(self, items: Ints) -> int | None:
        """Returns how many of those distinct items are errors, or None if an item is not simply right or wrong."""
        are_errors = self.are_errors(items)
        return None if are_errors is None else int(np.count_nonzero(are_errors))

    def extent_of(self, mask: Bools) -> int:
        """Returns how many rows, queries or true objects the mask holds."""
        return int(np.count_nonzero(mask))

    @property
    @abstractmethod
    def change_counts(self) -> tuple[int, int]:
        """On how many rows or objects it does worse than its baseline, and on how many better."""

    @property
    def longest(self) -> int:
        """The length of the longest ranked list, or 0 if the items are no queries."""
        return 0

    @property
    def interval_level(self) -> float | None:
        """The coverage that the items' prediction intervals promise, if they have any that say."""
        return None

    @property
    def slicing_columns(self) -> list[str]:
        """The columns that are worth slicing by, the best first."""
        return self.columns.inputs

    def known_features(self) -> list[Feature]:
        """Returns the columns that are at hand, so that a filter can be completed with their labels."""
        return []

    def picture(self, item: int) -> PhotoSource | None:
        """Returns the picture that a row of a table names, if the table has such a column."""
        return None

    @property
    def is_weighted(self) -> bool:
        """Whether an item can count as more or less than one, so that the counts of outcomes are sums of weights."""
        return False

    def more_columns(self, items: Ints) -> dict[str, Any]:
        """Returns what a file holds of those items beside their `listing`."""
        return {}
