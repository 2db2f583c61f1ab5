"""The style that all exported figures share, and the choice of who draws which."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import matplotlib as mpl
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL.Image import Image, frombytes

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.export.drawing.bars import draw_bars
from workbench.export.drawing.chart import draw_chart
from workbench.export.drawing.estimates import draw_estimates
from workbench.export.drawing.fonts import add_new_fonts, families, prepare_fonts
from workbench.export.drawing.gallery import draw_gallery
from workbench.export.drawing.matrix import draw_heatmap
from workbench.export.drawing.photo import at_full_resolution, draw_photo
from workbench.export.drawing.sheet import Sheet
from workbench.export.style import Background, Style
from workbench.figures.descriptions.bars import BarChart
from workbench.figures.descriptions.chart import Chart
from workbench.figures.descriptions.estimates import Estimates
from workbench.figures.descriptions.gallery import Gallery
from workbench.figures.descriptions.matrix import Heatmap
from workbench.figures.descriptions.photo import Photo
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
# Without dates, the same figure gives the same bytes.
_METADATA: dict[str, dict[str, Any]] = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}
# matplotlib's settings are global.
_DRAWING = threading.RLock()


@contextmanager
def styled(sheet: Sheet) -> Iterator[None]:
    with _DRAWING, mpl.rc_context(_settings(sheet)), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support|constrained_layout")
        yield


def as_figure(description: Description, style: Style, footer: str) -> Figure:
    """Returns the figure, and warns the caller's caller of such things as letters that no font has."""
    with _drawn(description, style, footer) as sheet:
        # Ticks are made when first drawn, and must be made under our settings.
        sheet.figure.draw_without_rendering()
        sheet.figure.settings = {key: mpl.rcParams[key] for key in _settings(sheet)}
    for note in sheet.notes:
        warnings.warn(note.message, stacklevel=3)
    return sheet.figure


def render(description: Description, file: IO[bytes], format: str, style: Style, footer: str) -> list[Note]:
    with _drawn(description, style, footer) as sheet:
        if format in ("png", "tiff", "tif") and sheet.figure.bbox.width * sheet.figure.bbox.height > _MOST_PIXELS:
            raise InputError(
                f"At {style.dpi} dpi the figure would pass {_MOST_PIXELS // 10**6} megapixels. Lower the DPI."
            )
        if format in ("tiff", "tif"):
            _write_tiff(sheet, file)
        else:
            sheet.figure.savefig(file, format=format, metadata=_METADATA.get(format))
    return sheet.notes


def _write_tiff(sheet: Sheet, file: IO[bytes]) -> None:
    """Journals ask for LZW, and many refuse the alpha channel that matplotlib's own TIFF always has."""
    pixels, size = FigureCanvasAgg(sheet.figure).print_to_buffer()  # type: ignore[no-untyped-call]
    picture, style = frombytes("RGBA", size, pixels), sheet.style
    if style.background is not Background.TRANSPARENT:
        picture = picture.convert("RGB")
    picture.save(file, "TIFF", compression="tiff_lzw", dpi=(style.dpi, style.dpi))


def photo_with_boxes(photo: Photo) -> Image:
    with styled(Sheet(Style(), "")):
        return at_full_resolution(photo)


@contextmanager
def _drawn(description: Description, style: Style, footer: str) -> Iterator[Sheet]:
    if type(description) not in _DRAWERS:
        raise InputError("This is a list, and has no picture. Export it as .csv.")
    while True:
        with styled(sheet := Sheet(style, footer)):
            _DRAWERS[type(description)](sheet, description)
            missing = prepare_fonts("".join(_texts_of(sheet)))
            if not missing or not add_new_fonts():
                sheet.notes += missing
                yield sheet
                return


def _texts_of(sheet: Sheet) -> Iterator[str]:
    # Ticks get their text only when they are asked for.
    ticks = [tick for axes in sheet.figure.axes for tick in (*axes.get_xticklabels(), *axes.get_yticklabels())]
    return (text.get_text() for text in (*ticks, *sheet.figure.findobj(Text)))


def _settings(sheet: Sheet) -> dict[Any, Any]:
    palette = sheet.palette
    ground = "none" if sheet.style.background is Background.TRANSPARENT else palette.surface
    return {
        # The last is for an SVG on a machine that has none of the others.
        "font.family": [*families(), "sans-serif"],
        "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
        "font.size": sheet.points,
        "text.parse_math": False,
        "text.usetex": False,
        "text.hinting": "no_hinting",  # hinted letters are wider than they were measured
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
