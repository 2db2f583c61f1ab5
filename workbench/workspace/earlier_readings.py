"""The Readings of a workspace of version 1 or 2, which stored none: those that give the numbers that it did store."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.image_reading import ALL_IMAGES, ImageReading
from workbench.core.options import Task
from workbench.core.reading import LabelMatching, ModelColumns, Reading
from workbench.core.reading_errors import ImageReadingError
from workbench.evaluation.results.result import Result
from workbench.evaluation.study import Study
from workbench.readers.detection import runs as box_runs
from workbench.readers.detection.sides import BoxSides
from workbench.readers.plan import TablePlan, plan
from workbench.readers.segmentation import runs as label_runs
from workbench.readers.segmentation.sides import LabelSides
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.propose.class_labels import classes_of, with_another_positive
from workbench.readers.tables.propose.readings import Readings
from workbench.readers.tables.several_tables import one_table
from workbench.utils.progress import Progress
from workbench.workspace.changes import changed_metric
from workbench.workspace.file import Headline
from workbench.workspace.state import WorkspaceState

_MOST_PROPOSALS = 6


def with_earlier_readings(
    state: WorkspaceState, headline: Headline, study_of: Callable[[WorkspaceState], Study], progress: Progress
) -> WorkspaceState:
    """Returns the state with its Readings. Where none gives the saved numbers, it has the likeliest."""
    planned = plan(state.paths, state.imports, progress)
    if isinstance(planned, TablePlan):
        return replace(state, readings=_of_tables(planned, state, headline, study_of))
    answered, runs_as_saved = _with_questions_answered(state, headline, study_of)
    if runs_as_saved < len(headline) and (earlier := tuple(_on_the_earlier_split(planned, state, progress))):
        other, count = _with_questions_answered(replace(state, image_readings=earlier), headline, study_of)
        return other if count > runs_as_saved else answered
    return answered


def _on_the_earlier_split(
    sides: BoxSides | LabelSides, state: WorkspaceState, progress: Progress
) -> Iterator[ImageReading]:
    """Those releases read the whole of a folder of labels, and the first split of a data.yaml."""
    if isinstance(sides, LabelSides):
        for labels in label_runs.candidates_of(sides, state.imports, progress):
            yield replace(label_runs.readings_of(labels).start, split=ALL_IMAGES)
    elif splits := [truth for truth in sides.truths if truth.source.split_key]:
        truth = next((truth for truth in splits if truth.source.split_key == ALL_IMAGES), splits[0])
        for boxes in box_runs.candidates_of(sides, state.imports, progress):
            yield replace(box_runs.readings_of(boxes).start, truth_path=truth.path, split=truth.source.split_key)


def _with_questions_answered(
    state: WorkspaceState, headline: Headline, study_of: Callable[[WorkspaceState], Study]
) -> tuple[WorkspaceState, int]:
    """Returns the state under which most runs have their saved numbers, and how many do.

    Those releases chose in silence where images now get a question.
    """
    try:
        return state, sum(_is_as_saved(result, headline) for result in study_of(state).results)
    except InputError as error:
        offers = error.offers if isinstance(error, ImageReadingError) else ()
    answers = (replace(state, image_readings=(*state.image_readings, offer.image_reading)) for offer in offers)
    tried = (_with_questions_answered(answer, headline, study_of) for answer in answers)
    # Without an answer, opening the state will say what is wrong.
    return max(tried, key=lambda each: each[1], default=(state, -1))


def _of_tables(
    planned: TablePlan, state: WorkspaceState, headline: Headline, study_of: Callable[[WorkspaceState], Study]
) -> tuple[Reading, ...]:
    known_runs = [*headline, *state.settings.removed]
    choices: dict[Path, list[Reading]] = {}
    tables: dict[Path, Table] = {}
    for own in planned.tables:
        with suppress(InputError):
            readings = one_table(own, planned.tables, state.imports).readings()
            choices[own.table.path] = list(dict.fromkeys(_as_they_may_have_been(readings, known_runs)))
            tables[own.table.path] = readings.table
    chosen = {path: own[0] for path, own in choices.items()}

    def results_of(reading: Reading) -> Sequence[Result]:
        try:
            return study_of(replace(state, readings=tuple((chosen | {reading.path: reading}).values()))).results
        except InputError:
            return []

    def misfits(reading: Reading) -> tuple[bool, int, int]:
        """Returns whether it fails, how many of its runs differ from the saved ones, and how many of those it lacks."""
        results = results_of(reading)
        differing = [own for own in results if own.run.paths[0] == reading.path and not _is_as_saved(own, headline)]
        return not results, len(differing), len(headline.keys() - {result.run.name for result in results})

    for path, possible in choices.items() if headline else ():
        counts = {}
        for reading in chain(possible, _run_by_run(possible[0], tables[path], headline, misfits)):
            counts[reading] = misfits(reading)
            if not any(counts[reading]):
                break
        chosen[path] = min(counts, key=counts.__getitem__)
    return tuple(chosen.values())


def _run_by_run(
    reading: Reading, table: Table, names: Iterable[str], misfits: Callable[[Reading], tuple[bool, int, int]]
) -> Iterator[Reading]:
    """Yields the Reading with a model for each saved run, which may be a column that is no longer taken for one."""
    plain, models = ModelColumns(reading.models[0].truth), []
    for name in names:
        columns = [column.name for column in table.columns if name.split("_")[0] in column.name.casefold()]
        alone = [
            own for column in columns for own in (replace(plain, score=column), replace(plain, predicted=(column,)))
        ]
        for model in (*reading.models, *alone, *(replace(plain, predicted=own.predicted) for own in reading.models)):
            if model.outputs and not any(misfits(replace(reading, models=(replace(model, name=name),)))[:2]):
                models.append(replace(model, name=name))
                break
    if models:
        yield replace(reading, models=tuple(models))


def _is_as_saved(result: Result, headline: Headline) -> bool:
    saved = headline.get(result.run.name)
    return saved is not None and saved.keys() <= result.metrics.keys() and not changed_metric(saved, result)


def _as_they_may_have_been(readings: Readings, known_runs: Sequence[str]) -> Iterator[Reading]:
    """Those releases matched labels less loosely, and may have found fewer models or another positive class."""
    for proposal in readings.proposals[:_MOST_PROPOSALS]:
        reading = replace(proposal.reading, label_map=readings.options.label_map)
        if reading.label_matching is LabelMatching.PUNCTUATION:
            reading = replace(reading, label_matching=LabelMatching.CASE)
        for models in _subsets(reading.models, known_runs):
            for own in _of_each_task(readings, replace(reading, models=models)):
                yield own
                yield from (replace(own, models=fewer) for fewer in _with_fewer_outputs(own.models))


def _subsets(models: Sequence[ModelColumns], known_runs: Sequence[str]) -> Iterator[tuple[ModelColumns, ...]]:
    """Yields the models that the saved runs are named after, and then each one alone, under its file's name."""
    if named := tuple(model for model in models if model.name and any(model.name in run for run in known_runs)):
        yield named
    yield from ((replace(model, name=""),) for model in models)
    yield tuple(models)


def _of_each_task(readings: Readings, reading: Reading) -> Iterator[Reading]:
    if reading.task is not Task.BINARY or reading.labels:
        yield reading
        return
    classes = classes_of(readings.candidates, reading)
    if len(classes) > 2:
        # Answers such as "yes." were a class of their own.
        models = (replace(model, score="", class_scores=()) if model.predicted else model for model in reading.models)
        yield replace(reading, task=Task.MULTICLASS, positive=None, models=tuple(models))
        return
    yield reading
    for name in () if readings.options.positive else classes:
        yield with_another_positive(readings.candidates, reading, name)


def _with_fewer_outputs(models: Sequence[ModelColumns]) -> Iterator[tuple[ModelColumns, ...]]:
    if any(model.predicted and (model.score or model.confidence) for model in models):
        yield tuple(replace(model, score="", confidence="") if model.predicted else model for model in models)
        yield tuple(replace(model, predicted=()) if model.score else model for model in models)
