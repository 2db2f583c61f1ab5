"""What the annotation tools' formats share: named shapes, drawn image by image."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from workbench.core import limits
from workbench.core.box_fields import BoxFormat
from workbench.core.errors import InputError
from workbench.core.inventory import InputItem
from workbench.core.notes import Note
from workbench.readers.detection.box_file import BoxFile, ImageEntry, are_fractions, index_classes
from workbench.readers.detection.extra_fields import ExtraFields, on_demand
from workbench.readers.detection.fields import Fields
from workbench.readers.detection.image_names import base_name, name_within
from workbench.readers.detection.written_shapes import (
    Polygons,
    WrittenMask,
    WrittenShapes,
    corners_by_box,
    outlines_note,
)
from workbench.readers.photos import image_stem
from workbench.utils.text import counted, quoted

Corners = tuple[float, float, float, float]
Point = tuple[float, float]
_ELLIPSE_CORNERS = 120
# The attributes and flags that users add to shapes, and that are read.
ATTRIBUTE_ROLES = {"difficult": "difficult", "crowd": "crowd", "iscrowd": "crowd", "is_crowd": "crowd"}


def number(written: object, place: str, field: str) -> float:
    if written is None or not str(written).strip():
        raise InputError(f'{place}: "{field}" is missing. Add it.')
    try:
        value = float(str(written).replace(",", "."))
    except ValueError:
        value = math.nan
    if not abs(value) < limits.MAGNITUDE:
        raise InputError(f'{place}: "{field}" is {quoted(written)}, which is not a finite number. Correct it.')
    return value


def optional_number(written: object, place: str, field: str) -> float | None:
    return None if written is None or not str(written).strip() else number(written, place, field)


def is_yes(written: str | None) -> bool:
    return (written or "").strip().lower() in ("1", "1.0", "true", "yes")


def is_marked(attributes: Mapping[str, object], role: str) -> bool:
    """Whether an attribute with that role, "crowd" or "difficult", says yes."""
    return any(is_yes(str(value)) for name, value in attributes.items() if ATTRIBUTE_ROLES.get(name) == role)


def box_around(points: Sequence[Point]) -> Corners:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def turned(corners: Corners, degrees: float, pivot: Point | None = None) -> list[Point]:
    """Returns the four corners of a box that is turned clockwise about the pivot, or else about its centre."""
    left, top, right, bottom = corners
    points = [(left, top), (right, top), (right, bottom), (left, bottom)]
    return _turned_points(points, degrees, pivot or ((left + right) / 2, (top + bottom) / 2))


def ellipse(corners: Corners, degrees: float = 0) -> list[Point]:
    """Returns a polygon for the ellipse that filled the box before it was turned about its centre."""
    left, top, right, bottom = corners
    x, y, angles = (left + right) / 2, (top + bottom) / 2, np.linspace(0, math.tau, _ELLIPSE_CORNERS, endpoint=False)
    points = zip((x + (right - x) * np.cos(angles)).tolist(), (y + (bottom - y) * np.sin(angles)).tolist(), strict=True)
    return _turned_points(list(points), degrees, (x, y))


def _turned_points(points: list[Point], degrees: float, pivot: Point) -> list[Point]:
    if not degrees % 360:
        return points
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    offsets = [(x - pivot[0], y - pivot[1]) for x, y in points]
    return [(pivot[0] + x * cos - y * sin, pivot[1] + x * sin + y * cos) for x, y in offsets]


def as_polygons(*parts: Sequence[Point]) -> Polygons:
    return [[number for point in part for number in point] for part in parts]


def stray_items(path: Path, strays: Sequence[Path]) -> tuple[InputItem, ...]:
    """Returns the account of files that lie among a folder's labels, under their suffix, but are none."""
    warning = "No boxes were found there. If there should be some, check the format."
    return tuple(InputItem("file", stray.name, path.name, warning=warning) for stray in strays)


