"""Drawing an image with its boxes."""

from dataclasses import replace
from itertools import chain
from typing import cast

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPixmap

from workbench.figures.descriptions.box_labels import place_labels
from workbench.figures.descriptions.box_marks import BoxMark, Rectangle
from workbench.figures.descriptions.label_overlay import LabelOverlay
from workbench.figures.descriptions.palette import BLANK_PHOTO_COLOUR, HALO_COLOUR, IMAGE_GROUND, TRUTH_COLOUR
from workbench.figures.descriptions.photo import Photo, toned
from workbench.model.photos import DecodedPhoto
from workbench.readers.segmentation.label_images import LabelPixels
from workbench.ui.canvas.box_painting import paint_box
from workbench.ui.canvas.marks import tinted
from workbench.ui.canvas.shape_painting import paint_region, paint_shape, path_of, transform_onto
from workbench.ui.canvas.zoomable import ZoomableCanvas, to_pixmap
from workbench.ui.widgets.arrows import ENTER_KEYS
from workbench.utils.arrays import Floats

_ZOOM_STEP = 1.4
_CLOSEST_ZOOM = 200
_REACH = 3
_ROOM_AROUND_A_BOX = 2.4
_LEAST_FRAMED = 0.2  # of the image
_IMAGE_STEPS: dict[int, int] = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}
_ITEM_STEPS: dict[int, int] = {
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_PageUp: -10,
    Qt.Key.Key_PageDown: 10,
    Qt.Key.Key_Home: -(2**30),
    Qt.Key.Key_End: 2**30,
}
_ZOOMS: dict[int, float] = {
    Qt.Key.Key_Plus: _ZOOM_STEP,
    Qt.Key.Key_Equal: _ZOOM_STEP,
    Qt.Key.Key_Minus: 1 / _ZOOM_STEP,
}


