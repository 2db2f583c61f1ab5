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

_LONGEST_ARM = 3.5
_BAR_WIDTH = 100
_SWATCH = (24, 20)


def paint_box(
    painter: QPainter, box: QRectF, stroke: Stroke, colour: str, *, bold: bool = False, dimmed: bool = False
) -> None:
    """A `dimmed` box is thin and has no mark at its corner. The mark shrinks with a small box."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if stroke is Stroke.AREA:
        painter.fillRect(box.adjusted(-2, -2, 4, 4), QColor(colour))
        return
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
    return pen(tinted(HALO_COLOUR, 0.25 if dimmed else 0.6), width + 2), pen(colour, width, dashed=stroke.is_dashed)


@lru_cache(maxsize=1024)
def _cross_pens(colour: str, is_small: bool) -> tuple[QPen, QPen]:
    return (pen(HALO_COLOUR, 3), pen(colour, 1.3)) if is_small else (pen(HALO_COLOUR, 4.5), pen(colour, 2))


class BoxKey(QWidget):
    """The IoU colour bar, and what each kind of outline means. It takes as many lines as it needs."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: tuple[KeyEntry, ...] = ()
        self.iou: float | None = None
        self._similarity_name = "IoU"
        self.setAccessibleName("Key to the boxes")

    def show_key(self, entries: tuple[KeyEntry, ...], iou: float | None, similarity_name: str) -> None:
        if (entries, iou, similarity_name) != (self.entries, self.iou, self._similarity_name):
            self.entries, self.iou, self._similarity_name = entries, iou, similarity_name
            self._fit_height()
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.iou is not None:
                self._paint_colour_bar(painter, self.iou)
            for entry, place in self._places():
                swatch = QRectF(place.left(), round(place.center().y() - _SWATCH[1] / 2), *_SWATCH)
                painter.fillRect(swatch, QColor(BLANK_PHOTO_COLOUR))
                paint_box(painter, swatch.adjusted(4, 4, -6, -6), entry.stroke, entry.colour)
                painter.setPen(self.palette().text().color())
                painter.drawText(place.adjusted(_SWATCH[0] + 4, 0, 4, 0), Qt.AlignmentFlag.AlignVCenter, entry.name)

    @property
    def width_on_one_line(self) -> int:
        entries = sum(_SWATCH[0] + 14 + self.fontMetrics().horizontalAdvance(each.name) for each in self.entries)
        return entries + (0 if self.iou is None else int(self._bar.right()) + 18)

    @property
    def _bar(self) -> QRectF:
        return QRectF(self.fontMetrics().horizontalAdvance(self._similarity_name) + 8, 2, _BAR_WIDTH, 6)

    def _places(self) -> Iterator[tuple[KeyEntry, QRectF]]:
        x, y, height = 0.0, 0.0, _SWATCH[1] + 3
        if self.iou is not None:
            x, height = self._bar.right() + 18, self.fontMetrics().height() + 8
        for entry in self.entries:
            width = _SWATCH[0] + 4 + self.fontMetrics().horizontalAdvance(entry.name)
            if x and x + width > self.width():
                x, y = 0, y + height
            yield entry, QRectF(x, y, width, height)
            x += width + 10

    def _fit_height(self) -> None:
        self.setFixedHeight(round(max((place.bottom() for _, place in self._places()), default=_SWATCH[1] + 3)))

    def _paint_colour_bar(self, painter: QPainter, iou: float) -> None:
        bar, line = self._bar, self.fontMetrics().height()
        scale = to_pixmap(iou_colours(np.linspace(0, 1, 256), iou)[None])
        painter.drawPixmap(bar, scale, QRectF(scale.rect()))
        painter.drawText(QRectF(0, 0, bar.left(), line + 8), Qt.AlignmentFlag.AlignVCenter, self._similarity_name)
        cut = bar.left() + iou * bar.width()
        painter.drawLine(QPointF(cut, 0), QPointF(cut, bar.bottom() + 1))
        for value in {iou, *(end for end in (0, 1) if abs(end - iou) * bar.width() > 26)}:
            place = QRectF(bar.left() + value * bar.width() - 20, bar.bottom() + 1, 40, line)
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter, f"{value:g}")
