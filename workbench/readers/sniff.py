"""What each path may be, going by its content, and the cells of those that are tables."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.options import ImportOptions, Task
from workbench.core.runs import Run
from workbench.readers.advice import IF_UTF_16
from workbench.readers.detection.class_names import YAML_SUFFIXES
from workbench.readers.detection.documents import head_of, read_xml, read_yaml
from workbench.readers.detection.formats.text_rows import begins_with_fractions
from workbench.readers.detection.sources import (
    BOX_FORMATS,
    FileFormat,
    FolderFormat,
    Source,
    file_source,
    is_lone_text,
    is_table_too,
    label_source,
)
from workbench.readers.files import folder_contents, plain_path, unpacked_name
from workbench.readers.metadata.reading import metadata_table
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.formats.known import ARFF, BINARY_TABLES, DELIMITED, IN_MEMORY, JSON, TREC, TableFormat
from workbench.readers.tables.formats.parts import parts_in, read_parts
from workbench.utils.progress import Progress

FORMATS: tuple[TableFormat | FileFormat | FolderFormat, ...] = (*BINARY_TABLES, *BOX_FORMATS, TREC, JSON, DELIMITED)
SUFFIXES = tuple(dict.fromkeys(suffix for each in FORMATS for suffix in each.suffixes))


def read_table(path: Path, options: ImportOptions, progress: Progress) -> Table:
    """Returns the cells of a file or a folder of parts, whose columns have no roles yet.

    Raises `InputError` if it is damaged, has no rows, or is in a format of boxes.
    """
    progress(f"Reading {path.name}", 0)
    options = options.for_file(path)
    if isinstance(format := recognise(path, options), Source):
        if not is_lone_text(format):
            raise InputError(f"{path.name} holds boxes, and the other files are tables. Open one kind at a time.")
        format = DELIMITED
    return format.read(path, options, progress)


def is_plain_table(path: Path, options: ImportOptions) -> bool:
    """Returns whether the file is in a format of tables, and in none of boxes."""
    return isinstance(recognise(path, options), TableFormat)


def read_metadata(options: ImportOptions, runs: Sequence[Run], progress: Progress) -> Table | None:
    """Returns the table of metadata that the options name for these runs, or None if they name none."""
    if (path := options.metadata) is None:
        return None
    if is_plain_folder(path):
        raise InputError(f"The metadata {plain_path(path).name} is a folder. Give one table.")

    def read(own: ImportOptions) -> Table:
        progress(f"Reading {path.name}", 0)
        if isinstance(format := recognise(path, own), Source):
            raise InputError(f"The metadata {path.name} holds boxes. Give a table with a row for each image or id.")
        return format.read(path, own, progress)

    return metadata_table(path, options, runs, read)


def _read_folder(folder: Path, options: ImportOptions, progress: Progress) -> Table:
    return read_parts(folder, lambda part: read_table(part, options, progress))


_PARTS = TableFormat("Folder of parts", (), lambda path, options: path.is_dir() and bool(parts_in(path)), _read_folder)


def is_plain_folder(path: Path) -> bool:
    return path.is_dir() and not parts_in(path)


def tables_in(folder: Path, options: ImportOptions) -> list[Path]:
    """Returns the files of a folder that holds tables and nothing else, such as a file for each model."""
    files, subfolders = folder_contents(folder)
    stated = [plain_path(path) for path in (options.truth, options.metadata) if path]
    files = [file for file in files if not stated or plain_path(file) not in stated]
    # Text and JSON files in a folder are labels, one file for each image.
    suffixes = {suffix for each in (*BINARY_TABLES, DELIMITED, JSON) for suffix in each.suffixes} - {".txt", ".json"}
    if subfolders or len(files) > limits.RUNS or any(unpacked_name(f).suffix.lower() not in suffixes for f in files):
        return []
    return files if all(isinstance(recognise(file, options), TableFormat) for file in files) else []


def as_labels(path: Path, options: ImportOptions) -> Source | None:
    return None if _is_matrix(path, options) else label_source(path, options)


def _is_matrix(path: Path, options: ImportOptions) -> bool:
    """Returns whether it holds scores, or only marks of 0 and 1, as no file of boxes does."""
    head = head_of(path, options.encoding)
    return begins_with_fractions(head) or bool(re.fullmatch(r"[01](?:[\s,]+[01])+[\s,]*", head))


def recognise(path: Path, options: ImportOptions) -> Source | TableFormat:
    """Returns a file's format, which its content decides. The first of these that fits wins:

    1. A folder of parts, a binary table, or TREC text, all of which have a mark of their own.
    2. A format of boxes, unless the file is a table too and the user has named its columns or another task.
    3. JSON records.
    4. Delimited text.

    A table of any of these formats may yet turn out to hold boxes, once its columns and the other files are known.
    """
    options = options.for_file(path)
    if binary := next(
        (each for each in (IN_MEMORY, _PARTS, *BINARY_TABLES, TREC, ARFF) if each.recognises(path, options)), None
    ):
        return binary
    wants_table = bool(options.columns) or options.task not in (None, Task.DETECTION)
    if (source := file_source(path, options)) and not (wants_table and is_table_too(source)):
        return DELIMITED if is_lone_text(source) and not options.fields and _is_matrix(path, options) else source
    head, suffix = head_of(path, options.encoding), path.suffix.lower()
    if head and (head.startswith("<?xml") or suffix in (".xml", *YAML_SUFFIXES)):
        _refuse(path, head, options)
    return JSON if JSON.recognises(path, options) else DELIMITED


def _refuse(path: Path, head: str, options: ImportOptions) -> NoReturn:
    """A document of no known format. Its damage, if it has any, is the better message."""
    if "\0" in head:
        raise InputError(f"{path.name} is not plain text.", IF_UTF_16)
    if path.suffix.lower() in YAML_SUFFIXES:
        read_yaml(path, options.encoding)
        finding = 'YAML, but not a YOLO data set, which has "names" and "val"'
    else:
        root = read_xml(path, options.encoding)
        finding = f"XML, but its root <{root.tag}> is neither VOC's <annotation> nor CVAT's <annotations>"
    raise InputError(f"{path.name} is {finding}. Check that it is the right file.")
