"""Which paths are the truth, the predictions, the images and the class names, and which kind of input they make."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.image_reading import ImageReading
from workbench.core.options import ImportOptions, Role, Task
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.detection.class_names import YAML_SUFFIXES, is_names_list, read_names
from workbench.readers.detection.formats.box_columns import has_box_columns, is_plainly_boxes
from workbench.readers.detection.sides import BoxSides, box_sides, holds_boxes
from workbench.readers.detection.sources import (
    Source,
    holds_only_names,
    is_lone_text,
    names_its_images,
    table_source,
)
from workbench.readers.files import check_size, plain_path, read_text, with_progress
from workbench.readers.photos import is_photo
from workbench.readers.project import Given
from workbench.readers.segmentation.sides import LabelSides, incomplete, label_sides
from workbench.readers.sniff import as_labels, is_plain_folder, read_table, recognise, tables_in
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.formats.known import DELIMITED, IN_MEMORY, TableFormat
from workbench.readers.tables.plan import PlannedTable, planned_tables
from workbench.utils.progress import Progress
from workbench.utils.text import listed


@dataclass(frozen=True, eq=False)
class TablePlan:
    tables: Sequence[PlannedTable]
    folders: Sequence[Path]  # which may hold the rows' images
    names: Path | None  # a list of class names that was among the paths


Plan = BoxSides | LabelSides | TablePlan
# The stated truth: a file of boxes, a table, or a folder or an image, which has yet to be looked into.
_Truth = Source | TableFormat | Path | None


@dataclass(frozen=True, eq=False)
class _Sorted:
    """The paths of one request, by what they are."""

    given: Given
    sources: Sequence[Source]
    images: Sequence[Path]  # lone image files
    tables: Sequence[Path]


def plan(
    paths: Sequence[Path], options: ImportOptions, progress: Progress, readings: Sequence[ImageReading] = ()
) -> Plan:
    """Returns the part that each path plays. Tables are parsed, since only their columns tell them from boxes.

    The sides of boxes may lack the truth or the predictions, and those of label images the predictions.
    """
    paths = _without_truth_and_metadata(paths, options)
    split_tables = [(name, path) for name, path in options.splits if _is_split_table(path, options)]
    paths += [path for name, path in options.splits if (name, path) not in split_tables and not _is_among(path, paths)]
    own, truth = _sorted_with_truth(paths, options, progress)
    if not own.tables and not split_tables and not isinstance(truth, TableFormat):
        return _image_plan(own, truth, paths, options, readings, progress)
    return _plan_of_tables(own, split_tables, truth, options, readings, progress)


def _without_truth_and_metadata(paths: Sequence[Path], options: ImportOptions) -> list[Path]:
    """Returns the other paths, each once. A lone folder of tables gives way to those."""
    paths = list(dict.fromkeys(paths))
    if options.truth:
        paths = [path for path in paths if plain_path(path) != plain_path(options.truth)]
    if options.metadata:
        # A pattern such as *.csv names the metadata too.
        paths = [path for path in paths if plain_path(path) != plain_path(options.metadata)] or paths
    if len(paths) == 1 and is_plain_folder(paths[0]):
        return tables_in(paths[0], options) or paths
    return paths


def _sorted_with_truth(paths: Sequence[Path], options: ImportOptions, progress: Progress) -> tuple[_Sorted, _Truth]:
    """Returns what the paths and the stated truth are. Plain text is taken for whatever the other files are."""
    stated = options.truth
    truth: _Truth = stated
    if stated and not is_plain_folder(stated) and not is_photo(stated):
        truth = recognise(stated, options)
    own = _sort(paths, options, progress, beside_boxes=isinstance(truth, Source | Path))
    if truth is DELIMITED and stated and own.sources:
        truth = as_labels(stated, options) or truth
    boxes = [*own.sources, truth] if isinstance(truth, Source) else own.sources
    has_tables = own.tables or isinstance(truth, TableFormat)
    if not has_tables or not all(_may_be_a_table(source, options) for source in boxes):
        return own, truth
    as_tables = {*own.tables, *(source.path for source in boxes)}
    own = replace(own, sources=(), tables=[path for path in paths if path in as_tables])
    return own, DELIMITED if isinstance(truth, Source) else truth


def _plan_of_tables(
    own: _Sorted,
    split_tables: Sequence[tuple[str, Path]],
    truth: _Truth,
    options: ImportOptions,
    readings: Sequence[ImageReading],
    progress: Progress,
) -> BoxSides | TablePlan:
    """Reads the tables, and returns them as boxes if they hold those or stand beside those."""
    tables = [read_table(path, options, progress) for path in own.tables]
    splits = [(name, read_table(path, options, progress)) for name, path in split_tables]
    predicted = [*tables, *(table for _, table in splits)]
    truth_table = None
    if options.truth and isinstance(truth, TableFormat):
        truth_table = read_table(options.truth, options, progress)
    every = [*predicted, truth_table] if truth_table else predicted
    given = _with_folders_of_images(own)
    if not _must_be_boxes(own, truth, options) and not _are_box_tables(every, options):
        return _table_plan(tables, splits, truth_table, given, options)

    _check_boxes(every, options)
    box_truth = truth if isinstance(truth, Source | Path) else None
    if truth_table:
        box_truth = table_source(truth_table)
    return box_sides(given, [*own.sources, *map(table_source, predicted)], box_truth, options, readings, progress)


def _must_be_boxes(own: _Sorted, truth: _Truth, options: ImportOptions) -> bool:
    if own.sources or isinstance(truth, Source | Path) or options.task == Task.DETECTION:
        return True
    return any(holds_boxes(folder, options) for folder in own.given.folders)


def _is_split_table(path: Path, options: ImportOptions) -> bool:
    if is_plain_folder(path):
        return False
    format = recognise(path, options)
    return isinstance(format, TableFormat) or (options.truth is None and _may_be_a_table(format, options))


def _is_among(path: Path, paths: Sequence[Path]) -> bool:
    return any(plain_path(path).is_relative_to(plain_path(other)) for other in paths)


def _may_be_a_table(source: Source, options: ImportOptions) -> bool:
    return is_lone_text(source) and not names_its_images(source, options)


def _image_plan(
    own: _Sorted,
    truth: Source | Path | None,
    paths: Sequence[Path],
    options: ImportOptions,
    readings: Sequence[ImageReading],
    progress: Progress,
) -> BoxSides | LabelSides:
    """Returns boxes if they have both sides, or else label images if those have, or else whichever there are."""
    if options.task not in (None, Task.DETECTION) and own.sources:
        raise _wrong_task(own.sources[0].path)
    given = _with_folders_of_images(own)
    if own.sources or isinstance(truth, Source) or options.task == Task.DETECTION:
        return box_sides(given, own.sources, truth, options, readings, progress)
    boxes, fault = None, None
    # Only the Readings of label images have an ignore label.
    is_of_labels = options.task == Task.SEGMENTATION or any(each.ignore_label is not None for each in readings)
    if not is_of_labels and not (truth and truth.is_file()):
        try:
            boxes = box_sides(given, (), truth, options, readings, progress)
        except InputError as error:
            fault = error
    if boxes and boxes.are_whole:
        return boxes
    labels = label_sides(own.given, own.images, options, readings)
    if labels.truths and labels.models:
        return labels
    if boxes and (boxes.has_any or not labels.truths):
        return boxes
    if labels.true_labels:
        return replace(labels, paths=paths)
    raise fault if fault and not labels.truths and not labels.models else incomplete(labels, paths, options)


def _with_folders_of_images(own: _Sorted) -> Given:
    """Beside boxes or a table, an image stands for its folder."""
    if not own.images:
        return own.given
    folders = (*own.given.folders, *(plain_path(image).parent for image in own.images))
    return Given(list(dict.fromkeys(folders)), own.given.names)


def _table_plan(
    own: list[Table], splits: list[tuple[str, Table]], truth: Table | None, given: Given, options: ImportOptions
) -> TablePlan:
    names = _class_names(options.names or given.names, options)

    def named(table: Table) -> Table:
        return replace(table, class_names=names or table.class_names)

    own, splits = list(map(named, own)), [(name, named(table)) for name, table in splits]
    truth = truth and named(truth)
    if truth and not own and not splits:
        own, truth = [truth], None
    return TablePlan(planned_tables(own, splits, truth), given.folders, given.names)


def _sort(paths: Sequence[Path], options: ImportOptions, progress: Progress, *, beside_boxes: bool) -> _Sorted:
    folders, images, sources, tables, names = [], [], [], {}, None
    for path in with_progress(paths, "Looking at the files", progress):
        if options.in_memory(path):
            tables[path] = IN_MEMORY
        elif is_plain_folder(path):
            folders.append(path)
        elif is_photo(path) and path.is_file():
            images.append(path)
        elif is_names_list(path):
            names = path
        elif not isinstance(found := recognise(path, options), Source):
            tables[path] = found
        elif holds_only_names(found, options):
            names = path
        else:
            sources.append(found)
    if sources or beside_boxes:
        # Beside other boxes, text that is empty, damaged or without a header is a file of labels too.
        labels = {p: source for p in tables if tables[p] is DELIMITED and (source := as_labels(p, options))}
        sources += labels.values()
        tables = {path: format for path, format in tables.items() if path not in labels}
    return _Sorted(Given(folders, names), sources, images, list(tables))


def _are_box_tables(tables: Sequence[Table], options: ImportOptions) -> bool:
    """Tables of crops have boxes too. They stay tables if the user names a task, a truth, or a lone file's columns."""
    is_alone = len(tables) == 1
    wants_table = options.task is not None or options.states(Role.TRUTH) or (is_alone and bool(options.columns))
    return not wants_table and all(map(is_plainly_boxes, tables))


