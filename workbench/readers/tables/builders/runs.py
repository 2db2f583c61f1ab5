"""From a table and its Reading to its runs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.inventory import InputItem
from workbench.core.notes import Note
from workbench.core.options import ImportOptions, Role, Task
from workbench.core.reading import Reading
from workbench.core.runs import ClassificationRun, MultilabelRun, TableRun
from workbench.readers.tables.builders.classification import classification_run
from workbench.readers.tables.builders.inventory import inventory_of
from workbench.readers.tables.builders.multilabel import multilabel_run
from workbench.readers.tables.builders.ranking import ranking_runs
from workbench.readers.tables.builders.regression import regression_run
from workbench.readers.tables.builders.rows import Rows
from workbench.readers.tables.builders.source import Source
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.joining.truth import refuse_repeated_ids
from workbench.utils.text import listed

_BUILDERS = {
    Task.BINARY: classification_run,
    Task.MULTICLASS: classification_run,
    Task.MULTILABEL: multilabel_run,
    Task.REGRESSION: regression_run,
}


def build_runs(
    table: Table, judgements: Table | None, reading: Reading, options: ImportOptions, warnings: Sequence[InputItem] = ()
) -> list[TableRun]:
    """Returns a run for each model and split. They have no names yet, and a lone model has none either.

    A separate truth has been joined to the table, unless it holds the `judgements` of a ranking. The `warnings` are
    those of unused columns.
    """
    rows = Rows(Source.of(table), reading, options)
    runs: list[TableRun] = []
    for run in ranking_runs(rows, judgements) if reading.task is Task.RANKING else _runs_by_row(rows):
        runs.append(run)
        if len(runs) > limits.RUNS:
            raise InputError(
                f"{table.path.name} holds more runs than the limit of {limits.RUNS}. Keep fewer in a file."
            )
    used = frozenset().union(*(run.used_columns for run in runs))
    inventory = inventory_of([table, judgements] if judgements else [table], runs, warnings)
    return [replace(run, used_columns=used, inventory=inventory, read_as=reading) for run in runs]


def _runs_by_row(rows: Rows) -> Iterator[TableRun]:
    reading = rows.reading
    dividers = [rows.side[role] for role in (Role.MODEL, Role.SPLIT, Role.FOLD) if role in rows.side]
    refuse_repeated_ids(rows.table, reading.join, dividers)
    for model in reading.models:
        run = _BUILDERS[reading.task](rows, model)
        run = replace(run, model=model.name, truth_labels=run.truth_labels or reading.labels)
        yield from rows.divided(_with_names(run, reading.class_names))


def _with_names(run: TableRun, names: Sequence[str]) -> TableRun:
    """Returns the run with those names for its classes, if these are numbers."""
    if not names or not isinstance(run, ClassificationRun | MultilabelRun):
        return run
    numbers = run.dataset.classes
    if all(number.isdecimal() and int(number) < len(names) for number in numbers):
        dataset: Any = replace(run.dataset, classes=tuple(names[int(number)] for number in numbers))
        return replace(run, dataset=dataset, class_numbers=numbers)
    if set(numbers) <= set(names):
        return run
    message = f"The class names were not used: they name the numbers 0 to {len(names) - 1}, but the classes are "
    return replace(run, notes=(*run.notes, Note("classes-unnamed", f"{message}{listed(numbers)}.")))
