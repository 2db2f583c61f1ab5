"""The conditions on one column that a search tries, each with the filter that says it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from workbench.core.source_table import Feature, is_id_name
from workbench.evaluation.filtering.filters import number_text
from workbench.evaluation.filtering.syntax import And, Comparison, Filter
from workbench.metrics.slice_search import BinnedColumn
from workbench.utils.arrays import Bools, Floats
from workbench.utils.text import format_day

_MOST_LABELS = 250
_FEW_NUMBERS = 12
_QUANTILES = (0.02, 0.05, *np.arange(1, 10) / 10, 0.95, 0.98)
_DAY = 86_400
_RANGE_HANDICAP = 0.94  # of a range with two ends, against one with a single end


@dataclass(frozen=True, eq=False)
class ColumnConditions:
    binned: BinnedColumn
    filters: Sequence[Filter]


def conditions_of(feature: Feature) -> ColumnConditions | None:
    """Returns each label or each range of the column, and its being missing. It is None for an id or a constant."""
    known = ~np.isnan(feature.values)
    distinct = np.unique(feature.values[known])
    if not len(distinct) or (len(distinct) == 1 and known.all()) or _names_rows(feature, distinct):
        return None
    filters: list[Filter]
    sets: list[Floats | Bools]
    if feature.labels is not None:
        codes, bins = np.searchsorted(distinct, feature.values), len(distinct)
        filters = [Comparison(feature.name, "=", (feature.labels[int(each)],)) for each in distinct]
        sets = list(np.eye(bins, bins + 1))
    else:
        edges = _edges(feature, feature.values[known], distinct)
        codes, bins = np.searchsorted(list(edges.values()), feature.values, "right"), len(edges) + 1
        spans = [(low, high) for low, high in combinations(range(bins + 1), 2) if (low, high) != (0, bins)]
        exact = (
            [number_text(each) for each in distinct.tolist()] if bins == len(distinct) and not feature.is_date else None
        )
        filters = [_span_filter(feature.name, list(edges), exact, *span) for span in spans]
        sets = [(np.arange(bins + 1) >= low) & (np.arange(bins + 1) < high) for low, high in spans]
    if not known.all():
        filters += [Comparison(feature.name, "missing"), Comparison(feature.name, "missing", negated=True)]
        sets += [np.arange(bins + 1) == bins, np.arange(bins + 1) != bins]
    if not filters:
        return None
    handicap = np.array([_RANGE_HANDICAP if isinstance(each, And) else 1 for each in filters])
    return ColumnConditions(BinnedColumn(np.where(known, codes, bins), np.array(sets, dtype=float), handicap), filters)


def _names_rows(feature: Feature, distinct: Floats) -> bool:
    if feature.labels is not None:
        return len(distinct) > min(_MOST_LABELS, len(feature.values) / 2)
    return is_id_name(feature.name) and len(distinct) > _FEW_NUMBERS


def _edges(feature: Feature, known: Floats, distinct: Floats) -> dict[str, float]:
    """Returns rising edges by their text. They are the shortest numbers near the column's quantiles."""
    exact = (
        distinct[1:] if len(distinct) <= _FEW_NUMBERS else np.unique(np.quantile(known, _QUANTILES, method="higher"))
    )
    exact = exact[exact > distinct[0]]
    if feature.is_date:
        return {format_day(day): day for day in np.unique(exact // _DAY * _DAY).tolist() if day > distinct[0]}
    if len(distinct) <= _FEW_NUMBERS:
        return {number_text(edge): edge for edge in exact.tolist()}
    gaps = np.diff(np.r_[distinct[0], exact, np.inf])
    room = np.minimum(gaps[:-1], gaps[1:]) / 2
    rounded = sorted(
        {round(edge, -math.floor(math.log10(near))) for edge, near in zip(exact.tolist(), room.tolist(), strict=True)}
    )
    return {number_text(edge): edge for edge in rounded}


def _span_filter(column: str, edges: Sequence[str], values: Sequence[str] | None, low: int, high: int) -> Filter:
    """Returns the filter for the bins from `low` to just before `high`. The `values` are given if each has a bin."""
    if values and high == low + 1:
        return Comparison(column, "=", (values[low],))
    parts = [
        Comparison(column, sign, (edges[at - 1],)) for sign, at in ((">=", low), ("<", high)) if 0 < at <= len(edges)
    ]
    return parts[0] if len(parts) == 1 else And(tuple(parts))
