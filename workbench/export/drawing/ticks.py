"""Ticks that never collide. They are chosen as the axis is drawn, when its length is known."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from matplotlib.axis import Axis, XAxis
from matplotlib.ticker import FuncFormatter, Locator

from workbench.export.drawing.text import inches_of, line_count
from workbench.utils.numbers import format_ticks, log_ticks, nice_ticks

Ticks = Sequence[tuple[float, str]]  # each a place and its text
_Choices = Callable[[float, float], Iterator[Ticks]]  # from the axis's ends to sets of ticks, the densest first
_MOST = 8


def set_number_ticks(axis: Axis, points: float, *, is_log: bool = False, are_whole: bool = False) -> None:
    """Numbers are written as the window writes them, without matplotlib's offsets and factors."""
    choices = _log_choices if is_log else partial(_round_choices, are_whole=are_whole)
    _install(axis, _FittedTicks(choices, points, gap=1.2 if isinstance(axis, XAxis) else 1.0))


def set_named_ticks(axis: Axis, ticks: Ticks, points: float, *, is_slanted: bool = False) -> None:
    """Names every tick if there is room, and otherwise every second, third and so on."""
    _install(axis, _FittedTicks(partial(_thinned, ticks), points, gap=0.1, is_slanted=is_slanted))


class _FittedTicks(Locator):
    def __init__(self, choices: _Choices, points: float, *, gap: float, is_slanted: bool = False) -> None:
        """The `gap` between two texts is in multiples of the font's size."""
        self.points, self.texts = points, dict[float, str]()
        self._choices, self._gap, self._is_slanted = choices, gap * points / 72, is_slanted

    def __call__(self) -> list[float]:
        axis: Any = self.axis
        low, high = sorted(axis.get_view_interval())
        pixels = axis.axes.bbox.width if isinstance(axis, XAxis) else axis.axes.bbox.height
        inches_a_unit = pixels / axis.figure.dpi / (high - low)
        for ticks in self._choices(low, high):
            self.texts = dict(ticks)
            if all((b[0] - a[0]) * inches_a_unit >= self._least_distance(a[1], b[1]) for a, b in pairwise(ticks)):
                break
        return list(self.texts)

    def _least_distance(self, *texts: str) -> float:
        if isinstance(self.axis, XAxis) and not self._is_slanted:
            return sum(inches_of(text, self.points) for text in texts) / 2 + self._gap
        height = sum(map(line_count, texts)) / 2 * 1.15 * self.points / 72
        return height * (1.6 if self._is_slanted else 1) + self._gap


def _install(axis: Axis, locator: _FittedTicks) -> None:
    axis.set_major_locator(locator)
    axis.set_major_formatter(FuncFormatter(lambda place, _: locator.texts.get(place, f"{place:g}")))
    axis.set_tick_params(labelsize=locator.points)


def _round_choices(low: float, high: float, *, are_whole: bool) -> Iterator[Ticks]:
    for most in range(_MOST, 1, -1):
        values = [each for each in nice_ticks(low, high, most) if not are_whole or each == round(each)]
        if len(values) > 1:
            yield list(zip(values, format_ticks(values), strict=True))
    # On a very short axis, the outermost round numbers, or else one.
    values = nice_ticks(low, high, _MOST)
    for some in (values[:: max(len(values) - 1, 1)], values[:1]):
        yield list(zip(some, format_ticks(some), strict=True))


def _log_choices(low: float, high: float) -> Iterator[Ticks]:
    for most in range(_MOST, 1, -1):
        yield log_ticks(low, high, most)
    yield from _thinned(log_ticks(low, high, 2), low, high)


def _thinned(ticks: Ticks, low: float, high: float) -> Iterator[Ticks]:
    inside = sorted(each for each in ticks if low <= each[0] <= high)
    for step in range(1, len(inside) + 1):
        yield inside[::step]
