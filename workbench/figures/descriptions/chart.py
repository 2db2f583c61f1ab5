"""The description of a figure with two axes. A mark's `key` names it from one frame to the next."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from workbench.evaluation.selection import Selection
from workbench.figures.descriptions.palette import AnyInk, Ink, Palette, blend, rgb
from workbench.utils.arrays import Floats, Ints, Pixels

_LOG_MARGIN = 0.02  # of an axis's length


@dataclass(frozen=True)
class Empty:
    """No figure: why, and what would give one."""

    reason: str


@dataclass(frozen=True)
class Axis:
    label: str
    span: tuple[float, float]
    quantity: str | None = None  # if set, a drag along this axis selects rows
    is_column: bool = False  # the quantity is one of the file's columns
    ticks: tuple[tuple[float, str], ...] = ()  # for labels and dates
    is_log: bool = False  # then every place along it, the span's too, is the base-10 logarithm of a value

    def value_at(self, place: float) -> float:
        """Returns the value at a place. A log axis also holds all that lies below it, at its low end."""
        if not self.is_log:
            return place
        return 10**place if place > self.span[0] + _LOG_MARGIN * (self.span[1] - self.span[0]) else -sys.float_info.max

    def place_of(self, values: ArrayLike) -> Floats:
        """Returns the places of some values. On a log axis, those that are too small stand just inside its end."""
        if not self.is_log:
            return np.asarray(values, dtype=float)
        lowest = 10 ** (self.span[0] + _LOG_MARGIN * (self.span[1] - self.span[0]) / 2)
        return np.asarray(np.log10(np.maximum(values, lowest, dtype=float)))

    @classmethod
    def log(cls, label: str, low: float, high: float, quantity: str | None = None) -> "Axis":
        """Returns the log axis that holds those two positive values, with some room beyond them."""
        ends = np.log10([low, high]).tolist()
        span = padded((ends[0], ends[1]) if ends[1] - ends[0] > 1e-6 else (ends[0] - 0.5, ends[0] + 0.5), 0.03)
        return cls(f"{label} (log scale)", span, quantity, is_log=True)


@dataclass(frozen=True, eq=False)
class Line:
    """It breaks where x is NaN."""

    key: str
    x: Floats
    y: Floats
    ink: AnyInk = Ink.NEUTRAL
    label: str = ""
    width: float = 2
    dashed: bool = False
    filled: bool = False
    interval: Callable[[], str] | None = None  # of the number in its label. It is slow, so only a file has it


@dataclass(frozen=True, eq=False)
class Band:
    key: str
    x: Floats
    low: Floats
    high: Floats
    ink: AnyInk = Ink.NEUTRAL
    label: str = ""
    has_edges: bool = True

    @property
    def opacity(self) -> float:
        return 0.1 if self.has_edges else 0.16


@dataclass(frozen=True, eq=False)
class Histogram:
    key: str
    edges: Floats
    heights: Floats | Ints
    ink: AnyInk = Ink.NEUTRAL
    label: str = ""
    hollow: bool = False


@dataclass(frozen=True, eq=False)
class Points:
    key: str
    x: Floats
    y: Floats
    ink: AnyInk = Ink.NEUTRAL
    label: str = ""
    size: float = 5
    opacity: float = 1
    crossed: bool = False


@dataclass(frozen=True, eq=False)
class Whiskers:
    key: str
    x: Floats
    low: Floats
    high: Floats
    ink: AnyInk = Ink.NEUTRAL
    label: str = ""


@dataclass(frozen=True, eq=False)
class Texts:
    """Each stands just above its point."""

    key: str
    x: Floats
    y: Floats
    texts: tuple[str, ...]
    ink: AnyInk = Ink.MUTED
    label: str = ""
    is_centred: bool = False  # on its point instead


@dataclass(frozen=True, eq=False)
class Density:
    key: str
    counts: Floats  # (y bins, x bins)
    extent: tuple[float, float, float, float]  # left, right, bottom, top
    ink: AnyInk = Ink.NEUTRAL
    label: str = ""


@dataclass(frozen=True, eq=False)
class Shading:
    """Faint areas of colour behind the other marks."""

    key: str
    cells: Ints  # (y bins, x bins): indices into the inks, or -1 for none
    inks: tuple[AnyInk, ...]
    extent: tuple[float, float, float, float]  # left, right, bottom, top
    ink: AnyInk = Ink.MUTED
    label: str = ""
    meaning: ClassVar[str] = "The shading is the class predicted for the nearest rows"

    def pixels(self, palette: Palette) -> Pixels:
        """Returns the cells as RGBA."""
        colours = [*((*rgb(palette.ink(ink)), 44) for ink in self.inks), (0, 0, 0, 0)]
        return np.array(colours, dtype=np.uint8)[self.cells]


@dataclass(frozen=True, eq=False)
class Heat(Shading):
    """Its cells are percentages of the way from the overall value to the worst, or -1 for none."""

    def pixels(self, palette: Palette) -> Pixels:
        # Only the paler part of the scale is used, so that text stays legible on it.
        colours = blend(palette.error_scale, self.cells.ravel().clip(0) / 100 * 0.55).reshape(*self.cells.shape, 3)
        return np.dstack([colours, np.where(self.cells < 0, 0, 255).astype(np.uint8)])


Mark = Shading | Line | Band | Histogram | Points | Whiskers | Texts | Density
Columns = dict[str, Any]  # a table's: lists or arrays of equal length, by title


class Setting(StrEnum):
    """What a chart's line moves."""

    THRESHOLD = "Threshold"
    IOU = "IoU"
    CUT_OFF = "K ="
    ABSTAINING = "Coverage"


@dataclass(frozen=True, eq=False)
class ThresholdLine:
    x: float
    label: str
    applies: bool  # False while labels that no threshold gave still stand
    threshold_at: Callable[[float], float]  # the threshold that a drag to x asks for
    point: tuple[float, float] | None = None  # the operating point, if it has a place on the chart
    moves: Setting = Setting.THRESHOLD
    name: str = ""  # in a legend, if it is not the setting's own


@dataclass(frozen=True)
class Readout:
    """What the pointer is near."""

    x: float
    y: float
    text: str


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x: Axis
    y: Axis
    marks: tuple[Mark, ...]
    caption: str = ""
    hint: str = ""  # what the window says in place of the caption
    threshold: ThresholdLine | None = None
    region: tuple[float, float, float, float] | None = None  # selected: left, right, bottom, top
    read: Callable[[float, float], Readout | None] | None = None
    pick: Callable[[float], Selection] | None = None  # what a click at x selects
    has_grid: bool = True
    can_be_log: bool = False  # the view's scale applies to it
    pick_cell: Callable[[float, float], Selection | None] | None = None  # the same, of a click at x and y
    table: Callable[[], Columns] | None = None  # the data in full, where the marks hold only some


def padded(span: tuple[float, float], share: float = 0.04) -> tuple[float, float]:
    margin = (span[1] - span[0]) * share
    return span[0] - margin, span[1] + margin


UNIT_SPAN = padded((0, 1), 0.02)
