"""What the copy of a table offers while it is being corrected, whatever its format."""

from typing import Any, Protocol

from workbench.utils.arrays import Ints


class CannotPatchError(Exception):
    """The file has a shape that can be read, but not written back."""


class Sheet(Protocol):
    """A row goes by its place, which is the line or the number that messages give, and a column by its header."""

    def get(self, place: int, column: str) -> Any: ...

    def put(self, place: int, column: str, value: Any) -> None:
        """None stands for a missing value."""

    def drop(self, place: int) -> None: ...

    def add_column(self, name: str, text: str) -> None:
        """Gives every row that text. It is the last change, and needs a table with a header."""

    def content(self) -> tuple[bytes, list[str]]:
        """Returns the file, and what it could not keep."""


def row_at(places: Ints, place: int) -> int:
    """Returns the index of a place among rising places."""
    # Given a number of another type, NumPy would convert the whole array for each search.
    return int(places.searchsorted(places.dtype.type(place)))


def holder_of(record: Any, column: str) -> tuple[dict[str, Any], str]:
    """Returns the mapping and the key that hold a column of a record. The column "a.b" may be b within a."""
    if isinstance(record, dict):
        for key, value in record.items():
            name = " ".join(key.split())
            if name == column:
                return record, key
            if column.startswith(f"{name}.") and isinstance(value, dict):
                return holder_of(value, column.removeprefix(f"{name}."))
    raise CannotPatchError
