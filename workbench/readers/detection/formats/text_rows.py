"""Lines of text that hold boxes, as fields whose meaning is not yet known."""

import math
import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.readers.advice import IF_UTF_16
from workbench.readers.detection.box_file import index_texts
from workbench.readers.detection.class_names import is_names_list
from workbench.readers.detection.documents import head_of
from workbench.readers.detection.formats.dota import begins_as_dota
from workbench.readers.detection.formats.text_lines import is_number, word_lines
from workbench.readers.detection.formats.yolo_rows import Rows
from workbench.readers.files import read_text, with_progress
from workbench.readers.photos import PHOTO_SUFFIXES
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.caching import cached_property
from workbench.utils.progress import Progress

_COMPANIONS = re.compile(
    r"(readme|licen[cs]e)([.-]\D*)?|_?(predefined_)?classes|label_?map|requirements", re.IGNORECASE
)
_LISTS = ("labels", "names", "train", "val", "valid", "test", "trainval")
_MOST_OF_A_LOGIT = 15  # a table of a classifier's scores may begin with an image too
_LINES_A_STEP = 50_000


def is_companion(file: Path, encoding: str) -> bool:
    """Whether it is a read-me, a licence or a list of classes. Such a name only excuses a file that has no boxes."""
    if not is_names_list(file) and not (_COMPANIONS.fullmatch(file.stem) and file.suffix.lower() == ".txt"):
        return False
    try:
        return not is_box_text(head_of(file, encoding))
    except InputError:
        return True


def is_box_text(head: str) -> bool:
    """Returns whether the first line has four numbers in a row, as a box has."""
    kinds = _kinds_of(_first_cells(head))
    return begins_as_dota(head) or "nnnn" in kinds[1:] or (kinds.startswith("nnnnw") and _is_in_pixels(head))


def begins_with_an_image(head: str) -> bool:
    return any(_is_image(cell) for cell in _first_cells(head)[:1])


def holds_many_images(head: str) -> bool:
    """Returns whether the first line has an image's name or a frame's number, and a box in pixels.

    The files that VOC has for each class do not count, since only together are they one model's.
    """
    cells = _first_cells(head)
    kinds = _kinds_of(cells)
    is_frame = kinds in ("n" * 9, "n" * 10) and all(cell.lstrip("-").isdigit() for cell in cells[:2])
    is_by_class = kinds == "wnnnnn" and 0 < float(cells[1]) < 1
    return (begins_with_an_image(head) or is_frame) and "nnnn" in kinds and _is_in_pixels(head) and not is_by_class


def _is_in_pixels(head: str) -> bool:
    return sum(is_number(cell) and float(cell) > _MOST_OF_A_LOGIT for cell in _first_cells(head)) > 1


def _first_cells(head: str) -> list[str]:
    lines = (words for _, words in word_lines(head))
    # A row may name only its image.
    return _cells(next((words for words in lines if len(words) > 1 or not _is_image(words[0])), []), head)


def _is_image(word: str) -> bool:
    return word.lower().endswith(PHOTO_SUFFIXES)


def _kinds_of(cells: Sequence[str]) -> str:
    """Returns "n" for each field that is a number, and "w" for each other."""
    return "".join("n" if is_number(cell) else "w" for cell in cells)


def begins_with_fractions(head: str) -> bool:
    """As a matrix of class scores does. A box begins with its class or its image."""
    lines = [words for _, words in word_lines(head)]
    has_fraction = any(is_number(words[0]) and 0 < abs(float(words[0])) < 1 for words in lines)
    return has_fraction and all(is_number(words[0]) for words in lines[:-1])


def may_be_box_text(head: str) -> bool:
    """Among labels, a file with a line of mostly numbers is one of them, though it may be damaged."""
    has_numbers = any(2 * sum(map(is_number, words[1:])) >= min(len(words), 8) for _, words in word_lines(head))
    return has_numbers or begins_as_dota(head)


def box_lines(text: str) -> Iterator[tuple[int, list[str]]]:
    """Yields the number, from 1, and the words of each line of a file of labels that stands for a box."""
    for place, (line, words) in enumerate(word_lines(text)):
        is_header = place == 0 and not any(map(is_number, words)) and not _is_image(words[0])
        if not is_header:
            yield line, words


