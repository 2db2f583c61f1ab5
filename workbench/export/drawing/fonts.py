"""The fonts of exported figures. matplotlib's own has no Korean, Chinese or Japanese."""

from collections.abc import Iterable
from contextlib import suppress

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from workbench.core.notes import Note

_FALLBACKS = (
    *("Noto Sans CJK KR", "Noto Sans CJK JP", "Noto Sans KR", "NanumGothic", "Malgun Gothic"),
    *("Microsoft YaHei", "Apple SD Gothic Neo", "Arial Unicode MS", "WenQuanYi Zen Hei"),
)
_tried: set[str] = set()


def families() -> list[str]:
    """Returns the names of the fonts to draw with, in order of preference."""
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return ["DejaVu Sans", *(name for name in _FALLBACKS if name in installed)]


def add_new_fonts() -> bool:
    """Returns whether there are more `families` now. matplotlib never notices a font that came after its first use."""
    before = families()
    known = {font.fname for font in font_manager.fontManager.ttflist} | _tried
    for path in set(font_manager.findSystemFonts()) - known:
        _tried.add(path)
        with suppress(OSError, RuntimeError, NotImplementedError):
            font_manager.fontManager.addfont(path)
    return families() != before


def prepare_fonts(text: str) -> list[Note]:
    """Sets how a PDF embeds the text's fonts, and returns a note on letters that no font has. Call it before saving."""
    fonts = [font_manager.get_font(font_manager.findfont(family)) for family in families()]
    letters = dict.fromkeys(text.replace("\n", ""))
    font_of = {letter: next((font for font in fonts if font.get_char_index(ord(letter))), None) for letter in letters}
    # matplotlib would embed any font as if it were TrueType, which not all PDF readers forgive.
    if any(font and not str(font.fname).lower().endswith(".ttf") for font in font_of.values()):
        mpl.rcParams["pdf.fonttype"] = 3
    return _missing_notes([letter for letter, font in font_of.items() if font is None])


def font_notes(text: str, paths: Iterable[str]) -> list[Note]:
    """Returns a note on the text's letters that none of those font files has."""
    lacking = [letter for letter in dict.fromkeys(text) if not letter.isascii() and letter.isprintable()]
    for path in dict.fromkeys((str(font_manager.findfont("DejaVu Sans")), *paths)):
        if lacking:
            with suppress(OSError, RuntimeError):
                font = FT2Font(path)
                lacking = [letter for letter in lacking if not font.get_char_index(ord(letter))]
    return _missing_notes(lacking)


def _missing_notes(letters: list[str]) -> list[Note]:
    message = f'No installed font has "{"".join(letters[:10])}". Install one, such as Noto Sans CJK, and export again.'
    return [Note("font-missing", message)] if letters else []
