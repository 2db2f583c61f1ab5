"""Drawing a table of estimates with matplotlib. Their dot plot stands beside the table, or below it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.ticker import FuncFormatter

from workbench.export.drawing.sheet import Sheet, TooSmallError
from workbench.export.drawing.text import inches_of, line_count, plain
from workbench.export.drawing.ticks import set_number_ticks
from workbench.export.style import LegendPlace
from workbench.figures.descriptions.estimates import Estimate, Estimates
from workbench.utils.arrays import Floats
from workbench.utils.numbers import format_percent
from workbench.utils.text import counted, joined

_MOST_ROWS = 50
_SMALLEST, _LARGEST = 0.8, 1.25  # the sizes of the text
_ROW_GAP = 0.42  # lines
_SMALL = 0.85


@dataclass(frozen=True, eq=False)
class _Cells:
    texts: list[list[str]]  # the headings first
    widths: Floats  # in inches, at the usual size of text
    scale: float = 1

    def heights(self, sheet: Sheet) -> Floats:
        lines = (max(1, *map(line_count, row)) for row in self.texts)
        return np.array([(each + _ROW_GAP) * sheet.line * self.scale for each in lines])


class _PlotPlace(Enum):
    NONE = auto()
    BESIDE = auto()
    BELOW = auto()


@dataclass(frozen=True, eq=False)
class _Layout:
    """The rows that are drawn, their cells, and where the plot stands."""

    sheet: Sheet
    table: Estimates
    rows: Sequence[Estimate]
    cells: _Cells
    plot: _PlotPlace
    table_width: float  # the most that the cells may take
    remark_width: float

    @property
    def rows_height(self) -> float:
        return float(self.cells.heights(self.sheet).sum())

    def remark(self, rows: Sequence[Estimate]) -> str:
        """Returns the key and what is left out, if only those rows are drawn."""
        style = self.sheet.style
        has_key = style.legend is not LegendPlace.NONE and not (style.is_greyscale and self.table.key_needs_colour)
        key = self.table.key if has_key and self.plot is not _PlotPlace.NONE else ""
        return self.sheet.wrapped(joined(key, _left_out(self.table, rows, self.cells)), self.remark_width, _SMALL)

    def foot_height(self, rows: Sequence[Estimate]) -> float:
        """Returns the height that the plot's axis and the remark take, if only those rows are drawn."""
        line = self.sheet.line
        of_remark = 1.2 * _SMALL * line * line_count(self.remark(rows))
        match self.plot:
            case _PlotPlace.BESIDE:
                # The remark stands below the table, level with the plot's axis.
                return max(2.5 * line, of_remark + 0.3 * line)
            case _PlotPlace.BELOW:
                return 2.5 * line + of_remark
        return 0.02 + of_remark


def draw_estimates(sheet: Sheet, table: Estimates) -> None:
    layout = _fitted_in_height(_start(sheet, table))
    natural = layout.rows_height
    if layout.plot is _PlotPlace.BELOW:
        natural += (1.1 * len(layout.rows) + 0.8) * sheet.line
    body = sheet.body(natural + layout.foot_height(layout.rows))
    height = sheet.height - layout.foot_height(layout.rows)

    cells = layout.cells
    if sheet.is_fixed and height > 1.4 * natural:
        cells = replace(cells, scale=float(np.clip(layout.table_width / cells.widths.sum(), cells.scale, _LARGEST)))
    heights, widths = cells.heights(sheet), cells.widths * cells.scale
    to_fill = min(height / natural, 1.3) * heights.sum() if layout.plot is _PlotPlace.BELOW else height
    heights[1:] += max(to_fill - heights.sum(), 0) / max(len(layout.rows), 1)
    edges = np.r_[0, np.cumsum(heights)]
    if layout.plot is not _PlotPlace.BESIDE:
        widths[1:] += (sheet.width - 2 * sheet.margin - widths.sum()) / max(len(widths) - 1, 1)
    page = _draw_table(body, sheet, cells, layout.rows, edges, sheet.margin + np.cumsum(widths) - 0.04)
    remark = layout.remark(layout.rows)
    page.text(sheet.margin, sheet.height, remark, va="bottom", size=_SMALL * sheet.points, color=sheet.palette.muted)

    shown = replace(table, rows=tuple(layout.rows))
    if layout.plot is _PlotPlace.BELOW:
        _draw_plot_below(body, sheet, shown, (edges[-1] + 0.8 * sheet.line, height), _SMALL * cells.scale)
    elif layout.plot is _PlotPlace.BESIDE:
        _draw_plot(body, sheet, shown, sheet.margin + widths.sum() + 0.16 * sheet.unit, edges[1:])


