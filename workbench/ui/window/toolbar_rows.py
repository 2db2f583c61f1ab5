"""Keeps the toolbars on as few rows as hold them whole."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QMainWindow, QToolBar

_SLACK = 12


class ToolbarRows(QObject):
    def __init__(self, window: QMainWindow, bars: Sequence[QToolBar]) -> None:
        super().__init__(window)
        self._window, self._bars = window, bars
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self.arrange)
        for bar in bars:
            window.addToolBar(bar)
            bar.setMinimumWidth(1)  # or a bar that has grown would widen the window before it gets a row of its own
            bar.installEventFilter(self)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is (QEvent.Type.LayoutRequest if isinstance(watched, QToolBar) else QEvent.Type.Resize):
            self._soon.start()
        return False

    def arrange(self) -> None:
        window, used = self._window, 0
        for bar in self._bars:
            needed = bar.sizeHint().width() + _SLACK
            # A bar may shrink by its "give" to stay in a row, but has all that it needs before another follows it.
            starts_a_row = used > 0 and used + needed - (bar.property("give") or 0) > window.width()
            used = needed if starts_a_row else used + needed
            if starts_a_row and not window.toolBarBreak(bar):
                window.insertToolBarBreak(bar)
            elif not starts_a_row and window.toolBarBreak(bar):
                window.removeToolBarBreak(bar)
