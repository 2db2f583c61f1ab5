"""Any table of estimates: slices, comparisons, splits, shift and top confusions."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu

from workbench.figures.descriptions.estimates import Estimates
from workbench.figures.spec import FigureSpec
from workbench.model.workspace import Workspace
from workbench.ui.canvas.estimates import EstimatesTable
from workbench.ui.widgets.basic import LineLabel, column, plain_label
from workbench.ui.widgets.context_menus import add_run_commands, add_selection_commands
from workbench.ui.widgets.panel import FigurePanel
from workbench.ui.widgets.theme import Theme


class EstimatesPanel(FigurePanel[Estimates]):
    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        self.caption, self.table = LineLabel("muted"), EstimatesTable(figure.title)
        self.warning = plain_label(style="banner", wraps=True)
        self.warning.setProperty("problem", True)
        self.warning.setMargin(4)
        self.warning.setIndent(6)
        self.warning.hide()
        self.body.setLayout(column(self.warning, self.caption, (self.table, 1), margins=(10, 2, 2, 2)))
        self.setFocusProxy(self.table)
        self.keep_layout_of(self.table)
        self.table.chosen.connect(self._select)
        self.table.opened.connect(self._open)

    def draw(self, description: Estimates | None) -> None:
        self.table.show_estimates(description, self.theme.palette)
        self.warning.setText(description.warning if description else "")
        self.warning.setVisible(bool(self.warning.text()))
        if description:
            self.caption.set_text(" · ".join(filter(None, (description.caption, description.key))))
            self.caption.setVisible(bool(self.caption.text()))
            if any(selections := [row.selection for row in description.rows]):
                selected = self.workspace.view.selection
                self.table.mark(selections.index(selected) if selected in selections else None)

    def mark_outdated(self, is_outdated: bool) -> None:
        if is_outdated:
            self.caption.set_text("Computing…")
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
