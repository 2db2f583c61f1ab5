"""The menu of open runs."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QMenu, QWidget

from workbench.evaluation.option_labels import as_labels
from workbench.evaluation.recalibrating import can_be_recalibrated
from workbench.evaluation.results.result import Result
from workbench.evaluation.statistics.comparison import cut_warning
from workbench.figures.builders.overlay import model_ink
from workbench.model.workspace import Workspace
from workbench.ui.dialogs.splits_dialog import SplitsDialog
from workbench.ui.widgets.basic import menu_text, tooltip
from workbench.ui.widgets.review_prompts import ask_to_rename
from workbench.ui.widgets.theme import Theme
from workbench.utils.text import shortened

# These say only how a file was understood.
_HARMLESS_NOTES = (
    "title-skipped",
    "rows-empty",
    "header-repeated",
    "total-skipped",
    "one-hot",
    "scores-are-logits",
    "boxes-out-of-frame",
)


def dot(colour: str) -> QIcon:
    picture = QPixmap(48, 48)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawEllipse(10, 10, 28, 28)
    return QIcon(picture)


def run_warnings(result: Result) -> list[str]:
    """Returns what was said of the run's files that may make its numbers mislead."""
    notes = [note.worded(as_labels) for note in result.input_notes if note.code not in _HARMLESS_NOTES]
    return [*notes, *filter(None, [cut_warning(result)])]


def _with_remarks(text: str, *remarks: str) -> str:
    """They follow no tab, since the menu bar of macOS drops what does."""
    return "  ·  ".join(filter(None, (text, *remarks)))


class RunsMenu(QMenu):
    def __init__(
        self,
        workspace: Workspace,
        theme: Theme,
        add: Callable[[], None],
        add_folder: Callable[[], None],
        parent: QWidget,
    ) -> None:
        super().__init__("&Runs", parent)
        self._workspace, self._theme, self._window = workspace, theme, parent
        self.runs: list[QAction] = []
        self.setToolTipsVisible(True)
        self._end_of_runs = self.addSeparator()
        adding = self.addAction("&Add runs…")
        adding.setShortcut("Ctrl+Shift+A")
        adding.triggered.connect(add)
        self.addAction("Add a &folder of predictions…").triggered.connect(add_folder)
        self.marking = self.addAction("&Models and splits…")
        self.recalibrate = self.addAction("Re&calibrate on validation")
        self.recalibrate.setCheckable(True)
        self.rename = self.addAction("Re&name this model…")
        self.remove = self.addAction("Re&move this run")
        self.triggered.connect(self._act)
        self.aboutToShow.connect(self._fill)
        workspace.opened.connect(self._fill)
        self._fill()

    def _fill(self) -> None:
        for action in self.runs:
            self.removeAction(action)
            action.deleteLater()
        self.runs, study = [], self._workspace.study
        self.setEnabled(study is not None)
        if study is None:
            return
        marks = dict(study.settings.marks)
        for place, whole in enumerate(study.unfiltered):
            name, colour = whole.run.name, self._theme.palette.ink(model_ink(study, whole))
            mark = f" ({shortened(whole.run.model)}, {whole.run.split or 'no split'})" if name in marks else ""
            text = menu_text(shortened(name, 60) + mark)
            warnings = run_warnings(whole)
            remarks = ["in view" if name == study.result.run.name else "", f"⚠ {len(warnings)}" if warnings else ""]
            action = QAction(dot(colour), _with_remarks(text, *remarks), self)
            action.setMenuRole(QAction.MenuRole.NoRole)  # or macOS would take a run called "config" for Preferences
            action.setToolTip(tooltip("\n\n".join(warnings or [name])))
            action.setEnabled(study.filtered[place] is not None)
            self.runs.append(action)
        self.insertActions(self._end_of_runs, self.runs)
        self.recalibrate.setVisible(any(map(can_be_recalibrated, study.unfiltered)))
        self.recalibrate.setChecked(study.settings.recalibrate)
        self.remove.setText("Re&move the recalibrated runs" if study.result.run.recalibration else "Re&move this run")
        self.marking.setEnabled(len(study.unfiltered) > 1)
        self.remove.setEnabled(len(study.unfiltered) > 1)

    def _act(self, action: QAction) -> None:
        runs, study = self._workspace.runs, self._workspace.study
        if study is None:
            return
        if action in self.runs:
            runs.show(study.unfiltered[self.runs.index(action)].run.name)
        elif action is self.remove:
            runs.remove(study.result.run.name)
        elif action is self.recalibrate:
            runs.recalibrate(not study.settings.recalibrate)
        elif action is self.rename:
            ask_to_rename(self._workspace, study.result.run.model, self._window)
        elif action is self.marking:
            dialog = SplitsDialog(
                [whole.run for whole in study.unfiltered if not whole.run.recalibration], self._window
            )
            dialog.answered.connect(runs.mark)
            dialog.open()


class BaselineMenu(QMenu):
    """The models that the run in view can be compared with."""

    def __init__(self, workspace: Workspace, theme: Theme, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace, self._theme = workspace, theme
        self.triggered.connect(self._choose)
        self.aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        self.clear()
        if (study := self._workspace.study) is None:
            return
        for other in study.others:
            is_chosen = study.result.baseline is not None and other.run is study.result.baseline.run
            icon = dot(self._theme.palette.ink(model_ink(study, other)))
            text = menu_text(shortened(other.run.model, 60))
            self.addAction(icon, _with_remarks(text, "baseline" if is_chosen else "")).setData(other.run.model)

    def _choose(self, action: QAction) -> None:
        self._workspace.runs.compare_with(action.data())
