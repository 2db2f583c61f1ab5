"""Which of several tables is the truth, and which model and split each of the others holds."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from workbench.core.errors import InputError
from workbench.core.inventory import InputItem
from workbench.core.notes import Note
from workbench.core.options import ImportOptions, Role
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.advice import overruled_by
from workbench.readers.split_names import model_names
from workbench.readers.tables.cells.ids import counts_rows, is_index, joint_keys
from workbench.readers.tables.cells.names import names_an_id, names_output, role_of
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.propose.join import join_of
from workbench.utils.text import shared_words

_TRUTH_FILE = re.compile(
    r"truth|qrel|solution|answer|actual|(?<![a-z])(gts?|true|gold|labels?|targets?|y_?test)(?![a-z])"
)
_PREDICTIONS_FILE = re.compile(r"pred|prob|score|logit|output|submission")


@dataclass(frozen=True, eq=False)
class PlannedTable:
    """A table of predictions, with what the files' names and the options say about it."""

    table: Table
    truth: Table | None
    model: str
    split: str | None = None
    is_model_stated: bool = False
    notes: tuple[Note, ...] = ()
    unused: tuple[InputItem, ...] = ()


def planned_tables(
    tables: Sequence[Table], splits: Sequence[tuple[str, Table]], truth: Table | None
) -> list[PlannedTable]:
    notes: tuple[Note, ...] = ()
    if truth is None and (truth := _truth_among(tables, len(tables) + len(splits))):
        tables = [table for table in tables if table is not truth]
        if not _has_truth(truth) or any(table.headers == truth.headers for table in tables):
            message = f"{truth.path.name} is taken for the truth."
            notes = (Note("truth-guessed", message, remedies=(overruled_by("truth"),)),)
    files = [*((table, table.stem, None) for table in tables), *_files_of_splits(splits)]
    stated_models = {name.rpartition(":")[0] for name, _ in splits}
    # A file with a truth of its own keeps it only where the separate truth is plainly meant for other files.
    lacking = [table for table, *_ in files if not (_has_own_truth(table, truth) and _has_outputs(table))]

    planned = []
    for table, model, split in files:
        if truth and lacking and table not in lacking and not _covers(truth, table):
            warning = f"It shares no ids with {table.path.name}, which was scored against its own truth."
            unused = (InputItem("file", truth.path.name, warning=warning),)
            planned.append(PlannedTable(table, None, model, split, model in stated_models, notes, unused))
        else:
            planned.append(PlannedTable(table, truth, model, split, model in stated_models, notes))
    return planned


def may_be_submission_and_solution(tables: Sequence[Table]) -> bool:
    return len(tables) > 1 and all(table.headers == tables[0].headers and not _has_outputs(table) for table in tables)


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
        pairs = [(table.column(own), truth.column(theirs)) for own, theirs in join_of(table, truth, ImportOptions())[0]]
        if pairs and not all(counts_rows(own) and is_index(own) for own, _ in pairs):
            own, theirs = joint_keys(pairs)
            return bool(np.isin(own, theirs).mean() > 0.5)
    return False


def _has_truth(table: Table) -> bool:
    return any(role_of(name) is Role.TRUTH for name in table.headers)


def _has_own_truth(table: Table, truth: Table | None) -> bool:
    """By a usual name, or by those that the separate truth gives it."""
    if truth is None or not (table.origin.has_header and truth.origin.has_header):
        return _has_truth(table)
    return _has_truth(table) or set(truth.headers) <= set(table.headers)


def _has_outputs(table: Table) -> bool:
    return any(map(names_output, table.headers))


def _lacks_a_pair(table: Table, truth: Table) -> bool:
    """Returns whether it is the truth, or is unlikely to hold both a truth and predictions."""
    values = [name for name in table.headers if name and not names_an_id(name)]
    is_unlike = table.headers != truth.headers and not _has_truth(table)
    return table is truth or len(values) < 2 or not table.origin.has_header or is_unlike


def _truth_among(tables: Sequence[Table], count: int) -> Table | None:
    """Returns the one table that holds no predictions, going by its columns, its name and its values."""
    # Some qrels call their grade a score.
    bare = [t for t in tables if not _has_outputs(t) or t.stem.lower().startswith("qrel")] if count > 1 else []
    unnamed = [table for table in bare if not _PREDICTIONS_FILE.search(table.stem.lower())]
    named = [table for table in unnamed if _TRUTH_FILE.search(table.stem.lower())]
    if len(named) == 1:
        return named[0]
    if len(unnamed) == 1 and len(bare) == count and all(_lacks_a_pair(table, unnamed[0]) for table in bare):
        return unnamed[0]
    if len(bare) == count > 1 and all(table.headers == bare[0].headers for table in bare):
        # A submission has the solution's columns, with scores or forecasts in place of its whole numbers.
        whole = [table for table in bare if not any(column.has_fractions for column in table.columns)]
        return whole[0] if len(whole) == 1 else None
    others_lack_one = any(not _has_truth(table) for table in tables if table not in bare)
    return bare[0] if len(bare) == 1 and others_lack_one else None
