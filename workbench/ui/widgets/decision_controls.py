"""The title-bar controls for costs, matched thresholds, the tolerance, a target, and log or percentage axes."""

from typing import Literal

from workbench.core.errors import InputError
from workbench.evaluation.results.result import movable_threshold
from workbench.evaluation.settings import read_share
from workbench.evaluation.study import Study
from workbench.figures.choices import ResidualUnit, Scale
from workbench.figures.descriptions.chart import Chart
from workbench.figures.spec import Description
from workbench.figures.view import View
from workbench.metrics.costs import Costs
from workbench.metrics.threshold_rules import ThresholdRule
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import plain_label, row, toggle_button, tool_button, tooltip
from workbench.ui.widgets.value_field import ValueField
from workbench.ui.widgets.view_control import ViewControl
from workbench.utils.numbers import format_percent
from workbench.utils.text import quoted


class CostButtons(ViewControl):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.costs = tool_button("Costs…", "Say what each outcome costs", workspace.costs_requested.emit, "toggle")
        self.lowest = tool_button("Optimize", "Move the threshold to the lowest cost", self._choose, "toggle")
        self.setLayout(row(self.costs, self.lowest, spacing=3))

    def follow(self, study: Study, view: View) -> None:
        self.setVisible(movable_threshold(study.result) is not None)

    def _choose(self) -> None:
        if study := self._workspace.study:
            rule = ThresholdRule("cost", costs=study.costs or Costs())
            self._workspace.scoring.choose(rule, per_class=bool(study.result.settings.class_thresholds))


class MatchButton(ViewControl):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.button = tool_button(
            "Apply", "Give the run in view this threshold", workspace.scoring.match_baseline, "toggle"
        )
        self.setLayout(row(self.button))

    def follow(self, study: Study, view: View) -> None:
        """It depends only on whether there is a figure."""

    def follow_figure(self, description: Description | None) -> None:
        self.setEnabled(description is not None)


class ToleranceField(ViewControl):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.field = workspace, ValueField()
        self.field.setObjectName("search")
        self.field.setAccessibleName("Tolerance")
        self.field.setToolTip(tooltip("The tolerance: an error that is good enough, such as 10% or 500"))
        self.field.setFixedWidth(self.fontMetrics().horizontalAdvance("00000") + 14)
        self.field.editingFinished.connect(self._enter)
        self.setLayout(row(plain_label("±", "muted"), self.field, spacing=2))

    def follow(self, study: Study, view: View) -> None:
        if not self.field.isModified():
            self.field.setText(study.settings.tolerance)

    def _enter(self) -> None:
        if self.field.isModified():
            typed = self.field.text().strip()
            self.field.setText(self._workspace.state.settings.tolerance)
            self._workspace.scoring.set_tolerance(typed)


class TargetField(ViewControl):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.field = workspace, ValueField()
        self.field.setObjectName("search")
        self.field.setAccessibleName("Target accuracy")
        self.field.setToolTip(tooltip("How often its answers must be right, such as 95%. Clear it to move the line."))
        self.field.setFixedWidth(self.fontMetrics().horizontalAdvance("99.99%") + 14)
        self.field.editingFinished.connect(self._enter)
        self.setLayout(row(plain_label("Target accuracy", "muted"), self.field, spacing=5))

    def follow(self, study: Study, view: View) -> None:
        if not self.field.isModified():
            target = study.settings.target_accuracy
            self.field.setText("" if target is None else format_percent(target))

    def _enter(self) -> None:
        if not self.field.isModified():
            return
        typed = self.field.text().strip()
        self.field.setModified(False)
        if self._workspace.study:
            self.follow(self._workspace.study, self._workspace.view)
        try:
            share = read_share(typed) if typed else None
        except ValueError:
            self._workspace.failed.emit(InputError(f"{quoted(typed)} is no accuracy, such as 95% or 0.95."), None)
        else:
            # No accuracy is above 1, so 95 can only be a percentage.
            self._workspace.scoring.set_target_accuracy(share / 100 if share and 1 < share <= 100 else share)


class AxisToggle(ViewControl):
    """It shows what the chart has, since the view may leave the choice to the data."""

    def __init__(self, workspace: Workspace, field: Literal["scale", "residuals"]) -> None:
        super().__init__()
        self._workspace, self._is_scale = workspace, field == "scale"
        text, hint = (
            ("Log", "Use log axes") if self._is_scale else ("%", "Show residuals as a share of the actual value")
        )
        self.button = toggle_button(text, hint, self._flip)
        self.setLayout(row(self.button))

    def follow(self, study: Study, view: View) -> None:
        """It depends only on the figure."""

    def follow_figure(self, description: Description | None) -> None:
        axes = (description.x, description.y) if isinstance(description, Chart) else ()
        self.button.setChecked(any(axis.is_log if self._is_scale else axis.quantity == "residual %" for axis in axes))
        self.setVisible(isinstance(description, Chart) and (description.can_be_log or not self._is_scale))

    def _flip(self) -> None:
        is_on = self.button.isChecked()
        if self._is_scale:
            self._workspace.adjust(scale=Scale.LOG if is_on else Scale.LINEAR)
        else:
            self._workspace.adjust(residuals=ResidualUnit.PERCENT if is_on else ResidualUnit.ABSOLUTE)
