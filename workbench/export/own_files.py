"""Files whose names an export makes up. They replace only what an earlier export wrote and nobody has changed."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from workbench.core.errors import InputError, writing
from workbench.utils.atomic_write import atomic_write, real_path
from workbench.utils.text import listed

RECORD_NAME = ".workbench-exports"


class ExportFolder:
    """A hidden record in the folder has a line for each file that was written, with its SHA-256 and its name."""

    def __init__(self, folder: Path, names: Sequence[str]) -> None:
        """Makes the folder. Raises `InputError`, and writes nothing, if a file of the user's has one of the names."""
        self._folder = real_path(folder)
        self._record = self._folder / RECORD_NAME
        with writing(folder):
            if self._record.is_symlink():
                raise InputError(f"{RECORD_NAME} in {self._folder.name} is a link. Remove it, and export again.")
            self._lines = set(self._record.read_bytes().splitlines()) if self._record.is_file() else set()
            self._refuse_foreign(names)
            self._folder.mkdir(parents=True, exist_ok=True)

    @contextmanager
    def new_file(self, name: str) -> Iterator[Path]:
        """Yields a draft, which becomes the file of that name."""
        path = self._folder / name
        with writing(path), atomic_write(path) as draft:
            yield draft
            self._refuse_foreign([name])  # the user may have saved a file since the export began
            # The line comes before the file, and older lines stay, so an interruption leaves no file unknown.
            self._remember(_line(draft, name))

    def _refuse_foreign(self, names: Sequence[str]) -> None:
        foreign = [name for name in names if self._is_foreign(name)]
        if foreign:
            raise InputError(
                f"{self._folder.name} already holds {listed(foreign)}. An export replaces only the files that an "
                "earlier one wrote, and that have not been changed since. Choose another folder, or make room there."
            )

    def _is_foreign(self, name: str) -> bool:
        path = self._folder / name
        if path.is_file():
            return _line(path, name) not in self._lines
        return os.path.lexists(path)

    def _remember(self, line: bytes) -> None:
        if line in self._lines:
            return
        with self._record.open("ab") as record:
            record.write(b"\n" + line)  # an earlier line may have been cut off
        self._lines.add(line)


def _line(path: Path, name: str) -> bytes:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return os.fsencode(f"{digest}  {name}")
