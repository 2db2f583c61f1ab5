"""Saving the work, and knowing whether any is unsaved."""

import shutil
import threading
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs
from PySide6.QtCore import QObject, Signal

from workbench.data.drafts import atomically, writing
from workbench.data.notes import Note
from workbench.data.progress import Progress
from workbench.evaluation.study import Study
from workbench.readers.pipes import is_copy_of_pipe
from workbench.request import Request
from workbench.saved.file import check_revision

if TYPE_CHECKING:
    from workbench.model.workspace import Workspace


class Keeper(QObject):
    saved = Signal(object)  # the path

    def __init__(self, workspace: "Workspace") -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.scratch: Path | None = None  # holds the tables that came from Python, while the window lasts
        self._kept: object = None
        self._saving: tuple[Path, Request, Request] | None = None
        self._revisions: dict[Path, str | None] = {}  # of the workspace files, as this window last read or wrote them
        self._one_at_a_time = threading.Lock()
        workspace.loaded.connect(self._start_afresh)
        workspace.exported.connect(self._note_saved)

    @property
    def home(self) -> Path | None:
        return self._workspace.origin.home

    @property
    def has_unsaved_work(self) -> bool:
        return _work_in(self._workspace.request) != self._kept

    def is_passing(self, path: Path) -> bool:
        return is_copy_of_pipe(path) or (self.scratch is not None and path.is_relative_to(self.scratch))

    def save(self, path: Path, layout: bytes, *, overwrites: bool = False) -> None:
        """Unless it `overwrites`, the save fails if another window has changed the file since this one saw it."""
        workspace = self._workspace
        if overwrites:
            self._revisions.pop(path, None)
        if workspace.study and (request := workspace.request):
            self._saving = path, workspace.origin, replace(request, home=path)
            workspace.write(path, partial(self._write, request, workspace.study, layout, path))

    def _write(self, request: Request, study: Study, layout: bytes, path: Path, progress: Progress) -> list[Note]:
        folder = path.with_name(f"{path.name}-data")
        copies = {each: folder / each.name for each in filter(self.is_passing, request.inputs)}
        # The revision is noted here, since a save that a later one cancels may have been written all the same.
        with self._one_at_a_time:
            request = replace(request, revision=self._revisions.get(path))
            check_revision(path, request.revision)
            for source, copy in copies.items():
                with writing(folder):
                    folder.mkdir(exist_ok=True)
                with atomically(copy) as draft:
                    shutil.copyfile(source, draft)
            self._revisions[path] = request.save(study, layout, path, progress, copies)
        return [Note("data-copied", f"Copies of the tables are beside it, in {folder.name}.")] if copies else []

    def _note_saved(self, path: Path) -> None:
        if self._saving and self._saving[0] == path:
            (_, origin, request), self._saving = self._saving, None
            if self._workspace.origin is origin:
                self._workspace.origin, self._kept = replace(origin, home=path), _work_in(request)
            self.saved.emit(path)

    def _start_afresh(self, request: Request) -> None:
        if (saved := request.saved) and request.home:
            self._revisions[request.home] = request.revision
            has_moved = request.inputs != Request(saved.files, saved.options).inputs
            self._kept = None if has_moved else _work_in(self._workspace.request)
        elif request.look is None:
            self._kept = _work_in(self._workspace.request)


def _work_in(request: Request | None) -> object:
    """Looking around is no work. Until there is a workspace, neither is selecting, nor choosing a view."""
    if request is None or request.look is None or request.options.standing is None:
        return None
    if request.home:
        return request.paths, request.options, structs.replace(request.look, image=None)
    return request.paths, replace(request.options, standing=None), request.options.standing.thresholds
