"""Dates in their everyday spellings."""

import re
import warnings

import numpy as np
import pyarrow as pa

from workbench.readers.tables.cells import compute as pc
from workbench.utils.arrays import Floats

_YEAR_FIRST = r"^(\d{4}) ?[-/.년年] ?(\d{1,2}) ?[-/.월月] ?(\d{1,2})[.일日]?"
_YEAR_LAST = r"^(?P<first>\d{1,2})(?P<mark>[-/.])(?P<second>\d{1,2})[-/.](?P<year>\d{4}|\d\d)\b"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_WITH_MONTH_NAME = rf"(?i)^(?:[a-z]+,? )?(?:\d\d?[-. ]+{_MONTH}[-, ]+\d\d|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}})"
_MONTH_ALONE = r"^\d{4}-\d\d$"
_TIME_ZONE = r"(?P<clock>:\d\d(?:\.\d+)?) ?(?:Z|UTC|GMT|(?:UTC|GMT)?(?P<sign>[-+])(?P<hours>\d\d):?(?P<minutes>\d\d)?)$"
_PARSED_SINGLY = 200_000


def without_time_zones(texts: pa.Array) -> tuple[pa.Array, Floats | None]:
    """Returns the times as they read on the clock, and each one's offset from UTC in seconds, if any has one."""
    if not pc.any(pc.match_substring_regex(texts, _TIME_ZONE)).as_py():
        return texts, None
    _, sign, hours, minutes = (part.fill_null("") for part in pc.extract_regex(texts, _TIME_ZONE).flatten())
    hours, minutes = (np.asarray(pc.utf8_lpad(part, 1, "0").cast(pa.float64())) for part in (hours, minutes))
    offsets = np.where(np.asarray(pc.equal(sign, "-")), -60, 60) * (60 * hours + minutes)
    return pc.replace_substring_regex(texts, _TIME_ZONE, r"\1"), offsets


def as_seconds(texts: pa.Array) -> Floats | None:
    """Since 1970. None unless all the texts are dates, and show whether the day or the month comes first."""

    def all_match(pattern: str) -> bool:
        return bool(re.match(pattern, texts[0].as_py()) and pc.all(pc.match_substring_regex(texts, pattern)).as_py())

    if not len(texts):
        return None
    if all_match(_YEAR_FIRST):
        return _parsed(pc.replace_substring_regex(texts, _YEAR_FIRST, r"\1-\2-\3"))
    if all_match(_YEAR_LAST):
        return _year_last(texts)
    return _parsed(texts) if all_match(_WITH_MONTH_NAME) or all_match(_MONTH_ALONE) else None


def _year_last(texts: pa.Array) -> Floats | None:
    first, mark, second, year = pc.extract_regex(texts, _YEAR_LAST).flatten()
    day_first, month_first = (pc.max(part.cast(pa.int8())).as_py() > 12 for part in (first, second))
    is_short = len(year[0].as_py()) == 2
    if mark[0].as_py() == "." and not is_short:
        day_first = True  # nobody puts the month first between dots
    if day_first == month_first:
        return None
    if is_short:
        year = pc.binary_join_element_wise(pc.if_else(pc.less(year, "69"), "20", "19"), year, "")
    date = pc.binary_join_element_wise(year, *((second, first) if day_first else (first, second)), "-")
    return _parsed(pc.binary_join_element_wise(date, pc.replace_substring_regex(texts, _YEAR_LAST, ""), ""))


def _parsed(texts: pa.Array) -> Floats | None:
    import pandas as pd  # a slow import, which columns without dates need not pay for

    for form in ("ISO8601", "mixed") if len(texts) <= _PARSED_SINGLY else ("ISO8601",):
        try:
            with warnings.catch_warnings(action="ignore"):
                times = pd.to_datetime(texts.to_pylist(), format=form, utc=True)
        except (ValueError, OverflowError):
            continue
        return np.asarray(times.tz_localize(None), dtype="datetime64[us]").astype(np.int64) / 1e6
    return None
