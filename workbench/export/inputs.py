"""Keeping exports off the inputs."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from workbench.core.errors import InputError
from workbench.evaluation.study import Study
from workbench.readers.photos import is_photo, photo_path, photos_of
from workbench.utils.atomic_write import real_path


def refuse_inputs(study: Study, path: Path) -> None:
    """Raises `InputError` if writing the path, however it is spelled, would change what the study was read from.

    That covers every file that was named, the tables and labels in a folder that was named, and the runs' images.
    """
    target = real_path(path)
    named = dict.fromkeys((*study.runs.inputs, *(each for whole in study.unfiltered for each in whole.run.paths)))
    photos = _photos_named_like({path.stem, target.stem}, study)
    label_folders = {folder for each in study.runs.results for folder in each.run.label_folders if is_photo(target)}
    is_label = any(is_same(parent, folder) for folder in label_folders for parent in target.parents)
    if is_label or any(_is_read_from(folder, target) for folder in named):
        raise _among_inputs(path)
    refuse_files(path, (*named, *photos))


def refuse_files(path: Path, inputs: Iterable[Path | None]) -> None:
    """Raises `InputError` if the path, however it is spelled, is one of those."""
    if any(is_same(path, other) for other in inputs):
        raise _among_inputs(path)


def refuse_input_folders(study: Study, folder: Path, more: Iterable[Path]) -> None:
    """Raises `InputError` if the folder is or lies in one that was read, or one of `more`. Labels there would count."""
    target = real_path(folder)
    named = {*study.runs.inputs, *(path for each in study.runs.results for path in each.run.paths), *more}
    for home in sorted(filter(Path.is_dir, named)):
        if any(is_same(parent, home) for parent in (target, *target.parents)):
            raise InputError(
                f"{folder.name} would be among the inputs, since all of {real_path(home).name} is read. "
                "Choose a place outside that folder."
            )


def is_same(path: Path, other: Path | None) -> bool:
    try:
        return other is not None and real_path(path).samefile(other)
    except OSError:
        return False


def _among_inputs(path: Path) -> InputError:
    return InputError(f"{path.name} is among the inputs, which are never written to. Choose another place.")


def _is_read_from(folder: Path, target: Path) -> bool:
    from workbench.readers.sniff import SUFFIXES
    from workbench.readers.tables.formats.parts import parts_in

    if target.suffix.lower() not in SUFFIXES or not any(is_same(parent, folder) for parent in target.parents):
        return False
    # A folder of parts that gained another table could no longer be read.
    return target.exists() or bool(is_same(target.parent, folder) and parts_in(folder))


def _photos_named_like(stems: set[str], study: Study) -> Iterator[Path | None]:
    """Looking for every image of a large data set would take longer than the export."""
    for whole in study.unfiltered:
        folder, names = photos_of(whole.run)
        for name in names:
            if any(stem.casefold() in name.casefold() for stem in stems):
                yield photo_path(folder, name)
