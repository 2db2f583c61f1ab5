"""A table whose cells are made only when they are shown, so that its length costs nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from workbench.core.runs import TableRun
from workbench.utils.arrays import Bools, Floats, Ints, stable_order


@dataclass(frozen=True)
class Field:
    title: str
    text: Callable[[int], str]  # of one item
    sort_key: Callable[[Ints], Floats | Ints]  # of many
    is_number: bool = False
    meaning: str = ""
    exact: Callable[[Ints], Any] | None = None  # the cells of many items at once, unrounded


@dataclass(frozen=True, eq=False)
class Listing:
    items: Ints
    fields: tuple[Field, ...]
    meanings: Sequence[str] = ()  # by item
    faint: Bools | None = None  # by item: whether it rests on too little to go by, and so is greyed
    faint_meaning: str = ""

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
        for field in self.fields:
            title = field.title
            while title in table:
                title += "'"
            table[title] = field.exact(self.items) if field.exact else list(map(field.text, self.items.tolist()))
        return table

    def sorted_by(self, column: int, *, descending: bool) -> "Listing":
        """Stable, with missing values last."""
        keys = self.fields[column].sort_key(self.items).astype(float)
        return replace(self, items=self.items[stable_order(-keys if descending else keys)])


def number_field(title: str, values: Floats, style: str = "#.6g") -> Field:
    return Field(
        title,
        lambda item: "" if np.isnan(values[item]) else format(values[item], style),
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


def table_listing(run: TableRun, rows: Ints, own: Sequence[Field]) -> Listing:
    """The run's rows: their place in the file, the task's own fields, then the file's other columns."""
    place, *rest = _source_fields(run, run.dataset.source_rows, without=run.used_columns)
    return Listing(rows, (place, *own, *rest))


def skipped_listing(run: TableRun) -> Listing:
    return Listing(np.arange(len(run.skipped)), tuple(_source_fields(run, run.skipped, without=frozenset())))


def _source_fields(run: TableRun, source_rows: Ints, without: frozenset[str]) -> list[Field]:
    source = run.dataset.source

    def text(column: int, item: int) -> str:
        return source.cell(int(source_rows[item]), column)

    def sort_key(column: int, items: Ints) -> Floats:
        return source.sort_key(column)[source_rows[items]]

    def place(item: int) -> str:
        return str(source.place(int(source_rows[item])))

    return [
        Field(source.place_name.capitalize(), place, source_rows.__getitem__, is_number=True),
        *(
            Field(header, partial(text, column), partial(sort_key, column))
            for column, header in enumerate(source.headers)
            if header not in without
        ),
    ]
