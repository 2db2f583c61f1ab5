"""A sortable view of a listing, which asks only for the cells on screen."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from heapq import nlargest
from itertools import chain, islice
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QPoint,
    QRect,
    QRectF,
    Qt,
    Signal,
)
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QPainter, QResizeEvent
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView

from workbench.evaluation.results.listing import Listing, TableLayout
from workbench.model.analysis import QuietLane
from workbench.model.browser import MOST_MARKED
from workbench.model.jobs import JobRunner
from workbench.ui.widgets.arrows import ENTER_KEYS
from workbench.ui.widgets.basic import tooltip
from workbench.ui.widgets.column_widths import fitted_widths
from workbench.ui.widgets.columns_menu import columns_menu
from workbench.utils.text import breakable, on_two_lines, shortened

_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_NOTHING = Listing(np.empty(0, dtype=int), ())
_DISPLAY, _ALIGNMENT, _TOOLTIP = (
    Qt.ItemDataRole.DisplayRole.value,
    Qt.ItemDataRole.TextAlignmentRole.value,
    Qt.ItemDataRole.ToolTipRole.value,
)
_FOREGROUND = Qt.ItemDataRole.ForegroundRole.value
_LEFT = (Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter).value
_RIGHT = (Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter).value
_ROWS_MEASURED = 30
_COLUMNS_MEASURED = 40
_NAMES_MEASURED = 200
_TEXTS_WRAPPED = 12
_MOST_LINES = 6
_WIDEST_COLUMN = 640
_ROOM_FOR_A_BAR = 34
_SORTED_AT_ONCE = 50_000


class _ListingModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.listing = _NOTHING
        self.sorting: tuple[int, bool] | None = None  # the column, and whether it descends
        self.wraps = self.has_tall_header = False
        self.is_sorting = False  # in the background, so the rows are not yet in that order

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return len(self.listing)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return len(self.listing.fields)

    def data(self, index: _Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            text = shortened(self.listing.cell(index.row(), index.column()), 200)
            return breakable(text) if self.wraps else text
        if role == _ALIGNMENT:
            return _RIGHT if self.listing.fields[index.column()].is_number else _LEFT
        if role == _TOOLTIP:
            return tooltip(self.listing.explain(index.row(), index.column())[:2000])
        if role == _FOREGROUND and self.listing.is_faint(index.row()):
            return QGuiApplication.palette().placeholderText()
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation is Qt.Orientation.Vertical or section >= len(self.listing.fields):
            return None
        field = self.listing.fields[section]
        if role == _DISPLAY:
            arrow = "▴▾"[self.sorting[1]] if self.sorting and self.sorting[0] == section else ""
            title = on_two_lines(field.title) if self.has_tall_header else field.title
            return title + ("…" if arrow and self.is_sorting else arrow)
        if role == _ALIGNMENT:
            return _RIGHT if field.is_number else _LEFT
        return tooltip(field.meaning) if role == _TOOLTIP else None


class _BarPainter(QStyledItemDelegate):
    """Draws a bar before a cell's number."""

    def __init__(self, table: "ListingTable") -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        super().paint(painter, option, index)
        listing = self._table.listing
        if (bar := listing.fields[index.column()].bar) and (share := bar(int(listing.items[index.row()]))):
            colour, place = option.palette.placeholderText().color(), QRectF(option.rect).adjusted(4, 3, -1, -3)
            colour.setAlphaF(0.25 if listing.is_faint(index.row()) else 0.6)
            room = place.width() - option.fontMetrics.horizontalAdvance("0.000") - 8
            place = QRectF(place.left(), place.center().y() - 4, room * min(max(share, 0), 1), 8)
            painter.fillRect(place, colour)


