"""Boxes in a table, one in each row. The header says what the columns are, in whichever order they stand."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from workbench.core import limits
from workbench.core.detection import Instances
from workbench.core.errors import InputError
from workbench.core.geometry import Rectangles
from workbench.core.inventory import InputItem
from workbench.core.options import BoxFormat, Hint, ImportOptions, Role
from workbench.core.remedies import remedy
from workbench.readers.detection.box_file import (
    BoxFile,
    ClassEntry,
    ImageEntry,
    are_fractions,
    as_xywh,
    exact_id,
    index_classes,
    index_texts,
    whole_number,
)
from workbench.readers.detection.box_strings import read_box_strings
from workbench.readers.detection.documents import head_of
from workbench.readers.detection.drawings import is_yes, outlines_note
from workbench.readers.detection.evidence import repeats_boxes
from workbench.readers.detection.fields import MAY_BE_SCORE, REPEATED_BOXES, Fields
from workbench.readers.tables.column import Column
from workbench.readers.tables.delimited import read_delimited
from workbench.readers.tables.evidence import Values
from workbench.readers.tables.header import Header, find_header
from workbench.readers.tables.names import role_of, suggested_role, words
from workbench.readers.tables.numbers import MISSING
from workbench.readers.tables.records import read_records
from workbench.readers.tables.table import Table
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.progress import Progress
from workbench.utils.text import listed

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
class _Geometry:
    fields: tuple[str, ...]
    layout: BoxFormat | None
    is_certain: bool


def _points(*numbers: int) -> tuple[str, ...]:
    return tuple(f"{axis}{number}" for number in numbers for axis in "xy")


# The first whose columns are all there holds.
_GEOMETRIES = (
    _Geometry(("left", "top", "right", "bottom"), BoxFormat.XYXY, True),
    _Geometry(_points(1, 2, 3, 4), BoxFormat.XYXY, True),
    _Geometry(_points(0, 1, 2, 3), BoxFormat.XYXY, True),
    _Geometry(_points(0, 1), BoxFormat.XYXY, True),
    _Geometry(_points(1, 2), BoxFormat.XYXY, True),
    _Geometry(("centre_x", "centre_y", "width", "height"), BoxFormat.CXCYWH, True),
    _Geometry(("left", "top", "width", "height"), BoxFormat.XYWH, True),
    _Geometry((*_points(0), "width", "height"), BoxFormat.XYWH, True),
    _Geometry((*_points(1), "width", "height"), BoxFormat.XYWH, True),
    _Geometry(("x", "y", "width", "height"), BoxFormat.XYWH, False),  # some tools mean the centre
    _Geometry(("box",), None, False),
    _Geometry(("corner_string",), BoxFormat.XYXY, False),
    _Geometry(("string",), None, False),
)
_CLASS_FIELDS = ("class_name", "class", "label", "name", "class_id")
_FIELD_OF_ROLE = {
    Role.TRUTH: "class",
    Role.PREDICTED: "class",
    Role.SCORE: "score",
    Role.CONFIDENCE: "score",
    Role.IMAGE: "image",
    Role.MODEL: "model",
}
_MOST_GROUPS, _BOXES_COMPARED = 20, 2_000


def is_box_table(head: str) -> bool:
    if "\0" in head or head.startswith(("{", "[", "<")) or (header := _header(head)) is None:
        return False
    fields = _fields(header.names)
    geometry = _geometry(fields)
    if geometry is None or Role.TRUTH in _other_roles(header.names):
        return False
    # Without an image, x0, y0, x1 and y1 are as likely to be features.
    return "image" in fields or geometry.fields in (_GEOMETRIES[0].fields, _points(1, 2))


def is_box_records(head: str) -> bool:
    """Whether it is JSON with a record a box, as Hugging Face's pipeline and Ultralytics' to_json write."""
    names = list(dict.fromkeys(re.findall(r'"(\w+)"\s*:', head))) if head.startswith(("{", "[")) else []
    fields = _fields(names)
    geometry = _geometry(fields)
    if geometry is None or _other_roles(names) & {Role.TRUTH, Role.PREDICTED}:
        return False
    if {"image_id", "category_id", "bbox"}.issubset(names):
        return True  # COCO's results, one on each line
    return geometry.layout is BoxFormat.XYXY and (geometry is _GEOMETRIES[0] or "box" in fields)


def has_box_columns(table: Table) -> bool:
    """Returns whether the table has columns that give a box."""
    return _geometry(_fields(table.headers)) is not None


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


def read_box_records(path: Path, options: ImportOptions, progress: Progress) -> BoxFile:
    table = read_records(path, options, progress)
    if _geometry(_fields(table.headers)) is None:
        raise InputError(f'{path.name} holds boxes in nested lists. Write a record for each box, with its "filename".')
    return boxes_of_table(table, "JSON records", options)


def read_box_table(path: Path, options: ImportOptions, progress: Progress) -> BoxFile:
    header = _header(head_of(path, options.encoding))
    names = header.names if header else []
    # The table's reader finds the header by the columns that it is told of.
    table = read_delimited(path, replace(options, columns=tuple((Role.TRUTH, name) for name in names)), progress)
    return boxes_of_table(table, "CSV", options)


def _columns_by_field(table: Table, options: ImportOptions) -> dict[str, Column]:
    """Returns each field's column. A name in the options that this table lacks may be meant for the other file."""
    by_name = {column.name.casefold(): column for column in table.columns}
    ignored = {name.casefold() for name in options.names_of(Role.IGNORE)}
    names = ["" if name.casefold() in ignored else name for name in table.headers]
    columns = {field: table.columns[index] for field, index in _fields(names).items()}
    for role, name in options.columns:
        field, column = _FIELD_OF_ROLE.get(role), by_name.get(name.casefold()) if name else None
        if field is None or (name and column is None):
            continue
        replaced = _CLASS_FIELDS if field == "class" else (field,)
        columns = {key: each for key, each in columns.items() if key not in replaced and each is not column}
        if column is not None:
            columns[field] = column
    return columns


