"""A chart's marks as pyqtgraph items."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QGuiApplication, QPainter, QPen
from PySide6.QtWidgets import QGraphicsEllipseItem, QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from workbench.figures.descriptions.chart import Band, Density, Histogram, Line, Mark, Points, Shading, Texts, Whiskers
from workbench.figures.descriptions.palette import Palette, density_colours


def tinted(colour: str, opacity: float) -> QColor:
    tint = QColor(colour)
    tint.setAlphaF(opacity)
    return tint


def pen(colour: str | QColor, width: float = 1, *, dashed: bool = False) -> QPen:
    """Keeps its width under zoom. Qt measures such a pen in the screen's own pixels."""
    stroke = QPen(QColor(colour), width * QGuiApplication.primaryScreen().devicePixelRatio())
    stroke.setCosmetic(True)
    stroke.setCapStyle(Qt.PenCapStyle.FlatCap if dashed else Qt.PenCapStyle.RoundCap)
    stroke.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
    if dashed:
        stroke.setDashPattern([5 / width, 3 / width])
    return stroke


class Dot(QGraphicsEllipseItem):
    """A point that keeps its size under zoom. Moving it costs far less than giving a scatter plot new data."""

    def __init__(self, diameter: float) -> None:
        super().__init__(-diameter / 2, -diameter / 2, diameter, diameter)
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIgnoresTransformations)
        self.hide()

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        super().paint(painter, option, widget)


def fill(mark: Mark, palette: Palette) -> QBrush:
    if isinstance(mark, Histogram):
        return QBrush(tinted(palette.ink(mark.ink), 0.16 if mark.hollow else 0.45))
    return QBrush(tinted(palette.ink(mark.ink), mark.opacity if isinstance(mark, Band) else 0.7))


def same_mark(a: Mark, b: Mark) -> bool:
    has_breaks = isinstance(a, Line) and bool(np.isnan(a.x).any())
    return type(a) is type(b) and all(
        mine is theirs or callable(mine) or np.array_equal(mine, theirs, has_breaks and isinstance(mine, np.ndarray))
        for mine, theirs in zip(vars(a).values(), vars(b).values(), strict=True)
    )


def item_for(mark: Mark, palette: Palette) -> Any:
    colour = palette.ink(mark.ink)
    match mark:
        case Line():
            area = {"fillLevel": 0, "brush": tinted(colour, 0.1)} if mark.filled else {}
            stroke, joins = pen(colour, mark.width, dashed=mark.dashed), "finite" if np.isnan(mark.x).any() else "all"
            item = _curve(mark.x, mark.y, pen=stroke, connect=joins, **area)
            # As one path, a wide antialiased pen takes most of a second on a saw-toothed curve.
            item.setSegmentedLineMode("off" if mark.dashed else "on")
        case Band():
            edges = (pg.PlotCurveItem(mark.x, side) for side in (mark.low, mark.high))
            item = pg.FillBetweenItem(*edges, brush=fill(mark, palette), pen=pen(colour) if mark.has_edges else None)
        case Histogram():
            outline = {"stepMode": "center", "fillLevel": 0, "fillOutline": True}
            item = _curve(mark.edges, mark.heights, pen=pen(colour), brush=fill(mark, palette), **outline)
        case Points(crossed=True):
            brush = QBrush(tinted(colour, mark.opacity))
            item = pg.ScatterPlotItem(
                mark.x, mark.y, symbol="x", size=mark.size + 2, pen=None, brush=brush, antialias=True
            )
        case Whiskers():
            ends = np.column_stack([mark.low, mark.high]).ravel()
            item = _curve(np.repeat(mark.x, 2), ends, connect="pairs", pen=pen(colour, 1.2))
        case Texts():
            item = pg.ItemGroup()
            for x, y, text in zip(mark.x, mark.y, mark.texts, strict=True):
                label = pg.TextItem(text, colour, anchor=(0.5, 0.5 if mark.is_centred else 0.85))
                label.setFont(_small_font())
                label.setPos(x, y)
                label.setParentItem(item)
        case Points():
            brush = QBrush(tinted(colour, mark.opacity))
            item = pg.ScatterPlotItem(mark.x, mark.y, size=mark.size, pen=None, brush=brush, antialias=True)
        case Shading():
            left, right, bottom, top = mark.extent
            item = pg.ImageItem(mark.pixels(palette), axisOrder="row-major", levels=(0, 255))
            item.setRect(QRectF(left, bottom, right - left, top - bottom))
        case Density():
            left, right, bottom, top = mark.extent
            item = pg.ImageItem(density_colours(mark.counts, palette), axisOrder="row-major", levels=(0, 255))
            item.setRect(QRectF(left, bottom, right - left, top - bottom))
    return item


def _small_font() -> QFont:
    font = QFont()
    font.setPointSizeF(font.pointSizeF() * 0.85)
    return font


def _curve(x: Any, y: Any, **style: Any) -> Any:
    item = pg.PlotCurveItem(x, y, antialias=True, **style)
    # A drag then only copies the curve's pixels.
    item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
    return item
