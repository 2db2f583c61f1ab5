"""Painting boxes, and the key to them."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPaintEvent, QPen, QPolygonF, QResizeEvent
from PySide6.QtWidgets import QWidget

from workbench.figures.descriptions.box_marks import KeyEntry, Stroke
from workbench.figures.descriptions.palette import BLANK_PHOTO_COLOUR, HALO_COLOUR, iou_colours
from workbench.ui.canvas.marks import pen, tinted
from workbench.ui.canvas.zoomable import to_pixmap
from workbench.ui.widgets.basic import tooltip

_LONGEST_ARM = 3.5
_BAR_WIDTH = 72
_KEY = (
    "A prediction is warm under {name} {threshold} with an object of its class, and cool from there on.\n"
    "Dashed boxes are the truth: white if it was found, and pink if it was missed."
)
_SWATCH = (24, 20)


def paint_box(
    painter: QPainter, box: QRectF, stroke: Stroke, colour: str, *, bold: bool = False, dimmed: bool = False
) -> None:
    """A `dimmed` box is thin and has no mark at its corner. The mark shrinks with a small box."""
    painter.setBrush(Qt.BrushStyle.NoBrush)

    if stroke is Stroke.LINE:
        painter.setPen(pen(colour, 2))
        painter.drawLine(box.bottomLeft(), box.topRight())
        return
    if stroke is Stroke.CROWD:
        painter.fillRect(box, QBrush(tinted(colour, 0.2), Qt.BrushStyle.BDiagPattern))
    for outline in outline_pens(stroke, colour, bold, dimmed):
        painter.setPen(outline)
        painter.drawRect(box)
    if not dimmed:
        paint_corner_mark(painter, box.bottomRight(), box, stroke, colour)


def paint_corner_mark(painter: QPainter, corner: QPointF, box: QRectF, stroke: Stroke, colour: str) -> None:
    """Paints the cross of a false positive or the diamond of a false negative. Other strokes have no mark."""
    if stroke not in (Stroke.FALSE, Stroke.MISSED):
        return
    x, y, arm = corner.x(), corner.y(), min(max(max(box.width(), box.height()) / 6, 1.5), _LONGEST_ARM)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if stroke is Stroke.FALSE:
        arms = [QLineF(x - arm, y - slope, x + arm, y + slope) for slope in (arm, -arm)]
        for outline in _cross_pens(colour, arm < _LONGEST_ARM):
            painter.setPen(outline)
            painter.drawLines(arms)
    else:
        painter.setPen(pen(HALO_COLOUR))
        painter.setBrush(QColor(colour))
        corners = ((-1, 0), (0, -1), (1, 0), (0, 1))
        painter.drawPolygon(QPolygonF([QPointF(x + 1.4 * arm * a, y + 1.4 * arm * b) for a, b in corners]))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


@lru_cache(maxsize=2048)
def outline_pens(stroke: Stroke, colour: str, bold: bool, dimmed: bool) -> tuple[QPen, QPen]:
    width = (1 if stroke.is_thin or dimmed else 2) + bold
    return pen(tinted(HALO_COLOUR, 0.25 if dimmed else 0.45), width + 2), pen(colour, width, dashed=stroke.is_dashed)


@lru_cache(maxsize=1024)
def _cross_pens(colour: str, is_small: bool) -> tuple[QPen, QPen]:
    return (pen(HALO_COLOUR, 3), pen(colour, 1.3)) if is_small else (pen(HALO_COLOUR, 4.5), pen(colour, 2))


class BoxKey(QWidget):
    """What each kind of outline or colour means. It takes as many lines as it needs."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: tuple[KeyEntry, ...] = ()
        self.setAccessibleName("Key to the boxes")
        self.setFixedHeight(0)

    def show_key(self, entries: tuple[KeyEntry, ...]) -> None:
        if entries != self.entries:
            self.entries = entries
            self._fit_height()
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for entry, place in self._places():
                swatch = QRectF(place.left(), round(place.center().y() - _SWATCH[1] / 2), *_SWATCH)
                if entry.stroke is Stroke.AREA:
                    painter.setPen(self.palette().mid().color())
                    painter.setBrush(QColor(entry.colour))
                    painter.drawRect(swatch.adjusted(10, 3, -1, -4))
                else:
                    painter.fillRect(swatch, QColor(BLANK_PHOTO_COLOUR))
                    paint_box(painter, swatch.adjusted(4, 4, -6, -6), entry.stroke, entry.colour)
                painter.setPen(self.palette().text().color())
                painter.drawText(place.adjusted(_SWATCH[0] + 4, 0, 4, 0), Qt.AlignmentFlag.AlignVCenter, entry.name)

    def _places(self) -> Iterator[tuple[KeyEntry, QRectF]]:
        x, y, height = 0.0, 0.0, _SWATCH[1] + 3
        for entry in self.entries:
            width = _SWATCH[0] + 4 + self.fontMetrics().horizontalAdvance(entry.name)
            if x and x + width > self.width():
                x, y = 0, y + height
            yield entry, QRectF(x, y, width, height)
            x += width + 10

    def _fit_height(self) -> None:
        self.setFixedHeight(round(max((place.bottom() for _, place in self._places()), default=0)))


class ColourBar(QWidget):
    """The colours of the predictions, by their IoU. They turn from warm to cool at the threshold."""

    def __init__(self) -> None:
        super().__init__()
        self.iou: float | None = None
        self._name = ""
        self.setFixedWidth(0)

    def show_scale(self, iou: float | None, similarity_name: str) -> None:
        """Without an `iou` it takes no room."""
        if (iou, f"{similarity_name} 0") != (self.iou, self._name):
            self.iou, self._name = iou, f"{similarity_name} 0"
            self.setFixedWidth(0 if iou is None else self.fontMetrics().horizontalAdvance(self._name) + _BAR_WIDTH + 28)
            self.setToolTip(tooltip(_KEY.format(name=similarity_name, threshold=iou)))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.iou is None:
            return
        bar = QRectF(self.fontMetrics().horizontalAdvance(self._name) + 6, self.height() // 2 - 3, _BAR_WIDTH, 6)
        scale = to_pixmap(iou_colours(np.linspace(0, 1, 256), self.iou)[None])
        with QPainter(self) as painter:
            painter.drawPixmap(bar, scale, QRectF(scale.rect()))
            painter.setPen(self.palette().placeholderText().color())
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, self._name)
            painter.drawText(self.rect().adjusted(int(bar.right()) + 6, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, "1")
