"""Lines of text as words, whatever separates them."""

import re
from collections.abc import Iterator


def word_lines(text: str) -> Iterator[tuple[int, list[str]]]:
    """Yields the number, from 1, and the words of each line that is neither empty nor a comment."""
    plain = not any(mark in text for mark in ',;|"\ufeff\x1a')
    for number, line in enumerate(text.split("\n"), 1):
        words = line.split() if plain else _words(line)
        if words and not words[0].startswith("#"):
            yield number, words


def _words(line: str) -> list[str]:
    """Commas separate the numbers, unless something else does: then they mark decimals."""
    words = re.sub('[;|"\ufeff\x1a]', " ", line).split()
    if len(words) >= 5 and all(word.count(",") <= 1 and not word.endswith(",") for word in words):
        return [word.replace(",", ".") for word in words]
    return " ".join(words).replace(",", " ").split()


def is_number(word: str) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return True
