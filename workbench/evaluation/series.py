"""Selecting the rows of one series."""

import numpy as np

from workbench.evaluation.filtering.syntax import Comparison, parse_filter
from workbench.evaluation.results.columns import ItemColumns
from workbench.evaluation.selection import Between, Region, Selection, Where


def series_selection(columns: ItemColumns, name: str) -> Where | None:
    """Returns the selection of that series' rows, or None if there is no such series."""
    series = columns.series
    if series is None or name not in (series.labels or ()):
        return None
    return Where(Comparison(series.name, "=", (name,)).text)


def selected_series(columns: ItemColumns, selection: Selection | None) -> str | None:
    """Returns the series whose rows the selection is, if it is a slice of one."""
    if not isinstance(selection, Where) or not isinstance(condition := parse_filter(selection.text), Comparison):
        return None
    name = next(iter(condition.values), "")
    return name if series_selection(columns, name) == selection else None


def within_series(columns: ItemColumns, region: Region, name: str) -> Region:
    """Returns the region with only the rows of that series."""
    if (series := columns.series) is None or name not in (labels := list(series.labels or ())):
        return region
    value = float(columns.feature(series.name).values[np.argmax(series.values == labels.index(name))])
    others = (bound for bound in region.bounds if (bound.quantity, bound.is_column) != (series.name, True))
    return Region((*others, Between(series.name, value, value, is_column=True)))
