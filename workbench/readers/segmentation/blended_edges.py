"""Shades that a paint program or a resizing has left between two classes. They lie only along edges."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from workbench.readers.segmentation.label_images import COLOUR, paired_codes
from workbench.utils.arrays import Bools, Floats, Ints

_SOLID_SHARE = 0.1  # of a code's pixels that have it on all four sides too
_NEAR = 10  # how far a blend may lie off the line between two colours
_LEAST_GAP = 16  # between the greys of two classes. Closer ones are class numbers, which nobody blends
_MANY_BLENDS = 3
_RARE = 0.001
_MOST_CLASSES = 64


@dataclass(frozen=True, eq=False)
class Extent:
    pixels: Ints
    inner_pixels: Ints  # those whose four neighbours have the same code

    @property
    def is_solid(self) -> Bools:
        """Whether each code fills areas, and does not only run along edges."""
        return self.inner_pixels >= _SOLID_SHARE * self.pixels


def inner_pixels(codes: Ints) -> dict[int, int]:
    """Returns how many pixels of each code have it on all four sides too."""
    centre = codes[1:-1, 1:-1]
    is_inner = (centre == codes[:-2, 1:-1]) & (centre == codes[2:, 1:-1])
    is_inner &= (centre == codes[1:-1, :-2]) & (centre == codes[1:-1, 2:])
    if not is_inner.any():
        return {}
    inner = centre[is_inner]
    found, _, counts = paired_codes(inner, inner)
    return dict(zip(found.tolist(), counts.tolist(), strict=True))


def without_blends(codes: Ints, extent: Extent, of_the_other_side: Ints) -> Ints:
    """Returns the codes with each blend replaced by the nearer of the two that it is a blend of."""
    is_solid = extent.is_solid
    if is_solid.all() or not 2 <= is_solid.sum() <= _MOST_CLASSES or ((codes > 255) & (codes < COLOUR)).any():
        return codes
    colours = _as_rgb(codes)
    solids, thin = colours[is_solid], np.flatnonzero(~is_solid)
    if not np.ptp(colours, axis=1).any():
        is_middle = (colours[thin, 0] > 32) & (colours[thin, 0] < 224)
        if np.diff(np.unique(solids[:, 0])).min(initial=255) < _LEAST_GAP or not is_middle.any():
            return codes
    nearer, distance = _nearest_blend(colours[thin], solids)
    is_blend = distance <= _NEAR
    if is_blend.sum() >= _MANY_BLENDS:
        # Where three classes meet, a blend lies between no two.
        is_blend |= extent.pixels[thin] < _RARE * extent.pixels.sum()
    else:
        is_blend &= ~np.isin(codes[thin], of_the_other_side)  # a thin class, such as a border
    plain = codes.copy()
    plain[thin[is_blend]] = codes[is_solid][nearer[is_blend]]
    return plain


def _as_rgb(codes: Ints) -> Floats:
    channels = np.column_stack([codes >> 16, codes >> 8, codes]) & 0xFF
    return np.where((codes >= COLOUR)[:, None], channels, codes[:, None]).astype(float)


def _nearest_blend(colours: Floats, solids: Floats) -> tuple[Ints, Floats]:
    """Returns for each colour the nearer end of the nearest line between two solid ones, and how far off it is."""
    best, nearer = np.full(len(colours), np.inf), np.zeros(len(colours), dtype=int)
    pairs = sorted(
        combinations(range(len(solids)), 2), key=lambda pair: np.abs(solids[pair[0]] - solids[pair[1]]).sum()
    )
    for first, second in pairs:
        line, offsets = solids[second] - solids[first], colours - solids[first]
        along = (offsets @ line / max(line @ line, 1)).clip(0, 1)
        distance = np.linalg.norm(offsets - along[:, None] * line, axis=1)
        # Greys lie on every line that spans them, so the shortest line keeps them.
        is_nearer = distance < best - 1e-6
        best[is_nearer], nearer[is_nearer] = distance[is_nearer], np.where(along > 0.5, second, first)[is_nearer]
    return nearer, best