def _start(sheet: Sheet, table: Estimates) -> _Layout:
    """Gives the sheet its title and its width, and returns the layout that fits that width."""
    rows, unit = table.rows[:_MOST_ROWS], sheet.unit
    has_plot = any(row.value is not None for row in rows)
    for_names = (0.52 if table.has_sentences else 0.36) * (sheet.frame.width or 8 * unit)
    whole = _cells(sheet, table.headings, rows, max(2.2 * unit, for_names), None)
    sheet.start(table.title, table.caption, max(whole.widths.sum() + 2.4 * unit * has_plot, 4 * unit), table.warning)
    width = sheet.width - 2 * sheet.margin
    narrow = _cells(sheet, table.headings, rows, min(0.3 * width, 2.2 * unit), None)

    beside_plot = width - max(0.26 * width, 0.95 * unit)
    has_room_below = 2 * whole.heights(sheet).sum() + 4 * sheet.line <= sheet.room
    # A few wide rows fill a frame better with the plot below them.
    is_better_below = has_room_below and sheet.is_fixed and whole.widths.sum() > 0.6 * width
    if has_plot and not is_better_below and narrow.widths.sum() * _SMALLEST <= beside_plot:
        cells = _fitted(sheet, table, rows, (whole, narrow), beside_plot)
        return _Layout(sheet, table, rows, cells, _PlotPlace.BESIDE, beside_plot, cells.widths.sum() * cells.scale)
    cells = _fitted(sheet, table, rows, (whole, narrow), width)
    fits_below = len(rows) <= 12 and cells.heights(sheet).sum() + (len(rows) + 4.5) * sheet.line <= sheet.room
    return _Layout(
        sheet, table, rows, cells, _PlotPlace.BELOW if has_plot and fits_below else _PlotPlace.NONE, width, width
    )


def _fitted_in_height(layout: _Layout) -> _Layout:
    """Where room is short the text shrinks, and then the last rows give way."""
    sheet, cells = layout.sheet, layout.cells
    room = sheet.room - layout.foot_height(layout.rows)
    if layout.rows_height > room and sheet.is_fixed:
        cells = replace(cells, scale=max(cells.scale * room / layout.rows_height, min(cells.scale, _SMALLEST)))
        layout = replace(layout, cells=cells)
    if layout.rows_height <= room + 1e-9 and len(layout.rows) == len(layout.table.rows):
        return layout
    fitting = int(np.searchsorted(np.cumsum(cells.heights(sheet)), sheet.room - layout.foot_height(())))
    if fitting < 2:
        raise TooSmallError
    return replace(layout, rows=layout.rows[: fitting - 1], cells=replace(cells, texts=cells.texts[:fitting]))


def _draw_plot_below(body: SubFigure, sheet: Sheet, table: Estimates, span: tuple[float, float], scale: float) -> None:
    """Draws the plot between those two heights, with the rows' names at that scale of text."""
    size, width = scale * sheet.points, sheet.width - 2 * sheet.margin
    names = [sheet.wrapped(row.name, 0.3 * width, scale, 1) for row in table.rows]
    left = sheet.margin + max(inches_of(name, size) for name in names) + 0.1 * sheet.unit
    edges = np.linspace(*span, len(names) + 1)
    axes = _draw_plot(body, sheet, table, left, edges)
    axes.set_yticks(_middles(edges), names, size=size, color=sheet.palette.text)
    axes.tick_params(axis="y", length=0)
    axes.grid(True, axis="y")


def _cells(
    sheet: Sheet, headings: Sequence[str], rows: Sequence[Estimate], name_width: float, cell_width: float | None
) -> _Cells:
    """A number is never broken or cut. With a `cell_width`, other cells are broken between their words."""

    def cell(text: str, width: float | None) -> str:
        longest = max((inches_of(word, sheet.points) for word in plain(text).split()), default=0)
        if longest > name_width:
            return sheet.wrapped(text, name_width)
        return sheet.wrapped(text, max(width or name_width, longest), lines=4)

    texts = [[sheet.wrapped(headings[0], name_width), *(cell(each, 0.8 * sheet.unit) for each in headings[1:])]]
    for row in rows:
        texts.append(
            [
                sheet.wrapped(row.text, name_width, lines=6 if row.sentence else 4),
                *(cell(text, cell_width) for text, _ in row.cells),
            ]
        )
    widths = [max(inches_of(text, sheet.points) for text in column) for column in zip(*texts, strict=True)]
    widths[0] *= 1.12 if any(row.is_heading for row in rows) else 1
    return _Cells(texts, np.array(widths) + 0.16 * sheet.unit)


