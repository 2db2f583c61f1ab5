"""Boxes from lines of text, by the order of their fields."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from workbench.core.box_fields import YOLO_POLYGON, YOLO_POSE, BoxFormat, Field, Fields, box_places, layout_of
from workbench.core.errors import InputError
from workbench.core.inventory import InputItem, Unused
from workbench.core.notes import Note
from workbench.readers.detection.box_file import (
    BoxFile,
    ClassEntry,
    ImageEntry,
    are_fractions,
    index_classes,
    index_texts,
    whole_number,
)
from workbench.readers.detection.formats.drawings import stray_items
from workbench.readers.detection.formats.text_rows import TextRows
from workbench.readers.detection.formats.yolo_rows import (
    keypoint_numbers_if_poses,
    may_end_in_track_ids,
    plain_rows,
    row_shapes,
    with_empty_masks_filled,
)
from workbench.readers.detection.formats.yolo_skeleton import skeleton_in
from workbench.readers.detection.image_names import name_within
from workbench.readers.detection.written_shapes import outlines_note
from workbench.readers.files import plain_path
from workbench.readers.path_words import leaning
from workbench.utils.arrays import Bools, Ints, first_place
from workbench.utils.text import counted, quoted

VOC_RESULTS = re.compile(r"(?:(?:comp\d.*?_)?det_(?:test|val|train)[a-z0-9]*|task2)_(.+)", re.IGNORECASE)
_DONT_CARE = "DontCare"  # KITTI's class for a region in which nothing counts
_MAY_BE_ABSENT = (Field.SKIP, Field.TRACK)


def text_boxes(rows: TextRows, fields: Fields, keypoint_numbers: int = 0, settings: Any = None) -> BoxFile:
    """Returns the boxes that the rows hold in that order of fields. Raises `InputError` for a row that does not fit.

    For poses, `keypoint_numbers` follow the box if that is known, and the `settings` are those of their data.yaml.
    """
    if fields in (YOLO_POLYGON, YOLO_POSE):
        file = _yolo_shapes(rows, fields, keypoint_numbers, settings)
    else:
        file = _plain_boxes(rows, fields)
    inventory = (*stray_items(rows.path, rows.strays), *_field_items(file), *file.inventory)
    return replace(file, fields=fields, files=tuple(rows.files), inventory=inventory)


def _plain_boxes(rows: TextRows, fields: Fields) -> BoxFile:
    # A row that names only its image stands for an image without objects.
    boxes = np.flatnonzero((rows.widths > 1) | (fields[0] is not Field.IMAGE))
    _check_widths(rows, boxes, fields)
    numeric = [*box_places(fields), *(fields.index(field) for field in (Field.SCORE, Field.KEEP) if field in fields)]
    values = np.column_stack([rows.values(place, boxes) for place in numeric])
    if (faulty := first_place(np.isnan(values.sum(axis=1)), True)) is not None:
        raise _no_box(rows, int(boxes[faulty]), fields)
    by_field = dict(zip((fields[place] for place in numeric[4:]), values[:, 4:].T, strict=True))
    images, image = _images(rows, boxes, fields)
    classes, label = _classes(rows, boxes, fields)
    numbers, layout = values[:, :4], layout_of(fields)
    in_fractions = are_fractions(numbers)
    is_numbered = all(entry.name is None for entry in classes)
    is_yolo = fields[0] is Field.CLASS and Field.IMAGE not in fields and is_numbered and (in_fractions or not len(rows))
    is_by_class = _is_by_class(rows, fields)
    usual = BoxFormat.CXCYWH if is_yolo else BoxFormat.XYXY if is_by_class else None
    file = BoxFile(
        path=rows.path,
        format="YOLO text" if is_yolo else "VOC results" if is_by_class else "plain text",
        images=images,
        classes=classes,
        image=image,
        label=label,
        numbers=numbers,
        layout=layout or usual,
        layout_is_certain=layout is not None,
        in_fractions=in_fractions,
        score=by_field.get(Field.SCORE),
        crowd=by_field[Field.KEEP] == 0 if Field.KEEP in fields else None,
        difficult=rows.difficult[boxes],
        is_predictions=True if Field.SCORE in fields or Field.TRACK in fields else None,
        lists_empty_images=False,
        inventory=tuple(_track_items(rows.path, has_scores=Field.SCORE in fields)) if Field.TRACK in fields else (),
        notes=tuple(_percent_notes(rows)) if is_yolo and fields[-1] is Field.SCORE else (),
    )
    return _with_regions_ignored(file)


def _check_widths(rows: TextRows, boxes: Ints, fields: Fields) -> None:
    """Fields beyond those that are named are skipped, but all rows must have equally many."""
    needed = max(place for place, field in enumerate(fields) if field not in _MAY_BE_ABSENT) + 1
    widths = rows.widths[boxes]
    is_sound = widths >= needed if fields[-1] in _MAY_BE_ABSENT else (widths == rows.width) & (widths >= needed)
    if (faulty := first_place(is_sound, False)) is None:
        return
    row = int(boxes[faulty])
    if {int(widths[faulty]), rows.width} == {5, 6}:
        raise _scores_differ(rows, row, int(np.argmax(rows.widths == rows.width)))
    raise _no_box(rows, row, fields)


def _no_box(rows: TextRows, row: int, fields: Fields) -> InputError:
    shown = quoted(" ".join(rows.cells(row)))
    return InputError(f"{rows.place(row)}: {shown} is not a box. The lines are read as {', '.join(fields)}.")


def _scores_differ(rows: TextRows, row: int, other: int) -> InputError:
    count, usual = (int(rows.numbers.lengths[each]) for each in (row, other))
    return InputError(
        f"{rows.place(row)}: this box has {counted(count, 'number')}, but the one in {rows.place(other)} has {usual}. "
        "Give every box a score, or none."
    )


def _images(rows: TextRows, boxes: Ints, fields: Fields) -> tuple[list[ImageEntry], Ints]:
    if Field.IMAGE not in fields:
        return [ImageEntry(name=name_within(rows.path, file)) for file in rows.files], _files_of(rows, boxes)
    place = fields.index(Field.IMAGE)
    named = np.arange(len(rows)) if place == 0 else boxes
    texts = rows.texts(place, named)
    if fields[:2] == (Field.IMAGE, Field.SKIP) and all(whole_number(text) is not None for text in set(texts)):
        # A frame's number and a track's. Each file is one video, whose frames have names of six digits.
        videos = list(map(_frames_folder, rows.files))
        texts = [f"{videos[file]}{whole_number(text):06}" for file, text in zip(rows.numbers.file, texts, strict=True)]
    names, image = index_texts(texts)
    return [ImageEntry(name=name) for name in names], image[boxes] if place == 0 else image


def _frames_folder(file: Path) -> str:
    """Returns what stands before a frame's name. MOT has MOT17-02/gt/gt.txt, and a tracker writes MOT17-02.txt."""
    file = plain_path(file)
    if file.stem == file.parent.name:
        return f"{file.parent.parent.name}/img1/"
    return "" if leaning([file.stem]) else f"{file.stem}/img1/"


