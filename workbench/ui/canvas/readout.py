"""The box of text that follows the pointer."""

import textwrap

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLabel, QWidget

from workbench.utils.text import shortened

_GAP = 14


class ReadoutLabel(QLabel):
    def __init__(self, canvas: QWidget) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self.setObjectName("readout")
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def show_near(self, point: QPoint, text: str) -> None:
        letters = max((self._canvas.width() - 30) // self.fontMetrics().averageCharWidth(), 20)
        self.setText("\n".join(textwrap.fill(shortened(line, 160), min(letters, 60)) for line in text.split("\n")))
        self.adjustSize()

        def beside(at: int, size: int, room: int) -> int:
            return at + _GAP if at + _GAP + size <= room else max(at - _GAP - size, 0)

        room = self._canvas.size()
        self.move(beside(point.x(), self.width(), room.width()), beside(point.y(), self.height(), room.height()))
        self.show()
