"""The sizes of a report's figures. None is taller than a third of a page, so no page is left half empty by one."""

from collections.abc import Sequence
from dataclasses import replace

from workbench.export.report.blocks import Picture, Pictures
from workbench.export.style import Style
from workbench.figures.descriptions.bars import BarChart
from workbench.figures.descriptions.chart import Chart
from workbench.figures.descriptions.estimates import Estimates
from workbench.figures.descriptions.matrix import Heatmap
from workbench.figures.descriptions.photo import Photo
from workbench.figures.spec import Description

NARROW = Style("3.45x2.7", font_points=7, has_intervals=True)
_WIDE = Style("7", font_points=7.5, tallest=3.4, has_intervals=True)


def wide(figure: Description) -> Style:
    """Returns the style of a figure that stands alone across the page."""
    if isinstance(figure, Chart | Photo) or (isinstance(figure, Heatmap) and len(figure.order) <= 4):
        return replace(_WIDE, size="7x3.2" if isinstance(figure, Photo) else "7x2.7")
    return _WIDE


def is_narrow(figure: Description) -> bool:
    """Returns whether the figure can be read at half of the page's width."""
    if isinstance(figure, Heatmap):
        return len(figure.order) <= 10
    if isinstance(figure, Estimates):
        return figure.as_bars and len(figure.headings) <= 3 and len(figure.rows) > 5
    return isinstance(figure, Chart | BarChart)


def arranged(figures: Sequence[Description]) -> list[Pictures]:
    """Returns the figures in their order, with the narrow ones in pairs. One that has no partner is made wide."""
    rows: list[list[Description]] = []
    waiting: list[Description] | None = None
    for figure in figures:
        if waiting is not None and is_narrow(figure):
            waiting.append(figure)
            waiting = None
        else:
            rows.append([figure])
            waiting = rows[-1] if is_narrow(figure) else waiting
    return [Pictures(tuple(Picture(each, NARROW if len(row) > 1 else wide(each)) for each in row)) for row in rows]
