"""The table of box formats, and which of them a file has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from workbench.core.image_reading import ALL_IMAGES
from workbench.core.options import ImportOptions, Split, Task
from workbench.readers.detection.box_file import BoxFile
from workbench.readers.detection.class_names import YAML_SUFFIXES
from workbench.readers.detection.documents import head_of
from workbench.readers.detection.formats.box_columns import is_box_records, is_box_table
from workbench.readers.detection.formats.box_table import (
    boxes_of_table,
    read_box_records,
    read_box_table,
)
from workbench.readers.detection.formats.coco import is_coco, read_coco
from workbench.readers.detection.formats.cvat import is_cvat, read_cvat
from workbench.readers.detection.formats.label_studio import is_label_studio, read_label_studio
from workbench.readers.detection.formats.labelme import is_labelme, read_labelme
from workbench.readers.detection.formats.text_rows import (
    begins_with_an_image,
    holds_many_images,
    is_box_text,
    may_be_box_text,
)
from workbench.readers.detection.formats.voc import is_voc, read_voc
from workbench.readers.detection.formats.yolo import is_data_yaml, names_a_split, read_data_yaml, splits_in
from workbench.readers.files import plain_path
from workbench.readers.path_words import leaning, leaning_of, split_in
from workbench.readers.split_lists import listed_splits
from workbench.readers.tables.cells.table import Table
from workbench.utils.progress import Progress

FILES_SNIFFED = 30
_MOST_APART = 20


@dataclass(frozen=True)
class FileFormat:
    """A format of boxes in which one file covers all the images."""

    name: str
    suffixes: tuple[str, ...]
    recognises: Callable[[str], bool]  # by the file's start
    # Returns all the boxes, followed by those of each model that the file holds beside a truth or other models.
    read: Callable[[Path, ImportOptions, Progress], Sequence[BoxFile]]


@dataclass(frozen=True)
class FolderFormat:
    """Each image, or each class, has a file."""

    name: str
    suffixes: tuple[str, ...]
    recognises: Callable[[str], bool]
    read: Callable[[Path, Sequence[Path], ImportOptions, Progress], BoxFile] | None  # None for lines of fields


def _alone(read: Callable[[Path, ImportOptions, Progress], BoxFile]) -> Callable[..., list[BoxFile]]:
    return lambda path, options, progress: [read(path, options, progress)]


_DATA_YAML = FileFormat("YOLO data set", YAML_SUFFIXES, is_data_yaml, partial(read_data_yaml, "val"))
TEXT = FolderFormat("Boxes in text", (".txt",), is_box_text, None)
_CSV = FileFormat("Boxes in CSV", (".csv", ".tsv"), is_box_table, read_box_table)
_RECORDS = FileFormat("Boxes in JSON records", (".json", ".jsonl"), is_box_records, read_box_records)
# The first that recognises a file reads it.
BOX_FORMATS: tuple[FileFormat | FolderFormat, ...] = (
    FolderFormat("VOC XML", (".xml",), is_voc, read_voc),
    FileFormat("CVAT XML", (".xml",), is_cvat, _alone(read_cvat)),
    FolderFormat("LabelMe", (".json",), is_labelme, read_labelme),
    FileFormat("Label Studio", (".json",), is_label_studio, read_label_studio),
    FileFormat("COCO JSON", (".json",), is_coco, _alone(read_coco)),
    _RECORDS,
    _DATA_YAML,
    _CSV,
    TEXT,
)
BOX_SUFFIXES = tuple(dict.fromkeys(suffix for format in BOX_FORMATS for suffix in format.suffixes))


@dataclass(frozen=True)
class Source:
    """Boxes that have been recognised, but not yet read."""

    path: Path
    format: FileFormat | FolderFormat
    files: tuple[Path, ...]
    paths: tuple[Path, ...]  # what opens it again
    root: Path | None = None  # the folder in which it was found, unless it was given itself
    split_key: str = ""  # in a data.yaml, or among the lists of a folder of labels

    @property
    def split(self) -> Split | None:
        return Split.named(self.split_key) if self.split_key else split_in(self.path, self.root)

    @property
    def leaning(self) -> int:
        """Above 0 if its names are those of predictions, and below 0 if they are those of a truth."""
        return leaning_of(self.path, self.root)


def file_source(path: Path, options: ImportOptions) -> Source | None:
    """Returns the file with the first format of boxes that its start fits, or None if it fits none.

    Raises `InputError` if the file cannot be read.
    """
    options = options.for_file(path)
    head = head_of(path, options.encoding)
    for format in BOX_FORMATS:
        if format.recognises(head) and (format is not TEXT or _is_text_of_boxes(path, head, options)):
            return Source(path, format, (path,), (path,))
    return None


def _is_text_of_boxes(path: Path, head: str, options: ImportOptions) -> bool:
    """Rows of numbers are too common to be taken for boxes under any suffix."""
    is_csv_of_boxes = path.suffix.lower() in _CSV.suffixes and begins_with_an_image(head) and holds_many_images(head)
    return path.suffix.lower() in TEXT.suffixes or is_csv_of_boxes or options.fields is not None


def label_source(path: Path, options: ImportOptions) -> Source | None:
    """Returns the file as lines of boxes, on weaker evidence than a file needs on its own, or None."""
    if path.suffix.lower() in TEXT.suffixes:
        is_labels = are_labels([path], options)
    else:
        is_labels = path.suffix.lower() in _CSV.suffixes and is_box_text(head_of(path, options.encoding))
    return Source(path, TEXT, (path,), (path,)) if is_labels else None


def table_source(table: Table) -> Source:
    """Returns the source for a table of any format that has been read already, and has columns that give boxes."""
    kind = "CSV" if table.path.suffix.lower() in _CSV.suffixes else "table"
    format = replace(_CSV, read=lambda path, options, progress: boxes_of_table(table, kind, options))
    return Source(table.path, format, (table.path,), (table.path,))


def is_data_set(source: Source) -> bool:
    return source.format.name == _DATA_YAML.name


def with_splits_apart(source: Source, options: ImportOptions) -> list[Source]:
    """Returns a source for each split of a data set, and any other source as it is."""
    splits = splits_in(source.path, options.for_file(source.path).encoding) if is_data_set(source) else []
    formats = {split: replace(_DATA_YAML, read=partial(read_data_yaml, split)) for split in splits}
    return [replace(source, format=format, split_key=split) for split, format in formats.items()] or [source]


def with_listed_splits(source: Source, options: ImportOptions) -> list[Source]:
    """Returns a source for each listed split of a folder and one for all of it, or else the source as it is."""
    is_folder = isinstance(source.format, FolderFormat)
    splits = listed_splits(source.path, source.files, "Main", options.encoding) if is_folder else {}
    parts = [replace(source, files=files, split_key=split) for split, files in splits.items()]
    return [*parts, replace(source, split_key=ALL_IMAGES)] if parts else [source]


def holds_only_names(source: Source, options: ImportOptions) -> bool:
    return is_data_set(source) and not names_a_split(head_of(source.path, options.for_file(source.path).encoding))


def is_table_too(source: Source) -> bool:
    return source.format in (_CSV, _RECORDS) or is_lone_text(source)


def is_lone_text(source: Source) -> bool:
    """Five numbers a line may as well be a table's row."""
    return source.format is TEXT and source.files == (source.path,)


