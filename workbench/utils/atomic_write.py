"""Writing a file whole, or not at all."""

import errno
import os
import secrets
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yields a draft with the path's suffix, which takes the path's place only once it is on the disk.

    A link is followed. A file that is replaced keeps its mode, and a write-protected one raises `OSError`.
    The draft lies beside its target, so a new file gets the permissions that its folder gives to any other.
    """
    target = real_path(path)
    _check_replaceable(target)
    draft = target.with_name(f".draft-{secrets.token_hex(6)}{path.suffix}")
    draft.touch(exist_ok=False)
    try:
        if target.exists():
            _copy_permissions(target.stat(), draft)
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def real_path(path: Path) -> Path:
    """Returns where a write would land: links are followed, and "new/.." is undone even before "new" exists."""
    return Path(os.path.realpath(path))


def _check_replaceable(target: Path) -> None:
    """A rename asks only for the right to write in the folder, so the file's own protection is checked here."""
    if not target.exists():
        return
    if not target.is_file():
        raise OSError(errno.EEXIST, "it is a folder or a device")
    # The administrator has access to everything, so the mode is looked at as well.
    if not os.access(target, os.W_OK) or not target.stat().st_mode & _WRITE_BITS:
        raise OSError(errno.EACCES, "it is write-protected")


def _copy_permissions(old: os.stat_result, draft: Path) -> None:
    """Only some users may give a file away, and some file systems have no modes."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(draft, -1, old.st_gid)
            os.chown(draft, old.st_uid, -1)
    with suppress(OSError):
        draft.chmod(stat.S_IMODE(old.st_mode))