def boxes_of_table(table: Table, format: str, options: ImportOptions) -> BoxFile:
    """Returns the boxes of a table with a row for each box or image. `format` names the kind of file to the user."""
    path = table.path
    columns = _columns_by_field(table, options)
    if (geometry := _geometry(columns)) is None:
        raise InputError(f"{path.name}: the header is unclear. Remove the text above it.")
    if "image" not in columns:
        raise InputError(
            f"{path.name} holds boxes, but no column names their image, so they cannot be joined to a truth. "
            f'Add one called "filename"; the columns are {listed(table.headers, 20)}.'
        )
    of_box = [columns[field] for field in geometry.fields]
    roles = {columns["image"]: "image"} | dict.fromkeys(of_box, "box")
    score, class_texts = None, None
    if geometry.fields[0].endswith("string"):
        strings = read_box_strings(of_box[0])
        rows, numbers, score, class_texts = strings.rows, strings.numbers, strings.score, strings.classes
    else:
        numbers = _numbers(of_box)
        # A row that names only its image stands for an image without objects.
        rows = np.flatnonzero(~np.isnan(numbers).all(axis=1))
        numbers = numbers[rows]
    has_four_corners = numbers.shape[1] == 8
    if has_four_corners:
        corners = numbers.reshape(-1, 4, 2)
        numbers = np.hstack([corners.min(axis=1), corners.max(axis=1)])
    images, image = _images(table, columns, geometry, roles)
    classes, label = _classes(columns, rows, roles) if class_texts is None else index_classes(class_texts)
    if score is None and (score := _score(columns.get("score"), rows)) is not None:
        roles[columns["score"]] = "score"
    roles |= {columns[field]: field for field in ("crowd", "difficult", "model") if field in columns}
    file = BoxFile(
        path=path,
        format=format,
        images=images,
        classes=classes,
        image=image[rows],
        label=label,
        numbers=numbers,
        layout=geometry.layout,
        layout_is_certain=geometry.is_certain,
        in_fractions=are_fractions(numbers),
        score=score,
        crowd=_flags(columns.get("crowd"), rows),
        difficult=_flags(columns.get("difficult"), rows),
        # Open Images gives its truth a confidence of 1.
        is_predictions=None if score is None or (score == 1).all() else True,
        lists_empty_images=False,
        notes=(*table.notes, *outlines_note(path, len(rows) if has_four_corners else 0)),
    )
    file = replace(file, inventory=(*table.inventory, *_inventory(table, roles, file, rows, options)))
    return replace(file, models=tuple(_models(file, columns["model"], rows))) if "model" in columns else file


