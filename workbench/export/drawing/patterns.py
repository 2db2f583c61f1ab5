"""What tells a figure's series apart where colour cannot: dashes, markers and hatching."""

from collections.abc import Hashable
from typing import Any

_DASHES = ("-", (0, (5, 1.8)), (0, (1.2, 1.2)), (0, (6, 1.5, 1.2, 1.5)), (0, (2.6, 2.6)), (0, (5, 1, 1, 1, 1, 1)))
_MARKERS = "os^DvP*h"
_HATCHES = ("", "/////", "....", "\\\\\\\\\\", "xxxx", "----", "||||")


class Patterns:
    """Each new series gets the next pattern of its kind. In colour, all get the plain one."""

    def __init__(self, is_greyscale: bool) -> None:
        self._is_greyscale = is_greyscale
        self._series: dict[object, list[Hashable]] = {}

    def dashes(self, series: Hashable) -> Any:
        return self._next(_DASHES, series)

    def marker(self, series: Hashable) -> str:
        return str(self._next(_MARKERS, series))

    def hatch(self, series: Hashable) -> str:
        return str(self._next(_HATCHES, series))

    def _next(self, patterns: tuple[Any, ...] | str, series: Hashable) -> Any:
        known = self._series.setdefault(patterns, [])
        if series not in known:
            known.append(series)
        return patterns[known.index(series) % len(patterns) if self._is_greyscale else 0]
