"""The button that opens the sliders for an image's brightness and contrast."""

from PySide6.QtWidgets import QFormLayout, QMenu, QWidget, QWidgetAction

from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import show_position, slider
from workbench.ui.widgets.icons import IconButton

_STEPS = 20


class ToneButton(IconButton):
    def __init__(self, workspace: Workspace) -> None:
        menu = QMenu()
        super().__init__("brightness-6", "Brightness and contrast", menu)
        menu.setParent(self, menu.windowFlags())
        self._workspace = workspace
        self.sliders = {name: slider(name.capitalize(), -_STEPS, _STEPS, 160) for name in ("brightness", "contrast")}
        page, holder = QWidget(), QWidgetAction(menu)
        form = QFormLayout(page)
        for name, control in self.sliders.items():
            form.addRow(name.capitalize(), control)
            control.valueChanged.connect(self._adjust)
        holder.setDefaultWidget(page)
        menu.addAction(holder)
        menu.addAction("Reset").triggered.connect(self._reset)
        menu.aboutToShow.connect(self._follow)

    def _follow(self) -> None:
        for name, control in self.sliders.items():
            show_position(control, round(getattr(self._workspace.view.viewer, name) * _STEPS))

    def _adjust(self) -> None:
        self._workspace.adjust(**{name: control.value() / _STEPS for name, control in self.sliders.items()})

    def _reset(self) -> None:
        self._workspace.adjust(brightness=0, contrast=0)
