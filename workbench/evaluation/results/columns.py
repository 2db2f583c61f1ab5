"""The part of a result that gives what its items can be filtered and sliced by."""

from abc import abstractmethod
from collections.abc import Container, Mapping, Sequence

from workbench.core.errors import InputError
from workbench.core.source_table import Feature
from workbench.evaluation.filtering.filters import passes
from workbench.evaluation.filtering.syntax import Comparison, parse_filter
from workbench.evaluation.results.part import Part
from workbench.metrics.registry import Values
from workbench.metrics.support import Support
from workbench.utils.arrays import Bools
from workbench.utils.text import listed, quoted


class ItemColumns(Part):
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
        return self.at_place(self.place_of(name))

    @abstractmethod
    def at_place(self, column: int) -> Feature: ...

    def place_of(self, name: str) -> int:
        for fold in (str, str.casefold):
            if (wanted := fold(" ".join(name.split()))) in (names := list(map(fold, self.names))):
                return names.index(wanted)
        known = listed(filter(None, self.names), 40)
        raise InputError(f"{self.run.name} has no column {quoted(name)}. Its columns are {known}.")

    def passes(self, comparison: Comparison) -> Bools:
        """Returns whether each item passes one comparison."""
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
