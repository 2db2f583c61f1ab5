"""The road from a set of paths to runs."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.image_reading import ImageReading
from workbench.core.inventory import InputItem
from workbench.core.options import ImportOptions
from workbench.core.reading import Reading
from workbench.core.reading_errors import IncompleteError
from workbench.core.runs import FileContents, ImageRun, Run, TableRun, sharing_datasets
from workbench.readers.detection.sides import BoxSides
from workbench.readers.files import plain_path
from workbench.readers.option_inventory import option_items
from workbench.readers.plan import Plan, TablePlan, plan
from workbench.readers.project import shared_depth
from workbench.readers.segmentation.sides import LabelSides, incomplete
from workbench.readers.sniff import read_metadata
from workbench.readers.split_names import with_splits_from_names
from workbench.readers.tables.cells.table import Table
from workbench.utils.progress import Progress


def read_files(
    paths: Sequence[Path],
    options: ImportOptions,
    progress: Progress,
    held: Sequence[Path] = (),
    readings: Sequence[Reading] = (),
    image_readings: Sequence[ImageReading] = (),
    *,
    takes_labels_alone: bool = False,
) -> FileContents:
    """Returns a run for each model and split in the files, which may come in any order.

    A folder holds a project, images, tables, or the parts of one table. Input that gives no run raises `InputError`, or
    one of its kinds in `core.reading_errors` where the user can supply what is lacking.

    `held` are the paths of an earlier, incomplete try. They count if the paths lack a side, or are a project that
    they fit. A file that has one of the Readings is read that way.
    """
    if held:
        with suppress(IncompleteError):
            alone = read_files(paths, options, progress, (), readings, image_readings)
            if any(isinstance(run, ImageRun) and run.found_in for run in alone.runs):
                # A project that is given for its truth may have runs of its own.
                with suppress(InputError):
                    together = read_files([*held, *paths], options, progress, (), readings, image_readings)
                    return together if len(together.runs) > len(alone.runs) else alone
            return alone
    planned = plan([*held, *paths], options, progress, image_readings)
    return contents_of(planned, options, progress, readings, image_readings, takes_labels_alone=takes_labels_alone)


def contents_of(
    planned: Plan,
    options: ImportOptions,
    progress: Progress,
    readings: Sequence[Reading] = (),
    image_readings: Sequence[ImageReading] = (),
    *,
    takes_labels_alone: bool = False,
) -> FileContents:
    """Returns the runs of a plan. If it `takes_labels_alone`, a truth without predictions is a run too."""
    # Each kind of input has its readers imported when it is met, which spares a tenth of a second.
    match planned:
        case TablePlan():
            return _contents_of_tables(planned, options, readings, progress)
        case BoxSides():
            plain = _runs_of_boxes(planned, options, image_readings, progress, takes_labels_alone)
        case LabelSides():
            plain = _runs_of_label_images(planned, options, image_readings, progress, takes_labels_alone)
    runs = _named(_with_metadata(plain, read_metadata(options, plain, progress), options), options)
    return FileContents(runs, lambda positive, progress: runs)


def _runs_of_boxes(
    sides: BoxSides,
    options: ImportOptions,
    readings: Sequence[ImageReading],
    progress: Progress,
    takes_labels_alone: bool,
) -> Sequence[Run]:
    from workbench.readers.detection.runs import detection_runs, labels_run

    if takes_labels_alone and sides.has_only_labels:
        return [labels_run(sides, options, readings, progress)]
    return detection_runs(sides, options, readings, progress)


def _runs_of_label_images(
    sides: LabelSides,
    options: ImportOptions,
    readings: Sequence[ImageReading],
    progress: Progress,
    takes_labels_alone: bool,
) -> Sequence[Run]:
    from workbench.readers.segmentation.runs import label_images_run, segmentation_runs

    if sides.models:
        return segmentation_runs(sides, options, readings, progress)
    if not takes_labels_alone:
        raise incomplete(sides, sides.paths, options)
    return [label_images_run(sides, options, progress)]


def _with_metadata(runs: Sequence[Run], metadata: Table | None, options: ImportOptions) -> Sequence[Run]:
    if metadata is None:
        return runs
    from workbench.readers.metadata.join import with_metadata

    return with_metadata(runs, metadata, options)


def _contents_of_tables(
    planned: TablePlan, options: ImportOptions, readings: Sequence[Reading], progress: Progress
) -> FileContents:
    from workbench.readers.tables.builders.groups import with_groups_found
    from workbench.readers.tables.several_tables import runs_of_tables

    options = replace(options, images=options.images or next(iter(planned.folders), None))
    others = (*planned.folders, *filter(None, [planned.names]))
    metadata: list[Table | None] = []  # read once, when the runs are known
    read_at = time.time_ns()

    def interpret(positive: str | None, progress: Progress) -> tuple[Run, ...]:
        runs = [
            replace(run, paths=(*run.paths, *others), inventory=(*run.inventory, *_others(run, planned, options)))
            for run in runs_of_tables(planned.tables, replace(options, positive=positive), readings, progress)
        ]
        if not metadata:
            metadata.append(read_metadata(options, runs, progress))
        joined = _with_metadata([replace(run, read_at=read_at) for run in runs], metadata[0], options)
        grouped = with_groups_found(joined, options)
        # A split that only a file's name shows leaves the run its name.
        pairs = zip(_named(grouped, options), with_splits_from_names(grouped), strict=True)
        return tuple(
            run
            if run.split == marked.split
            else replace(run, model=marked.model, split=marked.split, notes=marked.notes)
            for run, marked in pairs
        )

    return FileContents(interpret(options.positive, progress), interpret)


def _others(run: TableRun, planned: TablePlan, options: ImportOptions) -> Iterator[InputItem]:
    """Accounts for what was given beside the tables."""
    if names := options.names or planned.names:
        yield InputItem("file", names.name, role="class names")
    for folder in planned.folders:
        if run.dataset.image_folder is not None and plain_path(run.dataset.image_folder).is_relative_to(
            plain_path(folder)
        ):
            yield InputItem("folder", plain_path(folder).name, role="images")
        else:
            warning = "A folder beside tables is searched only for their images. Give any table in it as a file."
            yield InputItem("folder", plain_path(folder).name, warning=warning)


def _named(runs: Sequence[Run], options: ImportOptions) -> tuple[Run, ...]:
    """After their model and split. Models of one name in several files take their file's, or their folder's."""
    clashing = {model for (model, _), count in Counter((run.model, run.split) for run in runs).items() if count > 1}
    named: dict[str, Run] = {}
    for run in runs:
        model, path = run.model, plain_path(run.paths[0])
        if model in clashing and isinstance(run, ImageRun) and run.found_in:
            model = _by_its_path(run, [each for each in runs if each.model == model])
        elif model in clashing:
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


def _by_its_path(run: Run, namesakes: Sequence[Run]) -> str:
    """Returns the part of its path in a project that tells it from the others, after the name that they share."""
    path = plain_path(run.paths[0])
    depth = min(shared_depth(each.paths[0], path) for each in namesakes)
    parts = [*path.parts[depth:-1], path.stem if path.is_file() else path.name]
    return "/".join(parts if run.model in parts else [run.model, *parts])
