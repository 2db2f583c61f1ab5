"""Parquet, Feather and Arrow stream files."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from workbench.core.errors import InputError
from workbench.core.options import ImportOptions
from workbench.readers.files import check_unpacked, reading
from workbench.readers.tables.cells.arrow_types import with_range_index
from workbench.readers.tables.cells.table import Table, check_shape
from workbench.readers.tables.formats.arrow_input import native_file
from workbench.readers.tables.formats.summary_rows import typed_table
from workbench.utils.progress import Progress

_VALUES_A_BATCH = 20_000_000


def read_parquet(path: Path, options: ImportOptions, progress: Progress) -> Table:
    from pyarrow import parquet  # a slow import, which other formats need not pay for

    with _opened(path, "Parquet") as file:
        content = parquet.ParquetFile(file)
        facts = content.metadata
        check_shape(path, facts.num_rows, facts.num_columns)
        check_unpacked(path, sum(facts.row_group(index).total_byte_size for index in range(facts.num_row_groups)))
        batches = content.iter_batches(min(_VALUES_A_BATCH // max(facts.num_columns, 1), 2**20))
        return _gathered(path, batches, content.schema_arrow, facts.num_rows, progress)


def read_feather(path: Path, options: ImportOptions, progress: Progress) -> Table:
    with _opened(path, "Feather") as file:
        content = pa.ipc.open_file(file)
        batches = map(content.get_batch, range(content.num_record_batches))
        return _gathered(path, batches, content.schema, 0, progress)


def read_arrow_stream(path: Path, options: ImportOptions, progress: Progress) -> Table:
    with _opened(path, "Arrow") as file:
        content = pa.ipc.open_stream(file)
        return _gathered(path, content, content.schema, 0, progress)


def _gathered(path: Path, batches: Iterable[pa.RecordBatch], schema: pa.Schema, rows: int, progress: Progress) -> Table:
    """Repeated values take next to no room in the file, so the size is watched as it grows."""
    kept, size, done = [], 0, 0
    for batch in batches:
        size, done = size + batch.get_total_buffer_size(), done + batch.num_rows
        check_unpacked(path, size)
        progress(f"Reading {path.name}", done / rows if rows else 0)
        batch.validate(full=True)
        kept.append(batch)
    return table_of_arrow(path, pa.Table.from_batches(kept, schema))


def table_of_arrow(path: Path, cells: pa.Table) -> Table:
    return typed_table(path, with_range_index(cells))


@contextmanager
def _opened(path: Path, kind: str) -> Iterator[pa.NativeFile]:
    with reading(path):
        file = native_file(path)
        try:
            yield file
        except (pa.ArrowException, OSError, ValueError, MemoryError):
            raise InputError(f"{path.name} is a damaged or cut-off {kind} file. Write it again.") from None
