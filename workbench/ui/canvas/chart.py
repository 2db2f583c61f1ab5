"""Drawing a chart with pyqtgraph. From one frame to the next, only the marks that differ are rebuilt."""

import html
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHideEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QGraphicsRectItem, QGraphicsSimpleTextItem

from workbench.evaluation.selection import Between, Region
from workbench.figures.descriptions.box_marks import Rectangle
from workbench.figures.descriptions.chart import Axis, Chart, Mark, Setting, ThresholdLine
from workbench.figures.descriptions.palette import Palette
from workbench.ui.canvas.marks import Dot, item_for, pen, same_mark, tinted
from workbench.ui.canvas.readout import ReadoutLabel
from workbench.ui.widgets.arrows import ENTER_KEYS, arrow_steps
from workbench.utils.numbers import format_amount, format_ticks, log_ticks, nice_ticks
from workbench.utils.text import shortened

_ABOVE_MARKS = 100


class _Plot(pg.ViewBox):
    """The left button belongs to the chart; the wheel zooms and the middle button pans."""

    dragged = Signal(object, object, bool)  # from, to, finished
    clicked = Signal(object)

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            self.clicked.emit(self.mapToView(event.pos()))

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if event.button() != Qt.MouseButton.LeftButton or axis is not None:
            super().mouseDragEvent(event, axis)
            return
        event.accept()
        self.dragged.emit(self.mapToView(event.buttonDownPos()), self.mapToView(event.pos()), event.isFinish())


class _Axis(pg.AxisItem):
    is_log = False  # pyqtgraph's own log mode would transform the marks a second time

    def boundingRect(self) -> QRectF:
        """With room for the end labels, which pyqtgraph drops if they reach past a gridded axis."""
        return QRectF(super().boundingRect()).adjusted(-12, -8, 12, 8)

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.is_log:
            return [self._log_ticks.get(value, "") for value in values]
        return format_ticks([*values, values[-1] + spacing])[:-1] if values else []

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        if not self.is_log:
            return list(super().tickValues(low, high, size))
        self._log_ticks = dict(log_ticks(low, high, int(size / (66 if self.orientation == "bottom" else 28))))
        return [(1, list(self._log_ticks))]

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        """Ticks stand far enough apart for their longest number."""
        letters = max(len(format_amount(value, 2)) for value in (low, high, (high - low) / 5))
        room = max(8 * letters + 16, 48) if self.orientation == "bottom" else 30
        ticks = nice_ticks(0, 2 * abs(high - low), 2 * max(int(size / room), 2) + 1)
        return [(ticks[1], 0)] if len(ticks) > 1 else []


