"""Drawing the confusion matrix. A large one opens on as many cells as can be read, and zooms out to all."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPixmap

from workbench.figures.descriptions.box_marks import Rectangle
from workbench.figures.descriptions.matrix import Heatmap
from workbench.figures.descriptions.palette import Palette, blend, text_on
from workbench.ui.canvas.marks import pen
from workbench.ui.canvas.zoomable import ZoomableCanvas, to_pixmap
from workbench.ui.widgets.arrows import ENTER_KEYS, MOVES
from workbench.utils.numbers import format_amount

_CENTRE = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_READABLE_CELL = (28, 17)
_SLANT = 40
_GAP = 5
_BAR_WIDTH = 8


class MatrixCanvas(ZoomableCanvas):
    cell_chosen = Signal(object)
    opened = Signal()  # Enter, or a double click on a cell
    zoomed = Signal()

    def __init__(self) -> None:
        self._heatmap: Heatmap | None = None
        super().__init__("Confusion matrix")
        self._pixmap = QPixmap()
        self._hovered: tuple[int, int] | None = None
        self._name_width, self._slanted, self._user_zoomed = 0, False, False
        self.area.sigRangeChangedManually.connect(self._note_zoom)

    @property
    def shows_all(self) -> bool:
        view = self.area.viewRect()
        return self._heatmap is None or min(view.width(), view.height()) > len(self._heatmap.names) - 0.01

    def show_heatmap(self, heatmap: Heatmap | None, palette: Palette) -> None:
        last, self._heatmap = self._heatmap, heatmap
        if last is None or heatmap is None or palette is not self.colours or _margins_of(last) != _margins_of(heatmap):
            self.colours = palette
            self.setBackground(palette.surface)
            self.repaint_soon()
        if heatmap is None:
            self._hovered = None
            return
        self._cell_colours = heatmap.colours(palette)
        self._pixmap = to_pixmap(self._cell_colours)
        if last is None or last.names[:2] != heatmap.names[:2]:
            self._user_zoomed = False
            self.lay_out()
        if heatmap.focus is not None and heatmap.is_large and (last is None or last.focus != heatmap.focus):
            place, view = heatmap.order.tolist().index(heatmap.focus) + 0.5, self.area.viewRect()
            self.area.translateBy(x=place - view.center().x(), y=place - view.center().y())
        if (cell := heatmap.selected_place) and (last is None or last.selected != heatmap.selected):
            self._scroll_to(*cell)
        self.viewport().update(self._cells_frame.toAlignedRect())

    @property
    def _cells_frame(self) -> QRectF:
        return QRectF(self.area.geometry()).adjusted(-1, -1, 1, 1)

    def cell_rectangle(self, row: int, column: int) -> QRectF:
        return self.on_screen(column, row, 1, 1)

    @property
    def zoom(self) -> Rectangle | None:
        """The part that the user has moved to. The corner that a large matrix opens on is none."""
        return self.window_on_content if self._user_zoomed and not self.shows_all else None

    def zoom_to(self, part: Rectangle | None) -> None:
        self._user_zoomed = part is not None
        if part:
            self.area.setRange(QRectF(*part), padding=0)
        self.lay_out()
        if self._heatmap and not part and (cell := self._heatmap.selected_place):
            self._scroll_to(*cell)

    def fit(self) -> None:
        """Between the whole matrix and its readable corner."""
        if self._heatmap is not None:
            self._user_zoomed = not self.shows_all
            count = len(self._heatmap.names)
            self.area.setRange(QRectF(0, 0, count, count), padding=0)
            self.lay_out()

    def lay_out(self) -> None:
        if self._heatmap is None:
            return
        names, metrics = self._heatmap.names, self.fontMetrics()
        line, count = metrics.height(), len(names)
        # Among many classes a few long names are cut short, so that they do not shrink every cell.
        widest = (
            max(
                map(metrics.horizontalAdvance, names[: 24 if self._heatmap.is_large and not self._user_zoomed else 200])
            )
            + 2
        )
        self._name_width = min(
            widest, int(self.width() * (0.25 if self._heatmap.is_large else 0.3)), 7 * self.height() // 16
        )
        left = line + 2 * _GAP + self._name_width
        across = self.width() - left - 2 * _GAP - _BAR_WIDTH - metrics.horizontalAdvance("100%")
        columns = min(count, max(across // _READABLE_CELL[0], 2))
        self._slanted = widest + 4 > across / columns and count > 3
        slanted_height = int(self._name_width * math.sin(math.radians(_SLANT))) + line
        down = self.height() - line - 2 * _GAP - (slanted_height if self._slanted else line) - 2
        self.area.setGeometry(QRectF(left, 2, max(across, 10), max(down, 10)))
        self.area.setLimits(xMin=0, xMax=count, yMin=0, yMax=count, minXRange=min(count, 4), minYRange=min(count, 4))
        if not self._user_zoomed:
            rows = columns = min(columns, max(down // _READABLE_CELL[1], 2))
            self.area.setRange(
                QRectF(0, 0, *((columns, rows) if self._heatmap.is_large else (count, count))), padding=0
            )
        self.zoomed.emit()

    def hover(self, point: QPointF | None) -> str:
        place = self._place_at(point)
        if place != self._hovered:
            self._hovered = place
            self.repaint_soon()
        if self._heatmap is None or point is None:
            return ""
        if point.x() > self.area.geometry().right():
            return f"Colour: {self._heatmap.colour_name.lower()}"
        return self._heatmap.describe(*place) if place else ""

    def click(self, point: QPointF) -> None:
        if self._heatmap and (place := self._place_at(point)):
            self.cell_chosen.emit(self._heatmap.cell(*place))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._place_at(event.position()):
            self.opened.emit()
        else:
            super().mouseDoubleClickEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        heatmap, move = self._heatmap, MOVES.get(event.key())
        if event.key() in ENTER_KEYS:
            self.opened.emit()
            return
        if heatmap is None or move is None:
            super().keyPressEvent(event)
            return
        last = len(heatmap.names) - 1
        at = heatmap.selected_place or (-move[0], -move[1])
        row, column = (min(max(start + step, 0), last) for start, step in zip(at, move, strict=True))
        if heatmap.selected is None and heatmap.cell(row, column) is None:
            row = column = 1
        if cell := heatmap.cell(row, column):
            self.cell_chosen.emit(cell)

    def paint_content(self, painter: QPainter) -> None:
        if (heatmap := self._heatmap) is None:
            return
        count, view = len(heatmap.names), self.area.viewRect()
        rows = range(max(int(view.top()), 0), min(math.ceil(view.bottom() - 1e-6), count))
        columns = range(max(int(view.left()), 0), min(math.ceil(view.right() - 1e-6), count))
        # A drag changes only the cells. Qt adds a pixel or two to the part that it is asked to paint.
        if not self._cells_frame.adjusted(-2, -2, 2, 2).contains(self.exposed):
            self._paint_names(painter, heatmap, rows, columns)
            self._paint_colour_bar(painter, heatmap)
        painter.setClipRect(self._cells_frame)
        painter.drawPixmap(self.on_screen(0, 0, count, count), self._pixmap, QRectF(self._pixmap.rect()))
        self._paint_cells(painter, heatmap, rows, columns)
        for place, width in ((self._hovered, 1), (heatmap.selected_place, 2)):
            if place:
                painter.setPen(pen(self.colours.text, width))
                painter.drawRect(self.cell_rectangle(*place).adjusted(1, 1, -1, -1))

    def _paint_colour_bar(self, painter: QPainter, heatmap: Heatmap) -> None:
        frame, line = self.area.geometry(), self.fontMetrics().height()
        bar = QRectF(frame.right() + _GAP + 1, frame.top(), _BAR_WIDTH, frame.height())
        scale = to_pixmap(blend(heatmap.colour_scale(self.colours), np.linspace(1, 0, 128))[:, None])
        painter.drawPixmap(bar, scale, QRectF(scale.rect()))
        painter.setPen(QColor(self.colours.muted))
        for share in (0, 0.5, 1):
            top = bar.top() + (1 - share) * (bar.height() - line)
            text = f"{format_amount(100 * share * heatmap.colour_limit, 2)}%"
            painter.drawText(QRectF(bar.right() + 3, top, 60, line), Qt.AlignmentFlag.AlignVCenter, text)

    def _paint_cells(self, painter: QPainter, heatmap: Heatmap, rows: range, columns: range) -> None:
        cell, frame = self.cell_rectangle(0, 0), self.area.geometry()
        painter.setPen(pen(self.colours.grid))
        painter.drawRect(frame)
        if min(cell.width(), cell.height()) >= 6:
            across, down = (
                self.on_screen(columns.start, 0, len(columns), 1),
                self.on_screen(0, rows.start, 1, len(rows)),
            )
            painter.drawRects([across.translated(0, row * cell.height()) for row in rows])
            painter.drawRects([down.translated(column * cell.width(), 0) for column in columns])
        if cell.height() < 10 or cell.width() < 14:
            return
        roomy = len(heatmap.names) <= 6
        texts = {(r, c): heatmap.text(r, c) for r in rows for c in columns if roomy or heatmap.filled[r, c]}
        font = QFont(self.font())
        widest = max(map(QFontMetrics(font).horizontalAdvance, texts.values()), default=1)
        largest = 1.5 if len(heatmap.names) <= 4 else 1
        scale = min(largest, (cell.width() - 4) / widest, cell.height() / self.fontMetrics().height())
        if scale < 0.6:
            return
        font.setPointSizeF(font.pointSizeF() * scale)
        painter.setFont(font)
        for place, text in texts.items():
            box = cell.translated(place[1] * cell.width(), place[0] * cell.height())
            painter.setPen(QColor(text_on(self._cell_colours[place]) if heatmap.filled[place] else self.colours.muted))
            painter.drawText(box, _CENTRE, text)
            if tag := heatmap.tag(*place):
                painter.setFont(self.font())
                painter.drawText(box.adjusted(6, 3, 0, 0), tag)
                painter.setFont(font)

    def _paint_names(self, painter: QPainter, heatmap: Heatmap, rows: range, columns: range) -> None:
        frame, cell, metrics = self.area.geometry(), self.cell_rectangle(0, 0), self.fontMetrics()
        line, width = metrics.height(), self._name_width

        def name(index: int, room: float) -> str:
            return QFontMetrics(metrics).elidedText(
                " ".join(heatmap.names[index].split()), Qt.TextElideMode.ElideRight, int(room)
            )

        painter.setPen(QColor(self.colours.text))
        for row in rows[:: math.ceil((line - 3) / cell.height())]:
            if frame.top() <= (y := self.cell_rectangle(row, 0).center().y()) <= frame.bottom():
                painter.drawText(QRectF(0, y - line / 2, frame.left() - _GAP, line), _RIGHT, name(row, width))
        needed = 1.3 * line if self._slanted else min(width, frame.width() / 3)
        step = math.ceil(needed / cell.width())
        for column in columns[::step]:
            if not frame.left() <= (x := self.cell_rectangle(0, column).center().x()) <= frame.right():
                continue
            painter.save()
            painter.translate(x, frame.bottom() + _GAP)
            if self._slanted:
                painter.rotate(-_SLANT)
                painter.drawText(QRectF(-width, -line / 3, width, line), _RIGHT, name(column, width))
            else:
                room = cell.width() * step
                painter.drawText(QRectF(-room / 2, 0, room, line), _CENTRE, name(column, room))
            painter.restore()

        painter.setPen(QColor(self.colours.muted))
        painter.drawText(
            QRectF(frame.left(), self.height() - line - 1, frame.width(), line), _CENTRE, heatmap.column_axis
        )
        painter.save()
        painter.translate(0, frame.bottom())
        painter.rotate(-90)
        painter.drawText(QRectF(0, 1, frame.height(), line), _CENTRE, heatmap.row_axis)
        painter.restore()

    def _scroll_to(self, row: int, column: int) -> None:
        """A neighbour of the cells on screen is only just brought in, and a far cell to the middle."""
        view = self.area.viewRect()
        across = max(column + 1 - view.right(), 0) + min(column - view.left(), 0)
        down = max(row + 1 - view.bottom(), 0) + min(row - view.top(), 0)
        if max(abs(across), abs(down)) > 1.5:
            across, down = column + 0.5 - view.center().x(), row + 0.5 - view.center().y()
        self.area.translateBy(x=across, y=down)

    def _place_at(self, point: QPointF | None) -> tuple[int, int] | None:
        if point is None or self._heatmap is None or not self.area.geometry().contains(point):
            return None
        first, last = self.cell_rectangle(0, 0), len(self._heatmap.names) - 1
        row, column = (point.y() - first.top()) / first.height(), (point.x() - first.left()) / first.width()
        place = min(int(row), last), min(int(column), last)
        return place if self._heatmap.cell(*place) else None

    def _note_zoom(self) -> None:
        self._user_zoomed = True
        self.zoomed.emit()


def _margins_of(heatmap: Heatmap) -> object:
    """Returns all of a heatmap that is drawn around its cells."""
    axes = heatmap.row_axis, heatmap.column_axis
    return heatmap.names, axes, heatmap.focus, heatmap.selected, heatmap.colour_limit, heatmap.hides_diagonal
