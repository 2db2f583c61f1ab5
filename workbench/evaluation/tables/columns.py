"""The columns of a result from a table."""

from collections.abc import Callable, Container, Sequence

import numpy as np

from workbench.core.options import Role
from workbench.core.runs import TableRun
from workbench.core.source_table import Feature
from workbench.evaluation.filtering.filters import passes
from workbench.evaluation.filtering.syntax import Comparison
from workbench.evaluation.results.columns import ItemColumns
from workbench.evaluation.results.result import Result
from workbench.evaluation.tables.corrected_columns import corrected_feature
from workbench.evaluation.tables.dates import DateSpan, date_span, find_date_column
from workbench.evaluation.tables.free_text import find_text_column, lengths_of
from workbench.utils.arrays import Bools
from workbench.utils.caching import stage, stage_property


class TableColumns(ItemColumns):
    run: TableRun
    result: Result

    @stage_property
    def text_column(self) -> int | None:
        """The place of the column of free text, if there is one."""
        return self.parent.text_column if self.parent else find_text_column(self.run)

    @stage_property
    def date_column(self) -> int | None:
        """The place of the column that says when each row happened, if there is one."""
        return self.parent.date_column if self.parent else find_date_column(self.run)

    @property
    def dates(self) -> Feature | None:
        return None if self.date_column is None else self.at_place(self.date_column)

    @property
    def days(self) -> int:
        """How many calendar days the rows' dates span, apart from stray ones. It is 0 without dates."""
        return self.date_span.days

    @stage_property
    def date_span(self) -> DateSpan:
        return date_span(self.dates.values) if self.dates else DateSpan()

    @property
    def names(self) -> Sequence[str]:
        """The file's own, and then those that are derived from them."""
        headers, derived = self.run.dataset.source.headers, self.derived
        return [*headers, *derived] if derived else headers

    @property
    def derived(self) -> dict[str, Callable[[], Feature]]:
        """What makes each derived column, with a value for every row of the source. Free text has its length."""
        source, text = self.run.dataset.source, self.text_column
        if text is None or (name := f"{source.headers[text]}_length") in source.headers:
            return {}
        return {name: lambda: lengths_of(source.feature(text), name)}

    def source_feature(self, column: int) -> Feature:
        """Returns one of the `columns`, with a value for every row of the source."""
        source = self.run.dataset.source
        return source.feature(column) if column < len(source.headers) else self.derived[self.names[column]]()

    @property
    def inputs(self) -> list[str]:
        run = self.run
        taken = run.used_columns | {name for role, name in run.roles if role is not Role.FOLD}
        free = [name for name in dict.fromkeys(self.names) if name and name not in taken]
        return sorted(free, key=lambda name: (Role.FOLD, name) not in run.roles)

    @property
    def of_a_row(self) -> Container[str]:
        """The columns that say something of one item, beside its truth and predictions."""
        return set(self.names) - self.run.used_columns

    @stage(entries=2)
    def at_place(self, column: int) -> Feature:
        is_derived = column >= len(self.run.dataset.source.headers)
        feature = self.source_feature(column) if is_derived else corrected_feature(self.run, column)
        return feature.take(self.run.dataset.source_rows)

    def left_out_passes(self, comparison: Comparison) -> Bools:
        if self.is_tag(comparison.column):  # such a row cannot have a tag
            return np.full(len(self.run.left_out), (comparison.sign == "missing") != comparison.negated)
        comparison = self.with_column(comparison)
        feature = self.source_feature(self.place_of(comparison.column))
        return passes(feature.take(self.run.left_out), comparison)

    @property
    def truths(self) -> list[Feature]:
        return list(self.run.dataset.truth_features())
