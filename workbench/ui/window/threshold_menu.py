"""The menu of rules that choose the threshold, and of what else goes into the decision."""

from collections.abc import Callable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from workbench.evaluation.results.result import movable_threshold
from workbench.evaluation.threshold_edits import models_on_the_same_scale
from workbench.metrics.costs import Costs
from workbench.metrics.threshold_rules import ThresholdRule
from workbench.model.workspace import Workspace
from workbench.ui.dialogs.rule_dialog import RuleDialog

_RULES = {
    "f1": ("Best &F1", "f1"),
    "youden": ("Best recall + specificity (&Youden)", "youden"),
    "recall": ("Best precision at a &recall of at least…", "recall>=0.95"),
    "precision": ("Best recall at a &precision of at least…", "precision>=0.9"),
    "top": ("A &budget of alerts…", "top:100"),
    "cost": ("Lowest &cost…", "cost:fp=1,fn=1"),
    "several": ("&Several constraints…", "recall>=0.8 and top:500"),
}


def _kind_of(rule: ThresholdRule) -> str:
    kinds = list(filter(None, (rule.goal, *(each.kind for each in rule.constraints))))
    return kinds[0] if len(kinds) == 1 and kinds[0] in _RULES else "several"


class ThresholdMenu(QMenu):
    def __init__(self, workspace: Workspace, copy_decision: Callable[[], None], parent: QWidget) -> None:
        super().__init__("Optimi&ze the threshold", parent)
        self._workspace, self._window = workspace, parent
        self.rules = {kind: self.addAction(text) for kind, (text, _) in _RULES.items()}
        self._last = {kind: ThresholdRule.parse(rule) for kind, (_, rule) in _RULES.items()}
        self.addSeparator()
        self.per_class = self.addAction("For &each class")
        self.again = self.addAction("Optimize &again on the rows in view")
        self.share = self.addAction("&Give the other models this threshold")
        self.addSeparator()
        self.no_costs = self.addAction("Remove the costs")
        self.copy = self.addAction("Copy the &decision as JSON")
        self._copy_decision = copy_decision
        for action in (*self.rules.values(), self.per_class):
            action.setCheckable(True)
        self.triggered.connect(self._act)
        self.aboutToShow.connect(self._follow)
        workspace.settled.connect(self._follow)
        workspace.costs_requested.connect(self.rules["cost"].trigger)
        self._follow()

    def _follow(self) -> None:
        study = self._workspace.study
        self.setEnabled(movable_threshold(self._workspace.result) is not None)
        if study:
            for kind, action in self.rules.items():
                action.setChecked(study.origin.rule is not None and _kind_of(study.origin.rule) == kind)
            self.again.setEnabled(study.origin.is_kept)
            self.share.setVisible(bool(models_on_the_same_scale(study)))
            self.no_costs.setEnabled(study.costs is not None)
            self.rules["youden"].setVisible(
                bool(study.result.thresholding and study.result.thresholding.has_true_negatives)
            )
            self.per_class.setVisible(bool(study.result.thresholding and study.result.thresholding.can_differ_by_class))
            self.per_class.setChecked(bool(study.result.settings.class_thresholds))

    def _act(self, action: QAction) -> None:
        study = self._workspace.study
        if study is None or movable_threshold(study.result) is None:
            return
        result = study.result
        if action is self.no_costs:
            self._workspace.scoring.set_costs(None)
        elif action is self.share:
            self._workspace.scoring.share_threshold()
        elif action is self.copy:
            self._copy_decision()
        elif action in (self.per_class, self.again):
            self._choose(study.origin.rule or ThresholdRule("f1"))
        elif (kind := next(kind for kind, each in self.rules.items() if each is action)) in ("f1", "youden"):
            self._choose(self._last[kind])
        else:
            is_in_force = study.origin.rule and (
                _kind_of(study.origin.rule) == kind or (kind == "cost" and study.origin.rule.costs)
            )
            rule = study.origin.rule if study.origin.rule and is_in_force else self._last[kind]
            dialog = RuleDialog(result, rule, study.costs or Costs(), self._window)
            dialog.answered.connect(self._choose)
            dialog.costs_given.connect(self._workspace.scoring.set_costs)
            dialog.open()

    def _choose(self, rule: ThresholdRule) -> None:
        self._last[_kind_of(rule)] = rule
        self._workspace.scoring.choose(rule, per_class=self.per_class.isChecked())
        if rule.costs:
            self._workspace.panel_wanted.emit("cost")
