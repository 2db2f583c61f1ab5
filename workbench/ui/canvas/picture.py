"""The pixels of an image on screen, at a cost that depends on the screen's size and not on the image's."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPixmap

from workbench.figures.descriptions.photo import toned
from workbench.ui.canvas.zoomable import to_image
from workbench.utils.arrays import Pixels

_SQUARE_FROM = 5  # screen pixels to one of the image, which then shows as a square


class Picture:
    """`copies` are one image in falling sizes, and the `tone` is its brightness and contrast."""

    def __init__(self, copies: Sequence[Pixels], tone: tuple[float, float]) -> None:
        self._copies, self._tone = copies, tone
        self._drawn_for: object = None
        self._drawn = QPixmap()

    def paint(self, painter: QPainter, place: QRectF, view: QRect) -> None:
        """Paints the image over that place, as far as it lies in the view."""
        shown, scale = place.intersected(QRectF(view)), painter.device().devicePixelRatioF()
        if shown.isEmpty():
            return
        # Scaled once and well, so that recolouring the boxes only copies pixels.
        if self._drawn_for != (place, view, scale):
            self._drawn_for, self._drawn = (place, view, scale), QPixmap(view.size() * scale)
            self._drawn.setDevicePixelRatio(scale)
            self._drawn.fill(Qt.GlobalColor.transparent)
            with QPainter(self._drawn) as own_painter:
                self._draw(own_painter, place, shown, scale)
        painter.drawPixmap(0, 0, self._drawn)

    def _draw(self, painter: QPainter, place: QRectF, shown: QRectF, scale: float) -> None:
        fine_enough = [copy for copy in self._copies if copy.shape[1] >= place.width() * scale]
        pixels = fine_enough[-1] if fine_enough else self._copies[0]
        across, down = place.width() / pixels.shape[1], place.height() / pixels.shape[0]
        columns = _covering(shown.left() - place.left(), shown.width(), across)
        rows = _covering(shown.top() - place.top(), shown.height(), down)
        part = to_image(toned(pixels[rows, columns], *self._tone)).convertToFormat(QImage.Format.Format_RGB32)
        left, top = place.left() + columns.start * across, place.top() + rows.start * down
        target = QRectF(left, top, part.width() * across, part.height() * down)
        if across * scale < 1:
            # A painter only samples, where this averages.
            size = (target.size() * scale).toSize().expandedTo(QSize(1, 1))
            part = part.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, across * scale >= 1 and across < _SQUARE_FROM)
        painter.drawImage(target, part)


def _covering(start: float, length: float, pixel: float) -> slice:
    """Returns the pixels of that size which cover a stretch, with one to spare at each end."""
    return slice(max(math.floor(start / pixel) - 1, 0), math.ceil((start + length) / pixel) + 1)
