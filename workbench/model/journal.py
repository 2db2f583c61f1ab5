"""The journal of unsaved corrections, from which they can be had again after the process has been killed."""

import os
import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import msgspec
from PySide6.QtCore import QLockFile, QObject, Signal

from workbench.core.corrections import Corrections, corrections_json, read_corrections, with_new_ones, without
from workbench.core.errors import InputError, writing
from workbench.model.workspace import Workspace
from workbench.readers.files import plain_path
from workbench.readers.truth_identity import truth_digest, truth_path
from workbench.utils.atomic_write import atomic_write
from workbench.utils.text import listed
from workbench.workspace.request import Request


class _Head(msgspec.Struct):
    """What a journal holds beside the corrections that were in force."""

    inputs: list[str] = []  # the truth's paths, as `ascii` writes them
    truths: list[str] = []  # its digests, by which it is known once it has moved
    withdrawn: Corrections = ()  # the saved corrections that had been taken back


@dataclass(frozen=True)
class _Left:
    corrections: Corrections
    withdrawn: Corrections


class Journal(QObject):
    """Each window writes a corrections file of its own, and holds its lock for as long as it lives."""

    found = Signal(int)  # how many changes to the corrections an earlier window left for the truth just opened

    def __init__(self, workspace: Workspace, folder: Path) -> None:
        super().__init__(workspace)
        self._workspace, self.folder = workspace, folder
        self._path = folder / f"{secrets.token_hex(8)}.json"
        self._lock = _lock_of(self._path)
        self._left: dict[Path, _Left] = {}
        self._saved: Corrections = ()
        workspace.corrections_changed.connect(self._write)
        workspace.saver.saved.connect(self._note_saved)
        workspace.loaded.connect(self._start_afresh)

    def restore(self) -> None:
        """Makes the changes that were `found`. Their journals go only once this window's own holds them."""
        self._workspace.review.replace_all(self._restored)
        if self._path.exists() or self._corrections == self._saved:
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
    def _corrections(self) -> Corrections:
        return self._workspace.state.settings.corrections

    @property
    def _restored(self) -> Corrections:
        corrections = self._corrections
        for left in self._left.values():
            # The journal's order leads, and any verdict that has been given since follows.
            corrections = with_new_ones(self._identified(left.corrections), without(corrections, left.withdrawn))
        return corrections

    def _identified(self, corrections: Corrections) -> Corrections:
        assert self._workspace.study is not None
        return self._workspace.study.runs.identified(corrections)

    @property
    def _head(self) -> _Head:
        runs = [result.run for result in self._workspace.study.runs.results] if self._workspace.study else []
        truths = [plain_path(truth_path(run)) for run in runs]
        # A folder that was opened stands for the truth that lies in it.
        given = map(plain_path, self._workspace.state.paths)
        folders = [path for path in given if any(truth.is_relative_to(path) for truth in truths)]
        paths = dict.fromkeys(ascii(str(path)) for path in (*truths, *folders))
        digests = dict.fromkeys(map(truth_digest, runs))
        return _Head(list(paths), list(digests), without(self._saved, self._corrections))

    def _write(self) -> None:
        try:
            with writing(self._path):
                if self._corrections == self._saved:
                    self._path.unlink(missing_ok=True)
                    return
                self.folder.mkdir(parents=True, exist_ok=True)
                if not self._lock.isLocked():
                    self._lock.tryLock(0)
                with atomic_write(self._path) as draft:
                    draft.write_bytes(corrections_json(self._corrections, **msgspec.structs.asdict(self._head)))
        except InputError as error:
            cause = f"The journal of corrections failed, so save the workspace often. {error.cause}"
            self._workspace.failed.emit(InputError(cause), None)

    def _note_saved(self) -> None:
        if (saved := self._workspace.saver.saved_corrections) is not None:
            self._saved = saved
            self._write()

    def _start_afresh(self, request: Request) -> None:
        if request.is_resuming:
            self._write()  # the truth may have changed
            return
        self.close()
        self._saved, self._left = self._corrections, {}
        if self._workspace.study is None:
            return
        for path, head in _abandoned(self.folder):
            if self._is_of_this_truth(head):
                with suppress(InputError):
                    self._left[path] = _Left(read_corrections(path), head.withdrawn)
        restored = self._restored
        if changes := len(without(restored, self._saved)) + len(without(self._saved, restored)):
            self.found.emit(changes)

    def _is_of_this_truth(self, head: _Head) -> bool:
        own = self._head
        return bool(set(own.inputs) & set(head.inputs) or set(own.truths) & set(head.truths))


def _lock_of(journal: Path) -> QLockFile:
    """Qt takes a lock for stale once its process has gone."""
    lock = QLockFile(str(journal.with_suffix(".lock")))
    lock.setStaleLockTime(0)
    return lock


def unsaved_elsewhere(folder: Path) -> str:
    """Returns what the start page says of the verdicts that earlier windows left unsaved, or "" if there are none."""
    count, names = 0, []
    for path, head in _abandoned(folder):
        with suppress(InputError):
            count += len(read_corrections(path)) + len(head.withdrawn)
            names += [
                PureWindowsPath(written.strip("'\"").encode().decode("unicode_escape")).name
                for written in head.inputs[:1]
            ]
    if not count:
        return ""
    files = listed(dict.fromkeys(names), 3) or "its files"
    return f"An earlier window ended without saving its verdicts on {files}. Open that again to restore them."


def _abandoned(folder: Path) -> Iterator[tuple[Path, _Head]]:
    """Yields the journals that no window holds, the oldest first. One that cannot be read is left where it is."""
    for path in sorted(folder.glob("[!.]*.json"), key=os.path.getmtime):
        if (lock := _lock_of(path)).tryLock(0):
            with suppress(OSError, msgspec.DecodeError):
                yield path, msgspec.json.decode(path.read_bytes(), type=_Head)
            lock.unlock()
