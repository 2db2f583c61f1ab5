"""The boundaries of classes in label images (after Cheng et al., Boundary IoU)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.metrics.confusion import share
from workbench.utils.arrays import Bools, Floats, Ints, run_starts

_SHARE_OF_DIAGONAL = 0.02


def boundary_width(shape: tuple[int, ...]) -> int:
    """Returns how many pixels deep a boundary is in an image of that height and width."""
    return max(round(_SHARE_OF_DIAGONAL * math.hypot(*shape)), 1)


def near_an_edge(classes: Ints, width: int) -> Bools:
    """Returns whether another class lies within `width` pixels of each pixel, across, down or both.

    That holds for what `width` erosions by a 3 x 3 square take from each class. The image's own frame is no edge here.
    """
    across = _spread((classes[:, 1:] != classes[:, :-1]).T, width).T
    down = _spread(classes[1:] != classes[:-1], width)
    # A square is of one class if each of its rows is, and its middle column too.
    near: Bools = down | across | _spread(across[1:] | across[:-1], width)
    return near


def with_frame(near: Bools, width: int) -> Bools:
    """Returns the boundary, which takes in whatever lies within `width` pixels of the image's frame."""
    boundary = np.ones_like(near)
    boundary[width:-width, width:-width] = near[width:-width, width:-width]
    return boundary


def _spread(changes: Bools, width: int) -> Bools:
    """Returns whether a change lies within `width` rows of each row. The `changes` lie between the rows."""
    rows, window = len(changes) + 1, 2 * width
    spread = np.zeros_like(changes, shape=(rows + window - 1, changes.shape[1]))
    spread[width : width + rows - 1] = changes
    covered = 1
    while covered < window:
        step = min(covered, window - covered)
        spread = spread[:-step] | spread[step:]
        covered += step
    return spread


@dataclass(frozen=True, eq=False)
class EdgeCounts:
    """The pixels of one image. The arrays have a value for each of the `classes` that has a boundary on either side."""

    classes: Ints
    shared: Ints  # in both the true and the predicted boundary
    either: Ints
    near: int  # the counted pixels near an edge between true classes
    wrong_near: int


def edge_counts(truth: Ints, predicted: Ints, classes: int) -> EdgeCounts:
    """The value `classes` stands for no class. Where the truth has none, the prediction is given none either."""
    width, is_counted = boundary_width(truth.shape), truth != classes
    if not is_counted.all():
        predicted = np.where(is_counted, predicted, truth)
    near = near_an_edge(truth, width)
    true_boundary, predicted_boundary = with_frame(near, width), with_frame(near_an_edge(predicted, width), width)
    is_right = truth == predicted

    def by_class(labels: Ints, mask: Bools) -> Ints:
        values = labels[mask]
        starts = np.flatnonzero(run_starts(values))  # neighbours mostly agree
        return np.bincount(values[starts], np.diff(starts, append=len(values)), classes + 1)[:classes].astype(np.int64)

    shared = by_class(truth, true_boundary & predicted_boundary & is_right)
    either = by_class(truth, true_boundary) + by_class(predicted, predicted_boundary) - shared
    present = np.flatnonzero(either)
    counts = (int(np.count_nonzero(near & mask)) for mask in (is_counted, ~is_right))
    return EdgeCounts(present, shared[present], either[present], *counts)


class Boundaries:
    """The `EdgeCounts` of several images, end to end."""

    def __init__(self, images: Sequence[EdgeCounts], classes: int) -> None:
        self._classes, self._image = classes, np.repeat(np.arange(len(images)), [len(own.classes) for own in images])
        self._label = np.concatenate([own.classes for own in images])
        self._shared = np.concatenate([own.shared for own in images])
        self._either = np.concatenate([own.either for own in images])
        self.near = np.array([own.near for own in images])
        self.wrong_near = np.array([own.wrong_near for own in images])

    def class_iou(self, times: Floats | None = None) -> Floats:
        """Returns each class's boundary IoU, or NaN if neither side has it. Each image counts so many `times`."""
        weight = 1 if times is None else times[self._image]
        shared, either = (np.bincount(self._label, own * weight, self._classes) for own in (self._shared, self._either))
        return share(shared, either)
