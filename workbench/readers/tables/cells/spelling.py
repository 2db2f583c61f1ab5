"""Which texts spell the same label."""

import math
import re
import unicodedata
from collections.abc import Sequence

_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:[.,]0{1,2}|\.0*)?|(-?\d\.\d+e\+0\d)", re.ASCII)
# Spreadsheets write these in their user's language.
_TRUTH_VALUES = {
    **dict.fromkeys(("true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "истина"), "1"),
    **dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar", "ложь"), "0"),
}
_NEGATIVE_OF = {
    "sí": "no", "sì": "no", "ja": "nein", "oui": "non", "sim": "não", "да": "нет", "예": "아니오", "是": "否",
    "1": "0", "yes": "no", "y": "n", "t": "f", "positive": "negative", "pos": "neg", "+": "-", "양성": "음성",
}  # fmt: skip
_UNNAMED_CLASS = re.compile(r"LABEL_(\d+)", re.ASCII)  # of Hugging Face models


def label_key(text: str) -> str:
    """Equal for texts that differ only in case, in spaces, or as 1, 1.0 and True do."""
    if unnamed := _UNNAMED_CLASS.fullmatch(text):
        return unnamed[1]
    key = " ".join(unicodedata.normalize("NFKC", text).split()).casefold()
    if number := _WHOLE_NUMBER.fullmatch(key):
        # NumPy saves whole numbers as 1.000e+00.
        return number[1] or f"{float(key):.15g}"
    return _TRUTH_VALUES.get(key, key)


def bare_key(text: str) -> str:
    """Returns a key that is equal for texts which differ only in case, punctuation, quotes or spacing.

    Signs that carry meaning stay, so that A+ is not A, -1 is not 1, and 1.5 is not 15.
    """
    key = re.sub(r"(?<=\d)([.,:/-])(?=\d)|(?<!\w)(-)(?=\d)|(?<=\w)(-)$", _kept_sign, label_key(text))
    key = "".join(letter for letter in key if letter in "#%" or not _is_filler(letter))
    return label_key(key) or text


def _kept_sign(found: re.Match[str]) -> str:
    return f"<{ord(found[0])}>"


def _is_filler(letter: str) -> bool:
    return letter in " `" or unicodedata.category(letter).startswith("P")


def is_positive_name(name: str) -> bool:
    return label_key(name) in _NEGATIVE_OF


def opposite(name: str) -> str:
    """Returns the other class of a pair such as yes and no, or else "not" and the name."""
    key = label_key(name)
    if name.casefold() in ("true", "false"):
        return str(key == "0")
    pairs = _NEGATIVE_OF | {negative: positive for positive, negative in _NEGATIVE_OF.items()} | {"-1": "1"}
    return pairs.get(key, f"not {name}")


def is_whole_number(text: str) -> bool:
    return bool(_WHOLE_NUMBER.fullmatch(text.strip())) and "." not in label_key(text)


def find_label(text: str, names: Sequence[str]) -> int | None:
    if text in names:
        return names.index(text)
    key = label_key(text)
    return next((index for index, name in enumerate(names) if label_key(name) == key), None)


def natural_order(name: str) -> list[tuple[float, str]]:
    if is_whole_number(name):
        return [(float(label_key(name)), "")]
    parts = re.split(r"([0-9]+)", name.casefold())
    return [(float(part), "") if index % 2 else (math.inf, part) for index, part in enumerate(parts)]
