"""Finding the columns that tell a table's series apart."""

from collections.abc import Sequence
from functools import reduce
from itertools import combinations

import numpy as np

from workbench.core.source_table import Feature
from workbench.metrics.forecasts import pair_numbers
from workbench.utils.arrays import Floats, Ints

_MOST_COLUMNS = 3  # in one key, such as region, store and item


def numbered(*columns: Floats) -> Ints:
    """Returns a number from 0 up for each distinct combination of the columns' values, in their order."""
    return reduce(pair_numbers, (np.unique(values, return_inverse=True)[1] for values in columns))


def series_key(features: Sequence[Feature], moments: Ints) -> tuple[int, ...]:
    """Returns the places of the first few features whose values have each of the moments at most once, or ().

    A moment is a time, as seen from one cutoff. Where only a few recur, as among sales that are dated to the minute,
    any column would pass by luck, so there are then no series.
    """
    rows, count = len(moments), int(moments.max()) + 1
    if 3 * count > 2 * rows:
        return ()
    usable = [at for at, own in enumerate(features) if not own.is_date and (own.values == own.values.round()).all()]
    busiest = np.flatnonzero(moments == np.bincount(moments).argmax())
    for size in range(1, _MOST_COLUMNS + 1):
        for key in combinations(usable, size):
            # Most keys fail on these few rows already.
            if numbered(*(features[at].values[busiest] for at in key)).max() + 1 < len(busiest):
                continue
            series = numbered(*(features[at].values for at in key))
            distinct = int(series.max()) + 1
            # Enough columns tell any rows apart, but only real series have a row at most of the moments.
            is_full = size == 1 or distinct * count <= 2 * rows
            if 2 * distinct <= rows and is_full and pair_numbers(series, moments).max() + 1 == rows:
                return key
    return ()


def as_series(name: str, features: Sequence[Feature]) -> Feature:
    """Returns the features as one column of labels, such as "north / 17". It has only those that some row has."""
    series = numbered(*(feature.values for feature in features))
    first_rows = np.unique(series, return_index=True)[1].tolist()

    def text(feature: Feature, row: int) -> str:
        value = feature.values[row]
        return feature.labels[int(value)] if feature.labels and not np.isnan(value) else f"{value:.0f}"

    return Feature(name, series.astype(float), [" / ".join(text(own, row) for own in features) for row in first_rows])
