"""The style that all exported figures share, and the choice of who draws which."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL.Image import Image

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.export.bars import draw_bars
from workbench.export.chart import draw_chart
from workbench.export.estimates import draw_estimates
from workbench.export.gallery import draw_gallery
from workbench.export.matrix import draw_heatmap
from workbench.export.photo import at_full_resolution, draw_photo
from workbench.export.sheet import Sheet
from workbench.export.style import Background, Style
from workbench.figures.bars import BarChart
from workbench.figures.chart import Chart
from workbench.figures.estimates import Estimates
from workbench.figures.gallery import Gallery
from workbench.figures.matrix import Heatmap
from workbench.figures.photo import Photo
from workbench.figures.spec import Description

_MOST_PIXELS = 200_000_000
_DRAWERS: dict[type, Callable[[Sheet, Any], None]] = {
    Chart: draw_chart,
    BarChart: draw_bars,
    Estimates: draw_estimates,
    Gallery: draw_gallery,
    Heatmap: draw_heatmap,
    Photo: draw_photo,
}
# matplotlib's own font has no Korean, Chinese or Japanese.
_FALLBACK_FONTS = (
    *("Noto Sans CJK KR", "Noto Sans CJK JP", "Noto Sans KR", "NanumGothic", "Malgun Gothic"),
    *("Microsoft YaHei", "Apple SD Gothic Neo", "Arial Unicode MS", "WenQuanYi Zen Hei"),
)
# Without dates, the same figure gives the same bytes.
_METADATA: dict[str, dict[str, Any]] = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}
# matplotlib's settings are global.
_DRAWING = threading.RLock()


@contextmanager
def styled(sheet: Sheet) -> Iterator[None]:
    with _DRAWING, mpl.rc_context(_settings(sheet)), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support|constrained_layout")
        yield


def as_figure(description: Description, style: Style, footnote: str) -> Figure:
    with styled(sheet := Sheet(style, footnote)):
        _draw(sheet, description)
        # Ticks are made when first drawn, and must be made under our settings.
        sheet.figure.draw_without_rendering()
    return sheet.figure


def render(description: Description, file: IO[bytes], format: str, style: Style, footnote: str) -> list[Note]:
    with styled(sheet := Sheet(style, footnote)):
        _draw(sheet, description)
        if format == "png" and sheet.figure.bbox.width * sheet.figure.bbox.height > _MOST_PIXELS:
            raise InputError(
                f"At {style.dpi} dpi the figure would pass {_MOST_PIXELS // 10**6} megapixels. Lower the DPI."
            )
        notes = prepare_fonts("".join(text.get_text() for text in sheet.figure.findobj(Text)))
        sheet.figure.savefig(file, format=format, metadata=_METADATA.get(format))
        return [*sheet.notes, *notes]


def photo_with_boxes(photo: Photo) -> Image:
    with styled(Sheet(Style(), "")):
        return at_full_resolution(photo)


def prepare_fonts(text: str) -> list[Note]:
    """Before it is saved, and while `styled`."""
    fonts = [font_manager.get_font(font_manager.findfont(family)) for family in _families()]
    font_of = {
        c: next((f for f in fonts if f.get_char_index(ord(c))), None) for c in dict.fromkeys(text.replace("\n", ""))
    }
    # matplotlib would embed any font as if it were TrueType, which not all PDF readers forgive.
    if any(font and not str(font.fname).lower().endswith(".ttf") for font in font_of.values()):
        mpl.rcParams["pdf.fonttype"] = 3
    lacking = "".join(letter for letter, font in font_of.items() if font is None)
    message = f'No installed font has "{lacking[:10]}". Install one, such as Noto Sans CJK, and export again.'
    return [Note("font-missing", message)] if lacking else []


def _draw(sheet: Sheet, description: Description) -> None:
    if type(description) not in _DRAWERS:
        raise InputError("This is a list, and has no picture. Export it as .csv.")
    _DRAWERS[type(description)](sheet, description)


def _families() -> list[str]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed)]


def _settings(sheet: Sheet) -> dict[Any, Any]:
    palette = sheet.palette
    ground = "none" if sheet.style.background is Background.TRANSPARENT else palette.surface
    return {
        # The last is for an SVG on a machine that has none of the others.
        "font.family": [*_families(), "sans-serif"],
        "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
        "font.size": sheet.points,
        "text.parse_math": False,
        "text.usetex": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "workbench",
        "pdf.fonttype": 42,
        "text.color": palette.text,
        "axes.labelcolor": palette.text,
        "axes.edgecolor": palette.muted,
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "grid.color": palette.grid,
        "xtick.color": palette.muted,
        "ytick.color": palette.muted,
        "figure.facecolor": ground,
        "axes.facecolor": ground,
        "legend.frameon": False,
        "hatch.linewidth": 0.5,
    }
