"""The description of a box that is drawn on an image, and of an entry in the key."""

from dataclasses import dataclass
from enum import Enum, auto

Rectangle = tuple[float, float, float, float]  # x, y, width, height


class Stroke(Enum):
    """In drawing order."""

    CROWD = auto()  # hatched
    FAINT = auto()  # thin and faint
    TRUTH = auto()  # thin and dashed
    PREDICTION = auto()  # solid
    MISSED = auto()  # dashed, with a diamond at a corner
    FALSE = auto()  # solid, with a cross at a corner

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
    bold: bool = False

    @property
    def opacity(self) -> float:
        if self.dimmed:
            return 0.3 if self.stroke is Stroke.CROWD else 0.8
        return 0.55 if self.stroke is Stroke.FAINT and not self.bold else 1


@dataclass(frozen=True)
class KeyEntry:
    name: str
    stroke: Stroke
    colour: str
