"""Any table of estimates: slices, comparisons, splits, shift and top confusions."""

from dataclasses import replace

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu

from workbench.figures.descriptions.estimates import Estimates
from workbench.figures.spec import FigureSpec
from workbench.model.workspace import Workspace
from workbench.ui.canvas.estimates import EstimatesTable
from workbench.ui.widgets.basic import column, plain_label, row, tool_button
from workbench.ui.widgets.context_menus import add_run_commands, add_selection_commands
from workbench.ui.widgets.labels import Caption
from workbench.ui.widgets.panel import FigurePanel
from workbench.ui.widgets.theme import Theme
from workbench.utils.text import joined


class EstimatesPanel(FigurePanel[Estimates]):
    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        self.caption, self.table = Caption(), EstimatesTable(figure.title)
        self.warning = plain_label(style="banner", wraps=True)
        self.warning.setProperty("problem", True)
        self.warning.setMargin(4)
        self.warning.setIndent(6)
        self.warning.hide()
        self.more, self._shows_all = tool_button("", "Show or hide the lesser rows", self._unfold, "link"), False
        parts = self.warning, self.caption, (self.table, 1), row(self.more, None)
        self.body.setLayout(column(*parts, margins=(12, 0, 6, 4), spacing=2))
        self._drawn: tuple[Estimates | None, bool] | None = None
        self.setFocusProxy(self.table)
        self.keep_layout_of(self.table)
        self.table.chosen.connect(self._select)
        self.table.opened.connect(self._open)

    def draw(self, description: Estimates | None) -> None:
        minor = sum(each.is_minor for each in description.rows) if description else 0
        shown = self.table.estimates
        if self._drawn != (description, self._shows_all):
            self._drawn, shown = (description, self._shows_all), description
            if description and minor and not self._shows_all:
                shown = replace(description, rows=description.rows[:-minor])
        self.table.show_estimates(shown, self.theme.palette)
        self.more.setVisible(minor > 0)
        self.more.setText("Show fewer" if self._shows_all else f"Show {minor:,} more")
        self.warning.setText(description.warning if description else "")
        self.warning.setVisible(bool(self.warning.text()))
        if description:
            self.caption.set_text(joined(description.caption, description.key))
            if any(selections := [row.selection for row in description.rows]):
                selected = self.workspace.view.selection
                self.table.mark(selections.index(selected) if selected in selections else None)

    def height_needed(self) -> int:
        above = [part for part in (self.warning, self.caption, self.more) if not part.isHidden()]
        return self.table.height_needed + sum(part.height() + 2 for part in above) + 4

    def _unfold(self) -> None:
        self._shows_all = not self._shows_all
        self.invalidate()

    def mark_outdated(self, is_outdated: bool) -> None:
        if is_outdated != self.table.is_outdated:
            self.table.is_outdated = is_outdated
            self.table.viewport().update()

    def _select(self, row: int) -> None:
        if self.description and (selection := self.description.rows[row].selection):
            self.workspace.select(selection)

    def add_commands(self, menu: QMenu, point: QPoint) -> None:
        if self.description is None or (row := self.table.choose_at(point)) is None:
            return
        if run := self.description.rows[row].run:
            add_run_commands(menu, self.workspace, run)
        elif self.description.rows[row].selection:
            add_selection_commands(menu, self.workspace)

    def _open(self) -> None:
        if run := self.table.estimate(self.table.currentIndex().row()).run:
            self.workspace.runs.show(run)
        elif self.description and any(row.selection for row in self.description.rows):
            self.workspace.inspect()
