"""Which of the given paths hold label images, which of those is the truth, and which files belong together."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.options import ImportOptions, Task
from workbench.core.reading_errors import IncompleteError
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.detection.class_names import is_names_list
from workbench.readers.detection.image_names import match_names, name_within
from workbench.readers.detection.resolve_inputs import name_leaning
from workbench.readers.detection.sources import BOX_SUFFIXES, folder_sources
from workbench.readers.files import files_below, folder_contents, plain_path, reading
from workbench.readers.photos import find_photo_folder, is_photo, photos_within
from workbench.readers.segmentation.label_images import read_label_image
from workbench.readers.segmentation.label_values import MOST_CLASSES_IN_AN_IMAGE, as_greys
from workbench.utils.arrays import Bools
from workbench.utils.text import listed

_IMAGES_SNIFFED = 3
_FEW_COLOURS = 256
_PHOTO_FOLDERS = ("images", "jpegimages", "imgs", "img", "img_dir", "leftimg8bit")


@dataclass(frozen=True)
class LabelFolders:
    truth: Path
    models: tuple[Path, ...]
    photos: Path | None
    names: Path | None
    notes: tuple[Note, ...]


def label_folders(paths: Sequence[Path], held: Sequence[Path], options: ImportOptions) -> LabelFolders | None:
    """Returns the folders by their parts, or None if the paths are no run of label images.

    They are one if the task says so, or if two of them hold nothing but images of few colours. A lone image may stand
    for a folder. Raises `InputError` if the task says so, but the paths do not fit.
    """
    is_stated, stated = options.task == Task.SEGMENTATION, options.truth
    if not is_stated and (options.task or options.splits):
        return None
    names = [path for path in paths if is_names_list(path)]
    given = [path for path in (*paths, *filter(None, [stated])) if path not in names]
    if len(given) < 2:
        given = list(dict.fromkeys((*held, *given)))
    if other := next((path for path in given if not _holds_only_images(path, options, is_stated=is_stated)), None):
        if not is_stated:
            return None
        with reading(other):
            raise InputError(f"{plain_path(other).name} holds no label images. Give two folders of PNG files.")
    labels = [path for path in given if (is_stated and path == stated) or _looks_like_labels(path)]
    if len(labels) < 2 or (stated and stated not in labels):
        if not is_stated:
            return None
        raise _incomplete(given, labels, stated)
    truth, notes = (stated, []) if stated else _guessed_truth(labels)
    photos = options.images or next((path for path in given if path not in labels), None)
    models = tuple(path for path in labels if path != truth)
    return LabelFolders(truth, models, photos, options.names or next(iter(names), None), tuple(notes))


def images_in(path: Path) -> list[Path]:
    return list(filter(is_photo, files_below(path) if path.is_dir() else [path]))


def _holds_only_images(path: Path, options: ImportOptions, *, is_stated: bool) -> bool:
    if not path.is_dir():
        return is_photo(path)
    files, subfolders = folder_contents(path)
    # Labels of boxes lie in files of their own kinds, which the first look at most folders shows.
    if not is_stated and sum(file.suffix.lower() in BOX_SUFFIXES for file in files) > len(files) / 3 > 1:
        return False
    has_images = any(map(is_photo, files)) or (bool(subfolders) and bool(images_in(path)))
    return has_images and (is_stated or not folder_sources(path, options))


def _looks_like_labels(path: Path) -> bool:
    """A photo has many colours, or many greys that are spread evenly. A blurred mask has few between its two ends."""
    files = images_in(path)
    for file in files[:: len(files) // _IMAGES_SNIFFED + 1]:
        try:
            image = read_label_image(file)
        except InputError:
            continue  # reading the folder will name it
        values, counts = np.unique(image.codes, return_counts=True)
        greys = as_greys(values)
        if greys is None:
            if image.is_lossy or len(values) > _FEW_COLOURS:
                return False
        elif len(values) > MOST_CLASSES_IN_AN_IMAGE and counts[(greys > 32) & (greys < 224)].sum() > counts.sum() / 2:
            return False
    return True


def _incomplete(given: Sequence[Path], labels: Sequence[Path], stated: Path | None) -> InputError:
    if photos := [plain_path(path).name for path in given if path not in labels]:
        return InputError(
            f"{listed(photos)} holds images with many colours, as photos have. Label images have one value or colour "
            "for each class: save them as PNG, without blending or smoothing."
        )
    finding = f"{plain_path(given[0]).name} holds label images." if given else "No label images were given."
    return IncompleteError(finding, held=given, missing="the predictions" if stated else "the true label images")


def _guessed_truth(labels: Sequence[Path]) -> tuple[Path, list[Note]]:
    leanings = {path: name_leaning(path) for path in labels}
    # Of equals, the last is the truth, as on the command line.
    truth, second, *_ = sorted(labels, key=lambda path: (leanings[path], -labels.index(path)))
    if leanings[truth] < leanings[second]:
        return truth, []
    advice = remedy("Name the truth with ", OptionValue("truth"), ".")
    if len(labels) > 2:
        raise InputError(f"{listed(plain_path(path).name for path in labels)} each hold label images.", advice)
    message = f"{plain_path(second).name} is taken for the predictions, and {plain_path(truth).name} for the truth."
    return truth, [Note("truth-guessed", message, remedies=(advice,))]


@dataclass(frozen=True)
class FilePairs:
    """Every label image of the truth, each with its name and its prediction, if it has one."""

    names: list[str]
    truths: list[Path]
    predictions: list[Path | None]
    lone_predictions: list[Path]

    @property
    def is_answered(self) -> Bools:
        return np.array([file is not None for file in self.predictions])


def paired_files(truth: Path, predictions: Path) -> FilePairs:
    """Pairs the files by stem, or failing that, without the ending that all of a folder's stems share."""
    sides = images_in(truth), images_in(predictions)
    if not truth.is_dir() and not predictions.is_dir():
        return FilePairs([truth.stem], [truth], [predictions], [])
    stems = [
        [name_within(home, file) for file in files] for home, files in zip((truth, predictions), sides, strict=True)
    ]
    for home, own, files in zip((truth, predictions), stems, sides, strict=True):
        if twice := {stem for stem, count in Counter(own).items() if count > 1}:
            alike = listed(file.name for stem, file in zip(own, files, strict=True) if stem in twice)
            raise InputError(
                f"{plain_path(home).name} has several label images of one name: {alike}. Keep one of each."
            )
    place = f"{plain_path(predictions).name} and {plain_path(truth).name}"
    short = list(map(_without_ending, stems))
    for true_names, predicted_names in product((stems[0], short[0]), (stems[1], short[1])):
        if max(positions := match_names(predicted_names, true_names, place)) >= 0:
            break
    else:
        raise InputError(
            f"No image of {plain_path(predictions).name} ({listed(stems[1], 3)}) is in {plain_path(truth).name} "
            f"({listed(stems[0], 3)}). Label images pair by name, so check that the folders belong together."
        )
    partner = {position: file for position, file in zip(positions, sides[1], strict=True) if position >= 0}
    taken = set(partner.values())
    return FilePairs(
        true_names,
        sides[0],
        list(map(partner.get, range(len(true_names)))),
        [file for file in sides[1] if file not in taken],
    )


