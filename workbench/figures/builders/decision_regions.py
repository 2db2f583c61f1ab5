"""The predicted class over a plane of two columns, as far as the rows on it show. The model itself is not at hand."""

import numpy as np

from workbench.utils.arrays import Floats, Ints

_CELLS = 90
_NEIGHBOURS = 9
_FURTHEST = 0.14  # as a share of the axes; beyond it no row speaks for a cell
_FEWEST_ROWS = 20


def nearest_rows(x: Floats, y: Floats, extent: tuple[float, float, float, float]) -> Ints | None:
    """Returns the points nearest to each cell of a grid, shaped (y, x, neighbours), with -1 for a cell far from all.

    It is None if there are too few points to show a boundary.
    """
    from scipy.spatial import KDTree

    if len(x) < _FEWEST_ROWS:
        return None
    left, right, bottom, top = extent
    centres = (np.arange(_CELLS) + 0.5) / _CELLS
    points = np.column_stack([(x - left) / (right - left), (y - bottom) / (top - bottom)])
    distance, nearest = KDTree(points).query(np.stack(np.meshgrid(centres, centres), axis=-1), _NEIGHBOURS)
    return np.where(distance[..., :1] <= _FURTHEST, nearest, -1).astype(np.int32)


def majority(labels: Ints, nearest: Ints) -> Ints:
    """Returns each cell's commonest label among its nearest points, or -1. Of equals, the nearer point's wins."""
    near = labels[nearest]
    votes = (near[..., :, None] == near[..., None, :]).sum(axis=-1, dtype=np.int8)
    winners = np.take_along_axis(near, votes.argmax(axis=-1)[..., None], axis=-1)[..., 0]
    return np.where(nearest[..., 0] < 0, -1, winners)
