"""Boxes as lines of text: YOLO labels, plain text with a file an image, and VOC results with a file a class."""

import re
from array import array
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.inventory import InputItem
from workbench.core.notes import Note
from workbench.core.options import BoxFormat, ImportOptions
from workbench.readers.advice import IF_UTF_16
from workbench.readers.detection.box_file import (
    LARGEST_FRACTION,
    BoxFile,
    ImageEntry,
    are_fractions,
    index_classes,
    index_texts,
)
from workbench.readers.detection.class_names import is_names_list
from workbench.readers.detection.documents import head_of
from workbench.readers.detection.dota import begins_as_dota, is_dota, read_dota
from workbench.readers.detection.drawings import stray_items
from workbench.readers.detection.fields import KEYPOINTS
from workbench.readers.detection.image_names import name_within
from workbench.readers.detection.text_lines import is_number, word_lines
from workbench.readers.detection.written_shapes import outlines_note
from workbench.readers.detection.yolo_rows import PlainRows, Rows, keypoint_numbers_if_poses, plain_rows, row_shapes
from workbench.readers.detection.yolo_skeleton import find_pose_settings, keypoint_numbers_in, skeleton_in
from workbench.readers.files import read_text, with_progress
from workbench.utils.arrays import Floats, Ints
from workbench.utils.progress import Progress
from workbench.utils.text import counted, quoted

_VOC_RESULTS = re.compile(r"(?:(?:comp\d.*?_)?det_(?:test|val|train)[a-z0-9]*|task2)_(.+)", re.IGNORECASE)
_COMPANIONS = re.compile(
    r"(readme|licen[cs]e)([.-]\D*)?|_?(predefined_)?classes|label_?map|requirements", re.IGNORECASE
)
_LISTS = ("labels", "names", "train", "val", "valid", "test", "trainval")
_LINES_A_STEP = 50_000
_SHAPE = "A line holds a class, four numbers and perhaps a score."


def is_companion(file: Path, encoding: str) -> bool:
    """Whether it is a read-me, a licence or a list of classes. Such a name only excuses a file that has no boxes."""
    if not is_names_list(file) and not (_COMPANIONS.fullmatch(file.stem) and file.suffix.lower() == ".txt"):
        return False
    try:
        return not is_box_text(head_of(file, encoding))
    except InputError:
        return True


def is_box_text(head: str) -> bool:
    """Whether the first line is a box."""
    if begins_as_dota(head):
        return True
    words = next((words for _, words in word_lines(head)), [])
    return len(_parse(words)[1]) >= 4 if words else False


def begins_with_fractions(head: str) -> bool:
    """As a matrix of class scores does. A box begins with its class or its image."""
    lines = [words for _, words in word_lines(head)]
    has_fraction = any(is_number(words[0]) and 0 < abs(float(words[0])) % 1 < 1 for words in lines)
    return has_fraction and all(is_number(words[0]) for words in lines[:-1])


def may_be_box_text(head: str) -> bool:
    """Among labels, a file with a line of mostly numbers is one of them, though it may be damaged."""
    return any(2 * sum(map(is_number, words[1:])) >= len(words) for _, words in word_lines(head)) or begins_as_dota(
        head
    )


def box_lines(text: str) -> Iterator[tuple[int, list[str]]]:
    """Yields the number, from 1, and the words of each line of a file of labels that stands for a box."""
    for place, (line, words) in enumerate(word_lines(text)):
        is_header = place == 0 and not any(map(is_number, words))
        if not is_header:
            yield line, words


@dataclass
class _Rows:
    file: list[int] = field(default_factory=list)
    line: list[int] = field(default_factory=list)
    first_words: list[str] = field(default_factory=list)
    values: "array[float]" = field(default_factory=lambda: array("d"))
    lengths: list[int] = field(default_factory=list)
    difficult: list[int] = field(default_factory=list)

    def as_arrays(self) -> Rows:
        lengths = np.array(self.lengths, dtype=int)
        return Rows(np.array(self.values), np.cumsum(lengths) - lengths, lengths, np.array(self.file, dtype=int))