class ChartCanvas(pg.PlotWidget):
    threshold_dragged = Signal(float)
    nudged = Signal(float)
    selected = Signal(object)
    opened = Signal()  # Enter, or a double click on what can be selected

    def __init__(self) -> None:
        plot = _Plot(enableMenu=False)
        axes = {side: _Axis(side, maxTickLength=3) for side in ("left", "bottom")}
        super().__init__(viewBox=plot, axisItems=axes, enableMenu=False)
        self.plot_area = plot
        self._chart: Chart | None = None
        self._palette: Palette | None = None
        self._named_ticks: list[tuple[float, str]] = []
        self._items: dict[str, tuple[Mark, Any]] = {}
        self.readout = ReadoutLabel(self)
        self.line = pg.InfiniteLine(movable=True)
        self.line.setCursor(Qt.CursorShape.SizeHorCursor)
        self.line.addMarker("v", position=0.975, size=9)
        self._line_label = QGraphicsSimpleTextItem(self.plotItem)
        self._point, self._hover_point = Dot(11), Dot(9)
        self._region = QGraphicsRectItem()
        for item in (self._region, self.line, self._point, self._hover_point):
            item.setZValue(_ABOVE_MARKS)
            plot.addItem(item, ignoreBounds=True)
        for axis in axes.values():
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=0, maxTextLevel=0, tickAlpha=255, hideOverlappingLabels=False)
            axis.setZValue(-1000)
        self.plotItem.hideButtons()
        self.plotItem.showGrid(x=True, y=True, alpha=1)
        self.plotItem.setContentsMargins(0, 6, 12, 0)
        self.setMinimumSize(180, 110)
        plot.disableAutoRange()
        plot.dragged.connect(self._on_drag)
        plot.clicked.connect(self._on_click)
        plot.sigRangeChanged.connect(self._place_line_label)
        plot.sigResized.connect(self._name_axes)
        plot.sigResized.connect(self._place_line_label)
        self.line.sigDragged.connect(self._on_line_dragged)
        self.line.sigPositionChangeFinished.connect(self._settle_line)

    def show_chart(self, chart: Chart | None, palette: Palette) -> None:
        last, self._chart = self._chart, chart
        restyled = palette is not self._palette
        self._palette = palette
        self._show_marks(chart.marks if chart else (), palette, rebuild=restyled)
        if restyled:
            self._restyle(palette)
        if chart is None:
            return
        if restyled or last is None or (last.x, last.y) != (chart.x, chart.y):
            ticks = [(place, shortened(text, 20)) for place, text in chart.y.ticks]
            self.plotItem.getAxis("left").setTicks([ticks] if ticks else None)
            for side, axis in (("bottom", chart.x), ("left", chart.y)):
                self.plotItem.getAxis(side).is_log = axis.is_log
            self._name_axes()
            self.plotItem.showGrid(x=chart.has_grid, y=chart.has_grid, alpha=1)
        if last is None or (last.threshold is None) != (chart.threshold is None):
            # The threshold's label stands above the plot, where it covers no curve.
            self.plotItem.setContentsMargins(0, self.fontMetrics().height() if chart.threshold else 6, 12, 0)
        if last is None or (last.x.span, last.y.span) != (chart.x.span, chart.y.span):
            self.fit()
        self._show_threshold(chart.threshold)
        self._show_region(chart.region)

    @property
    def zoom(self) -> Rectangle | None:
        chart, view = self._chart, self.plot_area.viewRect()
        if chart is None or view.width() * view.height() > 0.999 * np.ptp(chart.x.span) * np.ptp(chart.y.span):
            return None
        return view.x(), view.y(), view.width(), view.height()

    def fit(self) -> None:
        if chart := self._chart:
            (left, right), (bottom, top) = chart.x.span, chart.y.span
            closest = {"minXRange": (right - left) / 1000, "minYRange": (top - bottom) / 1000}
            self.plot_area.setLimits(xMin=left, xMax=right, yMin=bottom, yMax=top, **closest)
            self.plot_area.setRange(xRange=chart.x.span, yRange=chart.y.span, padding=0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if steps := arrow_steps(event):
            self.nudged.emit(steps)
        elif event.key() in ENTER_KEYS:
            self.opened.emit()
        else:
            super().keyPressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._chart and (self._chart.pick or self._chart.pick_cell) and self.zoom is None:
            self.opened.emit()
        else:
            self.fit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        scene = self.mapToScene(event.position().toPoint())
        inside = not event.buttons() and self.plot_area.sceneBoundingRect().contains(scene)
        at = self.plot_area.mapSceneToView(scene)
        read = self._chart.read(at.x(), at.y()) if inside and self._chart and self._chart.read else None
        if read is None:
            self._hide_readout()
            return
        self._hover_point.setPos(read.x, read.y)
        self._hover_point.show()
        self.readout.show_near(event.position().toPoint(), read.text)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._hide_readout()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._hide_readout()

    def _name_axes(self) -> None:
        """A name that is too long loses its brackets or its condition, and then its end."""
        if (chart := self._chart) is None or self._palette is None:
            return
        metrics = self.fontMetrics()
        self._name_ticks(chart.x.ticks)
        for side, name, room in (
            ("bottom", chart.x.label, self.width() - 70),
            ("left", chart.y.label, int(self.plot_area.height()) + 8),
        ):
            fitting = name if metrics.horizontalAdvance(name) <= room else re.split(r" \(| at ", name)[0]
            text = html.escape(metrics.elidedText(fitting, Qt.TextElideMode.ElideRight, room))
            axis = self.plotItem.getAxis(side)
            if (axis.labelText, axis.labelStyle.get("color")) != (text, self._palette.text):
                axis.setLabel(text, color=self._palette.text)
                axis.resizeEvent()  # centres the new label

    def _name_ticks(self, ticks: Sequence[tuple[float, str]]) -> None:
        """Names along the bottom that would touch take two lines, and then lose their ends."""
        axis, metrics = self.plotItem.getAxis("bottom"), self.fontMetrics()
        room = int(self.plot_area.width() / max(len(ticks), 1)) - 6

        def fitted(text: str) -> str:
            words = text.split()
            half = len(words) if metrics.horizontalAdvance(text) <= room else (len(words) + 1) // 2
            lines = filter(None, (" ".join(words[:half]), " ".join(words[half:])))
            return "\n".join(metrics.elidedText(line, Qt.TextElideMode.ElideRight, room) for line in lines)

        named = [(place, fitted(text)) for place, text in ticks]
        if named != self._named_ticks:
            self._named_ticks = named
            axis.setTicks([named] if named else None)

    def _hide_readout(self) -> None:
        self.readout.hide()
        self._hover_point.hide()

    def _show_marks(self, marks: tuple[Mark, ...], palette: Palette, *, rebuild: bool) -> None:
        wanted = {mark.key: mark for mark in marks}
        for key, (shown, item) in list(self._items.items()):
            if rebuild or key not in wanted or not same_mark(shown, wanted[key]):
                self.plot_area.removeItem(item)
                del self._items[key]
        for depth, mark in enumerate(marks):
            if mark.key not in self._items:
                self._items[mark.key] = mark, item_for(mark, palette)
                self.plot_area.addItem(self._items[mark.key][1], ignoreBounds=True)
            self._items[mark.key][1].setZValue(depth)

    def _restyle(self, palette: Palette) -> None:
        self.setBackground(palette.surface)
        for side in ("left", "bottom"):
            axis = self.plotItem.getAxis(side)
            axis.setPen(pen(palette.border))
            axis.setTickPen(pen(palette.grid))
            axis.setTextPen(palette.muted)
        self.line.setPen(pen(palette.text, 1.5))
        self.line.setHoverPen(pen(palette.accent, 3))
        self._line_label.setBrush(QColor(palette.text))
        self._point.setBrush(QColor(palette.text))
        self._point.setPen(pen(palette.surface, 2))
        self._hover_point.setPen(pen(palette.text, 1.5))
        self._region.setPen(pen(palette.marked, 1.5))
        self._region.setBrush(tinted(palette.marked, 0.08))

    def _show_threshold(self, threshold: ThresholdLine | None) -> None:
        self.line.setVisible(threshold is not None)
        self._line_label.setVisible(threshold is not None)
        self._point.setVisible(threshold is not None and threshold.point is not None)
        if threshold is None or self._chart is None:
            return
        self.line.setBounds(self._chart.x.span)
        self.line.setOpacity(1 if threshold.applies else 0.45)
        if not self.line.moving:
            self.line.setValue(threshold.x)
        if threshold.point:
            self._point.setPos(*threshold.point)
        # On a curve, a bare number would be read as a place on the axis.
        is_off_axis = threshold.moves is Setting.THRESHOLD and threshold.applies and threshold.point is not None
        self._line_label.setText(f"{threshold.moves} {threshold.label}" if is_off_axis else threshold.label)
        self._place_line_label()

    def _place_line_label(self) -> None:
        x, width = (
            self.plot_area.mapViewToScene(QPointF(self.line.value(), 0)).x(),
            self._line_label.boundingRect().width(),
        )
        self._line_label.setPos(min(max(x - width / 2, 0), self.width() - width), 0)

    def _show_region(self, region: tuple[float, float, float, float] | None) -> None:
        self._region.setVisible(region is not None)
        if region:
            left, right, bottom, top = region
            self._region.setRect(QRectF(left, bottom, right - left, top - bottom))

    def _on_line_dragged(self) -> None:
        self._ask_for_threshold(self.line.value())
        self._place_line_label()

    def _settle_line(self) -> None:
        """The line goes from under the pointer to the operating point that the drag has reached."""
        self._show_threshold(self._chart.threshold if self._chart else None)

    def _ask_for_threshold(self, x: float) -> None:
        if self._chart and self._chart.threshold:
            self.threshold_dragged.emit(self._chart.threshold.threshold_at(x))

    def _on_click(self, point: QPointF) -> None:
        if self._chart and self._chart.pick:
            self.selected.emit(self._chart.pick(point.x()))
        elif self._chart and self._chart.pick_cell:
            self.selected.emit(self._chart.pick_cell(point.x(), point.y()))

    def _on_drag(self, start: QPointF, now: QPointF, finished: bool) -> None:
        chart = self._chart
        if chart is None:
            return
        self._ask_for_threshold(now.x())
        if chart.x.quantity or chart.y.quantity:
            spans = _dragged_span(chart.x, start.x(), now.x()), _dragged_span(chart.y, start.y(), now.y())
            self._show_region((*spans[0], *spans[1]))
            if finished:
                axes = zip((chart.x, chart.y), spans, strict=True)
                self.selected.emit(
                    Region(
                        tuple(
                            Between(a.quantity, a.value_at(low), a.value_at(high), a.is_column)
                            for a, (low, high) in axes
                            if a.quantity
                        )
                    )
                )


def _dragged_span(axis: Axis, start: float, end: float) -> tuple[float, float]:
    return (min(start, end), max(start, end)) if axis.quantity else axis.span
