"""A panel's frame."""

from collections.abc import Sequence
from typing import cast

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QEnterEvent
from PySide6.QtWidgets import QApplication, QDockWidget, QFrame, QMenu, QWidget

from workbench.figures.spec import FigureSpec
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import add_command, row
from workbench.ui.widgets.panel import Panel
from workbench.ui.widgets.theme import Theme
from workbench.ui.window.panel_table import make_panel
from workbench.ui.window.title_bar import TitleBar
from workbench.utils.caching import cached_property


class Dock(QDockWidget):
    """It is empty, and has no title bar, until its panel is first asked for."""

    export_asked = Signal(str)
    pin_asked = Signal(str)
    maximise_asked = Signal(str)
    height_wanted_changed = Signal()
    tab_chosen = Signal(str)
    menu_asked = Signal(str, QMenu)

    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme, parent: QWidget) -> None:
        super().__init__(figure.title, parent)
        self.figure, self.name, self._workspace, self._theme = figure, figure.name, workspace, theme
        self.is_on_show = self._is_maximised = False
        self._bar: TitleBar | None = None
        self._tab_titles = {figure.name: figure.title}
        self.setObjectName(figure.name)
        # Without a widget here, Qt would draw a title bar of its own.
        handle = QWidget(self)
        handle.setLayout(row(margins=(0, 0, 0, 0)))
        self.setTitleBarWidget(handle)
        placeholder = QFrame(self)
        placeholder.setObjectName("surface")
        self.setWidget(placeholder)
        cast(QApplication, QApplication.instance()).focusChanged.connect(self._follow_attention)
        self.visibilityChanged.connect(self._follow_visibility)

    @property
    def is_filled(self) -> bool:
        return "panel" in vars(self)

    @property
    def height_wanted(self) -> int | None:
        """With its title bar. It is None if the panel has a use for any height."""
        if not self.is_filled or self.panel.height_wanted is None:
            return None
        return self.panel.height_wanted + self.titleBarWidget().sizeHint().height()

    @cached_property
    def panel(self) -> Panel:
        panel = make_panel(self.figure, self._workspace, self._theme)
        if panel.has_title:
            self._bar = TitleBar(self.figure, panel.title_controls, self)
            self._bar.show_tabs(self._tab_titles)
            self._bar.export_asked.connect(self._ask_export)
            self._bar.pin_asked.connect(self._ask_pin)
            self._bar.maximise_asked.connect(self._ask_maximise)
            self._bar.tab_chosen.connect(self.tab_chosen)
            self.titleBarWidget().deleteLater()
            self.setTitleBarWidget(self._bar)
            self._bar.show()
            self._follow_attention()
        else:
            panel.setObjectName("sheet")
        panel.room_wanted.connect(self._give_room)
        panel.height_wanted_changed.connect(self.height_wanted_changed)
        if placeholder := self.widget():
            placeholder.deleteLater()
        self.setWidget(panel)
        panel.show()
        panel.set_on_show(self.is_on_show)
        return panel

    def show_tabs(self, group: Sequence["Dock"]) -> None:
        """The group is the docks that share this one's place, and this one."""
        self._tab_titles = {each.name: each.figure.title for each in group}
        if self._bar:
            self._bar.show_tabs(self._tab_titles)

    def show_maximised(self, is_maximised: bool) -> None:
        self._is_maximised = is_maximised
        if self._bar:
            self._bar.show_maximised(is_maximised)

    def bring_up(self) -> None:
        self.show()
        self.raise_()
        self.panel.setFocus()

    def enterEvent(self, event: QEnterEvent) -> None:
        self._follow_attention()

    def leaveEvent(self, event: QEvent) -> None:
        self._follow_attention()

    def _follow_attention(self) -> None:
        """The icons show while the pointer or the keyboard is in the panel."""
        if self._bar:
            focus = QApplication.focusWidget()
            self._bar.show_icons(self.underMouse() or (focus is not None and self.isAncestorOf(focus)))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.panel.setFocus()
        self.panel.add_commands(menu, event.globalPos())
        menu.addSeparator()
        self.menu_asked.emit(self.name, menu)
        add_command(menu, "Close this panel", self.close)
        menu.popup(event.globalPos())

    def _ask_export(self) -> None:
        self.export_asked.emit(self.name)

    def _ask_pin(self) -> None:
        self.pin_asked.emit(self.name)

    def _give_room(self, is_wanted: bool) -> None:
        if is_wanted != self._is_maximised:
            self._ask_maximise()

    def _ask_maximise(self) -> None:
        self.maximise_asked.emit(self.name)

    def _follow_visibility(self, is_visible: bool) -> None:
        # Qt calls a dock hidden that has floated out from behind a tab.
        self.is_on_show = is_visible or (self.isFloating() and self.isVisible())
        if self.is_filled:
            self.panel.set_on_show(self.is_on_show)
