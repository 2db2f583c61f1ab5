"""Any list: the selected rows or boxes, an image's boxes, or a query's ranked items."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu

from workbench.figures.descriptions.records import Records
from workbench.figures.spec import FigureSpec
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import column, row
from workbench.ui.widgets.context_menus import add_item_commands
from workbench.ui.widgets.labels import Caption
from workbench.ui.widgets.listing_table import ListingTable
from workbench.ui.widgets.matches import MatchPainter, searched_words
from workbench.ui.widgets.panel import FigurePanel
from workbench.ui.widgets.theme import Theme


class ListPanel(FigurePanel[Records]):
    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        self.caption, self.table = Caption(), ListingTable(figure.title, jobs=workspace.jobs)
        self.body.setLayout(
            column(row(self.caption, margins=(6, 0, 4, 0)), (self.table, 1), margins=(6, 0, 4, 4), spacing=0)
        )
        self.setFocusProxy(self.table)
        self.keep_layout_of(self.table)
        self._matches = MatchPainter(self.table, theme)
        self.table.chosen.connect(self._choose)
        self.table.sorted.connect(self._mark)
        self.table.opened.connect(workspace.inspect)
        if not figure.follows_current:
            self.table.setSelectionMode(self.table.SelectionMode.ExtendedSelection)
            self.table.marked.connect(self._mark_several)
        workspace.current_item_changed.connect(self._mark)
        workspace.study_replaced.connect(self._fit_new_texts)

    def draw(self, description: Records | None) -> None:
        self.table.show_listing(description.listing if description else None)
        self._matches.show_matches(searched_words(self.workspace))
        has_rows, policy = len(self.table.listing) > 0, Qt.ScrollBarPolicy
        self.table.horizontalHeader().setVisible(has_rows)
        self.table.setHorizontalScrollBarPolicy(policy.ScrollBarAsNeeded if has_rows else policy.ScrollBarAlwaysOff)
        self.caption.set_text(description.caption if description else "")
        # The current item may lie anywhere in the user's own order, and must not pull the list there.
        self.table.setAutoScroll(not self.table.is_sorted)
        self._mark()
        self.table.setAutoScroll(True)

    def add_commands(self, menu: QMenu, point: QPoint) -> None:
        if self.description and self.description.lists_items and self.table.choose_at(point) is not None:
            add_item_commands(menu, self.workspace)

    def _fit_new_texts(self) -> None:
        """A verdict or a tag changes a cell, and leaves the rows as they were."""
        if self._on_show:
            self.table.measure_columns()

    def _mark(self) -> None:
        if not self._on_show:
            self._stale = True
        elif (
            self.description and self.description.lists_items and not self._stale and not self.workspace.browser.marked
        ):
            own = self.study.result.items.index_of(self.workspace.view.item)
            self.table.mark(self.workspace.browser.item_index if self.study is self.workspace.study else own)

    def _choose(self, item: int) -> None:
        if not (self.description and self.description.lists_items):
            return
        if (selection := self.description.selection) and selection != self.workspace.view.selection:
            self.workspace.select(selection)
        self.workspace.browser.choose_item(item, self.study.result)

    def _mark_several(self, items: Sequence[int]) -> None:
        if self.description and self.description.lists_items:
            self.workspace.browser.mark(items)
