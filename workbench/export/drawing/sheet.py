"""The page that a figure is drawn on: its heading above, its footer below, and its body between them."""

import io
from typing import Any

import matplotlib as mpl
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure, SubFigure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from workbench.core.errors import NoFigureError
from workbench.core.notes import Note
from workbench.core.remedies import OptionValue, remedy
from workbench.export.drawing.text import line_count, wrapped
from workbench.export.style import Background, Element, Style
from workbench.figures.descriptions.palette import DARK, LIGHT, greyed

_USUAL_POINTS = 9
_TALLEST = 7.5  # inches, for a figure of a given width: it leaves room for a caption on a page
_TALLEST_AUTOMATIC = 20.0
_LEAST_BODY = 4  # lines of text
_TITLE, _SUBTITLE, _FOOTER = 1.22, 0.94, 0.83  # the sizes of their text


class TooSmallError(NoFigureError):
    def __init__(self) -> None:
        ways = ("Give it a larger ", OptionValue("size"), " or a smaller ", OptionValue("font_size"))
        super().__init__("The figure's text does not fit its frame.", remedy(*ways, ", or ", OptionValue("plain"), "."))


class _StyledFigure(Figure):
    """It keeps the settings that it was made under, so that it looks the same when a Python user saves it."""

    def __init__(self, size: tuple[float, float], dpi: int, layout: ConstrainedLayoutEngine) -> None:
        super().__init__(size, dpi, layout=layout)
        self.settings: dict[Any, Any] = {}

    def draw(self, renderer: RendererBase) -> None:
        with mpl.rc_context(self.settings):
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with mpl.rc_context(self.settings):
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        """A notebook knows a plain Figure only once pyplot has been used."""
        self.savefig(file := io.BytesIO(), format="png", dpi=110)
        return file.getvalue()


class Sheet:
    """A drawer calls `start`, and then draws in `body`. Lengths are in inches."""

    def __init__(self, style: Style, footer: str) -> None:
        self.style, self.frame, self._footer = style, style.frame, footer
        palette = DARK if style.background is Background.DARK else LIGHT
        self.palette = greyed(palette) if style.is_greyscale else palette
        self.points = style.font_points or self.frame.font_points
        self.unit = self.points / _USUAL_POINTS  # what lengths that go with the text are scaled by
        self.line, self.margin = self.points * 1.25 / 72, 0.08 * self.unit
        self.notes: list[Note] = []
        self._texts: list[tuple[str, float]] = []

    @property
    def is_fixed(self) -> bool:
        """Whether the height is given, so that the body must fill its `room`."""
        return self.frame.height is not None

    def start(self, title: str, subtitle: str, natural_width: float, warning: str = "") -> None:
        """Settles `width`, and `room`, the greatest height of the body. The `warning` is stated in any style.

        Raises `TooSmallError` if the texts leave no room.
        """
        style, self.width = self.style, self.frame.width or natural_width
        title = _chosen(style.title, title if style.shows(Element.TITLE) else "")
        subtitle = _chosen(style.subtitle, subtitle if style.shows(Element.SUBTITLE) else "")
        footer = " · ".join(filter(None, (warning, self._footer)))
        self._texts = [
            (wrapped(text, self.width - 2 * self.margin, self.points * scale, bold=scale > 1, lines=lines), scale)
            for text, scale, lines in ((title, _TITLE, 2), (subtitle, _SUBTITLE, 4), (footer, _FOOTER, None))
        ]
        tallest = style.tallest or (max(_TALLEST, self.width) if self.frame.width else _TALLEST_AUTOMATIC * self.unit)
        self.room = (self.frame.height or tallest) - sum(self._heights) - 2 * self.margin
        if min(self.room, self.width / 2) < _LEAST_BODY * self.line:
            raise TooSmallError

    def body(self, natural_height: float) -> SubFigure:
        """Settles the body's `height`, and returns the part of the figure to draw it in."""
        self.height = self.room if self.is_fixed else min(natural_height, self.room)
        title, subtitle, footer = self._heights
        bands = (self.margin + title + subtitle, self.height, footer + self.margin)
        # A hair more, since matplotlib rounds the pixels down.
        size = (self.width + 1e-9, sum(bands) + 1e-9)
        self.figure = _StyledFigure(
            size, self.style.dpi, ConstrainedLayoutEngine(w_pad=self.margin, h_pad=0.045 * self.unit)
        )
        tops = (self.margin, self.margin + title, bands[0] + self.height + self.margin / 2)
        for (text, scale), top in zip(self._texts, tops, strict=True):
            self.figure.text(
                self.margin / self.width,
                1 - top / sum(bands),
                text,
                va="top",
                size=self.points * scale,
                weight="bold" if scale > 1 else "normal",
                color=self.palette.text if scale > 1 else self.palette.muted,
                in_layout=False,
            )
        grid = self.figure.add_gridspec(3, 1, height_ratios=bands, hspace=0)
        return self.figure.add_subfigure(grid[1], facecolor="none")

    def place(self, left: float, top: float, width: float, height: float) -> tuple[float, float, float, float]:
        """Returns a rectangle that is measured from the body's upper left corner as `add_axes` takes it."""
        return left / self.width, 1 - (top + height) / self.height, width / self.width, height / self.height

    def wrapped(self, text: str, inches: float, scale: float = 1, lines: int | None = 3) -> str:
        return wrapped(text, inches, self.points * scale, lines=lines)

    def x_label(self, own: str) -> str:
        return _chosen(self.style.x_label, own)

    def y_label(self, own: str) -> str:
        return _chosen(self.style.y_label, own)

    @property
    def _heights(self) -> list[float]:
        return [line_count(text) * self.line * scale + 0.03 * self.unit * bool(text) for text, scale in self._texts]


def _chosen(given: str | None, own: str) -> str:
    return own if given is None else given
