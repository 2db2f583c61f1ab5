"""The account of a folder that was given: what in it was read, and what was not."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.inventory import InputItem
from workbench.core.options import ImportOptions
from workbench.readers.detection.sources import (
    BOX_SUFFIXES,
    file_source,
    folder_sources,
    holds_only_names,
    is_validation_folder,
)
from workbench.readers.detection.text import is_companion
from workbench.readers.files import folder_contents, plain_path
from workbench.readers.photos import is_photo
from workbench.utils.text import counted

_MOST_NAMED = 30  # of the unread files of one suffix in one folder; the others are counted
_HOLDS_BOXES = "There are boxes in there. To score them, give their own path."
_NO_PREDICTIONS = "No predictions were found there. Ultralytics saves them with save_json=True."


def unread_parts(folder: Path, read: Iterable[Path], options: ImportOptions, *, is_truth: bool) -> Iterator[InputItem]:
    """Yields whatever the folder holds beside the paths that were read. What holds boxes gets a warning."""
    folder = plain_path(folder)
    paths = set(read)
    opened = {parent for home in {path.parent for path in paths} for parent in (home, *home.parents)}
    waiting = [folder]
    while waiting:
        home = waiting.pop()
        files, subfolders = folder_contents(home)
        prefix = "" if home == folder else f"{home.relative_to(folder).as_posix()}/"
        for name, warning in _unread_files([file for file in files if file not in paths], options):
            yield InputItem("file", prefix + name, folder.name, warning=warning)
        waiting += [each for each in subfolders if each in opened]
        has_runs = not is_truth and any(is_validation_folder(each) and each in opened for each in subfolders)
        for count, each in enumerate(each for each in subfolders if each not in opened):
            # Nobody expects a data set's training split to be scored beside its validation split.
            is_expected = is_truth and each.name.lower().startswith("train")
            warning = _HOLDS_BOXES if count < _MOST_NAMED and not is_expected and _has_boxes(each, options) else ""
            if has_runs and is_validation_folder(each):
                warning = warning or _NO_PREDICTIONS
            yield InputItem("folder", prefix + each.name, folder.name, warning=warning)


def _unread_files(files: Sequence[Path], options: ImportOptions) -> Iterator[tuple[str, str]]:
    """Yields names and warnings. Images, and the rest of many alike, are counted under one name."""
    seen: Counter[str] = Counter()
    warnings: dict[str, str] = {}
    for file in files:
        suffix = file.suffix.lower()
        seen[suffix] += 1
        if not is_photo(file) and seen[suffix] <= _MOST_NAMED:
            warning = _HOLDS_BOXES if suffix in BOX_SUFFIXES and _has_boxes(file, options) else ""
            warnings[suffix] = warnings.get(suffix) or warning
            yield file.name, warning
    for suffix, count in seen.items():
        if suffix not in warnings:
            yield f"*{suffix} ({counted(count, 'image')})", ""
        elif count > _MOST_NAMED:
            yield f"*{suffix} ({count - _MOST_NAMED:,} more)", warnings[suffix]


def _has_boxes(path: Path, options: ImportOptions) -> bool:
    try:
        if path.is_dir():
            return bool(folder_sources(path, options))
        source = None if is_companion(path, options.encoding) else file_source(path, options)
        return source is not None and not holds_only_names(source, options)
    except InputError:
        return False
