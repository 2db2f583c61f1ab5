"""Carrying the settings over to runs that have just been read, whose names may have changed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from workbench.core.runs import Run
from workbench.evaluation.recalibrating import before_recalibration, is_fitted_on_itself
from workbench.evaluation.results.result import Result, focus_choices, movable_threshold
from workbench.evaluation.run_set import RunSet
from workbench.evaluation.settings import RunThresholds, StudySettings
from workbench.evaluation.threshold_edits import give_probabilities
from workbench.metrics.recalibration import recalibrated


def with_names_followed(settings: StudySettings, runs: RunSet) -> StudySettings:
    """Returns the settings with each run and each model under the name that it now has.

    A name grows when another file brings a namesake, or when a project gains a second split.
    """
    as_read = [result.run for result in runs.results]
    read_names = _heirs([*dict(settings.marks), *settings.removed], as_read)
    models = _model_heirs(dict(settings.model_names), as_read)
    settings = replace(
        settings,
        marks=tuple((read_names[name], mark) for name, mark in settings.marks),
        removed=tuple(read_names[name] for name in settings.removed),
        model_names=tuple((models[model], name) for model, name in settings.model_names),
    )
    shown = [result.run for result in runs.unfiltered(settings)]
    earlier = [own.run for own in settings.thresholds]
    names = _heirs([*earlier, *filter(None, [settings.run])], shown)
    if len(earlier) == len(shown):
        # A run whose file or column has another name still stands in its place.
        claimed, known = set(names.values()), {run.name for run in shown}
        places = zip(earlier, shown, strict=True)
        names |= {old: run.name for old, run in places if names[old] not in known and run.name not in claimed}
    return replace(
        settings.with_run_names(names),
        run=settings.run and names[settings.run],
        baseline=settings.baseline and _model_heirs([settings.baseline], shown)[settings.baseline],
    )


def _heirs(names: Iterable[str], runs: Sequence[Run]) -> dict[str, str]:
    """Returns each name's present form: its own if a run has it, and else that of the first run that grew out of it."""
    heirs = {name: name for name in names}
    present = {run.name for run in runs}
    for name in [name for name in heirs if name not in present]:
        free = (run for run in runs if run.name not in heirs.values())
        heirs[name] = next((run.name for run in free if run.is_among([name]) or run.name.endswith(f"/{name}")), name)
    return heirs


def _model_heirs(models: Iterable[str], runs: Sequence[Run]) -> dict[str, str]:
    present = [run.model for run in runs]
    return {
        model: model if model in present else next((own for own in present if own.endswith(f"/{model}")), model)
        for model in models
    }


def fitted(settings: StudySettings, runs: RunSet) -> StudySettings:
    """Returns the settings with an entry of thresholds for each of the runs, and without a class that they lack."""
    settings = with_names_followed(settings, runs)
    results = runs.corrected(settings.corrections, settings.merges).reweighted(settings.prevalence).unfiltered(settings)
    thresholds = tuple(_thresholds_of(result, results, settings) for result in results)
    has_focus = any(settings.focus in focus_choices(result) for result in results)
    settings = replace(settings, threshold=None, choose=None, per_class=False)
    return replace(settings, thresholds=thresholds, focus=settings.focus if has_focus else None)


def _thresholds_of(result: Result, results: Sequence[Result], settings: StudySettings) -> RunThresholds:
    """A new run follows its model's other splits, or else the run in view, as far as that makes sense for it."""
    name, known = result.run.name, {own.run: own for own in settings.thresholds}
    splits = (known.get(other.run.name) for other in (result, *results) if other.run.model == result.run.model)
    own = next(filter(None, splits), None)
    source = before_recalibration(result, results)
    if own is None and source and source.run.name in known:
        own = _carried_over(known[source.run.name], result, results, settings)
    in_view = next((other for other in results if other.run.name == settings.run), None)
    if own is None and in_view and (leader := known.get(in_view.run.name)):
        if leader.rule and movable_threshold(result.at(settings.for_run(RunThresholds(name)))):
            own = leader.unset()
        elif not leader.rule and give_probabilities(in_view, result):
            own = replace(leader, is_own=False)
    if own is None:
        return settings.thresholds_of(name)
    thresholding = result.thresholding
    has_classes = thresholding and thresholding.can_differ_by_class and thresholding.has_scores
    return replace(own, run=name, by_class=own.by_class if has_classes else ())


def _carried_over(
    stated: RunThresholds, twin: Result, results: Sequence[Result], settings: StudySettings
) -> RunThresholds:
    """Returns the thresholds of a recalibrated run: its source's rule, or the one that flags the same rows."""
    fit = twin.run.recalibration
    # A raw score's default threshold differs by split, and only that of validation is fair to the others.
    fitted_on = next(other for other in results if other.run.model == twin.run.model and is_fitted_on_itself(other))
    source = before_recalibration(fitted_on, results)
    thresholding = movable_threshold(source and source.at(settings.for_run(stated)))
    if fit is None or fit.temperature is not None or fit.slope <= 0 or not (thresholding and thresholding.applies):
        return stated.unset()
    threshold = float(recalibrated(np.array([thresholding.threshold]), fit)[0])
    return replace(stated, threshold=threshold, is_own=False)
