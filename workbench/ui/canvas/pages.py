"""The pages of a document, one below the other, as wide as there is room for."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

_GAP = 8


class PageView(QAbstractScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.pages: list[QImage] = []
        self.setAccessibleName("Preview")
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(40)

    def show_pages(self, pngs: Sequence[bytes]) -> None:
        """All the pages are of one size. The view stays where it is."""
        self.pages = [QImage.fromData(each) for each in pngs]
        self._fit_scroll_bar()
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroll_bar()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), self.palette().placeholderText())
            for number, page in enumerate(self.pages):
                place = self._place(number).translated(0, -self.verticalScrollBar().value())
                if place.intersects(event.rect()):
                    size = place.size() * self.devicePixelRatioF()
                    painter.drawImage(place, page.scaled(size, mode=Qt.TransformationMode.SmoothTransformation))

    def _place(self, number: int) -> QRect:
        width = self.viewport().width() - 2 * _GAP
        height = width * self.pages[0].height() // self.pages[0].width()
        return QRect(_GAP, _GAP + number * (height + _GAP), width, height)

    def _fit_scroll_bar(self) -> None:
        bottom = self._place(len(self.pages) - 1).bottom() + _GAP if self.pages else 0
        self.verticalScrollBar().setRange(0, max(bottom - self.viewport().height(), 0))
        self.verticalScrollBar().setPageStep(self.viewport().height())