class PhotoCanvas(ZoomableCanvas):
    image_stepped = Signal(int)
    item_stepped = Signal(int)
    opened = Signal()  # Enter, or a double click
    box_chosen = Signal(object)  # its number, or None

    def __init__(self) -> None:
        self._photo: Photo | None = None
        super().__init__("Image")
        self._decoded: DecodedPhoto | None = None
        self._pixmap, self._scaled = QPixmap(), QPixmap()
        self._overlay, self._overlay_key = QPixmap(), cast(object, None)
        self._frame = (1.0, 1.0)
        self._xywh: Floats = np.empty((0, 4))
        self._hovered: BoxMark | None = None
        self.is_zoomed, self._is_led = False, False
        self._is_framed, self._hides_boxes, self._tone = False, False, (0.0, 0.0)
        self._twin: PhotoCanvas | None = None
        self.setBackground(IMAGE_GROUND)
        self.area.sigRangeChanged.connect(self._lead_twin)
        self.area.setAspectLocked()
        self.area.sigRangeChangedManually.connect(self._note_zoom)

    @property
    def has_picture(self) -> bool:
        return not self._pixmap.isNull()

    def show_photo(self, photo: Photo | None, decoded: DecodedPhoto | None, tone: tuple[float, float] = (0, 0)) -> None:
        """The `tone` is the brightness and the contrast. Another image is shown whole."""
        last, self._photo = self._photo, photo
        arrived = decoded is not self._decoded
        # Most steps of a drag pass no detection of this image.
        if arrived or tone != self._tone or self._hovered or _drawn_of(last) != _drawn_of(photo):
            self.repaint_soon()
        if arrived or tone != self._tone:
            self._decoded, self._tone, self._scaled = decoded, tone, QPixmap()
            self._pixmap = (
                to_pixmap(toned(decoded.pixels, *tone)) if decoded and decoded.pixels is not None else QPixmap()
            )
        self._hovered = None
        self.readout.hide()
        if photo is not None:
            self._xywh = np.array([box.xywh for box in photo.boxes], dtype=float).reshape(-1, 4)
            is_new = last is None or replace(last.source, labels=()) != replace(photo.source, labels=())
            frame = photo.frame(decoded.size if decoded else None) if is_new or arrived else self._frame
            if is_new or frame != self._frame:
                self._frame = frame
                (self.frame_current if self._is_framed and not is_new else self.fit)()

    def hide_boxes(self, is_hidden: bool) -> None:
        self._hides_boxes = is_hidden
        self.repaint_soon()

    def link(self, other: "PhotoCanvas") -> None:
        """Each then zooms and pans with the other."""
        self._twin, other._twin = other, self

    def frame_current(self) -> None:
        """Zooms on the current box and its partner, with room around them and as little ground as can be."""
        self.fit()
        self._is_framed = True
        if self._photo is None or self._photo.focus is None:
            return
        focus, whole = QRectF(*self._photo.focus), self.area.viewRect()
        share = max(
            _ROOM_AROUND_A_BOX * max(focus.width() / whole.width(), focus.height() / whole.height()), _LEAST_FRAMED
        )
        if share < 1:
            close = QRectF(
                0, 0, min(share * whole.width(), self._frame[0]), min(share * whole.height(), self._frame[1])
            )
            close.moveCenter(focus.center())
            close.moveLeft(min(max(close.left(), 0), self._frame[0] - close.width()))
            close.moveTop(min(max(close.top(), 0), self._frame[1] - close.height()))
            self.is_zoomed = True
            self.area.setRange(close, padding=0)

    def fit(self) -> None:
        self.is_zoomed = self._is_framed = False
        self.area.setLimits(minXRange=self._frame[0] / _CLOSEST_ZOOM, maxXRange=max(self._frame) * 20)
        self.area.setRange(QRectF(0, 0, *self._frame), padding=0)

    def show_window(self, window: Rectangle | None) -> None:
        """Shows that part of the image, or all of it."""
        self.fit()
        if window:
            self.is_zoomed = True
            self.area.setRange(QRectF(*window), padding=0)

    def zoom(self, factor: float) -> None:
        self.is_zoomed, self._is_framed = True, False
        self.area.scaleBy((1 / factor, 1 / factor))

    def lay_out(self) -> None:
        self._is_led = True
        self.area.setGeometry(QRectF(self.rect()))
        self._is_led = False
        if self._is_framed:
            self.frame_current()
        elif self._photo and not self.is_zoomed:
            self.fit()

    def hover(self, point: QPointF | None) -> str:
        if point and self._photo and self._photo.overlay and self._decoded and self._decoded.labels:
            place = self.area.mapSceneToView(point)
            return self._photo.overlay.describe(
                self._decoded.labels, place.x() / self._frame[0], place.y() / self._frame[1]
            )
        box = self.box_at(point)
        if box is not self._hovered:
            self._hovered = box
            self.repaint_soon()
        return self._photo.details(box.number) if box and self._photo else ""

    def click(self, point: QPointF) -> None:
        if not (self._photo and self._photo.overlay):
            box = self.box_at(point)
            self.box_chosen.emit(box.number if box else None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.is_zoomed:
            super().mouseDoubleClickEvent(event)
        else:
            self.opened.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if steps := _IMAGE_STEPS.get(event.key()):
            self.image_stepped.emit(steps)
        elif steps := _ITEM_STEPS.get(event.key()):
            self.item_stepped.emit(steps)
        elif event.key() in ENTER_KEYS:
            self.opened.emit()
        elif factor := _ZOOMS.get(event.key()):
            self.zoom(factor)
        elif event.key() == Qt.Key.Key_0:
            self.fit()
        else:
            super().keyPressEvent(event)

    def paint_content(self, painter: QPainter) -> None:
        if self._photo is None:
            return
        frame = self.on_screen(0, 0, *self._frame)
        self._paint_picture(painter, frame)
        if self._hides_boxes:
            return
        if self._photo.overlay and self._decoded and self._decoded.labels:
            self._paint_overlay(painter, frame, self._photo.overlay, self._decoded.labels)
        if self._photo.shared:
            painter.fillRect(self.on_screen(*self._photo.shared), tinted("#ffffff", 0.12))
        places, transform = self._places(), transform_onto((0, 0, *self._frame), frame)
        for region in self._photo.regions:
            paint_region(painter, region, transform)
        # Dashing a side that runs far off screen would take seconds.
        corners = np.c_[places[:, :2], places[:, :2] + places[:, 2:]].round()
        corners = corners.clip(-20, np.tile([self.width() + 20, self.height() + 20], 2))
        for box, (left, top, right, bottom) in zip(self._photo.boxes, corners.tolist(), strict=True):
            if right > -20 and bottom > -20 and left < self.width() + 20 and top < self.height() + 20:
                is_hovered = box is self._hovered
                painter.setOpacity(1 if is_hovered else box.opacity)
                if box.outline:
                    paint_shape(painter, box, transform, bold=box.bold or is_hovered)
                    continue
                place = QRectF(left, top, max(right - left, 1), max(bottom - top, 1))
                paint_box(painter, place, box.stroke, box.colour, bold=box.bold or is_hovered, dimmed=box.dimmed)
        painter.setOpacity(1)
        self._paint_labels(painter, self._photo, places, frame.intersected(QRectF(self.rect())))
        if self._photo.run:
            self._paint_run_name(painter, f"{self._photo.run} · {self._photo.caption}")

    def _places(self) -> Floats:
        """The boxes in screen pixels, with no negative sides."""
        unit = self.on_screen(0, 0, 1, 1)
        x, y, width, height = (self._xywh * np.tile([unit.width(), unit.height()], 2)).T
        left, top = unit.x() + x + np.minimum(width, 0), unit.y() + y + np.minimum(height, 0)
        return np.column_stack([left, top, abs(width), abs(height)])

    def _paint_picture(self, painter: QPainter, frame: QRectF) -> None:
        size = (frame.size() * self.devicePixelRatioF()).toSize()
        if not self.has_picture:
            painter.fillRect(frame, QColor(BLANK_PHOTO_COLOUR))
        elif 0 < size.width() * size.height() <= 4 * self.width() * self.height() * self.devicePixelRatioF() ** 2:
            # Scaled once and well, so that recolouring the boxes only copies pixels.
            if self._scaled.size() != size:
                self._scaled = self._pixmap.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
                self._scaled.setDevicePixelRatio(self.devicePixelRatioF())
            painter.drawPixmap(frame.topLeft(), self._scaled)
        else:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawPixmap(frame, self._pixmap, QRectF(self._pixmap.rect()))

    def _paint_overlay(self, painter: QPainter, frame: QRectF, overlay: LabelOverlay, labels: LabelPixels) -> None:
        if self._overlay_key != (key := (overlay.colours, labels)):
            self._overlay_key, self._overlay = key, to_pixmap(overlay.rgba(labels))
        painter.save()
        painter.setOpacity(overlay.opacity)
        # Enlarged labels keep their square pixels, since blended colours would be no class's.
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, frame.width() < self._overlay.width())
        painter.drawPixmap(frame, self._overlay, QRectF(self._overlay.rect()))
        painter.restore()

    def _paint_run_name(self, painter: QPainter, text: str) -> None:
        """It lies on the image, which therefore holds still when the models are flipped."""
        painter.setFont(self.font())
        text = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, self.width() - 16)
        place = QRectF(0, 0, self.fontMetrics().horizontalAdvance(text) + 16, self.fontMetrics().height() + 8)
        painter.fillRect(place, tinted(IMAGE_GROUND, 0.85))
        painter.setPen(QColor(TRUTH_COLOUR))
        painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)

    def _paint_labels(self, painter: QPainter, photo: Photo, places: Floats, bounds: QRectF) -> None:
        font = QFont(self.font())
        font.setPointSizeF(font.pointSizeF() * 0.88)
        painter.setFont(font)
        painter.setPen(QColor(HALO_COLOUR))
        metrics = QFontMetrics(font)

        def measure(text: str) -> tuple[float, float]:
            return metrics.horizontalAdvance(text) + 6, metrics.height()

        within = (bounds.x(), bounds.y(), bounds.width(), bounds.height())
        for box, place in place_labels(photo.boxes, places, measure, within):
            painter.fillRect(QRectF(*place), QColor(box.colour))
            painter.drawText(QRectF(*place), Qt.AlignmentFlag.AlignCenter, box.label)

    def box_at(self, point: QPointF | None) -> BoxMark | None:
        """The box whose edge is under the pointer, or else the smallest around it."""
        if point is None or self._photo is None:
            return None
        x, y, width, height = self._places().T
        depth = np.min([point.x() - x, x + width - point.x(), point.y() - y, y + height - point.y()], axis=0)
        near = np.flatnonzero(depth >= -_REACH)[::-1]
        best = near[np.lexsort(((width * height)[near], np.minimum(abs(depth[near]), _REACH).round()))]
        boxes = [self._photo.boxes[index] for index in best.tolist()]
        # The boxes of masks and of rotated neighbours overlap where the shapes themselves do not.
        on_image = self.area.mapSceneToView(point)
        holders = (
            box for box in boxes if box.outline and box.outline.polygons and path_of(box.outline).contains(on_image)
        )
        return next(chain(holders, boxes), None)

    def _note_zoom(self) -> None:
        self.is_zoomed, self._is_framed = True, False
        self._lead_twin()

    def _lead_twin(self) -> None:
        if (twin := self._twin) and twin._photo and self._photo and not self._is_led:
            twin._is_led, twin.is_zoomed = True, self.is_zoomed
            twin.area.setRange(self.area.targetRect(), padding=0)
            twin._is_led = False


def _drawn_of(photo: Photo | None) -> object:
    """Returns all of a photo that the canvas draws."""
    return photo and (
        photo.source,
        photo.boxes,
        photo.shared,
        photo.regions,
        photo.overlay,
        photo.editable,
        photo.run,
        photo.caption,
    )
