"""The table of classes and the table of all metrics. Their intervals are filled in when they arrive."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QLineEdit, QMenu

from workbench.evaluation.results.listing import Listing
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import OfClass
from workbench.figures.builders.headline import KnownIntervals, class_records
from workbench.figures.builders.lists import metrics_listing, repeated_keys
from workbench.figures.spec import FigureSpec
from workbench.metrics.support import THIN
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import column, row, tool_button
from workbench.ui.widgets.context_menus import add_class_commands, add_selection_commands
from workbench.ui.widgets.icons import IconButton
from workbench.ui.widgets.listing_table import ListingTable
from workbench.ui.widgets.panel import Panel
from workbench.ui.widgets.theme import Theme
from workbench.utils.arrays import Bools, Ints

_FEW_CLASSES = 10


class _MetricTablePanel(Panel):
    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        self.table, self._known = ListingTable(figure.title, fitted=True), KnownIntervals()
        self.more, self._shows_all = tool_button("", "Show or hide the lesser rows", self._unfold, "link"), False
        self._last_row = row(self.more, None, margins=(2, 0, 0, 0))
        self._column = column((self.table, 1), self._last_row, margins=(8, 0, 4, 4), spacing=2)
        self.setLayout(self._column)
        self.setFocusProxy(self.table)
        self.keep_layout_of(self.table)
        workspace.settled.connect(self.invalidate)
        workspace.analysis.arrived.connect(self._take_answer)

    def listing(self, result: Result, known: KnownIntervals) -> Listing:
        raise NotImplementedError

    def minor_rows(self, result: Result) -> tuple[Bools, str]:
        """Returns which rows are folded away at first, and the words that follow their number."""
        raise NotImplementedError

    def _unfold(self) -> None:
        self._shows_all = not self._shows_all
        self.invalidate()

    def refresh(self, result: Result) -> None:
        known = self.workspace.known_intervals()
        listing = self.listing(result, known)
        are_minor, words = self.minor_rows(result)
        folded = are_minor[listing.items]
        can_fold = bool(folded.any() and not folded.all())
        self.more.setVisible(can_fold)
        self.more.setText("Show fewer" if self._shows_all else f"Show {np.count_nonzero(folded):,} {words}")
        self.table.show_listing(
            replace(listing, items=listing.items[~folded]) if can_fold and not self._shows_all else listing
        )
        if known.metrics and known is not self._known:
            self._known = known
            self.table.measure_columns()

    def forget(self) -> None:
        self.table.show_listing(None)

    def _take_answer(self, name: str) -> None:
        if name == "intervals":
            self.invalidate()


class MetricsPanel(_MetricTablePanel):
    def listing(self, result: Result, known: KnownIntervals) -> Listing:
        return metrics_listing(result, known.metrics)

    def minor_rows(self, result: Result) -> tuple[Bools, str]:
        repeats = repeated_keys(result)
        return np.array([key in repeats for key in result.metrics]), "that repeat another"


class ClassesPanel(_MetricTablePanel):
    finder: QLineEdit

    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        self.finder = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.finder.setObjectName("search")
        self.finder.setAccessibleName("Search the classes")
        self._column.insertWidget(0, self.finder)
        self.finder.hide()
        self._order: Ints = np.empty(0, dtype=int)
        self._last_row.addWidget(IconButton("magnify", "Search the classes (Ctrl+F)", self.start_search, 14))
        self.finder.textChanged.connect(self.invalidate)
        self.finder.returnPressed.connect(self._select_first)
        self.table.chosen.connect(self._select)
        self.table.opened.connect(workspace.inspect)

    def listing(self, result: Result, known: KnownIntervals) -> Listing:
        assert result.classes
        listing = class_records(result, known, self.finder.text())
        # The weakest lead, but no row moves during a drag.
        if self.workspace.is_still or not np.array_equal(np.sort(self._order), np.sort(listing.items)):
            self._order = listing.items
        return replace(listing, items=self._order)

    def minor_rows(self, result: Result) -> tuple[Bools, str]:
        """A search finds thin classes too, and the class in view is never folded."""
        assert result.classes
        are_thin = result.classes.are_thin & (not self.finder.text() and len(result.classes.names) > _FEW_CLASSES)
        if result.classes.focus is not None:
            are_thin[result.classes.focus] = False
        return are_thin, f"with under {THIN} {result.classes.support_noun}"

    def start_search(self) -> None:
        self.finder.show()
        super().start_search()

    def refresh(self, result: Result) -> None:
        assert result.classes
        super().refresh(result)
        selection = self.workspace.view.selection
        self.table.mark(
            result.classes.names.index(selection.name) if isinstance(selection, OfClass) else result.classes.focus
        )

    def add_commands(self, menu: QMenu, point: QPoint) -> None:
        result = self.workspace.result
        if result is not None and result.classes is not None and (index := self.table.choose_at(point)) is not None:
            add_selection_commands(menu, self.workspace)
            add_class_commands(menu, self.workspace, result.classes.names[index])

    def _select(self, index: int) -> None:
        if (result := self.workspace.result) and result.classes:
            self.workspace.select(OfClass(result.classes.names[index]))

    def _select_first(self) -> None:
        if len(self.table.listing):
            self._select(int(self.table.listing.items[0]))
            self.table.setFocus()
