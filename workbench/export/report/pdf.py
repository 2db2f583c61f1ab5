"""Setting a report's blocks as the strips of a PDF."""

import io
from collections.abc import Iterator

import numpy as np
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from pypdf import PdfReader

from workbench.core.notes import Note
from workbench.export.files import picture_of
from workbench.export.render import prepare_fonts, styled
from workbench.export.report.blocks import Block, Bullets, Paragraph, Pictures, Report, Table, Tile, Tiles
from workbench.export.report.pages import ROOM, WIDTH, Strip, bound
from workbench.export.sheet import Sheet
from workbench.export.style import Style
from workbench.export.text import inches_of, plain, wrapped
from workbench.figures.palette import LIGHT
from workbench.utils.arrays import Floats
from workbench.utils.progress import Progress
from workbench.utils.text import shortened

_BODY, _SMALL = 9, 7.5  # points
_GAP = 0.1
_TILES_ACROSS = 3


def as_pdf(report: Report, progress: Progress) -> tuple[bytes, list[Note]]:
    notes: list[Note] = []
    with styled(Sheet(Style(), "")):
        strips = [_line(report.title, 17, bold=True), _line(report.subtitle, _BODY, LIGHT.muted)]
        for done, section in enumerate(report.sections):
            strips.append(_heading(section.title))
            for block in section.blocks:
                progress("Setting the pages", done / len(report.sections))
                strips += _strips(block, notes)
        texts = (each.get_text() for strip in strips for each in strip.artists if isinstance(each, Text))
        notes += prepare_fonts("".join(texts))
        return bound(strips, report.title, shortened(plain(report.title), 70)), notes


def _strips(block: Block, notes: list[Note]) -> list[Strip]:
    match block:
        case Paragraph(text, is_muted=True):
            return [_line(text, _SMALL, LIGHT.muted)]
        case Paragraph(text):
            return [_line(text, _BODY)]
        case Bullets(items, are_warnings):
            return [_bullet(item, LIGHT.bad if are_warnings else LIGHT.border) for item in items]
        case Tiles(tiles):
            return [_tiles(tiles[at : at + _TILES_ACROSS]) for at in range(0, len(tiles), _TILES_ACROSS)]
        case Table():
            return list(_rows(block))
        case Pictures():
            return [_pictures(block, notes)]


def _write(
    strip: Strip,
    text: str,
    place: tuple[float, float, float],
    points: float,
    colour: str = LIGHT.text,
    *,
    bold: bool = False,
    right: bool = False,
) -> float:
    """Wraps the text at a left, a top and a width. The strip grows to hold it, and its bottom is returned."""
    left, y, width = place
    for line in wrapped(text, width, points, bold=bold).split("\n"):
        y += points * 1.35 / 72
        weight, side = "bold" if bold else "normal", "right" if right else "left"
        strip.artists.append(
            Text(left + width * right, y - points * 0.35 / 72, line, color=colour, size=points, weight=weight, ha=side)
        )
    strip.height = max(strip.height, y)
    return y


def _shade(strip: Strip, left: float, top: float, width: float, height: float, colour: str) -> None:
    strip.artists.append(Rectangle((left, top), width, height, facecolor=colour, linewidth=0))


def _line(text: str, points: float, colour: str = LIGHT.text, *, bold: bool = False) -> Strip:
    strip = Strip(0, keeps_with_next=colour == LIGHT.muted)
    strip.height = _write(strip, text, (0, 0, WIDTH), points, colour, bold=bold) + _GAP * 0.7
    return strip


def _heading(title: str) -> Strip:
    strip = Strip(0, keeps_with_next=True, bookmark=title)
    bottom = _write(strip, title, (0, _GAP, WIDTH), 12, bold=True)
    _shade(strip, 0, bottom + 0.02, WIDTH, 0.008, LIGHT.border)
    strip.height += 1.2 * _GAP
    return strip


def _bullet(text: str, colour: str) -> Strip:
    strip = Strip(0)
    _shade(strip, 0, 0, 0.04, _write(strip, text, (0.14, 0, WIDTH - 0.14), _BODY), colour)
    strip.height += _GAP
    return strip


def _tiles(tiles: tuple[Tile, ...]) -> Strip:
    strip, pitch = Strip(0), (WIDTH + _GAP) / _TILES_ACROSS
    for place, tile in enumerate(tiles):
        left, width = place * pitch + _GAP, pitch - 3 * _GAP
        top = _write(strip, tile.name, (left, 0.07, width), 8.5)
        below = _write(strip, tile.value, (left, top, width), 16, bold=True)
        fits = inches_of(tile.value, 16, bold=True) + inches_of(tile.interval, _SMALL) + _GAP < width
        beside = inches_of(tile.value, 16, bold=True) + _GAP if fits else 0
        ends = _write(strip, tile.interval, (left + beside, below - 0.18 * fits, width - beside), _SMALL, LIGHT.muted)
        _write(strip, tile.meaning, (left, max(below, ends), width), 7, LIGHT.muted)
    for place in range(len(tiles)):
        _shade(strip, place * pitch, 0, pitch - _GAP, strip.height + 0.08, LIGHT.window)
    strip.height += 0.08 + _GAP
    return strip


def _rows(table: Table) -> Iterator[Strip]:
    widths, heading = _column_widths(table), None
    for place, row in enumerate(table.rows):
        left = len(table.rows) - 1 - place
        strip = Strip(0, keeps_with_next=left > 0 and (place < 3 or left < 3), heading=heading)
        colour = LIGHT.muted if place == 0 or place in table.faint_rows else LIGHT.text
        for cell, right, width, is_number in zip(row, np.cumsum(widths), widths, table.is_number, strict=True):
            room = (right - width + 0.07, 0.025, width - 0.14)
            _write(strip, cell, room, _SMALL, colour, right=is_number)
        _shade(strip, 0, strip.height + 0.02, WIDTH, 0.007, LIGHT.grid if place else LIGHT.muted)
        strip.height += 0.027 + _GAP * (not left)
        heading = heading or strip
        yield strip


def _column_widths(table: Table) -> Floats:
    """Spare room is shared out. Where there is none, the widest columns are wrapped to one width."""
    needed = np.array(
        [max(inches_of(plain(cell), _SMALL) for cell in own) + 0.15 for own in zip(*table.rows, strict=True)]
    )
    caps = np.sort(np.r_[0, needed])
    widths: Floats = np.minimum(needed, np.interp(WIDTH, [np.minimum(needed, cap).sum() for cap in caps], caps))
    widths += (WIDTH - widths.sum()) / len(widths)
    return widths


def _pictures(block: Pictures, notes: list[Note]) -> Strip:
    strip = Strip(0)
    for place, figure in enumerate(block.figures):
        content, said = picture_of(figure, "pdf", block.style, "")
        notes += said
        page = PdfReader(io.BytesIO(content)).pages[0]
        scale = min(72 * (ROOM - 1) / page.mediabox.height, 1)
        strip.figures.append((page, place * (WIDTH - page.mediabox.width / 72), scale))
        strip.height = max(strip.height, scale * page.mediabox.height / 72 + _GAP)
    return strip
