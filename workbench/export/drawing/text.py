"""Measuring and wrapping the text of exported figures."""

import re
from bisect import bisect_left
from functools import lru_cache

import matplotlib as mpl
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

_CONTROL_CHARACTERS = re.compile("[\0-\x1f\x7f\ufffe\uffff]")
_LONGEST = 600


def plain(text: str) -> str:
    """On one line, and without the characters that SVG has no way to write."""
    line = _CONTROL_CHARACTERS.sub(" ", text)
    return line if len(line) <= _LONGEST else line[:_LONGEST] + "…"


def inches_of(text: str, points: float, *, bold: bool = False) -> float:
    """The width of its longest line."""
    families = tuple(mpl.rcParams["font.family"])
    return max((_ems(line, families, bold) for line in text.split("\n") if line), default=0) * points / 72


@lru_cache(maxsize=20_000)
def _ems(line: str, families: tuple[str, ...], bold: bool) -> float:
    font = FontProperties(family=list(families), size=1, weight="bold" if bold else "normal")
    return text_to_path.get_text_width_height_descent(line, font, ismath=False)[0]


def wrapped(text: str, inches: float, points: float, *, bold: bool = False, lines: int | None = None) -> str:
    """Returns the text broken to that width, at spaces where it has them.

    If it needs more than so many `lines`, its middle is left out, since names often differ only at their ends.
    """

    def fits(line: str) -> bool:
        return inches_of(line.rstrip(), points, bold=bold) <= inches

    if fits(text := plain(text)):
        return text
    made = [""]
    for word in re.findall(r"[^\s/_]*[\s/_]*", text):
        for piece in [word] if fits(word) else word:
            if made[-1] and not fits(made[-1] + piece):
                if len(made) == lines:
                    rest = text[sum(map(len, made[:-1])) :]
                    too_many = bisect_left(range(len(rest)), True, key=lambda kept: not fits(_abridged(rest, kept)))
                    return "\n".join([*map(str.rstrip, made[:-1]), _abridged(rest, max(too_many - 1, 1))])
                made.append("")
            made[-1] += piece
    return "\n".join(line.rstrip() for line in made)


def _abridged(text: str, kept: int) -> str:
    tail = kept // 3
    return f"{text[: kept - tail].rstrip()}…{text[len(text) - tail :].lstrip()}"


def line_count(text: str) -> int:
    return text.count("\n") + 1 if text else 0
