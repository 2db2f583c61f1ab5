"""The columns that objects and detections can be filtered and sliced by."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.core.detection import DetectionDataset, DetectionRun, Detections, Truths
from workbench.core.errors import InputError
from workbench.core.source_table import Feature
from workbench.evaluation.filtering.syntax import Comparison
from workbench.evaluation.results.classes import Classes
from workbench.evaluation.results.columns import ItemColumns
from workbench.evaluation.results.part import Sibling
from workbench.evaluation.results.result import Result
from workbench.metrics.confusion import defined
from workbench.metrics.detection.candidates import CandidatePairs, Nearest
from workbench.metrics.detection.coco import in_size_band
from workbench.metrics.detection.overlaps import find_overlaps
from workbench.metrics.detection.protocols import Protocol
from workbench.metrics.registry import METRICS, Values
from workbench.metrics.support import Support
from workbench.tasks.detection.objects import DetectionObjects
from workbench.tasks.detection.scopes import Scope
from workbench.tasks.detection.slicing import NEEDS_DETECTIONS, class_supports
from workbench.tasks.detection.thresholding import DetectionThresholding
from workbench.tasks.detection.uncertainty import band_of
from workbench.tasks.image_columns import PIXEL_COLUMNS, image_feature
from workbench.utils.arrays import Bools, Floats
from workbench.utils.caching import stage, stage_property
from workbench.utils.text import listed, quoted

_SIZES = ("small", "medium", "large")
_YES_OR_NO = ("false", "true")
_EDGE = 0.005  # of the image's side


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


class DetectionColumns(ItemColumns):
    run: DetectionRun
    result: Result
    thresholding = Sibling[DetectionThresholding]()
    classes = Sibling[Classes]()
    objects = Sibling[DetectionObjects]()

    def metrics_by_label(self, column: str) -> Mapping[str, tuple[int, Values, dict[str, Support]]]:
        """No detection competes with one of another class, so the slices by class need no new matching."""
        if column != "class":
            return {}
        ranked = self.objects.protocol_scores.by_class(self.settings.iou) if self.thresholding.has_scores else {}
        found, counts = {}, self.thresholding.operating.counts
        for index, supports in enumerate(class_supports(self.thresholding.operating)):
            metrics = self.thresholding.with_the_rest(
                {key: defined(each[index]) for key, each in ranked.items()}, counts.values(index)
            )
            metrics = self.result.with_cost(metrics)
            own = {key: supports.get(key) or supports[band_of(key)] for key in metrics if METRICS[key].measures_quality}
            found[self.classes.names[index]] = int(counts.support[index]), metrics, own
        return found

    def metrics_lacking(self, column: str) -> Container[str]:
        return NEEDS_DETECTIONS if self.scopes.get(column) is Scope.OBJECT else ()

    @stage_property
    def scopes(self) -> dict[str, Scope]:
        return columns_of(self.run)

    def scope_of(self, name: str) -> Scope:
        return Scope.BOX if self.is_tag(name) else self.scopes[self.names[self.place_of(name)]]

    @property
    def names(self) -> Sequence[str]:
        return list(self.scopes)

    @property
    def inputs(self) -> list[str]:
        given = [each.name for each in (*self.run.dataset.image_columns, *self.run.dataset.object_columns)]
        derived = ("class", "objects", "folder", "aspect_ratio", "x", "y", "at_edge", "overlap")
        return [name for name in ("size", *given, *derived) if name in self.scopes]

    @stage(entries=3)
    def _feature_under(self, column: int, protocol: Protocol) -> Feature:
        if self.parent is not None:
            return self.parent.at(self.settings).at_place(column)
        name = self.names[column]
        return box_feature(self.run.dataset, self.objects.candidates, name, self.scopes[name])

    def at_place(self, column: int) -> Feature:
        return self._feature_under(column, self.objects.protocol)

    def passes(self, comparison: Comparison) -> Bools:
        name = self.with_column(comparison).column.casefold()
        if name not in map(str.casefold, self.offered):
            raise InputError(f"These boxes have no {quoted(comparison.column)}. They have {listed(self.offered, 40)}.")
        passing = super().passes(comparison)
        if name == "size" and comparison.sign == "=" and not comparison.negated:
            # COCO's bands share their ends.
            for band in comparison.values:
                passing |= in_size_band(self.feature("area").values, band.strip().casefold())
        return passing
