"""Opening a user's file, with every failure put in plain words."""

import gzip
import io
import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO, cast

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.reading_errors import EncodingError
from workbench.core.remedies import OptionValue, remedy
from workbench.utils.progress import Progress

_FILES_A_STEP = 100
_GZIP_RATIO = 1032  # the most that deflate can reach


@contextmanager
def reading(path: Path, encoding: str = "utf-8") -> Iterator[None]:
    """Checks the file's size, and turns the system's errors inside the block into input errors."""
    try:
        if (size := path.stat().st_size) > limits.FILE_BYTES:
            raise InputError(
                f"{path.name} holds {size / 2**30:.1f} GiB, and the limit is {limits.FILE_BYTES // 2**30} GiB. "
                "Keep only the columns or rows that you need."
            )
        yield
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the path.") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError(f"{path.name} is a damaged or cut-off gzip file. Pack it again.") from None
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror or error}.") from None
    except UnicodeError:
        raise EncodingError(
            f"{path.name} is not {encoding} text.",
            remedy(
                "If it is text, name its encoding with ",
                OptionValue("encoding"),
                " (such as cp1252, cp949 or utf-16), or save it as UTF-8.",
            ),
        ) from None


def read_text(path: Path, encoding: str, characters: int = -1) -> str:
    with reading(path, encoding), io.TextIOWrapper(open_bytes(path, whole=characters < 0), encoding) as file:
        return file.read(characters).removeprefix("\ufeff")


def read_verbatim(path: Path, encoding: str) -> str:
    """Returns the text with its own line ends and any byte order mark, so that it can be written back as it was."""
    with reading(path, encoding), open_bytes(path, whole=True) as file:
        return file.read().decode(encoding)


def first_bytes(path: Path) -> bytes:
    with reading(path), path.open("rb") as file:
        return file.read(8)


def open_bytes(path: Path, *, whole: bool) -> BinaryIO:
    """Unpacked, if it is gzipped. One that is wanted `whole` is measured first, as its own record of that can lie."""
    if not first_bytes(path).startswith(b"\x1f\x8b"):
        return path.open("rb")
    if whole and path.stat().st_size * _GZIP_RATIO > limits.UNPACKED_BYTES:
        with gzip.open(path) as file:
            check_unpacked(path, file.seek(limits.UNPACKED_BYTES + 1))
    return cast(BinaryIO, gzip.open(path))


def check_unpacked(path: Path, size: int) -> None:
    if size > limits.UNPACKED_BYTES:
        raise InputError(
            f"{path.name} unpacks to more than the limit of {limits.UNPACKED_BYTES // 2**30} GiB. "
            "Keep only the columns or rows that you need."
        )


def unpacked_name(path: Path) -> Path:
    return Path(path.stem if path.suffix.lower() == ".gz" else path.name)


def check_size(path: Path, limit: int, kind: str) -> None:
    """Raises `InputError` if the file is past a limit in bytes that is lower for its kind than the general one."""
    with reading(path):
        if path.stat().st_size > limit:
            raise InputError(f"{path.name} is past the limit of {limit // 2**20:,} MiB for {kind}. Check the file.")


def folder_contents(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files and the subfolders, by name, without the hidden ones that systems leave behind."""
    with reading(folder), os.scandir(folder) as scan:
        entries = list(islice(scan, limits.FOLDER_FILES + 1))
        if len(entries) > limits.FOLDER_FILES:
            raise InputError(f"{folder.name} is past the limit of {limits.FOLDER_FILES:,} files. Split it.")
        shown = sorted((e for e in entries if not e.name.startswith((".", "__MACOSX"))), key=lambda e: e.name)
        return [folder / e.name for e in shown if e.is_file()], [folder / e.name for e in shown if e.is_dir()]


def files_below(folder: Path) -> list[Path]:
    """The files of a folder and of all its subfolders. Links to folders are not followed, as they may loop."""
    files: list[Path] = []
    waiting = [folder]
    while waiting:
        found, subfolders = folder_contents(waiting.pop())
        files += found
        waiting += [each for each in reversed(subfolders) if not each.is_symlink()]
        if len(files) > limits.FOLDER_FILES:
            raise InputError(f"{folder.name} is past the limit of {limits.FOLDER_FILES:,} files. Split it.")
    return files


def with_progress(paths: Sequence[Path], step: str, progress: Progress) -> Iterator[Path]:
    for index, path in enumerate(paths):
        if index % _FILES_A_STEP == 0:
            progress(step, index / len(paths))
        yield path


def plain_path(path: Path) -> Path:
    """Returns the path absolute and without "..", so that it has a name and a parent.

    Links are not resolved, as data sets are built of them.
    """
    return Path(os.path.abspath(path))  # noqa: PTH100
