"""The table of classes and the table of all metrics. Their intervals are filled in when they arrive."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QLineEdit, QMenu

from workbench.evaluation.results.listing import Listing
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import OfClass
from workbench.figures.builders.headline import KnownIntervals, class_records
from workbench.figures.builders.lists import metrics_listing
from workbench.figures.spec import FigureSpec
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import column
from workbench.ui.widgets.context_menus import add_class_commands, add_selection_commands
from workbench.ui.widgets.listing_table import ListingTable
from workbench.ui.widgets.panel import Panel
from workbench.ui.widgets.theme import Theme


class _MetricTablePanel(Panel):
    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        self.table, self._known = ListingTable(figure.title, fitted=True), KnownIntervals()
        self.setLayout(column(self.table, margins=(6, 0, 2, 2)))
        self.setFocusProxy(self.table)
        self.keep_layout_of(self.table)
        workspace.settled.connect(self.invalidate)
        workspace.analysis.arrived.connect(self._take_answer)

    def listing(self, result: Result, known: KnownIntervals) -> Listing:
        raise NotImplementedError

    def refresh(self, result: Result) -> None:
        known = self.workspace.known_intervals()
        self.table.show_listing(self.listing(result, known))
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


class ClassesPanel(_MetricTablePanel):
    finder: QLineEdit

    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        self.finder = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.finder.setObjectName("search")
        self.finder.setAccessibleName("Search the classes")
        self.finder.setMaximumWidth(130)
        self.title_controls = [self.finder]
        self.finder.textChanged.connect(self.invalidate)
        self.finder.returnPressed.connect(self._select_first)
        self.table.chosen.connect(self._select)
        self.table.opened.connect(workspace.inspect)

    def listing(self, result: Result, known: KnownIntervals) -> Listing:
        assert result.classes
        return class_records(result, known, self.finder.text())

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