def _fitted(
    sheet: Sheet, table: Estimates, rows: Sequence[Estimate], choices: Sequence[_Cells], width: float
) -> _Cells:
    """Where room is short the text shrinks, then the cells take more lines, and then the last columns give way."""
    cells = next((each for each in choices if each.widths.sum() * _SMALLEST <= width), None)
    cells = cells or _cells(sheet, table.headings, rows, min(0.38 * width, 2.2 * sheet.unit), 0.8 * sheet.unit)
    count = int(np.searchsorted(np.cumsum(cells.widths) * _SMALLEST, width + 1e-9))
    if count < min(2, len(cells.widths)):
        raise TooSmallError
    widths = cells.widths[:count]
    return _Cells([row[:count] for row in cells.texts], widths, min(width / widths.sum(), 1))


def _left_out(table: Estimates, rows: Sequence[Estimate], cells: _Cells) -> str:
    counts = {"row": len(table.rows) - len(rows), "column": len(table.headings) - len(cells.widths)}
    parts = [counted(count, f"more {noun}") for noun, count in counts.items() if count]
    return f"{' and '.join(parts)} left out" if parts else ""


def _middles(edges: Floats) -> Floats:
    return (edges[1:] + edges[:-1]) / 2


def _draw_table(
    body: SubFigure, sheet: Sheet, cells: _Cells, rows: Sequence[Estimate], edges: Floats, rights: Floats
) -> Axes:
    """Returns axes that cover the body, in inches from its upper left corner."""
    page = body.add_axes((0, 0, 1, 1), xlim=(0, sheet.width), ylim=(sheet.height, 0))
    page.set_axis_off()
    page.hlines(edges[1:], sheet.margin, sheet.width - sheet.margin, sheet.palette.grid, linewidth=0.6)
    page.hlines(edges[1], sheet.margin, sheet.width - sheet.margin, sheet.palette.muted, linewidth=0.6)
    for texts, y, row in zip(cells.texts, _middles(edges), (None, *rows), strict=True):
        for x, text in zip((sheet.margin, *rights[1:]), texts, strict=True):
            page.text(
                x,
                y,
                text,
                ha="left" if x == sheet.margin else "right",
                va="center",
                size=sheet.points * cells.scale,
                color=sheet.palette.muted if row is None or row.is_faint else sheet.palette.text,
                weight="bold" if row and row.is_heading else "normal",
                in_layout=False,
            )
    return page


def _draw_plot(body: SubFigure, sheet: Sheet, table: Estimates, left: float, edges: Floats) -> Axes:
    """Draws each row's value between two of the `edges`."""
    width = sheet.width - 2.5 * sheet.margin - left
    axes = body.add_axes(sheet.place(left, edges[0], width, edges[-1] - edges[0]))
    axes.set(xlim=table.span, ylim=(edges[-1], edges[0]), yticks=[], facecolor="none")
    label = sheet.wrapped(sheet.x_label(table.axis), width + 0.25 * sheet.unit, _SMALL, 1)
    axes.set_xlabel(label, size=_SMALL * sheet.points, labelpad=2)
    set_number_ticks(axes.xaxis, _SMALL * sheet.points, are_whole=table.as_bars and table.span[1] > 2)
    if not table.axis:
        axes.set_xticks([])
    elif table.is_in_percent:
        axes.xaxis.set_major_formatter(FuncFormatter(lambda share, _: format_percent(share)))
    axes.spines["left"].set_visible(False)
    if table.reference is not None:
        axes.axvline(table.reference, color=sheet.palette.muted, linewidth=0.7, linestyle="--")
    pitch = float(np.diff(edges).min())
    for row, y in zip(table.rows, _middles(edges), strict=True):
        _draw_value(axes, sheet, row, y, pitch, as_bar=table.as_bars)
    return axes


def _draw_value(axes: Axes, sheet: Sheet, row: Estimate, y: float, pitch: float, *, as_bar: bool) -> None:
    colour = sheet.palette.muted if row.is_faint else sheet.palette.ink(row.ink)
    weight = sheet.unit * float(np.clip(pitch / sheet.line / 2, 1, 1.5))
    for marker, (value, ink) in zip("oDs^", row.others, strict=False):
        if value is not None:
            axes.plot(value, y, marker, color=sheet.palette.ink(ink), mfc="none", ms=4.5 * weight, mew=0.8 * weight)
    if row.interval:
        axes.hlines(y, *row.interval, colour, linewidth=1.2 * weight)
    if row.value is None:
        return
    if row.start is not None:
        axes.barh(y, row.value - row.start, 0.45 * pitch, row.start, color=colour, edgecolor=colour, linewidth=0.6)
    elif as_bar:
        axes.barh(y, row.value, 0.55 * pitch, color=colour)
    else:
        face = sheet.palette.surface if row.is_faint else colour
        axes.plot(row.value, y, "o", color=colour, markerfacecolor=face, markersize=4.5 * weight)
