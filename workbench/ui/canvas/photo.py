"""Drawing an image with its boxes."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import cast

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPixmap

from workbench.core.geometry import intersection
from workbench.core.images import PhotoSource
from workbench.figures.descriptions.box_labels import place_labels
from workbench.figures.descriptions.box_marks import BoxMark, Rectangle
from workbench.figures.descriptions.framing import Frame, as_shares, framed
from workbench.figures.descriptions.label_overlay import LabelOverlay
from workbench.figures.descriptions.palette import (
    BLANK_PHOTO_COLOUR,
    IMAGE_GROUND,
    TRUTH_COLOUR,
    rgb,
    text_on,
)
from workbench.figures.descriptions.photo import Photo
from workbench.model.photos import DecodedPhoto, Detail
from workbench.readers.segmentation.label_images import LabelPixels
from workbench.ui.canvas.box_painting import paint_box
from workbench.ui.canvas.marks import tinted
from workbench.ui.canvas.picture import Picture
from workbench.ui.canvas.shape_painting import paint_region, paint_shape, path_of, transform_onto
from workbench.ui.canvas.zoomable import ZoomableCanvas, to_pixmap
from workbench.ui.widgets.arrows import ENTER_KEYS
from workbench.utils.arrays import Floats
from workbench.utils.text import breakable

_ZOOM_STEP = 1.4
_FEWEST_PIXELS = 12  # of the image, across the view
_REACH = 3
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
    moved = Signal()  # another part of an image is in view, which may want its detail

    def __init__(self) -> None:
        self._photo: Photo | None = None
        super().__init__("Image")
        self._decoded: DecodedPhoto | None = None
        self._picture: Picture | None = None
        self._overlay, self._overlay_key = QPixmap(), cast(object, None)
        self._frame = (1.0, 1.0)
        self._xywh: Floats = np.empty((0, 4))
        self._hovered: BoxMark | None = None
        self.is_zoomed, self._is_led = False, False
        self._is_framed, self._hides_boxes, self._tone = False, False, (0.0, 0.0)
        self._linked: Sequence[PhotoCanvas] = ()
        self._detail: tuple[Detail, Picture | None] | None = None
        self.setBackground(IMAGE_GROUND)
        self.area.sigRangeChanged.connect(self._lead_the_linked)
        self.area.sigRangeChanged.connect(self._tell_of_move)
        self.area.setAspectLocked()
        self.area.sigRangeChangedManually.connect(self._note_zoom)

    @property
    def has_picture(self) -> bool:
        return self._picture is not None

    def show_photo(self, photo: Photo | None, decoded: DecodedPhoto | None, tone: tuple[float, float] = (0, 0)) -> None:
        """The `tone` is the brightness and the contrast. Another image is shown whole."""
        last, self._photo = self._photo, photo
        arrived = decoded is not self._decoded
        # Most steps of a drag pass no detection of this image.
        if arrived or tone != self._tone or self._hovered or _drawn_of(last) != _drawn_of(photo):
            self.repaint_soon()
        if arrived or tone != self._tone:
            self._decoded, self._tone, self._detail = decoded, tone, None
            self._picture = Picture(decoded.copies, tone) if decoded and decoded.copies else None
            self.moved.emit()
        self._hovered = None
        self.readout.hide()
        if photo is not None:
            self._xywh = np.array([box.xywh for box in photo.boxes], dtype=float).reshape(-1, 4)
            is_new = last is None or replace(last.source, labels=()) != replace(photo.source, labels=())
            frame = photo.frame(decoded.size if decoded else None) if is_new or arrived else self._frame
            if arrived:
                self._limit_zoom(frame)
            if is_new or frame != self._frame:
                self._frame = frame
                (self.frame_current if self._is_framed and not is_new else self.fit)()

    def hide_boxes(self, is_hidden: bool) -> None:
        self._hides_boxes = is_hidden
        self.repaint_soon()

    def link(self, canvases: Sequence["PhotoCanvas"]) -> None:
        """They then zoom and pan with this one."""
        self._linked = [canvas for canvas in canvases if canvas is not self]

    @property
    def wanted_detail(self) -> tuple[PhotoSource, Rectangle, int] | None:
        """The part in view and its length on the screen, if that shows the image at hand larger than it is."""
        if self._photo is None or self._decoded is None:
            return None
        whole = self.on_screen(0, 0, *self._frame).width() * self.devicePixelRatioF()
        held = [finest.shape[1] for finest in self._decoded.copies[:1]]
        held += [self._decoded.labels.cell_at.shape[1]] if self._decoded.labels and self._photo.overlay else []
        part = intersection(self.window_on_content, (0, 0, *self._frame))
        if not part or min(held, default=whole) >= min(whole, (self._decoded.size or self._frame)[0]):
            return None
        return self._photo.source, as_shares(part, self._frame), math.ceil(max(part[2:]) * whole / self._frame[0])

    def show_detail(self, detail: Detail) -> None:
        if self._photo and detail.source == self._photo.source:
            self._detail = detail, None if detail.pixels is None else Picture([detail.pixels], self._tone)
            self.repaint_soon()

    @property
    def is_framed(self) -> bool:
        """Whether it has zoomed on the current box by itself."""
        return self._is_framed and self.is_zoomed

    def frame_current(self) -> None:
        """Zooms on the current box and its partner, with room around them and as little ground as can be."""
        if self._photo is None or self._photo.focus is None:
            self.fit()
        else:
            window = framed(self._photo.focus, self.width() / max(self.height(), 1), self._frame)
            self.is_zoomed = window[2] * window[3] < 0.999 * self._frame[0] * self._frame[1]
            self._limit_zoom(self._frame)
            self.area.setRange(QRectF(*window), padding=0)
        self._is_framed = True

    def fit(self) -> None:
        self.is_zoomed = self._is_framed = False
        self._limit_zoom(self._frame)
        self.area.setRange(QRectF(0, 0, *self._frame), padding=0)

    def _limit_zoom(self, frame: Frame) -> None:
        pixels = self._decoded.size[0] if self._decoded and self._decoded.size else max(frame[0], 1000)
        self.area.setLimits(minXRange=frame[0] * min(_FEWEST_PIXELS / pixels, 0.1), maxXRange=max(frame) * 20)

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
            labels, (x, y, width, height) = self._finest_labels(self._decoded.labels)
            across, down = (place.x() / self._frame[0] - x) / width, (place.y() / self._frame[1] - y) / height
            return self._photo.overlay.describe(labels, across, down)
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
        if self.is_zoomed and not self._is_framed:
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
        if self._picture:
            self._picture.paint(painter, frame, self.rect())
        else:
            painter.fillRect(frame, QColor(BLANK_PHOTO_COLOUR))
        if self._detail and self._detail[1]:
            self._detail[1].paint(painter, _within(frame, self._detail[0].part), self.rect())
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
                is_bold = is_hovered or (box.bold and box.stroke.is_thin)
                paint_box(painter, place, box.stroke, box.colour, bold=is_bold, dimmed=box.dimmed)
        painter.setOpacity(1)
        for_heading = self.fontMetrics().height() + 9 if self._photo.heading else 0
        self._paint_labels(
            painter, self._photo, places, frame.intersected(QRectF(self.rect())).adjusted(0, for_heading, 0, 0)
        )
        if self._photo.heading:
            self._paint_heading(painter, self._photo.heading)

    def _places(self) -> Floats:
        """The boxes in screen pixels, with no negative sides."""
        unit = self.on_screen(0, 0, 1, 1)
        x, y, width, height = (self._xywh * np.tile([unit.width(), unit.height()], 2)).T
        left, top = unit.x() + x + np.minimum(width, 0), unit.y() + y + np.minimum(height, 0)
        return np.column_stack([left, top, abs(width), abs(height)])

    def _finest_labels(self, whole: LabelPixels) -> tuple[LabelPixels, Rectangle]:
        """Returns the detail's labels with their part, as long as they cover the view, and otherwise the whole's."""
        if self._detail and (detail := self._detail[0]).labels:
            frame = self.on_screen(0, 0, *self._frame)
            if _within(frame, detail.part).adjusted(-1, -1, 1, 1).contains(frame.intersected(QRectF(self.rect()))):
                return detail.labels, detail.part
        return whole, (0, 0, 1, 1)

    def _paint_overlay(self, painter: QPainter, frame: QRectF, overlay: LabelOverlay, labels: LabelPixels) -> None:
        labels, part = self._finest_labels(labels)
        frame = _within(frame, part)
        if self._overlay_key != (key := (overlay.colours, overlay.near_edge, labels)):
            self._overlay_key, self._overlay = key, to_pixmap(overlay.rgba(labels))
        painter.save()
        painter.setOpacity(overlay.opacity)
        # Enlarged labels keep their square pixels, since blended colours would be no class's.
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, frame.width() < self._overlay.width())
        painter.drawPixmap(frame, self._overlay, QRectF(self._overlay.rect()))
        painter.restore()

    def _paint_heading(self, painter: QPainter, text: str) -> None:
        """It lies on the image, which therefore holds still when the models are flipped."""
        painter.setFont(self.font())
        room = self.on_screen(0, 0, *self._frame).intersected(QRectF(self.rect())).adjusted(8, 4, -8, 0)
        place = painter.boundingRect(room, Qt.TextFlag.TextWordWrap, breakable(text))
        painter.fillRect(place.adjusted(-8, -4, 8, 4), tinted(IMAGE_GROUND, 0.8))
        painter.setPen(QColor(TRUTH_COLOUR))
        painter.drawText(room, Qt.TextFlag.TextWordWrap, breakable(text))

    def _paint_labels(self, painter: QPainter, photo: Photo, places: Floats, bounds: QRectF) -> None:
        font = QFont(self.font())
        font.setPointSizeF(font.pointSizeF() * 0.92)
        font.setWeight(QFont.Weight.Medium)
        painter.setFont(font)
        metrics = QFontMetrics(font)

        def measure(text: str) -> tuple[float, float]:
            return metrics.horizontalAdvance(text) + 10, metrics.height() + 3

        within = (bounds.x(), bounds.y(), bounds.width(), bounds.height())
        for box, place in place_labels(photo.boxes, places, measure, within):
            painter.fillRect(QRectF(*place), QColor(box.colour))
            painter.setPen(QColor(text_on(np.array(rgb(box.colour)))))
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
        self._lead_the_linked()

    def _lead_the_linked(self) -> None:
        if self._is_led or self._photo is None:
            return
        for canvas in self._linked:
            if canvas._photo:
                canvas._is_led, canvas.is_zoomed = True, self.is_zoomed
                canvas.area.setRange(self.area.targetRect(), padding=0)
                canvas._is_led = False

    def _tell_of_move(self) -> None:
        self.moved.emit()


def _within(frame: QRectF, part: Rectangle) -> QRectF:
    """Returns that part of the frame, which is given in shares of its width and height."""
    x, y, width, height = part
    return QRectF(
        frame.x() + x * frame.width(), frame.y() + y * frame.height(), width * frame.width(), height * frame.height()
    )


def _drawn_of(photo: Photo | None) -> object:
    """Returns all of a photo that the canvas draws."""
    return photo and (
        photo.source,
        photo.boxes,
        photo.shared,
        photo.regions,
        photo.overlay,
        photo.editable,
        photo.heading,
    )
