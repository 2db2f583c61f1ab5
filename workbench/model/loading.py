"""The work that is done in the background before a study is shown."""

from dataclasses import replace

from workbench.core.runs import FileContents
from workbench.evaluation.result import Result
from workbench.evaluation.review import Reviewable, Verdict
from workbench.evaluation.slices import example_filter, filter_words
from workbench.evaluation.study import Study
from workbench.figures.view import View, ViewName
from workbench.tasks.registry import figures_of, task_of
from workbench.utils.progress import Progress
from workbench.workspace.opening import Opened, open_request
from workbench.workspace.request import Request


def load(request: Request, contents: FileContents | None, progress: Progress) -> Opened:
    progress("Opening", 0)
    opened = open_request(request, progress, contents)
    warm_up(opened.study, opened.state.view, progress)
    return opened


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
    _ = study.notes, study.result.notes, study.result.metrics
    if study.settings.corrections:
        _ = study.original.result.metrics, study.corrected.result.metrics
    study.result.item_index(0)
    example_filter(study.result)
    filter_words(study.result)


def warm_up_review(result: Result, progress: Progress) -> None:
    """Finds the suspects and names an item. Few need this at once, so it follows after the study is shown."""
    if isinstance(result, Reviewable) and len(result.labelled_items):
        result.correction(int(result.labelled_items[0]), Verdict.CONFIRM)
        progress("Looking for suspects", 0)
        if len(suspects := result.suspects.items):
            result.proposal(int(suspects[0]))
