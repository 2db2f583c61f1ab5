"""The changes that a user makes to thresholds. Only a model whose threshold the user moves gets another."""

from collections.abc import Container, Iterable
from dataclasses import replace

from workbench.core.options import Split
from workbench.evaluation.results.result import Result, focus_choices, movable_threshold
from workbench.evaluation.settings import ClassThresholds, RunThresholds, StudySettings
from workbench.evaluation.study import Study, split_of
from workbench.metrics.costs import Costs
from workbench.metrics.threshold_rules import ThresholdRule


def set_threshold(study: Study, threshold: float | None) -> StudySettings:
    """Returns the settings with that threshold for the model in view, on all its splits. None is the default.

    Where each class has its own threshold, only that of the class in view moves.
    """
    now, focus = study.result.settings, study.settings.focus
    by_class: ClassThresholds = ()
    if now.class_thresholds and threshold is not None and focus is not None and focus in focus_choices(study.result):
        by_class = tuple((dict(now.class_thresholds) | {focus: threshold}).items())
        threshold = now.threshold
    if (threshold, by_class) == (now.threshold, now.class_thresholds):
        return study.settings
    moved = RunThresholds("") if threshold is None else _by_hand(study, threshold, by_class)
    return _given_to(study, [study.result.run.model], moved)


def share_threshold(study: Study) -> StudySettings:
    """Returns the settings in which every model on the same scale has the threshold in view."""
    result = study.result
    if result.thresholding is None:
        return study.settings
    moved = _by_hand(study, result.thresholding.shared_threshold, result.settings.class_thresholds)
    return _given_to(study, models_on_the_same_scale(study), moved)


def models_on_the_same_scale(study: Study) -> list[str]:
    """Returns the other models for which the threshold in view would mean the same."""
    others = (result for result in study.unfiltered if result.run.model != study.result.run.model)
    return list(dict.fromkeys(other.run.model for other in others if give_probabilities(study.result, other)))


def give_probabilities(*results: Result) -> bool:
    return all(result.thresholding and result.thresholding.scores_are_probabilities for result in results)


def _by_hand(study: Study, threshold: float, by_class: ClassThresholds) -> RunThresholds:
    """Returns the entry of a threshold that is set while looking at the split in view."""
    split, tuned_on = split_of(study.result), None
    is_for_a_test = split is Split.VALIDATION and Split.TEST in map(split_of, study.unfiltered)
    if is_for_a_test or (split is Split.TEST and study.origin.tuned_on):
        tuned_on = split
    return RunThresholds("", threshold, by_class, tuned_on=tuned_on, is_own=True)


def set_rule(study: Study, rule: ThresholdRule, *, per_class: bool) -> StudySettings:
    """Returns the settings in which the rule chooses for the model in view, under the filter in force.

    It also chooses for the models that the user has set nothing for, since a tuned model would beat them unfairly.
    """
    chosen = RunThresholds("", rule=rule.text, per_class=per_class)
    thresholds = []
    for result, own in zip(study.unfiltered, study.thresholds, strict=True):
        if result.run.model == study.result.run.model:
            own = replace(chosen, run=own.run, is_own=True)
        elif not own.is_own and movable_threshold(result):
            own = replace(chosen, run=own.run)
        thresholds.append(own)
    return replace(with_thresholds(study, thresholds), costs=rule.costs or study.costs)


def set_costs(study: Study, costs: Costs | None) -> StudySettings:
    """Returns the settings with those costs. A rule that seeks the lowest cost chooses again, or else is dropped."""
    thresholds = []
    for result, own in zip(study.unfiltered, study.thresholds, strict=True):
        origin = study.origin_of(result)
        if origin.rule and origin.rule.costs and costs:
            own = replace(own, rule=replace(origin.rule, costs=costs).text, is_held=False)
        elif origin.rule and origin.rule.costs:
            own = RunThresholds(own.run, own.threshold, own.by_class, tuned_on=origin.tuned_on, is_own=own.is_own)
        thresholds.append(own)
    return replace(with_thresholds(study, thresholds), costs=costs)


def hold_thresholds(study: Study) -> StudySettings:
    """Returns the settings in which no change of the truth, or of the matching, moves a threshold."""
    thresholds = []
    for result, own in zip(study.unfiltered, study.thresholds, strict=True):
        if own.rule:
            own = replace(own, is_held=True)
        elif own.threshold is None and result.thresholding and _goes_by_the_truth(result):
            own = replace(own, threshold=result.thresholding.shared_threshold)
        thresholds.append(own)
    return study.settings if tuple(thresholds) == study.thresholds else with_thresholds(study, thresholds)


def _goes_by_the_truth(result: Result) -> bool:
    """Returns whether the run's default threshold is the one with the best F1."""
    assert result.thresholding
    return result.thresholding.at(replace(result.settings, threshold=None)).starts_at_best_f1


def with_thresholds(study: Study, thresholds: Iterable[RunThresholds]) -> StudySettings:
    """Returns the settings with an entry for every run, in place of the options that stood in for them."""
    settings = replace(study.settings, threshold=None, choose=None, per_class=False)
    return replace(settings, thresholds=tuple(thresholds), costs=study.costs)


def _given_to(study: Study, models: Container[str], entry: RunThresholds) -> StudySettings:
    pairs = zip(study.unfiltered, study.thresholds, strict=True)
    thresholds = (replace(entry, run=own.run) if result.run.model in models else own for result, own in pairs)
    return with_thresholds(study, thresholds)
