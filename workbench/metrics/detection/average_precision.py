"""Average precision at one IoU threshold: the area under the monotone envelope, as each protocol takes it."""

import numpy as np

from workbench.metrics.detection.candidates import RANK_BITS, CandidatePairs, sort_key
from workbench.metrics.detection.matching import Matching, fp_above
from workbench.metrics.detection.protocols import Interpolation
from workbench.metrics.scores import envelope
from workbench.utils.arrays import Floats, Ints, place_in_run

# These exact floats matter: 7 objects found of 10 is a recall just under RECALL_GRID[70].
RECALL_GRID = np.linspace(0, 1, 101)
# The recalls at which each interpolation reads the envelope, and their weights in AP. Where its envelope steps down,
# Ultralytics' linear interpolation gives the lower value, which is the one just past that recall.
RECALL_GRIDS: dict[Interpolation, tuple[Floats, Floats]] = {
    Interpolation.POINTS_101: (RECALL_GRID, np.ones(101)),
    Interpolation.POINTS_11: (np.arange(11) * 0.1, np.ones(11)),
    Interpolation.TRAPEZOIDS_101: (np.nextafter(RECALL_GRID, 2), np.r_[0.5, np.ones(99), 0.5]),
}


def precision_on_grid(label: Ints, counted: Ints, support: Ints, grid: Floats = RECALL_GRID) -> Floats:
    """The monotone envelope at each recall of the grid, shaped (classes, grid). NaN without objects.

    Precision peaks only at hits, so only they are given, by class and rank: each one's `label`, and
    how many detections of its class were `counted` up to and including it.
    """
    precision = np.r_[(place_in_run(label) + 1) / counted, 0.0]
    tps = np.bincount(label, minlength=len(support))[:, None]
    objects = np.maximum(support, 1)[:, None]
    # The fewest hits whose recall reaches each grid point, settled by the division that defines recall.
    needed = np.ceil(grid * objects)
    needed -= (needed - 1) / objects >= grid
    needed += needed / objects < grid
    needed = needed.clip(1).astype(int)
    starts = np.cumsum(tps)[:, None] - tps + np.minimum(needed - 1, tps)
    peaks = np.maximum.reduceat(precision, starts.ravel()).reshape(starts.shape)
    return np.where(support[:, None] > 0, envelope(np.where(needed <= tps, peaks, 0.0)), np.nan)


def class_ap(tps: Ints, fp_counts: Ints, support: Ints, interpolation: Interpolation) -> Floats:
    """From the hits' standings, and the false positives above each. NaN for a class without objects."""
    label, counted = _counted(tps, fp_counts)
    if interpolation in RECALL_GRIDS:
        grid, weights = RECALL_GRIDS[interpolation]
        means: Floats = np.average(precision_on_grid(label, counted, support, grid), axis=1, weights=weights)
        return means
    levels, level = np.unique((place_in_run(label) + 1) / counted, return_inverse=True)
    # Each class is lifted above all that follow it, so one running maximum makes every envelope.
    lift = (len(support) - label.astype(np.int64)) * len(levels)
    peaks = levels[np.maximum.accumulate((level + lift)[::-1])[::-1] - lift]
    areas: Floats = np.bincount(label, peaks, len(support)) / np.where(support > 0, support, np.nan)
    return areas


def matching_ap(candidates: CandidatePairs, matching: Matching) -> Floats:
    return class_ap(matching.tp_keys, matching.fp_counts, candidates.support, candidates.protocol.interpolation)


def ap_if_fixed(candidates: CandidatePairs, matching: Matching, false: Ints, missed: Ints) -> Floats:
    """Returns each class's AP without the `false` detections, and with the `missed` objects found before any other."""
    labels, late = candidates.detections.label, matching.finder[missed]
    late = late[late < len(labels)]  # they find a missed object, but under the threshold

    def without(keys: Ints, detections: Ints) -> Ints:
        # Every rank falls by one, which leaves the first to the objects that are now found.
        return np.delete(keys, np.searchsorted(keys, sort_key(labels[detections], detections))) + 1

    found = sort_key(candidates.truths.label[missed], np.zeros(len(missed), dtype=int))
    tps = np.sort(np.r_[without(matching.tp_keys, late), found])
    fp_counts = fp_above(tps, without(matching.fp_keys, false))
    return class_ap(tps, fp_counts, candidates.support, candidates.protocol.interpolation)


def matching_precision(candidates: CandidatePairs, matching: Matching) -> Floats:
    """`precision_on_grid` at the matching's own IoU threshold."""
    return precision_on_grid(*_counted(matching.tp_keys, matching.fp_counts), candidates.support)


def _counted(tps: Ints, fp_counts: Ints) -> tuple[Ints, Ints]:
    label = tps >> RANK_BITS
    return label, place_in_run(label) + 1 + fp_counts
