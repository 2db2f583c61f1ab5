"""The page that a figure is drawn on: its heading above, its footnote below, and its body between them."""

import io

from matplotlib.figure import Figure, SubFigure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from workbench.core.notes import Note
from workbench.export.style import Background, Style
from workbench.export.text import line_count, wrapped
from workbench.figures.palette import DARK, LIGHT

_USUAL_POINTS = 9


class _NotebookFigure(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook knows a plain Figure only once pyplot has been used."""
        self.savefig(file := io.BytesIO(), format="png", dpi=110)
        return file.getvalue()


class Sheet:
    """A drawer calls `start`, and then draws in `body`. Lengths are in inches."""

    def __init__(self, style: Style, footnote: str) -> None:
        self.style, self._footnote = style, footnote
        self.palette = DARK if style.background is Background.DARK else LIGHT
        self.points = style.font_points or style.size.font_points
        self.unit = self.points / _USUAL_POINTS  # what lengths that go with the text are scaled by
        self.line, self.margin = self.points * 1.25 / 72, 0.08 * self.unit
        self.notes: list[Note] = []
        self._texts: list[tuple[str, float, bool]] = []

    def start(self, title: str, caption: str, natural_width: float) -> None:
        """Settles `width`, and the `room` that is left for the body if the height is fixed."""
        width, height = self.style.size.inches
        self.width = width or natural_width
        title = title if self.style.title is None else self.style.title
        self._texts = [
            (wrapped(text, self.width - 2 * self.margin, self.points * scale, bold=is_title), scale, is_title)
            for text, scale, is_title in ((title, 1.22, True), (caption, 0.94, False), (self._footnote, 0.83, False))
        ]
        self.room = height and max(height - sum(self._heights) - 2 * self.margin, 1)

    def body(self, natural_height: float) -> SubFigure:
        self.height = self.room or natural_height
        title, caption, footnote = self._heights
        bands = (self.margin + title + caption, self.height, footnote + self.margin)
        self.figure = _NotebookFigure(
            (self.width, sum(bands)), self.style.dpi, layout=ConstrainedLayoutEngine(w_pad=self.margin)
        )
        tops = (self.margin, self.margin + title, bands[0] + self.height + self.margin / 2)
        for (text, scale, is_title), top in zip(self._texts, tops, strict=True):
            self.figure.text(
                self.margin / self.width,
                1 - top / sum(bands),
                text,
                va="top",
                size=self.points * scale,
                weight="bold" if is_title else "normal",
                color=self.palette.text if is_title else self.palette.muted,
                in_layout=False,
            )
        grid = self.figure.add_gridspec(3, 1, height_ratios=bands, hspace=0)
        return self.figure.add_subfigure(grid[1], facecolor="none")

    def wrapped(self, text: str, inches: float, scale: float = 1) -> str:
        return wrapped(text, inches, self.points * scale)

    @property
    def _heights(self) -> list[float]:
        return [line_count(text) * self.line * scale + 0.03 * self.unit * bool(text) for text, scale, _ in self._texts]