class Drawings:
    """Gathers images, and after each image its boxes."""

    def __init__(self, path: Path, format: str, fields: Fields) -> None:
        self.path = path
        self.format = format
        self.fields = fields
        self.declared_classes: list[str] = []
        self.masks: dict[int, WrittenMask] = {}  # by box
        self.rotated: dict[int, list[Point]] = {}
        self.left_out: Counter[str] = Counter()  # shapes that give no box, by kind
        self.strays: list[Path] = []
        self.images: list[ImageEntry] = []
        self.of_images, self.of_objects = ExtraFields("image"), ExtraFields("object")
        self._image: list[int] = []
        self._labels: list[str] = []
        self._corners: list[Corners] = []
        self._scores: list[float] = []
        self._difficult: list[bool] = []
        self._crowd: list[bool] = []
        self._first_unscored: str | None = None

    @property
    def last_image(self) -> int:
        return len(self.images) - 1

    @property
    def last_box(self) -> int:
        return len(self._image) - 1

    def add_image_of(self, file: Path, entry: ImageEntry) -> None:
        """The image of a file of its own. Renaming files leaves the name inside stale, so the file's goes first."""
        written = base_name(entry.name or "")
        if image_stem(written) == file.stem:
            self.images.append(replace(entry, name=name_within(self.path, file) + written.removeprefix(file.stem)))
        else:
            self.images.append(replace(entry, name=name_within(self.path, file), inner_name=written or None))

    def add_box(
        self,
        place: str,
        label: str | None,
        corners: Corners,
        score: float | None = None,
        attributes: Mapping[str, object] | None = None,
    ) -> None:
        if not label or not label.strip():
            raise InputError(f"{place}: the class name is missing. Add it.")
        if not all(abs(value) < limits.MAGNITUDE for value in (*corners, score or 0)):
            raise InputError(f"{place}: a number is not finite. Correct it.")
        self._image.append(len(self.images) - 1)
        self._labels.append(label)
        self._corners.append(corners)
        self._difficult.append(is_marked(attributes or {}, "difficult"))
        self._crowd.append(is_marked(attributes or {}, "crowd"))
        if score is not None:
            self._scores.append(score)
        elif self._first_unscored is None:
            self._first_unscored = place

    def widen_last_box(self, corners: Corners) -> None:
        self._corners[-1] = corners

    def add_turned_box(
        self,
        place: str,
        label: str | None,
        corners: list[Point],
        score: float | None = None,
        attributes: Mapping[str, object] | None = None,
    ) -> None:
        """Adds the box around four corners, and keeps those unless they are its own."""
        left, top, right, bottom = around = box_around(corners)
        self.add_box(place, label, around, score, attributes)
        if set(corners) != {(left, top), (right, top), (right, bottom), (left, bottom)}:
            self.rotated[self.last_box] = corners

    def box_file(self) -> BoxFile:
        classes, label = index_classes(self._labels, self.declared_classes)
        numbers = np.array(self._corners, dtype=float).reshape(-1, 4)
        scored = bool(self._scores) and self._first_unscored is None
        return BoxFile(
            path=self.path,
            format=self.format,
            images=self.images,
            classes=classes,
            image=np.array(self._image, dtype=np.int32),
            label=label,
            numbers=numbers,
            layout=BoxFormat.XYXY,
            in_fractions=are_fractions(numbers),
            score=np.array(self._scores) if scored else None,
            difficult=np.array(self._difficult, dtype=bool),
            crowd=np.array(self._crowd, dtype=bool),
            is_predictions=scored,
            extra_columns=on_demand(self.of_images, len(self.images), self.of_objects, len(numbers)),
            shapes=WrittenShapes(
                masks=(lambda: [self.masks.get(box) for box in range(len(numbers))]) if self.masks else None,
                corners=partial(corners_by_box, self.rotated, len(numbers)) if self.rotated else None,
            ),
            inventory=tuple(self._inventory(scored)),
            notes=tuple(self._notes()),
        )

    def _inventory(self, scored: bool) -> Iterator[InputItem]:
        yield from stray_items(self.path, self.strays)
        for item in self.fields.inventory(self.path.name):
            if item.name not in self.left_out:
                yield replace(item, role="") if item.role == "score" and not scored else item
        warning = f"That leaves out {counted(self.left_out.total(), 'shape')}, from which no box is read."
        for kind in self.left_out:
            yield InputItem("field", kind, self.path.name, warning=warning)

    def _notes(self) -> Iterator[Note]:
        yield from outlines_note(self.path, len(self.masks) + len(self.rotated))
        # A model's boxes, corrected by hand, keep their scores while the added ones have none.
        if self._scores and self._first_unscored:
            yield Note("scores-partial", f"{self._first_unscored} has no score, so the others' scores are not used.")
