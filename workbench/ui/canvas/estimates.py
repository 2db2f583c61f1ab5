"""A table whose last column draws each row's number with its interval."""

from PySide6.QtCore import QLineF, QModelIndex, QPersistentModelIndex, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPalette
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from workbench.figures.estimates import Estimate, Estimates
from workbench.figures.palette import LIGHT, Palette
from workbench.ui.canvas.marks import pen
from workbench.ui.widgets.listing_table import ListingTable

_Index = QModelIndex | QPersistentModelIndex
_NARROWEST_DRAWING = 50


class _Painter(QStyledItemDelegate):
    def __init__(self, table: "EstimatesTable") -> None:
        super().__init__(table)
        self._table = table

    def initStyleOption(self, option: QStyleOptionViewItem, index: _Index) -> None:
        super().initStyleOption(option, index)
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


def _draw(painter: QPainter, cell: QRectF, estimates: Estimates, row: Estimate, palette: Palette) -> None:
    (low, high), middle = estimates.span, cell.center().y()

    def x(value: float) -> float:
        return cell.left() + 6 + (cell.width() - 12) * min(max((value - low) / (high - low), -1), 2)

    colour = QColor(palette.muted if row.is_faint else palette.ink(row.ink))
    if row.value is not None and estimates.as_bars:
        painter.fillRect(QRectF(x(0), middle - 6, max(x(row.value) - x(0), 1), 12), colour)
    if estimates.reference is not None:
        painter.setPen(pen(palette.muted))
        painter.drawLine(QLineF(x(estimates.reference), cell.top(), x(estimates.reference), cell.bottom()))
    if row.value is not None and not estimates.as_bars:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if row.interval:
            painter.setPen(pen(colour, 2))
            painter.drawLine(QLineF(x(row.interval[0]), middle, x(row.interval[1]), middle))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawEllipse(QPointF(x(row.value), middle), 4, 4)


class EstimatesTable(ListingTable):
    def __init__(self, name: str) -> None:
        super().__init__(name, padding=13)
        self.estimates: Estimates | None = None
        self.colours, self.is_outdated = LIGHT, False
        self.setItemDelegate(_Painter(self))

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

    def fit_columns(self) -> None:
        """The drawing takes the room that is left. Long names give way to it."""
        if (last := len(self.measured) - 1) > 0:
            room = self.viewport().width() - sum(map(self.columnWidth, range(1, last)))
            self.setColumnWidth(0, min(self.measured[0], max(room - _NARROWEST_DRAWING, 2 * _NARROWEST_DRAWING)))
            self.setColumnWidth(last, max(room - self.columnWidth(0), _NARROWEST_DRAWING))
