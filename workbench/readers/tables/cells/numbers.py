"""Numbers as people write them: decimal commas, thousands separators, percentages, currency signs."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa

from workbench.readers.tables.cells import compute as pc
from workbench.utils.arrays import Bools, Floats
from workbench.utils.parallel import in_parallel

DecimalMark = Literal[".", ","]

_SPREADSHEET_ERRORS = "#n/a #nv #n/d #n/b #div/0! #ref! #value! #num! #name? #bezug! #wert! #zahl! #valeur! #valor!"
MISSING = frozenset(
    {"", "na", "n/a", "<na>", "nan", "null", "none", "\\n", "?", "-", "–", ".", *_SPREADSHEET_ERRORS.split()}
)

_GROUPING: dict[DecimalMark, str] = {".": ",", ",": "."}
_PATTERNS = {
    mark: rf"^[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
    r"(?:e[+-]?\d+)?$|^[+-]?inf(?:inity)?$"
    for mark, group in _GROUPING.items()
}
_PLAIN_DECIMAL = re.compile(r"-?(?:0\.\d+|\d+\.(?:\d{1,2}|\d{4,}))", re.ASCII)  # most cells; it only saves time
_PLAIN_NUMBERS = re.compile(r"(?:-?\d++(?:\.\d++)?(?:e-?\d++)?\n)++", re.ASCII)  # the same, for a whole sample
_SHORT_CHUNK = 1_000
_GROUPED_MONEY = r"[$£¥₩₹] ?\d+,|,\d+ ?[원円元]"  # no price in these has three decimals after a comma
_TIDYING = (
    ("−", "-"),
    ("\\s*[$€£¥₩₹원円元]\\s*", ""),
    ("(\\d)[ \u00a0\u202f'’](\\d{3})", "\\1\\2"),
    ("(\\d)[ \u00a0\u202f'’](\\d{3})", "\\1\\2"),  # again, as neighbouring groups share a digit
    ("^\\((.*)\\)$", "-\\1"),
    # As an exponent, 35.5% becomes exactly the float that 0.355 does.
    ("[ \u00a0\u202f]*%$", "e-2"),
)


@dataclass(frozen=True)
class NumberStyle:
    """What a file tells of 1.200 and 1,200 in a column that does not show its own decimal mark."""

    mark: DecimalMark | None = None
    points_may_group: bool = False


class BadNumberError(Exception):
    def __init__(self, row: int, cause: str) -> None:
        self.row = row
        self.cause = cause


def marks_that_fit(text: str) -> set[DecimalMark]:
    """The decimal marks under which the text is a number: none, one or both."""
    if _PLAIN_DECIMAL.fullmatch(text):
        return {"."}
    if text.isascii() and text.isdigit():
        return {".", ","}
    text = text.strip().lower()
    for pattern, replacement in _TIDYING:
        text = re.sub(pattern, replacement, text)
    return {mark for mark, pattern in _PATTERNS.items() if re.match(pattern, text, re.ASCII)}


def are_mostly_numbers(texts: Sequence[str]) -> bool:
    lines = "\n".join(texts) + "\n"
    if lines.count("\n") == len(texts) and _PLAIN_NUMBERS.fullmatch(lines):
        return True
    return 2 * sum(bool(marks_that_fit(text)) for text in texts) > len(texts)


def number_style(cells: Iterable[str], separator: str) -> NumberStyle:
    """By the mark that all the cells which tell agree on. A file that is no delimited text has no separator."""
    telling = {fits.pop() for cell in cells if len(fits := marks_that_fit(cell)) == 1}
    mark = telling.pop() if len(telling) == 1 else None
    if mark == "," and separator in ("", ","):
        # Here a cell such as 1,5 may be mere text, beside numbers that a program wrote with a point.
        return NumberStyle(points_may_group=bool(separator))
    return NumberStyle(mark, points_may_group=mark is None and separator == ";")


def parse_numbers(texts: pa.ChunkedArray, style: NumberStyle) -> Floats:
    """NaN for a missing value."""
    if style.mark == "." or (style.mark is None and not style.points_may_group):
        with suppress(pa.ArrowInvalid):
            return _floats(texts)
    texts = pc.utf8_lower(pc.utf8_trim_whitespace(texts))
    texts = pc.if_else(pc.is_in(texts, pa.array(sorted(MISSING))), None, texts)
    if pc.any(pc.match_substring_regex(texts, r"[^0-9e.,+-]")).as_py():
        if style.mark is None and _matches(texts, _GROUPED_MONEY, missing=False).any():
            style = NumberStyle(".")
        for pattern, replacement in _TIDYING:
            texts = pc.replace_substring_regex(texts, pattern, replacement)
    mark = _column_mark(texts, style)
    return _floats(pc.replace_substring(pc.replace_substring(texts, _GROUPING[mark], ""), ",", "."))


def _column_mark(texts: pa.ChunkedArray, style: NumberStyle) -> DecimalMark:
    point, comma = (_matches(texts, pattern, missing=True) for pattern in _PATTERNS.values())
    if not (point | comma).all():
        raise BadNumberError(int(np.argmin(point | comma)), "is not a number. Correct it, or leave the cell empty")
    if not point.all() and not comma.all():
        row = max(int(np.argmin(point)), int(np.argmin(comma)))
        raise BadNumberError(row, "has another decimal mark than the rows above it. Use one mark in the column")
    if point.all() != comma.all():
        return "." if point.all() else ","
    if style.mark is None and (has_comma := _matches(texts, ",", missing=False)).any():
        raise BadNumberError(
            int(np.argmax(has_comma)),
            "is ambiguous: its comma may mark decimals or thousands. Save the numbers with a decimal point "
            "and no thousands separator",
        )
    if style.points_may_group and (has_point := _matches(texts, r"\.", missing=False)).any():
        raise BadNumberError(
            int(np.argmax(has_point)),
            "is ambiguous: in this file its point may mark decimals or thousands. Save the numbers with no "
            "thousands separator, and with a fourth decimal if they have three",
        )
    return style.mark or "."


def _matches(texts: pa.ChunkedArray, pattern: str, *, missing: bool) -> Bools:
    return np.asarray(pc.match_substring_regex(texts, pattern).fill_null(missing))


def _floats(texts: pa.ChunkedArray) -> Floats:
    # A wide file gives each column many chunks of a few rows.
    pieces = [texts.combine_chunks()] if len(texts) < _SHORT_CHUNK * texts.num_chunks else texts.chunks
    chunks = in_parallel(lambda chunk: chunk.cast(pa.float64()), pieces, len(texts))
    return np.asarray(pa.chunked_array(chunks, pa.float64()))
