"""Writing a truth's file or folder whole, or not at all."""

import gzip
import secrets
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from workbench.core.errors import InputError, writing
from workbench.readers.files import with_progress
from workbench.utils.atomic_write import atomic_write, real_path
from workbench.utils.progress import Progress
from workbench.utils.text import quoted

FileContent = bytes | Path | Callable[[], bytes]  # the bytes, a file to copy, or what makes the bytes when they are due


def encoded(text: str, encoding: str) -> bytes:
    try:
        return text.encode(encoding)
    except UnicodeEncodeError as error:
        letters = quoted(error.object[error.start : error.end])
        raise InputError(f"The truth is {encoding} text, which cannot hold {letters}. Save it as UTF-8.") from None


def write_file(path: Path, content: bytes) -> None:
    """It is packed if its name ends in .gz."""
    with writing(path), atomic_write(path) as draft:
        draft.write_bytes(gzip.compress(content) if path.suffix.lower() == ".gz" else content)


def write_folder(folder: Path, files: Mapping[Path, FileContent], progress: Progress) -> None:
    """The paths are relative. The folder must be new or empty, as labels that were left in it would count as truth."""
    target = real_path(folder)
    draft = target.parent / f".draft-{secrets.token_hex(6)}"
    with writing(folder):
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise InputError(f"{folder.name} exists already. Labels are written to a new or empty folder.")
        draft.mkdir(parents=True)
        try:
            for name in with_progress(list(files), f"Writing {folder.name}", progress):
                _write_new(draft / name, files[name])
            if target.exists():
                target.rmdir()
            draft.rename(target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _write_new(path: Path, content: FileContent) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, Path):
        # Never a link: trainers repair damaged JPEGs in place, which would change the original through it.
        shutil.copyfile(content, path)
    else:
        path.write_bytes(content if isinstance(content, bytes) else content())
