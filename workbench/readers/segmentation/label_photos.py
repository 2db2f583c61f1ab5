"""Finding the photos behind label images. Those are never taken for photos themselves."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from workbench.core.options import ImportOptions
from workbench.readers.detection.image_names import name_within
from workbench.readers.files import files_below, plain_path
from workbench.readers.name_patterns import core_of, cores_by_pattern, plain_core, shared_pattern
from workbench.readers.path_words import is_photo_folder
from workbench.readers.photo_folders import Photos
from workbench.readers.photos import is_photo, photos_within, subfolders_of
from workbench.readers.segmentation.label_sets import LabelSet, look_like_labels
from workbench.readers.segmentation.sides import LabelSides

_MOST_FOLDERS_TRIED = 12


def photos_behind(
    sides: LabelSides, truth: LabelSet, options: ImportOptions, names: list[str]
) -> tuple[Path | None, list[str]]:
    """Returns the folder of the photos, or None, and the names that they have there."""
    given = options.images or sides.photos
    if given and not given.is_dir():
        return Photos(given).folder_for(truth.path, names), names
    if given and (holder := photos_within(given, names)):
        return holder, names
    pattern = shared_pattern(names)
    short = [core_of(name, pattern) or name for name in names]
    choices = [given] if given else list(dict.fromkeys(_near(sides, truth)))
    for folder in choices[:_MOST_FOLDERS_TRIED]:
        files = [file for file in files_below(folder) if is_photo(file)]
        for own in (names, short):
            if found := _names_in(folder, files, own, is_given=given is not None):
                return folder, found
    return given, names


def _near(sides: LabelSides, truth: LabelSet) -> Iterator[Path]:
    path = plain_path(truth.path)
    # In annotations/val, the photos are in images/val.
    for home in (path, path.parent):
        siblings = (sibling for sibling in subfolders_of(home.parent) if is_photo_folder(sibling.name))
        yield from filter(Path.is_dir, (sibling / path.relative_to(home) for sibling in siblings))
    yield from filter(Path.is_dir, [path])
    labels = {plain_path(own.path) for own in (*sides.truths, *(model.labels for model in sides.models))}
    yield from (far for far in Photos(None, sides.folders).in_project(path) if plain_path(far) not in labels)


def _names_in(folder: Path, files: Sequence[Path], names: Sequence[str], *, is_given: bool) -> list[str] | None:
    """Returns each image's name in the folder, or None unless it has photos of most of them."""
    for suffix in dict.fromkeys(file.suffix for file in files):
        alike = [file for file in files if file.suffix == suffix]
        stems = [name_within(folder, file) for file in alike]
        exact = {stem: place for place, stem in enumerate(stems)}
        for places in cores_by_pattern(stems).values():
            found = {name: exact.get(name, places.get(plain_core(name))) for name in names}
            photos = [alike[place] for place in found.values() if place is not None]
            is_enough = len(set(photos)) > (0 if is_given else len(names) / 2)
            if is_enough and (is_given or is_photo_folder(folder.name) or not look_like_labels(photos)):
                return [name if place is None else stems[place] for name, place in found.items()]
    return None
