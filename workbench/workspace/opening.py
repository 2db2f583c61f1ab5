"""From a request to a study: reading the files, and giving each run to its task."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.core.errors import InputError, OptionError
from workbench.core.image_reading import ImageReading
from workbench.core.inventory import InputItem, Unused
from workbench.core.merges import merged_name
from workbench.core.option_fields import check_options, options_of
from workbench.core.options import Answer, Task
from workbench.core.reading_errors import MovedError
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import FileContents, Run
from workbench.evaluation.fitting import fitted
from workbench.evaluation.results.result import Result
from workbench.evaluation.run_set import RunSet
from workbench.evaluation.settings import Settings, StudySettings
from workbench.evaluation.study import Study
from workbench.readers.files import plain_path
from workbench.readers.fingerprints import OF_PHOTOS
from workbench.tasks.registry import labels_alone_task, task_named
from workbench.tasks.spec import TaskSpec
from workbench.utils.progress import Progress, no_progress
from workbench.workspace.changes import changes_since
from workbench.workspace.request import Request
from workbench.workspace.state import WorkspaceState
from workbench.workspace.truth import truth_files


@dataclass(frozen=True, eq=False)
class Opened:
    state: WorkspaceState  # the request's, fitted to the runs that were found
    study: Study
    contents: FileContents


def open_request(
    request: Request,
    progress: Progress = no_progress,
    contents: FileContents | None = None,
    *,
    takes_labels_alone: bool = False,
) -> Opened:
    """Reads the request's files and scores their runs. Raises `InputError` for bad input.

    Given the `contents` of those files, it reads none. Only the window has a use for labels without predictions.
    """
    request = request.unpacked()
    if request.home and contents is None:
        request = _without_replaced_truth(_without_lost_images(request), request.home, progress)
        assert request.home is not None
        if lost := next((path for path in request.state.inputs if not path.exists()), None):
            raise MovedError(lost, request.home)
    _check(request.state)
    state = request.state if contents else _with_earlier_readings(request, progress)
    contents = contents or read_contents(state, progress, request.held, takes_labels_alone=takes_labels_alone)
    inputs = (*state.inputs, *state.corrections_files, *request.held, *filter(None, [request.home]))
    runs = RunSet([_result_of(run, state) for run in contents.runs], inputs)

    focus = state.settings.focus and merged_name(state.settings.focus, state.settings.merges)
    settings = fitted(replace(state.settings, focus=focus), runs)
    # The longest work comes first, since here it can report its progress.
    Study(runs, replace(settings, where="", thresholds=())).prepare(progress)
    study = Study(runs, settings)
    study.prepare(progress)
    if request.saved:
        study = Study(runs, settings, list(changes_since(request.saved.provenance, study, progress)))
    view = state.view.fitted(study.result)
    if "by" in request.stated:
        # A column that the run lacks is to be refused, and not dropped.
        view = view.with_values(by=state.view.slicing.by)
    return Opened(replace(state, settings=settings, view=view), study, contents)


def reopening(state: WorkspaceState, study: Study) -> WorkspaceState:
    """Returns the state that gives this study again, and that names only the files which its runs come from."""
    runs, imports = [result.run for result in study.unfiltered], state.imports
    projects = [root for run in runs for root in run.found_in]
    needed = dict.fromkeys(path for run in runs for path in _opened_by(run, projects))
    of_options = {path for _, path in imports.splits} | ({imports.metadata} - set(state.paths))
    read = {plain_path(path) for run in runs for path in run.paths}
    state = replace(
        state,
        paths=tuple(path for path in needed if path not in of_options),
        image_readings=_image_readings_to_keep(state, runs, read),
    )
    return state.with_options(
        answers=answers_in_use(imports.answers, study),
        splits=tuple((name, path) for name, path in imports.splits if plain_path(path) in read),
        removed=_still_removed(study, needed, projects),
        thresholds=study.thresholds,
        run=study.result.run.name,
    )


def _opened_by(run: Run, projects: Sequence[Path]) -> list[Path]:
    """Returns the run's paths. A project's folder stands for what was found in it, so that new runs are found too."""
    return [next((root for root in projects if _lies_in(path, root)), path) for path in run.paths]


def _still_removed(study: Study, needed: Container[Path], projects: Sequence[Path]) -> tuple[str, ...]:
    """Returns the removed runs whose files are read again for another's sake."""
    runs = (result.run for result in study.runs.results)
    read_again = [run for run in runs if all(path in needed for path in _opened_by(run, projects))]
    return tuple(name for name in study.settings.removed if any(run.is_among([name]) for run in read_again))


def _image_readings_to_keep(state: WorkspaceState, runs: Sequence[Run], read: set[Path]) -> tuple[ImageReading, ...]:
    # Predictions that are added to labels must not be taken for their truth.
    of_labels = tuple(run.image_reading for run in runs if run.image_reading and run.is_labels_alone)
    return of_labels or tuple(reading for reading in state.image_readings if plain_path(reading.path) in read)


