"""Tables of several series over the same dates, and the rows of one."""

import numpy as np

from workbench.core.options import Role
from workbench.core.source_table import Feature
from workbench.evaluation.filtering.syntax import Comparison, parse_filter
from workbench.evaluation.results.columns import ItemColumns
from workbench.evaluation.selection import Between, Region, Selection, Where
from workbench.utils.caching import stage

_COLUMNS_TRIED = 8


@stage(entries=1)
def series_column(columns: ItemColumns) -> Feature | None:
    """Returns the first column whose every value has each date at most once, if dates recur."""
    if (dates := columns.dates) is None:
        return None
    distinct, date = np.unique(dates.values, return_inverse=True)
    named = [name for role, name in columns.run.roles if role in (Role.GROUP, Role.ID) and name in columns.names]
    for name in [*named, *columns.inputs][:_COLUMNS_TRIED] if len(distinct) < len(date) else ():
        feature = columns.feature(name)
        values, series = np.unique(feature.values, return_inverse=True)
        may_be = not feature.is_date and 2 * len(values) <= len(date) and (values == values.round()).all()
        if may_be and len(np.unique(series.astype(np.int64) * len(distinct) + date)) == len(date):
            labels = [feature.labels[int(each)] if feature.labels else f"{each:.0f}" for each in values.tolist()]
            return Feature(feature.name, series.astype(float), labels)
    return None


def series_selection(columns: ItemColumns, name: str) -> Where | None:
    """Returns the selection of that series' rows, or None if there is no such series."""
    series = series_column(columns)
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
    if (series := series_column(columns)) is None or name not in (labels := list(series.labels or ())):
        return region
    value = float(columns.feature(series.name).values[np.argmax(series.values == labels.index(name))])
    others = (bound for bound in region.bounds if (bound.quantity, bound.is_column) != (series.name, True))
    return Region((*others, Between(series.name, value, value, is_column=True)))
