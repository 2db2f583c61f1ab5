"""The toolbar's switch among the shapes that the files hold."""

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QToolButton

from workbench.core.geometry import Shape
from workbench.model.workspace import Workspace


class ShapeSwitch(QToolButton):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        menu, group = QMenu(self), QActionGroup(self)
        self.shapes = {shape: group.addAction(menu.addAction(shape.words.capitalize())) for shape in Shape}
        for action in self.shapes.values():
            action.setCheckable(True)
        self.setMenu(menu)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setObjectName("raised")
        self.setAccessibleName("The shape that is scored")
        self.setToolTip("The shape that is scored")
        group.triggered.connect(self._choose)
        menu.aboutToShow.connect(self._follow)
        workspace.opened.connect(self._follow)

    @property
    def has_choice(self) -> bool:
        result = self._workspace.result
        return result is not None and result.objects is not None and len(result.objects.shape_choices) > 1

    def _follow(self) -> None:
        if (result := self._workspace.result) and result.objects:
            self.setText(f"{result.objects.shape.words.capitalize()} ▾")
            self.shapes[result.objects.shape].setChecked(True)
            for shape, action in self.shapes.items():
                action.setVisible(shape in result.objects.shape_choices)

    def _choose(self, chosen: QAction) -> None:
        self._workspace.reader.set_shape(next(shape for shape, action in self.shapes.items() if action is chosen))
