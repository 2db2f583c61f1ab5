"""The menu of what was opened lately."""

from collections.abc import Callable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from workbench.model.recent import Recent, name_of
from workbench.ui.widgets.basic import menu_text
from workbench.utils.text import shortened
from workbench.workspace.request import Request


class RecentMenu(QMenu):
    def __init__(self, recent: Recent, submit: Callable[[Request], None], parent: QWidget) -> None:
        super().__init__("Open &recent", parent)
        self._recent, self._submit = recent, submit
        self._requests: dict[QAction, Request] = {}
        self.triggered.connect(self._act)
        recent.changed.connect(self._fill)
        self._fill()

    def _fill(self) -> None:
        for action in self.actions():
            self.removeAction(action)
            action.deleteLater()
        self._requests = {
            self.addAction(menu_text(f"{shortened(name_of(each), 70)}  ·  {each.state.inputs[0].parent.name}")): each
            for each in self._recent.requests
        }
        for action in self._requests:
            action.setMenuRole(QAction.MenuRole.NoRole)  # macOS goes by the text, which is the user's
        self.addSeparator()
        self.addAction("Clear the list")
        self.setEnabled(bool(self._requests))

    def _act(self, action: QAction) -> None:
        if action in self._requests:
            self._submit(self._requests[action])
        else:
            self._recent.clear()
