"""A bounded cache of vectors on disk. It only saves time, so work goes on where it cannot be read or written."""

import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np

from workbench.utils.arrays import Floats

_KEPT = 100_000  # which take about 90 MB


class VectorCache:
    def __init__(self, path: Path, kept: int = _KEPT) -> None:
        self._path, self._kept = path, kept

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Floats]:
        """Returns the vectors of those keys that it has, and marks them as used."""
        found = {}
        with suppress(OSError, sqlite3.Error), self._opened() as database:
            for key in keys:
                for (vector,) in database.execute("SELECT vector FROM vectors WHERE key = ?", (key,)):
                    found[key] = np.frombuffer(vector, np.float16)
            database.executemany("UPDATE vectors SET used = ? WHERE key = ?", ((time.time(), key) for key in found))
        return found

    def put(self, vectors: Mapping[bytes, Floats]) -> None:
        """Those that were used longest ago make room."""
        rows = ((key, vector.astype(np.float16).tobytes(), time.time()) for key, vector in vectors.items())
        with suppress(OSError, sqlite3.Error), self._opened() as database:
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
            oldest = "SELECT rowid FROM vectors ORDER BY used DESC LIMIT -1 OFFSET ?"
            database.execute(f"DELETE FROM vectors WHERE rowid IN ({oldest})", (self._kept,))

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with closing(sqlite3.connect(self._path)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB, used REAL)")
            database.execute("CREATE INDEX IF NOT EXISTS by_use ON vectors (used)")
            yield database
