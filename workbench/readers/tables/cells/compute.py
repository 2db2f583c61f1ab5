"""The functions of `pyarrow.compute`, which is imported at the first call. It is slow to load, and boxes need none."""

from typing import Any


def __getattr__(name: str) -> Any:
    import pyarrow.compute

    return getattr(pyarrow.compute, name)
