"""The gallery's tiles in one row, with the current one kept in the middle."""

import math
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPixmap
from PySide6.QtWidgets import QApplication

from workbench.figures.descriptions.gallery import Gallery, Tile
from workbench.figures.descriptions.palette import Palette
from workbench.model.thumbnails import ThumbnailStore
from workbench.ui.canvas.gallery import GalleryCanvas
from workbench.ui.canvas.marks import pen

_GAP = 4
_RADIUS = 5
_PICTURES_KEPT = 200


class _Drawn(NamedTuple):
    tile: Tile
    thumbnail: object
    size: tuple[int, float]  # the side, and the screen's scale
    picture: QPixmap


class FilmstripCanvas(GalleryCanvas):
    def __init__(self, thumbnails: ThumbnailStore) -> None:
        super().__init__(thumbnails)
        self._drawn: dict[int, _Drawn] = {}
        self.setAccessibleName("Filmstrip")
        self.setMinimumSize(180, 48)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_gallery(self, gallery: Gallery | None, palette: Palette, *, from_the_top: bool) -> None:
        self._drawn.clear()
        super().show_gallery(gallery, palette, from_the_top=from_the_top)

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

    def _paint_headings(self, painter: QPainter) -> None:
        """One row has no room for them."""

    def _group_at(self, point: QPointF) -> range | None:
        return None

    def _paint_tile(self, painter: QPainter, place: int) -> None:
        square = self.tile_rectangle(place)
        painter.drawPixmap(square.topLeft(), self._picture(place))
        if not self._is_highlighted(place):
            return
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for colour, inset, width in ((self._palette.surface, 3.5, 2), (self._palette.text, 1.5, 3)):
            painter.setPen(pen(colour, width))
            painter.drawRoundedRect(square.adjusted(inset, inset, -inset, -inset), _RADIUS - 1, _RADIUS - 1)

    def _picture(self, place: int) -> QPixmap:
        """Every step moves all the tiles, so each is drawn once and then copied."""
        tile, side, scale = self.tile(place), self._pitch - _GAP, self.devicePixelRatioF()
        thumbnail, kept = self._thumbnails.get(tile.crop), self._drawn.get(place)
        if kept and kept.tile is tile and kept.thumbnail is thumbnail and kept.size == (side, scale):
            return kept.picture
        picture = QPixmap(*[max(math.ceil(side * scale), 1)] * 2)
        picture.setDevicePixelRatio(scale)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            painter.setFont(self._font)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            self._paint_picture(painter, tile, QRectF(0, 0, side, side))
            corners = QPainterPath()
            corners.addRect(-1, -1, side + 2, side + 2)
            corners.addRoundedRect(0, 0, side, side, _RADIUS, _RADIUS)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationOut)
            painter.fillPath(corners, Qt.GlobalColor.black)
        if len(self._drawn) > _PICTURES_KEPT:
            self._drawn.clear()
        self._drawn[place] = _Drawn(tile, thumbnail, (side, scale), picture)
        return picture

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
