"""From the planned tables to runs that can be compared."""

from collections.abc import Sequence
from dataclasses import replace

from workbench.core.options import ImportOptions, Role, Task
from workbench.core.reading import Reading
from workbench.core.reading_errors import ColumnsError, Offer, Question
from workbench.core.remedies import OptionValue
from workbench.core.runs import BinaryRun, MulticlassRun, TableRun
from workbench.readers.decide import Proposal, offers_of
from workbench.readers.files import plain_path
from workbench.readers.tables.builders.absent_items import Additions, with_absent_items
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.one_table import OneTable
from workbench.readers.tables.plan import PlannedTable, may_be_submission_and_solution
from workbench.readers.tables.statement import with_answer
from workbench.utils.progress import Progress
from workbench.utils.text import listed


def runs_of_tables(
    planned: Sequence[PlannedTable], options: ImportOptions, readings: Sequence[Reading], progress: Progress
) -> list[TableRun]:
    """Returns runs that agree on the task and on the positive class. A table with one of the `readings` follows it."""

    def read(options: ImportOptions, additions: Additions) -> list[TableRun]:
        runs = []
        for own in planned:
            progress(f"Understanding {own.table.path.name}", 0.5)
            table = replace(one_table(own, planned, options), added=additions.get(own.table.path, ()))
            runs += [_as_planned(run, own) for run in table.runs(_stored(own, readings))]
        return runs

    def read_alike(additions: Additions) -> list[TableRun]:
        runs = read(options, additions)
        if options.task is None and {type(run) for run in runs} == {BinaryRun, MulticlassRun}:
            return read(replace(options, task=Task.MULTICLASS), additions)
        pairs = [run.dataset.classes for run in runs if isinstance(run, BinaryRun)]
        if any(pair == pairs[0][::-1] for pair in pairs):
            # The rarer class is the positive one, and that must not differ between files.
            return read(replace(options, positive=pairs[0][1]), additions)
        return runs

    try:
        runs = read_alike({})
    except ColumnsError as error:
        tables = [own.table for own in planned if own.truth is None]
        if not error.readings and may_be_submission_and_solution(tables):
            raise _which_is_the_truth(tables, options) or error from None
        raise
    return with_absent_items(runs, options.missing, read_alike)


def one_table(own: PlannedTable, planned: Sequence[PlannedTable], options: ImportOptions) -> OneTable:
    """Returns one of the planned tables, with its own options and any answer that was given for its header."""
    table, options = own.table, options.for_file(own.table.path)
    answer = next((answer for answer in options.answers if answer.header == tuple(table.headers)), None)
    # A group says nothing of what the truth and the predictions are.
    states_columns = bool(options.model_columns) or any(role is not Role.GROUP for role, _ in options.columns)
    if answer and not states_columns and table.origin.has_header:
        options = with_answer(options, answer)
    is_like_the_others = all(other.table.headers == table.headers for other in planned)
    return OneTable(table, own.truth, options, file_in_options="" if is_like_the_others else str(table.path))


def _stored(own: PlannedTable, readings: Sequence[Reading]) -> Reading | None:
    """Returns the Reading of that file beside that truth, with their paths as they are given now."""
    paths = (own.table.path, own.truth.path if own.truth else None)
    wanted = [path and plain_path(path) for path in paths]
    for reading in readings:
        if [path and plain_path(path) for path in (reading.path, reading.truth_path)] == wanted:
            return replace(reading, path=paths[0], truth_path=paths[1])
    return None


def _as_planned(run: TableRun, own: PlannedTable) -> TableRun:
    model = f"{own.model} {run.model}" if run.model and own.is_model_stated else run.model or own.model
    notes, inventory = (*own.notes, *run.notes), (*run.inventory, *own.unused)
    return replace(run, model=model, split=own.split or run.split, notes=notes, inventory=inventory)


def _which_is_the_truth(tables: Sequence[Table], options: ImportOptions) -> Question | None:
    def offer(truth: Table) -> Offer:
        for table in tables:
            if table is not truth:
                OneTable(table, truth, options.for_file(table.path)).runs()
        return Offer(f"{truth.path.name} is the truth", (OptionValue("truth", str(truth.path)),))

    offers = list(offers_of([Proposal(table, 0) for table in reversed(tables)], offer, []))
    names = listed(table.path.name for table in tables)
    return Question(f"{names} have the same columns, and nothing shows which is the truth.", offers) if offers else None
