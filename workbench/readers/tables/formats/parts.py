"""A table that Spark, Dask, Hive, DuckDB or pandas wrote as a folder of parts."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from workbench.core.errors import InputError
from workbench.core.inventory import InputItem
from workbench.readers.files import check_unpacked, folder_contents, plain_path
from workbench.readers.tables.cells.spelling import natural_order
from workbench.readers.tables.cells.table import NoRowsError, Table, new_table
from workbench.utils.text import counted

_TABLE_SUFFIX = re.compile(r"\.(parquet|pq|feather|arrow|ipc|csv|tsv|jsonl?)(\.gz)?$", re.IGNORECASE)
_JSON_SUFFIX = re.compile(r"\.jsonl?(\.gz)?$", re.IGNORECASE)
# Programs give parts these names. A person's names, such as old and new or model_1 and model_2, mean several models.
_PART_NAME = re.compile(r"(part|chunk|shard|data)[-._]?\d|[0-9a-f]{8}[-0-9a-f_]*\.|\d{5,}[_.]", re.IGNORECASE)
_HIVE_NAME = re.compile(r"\d{6}_\d+(_copy_\d+)?")
_SHARD_NAME = re.compile(r"(.*)-\d{5}-of-\d{5}")
_MARKERS = ("_SUCCESS", "_metadata", "_common_metadata")
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def parts_in(folder: Path) -> list[Path]:
    """Returns the parts in order, also from partitions such as split=test. It is empty for any other folder."""
    files, subfolders = folder_contents(folder)
    parts = [file for file in files if not file.name.startswith("_")]
    if not all("=" in each.name and not each.is_symlink() for each in subfolders):
        return []
    if not all(_TABLE_SUFFIX.search(file.name) or _HIVE_NAME.fullmatch(file.name) for file in parts):
        return []
    shards = {found and found[1] for found in (_SHARD_NAME.match(file.name) for file in parts)}
    # LabelMe's files are JSON too, and are named after images, which are often numbered.
    are_named = all(_PART_NAME.match(f.name) and (f.suffix != ".json" or f.name.startswith("part")) for f in parts)
    is_marked = "=" in folder.name or any(file.name in _MARKERS for file in files)
    if not (are_named or is_marked or (len(shards) == 1 and None not in shards)):
        return []
    nested = [parts_in(each) for each in subfolders]
    if any(not own and any(folder_contents(each)) for each, own in zip(subfolders, nested, strict=True)):
        return []
    return sorted([*parts, *(part for own in nested for part in own)], key=lambda file: natural_order(file.as_posix()))


def read_parts(folder: Path, read: Callable[[Path], Table]) -> Table:
    """Returns the parts' rows as one table, with a column for each key of the partitions."""
    folder, tables, size = plain_path(folder), list[Table](), 0
    for path in parts_in(folder):
        with suppress(NoRowsError):
            tables.append(read(path))
            size += sum(column.cells.nbytes for column in tables[-1].columns)
            check_unpacked(folder, size)
    if not tables:
        raise InputError(f"{folder.name} has no rows in any of its parts.")

    parts = [_with_partitions(table, folder) for table in tables]
    # Spark leaves a field out of its JSON where it is null, so a part may lack a column.
    are_records = all(_JSON_SUFFIX.search(table.path.name) for table in tables)
    if are_records or all(part.column_names == parts[0].column_names for part in parts):
        with suppress(pa.ArrowException):
            cells = pa.concat_tables(parts, promote_options="permissive")
            items = [
                InputItem("file", each.path.relative_to(folder).as_posix(), folder.name, "part") for each in tables
            ]
            return replace(
                new_table(folder, cells, has_header=tables[0].origin.has_header),
                notes=tuple(dict.fromkeys(note for table in tables for note in table.notes)),
                facts=(counted(len(tables), "part"),),
                inventory=tuple(items),
            )
    raise InputError(f"The parts in {folder.name} differ in their columns. Give them as separate files.")


def _with_partitions(table: Table, folder: Path) -> pa.Table:
    cells = pa.table([column.cells for column in table.columns], names=table.headers)
    for name in table.path.relative_to(folder).parent.parts:
        key, _, value = map(unquote, name.partition("="))
        if key not in cells.column_names:
            cells = cells.append_column(key, pa.repeat("" if value == _NO_PARTITION else value, table.rows))
    return cells
