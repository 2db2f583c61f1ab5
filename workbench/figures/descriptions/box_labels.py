"""Where the labels of boxes go, so that they never bury the image."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from workbench.figures.descriptions.box_marks import BoxMark, Rectangle
from workbench.utils.arrays import Bools, Floats

_LABELS_TRIED = 120
_SHARE_UNDER_LABELS = 0.04
_CROWDED = 24
_HANDLE = 0.3  # of a line of text


def place_labels(
    boxes: Sequence[BoxMark], places: Floats, measure: Callable[[str], tuple[float, float]], bounds: Rectangle
) -> Iterator[tuple[BoxMark, Rectangle]]:
    """`places` are the boxes on the canvas. A label that finds no room waits for a zoom or the pointer."""
    left, top, width, height = bounds
    room, line = width * height * _SHARE_UNDER_LABELS, measure("")[1]
    wanted = _touching(places, bounds) & np.array([bool(box.label) for box in boxes], dtype=bool)
    # A label may lie on a large box, but would hide a small one.
    taken = places[wanted & (places[:, 2:].max(axis=1) < 3 * line)]
    chosen = places[np.array([box.bold for box in boxes], dtype=bool)]
    if wanted.sum() > _CROWDED:
        wanted &= places[:, 2:].max(axis=1) >= 1.5 * line
    for index in np.flatnonzero(wanted)[::-1][:_LABELS_TRIED]:
        box, (x, y, box_width, box_height) = boxes[index], places[index].tolist()
        w, h = measure(box.label)
        if box.bold and not box.outline and _touching(chosen, (x, y, box_width, box_height)).all():
            # The pair's labels stand around both, so that neither lies on the other box.
            y, box_height = chosen[:, 1].min(), (chosen[:, 1] + chosen[:, 3]).max() - chosen[:, 1].min()
        at_top, at_bottom, at_right, at_left = _contacts(box)
        # The chosen box has handles at its corners, which its label keeps clear of.
        gap = _HANDLE * line if box.bold else 0
        above, below = (x + at_top * box_width - 1, y - h - gap), (x + at_bottom * box_width - 1, y + box_height + gap)
        corners = (
            *((below, above) if box.bold and box.stroke.is_dashed else (above, below)),
            *([(x + box_width - w + 1, above[1]), (x + box_width - w + 1, below[1])] if box.bold else []),
            (x + box_width + 1 + gap, y + at_right * box_height),
            (x - w - 1 - gap, y + at_left * box_height),
        )
        spots = [(max(min(x, left + width - w), left), max(min(y, top + height - h), top), w, h) for x, y in corners]
        free = [spot for spot in spots if not _touching(taken, spot).any()]
        clear_of = chosen if box.bold else places[index : index + 1]
        outside = [spot for spot in free if box.outline or not _touching(clear_of, spot).any()]
        # The chosen box and its partner are named even where there is no free spot.
        spot = next(iter(outside or free or spots[: box.bold]), None)
        if spot is not None:
            taken = np.vstack([taken, spot])
            room -= w * h
            yield box, spot
        if room <= 0 and not box.bold:
            return


def _contacts(box: BoxMark) -> tuple[float, float, float, float]:
    """Returns how far along the top, bottom, right and left of its bounds a rotated box touches them, from 0 to 1."""
    if box.outline is None or box.outline.is_filled or not box.outline.polygons or min(box.xywh[2:]) <= 0:
        return 0, 0, 0, 0
    x, y = ((box.outline.polygons[0] - box.xywh[:2]) / box.xywh[2:]).round(2).T
    return x[y == y.min()].min(), x[y == y.max()].min(), y[x == x.max()].min(), y[x == x.min()].min()


def _touching(places: Floats, other: Rectangle) -> Bools:
    x, y, width, height = places.T
    slack = 1e-6 * max(other[2:])
    across = (x < other[0] + other[2] - slack) & (other[0] < x + width - slack)
    touching: Bools = across & (y < other[1] + other[3] - slack) & (other[1] < y + height - slack)
    return touching
