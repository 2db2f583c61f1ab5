"""Drawing a table of estimates with matplotlib. Their dot plot stands beside the table, or below it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from workbench.export.drawing.sheet import Sheet, TooSmallError
from workbench.export.drawing.text import inches_of, line_count, plain
from workbench.export.drawing.ticks import set_number_ticks
from workbench.export.style import LegendPlace
from workbench.figures.descriptions.estimates import Estimate, Estimates
from workbench.utils.arrays import Floats
from workbench.utils.text import counted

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


def draw_estimates(sheet: Sheet, table: Estimates) -> None:
    rows, unit = table.rows[:_MOST_ROWS], sheet.unit
    has_plot = any(row.value is not None for row in rows)
    whole = _cells(sheet, table.headings, rows, max(2.2 * unit, 0.36 * (sheet.frame.width or 8 * unit)), None)
    sheet.start(table.title, table.caption, max(whole.widths.sum() + 2.4 * unit * has_plot, 4 * unit), table.warning)
    width = sheet.width - 2 * sheet.margin
    for_plot = max(0.26 * width, 0.95 * unit) if has_plot else 0
    narrow = _cells(sheet, table.headings, rows, min(0.3 * width, 2.2 * unit), None)
    is_beside = narrow.widths.sum() * _SMALLEST <= width - for_plot
    # A few wide rows fill a frame better with the plot below them.
    has_room_below = 2 * whole.heights(sheet).sum() + 4 * sheet.line <= sheet.room
    if has_plot and has_room_below and sheet.is_fixed and whole.widths.sum() > 0.6 * width:
        is_beside = False
    cells = _fitted(sheet, table, rows, (whole, narrow), width - for_plot if is_beside else width)
    is_below = has_plot and not is_beside and len(rows) <= 12
    is_below &= cells.heights(sheet).sum() + (len(rows) + 4.5) * sheet.line <= sheet.room
    has_plot &= is_beside or is_below

    has_key = sheet.style.legend is not LegendPlace.NONE and not (sheet.style.is_greyscale and table.key_needs_colour)
    key = table.key if has_plot and has_key else ""
    for_axis = 2.5 * sheet.line if has_plot else 0.02
    # Beside a plot, the remarks stand below the table, level with the plot's axis.
    remark_width = cells.widths.sum() * cells.scale if has_plot and is_beside else width

    def below(remark: str) -> float:
        height = 1.2 * _SMALL * sheet.line * line_count(sheet.wrapped(remark, remark_width, _SMALL))
        return max(for_axis, height + 0.3 * sheet.line) if has_plot and is_beside else for_axis + height

    for_rows = sheet.room - below(" · ".join(filter(None, (key, _left_out(table, rows, cells)))))
    if cells.heights(sheet).sum() > for_rows and sheet.is_fixed:
        cells = replace(
            cells, scale=max(cells.scale * for_rows / cells.heights(sheet).sum(), min(cells.scale, _SMALLEST))
        )
    if cells.heights(sheet).sum() > for_rows + 1e-9 or len(rows) < len(table.rows):
        for_rows = sheet.room - below(" · ".join(filter(None, (key, _left_out(table, (), cells)))))
        fitting = int(np.searchsorted(np.cumsum(cells.heights(sheet)), for_rows))
        if fitting < 2:
            raise TooSmallError
        rows, cells = rows[: fitting - 1], replace(cells, texts=cells.texts[:fitting])
    remark = " · ".join(filter(None, (key, _left_out(table, rows, cells))))
    natural = cells.heights(sheet).sum() + (1.1 * len(rows) + 0.8) * sheet.line * is_below
    body = sheet.body(natural + below(remark))

    height = sheet.height - below(remark)
    if sheet.is_fixed and height > 1.4 * natural:
        roomy = (width - for_plot if is_beside else width) / cells.widths.sum()
        cells = replace(cells, scale=float(np.clip(roomy, cells.scale, _LARGEST)))
    heights = cells.heights(sheet)
    spare = (min(height / natural, 1.3) * heights.sum() if is_below else height) - heights.sum()
    heights[1:] += max(spare, 0) / max(len(rows), 1)
    edges = np.r_[0, np.cumsum(heights)]
    widths = cells.widths * cells.scale
    if not (has_plot and is_beside):
        widths[1:] += (width - widths.sum()) / max(len(widths) - 1, 1)
    page = _draw_table(body, sheet, cells, rows, edges, sheet.margin + np.cumsum(widths) - 0.04)
    remark = sheet.wrapped(remark, remark_width, _SMALL)
    page.text(sheet.margin, sheet.height, remark, va="bottom", size=_SMALL * sheet.points, color=sheet.palette.muted)

    shown = replace(table, rows=rows)
    if is_below:
        names = [sheet.wrapped(row.name, 0.3 * width, _SMALL * cells.scale, 1) for row in rows]
        left = sheet.margin + max(inches_of(name, _SMALL * cells.scale * sheet.points) for name in names) + 0.1 * unit
        edges = np.linspace(edges[-1] + 0.8 * sheet.line, height, len(rows) + 1)
        axes = _draw_plot(body, sheet, shown, left, edges)
        axes.set_yticks(_middles(edges), names, size=_SMALL * cells.scale * sheet.points, color=sheet.palette.text)
        axes.tick_params(axis="y", length=0)
        axes.grid(True, axis="y")
    elif has_plot:
        _draw_plot(body, sheet, shown, sheet.margin + widths.sum() + 0.16 * unit, edges[1:])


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
        texts.append([sheet.wrapped(row.name, name_width, lines=4), *(cell(text, cell_width) for text, _ in row.cells)])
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
    if row.other:
        ring = sheet.palette.ink(row.other[1])
        axes.plot(row.other[0], y, "o", color=ring, markerfacecolor="none", markersize=4.5 * weight, mew=0.8 * weight)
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
