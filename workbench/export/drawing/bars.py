"""Drawing labelled bars with matplotlib."""

import numpy as np
from matplotlib.patches import Patch

from workbench.export.drawing.legend import fitted_legend
from workbench.export.drawing.patterns import Patterns
from workbench.export.drawing.sheet import Sheet, TooSmallError
from workbench.export.drawing.text import inches_of
from workbench.figures.descriptions.bars import BarChart

_FILLED = 0.76  # of a row's height


def draw_bars(sheet: Sheet, chart: BarChart) -> None:
    sheet.start(chart.title, chart.caption, 6.4 * sheet.unit)
    series, patterns = chart.groups[0].series, Patterns(sheet.style.is_greyscale)
    legend = fitted_legend(sheet, [each.name if len(series) > 1 else "" for each in series])
    below = legend.below + 2 * sheet.line
    body = sheet.body(below + (0.14 + 0.2 * len(series)) * len(chart.rows) * sheet.unit)
    row_height = (sheet.height - below) / len(chart.rows)
    scale = min(1.15 * _FILLED * row_height / len(series) / sheet.line, 0.95)
    if scale < 0.5:
        raise TooSmallError
    names = [
        sheet.wrapped(row, 0.27 * sheet.width, 0.95, 2 if row_height > 1.8 * sheet.line else 1) for row in chart.rows
    ]
    for_names = max(inches_of(name, sheet.points) for name in names) + 0.15 * sheet.unit
    panes = body.subplots(1, len(chart.groups), sharey=True, squeeze=False)[0]
    pane = (sheet.width - legend.beside - for_names) / len(panes) - 0.2 * sheet.unit

    handles: list[Patch] = []
    for axes, group in zip(panes, chart.groups, strict=True):
        pitch = _FILLED / len(group.series)
        handles = []
        for at, own in enumerate(group.series):
            look = {"facecolor": sheet.palette.ink(own.ink), "hatch": patterns.hatch(at), "linewidth": 0}
            look["hatchcolor"] = sheet.palette.surface
            middles = np.arange(len(chart.rows)) + (at - len(group.others) / 2) * pitch
            bars = axes.barh(middles, [group.share(bar) for bar in own.bars], 0.92 * pitch, **look)
            texts = [bar.text for bar in own.bars]
            for label in axes.bar_label(bars, texts, padding=3 * sheet.unit, size=sheet.points * scale):
                label.set_in_layout(False)
            handles.append(Patch(**look))  # type: ignore[arg-type]
        for_text = max(inches_of(bar.text, sheet.points * scale) for own in group.series for bar in own.bars) + 0.06
        axes.set(xlim=(0, pane / max(pane - for_text, 0.1)), xticks=[])
        axes.set_xlabel(sheet.wrapped(sheet.x_label(group.title) if axes is panes[0] else group.title, pane, lines=2))
        axes.tick_params(length=0, labelcolor=sheet.palette.text, pad=5 * sheet.unit)
        axes.spines["bottom"].set_visible(False)
    panes[0].set_yticks(range(len(names)), names, size=sheet.points * min(row_height / sheet.line, 0.95))
    panes[0].set(ylim=(len(names) - 0.5, -0.5), ylabel=sheet.wrapped(sheet.y_label(""), sheet.height - below))
    legend.draw(sheet, body, panes[-1], handles)
