"""What a report is made of. All text is plain."""

from dataclasses import dataclass, field

from workbench.core.errors import NoFigureError
from workbench.core.notes import Note
from workbench.export.files import picture_of
from workbench.export.style import Style
from workbench.export.text_tables import Table
from workbench.figures.spec import Description


@dataclass(frozen=True)
class Paragraph:
    text: str
    is_muted: bool = False  # it then stays on the page of what follows it


@dataclass(frozen=True)
class Quotation:
    """Somebody's own words, with their line breaks: the author's conclusion, or a row's text."""

    text: str


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: tuple[str, ...]


@dataclass(frozen=True)
class Findings:
    items: tuple[tuple[str, str], ...]  # each one's title and its evidence, the costliest first


@dataclass(frozen=True)
class Tile:
    name: str
    value: str
    interval: str
    meaning: str


@dataclass(frozen=True)
class Tiles:
    tiles: tuple[Tile, ...]


@dataclass(frozen=True, eq=False)
class Picture:
    figure: Description
    style: Style
    footer: str = ""
    _drawn: dict[str, tuple[bytes, list[Note]]] = field(default_factory=dict)

    def drawn(self, format: str) -> tuple[bytes, list[Note]]:
        """Returns its file and the notes on it. The file is empty if the figure does not fit its size."""
        if format not in self._drawn:
            try:
                self._drawn[format] = picture_of(self.figure, format, self.style, self.footer)
            except NoFigureError as error:
                self._drawn[format] = b"", [Note("figure-empty", f"{self.figure.title} is left out. {error.cause}")]
        return self._drawn[format]


@dataclass(frozen=True)
class Pictures:
    """One across the page, or two side by side."""

    pictures: tuple[Picture, ...]


Block = Paragraph | Quotation | Heading | Bullets | Findings | Tiles | Table | Pictures


@dataclass(frozen=True)
class Section:
    title: str
    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    sections: tuple[Section, ...]  # the summary first
