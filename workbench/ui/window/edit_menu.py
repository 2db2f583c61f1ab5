"""The Edit menu."""

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import menu_text


class EditMenu(QMenu):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__("&Edit", parent)
        self._workspace = workspace
        self.undo, self.redo = self.addAction("&Undo"), self.addAction("&Redo")
        self.undo.setShortcut(QKeySequence("Ctrl+Z"))
        self.redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        self.undo.triggered.connect(workspace.history.undo)
        self.redo.triggered.connect(workspace.history.redo)
        self.aboutToShow.connect(self._name_the_steps)
        self.aboutToHide.connect(self._show_plainly)

    def _name_the_steps(self) -> None:
        history = self._workspace.history
        for action, verb, subject in ((self.undo, "&Undo", history.to_undo), (self.redo, "&Redo", history.to_redo)):
            action.setText(f"{verb} {menu_text(subject or '')}".strip())
            action.setEnabled(subject is not None)

    def _show_plainly(self) -> None:
        """The keys stay live, since Undo also drops an edit that is still being worked out."""
        for action, verb in ((self.undo, "&Undo"), (self.redo, "&Redo")):
            action.setText(verb)
            action.setEnabled(True)
