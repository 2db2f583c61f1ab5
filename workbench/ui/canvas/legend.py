"""A legend under the plot, where it hides no data."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from workbench.figures.descriptions.chart import Line, Mark, Points
from workbench.figures.descriptions.palette import LIGHT, Palette
from workbench.ui.canvas.marks import fill, pen
from workbench.utils.text import breakable

_SWATCH, _GAP = 16, 12


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._marks: list[Mark] = []
        self._palette = LIGHT

    @property
    def labels(self) -> list[str]:
        return [mark.label for mark in self._marks]

    def show_marks(self, marks: Sequence[Mark], palette: Palette) -> None:
        before = self._looks()
        self._marks, self._palette = [mark for mark in marks if mark.label], palette
        if before != self._looks():
            self._fit_height()
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for mark, text, place in self._entries():
                colour, left, middle = self._palette.ink(mark.ink), place.left(), place.center().y()
                if isinstance(mark, Line):
                    painter.setPen(pen(colour, max(mark.width, 1.5), dashed=mark.dashed))
                    painter.drawLine(QPointF(left, middle), QPointF(left + _SWATCH - 3, middle))
                elif isinstance(mark, Points) and mark.crossed:
                    painter.setPen(pen(colour, 2))
                    for slope in (-3.5, 3.5):
                        painter.drawLine(QPointF(left + 3, middle - slope), QPointF(left + 10, middle + slope))
                else:
                    painter.setPen(pen(colour))
                    painter.setBrush(fill(mark, self._palette))
                    swatch = QRectF(left + 2, middle - 4, 9, 9)
                    (painter.drawEllipse if isinstance(mark, Points) else painter.drawRect)(swatch)
                painter.setPen(QColor(self._palette.text))
                painter.drawText(
                    place.adjusted(_SWATCH + 2, 0, 4, 0), Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap, text
                )

    def _looks(self) -> object:
        return [(mark.label, mark.ink) for mark in self._marks], self._palette

    def _fit_height(self) -> None:
        self.setFixedHeight(round(max((place.bottom() for *_, place in self._entries()), default=0)))

    def _entries(self) -> Iterator[tuple[Mark, str, QRectF]]:
        metrics, x, y = self.fontMetrics(), 0, 0
        height = 0
        for mark in self._marks:
            text = breakable(" ".join(mark.label.split()))
            size = metrics.boundingRect(0, 0, self.width() - _SWATCH - 4, 0, Qt.TextFlag.TextWordWrap, text).size()
            width = _SWATCH + 2 + size.width()
            if x and x + width > self.width():
                x, y, height = 0, y + height, 0
            yield mark, text, QRectF(x, y, width, size.height() + 1)
            x, height = x + width + _GAP, max(height, size.height() + 1)
