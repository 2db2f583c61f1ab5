"""Any figure with two axes: the curves, the threshold and the regression plots."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QRectF
from PySide6.QtWidgets import QMenu

from workbench.figures.descriptions.box_marks import Rectangle
from workbench.figures.descriptions.chart import Chart, Setting
from workbench.figures.spec import FigureSpec
from workbench.model.workspace import Workspace
from workbench.ui.canvas.chart import ChartCanvas
from workbench.ui.canvas.legend import Legend
from workbench.ui.widgets.basic import add_command, column
from workbench.ui.widgets.context_menus import add_selection_commands
from workbench.ui.widgets.labels import Caption
from workbench.ui.widgets.panel import FigurePanel
from workbench.ui.widgets.theme import Theme


class ChartPanel(FigurePanel[Chart]):
    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        self.caption, self.canvas, self.legend = Caption(), ChartCanvas(), Legend()
        self.canvas.setAccessibleName(figure.title)
        self.body.setLayout(column(self.caption, (self.canvas, 1), self.legend, margins=(10, 0, 6, 6), spacing=2))
        self.setFocusProxy(self.canvas)
        self.canvas.opened.connect(workspace.inspect)
        self.canvas.threshold_dragged.connect(self._move_line)
        self.canvas.nudged.connect(self._nudge_line)
        self.canvas.selected.connect(workspace.select)

    def draw(self, description: Chart | None) -> None:
        self.caption.set_text(description.hint or description.caption if description else "")
        self.canvas.show_chart(description, self.theme.palette)
        self.legend.show_marks(description.marks if description else (), self.theme.palette)

    @property
    def zoom(self) -> Rectangle | None:
        return self.canvas.zoom

    def zoom_to(self, part: Rectangle | None) -> None:
        self.canvas.fit()
        if part:
            self.canvas.plot_area.setRange(QRectF(*part), padding=0)

    def add_commands(self, menu: QMenu, point: QPoint) -> None:
        line = self.description and self.description.threshold
        if line:
            x = self.canvas.plot_area.mapSceneToView(self.canvas.mapToScene(self.canvas.mapFromGlobal(point))).x()
            add_command(
                menu,
                "Move the line here" if line.moves is Setting.ABSTAINING else "Move the threshold here",
                partial(self._move_line, line.threshold_at(x)),
            )
        if line and line.moves is Setting.THRESHOLD:
            add_command(menu, "Reset the threshold", partial(self.workspace.scoring.set_threshold, None))
        if self.description and self.description.region:
            add_selection_commands(menu, self.workspace)
        if self.zoom:
            add_command(menu, "Show the whole plot", self.canvas.fit)

    def _move_line(self, value: float) -> None:
        self._movers()[0](value)

    def _nudge_line(self, steps: float) -> None:
        self._movers()[1](steps)

    def _movers(self) -> tuple[Callable[[float], None], Callable[[float], None]]:
        workspace, line = self.workspace, self.description and self.description.threshold
        return {
            Setting.THRESHOLD: (workspace.scoring.set_threshold, workspace.scoring.nudge_threshold),
            Setting.IOU: (workspace.scoring.set_iou, workspace.scoring.nudge_iou),
            Setting.ABSTAINING: (workspace.set_abstaining, workspace.nudge_abstaining),
            Setting.CUT_OFF: (workspace.scoring.set_cut_off, workspace.scoring.nudge_cut_off),
        }[line.moves if line else Setting.THRESHOLD]
