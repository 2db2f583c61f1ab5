"""What was opened lately, kept in the settings."""

import json
from pathlib import Path
from typing import Any

import msgspec
from PySide6.QtCore import QObject, QSettings, Signal

from workbench.core.resources import RESOURCES
from workbench.model.workspace import Workspace
from workbench.readers.files import plain_path
from workbench.workspace.request import Request
from workbench.workspace.schema import state_from_json, state_to_json

_KEY, _KEPT = "recent", 8


class Recent(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace, settings: QSettings) -> None:
        super().__init__(workspace)
        self._saver, self._settings = workspace.saver, settings
        workspace.loaded.connect(self._note_opened)
        workspace.saver.saved.connect(self._note_workspace)

    @property
    def requests(self) -> list[Request]:
        """The latest first. Settings that cannot be read only mean an empty list."""
        try:
            entries = msgspec.json.decode(str(self._settings.value(_KEY, "[]")), type=list[tuple[list[str], Any]])
            contents = ({"files": files, "options": options, "view": options} for files, options in entries)
            return [Request(state_from_json(content, lambda _, text: Path(text))) for content in contents]
        except (ValueError, msgspec.DecodeError):
            return []

    def clear(self) -> None:
        self._keep([])

    def _note_opened(self, request: Request) -> None:
        if request.home:
            self._note_workspace(request.home)
        elif request.is_fresh and not request.state.is_empty:
            self._add(Request(request.state).with_files((*request.state.paths, *request.held)).with_options(answers=()))

    def _note_workspace(self, path: Path) -> None:
        self._add(Request.of([path]))

    def _add(self, request: Request) -> None:
        request = request.with_paths(plain_path)
        if not any(path.is_relative_to(RESOURCES) or self._saver.is_temporary(path) for path in request.state.inputs):
            self._keep(
                [request, *(each for each in self.requests if set(each.state.inputs) != set(request.state.inputs))]
            )

    def _keep(self, requests: list[Request]) -> None:
        entries = []
        for request in requests[:_KEPT]:
            content = state_to_json(request.state, str)
            entries.append((content["files"], content["options"] | {"by": request.state.view.slicing.by}))
        self._settings.setValue(_KEY, json.dumps(entries))
        self.changed.emit()


def name_of(request: Request) -> str:
    names = [path.name for path in request.state.inputs]
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")
