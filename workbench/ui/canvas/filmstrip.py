"""The gallery's tiles in one row, with the current one kept in the middle."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication

from workbench.model.thumbnails import ThumbnailStore
from workbench.ui.canvas.gallery import GalleryCanvas
from workbench.ui.canvas.marks import pen, tinted

_GAP = 4


class FilmstripCanvas(GalleryCanvas):
    def __init__(self, thumbnails: ThumbnailStore) -> None:
        super().__init__(thumbnails)
        self.setAccessibleName("Filmstrip")
        self.setMinimumSize(180, 56)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def tile_rectangle(self, place: int) -> QRectF:
        side = self._pitch - _GAP
        return QRectF(place * self._pitch - self.verticalScrollBar().value(), 0, side, side)

    @property
    def _pitch(self) -> int:
        return self.viewport().height() + _GAP

    @property
    def _grid(self) -> tuple[int, int, int]:
        """It scrolls as one column would, by the hidden vertical bar, so the wheel and the keys work as in a grid."""
        return 1, self._pitch, self._pitch

    @property
    def _on_screen(self) -> tuple[int, int]:
        left = self.verticalScrollBar().value()
        return left // self._pitch, (left + self.viewport().width()) // self._pitch + 1

    def _paint_tile(self, painter: QPainter, place: int) -> None:
        square = self.tile_rectangle(place)
        self._paint_picture(painter, self.tile(place), square)
        if not self._is_highlighted(place):
            painter.fillRect(square, tinted(self._palette.surface, 0.22))
            return
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for colour, inset, width in ((self._palette.surface, 3, 2), (self._palette.text, 1, 3)):
            painter.setPen(pen(colour, width))
            painter.drawRect(square.adjusted(inset, inset, -inset - 1, -inset - 1))

    def _place_at(self, point: QPointF) -> int | None:
        place = (int(point.x()) + self.verticalScrollBar().value()) // self._pitch
        return place if 0 <= place < self.count else None

    def _scroll_to(self, place: int | None) -> None:
        # A click must not move the tile from under the pointer, or a double click would land on another.
        if place is not None and not QApplication.mouseButtons():
            self.verticalScrollBar().setValue(min(int((place + 0.5) * self._pitch) - self.width() // 2, 2**31 - 1))

    def _fit_scroll_bar(self) -> None:
        bar = self.verticalScrollBar()
        bar.setRange(0, min(max(self.count * self._pitch - self.viewport().width(), 0), 2**31 - 1))
        bar.setPageStep(self.viewport().width())
        bar.setSingleStep(self._pitch // 2)
