"""The switch between the original and the corrected truth, with the first headline metric of each."""

from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from workbench.evaluation.results.result import Result
from workbench.metrics.registry import METRICS
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import row, tool_button, tooltip
from workbench.ui.widgets.icons import IconButton


class TruthSwitch(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.original = tool_button("", "Score against the truth as the files have it", self._switch, "view")
        self.corrected = tool_button("", "Score against the truth with the corrections", self._switch, "view")
        self._frame = QFrame()
        self._frame.setObjectName("views")
        self._frame.setLayout(row(self.original, self.corrected, margins=(1, 1, 1, 1), spacing=0))
        self.table = IconButton("table", "All the metrics, original and corrected", self._show_table)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setLayout(row(self._frame, self.table))
        for button in (self.original, self.corrected):
            button.setCheckable(True)
        workspace.settled.connect(self._follow)

    def _follow(self) -> None:
        study = self._workspace.study
        if study is None or not study.corrections:
            return
        for button, name, own in (
            (self.original, "Original", study.original),
            (self.corrected, "Corrected", study.corrected),
        ):
            key, value = _first_metric(own.result)
            metric = f" {METRICS[key].short_name}" if button is self.original else ""
            button.setText(f"{name}{metric} {METRICS[key].format(value)}")
            words = f"{METRICS[key].name} against the {name.lower()} truth. Click to show that truth."
            button.setToolTip(tooltip(words))
            button.setChecked(own is study)

    def _show_table(self) -> None:
        self._workspace.panel_wanted.emit("corrected-metrics")

    def _switch(self) -> None:
        self._workspace.review.show_original(self.sender() is self.original)
        self._follow()


def _first_metric(result: Result) -> tuple[str, float | None]:
    """Returns its key and its value, as the Summary's first tile has them: for the class in view, if there is one."""
    classes = result.classes
    if classes is None or classes.focus is None:
        return result.headline[0], result.metrics[result.headline[0]]
    return classes.key, classes.table.value(classes.focus, classes.key)
