"""The boxes that lie in the folders of a project."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.options import ImportOptions
from workbench.readers.detection.class_names import is_names_list
from workbench.readers.detection.formats.text_rows import is_companion
from workbench.readers.detection.formats.yolo import label_folders_of
from workbench.readers.detection.sources import (
    BOX_SUFFIXES,
    FILES_SNIFFED,
    TEXT,
    FileFormat,
    FolderFormat,
    Source,
    are_apart,
    are_labels,
    file_source,
    holds_only_names,
    with_splits_apart,
)
from workbench.readers.files import plain_path
from workbench.readers.project import Folder, merged_sets


@dataclass
class FoundBoxes:
    """What one given folder holds."""

    root: Path
    whole: list[Source] = field(default_factory=list)  # files that cover many images
    by_folder: defaultdict[FolderFormat, dict[Path, list[Path]]] = field(default_factory=lambda: defaultdict(dict))
    names: list[Path] = field(default_factory=list)  # lists of classes
    faults: list[InputError] = field(default_factory=list)  # of files that could not be looked into

    def sources(self, is_part: Callable[[str], bool], *, is_truth: bool) -> list[Source]:
        """Returns each set of boxes once. `is_part` knows the subfolders that are only a part of a set."""
        sources = list(self.whole)
        for format, sets in self.by_folder.items():
            merged = merged_sets(sets, self.root, is_part, is_truth=is_truth) | _videos_together(sets)
            for folder, files in merged.items():
                sources.append(
                    Source(folder, format, tuple(files), (folder,), None if folder == self.root else self.root)
                )
        return sources


def boxes_in(folders: Sequence[Folder], options: ImportOptions) -> FoundBoxes:
    """Returns the boxes in a given folder, which is the first, and in those below it."""
    found = FoundBoxes(folders[0].root)
    for folder in folders:
        _look_into(folder, found, options.for_file(folder.path))
    known = [place for source in found.whole for place in _places_covered_by(source, options)]
    for sets in found.by_folder.values():
        for path in [path for path in sets if any(map(plain_path(path).is_relative_to, known))]:
            del sets[path]
    return found


def _places_covered_by(source: Source, options: ImportOptions) -> list[Path]:
    """Returns the folders that hold the same boxes again."""
    if source.split_key:
        return label_folders_of(source.path, source.split_key, options.for_file(source.path).encoding)
    # A run may have saved its boxes twice, and only its JSON is sure to have the scores.
    return [plain_path(source.path).parent / "labels"] if _is_of_an_ultralytics_run(source.path) else []


def _is_of_an_ultralytics_run(path: Path) -> bool:
    return path.name.endswith("predictions.json") and not (path.parent / "images").is_dir()


def _look_into(folder: Folder, found: FoundBoxes, options: ImportOptions) -> None:
    by_suffix: defaultdict[str, list[Path]] = defaultdict(list)
    for file in folder.files:
        suffix = file.suffix.lower()
        if (suffix in BOX_SUFFIXES or is_names_list(file)) and not is_companion(file, options.encoding):
            by_suffix[suffix].append(file)
        elif is_names_list(file):
            found.names.append(file)
    kinds: list[tuple[FolderFormat, list[Path]]] = []
    whole: list[Source] = []
    for suffix, files in by_suffix.items():
        try:
            if suffix in TEXT.suffixes and not are_apart(files, options):
                kinds += [(TEXT, files)] if are_labels(files, options) else []
                continue
        except InputError as fault:
            found.faults.append(fault)
            continue
        for source in _recognised(files, found, options):
            if isinstance(source.format, FileFormat) or source.format is TEXT:
                whole.append(replace(source, root=folder.root))
            else:
                kinds.append((source.format, files))
                break
    for source in whole:
        try:
            if holds_only_names(source, options):
                found.names.append(source.path)
            else:
                found.whole += with_splits_apart(source, options)
        except InputError as fault:
            found.faults.append(fault)
    if kinds:
        format, files = max(kinds, key=lambda kind: len(kind[1]))
        if len(files) > 1 or not whole:
            found.by_folder[format][folder.path] = files


def _recognised(files: Sequence[Path], found: FoundBoxes, options: ImportOptions) -> Iterator[Source]:
    """Yields the files that hold boxes, and gives up on a folder whose first files hold none."""
    misses = 0
    for file in files:
        source = None
        try:
            source = file_source(file, options)
        except InputError as fault:
            found.faults.append(fault)
        if source:
            yield source
        elif (misses := misses + 1) == FILES_SNIFFED:
            return


def _videos_together(sets: dict[Path, list[Path]]) -> dict[Path, list[Path]]:
    """Returns MOT's truths, which lie in VIDEO/gt/gt.txt, as one set for each folder of several videos."""
    videos: defaultdict[Path, list[Path]] = defaultdict(list)
    for folder, files in sets.items():
        if folder.name == "gt" and [file.name for file in files] == ["gt.txt"]:
            videos[folder.parent.parent] += files
    return {folder: files for folder, files in videos.items() if len(files) > 1}
