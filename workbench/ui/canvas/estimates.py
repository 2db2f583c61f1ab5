"""A table whose last column draws each row's number with its interval."""

from functools import partial

from PySide6.QtCore import QLineF, QModelIndex, QPersistentModelIndex, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPalette, QPolygonF
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem

from workbench.figures.descriptions.estimates import Estimate, Estimates
from workbench.figures.descriptions.palette import LIGHT, Palette
from workbench.ui.canvas.marks import pen
from workbench.ui.widgets.listing_table import ListingTable
from workbench.utils.numbers import nice_ticks
from workbench.utils.text import breakable

_Index = QModelIndex | QPersistentModelIndex
_NARROWEST_DRAWING = 90
_SHARE_FOR_SENTENCES = 0.55
_WRAPPED = Qt.TextFlag.TextWordWrap
_ROOM_FOR_A_TICK = 56


class _Painter(QStyledItemDelegate):
    def __init__(self, table: "EstimatesTable") -> None:
        super().__init__(table)
        self._table = table

    def initStyleOption(self, option: QStyleOptionViewItem, index: _Index) -> None:
        super().initStyleOption(option, index)
        option.font.setBold(self._table.estimate(index.row()).is_heading)
        if index.column() == 0 and self._table.estimate(index.row()).sentence:
            option.text = ""
        if option.text.startswith(("▲", "▼")):
            colour = self._table.colours.ink(self._table.estimate(index.row()).ink)
            option.palette.setColor(QPalette.ColorRole.Text, QColor(colour))
        if self._table.is_outdated or self._table.estimate(index.row()).is_faint:
            option.palette.setColor(QPalette.ColorRole.Text, QColor(self._table.colours.muted))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        super().paint(painter, option, index)
        table, row = self._table, self._table.estimate(index.row())
        if index.column() == 0 and row.sentence:
            name, sentence = _sentence_places(row, option.rect, table.font())
            painter.save()
            painter.setPen(QColor(table.colours.muted))
            painter.drawText(sentence, _WRAPPED, breakable(row.sentence))
            painter.setFont(_bold(table.font()))
            painter.setPen(QColor(table.colours.muted if table.is_outdated else table.colours.text))
            painter.drawText(name, _WRAPPED, breakable(row.name))
            painter.restore()
        if table.estimates and index.column() == len(table.estimates.headings):
            painter.save()
            painter.setClipRect(option.rect)
            painter.setOpacity(0.35 if table.is_outdated else 1)
            _draw(painter, QRectF(option.rect), table.estimates, row, table.colours)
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
        if metrics.horizontalAdvance(estimates.axis) <= rect.width():
            painter.drawText(cell, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop, estimates.axis)
        free_from = cell.left()
        for tick, text in zip(ticks, estimates.tick_texts(ticks), strict=True):
            width = metrics.horizontalAdvance(text)
            left = min(max(_across(cell, estimates, tick) - width / 2, cell.left()), cell.right() - width)
            if left >= free_from:
                painter.drawText(QPointF(left, cell.bottom() - metrics.descent() - 2), text)
                free_from = left + width + 6


def _bold(font: QFont) -> QFont:
    bold = QFont(font)
    bold.setWeight(QFont.Weight.DemiBold)
    return bold


def _sentence_places(row: Estimate, cell: QRect, font: QFont) -> tuple[QRect, QRect]:
    """Returns where a row's name and its sentence stand in their cell."""
    left, width = cell.left() + 4, cell.width() - 8
    name = QFontMetrics(_bold(font)).boundingRect(left, cell.top() + 6, width, 0, _WRAPPED, breakable(row.name))
    sentence = QFontMetrics(font).boundingRect(left, name.bottom() + 2, width, 0, _WRAPPED, breakable(row.sentence))
    return QRect(left, name.top(), width, name.height()), QRect(left, sentence.top(), width, sentence.height())


def _ticks(estimates: Estimates, width: float) -> list[float]:
    """An axis without a name has no unit, and so no ticks."""
    if not estimates.axis:
        return []
    ticks = nice_ticks(*estimates.span, max(int(width / _ROOM_FOR_A_TICK) + 1, 3))
    return ticks if len(ticks) > 1 else nice_ticks(*estimates.span, 6)[::2]


def _across(cell: QRectF, estimates: Estimates, value: float) -> float:
    low, high = estimates.span
    return cell.left() + 14 + (cell.width() - 22) * min(max((value - low) / (high - low), -1), 2)


def _draw(painter: QPainter, cell: QRectF, estimates: Estimates, row: Estimate, palette: Palette) -> None:
    x, middle = partial(_across, cell, estimates), cell.center().y()
    radius = 4.5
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
    painter.setBrush(QColor(palette.surface))
    for place, (value, ink) in enumerate(row.others):
        if value is not None:
            painter.setPen(pen(palette.ink(ink), 1.8))
            _draw_outline(painter, QPointF(x(value), middle), radius, place)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawEllipse(QPointF(x(row.value), middle), radius, radius)


def _draw_outline(painter: QPainter, middle: QPointF, radius: float, place: int) -> None:
    """Draws the one of the `OUTLINES` at that place."""
    corners = (
        ((0, -1.3), (1.3, 0), (0, 1.3), (-1.3, 0)),
        ((-1, -1), (1, -1), (1, 1), (-1, 1)),
        ((0, -1.2), (1.2, 1), (-1.2, 1)),
    )
    if place:
        painter.drawPolygon(QPolygonF([middle + QPointF(*corner) * (radius - 0.5) for corner in corners[place - 1]]))
    else:
        painter.drawEllipse(middle, radius - 0.5, radius - 0.5)


class EstimatesTable(ListingTable):
    def __init__(self, name: str) -> None:
        super().__init__(name, padding=13)
        self.estimates: Estimates | None = None
        self.colours, self.is_outdated = LIGHT, False
        self._model.has_tall_header = True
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
        """The drawing takes the room that is left. Where there is too little, the numbers have it all."""
        if (last := len(self.measured) - 1) <= 0 or self.estimates is None:
            return
        room, needed = self.viewport().width(), self.measured[:last]
        if self.estimates.has_sentences:
            widths = [int(_SHARE_FOR_SENTENCES * room), *needed[1:]]
        else:
            least = max(needed[0] // 2, room // 3, self.least[0])
            widths = [min(needed[0], max(room - sum(needed[1:]) - _NARROWEST_DRAWING, least)), *needed[1:]]
        has_drawing = room - sum(widths) >= _NARROWEST_DRAWING
        self.setColumnHidden(last, not has_drawing)
        self.set_widths([*widths, room - sum(widths)] if has_drawing else self.widths_in(room, last))

    def row_height(self, lines: int) -> int:
        if self.estimates is None or not self.estimates.has_sentences:
            return super().row_height(lines) + 2
        room = QRect(0, 0, self.columnWidth(0), 0)
        return max(_sentence_places(row, room, self.font())[1].bottom() for row in self.estimates.rows) + 8
