"""NumPy's .npy and .npz files. Pickled objects are never loaded."""

import sys
import tokenize
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
from numpy.lib import format as npy
from numpy.typing import NDArray

from workbench.core.errors import InputError
from workbench.core.inventory import InputItem
from workbench.core.options import ImportOptions
from workbench.readers.files import check_unpacked, reading
from workbench.readers.tables.cells.column import Column, Origin
from workbench.readers.tables.cells.lists import element_columns
from workbench.readers.tables.cells.names import suggested_role
from workbench.readers.tables.cells.numbers import NumberStyle
from workbench.readers.tables.cells.table import Table, check_shape
from workbench.utils.progress import Progress
from workbench.utils.text import listed

_CLASS_LISTS = ("classes", "classes_", "class_names", "label_names", "target_names")


def read_npy(path: Path, options: ImportOptions, progress: Progress) -> Table:
    with _damage_explained(path), path.open("rb") as file:
        array = _array(path, file, path.stat().st_size)
    return table_of_array(path, array, options.encoding)


def table_of_array(path: Path, array: NDArray[Any], encoding: str = "utf-8") -> Table:
    return _table(path, {"values": array}, encoding, has_header=False)


def read_npz(path: Path, options: ImportOptions, progress: Progress) -> Table:
    arrays = {}
    with _damage_explained(path), zipfile.ZipFile(path) as archive:
        check_unpacked(path, sum(entry.file_size for entry in archive.infolist()))
        for entry in archive.infolist():
            with archive.open(entry) as file:
                arrays[entry.filename.removesuffix(".npy")] = _array(path, file, entry.file_size)
    names = [arrays.pop(key) for key in _CLASS_LISTS if key in arrays and len(arrays) > 1]
    rows = len(arrays[max(arrays, key=lambda key: (bool(suggested_role(key)), len(arrays[key])))])
    if misfits := [key for key, array in arrays.items() if len(array) != rows and suggested_role(key)]:
        raise InputError(f"{path.name}: {listed(misfits)} has {len(arrays[misfits[0]]):,} rows, and the rest {rows:,}.")
    unused = [key for key, array in arrays.items() if len(array) != rows]
    kept = {key: array for key, array in arrays.items() if key not in unused}
    return replace(
        _table(path, kept, options.encoding, has_header=True),
        inventory=tuple(
            InputItem("field", key, path.name, warning="There is no value for each row.") for key in unused
        ),
        class_names=_as_text(path, names[0], options.encoding).ravel().tolist() if names else (),
    )


def _as_text(path: Path, array: NDArray[Any], encoding: str) -> NDArray[Any]:
    with reading(path, encoding) if array.dtype.kind == "S" else nullcontext():
        text = np.strings.decode(array, encoding) if array.dtype.kind == "S" else array.astype(str)
    if text.size and np.ascontiguousarray(text, text.dtype.newbyteorder("=")).view(np.uint32).max() > sys.maxunicode:
        raise _damaged(path)
    return text


def _array(path: Path, file: IO[bytes], size: int) -> NDArray[Any]:
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, kind = read_header(file)
    if kind.hasobject:
        raise InputError(f"{path.name} holds pickled objects, which are never loaded. Save plain numbers or strings.")
    if np.prod(shape, dtype=object) * max(kind.itemsize, 1) > size:
        raise EOFError
    file.seek(0)
    return np.atleast_1d(npy.read_array(file, allow_pickle=False))


def _table(path: Path, arrays: dict[str, NDArray[Any]], encoding: str, *, has_header: bool) -> Table:
    if not (rows := len(next(iter(arrays.values())))):
        raise InputError(f"{path.name} has no rows.")
    origin = Origin(
        path, np.arange(1, rows + 1), "row", NumberStyle(), has_header or any(a.dtype.names for a in arrays.values())
    )
    parts = {
        field or name: array[field] if field else array
        for name, array in arrays.items()
        for field in array.dtype.names or [""]
    }
    columns: list[Column] = []
    for name, written in parts.items():
        array = written.reshape(rows, *(side for side in written.shape[1:] if side != 1))
        if array.ndim > 2 or not array.size or array.dtype.kind not in "biufUSM":
            raise InputError(
                f'{path.name}: "{name}" is {array.dtype} of shape {array.shape}. '
                "Save a label or a number for each row, or a row of class scores."
            )
        check_shape(path, rows, len(columns) + array.size // rows)
        is_text = array.dtype.kind in "USM"
        plain = _as_text(path, array, encoding) if is_text else array.astype(_plain_type(array.dtype), copy=False)
        if array.ndim == 2:
            columns += element_columns(name, plain, origin, name)
        else:
            columns.append(Column(name, pa.chunked_array([pa.array(plain)]), origin))
    return Table(origin, columns)


def _plain_type(kind: np.dtype[Any]) -> Any:
    if kind.kind == "f":
        return np.float32 if kind.itemsize <= 4 else np.float64
    return kind.newbyteorder("=")


@contextmanager
def _damage_explained(path: Path) -> Iterator[None]:
    with reading(path), warnings.catch_warnings(action="ignore"):
        try:
            yield
        except (
            ValueError,
            EOFError,
            SyntaxError,
            TypeError,
            RuntimeError,
            tokenize.TokenError,
            zipfile.BadZipFile,
            zlib.error,
        ):
            raise _damaged(path) from None


def _damaged(path: Path) -> InputError:
    return InputError(f"{path.name} is a damaged or cut-off NumPy file. Write it again.")
