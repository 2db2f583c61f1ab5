"""The size of an exported figure."""

import re
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

INCHES_RANGE = (1.0, 50.0)
CENTIMETRES_AN_INCH = 2.54
_INCHES_IN = {"in": 1.0, "cm": 1 / CENTIMETRES_AN_INCH, "mm": 0.1 / CENTIMETRES_AN_INCH}
_LENGTH = r"(\d+[.,]?\d*|\.\d+)(in|cm|mm)?"


class Preset(StrEnum):
    AUTOMATIC = "automatic"
    ONE_COLUMN = "one-column"
    TWO_COLUMNS = "two-columns"
    SLIDE = "slide"


@dataclass(frozen=True)
class Size:
    """Its sides are in inches. None leaves a side to the figure."""

    width: float | None = None
    height: float | None = None

    @classmethod
    def parse(cls, text: str) -> "Size":
        """Reads a preset's name, "3x2" in inches, "8.5x6cm", or a width alone such as "90mm". Raises `ValueError`."""
        plain = "".join(text.lower().split())
        if plain in _PRESETS:
            return _PRESETS[plain]
        if not (found := re.fullmatch(f"{_LENGTH}(?:[x×]{_LENGTH})?", plain)):
            raise ValueError(f'"{text}" is no size, such as 3x2 (inches), 8.5x6cm, or one of {", ".join(Preset)}')
        width, width_unit, height, height_unit = found.groups()
        sides = [
            float(length.replace(",", ".")) * _INCHES_IN[unit or height_unit or width_unit or "in"]
            for length, unit in ((width, width_unit), (height, height_unit))
            if length
        ]
        low, high = INCHES_RANGE
        if not all(low <= round(side, 6) <= high for side in sides):
            raise ValueError(f'each side must be from {low:g} to {high:g} inches, which "{text}" is not')
        return cls(*sides)

    @property
    def font_points(self) -> float:
        """The size of text that suits it: 7 points in a column, 9 across a page and 16 on a slide."""
        if self.width is None:
            return 9
        width = min(self.width, (self.height or np.inf) * 16 / 9)
        return round(2 * float(np.interp(width, (1.5, 3, 3.4, 7, 40 / 3, 24), (5.5, 7, 7, 9, 16, 28)))) / 2


_PRESETS: dict[str, Size] = {
    Preset.AUTOMATIC: Size(),
    Preset.ONE_COLUMN: Size(3.4),
    Preset.TWO_COLUMNS: Size(7.0),
    Preset.SLIDE: Size(40 / 3, 7.5),
}
