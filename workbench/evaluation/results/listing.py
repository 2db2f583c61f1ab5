"""A table whose cells are made only when they are shown, so that its length costs nothing."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from workbench.core.runs import TableRun
from workbench.utils.arrays import Bools, Floats, Ints, stable_order
from workbench.utils.numbers import column_decimals, format_fixed

_ROWS_SEEN, _COLUMNS_SEEN = 30, 40
PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?(e[-+]?[0-9]{1,2})?")


@dataclass(frozen=True)
class TableLayout:
    """How the user has arranged a table. Columns go by their titles."""

    sorted_by: str | None = None
    is_descending: bool = False
    hidden: tuple[str, ...] = ()

    @property
    def words(self) -> str:
        """What a caption says of the order, or "" if it is the table's own."""
        return f"Sorted by {self.sorted_by}, {'falling' if self.is_descending else 'rising'}" if self.sorted_by else ""


@dataclass(frozen=True)
class Field:
    title: str
    text: Callable[[int], str]  # of one item
    sort_key: Callable[[Ints], Floats | Ints]  # of many
    is_number: bool = False
    meaning: str = ""
    exact: Callable[[Ints], Any] | None = None  # the cells of many items at once, unrounded
    is_wide: bool = False  # it holds free text, and takes the room that the other columns leave
    bar: Callable[[int], float | None] | None = None  # the length, from 0 to 1, of a bar before the text


@dataclass(frozen=True, eq=False)
class Listing:
    items: Ints
    fields: tuple[Field, ...]
    meanings: Sequence[str] = ()  # by item
    faint: Bools | None = None  # by item: whether it rests on too little to go by, and so is greyed
    faint_meaning: str = ""
    layout: TableLayout = field(default_factory=TableLayout)  # that it has been given

    def __len__(self) -> int:
        return len(self.items)

    def cell(self, row: int, column: int) -> str:
        return self.fields[column].text(int(self.items[row]))

    def is_faint(self, row: int) -> bool:
        return self.faint is not None and bool(self.faint[self.items[row]])

    def explain(self, row: int, column: int) -> str:
        words = self.meanings[int(self.items[row])] if self.meanings else self.cell(row, column)
        return f"{words}\n{self.faint_meaning}" if self.is_faint(row) else words

    def columns(self) -> dict[str, Any]:
        """Every cell, for a file. Numbers keep all their digits."""
        table: dict[str, Any] = {}
        for column in self.fields:
            title = column.title
            while title in table:
                title += "'"
            table[title] = column.exact(self.items) if column.exact else list(map(column.text, self.items.tolist()))
        return table

    def place_of(self, title: str | None) -> int | None:
        return next((place for place, column in enumerate(self.fields) if column.title == title), None)

    def arranged(self, layout: TableLayout) -> "Listing":
        """Returns the listing in that order, and without the hidden columns. It passes over any that it lacks."""
        column = self.place_of(layout.sorted_by)
        if column is None:
            return replace(self, layout=replace(layout, sorted_by=None)).without(layout.hidden)
        return replace(self.sorted_by(column, descending=layout.is_descending), layout=layout).without(layout.hidden)

    def without(self, titles: Collection[str]) -> "Listing":
        """Returns the listing without those columns, unless that would leave none."""
        return replace(
            self, fields=tuple(column for column in self.fields if column.title not in titles) or self.fields
        )

    def sorted_by(self, column: int, *, descending: bool) -> "Listing":
        """Stable, with missing values last."""
        keys = self.fields[column].sort_key(self.items).astype(float)
        return replace(self, items=self.items[stable_order(-keys if descending else keys)])


def number_field(title: str, values: Floats, decimals: int | None = None) -> Field:
    """Returns a column of numbers. Without `decimals`, it takes as many as suit its values."""
    places = column_decimals(values) if decimals is None else decimals
    return Field(
        title,
        lambda item: "" if np.isnan(values[item]) else format_fixed(float(values[item]), places),
        values.__getitem__,
        is_number=True,
        exact=values.__getitem__,
    )


def label_field(title: str, codes: Callable[[Ints], Ints], names: Sequence[str], meaning: str = "") -> Field:
    return Field(
        title,
        lambda item: names[codes(np.array([item]))[0]],
        codes,
        meaning=meaning,
        exact=lambda items: np.array(names, dtype=object)[codes(items)],
    )


def table_listing(run: TableRun, rows: Ints, own: Sequence[Field], decimals: Mapping[str, int]) -> Listing:
    """Returns the run's rows: their place in the file, the task's own fields, then the file's other columns.

    The columns that have `decimals` are shown with so many, though exported as they were written.
    """
    place, *rest = _source_fields(run, run.dataset.source_rows, without=run.used_columns)
    rest = [_as_numbers(each, decimals[each.title]) if each.title in decimals else each for each in rest]
    return Listing(rows, (place, *own, *rest))


def decimals_by_column(run: TableRun) -> dict[str, int]:
    """Returns the decimals that suit each of the first columns that hold fractions."""
    source, rows = run.dataset.source, run.dataset.source_rows[:: len(run.dataset) // _ROWS_SEEN + 1].tolist()
    found = {}
    for column, name in enumerate(source.headers[:_COLUMNS_SEEN]):
        cells = [] if name in run.used_columns else [cell for row in rows if (cell := source.cell(row, column))]
        if any("." in cell for cell in cells) and all(map(PLAIN_NUMBER.fullmatch, cells)):
            found[name] = column_decimals(np.array(cells, dtype=float), 5)
    return found


def _as_numbers(field: Field, decimals: int) -> Field:
    def text(item: int) -> str:
        cell = field.text(item)
        return format_fixed(float(cell), decimals) if PLAIN_NUMBER.fullmatch(cell) else cell

    return replace(field, text=text, is_number=True, exact=lambda items: list(map(field.text, items.tolist())))


def source_listing(run: TableRun, source_rows: Ints) -> Listing:
    """Returns those rows of the run's source as they are written. They need not take part in the run."""
    return Listing(np.arange(len(source_rows)), tuple(_source_fields(run, source_rows, without=frozenset())))


def _source_fields(run: TableRun, source_rows: Ints, without: frozenset[str]) -> list[Field]:
    source = run.dataset.source

    def text(column: int, item: int) -> str:
        return source.cell(int(source_rows[item]), column)

    def sort_key(column: int, items: Ints) -> Floats:
        return source.sort_key(column)[source_rows[items]]

    def place(item: int) -> str:
        return str(source.place(int(source_rows[item])) or "")

    return [
        Field(source.place_name.capitalize(), place, source_rows.__getitem__),
        *(
            Field(header, partial(text, column), partial(sort_key, column))
            for column, header in enumerate(source.headers)
            if header not in without
        ),
    ]


def in_order_of(items: Ints, table: Mapping[str, Any], table_items: Ints) -> dict[str, Any]:
    """Returns the table, whose rows are the `table_items`, in the order of the `items`. Any other rows follow."""
    rank = {item: place for place, item in enumerate(items.tolist())}
    order = np.argsort([rank.get(item, len(rank)) for item in table_items.tolist()], kind="stable").tolist()
    return {title: [cells[row] for row in order] for title, cells in table.items()}
