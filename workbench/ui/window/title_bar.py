"""A panel's title bar, with its controls and the tabs of the panels that share its place."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu, QSizePolicy, QTabBar, QWidget

from workbench.figures.descriptions.details import Details
from workbench.figures.spec import FigureSpec
from workbench.ui.widgets.basic import Part, column, menu_button, plain_label, row
from workbench.ui.widgets.icons import IconButton
from workbench.ui.widgets.stepper import Stepper

_MAXIMISE = ("arrow-expand", "Maximise (M, or double-click the title)")
_MARGINS = (12, 5, 5, 1)
_PLACE_OF_CONTROLS = 3
_RESTORE = ("arrow-collapse", "Restore the other panels (M)")


class _Tabs(QTabBar):
    """A press on the current tab goes on to the dock, which can so be dragged out of its group."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.tabAt(event.position().toPoint()) == self.currentIndex():
            event.ignore()
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        event.ignore()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        event.ignore()


class TitleBar(QFrame):
    export_asked = Signal()
    pin_asked = Signal()
    maximise_asked = Signal()
    tab_chosen = Signal(str)

    def __init__(self, figure: FigureSpec, controls: Sequence[Part], parent: QWidget) -> None:
        """The controls are the panel's own. The buttons that suit its figure follow them."""
        super().__init__(parent)
        self.setObjectName("titleBar")
        self._figure, self._tab_names = figure, [figure.name]
        self._titles = {figure.name: figure.title}
        self._maximise = IconButton(*_MAXIMISE, self.maximise_asked.emit, 14)
        self._heading = plain_label(figure.title, "title")
        self._heading.setContentsMargins(0, 3, 8, 5)
        self._tabs = _Tabs(expanding=False, usesScrollButtons=False, elideMode=Qt.TextElideMode.ElideNone)
        self._tabs.setAccessibleName("The panels in this place")
        self._tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._tabs.setObjectName("title")
        self._tabs.tabBarDoubleClicked.connect(self.maximise_asked)
        self._tabs.currentChanged.connect(self._choose_tab)
        self._other_tabs = QMenu(self)
        self._other_tabs.triggered.connect(self._choose_other_tab)
        self.more = menu_button("More", "The other panels in this place", self._other_tabs, "quiet")

        parts = list(controls)
        if not any(isinstance(part, tuple) for part in parts):
            parts.insert(0, None)
        self._controls = QWidget()
        self._controls.setLayout(row(*parts, spacing=3))
        self._controls.installEventFilter(self)
        icons = []
        if figure.can_be_pinned and (figure.has_picture or figure.kind is Details):
            icons.append(IconButton("pin-outline", f"Pin {figure.title} (Ctrl+D)", self.pin_asked.emit, 14))
        if figure.is_exported:
            icons.append(IconButton("export-variant", f"Export {figure.title}", self.export_asked.emit, 14))
        self._icons = row(*icons, self._maximise, spacing=0)
        self._first_row = row(self._heading, self._tabs, self.more, (self._controls, 1), None, self._icons, spacing=2)
        self._first_row.setStretch(_PLACE_OF_CONTROLS + 1, 0)
        self._rows = column(self._first_row, margins=_MARGINS, spacing=0)
        # The controls must not decide how narrow a panel can be.
        contents = QWidget()
        contents.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        contents.setMinimumWidth(120)
        contents.setLayout(self._rows)
        self.setLayout(row(contents, margins=(0, 0, 0, 0)))
        self.more.setFixedWidth(self.fontMetrics().horizontalAdvance(self.more.text()) + 8)
        self._tabs.hide()
        self.more.hide()

    def show_icons(self, are_shown: bool) -> None:
        for button in self.findChildren(IconButton):
            button.set_quiet(not are_shown and not isinstance(button.parent(), Stepper))

    def show_tabs(self, titles: Mapping[str, str]) -> None:
        """Shows a tab for each title, by the name of its panel. This panel is among them."""
        if list(titles) == self._tab_names:
            return
        self._titles, self._tab_names = dict(titles), list(titles)
        with QSignalBlocker(self._tabs):
            while self._tabs.count():
                self._tabs.removeTab(0)
            for title in titles.values():
                self._tabs.addTab(title)
            self._tabs.setCurrentIndex(self._tab_names.index(self._figure.name))
        self._tabs.setVisible(len(titles) > 1)
        self._heading.setVisible(len(titles) == 1)
        self._fit()

    def show_maximised(self, is_maximised: bool) -> None:
        self._maximise.show_as(*(_RESTORE if is_maximised else _MAXIMISE))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.maximise_asked.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.LayoutRequest:
            self._fit()
        return False

    def _fit(self) -> None:
        """Tabs that have no room go into a menu. Where even this panel's own has none, the controls go below it."""
        widths = {self._figure.name: self._heading.sizeHint().width()}
        if len(self._tab_names) > 1:
            widths = {name: self._tabs.tabSizeHint(index).width() for index, name in enumerate(self._tab_names)}
        room = self.width() - _MARGINS[0] - _MARGINS[2] - self._icons.sizeHint().width() - 10
        for_more = self.more.maximumWidth() if len(widths) > 1 else 0
        for_controls = self._controls.minimumSizeHint().width()
        are_below = widths[self._figure.name] + for_more + for_controls > room and for_controls > 0
        self._place_controls(are_below)
        room -= 0 if are_below else for_controls

        shown = set(widths)
        if sum(widths.values()) > room:
            shown, room = {self._figure.name}, room - for_more - widths[self._figure.name]
            for name in (name for name in widths if name not in shown):
                room -= widths[name]
                if room >= 0:
                    shown.add(name)
        self._other_tabs.clear()
        with QSignalBlocker(self._tabs):
            for index, name in enumerate(self._tab_names):
                if self._tabs.isTabVisible(index) != (name in shown):
                    self._tabs.setTabVisible(index, name in shown)
                if name not in shown:
                    self._other_tabs.addAction(self._titles[name]).setData(name)
        # A bar that is too narrow for a moment would stay scrolled.
        self._tabs.setFixedWidth(sum(widths[name] for name in shown))
        self.more.setVisible(len(shown) < len(widths))

    def _place_controls(self, are_below: bool) -> None:
        if are_below == (self._rows.indexOf(self._controls) >= 0):
            return
        if are_below:
            self._first_row.removeWidget(self._controls)
            self._rows.addWidget(self._controls)
        else:
            self._rows.removeWidget(self._controls)
            self._first_row.insertWidget(_PLACE_OF_CONTROLS, self._controls, 1)
        self.updateGeometry()

    def _choose_other_tab(self, action: QAction) -> None:
        self.tab_chosen.emit(action.data())

    def _choose_tab(self, index: int) -> None:
        """This panel's own tab stays the current one here, since the chosen panel brings its own title bar."""
        with QSignalBlocker(self._tabs):
            self._tabs.setCurrentIndex(self._tab_names.index(self._figure.name))
        self.tab_chosen.emit(self._tab_names[index])
