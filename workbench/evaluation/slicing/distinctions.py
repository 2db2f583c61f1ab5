"""Explaining a selection: the columns that set it apart from the other items."""

from dataclasses import dataclass

import numpy as np

from workbench.evaluation.filtering.syntax import comparisons_in, parse_filter
from workbench.evaluation.results.error_measures import ErrorMeasure
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import Selection, Where
from workbench.evaluation.slicing.weak_slices import ITEMS_SEARCHED, searched_columns
from workbench.metrics.bootstrap import subsample
from workbench.metrics.intervals import ALPHA
from workbench.metrics.slice_search import SliceSearch
from workbench.utils.progress import Progress


@dataclass(frozen=True)
class Distinction:
    """A condition that a selection meets more often than the other items do."""

    filter: str
    share: float
    rest: float
    p_value: float


def distinctions(result: Result, selection: Selection, progress: Progress) -> list[Distinction]:
    """Returns, for each column that sets the selection apart from the rest, the condition that does so best."""
    mask, among = result.items.selected_mask(selection)
    items = np.flatnonzero(among)
    if len(items) > ITEMS_SEARCHED:
        # A small selection is kept whole.
        chosen = np.flatnonzero(mask)[:: int(mask.sum()) // ITEMS_SEARCHED + 1]
        items = np.union1d(items[subsample(len(items), ITEMS_SEARCHED)], chosen)
    if mask[items].all() or not mask[items].any():
        return []
    clusters = result.images.of_items(items) if result.images else None
    text = result.columns.text_column
    names = [name for name in result.columns.inputs if result.columns.names.index(name) != text]
    if isinstance(selection, Where):
        # A slice's own columns set it apart by definition.
        own = {each.column.casefold() for each in comparisons_in(parse_filter(selection.text))}
        names = [name for name in names if name.casefold() not in own]
    columns = searched_columns(result, ErrorMeasure("", items, mask[items], "", names), progress)
    search = SliceSearch([each.binned for each in columns], mask[items].astype(float), clusters)
    found = []
    for best in search.best_of_each_column():
        if best.p_value < ALPHA:
            (at, index), holds = best.conditions[0], search.mask(best.conditions)
            shares = (float(holds[side].mean()) for side in (mask[items], ~mask[items]))
            found.append(Distinction(columns[at].filters[index].text, next(shares), next(shares), best.p_value))
    return found
