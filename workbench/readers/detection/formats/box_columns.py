"""What the header of a table says about its boxes: which column is which, in whichever order they stand."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from workbench.core.box_fields import BoxFormat
from workbench.core.options import ImportOptions, Role
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.names import role_of, suggested_role, words
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.formats.header import Header, find_header

# Each field's names, the likeliest first.
_NAMES = {
    "image": "filename imagename imagefilename imagefile imagepath imgname imgpath filepath file image img path "
    "imageid imgid frame",
    "class_name": "classname labelname categoryname",
    "class": "class category cls predclass predictedclass",
    "label": "label labels predlabel predictedlabel",
    "name": "name",
    "class_id": "classid categoryid labelid classindex",
    "score": "score confidence conf scores confidencescore probability prob detectionscore predscore",
    "left": "xmin minx left xtl xleft",
    "top": "ymin miny top ytl ytop",
    "right": "xmax maxx right xbr xright",
    "bottom": "ymax maxy bottom ybr ybottom",
    "centre_x": "cx xc xcenter xcentre centerx centrex",
    "centre_y": "cy yc ycenter ycentre centery centrey",
    "x": "x",
    "y": "y",
    "width": "boxwidth boxw w width",
    "height": "boxheight boxh h height",
    "box": "box",
    "corner_string": "predstring boxesstring",
    "string": "predictionstring",
    **{f"{axis}{number}": f"{axis}{number}" for number in range(5) for axis in "xy"},
    "model": "model modelname modelid detector",
    "image_width": "imagewidth imgwidth imagew imgw width",
    "image_height": "imageheight imgheight imageh imgh height",
    "crowd": "iscrowd isgroupof crowd",
    "difficult": "difficult isdifficult",
}
_KNOWN = {name for names in _NAMES.values() for name in names.split()}


@dataclass(frozen=True)
class BoxColumns:
    """The fields that together give a box, and the layout of their numbers."""

    fields: tuple[str, ...]
    layout: BoxFormat | None
    is_certain: bool


def _points(*numbers: int) -> tuple[str, ...]:
    return tuple(f"{axis}{number}" for number in numbers for axis in "xy")


# The first whose columns are all there holds.
_BOX_COLUMNS = (
    BoxColumns(("left", "top", "right", "bottom"), BoxFormat.XYXY, True),
    BoxColumns(_points(1, 2, 3, 4), BoxFormat.XYXY, True),
    BoxColumns(_points(0, 1, 2, 3), BoxFormat.XYXY, True),
    BoxColumns(_points(0, 1), BoxFormat.XYXY, True),
    BoxColumns(_points(1, 2), BoxFormat.XYXY, True),
    BoxColumns(("centre_x", "centre_y", "width", "height"), BoxFormat.CXCYWH, True),
    BoxColumns(("left", "top", "width", "height"), BoxFormat.XYWH, True),
    BoxColumns((*_points(0), "width", "height"), BoxFormat.XYWH, True),
    BoxColumns((*_points(1), "width", "height"), BoxFormat.XYWH, True),
    BoxColumns(("x", "y", "width", "height"), BoxFormat.XYWH, False),  # some tools mean the centre
    BoxColumns(("box",), None, False),
    BoxColumns(("corner_string",), BoxFormat.XYXY, False),
    BoxColumns(("string",), None, False),
)
CLASS_FIELDS = ("class_name", "class", "label", "name", "class_id")
_FIELD_OF_ROLE = {
    Role.TRUTH: "class",
    Role.PREDICTED: "class",
    Role.SCORE: "score",
    Role.CONFIDENCE: "score",
    Role.IMAGE: "image",
    Role.MODEL: "model",
}


def is_box_table(head: str) -> bool:
    """Returns whether text that begins so is a delimited table of boxes."""
    if "\0" in head or head.startswith(("{", "[", "<")) or (header := box_header(head)) is None:
        return False
    fields = _fields(header.names)
    geometry = find_box_columns(fields)
    if geometry is None or Role.TRUTH in _other_roles(header.names):
        return False
    if geometry.fields == ("box",) and "score" in fields and re.search(r"""['"]x1['"]+:""", head):
        return True  # as Ultralytics' to_csv writes one image's detections
    # Without an image, x0, y0, x1 and y1 are as likely to be features.
    return "image" in fields or geometry.fields in (_BOX_COLUMNS[0].fields, _points(1, 2))