def _inventory(
    table: Table, roles: dict[Column, str], file: BoxFile, rows: Ints, options: ImportOptions
) -> Iterator[InputItem]:
    def values(column: Column) -> Iterator[object]:
        yield from column.cells.to_pylist() if column.is_list else column.spellings[0]

    names: dict[Column, str] = {}
    for place, column in enumerate(table.columns, 1):
        is_clear = column.name and table.headers.index(column.name) == place - 1
        names[column] = column.name if is_clear else f"{column.name} (column {place})".strip()
    fields = Fields({names[column]: role for column, role in roles.items()}, "column")
    for column, name in names.items():
        fields.add(name, values(column))
    ignored = {name.casefold() for name in options.names_of(Role.IGNORE)}
    column_of = {name: column for column, name in names.items()}
    for item in fields.inventory(table.path.name):
        column = column_of[item.name]
        if column.name.casefold() in ignored:
            yield replace(item, warning="")
        elif item.is_used or item.warning or not column.name:
            yield item
        elif file.score is None and not options.denies(Role.SCORE) and _may_be_score(column):
            advice = remedy("To rank the boxes by it, add ", Hint.of(Role.SCORE, column.name).option_values())
            yield replace(item, warning=MAY_BE_SCORE, remedies=(advice,))
        elif "model" not in roles.values() and _marks_repeats(column, file, rows):
            advice = remedy("If they are models, add ", Hint.of(Role.MODEL, column.name).option_values())
            yield replace(item, warning=REPEATED_BOXES, remedies=(advice,))
        else:
            yield item


def _may_be_score(column: Column) -> bool:
    values = Values.of(column.sampled)
    return values is not None and values.is_shares and len(values.labels) > 1


def _marks_repeats(column: Column, file: BoxFile, rows: Ints) -> bool:
    """Returns whether each of the column's few values has boxes of its own on the same objects."""
    values = Values.of(column.sampled)
    if values is None or values.has_fractions or not 1 < len(values.labels) <= _MOST_GROUPS:
        return False
    if {"rank", "index"} & set(words(column.name)):
        return False  # each box of an image has its own
    step = len(file.image) // _BOXES_COMPARED + 1
    some = np.flatnonzero(file.image % step == 0)[:_BOXES_COMPARED]
    geometry = Rectangles(as_xywh(file.numbers[some], file.layout or BoxFormat.XYWH))
    return repeats_boxes(Instances(file.image[some], file.label[some], geometry), column.spellings[1][rows[some]])


def _models(file: BoxFile, column: Column, rows: Ints) -> Iterator[BoxFile]:
    """Yields each model's boxes, if there are several. A model without any has a row that names only an image."""
    if len({text.strip() for text in column.spellings[0]} - {""}) < 2:
        return
    _texts(column, rows, "model")
    spellings, index = column.spellings
    names, model_of = index_texts([text.strip() for text in spellings])
    if len(names) > limits.RUNS:
        raise InputError(
            f'{file.path.name}: the column "{column.name}" names {len(names):,} models, and the limit is '
            f"{limits.RUNS:,}. If they are no models, rename the column."
        )
    for position, name in enumerate(names):
        own = model_of[index[rows]] == position
        parts = {field: getattr(file, field) for field in ("image", "label", "numbers", "score", "crowd", "difficult")}
        if name:
            yield replace(file, model=name, **{key: part[own] for key, part in parts.items() if part is not None})


def _header(head: str) -> Header | None:
    return find_header(head, lambda name: _key(name) in _KNOWN)


def _key(name: str) -> str:
    """XMin, x_min and bbox_xmin are one name, while bbox_width stays apart from the image's width."""
    key = re.sub("^(bbox|bndbox|boundingbox)", "box", "".join(words(name)))
    return key if key in _KNOWN else key.removeprefix("box")


def _fields(names: Sequence[str]) -> dict[str, int]:
    """Each field's column."""
    column_of = {_key(name): index for index, name in reversed(list(enumerate(names)))}
    found = {field: [column_of[key] for key in keys.split() if key in column_of] for field, keys in _NAMES.items()}
    return {field: columns[0] for field, columns in found.items() if columns}


def _geometry(fields: dict[str, int] | dict[str, Column]) -> _Geometry | None:
    return next((each for each in _GEOMETRIES if all(field in fields for field in each.fields)), None)


