"""The changes that a user makes to a study. Each returns new settings, and computes next to nothing itself."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from workbench.core.errors import InputError
from workbench.core.merges import Merges
from workbench.core.options import Split
from workbench.evaluation.results.result import Result, focus_choices, movable_threshold
from workbench.evaluation.settings import RunThresholds, StudySettings
from workbench.evaluation.study import Study, split_of
from workbench.metrics.costs import Costs
from workbench.metrics.threshold_rules import ThresholdRule
from workbench.utils.text import quoted


def set_threshold(study: Study, threshold: float | None) -> StudySettings:
    """Moves the threshold of the run in view, and of the runs whose scores are on its scale. None is the default.

    Where each class has its own threshold, only that of the class in view moves.
    """
    result = study.result
    by_class, focus = dict(result.settings.class_thresholds), study.settings.focus
    if by_class and threshold is not None and focus is not None and focus in focus_choices(result):
        moved = RunThresholds("", result.settings.threshold, tuple((by_class | {focus: threshold}).items()))
    else:
        moved = RunThresholds("", threshold)
    if (moved.threshold, moved.by_class) == (result.settings.threshold, result.settings.class_thresholds):
        return study.settings
    thresholds = (
        replace(moved, run=own.run) if shares_threshold(result, each, study.settings) else own
        for each, own in zip(study.unfiltered, study.thresholds, strict=True)
    )
    return replace(_without_rule(study, thresholds), tuned_on=None if threshold is None else _tuned_on(study))


def _tuned_on(study: Study) -> Split | None:
    """Returns where a threshold counts as tuned once it is moved in the run in view."""
    split = split_of(study.result)
    if split is Split.VALIDATION and Split.TEST in map(split_of, study.unfiltered):
        return split
    return split if split is Split.TEST and study.tuned_on else None


def set_costs(study: Study, costs: Costs | None) -> StudySettings:
    """Sets the costs, or removes them. A rule that seeks the lowest cost chooses again, or else is dropped."""
    if study.rule and study.rule.costs and costs:
        return set_rule(study, replace(study.rule, costs=costs), per_class=study.settings.per_class)
    settings = _without_rule(study, study.thresholds) if study.rule and study.rule.costs else study.settings
    return replace(settings, costs=costs)


def set_own_thresholds(study: Study, thresholds: Mapping[str, float]) -> StudySettings:
    """Gives each of those models, on all its splits, a threshold of its own."""
    moved = (
        RunThresholds(own.run, thresholds[each.run.model]) if each.run.model in thresholds else own
        for each, own in zip(study.unfiltered, study.thresholds, strict=True)
    )
    return replace(_without_rule(study, moved), own_thresholds=True, tuned_on=_tuned_on(study))


def shares_threshold(result: Result, other: Result, settings: StudySettings) -> bool:
    """Returns whether one threshold holds for both: they are one model, or both give probabilities and may share."""
    are_probabilities = all(
        each.thresholding and each.thresholding.scores_are_probabilities for each in (result, other)
    )
    return (are_probabilities and not settings.own_thresholds) or result.run.model == other.run.model


def set_focus(study: Study, name: str | None) -> StudySettings:
    """Puts that class in view, or none. A threshold that belonged to the last one is dropped."""
    result, settings = study.result, study.settings
    if name != settings.focus and result.thresholding and result.thresholding.belongs_to_class:
        settings = _without_rule(study, (RunThresholds(each.run, None) for each in study.thresholds))
        # A column of costs need not have a value for another class's rows.
        settings = replace(settings, tuned_on=None, costs=None if study.costs and study.costs.columns else study.costs)
    return replace(settings, focus=name)


def set_options(study: Study, **values: Any) -> StudySettings:
    """Sets scoring options, such as `iou` or `bins`.

    If that changes which detections match, every threshold stays where it is, and is no longer a rule's choice.
    """
    settings = replace(study.settings, **values)
    if settings.matching == study.settings.matching:
        return settings
    return replace(_without_rule(study, _pinned_thresholds(study)), **values)


def hold_thresholds(study: Study) -> StudySettings:
    """Keeps every threshold where it is, so that corrections to the truth move none."""
    result = study.result
    if not study.rule and not result.objects:
        return study.settings
    return _without_rule(study, _pinned_thresholds(study))


def _pinned_thresholds(study: Study) -> list[RunThresholds]:
    thresholds = []
    for result, own in zip(study.unfiltered, study.thresholds, strict=True):
        if own.threshold is None and (movable := movable_threshold(result)):
            own = replace(own, threshold=movable.threshold)
        thresholds.append(own)
    return thresholds


def set_merges(study: Study, merges: Merges) -> StudySettings:
    """Sets the merges. The class in view may no longer be one, so all classes come into view."""
    return replace(set_focus(study, None), merges=merges)


def set_filter(study: Study, where: str) -> StudySettings:
    """Sets the filter, and leaves the thresholds where they are. Only `set_rule` applies a rule again."""
    where = where.strip()
    chosen_under = study.chosen_under if study.rule and study.chosen_under != where else None
    return replace(study.settings, where=where, chosen_under=chosen_under)


def set_rule(study: Study, rule: ThresholdRule, *, per_class: bool) -> StudySettings:
    """Lets the rule choose the thresholds, under the filter in force."""
    settings = replace(study.settings, threshold=None, costs=rule.costs or study.costs, tuned_on=None)
    return replace(settings, choose=rule.text, per_class=per_class, chosen_under=None)


def show_run(study: Study, name: str) -> StudySettings:
    return replace(study.settings, run=name) if name in (each.run.name for each in study.results) else study.settings


def remove_run(study: Study, name: str) -> StudySettings:
    """Removes the run, unless it is the last."""
    settings = study.settings
    if len(study.unfiltered) < 2:
        return settings
    return replace(
        settings,
        removed=(*settings.removed, _names_as_read(study)[name]),
        thresholds=tuple(each for each in settings.thresholds if each.run != name),
        run=None if settings.run == name else settings.run,
    )


def mark_runs(study: Study, marks: Mapping[str, tuple[str, str | None]]) -> StudySettings:
    """Gives each run, by its name, that model and that split."""
    marked, as_read = dict(study.settings.marks), _names_as_read(study)
    old_names = {new: old for old, new in study.settings.model_names}
    for run in (each.run for each in study.unfiltered):
        model, split = marks.get(run.name, (run.model, run.split))
        if as_read[run.name] in marked or (model, split) != (run.model, run.split):
            marked[as_read[run.name]] = f"{old_names.get(model, model)}:{(split or '').replace(':', ' ')}"
    return _following_the_names(study, replace(study.settings, marks=tuple(marked.items())))


def rename_model(study: Study, model: str, name: str) -> StudySettings:
    """Gives the model, and so its runs, another name. Raises `InputError` if that is empty or taken."""
    settings, name = study.settings, " ".join(name.split())
    if name == model:
        return settings
    if not name or name in (*study.models, *(each.run.name for each in study.unfiltered)):
        raise InputError(f"A model needs a name of its own, so it cannot be called {quoted(name)}.")
    first_name = next((old for old, new in settings.model_names if new == model), model)
    names = tuple((dict(settings.model_names) | {first_name: name}).items())
    baseline = name if settings.baseline == model else settings.baseline
    return _following_the_names(study, replace(settings, model_names=names, baseline=baseline))


def _following_the_names(study: Study, settings: StudySettings) -> StudySettings:
    """Returns the new settings with the runs' thresholds, and the run in view, under the names that they now have."""
    pairs = zip(study.unfiltered, study.runs.unfiltered(settings), strict=True)
    names = {old.run.name: new.run.name for old, new in pairs}
    thresholds = tuple(replace(each, run=names.get(each.run, each.run)) for each in settings.thresholds)
    return replace(settings, thresholds=thresholds, run=settings.run and names.get(settings.run))


