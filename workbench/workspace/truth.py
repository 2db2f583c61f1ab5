"""Telling which of a workspace's files are the truth, so that another can take their place."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from workbench.core.options import ImportOptions
from workbench.core.runs import ImageRun, Run, TableRun
from workbench.utils.progress import Progress


def truth_files(paths: Sequence[Path], options: ImportOptions, progress: Progress) -> set[Path]:
    """Returns the paths that gave the truth and no predictions. If none was named as such, the files are read."""
    from workbench.readers.opening import read_files

    if options.truth:
        return {options.truth}
    runs = read_files(paths, replace(options, metadata=None), progress).runs
    return {path for run in runs for path in _truth_of(run)} - {run.paths[0] for run in runs}


def _truth_of(run: Run) -> list[Path]:
    from workbench.readers.detection.class_names import is_names_list

    if isinstance(run, ImageRun):
        # Files that were chosen one by one are read as their folder.
        return [path for path in run.paths if run.read_as.truth_path in (path, path.parent) and not is_names_list(path)]
    return [run.dataset.source.truth_path] if isinstance(run, TableRun) and run.dataset.source.truth_path else []
