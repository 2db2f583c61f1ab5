"""Names that differ by a word which a whole side shares, such as 7_mask and pred_7."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

from workbench.readers.path_words import splits_named

Cores = dict[str, dict[str, int]]  # by pattern, the place of the name that each core stands for

AS_THEY_ARE = ("*", "*")
_MOST_WORDS = 3
_MOST_PATTERNS = 16
_NAMES_JUDGED = 2_000
_LEAST_SHARE = 0.1  # of the names. Cityscapes has three or four files for each frame
# A word begins after a separator, or where letters and digits meet.
_WORD_START = re.compile(r"(?<=[-_. ])(?=[^-_. ])|(?<=[^\W\d_])(?=\d)")
_WORD_END = re.compile(r"(?=[-_. ][^\W\d_])|(?<=\d)(?=[^\W\d_])")


def core_of(name: str, pattern: str) -> str | None:
    """Returns the name without what the pattern has around its *, or None if it does not fit. Its folders stay."""
    prefix, _, suffix = pattern.partition("*")
    folder, slash, own = name.rpartition("/")
    if len(own) <= len(prefix) + len(suffix) or not own.startswith(prefix) or not own.endswith(suffix):
        return None
    return folder + slash + own[len(prefix) : len(own) - len(suffix)]


def patterns_in(names: Sequence[str]) -> list[str]:
    """Returns "*", and the patterns that a good share of the names fit, the shortest first."""
    sample = [name.rpartition("/")[2] for name in names[:: len(names) // _NAMES_JUDGED * 7 + 1]]
    counts = Counter(pattern for name in sample for pattern in _patterns_of(name))
    common = [pattern for pattern, count in counts.most_common() if count >= _LEAST_SHARE * len(sample)]
    return sorted({"*", *common[:_MOST_PATTERNS]}, key=lambda pattern: (len(pattern), pattern))


def shared_pattern(names: Sequence[str]) -> str:
    """Returns the longest pattern that all the names fit. A lone name shares nothing."""
    fitting = [pattern for pattern in patterns_in(names) if all(core_of(name, pattern) for name in names)]
    return fitting[-1] if len(names) > 1 else "*"


def _patterns_of(name: str) -> Iterator[str]:
    if "*" in name or "=" in name:
        return
    starts = [found.start() for found in _WORD_START.finditer(name)][:_MOST_WORDS]
    ends = [found.start() for found in _WORD_END.finditer(name)][-_MOST_WORDS:]
    # Numbers tell images apart, so a prefix that ends in one is no mere word.
    starts = [start for start in starts if not name[:start].rstrip("-_. ")[-1:].isdigit()]
    for start, end in product((0, *starts), (len(name), *ends)):
        if start < end:
            yield f"{name[:start]}*{name[end:]}"


def plain_core(name: str) -> str:
    """Returns a form in which cores that may be the same image are equal."""
    own = name.rpartition("/")[2].casefold()
    return own.lstrip("0") if own.isdigit() else own


def cores_by_pattern(names: Sequence[str]) -> Cores:
    return {
        pattern: {plain_core(core): place for place, name in enumerate(names) if (core := core_of(name, pattern))}
        for pattern in patterns_in(names)
    }


def pattern_pairs(truth: Cores, predictions: Cores) -> dict[tuple[str, str], list[tuple[int, int]]]:
    """Returns the places of the names that pair under a true and a predicted pattern.

    The patterns that pair most come first, and of those the shortest.
    """
    places = {
        (true, predicted): sorted((truth[true][core], predictions[predicted][core]) for core in shared)
        for true, predicted in product(truth, predictions)
        if (shared := truth[true].keys() & predictions[predicted].keys()) and not _name_other_splits(true, predicted)
    }
    return dict(sorted(places.items(), key=lambda item: (-len(item[1]), len("".join(item[0])))))


def _name_other_splits(first: str, second: str) -> bool:
    """train_7 and test_7 are two images."""
    own, theirs = splits_named(first), splits_named(second)
    return bool(own and theirs and own != theirs)
