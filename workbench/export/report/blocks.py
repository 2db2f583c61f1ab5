"""What a report is made of. All text is plain."""

from dataclasses import dataclass

from workbench.export.style import Size, Style
from workbench.figures.matrix import Heatmap
from workbench.figures.spec import Description

_CLASSES_READ = 20  # of a matrix, on a page


@dataclass(frozen=True)
class Paragraph:
    text: str
    is_muted: bool = False


@dataclass(frozen=True)
class Bullets:
    items: tuple[str, ...]
    are_warnings: bool = False


@dataclass(frozen=True)
class Tile:
    name: str
    value: str
    interval: str
    meaning: str


@dataclass(frozen=True)
class Tiles:
    tiles: tuple[Tile, ...]


@dataclass(frozen=True)
class Table:
    rows: tuple[tuple[str, ...], ...]  # the headings first
    is_number: tuple[bool, ...]  # by column
    faint_rows: frozenset[int] = frozenset()  # the places in `rows` of those that are greyed


@dataclass(frozen=True)
class Pictures:
    """One across the page, or two side by side."""

    figures: tuple[Description, ...]
    is_wide: bool

    @property
    def style(self) -> Style:
        if not self.is_wide:
            return Style(Size.ONE_COLUMN)
        corner = (0, 0, _CLASSES_READ, _CLASSES_READ) if isinstance(self.figures[0], Heatmap) else None
        return Style(Size.TWO_COLUMNS, font_points=7.5, zoom=corner)


Block = Paragraph | Bullets | Tiles | Table | Pictures


@dataclass(frozen=True)
class Section:
    title: str
    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    sections: tuple[Section, ...]
