"""The dialog that puts a threshold rule together from a goal, constraints and costs."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QFormLayout, QWidget

from workbench.evaluation.results.result import Result
from workbench.metrics.costs import Costs, cost_text, read_cost
from workbench.metrics.threshold_rules import Constraint, Limited, ThresholdRule
from workbench.ui.widgets.basic import amount_box, column, dialog_buttons, plain_label, row, tooltip

_GOALS = (
    ("The best precision, or recall", ""),
    ("The best F1", "f1"),
    ("The best recall + specificity (Youden)", "youden"),
    ("The lowest cost", "cost"),
)
_CONSTRAINTS: dict[Limited, tuple[str, float]] = {
    "recall": ("Recall at least", 0.95),
    "precision": ("Precision at least", 0.9),
    "fpr": ("False-positive rate at most", 0.01),
    "top": ("Alerts at most", 100),
}
_OUTCOMES = {"fp": "A false positive", "fn": "A false negative", "tp": "A true positive", "tn": "A true negative"}
_COLUMNS_OFFERED = 100


class RuleDialog(QDialog):
    answered = Signal(object)  # the ThresholdRule
    costs_given = Signal(object)  # the Costs, for a threshold that stays where it is

    def __init__(self, result: Result, rule: ThresholdRule, costs: Costs, parent: QWidget) -> None:
        assert result.thresholding
        super().__init__(parent)
        self.setWindowTitle("Optimize the threshold")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.goal = QComboBox()
        self.goal.setAccessibleName("The goal")
        for text, goal in _GOALS:
            if goal != "youden" or result.thresholding.has_true_negatives:
                self.goal.addItem(text, goal)
        self.goal.setCurrentIndex(max(self.goal.findData(rule.goal or ""), 0))
        form = QFormLayout()
        form.addRow("Goal", self.goal)
        self._add_constraints(form, result, rule)
        self._add_costs(form, result, costs)
        self.problem = plain_label(style="muted", wraps=True)
        self.apply, buttons = dialog_buttons(self, "Optimize")
        self.only_costs = buttons.addButton("Set only the costs", buttons.ButtonRole.ActionRole)
        self.only_costs.clicked.connect(self._give_costs)
        self.setLayout(column(form, self.problem, buttons, margins=(16, 14, 16, 12), spacing=12))
        self.goal.currentIndexChanged.connect(self._follow)
        self._follow()
        first = (
            self.amounts[rule.constraints[0].kind]
            if rule.constraints and not rule.costs
            else self.costs["fp"].lineEdit()
        )
        if first and first.isEnabled():
            first.setFocus()
            first.selectAll()

    def _add_constraints(self, form: QFormLayout, result: Result, rule: ThresholdRule) -> None:
        assert result.thresholding
        given = {each.kind: each.amount for each in rule.constraints}
        self.checks, self.amounts = {}, {}
        self.per_day = QCheckBox("a day")
        self.per_day.setAccessibleName("The budget is for each day")
        self.per_day.setChecked(rule.is_daily and result.columns.days > 0)
        if not result.columns.days:
            self.per_day.hide()
        for kind, (text, usual) in _CONSTRAINTS.items():
            if kind == "fpr" and not result.thresholding.has_true_negatives:
                continue
            limits = (1, 1e14, 0) if kind == "top" else (0, 1, 9)
            self.checks[kind], self.amounts[kind] = QCheckBox(text), amount_box(text, given.get(kind, usual), *limits)
            self.amounts[kind].setSingleStep(1 if kind == "top" else 0.01)
            self.checks[kind].setAccessibleName(text)
            self.checks[kind].setChecked(kind in given)
            self.checks[kind].toggled.connect(self._follow)
            form.addRow(
                self.checks[kind], row((self.amounts[kind], 1), self.per_day) if kind == "top" else self.amounts[kind]
            )

    def _add_costs(self, form: QFormLayout, result: Result, costs: Costs) -> None:
        assert result.thresholding
        columns: Sequence[str] = (
            result.columns.inputs[:_COLUMNS_OFFERED]
            if result.thresholding and result.thresholding.takes_cost_columns
            else ()
        )
        self.costs = {}
        for outcome, text in _OUTCOMES.items():
            if outcome == "tn" and not result.thresholding.has_true_negatives:
                continue
            self.costs[outcome] = box = QComboBox(editable=True)
            box.setAccessibleName(f"{text} costs")
            box.setToolTip(tooltip("An amount, or the column that has one for each row" if columns else "An amount"))
            box.addItems(columns)
            box.setMinimumContentsLength(16)
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setEditText(cost_text(getattr(costs, outcome)))
            box.editTextChanged.connect(self._follow)
            form.addRow(f"{text} costs", box)

    def _read_costs(self) -> Costs:
        costs = Costs(**{outcome: read_cost(box.currentText().strip() or "0") for outcome, box in self.costs.items()})
        if costs.problem:
            raise ValueError(costs.problem)
        return costs

    def _read_rule(self) -> ThresholdRule:
        goal = self.goal.currentData() or None
        constraints = tuple(
            Constraint(kind, self.amounts[kind].value(), days=int(kind == "top" and self.per_day.isChecked()))
            for kind, check in self.checks.items()
            if check.isChecked()
        )
        if not goal and not constraints:
            raise ValueError("choose a goal, or tick a constraint")
        return ThresholdRule(goal, constraints, self._read_costs() if goal == "cost" else None)

    def _follow(self) -> None:
        for kind, check in self.checks.items():
            self.amounts[kind].setEnabled(check.isChecked())
        self.per_day.setEnabled(self.checks["top"].isChecked())
        for part in (*self.costs.values(), self.only_costs):
            part.setEnabled(self.goal.currentData() == "cost")
        try:
            self._read_rule()
        except ValueError as error:
            self.problem.setText(f"{str(error)[0].upper()}{str(error)[1:]}.")
            self.only_costs.setEnabled(False)
        else:
            self.problem.setText("")
        self.apply.setEnabled(not self.problem.text())

    def _give_costs(self) -> None:
        self.costs_given.emit(self._read_costs())
        super().accept()

    def accept(self) -> None:
        if self.apply.isEnabled():
            for box in self.amounts.values():
                box.interpretText()
            self.answered.emit(self._read_rule())
            super().accept()
