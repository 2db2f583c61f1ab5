"""What the results of all runs from tables share."""

from abc import abstractmethod
from dataclasses import replace
from typing import Self, cast

import numpy as np

from workbench.core.runs import TableRun
from workbench.evaluation.filtering.filters import sharing_labels
from workbench.evaluation.filtering.syntax import Filter, Test
from workbench.evaluation.results.pairing import Pairing, pair_rows
from workbench.evaluation.results.part import PartOf
from workbench.evaluation.results.result import Result
from workbench.evaluation.tables.causes import TableCauses
from workbench.evaluation.tables.columns import TableColumns
from workbench.evaluation.tables.review import TableReview
from workbench.evaluation.tables.rows import TableRows
from workbench.evaluation.tables.uncertainty import TableUncertainty
from workbench.utils.arrays import Bools, Ints
from workbench.utils.caching import stage_property


class TableResult(Result):
    """A result whose items and units are both the rows of a table."""

    run: TableRun
    items: PartOf[TableRows]
    columns = PartOf(TableColumns)
    causes = PartOf(TableCauses)
    review: PartOf[TableReview]

    @property
    def scored(self) -> Self:
        return self if self.run.predictions.unscored is None else cast(Self, self._scored.at(self.settings))

    @stage_property
    def _scored(self) -> "TableResult":
        assert self.run.predictions.unscored is not None
        return self.take(np.flatnonzero(~self.run.predictions.unscored))

    @property
    def units(self) -> int:
        return len(self.run.dataset)

    @property
    @abstractmethod
    def uncertainty(self) -> TableUncertainty: ...

    def _pair_with(self, other: TableRun) -> Pairing:
        return pair_rows(self.run, other)

    def under(self, condition: Filter, test: Test | None = None) -> Self | None:
        """The filter holds for the rows that are left out too."""
        part = super().under(condition, test)
        if part is None or not self.items.left_out:
            return part
        # The other rows vouch for any label in the filter that none of these has.
        passing = condition.mask(sharing_labels([self.columns.left_out_passes, test or self.columns.passes])[0])
        return type(self)(replace(part.run, left_out=self.run.left_out[passing]), self.settings, parent=self)

    def subset(self, mask: Bools) -> Self | None:
        weight = self.run.dataset.weight
        return self.take(np.flatnonzero(mask)) if (mask if weight is None else weight[mask]).any() else None

    def take(self, rows: Ints) -> Self:
        """Returns the result on those rows, in that order."""
        return type(self)(self.run.take(rows), self.settings, parent=self)

    def on_units(self, units: Ints) -> Self:
        return self if np.array_equal(units, np.arange(self.units)) else self.take(units)
