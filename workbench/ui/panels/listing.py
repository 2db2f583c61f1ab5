"""Any list: the selected rows or boxes, an image's boxes, or a query's ranked items."""

from workbench.figures.lists import Records
from workbench.figures.spec import FigureSpec
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import LineLabel, column
from workbench.ui.widgets.listing_table import ListingTable
from workbench.ui.widgets.panel import FigurePanel
from workbench.ui.widgets.theme import Theme


class ListPanel(FigurePanel[Records]):
    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        self.caption, self.table = LineLabel("muted"), ListingTable(figure.title)
        self.body.setLayout(column(self.caption, (self.table, 1), margins=(10, 0, 2, 2)))
        self.setFocusProxy(self.table)
        self.table.chosen.connect(self._choose)
        self.table.activated.connect(workspace.browser.reveal)
        workspace.current_item_changed.connect(self.invalidate if figure.follows_current else self._mark)

    def draw(self, description: Records | None) -> None:
        self.table.show_listing(description.listing if description else None)
        self.caption.set_text(description.caption if description else "")
        self.caption.setVisible(bool(self.caption.text()))
        self._mark()

    def _mark(self) -> None:
        if self.description and self.description.lists_items:
            self.table.mark(self.workspace.browser.item_index)

    def _choose(self, item: int) -> None:
        if self.description and self.description.lists_items:
            self.workspace.browser.choose_item(item)
