"""How a figure looks as a file. Nothing here changes a number."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from workbench.core import python_values
from workbench.core.option_fields import check_options, named_values, one_of, option, within
from workbench.export.size import Preset, Size
from workbench.figures.descriptions.box_marks import Rectangle

DPI_RANGE = (50, 1200)
FONT_RANGE = (5, 28)


class Background(StrEnum):
    LIGHT = "light"
    DARK = "dark"
    TRANSPARENT = "transparent"


class Element(StrEnum):
    """What a figure can do without."""

    TITLE = "title"
    SUBTITLE = "subtitle"
    FOOTER = "footer"
    THRESHOLD = "threshold"
    SHADING = "shading"


class LegendPlace(StrEnum):
    BELOW = "below"
    RIGHT = "right"
    UPPER_LEFT = "upper-left"
    UPPER_RIGHT = "upper-right"
    LOWER_LEFT = "lower-left"
    LOWER_RIGHT = "lower-right"
    NONE = "none"


def _size(given: Any) -> str:
    text = "x".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
    Size.parse(text)
    return text


def _elements(given: Any) -> frozenset[Element]:
    texts = [given] if isinstance(given, str) else given
    return frozenset(one_of(Element)(name) for text in texts for name in str(text).split(",") if name.strip())


def _names(given: Any) -> tuple[tuple[str, str], ...]:
    return tuple((old, str(new)) for old, new in named_values(given, "OLD=NEW"))


@dataclass(frozen=True)
class Style:
    """A text of None is the figure's own, and "" is none. Making one raises `OptionError` for a value out of range."""

    size: str = option(
        Preset.AUTOMATIC.value,
        "Size",
        f"Such as 3x2 in inches, 8.5x6cm, a width alone, or one of: {', '.join(Preset)}.",
        "WxH",
        parse=_size,
        takes=python_values.SIZE,
    )
    dpi: int = option(200, "DPI", "Default: 200.", "N", parse=int, problem=within(*DPI_RANGE))
    font_points: float | None = option(
        None,
        "Font size",
        "Default: as suits the size.",
        "POINTS",
        parse=float,
        problem=within(*FONT_RANGE),
        name="font_size",
    )
    background: Background = option(
        Background.LIGHT, "Background", f"One of: {', '.join(Background)}.", "KIND", parse=one_of(Background)
    )
    is_greyscale: bool = option(
        False, "Greyscale", "Tells the series apart by dashes, markers and hatching.", parse=bool, name="greyscale"
    )
    is_plain: bool = option(
        False, "Plain", "Only the axes, the data and the legend. A filter is still stated.", parse=bool, name="plain"
    )
    hidden: frozenset[Element] = option(
        frozenset(),
        "Hide",
        f"Leaves out any of: {', '.join(Element)}.",
        "A,B",
        parse=_elements,
        name="hide",
        repeats=True,
    )
    has_provenance: bool = option(
        False, "Caption", "States the files, rows, threshold and protocol.", parse=bool, name="caption"
    )
    has_intervals: bool = option(
        False, "Intervals", "The legend gives the 95% interval of an AUC or an AP.", parse=bool, name="legend_intervals"
    )
    title: str | None = option(None, "Title", "Default: the figure's own.", "TEXT", parse=str)
    subtitle: str | None = option(None, "Subtitle", "Default: the figure's own.", "TEXT", parse=str)
    x_label: str | None = option(None, "X label", "Default: the figure's own.", "TEXT", parse=str)
    y_label: str | None = option(None, "Y label", "Default: the figure's own.", "TEXT", parse=str)
    legend: LegendPlace = option(
        LegendPlace.BELOW, "Legend", f"One of: {', '.join(LegendPlace)}.", "PLACE", parse=one_of(LegendPlace)
    )
    model_names: tuple[tuple[str, str], ...] = option(
        (),
        "Rename",
        "Gives a model another name in the figure.",
        "OLD=NEW",
        parse=_names,
        name="rename",
        repeats=True,
        takes=python_values.RENAMES,
    )
    zoom: Rectangle | None = None  # in the figure's own units
    tallest: float | None = None  # in inches, for a size that leaves the height to the figure

    def __post_init__(self) -> None:
        check_options(self)

    @property
    def frame(self) -> Size:
        return Size.parse(self.size)

    def shows(self, element: Element) -> bool:
        return not self.is_plain and element not in self.hidden

    def for_any_figure(self) -> "Style":
        """Returns the style without the texts and the zoom, which belong to one figure."""
        title = "" if self.title == "" else None
        return replace(self, title=title, subtitle=None, x_label=None, y_label=None, zoom=None)
