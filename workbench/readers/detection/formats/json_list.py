"""A long JSON list of objects, decoded a piece at a time.

Decoding holds the interpreter lock, and the window can paint between two pieces.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec

_T = TypeVar("_T")
_PIECE_CHARACTERS = 1 << 18
_OPENING = re.compile(r"[ \t\r\n]*\[")
_BETWEEN_OBJECTS = re.compile(r"\}[ \t\r\n]*,[ \t\r\n]*\{")
_ITEMS = msgspec.json.Decoder(list[msgspec.Raw])
UNDECODABLE = (msgspec.DecodeError, UnicodeError, RecursionError)


class MalformedListError(Exception):
    """The text is not valid JSON. Decoding it whole tells where."""


@dataclass(frozen=True)
class Piece(Generic[_T]):
    text: str  # a valid JSON list
    records: list[_T] | None  # None if the decoder refused them
    share_done: float

    @property
    def items(self) -> list[msgspec.Raw]:
        return _ITEMS.decode(self.text)


def is_list(text: str) -> bool:
    return bool(_OPENING.match(text))


def pieces(text: str, decode: Callable[[str], list[_T]]) -> Iterator[Piece[_T]]:
    """Yields the pieces of a text that `is_list`, in order. Raises `MalformedListError`.

    A cut between two braces may lie in a string or in an inner list. The piece is then not valid, and is made longer.
    """
    start, length = text.index("[") + 1, _PIECE_CHARACTERS
    while True:
        cut = _BETWEEN_OBJECTS.search(text, start + length)
        part = f"[{text[start : cut.start()]}}}]" if cut else f"[{text[start:]}"
        try:
            records = decode(part)
        except UNDECODABLE:
            records = None
        if records is not None or _is_valid(part):
            yield Piece(part, records, start / len(text))
            if cut is None:
                return
            start, length = cut.end() - 1, _PIECE_CHARACTERS
        elif cut is None:
            raise MalformedListError
        else:
            length *= 2


def _is_valid(part: str) -> bool:
    try:
        _ITEMS.decode(part)
    except UNDECODABLE:
        return False
    return True
