"""A panel's title bar, with its controls and the tabs of the panels that share its place."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QTabBar, QWidget

from workbench.figures.descriptions.details import Details
from workbench.figures.spec import FigureSpec
from workbench.ui.widgets.basic import Part, plain_label, row
from workbench.ui.widgets.icons import IconButton

_MAXIMISE = ("arrow-expand", "Maximise (M, or double-click the title)")
_RESTORE = ("arrow-collapse", "Restore the other panels (M)")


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
        self._pin: IconButton | None = None
        self._maximise = IconButton(*_MAXIMISE, self.maximise_asked.emit, 14)
        self._heading = plain_label(figure.title, "title")
        self._heading.setContentsMargins(0, 3, 8, 5)
        self._tabs = QTabBar(expanding=False, usesScrollButtons=False, elideMode=Qt.TextElideMode.ElideRight)
        self._tabs.setAccessibleName("The panels in this place")
        self._tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._tabs.hide()
        self._tabs.tabBarDoubleClicked.connect(self.maximise_asked)
        self._tabs.currentChanged.connect(self._choose_tab)
        self._row = row(self._heading, self._tabs, margins=(10, 2, 3, 0), spacing=2)
        parts = list(controls)
        if not any(isinstance(each, tuple) for each in parts):
            parts.insert(0, None)
        if figure.can_be_pinned and (figure.has_picture or figure.kind is Details):
            self._pin = IconButton("pin-outline", f"Pin {figure.title} (Ctrl+D)", self.pin_asked.emit, 14)
            parts.append(self._pin)
        if figure.is_exported:
            parts.append(IconButton("export-variant", f"Export {figure.title}", self.export_asked.emit, 14))
        self._row.addLayout(row(*parts, self._maximise, spacing=3), 1)
        # The controls must not decide how narrow a panel can be.
        contents = QWidget()
        contents.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        contents.setMinimumWidth(120)
        contents.setLayout(self._row)
        self.setLayout(row(contents, margins=(0, 0, 0, 0)))

    def show_tabs(self, titles: Mapping[str, str]) -> None:
        """Shows a tab for each title, by the name of its panel. This panel is among them."""
        if list(titles) == self._tab_names:
            return
        self._tab_names = list(titles)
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

    def _fit(self) -> None:
        """The pin gives way before a tab's name is cut. Its command is still in the panel's menu."""
        if self._pin:
            needed = self._row.sizeHint().width() + (self._pin.sizeHint().width() + 3 if self._pin.isHidden() else 0)
            self._pin.setVisible(len(self._tab_names) == 1 or needed <= self.width())

    def _choose_tab(self, index: int) -> None:
        """This panel's own tab stays the current one here, since the chosen panel brings its own title bar."""
        with QSignalBlocker(self._tabs):
            self._tabs.setCurrentIndex(self._tab_names.index(self._figure.name))
        self.tab_chosen.emit(self._tab_names[index])
