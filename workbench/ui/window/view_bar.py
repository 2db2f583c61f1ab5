"""The bar of named views."""

from collections.abc import Container

from PySide6.QtWidgets import QFrame

from workbench.figures.view import ViewName
from workbench.model.workspace import Workspace
from workbench.tasks.registry import views_of
from workbench.ui.widgets.basic import row, tool_button

_PURPOSES = {
    ViewName.OVERVIEW: "The headline metrics, the findings and the main figures",
    ViewName.INSPECT: "One error at a time, large",
    ViewName.GALLERY: "Many errors at once",
    ViewName.THRESHOLD: "Choosing the operating point",
    ViewName.SLICES: "Where the model fails",
    ViewName.COMPARE: "Which model is better",
    ViewName.REVIEW: "Suspected label errors, and what correcting them does",
}


class ViewBar(QFrame):
    """It offers only the views that have something to show of the open runs."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._offered: Container[ViewName] = ()
        self.setObjectName("views")
        self.buttons = {
            name: tool_button(name.capitalize(), f"{_PURPOSES[name]} (Ctrl+{number})", self._choose, "view")
            for number, name in enumerate(ViewName, 1)
        }
        for button in self.buttons.values():
            button.setCheckable(True)
        self.setLayout(row(*self.buttons.values(), margins=(2, 2, 2, 2), spacing=0))
        workspace.opened.connect(self._offer)
        workspace.settled.connect(self._follow)

    def _offer(self) -> None:
        self._offered = views_of(self._workspace.study) if self._workspace.study else ()
        for name, button in self.buttons.items():
            button.setVisible(name in self._offered)

    def _follow(self) -> None:
        current = self._workspace.view.name if self._workspace.view.name in self._offered else ViewName.OVERVIEW
        for name, button in self.buttons.items():
            button.setChecked(name is current)

    def _choose(self) -> None:
        self._workspace.show_view(next(name for name, button in self.buttons.items() if button is self.sender()))
        self._follow()
