"""What the window does about a project: saying what was found in it, and adding predictions to its labels."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from workbench.core.options import ImportOptions
from workbench.core.reading_errors import IncompleteError
from workbench.evaluation.study import Study
from workbench.model.store import OPENING
from workbench.model.workspace import Workspace
from workbench.readers.files import plain_path
from workbench.readers.image_words import name_in_project, split_words
from workbench.utils.progress import Progress
from workbench.utils.text import counted, listed
from workbench.workspace.file import is_workspace

_RUNS_NAMED = 3


def found_in_words(study: Study) -> str:
    """Returns a sentence on the truth, the runs and the photos that were found in a folder, or "" if all were given."""
    runs, run = [result.run for result in study.unfiltered], study.result.run
    reading, images = run.image_reading, study.result.images
    if reading is None or images is None or not run.found_in or reading.truth_path is None:
        return ""
    roots = list(map(plain_path, run.found_in))

    def named(path: Path) -> str:
        return f'"{name_in_project(path, next(filter(plain_path(path).is_relative_to, roots), None))}"'

    truth = named(reading.truth_path) + (f" ({split_words(reading.split)})" if reading.split else "")
    names = listed((own.name for own in runs), _RUNS_NAMED)
    models = "no predictions yet" if run.is_labels_alone else f"{counted(len(runs), 'run')} ({names})"
    folder = images.all.folder
    photos = f"the photos in {named(folder)}" if folder else "no photos"
    return f"Found in {' and '.join(root.name for root in roots)}: the truth in {truth}, {models}, and {photos}."


def add_if_predictions(workspace: Workspace, paths: Sequence[Path], otherwise: Callable[[], None]) -> None:
    """Adds the paths as runs of the open labels if they bring no truth. Else it calls `otherwise`, perhaps later."""

    def decided(are_predictions: bool) -> None:
        if are_predictions:
            workspace.runs.add(paths)
        else:
            otherwise()

    if workspace.result is None or any(map(is_workspace, paths)):
        otherwise()
    else:
        judge = _are_predicted_boxes if workspace.result.objects else _are_predicted_labels
        workspace.jobs.start(OPENING, partial(judge, paths), decided, lambda error: otherwise())


def _are_predicted_labels(paths: Sequence[Path], progress: Progress) -> bool:
    """Label images count unless their name is that of a truth."""
    from workbench.readers.plan import plan  # slow, and not needed for the window to open

    try:
        plan(paths, ImportOptions(), progress)
    except IncompleteError:
        return True
    return False


def _are_predicted_boxes(paths: Sequence[Path], progress: Progress) -> bool:
    """Text without scores counts too, unless its name is that of a truth."""
    from workbench.readers.detection.sides import BoxSides  # slow, and not needed for the window to open
    from workbench.readers.plan import plan

    sides = plan(paths, ImportOptions(), progress)
    if not isinstance(sides, BoxSides) or (sides.truths and sides.models):
        return False
    may_be_predictions = [boxes.source.leaning >= 0 and boxes.rows is not None for boxes in sides.truths]
    return bool(sides.models) or may_be_predictions == [True]
