"""Folders of label images, and the pairs of files that two of them make."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from workbench.core.errors import InputError
from workbench.core.options import PairBy, Split
from workbench.readers.detection.image_names import match_names, name_within
from workbench.readers.detection.joining.image_join import positions_by_order
from workbench.readers.files import plain_path
from workbench.readers.name_patterns import core_of, cores_by_pattern, plain_core
from workbench.readers.path_words import leaning_of, split_in
from workbench.readers.segmentation.label_images import glimpse_of
from workbench.readers.segmentation.label_values import MOST_CLASSES_IN_AN_IMAGE, as_greys
from workbench.utils.arrays import Bools
from workbench.utils.caching import cached_property
from workbench.utils.text import listed

IMAGES_SNIFFED = 3
_MAIN_COLOURS, _MAIN_COLOURS_SHARE = 32, 0.85
_FEW_COLOURS = 256
_MIDDLE_GREYS_SHARE = 0.2


def look_like_labels(files: Sequence[Path], *, is_lenient: bool = False) -> bool:
    """Returns whether a sample of the images are no photos. If `is_lenient`, half of a mask may be blurred."""
    return all(
        _looks_like_labels(file, _time_of(file), is_lenient) for file in files[:: len(files) // IMAGES_SNIFFED + 1]
    )


def _time_of(file: Path) -> int:
    return file.stat().st_mtime_ns if file.exists() else 0


@lru_cache(maxsize=256)
def _looks_like_labels(file: Path, written_at: int, is_lenient: bool) -> bool:
    """A photo has many colours, or many greys that are spread evenly. A blurred mask has few between its two ends."""
    try:
        image = glimpse_of(file)
    except InputError:
        return True  # reading the folder will name it
    values, counts = np.unique(image.codes, return_counts=True)
    if image.palette and len(values) > MOST_CLASSES_IN_AN_IMAGE:
        return False
    if (greys := as_greys(values)) is None:
        is_flat = np.sort(counts)[-_MAIN_COLOURS:].sum() >= _MAIN_COLOURS_SHARE * counts.sum()
        return not image.is_lossy and (len(values) <= _FEW_COLOURS or bool(is_flat))
    middle = counts[(greys > 32) & (greys < 224)].sum() / counts.sum()
    return len(values) <= MOST_CLASSES_IN_AN_IMAGE or bool(middle <= (0.5 if is_lenient else _MIDDLE_GREYS_SHARE))


@dataclass(frozen=True, eq=False)
class LabelSet:
    """The images of one folder, or a lone one."""

    path: Path
    images: Sequence[Path]
    root: Path | None  # the folder in which it was found, unless it was given itself

    @cached_property
    def leaning(self) -> int:
        return leaning_of(self.path, self.root)

    @cached_property
    def split(self) -> Split | None:
        return split_in(self.path, self.root)

    @property
    def title(self) -> str:
        return plain_path(self.path).name

    @cached_property
    def files(self) -> list[Path]:
        """Its images, without photos that have a suffix of their own."""
        by_suffix: defaultdict[str, list[Path]] = defaultdict(list)
        for image in self.images:
            by_suffix[image.suffix.lower()].append(image)
        if len(by_suffix) == 1:
            return list(self.images)
        suffixes = {suffix for suffix, own in by_suffix.items() if self.has_labels_among(own)}
        return [image for image in self.images if image.suffix.lower() in suffixes or not suffixes]

    @cached_property
    def names(self) -> list[str]:
        return [name_within(self.path, file) for file in self.files]

    @cached_property
    def cores(self) -> dict[str, dict[str, int]]:
        """For each pattern of its names, the place of the file that each core stands for."""
        return cores_by_pattern(self.names)

    def are_labels(self, files: Sequence[Path]) -> bool:
        return look_like_labels(files, is_lenient=self.leaning != 0 or self.root is None)

    def has_labels_among(self, files: Sequence[Path]) -> bool:
        """Photos and masks may take turns, so a few neighbours are looked at."""
        middle = len(files) // 2
        return any(self.are_labels([file]) for file in dict.fromkeys((*files[middle : middle + 4], *files[-1:])))


@dataclass(frozen=True)
class FilePairs:
    """Every label image of the truth, each with its name and its prediction, if it has one."""

    names: list[str]
    truths: list[Path]
    predictions: list[Path | None]
    lone_predictions: list[Path]

    @property
    def is_answered(self) -> Bools:
        return np.array([file is not None for file in self.predictions], dtype=bool)

    @property
    def answered(self) -> list[tuple[Path, Path]]:
        return [(truth, file) for truth, file in zip(self.truths, self.predictions, strict=True) if file]


def paired_files(truth: LabelSet, model: LabelSet, patterns: tuple[str, str], by: PairBy) -> FilePairs:
    """Returns the files that fit the patterns, in pairs. Raises `InputError` if a name could mean two images."""
    if not truth.path.is_dir() and not model.path.is_dir():
        return FilePairs([truth.path.stem], [truth.path], [model.path], [])
    true_files, files = _fitting(truth, patterns[0]), _fitting(model, patterns[1])
    # In one folder, a file that fits both patterns belongs to the one that says more.
    if len(patterns[0]) > len(patterns[1]):
        files = {file: core for file, core in files.items() if file not in true_files}
    else:
        true_files = {file: core for file, core in true_files.items() if file not in files}
    for labels, own in ((truth, true_files), (model, files)):
        _check_distinct(labels, own)
    true_names, names = list(true_files.values()), list(files.values())
    if by is PairBy.ORDER:
        positions = positions_by_order(names, true_names)
    else:
        place = f"{model.title} and {truth.title}"
        positions = match_names(names, true_names, place, drops_hashes=by is PairBy.ORIGINAL_NAME)
    partners = {position: file for position, file in zip(positions, files, strict=True) if position >= 0}
    kin = _kin_among(truth, true_files) | _kin_among(model, files)
    kept = [(place, file) for place, file in enumerate(true_files) if place in partners or file not in kin]
    taken = set(partners.values()) | kin
    return FilePairs(
        [true_names[place] for place, _ in kept],
        [file for _, file in kept],
        [partners.get(place) for place, _ in kept],
        [file for file in files if file not in taken],
    )


def _fitting(labels: LabelSet, pattern: str) -> dict[Path, str]:
    cores = ((file, core_of(name, pattern)) for file, name in zip(labels.files, labels.names, strict=True))
    return {file: core for file, core in cores if core}


def _kin_among(labels: LabelSet, files: dict[Path, str]) -> set[Path]:
    """Returns the files that only show another's image in another way, as 7_overlay does beside 7."""
    cores = set(map(plain_core, files.values()))
    kin = set()
    for pattern, places in labels.cores.items():
        for core, place in places.items() if pattern != "*" else ():
            file = labels.files[place]
            if file in files and core in cores and core != plain_core(files[file]):
                kin.add(file)
    return kin


def _check_distinct(labels: LabelSet, files: dict[Path, str]) -> None:
    if twice := {core for core, count in Counter(files.values()).items() if count > 1}:
        alike = listed(file.name for file, core in files.items() if core in twice)
        raise InputError(f"{labels.title} has several label images of one name: {alike}. Keep one of each.")
