"""The masks, rotated boxes and keypoints of COCO's annotations. They are decoded only when they are needed."""

import math
from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from workbench.core.errors import InputError
from workbench.core.geometry import boxes_around
from workbench.core.rle import boxes_of
from workbench.core.rotated_boxes import turned_corners
from workbench.readers.detection.formats.coco_annotations import COCO_BOX, Annotations
from workbench.readers.detection.formats.json_list import pieces
from workbench.readers.detection.formats.rle_checks import checked_rles
from workbench.readers.detection.written_shapes import (
    WrittenMask,
    WrittenPoses,
    WrittenRle,
    WrittenShapes,
    WrittenSkeleton,
)
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.caching import cached_property

_T = TypeVar("_T")
_FORMS = {
    "segmentation": 'A mask is a list of polygons, or has "size" and "counts".',
    "keypoints": "Keypoints are one list of x, y and a flag for each point.",
    "rbox": "A rotated box is its centre, width, height and angle in radians.",
    "poly": "A rotated box has four corners, as eight numbers.",
}


class _Masked(msgspec.Struct, gc=False):
    segmentation: list[list[float] | float] | WrittenRle | None = None


class _Posed(msgspec.Struct, gc=False):
    keypoints: list[float | list[float]] | None = None
    num_keypoints: int | None = None


class _Turned(msgspec.Struct, gc=False):
    rbox: list[float] | None = None
    poly: list[float] | None = None


