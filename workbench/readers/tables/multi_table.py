"""From several tables to their runs: which is the truth, and what makes the runs comparable."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from workbench.core.errors import InputError
from workbench.core.inventory import InputItem
from workbench.core.notes import Note
from workbench.core.options import ImportOptions, Role, Task, merged_columns
from workbench.core.reading_errors import ColumnsError
from workbench.core.remedies import OptionValue, Remedy, remedy
from workbench.core.runs import BinaryRun, MulticlassRun, TableRun
from workbench.readers.advice import overruled_by
from workbench.readers.split_names import model_names
from workbench.readers.tables.build.absent_items import Additions, with_absent_items
from workbench.readers.tables.cells.ids import counts_rows, is_index, joint_keys
from workbench.readers.tables.cells.names import names_output, role_of
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.join_keys import join_columns
from workbench.readers.tables.run import table_runs
from workbench.utils.progress import Progress
from workbench.utils.text import listed, shared_words

_TRUTH_FILE = re.compile(
    r"truth|qrel|solution|answer|actual|(?<![a-z])(gts?|true|gold|labels?|targets?|y_?test)(?![a-z])"
)
_PREDICTIONS_FILE = re.compile(r"pred|prob|score|logit|output|submission")


def runs_of_tables(
    tables: Sequence[Table],
    splits: Sequence[tuple[str, Table]],
    truth: Table | None,
    options: ImportOptions,
    progress: Progress,
) -> list[TableRun]:
    notes = []
    if truth is None and (truth := _truth_among(tables, len(tables) + len(splits))):
        tables = [table for table in tables if table is not truth]
        if not _has_truth(truth) or any(table.headers == truth.headers for table in tables):
            message = f"{truth.path.name} is taken for the truth."
            notes.append(Note("truth-guessed", message, remedies=(overruled_by("truth"),)))
    files = [*((table, table.stem, None) for table in tables), *_files_of_splits(splits)]
    # A file with a truth of its own keeps it only where the separate truth is plainly meant for other files.
    lacking = [table for table, *_ in files if not (_has_own_truth(table, truth) and _has_outputs(table))]
    apart = [table for table, *_ in files if truth and lacking and table not in lacking and not _covers(truth, table)]

    def read(options: ImportOptions, additions: Additions) -> list[TableRun]:
        runs = []
        for table, model, split in files:
            progress(f"Understanding {table.path.name}", 0.5)
            try:
                own_options = _answered(table, options.for_file(table.path))
                own = table_runs(table, None if table in apart else truth, own_options, additions.get(table.path, ()))
            except ColumnsError as error:
                if truth is None and not error.hints and _may_be_submission_and_solution(tables):
                    error.advice = (_which_is_the_truth(tables),)
                error.offer(error.hints, is_one_of_several=len(files) > 1)
                raise
            unused = []
            if truth and table in apart:
                warning = f"It shares no ids with {table.path.name}, which was scored against its own truth."
                unused.append(InputItem("file", truth.path.name, warning=warning))
            runs += [
                replace(
                    run,
                    model=_model_name(run.model, model, is_stated=model in stated_models),
                    split=split or run.split,
                    notes=(*notes, *run.notes),
                    inventory=(*run.inventory, *unused),
                )
                for run in own
            ]
        return runs

    stated_models = {name.rpartition(":")[0] for name, _ in splits}

    def read_alike(additions: Additions) -> list[TableRun]:
        """Returns runs that agree on the task and on the positive class."""
        runs = read(options, additions)
        if options.task is None and {type(run) for run in runs} == {BinaryRun, MulticlassRun}:
            return read(replace(options, task=Task.MULTICLASS), additions)
        pairs = [run.dataset.classes for run in runs if isinstance(run, BinaryRun)]
        if any(pair == pairs[0][::-1] for pair in pairs):
            # The rarer class is the positive one, and that must not differ between files.
            return read(replace(options, positive=pairs[0][1]), additions)
        return runs

    return with_absent_items(read_alike({}), [table for table, *_ in files], options.missing, read_alike)


def _model_name(in_file: str, of_file: str, *, is_stated: bool) -> str:
    return f"{of_file} {in_file}" if in_file and is_stated else in_file or of_file


def _files_of_splits(splits: Sequence[tuple[str, Table]]) -> list[tuple[Table, str, str]]:
    """Returns each file with its model and its split. Without MODEL:, a split that repeats shows several models."""
    bare = [(name, table) for name, table in splits if ":" not in name]
    shared = shared_words([table.stem for _, table in bare]).rstrip("-_. ")
    models = dict.fromkeys((table for _, table in bare), shared if len(shared) > 2 else "model")
    if len({name.casefold() for name, _ in bare}) < len(bare):
        models = dict(zip(models, model_names([table.path for table in models]), strict=True))

    files = []
    for name, table in splits:
        model, _, split = map(str.strip, name.rpartition(":"))
        files.append((table, model or models.get(table, "model"), split))
    if twice := [key for key, count in Counter((model, split) for _, model, split in files).items() if count > 1]:
        raise InputError(
            f'Two files are the split "{twice[0][1]}".',
            remedy("Name their models: ", OptionValue("split", "MODEL:NAME=FILE"), "."),
        )
    return files


def _covers(truth: Table, table: Table) -> bool:
    """Whether the truth has most of the table's ids. Row numbers show nothing, as every split has them."""
    with suppress(InputError):
        pairs = join_columns(table, truth, ImportOptions())
        if pairs and not all(counts_rows(own) and is_index(own) for own, _ in pairs):
            own, theirs = joint_keys(pairs)
            return bool(np.isin(own, theirs).mean() > 0.5)
    return False


