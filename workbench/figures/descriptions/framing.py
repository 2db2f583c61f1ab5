"""Which part of an image to show. Lengths are in the boxes' units, and an aspect is a width over a height."""

from collections.abc import Iterable

from workbench.figures.descriptions.box_marks import Rectangle

Frame = tuple[float, float]  # the width and the height of the whole image


_MARGIN, _CONTEXT = 0.1, 1.7
# Around a tiny error it shows so many pixels, or that share of a small image.
_LEAST_PIXELS, _LEAST_SHARE = 170, 0.25


def grown(part: Rectangle, aspect: float, frame: Frame | None, context: float = 1, least: float = 0) -> Rectangle:
    """Returns the window of that aspect about the part, moved and cut to lie inside the frame.

    It is `context` times as large as the part needs, and at least that share of the frame's longer side.
    """
    x, y, width, height = part
    down = max(abs(width) / aspect * context, abs(height) * context, max(frame or (0,)) * least, 1e-6)
    across = down * aspect
    if frame is not None:
        # The context gives way before the aspect does.
        shrink = max(min(frame[0] / across, frame[1] / down, 1), 1 / context)
        across, down = min(across * shrink, frame[0]), min(down * shrink, frame[1])
    left, top = x + (width - across) / 2, y + (height - down) / 2
    if frame is None:
        return left, top, across, down
    return min(max(left, 0), frame[0] - across), min(max(top, 0), frame[1] - down), across, down


def around(parts: Iterable[Rectangle]) -> Rectangle:
    """Returns the smallest rectangle that holds the parts, of which there is at least one."""
    xs, ys = zip(*(corner for x, y, w, h in parts for corner in ((x, y), (x + w, y + h))), strict=True)
    return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)


def framed(error: Rectangle, aspect: float, frame: Frame) -> Rectangle:
    """Returns the window in which an error fills a good part of the view, with room for its labels."""
    x, y, width, height = error
    margin = _MARGIN * max(abs(width), abs(height))
    padded = x - margin, y - margin, width + 2 * margin, height + 2 * margin
    return grown(padded, aspect, frame, _CONTEXT, min(_LEAST_SHARE, _LEAST_PIXELS / max(frame)))


def as_shares(part: Rectangle, frame: Frame) -> Rectangle:
    """Returns the part in shares of the frame's width and height."""
    return part[0] / frame[0], part[1] / frame[1], part[2] / frame[0], part[3] / frame[1]
