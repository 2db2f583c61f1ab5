"""Changing how the runs are scored: the threshold, its rule, the filter and the other options."""

import math
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from workbench.core.option_fields import check_options
from workbench.evaluation import edits
from workbench.evaluation.filtering.syntax import And, parse_filter
from workbench.evaluation.results.result import slider_scores
from workbench.evaluation.settings import LARGEST_CUT_OFF, StudySettings
from workbench.evaluation.study import Study
from workbench.evaluation.threshold_edits import set_costs, set_rule, set_threshold, share_threshold
from workbench.figures.builders.like_for_like import matched_in_view
from workbench.metrics.costs import Costs
from workbench.metrics.threshold_rules import ThresholdRule
from workbench.model.steps import Step
from workbench.model.store import Edit, StateStore
from workbench.tasks.registry import task_of

NUDGES_ACROSS = 100


class Scoring(QObject):
    unlocking_needed = Signal(object)  # the edit that would tune on test a threshold that was chosen on validation

    def __init__(self, store: StateStore) -> None:
        super().__init__(store)
        self._store = store

    def set_threshold(self, threshold: float | None) -> None:
        """None returns to the run's default."""
        if slider_scores(self._store.result) and (threshold is None or math.isfinite(threshold)):
            self._move_thresholds(partial(set_threshold, threshold=threshold))

    def share_threshold(self) -> None:
        """Gives the other models the threshold in view."""
        self._move_thresholds(share_threshold)

    def match_baseline(self) -> None:
        """Gives the model in view the threshold at which it makes as many alerts as its baseline, or finds as much."""
        study = self._store.study
        if study and (matched := matched_in_view(study, self._store.view.comparison.equal)):
            self.set_threshold(matched.threshold)

    def _move_thresholds(self, edit: Edit) -> None:
        study = self._store.study
        if study and study.is_threshold_locked and edit(study) != study.settings:
            self.unlocking_needed.emit(edit)
            self._store.changed.emit()  # which puts the slider back
        else:
            self._store.edit(edit)

    def nudge_threshold(self, steps: float) -> None:
        result = self._store.result
        if result is not None and result.thresholding is not None and result.thresholding.slider_scores:
            scale = result.thresholding.slider_scores.scale
            self.set_threshold(scale.score_at(scale.position_of(result.thresholding.threshold) + steps / NUDGES_ACROSS))

    def set_costs(self, costs: Costs | None) -> None:
        self._store.edit_in_background(Step.COSTING, partial(set_costs, costs=costs))

    def set_prevalence(self, prevalence: float | None) -> None:
        """None returns to the files' own. A rule chooses its threshold again."""
        self._store.edit_in_background(Step.REWEIGHTING, partial(edits.set_prevalence, prevalence=prevalence))

    def set_tolerance(self, tolerance: str) -> None:
        self._set_checked(Step.SCORING, tolerance=tolerance)

    def set_target_accuracy(self, share: float | None) -> None:
        self._set_checked(Step.CHOOSING_CONFIDENCE, target_accuracy=share)

    def _set_checked(self, step: Step, **values: Any) -> None:
        def edit(study: Study) -> StudySettings:
            check_options(settings := edits.set_options(study, **values))
            return settings

        self._store.edit_in_background(step, edit)

    def set_iou(self, iou: float) -> None:
        if self.uses("iou") and 0 < iou <= 1:
            self._store.edit(partial(edits.set_options, iou=iou))

    def nudge_iou(self, steps: float) -> None:
        self.set_iou(min(max(round(self._store.state.settings.iou + steps / NUDGES_ACROSS, 3), 0.01), 1))

    def set_cut_off(self, k: float) -> None:
        if self.uses("k") and 1 <= k <= LARGEST_CUT_OFF:
            self._store.edit(partial(edits.set_options, k=round(k)))

    def nudge_cut_off(self, steps: float) -> None:
        self.set_cut_off(max(self._store.state.settings.k + math.copysign(math.ceil(abs(steps)), steps), 1))

    def set_bins(self, bins: int) -> None:
        self._store.edit(partial(edits.set_options, bins=bins))

    def set_protocol(self, protocol: str, max_detections: int | None = None) -> None:
        """Without `max_detections`, the protocol's own limit holds."""
        if self.uses("protocol"):
            edit = partial(edits.set_options, protocol=protocol, max_detections=max_detections)
            self._store.edit_in_background(Step.MATCHING, edit)

    def set_filter(self, where: str) -> None:
        self._store.edit_in_background(Step.FILTERING, partial(edits.set_filter, where=where))

    def narrow_filter(self, condition: str) -> None:
        """Adds a condition to the filter in force."""
        where = self._store.state.settings.where
        self.set_filter(And((parse_filter(where), parse_filter(condition))).text if where else condition)

    def choose(self, rule: ThresholdRule, *, per_class: bool) -> None:
        self._store.edit_in_background(Step.CHOOSING, partial(set_rule, rule=rule, per_class=per_class))

    def uses(self, option_name: str) -> bool:
        """Returns whether the open task has that scoring option."""
        return self._store.study is not None and option_name in task_of(self._store.study).options
