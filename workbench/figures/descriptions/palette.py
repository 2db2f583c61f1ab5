"""The one palette, in a light and a dark form."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache

import numpy as np

from workbench.utils.arrays import Floats, Pixels


class Ink(Enum):
    """A colour's meaning in a figure. A run's own colour is a number instead, and no meaning shares one of those."""

    RUN = auto()  # stands for the colour of the run in view, until `of_result` has put that in
    NEUTRAL = auto()  # counts, and data that is neither good nor bad
    GOOD = auto()  # correct, better, or a gain
    BAD = auto()  # wrong, or worse
    MARKED = auto()  # the selection, or a second kind of error
    GOLD = auto()  # a further line
    MUTED = auto()
    TEXT = auto()


@dataclass(frozen=True)
class ClassInk:
    """The colour of a class, by its place among those that a figure names."""

    place: int


AnyInk = Ink | ClassInk | int


@dataclass(frozen=True)
class Palette:
    window: str
    surface: str
    border: str
    grid: str
    text: str
    muted: str
    accent: str  # of the controls. It has no hue, so that colour on the screen always means data
    link: str
    selected: str
    warning: str  # behind a problem
    neutral: str
    good: str
    bad: str
    marked: str
    gold: str
    empty_cell: str
    share_scale: tuple[str, ...]
    error_scale: tuple[str, ...]
    runs: tuple[str, ...]
    classes: tuple[str, ...]

    def ink(self, ink: AnyInk) -> str:
        """Returns the colour of a meaning, of a class, or of the run with that number."""
        if isinstance(ink, ClassInk):
            return self.classes[ink.place % len(self.classes)]
        if isinstance(ink, int) or ink is Ink.RUN:
            return self.runs[ink % len(self.runs) if isinstance(ink, int) else 0]
        return str(getattr(self, ink.name.lower()))


LIGHT = Palette(
    window="#eff1f4", surface="#ffffff", border="#d5d9e0", grid="#eceef2", text="#1b212c", muted="#646d7c",
    accent="#2f3a4c", link="#3d5a8f", selected="#dfe4ec", warning="#fcf3d9",
    neutral="#7585a0", good="#0c8a72", bad="#d2374f", marked="#b53fa8", gold="#a88400", empty_cell="#f5f6f8",
    share_scale=("#f1f8f7", "#6cc0b4", "#0b5f58"), error_scale=("#fdf1f1", "#ec8b95", "#a81e39"),
    runs=("#1c6fd1", "#e07312", "#7a4fd6", "#8a5a3c", "#2aa7d6", "#26357f", "#6b8e23"),
    classes=("#0c8a72", "#b53fa8", "#c9a100", "#55657f", "#e87f8f", "#79b83a", "#7d1f3f", "#5cc4bc"),
)  # fmt: skip
DARK = Palette(
    window="#14161b", surface="#1e2128", border="#373c47", grid="#2a2e37", text="#e6e9ef", muted="#9aa3b2",
    accent="#c9d2e0", link="#a9c0e8", selected="#353c4a", warning="#3b3422",
    neutral="#8796b0", good="#3fc9a5", bad="#f5718a", marked="#e08ad6", gold="#e6c84a", empty_cell="#242830",
    share_scale=("#202d30", "#1f7d73", "#86e3d3"), error_scale=("#33242a", "#ab3850", "#fba7b3"),
    runs=("#5aa9f5", "#f79a47", "#a98cff", "#c9a184", "#7fdcf2", "#8593e8", "#b3d96a"),
    classes=("#3fc9a5", "#e08ad6", "#e6c84a", "#9aa9c4", "#f7a3b0", "#9fd862", "#c4577f", "#a5ece4"),
)  # fmt: skip
IMAGE_GROUND = "#17181b"  # behind an image, in both themes
# Boxes lie on images, so their colours are the same in both themes.
TRUTH_COLOUR = "#f2f4f8"
MISSED_COLOUR = "#ff4fd8"
SHARED_COLOUR = "#10c7b2"  # pixels that a prediction has right
SPILLED_COLOUR = "#ff9a2e"  # pixels that it has wrongly
PIXEL_PART_COLOURS = {"Shared": SHARED_COLOUR, "Missed": MISSED_COLOUR, "Spilled": SPILLED_COLOUR}
WRONG_PIXEL_COLOUR = "#ff2d3d"
IGNORED_COLOUR = "#aab2c0"
HALO_COLOUR = "#0b0d12"
BLANK_PHOTO_COLOUR = "#39404d"
CATEGORY_COLOURS = ("#4db8ff", "#ff5c45", "#ffd23f", "#c79bff", "#3fe0b0", "#ff9a2e", "#b8e04a", "#f5f5f5")
LABEL_COLOURS = (
    *("#4db8ff", "#ff5c45", "#ffd23f", "#3fe0b0", "#c79bff", "#ff9a2e", "#b8e04a", "#ff7fc1", "#3f6fff", "#c98f5e"),
    *("#2fae4f", "#a8f0ff", "#b03ad9", "#fff3b0", "#d12f66", "#1f9aa8", "#8f8f2a", "#ffc2b0", "#7f6ad1", "#d8ffc9"),
)
BACKGROUND_LABEL_COLOUR = "#e9edf5"
_WARM = ("#ff2d3d", "#ff8f80", "#ffe66b")
_COOL = ("#c9fdee", "#5fecd0", "#10c7b2")


def greyed(palette: Palette) -> Palette:
    """Returns the palette in greys, in which errors and the first run are the strongest."""
    shades = np.linspace(rgb(palette.surface)[1], rgb(palette.text)[1], 11).round().astype(np.uint8)
    grey = [hex_colour(np.full(3, shade)) for shade in shades]
    return replace(
        palette, surface=grey[0], grid=grey[1], text=grey[10], muted=grey[6],
        neutral=grey[5], good=grey[7], bad=grey[10], marked=grey[8], gold=grey[6], empty_cell=grey[0],
        share_scale=(grey[0], grey[9]), error_scale=(grey[0], grey[9]),
        runs=(grey[10], grey[6], grey[8], grey[5]), classes=(grey[4], grey[8], grey[6]),
    )  # fmt: skip


def blend(scale: tuple[str, ...], position: Floats) -> Pixels:
    """RGB for positions from 0 to 1 along a scale of colours."""
    colours: Pixels = _ramp(scale)[(np.clip(position, 0, 1) * 255).round().astype(np.uint8)]
    return colours


@cache
def _ramp(scale: tuple[str, ...]) -> Pixels:
    stops = np.array([rgb(colour) for colour in scale])
    at = np.linspace(0, len(scale) - 1, 256)
    return np.stack([np.interp(at, range(len(scale)), channel) for channel in stops.T], -1).round().astype(np.uint8)


def rgb(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:]))


def iou_colours(iou: Floats, threshold: float) -> Pixels:
    """Warm below the threshold and cool from it on, each side continuous."""
    warm, cool = blend(_WARM, iou / threshold), blend(_COOL, (iou - threshold) / max(1 - threshold, 1e-9))
    return np.where((iou < threshold - 1e-10)[:, None], warm, cool)


def density_colours(counts: Floats, palette: Palette) -> Pixels:
    """RGBA on a log scale; an empty cell is clear."""
    position = 0.2 + 0.7 * np.log(np.maximum(counts, 2) / 2) / np.log(max(counts.max(), 4) / 2)
    return np.dstack(
        [blend((palette.grid, palette.neutral, palette.text), position), np.where(counts > 0, 255, 0).astype(np.uint8)]
    )


def hex_colour(colour: Pixels) -> str:
    return "#" + bytes(colour[:3]).hex()


def text_on(colour: Pixels) -> str:
    """Dark or light text, whichever reads better on the colour."""
    red, green, blue = colour[:3].tolist()
    return HALO_COLOUR if 0.299 * red + 0.587 * green + 0.114 * blue > 135 else "#ffffff"
