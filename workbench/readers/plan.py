"""Which paths are the truth, the predictions, the images and the class names, and which kind of input they make."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.options import ImportOptions, Role, Task
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.detection.box_columns import has_box_columns, is_plainly_boxes
from workbench.readers.detection.class_names import YAML_SUFFIXES, is_names_list, read_names
from workbench.readers.detection.resolve_inputs import Given
from workbench.readers.detection.sources import (
    Source,
    folder_sources,
    holds_only_names,
    is_lone_text,
    table_source,
)
from workbench.readers.files import check_size, plain_path, read_text, with_progress
from workbench.readers.photos import is_photo
from workbench.readers.segmentation.folders import LabelFolders, label_folders
from workbench.readers.sniff import as_labels, boxes_as_split, is_plain_folder, read_table, recognise, tables_in
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.formats.known import DELIMITED, IN_MEMORY, TableFormat
from workbench.readers.tables.plan import PlannedTable, planned_tables
from workbench.utils.progress import Progress
from workbench.utils.text import listed


@dataclass(frozen=True, eq=False)
class BoxPlan:
    given: Given
    truth: Source | Path | None
    held: Given  # what an earlier, incomplete try brought


@dataclass(frozen=True, eq=False)
class TablePlan:
    tables: Sequence[PlannedTable]
    folders: Sequence[Path]  # which may hold the rows' images
    names: Path | None  # a list of class names that was among the paths


Plan = LabelFolders | BoxPlan | TablePlan


def plan(paths: Sequence[Path], options: ImportOptions, progress: Progress, held: Sequence[Path] = ()) -> Plan:
    """Returns the part that each path plays. Tables are parsed, since only their columns tell them from boxes."""
    stated = options.truth
    paths = [path for path in dict.fromkeys(paths) if not stated or plain_path(path) != plain_path(stated)]
    if options.metadata:
        # A pattern such as *.csv names the metadata too.
        paths = [path for path in paths if plain_path(path) != plain_path(options.metadata)] or paths
    if folders := label_folders(paths, held, options):
        return folders
    if len(paths) == 1 and is_plain_folder(paths[0]) and not held:
        paths = tables_in(paths[0], options) or paths
    truth = stated if stated is None or is_plain_folder(stated) else recognise(stated, options)
    given, tables = _sort(paths, options, progress, beside_boxes=isinstance(truth, Source | Path))
    if truth is DELIMITED and stated and given.sources:
        truth = as_labels(stated, options) or truth
    boxes = [*given.sources, *([truth] if isinstance(truth, Source) else [])]
    if (tables or isinstance(truth, TableFormat)) and all(map(is_lone_text, boxes)):
        tables = {path: DELIMITED for path in paths if path in (*tables, *(each.path for each in boxes))}
        given, truth = replace(given, sources=()), DELIMITED if isinstance(truth, Source) else truth
    if not tables and not options.splits and not isinstance(truth, TableFormat):
        if options.task not in (None, Task.DETECTION) and given.sources:
            raise _wrong_task(given.sources[0].path)
        return _box_plan(given, truth, held, options, progress)

    own = [read_table(path, options, progress) for path in tables]
    splits = [(name, read_table(path, options, progress)) for name, path in options.splits]
    truth_table = read_table(stated, options, progress) if stated and isinstance(truth, TableFormat) else None
    every = [*own, *filter(None, [truth_table]), *(table for _, table in splits)]
    beside_boxes = given.sources or any(folder_sources(folder, options) for folder in given.folders)
    must_be_boxes = beside_boxes or isinstance(truth, Source | Path) or options.task == Task.DETECTION
    if must_be_boxes or (not splits and _are_box_tables(every, held, options)):
        _check_boxes(every, options)
        given = replace(given, sources=[*given.sources, *map(table_source, own)])
        box_truth = truth if isinstance(truth, Source | Path) else None
        return _box_plan(given, table_source(truth_table) if truth_table else box_truth, held, options, progress)

    return _table_plan(own, splits, truth_table, given, options)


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


def _box_plan(
    given: Given, truth: Source | Path | None, held: Sequence[Path], options: ImportOptions, progress: Progress
) -> BoxPlan:
    earlier, tables = _sort(held, options, progress)
    sources = [*earlier.sources, *(table_source(read_table(path, options, progress)) for path in tables)]
    return BoxPlan(given, truth, replace(earlier, sources=sources))


def _sort(
    paths: Sequence[Path], options: ImportOptions, progress: Progress, *, beside_boxes: bool = False
) -> tuple[Given, dict[Path, TableFormat]]:
    """What belongs to a detection run, and the tables."""
    folders, sources, tables, names = [], [], {}, None
    for path in with_progress(paths, "Looking at the files", progress):
        if options.in_memory(path):
            tables[path] = IN_MEMORY
        elif is_plain_folder(path):
            folders.append(path)
        elif is_photo(path) and path.is_file():
            folders.append(plain_path(path).parent)
        elif is_names_list(path):
            names = path
        elif isinstance(found := recognise(path, options), Source):
            if holds_only_names(found, options):
                names = path
            else:
                sources.append(found)
        else:
            tables[path] = found
    if sources or beside_boxes:
        # Beside other boxes, text that is empty or has a damaged first line is a file of labels too.
        labels = {p: source for p in tables if tables[p] is DELIMITED and (source := as_labels(p, options))}
        sources += labels.values()
        tables = {path: format for path, format in tables.items() if path not in labels}
    return Given(sources, list(dict.fromkeys(folders)), names), tables


def _are_box_tables(tables: Sequence[Table], held: Sequence[Path], options: ImportOptions) -> bool:
    """Tables of crops have boxes too. They stay tables if the user names a task, a truth, or a lone file's columns."""
    is_alone = len(tables) == 1 and not held
    wants_table = options.task is not None or options.states(Role.TRUTH) or (is_alone and bool(options.columns))
    return not wants_table and all(map(is_plainly_boxes, tables))


def _check_boxes(tables: Sequence[Table], options: ImportOptions) -> None:
    """Raises `InputError` unless the tables can be read as boxes."""
    for table in tables:
        if not table.origin.has_header:
            raise InputError(
                f"{table.path.name} has no header row, so it is unclear which column holds what. "
                "Add a first row that names them, such as filename, xmin, ymin, xmax, ymax and class."
            )
        if not has_box_columns(table):
            raise InputError(
                f"{table.path.name} is a table, but holds no boxes: its columns are {listed(table.headers, 12)}. "
                "Boxes need columns such as filename, class, xmin, ymin, xmax and ymax."
            )
    if options.splits:
        raise boxes_as_split(tables[0].path)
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
