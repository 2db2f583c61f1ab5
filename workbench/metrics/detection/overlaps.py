"""Which detections overlap which objects, and by how much. Matching knows nothing else of their shapes."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from workbench.core import limits
from workbench.core.detection import Instances
from workbench.core.errors import InputError
from workbench.core.geometry import Geometry
from workbench.utils.arrays import Bools, Floats, Ints, stable_order
from workbench.utils.parallel import in_parallel, side_by_side
from workbench.utils.progress import Progress, no_progress

# Small enough for a chunk's arrays to stay in the processor's cache.
_CHUNK = 1 << 16
_MOST_STRIPS = 1 << 22

# Measured peaks of a whole evaluation. A pair that matching may choose takes both amounts.
_BYTES_A_PAIR, _BYTES_TO_MATCH_A_PAIR = 90, 270
_MEMORY_FOR_PAIRS = 4 * 10**9
_FEWER_PAIRS = "Drop the lowest-scoring detections, apply non-maximum suppression, or cut the images into tiles."


@dataclass(frozen=True, eq=False)
class Overlaps:
    """Pairs with an IoU above 0. A scene's stand in order of detection."""

    detection: Ints
    truth: Ints
    iou: Floats

    def where(self, keep: Bools) -> "Overlaps":
        return self.take(np.flatnonzero(keep))

    def take(self, index: Ints) -> "Overlaps":
        return Overlaps(self.detection[index], self.truth[index], self.iou[index])


NO_OVERLAPS = Overlaps(np.empty(0, int), np.empty(0, int), np.empty(0))


def fits_in_memory(overlapping: int, to_match: int) -> bool:
    return overlapping * _BYTES_A_PAIR + to_match * _BYTES_TO_MATCH_A_PAIR <= _MEMORY_FOR_PAIRS


def check_memory(overlapping: int, to_match: int = 0) -> None:
    """Raises InputError if so many overlapping pairs would take too much memory.

    `to_match` counts those among them that are of one class and under the cap.
    """
    if not fits_in_memory(overlapping, to_match):
        raise InputError(
            f"At least {overlapping:,} pairs of boxes overlap, and scoring them would take over "
            f"{_MEMORY_FOR_PAIRS / 10**9:g} GB of memory. {_FEWER_PAIRS}"
        )


def find_overlaps(detections: Instances, truths: Instances, crowd: Bools, progress: Progress = no_progress) -> Overlaps:
    """Returns the overlapping pairs in each image, of any classes, in order of detection.

    `crowd` marks the truths against which the overlap is a share of the detection alone.
    """
    if detections.geometry.is_pruned_by_bounds:
        return _compared(detections.geometry, truths.geometry, *_candidates(detections, truths), crowd, progress)
    by_image, truths_by_image = stable_order(detections.image), stable_order(truths.image)
    first, last = (
        np.searchsorted(truths.image[truths_by_image], detections.image[by_image], side) for side in ("left", "right")
    )
    shapes = detections.geometry.take(by_image)
    pairs = _compared(shapes, truths.geometry, truths_by_image, first, last - first, crowd, progress)
    pairs = replace(pairs, detection=by_image[pairs.detection])
    return pairs.take(stable_order(pairs.detection))


def _compared(
    detections: Geometry, truths: Geometry, order: Ints, first: Ints, counts: Ints, crowd: Bools, progress: Progress
) -> Overlaps:
    """Compares each detection with its stretch of the truths, which stand in that `order`."""
    truth_shapes, crowd, ends = truths.take(order), crowd[order], np.cumsum(counts)
    total = int(counts.sum())
    if total > limits.BOX_PAIRS:
        raise InputError(
            f"The boxes make {total:,} pairs to compare, and the limit is {limits.BOX_PAIRS:,}. {_FEWER_PAIRS}"
        )
    kept: list[int] = []  # by finished chunk; threads can share a list without a lock

    def compare(chunk: tuple[int, int]) -> tuple[Ints, Ints, Floats]:
        start, stop = chunk
        progress(f"Comparing {detections.shape.words}", start / len(counts))
        repeats = counts[start:stop]
        detection = np.repeat(np.arange(stop - start), repeats)
        truth = (first[start:stop] - (np.cumsum(repeats) - repeats))[detection] + np.arange(len(detection))
        pairs = detections.take(slice(start, stop)).similarity(detection, truth_shapes, truth, crowd)
        kept.append(len(pairs[0]))
        check_memory(sum(kept))
        return pairs[0] + start, order[pairs[1]], pairs[2]

    bounds = np.unique(np.r_[0, np.searchsorted(ends, np.arange(_CHUNK, total, _CHUNK)), len(counts)])
    parts = in_parallel(compare, list(pairwise(bounds.tolist())), total)
    nothing = (np.empty(0, int), np.empty(0, int), np.empty(0))
    return Overlaps(*(np.concatenate(column) for column in zip(nothing, *parts, strict=True)))


def _candidates(detections: Instances, truths: Instances) -> tuple[Ints, Ints, Ints]:
    """Truths in order of image and left edge, and the stretch of them that each detection may touch.

    Every image is cut into upright strips, so that a table gives the stretch, which is quicker than a search.
    """
    if not len(detections) or not len(truths):
        return np.empty(0, int), np.zeros(len(detections), int), np.zeros(len(detections), int)
    images = int(max(detections.image.max(), truths.image.max())) + 1
    strips = max(min(2 * int(np.bincount(truths.image).max()), _MOST_STRIPS // images), 1)
    low, high = np.quantile(truths.geometry.bounds[:, 0], (0.001, 0.999), method="nearest")

    def strip(boxes: Instances, x: Floats) -> Ints:
        within: Ints = ((x - low) * (strips / max(high - low, 1e-9))).clip(0, strips - 1).astype(np.intp)
        within += boxes.image * np.intp(strips)
        return within

    def truths_before(marks: Ints) -> Ints:
        return np.cumsum(np.bincount(marks + 1, minlength=images * strips + 1))

    lefts = strip(truths, truths.geometry.bounds[:, 0])
    by_left = np.argsort(lefts)
    reach = np.maximum.accumulate(strip(truths, truths.geometry.bounds[:, 0] + truths.geometry.bounds[:, 2])[by_left])
    x, _, width, _ = detections.geometry.bounds.T
    first, last = side_by_side(
        lambda: truths_before(reach)[strip(detections, x)],
        lambda: truths_before(lefts)[1:][strip(detections, x + width)],
        len(detections),
    )
    return by_left, first, np.maximum(last - first, 0)
