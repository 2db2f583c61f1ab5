"""Where the gallery's tiles lie. Each group starts on a row of its own, below its heading."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise


class TileGrid:
    """All lengths are in pixels, from the upper left corner of the whole grid."""

    def __init__(self, count: int, starts: Sequence[int], columns: int, cell: tuple[int, int], heading: int) -> None:
        """`starts` has the place of each group's first tile. Without any, there are no headings."""
        self._starts, self._heading = [*(starts or [0]), count], heading if starts else 0
        self._columns, (self._width, self._height) = columns, cell
        heights = (
            self._heading + math.ceil((end - start) / columns) * cell[1] for start, end in pairwise(self._starts)
        )
        self.tops = list(accumulate(heights, initial=0))  # of each group, and then the end of the last

    def corner_of(self, place: int) -> tuple[int, int]:
        group = bisect_right(self._starts, place, hi=len(self._starts) - 1) - 1
        row, column = divmod(place - self._starts[group], self._columns)
        return column * self._width, self.tops[group] + self._heading + row * self._height

    def place_at(self, x: int, y: int) -> int | None:
        group, row = self._row_at(y)
        column = x // self._width
        place = self._starts[group] + row * self._columns + column
        return place if row >= 0 and 0 <= column < self._columns and place < self._starts[group + 1] else None

    def heading_at(self, y: int) -> range | None:
        """Returns the places of the group whose heading lies there, or None."""
        group, row = self._row_at(y)
        return range(*self._starts[group : group + 2]) if row < 0 else None

    def places_between(self, top: int, bottom: int) -> tuple[int, int]:
        """Returns the first place in that band, and the one after its last."""
        (first, first_row), (last, last_row) = self._row_at(top), self._row_at(bottom - 1)
        end = min(self._starts[last] + (last_row + 1) * self._columns, self._starts[last + 1])
        return self._starts[first] + max(first_row, 0) * self._columns, end

    def _row_at(self, y: int) -> tuple[int, int]:
        """Returns the group and the row within it, which is -1 on its heading."""
        group = max(bisect_right(self.tops, y, hi=len(self.tops) - 1) - 1, 0)
        return group, (y - self.tops[group] - self._heading) // self._height
