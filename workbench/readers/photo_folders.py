"""Finding the folder that holds a truth's images."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from workbench.core.errors import InputError
from workbench.core.images import PhotoSource
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.files import plain_path
from workbench.readers.path_words import is_photo_folder, leaning_of, split_in
from workbench.readers.photos import holds_any, photo_path, photos_within, subfolders_of, swap_folder
from workbench.readers.project import Folder, shared_depth

Sizes = dict[PhotoSource, tuple[int, int] | None]

_LEVELS_UP = 4
_NAMES_TRIED = 8
_MOST_FOLDERS_TRIED = 200


@dataclass(frozen=True, eq=False)
class Photos:
    """Where images may be, and the sizes of those that have been measured."""

    given: Path | None
    project: Sequence[Folder] = ()
    sizes: Sizes = field(default_factory=dict)

    def folder_for(self, truth: Path, names: Sequence[str]) -> Path | None:
        """Returns the given folder, or else the nearest to the truth that holds its images, or None."""
        if self.given and not self.given.is_dir():
            advice = remedy(OptionValue("images"), " takes the folder that holds the images.")
            raise InputError(f"{self.given} is not a folder.", advice)
        if self.given:
            return photos_within(self.given, names) or self.given
        truth = plain_path(truth)
        return _beside(truth, names) or next(
            (far for far in self._further_from(truth, names) if holds_most(far, names)), None
        )

    def _further_from(self, truth: Path, names: Sequence[str]) -> Iterator[Path]:
        """Yields the folders above the truth and in its project that may hold its images, the nearest first."""
        split = split_in(truth)
        first_folder = next((part for name in names[:1] for part in PureWindowsPath(name).parts[:-1]), None)
        for above in truth.parents[:_LEVELS_UP]:
            # The names may be paths from the project's own folder.
            if first_folder and any(path.name == first_folder for path in subfolders_of(above)):
                yield above
            for folder in (path for path in subfolders_of(above) if is_photo_folder(path.name)):
                yield from (path for path in (folder, *subfolders_of(folder)) if split_in(path) in (None, split))
        yield from self.in_project(truth)

    def in_project(self, truth: Path) -> Iterator[Path]:
        """Yields the project's folders of images that are of no other split than the truth, the nearest first."""
        split = split_in(truth)
        # A detector saves its images with its boxes drawn in.
        others = [each for each in self.project if each.images and leaning_of(each.path, each.root) <= 0]
        splits = {each: split_in(each.path, each.root) for each in others}
        others.sort(key=lambda each: (splits[each] != split, -shared_depth(each.path, truth)))
        yield from (each.path for each in others[:_MOST_FOLDERS_TRIED] if not split or splits[each] in (None, split))


def holds_most(folder: Path, names: Sequence[str]) -> bool:
    """Returns whether it holds over half of a sample of the named images."""
    sample = names[:: max(len(names) // _NAMES_TRIED, 1)]
    return 2 * sum(photo_path(folder, name) is not None for name in sample) > len(sample)


def _beside(truth: Path, names: Sequence[str]) -> Path | None:
    """Returns a folder beside the truth or beside its folder, as in annotations/ and val2017/."""
    home = truth if truth.is_dir() else truth.parent
    if (paired := swap_folder(home, "labels", "images")) and holds_any(paired, names):
        return paired
    nearby = (photos_within(folder, names) for folder in (home, *_likely_siblings(home, truth)))
    return next(filter(None, nearby), None)


def _likely_siblings(home: Path, truth: Path) -> list[Path]:
    """Other data sets may lie beside this one with the same file names, so a sibling needs a telling name."""
    siblings = subfolders_of(home.parent)
    if home.name.lower() in ("annotations", "labels"):
        return sorted((each for each in siblings if leaning_of(each) < 2), key=lambda each: each.name not in truth.stem)
    return [folder for folder in siblings if is_photo_folder(folder.name)]
