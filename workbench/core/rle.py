"""COCO's run-length encoding of masks. pycocotools can hang on a malformed one, so each is checked here first."""

from collections.abc import Sequence

import numpy as np

from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.parallel import in_parallel

_LONGEST_NUMBER = 7  # characters; a run has at most 32 bits and a sign
_MASKS_A_PIECE = 1_000


def unpacked_runs(texts: Sequence[bytes]) -> tuple[Ints, Ints, Bools]:
    """Returns the runs of all the packed masks end to end, where each mask's runs begin, and which texts are sound.

    A character holds five bits of a number and a flag for "more follow". From a mask's fourth run on, the number is
    the difference from the run before last. The runs of a text that is not sound mean nothing.
    """
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    characters = np.frombuffer(b"".join(each or b"0" for each in texts), dtype=np.uint8) - np.uint8(48)
    text_ends: Ints = np.cumsum(np.maximum(lengths, 1))
    is_last = characters < 32
    is_sound = (lengths > 0) & is_last[text_ends - 1]
    is_sound[np.searchsorted(text_ends, np.flatnonzero(characters > 63), "right")] = False
    is_last[text_ends - 1] = True
    lasts = np.flatnonzero(is_last)
    # The last character holds the highest bits and the sign.
    numbers = ((characters[lasts] << 3).view(np.int8) >> 3).astype(np.int64)
    longer = np.flatnonzero(~is_last[lasts - 1])
    for back in range(1, _LONGEST_NUMBER):
        at = lasts[longer] - back
        numbers[longer] = numbers[longer] << 5 | characters[at] & 31
        longer = longer[~is_last[at - 1]]
    is_sound[np.searchsorted(text_ends, lasts[longer], "right")] = False
    edges = np.searchsorted(lasts, np.append(0, text_ends))
    firsts = edges[:-1]
    first_runs, numbers[firsts] = numbers[firsts], 0
    for parity in (0, 1):
        sums, own_edges = np.cumsum(numbers[parity::2]), (edges + 1 - parity) // 2
        numbers[parity::2] = sums - np.repeat(np.r_[0, sums][own_edges[:-1]], np.diff(own_edges))
    numbers[firsts] = first_runs
    return numbers, firsts, is_sound


def measured(texts: Sequence[bytes]) -> tuple[Ints, Ints]:
    """Returns the pixels that each packed mask's runs cover, or -1 if it is malformed; and those of its foreground."""

    def measure(start: int) -> Ints:
        runs, firsts, is_sound = unpacked_runs(texts[start : start + _MASKS_A_PIECE])
        covered = np.add.reduceat(runs, firsts)
        is_sound &= np.minimum.reduceat(runs, firsts) >= 0
        runs[::2] = 0
        at_odd_places = np.add.reduceat(runs, firsts)
        return np.stack([np.where(is_sound, covered, -1), np.where(firsts % 2, covered - at_odd_places, at_odd_places)])

    pieces = in_parallel(measure, range(0, len(texts), _MASKS_A_PIECE), 100 * len(texts))
    covered, foreground = np.hstack([np.empty((2, 0), dtype=np.int64), *pieces])
    return covered, foreground


def decoded(text: bytes, height: int) -> tuple[Bools, int, int]:
    """Returns the pixels within a sound mask's own box, and the x and y of that box. An empty mask has no pixels."""
    runs = unpacked_runs([text])[0]
    runs = runs[: len(runs) // 2 * 2]
    if not runs[1::2].any():
        return np.zeros((0, 0), dtype=bool), 0, 0
    left, runs[0] = divmod(int(runs[0]), height)
    runs = np.append(runs, -runs.sum() % height)
    pixels = np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(-1, height).T
    rows, columns = np.flatnonzero(pixels.any(axis=1)), np.flatnonzero(pixels.any(axis=0))
    return pixels[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1], left + int(columns[0]), int(rows[0])


def packed(runs: Sequence[int] | Ints, height: int, width: int) -> bytes:
    """Returns the packed form of runs that add up to the image's pixels."""
    from pycocotools import mask

    return bytes(mask.frPyObjects({"size": [height, width], "counts": runs}, height, width)["counts"])


def encoded(pixels: Bools, left: int, top: int, height: int, width: int) -> bytes:
    """Returns the packed mask that has those pixels at that place. What lies outside the image is cut off."""
    inside = pixels[max(-top, 0) : max(height - top, 0), max(-left, 0) : max(width - left, 0)]
    columns, rows = np.nonzero(np.diff(inside.T, axis=1, prepend=False, append=False))
    edges, times = np.unique((columns + max(left, 0)) * height + rows + max(top, 0), return_counts=True)
    # A run that ends at the foot of one column and goes on at the head of the next is one run.
    edges = edges[(times == 1) & (edges < height * width)]
    return packed(np.diff(np.r_[0, edges, height * width]), height, width)


def rasterised(polygons: Sequence[Sequence[float]], height: int, width: int) -> bytes:
    """Returns the packed union of polygons, filled as COCO fills them. Each is a flat list of three points or more."""
    from pycocotools import mask

    if not polygons:
        return packed([height * width], height, width)
    parts = mask.frPyObjects(list(polygons), height, width)
    return bytes((mask.merge(parts) if len(parts) > 1 else parts[0])["counts"])


def united(texts: Sequence[bytes], height: int, width: int) -> bytes:
    """Returns the packed union of sound masks of that size."""
    from pycocotools import mask

    return bytes(mask.merge([{"size": [height, width], "counts": counts} for counts in texts])["counts"])


def boxes_of(texts: Sequence[bytes], sizes: Sequence[tuple[int, int]]) -> Floats:
    """Returns x, y, width and height around each sound mask. The `sizes` are heights and widths."""
    from pycocotools import mask

    records = [{"size": size, "counts": counts} for counts, size in zip(texts, sizes, strict=True)]
    return np.reshape(mask.toBbox(records), (-1, 4)) if records else np.empty((0, 4))