def read_box_text(
    path: Path,
    files: Sequence[Path],
    options: ImportOptions,
    progress: Progress,
    keypoint_numbers: int = 0,
    settings: Mapping[str, Any] | None = None,
) -> BoxFile:
    """`keypoint_numbers` says how many numbers follow the box in a row of a pose, where that is known.

    The `settings` are those of the data.yaml that the files were found through.
    """
    files = [file for file in files if not is_companion(file, options.encoding)]
    if is_dota(files, options.encoding):
        return read_dota(path, files, options, progress)
    pose_settings = cache(
        lambda: settings if keypoint_numbers_in(settings) else find_pose_settings(path, options.names, options.encoding)
    )
    rows = _Rows()
    used: list[Path] = []
    strays: list[Path] = []
    step = f"Reading {path.name}"
    for file in with_progress(files, step, progress):
        text = read_text(file, options.encoding)
        if "\0" in text:
            raise InputError(f"{file.name} is not plain text.", IF_UTF_16)
        if next(word_lines(text), None) and not may_be_box_text(text):
            strays += [] if file.stem.lower() in _LISTS else [file]
            continue
        used.append(file)
        for line, words in box_lines(text):
            if len(rows.line) % _LINES_A_STEP == 0:
                progress(step, (len(used) - 1) / len(files))
            _add_row(rows, used, line, words)

    numbers = rows.as_arrays()
    if not (sane := np.abs(numbers.values) < limits.MAGNITUDE).all():
        row = int(np.searchsorted(numbers.starts, np.argmin(sane), side="right")) - 1
        raise InputError(f"{used[rows.file[row]].name}, line {rows.line[row]}: a number is not finite. Correct it.")

    def read_as(plain: PlainRows) -> BoxFile:
        shapes = row_shapes(numbers, plain, lambda: skeleton_in(pose_settings()))
        return replace(_box_file(path, used, strays, rows, plain), shapes=shapes)

    boxes = read_as(plain_rows(numbers, lambda: keypoint_numbers or keypoint_numbers_in(pose_settings())))
    if boxes.polygons and (count := keypoint_numbers_if_poses(numbers)):
        return replace(boxes, as_poses=read_as(plain_rows(numbers, lambda: count)))
    return boxes


def _box_file(path: Path, used: list[Path], strays: list[Path], rows: _Rows, plain: PlainRows) -> BoxFile:
    width = _common_width(rows, used, plain.widths)
    values = plain.values[:, : width or 4]

    def completed(file: BoxFile) -> BoxFile:
        return replace(
            file,
            polygons=plain.polygons,
            keypoint_numbers=plain.keypoint_numbers,
            files=tuple(used),
            inventory=(*stray_items(path, strays), *_row_items(file, plain)),
            notes=(*outlines_note(path, plain.polygons), *_track_notes(path, plain)),
        )

    if width != 4 and used and all(_VOC_RESULTS.fullmatch(file.stem) for file in used):
        return completed(_by_class(path, used, rows, values.reshape(-1, 5)))
    boxes = completed(_by_image(path, used, rows, values, plain))
    if width == 5 and not boxes.in_fractions and len(used) <= limits.MATRIX_CLASSES:
        # Files named after their classes look just like these; the truth's image names will tell.
        return replace(boxes, renamings=(completed(_by_class(path, used, rows, values)),))
    return boxes


def _common_width(rows: _Rows, files: list[Path], widths: Ints) -> int:
    """Returns 4, 5 if the boxes have scores, or 0 if there are none."""
    faulty = np.flatnonzero((widths > 5) | (widths != widths[:1]))
    if not faulty.size:
        return int(widths.max(initial=0))
    row = int(faulty[0])
    place = f"{files[rows.file[row]].name}, line {rows.line[row]}"
    if widths[row] > 5:
        raise InputError(
            f"{place}: a class with {rows.lengths[row]} numbers is not a box. {_SHAPE} "
            'For poses, put a data.yaml with "kpt_shape" beside the labels.'
        )
    raise InputError(
        f"{place}: this box has {counted(int(widths[row]), 'number')}, but the one on line "
        f"{rows.line[0]} of {files[rows.file[0]].name} has {widths[0]}. Give every box a score, or none."
    )


def _row_items(file: BoxFile, plain: PlainRows) -> Iterator[InputItem]:
    """The parts of a row have no names in the file, so they go by what they were taken for."""
    name = file.path.name
    for role in ("class", "box", *([] if file.score is None else ["score"])):
        yield InputItem("field", role, name, role)
    if file.difficult is not None and file.difficult.any():
        yield InputItem("field", "difficult", name, "difficult")
    if plain.keypoint_numbers:
        yield InputItem("field", "keypoints", name, warning=KEYPOINTS)
    if plain.has_track_ids:
        warning = "The whole numbers that end the rows are taken for track ids, and not for scores."
        yield InputItem("field", "track id", name, warning=warning if file.score is None else "")


