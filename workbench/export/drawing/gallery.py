"""Drawing the gallery as a grid with matplotlib."""

import math
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from workbench.core.notes import Note
from workbench.export.drawing.box_drawing import draw_box, draw_labels, show_window
from workbench.export.drawing.grey_images import grey_boxes, grey_key, grey_picture
from workbench.export.drawing.image_key import ImageKey
from workbench.export.drawing.sheet import Sheet, TooSmallError
from workbench.export.drawing.text import line_count
from workbench.figures.descriptions.box_marks import BoxMark, Stroke
from workbench.figures.descriptions.gallery import Crop, Gallery, Tile
from workbench.figures.descriptions.thumbnails import Thumbnail, cut_thumbnails

_TILE_INCHES, _SMALLEST_TILE_INCHES = 1.2, 0.7  # at the usual size of text
_LARGEST_TILE_PIXELS = 1200
_TEXT = 0.8


def draw_gallery(sheet: Sheet, gallery: Gallery) -> None:
    if not len(gallery.items):
        sheet.start(gallery.title, gallery.caption, 7.2 * sheet.unit)
        sheet.body(sheet.line)
        return
    # Twice, since the subtitle tells how many fit below it.
    sheet.start(gallery.title, f"{gallery.caption} · the first 000", 7.2 * sheet.unit)
    aspect, every_stroke = _aspect(gallery), set(Stroke)
    columns, rows = _grid(sheet, gallery, aspect, _key(sheet, gallery, every_stroke).height)
    if columns < gallery.fewest_columns:
        columns, rows = gallery.fewest_columns, min(rows, math.ceil(len(gallery.items) / gallery.fewest_columns))
    tiles = [gallery.tile(item) for item in gallery.items[: columns * rows].tolist()]
    key = _key(sheet, gallery, {box.stroke for tile in tiles for box in _boxes(sheet, tile)})
    cut = f" · the first {len(tiles)}" if len(tiles) < len(gallery.items) else ""
    sheet.start(gallery.title, gallery.caption + cut, 7.2 * sheet.unit)
    if cut and gallery.is_chosen:
        sheet.notes.append(Note("examples-left-out", f"Only {len(tiles)} of the examples fit. Give a larger size."))
    across = (sheet.width - sheet.margin) / columns - sheet.margin
    texts = [
        [sheet.wrapped(tile.title, across, _TEXT, 1), sheet.wrapped(tile.subtitle, across, _TEXT, 2)] for tile in tiles
    ]
    for_text = (_TEXT * max(sum(map(line_count, pair)) for pair in texts) + 0.6) * sheet.line
    body = sheet.body(rows * (across / aspect + for_text) + sheet.margin + key.height)
    down = (sheet.height - sheet.margin - key.height) / rows - for_text
    key.draw(body, sheet.height - key.height)
    crops = [replace(tile.crop, aspect=across / down) for tile in tiles]
    thumbnails = _thumbnails(crops, min(round(max(across, down) * sheet.style.dpi), _LARGEST_TILE_PIXELS))
    if problem := next((each.problem for each in thumbnails.values() if each.problem), None):
        sheet.notes.append(Note("photo-missing", problem))

    for index, (tile, crop, (title, subtitle)) in enumerate(zip(tiles, crops, texts, strict=True)):
        row, column = divmod(index, columns)
        left, top = sheet.margin + column * (across + sheet.margin), sheet.margin + row * (down + for_text)
        axes, thumbnail = body.add_axes(sheet.place(left, top, across, down)), thumbnails[crop]
        x, y, width, height = thumbnail.window
        if thumbnail.pixels is not None:
            picture = Image.fromarray(thumbnail.pixels)
            picture = grey_picture(picture) if sheet.style.is_greyscale else picture
            axes.imshow(picture, extent=(x, x + width, y + height, y), interpolation="none", aspect="auto")
        # Dark ground pads a picture of another shape, so that the grid stays even.
        scale = max(width / across, height / down)
        window = (x + (width - across * scale) / 2, y + (height - down * scale) / 2, across * scale, down * scale)
        show_window(axes, window, "#181818")
        boxes = _boxes(sheet, tile)
        for box in boxes:
            draw_box(axes, box, 0.8 * sheet.unit)
        draw_labels(axes, boxes, window, across, 0.7 * sheet.points)
        for text, lines_above, colour in ((title, 0, sheet.palette.text), (subtitle, 1, sheet.palette.muted)):
            place = sheet.place(left + across / 2, top + down + (0.2 + _TEXT * lines_above) * sheet.line, 0, 0)
            body.text(*place[:2], text, ha="center", va="top", size=_TEXT * sheet.points, color=colour)


def _boxes(sheet: Sheet, tile: Tile) -> Sequence[BoxMark]:
    return grey_boxes(tile.boxes) if sheet.style.is_greyscale else tile.boxes


def _key(sheet: Sheet, gallery: Gallery, strokes: Container[Stroke]) -> ImageKey:
    if sheet.style.is_greyscale:
        return ImageKey(sheet, grey_key((), strokes) if gallery.key else (), None, gallery.similarity_name)
    entries = [each for each in gallery.key if each.stroke in strokes]
    return ImageKey(sheet, entries, gallery.iou, gallery.similarity_name)


def _aspect(gallery: Gallery) -> float:
    """Crops are square, and whole images mostly of one shape."""
    crops = [gallery.tile(item).crop for item in gallery.items[:9].tolist()]
    aspects = [crop.source.size[0] / crop.source.size[1] for crop in crops if not crop.around and min(crop.source.size)]
    return float(np.clip(np.median(aspects), 0.6, 2)) if aspects else 1


def _grid(sheet: Sheet, gallery: Gallery, aspect: float, below: float) -> tuple[int, int]:
    """Returns the columns and the rows. Few examples are drawn large, and of many the first fill the frame."""
    count, for_text = len(gallery.items), (2 * _TEXT + 0.6) * sheet.line
    usual = max(round(sheet.width / (_TILE_INCHES * math.sqrt(aspect) * sheet.unit)), 1)
    most = max(int(sheet.width / (_SMALLEST_TILE_INCHES * sheet.unit)), usual) if gallery.is_chosen else usual
    room = (
        sheet.room
        if sheet.is_fixed or gallery.is_chosen or not sheet.frame.width
        else min(sheet.room, 1.4 * sheet.width)
    ) - below

    def rows_that_fit(columns: int) -> int:
        return min(int(room / (sheet.width / columns / aspect + for_text) + 0.3), gallery.rows_on_a_sheet)

    def waste(columns: int) -> float:
        rows = math.ceil(count / columns)
        empty = 1 - count / (rows * columns)
        if not sheet.is_fixed:
            return 2 * empty + abs(math.log(rows / aspect / columns / 0.65))
        return 2 * empty + abs(math.log(sheet.width / columns / max(room / rows - for_text, 1e-3) / aspect))

    if room < for_text + 2 * sheet.line:
        raise TooSmallError
    if holding := [each for each in range(1, min(most, count) + 1) if each * max(rows_that_fit(each), 1) >= count]:
        columns = min(holding, key=waste)
        return columns, math.ceil(count / columns)
    return most, max(rows_that_fit(most), 1)


def _thumbnails(crops: Sequence[Crop], pixels: int) -> dict[Crop, Thumbnail]:
    by_image: defaultdict[object, list[Crop]] = defaultdict(list)
    for crop in crops:
        by_image[crop.source, crop.overlay].append(crop)
    return {
        crop: each for own in by_image.values() for crop, each in zip(own, cut_thumbnails(own, pixels), strict=True)
    }
