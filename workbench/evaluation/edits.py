"""The changes that a user makes to a study. Each returns new settings, and computes next to nothing itself."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from workbench.core.corrections import Corrections, without_tags
from workbench.core.errors import InputError
from workbench.core.merges import Merges
from workbench.core.option_fields import check_options
from workbench.core.options import Split
from workbench.evaluation.fitting import fitted
from workbench.evaluation.recalibrating import before_recalibration, is_fitted_on_itself, recalibrated_results
from workbench.evaluation.results.columns import names_tags
from workbench.evaluation.settings import RunThresholds, StudySettings
from workbench.evaluation.study import Study, split_of
from workbench.evaluation.threshold_edits import hold_thresholds, with_thresholds
from workbench.utils.text import quoted


def set_focus(study: Study, name: str | None) -> StudySettings:
    """Puts that class in view, or none. Thresholds that belong to the last one are set aside until it returns."""
    settings, thresholding = study.settings, study.result.thresholding
    if name == settings.focus or not thresholding or not thresholding.belongs_to_class:
        return replace(settings, focus=name)
    unset, aside = tuple(RunThresholds(own.run) for own in study.thresholds), dict(settings.set_aside)
    if settings.focus is not None and study.thresholds != unset:
        aside[settings.focus] = study.thresholds
    earlier = {own.run: own for own in aside.pop(name, ())} if name is not None else {}
    settings = with_thresholds(study, (earlier.get(own.run, own) for own in unset))
    if study.costs and study.costs.columns:
        # A column of costs need not have a value for another class's rows.
        settings = replace(settings, costs=None)
    return replace(settings, focus=name, set_aside=tuple(aside.items()))


def set_options(study: Study, **values: Any) -> StudySettings:
    """Sets scoring options, such as `iou` or `bins`. Every threshold stays where it is, whichever detections match."""
    settings = replace(study.settings, **values)
    return settings if settings.matching == study.settings.matching else replace(hold_thresholds(study), **values)


def set_prevalence(study: Study, prevalence: float | None) -> StudySettings:
    """Sets the prevalence. That changes a recalibration, so a threshold which was carried over is carried afresh."""
    settings = replace(study.settings, prevalence=prevalence)
    check_options(settings)
    if not settings.recalibrate:
        return settings
    pairs = zip(study.unfiltered, study.thresholds, strict=True)
    kept = (
        own for result, own in pairs if own.is_own or (own.rule and not own.is_held) or not result.run.recalibration
    )
    return fitted(replace(with_thresholds(study, kept), prevalence=prevalence), study.runs)


def set_corrections(study: Study, corrections: Corrections) -> StudySettings:
    """Sets the corrections. A new verdict shows the corrected truth, and a filter on a tag that has gone is cleared."""
    shows_original = study.settings.shows_original and without_tags(corrections) == study.corrections
    settings = replace(study.settings, corrections=corrections, shows_original=shows_original)
    filters = (settings.where, *(own.chosen_under or "" for own in settings.thresholds))
    if any(map(names_tags, filters)):
        try:
            study.with_settings(settings)
        except InputError:
            return replace(hold_thresholds(study), corrections=corrections, shows_original=shows_original, where="")
    return settings


def set_merges(study: Study, merges: Merges) -> StudySettings:
    """Sets the merges. The class in view may no longer be one, so all classes come into view."""
    held = study.with_settings(hold_thresholds(study))
    return replace(set_focus(held, None), merges=merges)


def set_filter(study: Study, where: str) -> StudySettings:
    """Sets the filter, and leaves the thresholds where they are. Only `set_rule` applies a rule again."""
    where, thresholds = where.strip(), []
    for result, own in zip(study.unfiltered, study.thresholds, strict=True):
        under = study.origin_of(result).chosen_under
        thresholds.append(replace(own, chosen_under=under if own.rule and under != where else None))
    return replace(with_thresholds(study, thresholds), where=where)


def show_run(study: Study, name: str) -> StudySettings:
    """Puts that run in view. If its model was the baseline, the two change places."""
    shown = next((result for result in study.results if result.run.name == name), None)
    if shown is None:
        return study.settings
    if shown.run.model == study.settings.baseline:
        return replace(study.settings, run=name, baseline=study.result.run.model)
    return replace(study.settings, run=name)


def remove_run(study: Study, name: str) -> StudySettings:
    """Removes the run, unless it is the last. The recalibrated runs go all together."""
    settings = study.settings
    if any(result.run.name == name and result.run.recalibration for result in study.unfiltered):
        return without_recalibration(study)
    if len(study.unfiltered) < 2:
        return settings
    return replace(
        settings,
        removed=(*settings.removed, _names_as_read(study)[name]),
        thresholds=tuple(each for each in settings.thresholds if each.run != name),
        run=None if settings.run == name else settings.run,
    )


def with_recalibration(study: Study) -> StudySettings:
    """Adds the recalibrated runs, and puts that of the model in view against the model as it was.

    Raises `InputError` if the model in view cannot be recalibrated.
    """
    own = study.result
    if own.run.recalibration:
        return study.settings
    settings = fitted(replace(with_thresholds(study, study.thresholds), recalibrate=True), study.runs)
    added = study.with_settings(settings)
    twins = [(twin, source) for twin in added.unfiltered if (source := before_recalibration(twin, added.unfiltered))]
    shown = next((twin for twin, source in twins if source.run.name == own.run.name), None)
    if shown is None:
        recalibrated_results(study.splits(own))  # which says why
        return settings
    if is_fitted_on_itself(shown):
        shown = max(added.splits(shown), key=lambda twin: split_of(twin) not in (Split.VALIDATION, Split.TRAIN))
    settings = replace(settings, run=shown.run.name, baseline=own.run.model)
    # A model that the user has renamed hands that name on.
    for old, new in () if study.settings.recalibrate else settings.model_names:
        with suppress(InputError):
            settings = rename_model(study.with_settings(settings), f"{old} recalibrated", f"{new} recalibrated")
    return settings


def without_recalibration(study: Study) -> StudySettings:
    """Removes the recalibrated runs. If one was in view, the run that it was made from takes its place."""
    kept = [result.run for result in study.unfiltered if not result.run.recalibration]
    shown, settings = before_recalibration(study.result, study.unfiltered) or study.result, study.settings
    return replace(
        settings,
        recalibrate=False,
        thresholds=tuple(own for own in settings.thresholds if any(own.run == run.name for run in kept)),
        run=shown.run.name,
        baseline=next((run.model for run in kept if run.model == settings.baseline != shown.run.model), None),
    )


def mark_runs(study: Study, marks: Mapping[str, tuple[str, str | None]]) -> StudySettings:
    """Gives each run, by its name, that model and that split."""
    marked, as_read = dict(study.settings.marks), _names_as_read(study)
    old_names = {new: old for old, new in study.settings.model_names}
    for run in (result.run for result in study.unfiltered if not result.run.recalibration):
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
    names = {old.name: new.name for old, new in study.runs.counterparts(study.settings, settings)}
    return replace(settings.with_run_names(names), run=settings.run and names.get(settings.run))


def _names_as_read(study: Study) -> dict[str, str]:
    """Marks and removals name a run as its file does, whatever it has been renamed to."""
    pairs = study.runs.counterparts(study.settings, replace(study.settings, model_names=()))
    return {own.name: as_read.name for own, as_read in pairs}
