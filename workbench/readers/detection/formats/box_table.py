"""Reading the boxes of a table, which has a row for each box or for each image."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from workbench.core import limits
from workbench.core.box_fields import BoxFormat
from workbench.core.errors import InputError
from workbench.core.options import ImportOptions, Role
from workbench.readers.detection.box_file import (
    BoxFile,
    ClassEntry,
    ImageEntry,
    are_fractions,
    exact_id,
    index_classes,
    index_texts,
    whole_number,
)
from workbench.readers.detection.documents import head_of
from workbench.readers.detection.formats.box_columns import (
    CLASS_FIELDS,
    BoxColumns,
    box_header,
    columns_by_field,
    find_box_columns,
    has_box_columns,
    header_key,
)
from workbench.readers.detection.formats.box_strings import read_box_strings
from workbench.readers.detection.formats.box_table_columns import further_columns
from workbench.readers.detection.formats.box_table_inventory import column_inventory
from workbench.readers.detection.formats.drawings import is_yes
from workbench.readers.detection.written_shapes import WrittenShapes, outlines_note
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.numbers import MISSING
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.formats.delimited import read_delimited
from workbench.readers.tables.formats.records import read_records
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.progress import Progress
from workbench.utils.text import listed


def read_box_records(path: Path, options: ImportOptions, progress: Progress) -> list[BoxFile]:
    table = read_records(path, options, progress)
    if not has_box_columns(table):
        raise InputError(f'{path.name} holds boxes in nested lists. Write a record for each box, with its "filename".')
    return boxes_of_table(table, "JSON records", options)


def read_box_table(path: Path, options: ImportOptions, progress: Progress) -> list[BoxFile]:
    header = box_header(head_of(path, options.encoding))
    names = header.names if header else []
    # The table's reader finds the header by the columns that it is told of.
    table = read_delimited(path, replace(options, columns=tuple((Role.TRUTH, name) for name in names)), progress)
    return boxes_of_table(table, "CSV", options)


def boxes_of_table(table: Table, format: str, options: ImportOptions) -> list[BoxFile]:
    """Returns all the boxes of a table, followed by each model's if it has several.

    It has a row for each box or image. `format` names the kind of file to the user.
    """
    path = table.path
    columns = columns_by_field(table, options)
    if (geometry := find_box_columns(columns)) is None:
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
    shapes = WrittenShapes()
    if has_four_corners := numbers.shape[1] == 8:
        corners = numbers.reshape(-1, 4, 2)
        shapes = WrittenShapes(corners=corners.copy)
        numbers = np.hstack([corners.min(axis=1), corners.max(axis=1)])
    images, image = _images(table, columns, geometry, roles)
    classes, label = _classes(columns, rows, roles) if class_texts is None else index_classes(class_texts)
    if score is None and (score := _score(columns.get("score"), rows)) is not None:
        roles[columns["score"]] = "score"
    roles |= {columns[field]: field for field in ("crowd", "difficult", "model") if field in columns}
    # The other columns of classes only repeat the one that is used.
    known = (*roles, *(columns[field] for field in CLASS_FIELDS if field in columns))
    used = {column for column in known if roles.get(column) != "difficult"}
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
        shapes=shapes,
        extra_columns=cache(partial(further_columns, table, used, image, rows)),
        notes=(*table.notes, *outlines_note(path, len(rows) if has_four_corners else 0)),
    )
    file = replace(file, inventory=(*table.inventory, *column_inventory(table, roles, file, rows, options)))
    return [file, *_models(file, columns["model"], rows)] if "model" in columns else [file]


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
            shapes = WrittenShapes(corners=file.shapes.corners()[own].copy) if file.shapes.corners else file.shapes
            yield replace(
                file, model=name, shapes=shapes, **{key: part[own] for key, part in parts.items() if part is not None}
            )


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
    table: Table, columns: dict[str, Column], geometry: BoxColumns, roles: dict[Column, str]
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
    are_ids = header_key(columns["image"].name).endswith("id") and None not in numbers
    ids = [exact_id(name) if name.isdigit() else number for name, number in zip(names, numbers, strict=True)]
    return [
        ImageEntry(key if are_ids else None, None if are_ids else name, width, height)
        for name, key, (width, height) in zip(names, ids, sizes.tolist(), strict=True)
    ], image


def _classes(columns: dict[str, Column], rows: Ints, roles: dict[Column, str]) -> tuple[list[ClassEntry], Ints]:
    """Of a column of ids and one of names, the names count. Adds the column that it uses to `roles`."""
    candidates = [columns[field] for field in CLASS_FIELDS if field in columns]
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
