"""The journal of unsaved corrections, from which they can be had again after the process has been killed."""

import json
import os
import secrets
from contextlib import suppress
from functools import reduce
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, Signal

from workbench.core.corrections import Corrections, corrections_json, read_corrections, with_new_ones
from workbench.core.errors import InputError, writing
from workbench.model.workspace import Workspace
from workbench.readers.files import plain_path
from workbench.utils.atomic_write import atomic_write
from workbench.workspace.request import Request


class Journal(QObject):
    """Each window writes a corrections file of its own, and holds its lock for as long as it lives."""

    found = Signal(int)  # how many corrections an earlier window left for the files that have just been opened

    def __init__(self, workspace: Workspace, folder: Path) -> None:
        super().__init__(workspace)
        self._workspace, self._folder = workspace, folder
        self._path = folder / f"{secrets.token_hex(8)}.json"
        self._lock = _lock_of(self._path)
        self._left: dict[Path, Corrections] = {}
        self._saved: Corrections = ()
        workspace.corrections_changed.connect(self._write)
        workspace.saver.saved.connect(self._note_saved)
        workspace.loaded.connect(self._start_afresh)

    def restore(self) -> None:
        """Adds the corrections that were `found` to those in force."""
        self._workspace.review.add_new(reduce(with_new_ones, self._left.values(), ()))
        if self._path.exists():
            self.discard()

    def discard(self) -> None:
        """Deletes the journals that were `found`."""
        for path in self._left:
            path.unlink(missing_ok=True)
        self._left = {}

    def close(self) -> None:
        """The user has saved the work, or has chosen to lose it."""
        self._path.unlink(missing_ok=True)
        self._lock.unlock()

    @property
    def _inputs(self) -> list[str]:
        return [str(plain_path(path)) for path in self._workspace.state.inputs]

    def _write(self) -> None:
        corrections = self._workspace.state.settings.corrections
        try:
            with writing(self._path):
                if corrections == self._saved:
                    self._path.unlink(missing_ok=True)
                    return
                self._folder.mkdir(parents=True, exist_ok=True)
                if not self._lock.isLocked():
                    self._lock.tryLock(0)
                with atomic_write(self._path) as draft:
                    draft.write_bytes(corrections_json(corrections, inputs=list(map(ascii, self._inputs))))
        except InputError as error:
            cause = f"The journal of corrections failed, so save the workspace often. {error.cause}"
            self._workspace.failed.emit(InputError(cause), None)

    def _note_saved(self) -> None:
        if not self._workspace.saver.has_unsaved_work:
            self._saved = self._workspace.state.settings.corrections
            self._write()

    def _start_afresh(self, request: Request) -> None:
        if request.is_resuming:
            return
        self.close()
        self._saved, self._left = self._workspace.state.settings.corrections, {}
        inputs = set(map(ascii, self._inputs))
        for path in sorted(self._folder.glob("[!.]*.json"), key=os.path.getmtime):
            if (lock := _lock_of(path)).tryLock(0):
                # A journal that cannot be read is left where it is.
                with suppress(OSError, ValueError, InputError):
                    if inputs & set(json.loads(path.read_bytes()).get("inputs", ())):
                        self._left[path] = read_corrections(path)
                lock.unlock()
        restored = reduce(with_new_ones, self._left.values(), self._saved)
        if len(restored) > len(self._saved):
            self.found.emit(len(restored) - len(self._saved))


def _lock_of(journal: Path) -> QLockFile:
    """Qt takes a lock for stale once its process has gone."""
    lock = QLockFile(str(journal.with_suffix(".lock")))
    lock.setStaleLockTime(0)
    return lock
