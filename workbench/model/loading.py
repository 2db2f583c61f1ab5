"""The work that is done in the background before a study is shown."""

from collections.abc import Container, Sequence
from dataclasses import replace

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.runs import FileContents
from workbench.evaluation.fitting import fitted
from workbench.evaluation.results.review import Verdict
from workbench.evaluation.review_notes import review_notes
from workbench.evaluation.settings import RunThresholds, StudySettings
from workbench.evaluation.slicing.slices import example_filter, filter_words
from workbench.evaluation.study import Study
from workbench.evaluation.study_notes import study_notes
from workbench.figures.view import View, ViewName
from workbench.tasks.layouts import tab_groups
from workbench.tasks.registry import figures_of, task_of, views_of
from workbench.utils.progress import Progress
from workbench.workspace.opening import Opened, open_request
from workbench.workspace.request import Request
from workbench.workspace.shelved import OF_DECISIONS, OF_SCOPE, Shelved, score_meanings

_FEW_ITEMS = 100_000


def load(request: Request, contents: FileContents | None, progress: Progress) -> Opened:
    progress("Opening", 0)
    opened = _with_rows_identified(open_request(request, progress, contents, takes_labels_alone=True))
    if request.shelved:
        opened = _with_shelved_settings(opened, request.shelved, progress)
    study, view = opened.study, opened.state.view
    # The other figures of a small study follow once it is shown, and are quick enough for a user who gets there first.
    is_small = sum(len(result.items.ids) for result in study.results) <= _FEW_ITEMS
    in_front = [name for tabs in tab_groups(views_of(study).get(view.name, ())) for name in tabs[:1]]
    warm_up(study, view, progress, in_front if is_small and in_front else None)
    return opened


def _with_shelved_settings(opened: Opened, shelved: Shelved, progress: Progress) -> Opened:
    """Returns it with each of those settings that fits the runs as they are now read. A note names any that is lost."""
    earlier, study = shelved.settings, opened.study

    def restored(names: Sequence[str]) -> Study | None:
        try:
            settings = fitted(replace(study.settings, **{name: getattr(earlier, name) for name in names}), study.runs)
            trial = study.with_settings(settings)
            trial.prepare(progress)
        except InputError:
            return None
        return trial

    lost = []
    means_the_same = score_meanings(result.run for result in study.runs.results) == shelved.meanings
    if means_the_same and (trial := restored(OF_DECISIONS)):
        study = trial
    else:
        were_set = {
            "the threshold": any(own != RunThresholds(own.run) for own in earlier.thresholds),
            "the costs": earlier.costs is not None,
            "the prevalence": earlier.prevalence is not None,
            "the recalibration": earlier.recalibrate,
        }
        lost += [name for name, was_set in were_set.items() if was_set]
    for name in OF_SCOPE:
        if getattr(earlier, name):
            study = restored([name]) or study
    if earlier.where and not study.where:
        lost.append("the filter")
    if lost:
        message = (
            f"The files are now read in a way that does not fit {' or '.join(lost)}. Undo takes that reading back."
        )
        study = Study(study.runs, study.settings, (*study.changes, Note("settings-reset", message)))
    state = replace(opened.state, settings=study.settings, view=opened.state.view.fitted(study.result))
    return replace(opened, state=state, study=study)


def _with_rows_identified(opened: Opened) -> Opened:
    """A correction that came with only a row's number gains that row's content, before a reload can move the rows."""
    study, state = opened.study, opened.state

    def identified(settings: StudySettings) -> StudySettings:
        return replace(settings, corrections=study.runs.identified(settings.corrections))

    pins = tuple(replace(pin, settings=identified(pin.settings)) for pin in state.pins)
    state = replace(state, settings=identified(state.settings), pins=pins)
    if state.settings != study.settings:
        doubts = [note for note in review_notes(study) if note.code in ("corrections-by-position", "tags-by-position")]
        study = Study(study.runs, state.settings, (*study.changes, *doubts))
    return replace(opened, state=state, study=study)


def load_with_positive(request: Request, contents: FileContents, progress: Progress) -> Opened:
    """Returns what `load` would, where only the positive class differs from the reading that gave the contents."""
    runs = contents.with_positive(request.state.imports.positive, progress)
    return load(request, replace(contents, runs=runs), progress)


def warm_up(study: Study, view: View, progress: Progress, panels: Container[str] | None = None) -> None:
    """Fills the caches with all that those panels, or all, will ask for, so that no drawing freezes the window."""
    study.prepare(progress)
    for figure in figures_of(study):
        progress("Preparing the figures", 1)
        is_wanted = (panels is None or figure.name in panels) and (
            view.name is ViewName.REVIEW or not figure.is_on_request
        )
        if is_wanted and figure.slow_key is None:
            figure.describe(study, View(), progress)
    task_of(study).item_order(study.result, view.fitted(study.result))
    _ = study_notes(study), study.result.notes, study.result.metrics
    if study.corrections:
        _ = study.original.result.metrics, study.corrected.result.metrics
    study.result.items.index_of(0)
    example_filter(study.result)
    filter_words(study.result)


def warm_up_review(study: Study, progress: Progress) -> None:
    """Finds the suspects and names an item. Few need this at once, so it follows after the study is shown."""
    result = study.result
    if result is not None and len(result.review.labelled_items):
        if first := result.review.correction(int(result.review.labelled_items[0]), Verdict.CONFIRM):
            study.runs.identified((first,))
        progress("Looking for suspects", 0)
        if len(suspects := result.review.suspects.items):
            result.review.proposal(int(suspects[0]))
