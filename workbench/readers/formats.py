"""The table of formats, and the road from a set of paths to a run."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.inventory import InputItem
from workbench.core.options import ImportOptions, Role, Task
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import FileContents, ImageRun, Run, TableRun, sharing_datasets
from workbench.readers.advice import IF_UTF_16
from workbench.readers.detection.box_columns import has_box_columns, is_plainly_boxes
from workbench.readers.detection.class_names import YAML_SUFFIXES, is_names_list, read_names
from workbench.readers.detection.documents import head_of, read_xml, read_yaml
from workbench.readers.detection.resolve_inputs import Given, detection_runs
from workbench.readers.detection.sources import (
    BOX_FORMATS,
    FileFormat,
    FolderFormat,
    Source,
    file_source,
    folder_sources,
    holds_only_names,
    is_lone_text,
    is_table_too,
    label_source,
    table_source,
)
from workbench.readers.detection.text import begins_with_fractions
from workbench.readers.files import check_size, folder_contents, plain_path, read_text, unpacked_name, with_progress
from workbench.readers.metadata.join import with_metadata
from workbench.readers.metadata.reading import metadata_table
from workbench.readers.option_inventory import option_items
from workbench.readers.photos import is_photo
from workbench.readers.segmentation.folders import label_folders
from workbench.readers.segmentation.runs import segmentation_runs
from workbench.readers.split_names import with_splits_from_names
from workbench.readers.tables.build.groups import with_groups_found
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.formats.known import BINARY_TABLES, DELIMITED, JSON, TREC, TableFormat
from workbench.readers.tables.formats.parts import parts_in, read_parts
from workbench.readers.tables.multi_table import runs_of_tables
from workbench.utils.progress import Progress
from workbench.utils.text import listed

FORMATS: tuple[TableFormat | FileFormat | FolderFormat, ...] = (*BINARY_TABLES, *BOX_FORMATS, TREC, JSON, DELIMITED)
SUFFIXES = tuple(dict.fromkeys(suffix for each in FORMATS for suffix in each.suffixes))


def read_files(
    paths: Sequence[Path], options: ImportOptions, progress: Progress, held: Sequence[Path] = ()
) -> FileContents:
    """Returns a run for each model and split in the files, which may come in any order.

    A folder holds boxes, images, tables, or the parts of one table. Input that gives no run raises `InputError`, or
    one of its kinds in `core.reading_errors` where the user can supply what is lacking.

    `held` are the paths of an earlier, incomplete try with boxes. They fill only what the paths lack.
    """
    stated = options.truth
    paths = [path for path in dict.fromkeys(paths) if not stated or plain_path(path) != plain_path(stated)]
    if options.metadata:
        # A pattern such as *.csv names the metadata too.
        paths = [path for path in paths if plain_path(path) != plain_path(options.metadata)] or paths
    if folders := label_folders(paths, held, options):
        return _of_images(segmentation_runs(folders, options, progress), options, progress)
    if len(paths) == 1 and _is_plain_folder(paths[0]) and not held:
        paths = _tables_in(paths[0], options) or paths
    truth = stated if stated is None or _is_plain_folder(stated) else _recognise(stated, options)
    given, tables = _sort(paths, options, progress, beside_boxes=isinstance(truth, Source | Path))
    if truth is DELIMITED and stated and given.sources:
        truth = _as_labels(stated, options) or truth
    boxes = [*given.sources, *([truth] if isinstance(truth, Source) else [])]
    if (tables or isinstance(truth, TableFormat)) and all(map(is_lone_text, boxes)):
        tables = {path: DELIMITED for path in paths if path in (*tables, *(each.path for each in boxes))}
        given, truth = replace(given, sources=()), DELIMITED if isinstance(truth, Source) else truth
    if not tables and not options.splits and not isinstance(truth, TableFormat):
        if options.task not in (None, Task.DETECTION) and given.sources:
            raise _wrong_task(given.sources[0].path)
        return _read_boxes(given, truth, held, options, progress)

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
        return _read_boxes(given, table_source(truth_table) if truth_table else box_truth, held, options, progress)

    return _read_tables(own, splits, truth_table, given, options, progress)


def _read_tables(
    own: list[Table],
    splits: list[tuple[str, Table]],
    truth_table: Table | None,
    given: Given,
    options: ImportOptions,
    progress: Progress,
) -> FileContents:
    names = _class_names(options.names or given.names, options)

    def named(table: Table) -> Table:
        return replace(table, class_names=names or table.class_names)

    own, splits = list(map(named, own)), [(name, named(table)) for name, table in splits]
    truth_table = truth_table and named(truth_table)
    if truth_table and not own and not splits:
        own, truth_table = [truth_table], None
    options = replace(options, images=options.images or next(iter(given.folders), None))
    others = (*given.folders, *filter(None, [given.names]))

    def interpret(positive: str | None, progress: Progress) -> tuple[Run, ...]:
        in_force = replace(options, positive=positive)
        runs = [
            replace(run, paths=(*run.paths, *others), inventory=(*run.inventory, *_others(run, given, options)))
            for run in runs_of_tables(own, splits, truth_table, in_force, progress)
        ]
        if not metadata:
            metadata.append(read_metadata(options, runs, progress))
        joined = with_metadata([replace(run, read_at=read_at) for run in runs], metadata[0], options)
        return tuple(with_splits_from_names(_named(with_groups_found(joined, options), options)))

    metadata: list[Table | None] = []  # read once, when the runs are known
    read_at = time.time_ns()
    return FileContents(interpret(options.positive, progress), interpret)


def _read_boxes(
    given: Given, truth: Source | Path | None, held: Sequence[Path], options: ImportOptions, progress: Progress
) -> FileContents:
    earlier, tables = _sort(held, options, progress)
    sources = [*earlier.sources, *(table_source(read_table(path, options, progress)) for path in tables)]
    return _of_images(
        detection_runs(given, truth, replace(earlier, sources=sources), options, progress), options, progress
    )


def _of_images(plain: Sequence[ImageRun], options: ImportOptions, progress: Progress) -> FileContents:
    runs = _named(with_metadata(plain, read_metadata(options, plain, progress), options), options)
    return FileContents(runs, lambda positive, progress: runs)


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
        raise _boxes_as_split(tables[0].path)
    if options.task not in (None, Task.DETECTION):
        raise _wrong_task(tables[0].path)


def _wrong_task(path: Path) -> InputError:
    advice = remedy("Leave out ", OptionValue("task"), ".")
    return InputError(f"{path.name} holds boxes, so its task is detection.", advice)


def _boxes_as_split(path: Path) -> InputError:
    advice = remedy("Give it without ", OptionValue("split"), ", which takes tables.")
    return InputError(f"{path.name} holds boxes.", advice)


def _others(run: TableRun, given: Given, options: ImportOptions) -> Iterator[InputItem]:
    """Accounts for what was given beside the tables."""
    if names := options.names or given.names:
        yield InputItem("file", names.name, role="class names")
    for folder in given.folders:
        if run.dataset.image_folder is not None and plain_path(run.dataset.image_folder).is_relative_to(
            plain_path(folder)
        ):
            yield InputItem("folder", plain_path(folder).name, role="images")
        else:
            warning = "A folder beside tables is searched only for their images. Give any table in it as a file."
            yield InputItem("folder", plain_path(folder).name, warning=warning)


def _tables_in(folder: Path, options: ImportOptions) -> list[Path]:
    """Returns the files of a folder that holds tables and nothing else, such as a file for each model."""
    files, subfolders = folder_contents(folder)
    stated = [plain_path(path) for path in (options.truth, options.metadata) if path]
    files = [file for file in files if not stated or plain_path(file) not in stated]
    # Text and JSON files in a folder are labels, one file for each image.
    suffixes = {suffix for each in (*BINARY_TABLES, DELIMITED, JSON) for suffix in each.suffixes} - {".txt", ".json"}
    if subfolders or len(files) > limits.RUNS or any(unpacked_name(f).suffix.lower() not in suffixes for f in files):
        return []
    return files if all(isinstance(_recognise(file, options), TableFormat) for file in files) else []


def read_table(path: Path, options: ImportOptions, progress: Progress) -> Table:
    """Returns the cells of a file or a folder of parts, whose columns have no roles yet.

    Raises `InputError` if it is damaged, has no rows, or is in a format of boxes.
    """
    progress(f"Reading {path.name}", 0)
    options = options.for_file(path)
    if isinstance(format := _recognise(path, options), Source):
        if not is_lone_text(format):
            raise _boxes_as_split(path)
        format = DELIMITED
    return format.read(path, options, progress)


def is_plain_table(path: Path, options: ImportOptions) -> bool:
    """Returns whether the file is in a format of tables, and in none of boxes."""
    return isinstance(_recognise(path, options), TableFormat)


def read_metadata(options: ImportOptions, runs: Sequence[Run], progress: Progress) -> Table | None:
    """Returns the table of metadata that the options name for these runs, or None if they name none."""
    if (path := options.metadata) is None:
        return None
    if _is_plain_folder(path):
        raise InputError(f"The metadata {plain_path(path).name} is a folder. Give one table.")

    def read(own: ImportOptions) -> Table:
        progress(f"Reading {path.name}", 0)
        if isinstance(format := _recognise(path, own), Source):
            raise InputError(f"The metadata {path.name} holds boxes. Give a table with a row for each image or id.")
        return format.read(path, own, progress)

    return metadata_table(path, options, runs, read)


def _read_folder(folder: Path, options: ImportOptions, progress: Progress) -> Table:
    return read_parts(folder, lambda part: read_table(part, options, progress))


_PARTS = TableFormat("Folder of parts", (), lambda path, options: path.is_dir() and bool(parts_in(path)), _read_folder)


def _is_plain_folder(path: Path) -> bool:
    return path.is_dir() and not parts_in(path)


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


def _named(runs: Sequence[Run], options: ImportOptions) -> tuple[Run, ...]:
    """After their model and split. Models of one name in several files take their file's, or their folder's."""
    clashing = {model for (model, _), count in Counter((run.model, run.split) for run in runs).items() if count > 1}
    named: dict[str, Run] = {}
    for run in runs:
        model, path = run.model, plain_path(run.paths[0])
        if model in clashing:
            is_unique = (
                sum(each.paths[0].stem == path.stem and each.split == run.split for each in runs if each.model == model)
                == 1
            )
            model = f"{path.stem if is_unique else path.parent.name}/{model}"
        while (name := model if run.split is None else f"{model} ({run.split})") in named:
            model += "'"
        inventory = (*run.inventory, *option_items(run, options))
        named[name] = replace(run, name=name, model=model, inventory=inventory)
    return tuple(sharing_datasets(named.values()))


def _sort(
    paths: Sequence[Path], options: ImportOptions, progress: Progress, *, beside_boxes: bool = False
) -> tuple[Given, dict[Path, TableFormat]]:
    """What belongs to a detection run, and the tables."""
    folders, sources, tables, names = [], [], {}, None
    for path in with_progress(paths, "Looking at the files", progress):
        if _is_plain_folder(path):
            folders.append(path)
        elif is_photo(path) and path.is_file():
            folders.append(plain_path(path).parent)
        elif is_names_list(path):
            names = path
        elif isinstance(found := _recognise(path, options), Source):
            if holds_only_names(found, options):
                names = path
            else:
                sources.append(found)
        else:
            tables[path] = found
    if sources or beside_boxes:
        # Beside other boxes, text that is empty or has a damaged first line is a file of labels too.
        labels = {p: source for p in tables if tables[p] is DELIMITED and (source := _as_labels(p, options))}
        sources += labels.values()
        tables = {path: format for path, format in tables.items() if path not in labels}
    return Given(sources, list(dict.fromkeys(folders)), names), tables


def _as_labels(path: Path, options: ImportOptions) -> Source | None:
    return None if _is_matrix(path, options) else label_source(path, options)


def _is_matrix(path: Path, options: ImportOptions) -> bool:
    return begins_with_fractions(head_of(path, options.encoding))


def _recognise(path: Path, options: ImportOptions) -> Source | TableFormat:
    """Returns a file's format, which its content decides. The first of these that fits wins:

    1. A folder of parts, a binary table, or TREC text, all of which have a mark of their own.
    2. A format of boxes, unless the file is a table too and the user has named its columns or another task.
    3. JSON records.
    4. Delimited text.

    A table of any of these formats may yet turn out to hold boxes, once its columns and the other files are known.
    """
    options = options.for_file(path)
    if binary := next((each for each in (_PARTS, *BINARY_TABLES, TREC) if each.recognises(path, options)), None):
        return binary
    wants_table = bool(options.columns) or options.task not in (None, Task.DETECTION)
    if (source := file_source(path, options)) and not (wants_table and is_table_too(source)):
        return DELIMITED if is_lone_text(source) and _is_matrix(path, options) else source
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
