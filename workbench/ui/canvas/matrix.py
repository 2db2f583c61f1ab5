"""Drawing the confusion matrix. It opens on as many classes as can be read, and can show all."""

import math
from itertools import product

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QMouseEvent, QPainter, QPixmap

from workbench.evaluation.selection import OfClass
from workbench.figures.descriptions.box_marks import Rectangle
from workbench.figures.descriptions.matrix import MOST_CLASSES_DRAWN, OTHER, Heatmap
from workbench.figures.descriptions.palette import Palette, text_on
from workbench.ui.canvas.marks import pen
from workbench.ui.canvas.matrix_layout import GAP, SLANT, WRAPPED, MatrixLayout, matrix_layout, readable_layout
from workbench.ui.canvas.zoomable import ZoomableCanvas, to_pixmap
from workbench.ui.widgets.arrows import ENTER_KEYS, MOVES

_CENTRE = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


class MatrixCanvas(ZoomableCanvas):
    chosen = Signal(object)  # a cell, or a class
    opened = Signal()  # Enter, or a double click on a cell
    laid_out = Signal()

    def __init__(self) -> None:
        self._whole: Heatmap | None = None
        self.heatmap: Heatmap | None = None  # as it is drawn
        super().__init__("Confusion matrix")
        self._pixmap = QPixmap()
        self._hovered: tuple[int, int] | None = None
        self._layout: MatrixLayout | None = None
        self.shows_all = False  # the user has asked for every class, however small that makes the cells

    def show_heatmap(self, heatmap: Heatmap | None, palette: Palette) -> None:
        last, self._whole = self._whole, heatmap
        is_restyled, self.colours = palette is not self.colours, palette
        if is_restyled or last is None:
            self.setBackground(palette.surface)
        if heatmap is None:
            self.heatmap = self._hovered = self._layout = None
            self.shows_all = False
        elif (
            self._layout is None
            or self.heatmap is None
            or is_restyled
            or _margins_of(drawn := heatmap.folded(self._layout.classes)) != _margins_of(self.heatmap)
        ):
            self.lay_out()
        else:
            self._take(drawn)
            self.viewport().update(self._cells_frame.toAlignedRect())
        if self.heatmap and (cell := self.heatmap.selected_place) and (last and last.selected) != self.heatmap.selected:
            self._scroll_to(*cell)

    def _take(self, heatmap: Heatmap) -> None:
        self.heatmap, self._cell_colours = heatmap, heatmap.colours(self.colours)
        self._pixmap = to_pixmap(self._cell_colours)

    @property
    def _cells_frame(self) -> QRectF:
        return QRectF(self.area.geometry()).adjusted(-1, -1, 1, 1)

    def cell_rectangle(self, row: int, column: int) -> QRectF:
        return self.on_screen(column, row, 1, 1)

    @property
    def zoom(self) -> Rectangle | None:
        """The part of the whole matrix that is on screen, or None if it shows the classes that can be read."""
        return self.window_on_content if self.shows_all else None

    def zoom_to(self, part: Rectangle | None) -> None:
        self.shows_all, self.heatmap = part is not None, None
        self.lay_out()
        if part:
            self.area.setRange(QRectF(*part), padding=0)

    def fit(self) -> None:
        """Switches between the classes that can be read and all of them."""
        if self.heatmap and (self.shows_all or self.heatmap.drawn is not None):
            self.shows_all, self.heatmap = not self.shows_all, None
            self.lay_out()

    def lay_out(self) -> None:
        if self._whole is None:
            return
        before = self.heatmap and self.heatmap.counts.shape
        if self.shows_all:
            self._layout = matrix_layout(self._whole.folded(MOST_CLASSES_DRAWN), self.size(), self.fontMetrics())
        else:
            self._layout = readable_layout(self._whole, self.size(), self.fontMetrics())
        self._take(heatmap := self._whole.folded(self._layout.classes))
        rows, columns = heatmap.counts.shape
        closest = (min(columns, 4), min(rows, 4)) if self.shows_all else (columns, rows)
        self.area.setGeometry(self._layout.cells)
        self.area.setLimits(xMin=0, xMax=columns, yMin=0, yMax=rows, minXRange=closest[0], minYRange=closest[1])
        if not self.shows_all or before != (rows, columns):
            self.area.setRange(QRectF(0, 0, columns, rows), padding=0)
        self._hovered = None
        self.readout.hide()
        self.repaint_soon()
        self.laid_out.emit()

    def hover(self, point: QPointF | None) -> str:
        place = self._place_at(point)
        if place != self._hovered:
            self._hovered = place
            self.repaint_soon()
        return self.heatmap.describe(*place) if self.heatmap and place else ""

    def click(self, point: QPointF) -> None:
        """A row's name, and its cell of the other classes, stand for its class."""
        frame = self.area.geometry()
        if self.heatmap is None or not (place := self._place_at(QPointF(max(point.x(), frame.left()), point.y()))):
            return
        name = self.heatmap.confusion.sides[self.heatmap.rows[place[0]]]
        if point.x() >= frame.left() and (cell := self.heatmap.cell(*place)):
            self.chosen.emit(cell)
        elif name is not None:
            self.chosen.emit(OfClass(name))
        elif point.x() >= frame.left():
            self.fit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = QPointF(-100, -100)
        if self._place_at(event.position()):
            self.opened.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        heatmap, move = self.heatmap, MOVES.get(event.key())
        if event.key() in ENTER_KEYS:
            self.opened.emit()
            return
        if heatmap is None or move is None:
            super().keyPressEvent(event)
            return
        (rows, columns), (row, column) = heatmap.counts.shape, heatmap.selected_place or (-move[0], -move[1])
        row, column = row + move[0], column + move[1]
        if 0 <= column < columns and heatmap.columns[column] == OTHER:
            column += move[1]
        if 0 <= row < rows and 0 <= column < columns and (cell := heatmap.cell(row, column)):
            self.chosen.emit(cell)

    def paint_content(self, painter: QPainter) -> None:
        if (heatmap := self.heatmap) is None or self._layout is None:
            return
        (down, across), view = heatmap.counts.shape, self.area.viewRect()
        rows = range(max(int(view.top()), 0), min(math.ceil(view.bottom() - 1e-6), down))
        columns = range(max(int(view.left()), 0), min(math.ceil(view.right() - 1e-6), across))
        # A drag changes only the cells. Qt adds a pixel or two to the part that it is asked to paint.
        if not self._cells_frame.adjusted(-2, -2, 2, 2).contains(self.exposed):
            painter.setPen(QColor(self.colours.text))
            self._paint_row_names(painter, self._layout, rows)
            self._paint_column_names(painter, self._layout, columns)
            if self._layout.has_axes:
                self._paint_axes(painter, heatmap)
        painter.setClipRect(self._cells_frame)
        painter.drawPixmap(self.on_screen(0, 0, across, down), self._pixmap, QRectF(self._pixmap.rect()))
        self._paint_gaps(painter, rows, columns)
        self._paint_numbers(painter, heatmap, rows, columns)
        for place, width in ((self._hovered, 1), (heatmap.selected_place, 2)):
            if place:
                painter.setPen(pen(self.colours.text, width))
                painter.drawRect(self.cell_rectangle(*place).adjusted(1, 1, -1, -1))

    def _paint_gaps(self, painter: QPainter, rows: range, columns: range) -> None:
        cell, frame, surface = self.cell_rectangle(0, 0), self.area.geometry(), QColor(self.colours.surface)
        if (side := min(cell.width(), cell.height())) < 6:
            return
        gap = 2 if side >= 16 else 1
        for row in rows[1:]:
            painter.fillRect(
                QRectF(frame.left(), round(cell.top() + row * cell.height()) - 1, frame.width(), gap), surface
            )
        for column in columns[1:]:
            painter.fillRect(
                QRectF(round(cell.left() + column * cell.width()) - 1, frame.top(), gap, frame.height()), surface
            )

    def _paint_numbers(self, painter: QPainter, heatmap: Heatmap, rows: range, columns: range) -> None:
        """Long counts are abbreviated. If even that does not fit, the pointer gives the numbers."""
        cell, metrics = self.cell_rectangle(0, 0), self.fontMetrics()
        if cell.height() < metrics.height() - 3 or cell.width() < 14:
            return
        is_small = len(heatmap.order) <= 4
        places = [place for place in product(rows, columns) if is_small or heatmap.filled[place]]
        for is_brief in (False, True):
            texts = [heatmap.text(*place, is_brief=is_brief) for place in places]
            if (widest := max(map(metrics.horizontalAdvance, texts), default=1)) <= cell.width() - 3:
                break
        else:
            return
        font = QFont(self.font())
        if is_small and 1.4 * widest < cell.width() - 8 and cell.height() > 3 * metrics.height():
            font.setPointSizeF(font.pointSizeF() * 1.4)
        painter.setFont(font)
        for place, text in zip(places, texts, strict=True):
            box = cell.translated(place[1] * cell.width(), place[0] * cell.height())
            painter.setPen(QColor(text_on(self._cell_colours[place]) if heatmap.filled[place] else self.colours.muted))
            painter.drawText(box, _CENTRE, text)
            if tag := heatmap.tag(*place):
                painter.setFont(self.font())
                painter.drawText(box.adjusted(6, 3, 0, 0), tag)
                painter.setFont(font)

    def _paint_row_names(self, painter: QPainter, layout: MatrixLayout, rows: range) -> None:
        """Where the rows are lower than a name, only every few have theirs, counted from the last."""
        frame, metrics, width = self.area.geometry(), self.fontMetrics(), layout.name_width
        tallest = max(
            metrics.boundingRect(0, 0, width, 0, WRAPPED, layout.row_labels[row]).height() for row in rows[:100]
        )
        for row in rows[:: -math.ceil((tallest - 3) / self.cell_rectangle(0, 0).height())]:
            if frame.top() <= (y := self.cell_rectangle(row, 0).center().y()) <= frame.bottom():
                place = QRectF(frame.left() - GAP - width, y - tallest / 2, width, tallest)
                painter.drawText(place, WRAPPED, layout.row_labels[row])

    def _paint_column_names(self, painter: QPainter, layout: MatrixLayout, columns: range) -> None:
        frame, metrics, across = self.area.geometry(), self.fontMetrics(), self.cell_rectangle(0, 0).width()
        line, labels = metrics.height(), layout.column_labels
        are_slanted = any(metrics.horizontalAdvance(labels[column]) + 4 > across for column in columns)
        room = int((self.height() - frame.bottom() - line) / math.sin(math.radians(SLANT))) + 4
        for column in columns[:: -math.ceil(1.3 * line / across) if are_slanted else 1]:
            if not frame.left() <= (x := self.cell_rectangle(0, column).center().x()) <= frame.right():
                continue
            painter.save()
            painter.translate(x, frame.bottom() + GAP - 2)
            if are_slanted and not labels[column].isdigit():
                painter.rotate(-SLANT)
                name = metrics.elidedText(labels[column], Qt.TextElideMode.ElideRight, room)
                painter.drawText(QRectF(-room, -line / 4, room, line), _RIGHT, name)
            else:
                painter.drawText(QRectF(-across, 0, 2 * across, line), _CENTRE, labels[column])
            painter.restore()

    def _paint_axes(self, painter: QPainter, heatmap: Heatmap) -> None:
        assert self._layout is not None
        frame, metrics = self.area.geometry(), self.fontMetrics()
        line = metrics.height()
        painter.setPen(QColor(self.colours.muted))
        painter.drawText(
            QRectF(frame.left(), self._layout.bottom - line, frame.width(), line), _CENTRE, heatmap.column_axis
        )
        painter.save()
        painter.translate(0, frame.bottom())
        painter.rotate(-90)
        fits = metrics.horizontalAdvance(heatmap.row_axis) <= frame.height()
        painter.drawText(QRectF(0, 1, frame.height(), line), _CENTRE, heatmap.row_axis if fits else "Truth")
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
        if point is None or self.heatmap is None or not self.area.geometry().contains(point):
            return None
        first, (rows, columns) = self.cell_rectangle(0, 0), self.heatmap.counts.shape
        row = min(int((point.y() - first.top()) / first.height()), rows - 1)
        column = min(int((point.x() - first.left()) / first.width()), columns - 1)
        is_nothing = self.heatmap.is_right[row, column] and self.heatmap.cell(row, column) is None
        return None if is_nothing else (row, column)


def _margins_of(heatmap: Heatmap) -> object:
    """Returns all that decides what is drawn around a heatmap's cells."""
    return heatmap.row_names, heatmap.row_axis, heatmap.normalize, len(heatmap.order)
