"""What one answer on the import screen would give."""

from dataclasses import dataclass, replace

from workbench.core.options import Answer, Missing, Task
from workbench.core.reading import Reading
from workbench.core.reading_errors import ColumnsError, UnansweredError
from workbench.core.runs import TableRun
from workbench.evaluation.results.result import positive_choices
from workbench.evaluation.study import Study
from workbench.model.importing.column_roles import ColumnRoles, roles_in
from workbench.model.importing.result_preview import ResultPreview, preview_results
from workbench.model.importing.table_preview import TablePreview
from workbench.readers.opening import contents_of
from workbench.readers.tables.propose.class_labels import labels_of
from workbench.readers.tables.propose.label_maps import proposed_map, stray_labels
from workbench.readers.tables.propose.readings import Readings
from workbench.readers.tables.statement import with_answer
from workbench.utils.progress import Progress
from workbench.workspace.opening import open_request
from workbench.workspace.request import Request
from workbench.workspace.state import WorkspaceState

_STRAYS_LISTED = 200
_SHOWN_BY_THE_SCREEN = ("labels-unmatched", "labels-merged")


@dataclass(frozen=True)
class Stray:
    """A predicted label that the truth never has."""

    label: str
    rows: int
    proposal: str  # a true label, or "" for no answer


@dataclass(frozen=True)
class StrayLabels:
    strays: tuple[Stray, ...] = ()  # the commonest first
    count: int = 0  # of all of them, if only the commonest are listed
    true_labels: tuple[str, ...] = ()
    noun: str = "row"  # what a stray's count is of
    can_be_unanswered: bool = True


@dataclass(frozen=True)
class AnswerPreview:
    answer: Answer  # with the likeliest reply to any question that it left open
    question: str  # that question
    reading: Reading
    roles: ColumnRoles
    result: ResultPreview
    classes: tuple[str, ...]  # that could be the positive one, which stands first
    labels: StrayLabels


def preview_answer(request: Request, table: TablePreview, answer: Answer, progress: Progress) -> AnswerPreview:
    """Scores the table under the answer, without reading a file. Raises `InputError` if that gives no result."""
    question = ""
    try:
        study = _study_of(table.answered(request, answer), table, progress)
    except ColumnsError as error:
        reply = error.readings[0].answer if error.readings else None
        if reply is None:
            raise
        question, answer = error.finding, with_answer(answer, reply)
        study = _study_of(table.answered(request, answer), table, progress)
    results = [result for result in study.results if result.run.paths[0] == table.path]
    first = results[0]
    assert isinstance(first.run, TableRun)
    reading = first.run.read_as
    assert reading is not None
    options = table.answered(request, answer).state.imports.for_file(table.path)
    readings = replace(table.table, options=options).readings(reading)
    remarks = [note.message for note in first.input_notes if note.code not in _SHOWN_BY_THE_SCREEN]
    return AnswerPreview(
        answer,
        question,
        reading,
        roles_in(reading, readings.table),
        preview_results(results, f"{study.task.capitalize()}, {first.items.extent}", remarks),
        tuple(positive_choices(first)),
        _stray_labels(readings, reading),
    )


def _study_of(request: Request, table: TablePreview, progress: Progress) -> Study:
    state = WorkspaceState(request.state.paths, request.state.imports, readings=request.state.readings)
    try:
        contents = contents_of(table.planned, state.imports, progress, state.readings)
    except UnansweredError:
        # The window asks that once the columns are settled.
        contents = contents_of(table.planned, replace(state.imports, missing=Missing.SKIP), progress, state.readings)
    return open_request(Request(state), progress, contents).study


def _stray_labels(readings: Readings, reading: Reading) -> StrayLabels:
    if reading.task not in (Task.BINARY, Task.MULTICLASS) or reading.labels:
        return StrayLabels()
    labels = labels_of(readings.candidates, replace(reading, label_map=()))
    true_labels, counts = list(labels.counts[0]), stray_labels(labels)
    # Among numbered classes, one that the truth lacks is a class like the others.
    mapped = dict(reading.label_map)
    names = [name for name in counts if name in mapped or not name.isdecimal()]
    proposed = dict(proposed_map(names, true_labels))
    strays = (Stray(name, counts[name], proposed.get(name, mapped.get(name, ""))) for name in names[:_STRAYS_LISTED])
    return StrayLabels(tuple(strays), len(names), tuple(true_labels))
