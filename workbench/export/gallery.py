"""Drawing the gallery as a contact sheet with matplotlib."""

import math
from itertools import groupby

from workbench.core.notes import Note
from workbench.export.box_drawing import draw_box, show_window
from workbench.export.sheet import Sheet
from workbench.export.text import line_count
from workbench.figures.gallery import Gallery
from workbench.figures.thumbnails import cut_thumbnails

_TILE_INCHES = 1.1
_LARGEST_TILE_PIXELS = 512


def draw_gallery(sheet: Sheet, gallery: Gallery) -> None:
    width, height = sheet.style.size.inches
    columns = max(round((width or 7.2 * sheet.unit) / (_TILE_INCHES + 0.1) / sheet.unit), 1)
    tiles = [
        gallery.tile(item) for item in gallery.items[: columns * (2 if height else gallery.rows_on_a_sheet)].tolist()
    ]
    cut = f" · the first {len(tiles)}" * (len(tiles) < len(gallery.items))
    sheet.start(gallery.title, gallery.caption + cut, 7.2 * sheet.unit)
    pitch = (sheet.width - sheet.margin) / columns
    side = pitch - sheet.margin
    texts = [[sheet.wrapped(text, side, 0.8) for text in (tile.title, tile.subtitle)] for tile in tiles]
    for_text = (0.8 * max((sum(map(line_count, pair)) for pair in texts), default=0) + 0.8) * sheet.line
    body = sheet.body(max(math.ceil(len(tiles) / columns), 1) * (side + for_text) + sheet.margin)
    pixels = min(round(side * sheet.style.dpi), _LARGEST_TILE_PIXELS)
    by_photo = groupby(
        sorted((tile.crop for tile in tiles), key=lambda crop: crop.source.name), lambda crop: crop.source
    )
    groups = [list(crops) for _, crops in by_photo]
    thumbnails = {
        crop: each for crops in groups for crop, each in zip(crops, cut_thumbnails(crops, pixels), strict=True)
    }
    if problem := next((each.problem for each in thumbnails.values() if each.problem), None):
        sheet.notes.append(Note("photo-missing", problem))

    for index, (tile, (title, subtitle)) in enumerate(zip(tiles, texts, strict=True)):
        row, column = divmod(index, columns)
        left, bottom = sheet.margin + column * pitch, 1 - (sheet.margin + row * (side + for_text) + side) / sheet.height
        axes = body.add_axes((left / sheet.width, bottom, side / sheet.width, side / sheet.height))
        thumbnail = thumbnails[tile.crop]
        x, y, across, down = thumbnail.window
        if thumbnail.pixels is not None:
            axes.imshow(thumbnail.pixels, extent=(x, x + across, y + down, y), interpolation="none")
        show_window(axes, thumbnail.window)
        for box in tile.boxes:
            draw_box(axes, box, 0.8 * sheet.unit)
        for text, lines_above, colour in (
            (title, 0, sheet.palette.text),
            (subtitle, line_count(title), sheet.palette.muted),
        ):
            place = (left + side / 2) / sheet.width, bottom - (0.2 + 0.8 * lines_above) * sheet.line / sheet.height
            body.text(*place, text, ha="center", va="top", size=0.8 * sheet.points, color=colour)