class ListingTable(QTableView):
    """Its columns end at the edge, and long names wrap. A `fitted` table has them closer together.

    Given `jobs`, it sorts a long listing in the background.
    """

    chosen = Signal(object)  # the item that the user clicked or moved to
    marked = Signal(object)  # the items of a multiple selection, once the user has made one
    opened = Signal()  # Enter, or a double click
    arranged = Signal(object)  # the TableLayout that the user asks for
    sorted = Signal()  # the rows have moved

    def __init__(self, name: str, *, fitted: bool = False, padding: int = 0, jobs: JobRunner | None = None) -> None:
        super().__init__()
        self._jobs, self._lane = jobs, QuietLane(f"sorting {name}")
        self._model, self._fitted, self._unsorted = _ListingModel(self), fitted, _NOTHING
        self._padding = padding or (11 if fitted else 20)
        self._layout = TableLayout()
        self._longest: list[list[str]] = []  # the widest texts of each column
        self.least: list[int] = []  # the width at which each column can still be read, wrapped
        self.measured: list[int] = []  # the width that each column needs
        self._texts: dict[tuple[int, int], str] = {}  # of the cells that were on screen at the last change
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setObjectName("" if fitted or padding else "roomy")
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerItem)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(0)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.horizontalHeader().setHighlightSections(False)
        self.watch_header()
        self.clicked.connect(self._choose)
        self.doubleClicked.connect(self.opened)
        self._bar_painter = _BarPainter(self)

    @property
    def listing(self) -> Listing:
        return self._model.listing

    @property
    def is_sorted(self) -> bool:
        return self._model.sorting is not None

    @property
    def shown_listing(self) -> Listing:
        """The listing without the columns that are hidden."""
        return self.listing.without(self._layout.hidden)

    def watch_header(self) -> None:
        header = self.horizontalHeader()
        header.sectionClicked.connect(self._sort_by)
        header.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        header.customContextMenuRequested.connect(self._offer_columns)

    def show_layout(self, layout: TableLayout) -> None:
        if layout == self._layout:
            return
        has_moved = replace(layout, hidden=()) != replace(self._layout, hidden=())
        self._layout = layout
        self.show_listing(self._unsorted)
        self.horizontalHeader().viewport().update()
        self._hide_columns()
        self.measure_columns()
        if has_moved:
            self._rest_at_top()

    def _hide_columns(self) -> None:
        for column, field in enumerate(self.listing.fields):
            is_hidden = column > 0 and field.title in self._layout.hidden
            if is_hidden != self.isColumnHidden(column):
                self.setColumnHidden(column, is_hidden)

    def _offer_columns(self, point: QPoint) -> None:
        header = self.horizontalHeader()
        titles = [field.title for field in self.listing.fields]
        menu = columns_menu(titles, header.logicalIndexAt(point), self._layout, self.arranged.emit, self)
        menu.popup(header.mapToGlobal(point))

    def show_listing(self, listing: Listing | None) -> None:
        listing, model = listing if listing is not None else _NOTHING, self._model
        column = listing.place_of(self._layout.sorted_by)
        model.sorting = None if column is None else (column, self._layout.is_descending)
        is_known, self._unsorted = listing is self._unsorted, listing
        model.is_sorting = bool(self._jobs and model.sorting and len(listing) > _SORTED_AT_ONCE)
        if self._jobs:
            self._jobs.cancel(self._lane)
        if model.sorting is None:
            self._show(listing)
            return
        sort = partial(listing.sorted_by, model.sorting[0], descending=model.sorting[1])
        if self._jobs and model.is_sorting:
            self._jobs.start(self._lane, lambda _: sort(), self._show_sorted, self._give_up_sorting)
            self._show(model.listing if is_known else listing)
        else:
            self._show(sort())

    def _show_sorted(self, listing: Listing) -> None:
        self._model.is_sorting = False
        self._show(listing)
        self.horizontalHeader().viewport().update()
        self._rest_at_top()

    def _rest_at_top(self) -> None:
        self.sorted.emit()
        self.scrollToTop()

    def _give_up_sorting(self, error: Exception) -> None:
        self._model.sorting = None
        self._show_sorted(self._unsorted)
        raise error

    def _show(self, listing: Listing) -> None:
        model = self._model
        if len(listing.fields) == len(model.listing.fields) and np.array_equal(listing.items, model.listing.items):
            before, model.listing = model.listing, listing
            self._repaint_changes(before)
            return
        # The reset may resize the viewport, which must not fit the last listing's columns.
        self._texts, self.measured = {}, []
        model.beginResetModel()
        model.listing = listing
        model.endResetModel()
        self._hide_columns()
        for column, field in enumerate(listing.fields[:_COLUMNS_MEASURED]):
            self.setItemDelegateForColumn(column, self._bar_painter if field.bar else None)  # type: ignore[arg-type]
        self.measure_columns()

    def mark(self, item: int | None) -> None:
        """Highlights the item's row without choosing it."""
        rows = [] if item is None else np.flatnonzero(self.listing.items == item).tolist()
        if not rows:
            self.clearSelection()
        elif self._rows_selected != 1 or not self.selectionModel().isRowSelected(rows[0]):
            across = self.horizontalScrollBar().value()
            flags = QItemSelectionModel.SelectionFlag
            self.selectionModel().setCurrentIndex(self._model.index(rows[0], 0), flags.ClearAndSelect | flags.Rows)
            self.horizontalScrollBar().setValue(across)

    def measure_columns(self) -> None:
        listing, advance = self.listing, self.fontMetrics().horizontalAdvance
        self._longest, self.least, self.measured = [], [], []
        for column, field in enumerate(listing.fields[:_COLUMNS_MEASURED]):
            most = _ROWS_MEASURED if column or field.is_number else _NAMES_MEASURED
            rows = np.unique(np.linspace(0, len(listing) - 1, min(len(listing), most)).astype(int))
            texts = {listing.cell(row, column)[:200] for row in {*rows, *range(min(len(listing), _ROWS_MEASURED))}}
            self._longest.append(sorted(texts, key=advance, reverse=True)[:_TEXTS_WRAPPED] or [""])
            title = max(self._model.headerData(column, Qt.Orientation.Horizontal).split("\n"), key=advance)
            needed = max(advance(self._longest[-1][0]) + (_ROOM_FOR_A_BAR if field.bar else 0), advance(title) + 1)
            self.measured.append(0 if self.isColumnHidden(column) else min(needed + self._padding, _WIDEST_COLUMN))
            words = [title, *nlargest(_TEXTS_WRAPPED, set(re.split("[ \u200b]", breakable(" ".join(texts)))), key=len)]
            self.least.append(self.measured[-1] if field.is_number else max(map(advance, words)) + self._padding + 1)
        self.fit_columns()

    @property
    def height_needed(self) -> int:
        """The height at which all the rows show."""
        rows = len(self.listing) * self.verticalHeader().defaultSectionSize()
        return rows + self.horizontalHeader().sizeHint().height() + self.horizontalScrollBar().sizeHint().height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_columns()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        scrolls_across = self.horizontalScrollBar().maximum() > 0 and not self._fitted
        is_plain_letter = event.text().isalnum() and not event.matches(QKeySequence.StandardKey.SelectAll)
        if is_plain_letter or (event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right) and not scrolls_across):
            event.ignore()  # they are the window's keys
            return
        before, is_enter = self.currentIndex().row(), event.key() in ENTER_KEYS
        super().keyPressEvent(event)
        if self.currentIndex().row() != before or is_enter or event.matches(QKeySequence.StandardKey.SelectAll):
            self._choose(self.currentIndex())
        if is_enter and self.currentIndex().isValid():
            self.opened.emit()

    def choose_at(self, point: QPoint) -> int | None:
        """Chooses the item at that point of the screen and returns it, if there is one."""
        if not (index := self.indexAt(self.viewport().mapFromGlobal(point))).isValid():
            return None
        item = int(self.listing.items[index.row()])
        if self._rows_selected < 2 or not self.selectionModel().isRowSelected(index.row()):
            self.chosen.emit(item)
        return item

    def fit_columns(self) -> None:
        if self.measured:
            self.set_widths(self.widths_in(self.viewport().width(), len(self.measured)))

    def widths_in(self, room: int, count: int) -> list[int]:
        """Returns the widths of the first so many columns in that room. A hidden column has none."""
        shown = [column for column in range(count) if self.measured[column]]
        fields = [self.listing.fields[column] for column in shown]
        free_text = next((at for at, field in enumerate(fields) if field.is_wide), None)
        widths = fitted_widths([self.measured[at] for at in shown], [self.least[at] for at in shown], room, free_text)
        by_column = dict(zip(shown, widths, strict=True))
        return [by_column.get(column, 0) for column in range(count)]

    def set_widths(self, widths: Sequence[int]) -> None:
        """Gives the columns those widths, and all the rows the one height at which the longest name is whole."""
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        narrowed = [column for column, width in enumerate(widths) if width < self.measured[column]]
        lines = max((self._lines_of(column, widths[column]) for column in narrowed), default=1)
        self._model.wraps = lines > 1
        self.setWordWrap(lines > 1)
        self.verticalHeader().setDefaultSectionSize(self.row_height(lines))

    def row_height(self, lines: int) -> int:
        return lines * self.fontMetrics().height() + 8

    def _lines_of(self, column: int, width: int) -> int:
        """Free text gets two, since the Inspect view shows it whole."""
        metrics, room = self.fontMetrics(), QRect(0, 0, width - self._padding, 0)
        texts = map(breakable, self._longest[column])
        height = max(metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, text).height() for text in texts)
        return min(round(height / metrics.height()), 2 if self.listing.fields[column].is_wide else _MOST_LINES)

    def _repaint_changes(self, before: Listing) -> None:
        """Painting a cell takes far longer than making its text, and a drag changes few."""
        listing, size = self.listing, self.viewport().size()
        if not self.isVisible() or not len(listing):
            self._texts = {}
            return
        if [field.title for field in listing.fields] != [field.title for field in before.fields]:
            self.horizontalHeader().viewport().update()
        rows = range(self.rowAt(0), self.rowAt(size.height()) % len(listing) + 1)
        if any(listing.is_faint(row) != before.is_faint(row) for row in rows):
            self.viewport().update()
        columns = range(self.columnAt(0), self.columnAt(size.width()) % len(listing.fields) + 1)
        shown, self._texts = (
            self._texts,
            {(row, column): listing.cell(row, column) for row in rows for column in columns},
        )
        for column in columns:
            if changed := [row for row in rows if self._texts[row, column] != shown.get((row, column))]:
                top, bottom = (self.visualRect(self._model.index(changed[end], column)) for end in (0, -1))
                self.viewport().update(top.united(bottom))

    @property
    def _selected_spans(self) -> list[range]:
        selection = self.selectionModel().selection()
        return [range(selection.at(at).top(), selection.at(at).bottom() + 1) for at in range(selection.count())]

    @property
    def _rows_selected(self) -> int:
        return sum(map(len, self._selected_spans))

    def _choose(self, index: QModelIndex) -> None:
        if self._rows_selected > 1:
            self.marked.emit(
                [int(self.listing.items[row]) for row in islice(chain(*self._selected_spans), MOST_MARKED)]
            )
        elif index.isValid():
            self.chosen.emit(int(self.listing.items[index.row()]))

    def _sort_by(self, column: int) -> None:
        """Rising, then falling, then as listed."""
        title, layout = self.listing.fields[column].title, self._layout
        if title != layout.sorted_by:
            self.arranged.emit(replace(layout, sorted_by=title, is_descending=False))
        elif not layout.is_descending:
            self.arranged.emit(replace(layout, is_descending=True))
        else:
            self.arranged.emit(TableLayout(hidden=layout.hidden))
