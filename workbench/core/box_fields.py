"""The order of the fields in a line of text that holds a box."""

import re
from collections.abc import Iterable
from enum import StrEnum


class BoxFormat(StrEnum):
    XYWH = "xywh"
    XYXY = "xyxy"
    CXCYWH = "cxcywh"

    @property
    def words(self) -> str:
        return _LAYOUT_WORDS[self]


class Field(StrEnum):
    IMAGE = "image"
    CLASS = "class"
    SCORE = "score"
    XMIN = "xmin"
    YMIN = "ymin"
    XMAX = "xmax"
    YMAX = "ymax"
    CX = "cx"
    CY = "cy"
    W = "w"
    H = "h"
    BOX = "box"  # one of four numbers whose meaning is left to the box format
    KEEP = "keep"  # 0 marks a region to ignore
    TRACK = "track"
    POLYGON = "polygon"  # these two take the rest of the line, as YOLO writes it
    KEYPOINTS = "keypoints"
    SKIP = "_"


Fields = tuple[Field, ...]

BOX: Fields = (Field.BOX,) * 4
LAYOUT_FIELDS: dict[BoxFormat, Fields] = {
    BoxFormat.XYXY: (Field.XMIN, Field.YMIN, Field.XMAX, Field.YMAX),
    BoxFormat.XYWH: (Field.XMIN, Field.YMIN, Field.W, Field.H),
    BoxFormat.CXCYWH: (Field.CX, Field.CY, Field.W, Field.H),
}
YOLO_POLYGON: Fields = (Field.CLASS, Field.POLYGON)
YOLO_POSE: Fields = (Field.CLASS, *LAYOUT_FIELDS[BoxFormat.CXCYWH], Field.KEYPOINTS)

_LAYOUT_WORDS = {
    BoxFormat.XYWH: "left, top, width, height",
    BoxFormat.XYXY: "left, top, right, bottom",
    BoxFormat.CXCYWH: "centre, width, height",
}
_OTHER_NAMES = {
    Field.IMAGE: "file filename frame",
    Field.CLASS: "label category",
    Field.SCORE: "conf confidence",
    Field.XMIN: "x x1 left",
    Field.YMIN: "y y1 top",
    Field.XMAX: "x2 right",
    Field.YMAX: "y2 bottom",
    Field.CX: "xc xcenter",
    Field.CY: "yc ycenter",
    Field.W: "width",
    Field.H: "height",
}
_BY_NAME = {name: field for field in Field for name in (field.value, *_OTHER_NAMES.get(field, "").split())}
_OF_A_BOX = {Field.BOX, *(field for fields in LAYOUT_FIELDS.values() for field in fields)}


def parse_fields(given: str | Iterable[str]) -> Fields:
    """Returns the fields that a text such as "class,score,x,y,w,h" names. Raises `ValueError` for an unknown name."""
    text = given if isinstance(given, str) else ",".join(given)
    fields = []
    for word in re.findall(r"[^\s,;]+", text):
        name = word.lower() if word == Field.SKIP else re.sub("[-_]", "", word.lower())
        if name not in _BY_NAME:
            raise ValueError(f'"{word}" is not one of {", ".join(Field)}')
        fields.append(_BY_NAME[name])
    return tuple(fields)


def fields_problem(fields: Fields) -> str | None:
    """Returns why no box can be read by these fields, as the end of a sentence, or None if one can."""
    if fields in (YOLO_POLYGON, YOLO_POSE):
        return None
    if Field.POLYGON in fields or Field.KEYPOINTS in fields:
        return f"must be {','.join(YOLO_POLYGON)} for polygons, and {','.join(YOLO_POSE)} for poses."
    for field in Field:
        if field not in (Field.SKIP, Field.BOX) and fields.count(field) > 1:
            return f'must name "{field}" only once.'
    of_box = sorted(field for field in fields if field in _OF_A_BOX)
    if of_box not in [sorted(whole) for whole in (BOX, *LAYOUT_FIELDS.values())]:
        return "must give one box: xmin, ymin, xmax and ymax; or xmin, ymin, w and h; or cx, cy, w and h."
    return None


def layout_of(fields: Fields) -> BoxFormat | None:
    """Returns the layout that the fields name, or None if they leave it open."""
    return next((layout for layout, own in LAYOUT_FIELDS.items() if set(own) <= set(fields)), None)


def box_places(fields: Fields) -> list[int]:
    """Returns the places of the box's four numbers, in the order of their layout."""
    layout = layout_of(fields)
    if layout is None:
        return [place for place, field in enumerate(fields) if field is Field.BOX]
    return [fields.index(field) for field in LAYOUT_FIELDS[layout]]


def with_layout(fields: Fields, layout: BoxFormat | None) -> Fields:
    """Returns the fields with the box's four numbers named after the layout."""
    named = list(fields)
    for place, field in zip(box_places(fields), LAYOUT_FIELDS[layout] if layout else BOX, strict=False):
        named[place] = field
    return tuple(named)


def fields_in_words(fields: Fields) -> str:
    """Returns such as "class, box, score", without the fields that are skipped."""
    return ", ".join(dict.fromkeys(field for field in fields if field is not Field.SKIP))
