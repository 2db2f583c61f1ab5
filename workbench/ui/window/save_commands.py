"""Saving the workspace, and asking before unsaved work is lost."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from workbench.core.corrections import tag_names, without_tags
from workbench.core.errors import InputError
from workbench.model.workspace import Workspace
from workbench.ui.dialogs.file_dialogs import FileDialogs
from workbench.utils.text import file_stem
from workbench.workspace.file import SUFFIX, is_workspace

_Button = QMessageBox.StandardButton
_Step = Callable[[], object]


class SaveCommands(QObject):
    def __init__(
        self, window: QWidget, workspace: Workspace, places: FileDialogs, layouts: Callable[[], Mapping[str, bytes]]
    ) -> None:
        super().__init__(window)
        self._window, self._workspace, self._places, self._layouts = window, workspace, places, layouts
        self._proposed: _Step | None = None  # while the user is being asked
        self._after_saving: _Step | None = None
        workspace.saver.saved.connect(self._go_on)

    def save(self, then: _Step | None = None) -> None:
        if home := self._workspace.saver.home:
            self._write(then, home)
        else:
            self.save_as(then)

    def save_as(self, then: _Step | None = None) -> None:
        if result := self._workspace.result:
            home = self._workspace.saver.home
            stem = str(home.absolute()) if home else file_stem(result.run.model)
            self._places.new_file("Save the workspace", stem, {SUFFIX: "Workspace"}, partial(self._write_as, then))

    def before_leaving(self, leave: _Step) -> None:
        """Calls `leave` once there is nothing to lose, or the user does not mind."""
        if not self._workspace.saver.has_unsaved_work:
            leave()
            return
        self._proposed = leave
        question = QMessageBox(QMessageBox.Icon.NoIcon, "Unsaved work", "Save this workspace?", parent=self._window)
        state = self._workspace.state
        corrections = state.settings.corrections
        kinds = {
            "corrections": without_tags(corrections),
            "tags": tag_names(corrections),
            "pins": state.pins,
            "report": state.report.comment,
        }
        held = ", ".join(name for name, is_held in kinds.items() if is_held)
        lost = f"{held} and settings" if held else "settings"
        question.setInformativeText(f"Otherwise the changes to its {lost} are lost.")
        question.setStandardButtons(_Button.Save | _Button.Discard | _Button.Cancel)
        question.setDefaultButton(_Button.Save)
        question.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        # Queued, so that the question has gone before the next dialog comes.
        question.finished.connect(self._take_answer, Qt.ConnectionType.QueuedConnection)
        question.open()

    def _take_answer(self, answer: int) -> None:
        leave, self._proposed = self._proposed, None
        if answer == _Button.Save.value:
            self.save(leave)
        elif answer == _Button.Discard.value and leave:
            leave()

    def _write_as(self, then: _Step | None, chosen: Path) -> None:
        """The dialog has asked before replacing the file that was chosen, but not one with a suffix added to it."""
        path = chosen if is_workspace(chosen) else Path(f"{chosen}{SUFFIX}")
        if path != chosen and path.is_file():
            self._workspace.failed.emit(
                InputError(f"{path.name} exists. Choose it by its full name to replace it."), None
            )
        else:
            self._write(then, path, overwrites=True)

    def _write(self, then: _Step | None, path: Path, *, overwrites: bool = False) -> None:
        self._after_saving = then
        self._workspace.saver.save(path, self._layouts(), overwrites=overwrites)

    def _go_on(self) -> None:
        then, self._after_saving = self._after_saving, None
        if then:
            self.before_leaving(then)
