"""The colours that label images give their classes themselves."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from workbench.readers.segmentation.label_images import COLOUR

_TOLD_APART = 24  # the least difference of two colours in some channel


def own_colours(names: Mapping[int, str], listed: Sequence[int], palettes: Collection[Sequence[int]]) -> dict[str, str]:
    """Returns each class's colour by its name: its value's, or else that of the list of names or of the one palette.

    It is empty if some class has none, or if they are greys or alike, as in a palette that nobody was meant to see.
    """
    table = listed or (next(iter(palettes)) if len(palettes) == 1 else ())
    if any(COLOUR > value >= len(table) for value in names):
        return {}
    codes = [(value if value >= COLOUR else table[value]) & 0xFFFFFF for value in names]
    channels = np.array([list(code.to_bytes(3)) for code in codes[:256]])
    distances = np.abs(channels[:, None] - channels).max(axis=2)[np.triu_indices(len(channels), 1)]
    if not np.ptp(channels, axis=1).any() or (len(distances) and np.median(distances) < _TOLD_APART):
        return {}
    return {name: f"#{code:06x}" for name, code in zip(names.values(), codes, strict=True)}
