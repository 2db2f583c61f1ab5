"""Drawing an annotated image with matplotlib."""

import numpy as np
from matplotlib import patches
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.geometry import intersection
from workbench.core.notes import Note
from workbench.export.box_drawing import draw_box, draw_labels, draw_region, show_window
from workbench.export.sheet import Sheet
from workbench.export.text import inches_of, plain
from workbench.figures.box_marks import BoxMark, KeyEntry, Rectangle
from workbench.figures.label_overlay import load_overlaid
from workbench.figures.palette import BLANK_PHOTO_COLOUR, iou_colours
from workbench.figures.photo import Photo

_LONGEST_PIXELS = 4096
_KEY_LINE, _SWATCH, _COLOUR_BAR = 0.3, 0.34, 2.1  # inches, at the usual size of text


def draw_photo(sheet: Sheet, photo: Photo) -> None:
    panes, unit, margin = [photo, *filter(None, [photo.beside])], sheet.unit, sheet.margin
    try:
        loaded = {key: load_overlaid(*key, _LONGEST_PIXELS) for key in {(each.source, each.overlay) for each in panes}}
    except InputError as error:
        loaded = {}
        sheet.notes.append(Note("photo-missing", f"{error} The boxes are drawn on a blank canvas."))
    frame = photo.frame(next((size for _, size in loaded.values()), None))
    window = _inside(sheet.style.zoom, frame)
    aspect = float(np.clip(window[3] / window[2], 0.1, 10))
    caption = photo.conditions if photo.beside else photo.verdict or f"{photo.caption} · {photo.conditions}"
    sheet.start(photo.title, caption, max(min(8 / aspect, 8) * (1.4 if photo.beside else 1), 5) * unit)
    across = (sheet.width - margin) / len(panes) - margin
    names = [sheet.wrapped(f"{pane.run}: {pane.caption}", across) for pane in panes] if photo.beside else []
    above = max((name.count("\n") + 1.3 for name in names), default=0.2) * sheet.line
    key = _key_places(sheet, photo)
    below = key[-1][2] + (_KEY_LINE + 0.08) * unit if key else 0
    body = sheet.body(min(across * aspect, 1.2 * sheet.width) + above + below)
    across = min(across, (sheet.height - above - below) / aspect)

    def add_axes(left: float, top: float, width: float, height: float) -> Axes:
        place = (left / sheet.width, 1 - (top + height) / sheet.height, width / sheet.width, height / sheet.height)
        return body.add_axes(place)

    for index, pane in enumerate(panes):
        axes = add_axes(margin + index * (across + margin), above, across, across * aspect)
        if loaded:
            # No finer than the file can show, so that a large image does not swell it.
            longest = round(max(frame) / window[2] * across * sheet.style.dpi)
            shown = Image.fromarray(loaded[pane.source, pane.overlay][0])
            shown.thumbnail((longest, longest))
            axes.imshow(shown, extent=(0, frame[0], frame[1], 0), aspect="auto", interpolation="none")
        _annotate(axes, pane, window, across, min(unit, across / 4))
        if names:
            axes.set_title(names[index], loc="left", size=sheet.points, pad=3)
    top = above + across * aspect + 0.08 * unit
    if photo.iou is not None:
        _draw_colour_bar(
            add_axes(margin + 0.3 * unit, top + 0.02, (_COLOUR_BAR - 0.5) * unit, 0.1 * unit),
            photo.iou,
            photo.similarity_name,
        )
    if key:
        _draw_key(add_axes(0, top, sheet.width, below), key, (sheet.width, below), unit)


def at_full_resolution(photo: Photo) -> Image.Image:
    """The image's own pixels, with the boxes on them and nothing around them."""
    picture = Image.fromarray(load_overlaid(photo.source, photo.overlay, limits.PHOTO_PIXELS)[0])
    dpi = max(picture.size) / float(np.clip(max(picture.size) / 130, 4.5, 12))
    figure = Figure(((picture.width + 0.01) / dpi, (picture.height + 0.01) / dpi), dpi, facecolor="none")
    canvas, axes = FigureCanvasAgg(figure), figure.add_axes((0, 0, 1, 1))
    _annotate(axes, photo, (0, 0, *photo.frame(picture.size)), picture.width / dpi, 1)
    axes.set_facecolor("none")
    canvas.draw()  # type: ignore[no-untyped-call]
    boxes = Image.fromarray(np.asarray(canvas.buffer_rgba()))  # type: ignore[no-untyped-call]
    picture.paste(boxes, mask=boxes)
    return picture


def _inside(zoom: Rectangle | None, frame: tuple[float, float]) -> Rectangle:
    return (zoom and intersection(zoom, (0, 0, *frame))) or (0, 0, *frame)


def _annotate(axes: Axes, photo: Photo, window: Rectangle, inches: float, unit: float) -> None:
    show_window(axes, window)
    if photo.shared:
        axes.add_artist(patches.Rectangle(photo.shared[:2], *photo.shared[2:], color="white", alpha=0.12, linewidth=0))
    for region in photo.regions:
        draw_region(axes, region, unit)
    for box in photo.boxes:
        draw_box(axes, box, unit)
    draw_labels(axes, photo.boxes, window, inches, 7 * unit)


def _draw_colour_bar(axes: Axes, iou: float, name: str) -> None:
    edges = np.union1d(np.linspace(0, 1, 51), [iou])
    axes.pcolormesh(edges, [0, 1], iou_colours((edges[1:] + edges[:-1]) / 2, iou)[None], edgecolors="face", lw=0.2)
    ticks = [tick for tick in (0, 1) if abs(tick - iou) > 0.12] + [iou]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks], size="small")
    axes.set_yticks([0.5], [name], size="small")
    axes.tick_params(length=0, pad=2)
    axes.spines[:].set_visible(False)


def _key_places(sheet: Sheet, photo: Photo) -> list[tuple[KeyEntry, float, float]]:
    places, left, top = [], sheet.margin + _COLOUR_BAR * sheet.unit * (photo.iou is not None), 0.0
    for entry in photo.key:
        needed = _SWATCH * sheet.unit + inches_of(plain(entry.name), 0.9 * sheet.points)
        if left + needed > sheet.width - sheet.margin:
            left, top = sheet.margin, top + _KEY_LINE * sheet.unit
        places.append((entry, left, top))
        left += needed + 0.14 * sheet.unit
    return places


def _draw_key(axes: Axes, places: list[tuple[KeyEntry, float, float]], size: tuple[float, float], unit: float) -> None:
    show_window(axes, (0, 0, *size))
    axes.set_facecolor("none")
    for entry, left, top in places:
        axes.add_artist(patches.Rectangle((left, top), 0.28 * unit, 0.22 * unit, color=BLANK_PHOTO_COLOUR, linewidth=0))
        box = (left + 0.05 * unit, top + 0.05 * unit, 0.17 * unit, 0.11 * unit)
        draw_box(axes, BoxMark(0, box, entry.stroke, entry.colour), unit)
        axes.text(left + _SWATCH * unit, top + 0.11 * unit, plain(entry.name), va="center", size=8.1 * unit)
