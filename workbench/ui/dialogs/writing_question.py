"""Asking before the window closes on a file that is still being written."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from workbench.model.workspace import Workspace
from workbench.utils.text import listed

_Button = QMessageBox.StandardButton


class WritingQuestion(QMessageBox):
    """Calls `leave` once the files are written, or the user stops them. If one fails, the window stays to say so."""

    def __init__(self, workspace: Workspace, leave: Callable[[], object], window: QWidget) -> None:
        super().__init__(window)
        self._workspace, self._leave = workspace, leave
        self.setWindowTitle("Still writing")
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(f"Still writing {listed([path.name for path in workspace.paths_being_written], 3)}.")
        self.setInformativeText("The window closes when that is done.")
        self.setStandardButtons(_Button.Discard | _Button.Cancel)
        self.button(_Button.Discard).setText("Stop and close")
        self.button(_Button.Cancel).setText("Keep the window open")
        self.setDefaultButton(_Button.Cancel)
        workspace.exported.connect(self._leave_if_written)
        workspace.failed.connect(self.reject)
        # Queued, so that the question has gone before the next one comes.
        self.finished.connect(self._take_answer, Qt.ConnectionType.QueuedConnection)

    def _leave_if_written(self) -> None:
        if self.isVisible() and not self._workspace.paths_being_written:
            self.done(_Button.Discard.value)

    def _take_answer(self, answer: int) -> None:
        self.deleteLater()
        if answer == _Button.Discard.value:
            for path in self._workspace.paths_being_written:
                self._workspace.jobs.cancel(path)
            self._leave()
