"""Tables that Python has given, which have a file only once a workspace or a corrected truth needs one."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from workbench.core.options import MemoryTable
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.formats.arrays import table_of_array
from workbench.readers.tables.formats.arrow import table_of_arrow


def table_in_memory(given: MemoryTable) -> Table:
    """Returns the table that its file would give."""
    is_array = isinstance(given.cells, np.ndarray)
    table = table_of_array(given.path, given.cells) if is_array else table_of_arrow(given.path, given.cells)
    return replace(table, class_names=given.class_names)


def write_memory_table(given: MemoryTable, path: Path) -> None:
    with path.open("wb") as file:
        if isinstance(given.cells, np.ndarray):
            np.save(file, given.cells)
            return
        with pa.ipc.new_file(file, given.cells.schema) as writer:
            writer.write_table(given.cells)
