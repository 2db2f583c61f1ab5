"""The account of a folder that was given: what in it was read, and what was not."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from workbench.core.inventory import InputItem
from workbench.readers.files import folder_contents, plain_path
from workbench.readers.photos import is_photo
from workbench.utils.text import counted

_MOST_NAMED = 30  # of the unread files of one suffix in one folder; the others are counted
_NO_PREDICTIONS = "No predictions were found there. Ultralytics saves them with save_json=True."


def unread_parts(folder: Path, read: Iterable[Path], warnings: Mapping[Path, str]) -> Iterator[InputItem]:
    """Yields whatever the folder holds beside the files that were read, with the warnings that some paths have."""
    folder, files_read = plain_path(folder), list(read)
    homes = {home: plain_path(home) for home in {path.parent for path in files_read}}
    paths = {homes[path.parent] / path.name for path in files_read}
    warnings = {plain_path(path): warning for path, warning in warnings.items()}
    opened = {parent for home in homes.values() for parent in (home, *home.parents)}
    opened |= {parent for path in warnings for parent in path.parents}
    waiting = [folder]
    while waiting:
        home = waiting.pop()
        files, subfolders = folder_contents(home)
        prefix = "" if home == folder else f"{home.relative_to(folder).as_posix()}/"
        for name, warning in _unread_files([file for file in files if file not in paths], warnings):
            yield InputItem("file", prefix + name, folder.name, warning=warning)
        waiting += [subfolder for subfolder in subfolders if subfolder in opened]
        has_runs = home.parent.name == "runs" and any(subfolder in opened for subfolder in subfolders)
        for subfolder in subfolders:
            if subfolder not in opened or subfolder in warnings:
                is_empty_run = has_runs and subfolder.name.startswith("val")
                warning = warnings.get(subfolder) or (_NO_PREDICTIONS if is_empty_run else "")
                yield InputItem("folder", prefix + subfolder.name, folder.name, warning=warning)


def _unread_files(files: Sequence[Path], warnings: Mapping[Path, str]) -> Iterator[tuple[str, str]]:
    """Yields names and warnings. Images, and the rest of many alike, are counted under one name."""
    seen: Counter[str] = Counter()
    images = Counter(file.suffix.lower() for file in files if is_photo(file))
    for file in files:
        suffix = file.suffix.lower()
        if suffix not in images:
            seen[suffix] += 1
            if seen[suffix] <= _MOST_NAMED or file in warnings:
                yield file.name, warnings.get(file, "")
    for suffix, count in images.items():
        yield f"*{suffix} ({counted(count, 'image')})", ""
    for suffix, count in seen.items():
        if count > _MOST_NAMED:
            yield f"*{suffix} ({count - _MOST_NAMED:,} more)", ""
