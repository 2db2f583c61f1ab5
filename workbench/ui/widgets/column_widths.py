"""Sharing a table's width among its columns, so that none is cut off at the edge."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

_NARROWEST_NAME = 110


def fitted_widths(needed: Sequence[int], least: Sequence[int], room: int, free_text: int | None = None) -> list[int]:
    """Returns a width for each column. Those that fit whole fill the room, and the others are a scroll away.

    Long names give way first, down to their `least` width, and wrap. The column of `free_text` has a third of the
    room, and whatever is spare.
    """
    widths = list(needed)
    if free_text is not None:
        widths[free_text] = max(min(needed[free_text], room // 3), min(least[free_text], room // 2))
    names = [at for at, width in enumerate(widths) if at != free_text and width > max(least[at], _NARROWEST_NAME)]
    if names and sum(widths) > room:
        left_over = (room - sum(widths) + sum(widths[at] for at in names)) // len(names)
        share = 0.5 if len(names) == 1 and free_text is None else 0.25
        for at in names:
            widths[at] = min(widths[at], max(left_over, int(share * room), least[at], _NARROWEST_NAME))

    fitting = max(bisect_right(list(accumulate(widths)), room), 1)
    for at in names:
        if at >= fitting:
            # Out of sight it gains nothing by wrapping, and would make every row taller.
            widths[at] = max(widths[at], min(needed[at], room))
    spare = max(room - sum(widths[:fitting]), 0)
    for at in (at for at in (*names, free_text) if at is not None and at < fitting):
        given = spare if at == free_text else min(spare, needed[at] - widths[at])
        widths[at], spare = widths[at] + given, spare - given
    for at in range(fitting):
        widths[at] += spare // fitting + (at < spare % fitting)
    return widths
