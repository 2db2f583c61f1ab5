"""The list of corrections."""

from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu

from workbench.figures.descriptions.records import Records
from workbench.figures.spec import FigureSpec
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import add_command, column, row
from workbench.ui.widgets.labels import Caption
from workbench.ui.widgets.listing_table import ListingTable
from workbench.ui.widgets.panel import FigurePanel
from workbench.ui.widgets.review_prompts import ask_text
from workbench.ui.widgets.theme import Theme


class CorrectionsPanel(FigurePanel[Records]):
    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        self.caption, self.table = Caption(), ListingTable(figure.title)
        self.body.setLayout(
            column(row(self.caption, margins=(6, 0, 4, 0)), (self.table, 1), margins=(6, 0, 4, 4), spacing=0)
        )
        self.setFocusProxy(self.table)
        self.keep_layout_of(self.table)
        self.table.chosen.connect(self._show_target)
        self.table.opened.connect(workspace.inspect)

    def draw(self, description: Records | None) -> None:
        self.table.show_listing(description.listing if description else None)
        self.caption.set_text(description.caption if description else "")

    def add_commands(self, menu: QMenu, point: QPoint) -> None:
        if (place := self.table.choose_at(point)) is None or self.workspace.provisional:
            return
        review = self.workspace.review
        comment = partial(
            ask_text, "Comment", "Comment", review.corrections[place].comment, partial(review.set_comment, place), self
        )
        add_command(menu, "Edit the comment…", comment)
        add_command(menu, "Withdraw this verdict", partial(review.withdraw, place))

    def _show_target(self, place: int) -> None:
        if not self.workspace.provisional:
            self.workspace.review.show_target(place)
