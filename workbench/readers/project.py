"""Looking through a project's folder."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.readers.files import folder_contents, plain_path
from workbench.readers.path_words import is_telling, leaning, natural_order
from workbench.readers.photos import is_photo
from workbench.utils.caching import cached_property

_DEEPEST = 8
_TOOLS_FOLDERS = ("__pycache__", "node_modules", "site-packages", "wandb", "mlruns")


@dataclass(frozen=True, eq=False)
class Folder:
    path: Path
    root: Path  # the folder that the user gave
    files: Sequence[Path]

    @cached_property
    def images(self) -> list[Path]:
        return list(filter(is_photo, self.files))


def folders_in(root: Path) -> Iterator[Folder]:
    """Yields the folder and those below it, in natural order. Raises `InputError` if they hold too many files."""
    root = plain_path(root) if root.name in ("", "..") else root
    waiting, seen, count = [(root, 0)], set(), 0
    while waiting:
        path, depth = waiting.pop()
        try:
            files, subfolders = folder_contents(path)
        except InputError:
            if path == root:
                raise
            continue
        # Data sets are often linked into a project, and a link may lead back up.
        if (place := path.resolve()) in seen or (path != root and path / "pyvenv.cfg" in files):
            continue
        seen.add(place)
        if (count := count + len(files)) > limits.FOLDER_FILES or len(seen) > limits.FOLDERS:
            raise InputError(
                f"{root.name} is past the limit of {limits.FOLDER_FILES:,} files in {limits.FOLDERS:,} folders. "
                "Give the truth and the predictions in it instead."
            )
        yield Folder(path, root, files)
        below = [each for each in subfolders if each.name not in _TOOLS_FOLDERS] if depth < _DEEPEST else []
        waiting += [
            (each, depth + 1) for each in sorted(below, key=lambda each: natural_order(each.name), reverse=True)
        ]


def shared_depth(first: Path, second: Path) -> int:
    """Returns how many of the folders above the second path hold the first."""
    return sum(plain_path(first).is_relative_to(above) for above in plain_path(second).parents)


def recurring_names(folders: Iterable[Folder]) -> set[str]:
    """Returns the names that several folders have, as a camera's has among the truth and the predictions."""
    return {name for name, count in Counter(folder.path.name for folder in folders).items() if count > 1}


def merged_sets(
    sets: Mapping[Path, Sequence[Path]], root: Path, is_part: Callable[[str], bool], *, is_truth: bool
) -> dict[Path, list[Path]]:
    """Returns the folders that each hold one set of labels, from those that hold a file for each image.

    Subfolders for cities, cameras or videos are parts of one set. Those for models or epochs are sets of their own:
    they hold files of the same names, and `is_part` does not know them.
    """
    merged = {folder: list(files) for folder, files in sets.items()}
    for depth in range(max((len(folder.parts) for folder in merged), default=0), len(root.parts), -1):
        families: defaultdict[Path, list[Path]] = defaultdict(list)
        for folder in merged:
            if len(folder.parts) == depth and not is_telling(folder.name):
                families[folder.parent].append(folder)
        for parent, children in families.items():
            is_true = (is_truth and parent == root) or leaning([parent.name]) < 0
            are_known = all(is_part(child.name) for child in children)
            if is_true or are_known or _are_disjoint([merged[child] for child in children]):
                merged[parent] = [*merged.get(parent, ()), *(file for child in children for file in merged.pop(child))]
    return dict(sorted(merged.items(), key=lambda pair: natural_order(pair[0])))


def _are_disjoint(sets: Collection[Sequence[Path]]) -> bool:
    stems = [{file.stem for file in files} for files in sets]
    return len(sets) > 1 and len(set().union(*stems)) == sum(map(len, stems))


@dataclass(frozen=True, eq=False)
class Given:
    """The folders and the list of names among the paths of one request."""

    folders: Sequence[Path] = ()
    names: Path | None = None
    _walks: dict[Path, list[Folder]] = field(default_factory=dict, init=False)

    def below(self, root: Path) -> list[Folder]:
        """Returns the `folders_in` a folder, which is looked through only once."""
        if root not in self._walks:
            self._walks[root] = list(folders_in(root))
        return self._walks[root]
