"""Pipes, which can be read only once. The readers look at a file several times, so they get a copy."""

import atexit
import os
import shutil
import stat
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

from workbench.core import limits
from workbench.core.errors import InputError

_STANDARD_INPUT = Path("-")
_CHUNK_BYTES = 1 << 20
_folders: set[Path] = set()


def is_pipe(path: Path) -> bool:
    """Returns whether the path is a pipe, or "-" for the standard input."""
    try:
        return path == _STANDARD_INPUT or stat.S_ISFIFO(os.stat(path).st_mode)  # noqa: PTH116
    except (OSError, ValueError):
        return False


def is_copy_of_pipe(path: Path) -> bool:
    """Returns whether `copy_of_pipe` made this file, which is then gone once the program ends."""
    return path.parent in _folders


def copy_of_pipe(path: Path) -> Path:
    """Returns a temporary file with all that the pipe holds. It is deleted when the program ends."""
    folder = Path(tempfile.mkdtemp(prefix="workbench-"))
    _folders.add(folder)
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    is_standard = path == _STANDARD_INPUT
    copy = folder / ("stdin" if is_standard else path.name)
    with nullcontext(sys.stdin.buffer) if is_standard else path.open("rb") as pipe, copy.open("wb") as file:
        while chunk := pipe.read(_CHUNK_BYTES):
            if file.tell() + len(chunk) > limits.FILE_BYTES:
                raise InputError(f"{copy.name} holds more than the limit of {limits.FILE_BYTES // 2**30} GiB.")
            file.write(chunk)
    return copy
