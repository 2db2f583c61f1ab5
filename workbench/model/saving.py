"""Saving the work, and knowing whether any is unsaved."""

import shutil
import threading
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from workbench.core.corrections import Corrections
from workbench.core.errors import writing
from workbench.core.notes import Note
from workbench.core.options import ImportOptions
from workbench.evaluation.study import Study
from workbench.figures.view import View, ViewName
from workbench.model.store import StateStore
from workbench.readers.pipes import is_copy_of_pipe
from workbench.utils.atomic_write import atomic_write
from workbench.utils.progress import Progress
from workbench.workspace.file import check_revision
from workbench.workspace.request import Request
from workbench.workspace.saving import save_workspace
from workbench.workspace.state import WorkspaceState


class SaveController(QObject):
    saved = Signal(object)  # the path

    def __init__(self, store: StateStore) -> None:
        super().__init__(store)
        self._store = store
        self.scratch: Path | None = None  # holds the tables that came from Python, while the window lasts
        self.saved_corrections: Corrections | None = None  # those that the last save wrote, if it was of this work
        self._kept: object = None
        self._saving: tuple[Path, WorkspaceState | None] | None = None  # the path, and the work that it will hold
        self._is_same_work = True  # no other files have been opened since the save began
        self._revisions: dict[Path, str | None] = {}  # of the workspace files, as this window last read or wrote them
        self._one_at_a_time = threading.Lock()
        store.loaded.connect(self._start_afresh)
        store.exported.connect(self._note_saved)

    @property
    def home(self) -> Path | None:
        return self._store.home

    @property
    def has_unsaved_work(self) -> bool:
        return _work_in(self._store.request) != self._kept

    def is_temporary(self, path: Path) -> bool:
        return is_copy_of_pipe(path) or (self.scratch is not None and path.is_relative_to(self.scratch))

    def save(self, path: Path, layouts: Mapping[str, bytes], *, overwrites: bool = False) -> None:
        """Unless it `overwrites`, the save fails if another window has changed the file since this one saw it."""
        store = self._store
        if overwrites:
            self._revisions.pop(path, None)
        if store.study and (request := store.request):
            self._saving, self._is_same_work = (path, _work_in(replace(request, home=path))), True
            store.write(path, partial(self._write, request.state, store.study, layouts, path))

    def _write(
        self, state: WorkspaceState, study: Study, layouts: Mapping[str, bytes], path: Path, progress: Progress
    ) -> list[Note]:
        folder = path.with_name(f"{path.name}-data")
        copies = {each: folder / each.name for each in filter(self.is_temporary, state.inputs)}
        # The revision is noted here, since a save that a later one cancels may have been written all the same.
        with self._one_at_a_time:
            revision = self._revisions.get(path)
            check_revision(path, revision)
            for source, copy in copies.items():
                with writing(folder):
                    folder.mkdir(exist_ok=True)
                with writing(copy), atomic_write(copy) as draft:
                    _copy(source, draft, state.imports)
            self._revisions[path] = save_workspace(
                state, study, path, progress, layouts=layouts, copies=copies, replaces=revision
            )
        return [Note("data-copied", f"Copies of the tables are beside it, in {folder.name}.")] if copies else []

    def _note_saved(self, path: Path) -> None:
        if self._saving and self._saving[0] == path:
            (_, work), self._saving = self._saving, None
            self.saved_corrections = work.settings.corrections if work and self._is_same_work else None
            if self._is_same_work:
                self._store.home, self._kept = path, work
            self.saved.emit(path)

    def _start_afresh(self, request: Request) -> None:
        self._is_same_work &= request.is_resuming
        if (saved := request.saved) and request.home:
            self._revisions[request.home] = request.revision
            has_moved = request.state.inputs != saved.state.inputs
            self._kept = None if has_moved else _work_in(self._store.request)
        elif request.is_fresh:
            self._kept = _work_in(self._store.request)


def _copy(source: Path, copy: Path, imports: ImportOptions) -> None:
    from workbench.readers.tables.formats.memory import (
        write_memory_table,  # slow, and not needed for the window to open
    )

    if given := imports.in_memory(source):
        write_memory_table(given, copy)
    else:
        shutil.copyfile(source, copy)


def _work_in(request: Request | None) -> WorkspaceState | None:
    """Returns the part of the state whose loss is asked about.

    The named view, the image and the item are never part of it. Until there is a workspace, neither are the rest of
    the view, nor the run and the class in view.
    """
    if request is None:
        return None
    if request.home:
        return request.state.with_options(image=None, item=None, name=ViewName.OVERVIEW)
    return replace(request.state, view=View()).with_options(run=None, baseline=None, focus=None)
