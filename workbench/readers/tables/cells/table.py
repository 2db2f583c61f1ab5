"""A table as it was written, perhaps with the columns of a separate truth joined to it."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import pyarrow as pa

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.inventory import InputItem
from workbench.core.notes import Note
from workbench.core.options import OUTPUT_ROLES, Role
from workbench.core.reading_errors import ColumnsError, Offer
from workbench.core.remedies import Remedy, remedy
from workbench.readers.files import unpacked_name
from workbench.readers.tables.cells.arrow_types import PANDAS_INDEX, with_plain_types
from workbench.readers.tables.cells.column import Column, Origin, is_text, spread
from workbench.readers.tables.cells.numbers import NumberStyle, number_style
from workbench.utils.arrays import Ints
from workbench.utils.caching import cached_property


class NoRowsError(InputError):
    """The file is sound, but empty."""


@dataclass(frozen=True, eq=False)
class SeparateTruth:
    """All the items of a truth that has a file of its own, including those that the predictions lack."""

    columns: Mapping[str, Column]  # with all their rows, by the names that the table of predictions has for them
    rows: Ints  # one for each item
    partners: Ints  # the item in each row of the table of predictions, or -1


@dataclass(frozen=True, eq=False)
class Table:
    """The columns of a file, all of one length, with those of a separate truth once that has been joined."""

    origin: Origin
    columns: Sequence[Column]
    notes: tuple[Note, ...] = ()
    facts: tuple[str, ...] = ()  # for the line that says what was understood
    class_names: Sequence[str] = ()  # in the order of their numbers, if the file lists them
    sheets: tuple[str, ...] = ()
    summary_places: tuple[int, ...] = ()  # of the file's rows that only sum up others, and were left out
    inventory: tuple[InputItem, ...] = ()  # its sheets, parts and fields; the columns are added once they have roles
    truth_path: Path | None = None
    truth_columns: Sequence[Column] = ()  # those of the columns that came from there
    separate_truth: SeparateTruth | None = None
    added_rows: int = 0  # how many of its last rows the file does not list. They have no prediction
    metadata_columns: Sequence[Column] = ()  # those that came from the metadata, and can have no role
    set_aside: Mapping[Column, str] = field(
        default_factory=dict
    )  # further columns, with no role: each with its warning

    @property
    def path(self) -> Path:
        return self.origin.path

    @property
    def stem(self) -> str:
        return unpacked_name(self.path).stem

    @property
    def paths(self) -> tuple[Path, ...]:
        return (self.path, self.truth_path) if self.truth_path else (self.path,)

    @property
    def rows(self) -> int:
        return len(self.origin.places)

    @property
    def place_name(self) -> str:
        return self.origin.place_name

    @cached_property
    def headers(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def own_columns(self) -> list[Column]:
        joined = set(self.truth_columns)
        return [column for column in self.columns if column not in joined]

    @cached_property
    def whole(self) -> "Table":
        """The table with the columns that were set aside, which can still be shown, filtered and sliced by."""
        return replace(self, columns=[*self.columns, *self.set_aside], set_aside={}) if self.set_aside else self

    def setting_aside(self, warnings: Mapping[Column, str]) -> "Table":
        """Returns the table in which these columns can take no role."""
        if not warnings:
            return self
        if len(warnings) == len(self.columns):
            raise self.ask("every column is to be ignored.")
        return replace(
            self,
            columns=[column for column in self.columns if column not in warnings],
            truth_columns=[column for column in self.truth_columns if column not in warnings],
            set_aside={**self.set_aside, **warnings},
        )

    def columns_for(self, role: Role | None) -> Sequence[Column]:
        """With a separate truth, only its columns can be the truth, and only the others can be predictions."""
        if self.truth_path is None:
            return self.columns
        if role is Role.TRUTH:
            return self.truth_columns
        return self.own_columns if role in OUTPUT_ROLES else self.columns

    def column(self, name: str) -> Column:
        """Returns the one column of exactly that name, as a Reading has it."""
        found = self._by_name.get(name, [])
        if len(found) > 1 and name:
            raise self.ask(f'several columns are named "{name}".', "Give each its own name.")
        if not found:
            raise self._no_column(name, None)
        return found[0]

    @cached_property
    def _by_name(self) -> dict[str, list[Column]]:
        by_name: dict[str, list[Column]] = {}
        for column in self.columns:
            by_name.setdefault(column.name, []).append(column)
        return by_name

    def named(self, name: str, role: Role | None = None) -> Column:
        """Returns the one column of that name, in any letter case, that can have the role."""
        wanted, columns = _tidy(name), self.columns_for(role)
        for spell in (str, str.casefold):
            matches = [c for c in columns if spell(wanted) == spell(c.name)]
            matches = matches or [c for c in columns if spell(wanted) == spell(c.name.removesuffix(c.suffix))]
            if len(matches) == 1:
                return matches[0]
        if matches:
            raise self.ask(f'several columns are named "{name}".', "Give each its own name.")
        raise self._no_column(name, role)

    def matching(self, pattern: str, role: Role | None = None) -> list[Column]:
        """Returns the columns that can have the role: by name, by the name of their list, or by a glob."""
        wanted, columns = _tidy(pattern).casefold(), self.columns_for(role)
        named = [
            column
            for column in columns
            if wanted in (column.name.casefold(), column.written_name.casefold())
            or (column.element and wanted == column.element.of.casefold())
        ]
        if len(named) > 1 and not named[0].element:
            return [self.named(pattern, role)]
        globbed = (c for c in columns if fnmatchcase(c.name.removesuffix(c.suffix).casefold(), wanted))
        if matches := named or list(globbed):
            return matches
        raise self._no_column(pattern, role)

    def _no_column(self, name: str, role: Role | None) -> ColumnsError:
        if self.truth_path and name.casefold() in map(str.casefold, self.headers):
            source = self.truth_path if role is Role.TRUTH else self.path
            return self.ask(f'the {role} column comes from {source.name}, which has none named "{name}".')
        return self.ask(f'no column is named "{name}".')

    def cell(self, row: int, column: int) -> str:
        return self.columns[column].cell(row)

    def place(self, row: int) -> int:
        return int(self.origin.places[row])

    def ask(self, question: str, *advice: str | Remedy, readings: Sequence[Offer] = ()) -> ColumnsError:
        """Returns the error for columns whose meaning only the user can give."""
        names = [column.element.of if column.element else column.name for column in self.whole.columns]
        return ColumnsError(
            f"{self.path.name}: {question}",
            columns=list(dict.fromkeys(filter(None, names))),
            path=self.path,
            readings=readings,
            advice=[remedy(each) if isinstance(each, str) else each for each in advice],
        )


def new_table(
    path: Path,
    cells: pa.Table,
    places: Ints | None = None,
    place_name: str = "row",
    *,
    has_header: bool = True,
    separator: str = "",
) -> Table:
    """Without `places` the rows are numbered from 1, and without a header the columns are."""
    if not cells.num_rows or not cells.num_columns:
        raise NoRowsError(f"{path.name} has no rows under its header.")
    cells = with_plain_types(cells)
    check_shape(path, cells.num_rows, cells.num_columns)
    places = np.arange(1, cells.num_rows + 1) if places is None else places
    origin = Origin(path, places, place_name, number_style_of(cells, separator), has_header)
    columns = []
    for place, (name, column) in enumerate(zip(cells.column_names, cells.columns, strict=True)):
        name = _tidy(name) if has_header else ""
        # A first column without a name is an index. Any other needs a name by which it can be given a role.
        if not has_header or (not name and place > 0 and any(spread(column).to_pylist())):
            name = f"column {place + 1}"
        columns.append(Column("" if name == PANDAS_INDEX else name, column, origin))
    return Table(origin, columns)


def number_style_of(cells: pa.Table, separator: str) -> NumberStyle:
    sample = [spread(column, 40).to_pylist() for column in cells.columns[:50] if is_text(column)]
    return number_style((cell for column in sample for cell in column if cell), separator)


def _tidy(name: str) -> str:
    """macOS stores accents and Korean syllables in parts."""
    return unicodedata.normalize("NFC", " ".join(name.split()))


def check_shape(path: Path, rows: int, columns: int) -> None:
    if columns > limits.COLUMNS:
        raise InputError(
            f"{path.name} has {columns:,} columns, and the limit is {limits.COLUMNS:,}. Give each prediction a row."
        )
    if rows * columns > limits.CELLS:
        raise InputError(
            f"{path.name} has {rows:,} rows of {columns:,} values, and the limit is {limits.CELLS:,} values. "
            "Keep only the columns or rows that you need."
        )