def _names_as_read(study: Study) -> dict[str, str]:
    """Marks and removals name a run as its file does, whatever it has been renamed to."""
    as_read = study.runs.unfiltered(replace(study.settings, model_names=()))
    return {own.run.name: first.run.name for own, first in zip(study.unfiltered, as_read, strict=True)}


def fitted(settings: StudySettings, results: Sequence[Result]) -> StudySettings:
    """Returns the settings with an entry of thresholds for each of the runs that have just been read.

    A new run follows the one in view, unless it has taken the place of one that was renamed.
    """
    names, earlier = [each.run.name for each in results], [each.run for each in settings.thresholds]
    places = zip(earlier, names, strict=True) if len(earlier) == len(names) else ()
    renamed = {old: new for old, new in places if old not in names and new not in earlier}
    renamed |= {
        old: each.run.name for old in earlier for each in results if old not in names and each.run.is_among([old])
    }
    known = {renamed.get(each.run, each.run): each for each in settings.thresholds}
    run = settings.run and renamed.get(settings.run, settings.run)
    in_view = next((each for each in results if each.run.name == run), None)

    def thresholds_of(result: Result) -> RunThresholds:
        own = known.get(result.run.name)
        if own is None and in_view and shares_threshold(in_view, result, settings):
            own = known.get(in_view.run.name)
        if own and result.thresholding and result.thresholding.can_differ_by_class and result.thresholding.has_scores:
            return replace(own, run=result.run.name)
        return RunThresholds(result.run.name, own.threshold if own else settings.threshold)

    focus = settings.focus if any(settings.focus in focus_choices(each) for each in results) else None
    return replace(settings, threshold=None, thresholds=tuple(map(thresholds_of, results)), run=run, focus=focus)


def _without_rule(study: Study, thresholds: Iterable[RunThresholds]) -> StudySettings:
    settings = replace(study.settings, thresholds=tuple(thresholds), costs=study.costs, tuned_on=study.tuned_on)
    return replace(settings, choose=None, per_class=False, chosen_under=None)
