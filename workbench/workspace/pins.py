"""Making a pin of the state, and getting the state or the figure back from it."""

from dataclasses import replace
from functools import partial

from workbench.core.corrections import without_tags
from workbench.core.errors import InputError
from workbench.evaluation.fitting import fitted, with_names_followed
from workbench.evaluation.option_labels import as_labels
from workbench.evaluation.settings import StudySettings
from workbench.evaluation.study import Study
from workbench.export.figures import describe_panel
from workbench.export.report.content import ReportDraft
from workbench.export.report.pins import PinnedFigure
from workbench.figures.descriptions.box_marks import Rectangle
from workbench.figures.descriptions.chart import Empty
from workbench.figures.provenance import provenance
from workbench.figures.wording import operating_words
from workbench.utils.progress import Progress
from workbench.utils.text import quoted
from workbench.workspace.opening import open_request, reopening
from workbench.workspace.pin import Pin
from workbench.workspace.request import Request
from workbench.workspace.state import WorkspaceState


def pin_of(state: WorkspaceState, study: Study, figure: str, caption: str, zoom: Rectangle | None) -> Pin:
    settings = replace(state.settings, thresholds=study.thresholds, run=study.result.run.name, removed=())
    view = replace(state.view, frozen=None)
    return Pin(figure, " ".join(caption.split()), settings, view, zoom, state.imports.positive, state.imports.shape)


def is_read_otherwise(pin: Pin, state: WorkspaceState) -> bool:
    """Returns whether the files must be read again for the pin: for another positive class, or another shape."""
    return (pin.positive, pin.shape) != (state.imports.positive, state.imports.shape)


def pinned_settings(pin: Pin, study: Study) -> StudySettings:
    """Returns the pin's settings for the runs that are open now, under the names that they now have.

    Raises `InputError` if its run is not among them.
    """
    pin.settings.check()
    now = study.settings
    then = with_names_followed(replace(pin.settings, removed=now.removed), study.runs)
    pairs = study.runs.counterparts(then, replace(now, recalibrate=then.recalibrate))
    runs = {old.name: new.name for old, new in pairs}
    if then.run not in runs:
        raise InputError(f"The pin is of {quoted(then.run)}, which is no longer open. Add it again in the Runs menu.")
    return replace(
        then,
        marks=now.marks,
        model_names=now.model_names,
        run=runs[then.run],
        baseline=next((new.model for old, new in pairs if old.model == then.baseline), None),
        thresholds=tuple(replace(each, run=runs[each.run]) for each in then.thresholds if each.run in runs),
    )


def settings_to_return_to(pin: Pin, study: Study) -> StudySettings:
    """Returns the `pinned_settings` with today's verdicts and merges, which a click must never undo.

    A pin from before the first verdict shows the original truth.
    """
    now, then = study.settings, pinned_settings(pin, study)
    shows_original = bool(study.corrections) and (then.shows_original or not without_tags(then.corrections))
    settings = replace(then, corrections=now.corrections, merges=now.merges, shows_original=shows_original)
    return fitted(settings, study.runs)


def pinned_request(pin: Pin, state: WorkspaceState, study: Study, settings: StudySettings) -> Request:
    """Returns the request that reads the files as they were read for the pin."""
    state = reopening(state, study)
    imports = replace(state.imports, positive=pin.positive, shape=pin.shape)
    settings = replace(settings, removed=state.settings.removed)
    return Request(replace(state, imports=imports, settings=settings, view=pin.view), is_resuming=True)


def pinned_figure(pin: Pin, state: WorkspaceState, study: Study, progress: Progress) -> PinnedFigure:
    """Returns the figure just as it was pinned, with the verdicts of that time. It says so if that cannot be done."""
    try:
        settings = pinned_settings(pin, study)
        if is_read_otherwise(pin, state):
            study = open_request(pinned_request(pin, state, study, settings), progress).study
        else:
            study = study.with_settings(fitted(settings, study.runs))
        view = pin.view
        figure = describe_panel(study, pin.figure, view.fitted(study.result), progress)
    except InputError as error:
        return PinnedFigure(pin.caption, Empty(error.worded(as_labels)))
    words = (operating_words(study.result), provenance(study, in_full=False))
    return PinnedFigure(pin.caption, figure, pin.zoom, " · ".join(filter(None, words)))


def report_draft(state: WorkspaceState, study: Study) -> ReportDraft:
    """Returns the draft of a report on the study, with the state's pins."""
    return ReportDraft(study, state.view, partial(_pinned_figures, state, study))


def _pinned_figures(state: WorkspaceState, study: Study, progress: Progress) -> list[PinnedFigure]:
    return [pinned_figure(pin, state, study, progress) for pin in state.pins]
