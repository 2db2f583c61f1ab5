"""The confusion matrix."""

from functools import partial

from PySide6.QtCore import QPoint, QPointF
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from workbench.evaluation.results.result import focus_choices
from workbench.evaluation.selection import Cell
from workbench.figures.choices import MatrixOrder, Normalize
from workbench.figures.descriptions.box_marks import Rectangle
from workbench.figures.descriptions.matrix import MOST_CLASSES_DRAWN, Heatmap
from workbench.figures.spec import FigureSpec
from workbench.model.workspace import Workspace
from workbench.ui.canvas.matrix import MatrixCanvas
from workbench.ui.widgets.basic import add_command, column, row, tool_button
from workbench.ui.widgets.context_menus import add_class_commands, add_selection_commands
from workbench.ui.widgets.icons import IconButton
from workbench.ui.widgets.labels import Caption
from workbench.ui.widgets.panel import FigurePanel
from workbench.ui.widgets.review_prompts import ask_to_merge
from workbench.ui.widgets.theme import Theme
from workbench.utils.text import joined, quoted

_SHARES = {
    Normalize.COUNT: "Counts",
    Normalize.ROW: "% of row",
    Normalize.COLUMN: "% of column",
    Normalize.TOTAL: "% of total",
}
_ORDERS = {
    MatrixOrder.AUTOMATIC: "Automatic order",
    MatrixOrder.NAME: "By name",
    MatrixOrder.SIZE: "By size",
    MatrixOrder.CLUSTER: "By confusion cluster",
}


class ConfusionPanel(FigurePanel[Heatmap]):
    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        self.caption, self.canvas = Caption(), MatrixCanvas()
        self.whole = tool_button(
            "", "Switch between all the classes and those that can be read", self._switch_extent, "link"
        )
        menu, shares, orders = QMenu(self), QActionGroup(self), QActionGroup(self)
        self.shares = {kind: shares.addAction(menu.addAction(text)) for kind, text in _SHARES.items()}
        menu.addSeparator()
        self.orders = {order: orders.addAction(menu.addAction(text)) for order, text in _ORDERS.items()}
        menu.addSeparator()
        self.diagonal = menu.addAction("Hide the diagonal")
        for action in menu.actions():
            action.setCheckable(True)
        options = IconButton("tune-variant", "Counts or shares, and the order of the classes", menu, 14)

        # The Tab key enters the panel at the canvas, and would skip the controls that came before it.
        self.canvas.setParent(self.body)
        self.body.setLayout(
            column(row((self.caption, 1), self.whole, options), (self.canvas, 1), margins=(12, 0, 10, 6))
        )
        self.setFocusProxy(self.canvas)
        menu.triggered.connect(self._follow_menu)
        self.canvas.opened.connect(workspace.inspect)
        self.canvas.chosen.connect(workspace.select)
        self.canvas.laid_out.connect(self._name_the_classes)

    def draw(self, description: Heatmap | None) -> None:
        self.canvas.show_heatmap(description, self.theme.palette)
        if description and self.workspace.is_still:
            choices = self.workspace.view.matrix
            self.shares[choices.normalize].setChecked(True)
            self.orders[choices.matrix_order].setChecked(True)
            self.diagonal.setChecked(choices.hides_diagonal)
            for action in (*self.orders.values(), self.diagonal):
                action.setVisible(len(description.order) > 2)
            self._name_the_classes()

    @property
    def zoom(self) -> Rectangle | None:
        return self.canvas.zoom

    def zoom_to(self, part: Rectangle | None) -> None:
        self.canvas.zoom_to(part)

    def add_commands(self, menu: QMenu, point: QPoint) -> None:
        self.canvas.click(QPointF(self.canvas.mapFromGlobal(point)))
        add_selection_commands(menu, self.workspace)
        if not isinstance(cell := self.workspace.view.selection, Cell):
            return
        names = list(dict.fromkeys(filter(None, (cell.truth, cell.predicted))))
        if len(names) == 2 and set(names) <= set(focus_choices(self.workspace.result)):
            merge = partial(ask_to_merge, self.workspace, names, self)
            add_command(menu, f"Merge {quoted(names[0])} and {quoted(names[1])}…", merge)
        for name in names:
            add_class_commands(menu, self.workspace, name)

    def _switch_extent(self) -> None:
        self.canvas.fit()
        self.room_wanted.emit(self.canvas.shows_all)

    def _follow_menu(self) -> None:
        self.workspace.adjust(
            normalize=next(kind for kind, action in self.shares.items() if action.isChecked()),
            matrix_order=next(order for order, action in self.orders.items() if action.isChecked()),
            hides_diagonal=self.diagonal.isChecked(),
        )

    def _name_the_classes(self) -> None:
        """The toolbar has the threshold, so the caption leaves it out."""
        if (heatmap := self.canvas.heatmap) is None:
            return
        count = len(heatmap.by_errors)
        self.whole.setVisible(self.canvas.shows_all or heatmap.drawn is not None)
        self.whole.setText(
            "Show fewer"
            if self.canvas.shows_all
            else f"Show all {count:,}"
            if count <= MOST_CLASSES_DRAWN
            else "Show more"
        )
        shares = heatmap.colour_name if heatmap.is_of_shares else ""
        self.caption.set_text(
            joined(
                "Weighted" if heatmap.is_weighted else "",
                shares or ("Truth in rows" if len(heatmap.order) > 4 else "Shaded by the share of the row"),
                "" if heatmap.drawn is None else "by errors" if heatmap.focus is None else "most confused",
            )
        )
