"""CVAT for images: one XML file."""

import math
from pathlib import Path
from xml.etree.ElementTree import Element

from workbench.core.errors import InputError
from workbench.core.options import ImportOptions
from workbench.readers.detection.box_file import BoxFile, ImageEntry, whole_number
from workbench.readers.detection.documents import read_xml, xml_root_tag
from workbench.readers.detection.fields import Fields, with_role
from workbench.readers.detection.formats.drawings import (
    ATTRIBUTE_ROLES,
    Corners,
    Drawings,
    Point,
    as_polygons,
    box_around,
    ellipse,
    number,
    optional_number,
    turned,
)
from workbench.readers.detection.written_shapes import BoxedRuns, MaskParts, WrittenMask
from workbench.utils.progress import Progress
from workbench.utils.text import quoted

_GEOMETRY = {
    "box": "xtl ytl xbr ybr",
    "mask": "left top width height rle",
    "ellipse": "cx cy rx ry",
    "polygon": "points",
}
_BUILT_IN_ATTRIBUTES = frozenset({"occluded", "source"})
_SHAPE_ROLES = {
    "label": "class",
    "group_id": "box",
    "rotation": "rotation",
    "score": "score",
    "confidence": "score",
    **ATTRIBUTE_ROLES,
}
_ROLES = {
    "meta": "class names",
    "image.name": "image",
    **with_role("image size", "image.width image.height"),
    **{f"{tag}.{name}": "box" for tag, names in _GEOMETRY.items() for name in names.split()},
    **{f"{tag}.{name}": role for tag in _GEOMETRY for name, role in _SHAPE_ROLES.items()},
}


def is_cvat(head: str) -> bool:
    return xml_root_tag(head) == "annotations"


def read_cvat(path: Path, options: ImportOptions, progress: Progress) -> BoxFile:
    root = read_xml(path, options.encoding)
    if root.find("track") is not None:
        raise InputError(f'{path.name} holds tracks of a video. Export it as "CVAT for images".')
    drawings = Drawings(path, "CVAT XML", Fields(_ROLES))
    drawings.fields.add_record({child.tag: child.text for child in root if child.tag != "image"})
    declared = (name.text or "" for name in root.iterfind("meta//labels/label/name"))
    drawings.declared_classes = [name for name in declared if name.strip()]
    images = root.findall("image")
    for index, image in enumerate(images):
        if index % 500 == 0:
            progress(f"Reading {path.name}", index / len(images))
        if not (name := image.get("name", "").strip()):
            raise InputError(f'{path.name}, image {index + 1}: "name" is missing. Add the image\'s file name.')
        place = f"{path.name}, image {quoted(name)}"
        width, height = (optional_number(image.get(side), place, side) or 0 for side in ("width", "height"))
        drawings.images.append(ImageEntry(None, name, width, height))
        drawings.fields.add_record(image.attrib, "image.")
        further = {key: value for key, value in image.attrib.items() if key != "name"}
        drawings.of_images.add_record(drawings.last_image, further, "image.")
        for count, parts in enumerate(_objects_in(image), 1):
            _add_shape(drawings, parts[0], f"{place}, shape {count}")
            if len(parts) > 1:
                _add_further_parts(drawings, parts, f"{place}, shape {count}")
    return drawings.box_file()


def _objects_in(image: Element) -> list[list[Element]]:
    """Returns the parts of each object. Polygons and masks of one label and group are one, as in CVAT's COCO export."""
    objects: dict[object, list[Element]] = {}
    for shape in image:
        is_part = shape.tag in ("polygon", "mask", "box") and shape.get("group_id", "0") != "0"
        objects.setdefault((shape.get("label"), shape.get("group_id")) if is_part else shape, []).append(shape)
    # Boxes alone are grouped for other reasons, such as being the same object in two views.
    apart: list[list[Element]] = []
    for parts in objects.values():
        apart += [[part] for part in parts] if all(part.tag == "box" for part in parts) else [parts]
    return apart


