"""The columns that objects and detections can be filtered and sliced by."""

from dataclasses import replace
from enum import Enum, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.core.detection import DetectionDataset, DetectionRun, Detections, Truths
from workbench.core.source_table import Feature
from workbench.metrics.detection.candidates import CandidatePairs, Nearest
from workbench.metrics.detection.overlaps import find_overlaps
from workbench.tasks.image_columns import PIXEL_COLUMNS, image_feature
from workbench.utils.arrays import Floats

_SIZES = ("small", "medium", "large")
_YES_OR_NO = ("false", "true")
_EDGE = 0.005  # of the image's side


class Scope(Enum):
    """What a column says something of, which decides what a filter on it does."""

    IMAGE = auto()
    BOX = auto()
    OBJECT = auto()  # detections cannot be judged on it, so there is no precision
    DETECTION = auto()  # those that fail are dropped, and every object stays


def columns_of(run: DetectionRun) -> dict[str, Scope]:
    dataset, images = run.dataset, run.dataset.images
    has_sizes = dataset.in_pixels and bool(images.sizes.any())
    offered = [
        (Scope.BOX, ["class"]),
        (Scope.IMAGE, ["objects", "image", *(each.name for each in dataset.image_columns)]),
        (Scope.IMAGE, ["folder"] if any("/" in name or "\\" in name for name in images.names) else []),
        (Scope.BOX, ["size", "area", "aspect_ratio"] if dataset.in_pixels else []),
        (Scope.BOX, ["x", "y", "at_edge"] if has_sizes or not dataset.in_pixels else []),
        (Scope.OBJECT, ["overlap", *(each.name for each in dataset.object_columns)]),
        (Scope.DETECTION, ["confidence", "iou"] if run.predictions.has_scores else ["iou"]),
        (Scope.IMAGE, list(PIXEL_COLUMNS) if images.folder or images.embedded_in else []),
    ]
    return {name: scope for scope, names in offered for name in names}


def box_feature(dataset: DetectionDataset, candidates: CandidatePairs, name: str, scope: Scope) -> Feature:
    """Returns one of the columns, with a value for each detection by rank and then for each object."""
    detections, truths = candidates.detections, candidates.truths
    if scope is Scope.IMAGE:
        return _image_feature(dataset, candidates, name).take(np.concatenate([detections.image, truths.image]))
    if scope is Scope.DETECTION:
        values = detections.score if name == "confidence" else _best_iou(candidates)
        return Feature(name, np.r_[values, np.full(len(truths), np.nan)])
    if scope is Scope.OBJECT:
        feature = _object_feature(dataset, truths, name)
        return replace(feature, values=np.r_[np.full(len(detections), np.nan), feature.values], utc_offsets=None)
    sides = [_shape_values(dataset, each, name) for each in (detections, truths)]
    return Feature(
        name,
        np.concatenate(sides, dtype=float),
        {"class": dataset.classes, "size": _SIZES, "at_edge": _YES_OR_NO}.get(name),
    )


def _image_feature(dataset: DetectionDataset, candidates: CandidatePairs, name: str) -> Feature:
    if name != "objects":
        return image_feature(dataset, name)
    objects = np.bincount(candidates.truths.image[~candidates.crowd], minlength=len(dataset.images))
    return Feature(name, objects.astype(float))


def _object_feature(dataset: DetectionDataset, truths: Truths, name: str) -> Feature:
    if name == "overlap":
        pairs = find_overlaps(truths, truths, np.zeros(len(truths), dtype=bool))
        pairs = pairs.where((pairs.detection != pairs.truth) & ~truths.crowd[pairs.truth])
        return Feature(name, Nearest.of(pairs, len(truths)).iou)
    feature = next(each for each in dataset.object_columns if each.name == name)
    # An object that a correction has added has no attributes.
    return replace(feature, values=np.r_[feature.values, np.nan][np.minimum(truths.ids, len(feature.values))])


def _best_iou(candidates: CandidatePairs) -> Floats:
    pairs = candidates.same_class
    return Nearest.of(pairs.where(~candidates.crowd[pairs.truth]), len(candidates.detections)).iou


def _shape_values(dataset: DetectionDataset, boxes: Detections | Truths, name: str) -> NDArray[Any]:
    if name == "class":
        return boxes.label
    if name in ("size", "area"):
        return boxes.area if name == "area" else np.digitize(boxes.area, [32**2, 96**2])
    corner, sides = boxes.geometry.bounds[:, :2], boxes.geometry.bounds[:, 2:]
    if name == "aspect_ratio":
        return sides[:, 0] / np.where(sides[:, 1] > 0, sides[:, 1], np.nan)
    frame = np.where(dataset.images.sizes > 0, dataset.images.sizes, np.nan)[boxes.image]
    if name == "at_edge":
        gap = np.minimum(corner / frame, 1 - (corner + sides) / frame).min(axis=1)
        return np.where(np.isnan(gap), np.nan, gap <= _EDGE)
    centres: Floats = (corner + sides / 2) / frame
    return centres[:, "xy".index(name)]
