"""Box geometry: which detections overlap which truths, and by how much. Matching knows only the result."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workbench.data import limits
from workbench.data.arrays import Bools, Floats, Ints
from workbench.data.boxes import Boxes, Truths
from workbench.data.errors import InputError
from workbench.data.parallel import in_parallel, side_by_side
from workbench.data.progress import Progress, unwatched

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


def check_memory(overlapping: int, to_match: int = 0) -> None:
    """Raises InputError if so many overlapping pairs would take too much memory.

    `to_match` counts those among them that are of one class and under the cap.
    """
    if overlapping * _BYTES_A_PAIR + to_match * _BYTES_TO_MATCH_A_PAIR > _MEMORY_FOR_PAIRS:
        raise InputError(
            f"At least {overlapping:,} pairs of boxes overlap, and scoring them would take over "
            f"{_MEMORY_FOR_PAIRS / 10**9:g} GB of memory. {_FEWER_PAIRS}"
        )


def box_overlaps(detections: Boxes, truths: Truths, progress: Progress = unwatched) -> Overlaps:
    """Pairs in the same image, of any classes. Against a crowd, IoU is over the detection's own area."""
    by_left, first, counts = _candidates(detections, truths)
    real, crowd, ends = _Edges.of(truths.xywh[by_left]), truths.crowd[by_left], np.cumsum(counts)
    total = int(counts.sum())
    if total > limits.BOX_PAIRS:
        raise InputError(
            f"The boxes make {total:,} pairs to compare, and the limit is {limits.BOX_PAIRS:,}. {_FEWER_PAIRS}"
        )
    kept: list[int] = []  # by finished chunk; threads can share a list without a lock

    def compare(chunk: tuple[int, int]) -> tuple[Ints, Ints, Floats]:
        start, stop = chunk
        progress("Comparing boxes", start / len(counts))
        repeats = counts[start:stop]
        detection = np.repeat(np.arange(stop - start), repeats)
        truth = (first[start:stop] - (np.cumsum(repeats) - repeats))[detection] + np.arange(len(detection))
        pairs = _measure(_Edges.of(detections.xywh[start:stop]), detection, real, truth, crowd)
        kept.append(len(pairs[0]))
        check_memory(sum(kept))
        return pairs[0] + start, by_left[pairs[1]], pairs[2]

    bounds = np.unique(np.r_[0, np.searchsorted(ends, np.arange(_CHUNK, total, _CHUNK)), len(counts)])
    parts = in_parallel(compare, list(pairwise(bounds.tolist())), total)
    nothing = (np.empty(0, int), np.empty(0, int), np.empty(0))
    return Overlaps(*(np.concatenate(column) for column in zip(nothing, *parts, strict=True)))


@dataclass(frozen=True, eq=False)
class _Edges:
    left: Floats
    top: Floats
    right: Floats
    bottom: Floats
    area: Floats

    @classmethod
    def of(cls, xywh: Floats) -> "_Edges":
        x, y, width, height = np.ascontiguousarray(xywh.T)
        return cls(x, y, x + width, y + height, width * height)


def _candidates(detections: Boxes, truths: Boxes) -> tuple[Ints, Ints, Ints]:
    """Truths in order of image and left edge, and the stretch of them that each detection may touch.

    Every image is cut into upright strips, so that a table gives the stretch, which is quicker than a search.
    """
    if not len(detections) or not len(truths):
        return np.empty(0, int), np.zeros(len(detections), int), np.zeros(len(detections), int)
    images = int(max(detections.image.max(), truths.image.max())) + 1
    strips = max(min(2 * int(np.bincount(truths.image).max()), _MOST_STRIPS // images), 1)
    low, high = np.quantile(truths.xywh[:, 0], (0.001, 0.999), method="nearest")

    def strip(boxes: Boxes, x: Floats) -> Ints:
        within: Ints = ((x - low) * (strips / max(high - low, 1e-9))).clip(0, strips - 1).astype(np.intp)
        within += boxes.image * np.intp(strips)
        return within

    def truths_before(marks: Ints) -> Ints:
        return np.cumsum(np.bincount(marks + 1, minlength=images * strips + 1))

    lefts = strip(truths, truths.xywh[:, 0])
    by_left = np.argsort(lefts)
    reach = np.maximum.accumulate(strip(truths, truths.xywh[:, 0] + truths.xywh[:, 2])[by_left])
    x, _, width, _ = detections.xywh.T
    first, last = side_by_side(
        lambda: truths_before(reach)[strip(detections, x)],
        lambda: truths_before(lefts)[1:][strip(detections, x + width)],
        len(detections),
    )
    return by_left, first, np.maximum(last - first, 0)


def _measure(found: _Edges, detection: Ints, real: _Edges, truth: Ints, crowd: Bools) -> tuple[Ints, Ints, Floats]:
    height = np.minimum(found.bottom[detection], real.bottom[truth])
    height -= np.maximum(found.top[detection], real.top[truth])
    near = np.flatnonzero(height > 0)
    detection, truth, height = detection[near], truth[near], height[near]
    width = np.minimum(found.right[detection], real.right[truth])
    width -= np.maximum(found.left[detection], real.left[truth])
    near = np.flatnonzero(width > 0)
    detection, truth, shared = detection[near], truth[near], width[near] * height[near]
    own = found.area[detection]
    return detection, truth, shared / np.where(crowd[truth], own, own + real.area[truth] - shared)
