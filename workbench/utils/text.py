"""Helpers for the text of messages and names."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import takewhile

import numpy as np


def plural(noun: str) -> str:
    if noun.endswith("ry"):
        return f"{noun[:-1]}ies"
    return noun + ("es" if noun.endswith(("s", "x")) else "s")


def counted(count: int, singular: str, irregular_plural: str | None = None) -> str:
    """Returns such as "1 row" or "1,200 rows"."""
    return f"1 {singular}" if count == 1 else f"{count:,} {irregular_plural or plural(singular)}"


def shortened(text: str, limit: int = 40) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def shared_words(names: Sequence[str]) -> str:
    """Of forest_train and forest_test, forest_."""
    parts = zip(*(re.split(r"([-_. ]+)", name) for name in names), strict=False)
    return "".join(each[0] for each in takewhile(lambda each: len(set(each)) == 1, parts))


def breakable(text: str) -> str:
    """Returns the text with zero-width spaces in each long word, at which a narrow label can wrap it."""

    def broken(word: re.Match[str]) -> str:
        return re.sub(r"([^_]{0,19}_|[^_]{20})(?=.{3})", "\\1\u200b", word[0])

    return re.sub(r"\S{21,}", broken, text)


def headings_of(names: Sequence[str]) -> list[str]:
    """Long names lose the words that they all begin with, so that columns stay narrow."""
    start = len(shared_words(names))
    is_long = len(names) > 1 and max(map(len, names)) > 16 and all(name[start:] for name in names)
    return [name[start:] if is_long else name for name in names]


def quoted(text: object) -> str:
    return f'"{shortened(str(text), 60)}"'


def listed(names: Iterable[object], limit: int = 5) -> str:
    """The first few names, quoted, and how many more there are."""
    items = list(names)
    shown = ", ".join(map(quoted, items[:limit]))
    return shown if len(items) <= limit else f"{shown} and {len(items) - limit:,} more"


def format_day(seconds: float) -> str:
    return str(np.datetime64(int(seconds), "s").astype("datetime64[D]"))


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join("\ufffd" if unicodedata.category(letter) == "Cc" else letter for letter in text)


_RESERVED_NAME = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)", re.IGNORECASE)


def file_stem(text: str) -> str:
    """A user's text as part of a file's name, on any system."""
    stem = re.sub(r"[^\w-]+", "-", text).strip("-").encode()[:150].decode(errors="ignore")
    return f"{stem}_" if not stem or _RESERVED_NAME.fullmatch(stem) else stem


def joined(*parts: str | None) -> str:
    """Returns the parts of a caption that are not empty, with a dot between them."""
    return " · ".join(filter(None, parts))


def with_article(noun: str) -> str:
    """Returns such as "a bus" or "an apple". It goes by the spelling, which is right for nearly every class."""
    is_vowel = re.match(r"[aeio]|u(?!ni|se|te)|8", noun, re.IGNORECASE)
    return f"{'an' if is_vowel else 'a'} {noun}"


def capitalised(text: str) -> str:
    """Returns the text with a capital first letter. The others stay, since they may be the user's."""
    return text[:1].upper() + text[1:]


def on_two_lines(text: str, longest: int = 13) -> str:
    """Returns a longer text broken after the space, dash or underscore that is nearest to its middle."""
    breaks = [found.end() for found in re.finditer(r"[ _-](?=.)", text)]
    if len(text) <= longest or not breaks:
        return text
    at = min(breaks, key=lambda place: abs(2 * place - len(text)))
    return f"{text[:at].rstrip()}\n{text[at:]}"
