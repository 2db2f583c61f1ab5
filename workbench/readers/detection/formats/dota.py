"""DOTA's rotated boxes: labels with a file for each image, and results with a file for each class."""

import re
from array import array
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from workbench.core.box_fields import BoxFormat
from workbench.core.errors import InputError
from workbench.core.geometry import Shape, boxes_around
from workbench.core.inventory import InputItem
from workbench.core.options import ImportOptions
from workbench.readers.advice import IF_UTF_16
from workbench.readers.detection.box_file import BoxFile, ImageEntry, are_fractions, index_classes, index_texts
from workbench.readers.detection.documents import head_of
from workbench.readers.detection.formats.drawings import number, stray_items
from workbench.readers.detection.formats.text_lines import is_number, word_lines
from workbench.readers.detection.image_names import name_within
from workbench.readers.detection.written_shapes import WrittenShapes, outlines_note
from workbench.readers.files import read_text, with_progress
from workbench.utils.progress import Progress
from workbench.utils.text import quoted

_RESULTS = re.compile(r"task1_(.+)", re.IGNORECASE)
_HEADER = re.compile(r"""[\s"']*(imagesource|gsd|acquisition dates?)\s*:""", re.IGNORECASE)
_FILES_SNIFFED = 30
_LABEL = "A DOTA label is four corners as eight numbers, a class, and perhaps 0 or 1 for difficult."
_RESULT = "A DOTA result is an image, a score, and four corners as eight numbers."


def begins_as_dota(head: str) -> bool:
    """Returns whether the text begins with DOTA's header, or with eight numbers and a name."""
    words = next((words for _, words in word_lines(head)), [])
    is_label = len(words) > 8 and all(map(is_number, words[:8])) and not is_number(words[8])
    return is_label or bool(_HEADER.match(head))


def is_dota(files: Sequence[Path], encoding: str) -> bool:
    if any(_RESULTS.fullmatch(file.stem) for file in files):
        return True
    heads = filter(None, (head_of(file, encoding) for file in files))
    # Other labels need not be opened twice, so the first file with a line of numbers decides.
    telling = (head for head in islice(heads, _FILES_SNIFFED) if _HEADER.match(head) or _has_numbers(head))
    return begins_as_dota(next(telling, ""))


def _has_numbers(head: str) -> bool:
    return sum(map(is_number, next((words for _, words in word_lines(head)), []))) >= 4


def read_dota(path: Path, files: Sequence[Path], options: ImportOptions, progress: Progress) -> BoxFile:
    classes = {file: found[1] for file in files if (found := _RESULTS.fullmatch(file.stem))}
    rows, used = _Rows(), list[Path]()
    for file in with_progress(list(classes) or files, f"Reading {path.name}", progress):
        text = read_text(file, options.encoding)
        if "\0" in text:
            raise InputError(f"{file.name} is not plain text.", IF_UTF_16)
        lines = [(line, words) for line, words in word_lines(text) if not _HEADER.match(" ".join(words[:2]))]
        if lines and not classes and not any(sum(map(is_number, words)) >= 4 for _, words in lines):
            continue
        used.append(file)
        for line, words in lines:
            place = f"{file.name}, line {line}"
            if classes:
                rows.add_result(words, classes[file], place)
            else:
                rows.add_label(words, name_within(path, file), place)
    strays = sorted(set(files).difference(used))
    return _box_file(path, rows, used, strays, list(classes.values()))


class _Rows:
    def __init__(self) -> None:
        self.images: list[str] = []
        self.labels: list[str] = []
        self.corners = array("d")
        self.last: list[float] = []  # a result's score, or what ends a label: its difficult flag, or else a score

    def add_result(self, words: list[str], label: str, place: str) -> None:
        if len(words) < 10:
            raise InputError(f"{place}: {quoted(' '.join(words))} is not a rotated box. {_RESULT}")
        self._add(" ".join(words[:-9]), label, words[-8:], words[-9], place)

    def add_label(self, words: list[str], image: str, place: str) -> None:
        if len(words) < 9 or is_number(words[8]):
            raise InputError(f"{place}: {quoted(' '.join(words))} is not a rotated box. {_LABEL}")
        name, last = (words[8:-1], words[-1]) if is_number(words[-1]) else (words[8:], "0")
        self._add(image, " ".join(name), words[:8], last, place)

    def _add(self, image: str, label: str, corners: list[str], last: str, place: str) -> None:
        self.corners.extend([number(word, place, "a corner") for word in corners])
        self.last.append(number(last, place, "the score"))
        self.images.append(image)
        self.labels.append(label)


def _box_file(path: Path, rows: _Rows, used: list[Path], strays: list[Path], result_classes: list[str]) -> BoxFile:
    corners, last = np.array(rows.corners).reshape(-1, 4, 2), np.array(rows.last)
    # DOTA's tools mark an object that a tile cuts with 2.
    is_scored = bool(result_classes) or not np.isin(last, (0, 1, 2)).all()
    declared = [] if result_classes else [name_within(path, file) for file in used]
    names, image = index_texts([*declared, *rows.images])
    classes, label = index_classes(rows.labels, result_classes)
    roles = ("class", Shape.ROTATED.noun, "score" if is_scored else "difficult")
    return BoxFile(
        path=path,
        format="DOTA results" if result_classes else "DOTA",
        images=[ImageEntry(name=name) for name in names],
        classes=classes,
        image=image[len(declared) :],
        label=label,
        numbers=boxes_around(corners),
        layout=BoxFormat.XYWH,
        in_fractions=are_fractions(corners.reshape(-1, 8)),
        score=last if is_scored else None,
        difficult=None if is_scored else last > 0,
        is_predictions=is_scored,
        lists_empty_images=not result_classes,
        shapes=WrittenShapes(corners=corners.copy, gives_boxes=False),
        files=tuple(used),
        inventory=(*stray_items(path, strays), *(InputItem("field", role, path.name, role) for role in roles)),
        notes=outlines_note(path, len(corners)),
    )
