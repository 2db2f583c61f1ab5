"""The upper toolbar: the named views, the run in view and its baseline."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QMenu, QToolBar, QToolButton, QWidget

from workbench.evaluation.results.result import Result
from workbench.evaluation.study import Study
from workbench.figures.builders.overlay import model_ink
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import menu_button, menu_text, plain_label, row, tool_button, tooltip
from workbench.ui.widgets.theme import Theme
from workbench.ui.window.runs_menu import BaselineMenu, dot, run_warnings
from workbench.ui.window.view_bar import ViewBar
from workbench.utils.text import shortened

_BASELINE_HELP = "The baseline. Every change is the run in view less this model."
_LONGEST_NAME = 32


class ScopeBar(QToolBar):
    def __init__(self, workspace: Workspace, theme: Theme, runs_menu: QMenu) -> None:
        super().__init__("Views and runs")
        self._workspace, self._theme = workspace, theme
        self.setMovable(False)
        self.setIconSize(QSize(14, 14))
        self.toggleViewAction().setVisible(False)
        self.views = ViewBar(workspace)
        self.badge = tool_button("", "The warnings on this run", self._show_warnings, "badge")
        self.run = menu_button("", "The run in view. Add, remove and mark runs here.", runs_menu, "raised")
        self.baseline = menu_button("", _BASELINE_HELP, BaselineMenu(workspace, theme, self), "raised")
        for button in (self.run, self.baseline):
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        against = QWidget()
        against.setLayout(row(plain_label("against", "muted"), self.baseline, margins=(2, 0, 0, 0), spacing=5))
        self._named: object = None
        self.addWidget(self.views)
        self.addWidget(self.run)
        self._badge_slot, self._baseline_slot = self.addWidget(self.badge), self.addWidget(against)

        workspace.opened.connect(self._fill)
        theme.changed.connect(self._fill)
        workspace.changed.connect(self._follow)
        self._fill()

    def _fill(self) -> None:
        result = self._workspace.result
        self.setVisible(result is not None)
        if result:
            self._named = None
            warnings = run_warnings(result)
            self._badge_slot.setVisible(bool(warnings))
            self.badge.setText(f"⚠ {len(warnings)}")
            self.badge.setToolTip(tooltip("\n\n".join(warnings)))
        self._follow()

    def _follow(self) -> None:
        if self._workspace.study:
            self._name_the_runs(self._workspace.study)

    def _name_the_runs(self, study: Study) -> None:
        result, baseline = study.result, study.result.baseline
        if self._named == (result.run, baseline and baseline.run):
            return
        self._named = result.run, baseline and baseline.run
        self._baseline_slot.setVisible(baseline is not None)
        self._show_name(self.run, result.run.name, result)
        if baseline:
            self._show_name(self.baseline, baseline.run.model, baseline)

    def _show_name(self, button: QToolButton, name: str, result: Result) -> None:
        assert self._workspace.study is not None
        button.setText(f"{menu_text(shortened(name, _LONGEST_NAME))} ▾")
        button.setIcon(dot(self._theme.palette.ink(model_ink(self._workspace.study, result))))

    def _show_warnings(self) -> None:
        self._workspace.panel_wanted.emit("summary")
        self._workspace.notes_wanted.emit()