def _files_of(rows: TextRows, boxes: Ints) -> Ints:
    return rows.numbers.file[boxes].astype(np.int32)


def _is_by_class(rows: TextRows, fields: Fields) -> bool:
    is_named_so = len(rows.files) > 1 or any(VOC_RESULTS.fullmatch(file.stem) for file in rows.files)
    return fields[:2] == (Field.IMAGE, Field.SCORE) and Field.CLASS not in fields and is_named_so


def _classes(rows: TextRows, boxes: Ints, fields: Fields) -> tuple[list[ClassEntry], Ints]:
    if Field.CLASS in fields:
        return index_classes(rows.texts(fields.index(Field.CLASS), boxes))
    if not _is_by_class(rows, fields):
        return [ClassEntry()], np.zeros(len(boxes), dtype=np.int32)
    names = [found[1] if (found := VOC_RESULTS.fullmatch(file.stem)) else file.stem for file in rows.files]
    classes, label_of_file = index_classes(names)
    return classes, label_of_file[_files_of(rows, boxes)]


def _with_regions_ignored(file: BoxFile) -> BoxFile:
    """Returns the file with each of KITTI's DontCare regions as a crowd of every class."""
    names = [entry.name for entry in file.classes]
    if _DONT_CARE not in names or len(names) == 1 or file.score is not None:
        return file
    dont_care, others = names.index(_DONT_CARE), len(names) - 1
    objects, regions = np.flatnonzero(file.label != dont_care), np.flatnonzero(file.label == dont_care)
    rows = np.concatenate([objects, np.repeat(regions, others)])
    own_labels = file.label[objects] - (file.label[objects] > dont_care)
    return replace(
        file,
        classes=[entry for entry in file.classes if entry.name != _DONT_CARE],
        image=file.image[rows],
        label=np.concatenate([own_labels, np.tile(np.arange(others), len(regions))]).astype(np.int32),
        numbers=file.numbers[rows],
        crowd=np.arange(len(rows)) >= len(objects),
        difficult=None,
    )