@dataclass(frozen=True, eq=False)
class TextRows:
    """The first field of each row is kept as text, since it mostly is a name. The others are kept as numbers."""

    path: Path
    files: Sequence[Path]
    strays: Sequence[Path]  # which lie among them, and hold no boxes
    line: Ints
    first_fields: Sequence[str]
    numbers: Rows  # NaN stands for a word
    words: dict[int, str]  # by their place among the numbers' values
    difficult: Bools

    def __len__(self) -> int:
        return len(self.line)

    @property
    def widths(self) -> Ints:
        return self.numbers.lengths + 1

    @cached_property
    def width(self) -> int:
        """How many fields most of the boxes have. Of equally common numbers, it is the first."""
        widths = self.widths[self.widths > 1]
        return int(widths[np.argmax(np.bincount(widths)[widths])]) if len(widths) else 0

    def values(self, field: int, rows: Ints) -> Floats:
        """Returns that field of those rows, with NaN for a word."""
        if field:
            return self.numbers.values[self.numbers.starts[rows] + field - 1]
        texts, index = self._first_texts
        return np.array([float(text) if is_number(text) else math.nan for text in texts])[index[rows]]

    def texts(self, field: int, rows: Ints) -> list[str]:
        if not field:
            return [self.first_fields[row] for row in rows.tolist()]
        places = (self.numbers.starts[rows] + field - 1).tolist()
        return [self.words.get(place) or f"{self.numbers.values[place]:.15g}" for place in places]

    def cells(self, row: int) -> list[str]:
        return [self.texts(field, np.array([row]))[0] for field in range(self.widths[row])]

    def place(self, row: int) -> str:
        return f"{self.files[self.numbers.file[row]].name}, line {self.line[row]}"

    @cached_property
    def _first_texts(self) -> tuple[list[str], Ints]:
        return index_texts(self.first_fields)


def read_rows(path: Path, files: Sequence[Path], encoding: str, progress: Progress, width: int = 0) -> TextRows:
    """Returns the rows of the files. Raises `InputError` for one that is no text, or for an infinite number.

    Where the `width` is stated, a line of that many words has a field for each.
    """
    used: list[Path] = []
    strays: list[Path] = []
    file_of, lines, lengths, difficult = (array("q") for _ in range(4))
    first_fields, values, words = list[str](), array("d"), dict[int, str]()
    step = f"Reading {path.name}"
    for file in with_progress(files, step, progress):
        text = read_text(file, encoding)
        if "\0" in text:
            raise InputError(f"{file.name} is not plain text.", IF_UTF_16)
        if next(word_lines(text), None) and not may_be_box_text(text):
            strays += [] if file.stem.lower() in _LISTS else [file]
            continue
        used.append(file)
        written = text.split("\n")
        for line, cells in box_lines(text):
            if len(lines) % _LINES_A_STEP == 0:
                progress(step, (len(used) - 1) / len(files))
            try:
                numbers = list(map(float, cells[1:]))
            except ValueError:
                if cells[-1].lower() == "difficult":
                    difficult.append(len(lines))
                    cells.pop()
                cells[:] = cells if len(cells) == width else _cells(cells, written[line - 1])
                numbers = [float(cell) if is_number(cell) else math.nan for cell in cells[1:]]
                words |= {len(values) + at: cell for at, cell in enumerate(cells[1:]) if not is_number(cell)}
            file_of.append(len(used) - 1)
            lines.append(line)
            first_fields.append(cells[0])
            lengths.append(len(numbers))
            values.extend(numbers)

    counts = np.array(lengths, dtype=int)
    table = Rows(np.array(values), np.cumsum(counts) - counts, counts, np.array(file_of, dtype=int))
    is_difficult = np.isin(np.arange(len(lines)), difficult)
    rows = TextRows(path, used, strays, np.array(lines, dtype=int), first_fields, table, words, is_difficult)
    _check_numbers(rows)
    return _with_images_apart(rows)


def _with_images_apart(rows: TextRows) -> TextRows:
    """In a lone file, "frame7 car" is an image and a class if every row begins with two words or more."""
    names = rows.first_fields
    if len(rows.files) != 1 or rows.words or not all(" " in name and "." not in name[-5:] for name in names):
        return rows
    if len({name.partition(" ")[0] for name in names}) < 2:
        return rows  # such as "traffic light" and "traffic sign"
    old = rows.numbers
    starts = old.starts + np.arange(len(rows))
    numbers = Rows(np.insert(old.values, old.starts, math.nan), starts, old.lengths + 1, old.file)
    words = {start: name.partition(" ")[2] for start, name in zip(starts.tolist(), names, strict=True)}
    return replace(rows, first_fields=[name.partition(" ")[0] for name in names], numbers=numbers, words=words)


def _cells(words: Sequence[str], written: str) -> list[str]:
    """Returns the fields of a line. Words with only spaces between them are one name, such as "traffic light"."""
    spaced = {pair for part in re.split('[,;|"\t]', written) for pair in pairwise(part.split())}
    cells = list(words[:1])
    for before, word in pairwise(words):
        if (before, word) in spaced and not (is_number(before) or _is_image(before) or is_number(word)):
            cells[-1] += f" {word}"
        else:
            cells.append(word)
    return cells


def _check_numbers(rows: TextRows) -> None:
    is_sane = np.abs(rows.numbers.values) < limits.MAGNITUDE
    is_sane[list(rows.words)] = True
    if not is_sane.all():
        row = int(np.searchsorted(rows.numbers.starts, np.argmin(is_sane), side="right")) - 1
        raise InputError(f"{rows.place(row)}: a number is not finite. Correct it.")