def _without_ending(stems: list[str]) -> list[str]:
    """Returns the stems without a shared ending such as "_mask"."""
    shared = os.path.commonprefix([stem[::-1] for stem in stems])[::-1]  # noqa: RUF071
    ending = re.search(r"(?:[-_.][A-Za-z][A-Za-z0-9]*)+$", shared)
    return [stem.removesuffix(ending[0]) for stem in stems] if ending else stems


def photo_folder(folders: LabelFolders, names: list[str]) -> tuple[Path | None, list[str]]:
    """Returns the folder of the photos, and the names that they have there. The labels themselves are never taken."""
    if folders.photos:
        if not folders.photos.is_dir():
            return find_photo_folder(folders.photos, folders.truth, names), names
        choices = [folders.photos]
    else:
        truth = plain_path(folders.truth)
        # In annotations/val, the photos are in images/val.
        siblings = ((each, home) for home in (truth, truth.parent) for each in _photo_folders_in(home.parent))
        choices = [each / truth.relative_to(home) for each, home in siblings]
    labels = {plain_path(path) for path in (folders.truth, *folders.models)}
    for choice, own in product(choices, (names, _without_ending(names))):
        if (found := photos_within(choice, own)) and plain_path(found) not in labels:
            return found, own
    return folders.photos, names


def _photo_folders_in(folder: Path) -> list[Path]:
    try:
        return [each for each in folder_contents(folder)[1] if each.name.lower() in _PHOTO_FOLDERS]
    except InputError:
        return []
