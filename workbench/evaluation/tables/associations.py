"""Which of a table's columns are worth slicing and plotting by."""

import numpy as np

from workbench.core.options import Role
from workbench.core.source_table import Feature, is_id_name, is_outcome_name
from workbench.evaluation.tables.columns import TableColumns
from workbench.metrics.bootstrap import subsample
from workbench.utils.arrays import Floats, Ints
from workbench.utils.caching import stage

_ROWS_SEEN = 3_000
_COLUMNS_SEEN = 30
_MOST_LABELS = 60
_BINS = 8


def by_link_with_loss(columns: TableColumns, row_loss: Floats) -> list[str]:
    """Returns the input columns that are neither ids, text nor constant. The errors differ most along the first."""
    loss = row_loss[_sample(columns)]
    # Ranks, so that a few huge errors do not decide.
    ranked = _by_association(columns, np.searchsorted(np.sort(loss), loss).astype(float))
    return sorted(ranked, key=lambda name: (Role.FOLD, name) not in columns.run.roles)


@stage(entries=1)
def plotting_columns(columns: TableColumns) -> list[str]:
    """Returns the same columns, with the numeric ones first, and among those the ones that say most of the truth."""
    ranked = _by_association(columns, columns.truths[0].values[_sample(columns)])
    return sorted(ranked, key=lambda name: not _is_continuous(_sampled_column(columns, name)))


def _sample(columns: TableColumns) -> Ints:
    return np.arange(columns.units) if columns.units <= _ROWS_SEEN else np.asarray(subsample(columns.units, _ROWS_SEEN))


@stage(entries=2 * _COLUMNS_SEEN)
def _sampled_column(columns: TableColumns, name: str) -> Feature:
    return columns.source_feature(columns.names.index(name)).take(columns.run.dataset.source_rows[_sample(columns)])


def _is_continuous(feature: Feature) -> bool:
    return feature.labels is None and not feature.is_date and len(np.unique(feature.values)) > _BINS


def _by_association(columns: TableColumns, target: Floats) -> list[str]:
    text = columns.text_column
    names = [name for name in columns.inputs[:_COLUMNS_SEEN] if columns.names.index(name) != text]
    features = (_sampled_column(columns, name) for name in names if not is_outcome_name(name))
    explained = {each.name: _variance_explained(each, target) for each in features if _is_informative(each)}
    return sorted(explained, key=lambda name: -explained[name])


def _is_informative(feature: Feature) -> bool:
    known = feature.values[~np.isnan(feature.values)]
    distinct = len(np.unique(known))
    if distinct < 2 or (is_id_name(feature.name) and distinct > min(_MOST_LABELS, len(known) / 2)):
        return False
    if feature.labels is not None:
        return distinct <= _MOST_LABELS and distinct < len(known)
    counts_rows = len(known) > _BINS and (np.diff(known) > 0).all() and (known == known.round()).all()
    return feature.is_date or not counts_rows


def _variance_explained(feature: Feature, target: Floats) -> float:
    """Returns the share of the target's variance that lies between the column's bins, less what chance would give."""
    values = np.nan_to_num(feature.values, nan=float(np.nanmin(feature.values)) - 1)
    if feature.labels is None:
        values = np.searchsorted(np.quantile(values, np.arange(1, _BINS) / _BINS), values).astype(float)
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    centred = target - target.mean()
    between = (np.bincount(group, centred) ** 2 / sizes).sum()
    return float(between / (centred @ centred or 1) - (len(sizes) - 1) / len(target))
