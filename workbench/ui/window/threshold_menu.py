"""The menu of rules that choose the threshold."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialog, QFormLayout, QMenu, QWidget

from workbench.evaluation.capabilities import HasClassThresholds, Thresholded, movable_threshold
from workbench.metrics.threshold_rules import Costs, ThresholdRule
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import amount_box, column, dialog_buttons

_RULES = {
    "Best &F1": ThresholdRule("f1"),
    "Best recall + specificity (&Youden)": ThresholdRule("youden"),
    "Best precision at a &recall of at least…": ThresholdRule("recall", 0.95),
    "Best recall at a &precision of at least…": ThresholdRule("precision", 0.9),
    "A &budget of alerts…": ThresholdRule("top", 100),
    "Lowest &cost…": ThresholdRule("cost"),
}


class AmountsDialog(QDialog):
    answered = Signal(object)  # the Rule, with its amounts

    def __init__(self, rule: ThresholdRule, parent: QWidget) -> None:
        super().__init__(parent)
        self._rule = rule
        self.setWindowTitle("Optimize the threshold")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if rule.kind == "cost":
            costs = {"A false positive costs": rule.costs.fp, "A false negative costs": rule.costs.fn}
            self.boxes = [amount_box(name, cost, 0, 1e9) for name, cost in costs.items()]
        elif rule.kind == "top":
            self.boxes = [amount_box("The most alerts", rule.amount, 1, 1e9, decimals=0)]
        else:
            self.boxes = [amount_box(f"The least {rule.kind}, from 0 to 1", rule.amount, 0, 1)]
            self.boxes[0].setSingleStep(0.01)
        form = QFormLayout()
        for box in self.boxes:
            form.addRow(box.accessibleName(), box)
        _, buttons = dialog_buttons(self, "Optimize")
        self.setLayout(column(form, buttons, margins=(16, 14, 16, 12), spacing=12))
        self.boxes[0].selectAll()

    def accept(self) -> None:
        for box in self.boxes:
            box.interpretText()
        values = [box.value() for box in self.boxes]
        if len(values) == 1:
            self.answered.emit(replace(self._rule, amount=values[0]))
        elif any(values):
            self.answered.emit(replace(self._rule, costs=Costs(*values)))
        super().accept()


class ThresholdMenu(QMenu):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__("Optimi&ze the threshold", parent)
        self._workspace, self._window = workspace, parent
        self.rules = {rule.kind: self.addAction(text) for text, rule in _RULES.items()}
        self._last = {rule.kind: rule for rule in _RULES.values()}
        self.addSeparator()
        self.per_class = self.addAction("For &each class")
        self.again = self.addAction("Optimize &again on the rows in view")
        for action in (*self.rules.values(), self.per_class):
            action.setCheckable(True)
        self.triggered.connect(self._act)
        self.aboutToShow.connect(self._follow)
        workspace.settled.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        study = self._workspace.study
        self.setEnabled(movable_threshold(self._workspace.result) is not None)
        if study:
            for kind, action in self.rules.items():
                action.setChecked(study.rule is not None and study.rule.kind == kind)
            self.again.setEnabled(study.is_chosen_elsewhere)
            self.rules["youden"].setVisible(isinstance(study.result, Thresholded) and study.result.has_true_negatives)
            self.per_class.setVisible(isinstance(study.result, HasClassThresholds))
            self.per_class.setChecked(bool(study.result.settings.class_thresholds))

    def _act(self, action: QAction) -> None:
        study = self._workspace.study
        assert study is not None
        if action in (self.per_class, self.again):
            self._choose(study.rule or ThresholdRule("f1"))
            return
        rule = next(self._last[kind] for kind, each in self.rules.items() if each is action)
        if rule.kind in ("f1", "youden"):
            self._choose(rule)
            return
        dialog = AmountsDialog(replace(rule, costs=self._workspace.view.costs), self._window)
        dialog.answered.connect(self._choose)
        dialog.open()

    def _choose(self, rule: ThresholdRule) -> None:
        self._last[rule.kind] = rule
        self._workspace.choose(rule, per_class=self.per_class.isChecked())
        if rule.kind == "cost":
            self._workspace.panel_wanted.emit("cost")
