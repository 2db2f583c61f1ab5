"""The shape and the area that an added or moved object gets.

A review may switch between boxes, masks and poses, and one corrected truth holds it all. So a correction that was made
on one shape has a meaning for the others too, and it is the meaning that the exported files give it.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from workbench.core.detection import DetectionRun
from workbench.core.geometry import Box, Geometry, Rle, Shape, ShapeFields, corners_of, fitted_into
from workbench.core.keypoints import FILLED_SHARE, Keypoints
from workbench.core.masks import Masks, polygon_around
from workbench.core.rle import measured, rasterised
from workbench.core.rotated_boxes import RotatedBoxes
from workbench.utils.arrays import Floats
from workbench.utils.caching import cached_property


@dataclass(frozen=True, eq=False)
class NewShape:
    box: Box
    area: float
    geometry: Geometry  # of this one object, in the shape that is scored
    given: ShapeFields  # all that corrections have given it beyond the box


class Reshaper:
    """Its methods raise `LookupError`, with the reason, for a shape that does not fit."""

    def __init__(self, run: DetectionRun) -> None:
        self._dataset, self._source, self._truths = run.dataset, run.truth_source, run.dataset.truths
        self._held = {*run.truth_source.shapes, run.dataset.shape}
        self._has_other_shapes = Shape.MASK in run.shapes or Shape.KEYPOINTS in run.shapes

    def added(self, image: int, box: Box, fields: ShapeFields) -> NewShape:
        box, fields = self._as_the_truth_holds(box), self._usable(image, fields)
        geometry = self._adopted(image, box, fields)
        return self._completed(box, _area_of(box, fields), geometry, fields)

    def moved(self, image: int, object_id: int, earlier: NewShape | None, box: Box, fields: ShapeFields) -> NewShape:
        """Returns the object's shape after a move. `earlier` is what earlier corrections have made of it."""
        box, fields = self._as_the_truth_holds(box), self._usable(image, fields)
        old = earlier or self._original(object_id)
        given = _updated(old.given, fields)
        is_original = object_id < len(self._truths)
        has_mask = "segmentation" in given or (is_original and not self._truths.geometry.unlabelled[object_id])
        if isinstance(old.geometry, Keypoints) and "keypoints" not in fields:
            boxes, scale = np.array([box], dtype=float), np.array([FILLED_SHARE * box[2] * box[3]])
            geometry: Geometry = replace(old.geometry, boxes=boxes, scale=scale)
        elif isinstance(old.geometry, Masks) and has_mask and not fields.keys() & {"segmentation", "poly"}:
            geometry = self._mask_under_new_box(image, object_id, old.geometry, box, given)
        else:
            geometry = self._adopted(image, box, fields)
        # A stated area is that of the mask or the pose, and stays as long as they do.
        keeps_area = self._has_other_shapes and not fields and (is_original or bool(given))
        return self._completed(box, old.area if keeps_area else _area_of(box, fields), geometry, given)

    def _original(self, object_id: int) -> NewShape:
        geometry = self._truths.geometry.take(np.array([object_id]))
        return NewShape(tuple(geometry.bounds[0].tolist()), float(self._truths.area[object_id]), geometry, {})

    def _completed(self, box: Box, stated_area: float, geometry: Geometry, given: ShapeFields) -> NewShape:
        if isinstance(geometry, RotatedBoxes):
            return NewShape(box, float(geometry.area[0]), geometry, geometry.fields(0))
        if not self._source.states_areas:
            return NewShape(box, float(geometry.area[0]), geometry, given)
        if isinstance(geometry, Keypoints):
            geometry = replace(geometry, scale=np.array([stated_area]))
        return NewShape(box, stated_area, geometry, given)

    def _usable(self, image: int, fields: ShapeFields) -> ShapeFields:
        """Returns the fields of the shapes that the truth has."""
        usable: ShapeFields = {}
        if "segmentation" in fields and Shape.MASK in self._held:
            usable["segmentation"] = self._checked(image, fields["segmentation"])
        if "poly" in fields and Shape.ROTATED in self._held:
            usable["poly"] = fields["poly"]
        if "keypoints" in fields and Shape.KEYPOINTS in self._held:
            usable["keypoints"] = fields["keypoints"]
        return usable

    def _checked(self, image: int, mask: Rle) -> Rle:
        size = self._dataset.images.photo(image).size
        is_measured = self._dataset.in_pixels and all(size)
        covered = measured([mask.counts.encode()])[0][0]
        if covered != math.prod(mask.size) or min(mask.size) <= 0 or (is_measured and mask.size[::-1] != size):
            raise LookupError("its mask does not fit the image")
        return mask

    def _adopted(self, image: int, box: Box, fields: ShapeFields) -> Geometry:
        """Without a mask of its own an object fills its box, and without a pose it has no labelled point."""
        geometry = self._truths.geometry
        if isinstance(geometry, Masks) and "segmentation" not in fields:
            corners = np.reshape(fields["poly"], (4, 2)) if "poly" in fields else corners_of(np.array([box]))[0]
            return self._filled(image, box, corners)
        if isinstance(geometry, Keypoints) and "keypoints" not in fields:
            fields = {"keypoints": (0.0,) * 3 * len(geometry.skeleton.names)}
        return geometry.adopted(box, fields, self._dataset.images.photo(image).size)

    def _mask_under_new_box(self, image: int, object_id: int, mask: Masks, box: Box, given: ShapeFields) -> Geometry:
        """Where a row holds only a polygon, that has to follow the box. Elsewhere the mask stays."""
        if not self._source.has_polygons:
            return replace(mask, boxes=np.array([box], dtype=float))
        if "segmentation" in given:
            polygon = polygon_around(given["segmentation"])
        else:
            polygon = self._source.polygon_of(object_id)
        if polygon is None:
            return self._adopted(image, box, {})
        return self._filled(image, box, fitted_into(polygon, box))

    def _filled(self, image: int, box: Box, polygon: Floats) -> Geometry:
        size = self._dataset.images.photo(image).size
        width, height = round(size[0]), round(size[1])
        if not width or not height:
            raise LookupError("it gives a box but no mask, and the image's size is unknown")
        # The rasteriser takes memory for every step along the outline.
        polygon = polygon.clip((-width, -height), (2 * width, 2 * height))
        mask = Rle((height, width), rasterised([polygon.ravel().tolist()], height, width).decode())
        return self._truths.geometry.adopted(box, {"segmentation": mask}, (width, height))

    def _as_the_truth_holds(self, box: Box) -> Box:
        if not self._holds_whole_pixels:
            return box
        left, top = round(box[0]), round(box[1])
        return left, top, max(round(box[0] + box[2]) - left, 1), max(round(box[1] + box[3]) - top, 1)

    @cached_property
    def _holds_whole_pixels(self) -> bool:
        """Most tools read VOC's corners as integers, and stop at a decimal."""
        is_voc = self._source.format == "VOC XML" and self._dataset.shape is Shape.BOX
        return is_voc and not self._source.in_fractions and not (self._truths.geometry.bounds % 1).any()


def _updated(given: ShapeFields, fields: ShapeFields) -> ShapeFields:
    """Corners last only until the next move, and they replace a mask."""
    kept = given.copy()
    kept.pop("poly", None)
    if "poly" in fields:
        kept.pop("segmentation", None)
    return kept | fields


def _area_of(box: Box, fields: ShapeFields) -> float:
    if "segmentation" in fields:
        return float(measured([fields["segmentation"].counts.encode()])[1][0])
    if "poly" in fields:
        return float(RotatedBoxes(np.reshape(fields["poly"], (1, 4, 2))).area[0])
    return box[2] * box[3] * (FILLED_SHARE if "keypoints" in fields else 1)
