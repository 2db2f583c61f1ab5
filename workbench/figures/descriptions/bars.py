"""The description of a figure of labelled bars, in groups that stand side by side, each on its own scale."""

from dataclasses import dataclass

from workbench.evaluation.selection import Selection
from workbench.figures.descriptions.palette import AnyInk


@dataclass(frozen=True)
class Bar:
    value: float
    text: str
    selection: Selection


@dataclass(frozen=True)
class BarGroup:
    title: str
    bars: tuple[Bar, ...]  # one for each row
    ink: AnyInk
    limit: float | None = None  # the value of a full bar; by default the largest
    name: str = ""  # of its model, where there are several
    others: tuple["BarGroup", ...] = ()  # the same bars of the other models

    @property
    def series(self) -> tuple["BarGroup", ...]:
        return (self, *self.others)

    def share(self, bar: Bar) -> float:
        return max(bar.value, 0) / (self.limit or max(each.value for own in self.series for each in own.bars) or 1)


@dataclass(frozen=True)
class BarChart:
    title: str
    caption: str
    rows: tuple[str, ...]
    meanings: tuple[str, ...]  # one for each row
    groups: tuple[BarGroup, ...]
    selected: Selection | None
