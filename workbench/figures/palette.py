"""The one palette, in a light and a dark form. Its hues are told apart with any colour vision."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

import numpy as np

from workbench.utils.arrays import Floats, Pixels


class Ink(Enum):
    """A colour's job in a figure."""

    MAIN = auto()
    CONTRAST = auto()
    THIRD = auto()
    FOURTH = auto()
    MUTED = auto()
    TEXT = auto()


@dataclass(frozen=True)
class Palette:
    window: str
    surface: str
    border: str
    grid: str
    text: str
    muted: str
    main: str
    contrast: str
    third: str
    fourth: str
    right_scale: tuple[str, ...]
    wrong_scale: tuple[str, ...]
    more: tuple[str, ...]

    def ink(self, ink: Ink | int) -> str:
        """A number is a place in a series, such as the models or the classes."""
        if isinstance(ink, int):
            series = (self.main, self.contrast, self.third, self.fourth, *self.more)
            return series[ink % len(series)]
        return str(getattr(self, ink.name.lower()))


LIGHT = Palette(
    window="#eef0f4", surface="#ffffff", border="#d3d8e0", grid="#eceef2", text="#1c2330", muted="#626c7c",
    main="#1769c2", contrast="#d95f02", third="#00876c", fourth="#a4479b",
    right_scale=("#e3eefb", "#6aa8e8", "#124f96"), wrong_scale=("#fdeedd", "#f5a25a", "#b34700"),
    more=("#a88400", "#27a3c4", "#c2304a", "#5a4fcf", "#6b8e23", "#7a5c48"),
)  # fmt: skip
DARK = Palette(
    window="#15181e", surface="#1e222a", border="#363d49", grid="#2a2f39", text="#e6e9ef", muted="#9aa4b4",
    main="#5aa9f5", contrast="#f79a47", third="#3fc9a5", fourth="#d98fd0",
    right_scale=("#213247", "#2c6cb0", "#8cc4fa"), wrong_scale=("#3a2d24", "#ad5a1a", "#fbb777"),
    more=("#e6c84a", "#7fdcf2", "#f5738a", "#a59cff", "#b3d96a", "#c4a48c"),
)  # fmt: skip

# Boxes lie on photos, so their colours are the same in both themes.
TRUTH_COLOUR = "#f2f4f8"
MISSED_COLOUR = "#ff4fd8"
IGNORED_COLOUR = "#aab2c0"
HALO_COLOUR = "#0b0d12"
BLANK_PHOTO_COLOUR = "#39404d"
CATEGORY_COLOURS = ("#4db8ff", "#ff5c45", "#ffd23f", "#c79bff", "#3fe0b0", "#ff9a2e", "#b8e04a", "#f5f5f5")
_WARM = ("#ff3b24", "#ff8a1e", "#ffd23f")
_COOL = ("#8ff7e4", "#3cc8f5", "#3d8bff")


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
    return np.dstack([blend(palette.right_scale, position), np.where(counts > 0, 255, 0).astype(np.uint8)])


def hex_colour(colour: Pixels) -> str:
    return "#" + bytes(colour[:3]).hex()


def text_on(colour: Pixels) -> str:
    """Dark or light text, whichever reads better on the colour."""
    return HALO_COLOUR if colour[:3] @ (0.299, 0.587, 0.114) > 135 else "#ffffff"
