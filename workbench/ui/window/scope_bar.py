"""The upper toolbar: which run is in view, the filter on its rows, and the name of the selection."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QToolBar

from workbench.evaluation.slices import example_filter
from workbench.figures.overlay import model_ink
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import menu_button, menu_text, tool_button, tooltip
from workbench.ui.widgets.theme import Theme
from workbench.ui.window.runs_menu import dot
from workbench.utils.text import shortened

_FILTER_HELP = (
    "Narrows every panel and every export. Press Enter to apply it.\n"
    "Compare with =, !=, <, >, in (a, b), contains or is missing, and join with and, or, not. Columns: "
)


class ScopeBar(QToolBar):
    open_asked = Signal()
    report_asked = Signal()

    def __init__(self, workspace: Workspace, theme: Theme, export_menu: QMenu, runs_menu: QMenu) -> None:
        super().__init__("Runs and filter")
        self._workspace, self._theme = workspace, theme
        self.setMovable(False)
        self.setIconSize(QSize(14, 14))
        self.toggleViewAction().setVisible(False)
        self.addWidget(tool_button("Open…", "Open predictions (Ctrl+O)", self.open_asked.emit, "raised"))
        self.addWidget(menu_button("Export", "Export a figure", export_menu, "raised"))
        self.addWidget(tool_button("Report…", "Write a report (Ctrl+P)", self.report_asked.emit, "raised"))
        self.run = menu_button("", "The run in view. Add, remove and mark runs here.", runs_menu, "raised")
        self.run.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.filter = QLineEdit(clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter")
        self.filter.setObjectName("filter")
        self.filter.setMaximumWidth(460)
        self.selection = tool_button("", "Clear the selection (Esc)", workspace.clear_selection, "chip")
        for part in (self.run, self.filter):
            self.addWidget(part)
        self._chip = self.addWidget(self.selection)
        self._where = ""
        self.filter.returnPressed.connect(self._apply)
        self.filter.textEdited.connect(self._apply_if_cleared)
        workspace.opened.connect(self._fill)
        theme.changed.connect(self._fill)
        workspace.changed.connect(self._follow)
        self._fill()

    def start_filter(self) -> None:
        self.filter.setFocus()
        self.filter.selectAll()

    def _fill(self) -> None:
        study = self._workspace.study
        self.setVisible(study is not None)
        if study:
            result = study.result
            self.run.setText(f"{menu_text(shortened(result.run.name))} ▾")
            self.run.setIcon(dot(self._theme.palette.ink(model_ink(study, result))))
            self.filter.setText(study.where)
            self.filter.setPlaceholderText(f"Filter, such as {example_filter(result)}")
            self.filter.setToolTip(tooltip(_FILTER_HELP + shortened(", ".join(filter(None, result.columns)), 400)))

    def _follow(self) -> None:
        if (study := self._workspace.study) is None:
            return
        if study.where != self._where:
            self._where = study.where
            self.filter.setText(study.where)
            self.filter.setProperty("applied", bool(study.where))
            self.filter.style().polish(self.filter)
        selection = self._workspace.view.selection
        self._chip.setVisible(selection is not None)
        if selection is not None:
            name, room = study.result.name_of(selection), max(self.width() - self.filter.x() - 330, 60)
            shown = self.fontMetrics().elidedText(" ".join(name.split()), Qt.TextElideMode.ElideMiddle, room)
            self.selection.setText(f"{menu_text(shown)}  ×")
            self.selection.setToolTip(tooltip(f"{name}\nClick, or press Esc, to clear the selection."))

    def _apply(self) -> None:
        self._workspace.set_filter(self.filter.text())

    def _apply_if_cleared(self, text: str) -> None:
        if self._where and not text:
            self._apply()