def _track_notes(path: Path, plain: PlainRows) -> Iterator[Note]:
    if plain.may_have_track_ids:
        message = f"The whole numbers that end the rows of {path.name} are taken for scores in percent."
        yield Note("score-column", f"{message} If they are track ids, AP means nothing: save the confidences too.")


def _parse(words: list[str]) -> tuple[str, list[float], bool]:
    """The class, which may have spaces in it; the numbers that end the line; and whether it is marked difficult."""
    try:
        return words[0], list(map(float, words[1:])), False
    except ValueError:
        difficult = words[-1].lower() == "difficult"
        start = end = len(words) - difficult
        while start > 1 and is_number(words[start - 1]):
            start -= 1
        if any(map(is_number, words[:start])) and start > 1:
            return words[0], [], False
        return " ".join(words[:start]), list(map(float, words[start:end])), difficult


def _add_row(rows: _Rows, files: list[Path], line: int, words: list[str]) -> None:
    first, values, difficult = _parse(words)
    if len(values) < 4:
        raise InputError(f"{files[-1].name}, line {line}: {quoted(' '.join(words))} is not a box. {_SHAPE}")
    if difficult:
        rows.difficult.append(len(rows.line))
    rows.file.append(len(files) - 1)
    rows.line.append(line)
    rows.first_words.append(first)
    rows.lengths.append(len(values))
    rows.values.extend(values)


def _by_image(path: Path, files: list[Path], rows: _Rows, values: Floats, plain: PlainRows) -> BoxFile:
    is_surely_yolo = bool(plain.polygons or plain.keypoint_numbers or plain.has_track_ids) or not len(values)
    classes, label = index_classes(rows.first_words)
    numbered = all(entry.name is None for entry in classes)
    numbers, score, swapped = values, None, None
    if values.shape[1] == 5:
        by_end = {True: (values[:, :4], values[:, 4]), False: (values[:, 1:], values[:, 0])}
        if (is_last := is_surely_yolo or _score_is_last(values)) is None:
            is_last = numbered and are_fractions(values)
            swapped = by_end[not is_last]
        numbers, score = by_end[is_last]
    in_fractions = are_fractions(numbers)
    is_yolo = is_surely_yolo or (numbered and in_fractions)
    return BoxFile(
        path=path,
        format="YOLO text" if is_yolo else "plain text",
        images=[ImageEntry(name=name_within(path, file)) for file in files],
        classes=classes,
        image=np.array(rows.file, dtype=np.int32),
        label=label,
        numbers=numbers,
        layout=BoxFormat.CXCYWH if is_yolo else None,
        layout_is_certain=is_surely_yolo,
        in_fractions=in_fractions,
        score=score,
        swapped=swapped,
        difficult=np.isin(np.arange(len(numbers)), rows.difficult),
        is_predictions=True if score is not None or plain.has_track_ids else None,
        lists_empty_images=False,
    )


def _score_is_last(values: Floats) -> bool | None:
    """The middle three numbers belong to the box, so an end in another unit is the score. None if neither is."""
    ends = np.abs(values[:, [0, 4]])
    in_fractions = are_fractions(values[:, 1:4])
    first, last = np.median(ends, axis=0) > LARGEST_FRACTION if in_fractions else ends.max(axis=0) <= 1
    return None if first == last else bool(last)


def _by_class(path: Path, files: list[Path], rows: _Rows, values: Floats) -> BoxFile:
    names, image = index_texts(rows.first_words)
    classes, label_of = index_classes([m[1] if (m := _VOC_RESULTS.fullmatch(f.stem)) else f.stem for f in files])
    return BoxFile(
        path=path,
        format="VOC results",
        images=[ImageEntry(name=name) for name in names],
        classes=classes,
        image=image,
        label=label_of[np.array(rows.file, dtype=np.int32)],
        numbers=values[:, 1:],
        layout=BoxFormat.XYXY,
        layout_is_certain=False,
        in_fractions=are_fractions(values[:, 1:]),
        score=values[:, 0],
        is_predictions=True,
        lists_empty_images=False,
    )
