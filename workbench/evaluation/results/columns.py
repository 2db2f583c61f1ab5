"""The part of a result that gives what its items can be filtered and sliced by."""

from abc import abstractmethod
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Protocol

import numpy as np

from workbench.core.errors import InputError
from workbench.core.source_table import Feature
from workbench.evaluation.filtering.filters import labels_pass, passes
from workbench.evaluation.filtering.syntax import Comparison, comparisons_in, parse_filter
from workbench.evaluation.results.part import Part, Sibling
from workbench.metrics.registry import Values
from workbench.metrics.support import Support
from workbench.utils.arrays import Bools, Ints
from workbench.utils.text import listed, quoted

_TAG_COLUMNS = ("tag", "user_tag")  # the second is for files that have a column of the first name


class _TaggedItems(Protocol):
    @property
    def has_a_tag(self) -> Bools: ...

    def having(self, name: str) -> Ints: ...


def names_tags(where: str) -> bool:
    """Returns whether the filter may depend on the tags."""
    comparisons = comparisons_in(parse_filter(where)) if where else ()
    return any(comparison.column.strip().casefold() in _TAG_COLUMNS for comparison in comparisons)


class ItemColumns(Part):
    causes = Sibling[_TaggedItems]()

    @property
    @abstractmethod
    def names(self) -> Sequence[str]:
        """The names that the items can be filtered and sliced by."""

    @property
    @abstractmethod
    def inputs(self) -> list[str]:
        """The columns that describe an item, the best to slice by first. They leave out truth, outputs and ids."""

    def feature(self, name: str) -> Feature:
        """Returns the column of that name, in any letter case, with a value for each item. Raises `InputError`."""
        return self._first_tags() if self.is_tag(name) else self.at_place(self.place_of(name))

    @property
    def tag_column(self) -> str | None:
        """What filters and slices call the tags, or None if there are none."""
        if not self.result.tags.names:
            return None
        return _TAG_COLUMNS["tag" in map(str.casefold, self.names)]

    def is_tag(self, name: str) -> bool:
        return name.strip().casefold() == self.tag_column

    @property
    def offered(self) -> Sequence[str]:
        """The `names`, and that of the tags."""
        return [*self.names, self.tag_column] if self.tag_column else self.names

    def _first_tags(self) -> Feature:
        """Returns one tag for each item that has any, since a column has room for no more."""
        names, values = self.result.tags.names, np.full(len(self.causes.has_a_tag), np.nan)
        for index in reversed(range(len(names))):
            values[self.causes.having(names[index])] = index
        return Feature(self.tag_column or "", values, names)

    def _tags_pass(self, comparison: Comparison) -> Bools:
        """`tag != night` holds for an item without any tag too."""
        if comparison.sign == "missing":
            return self.causes.has_a_tag if comparison.negated else ~self.causes.has_a_tag
        names, mask = self.result.tags.names, np.zeros_like(self.causes.has_a_tag)
        for name in compress(names, labels_pass(comparison.column, names, comparison)):
            mask[self.causes.having(name)] = True
        return ~mask if comparison.negated else mask

    def with_column(self, comparison: Comparison) -> Comparison:
        """Returns the comparison, or for bare words the one that searches the free text. Raises `InputError`."""
        if comparison.sign != "search":
            return comparison
        words = comparison.values[0]
        if words.casefold() in map(str.casefold, self.offered):
            raise InputError(f"The filter: {quoted(words)} is a column, and needs =, !=, <, > or has after it.")
        if self.text_column is None:
            raise InputError(
                f"The filter: there is no free text to search for {quoted(words)}. Compare a column with a value. "
                f"The columns are {listed(filter(None, self.offered), 12)}."
            )
        return replace(comparison, column=self.names[self.text_column], sign="has")

    @abstractmethod
    def at_place(self, column: int) -> Feature: ...

    def place_of(self, name: str) -> int:
        for fold in (str, str.casefold):
            if (wanted := fold(" ".join(name.split()))) in (names := list(map(fold, self.names))):
                return names.index(wanted)
        known = listed(filter(None, self.offered), 40)
        raise InputError(f"{self.run.name} has no column {quoted(name)}. Its columns are {known}.")

    def passes(self, comparison: Comparison) -> Bools:
        """Returns whether each item passes one comparison."""
        if self.is_tag(comparison.column):
            return self._tags_pass(comparison)
        comparison = self.with_column(comparison)
        return passes(self.feature(comparison.column), comparison)

    def passing(self, where: str) -> Bools:
        """Returns whether each item passes a filter."""
        return parse_filter(where).mask(self.passes)

    def metrics_by_label(self, column: str) -> Mapping[str, tuple[int, Values, dict[str, Support]]]:
        """Returns the size, the metrics and their supports for each of the column's labels, if those are at hand."""
        return {}

    def metrics_lacking(self, column: str) -> Container[str]:
        """Returns the keys of the metrics that no slice by that column has."""
        return ()

    @property
    def text_column(self) -> int | None:
        """The place of the column of free text, if there is one."""
        return None

    @property
    def dates(self) -> Feature | None:
        """When each item happened, if a column says so."""
        return None

    @property
    def days(self) -> int:
        """How many calendar days the dates span, apart from stray ones. It is 0 without dates."""
        return 0

    @property
    def truths(self) -> list[Feature]:
        """The truth as columns, if it is that of a table."""
        return []

    @property
    def series(self) -> Feature | None:
        """The column that tells several series over the same dates apart, as labels, if there is one."""
        return None