def _answered(table: Table, options: ImportOptions) -> ImportOptions:
    answer = next((each for each in options.answers if each.header == tuple(table.headers)), None)
    # A group says nothing of what the truth and the predictions are.
    names_columns = any(role is not Role.GROUP for role, _ in options.columns)
    if answer is None or names_columns or not table.origin.has_header:
        return options
    return replace(
        options,
        columns=merged_columns(answer.columns, options.columns),
        task=options.task or answer.task,
        positive=options.positive or answer.positive,
        scores=options.scores or answer.scores,
        exact_labels=options.exact_labels or answer.exact_labels,
    )


def _has_truth(table: Table) -> bool:
    return any(role_of(name) is Role.TRUTH for name in table.headers)


def _has_own_truth(table: Table, truth: Table | None) -> bool:
    """By a usual name, or by those that the separate truth gives it."""
    if truth is None or not (table.origin.has_header and truth.origin.has_header):
        return _has_truth(table)
    return _has_truth(table) or set(truth.headers) <= set(table.headers)


def _has_outputs(table: Table) -> bool:
    return any(map(names_output, table.headers))


def _may_be_submission_and_solution(tables: Sequence[Table]) -> bool:
    return len(tables) > 1 and all(table.headers == tables[0].headers and not _has_outputs(table) for table in tables)


def _which_is_the_truth(tables: Sequence[Table]) -> Remedy:
    finding = (
        f"{listed(table.path.name for table in tables)} have the same columns, and nothing shows which is the truth."
    )
    return remedy(f"{finding} Name it with ", OptionValue("truth", "FILE"), ".")


def _truth_among(tables: Sequence[Table], count: int) -> Table | None:
    """Returns the one table that holds no predictions, going by its columns, its name and its values."""
    # Some qrels call their grade a score.
    bare = [t for t in tables if not _has_outputs(t) or t.stem.lower().startswith("qrel")] if count > 1 else []
    named = [t for t in bare if _TRUTH_FILE.search(t.stem.lower()) and not _PREDICTIONS_FILE.search(t.stem.lower())]
    if len(named) == 1:
        return named[0]
    if len(bare) == count > 1 and all(table.headers == bare[0].headers for table in bare):
        # A submission has the solution's columns, with scores or forecasts in place of its whole numbers.
        whole = [table for table in bare if not any(column.has_fractions for column in table.columns)]
        return whole[0] if len(whole) == 1 else None
    others_lack_one = any(not _has_truth(table) for table in tables if table not in bare)
    return bare[0] if len(bare) == 1 and others_lack_one else None
