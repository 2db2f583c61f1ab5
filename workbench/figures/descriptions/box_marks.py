"""The description of a box that is drawn on an image, and of an entry in the key."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import ClassVar

from workbench.core.geometry import Outline

Rectangle = tuple[float, float, float, float]  # x, y, width, height


class Stroke(Enum):
    """In drawing order."""

    CROWD = auto()  # hatched
    FAINT = auto()  # thin and faint
    TRUTH = auto()  # thin and dashed
    PREDICTION = auto()  # solid
    MISSED = auto()  # dashed, with a diamond at a corner
    FALSE = auto()  # solid, with a cross at a corner
    AREA = auto()  # filled, and only in the key
    LINE = auto()  # only in the key

    @property
    def is_thin(self) -> bool:
        return self.value <= Stroke.TRUTH.value

    @property
    def is_dashed(self) -> bool:
        return self in (Stroke.TRUTH, Stroke.MISSED)


@dataclass(frozen=True)
class BoxMark:
    number: int
    xywh: Rectangle
    stroke: Stroke
    colour: str
    label: str = ""
    dimmed: bool = False
    is_of_another_class: bool = False  # than the current box; it is then fainter still
    bold: bool = False
    outline: Outline | None = None  # what is drawn in place of the box
    is_hollow: bool = False  # regions show its inside

    @property
    def fill(self) -> float:
        """The opacity of a mask's inside."""
        if self.is_hollow or self.stroke.is_thin or self.outline is None or not self.outline.is_filled:
            return 0
        return 0.14 if self.dimmed else 0.2 if self.stroke is Stroke.MISSED else 0.36

    @property
    def opacity(self) -> float:
        if self.dimmed and self.outline and self.outline.points:
            return 0.4  # poses overlap, and their lines would be taken for the current one's
        if self.dimmed:
            return 0.3 if self.stroke is Stroke.CROWD else 0.55 if self.is_of_another_class else 0.85
        return 0.55 if self.stroke is Stroke.FAINT and not self.bold else 1


@dataclass(frozen=True)
class DifferenceMark:
    """Pixels or lines that show how the current shape differs from its partner. They lie under the boxes."""

    outline: Outline
    colour: str
    name: str
    opacity: ClassVar[float] = 0.42

    @property
    def key_entry(self) -> "KeyEntry":
        return KeyEntry(self.name, Stroke.AREA if self.outline.is_filled else Stroke.LINE, self.colour)


@dataclass(frozen=True)
class KeyEntry:
    name: str
    stroke: Stroke
    colour: str