def _numbers(columns: list[Column]) -> Floats:
    """A row without a box is all NaN."""
    numbers = _listed_numbers(columns[0]) if len(columns) == 1 else np.column_stack([c.numbers for c in columns])
    faulty = ~(np.abs(numbers) < limits.MAGNITUDE) & ~np.isnan(numbers).all(axis=1, keepdims=True)
    if faulty.any():
        row, side = np.argwhere(faulty)[0].tolist()
        raise columns[side % len(columns)].fault(row, "leaves the box incomplete. Give it four finite numbers")
    return numbers


def _listed_numbers(column: Column) -> Floats:
    if column.is_list:
        column = column.derived(column.name, pa.array([str(cell or "") for cell in column.cells.to_pylist()]))
    spellings, index = column.spellings
    boxes = np.full((len(spellings), 4), np.nan)
    for position, text in enumerate(spellings):
        if (inside := text.strip("[]() ")).lower() not in MISSING:
            try:
                left, top, across, down = map(float, re.split(r"[\s,;]+", inside))
            except ValueError:
                row = int(np.argmax(index == position))
                raise column.fault(row, "is not a box. Write four numbers, as [10, 20, 30, 40]") from None
            boxes[position] = left, top, across, down
    return boxes[index]


def _texts(column: Column, rows: Ints, what: str) -> tuple[list[str], Ints]:
    """The distinct texts of those rows, and each row's index among them. None may be empty."""
    spellings, index = column.spellings
    used, position = np.unique(index[rows], return_inverse=True)
    texts, merged = index_texts([spellings[each].strip() for each in used.tolist()])
    if "" in texts:
        raise column.fault(int(rows[np.argmax(merged[position] == texts.index(""))]), f"names no {what}. Fill it in")
    return texts, merged[position]


def _images(
    table: Table, columns: dict[str, Column], geometry: _Geometry, roles: dict[Column, str]
) -> tuple[list[ImageEntry], Ints]:
    """Adds the columns that it uses to `roles`."""
    names, image = _texts(columns["image"], np.arange(table.rows), "image")
    sizes = np.zeros((len(names), 2))
    of_box = [columns[field] for field in geometry.fields]
    for side, field in enumerate(("image_width", "image_height")):
        if (column := columns.get(field)) and column not in of_box and column.is_numeric:
            sizes[image, side] = values = np.nan_to_num(column.numbers)
            # Beside corners, a width that changes within an image, or equals the box's, is not the image's.
            has_corners = geometry.layout is BoxFormat.XYXY and len(of_box) == 4
            spans = of_box[side + 2].numbers - of_box[side].numbers if has_corners else np.nan
            if (sizes[image, side] != values).any() or np.allclose(values, spans, rtol=0, atol=1):
                sizes[:, side] = 0
            else:
                roles[column] = "image size"
    numbers = [whole_number(name) for name in names]
    are_ids = _key(columns["image"].name).endswith("id") and None not in numbers
    ids = [exact_id(name) if name.isdigit() else number for name, number in zip(names, numbers, strict=True)]
    return [
        ImageEntry(key if are_ids else None, None if are_ids else name, width, height)
        for name, key, (width, height) in zip(names, ids, sizes.tolist(), strict=True)
    ], image


def _classes(columns: dict[str, Column], rows: Ints, roles: dict[Column, str]) -> tuple[list[ClassEntry], Ints]:
    """Of a column of ids and one of names, the names count. Adds the column that it uses to `roles`."""
    candidates = [columns[field] for field in _CLASS_FIELDS if field in columns]
    if not candidates:
        return [ClassEntry()], np.zeros(len(rows), dtype=np.int32)
    column = next((each for each in candidates if not each.is_numeric), candidates[0])
    roles[column] = "class"
    texts, position = _texts(column, rows, "class")
    classes, label = index_classes(texts)
    return classes, label[position]


def _score(column: Column | None, rows: Ints) -> Floats | None:
    if column is None or (missing := np.isnan(score := column.numbers[rows])).all():
        return None
    if missing.any():
        raise column.fault(int(rows[np.argmax(missing)]), "is no score, though other boxes have one. Fill it in")
    return score


def _flags(column: Column | None, rows: Ints) -> Bools | None:
    if column is None:
        return None
    spellings, index = column.spellings
    flags: Bools = np.array([is_yes(text) for text in spellings], dtype=bool)[index[rows]]
    return flags
