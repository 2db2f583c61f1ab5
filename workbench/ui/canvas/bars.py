"""Drawing labelled bars. A bar's whole cell can be clicked, so that a short one is no harder to hit."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from workbench.figures.descriptions.bars import BarChart, BarGroup
from workbench.figures.descriptions.palette import LIGHT, Palette
from workbench.ui.canvas.marks import tinted
from workbench.ui.canvas.readout import ReadoutLabel
from workbench.ui.widgets.arrows import ENTER_KEYS, MOVES

_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_WRAPPED = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap
_TALLEST_ROW = 64
_GAP = 6


class BarsCanvas(QWidget):
    bar_chosen = Signal(object)  # its selection
    opened = Signal()  # Enter, or a double click

    def __init__(self, name: str) -> None:
        super().__init__()
        self._chart: BarChart | None = None
        self._palette, self._widest_name = LIGHT, 0
        self._hovered: tuple[int, int] | None = None
        self.readout = ReadoutLabel(self)
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(180, 120)

    def show_bars(self, chart: BarChart | None, palette: Palette) -> None:
        self._chart, self._palette = chart, palette
        self._widest_name = max(map(self.fontMetrics().horizontalAdvance, chart.rows)) if chart else 0
        self.update()

    @property
    def shows_all_models(self) -> bool:
        """Whether the rows are high enough for every model's number."""
        assert self._chart is not None
        return self.cell_rectangle(0, 0).height() / len(self._chart.groups[0].series) >= self.fontMetrics().height() - 3

    @property
    def models_drawn(self) -> Sequence[BarGroup]:
        if self._chart is None:
            return ()
        return self._chart.groups[0].series[: None if self.shows_all_models else 1]

    def cell_rectangle(self, row: int, group: int) -> QRectF:
        assert self._chart is not None
        rows, metrics = self._chart.rows, self.fontMetrics()
        top = metrics.height() + 8
        height = min((self.height() - top) / len(rows), _TALLEST_ROW)
        left: float = self._widest_name + 2 * _GAP
        if height >= 2 * metrics.height() - 8:  # a name may take two lines
            left = min(left, self.width() * 0.33)
        width = (self.width() - left) / len(self._chart.groups)
        return QRectF(left + group * width, top + row * height, width, height)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (chart := self._chart) is None:
            return
        palette, metrics, shows_all = self._palette, self.fontMetrics(), self.shows_all_models
        with QPainter(self) as painter:
            for index, group in enumerate(chart.groups):
                first = self.cell_rectangle(0, index)
                painter.setPen(QColor(palette.muted))
                heading = QRectF(first.left(), 0, first.width() - _GAP, first.top() - 2)
                title = metrics.elidedText(group.title, Qt.TextElideMode.ElideRight, int(heading.width()))
                painter.drawText(heading, Qt.AlignmentFlag.AlignBottom, title)
                room = (
                    first.width()
                    - max(metrics.horizontalAdvance(bar.text) for own in group.series for bar in own.bars)
                    - 2 * _GAP
                )
                painter.setPen(QColor(palette.text))
                for row, bar in enumerate(group.bars):
                    cell = self.cell_rectangle(row, index)
                    if bar.selection == chart.selected or (row, index) == self._hovered:
                        painter.fillRect(cell, tinted(palette.accent, 0.2 if bar.selection == chart.selected else 0.08))
                    self._paint_bars(painter, cell, room, group, row, shows_all=shows_all)
            for row, name in enumerate(chart.rows):
                cell = self.cell_rectangle(row, 0)
                painter.drawText(
                    QRectF(0, cell.top(), cell.left() - _GAP, cell.height()).adjusted(0, -4, 0, 4), _WRAPPED, name
                )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover(self._place_at(event.position()))
        if self._chart and self._hovered:
            self.readout.show_near(event.position().toPoint(), self._chart.meanings[self._hovered[0]])

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if place := self._place_at(event.position()):
            self._choose(*place)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._place_at(event.position()):
            self.opened.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self.opened.emit()
            return
        if (chart := self._chart) is None or (move := MOVES.get(event.key())) is None:
            super().keyPressEvent(event)
            return
        chosen = (
            place for place in self._places() if chart.groups[place[1]].bars[place[0]].selection == chart.selected
        )
        row, group = next(chosen, (-move[0], -move[1]))
        self._choose(min(max(row + move[0], 0), len(chart.rows) - 1), (group + move[1]) % len(chart.groups))

    def _paint_bars(
        self, painter: QPainter, cell: QRectF, room: float, group: BarGroup, row: int, *, shows_all: bool
    ) -> None:
        """Each model has a bar. Where the row is too low for all their numbers, only the first is drawn."""
        line = self.fontMetrics().height()
        series = group.series if shows_all else (group,)
        pitch = min(cell.height() * (0.95 if group.others else 1) / len(series), 24)
        lengths = [max(room * group.share(own.bars[row]), 1) for own in series]
        for at, (own, length) in enumerate(zip(series, lengths, strict=True)):
            middle, bar = cell.center().y() + (at - (len(series) - 1) / 2) * pitch, own.bars[row]
            thickness = pitch * (0.8 if group.others else 0.62)
            colour = self._palette.ink(own.ink) if bar.value > 0 else self._palette.border
            painter.fillRect(QRectF(cell.left(), middle - thickness / 2, length, thickness), QColor(colour))
            painter.drawText(
                QRectF(cell.left() + length + _GAP, middle - line / 2, cell.width(), line), _LEFT, bar.text
            )

    def _places(self) -> list[tuple[int, int]]:
        chart = self._chart
        return [(row, group) for row in range(len(chart.rows)) for group in range(len(chart.groups))] if chart else []

    def _place_at(self, point: QPointF) -> tuple[int, int] | None:
        """A row's name stands for its first bar."""
        for row, group in self._places():
            cell = self.cell_rectangle(row, group)
            if cell.top() <= point.y() < cell.bottom() and point.x() < cell.right():
                return row, group
        return None

    def _hover(self, place: tuple[int, int] | None) -> None:
        self._hovered = place
        self.readout.hide()
        self.setCursor(Qt.CursorShape.PointingHandCursor if place else Qt.CursorShape.ArrowCursor)
        self.update()

    def _choose(self, row: int, group: int) -> None:
        assert self._chart is not None
        self.bar_chosen.emit(self._chart.groups[group].bars[row].selection)
