"""Drawing an annotated image with matplotlib. Where it leaves room in its frame, close-ups of its errors fill that."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib import patches
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure, SubFigure
from PIL import Image

from workbench.core.errors import InputError
from workbench.core.geometry import box_iou, intersection
from workbench.core.notes import Note
from workbench.export.drawing.box_drawing import draw_box, draw_labels, draw_region, show_window
from workbench.export.drawing.grey_images import grey_photo, grey_picture
from workbench.export.drawing.image_key import ImageKey
from workbench.export.drawing.sheet import Sheet, TooSmallError
from workbench.figures.descriptions.box_marks import BoxMark, Rectangle, Stroke
from workbench.figures.descriptions.framing import Frame, around, as_shares, grown
from workbench.figures.descriptions.label_overlay import load_overlaid, overlaid_picture
from workbench.figures.descriptions.photo import Photo, best_columns, toned
from workbench.readers.photos import cut_out, decode_photo
from workbench.utils.text import joined

_FULL = 0.8  # of its frame; an image that covers less gets company
_CLOSE_UP_INCHES = 1.25


class _Pictures:
    """The pixels behind a photo's panes. Each window is cut from the image at its full resolution."""

    def __init__(self, sheet: Sheet, photo: Photo) -> None:
        self._sheet, self._tone = sheet, photo.tone
        self._whole: Image.Image | None = None
        size = None
        try:
            self._whole, size = decode_photo(photo.source)
        except InputError as error:
            note = Note("photo-missing", f"{error} The boxes are drawn on a blank canvas.")
            sheet.notes += [note] if note not in sheet.notes and not photo.source.labels else []
        self.frame = photo.frame(size)

    def draw(self, body: SubFigure, photo: Photo, window: Rectangle, place: Rectangle) -> Axes:
        """Draws that window on the photo as large as it can be in the middle of that place in the body."""
        sheet, (x, y, width, height) = self._sheet, window
        scale = min(place[2] / width, place[3] / height)
        left, top = place[0] + (place[2] - width * scale) / 2, place[1] + (place[3] - height * scale) / 2
        axes = body.add_axes(sheet.place(left, top, width * scale, height * scale))
        if shown := self._pixels(photo, window, scale * sheet.style.dpi):
            axes.imshow(shown, extent=(x, x + width, y + height, y), aspect="auto", interpolation="none")
        _annotate(axes, photo, window, width * scale, max(min(sheet.unit, width * scale / 4), 0.75 * sheet.unit))
        return axes

    def _pixels(self, photo: Photo, window: Rectangle, zoom: float) -> Image.Image | None:
        """Returns that window at so many pixels to a unit of the boxes, or None if there is nothing to draw."""
        part, picture = as_shares(window, self.frame), None
        if self._whole:
            # Enlarging further would only swell the file.
            zoom = min(zoom, 3 * self._whole.width / self.frame[0])
            picture = cut_out(self._whole, part, (max(round(window[2] * zoom), 1), max(round(window[3] * zoom), 1)))
            picture = Image.fromarray(toned(np.asarray(picture), *self._tone))
        if photo.overlay:
            picture = overlaid_picture(picture, photo.source, photo.overlay, math.ceil(max(window[2:]) * zoom), part)
        return grey_picture(picture) if picture and self._sheet.style.is_greyscale else picture


