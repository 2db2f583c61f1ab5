"""Telling which of a workspace's files are the truth, so that another can take their place."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from workbench.core.options import ImportOptions
from workbench.core.runs import Run, TableRun
from workbench.utils.progress import Progress


def truth_files(paths: Sequence[Path], options: ImportOptions, progress: Progress) -> set[Path]:
    """Returns the paths that gave the truth and no predictions. If none was named as such, the files are read."""
    from workbench.readers.opening import read_files

    if options.truth:
        return {options.truth}
    runs = read_files(paths, replace(options, metadata=None), progress).runs
    return {path for run in runs for path in _truth_of(run, options)} - {run.paths[0] for run in runs}


def _truth_of(run: Run, options: ImportOptions) -> list[Path]:
    if isinstance(run, TableRun):
        return [run.dataset.source.truth_path] if run.dataset.source.truth_path else []
    if run.label_folders:
        return [run.label_folders[-1]]
    # Its paths are those of the predictions, of the truth, and then of any images and names.
    predictions = _first_source(run.paths, options)
    return _first_source(run.paths[len(predictions) :], options)


def _first_source(paths: Sequence[Path], options: ImportOptions) -> list[Path]:
    """Returns the first path if it holds boxes, with its siblings where each image has a file."""
    from workbench.readers.detection.class_names import is_names_list
    from workbench.readers.detection.sources import FileFormat, file_source, folder_sources

    if not paths:
        return []
    first = paths[0]
    if first.is_dir():
        return [first] if folder_sources(first, options) else []
    if is_names_list(first):
        return []
    source = file_source(first, options)
    if source and isinstance(source.format, FileFormat):
        return [first]
    return [path for path in paths if (path.parent, path.suffix) == (first.parent, first.suffix)]