def is_box_records(head: str) -> bool:
    """Whether it is JSON with a record a box, as Hugging Face's pipeline and Ultralytics' to_json write."""
    names = list(dict.fromkeys(re.findall(r'"(\w+)"\s*:', head))) if head.startswith(("{", "[")) else []
    fields = _fields(names)
    geometry = find_box_columns(fields)
    if geometry is None or _other_roles(names) & {Role.TRUTH, Role.PREDICTED}:
        return False
    if {"image_id", "category_id", "bbox"}.issubset(names):
        return True  # COCO's results, one on each line
    return geometry.layout is BoxFormat.XYXY and (geometry is _BOX_COLUMNS[0] or "box" in fields)


def has_box_columns(table: Table) -> bool:
    """Returns whether the table has columns that give a box."""
    return find_box_columns(_fields(table.headers)) is not None


def is_plainly_boxes(table: Table) -> bool:
    """Returns whether the table gives boxes on images, and is no classifier's table of crops."""
    roles = {role_of(name) for name in table.headers}
    is_classifier = Role.TRUTH in _other_roles(table.headers) or {Role.TRUTH, Role.PREDICTED} <= roles
    return has_box_columns(table) and "image" in _fields(table.headers) and not is_classifier


def _other_roles(names: Sequence[str]) -> set[Role]:
    """A classifier's table may describe each row's crop by a box, but it has the truth beside the prediction."""
    taken = _fields(names).values()
    others = (suggested_role(name) for index, name in enumerate(names) if index not in taken)
    return {each.role for each in others if each and each.strength > 1}


def columns_by_field(table: Table, options: ImportOptions) -> dict[str, Column]:
    """Returns each field's column. A name in the options that this table lacks may be meant for the other file."""
    by_name = {column.name.casefold(): column for column in table.columns}
    ignored = {name.casefold() for name in options.names_of(Role.IGNORE)}
    names = ["" if name.casefold() in ignored else name for name in table.headers]
    columns = {field: table.columns[index] for field, index in _fields(names).items()}
    for role, name in options.columns:
        field, column = _FIELD_OF_ROLE.get(role), by_name.get(name.casefold()) if name else None
        if field is None or (name and column is None):
            continue
        replaced = CLASS_FIELDS if field == "class" else (field,)
        columns = {key: each for key, each in columns.items() if key not in replaced and each is not column}
        if column is not None:
            columns[field] = column
    return columns


def box_header(head: str) -> Header | None:
    """Returns the header of delimited text, which is known by the usual names of a box's columns."""
    return find_header(head, lambda name: header_key(name) in _KNOWN)


def header_key(name: str) -> str:
    """XMin, x_min and bbox_xmin are one name, while bbox_width stays apart from the image's width."""
    key = re.sub("^(bbox|bndbox|boundingbox)", "box", "".join(words(name)))
    return key if key in _KNOWN else key.removeprefix("box")


def _fields(names: Sequence[str]) -> dict[str, int]:
    """Returns the index of each field's column."""
    column_of = {header_key(name): index for index, name in reversed(list(enumerate(names)))}
    found = {field: [column_of[key] for key in keys.split() if key in column_of] for field, keys in _NAMES.items()}
    return {field: columns[0] for field, columns in found.items() if columns}


def find_box_columns(fields: dict[str, int] | dict[str, Column]) -> BoxColumns | None:
    """Returns the likeliest way in which these fields give a box, or None if they give none."""
    return next((each for each in _BOX_COLUMNS if all(field in fields for field in each.fields)), None)
