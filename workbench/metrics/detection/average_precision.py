"""Average precision at one IoU threshold: the area under the monotone envelope, as each protocol takes it."""

import numpy as np

from workbench.data.arrays import Floats, Ints, place_in_run
from workbench.data.options import Protocol
from workbench.metrics.detection.matching import Matching
from workbench.metrics.detection.scene import RANK_BITS, Scene
from workbench.metrics.scores import envelope

# These exact floats matter: 7 objects found of 10 is a recall just under RECALL_GRID[70].
RECALL_GRID = np.linspace(0, 1, 101)
RECALL_GRIDS = {Protocol.COCO: RECALL_GRID, Protocol.VOC07: np.arange(11) * 0.1}


def precision_on_grid(label: Ints, counted: Ints, support: Ints, grid: Floats = RECALL_GRID) -> Floats:
    """The monotone envelope at each recall of the grid, shaped (classes, grid). NaN without objects.

    Precision peaks only at hits, so only they are given, by class and rank: each one's `label`, and
    how many detections of its class were `counted` up to and including it.
    """
    precision = np.r_[(place_in_run(label) + 1) / counted, 0.0]
    hits = np.bincount(label, minlength=len(support))[:, None]
    objects = np.maximum(support, 1)[:, None]
    # The fewest hits whose recall reaches each grid point, settled by the division that defines recall.
    needed = np.ceil(grid * objects)
    needed -= (needed - 1) / objects >= grid
    needed += needed / objects < grid
    needed = needed.clip(1).astype(int)
    starts = np.cumsum(hits)[:, None] - hits + np.minimum(needed - 1, hits)
    peaks = np.maximum.reduceat(precision, starts.ravel()).reshape(starts.shape)
    return np.where(support[:, None] > 0, envelope(np.where(needed <= hits, peaks, 0.0)), np.nan)


def class_ap(hits: Ints, false_counts: Ints, support: Ints, protocol: Protocol) -> Floats:
    """From the hits' standings, and the false positives above each. NaN for a class without objects."""
    label, counted = _counted(hits, false_counts)
    if protocol in RECALL_GRIDS:
        means: Floats = precision_on_grid(label, counted, support, RECALL_GRIDS[protocol]).mean(axis=1)
        return means
    levels, level = np.unique((place_in_run(label) + 1) / counted, return_inverse=True)
    # Each class is lifted above all that follow it, so one running maximum makes every envelope.
    lift = (len(support) - label.astype(np.int64)) * len(levels)
    peaks = levels[np.maximum.accumulate((level + lift)[::-1])[::-1] - lift]
    areas: Floats = np.bincount(label, peaks, len(support)) / np.where(support > 0, support, np.nan)
    return areas


def matching_ap(scene: Scene, matching: Matching) -> Floats:
    return class_ap(matching.hit_standings, matching.false_counts, scene.support, scene.rules.protocol)


def pooled_ap(scene: Scene, matching: Matching) -> float:
    """Returns the AP of all classes' detections in one ranking, or NaN without objects. It is not the class mean."""
    hits = np.flatnonzero(matching.hit)
    false_counts = np.searchsorted(np.flatnonzero(matching.false), hits)
    return float(class_ap(hits, false_counts, scene.support.sum(keepdims=True), scene.rules.protocol)[0])


def matching_precision(scene: Scene, matching: Matching) -> Floats:
    """`precision_on_grid` at the matching's own IoU threshold."""
    return precision_on_grid(*_counted(matching.hit_standings, matching.false_counts), scene.support)


def _counted(hits: Ints, false_counts: Ints) -> tuple[Ints, Ints]:
    label = hits >> RANK_BITS
    return label, place_in_run(label) + 1 + false_counts
