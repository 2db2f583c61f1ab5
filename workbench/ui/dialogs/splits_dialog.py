"""The dialog in which the user says which model and split each run is."""

from collections import Counter
from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QDialog, QGridLayout, QScrollArea, QWidget

from workbench.core.options import Split
from workbench.core.runs import Run
from workbench.ui.widgets.basic import column, dialog_buttons, plain_label
from workbench.utils.text import quoted, shortened

_HELP = (
    "Give the runs of one model the same model name. Each model's threshold is chosen on its validation split, "
    "and models are compared on the same split."
)


class SplitsDialog(QDialog):
    answered = Signal(object)  # each run's model and split, by the run's name

    def __init__(self, runs: Sequence[Run], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Models and splits")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.models = {run.name: _model_box(run, runs) for run in runs}
        self.splits = {run.name: _split_box(run) for run in runs}
        self.problem = plain_label(wraps=True)
        self.apply, buttons = dialog_buttons(self, "Apply")

        table = QWidget()
        grid = QGridLayout(table)
        for place, title in enumerate(("Run", "Model", "Split")):
            grid.addWidget(plain_label(title, "muted"), 0, place)
        for row, run in enumerate(runs, 1):
            grid.addWidget(plain_label(shortened(run.name, 40)), row, 0)
            grid.addWidget(self.models[run.name], row, 1)
            grid.addWidget(self.splits[run.name], row, 2)
            self.models[run.name].currentTextChanged.connect(self._check)
            self.splits[run.name].currentTextChanged.connect(self._check)
        grid.setColumnStretch(1, 1)
        grid.setRowStretch(len(runs) + 1, 1)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setWidget(table)
        parts = (plain_label(_HELP, wraps=True), (scroller, 1), self.problem, buttons)
        self.setLayout(column(*parts, margins=(16, 14, 16, 12), spacing=10))
        self.resize(560, 360)
        self._check()

    def accept(self) -> None:
        self.answered.emit(self._marks)
        super().accept()

    @property
    def _marks(self) -> dict[str, tuple[str, str | None]]:
        return {name: (box.currentText().strip(), self.splits[name].currentData()) for name, box in self.models.items()}

    def _check(self) -> None:
        (model, split), count = Counter(self._marks.values()).most_common(1)[0]
        problem = ""
        if not all(model for model, _ in self._marks.values()):
            problem = "Each run needs the name of its model."
        elif count > 1:
            kind = f"the {split} split of" if split else "without a split in"
            problem = f"{count} runs are {kind} {quoted(model)}. Give each another model or split."
        self.problem.setText(problem)
        self.apply.setEnabled(not problem)


def _model_box(run: Run, runs: Sequence[Run]) -> QComboBox:
    box = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
    box.setAccessibleName(f"The model of {run.name}")
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.addItems(list(dict.fromkeys(each.model for each in runs)))
    # Otherwise typing "old" would be completed to "old_valid".
    box.setCompleter(None)  # type: ignore[arg-type]
    box.setCurrentText(run.model)
    return box


def _split_box(run: Run) -> QComboBox:
    box = QComboBox()
    box.setAccessibleName(f"The split of {run.name}")
    for split in dict.fromkeys((None, *map(str, Split), run.split)):
        box.addItem(split or "no split", split)
    box.setCurrentIndex(box.findText(run.split or "no split"))
    return box
