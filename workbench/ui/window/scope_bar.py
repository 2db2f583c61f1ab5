"""The upper toolbar: the named views, the run and the class in view, and the filter."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QComboBox, QMenu, QToolBar, QToolButton, QWidget

from workbench.evaluation.results.result import Result, focus_choices, positive_choices
from workbench.evaluation.slicing.slices import example_filter, filter_words
from workbench.evaluation.study import Study
from workbench.figures.builders.overlay import model_ink
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import menu_button, menu_text, plain_label, row, tool_button, tooltip
from workbench.ui.widgets.filter_field import FilterField
from workbench.ui.widgets.icons import IconButton
from workbench.ui.widgets.theme import Theme
from workbench.ui.window.runs_menu import BaselineMenu, dot, run_warnings
from workbench.ui.window.view_bar import ViewBar
from workbench.utils.text import shortened

_FILTER_HELP = (
    "Narrows every panel and every export. Press Enter to apply it.\n"
    "Compare with =, !=, <, >, in (a, b), contains or is missing, and join with and, or, not. Columns: "
)


_BASELINE_HELP = "The baseline. Every change is the run in view less this model."
_LONGEST_NAME = 16


class ScopeBar(QToolBar):
    open_asked = Signal()
    save_asked = Signal()
    search_asked = Signal()
    pins_asked = Signal()

    def __init__(self, workspace: Workspace, theme: Theme, export_menu: QMenu, runs_menu: QMenu) -> None:
        super().__init__("Runs and filter")
        self._workspace, self._theme = workspace, theme
        self.setMovable(False)
        self.setIconSize(QSize(14, 14))
        self.toggleViewAction().setVisible(False)
        self.back = IconButton("arrow-left", "Back to the last view (Backspace)", workspace.go_back, 18)
        self.views = ViewBar(workspace)
        self.badge = tool_button("", "The warnings on this run", self._show_warnings, "badge")
        self.classes, self._class_label, chooser = QComboBox(), plain_label(style="muted"), QWidget()
        self.classes.setAccessibleName("Class")
        self.classes.setMaxVisibleItems(24)
        self.classes.setMinimumContentsLength(10)
        self.classes.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        chooser.setLayout(row(self._class_label, self.classes, margins=(4, 0, 0, 0), spacing=6))
        self.run = menu_button("", "The run in view. Add, remove and mark runs here.", runs_menu, "raised")
        self.run.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.baseline = menu_button("", _BASELINE_HELP, BaselineMenu(workspace, theme, self), "raised")
        self.baseline.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        against = QWidget()
        against.setLayout(row(plain_label("against", "muted"), self.baseline, margins=(2, 0, 0, 0), spacing=5))
        self._named: object = None
        self.filter = FilterField()
        self.filter.setAccessibleName("Filter")
        self.filter.setObjectName("filter")
        self.filter.setMinimumWidth(130)
        for part in (
            IconButton("folder-open-outline", "Open predictions (Ctrl+O)", self.open_asked.emit, 18),
            IconButton("content-save-outline", "Save the workspace (Ctrl+S)", self.save_asked.emit, 18),
            IconButton("export-variant", "Export figures or a report", export_menu, 18),
            self.back,
            self.views,
            self.run,
        ):
            self.addWidget(part)
        self._badge_slot, self._baseline_slot = self.addWidget(self.badge), self.addWidget(against)
        self._chooser_slot = self.addWidget(chooser)
        self.addWidget(self.filter)
        self.addWidget(IconButton("pin-outline", "Show or hide the pins (Ctrl+Shift+D)", self.pins_asked.emit, 18))
        self.addWidget(IconButton("magnify", "Search the commands (Ctrl+K)", self.search_asked.emit, 18))
        self.classes.activated.connect(self._choose_class)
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
            self._named = None
            warnings = run_warnings(result)
            self._badge_slot.setVisible(bool(warnings))
            self.badge.setText(f"⚠ {len(warnings)}")
            self.badge.setToolTip(tooltip("\n\n".join(warnings)))
            self._offer_classes(result)
            self.filter.words = filter_words(result)
            self.filter.setText(study.where)
            self.filter.setPlaceholderText(f"Filter, such as {example_filter(result)}")
            self.filter.setToolTip(
                tooltip(_FILTER_HELP + shortened(", ".join(filter(None, result.columns.names)), 400))
            )
        self._follow()

    def _follow(self) -> None:
        if (study := self._workspace.study) is None:
            return
        self._name_the_runs(study)
        if study.where != self._where:
            self._where = study.where
            self.filter.setText(study.where)
            self.filter.setProperty("applied", bool(study.where))
            self.filter.style().polish(self.filter)
        focus = study.result.classes.focus if study.result.classes else None
        self.classes.setCurrentIndex(0 if focus is None else focus + 1)
        self.back.setEnabled(self._workspace.can_go_back)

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

    def _offer_classes(self, result: Result) -> None:
        choices = positive_choices(result) or (["All classes", *focus_choices(result)] if focus_choices(result) else [])
        self.classes.clear()
        self.classes.addItems([shortened(name, 60) for name in choices])
        self.classes.view().setMinimumWidth(self.classes.view().sizeHintForColumn(0) + 24)
        self._class_label.setText("Positive" if positive_choices(result) else "Class")
        self._chooser_slot.setVisible(bool(choices))

    def _choose_class(self, index: int) -> None:
        result = self._workspace.result
        if not positive_choices(result):
            self._workspace.set_focus(focus_choices(result)[index - 1] if index else None)
        elif index:
            self._workspace.set_positive(positive_choices(result)[index])

    def _show_warnings(self) -> None:
        self._workspace.panel_wanted.emit("summary")

    def _apply(self) -> None:
        self.filter.setModified(False)
        self._workspace.scoring.set_filter(self.filter.text())

    def _apply_if_cleared(self, text: str) -> None:
        if self._where and not text:
            self._apply()