class CocoShapes:
    """`text` is their JSON list, and `filled` names the fields that any has filled in. `xywh` is completed in place."""

    def __init__(
        self,
        path: Path,
        text: str,
        boxes: Annotations,
        filled: Container[str],
        categories: Sequence[Mapping[str, Any]],
    ) -> None:
        self._path, self._text, self._boxes, self._categories = path, text, boxes, categories
        self._filled = [name for name in _FORMS if name in filled]
        self.xywh = np.asarray(boxes.bbox).reshape(-1, 4)
        self.boxed_fields: list[str] = []  # those that gave a box to annotations without one
        self.boxed_count = 0

    def read(self) -> WrittenShapes:
        """Gives every annotation a box. Raises `InputError` for one that has no shape at all."""
        boxes = self._boxes
        has_corners = bool(boxes.rotation or boxes.angle or {"rbox", "poly"}.intersection(self._filled))
        has_box = np.ones(len(self.xywh), dtype=bool)
        has_box[[*boxes.unboxed, *boxes.rotation, *boxes.angle]] = False
        self.boxed_count = int(np.count_nonzero(~has_box))
        if has_corners and self.boxed_count:
            self._fill(has_box, boxes_around(self._corners), "rbox", "poly")
        if "segmentation" in self._filled and not has_box.all():
            self._fill(has_box, self._mask_boxes(np.flatnonzero(~has_box)), "segmentation")
        if "keypoints" in self._filled and not has_box.all():
            self._fill(has_box, self._pose_boxes(), "keypoints")
        if not has_box.all():
            raise self._fault(int(np.argmin(has_box)), f'"bbox" is missing. {COCO_BOX}')
        return WrittenShapes(
            masks=(lambda: self._masks) if "segmentation" in self._filled else None,
            corners=(lambda: self._corners) if has_corners else None,
            poses=(lambda: self._poses) if "keypoints" in self._filled else None,
            gives_boxes=not (boxes.unboxed or boxes.angle),
            is_sized_by_boxes=boxes.unboxed[:1] != [0],
        )

    def _fill(self, has_box: Bools, xywh: Floats, *names: str) -> None:
        taken = ~has_box & ~np.isnan(xywh).any(axis=1)
        if taken.any():
            self.xywh[taken], has_box[taken] = xywh[taken], True
            self.boxed_fields += names

    @cached_property
    def _masks(self) -> list[WrittenMask]:
        masks: list[Any] = [each.segmentation or None for each in self._decoded(_Masked, "segmentation")]
        for index, mask in enumerate(masks):
            if isinstance(mask, list) and len(kinds := set(map(type, mask))) > 1:
                raise self._fault(index, f'"segmentation" mixes numbers and lists. {_FORMS["segmentation"]}')
            if isinstance(mask, list):
                # Some tools leave out the list around a lone polygon.
                masks[index] = [mask] if kinds == {float} else [part for part in mask if part] or None
        return masks

    def _mask_boxes(self, wanted: Ints) -> Floats:
        xywh = np.full((len(self.xywh), 4), np.nan)
        runs = {index: mask for index in wanted.tolist() if isinstance(mask := self._masks[index], WrittenRle)}
        places = list(runs)
        counts, _ = checked_rles(list(runs.values()), lambda at: self._place(places[at]))
        xywh[places] = boxes_of(counts, [each.size for each in runs.values()])
        for index in wanted.tolist():
            if isinstance(mask := self._masks[index], list):
                points = [part[: len(part) // 2 * 2] or [0, 0] for part in mask]
                xywh[index] = boxes_around(np.concatenate(points).reshape(1, -1, 2))
        return xywh

    @cached_property
    def _poses(self) -> WrittenPoses:
        records = self._decoded(_Posed, "keypoints")
        rows = [_flat(each.keypoints or []) for each in records]
        first, length = next((index, len(row)) for index, row in enumerate(rows) if any(row))
        if (other := next((at for at, row in enumerate(rows) if any(row) and len(row) != length), None)) is not None:
            raise self._fault(
                other,
                f'"keypoints" has {len(rows[other]):,} numbers, but that of box {first + 1} has {length:,}. '
                "Score each skeleton from files of its own.",
            )
        numbers = np.array([row if len(row) == length else [math.nan] * length for row in rows], dtype=float)
        stated_empty = np.array([each.num_keypoints == 0 for each in records], dtype=bool)
        return WrittenPoses(numbers, _skeleton(self._categories, length), stated_empty)

    def _pose_boxes(self) -> Floats:
        numbers = self._poses.numbers
        per_point = 2 if numbers.shape[1] % 3 else 3
        points = numbers[:, : numbers.shape[1] // per_point * per_point].reshape(len(numbers), -1, per_point)
        if per_point == 3 and np.isnan(self._boxes.score).all():
            # A truth's unlabelled points stand at 0, 0, and would stretch its box to the corner.
            labelled = points[..., 2:] > 0
            some_labelled = np.take_along_axis(points, labelled.argmax(axis=1)[:, None], axis=1)
            points = np.where(labelled, points, some_labelled)
        return boxes_around(points[..., :2])

    @cached_property
    def _corners(self) -> Floats:
        corners = np.full((len(self.xywh), 4, 2), np.nan)
        about_centre, anticlockwise = list(self._boxes.rotation), list(self._boxes.angle)
        corner, sides = np.hsplit(self.xywh[about_centre], 2)
        radians = np.radians(list(self._boxes.rotation.values()))
        corners[about_centre] = turned_corners(np.column_stack([corner + sides / 2, sides, radians]))
        radians = -np.radians(list(self._boxes.angle.values()))
        corners[anticlockwise] = turned_corners(np.column_stack([self.xywh[anticlockwise], radians]))
        records = self._decoded(_Turned, "rbox") if {"rbox", "poly"}.intersection(self._filled) else []
        # Corners come last and so prevail, since Ultralytics rounds the angle.
        for name, length in (("rbox", 5), ("poly", 8)):
            given = {index: row for index, each in enumerate(records) if (row := getattr(each, name))}
            if (odd := next((index for index, row in given.items() if len(row) != length), None)) is not None:
                raise self._fault(odd, f'"{name}" has {len(given[odd])} numbers. {_FORMS[name]}')
            numbers = np.array(list(given.values()), dtype=float).reshape(-1, length)
            corners[list(given)] = turned_corners(numbers) if name == "rbox" else numbers.reshape(-1, 4, 2)
        return corners

    def _decoded(self, kind: type[_T], name: str) -> list[_T]:
        many, one = msgspec.json.Decoder(list[kind], strict=False), msgspec.json.Decoder(kind, strict=False)  # type: ignore[valid-type]
        records: list[_T] = []
        for piece in pieces(self._text, many.decode):
            try:
                records.extend(map(one.decode, piece.items) if piece.records is None else piece.records)
            except msgspec.ValidationError as error:
                raise self._fault(len(records), f"{error}. {_FORMS[name]}") from None
        return records

    def _place(self, index: int) -> str:
        return f"{self._path.name}, box {index + 1}"

    def _fault(self, index: int, cause: str) -> InputError:
        return InputError(f"{self._place(index)}: {cause}")


def _flat(numbers: list[Any]) -> list[float]:
    if list not in map(type, numbers):
        return numbers
    return [number for each in numbers for number in (each if isinstance(each, list) else [each])]


def _skeleton(categories: Sequence[Mapping[str, Any]], numbers: int) -> WrittenSkeleton:
    """Returns that of the first category whose points fit so many numbers. Links count from 1."""
    for category in categories:
        if isinstance(names := category.get("keypoints"), list) and numbers in (2 * len(names), 3 * len(names)):
            try:
                links = msgspec.convert(category.get("skeleton") or [], list[tuple[int, int]], strict=False)
            except msgspec.ValidationError:
                links = []  # they only draw the pose
            return WrittenSkeleton(len(names), tuple(map(str, names)), tuple((a - 1, b - 1) for a, b in links))
    return WrittenSkeleton(0 if numbers % 3 else numbers // 3)