def draw_photo(sheet: Sheet, photo: Photo) -> None:
    if sheet.style.is_greyscale:
        photo = grey_photo(photo)
        if photo.overlay:
            sheet.notes.append(Note("greyscale-classes", "In grey, the classes on an image can look alike."))
    pictures, unit = _Pictures(sheet, photo), sheet.unit
    whole = (0, 0, *pictures.frame)
    window = (sheet.style.zoom and intersection(sheet.style.zoom, whole)) or photo.window or whole
    aspect = float(np.clip(window[2] / window[3], 0.1, 10))
    verdict = photo.verdict and f"{photo.verdict}. {photo.reason}"
    subtitle = joined(verdict, photo.conditions) if photo.beside else verdict or joined(photo.caption, photo.conditions)
    sheet.start(photo.title, subtitle, max(min(8 * aspect, 8) * (1.4 if len(photo.panes) > 1 else 1), 5) * unit)
    drawn = {Stroke.AREA, Stroke.LINE, *(box.stroke for pane in photo.panes for box in pane.boxes)}
    entries = [each for each in photo.key if each.stroke in drawn or each.stroke is Stroke.PREDICTION]
    key = ImageKey(sheet, entries, photo.iou, photo.similarity_name)
    width, room = sheet.width - 2 * sheet.margin, sheet.room - key.height - sheet.margin
    if room < 3 * sheet.line:
        raise TooSmallError
    if len(photo.panes) > 1:
        panes = [(pane, pane.heading) for pane in photo.panes]
    elif photo.overlay and room * aspect < 0.65 * width:
        panes = [(photo, photo.conditions), (replace(photo, overlay=None), "The image alone")]
    else:
        body = sheet.body(min(width / aspect, room) + sheet.margin + key.height)
        place = (sheet.margin, sheet.margin, width, sheet.height - key.height - sheet.margin)
        _draw_alone(body, sheet, pictures, photo, window, place)
        key.draw(body, sheet.height - key.height)
        return
    body = _draw_panes(sheet, pictures, panes, window, key.height)
    key.draw(body, sheet.height - key.height)


def _draw_alone(
    body: SubFigure, sheet: Sheet, pictures: _Pictures, photo: Photo, window: Rectangle, place: Rectangle
) -> None:
    left, top, width, height = place
    window = grown(window, width / height, pictures.frame)
    scale = min(width / window[2], height / window[3])
    across, down, gap = window[2] * scale, window[3] * scale, sheet.margin
    subjects = _worth_a_close_up(photo.boxes, window)
    if across * down >= _FULL * width * height or not subjects:
        pictures.draw(body, photo, window, place)
        return
    pictures.draw(body, photo, window, (left, top, across, down))
    if width - across > height - down:
        left, width = left + across + gap, width - across - gap
    else:
        top, height = top + down + gap, height - down - gap
    columns, rows = _grid(len(subjects), width, height, _CLOSE_UP_INCHES * sheet.unit)
    across, down = (width + gap) / columns - gap, (height + gap) / rows - gap
    for index, subject in enumerate(subjects[: columns * rows]):
        row, column = divmod(index, columns)
        tile = (left + column * (across + gap), top + row * (down + gap), across, down)
        near = (box for box in photo.boxes if box is not subject and box_iou(box.xywh, subject.xywh) > 0.2)
        others = (box if box.bold else replace(box, label="") for box in near if box.stroke is not Stroke.CROWD)
        close_up = replace(photo, boxes=(*others, replace(subject, bold=True)))
        pictures.draw(body, close_up, _filling(subject.xywh, across / down, pictures.frame), tile)


def _filling(part: Rectangle, aspect: float, frame: Frame) -> Rectangle:
    """Returns a window about the part that has just that aspect, even if it must cut the part for that."""
    x, y, width, height = grown(part, aspect, frame, 1.6, 0.08)
    across, down = min(width, height * aspect), min(height, width / aspect)
    return x + (width - across) / 2, y + (height - down) / 2, across, down


def _worth_a_close_up(boxes: Sequence[BoxMark], window: Rectangle) -> list[BoxMark]:
    """The chosen box leads, then the errors from the largest. Boxes that fill the window anyway come last."""

    def rank(box: BoxMark) -> tuple[bool, ...]:
        is_large = max(box.xywh[2] / window[2], box.xywh[3] / window[3]) > 0.6
        return is_large, not box.bold, box.dimmed, box.stroke not in (Stroke.FALSE, Stroke.MISSED)

    chosen: list[BoxMark] = []
    by_size = sorted((box for box in boxes if box.label), key=lambda box: -box.xywh[2] * box.xywh[3])
    for box in sorted(by_size, key=rank)[:50]:
        if intersection(box.xywh, window) and all(box_iou(box.xywh, other.xywh) < 0.2 for other in chosen):
            chosen.append(box)
    return chosen


