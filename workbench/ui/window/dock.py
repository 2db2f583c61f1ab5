"""A panel's frame, with its title bar."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDockWidget, QFrame, QWidget

from workbench.figures.spec import FigureSpec
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import plain_label, row, tool_button
from workbench.ui.widgets.panel import Panel
from workbench.ui.widgets.theme import Theme
from workbench.ui.window.panel_table import make_panel
from workbench.utils.caching import cached_property


class Dock(QDockWidget):
    """It is empty until its panel is first asked for."""

    export_asked = Signal(str)

    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme, parent: QWidget) -> None:
        super().__init__(figure.title, parent)
        self.figure, self.name, self._workspace, self._theme = figure, figure.name, workspace, theme
        self.is_on_show = False
        self._bar = QFrame()
        self._bar.setObjectName("titleBar")
        self.setObjectName(figure.name)
        self.setTitleBarWidget(self._bar)
        self.setWidget(QWidget())
        self.visibilityChanged.connect(self._follow_visibility)

    @property
    def is_filled(self) -> bool:
        return "panel" in vars(self)

    @cached_property
    def panel(self) -> Panel:
        panel, title = make_panel(self.figure, self._workspace, self._theme), self.windowTitle()
        buttons = [tool_button("×", f"Close {title}", self.close, "quiet")]
        if self.figure.is_exported:
            buttons.insert(
                0, tool_button("Export", f"Export {title} as a picture or as data", self.ask_export, "quiet")
            )
        heading, stretches = plain_label(title, "title"), any(isinstance(each, tuple) for each in panel.title_controls)
        heading.setContentsMargins(0, 0, 6, 0)
        parts = (heading, *([] if stretches else [None]), *panel.title_controls, *buttons)
        self._bar.setLayout(row(*parts, margins=(10, 4, 3, 2), spacing=2))
        if placeholder := self.widget():
            placeholder.deleteLater()
        self.setWidget(panel)
        panel.show()
        panel.wanted.connect(self.bring_up)
        panel.set_on_show(self.is_on_show)
        return panel

    def bring_up(self) -> None:
        self.show()
        self.raise_()
        self.panel.setFocus()

    def ask_export(self) -> None:
        self.export_asked.emit(self.name)

    def _follow_visibility(self, is_visible: bool) -> None:
        # Qt calls a dock hidden that has floated out from behind a tab.
        self.is_on_show = is_visible or (self.isFloating() and self.isVisible())
        if self.is_filled:
            self.panel.set_on_show(self.is_on_show)
