"""Drawing labelled bars with matplotlib."""

import numpy as np
from matplotlib.patches import Patch

from workbench.export.sheet import Sheet
from workbench.export.text import inches_of, plain
from workbench.figures.bars import BarChart


def draw_bars(sheet: Sheet, chart: BarChart) -> None:
    sheet.start(chart.title, chart.caption, 6.4 * sheet.unit)
    body = sheet.body((0.5 + (0.14 + 0.2 * len(chart.groups[0].series)) * len(chart.rows)) * sheet.unit)
    panes = body.subplots(1, len(chart.groups), sharey=True, squeeze=False)[0]
    places = range(len(chart.rows))
    pane = (sheet.width - max(inches_of(row, sheet.points) for row in chart.rows)) / len(panes) - 0.2 * sheet.unit
    for axes, group in zip(panes, chart.groups, strict=True):
        pitch = 0.72 / len(group.series)
        for at, own in enumerate(group.series):
            middles = np.array(places) + (at - len(group.others) / 2) * pitch
            shares = [group.share(bar) for bar in own.bars]
            bars = axes.barh(middles, shares, 0.92 * pitch, color=sheet.palette.ink(own.ink))
            for label in axes.bar_label(bars, [bar.text for bar in own.bars], padding=4):
                label.set_in_layout(False)
        for_text = max(inches_of(bar.text, sheet.points) for own in group.series for bar in own.bars) + 0.06
        axes.set(xlim=(0, pane / max(pane - for_text, 0.1)), xticks=[], xlabel=group.title)
        axes.tick_params(length=0, labelcolor=sheet.palette.text, pad=6)
        axes.spines["bottom"].set_visible(False)
    panes[0].set_yticks(places, chart.rows)
    panes[0].invert_yaxis()

    if len(series := chart.groups[0].series) > 1:
        handles = [Patch(color=sheet.palette.ink(each.ink)) for each in series]
        body.legend(handles, [plain(each.name) for each in series], loc="outside lower center", ncols=len(series))
