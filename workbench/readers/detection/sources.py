"""The table of box formats, and finding what a file or a folder holds of them."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.options import ImportOptions
from workbench.readers.detection.box_columns import is_box_records, is_box_table
from workbench.readers.detection.box_file import BoxFile
from workbench.readers.detection.box_table import (
    boxes_of_table,
    read_box_records,
    read_box_table,
)
from workbench.readers.detection.class_names import YAML_SUFFIXES
from workbench.readers.detection.coco import is_coco, read_coco
from workbench.readers.detection.cvat import is_cvat, read_cvat
from workbench.readers.detection.documents import head_of
from workbench.readers.detection.label_studio import is_label_studio, read_label_studio
from workbench.readers.detection.labelme import is_labelme, read_labelme
from workbench.readers.detection.text import is_box_text, is_companion, may_be_box_text, read_box_text
from workbench.readers.detection.voc import is_voc, read_voc
from workbench.readers.detection.yolo import SPLITS, is_data_yaml, names_a_split, read_data_yaml
from workbench.readers.files import files_below, folder_contents, plain_path
from workbench.readers.tables.cells.table import Table
from workbench.utils.progress import Progress

_FILES_SNIFFED = 30
_FOLDERS_SNIFFED = 10
_LEVELS_SEARCHED = 3
# Where data sets keep their boxes, the likeliest first.
_SUBFOLDERS = re.compile(rf"(annotations?|labels|labeltxt)|(obj_\w+_data)|({')[0-9]*|('.join(SPLITS)})[0-9]*")


@dataclass(frozen=True)
class FileFormat:
    """A format of boxes in which one file covers all the images."""

    name: str
    suffixes: tuple[str, ...]
    recognises: Callable[[str], bool]  # by the file's start
    read: Callable[[Path, ImportOptions, Progress], BoxFile]


@dataclass(frozen=True)
class FolderFormat:
    """Each image, or each class, has a file."""

    name: str
    suffixes: tuple[str, ...]
    recognises: Callable[[str], bool]
    read: Callable[[Path, Sequence[Path], ImportOptions, Progress], BoxFile]


_DATA_YAML = FileFormat("YOLO data set", YAML_SUFFIXES, is_data_yaml, read_data_yaml)
_TEXT = FolderFormat("Boxes in text", (".txt",), is_box_text, read_box_text)
_CSV = FileFormat("Boxes in CSV", (".csv", ".tsv"), is_box_table, read_box_table)
_RECORDS = FileFormat("Boxes in JSON records", (".json", ".jsonl"), is_box_records, read_box_records)
# The first that recognises a file reads it.
BOX_FORMATS: tuple[FileFormat | FolderFormat, ...] = (
    FolderFormat("VOC XML", (".xml",), is_voc, read_voc),
    FileFormat("CVAT XML", (".xml",), is_cvat, read_cvat),
    FolderFormat("LabelMe", (".json",), is_labelme, read_labelme),
    FileFormat("Label Studio", (".json",), is_label_studio, read_label_studio),
    FileFormat("COCO JSON", (".json",), is_coco, read_coco),
    _RECORDS,
    _DATA_YAML,
    _CSV,
    _TEXT,
)
BOX_SUFFIXES = tuple(dict.fromkeys(suffix for format in BOX_FORMATS for suffix in format.suffixes))


@dataclass(frozen=True)
class Source:
    """Boxes that have been recognised, but not yet read."""

    path: Path
    format: FileFormat | FolderFormat
    files: tuple[Path, ...]
    paths: tuple[Path, ...]  # what opens it again
    run: str = ""  # the name of its folder, if that is one of several runs' folders

    def read(self, options: ImportOptions, progress: Progress) -> BoxFile:
        progress(f"Reading {self.path.name}", 0)
        options = options.for_file(self.path)
        if isinstance(self.format, FileFormat):
            return self.format.read(self.path, options, progress)
        file = self.format.read(self.path, self.files, options, progress)
        files = file.files or self.files
        return replace(file, files=files, renamings=tuple(replace(each, files=files) for each in file.renamings))


def file_source(path: Path, options: ImportOptions) -> Source | None:
    """Returns the file with the first format of boxes that its start fits, or None if it fits none.

    Raises `InputError` if the file cannot be read.
    """
    head = head_of(path, options.for_file(path).encoding)
    for format in BOX_FORMATS:
        # Rows of numbers are too common to be taken for boxes under any suffix.
        if (format is not _TEXT or path.suffix.lower() in format.suffixes) and format.recognises(head):
            return Source(path, format, (path,), (path,))
    return None


def label_source(path: Path, options: ImportOptions) -> Source | None:
    """The file as one of text labels, on weaker evidence than a file needs on its own."""
    is_labels = path.suffix.lower() in _TEXT.suffixes and _are_labels([path], options)
    return Source(path, _TEXT, (path,), (path,)) if is_labels else None


def table_source(table: Table) -> Source:
    """Returns the source for a table of any format that has been read already, and has columns that give boxes."""
    kind = "CSV" if table.path.suffix.lower() in _CSV.suffixes else "table"
    format = replace(_CSV, read=lambda path, options, progress: boxes_of_table(table, kind, options))
    return Source(table.path, format, (table.path,), (table.path,))


def is_data_set(source: Source) -> bool:
    return source.format is _DATA_YAML


def holds_only_names(source: Source, options: ImportOptions) -> bool:
    return is_data_set(source) and not names_a_split(head_of(source.path, options.for_file(source.path).encoding))


def is_table_too(source: Source) -> bool:
    return source.format in (_CSV, _RECORDS) or is_lone_text(source)


def is_lone_text(source: Source) -> bool:
    """Five numbers a line may as well be a table's row."""
    return source.format is _TEXT and source.files == (source.path,)


