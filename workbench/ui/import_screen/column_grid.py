"""A table's first rows, under a chip for each column that shows its role and opens the menu of roles."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QKeyEvent, QPainter
from PySide6.QtWidgets import QMenu, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from workbench.core.options import MODEL_ROLES, Role
from workbench.figures.descriptions.palette import Palette
from workbench.model.importing.column_roles import ColumnRoles
from workbench.model.importing.table_preview import ColumnPreview
from workbench.ui.import_screen.role_menu import role_menu, role_words
from workbench.ui.widgets.basic import tooltip

_Index = QModelIndex | QPersistentModelIndex
_CHIP_ROW, _NAME_ROW, _FIRST_ROW = 0, 1, 2
_PADDING, _WIDEST = 10, 300
_COLUMNS_IN_SIGHT, _COLUMNS_MEASURED = 7, 300
_TINT = 0.09


class _Columns(QAbstractTableModel):
    def __init__(self, grid: "ColumnGrid") -> None:
        super().__init__(grid)
        self._grid = grid

    def rowCount(self, parent: _Index | None = None) -> int:
        return _FIRST_ROW + len(self._grid.columns[0].cells) if self._grid.columns else 0

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(self._grid.columns)

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        column = self._grid.columns[index.column()]
        chip = role_words(self._grid.roles.get(column.name))
        texts = (chip, column.name, *column.cells)
        text = texts[index.row()] if index.row() < len(texts) else ""
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(f"Choose the role of {column.name}" if index.row() == _CHIP_ROW else text)
        if role == Qt.ItemDataRole.AccessibleTextRole and index.row() == _CHIP_ROW:
            return f"The role of {column.name}: {chip}"
        return text if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole) else None


class _Cells(QStyledItemDelegate):
    def __init__(self, grid: "ColumnGrid") -> None:
        super().__init__(grid)
        self._grid = grid

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        grid, rect = self._grid, option.rect
        column, colours = grid.columns[index.column()], grid.colours
        colour = grid.colour_of(column.name)
        painter.save()
        if index.row() == _CHIP_ROW:
            has_focus = grid.hasFocus() and grid.currentIndex().column() == index.column()
            self._chip(
                painter,
                rect,
                index.data(),
                colour,
                is_lit=has_focus or bool(option.state & QStyle.StateFlag.State_MouseOver),
            )
            painter.restore()
            return
        if colour is not None:
            tint = QColor(colour)
            tint.setAlphaF(_TINT)
            painter.fillRect(rect, tint)
        painter.setPen(QColor(colours.grid))
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())
        if index.row() == _NAME_ROW:
            half = rect.height() // 2
            _write(painter, rect.adjusted(0, 4, 0, -half), column.name, grid.bold_font, colours.text)
            _write(painter, rect.adjusted(0, half, 0, -4), column.summary, grid.font(), colours.muted)
        else:
            _write(painter, rect, index.data(), grid.font(), colours.text)
        painter.restore()

    def _chip(self, painter: QPainter, rect: QRect, text: str, colour: str | None, *, is_lit: bool) -> None:
        colours = self._grid.colours
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(colours.accent if is_lit else colour or colours.border))
        painter.setBrush(QColor(colour or (colours.selected if is_lit else colours.surface)))
        painter.drawRoundedRect(QRectF(rect).adjusted(3.5, 3.5, -3.5, -7.5), 5, 5)
        ink = colours.surface if colour else colours.muted if text == role_words(None) else colours.text
        _write(
            painter, rect.adjusted(2, 0, 0, -4), f"{text} ▾", self._grid.bold_font if colour else self._grid.font(), ink
        )


def _write(painter: QPainter, rect: QRect, text: str, font: QFont, colour: str) -> None:
    rect = rect.adjusted(_PADDING, 0, -_PADDING // 2, 0)
    painter.setFont(font)
    painter.setPen(QColor(colour))
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, rect.width())
    painter.drawText(rect, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, shown)


class ColumnGrid(QTableView):
    role_given = Signal(str, object, bool)  # the column, its ColumnRole, and whether others may have that role too

    def __init__(self, colours: Palette) -> None:
        super().__init__()
        self.colours = colours
        self.columns: Sequence[ColumnPreview] = ()
        self.roles: ColumnRoles = {}
        self._is_ordered = False
        self._model = _Columns(self)
        self.setModel(self._model)
        self.setItemDelegate(_Cells(self))
        self.setAccessibleName("The columns and their roles. Space opens the menu of roles")
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self.setShowGrid(False)
        self.setMouseTracking(True)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.clicked.connect(self._open_menu)

    @property
    def bold_font(self) -> QFont:
        font = self.font()
        font.setWeight(QFont.Weight.DemiBold)
        return font

    @property
    def models(self) -> list[str]:
        """The models' names in the order of their runs. A lone model's is empty."""
        of_models = (own for own in self.roles.values() if own.role in MODEL_ROLES and own.role is not Role.TRUTH)
        return list(dict.fromkeys(own.model for own in of_models))

    def colour_of(self, name: str) -> str | None:
        own = self.roles.get(name)
        if own is None or own.role not in MODEL_ROLES:
            return None
        return self.colours.accent if own.role is Role.TRUTH else self.colours.ink(self.models.index(own.model))

    def show_columns(self, columns: Sequence[ColumnPreview]) -> None:
        self._is_ordered = False
        self._show(columns, {})

    def show_roles(self, roles: ColumnRoles) -> None:
        """In a wide table the columns with a role come first, but only once, so that none moves under the hand."""
        columns = self.columns
        if not self._is_ordered and roles and len(columns) > _COLUMNS_IN_SIGHT:
            order = {
                name: (own.role is not Role.TRUTH, own.role is Role.PROBABILITIES)
                for name, own in roles.items()
                if own.role in MODEL_ROLES
            }
            columns = sorted(columns, key=lambda column: (column.name not in order, order.get(column.name, ())))
        self._is_ordered |= bool(roles)
        self._show(columns, roles)

    def _show(self, columns: Sequence[ColumnPreview], roles: ColumnRoles) -> None:
        current, position = self.currentIndex().column(), self.horizontalScrollBar().value()
        self._model.beginResetModel()
        self.columns, self.roles = columns, roles
        self._model.endResetModel()
        line = self.fontMetrics().height()
        self.verticalHeader().setDefaultSectionSize(line + 10)
        self.setRowHeight(_CHIP_ROW, line + 20)
        self.setRowHeight(_NAME_ROW, 2 * line + 12)
        self.horizontalHeader().setDefaultSectionSize(_WIDEST // 2)
        for place, column in enumerate(columns[:_COLUMNS_MEASURED]):
            self.setColumnWidth(place, self._width_of(column))
        self.setCurrentIndex(self._model.index(_CHIP_ROW, max(current, 0)))
        self.horizontalScrollBar().setValue(position)

    def _width_of(self, column: ColumnPreview) -> int:
        plain, bold = self.fontMetrics().horizontalAdvance, QFontMetrics(self.bold_font).horizontalAdvance
        chip = bold(f"{role_words(self.roles.get(column.name))} ▾") + _PADDING
        widest = max(bold(column.name), plain(column.summary), *map(plain, column.cells))
        return max(chip, min(widest, _WIDEST if column.name in self.roles else _WIDEST * 2 // 3)) + 2 * _PADDING

    def menu_of(self, name: str) -> QMenu:
        return role_menu(name, self.models, partial(self.role_given.emit, name), self)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.columns:
            self._open_menu(self._model.index(_CHIP_ROW, max(self.currentIndex().column(), 0)))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            event.ignore()
        else:
            super().keyPressEvent(event)
            self.viewport().update()

    def _open_menu(self, index: QModelIndex) -> None:
        if index.row() < _FIRST_ROW:
            self._is_ordered = True
            menu = self.menu_of(self.columns[index.column()].name)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.popup(self.viewport().mapToGlobal(self.visualRect(index.siblingAtRow(_CHIP_ROW)).bottomLeft()))
