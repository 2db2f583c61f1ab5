"""A panel's frame. Its title bar also holds the tabs of the panels that share its place."""

from collections.abc import Sequence
from typing import cast

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QDockWidget, QFrame, QMenu, QSizePolicy, QTabBar, QWidget

from workbench.figures.details import Details
from workbench.figures.spec import FigureSpec
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import add_command, plain_label, row
from workbench.ui.widgets.icons import IconButton
from workbench.ui.widgets.panel import Panel
from workbench.ui.widgets.theme import Theme
from workbench.ui.window.panel_table import make_panel
from workbench.utils.caching import cached_property


class _TitleBar(QFrame):
    double_clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("titleBar")
        # The controls must not decide how narrow a panel can be.
        self.contents = QWidget()
        self.contents.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.contents.setMinimumWidth(120)
        self.setLayout(row(self.contents, margins=(0, 0, 0, 0)))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit()


class Dock(QDockWidget):
    """It is empty until its panel is first asked for."""

    export_asked = Signal(str)
    pin_asked = Signal(str)
    maximise_asked = Signal(str)
    tab_chosen = Signal(str)
    menu_asked = Signal(str, QMenu)

    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme, parent: QWidget) -> None:
        super().__init__(figure.title, parent)
        self.figure, self.name, self._workspace, self._theme = figure, figure.name, workspace, theme
        self.is_on_show = False
        self._pin: IconButton | None = None
        self._bar, self._tab_names = _TitleBar(), [figure.name]
        self._heading = plain_label(figure.title, "title")
        self._heading.setContentsMargins(0, 3, 8, 5)
        self.tabs = QTabBar(expanding=False, usesScrollButtons=False, elideMode=Qt.TextElideMode.ElideRight)
        self.tabs.setAccessibleName("The panels in this place")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.maximise = IconButton("arrow-expand", "Maximise (M, or double-click the title)", self._ask_maximise, 14)
        self._bar.contents.setLayout(row(self._heading, self.tabs, margins=(10, 2, 3, 0), spacing=2))
        self.tabs.hide()
        self.maximise.setParent(self._bar.contents)
        self.setObjectName(figure.name)
        self.setTitleBarWidget(self._bar)
        placeholder = QFrame()
        placeholder.setObjectName("surface")
        self.setWidget(placeholder)
        self.visibilityChanged.connect(self._follow_visibility)
        self._bar.double_clicked.connect(self._ask_maximise)
        self.tabs.tabBarDoubleClicked.connect(self._ask_maximise)
        self.tabs.currentChanged.connect(self._choose_tab)

    @property
    def is_filled(self) -> bool:
        return "panel" in vars(self)

    @cached_property
    def panel(self) -> Panel:
        panel = make_panel(self.figure, self._workspace, self._theme)
        parts = list(panel.title_controls)
        if not any(isinstance(each, tuple) for each in parts):
            parts.insert(0, None)
        if self.figure.can_be_pinned and (self.figure.has_picture or self.figure.kind is Details):
            self._pin = IconButton("pin-outline", f"Pin {self.figure.title} (Ctrl+D)", self._ask_pin, 14)
            parts.append(self._pin)
        if self.figure.is_exported:
            parts.append(IconButton("export-variant", f"Export {self.figure.title}", self._ask_export, 14))
        cast(QBoxLayout, self._bar.contents.layout()).addLayout(row(*parts, self.maximise, spacing=3), 1)
        if not panel.has_title:
            handle = QWidget()
            handle.setLayout(row(margins=(0, 0, 0, 0)))
            self.setTitleBarWidget(handle)
            self._bar.hide()
        if placeholder := self.widget():
            placeholder.deleteLater()
        self.setWidget(panel)
        self._fit_title()
        panel.show()
        panel.set_on_show(self.is_on_show)
        return panel

    def show_tabs(self, group: Sequence["Dock"]) -> None:
        """The group is the docks that share this one's place, and this one."""
        if (names := [each.name for each in group]) == self._tab_names:
            return
        self._tab_names = names
        with QSignalBlocker(self.tabs):
            while self.tabs.count():
                self.tabs.removeTab(0)
            for each in group:
                self.tabs.addTab(each.figure.title)
            self.tabs.setCurrentIndex(names.index(self.name))
        self.tabs.setVisible(len(group) > 1)
        self._heading.setVisible(len(group) == 1)
        self._fit_title()

    def show_maximised(self, is_maximised: bool) -> None:
        if is_maximised:
            self.maximise.show_as("arrow-collapse", "Restore the other panels (M)")
        else:
            self.maximise.show_as("arrow-expand", "Maximise (M, or double-click the title)")

    def bring_up(self) -> None:
        self.show()
        self.raise_()
        self.panel.setFocus()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.panel.setFocus()
        self.panel.add_commands(menu, event.globalPos())
        menu.addSeparator()
        self.menu_asked.emit(self.name, menu)
        add_command(menu, "Close this panel", self.close)
        menu.popup(event.globalPos())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_title()

    def _fit_title(self) -> None:
        """The pin gives way before a tab's name is cut. Its command is still in the panel's menu."""
        if self._pin and (layout := self._bar.contents.layout()):
            needed = layout.sizeHint().width() + (self._pin.sizeHint().width() + 3 if self._pin.isHidden() else 0)
            self._pin.setVisible(len(self._tab_names) == 1 or needed <= self.width())

    def _ask_export(self) -> None:
        self.export_asked.emit(self.name)

    def _ask_pin(self) -> None:
        self.pin_asked.emit(self.name)

    def _ask_maximise(self) -> None:
        self.maximise_asked.emit(self.name)

    def _choose_tab(self, index: int) -> None:
        """This dock's own tab stays the current one here, since the chosen dock brings its own title bar."""
        with QSignalBlocker(self.tabs):
            self.tabs.setCurrentIndex(self._tab_names.index(self.name))
        self.tab_chosen.emit(self._tab_names[index])

    def _follow_visibility(self, is_visible: bool) -> None:
        # Qt calls a dock hidden that has floated out from behind a tab.
        self.is_on_show = is_visible or (self.isFloating() and self.isVisible())
        if self.is_filled:
            self.panel.set_on_show(self.is_on_show)