def grouped(sources: Sequence[Source]) -> list[Source]:
    """Files of one folder that were chosen together, an image each, are one source."""
    groups: dict[object, list[Source]] = {}
    for source in sources:
        is_part = isinstance(source.format, FolderFormat)
        groups.setdefault((source.format, plain_path(source.path).parent) if is_part else source, []).append(source)
    merged = []
    for first, *rest in groups.values():
        files = tuple(sorted(plain_path(source.path) for source in (first, *rest)))
        merged.append(Source(files[0].parent, first.format, files, files) if rest else first)
    return merged


def folder_sources(folder: Path, options: ImportOptions, levels: int = _LEVELS_SEARCHED) -> list[Source]:
    """Returns the boxes that a folder stands for. The first of these that it has holds:

    1. Its own files, an image each.
    2. Its own files of many images, with those of its runs, or else of its likeliest subfolder.
    3. The files of all its subfolders, an image each.
    """
    folder = folder if folder.name not in ("", "..") else plain_path(folder)
    options = options.for_file(folder)
    files, subfolders = folder_contents(folder)
    telling = sorted(
        ((match.lastindex, each) for each in subfolders if (match := _SUBFOLDERS.fullmatch(each.name.lower()))),
    )
    if not telling and "labels" in (folder.name.lower(), folder.parent.name.lower()):
        files = files_below(folder)
    of_images, whole = _recognise(folder, files, options)
    if of_images:
        return [of_images]
    if not levels or any(map(is_data_set, whole)):
        return whole
    if runs := [source for run in _run_folders(subfolders) for source in _run_sources(run, options, levels - 1)]:
        return whole + runs
    below = (folder_sources(subfolder, options, levels - 1) for _, subfolder in telling)
    whole += next(filter(None, below), [])
    if not whole and any(_has_file_an_image(each, options, levels - 1) for each in subfolders[:_FOLDERS_SNIFFED]):
        return list(filter(None, _recognise(folder, files_below(folder), options)[:1]))
    return whole


def _has_file_an_image(folder: Path, options: ImportOptions, levels: int) -> bool:
    try:
        return any(isinstance(source.format, FolderFormat) for source in folder_sources(folder, options, levels))
    except InputError:
        return False


def is_validation_folder(folder: Path) -> bool:
    return folder.name.lower().startswith("val")


def holds_runs(folder: Path) -> bool:
    """Whether it is one of Ultralytics' output folders, or has some. Their image files are only plots."""
    return _is_run_folder(folder) or bool(_run_folders(folder_contents(folder)[1]))


def _is_run_folder(folder: Path) -> bool:
    """A data set's split has "labels" too, but it has "images" beside them."""
    has_labels = os.path.isdir(folder / "labels") and not os.path.isdir(folder / "images")  # noqa: PTH112
    return has_labels or any(folder.glob("*predictions.json"))


def _run_folders(subfolders: Sequence[Path]) -> list[Path]:
    """Returns the folders that validation wrote, or failing those, the ones that prediction or tracking wrote."""
    if any(each.name.lower() in ("images", "labels", "annotations") for each in subfolders):
        return []
    validations = [each for each in subfolders if is_validation_folder(each) and _is_run_folder(each)]
    others = (each for each in subfolders if each.name.lower().startswith(("predict", "track", "exp")))
    return validations or list(filter(_is_run_folder, others))


def _run_sources(folder: Path, options: ImportOptions, levels: int) -> list[Source]:
    """A run may have saved its boxes twice, and only its JSON is sure to have the scores."""
    return [replace(source, run=folder.name) for source in folder_sources(folder, options, levels)[:1]]


def _recognise(folder: Path, files: list[Path], options: ImportOptions) -> tuple[Source | None, list[Source]]:
    """The commonest kind of file an image, and the files that hold many images."""
    kinds: list[Source] = []
    whole: list[Source] = []
    faults: list[InputError] = []
    by_suffix: dict[str, list[Path]] = {suffix: [] for suffix in BOX_SUFFIXES}
    for file in files:
        if (suffix := file.suffix.lower()) in by_suffix and not is_companion(file, options.encoding):
            by_suffix[suffix].append(file)
    for suffix, alike in by_suffix.items():
        try:
            if suffix in _TEXT.suffixes:
                kinds += [Source(folder, _TEXT, tuple(alike), (folder,))] if _are_labels(alike, options) else []
                continue
            found = list(filter(None, (file_source(file, options) for file in alike[:_FILES_SNIFFED])))
        except InputError as fault:
            faults.append(fault)
            continue
        whole += [
            source
            for source in found
            if isinstance(source.format, FileFormat) and not holds_only_names(source, options)
        ]
        if part := next((source for source in found if isinstance(source.format, FolderFormat)), None):
            kinds.append(Source(folder, part.format, tuple(alike), (folder,)))
    # A file that cannot be read matters only if it may have been what the folder is for.
    if faults and not kinds and not whole:
        raise faults[0]
    commonest = max(kinds, key=lambda source: len(source.files), default=None)
    return (None, whole) if commonest and len(commonest.files) == 1 and whole else (commonest, whole)


def _are_labels(files: list[Path], options: ImportOptions) -> bool:
    """Empty files are labels of images without objects."""
    filled = 0
    for file in files:
        if head := head_of(file, options.encoding):
            if "\0" in head or may_be_box_text(head):
                return True
            if (filled := filled + 1) == _FILES_SNIFFED:
                return False
    return 2 * filled < len(files)
