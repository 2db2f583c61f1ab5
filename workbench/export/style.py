"""How a figure looks as a file. Nothing here changes what it shows."""

from dataclasses import dataclass
from enum import StrEnum

from workbench.core.errors import InputError
from workbench.figures.box_marks import Rectangle


class Size(StrEnum):
    AUTOMATIC = "automatic"
    ONE_COLUMN = "one-column"
    TWO_COLUMNS = "two-columns"
    SLIDE = "slide"

    @property
    def inches(self) -> tuple[float | None, float | None]:
        """None leaves a side to the figure."""
        sides = {"one-column": (3.4, None), "two-columns": (7.0, None), "slide": (40 / 3, 7.5)}
        return sides.get(self, (None, None))

    @property
    def font_points(self) -> float:
        return {"one-column": 7, "slide": 16}.get(self, 9)


class Background(StrEnum):
    LIGHT = "light"
    DARK = "dark"
    TRANSPARENT = "transparent"


DPI_RANGE = (50, 1200)
FONT_RANGE = (5, 28)


@dataclass(frozen=True)
class Style:
    size: Size = Size.AUTOMATIC
    dpi: int = 200
    font_points: float | None = None  # None: as suits the size
    title: str | None = None  # None: the figure's own
    background: Background = Background.LIGHT
    has_provenance: bool = False  # a caption that says what the figure was made from
    zoom: Rectangle | None = None  # in the figure's own units

    def __post_init__(self) -> None:
        for flag, value, (low, high) in (("dpi", self.dpi, DPI_RANGE), ("font-size", self.font_points, FONT_RANGE)):
            if value is not None and not low <= value <= high:
                raise InputError(f"--{flag} must be from {low} to {high:,}, not {value:g}.")
