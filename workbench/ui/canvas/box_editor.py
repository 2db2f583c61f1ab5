"""Drawing a new box on the image, or dragging a corner of an object's box."""

from typing import cast

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from workbench.core.geometry import Box
from workbench.figures.descriptions.box_marks import Stroke
from workbench.figures.descriptions.palette import HALO_COLOUR, TRUTH_COLOUR
from workbench.ui.canvas.box_painting import paint_box
from workbench.ui.canvas.marks import pen
from workbench.ui.canvas.photo import PhotoCanvas

_HANDLE = 4
_SMALLEST_SIDE = 3  # in screen pixels; less is a slip of the hand


class EditablePhotoCanvas(PhotoCanvas):
    box_drawn = Signal(object)  # in the image's units
    box_moved = Signal(int, object)  # the object's number, and its new box

    def __init__(self) -> None:
        self.can_edit, self.is_drawing = False, False
        self._drag: tuple[QPointF, QPointF] | None = None  # the fixed corner and the pointer, on the screen
        self.unnamed: Box | None = None  # a new box, while its class is being chosen
        self._shows_handles = False
        super().__init__()

    def set_drawing(self, is_drawing: bool) -> None:
        self.is_drawing, self._drag = is_drawing, None
        self.viewport().setCursor(Qt.CursorShape.CrossCursor if is_drawing else Qt.CursorShape.ArrowCursor)
        self.repaint_soon()

    def paint_content(self, painter: QPainter) -> None:
        super().paint_content(painter)
        painter.setPen(pen(HALO_COLOUR))
        painter.setBrush(QColor(TRUTH_COLOUR))
        for corner in self._corners() if self._shows_handles and not (self._hides_boxes or self._drag) else ():
            painter.drawRect(QRectF(corner.x() - _HANDLE, corner.y() - _HANDLE, 2 * _HANDLE, 2 * _HANDLE))
        if self.unnamed:
            paint_box(painter, self.on_screen(*self.unnamed), Stroke.TRUTH, TRUTH_COLOUR, bold=True)
        if self._drag:
            paint_box(painter, QRectF(*self._drag).normalized(), Stroke.TRUTH, TRUTH_COLOUR, bold=True)
        elif self.is_drawing:
            self._paint_heading(painter, "Drag a box around the object. Press D to cancel.")

    def forget_unnamed(self) -> None:
        self.unnamed = None
        self.repaint_soon()

    def hover(self, point: QPointF | None) -> str:
        """The handles show while the pointer is on their box."""
        corners = self._corners()
        reach = (
            QRectF(corners[0], corners[2]).adjusted(*[-3 * _HANDLE] * 2, *[3 * _HANDLE] * 2) if corners else QRectF()
        )
        if self._shows_handles != (point is not None and reach.contains(point)):
            self._shows_handles = not self._shows_handles
            self.repaint_soon()
        return super().hover(point)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, corner = event.position(), self._corner_at(event.position())
        if event.button() is Qt.MouseButton.LeftButton and (self.is_drawing or corner is not None):
            self._drag = (point if self.is_drawing or corner is None else self._corners()[(corner + 2) % 4], point)
            self._pressed_at = point
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            self._drag = self._drag[0], event.position()
            self.repaint_soon()
            return
        super().mouseMoveEvent(event)
        if not self.is_drawing:
            is_on_corner = self._corner_at(event.position()) is not None
            self.viewport().setCursor(Qt.CursorShape.SizeAllCursor if is_on_corner else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._drag is None:
            super().mouseReleaseEvent(event)
            return
        frame, was_drawing = self.on_screen(0, 0, *self._frame), self.is_drawing
        drawn = QRectF(self._drag[0], event.position()).normalized().intersected(frame)
        self.set_drawing(False)
        if min(drawn.width(), drawn.height(), (event.position() - self._pressed_at).manhattanLength()) < _SMALLEST_SIDE:
            return
        across, down = self._frame[0] / frame.width(), self._frame[1] / frame.height()
        sides = (
            (drawn.x() - frame.x()) * across,
            (drawn.y() - frame.y()) * down,
            drawn.width() * across,
            drawn.height() * down,
        )
        box = tuple(round(side, 2 if max(self._frame) > 2 else 6) for side in sides)
        if min(box[2:]) <= 0:
            return
        if was_drawing:
            self.unnamed = cast(Box, box)
            self.box_drawn.emit(box)
        elif self._photo:
            self.box_moved.emit(self._photo.editable, box)

    def _corners(self) -> list[QPointF]:
        photo = self._photo
        boxes = (
            [] if photo is None or photo.is_baseline else [box for box in photo.boxes if box.number == photo.editable]
        )
        if not boxes or not self.can_edit:
            return []
        place = self.on_screen(*boxes[0].xywh)
        return [place.topLeft(), place.topRight(), place.bottomRight(), place.bottomLeft()]

    def _corner_at(self, point: QPointF) -> int | None:
        return next(
            (at for at, each in enumerate(self._corners()) if (each - point).manhattanLength() <= 3 * _HANDLE), None
        )
