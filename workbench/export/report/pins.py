"""The author's pins in a report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from workbench.export.report.blocks import Block, Heading, Paragraph, Picture, Pictures, Quotation
from workbench.export.report.layout import wide
from workbench.export.report.numbers import short_table
from workbench.export.style import Element
from workbench.export.text_tables import Table
from workbench.figures.descriptions.box_marks import Rectangle
from workbench.figures.descriptions.chart import Empty
from workbench.figures.descriptions.details import Details
from workbench.figures.descriptions.records import Records
from workbench.figures.spec import Description
from workbench.utils.text import shortened

_ROWS, _FACTS, _LONGEST_TEXT = 30, 12, 2_000


@dataclass(frozen=True)
class PinnedFigure:
    caption: str
    figure: Description | Empty  # which says why it can no longer be shown
    zoom: Rectangle | None = None
    circumstances: str = ""  # the run, the threshold and the filter that it was pinned under


def pin_blocks(pins: Sequence[PinnedFigure]) -> Iterator[Block]:
    for number, pin in enumerate(pins, 1):
        yield Heading(f"{number}. {pin.caption}")
        match pin.figure:
            case Empty(reason):
                yield Paragraph(f"This pin cannot be shown. {reason}")
            case Records(listing=listing, caption=caption):
                cut = f"the first {_ROWS} shown" if len(listing) > _ROWS else ""
                yield Paragraph(" · ".join(filter(None, (caption, cut, pin.circumstances))), is_muted=True)
                yield short_table(listing, _ROWS)
            case Details() as details:
                yield from _example(details, pin.circumstances)
            case figure:
                hidden = frozenset([Element.TITLE] if figure.title == pin.caption else [])
                style = replace(wide(figure), zoom=pin.zoom, hidden=hidden)
                yield Pictures((Picture(figure, style, pin.circumstances),))


def _example(details: Details, circumstances: str) -> Iterator[Block]:
    yield Paragraph(" · ".join(filter(None, (details.title, details.summary, circumstances))), is_muted=True)
    if photo := details.photo:
        style = replace(wide(photo), size="7x2.4", hidden=frozenset([Element.TITLE, Element.SUBTITLE]))
        yield Pictures((Picture(photo, style),))
    if details.text:
        yield Quotation(details.text if len(details.text) <= _LONGEST_TEXT else f"{details.text[:_LONGEST_TEXT]}…")
    if details.reason:
        yield Paragraph(details.reason)
    answers = ((each.name, each.text) for each in details.answers)
    scores = ((f"{details.bars_title}: {bar.name}", bar.text) for bar in details.bars[:3])
    facts = [*details.review, *details.facts, *answers, *scores, *details.columns][:_FACTS]
    if facts:
        yield Table((("Name", "Value"), *((name, shortened(text, 160)) for name, text in facts)), (False, False))
