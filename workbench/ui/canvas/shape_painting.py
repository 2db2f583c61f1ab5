"""Painting masks, rotated boxes and poses. Each function takes the transform from the image to the screen."""

from itertools import starmap
from weakref import WeakKeyDictionary

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPolygonF, QTransform

from workbench.core.geometry import Outline
from workbench.figures.descriptions.box_marks import BoxMark, DifferenceMark, Rectangle, Stroke
from workbench.figures.descriptions.palette import HALO_COLOUR
from workbench.ui.canvas.box_painting import outline_pens, paint_corner_mark
from workbench.ui.canvas.marks import pen, tinted

_paths: WeakKeyDictionary[Outline, QPainterPath] = WeakKeyDictionary()
# Wide pens are slow on jagged lines, so a mask's edge is one pixel wide, and is thickened by shifted copies.
_HALO_SHIFTS, _BOLD_HALO_SHIFTS, _BOLD_SHIFTS = ((1, 1),), ((-1, -1), (2, 2)), ((0, 0), (1, 0), (0, 1))


def transform_onto(window: Rectangle, screen: QRectF) -> QTransform:
    """Returns the transform that lays that part of an image onto that part of the screen."""
    x, y, width, height = window
    across, down = screen.width() / width, screen.height() / height
    return QTransform(across, 0, 0, down, screen.x() - x * across, screen.y() - y * down)


def path_of(outline: Outline) -> QPainterPath:
    """Returns its polygons and lines in the image's coordinates."""
    if (path := _paths.get(outline)) is None:
        path = _paths[outline] = QPainterPath()
        for polygon in outline.polygons:
            path.addPolygon(QPolygonF(list(starmap(QPointF, polygon.tolist()))))
            path.closeSubpath()
        for start, end in outline.lines:
            path.moveTo(*start.tolist())
            path.lineTo(*end.tolist())
    return path


def paint_shape(painter: QPainter, mark: BoxMark, transform: QTransform, *, bold: bool = False) -> None:
    outline = mark.outline
    assert outline is not None
    path, box = transform.map(path_of(outline)), transform.mapRect(QRectF(*mark.xywh))
    if mark.stroke is Stroke.CROWD and outline.polygons:
        painter.fillPath(path, QBrush(tinted(mark.colour, 0.3), Qt.BrushStyle.BDiagPattern))
    elif mark.fill:
        painter.fillPath(path, tinted(mark.colour, mark.fill))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if outline.is_filled:
        _paint_edge(painter, path, mark, is_bold=bold)
    else:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for line in outline_pens(mark.stroke, mark.colour, bold and not outline.points, mark.dimmed):
            painter.strokePath(path, line)
        _paint_points(painter, [transform.map(QPointF(*point.tolist())) for point in outline.points], mark, box)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    if not mark.dimmed and outline.corner and outline.polygons:
        paint_corner_mark(painter, transform.map(QPointF(*outline.corner)), box, mark.stroke, mark.colour)


def _paint_edge(painter: QPainter, path: QPainterPath, mark: BoxMark, *, is_bold: bool) -> None:
    halo_shifts = () if mark.dimmed else _BOLD_HALO_SHIFTS if is_bold else _HALO_SHIFTS
    for line, shifts in (
        (pen(tinted(HALO_COLOUR, 0.6)), halo_shifts),
        (pen(mark.colour, dashed=mark.stroke.is_dashed), _BOLD_SHIFTS if is_bold else ((0, 0),)),
    ):
        for shift in shifts:
            painter.strokePath(path.translated(*shift), line)


def _paint_points(painter: QPainter, points: list[QPointF], mark: BoxMark, box: QRectF) -> None:
    """A true point is a ring, and a predicted one a dot."""
    radius = min(max(max(box.width(), box.height()) / 60, 1.5), 2 if mark.dimmed else 3.5)
    is_ring = mark.stroke.is_dashed
    painter.setPen(pen(mark.colour, 1.3) if is_ring else pen(HALO_COLOUR))
    painter.setBrush(tinted(HALO_COLOUR, 0.5) if is_ring else QColor(mark.colour))
    for point in points:
        painter.drawEllipse(point, radius, radius)


def paint_region(painter: QPainter, region: DifferenceMark, transform: QTransform) -> None:
    path = transform.map(path_of(region.outline))
    if region.outline.is_filled:
        painter.fillPath(path, tinted(region.colour, region.opacity))
        return
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.strokePath(path, pen(region.colour, 1.5))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
