"""A grid of tiles that makes and paints only those on screen, so that its length costs nothing."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QHelpEvent,
    QHideEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QToolTip

from workbench.figures.descriptions.gallery import Gallery, Tile
from workbench.figures.descriptions.palette import BLANK_PHOTO_COLOUR, IGNORED_COLOUR, IMAGE_GROUND, LIGHT, Palette
from workbench.figures.descriptions.thumbnails import blank_thumbnail
from workbench.model.browser import MOST_MARKED
from workbench.model.thumbnails import ThumbnailStore
from workbench.ui.canvas.box_painting import paint_box
from workbench.ui.canvas.marks import pen
from workbench.ui.canvas.shape_painting import paint_shape, transform_onto
from workbench.ui.canvas.tile_grid import TileGrid
from workbench.ui.canvas.zoomable import to_image
from workbench.ui.widgets.arrows import ENTER_KEYS
from workbench.ui.widgets.basic import tooltip
from workbench.utils.text import breakable

_SMALLEST_TILE = 64
_PLAIN_UNDER = 90  # pixels; thick lines and corner marks would hide a smaller picture
_GAP = 6
_HEADING = 28
_TILES_KEPT = 1000
_READ_AHEAD = 8
_MOST_LINES = 6
_WRAPPED = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextWordWrap
_CENTRE = Qt.AlignmentFlag.AlignCenter


class GalleryCanvas(QAbstractScrollArea):
    chosen = Signal(object)  # the item that the user clicked or moved to
    several_chosen = Signal(object)  # the items of a multiple selection
    opened = Signal()  # Enter, or a double click

    def __init__(self, thumbnails: ThumbnailStore) -> None:
        super().__init__()
        self._thumbnails, self._palette = thumbnails, LIGHT
        self._gallery: Gallery | None = None
        self._tiles: dict[int, Tile] = {}
        self._marked: int | None = None
        self._side = _SMALLEST_TILE
        self._lines = 2  # of text below each tile
        self._several: Sequence[int] = ()
        self.place: int | None = None
        self.setAccessibleName("Gallery")
        self.setFrameShape(self.Shape.NoFrame)
        self.setMinimumSize(180, 100)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        thumbnails.arrived.connect(self._repaint)

    @property
    def count(self) -> int:
        return 0 if self._gallery is None else len(self._gallery.items)

    def show_gallery(self, gallery: Gallery | None, palette: Palette, *, from_the_top: bool) -> None:
        self._gallery, self._palette, self._tiles = gallery, palette, {}
        self._fit_scroll_bar()
        if from_the_top:
            self._lines = 2
            self.verticalScrollBar().setValue(0)
        self.place = self._place_of(self._marked)
        self._repaint()

    def mark(self, item: int | None) -> None:
        """Highlights the item's tile without choosing it."""
        if item != self._marked:
            self._marked, self.place = item, self._place_of(item)
            self._scroll_to(self.place)
            self._repaint()

    def set_tile_size(self, side: int) -> None:
        if side != self._side:
            self._side, self._lines = max(side, _SMALLEST_TILE), 2
            self._fit_scroll_bar()
            self._scroll_to(self.place)
            self._repaint()

    def choose_at(self, point: QPoint) -> bool:
        """Chooses the tile at that point of the screen, and returns whether there is one."""
        place = self._place_at(QPointF(self.viewport().mapFromGlobal(point)))
        if place is not None and not self._is_among_several(place):
            self._choose(place)
        return place is not None

    def tile(self, place: int) -> Tile:
        assert self._gallery is not None
        if place not in self._tiles:
            if len(self._tiles) > _TILES_KEPT:
                self._tiles.clear()
            self._tiles[place] = self._gallery.tile(int(self._gallery.items[place]))
        return self._tiles[place]

    def tile_rectangle(self, place: int) -> QRectF:
        (_, width, height), (x, y) = self._grid, self._places.corner_of(place)
        return QRectF(x, y - self.verticalScrollBar().value(), width - _GAP, height - _GAP)

    def paintEvent(self, event: QPaintEvent) -> None:
        first, last = self._on_screen
        with QPainter(self.viewport()) as painter:
            painter.setFont(self._font)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for place in range(first, min(last, self.count)):
                self._paint_tile(painter, place)
            self._paint_headings(painter)
            if self._gallery is not None and not len(self._gallery.items):
                painter.setPen(QColor(self._palette.muted))
                painter.drawText(self.viewport().rect(), _CENTRE, "The selection is empty.")
        self._thumbnails.want(
            [self.tile(place).crop for place in range(first, min(last + _READ_AHEAD, self.count))], self
        )

    def hideEvent(self, event: QHideEvent) -> None:
        self._thumbnails.want((), self)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroll_bar()

    def show_several(self, items: Sequence[int]) -> None:
        self._several = items
        self._repaint()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place, held = self._place_at(event.position()), event.modifiers()
        if self._gallery is None or event.button() is not Qt.MouseButton.LeftButton:
            return
        items = self._gallery.items
        if group := self._group_at(event.position()):
            self.several_chosen.emit(items[group.start : group.stop][:MOST_MARKED].tolist())
        if place is None:
            return
        if held & Qt.KeyboardModifier.ShiftModifier:
            self._mark_up_to(place)
        elif held & Qt.KeyboardModifier.ControlModifier:
            self._toggle(int(items[place]))
        else:
            self._choose(place)

    def _mark_up_to(self, place: int) -> None:
        """Marks from the current tile to that one, from which the arrow keys then go on."""
        assert self._gallery is not None
        first, last = sorted((self._place_of(self._marked) or 0, place))
        self.place = place
        self._scroll_to(place)
        self.several_chosen.emit(self._gallery.items[first : last + 1][:MOST_MARKED].tolist())

    def _toggle(self, item: int) -> None:
        before = self._several or ([] if self._marked is None else [self._marked])
        self.several_chosen.emit([each for each in before if each != item] if item in before else [*before, item])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._place_at(event.position()) is not None:
            self.opened.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        columns, _, height = self._grid
        page, key = max(self.viewport().height() // height, 1) * columns, Qt.Key
        moves: dict[int, int] = {key.Key_Left: -1, key.Key_Right: 1, key.Key_Up: -columns, key.Key_Down: columns}
        moves |= {key.Key_PageUp: -page, key.Key_PageDown: page, key.Key_Home: -self.count, key.Key_End: self.count}
        if self.count and event.key() in moves:
            is_first_move = self.place is None and event.key() != key.Key_End
            place = 0 if is_first_move else min(max((self.place or 0) + moves[event.key()], 0), self.count - 1)
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self._mark_up_to(place)
            else:
                self._choose(place)
        elif self._gallery and event.matches(QKeySequence.StandardKey.SelectAll):
            self.several_chosen.emit(self._gallery.items[:MOST_MARKED].tolist())
        elif self.count and event.key() in ENTER_KEYS:
            self._choose(self.place or 0)
            self.opened.emit()
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (place := self._place_at(QPointF(event.pos()))) is not None:
            area = self.tile_rectangle(place).toRect()
            QToolTip.showText(
                event.globalPos(),
                tooltip(f"{self.tile(place).details()}\n{self.tile(place).tags}".strip()),
                self.viewport(),
                area,
            )
            return True
        return super().viewportEvent(event)

    @property
    def _font(self) -> QFont:
        font = QFont(self.font())
        font.setPointSizeF(font.pointSizeF() * 0.92)
        return font

    @property
    def _grid(self) -> tuple[int, int, int]:
        """The columns, and a cell's width and height. Tiles fill the width, and shrink in a low panel."""
        size, for_text = self.viewport().size(), self._lines * self.fontMetrics().height() + 4
        side = min(self._side, max(size.height() - for_text - _GAP, _SMALLEST_TILE))
        across = size.width() / (side + _GAP)
        columns = max(math.ceil(across) if side < self._side else round(across), 1)
        width = max(size.width() // columns, 2 * _GAP)
        return columns, width, width + for_text

    @property
    def _places(self) -> TileGrid:
        (columns, width, height), groups = self._grid, self._gallery.groups if self._gallery else ()
        return TileGrid(self.count, [start for start, _ in groups], columns, (width, height), _HEADING)

    @property
    def _on_screen(self) -> tuple[int, int]:
        """The first place on screen, and the one after the last."""
        top = self.verticalScrollBar().value()
        return self._places.places_between(top, top + self.viewport().height())

    def _paint_headings(self, painter: QPainter) -> None:
        for (_, heading), top in zip(self._gallery.groups if self._gallery else (), self._places.tops, strict=False):
            strip = QRectF(0, top - self.verticalScrollBar().value(), self.viewport().width() - _GAP, _HEADING)
            if strip.intersects(self.viewport().rect()):
                painter.setPen(QColor(self._palette.text))
                painter.drawText(strip, Qt.AlignmentFlag.AlignVCenter, heading)
                painter.setPen(QColor(self._palette.link))
                painter.drawText(strip, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, "Mark the group")

    def _group_at(self, point: QPointF) -> range | None:
        return self._places.heading_at(int(point.y()) + self.verticalScrollBar().value())

    def _paint_tile(self, painter: QPainter, place: int) -> None:
        tile, cell, palette = self.tile(place), self.tile_rectangle(place), self._palette
        square = QRectF(cell.x(), cell.y(), cell.width(), cell.width())
        if self._is_highlighted(place):
            painter.fillRect(cell, QColor(palette.selected))
        self._paint_picture(painter, tile, square)
        room = QRectF(cell.x() + 2, square.bottom() + 2, cell.width() - 4, 0)
        for text, colour in ((tile.title, palette.text), (tile.subtitle, palette.muted)):
            painter.setPen(QColor(colour))
            needed = painter.boundingRect(room, _WRAPPED, breakable(text)).height()
            painter.drawText(
                QRectF(room.x(), room.y(), room.width(), min(needed, cell.bottom() - room.y())),
                _WRAPPED,
                breakable(text),
            )
            room.translate(0, needed)
        lines = min(math.ceil((room.y() - square.bottom() - 2) / self.fontMetrics().height()), _MOST_LINES)
        if lines > self._lines:
            self._lines = lines
            self._fit_scroll_bar()
            self._repaint()
        if self._is_highlighted(place):
            painter.setPen(pen(palette.accent, 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(cell.adjusted(1, 1, -1, -1))

    def _paint_picture(self, painter: QPainter, tile: Tile, square: QRectF) -> None:
        thumbnail = self._thumbnails.get(tile.crop) or blank_thumbnail(tile.crop)
        x, y, width, height = thumbnail.window
        shape = (width, height) if thumbnail.pixels is None else thumbnail.pixels.shape[1::-1]
        frame = QRectF(0, 0, *(side * square.width() / max(shape) for side in shape))
        frame.moveCenter(square.center())
        painter.fillRect(square, QColor(BLANK_PHOTO_COLOUR if thumbnail.pixels is None else IMAGE_GROUND))
        if thumbnail.pixels is not None:
            painter.drawImage(frame, to_image(thumbnail.pixels))
        elif thumbnail.problem and not tile.boxes and square.width() >= _PLAIN_UNDER:
            painter.setPen(QColor(IGNORED_COLOUR))
            painter.drawText(square, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignHCenter, "no image")
        painter.save()
        painter.setClipRect(square)
        across, down = frame.width() / width, frame.height() / height
        for box in tile.boxes:
            if box.outline:
                paint_shape(painter, box, transform_onto(thumbnail.window, frame))
                continue
            left, top = frame.x() + (box.xywh[0] - x) * across, frame.y() + (box.xywh[1] - y) * down
            outline = QRectF(left, top, box.xywh[2] * across, box.xywh[3] * down).normalized()
            outline = outline.adjusted(0, 0, 0.01, 0.01).intersected(square.adjusted(-9, -9, 9, 9))
            paint_box(
                painter,
                QRectF(outline.toRect()),
                box.stroke,
                box.colour,
                dimmed=box.dimmed or square.width() < _PLAIN_UNDER,
            )
        if text := "✓" if tile.is_reviewed else tile.badge:
            height = painter.fontMetrics().height() + 2
            width = max(painter.fontMetrics().horizontalAdvance(text) + 8, height)
            badge = QRectF(square.right() - width - 4, square.top() + 4, width, height)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(LIGHT.good if tile.is_reviewed else LIGHT.bad))
            painter.drawRoundedRect(badge, height / 2, height / 2)
            painter.setPen(QColor(LIGHT.surface))
            painter.drawText(badge, _CENTRE, text)
        if tile.tags:
            self._paint_tags(painter, tile.tags, square)
        painter.restore()

    def _paint_tags(self, painter: QPainter, tags: str, square: QRectF) -> None:
        """A small picture has room for a dot only."""
        metrics = painter.fontMetrics()
        has_room = square.width() >= _PLAIN_UNDER
        text = metrics.elidedText(tags, Qt.TextElideMode.ElideRight, int(square.width()) - 20) if has_room else ""
        width, height = (metrics.horizontalAdvance(text) + 12, metrics.height() + 2) if text else (10, 10)
        pill = QRectF(square.left() + 4, square.bottom() - height - 4, width, height)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(LIGHT.text))
        painter.setBrush(QColor(LIGHT.surface))
        painter.drawRoundedRect(pill, height / 2, height / 2)
        painter.drawText(pill, _CENTRE, text)

    def _is_among_several(self, place: int) -> bool:
        return self._gallery is not None and int(self._gallery.items[place]) in self._several

    def _is_highlighted(self, place: int) -> bool:
        return self._is_among_several(place) if self._several else place == self.place

    def _place_of(self, item: int | None) -> int | None:
        places = [] if self._gallery is None or item is None else np.flatnonzero(self._gallery.items == item).tolist()
        return places[0] if places else None

    def _place_at(self, point: QPointF) -> int | None:
        return self._places.place_at(int(point.x()), int(point.y()) + self.verticalScrollBar().value())

    def _choose(self, place: int | None) -> None:
        if self._gallery is not None and place is not None:
            item, self.place = int(self._gallery.items[place]), place
            self.mark(item)
            self.chosen.emit(item)

    def _scroll_to(self, place: int | None) -> None:
        if place is not None:
            cell, bar = self.tile_rectangle(place), self.verticalScrollBar()
            bar.setValue(bar.value() + int(min(cell.top(), max(cell.bottom() - self.viewport().height(), 0))))

    def _fit_scroll_bar(self) -> None:
        (_, _, height), bar = self._grid, self.verticalScrollBar()
        bar.setRange(0, min(max(self._places.tops[-1] - self.viewport().height(), 0), 2**31 - 1))
        bar.setPageStep(self.viewport().height())
        bar.setSingleStep(height // 3)

    def _repaint(self) -> None:
        self.viewport().update()
