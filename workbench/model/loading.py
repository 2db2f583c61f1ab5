"""The work that is done in the background before a study is shown."""

from dataclasses import replace

from workbench import api
from workbench.data.progress import Progress
from workbench.evaluation.slices import example_filter
from workbench.evaluation.study import Study
from workbench.figures.catalogue import figures_of
from workbench.figures.view import View
from workbench.request import Request


def load(request: Request, progress: Progress) -> tuple[Study, View]:
    progress("Opening", 0)
    study, view = request.open(progress)
    return warmed(study, progress), view


def rejudge(request: Request, study: Study, progress: Progress) -> tuple[Study, View]:
    """Returns what `load` would, from the runs of a study that has just been read from the same files."""
    progress("Opening", 0)
    runs = [whole.run for whole in study.wholes]
    study = replace(api.judge_runs(runs, request.options, progress, request.chosen_under), inputs=study.inputs)
    return warmed(study, progress), request.view_of(study)


def warmed(study: Study, progress: Progress) -> Study:
    """Results keep what they work out, so the first drawing does not freeze the window."""
    for kind in figures_of(study):
        progress("Preparing the figures", 1)
        if not kind.is_slow:
            kind.describe(study, View())
    _ = study.notes, study.result.notes, study.result.class_table, study.result.listing(None)
    example_filter(study.result)
    return study
