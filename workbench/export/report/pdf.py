"""Setting a report on A4 pages with Typst. The template gets the report as data, so no text is ever read as markup."""

import base64
import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import matplotlib as mpl
import msgspec
import typst
from PIL import Image

from workbench.core.notes import Note
from workbench.core.resources import RESOURCES
from workbench.export.drawing.fonts import families, font_notes
from workbench.export.report.blocks import Block, Picture, Pictures, Report
from workbench.figures.descriptions.gallery import Gallery
from workbench.figures.descriptions.palette import LIGHT
from workbench.figures.descriptions.photo import Photo
from workbench.utils.progress import Progress

# The margins above and below a page in millimetres, and a factor on the space between things. The usual ones lead.
_SPACINGS = ((17, 1.0), (14, 0.85), (21, 1.15), (12, 0.7), (25, 1.35), (29, 1.6))
_WELL_FILLED = 0.55
_EMBEDDED_PNG = re.compile(rb'<image xlink:href="data:image/png;base64,([^"]*)"')
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def as_pdf(report: Report, progress: Progress) -> tuple[bytes, list[Note]]:
    with _typeset(report, progress) as (compiler, notes):
        return cast(bytes, compiler.compile(format="pdf")), notes


def as_page_pictures(report: Report, dpi: float, progress: Progress) -> tuple[list[bytes], list[Note]]:
    """Returns each page of the PDF as a PNG."""
    with _typeset(report, progress) as (compiler, notes):
        pages = compiler.compile(format="png", ppi=dpi)
    return pages if isinstance(pages, list) else [cast(bytes, pages)], notes


@contextmanager
def _typeset(report: Report, progress: Progress) -> Iterator[tuple[typst.Compiler, list[Note]]]:
    with TemporaryDirectory(prefix="workbench-") as name:
        folder, notes = Path(name), list[Note]()
        files = _write_pictures(report, folder, notes, progress)
        sections = [
            {"title": section.title, "blocks": [_as_data(block, files) for block in section.blocks]}
            for section in report.sections
        ]
        text = json.dumps(
            _printable({"title": report.title, "subtitle": report.subtitle, "sections": sections}), ensure_ascii=False
        )
        (folder / "report.json").write_text(text, encoding="utf-8")
        (folder / "look.json").write_text(json.dumps({"fonts": families(), **vars(LIGHT)}), encoding="utf-8")
        (folder / "report.typ").write_bytes((RESOURCES / "report" / "report.typ").read_bytes())
        fonts = typst.Fonts(font_paths=[Path(mpl.get_data_path(), "fonts", "ttf")])
        notes += font_notes(text, (each.path for each in fonts.fonts() if each.path))
        progress("Setting the pages", 1)
        yield _with_full_pages(folder, fonts), notes


def _with_full_pages(folder: Path, fonts: typst.Fonts) -> typst.Compiler:
    """Tries tighter and looser pages until the last is more than half full. Otherwise the usual ones stand."""
    tried = []
    for margin, spacing in _SPACINGS:
        inputs = {"margin": str(margin), "spacing": str(spacing)}
        tried.append(typst.Compiler(str(folder / "report.typ"), root=str(folder), font_paths=fonts, sys_inputs=inputs))
        if json.loads(tried[-1].query("<last-page-filled>", field="value", one=True)) >= _WELL_FILLED:
            return tried[-1]
    return tried[0]


def _write_pictures(report: Report, folder: Path, notes: list[Note], progress: Progress) -> dict[Picture, str]:
    """Returns the name of each picture's file. They are SVG, so they stay vectors and share the page's fonts."""
    blocks = (block for section in report.sections for block in section.blocks if isinstance(block, Pictures))
    pictures, files = [picture for block in blocks for picture in block.pictures], {}
    for done, picture in enumerate(pictures):
        progress("Drawing the figures", done / len(pictures))
        content, said = picture.drawn("svg")
        notes += said
        if content:
            files[picture] = f"{done}.svg"
            is_photo = isinstance(picture.figure, Photo | Gallery)
            (folder / files[picture]).write_bytes(_EMBEDDED_PNG.sub(_as_jpeg, content) if is_photo else content)
    return files


def _as_jpeg(embedded: re.Match[bytes]) -> bytes:
    """matplotlib embeds every image as a PNG, which for a photo is several times as large."""
    with Image.open(io.BytesIO(base64.b64decode(embedded[1]))) as image:
        image.convert("RGB").save(file := io.BytesIO(), "JPEG", quality=90)
    return b'<image xlink:href="data:image/jpeg;base64,%s"' % base64.b64encode(file.getvalue())


def _as_data(block: Block, files: dict[Picture, str]) -> dict[str, Any]:
    if isinstance(block, Pictures):
        shown = [{"file": files[each], "alt": each.figure.title} for each in block.pictures if each in files]
        return {"kind": "Pictures", "pictures": shown, "columns": len(block.pictures)}
    return {"kind": type(block).__name__, **msgspec.to_builtins(block)}


def _printable(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _printable(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return list(map(_printable, data))
    return _UNPRINTABLE.sub(" ", data) if isinstance(data, str) else data
