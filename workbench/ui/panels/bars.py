"""Any figure of labelled bars."""

import numpy as np
from PySide6.QtCore import QPoint, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu

from workbench.figures.descriptions.bars import BarChart
from workbench.figures.descriptions.chart import Line
from workbench.figures.spec import FigureSpec
from workbench.model.workspace import Workspace
from workbench.ui.canvas.bars import BarsCanvas
from workbench.ui.canvas.legend import Legend
from workbench.ui.widgets.basic import column
from workbench.ui.widgets.context_menus import add_selection_commands
from workbench.ui.widgets.labels import Caption
from workbench.ui.widgets.panel import FigurePanel
from workbench.ui.widgets.theme import Theme


class BarsPanel(FigurePanel[BarChart]):
    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        self.caption, self.canvas = Caption(), BarsCanvas(figure.title)
        self.legend = Legend()
        self.body.setLayout(column(self.caption, (self.canvas, 1), self.legend, margins=(10, 0, 6, 6), spacing=0))
        self.setFocusProxy(self.canvas)
        self.canvas.opened.connect(workspace.inspect)
        self.canvas.bar_chosen.connect(workspace.select)

    def draw(self, description: BarChart | None) -> None:
        self.caption.set_text(description.caption if description else "")
        self.canvas.show_bars(description, self.theme.palette)
        self._show_legend()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        QTimer.singleShot(0, self, self._show_legend)

    def _show_legend(self) -> None:
        nothing = np.empty(0)
        self.legend.show_marks(
            [Line("", nothing, nothing, each.ink, each.name, 6) for each in self.canvas.models_drawn],
            self.theme.palette,
        )

    def add_commands(self, menu: QMenu, point: QPoint) -> None:
        add_selection_commands(menu, self.workspace)