def _add_further_parts(drawings: Drawings, parts: list[Element], place: str) -> None:
    """Widens the last object to all the parts. A box among them only frames the others."""
    corners = {part: own for part in parts if (own := _corners(part, place))}
    drawings.widen_last_box(box_around([point for own in corners.values() for point in (own[:2], own[2:])]))
    masks = [mask for part, own in corners.items() if (mask := _mask(part, own, 0, place))]
    if all(isinstance(mask, list) for mask in masks):
        drawings.masks[drawings.last_box] = [polygon for mask in masks if isinstance(mask, list) for polygon in mask]
    else:
        drawings.masks[drawings.last_box] = masks[0] if len(masks) == 1 else MaskParts(masks)


def _add_shape(drawings: Drawings, shape: Element, place: str) -> None:
    if shape.tag == "tag":
        _add_tag(drawings, shape)
        return
    if (corners := _corners(shape, place)) is None:
        drawings.left_out[shape.tag] += 1
        return
    added = _attributes(shape)
    attributes = added | shape.attrib
    drawings.fields.add_record(attributes, f"{shape.tag}.")
    degrees = optional_number(shape.get("rotation"), place, "rotation") or 0
    written = attributes.get("score") or attributes.get("confidence")
    score = optional_number(written, place, "score") if any(map(str.isdigit, written or "")) else None
    if shape.tag == "box" and degrees % 360:
        drawings.add_turned_box(place, shape.get("label"), turned(corners, degrees), score, attributes)
    else:
        around = _around_ellipse(corners, degrees) if shape.tag == "ellipse" else corners
        drawings.add_box(place, shape.get("label"), around, score, attributes)
    if mask := _mask(shape, corners, degrees, place):
        drawings.masks[drawings.last_box] = mask
    built_in = {name: value for name, value in shape.attrib.items() if name in _BUILT_IN_ATTRIBUTES}
    drawings.of_objects.add_record(drawings.last_box, built_in, f"{shape.tag}.")
    drawings.of_objects.add_record(drawings.last_box, added, f"{shape.tag}.", ("attributes",))


def _add_tag(drawings: Drawings, tag: Element) -> None:
    """A tag labels the whole image, and is no object."""
    label = tag.get("label", "")
    drawings.fields.add(f"tag.{label}", [True])
    drawings.of_images.add(drawings.last_image, ("tag", label), True, f"tag.{label}", default=False)
    drawings.of_images.add_record(drawings.last_image, _attributes(tag), f"tag.{label}.", (label,))


def _attributes(shape: Element) -> dict[str, str | None]:
    return {each.get("name", "").lower(): each.text for each in shape.findall("attribute")}


def _around_ellipse(upright: Corners, degrees: float) -> Corners:
    """The box around an ellipse that filled the upright box before it was turned."""
    left, top, right, bottom = upright
    x, y, across, down = (left + right) / 2, (top + bottom) / 2, (right - left) / 2, (bottom - top) / 2
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    across, down = math.hypot(across * cos, down * sin), math.hypot(across * sin, down * cos)
    return x - across, y - down, x + across, y + down


def _corners(shape: Element, place: str) -> Corners | None:
    def values(*fields: str) -> list[float]:
        return [number(shape.get(field), place, field) for field in fields]

    match shape.tag:
        case "box":
            left, top, right, bottom = values("xtl", "ytl", "xbr", "ybr")
            return left, top, right, bottom
        case "mask":
            left, top, width, height = values("left", "top", "width", "height")
            return left, top, left + width, top + height
        case "ellipse":
            x, y, across, down = values("cx", "cy", "rx", "ry")
            return x - across, y - down, x + across, y + down
        case "polygon":
            return box_around(_points(shape, place))
    return None


def _points(shape: Element, place: str) -> list[Point]:
    pairs = (point.partition(",") for point in shape.get("points", "").strip("; ").split(";"))
    return [(number(x, place, "points"), number(y, place, "points")) for x, _, y in pairs]


def _mask(shape: Element, corners: Corners, degrees: float, place: str) -> WrittenMask:
    match shape.tag:
        case "polygon":
            return as_polygons(_points(shape, place))
        case "ellipse":
            return as_polygons(ellipse(corners, degrees))
        case "mask":
            left, top, right, bottom = map(int, corners)
            # What is no whole number becomes a run that cannot be, and is refused only if the masks are scored.
            runs = (whole_number(run.strip()) for run in shape.get("rle", "").split(","))
            return BoxedRuns([-1 if run is None else run for run in runs], (left, top, right - left, bottom - top))
    return None
