"""From a table to its runs: the task, as the values show it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.core import limits
from workbench.core.datasets import RegressionDataset
from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.options import Hint, ImportOptions, Role, Task
from workbench.core.predictions import RegressionPredictions
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import ClassificationRun, MultilabelRun, RegressionRun, TableRun
from workbench.readers.tables.build.added_rows import AddedRows, with_added_rows
from workbench.readers.tables.build.classification import classification_run
from workbench.readers.tables.build.inventory import inventory_of
from workbench.readers.tables.build.multilabel import multilabel_run, one_hot_roles
from workbench.readers.tables.build.ranking import is_ranking, ranking_runs
from workbench.readers.tables.build.rows import Gaps, Reading
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.labels import are_off_by_one, read_labels
from workbench.readers.tables.cells.lists import with_vectors_spread
from workbench.readers.tables.cells.names import names_output, role_of
from workbench.readers.tables.cells.numbers import marks_that_fit
from workbench.readers.tables.cells.spelling import is_whole_number
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.hints import tried_hints
from workbench.readers.tables.joining.truth import with_truth
from workbench.readers.tables.own_labels import check_own_labels
from workbench.readers.tables.propose.bounds import bound_values
from workbench.readers.tables.propose.side_roles import SideRoles, side_roles, without_false_model
from workbench.readers.tables.propose.wide import Wide, find_wide
from workbench.readers.tables.roles import RoleFinder, Roles
from workbench.readers.tables.unpack.nested_fields import with_nested_fields
from workbench.readers.tables.unpack.positive_column import with_positive_read
from workbench.readers.tables.unpack.top_k import with_top_classes_read
from workbench.utils.arrays import Floats
from workbench.utils.text import listed

# Up to this many different whole numbers are taken for classes without further evidence.
_MANY_VALUES = 5_000
_OFTEN_EXACT = 0.3  # of the predictions, which shows that whole numbers are classes
_FEW_CLASSES = 20


def table_runs(
    table: Table, truth: Table | None, options: ImportOptions, added: Sequence[AddedRows] = ()
) -> list[TableRun]:
    """Returns a run for each model and split. They have no names yet, and a lone model has none either.

    A ColumnsError that it raises offers hints that have been tried.
    """
    table = _without_ignored(with_nested_fields(table, options), options)
    truth = truth and _without_ignored(with_nested_fields(truth, options), options)
    table, options = with_positive_read(table, options)
    if truth:
        truth, options = with_positive_read(truth, options)
    if is_ranking(table, truth, options):
        with tried_hints(table, options, lambda sample, said: ranking_runs(sample, truth, said), by_evidence=False):
            return list(ranking_runs(with_added_rows(table, added), truth, options))
    table = with_added_rows(with_truth(table, truth, options) if truth else table, added)
    with tried_hints(table, options, _runs_by_row, by_evidence=True):
        return _runs_by_row(table, options)


def _without_ignored(table: Table, options: ImportOptions) -> Table:
    ignored = {name.casefold() for name in options.names_of(Role.IGNORE)}
    return table.setting_aside(
        {c: "" for c in table.columns if {c.name.casefold(), c.written_name.casefold()} & ignored}
    )


def _runs_by_row(table: Table, options: ImportOptions) -> list[TableRun]:
    table = with_top_classes_read(table, options)
    said = {name.casefold() for _, name in options.columns}
    wanted = [
        column
        for column in table.columns
        if column.written_name.casefold() in said or names_output(column.hint) or role_of(column.hint) is Role.TRUTH
    ]
    table = with_vectors_spread(table, wanted)
    side: SideRoles = {
        role: column for role, column in side_roles(table, options).items() if role not in (Role.QUERY, Role.ITEM)
    }
    if wide := find_wide(Reading(table, side, options)):
        reading = Reading(table, without_false_model(side, list(wide.truth.gaps), options), options)
        runs = [replace(_run_of_labels(reading, wide), truth_labels=tuple(wide.labels))]
        warnings = wide.unscored
    else:
        finder = RoleFinder(table, side, options)
        reading = Reading(table, without_false_model(side, [finder.truth], options), options)
        runs, warnings = _runs_of_models(reading, finder), finder.unused_bounds()
    used = frozenset().union(*(run.used_columns for run in runs))
    inventory = inventory_of([table], runs, options, warnings)
    parts: list[TableRun] = []
    for run in runs:
        parts += reading.divided(_with_names(replace(run, used_columns=used, inventory=inventory), table))
        if len(parts) > limits.RUNS:
            raise InputError(
                f"{table.path.name} holds more runs than the limit of {limits.RUNS}. Keep fewer in a file."
            )
    return parts


def _run_of_labels(reading: Reading, wide: Wide) -> TableRun:
    if (roles := one_hot_roles(reading, wide)) is None:
        return multilabel_run(reading, wide)
    run = classification_run(reading, roles)
    advice = remedy("If a row may have more, give ", OptionValue("task", "multilabel"), ".")
    note = Note("one-hot", "Each row has exactly one label.", remedies=(advice,))
    return replace(run, notes=(*wide.notes, note, *run.notes))


def _runs_of_models(reading: Reading, finder: RoleFinder) -> list[TableRun]:
    table, options = reading.table, reading.options
    undecided = options.task is None
    are_quantities = options.task == Task.REGRESSION or (undecided and _is_plainly_a_quantity(table, finder.truth))
    if not are_quantities:
        classes = read_labels(table, [finder.truth], exact=options.exact_labels).names
        if not classes:
            raise InputError(f'{table.path.name}: column "{finder.truth.name}", the truth, has no values.')
        models = finder.for_classes(classes)
        are_quantities = undecided and all(map(is_whole_number, classes)) and _are_quantities(table, models[0], classes)
    if are_quantities:
        models = finder.for_quantities()
    if len(models) > limits.RUNS:
        raise table.ask(f"{len(models):,} columns look like models, and the limit is {limits.RUNS} runs.")

    runs: list[TableRun] = []
    for roles in models:
        run = _regression_run(reading, roles) if are_quantities else classification_run(reading, roles)
        doubts = check_own_labels(table, run, roles, options, is_guessed=finder.truth_is_guessed)
        runs.append(
            replace(run, model=roles.model if len(models) > 1 else "", notes=(*finder.notes, *doubts, *run.notes))
        )
    return runs


def _with_names(run: TableRun, table: Table) -> TableRun:
    """Classes that are numbers take the names that the file, or a list of names, gives them."""
    names = table.class_names
    if not names or not isinstance(run, ClassificationRun | MultilabelRun):
        return run
    numbers = run.dataset.classes
    if all(each.isdecimal() and int(each) < len(names) for each in numbers):
        dataset: Any = replace(run.dataset, classes=tuple(names[int(each)] for each in numbers))
        return replace(run, dataset=dataset, class_numbers=numbers)
    if set(numbers) <= set(names):
        return run
    message = f"The class names were not used: they name the numbers 0 to {len(names) - 1}, but the classes are "
    return replace(run, notes=(*run.notes, Note("classes-unnamed", f"{message}{listed(numbers)}.")))


def _is_plainly_a_quantity(table: Table, truth: Column) -> bool:
    """Fractions, the likes of $900 and 1,200, which no class is named, or very many values that are seldom hit."""
    if truth.has_fractions or not truth.is_numeric:
        return truth.has_fractions
    texts = truth.spellings[0]
    if len(texts) <= _MANY_VALUES:
        return any(marks_that_fit(text) and not is_whole_number(text) for text in texts)
    predictions = (each for each in table.columns if role_of(each.hint) is Role.PREDICTED and each is not truth)
    hits = (_share_hit(truth.numbers, each.numbers) for each in predictions if each.is_numeric)
    return len(texts) > limits.CLASSES or max(hits, default=0) < _OFTEN_EXACT


def _share_hit(truth: Floats, predicted: Floats) -> float:
    is_filled = ~np.isnan(predicted)
    return float(np.mean(truth[is_filled] == predicted[is_filled])) if is_filled.any() else 0


def _are_quantities(table: Table, roles: Roles, classes: tuple[str, ...]) -> bool:
    """Whether a truth of whole numbers counts something, or else names classes."""
    output = roles.predicted or roles.score
    if roles.class_scores or output is None or not output.is_numeric:
        return False
    if len(classes) <= 2:
        # Two prices are not two classes, but two codes and a score are.
        far_from_codes = all(abs(float(name)) > _FEW_CLASSES for name in classes)
        return far_from_codes and output.has_fractions and np.nanmin(np.abs(output.numbers)) > 1
    if output.has_fractions:
        if np.nanmin(output.numbers) >= 0 and np.nanmax(output.numbers) <= 1:
            raise table.ask(
                f'"{output.name}" looks like one probability, but the truth has {len(classes)} values: '
                f"{listed(classes)}.",
                Hint(task=Task.REGRESSION),
                advice="If they are classes, give each a column of probabilities.",
            )
        return True
    labels = read_labels(table, [roles.truth, output], exact=False)
    is_filled = (labels.codes[0] >= 0) & (labels.codes[1] >= 0)
    truth, predicted = (own[is_filled] for own in labels.codes) if is_filled.any() else labels.codes
    true_names, predicted_names = ([labels.names[code] for code in np.unique(own[own >= 0])] for own in labels.codes)
    if are_off_by_one(true_names, predicted_names):
        return False  # classes in two codes, which are refused as such
    repeated = 2 * len(labels.names) <= table.rows
    exact_share = np.mean(truth == predicted)
    if np.isin(predicted, truth).mean() < 0.5:
        return True
    if exact_share >= _OFTEN_EXACT or (len(labels.names) <= _FEW_CLASSES and repeated):
        return False
    raise table.ask(
        f'"{roles.truth.name}" holds {len(classes):,} different whole numbers, which may be classes or quantities.',
        Hint(task=Task.REGRESSION),
        Hint(task=Task.MULTICLASS),
    )


def _regression_run(reading: Reading, roles: Roles) -> RegressionRun:
    truth_gaps, output_gaps = ({column: np.isnan(column.numbers)} for column in roles.columns)
    fields, notes = reading.rows_in_use(Gaps(truth_gaps, output_gaps), can_count=False)
    truth, predicted = (column.numbers[fields.kept].astype(float, copy=False) for column in roles.columns)
    for column, values in zip(roles.columns, (truth, predicted), strict=True):
        if np.abs(values).max() > limits.MAGNITUDE:
            row = int(fields.kept[np.argmax(np.abs(values))])
            raise column.fault(row, f"is past the limit of {limits.MAGNITUDE:g}. Correct it, or leave it empty")
    predictions = RegressionPredictions(predicted=predicted)
    if roles.bounds:
        lower, upper, of_bounds = bound_values(roles.bounds, fields.kept, reading.table)
        predictions = replace(predictions, lower=lower, upper=upper, level=roles.bounds.level)
        notes += of_bounds
    return RegressionRun(
        **fields.run,
        **reading.described(roles.by_role),
        notes=tuple(notes),
        dataset=RegressionDataset(**fields.dataset, truth=truth),
        predictions=predictions,
    )
