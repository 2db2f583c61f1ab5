"""A picture that pyqtgraph zooms and pans, under marks that are painted in screen pixels."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPixmap, QResizeEvent
from PySide6.QtWidgets import QApplication

from workbench.figures.descriptions.box_marks import Rectangle
from workbench.figures.descriptions.palette import LIGHT
from workbench.ui.canvas.readout import ReadoutLabel
from workbench.utils.arrays import Pixels


def to_image(pixels: Pixels) -> QImage:
    """Takes RGB or RGBA."""
    height, width, bands = pixels.shape
    layout = QImage.Format.Format_RGB888 if bands == 3 else QImage.Format.Format_RGBA8888
    return QImage(pixels.tobytes(), width, height, bands * width, layout).copy()


def to_pixmap(pixels: Pixels) -> QPixmap:
    return QPixmap.fromImage(to_image(pixels))


class ZoomableCanvas(pg.GraphicsView):
    """Content has y running down. The wheel zooms, a drag pans, and a double click fits."""

    def __init__(self, name: str) -> None:
        self.area = pg.ViewBox(enableMenu=False, invertY=True, defaultPadding=0)
        self.colours = LIGHT
        super().__init__()
        self.setAccessibleName(name)
        self.setMinimumSize(180, 120)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.addItem(self.area)
        self.area.disableAutoRange()
        self.area.sigRangeChanged.connect(self.repaint_soon)
        self.readout = ReadoutLabel(self)
        self._pressed_at = QPointF()
        self.exposed = QRectF()  # the part that is being painted

    @property
    def window_on_content(self) -> Rectangle:
        view = self.area.viewRect()
        return view.x(), view.y(), view.width(), view.height()

    def paint_content(self, painter: QPainter) -> None:
        raise NotImplementedError

    def lay_out(self) -> None:
        """Places `area` within the widget."""
        raise NotImplementedError

    def fit(self) -> None:
        raise NotImplementedError

    def hover(self, point: QPointF | None) -> str:
        """Notes what lies at the point, and returns what to say of it."""
        raise NotImplementedError

    def click(self, point: QPointF) -> None:
        """A press and release in one place."""

    def repaint_soon(self, *_: Any) -> None:
        self.viewport().update()

    def on_screen(self, x: float, y: float, width: float, height: float) -> QRectF:
        view, screen = self.area.viewRect(), self.area.geometry()
        across, down = screen.width() / view.width(), screen.height() / view.height()
        left, top = screen.left() + (x - view.left()) * across, screen.top() + (y - view.top()) * down
        return QRectF(left, top, width * across, height * down)

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        self.exposed = exposed
        painter.save()
        painter.setFont(self.font())
        self.paint_content(painter)
        painter.restore()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:
            self.lay_out()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._pressed_at = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        moved = (event.position() - self._pressed_at).manhattanLength()
        if event.button() is Qt.MouseButton.LeftButton and moved < QApplication.startDragDistance():
            self.click(event.position())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = QPointF(-100, -100)
        self.fit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if text := self.hover(None if event.buttons() else event.position()):
            self.readout.show_near(event.position().toPoint(), text)
        else:
            self.readout.hide()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.hover(None)
        self.readout.hide()
