"""LabelMe JSON: a file for each image, which may hold the image itself too."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from workbench.core.errors import InputError
from workbench.core.options import ImportOptions
from workbench.readers.detection.box_file import BoxFile, ImageEntry
from workbench.readers.detection.documents import BadJsonError, has_key, head_of, read_json, wrong_json
from workbench.readers.detection.fields import Fields, with_role
from workbench.readers.detection.formats.drawings import (
    ATTRIBUTE_ROLES,
    Drawings,
    Point,
    as_polygons,
    box_around,
    ellipse,
    optional_number,
    turned,
)
from workbench.readers.detection.written_shapes import WrittenMask
from workbench.readers.files import with_progress
from workbench.utils.progress import Progress

_SHAPES_WITHOUT_AREA = ("point", "points", "line", "linestrip")
_ROTATED_KINDS = ("rotation", "oriented_rectangle")
_SHAPE = 'Its "shapes" have "label" and "points".'
_ROLES = {
    "imagePath": "image",
    "imageData": "embedded image",
    **with_role("image size", "imageWidth imageHeight"),
    "shapes.label": "class",
    **with_role("box", "points shape_type group_id mask", "shapes."),
    "shapes.score": "score",
    "shapes.difficult": "difficult",
    **{f"shapes.flags.{name}": role for name, role in ATTRIBUTE_ROLES.items()},
}


class _Shape(msgspec.Struct):
    label: str | int | None
    points: list[Point]
    shape_type: str | None = None
    score: float | None = None
    difficult: bool | None = None
    group_id: int | str | None = None
    flags: dict[str, Any] | None = None


class _Document(msgspec.Struct, rename="camel"):
    shapes: list[_Shape]
    image_path: str | None = None
    image_width: float | None = None
    image_height: float | None = None
    image_data: str | None = None
    flags: Any = None


_DECODER = msgspec.json.Decoder(dict[str, Any])


def is_labelme(head: str) -> bool:
    return head.startswith("{") and has_key(head, "shapes", "imagePath", "imageData")


def read_labelme(path: Path, files: Sequence[Path], options: ImportOptions, progress: Progress) -> BoxFile:
    drawings = Drawings(path, "LabelMe", Fields(_ROLES))
    for file in with_progress(files, f"Reading {path.name}", progress):
        try:
            document = _read_document(file, options, drawings.fields)
        except InputError as error:
            if isinstance(error, BadJsonError) or is_labelme(head_of(file, options.encoding)):
                raise
            drawings.strays.append(file)
            continue
        sides = (document.image_width, document.image_height)
        width, height = (optional_number(side, file.name, "the image's size") or 0 for side in sides)
        holder = file if document.image_data else None
        drawings.add_image_of(file, ImageEntry(None, document.image_path, width, height, holder))
        if isinstance(document.flags, dict):
            drawings.of_images.add_record(drawings.last_image, document.flags, "flags.")
        _add_shapes(drawings, document.shapes, file)
    return drawings.box_file()


def _read_document(file: Path, options: ImportOptions, fields: Fields) -> _Document:
    record = read_json(file, options.encoding, _DECODER, "LabelMe", _SHAPE)
    try:
        document = msgspec.convert(record, _Document, strict=False)
    except msgspec.ValidationError as error:
        raise wrong_json(file, "LabelMe", error, _SHAPE) from None
    fields.add_record(record)
    return document


def _add_shapes(drawings: Drawings, shapes: list[_Shape], file: Path) -> None:
    """Shapes of one label and group are the parts of one object, as in LabelMe's own export to COCO."""
    objects: dict[object, list[tuple[str, _Shape]]] = {}
    for index, shape in enumerate(shapes, 1):
        if _kind(shape) in _SHAPES_WITHOUT_AREA:
            drawings.left_out[_kind(shape)] += 1
        else:
            key = index if shape.group_id is None else (shape.label, shape.group_id)
            objects.setdefault(key, []).append((f"{file.name}, shape {index}", shape))
    for parts in objects.values():
        place, first = parts[0]
        outlines, label = [_outline(*part) for part in parts], None if first.label is None else str(first.label)
        flags = dict(first.flags or {}) | ({"difficult": True} if first.difficult else {})
        if len(parts) == 1 and _kind(first) in _ROTATED_KINDS and len(first.points) == 4:
            drawings.add_turned_box(place, label, first.points, first.score, flags)
        else:
            drawings.add_box(place, label, box_around([point for own in outlines for point in own]), first.score, flags)
            if len(parts) > 1 or _kind(first) != "rectangle":
                drawings.masks[drawings.last_box] = _mask([shape for _, shape in parts], outlines)
        drawings.of_objects.add_record(drawings.last_box, first.flags or {}, "shapes.flags.")


def _kind(shape: _Shape) -> str:
    return (shape.shape_type or "polygon").strip().lower()


def _outline(place: str, shape: _Shape) -> list[Point]:
    kind, points = _kind(shape), shape.points
    if len(points) < 2 or not all(math.isfinite(x + y) for x, y in points):
        raise InputError(f"{place}: a {kind} needs at least two points, of finite numbers. Draw it again.")
    if kind == "circle":
        (x, y), radius = points[0], math.dist(points[0], points[1])
        return [(x - radius, y - radius), (x + radius, y + radius)]
    return points


def _mask(parts: list[_Shape], outlines: list[list[Point]]) -> WrittenMask:
    """A painted mask is an embedded image, which is not read. Such an object has only its box."""
    if any(_kind(part) == "mask" for part in parts):
        return None
    polygons = []
    for part, points in zip(parts, outlines, strict=True):
        if _kind(part) == "circle":
            polygons.append(ellipse(box_around(points)))
        else:
            polygons.append(turned(box_around(points), 0) if _kind(part) == "rectangle" else points)
    return as_polygons(*polygons)