def _check_boxes(tables: Sequence[Table], options: ImportOptions) -> None:
    """Raises `InputError` unless the tables can be read as boxes."""
    for table in tables:
        if not table.origin.has_header:
            advice = remedy("Add one, or name the columns in their order with ", OptionValue("fields", "A,B,..."), ".")
            raise InputError(f"{table.path.name} has no header row, so it is unclear which column holds what.", advice)
        if not has_box_columns(table):
            raise InputError(
                f"{table.path.name} is a table, but holds no boxes: its columns are {listed(table.headers, 12)}. "
                "Boxes need columns such as filename, class, xmin, ymin, xmax and ymax."
            )
    if options.task not in (None, Task.DETECTION):
        raise _wrong_task(tables[0].path)


def _wrong_task(path: Path) -> InputError:
    advice = remedy("Leave out ", OptionValue("task"), ".")
    return InputError(f"{path.name} holds boxes, so its task is detection.", advice)


def _class_names(path: Path | None, options: ImportOptions) -> list[str]:
    if path is None:
        return []
    check_size(path, limits.NAMES_BYTES, "a list of names")
    if path.suffix.lower() in (*YAML_SUFFIXES, ".json"):
        by_id = read_names(path, options.encoding)
        if max(by_id) >= limits.CLASSES:
            raise InputError(f"{path.name}: a table's class ids must be below {limits.CLASSES:,}, not {max(by_id):,}.")
        names = [by_id.get(number, str(number)) for number in range(max(by_id) + 1)]
    else:
        names = [line.strip() for line in read_text(path, options.encoding).splitlines() if line.strip()]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{path.name} lists {listed(twice)} twice. Give each class its own name.")
    return names
