"""The one number that says how good a model is, with its change from the baseline, above three more."""

import re
from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from workbench.evaluation.statistics.comparison import Difference
from workbench.figures.builders.change_cells import change_ink
from workbench.figures.builders.headline import HeadlineMetric
from workbench.figures.descriptions.palette import Palette
from workbench.metrics.registry import METRICS
from workbench.ui.widgets.basic import column, row, rule, tooltip
from workbench.ui.widgets.labels import Caption, LineLabel


class MetricTile(QWidget):
    """A metric's name and value, above its change, or above its interval if there is no baseline."""

    def __init__(self, scale: float) -> None:
        super().__init__()
        self.key, self.is_reworded = "", False
        self.name, self.value = Caption(), LineLabel("title", scale=scale)
        self.remark, self.coverage = Caption(scale=0.92), Caption(scale=0.92)
        for label in (self.name, self.value, self.remark, self.coverage):
            # The tile's own tooltip gives the metric's meaning.
            label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def show_metric(self, metric: HeadlineMetric) -> None:
        if metric.name != self.name.text():
            self.name.setMinimumWidth(max(map(self.fontMetrics().horizontalAdvance, metric.name.split())) + 2)
        self.key, self.is_reworded = metric.key, metric.is_reworded
        self.name.set_text(metric.name)
        self.value.set_text(metric.value)
        self.coverage.set_text(metric.coverage)
        interval = metric.interval and f"\nIts 95% interval is {metric.interval}."
        self.setToolTip(tooltip(METRICS[metric.key].explanation + interval))


class HeadlineTiles(QWidget):
    def __init__(self) -> None:
        super().__init__()
        lead, *others = self.tiles = [MetricTile(2.5), *(MetricTile(1.25) for _ in range(3))]
        self.change, self.yardstick, self.condition = Caption(), Caption(), Caption(scale=0.92)
        beside = column(None, lead.name, lead.remark, None, spacing=0)
        first_row = row(lead.value, beside, spacing=10)
        first_row.setStretch(1, 1)
        lead.setLayout(column(first_row, lead.coverage, spacing=0))
        for tile in others:
            tile.setLayout(column(None, tile.name, tile.value, tile.remark, tile.coverage, spacing=0))
        self._rule = rule()
        first = column(lead, self.change, self.yardstick, spacing=1)
        self.setLayout(
            column(
                first,
                self._rule,
                column(row(*((tile, 1) for tile in others), spacing=6), self.condition, spacing=0),
                spacing=6,
            )
        )

    def show_metrics(self, metrics: Sequence[HeadlineMetric], yardstick: str) -> None:
        for place, tile in enumerate(self.tiles):
            tile.setVisible(place < len(metrics))
        for tile, metric in zip(self.tiles, metrics, strict=False):
            tile.show_metric(metric)
        lead = self.tiles[0]
        lead.value.setFixedWidth(lead.value.fontMetrics().horizontalAdvance(re.sub(r"\d", "0", lead.value.text())) + 4)
        lead.remark.set_text(f"95%: {metrics[0].interval}" if metrics[0].interval else " ")
        self._rule.setVisible(len(metrics) > 1)
        self.yardstick.set_text(yardstick)

    def show_intervals(self, metrics: Sequence[HeadlineMetric]) -> None:
        """For a model without a baseline. A blank keeps the place of what is still to come."""
        self.change.set_text("")
        for tile, metric in zip(self.tiles[1:], metrics[1:], strict=False):
            tile.remark.set_text(metric.interval or " ")

    def show_changes(self, changes: Mapping[str, Difference], baseline: str, palette: Palette) -> None:
        """A change is coloured once it is known to be more than chance."""

        def colour(key: str) -> str:
            return palette.ink(change_ink(METRICS[key], changes[key])) if changes[key].is_clear else ""

        lead, *others = self.tiles
        amounts = [
            changes[tile.key].second
            for tile in self.tiles
            if tile.key in changes and METRICS[tile.key].style == "amount" and tile.key != "bias"
        ]
        if change := changes.get(lead.key):
            metric = METRICS[lead.key]
            beside = amounts if metric.style == "amount" else []
            words = f"{metric.format_change(change.size, amounts)} against {baseline}"
            if change.interval:
                words += (
                    f" ({metric.format_interval(change.interval, beside)})"
                    if change.is_clear
                    else ", which could be chance"
                )
            self.change.set_text(words, colour(lead.key))
        else:
            self.change.set_text(f"Against {baseline}")
        for tile in others:
            # Another shape's AP has no baseline at hand.
            if tile.key not in changes or tile.key == lead.key or tile.is_reworded:
                tile.remark.set_text(" ")
            elif tile.key == "bias":
                # Its sign says which way it errs, and not whether it is better.
                tile.remark.set_text(f"against {METRICS['bias'].column_format(amounts)(changes['bias'].first)}")
            else:
                tile.remark.set_text(METRICS[tile.key].format_change(changes[tile.key].size, amounts), colour(tile.key))
