"""The work that is done in the background before a study is shown."""

from dataclasses import replace

from workbench.core.runs import FileContents
from workbench.evaluation.results.review import Verdict
from workbench.evaluation.review_notes import review_notes
from workbench.evaluation.settings import StudySettings
from workbench.evaluation.slicing.slices import example_filter, filter_words
from workbench.evaluation.study import Study
from workbench.evaluation.study_notes import study_notes
from workbench.figures.view import View, ViewName
from workbench.tasks.registry import figures_of, task_of
from workbench.utils.progress import Progress
from workbench.workspace.opening import Opened, open_request
from workbench.workspace.request import Request


def load(request: Request, contents: FileContents | None, progress: Progress) -> Opened:
    progress("Opening", 0)
    opened = _with_rows_identified(open_request(request, progress, contents, takes_labels_alone=True))
    warm_up(opened.study, opened.state.view, progress)
    return opened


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


def warm_up(study: Study, view: View, progress: Progress) -> None:
    """Fills the caches with all that the panels will ask for, so that the first drawing does not freeze the window."""
    study.prepare(progress)
    for figure in figures_of(study):
        progress("Preparing the figures", 1)
        if figure.slow_key is None and (view.name is ViewName.REVIEW or not figure.is_on_request):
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
