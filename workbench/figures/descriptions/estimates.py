"""The description of a table whose every row also draws one number, with its interval."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.evaluation.results.listing import Field, Listing, TableLayout, in_order_of
from workbench.evaluation.selection import Selection
from workbench.figures.descriptions.chart import Columns, padded
from workbench.figures.descriptions.palette import AnyInk, Ink
from workbench.metrics.intervals import Interval
from workbench.metrics.regression import value_span
from workbench.metrics.support import THIN, Support
from workbench.utils.caching import cached_property
from workbench.utils.numbers import format_ticks
from workbench.utils.text import capitalised, joined

OUTLINES = "○◇□△"
TableCell = tuple[str, float | None]  # a text, and the number that it sorts by
BLANK: TableCell = ("", None)


@dataclass(frozen=True)
class Estimate:
    name: str
    cells: tuple[TableCell, ...]
    value: float | None
    interval: Interval | None = None
    ink: AnyInk = Ink.NEUTRAL
    selection: Selection | None = None
    is_faint: bool = False
    meaning: str = ""
    run: str = ""  # the one that a double click puts in view
    others: tuple[tuple[float | None, AnyInk], ...] = ()  # the other models' values, drawn as the `OUTLINES`
    sentence: str = ""  # below its name
    is_minor: bool = False  # the window folds it away; such rows stand last
    start: float | None = None  # the value is drawn as a bar from here, as in a waterfall
    is_heading: bool = False  # of the rows below it, which therefore keep their order

    @property
    def text(self) -> str:
        return f"{self.name}. {self.sentence}" if self.sentence else self.name


@dataclass(frozen=True, eq=False)
class Estimates:
    title: str
    caption: str
    headings: tuple[str, ...]  # of the names, and then of each cell
    rows: tuple[Estimate, ...]
    axis: str
    table: Columns
    reference: float | None = None  # where a line is drawn
    as_bars: bool = False
    key: str = ""  # what the drawing's colours mean
    warning: str = ""  # why the numbers may mislead
    is_in_percent: bool = False  # the values are shares, which the table writes as percentages
    key_needs_colour: bool = False
    table_rows: Sequence[int] = ()  # the place among the `rows` of each row of the table, if that is not its own

    @cached_property
    def span(self) -> tuple[float, float]:
        """It holds every value, but not the intervals of faint rows, since a few wild ones would squash the rest."""
        rows = [row for row in self.rows if not row.is_faint and row.value is not None] or self.rows
        ends = [end for row in rows for end in (row.value, *(row.interval or ())) if end is not None]
        ends += [row.value for row in self.rows if row.value is not None]
        ends += [value for row in self.rows for value, _ in row.others if value is not None]
        ends += ([0.0] if self.as_bars or not ends else []) + ([] if self.reference is None else [self.reference])
        low, high = padded(value_span(np.array(ends)), 0.06)
        return 0 if self.as_bars else low, high

    @property
    def has_sentences(self) -> bool:
        return any(row.sentence for row in self.rows)

    def tick_texts(self, ticks: Sequence[float]) -> list[str]:
        if self.is_in_percent:
            return [f"{text}%" for text in format_ticks([100 * tick for tick in ticks])]
        return format_ticks(ticks)

    def arranged(self, layout: TableLayout) -> "Estimates":
        """Returns the table in that order, and without the hidden columns of numbers. Its file keeps them all."""
        listing = self.listing().arranged(replace(layout, hidden=()))
        kept = [place for place, heading in enumerate(self.headings[1:]) if heading not in layout.hidden]
        rows = (self.rows[place] for place in listing.items.tolist())
        table = self.table
        if listing.layout.sorted_by is not None:
            length = len(next(iter(table.values())))
            table = in_order_of(listing.items, table, np.array(self.table_rows or range(length)))
        return replace(
            self,
            caption=joined(self.caption, listing.layout.words),
            headings=(self.headings[0], *(self.headings[place + 1] for place in kept)),
            rows=tuple(replace(row, cells=tuple(row.cells[place] for place in kept)) for row in rows),
            table=table,
            table_rows=(),
        )

    def listing(self) -> Listing:
        """Its last column is blank, for the drawing."""
        rows = self.rows

        def field(title: str, cells: list[TableCell], *, is_number: bool = True) -> Field:
            keys = np.array([key for _, key in cells], dtype=float)
            return Field(title, lambda row: cells[row][0], keys.__getitem__, is_number)

        fields = (
            field(self.headings[0], [(row.text, place) for place, row in enumerate(rows)], is_number=False),
            *(field(title, [row.cells[at] for row in rows]) for at, title in enumerate(self.headings[1:])),
            field("", [("", row.value) for row in rows]),
        )
        return Listing(np.arange(len(rows)), fields, [f"{row.name}\n{row.meaning}".strip() for row in rows])


def thin_key(supports: Sequence[Support]) -> str:
    """Returns what a caption says of the greyed rows, such as "grey: under 30 positives", or "" if there are none."""
    nouns = {support.noun for support in supports if support.is_thin}
    if not nouns:
        return ""
    return f"grey: under {THIN} {nouns.pop()}" if len(nouns) == 1 else f"grey: support under {THIN}"


def interval_columns(name: str, intervals: list[Interval | None]) -> Columns:
    return {f"{name}_{end}": [each and each[side] for each in intervals] for side, end in enumerate(("low", "high"))}


def marks_key(own: str, others: Sequence[str]) -> str:
    """Returns the key to a dot and the outlines beside it, or "" if there are none."""
    return "  ".join(map("\u00a0".join, zip(f"●{OUTLINES}", (own, *others), strict=False))) if others else ""


def support_heading(supports: Sequence[Support]) -> str:
    """Returns the heading of a column of supports: what they count, if that is one thing."""
    nouns = {support.noun for support in supports}
    return capitalised(nouns.pop()) if len(nouns) == 1 else "Support"
