"""Telling whether an input is what it was."""

import hashlib
import os
import time
from collections.abc import Iterable
from pathlib import Path

from workbench.core.runs import Run
from workbench.readers.files import files_below, reading, with_progress
from workbench.readers.photos import PHOTO_SUFFIXES
from workbench.utils.progress import Progress

OF_PHOTOS = "photos"  # stands for the hash of a folder that holds no tables and no labels


def fingerprints_of(runs: Iterable[Run], progress: Progress) -> dict[Path, str | None]:
    """Returns the `fingerprint` of each path that the runs were read from.

    It is None for an input that has changed or gone since, so that no hash stands beside another file's numbers.
    """
    found: dict[Path, str | None] = {}
    readers = {path: run for run in runs for path in run.paths}
    for path, run in readers.items():
        of_labels = path in run.label_folders
        is_stale = has_changed(path, run.read_at, with_images=of_labels)
        found[path] = None if is_stale else fingerprint(path, progress, with_images=of_labels)
    return found


def has_changed(path: Path, since: int, *, with_images: bool = False) -> bool:
    """Returns whether a file or a folder has gone, or has been written to since that time in nanoseconds."""
    return not path.exists() or _is_touched(_files(path, with_images), since)


def fingerprint(path: Path, progress: Progress, *, with_images: bool = False) -> str:
    """Returns the SHA-256 of a file or folder, in hexadecimal.

    That of a folder covers the names and the contents of its tables and labels, and its images only if
    it is asked for `with_images`. A folder that has none of these gives `OF_PHOTOS`.
    """
    progress(f"Checking {path.name}", 0)
    if not path.is_dir():
        with reading(path), path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    digest, files = hashlib.sha256(), _files(path, with_images)
    for each in with_progress(files, f"Checking {path.name}", progress):
        with reading(each), each.open("rb") as file:
            digest.update(os.fsencode(each.relative_to(path).as_posix()) + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest() if files else OF_PHOTOS


def _files(path: Path, with_images: bool) -> list[Path]:
    from workbench.readers.sniff import SUFFIXES

    suffixes = (".names", *SUFFIXES, *(PHOTO_SUFFIXES if with_images else ()))
    return [each for each in files_below(path) if each.suffix.lower() in suffixes] if path.is_dir() else [path]


def _is_touched(files: list[Path], since: int) -> bool:
    # A file from a machine with a fast clock may bear a time that is still to come.
    facts, now = [each.stat() for each in files], time.time_ns()
    return any(since < moment <= now for each in facts for moment in (each.st_mtime_ns, each.st_ctime_ns))
