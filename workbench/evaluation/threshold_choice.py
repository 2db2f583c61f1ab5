"""Choosing a run's threshold by a rule, and saying what came of it."""

from dataclasses import dataclass, replace

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.remedies import OptionValue, remedy
from workbench.evaluation.findings.finding import SET_UP_WRONGLY, Finding
from workbench.evaluation.results.result import Result
from workbench.evaluation.settings import ClassThresholds, Settings
from workbench.metrics.threshold_rules import ThresholdRule, choose_threshold
from workbench.utils.caching import stage
from workbench.utils.text import listed


@dataclass(frozen=True)
class ChosenThresholds:
    threshold: float
    by_class: ClassThresholds
    notes: tuple[Note, ...]


def choose(result: Result, rule: ThresholdRule, *, per_class: bool, has_splits: bool) -> ChosenThresholds:
    """Returns the threshold that the rule picks on this run, and each class's own if those are wanted.

    Raises `InputError` if the run has no scores, or if the rule does not fit its task.
    """
    name = result.run.name
    if per_class and not (result.thresholding and result.thresholding.can_differ_by_class):
        advice = remedy(OptionValue("per_class"), " is for multilabel and detection. Leave it out.")
        raise InputError(f"{name} is {result.task}.", advice)
    if not result.thresholding:
        raise InputError(f"{name} has no threshold to choose: that needs scores.")
    if rule.needs_true_negatives and not result.thresholding.has_true_negatives:
        subject = "Youden's rule" if rule.goal == "youden" else "A false-positive rate"
        raise InputError(f"{subject} needs true negatives, which {result.task} does not have. Choose f1.")
    if rule.is_daily and not result.columns.days:
        raise InputError(f"A budget of alerts a day needs a column of dates, which {name} does not have.")
    rule = rule.over(result.columns.days)
    focus = result.settings.focus if result.thresholding.belongs_to_class else None
    settings = replace(result.settings, threshold=None, class_thresholds=(), focus=focus)
    place = (
        f"on {result.run.split}, and applied to the other splits" if has_splits else "on the data that it is scored on"
    )
    return _choose(result.at(settings), settings, rule, per_class, place)


@stage(entries=4)
def _choose(result: Result, settings: Settings, rule: ThresholdRule, per_class: bool, place: str) -> ChosenThresholds:
    assert result.classes
    assert result.thresholding
    binary_scores = result.thresholding.binary_scores
    if binary_scores is None or binary_scores.scores.is_empty:
        cause = f"{result.run.name} has no threshold to choose: that needs"
        if result.thresholding.belongs_to_class:
            advice = remedy("Name the class with ", OptionValue("positive"), ".")
            raise InputError(f"{cause} class scores and a class in view.", advice)
        raise InputError(f"{cause} scores.")
    overall = choose_threshold(
        binary_scores.scores, rule, result.thresholding.cost_curve(rule.costs) if rule.costs else None
    )
    shown = result.thresholding.at(replace(settings, threshold=overall.threshold)).text
    subject = "Each class's threshold was" if per_class else f"The threshold {shown} was"
    notes = [Note("threshold-chosen", f"{subject} chosen for {rule.words}, {place}.")]
    if not per_class or not (result.thresholding and result.thresholding.can_differ_by_class):
        if overall.shortfall:
            notes.append(_unmet(f"The rule cannot be met: {overall.shortfall}."))
        return ChosenThresholds(overall.threshold, (), tuple(notes))

    thresholds, short, borrowed = [], {}, []
    for index, label in enumerate(result.classes.focus_choices):
        scores = result.thresholding.class_scores(index)
        has_own = not scores.is_empty if rule.is_only_a_budget else len(scores.positives) > 0
        choice = choose_threshold(scores, rule) if has_own else overall
        thresholds.append((label, choice.threshold))
        if choice is overall:
            borrowed.append(label)
        elif choice.shortfall:
            short[label] = choice.shortfall
    if short:
        notes.append(
            _unmet(f"The rule cannot be met for {listed(short, 3)}. For the first, {next(iter(short.values()))}.")
        )
    if borrowed:
        message = f"No threshold finds any {listed(borrowed, 3)}, so the overall {shown} holds there."
        notes.append(Note("threshold-borrowed", message))
    return ChosenThresholds(overall.threshold, tuple(thresholds), tuple(notes))


def _unmet(message: str) -> Note:
    return Finding("rule-unmet", message, title="No threshold meets the rule", cost=SET_UP_WRONGLY, figure="threshold")
