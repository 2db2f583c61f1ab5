"""The confusion matrix."""

from functools import partial

from PySide6.QtCore import QPoint, QPointF, QStringListModel
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QComboBox, QLineEdit, QMenu

from workbench.evaluation.results.result import focus_choices
from workbench.evaluation.selection import Cell
from workbench.figures.choices import MatrixOrder, Normalize
from workbench.figures.descriptions.box_marks import Rectangle
from workbench.figures.descriptions.matrix import MOST_CLASSES_DRAWN, Heatmap
from workbench.figures.spec import FigureSpec
from workbench.model.workspace import Workspace
from workbench.ui.canvas.matrix import MatrixCanvas
from workbench.ui.widgets.basic import LineLabel, add_command, column, row, search_field, tool_button
from workbench.ui.widgets.context_menus import add_class_commands, add_selection_commands
from workbench.ui.widgets.icons import IconButton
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
    finder: QLineEdit

    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        self.caption, self.canvas, self.shares = LineLabel("muted"), MatrixCanvas(), QComboBox()
        self.whole = tool_button("", "Switch between the whole matrix and its first cells", self.canvas.fit, "quiet")
        self.shares.addItems(list(_SHARES.values()))
        self.shares.setAccessibleName("What the cells show")
        self._names, menu, orders = QStringListModel(self), QMenu(self), QActionGroup(self)
        self.finder = search_field("Find a class", "Find a class", self._names)
        self.finder.setMaximumWidth(100)
        self.orders = {order: orders.addAction(menu.addAction(text)) for order, text in _ORDERS.items()}
        menu.addSeparator()
        self.diagonal = menu.addAction("Hide the diagonal")
        for action in menu.actions():
            action.setCheckable(True)
        self._arrange = IconButton("sort", "The order of the classes, and whether the diagonal shows", menu)
        self.title_controls = [self.shares]
        menu.triggered.connect(self._follow_menu)
        self.finder.returnPressed.connect(self._find)
        # The Tab key enters the panel at the canvas, and would skip the controls that came before it.
        self.canvas.setParent(self.body)
        self.body.setLayout(
            column(
                row((self.caption, 1), self.finder, self.whole, self._arrange), (self.canvas, 1), margins=(10, 0, 6, 4)
            )
        )
        self.setFocusProxy(self.canvas)
        self.canvas.opened.connect(workspace.inspect)
        self.shares.activated.connect(self._choose_shares)
        self.canvas.cell_chosen.connect(workspace.select)
        self.canvas.zoomed.connect(self._name_zoom)

    def draw(self, description: Heatmap | None) -> None:
        drawn = description and description.limited_to(range(min(len(description.order), MOST_CLASSES_DRAWN)))
        self.canvas.show_heatmap(drawn, self.theme.palette)
        if description:
            self.caption.set_text(joined("Weighted" if description.is_weighted else "", description.conditions))
            self.shares.setCurrentText(_SHARES[description.normalize])
            self.orders[self.workspace.view.matrix.matrix_order].setChecked(True)
            self.diagonal.setChecked(self.workspace.view.matrix.hides_diagonal)
            self._arrange.setVisible(len(description.order) > 2)
            self.finder.setVisible(description.is_large)
            if description.is_large and not self._names.rowCount():
                self._names.setStringList(list(focus_choices(self.workspace.result)))

    def forget(self) -> None:
        super().forget()
        self._names.setStringList([])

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

    def _find(self) -> None:
        text, names = self.finder.text().strip(), self._names.stringList()
        holders = [name for name in names if text.casefold() in name.casefold()]
        if text and holders:
            self.workspace.set_focus(min(holders, key=lambda name: (name != text, len(name))))
            self.canvas.setFocus()
        elif text:
            self.caption.set_text(f'No class is named like "{text}".')

    def _follow_menu(self) -> None:
        order = next(each for each, action in self.orders.items() if action.isChecked())
        self.workspace.adjust(matrix_order=order, hides_diagonal=self.diagonal.isChecked())

    def _choose_shares(self, index: int) -> None:
        self.workspace.adjust(normalize=list(_SHARES)[index])

    def _name_zoom(self) -> None:
        if heatmap := self.description:
            self.whole.setVisible(heatmap.is_large)
            count = len(heatmap.order)
            whole = f"Show all {count:,}" if count <= MOST_CLASSES_DRAWN else f"Show the first {MOST_CLASSES_DRAWN:,}"
            self.whole.setText("Zoom in" if self.canvas.shows_all else whole)