def _grid(count: int, width: float, height: float, least: float) -> tuple[int, int]:
    """Returns the columns and rows of the grid of at most `count` tiles that has many tiles, and fairly square ones."""
    sides = (range(1, max(int(length / least), 1) + 1) for length in (width, height))
    across, down = map(list, sides)
    grids = [(columns, rows) for columns in across for rows in down if columns * rows <= min(count, 8)]
    return max(
        grids, key=lambda grid: math.log(math.prod(grid)) - 2 * abs(math.log(width * grid[1] / height / grid[0]))
    )


def _draw_panes(
    sheet: Sheet, pictures: _Pictures, panes: Sequence[tuple[Photo, str]], window: Rectangle, below: float
) -> SubFigure:
    """They stand in one row, or in a narrow frame in whichever grid shows them largest."""
    gap, above, aspect = sheet.margin, 1.3 * sheet.line, window[2] / window[3]
    width, room = sheet.width - 2 * gap, sheet.room - below
    is_narrow = sheet.is_fixed or width < 5 * sheet.unit
    # One row is the usual figure, so another grid must be clearly better.
    columns = best_columns(len(panes), (1.3 * width, room - above), aspect) if is_narrow else len(panes)
    rows, across = len(panes) // columns, (width + gap) / columns - gap
    body = sheet.body((across / aspect + above) * rows + below)
    down = (sheet.height - below) / rows - above
    strong = [box.xywh for pane, _ in panes for box in pane.boxes if not box.dimmed and box.stroke is not Stroke.CROWD]
    # To fill the panes, only what holds no box is cut away.
    needed = (strong and intersection(around(strong), window)) or window
    filling = min(window[2], window[3] * across / down) / max(needed[2], needed[3] * across / down, 1e-9)
    window = grown(needed, across / down, pictures.frame, max(filling, 1))
    across = min(across, down * window[2] / window[3])
    first = (sheet.width - columns * (across + gap) + gap) / 2
    for index, (pane, name) in enumerate(panes):
        row, column = divmod(index, columns)
        left, top = first + column * (across + gap), row * (down + above)
        axes = pictures.draw(body, pane, window, (left, top + above, across, down))
        axes.set_title(sheet.wrapped(name, across, 0.9, 1), loc="left", size=0.9 * sheet.points, pad=3)
    return body


def at_full_resolution(photo: Photo) -> Image.Image:
    """The image's own pixels, with the boxes on them and nothing around them."""
    picture = load_overlaid(photo.source, photo.overlay, math.inf)[0].convert("RGB")
    dpi = max(picture.size) / float(np.clip(max(picture.size) / 130, 4.5, 12))
    figure = Figure(((picture.width + 0.01) / dpi, (picture.height + 0.01) / dpi), dpi, facecolor="none")
    canvas, axes = FigureCanvasAgg(figure), figure.add_axes((0, 0, 1, 1))
    _annotate(axes, photo, (0, 0, *photo.frame(picture.size)), picture.width / dpi, 1)
    axes.set_facecolor("none")
    canvas.draw()  # type: ignore[no-untyped-call]
    boxes = Image.fromarray(np.asarray(canvas.buffer_rgba()))  # type: ignore[no-untyped-call]
    picture.paste(boxes, mask=boxes)
    return picture


def _annotate(axes: Axes, photo: Photo, window: Rectangle, inches: float, unit: float) -> None:
    show_window(axes, window)
    if photo.shared:
        axes.add_artist(patches.Rectangle(photo.shared[:2], *photo.shared[2:], color="white", alpha=0.12, linewidth=0))
    for region in photo.regions:
        draw_region(axes, region, unit)
    for box in photo.boxes:
        draw_box(axes, box, unit)
    draw_labels(axes, photo.boxes, window, inches, 7 * unit)