def _yolo_shapes(rows: TextRows, fields: Fields, keypoint_numbers: int, settings: Any) -> BoxFile:
    """Ultralytics' rows of polygons or poses differ in length, and nothing marks their scores or track ids."""
    numbers = with_empty_masks_filled(rows.numbers) if fields == YOLO_POLYGON else rows.numbers
    if (faulty := first_place((numbers.lengths < 4) | _has_words(rows), True)) is not None:
        raise _no_box(rows, faulty, fields)
    count = (keypoint_numbers or keypoint_numbers_if_poses(numbers)) if fields == YOLO_POSE else 0
    plain = plain_rows(numbers, count)
    if (faulty := first_place(plain.widths > 5, True)) is not None:
        raise _no_box(rows, faulty, fields)
    if (faulty := first_place(plain.widths != plain.widths[:1], True)) is not None:
        raise _scores_differ(rows, faulty, 0)
    score = plain.values[:, 4] if plain.widths.max(initial=0) == 5 else None
    classes, label = index_classes(rows.first_fields)
    inventory = (
        [InputItem("field", "keypoints", rows.path.name, warning=Unused.KEYPOINTS)] if plain.keypoint_numbers else []
    )
    inventory += _track_items(rows.path, has_scores=score is not None) if plain.has_track_ids else ()
    return BoxFile(
        path=rows.path,
        format="YOLO text",
        images=[ImageEntry(name=name_within(rows.path, file)) for file in rows.files],
        classes=classes,
        image=numbers.file.astype(np.int32),
        label=label,
        numbers=plain.values[:, :4],
        layout=BoxFormat.CXCYWH,
        in_fractions=are_fractions(plain.values[:, :4]),
        score=score,
        is_predictions=True if score is not None or plain.has_track_ids else None,
        lists_empty_images=False,
        polygons=plain.polygons,
        keypoint_numbers=plain.keypoint_numbers,
        shapes=row_shapes(numbers, plain, lambda: skeleton_in(settings)),
        inventory=tuple(inventory),
        notes=outlines_note(rows.path, plain.polygons),
    )


def _has_words(rows: TextRows) -> Bools:
    with_words = np.searchsorted(rows.numbers.starts, list(rows.words), side="right") - 1
    return np.isin(np.arange(len(rows)), with_words)


def _field_items(file: BoxFile) -> Iterator[InputItem]:
    """The parts of a row have no names in the file, so they go by what they were taken for."""
    roles = ["class", "box", *([] if file.score is None else ["score"])]
    if file.difficult is not None and file.difficult.any():
        roles.append("difficult")
    for role in roles:
        yield InputItem("field", role, file.path.name, role)


def _track_items(path: Path, *, has_scores: bool) -> Iterator[InputItem]:
    warning = "The whole numbers that end the rows are taken for track ids, and not for scores."
    yield InputItem("field", "track id", path.name, warning="" if has_scores else warning)


def _percent_notes(rows: TextRows) -> Iterator[Note]:
    if may_end_in_track_ids(rows.numbers):
        message = f"The whole numbers that end the rows of {rows.path.name} are taken for scores in percent."
        yield Note("score-column", f"{message} If they are track ids, AP means nothing: save the confidences too.")
