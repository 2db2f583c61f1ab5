"""Input for Arrow's readers that holds no Python object.

Arrow reads ahead on threads of its own, which free their buffers after the reader has returned. To free a Python
object, such a thread must take the interpreter lock, and that aborts the process if Python has begun to exit.
So Arrow is never given a Python file, Python bytes or an encoding, for which it would call a Python codec; and a
streaming reader is never given a callback.
"""

import codecs
import io
import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import pyarrow as pa

from workbench.readers.files import open_bytes

_CHUNK_CHARACTERS = 1 << 20


def native_file(path: Path) -> pa.NativeFile:
    """Returns the file's bytes as they are. Leave it to Arrow to close, as it may still be reading ahead."""
    return pa.OSFile(os.fsencode(path))


def native_utf8(path: Path, encoding: str) -> pa.NativeFile:
    """Returns the file's text in UTF-8, unpacked if it is gzipped."""
    with open_bytes(path, whole=True) as file:
        is_plain_file = isinstance(file, io.BufferedReader)
        if is_plain_file and codecs.lookup(encoding).name == "utf-8":
            return native_file(path)
        with io.TextIOWrapper(file, encoding, newline="") as text:
            return native_copy(chunk.encode() for chunk in iter(partial(text.read, _CHUNK_CHARACTERS), ""))


def native_copy(chunks: Iterable[bytes]) -> pa.NativeFile:
    """Returns the bytes, copied into Arrow's own memory."""
    copy = pa.BufferOutputStream()
    for chunk in chunks:
        copy.write(chunk)
    return pa.BufferReader(copy.getvalue())
