"""Telling a table that describes the open runs from one that holds a run of its own."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.options import OUTPUT_ROLES, ImportOptions
from workbench.core.runs import Run, TableRun
from workbench.readers.detection.formats.box_columns import has_box_columns
from workbench.readers.metadata.join import match_runs
from workbench.readers.sniff import is_plain_table, read_metadata
from workbench.readers.tables.cells.names import names_output
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.one_table import reads_unaided
from workbench.utils.progress import Progress


def is_metadata_of(runs: Sequence[Run], path: Path, options: ImportOptions, progress: Progress) -> bool:
    """Returns whether the file is a table that holds no predictions and joins the runs. A damaged file is not."""
    options = replace(options, metadata=path)
    try:
        table = read_metadata(options, runs, progress) if is_plain_table(path, options) else None
        if table is None or _holds_predictions(table, runs):
            return False
        match_runs(runs, table, options)
    except InputError:
        return False
    return True


def _holds_predictions(table: Table, runs: Sequence[Run]) -> bool:
    roles = (each for run in runs if isinstance(run, TableRun) for each in run.roles)
    outputs = {name.casefold() for role, name in roles if role in OUTPUT_ROLES}
    if has_box_columns(table) or any(names_output(name) or name.casefold() in outputs for name in table.headers):
        return True
    return reads_unaided(table)