def answers_in_use(answers: Sequence[Answer], study: Study) -> tuple[Answer, ...]:
    headers = [set(result.columns.names) for result in study.unfiltered]
    return tuple(answer for answer in answers if any(set(answer.header) <= own for own in headers))


def _lies_in(path: Path, folder: Path) -> bool:
    return plain_path(path).is_relative_to(plain_path(folder))


def _check(state: WorkspaceState) -> None:
    if state.is_empty:
        advice = remedy("Name a file of predictions, or try ", OptionValue("sample", "binary"), ".")
        raise InputError("No file was given.", advice)
    if state.imports.task not in (None, *Task):
        raise OptionError("task", f'cannot be used: "{state.imports.task}" is not one of {", ".join(Task)}.')
    for path in (Path(), *(own.path for own in state.imports.file_options)):
        check_options(state.imports.for_file(path))
    state.settings.check()


def _with_earlier_readings(request: Request, progress: Progress) -> WorkspaceState:
    """Returns the request's state, with Readings if it is that of a workspace which stored none."""
    saved, state = request.saved, request.state
    if saved is None or saved.earlier_headline is None:
        return state
    from workbench.workspace.earlier_readings import with_earlier_readings  # slow, as the readers are

    def study_of(trial: WorkspaceState) -> Study:
        return open_request(Request(trial), progress).study

    as_saved = saved.state
    if not all(path.exists() for path in as_saved.inputs):
        as_saved = replace(state, settings=as_saved.settings)  # they have been located
    fixed = with_earlier_readings(as_saved, saved.earlier_headline, study_of, progress).with_imports(state.imports)
    return replace(state, readings=fixed.readings, image_readings=fixed.image_readings)


def read_contents(
    state: WorkspaceState, progress: Progress, held: Sequence[Path] = (), *, takes_labels_alone: bool = False
) -> FileContents:
    """Returns the runs of the state's files, not yet scored."""
    from workbench.readers.opening import read_files  # slow, and not needed for the window to open

    task = state.imports.task and task_named(state.imports.task).run_type.task
    return read_files(
        state.paths,
        replace(state.imports, task=task),
        progress,
        held,
        state.readings,
        state.image_readings,
        takes_labels_alone=takes_labels_alone,
    )


def _result_of(run: Run, state: WorkspaceState) -> Result:
    named = task_named(state.imports.task) if state.imports.task else None
    task = named if named and isinstance(run, named.run_type) else task_named(run.task)
    task = labels_alone_task(run.task) if run.is_labels_alone else task
    if not run.is_among(state.settings.removed):
        # A merged class is not the run's own, but any of its members can stand in for it here.
        positive = state.imports.positive
        for name, members in reversed(state.settings.merges):
            positive = members[0] if positive == name and members else positive
        task.check(run, positive, state.settings.threshold)
    return task.result_type(_with_settings_accounted_for(run, task, state.settings), Settings())


def _with_settings_accounted_for(run: Run, task: TaskSpec, settings: StudySettings) -> Run:
    """Returns the run with the settings in its inventory."""
    inventory = list(run.inventory)
    if any(own.rule or own.threshold is not None for own in (settings.thresholds_of(""), *settings.thresholds)):
        inventory = [
            replace(item, warning="") if item.warning is Unused.THRESHOLD_COLUMN else item for item in inventory
        ]
    for each in options_of(Settings):
        if each.subject and getattr(settings, each.field) != getattr(Settings(), each.field):
            name = each.name.replace("_", "-")
            if each.name in task.options:
                inventory.append(InputItem("option", name, role="option"))
            else:
                inventory.append(InputItem("option", name, warning=f"It applies only to {each.subject}."))
    return replace(run, inventory=tuple(inventory))


def _without_replaced_truth(request: Request, home: Path, progress: Progress) -> Request:
    """A workspace lists its truth among its files, where it would be taken for a model beside a new truth."""
    saved, state, truth = request.saved, request.state, request.state.imports.truth
    if saved is None or truth is None or plain_path(truth) == saved.state.imports.truth:
        return request
    lost = [path for path in state.paths if not path.exists()]
    if lost and not saved.state.imports.truth:
        raise MovedError(lost[0], home)
    inputs = saved.provenance.inputs
    own = {*saved.state.paths, *(each.path for each in inputs)}
    as_saved = [path for path in state.paths if path in own]
    old = truth_files(as_saved, replace(saved.state.imports, splits=state.imports.splits), progress) - {
        plain_path(truth)
    }
    request = request.with_files(path for path in state.paths if path not in old)
    return request.with_provenance(inputs=tuple(each for each in inputs if each.path not in old))


def _without_lost_images(request: Request) -> Request:
    """The numbers can be had without them, and the window offers to locate them."""
    inputs, images = request.saved.provenance.inputs if request.saved else (), request.state.imports.images
    lost = {each.path for each in inputs if each.sha256 == OF_PHOTOS and not each.path.exists()}
    request = request.with_options(images=images if images and images.exists() else None)
    return request.with_files(path for path in request.state.paths if path not in lost)
