"""Finding the texts in a window that are cut short."""

import re

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QTabBar, QToolBar, QToolButton, QWidget

from workbench.ui.canvas.estimates import EstimatesTable
from workbench.ui.widgets.labels import Caption, LineLabel
from workbench.ui.widgets.listing_table import ListingTable


def cut_texts(window):
    """Returns each text on screen that lacks the room to be read whole. A row's free text may end in an ellipsis."""
    widgets = [widget for widget in window.findChildren(QWidget) if widget.isVisible() and widget.width()]
    return [f"{type(widget).__name__}: {text}" for widget in widgets for text in _cut_in(widget) if text]


def _cut_in(widget):
    is_clipped = not widget.parentWidget().rect().adjusted(-1, -1, 1, 1).contains(widget.geometry())
    match widget:
        case Caption() if is_clipped or widget.height_at(widget.width()) > widget.height():
            yield widget.text().strip()
        case Caption():
            words = re.split("[ \u200b\n-]", widget.shown_text)
            yield from (word for word in words if widget.fontMetrics().horizontalAdvance(word) > widget.width() + 1)
        case LineLabel() if is_clipped or (widget.shown_text.endswith("…") and widget.text() != "…"):
            yield widget.text()
        case QLabel() if not widget.wordWrap() and widget.sizeHint().width() > widget.width():
            yield widget.text()
        case QToolBar() if any(
            each.isVisible() and widget.widgetForAction(each).isHidden() for each in widget.actions()
        ):
            yield f"the toolbar {widget.windowTitle()}"
        case QToolButton() if is_clipped or widget.fontMetrics().horizontalAdvance(widget.text()) + 4 > widget.width():
            yield widget.text()
        case QTabBar() if widget.objectName() == "title":
            tabs = [index for index in range(widget.count()) if widget.isTabVisible(index)]
            yield from (widget.tabText(index) for index in tabs if widget.tabRect(index).right() > widget.width() + 12)
            if widget.sizeHint().width() > widget.width() + 12:
                yield widget.tabText(tabs[-1])
        case ListingTable():
            yield from _cut_cells(widget)


def _cut_cells(table):
    model, metrics, size = table.model(), table.fontMetrics(), table.viewport().size()
    has_sentences = isinstance(table, EstimatesTable) and table.estimates and table.estimates.has_sentences
    rows = [row for row in range(min(model.rowCount(), 60)) if table.rowViewportPosition(row) < size.height()]
    for column, field in enumerate(table.listing.fields):
        left, width = table.columnViewportPosition(column), table.columnWidth(column)
        if table.isColumnHidden(column) or not 0 <= left < size.width():
            continue
        if (
            left + width > size.width() + 1
            or metrics.size(0, model.headerData(column, Qt.Orientation.Horizontal)).width() + 8 > width
        ):
            yield f"the column {field.title}"
        for text in (
            () if field.is_wide or (has_sentences and not column) else (model.index(row, column).data() for row in rows)
        ):
            flags = Qt.TextFlag.TextWordWrap if table.wordWrap() else Qt.TextFlag.TextSingleLine
            needed = metrics.boundingRect(0, 0, width - 7, 0, flags, text)
            if needed.width() > width - 6 or needed.height() > table.rowHeight(0):
                yield text
