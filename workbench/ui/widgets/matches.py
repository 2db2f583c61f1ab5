"""Highlighting the words that the filter or the selection searches the free text for."""

import html
import re

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QPainter, QTextDocument
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from workbench.evaluation.filtering.syntax import comparisons_in, parse_filter
from workbench.evaluation.selection import Where
from workbench.figures.descriptions.palette import Palette
from workbench.model.workspace import Workspace
from workbench.ui.widgets.listing_table import ListingTable
from workbench.ui.widgets.theme import Theme
from workbench.utils.text import shortened
from workbench.utils.words import phrase_pattern

_LONGEST_CELL, _LEAD_IN = 200, 20  # characters


def searched_words(workspace: Workspace) -> re.Pattern[str] | None:
    """Returns the pattern of those words, or None if there are none."""
    study, selection = workspace.study, workspace.view.selection
    if study is None or (column := study.result.columns.text_column) is None:
        return None
    names = "", study.result.columns.names[column].casefold()
    filters = filter(None, (study.where, selection.text if isinstance(selection, Where) else ""))
    patterns = [
        re.escape(own.values[0]) if own.sign == "contains" else phrase_pattern(own.values[0])
        for where in filters
        for own in comparisons_in(parse_filter(where))
        if own.sign in ("search", "has", "contains") and own.column.casefold() in names and own.values[0].strip()
    ]
    return re.compile("|".join(sorted(patterns, key=len, reverse=True)), re.IGNORECASE) if patterns else None


def highlighted(text: str, pattern: re.Pattern[str] | None, palette: Palette) -> str:
    """Returns the text as HTML."""
    pieces = re.split(f"({pattern.pattern})", text, flags=pattern.flags) if pattern else [text]
    style = f"background-color: {palette.warning}; font-weight: 600"
    return "".join(
        f'<span style="{style}">{html.escape(piece)}</span>' if place % 2 else html.escape(piece)
        for place, piece in enumerate(pieces)
    )


class MatchPainter(QStyledItemDelegate):
    """Paints a cell of free text from just before its first match, since the cell may not hold all of it."""

    def __init__(self, table: ListingTable, theme: Theme) -> None:
        super().__init__(table)
        self._table, self._theme = table, theme
        self._pattern: re.Pattern[str] | None = None

    def show_matches(self, pattern: re.Pattern[str] | None) -> None:
        for column, field in enumerate(self._table.listing.fields):
            if field.is_wide:
                self._table.setItemDelegateForColumn(column, self if pattern else None)  # type: ignore[arg-type]
        if pattern != self._pattern:
            self._pattern = pattern
            self._table.viewport().update()

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        text = self._table.listing.cell(index.row(), index.column())
        if not (self._pattern and (first := self._pattern.search(text))):
            super().paint(painter, option, index)
            return
        self._table.style().drawPrimitive(QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, self._table)
        room, metrics = option.rect.adjusted(8, 0, -8, 0), option.fontMetrics
        # Wrapping leaves the ends of the lines empty.
        length = int(room.width() * (room.height() // metrics.height()) * 0.8)
        if metrics.horizontalAdvance(text[: first.end()][:_LONGEST_CELL]) > length or first.end() > _LONGEST_CELL:
            text = (
                "…" + text[max(first.start() - _LEAD_IN, 0) : first.start()].partition(" ")[2] + text[first.start() :]
            )
        text = metrics.elidedText(shortened(text, _LONGEST_CELL), Qt.TextElideMode.ElideRight, length)
        page = QTextDocument()
        page.setDefaultFont(option.font)
        page.setDocumentMargin(0)
        palette = self._theme.palette
        page.setHtml(f'<span style="color: {palette.text}">{highlighted(text, self._pattern, palette)}</span>')
        page.setTextWidth(room.width())
        painter.save()
        painter.setClipRect(room)
        painter.translate(room.x(), room.y() + max(room.height() - page.size().height(), 0) / 2)
        page.drawContents(painter)
        painter.restore()
