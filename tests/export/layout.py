"""What an editor would send a figure back for, measured on the drawn figure."""

from itertools import combinations

import matplotlib as mpl
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text


def faults(figure, has_fixed_height):
    canvas = FigureCanvasAgg(figure)
    with mpl.rc_context(figure.settings):
        canvas.draw()
        boxes = [(text, text.get_window_extent()) for text in _drawn_texts(figure)]
    frame = figure.bbox.padded(1.5)
    found = [
        f"cut off: {text.get_text()}"
        for text, box in boxes
        if not text.get_clip_on() or text.get_clip_box() is None
        if not (frame.contains(box.x0, box.y0) and frame.contains(box.x1, box.y1))
    ]
    slack = figure.dpi / 72
    level = [(text, box.padded(-slack)) for text, box in boxes if text.get_rotation() % 90 == 0]
    found += [f"{a.get_text()} hits {b.get_text()}" for (a, x), (b, y) in combinations(level, 2) if x.overlaps(y)]
    if has_fixed_height and (blank := _largest_blank_band(np.asarray(canvas.buffer_rgba()))) > 0.25:
        found.append(f"{blank:.0%} blank")
    return found


def _drawn_texts(figure):
    unused = set()
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        low, high = sorted(axis.get_view_interval())
        used = [tick for tick in axis.get_major_ticks() if low <= tick.get_loc() <= high and axis.axes.axison]
        unused |= set(axis.findobj(Text)) - {
            axis.label,
            *(tick.label1 for tick in used),
            *(tick.label2 for tick in used),
        }
    return [text for text in figure.findobj(Text) if text.get_visible() and text.get_text() and text not in unused]


def _largest_blank_band(pixels):
    """As a share of the height, or of the width. Titles and keys cross the bands of the width, so they are cut off."""
    is_inked = (pixels != pixels[0, 0]).any(axis=2)
    middle = is_inked[len(is_inked) // 4 : -len(is_inked) // 4]
    lines = (is_inked.any(axis=1), middle.any(axis=0))
    return max(np.diff(np.flatnonzero(np.r_[True, each, True])).max() / len(each) for each in lines)
