"""A table whose last column draws each row's number with its interval."""

from functools import partial

from PySide6.QtCore import QLineF, QModelIndex, QPersistentModelIndex, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPalette
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem

from workbench.figures.descriptions.estimates import Estimate, Estimates
from workbench.figures.descriptions.palette import LIGHT, Palette
from workbench.ui.canvas.marks import pen
from workbench.ui.widgets.listing_table import ListingTable
from workbench.utils.numbers import format_ticks, nice_ticks

_Index = QModelIndex | QPersistentModelIndex
_NARROWEST_DRAWING = 80
_NARROWEST_NAME = 100
_TALLEST_ROW = 120
_ROOM_FOR_A_TICK = 56


class _Painter(QStyledItemDelegate):
    def __init__(self, table: "EstimatesTable") -> None:
        super().__init__(table)
        self._table = table

    def initStyleOption(self, option: QStyleOptionViewItem, index: _Index) -> None:
        super().initStyleOption(option, index)
        option.font.setBold(self._table.estimate(index.row()).is_heading)
        if self._table.is_outdated or self._table.estimate(index.row()).is_faint:
            option.palette.setColor(QPalette.ColorRole.Text, QColor(self._table.colours.muted))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        super().paint(painter, option, index)
        table = self._table
        if table.estimates and index.column() == len(table.estimates.headings):
            painter.save()
            painter.setClipRect(option.rect)
            painter.setOpacity(0.35 if table.is_outdated else 1)
            _draw(painter, QRectF(option.rect), table.estimates, table.estimate(index.row()), table.colours)
            painter.restore()


class _AxisHeader(QHeaderView):
    """Its last section is the drawing's axis: the name above, and the ticks below."""

    def __init__(self, table: "EstimatesTable") -> None:
        super().__init__(Qt.Orientation.Horizontal, table)
        self._table = table
        self.setSectionsClickable(True)

    def sizeHint(self) -> QSize:
        return QSize(super().sizeHint().width(), 2 * self.fontMetrics().height() + 3)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        painter.save()
        super().paintSection(painter, rect, section)
        painter.restore()
        if (estimates := self._table.estimates) is None or section != len(estimates.headings):
            return
        cell, metrics, ticks = QRectF(rect), self.fontMetrics(), _ticks(estimates, rect.width())
        painter.setPen(QColor(self._table.colours.muted))
        name = metrics.elidedText(estimates.axis, Qt.TextElideMode.ElideRight, rect.width() - 8)
        painter.drawText(cell, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop, name)
        for tick, text in zip(ticks, format_ticks(ticks), strict=True):
            width = metrics.horizontalAdvance(text)
            left = min(max(_across(cell, estimates, tick) - width / 2, cell.left()), cell.right() - width)
            painter.drawText(QPointF(left, cell.bottom() - metrics.descent() - 2), text)


def _ticks(estimates: Estimates, width: float) -> list[float]:
    ticks = nice_ticks(*estimates.span, max(int(width / _ROOM_FOR_A_TICK) + 1, 3))
    return ticks if len(ticks) > 1 else nice_ticks(*estimates.span, 6)[::2]


def _across(cell: QRectF, estimates: Estimates, value: float) -> float:
    low, high = estimates.span
    return cell.left() + 14 + (cell.width() - 22) * min(max((value - low) / (high - low), -1), 2)


def _draw(painter: QPainter, cell: QRectF, estimates: Estimates, row: Estimate, palette: Palette) -> None:
    x, middle = partial(_across, cell, estimates), cell.center().y()
    radius = min(max(cell.height() / 8, 4), 6)
    painter.setPen(pen(palette.grid))
    for tick in _ticks(estimates, cell.width()):
        painter.drawLine(QLineF(x(tick), cell.top(), x(tick), cell.bottom()))
    colour = QColor(palette.muted if row.is_faint else palette.ink(row.ink))
    if row.value is not None and estimates.as_bars:
        painter.fillRect(QRectF(x(0), middle - 1.5 * radius, max(x(row.value) - x(0), 1), 3 * radius), colour)
    if estimates.reference is not None:
        painter.setPen(pen(palette.muted))
        painter.drawLine(QLineF(x(estimates.reference), cell.top(), x(estimates.reference), cell.bottom()))
    if row.value is None or estimates.as_bars:
        return
    if row.start is not None:
        left, right = sorted((x(row.start), x(row.value)))
        painter.fillRect(QRectF(left, middle - 1.5 * radius, max(right - left, 2), 3 * radius), colour)
        return
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if row.interval:
        painter.setPen(pen(colour, 2))
        painter.drawLine(QLineF(x(row.interval[0]), middle, x(row.interval[1]), middle))
    if row.other:
        painter.setPen(pen(palette.ink(row.other[1]), 2))
        painter.setBrush(QColor(palette.surface))
        painter.drawEllipse(QPointF(x(row.other[0]), middle), radius - 0.5, radius - 0.5)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawEllipse(QPointF(x(row.value), middle), radius, radius)


class EstimatesTable(ListingTable):
    def __init__(self, name: str) -> None:
        super().__init__(name, padding=13)
        self.estimates: Estimates | None = None
        self.colours, self.is_outdated = LIGHT, False
        self.setItemDelegate(_Painter(self))
        self.setHorizontalHeader(_AxisHeader(self))
        self.watch_header()

    def estimate(self, row: int) -> Estimate:
        assert self.estimates is not None
        return self.estimates.rows[int(self.listing.items[row])]

    def show_estimates(self, estimates: Estimates | None, palette: Palette) -> None:
        self.colours = palette
        if estimates is not self.estimates:
            self.estimates = estimates
            self.show_listing(estimates.listing() if estimates else None)
            self.measure_columns()
        self.viewport().update()

    def _sort_by(self, column: int) -> None:
        if not (self.estimates and any(row.is_heading for row in self.estimates.rows)):
            super()._sort_by(column)

    def fit_columns(self) -> None:
        """The drawing takes the room that is left, and long names give way to it. Few rows grow to fill the height."""
        if (last := len(self.measured) - 1) <= 0:
            return
        room = self.viewport().width() - sum(map(self.columnWidth, range(1, last)))
        self.setColumnWidth(0, min(self.measured[0], max(room - _NARROWEST_DRAWING, _NARROWEST_NAME)))
        self.setColumnWidth(last, max(room - self.columnWidth(0), _NARROWEST_DRAWING))
        self.fit_rows(_TALLEST_ROW)