def names_its_images(source: Source, options: ImportOptions) -> bool:
    """Returns whether lone text is surely boxes: its lines begin with an image or a frame, or its fields are stated."""
    options = options.for_file(source.path)
    is_asked_for = options.task in (None, Task.DETECTION) and not options.columns
    return options.fields is not None or (is_asked_for and holds_many_images(head_of(source.path, options.encoding)))


def grouped(sources: Sequence[Source], options: ImportOptions) -> list[Source]:
    """Returns the sources with files of one folder that were chosen together, an image each, as one."""
    groups: dict[object, list[Source]] = {}
    for source in sources:
        is_part = isinstance(source.format, FolderFormat)
        groups.setdefault((source.format, plain_path(source.path).parent) if is_part else source, []).append(source)
    merged = []
    for group in groups.values():
        files = tuple(sorted(plain_path(source.path) for source in group))
        if len(group) == 1 or (group[0].format is TEXT and are_apart(files, options, are_chosen=True)):
            merged += group
        else:
            merged.append(Source(files[0].parent, group[0].format, files, files))
    return merged


def are_apart(files: Sequence[Path], options: ImportOptions, *, are_chosen: bool = False) -> bool:
    """Returns whether text files of one folder each cover all the images, as gt.txt and det.txt do.

    Unless they `are_chosen` one by one, files of frames are the videos of one set.
    """
    if len(files) > _MOST_APART:
        return False
    heads = [head_of(file, options.encoding) for file in files]
    whole = [head for head in heads if holds_many_images(head)]
    has_both_sides = len({leaning([file.stem]) < 0 for file in files}) > 1
    return bool(whole) and (are_chosen or has_both_sides or all(map(begins_with_an_image, whole)))


def are_labels(files: Sequence[Path], options: ImportOptions) -> bool:
    """Returns whether text files hold boxes. Empty files are labels of images without objects."""
    filled = 0
    for file in files:
        if head := head_of(file, options.encoding):
            if "\0" in head or may_be_box_text(head):
                return True
            if (filled := filled + 1) == FILES_SNIFFED:
                return False
    return 2 * filled < len(files)
