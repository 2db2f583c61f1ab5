"""The table of table formats. A file is recognised by its content."""

import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.options import ImportOptions
from workbench.readers.files import first_bytes, read_text, unpacked_name
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.formats.arrays import read_npy, read_npz
from workbench.readers.tables.formats.arrow import read_arrow_stream, read_feather, read_parquet
from workbench.readers.tables.formats.delimited import read_delimited
from workbench.readers.tables.formats.memory import table_in_memory
from workbench.readers.tables.formats.records import read_records
from workbench.readers.tables.formats.trec import read_trec, trec_header
from workbench.readers.tables.formats.workbook import read_workbook
from workbench.utils.progress import Progress

_ZIP = b"PK\3\4"
_UNREAD_FORMATS = {  # by their first bytes
    "HDF5": (b"\x89HDF",),
    "MATLAB": (b"MATLAB",),
    "SQLite": (b"SQLite f",),
    "Avro": (b"Obj\1",),
    "Stata": (b"<stata_d",),
    "SPSS": (b"$FL2", b"$FL3"),
}


@dataclass(frozen=True)
class TableFormat:
    name: str
    suffixes: tuple[str, ...]  # for file dialogs
    recognises: Callable[[Path, ImportOptions], bool]
    read: Callable[[Path, ImportOptions, Progress], Table]


def _starting(*marks: bytes) -> Callable[[Path, ImportOptions], bool]:
    return lambda path, options: first_bytes(path).startswith(marks)


def _is_npz(path: Path, options: ImportOptions) -> bool:
    if not first_bytes(path).startswith(_ZIP):
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
    except (zipfile.BadZipFile, ValueError, OSError, NotImplementedError):
        raise InputError(f"{path.name} is a damaged or cut-off archive. Write it again.") from None
    if any(name.startswith("xl/") or name == "content.xml" for name in names):
        return False
    if not names or not all(name.endswith(".npy") for name in names):
        raise InputError(
            f"{path.name} is an archive, but no workbook or .npz file. Unpack it, or save the table as CSV."
        )
    return True


def _is_pickle(path: Path, options: ImportOptions) -> bool:
    """The oldest protocols have no mark at their start."""
    is_marked = first_bytes(path).startswith((b"\x80\2", b"\x80\3", b"\x80\4", b"\x80\5"))
    return is_marked or path.suffix.lower() in (".pkl", ".pickle", ".joblib")


def _refuse_pickle(path: Path, options: ImportOptions, progress: Progress) -> Table:
    raise InputError(f"{path.name} is a pickle, which can run code and is never loaded. Save it as Parquet or CSV.")


def _refuse_packed(path: Path, options: ImportOptions, progress: Progress) -> Table:
    raise InputError(f"{path.name} is packed, but not with gzip. Unpack it.")


def _from_memory(path: Path, options: ImportOptions, progress: Progress) -> Table:
    given = options.in_memory(path)
    assert given is not None
    return table_in_memory(given)


def _refuse(name: str, path: Path, options: ImportOptions, progress: Progress) -> Table:
    raise InputError(
        f"{path.name} is in the {name} format, which the workbench does not read. Save it as CSV or Parquet."
    )


def _is_arff(path: Path, options: ImportOptions) -> bool:
    lines = (line.strip() for line in read_text(path, options.encoding, 1 << 14).splitlines())
    return next((line for line in lines if line and not line.startswith("%")), "").lower().startswith("@relation")


def _is_json(path: Path, options: ImportOptions) -> bool:
    start = "".join(read_text(path, options.encoding, 4096).split())
    is_named = unpacked_name(path).suffix.lower() in (".json", ".jsonl", ".ndjson", ".jsonlines")
    return bool(start) and "\0" not in start and (start.startswith(("{", "[{", "[]", "[[")) or is_named)


# A file is tried as each of the binary tables, then as boxes, then as each of the text tables.
BINARY_TABLES = (
    TableFormat("Parquet", (".parquet", ".pq"), _starting(b"PAR1"), read_parquet),
    TableFormat("Feather", (".feather", ".arrow"), _starting(b"ARROW1"), read_feather),
    TableFormat("Arrow stream", (".arrow",), _starting(b"\xff\xff\xff\xff"), read_arrow_stream),
    TableFormat("NumPy array", (".npy",), _starting(b"\x93NUMPY"), read_npy),
    TableFormat("NumPy arrays", (".npz",), _is_npz, read_npz),
    TableFormat("Workbook", (".xlsx", ".xlsm", ".xls", ".ods"), _starting(_ZIP, b"\xd0\xcf\x11\xe0"), read_workbook),
    TableFormat("Pickle", (), _is_pickle, _refuse_pickle),
    *(TableFormat(name, (), _starting(*marks), partial(_refuse, name)) for name, marks in _UNREAD_FORMATS.items()),
    TableFormat("Packed", (), _starting(b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf"), _refuse_packed),
)
IN_MEMORY = TableFormat("Python values", (), lambda path, options: options.in_memory(path) is not None, _from_memory)
ARFF = TableFormat("ARFF", (), _is_arff, partial(_refuse, "ARFF"))
TREC = TableFormat("TREC", (".qrels", ".run", ".trec"), lambda *given: bool(trec_header(*given)), read_trec)
JSON = TableFormat("JSON", (".json", ".jsonl", ".ndjson", ".jsonlines"), _is_json, read_records)
DELIMITED = TableFormat("CSV", (".csv", ".tsv", ".txt", ".gz"), lambda path, options: True, read_delimited)
