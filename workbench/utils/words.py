"""Whole words in free text, in any script."""

import re
import unicodedata
from collections.abc import Container, Iterable

# Chinese, Japanese and Thai have no spaces, so a word may start and end at any of their letters.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
# Python does not count accents, nor the vowel signs of Indian scripts, as letters.
_MARKS = "\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_LETTER = rf"(?:[^\W{_UNSPACED}]|[{_MARKS}])"
_RUN = rf"[^\W{_UNSPACED}]*(?:[{_MARKS}]+[^\W{_UNSPACED}]*)*"
_WORD = rf"[{_UNSPACED}]|[#@]?{_LETTER}{_RUN}(?:'{_LETTER}+)*"  # slow to compile, so it waits for its first use


def folded(text: str) -> str:
    """Returns the text without its differences of letter case, of how accents are stored, and of apostrophes."""
    return unicodedata.normalize("NFC", text).casefold().replace("’", "'")


def phrase_pattern(phrase: str) -> str:
    """Returns the regular expression of a whole word or phrase, with any white space between its words."""
    phrase = phrase.strip()
    start = rf"(?<!{_LETTER})" if re.fullmatch(_LETTER, phrase[:1]) else ""
    end = rf"(?!{_LETTER})" if re.fullmatch(_LETTER, phrase[-1:]) else ""
    return start + r"\s+".join(map(re.escape, phrase.split())).replace("'", "['’]") + end


def have_phrase(texts: Iterable[str], phrase: str) -> list[bool]:
    """Returns whether each text has the whole word or phrase, in any letter case. No text has a blank one."""
    phrase = folded(phrase)
    pattern, longest = re.compile(phrase_pattern(phrase)), max(phrase.split(), key=len, default="")
    return [bool(longest and longest in text and pattern.search(text)) for text in map(folded, texts)]


def words_and_pairs(text: str, fillers: Container[str]) -> set[str]:
    """Returns the text's words and its pairs of neighbouring words, without any that hold one of the fillers.

    A hashtag gives its bare word too, since `have_phrase` finds that in it.
    """
    text, phrases = folded(text), set()
    last: re.Match[str] | None = None
    for found in re.finditer(_WORD, text):
        word = found[0]
        if word in fillers or (len(word) == 1 and word.isascii()):
            last = None
            continue
        phrases.add(word)
        if word[0] in "#@" and word[1:] not in fillers:
            phrases.add(word[1:])
        if last and not (gap := text[last.end() : found.start()]).strip():
            phrases.add(f"{last[0]} {word}" if gap else last[0] + word)
        last = found
    return phrases
