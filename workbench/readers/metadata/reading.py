"""Reading a table of metadata, whose header has none of the names that a table of predictions is known by."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.options import ImportOptions, Role
from workbench.core.reading_errors import EncodingError
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import Run, TableRun
from workbench.readers.metadata.image_keys import IMAGE_HEADERS
from workbench.readers.tables.cells.table import Table

_KEY_ROLES = (Role.ID, Role.IMAGE, Role.QUERY)


def metadata_table(
    path: Path, options: ImportOptions, runs: Sequence[Run], read: Callable[[ImportOptions], Table]
) -> Table:
    """Returns what `read` gives under options that let it find the header and the sheet by the runs' keys."""
    # A sheet that is named for all files is meant for the predictions, if they have sheets.
    has_sheets = any(item.kind == "sheet" for run in runs for item in run.inventory)
    options = replace(options, sheet=None if has_sheets else options.sheet).for_file(path)
    keys = [name for run in runs if isinstance(run, TableRun) for role, name in run.roles if role in _KEY_ROLES]
    keys = [name.casefold() for name in keys if name] or [*IMAGE_HEADERS, "file_name", "image_id"]
    try:
        table = read(_knowing(options, keys))
        first_row = [column.cell(0).strip().casefold() for column in table.columns]
        if set(keys) & set(first_row) and not set(keys) & set(map(str.casefold, table.headers)):
            # One known name was too few to tell the header from the headings of groups above it.
            return read(_knowing(options, first_row))
    except EncodingError:
        encoding = OptionValue("encoding", f"{path.name}:cp1252")
        advice = remedy("Save it as UTF-8, or name its encoding, as in ", encoding)
        raise InputError(f"The metadata {path.name} is not {options.encoding} text.", advice) from None
    return table


def _knowing(options: ImportOptions, names: Iterable[str]) -> ImportOptions:
    return replace(options, columns=(*options.columns, *((Role.ID, name) for name in names)), file_options=())
