"""Setting a report as one HTML file, which fetches nothing and runs nothing."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from workbench.core.notes import Note
from workbench.core.resources import RESOURCES
from workbench.export.report.blocks import Picture, Report
from workbench.export.text_tables import Table
from workbench.figures.descriptions.gallery import Gallery
from workbench.figures.descriptions.palette import LIGHT
from workbench.figures.descriptions.photo import Photo
from workbench.utils.progress import Progress

_TEMPLATES = Environment(
    loader=FileSystemLoader(RESOURCES / "report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def as_html(report: Report, progress: Progress) -> tuple[bytes, list[Note]]:
    notes: list[Note] = []

    def drawn(picture: Picture) -> Markup:
        progress("Drawing the figures", 0)
        is_photo = isinstance(picture.figure, Photo | Gallery)
        content, said = picture.drawn("jpg" if is_photo else "svg")
        notes.extend(said)
        if not content:
            return Markup()
        if is_photo:
            image = Markup('<img alt="{}" src="data:image/jpeg;base64,{}">')
            return image.format(picture.figure.title, base64.b64encode(content).decode())
        # matplotlib has escaped the drawing's text.
        return Markup(content[content.index(b"<svg") :].decode())

    page = _TEMPLATES.get_template("report.html").render(
        report=report, drawn=drawn, kind=lambda block: type(block).__name__, palette=LIGHT
    )
    return page.encode(errors="replace"), notes


def notebook_page(table: Table, notes: Sequence[Mapping[str, Any]]) -> str:
    return _TEMPLATES.get_template("notebook.html").render(table=table, notes=notes)
