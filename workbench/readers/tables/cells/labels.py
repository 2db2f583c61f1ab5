"""Turning the texts of label columns into one list of classes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.core import limits
from workbench.core.notes import Note
from workbench.core.reading import LabelMatching, Pairs, Reading
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.numbers import MISSING
from workbench.readers.tables.cells.spelling import bare_key, is_whole_number, label_key, natural_order
from workbench.readers.tables.cells.table import Table
from workbench.utils.arrays import Ints
from workbench.utils.caching import cached_property
from workbench.utils.text import counted, listed


@dataclass(frozen=True, eq=False)
class Labels:
    names: tuple[str, ...]
    columns: Sequence[Column]
    places: Sequence[Ints]  # for each column, the index into names of each of its spellings, or -1 for a gap
    notes: tuple[Note, ...]

    @cached_property
    def codes(self) -> list[Ints]:
        """For each column, each row's index into names, or -1."""
        return [places[column.spellings[1]] for places, column in zip(self.places, self.columns, strict=True)]

    @cached_property
    def counts(self) -> list[dict[str, int]]:
        """For each column, how many rows have each of the labels that occur in it, in natural order."""
        counts = []
        for places, column in zip(self.places, self.columns, strict=True):
            totals = np.bincount(places + 1, column.spelling_counts, len(self.names) + 1)[1:]
            counts.append({name: int(total) for name, total in zip(self.names, totals, strict=True) if total})
        return counts


@dataclass(frozen=True)
class LabelRules:
    """The part of a Reading that says which texts are which label."""

    matching: LabelMatching = LabelMatching.PUNCTUATION
    label_map: Pairs = ()
    not_classes: tuple[str, ...] = ()

    @classmethod
    def of(cls, reading: Reading) -> "LabelRules":
        return cls(reading.label_matching, reading.label_map, reading.not_classes)


def read_labels(table: Table, columns: Sequence[Column], rules: LabelRules) -> Labels:
    """Returns the labels of the truth's column, which comes first, and of any predicted ones.

    Classes stand in natural order, under their commonest spelling.
    """
    for column in columns:
        if (distinct := len(column.spellings[0])) > limits.CLASSES:
            raise table.ask(
                f'column "{column.name}" has {distinct:,} different values, and the limit is '
                f"{limits.CLASSES:,} classes. It may hold ids or quantities.",
                remedy("For quantities, add ", OptionValue("task", "regression"), "."),
            )
    dropped = set(map(label_key, rules.not_classes))
    true_texts = ["" if label_key(text) in dropped else text for text in columns[0].spellings[0]]
    texts = [true_texts, *(_as_true_labels(column.spellings[0], true_texts, rules) for column in columns[1:])]
    is_literal = rules.matching is LabelMatching.LITERAL
    is_exact = is_literal or rules.matching is LabelMatching.EXACT
    missing = {""} if is_literal else _missing_keys(texts, table.headers)
    missing -= {label_key(true_label) for _, true_label in rules.label_map if true_label}
    keep_case = _case_tells_classes_apart(texts)
    keep_zeros = is_exact or any(map(_zeros_tell_codes_apart, texts))

    def key_of(text: str, column: Column) -> str:
        if is_literal:
            return text if column.is_text else label_key(text)
        if is_whole_number(text):
            return label_key(text) if keep_zeros else _unpadded(label_key(text))
        if is_exact:
            return text
        return text.strip() if keep_case and text.strip().isalpha() else label_key(text)

    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for own, column in zip(texts, columns, strict=True):
        for text, count in zip(own, column.spelling_counts, strict=True):
            if label_key(text) not in missing:
                is_number = is_whole_number(text) and not (is_literal and column.is_text)
                spellings[key_of(text, column)][label_key(text) if is_number else text] += count
    name_of = {key: seen.most_common(1)[0][0] for key, seen in spellings.items()}
    keys = sorted(name_of, key=lambda key: natural_order(name_of[key]))
    index = {key: position for position, key in enumerate(keys)}
    places = [
        np.array([index.get(key_of(text, column), -1) for text in own], dtype=np.int32)
        for own, column in zip(texts, columns, strict=True)
    ]
    names = tuple(name_of[key] if is_exact else " ".join(name_of[key].split()) for key in keys)
    notes = [] if is_literal else [*_merge_notes(spellings.values()), *lookalike_notes(names)]
    return Labels(names, columns, places, tuple(notes))


def _as_true_labels(predicted: Sequence[str], true_texts: Sequence[str], rules: LabelRules) -> list[str]:
    """Returns the predicted texts, each replaced by the true label that it is mapped to or that it spells."""
    is_loose = rules.matching is LabelMatching.PUNCTUATION
    if not is_loose and not rules.label_map:
        return list(predicted)
    true_labels = {label_key(text): text for text in true_texts}
    by_bare_key: defaultdict[str, list[str]] = defaultdict(list)
    for key, text in true_labels.items():
        if key not in MISSING:
            by_bare_key[bare_key(text)].append(text)
    mapped = {label_key(label): true_label for label, true_label in rules.label_map}
    mapped_loosely = {bare_key(label): true_label for label, true_label in rules.label_map}

    def true_label_of(text: str) -> str:
        key = label_key(text)
        if key in mapped:
            return mapped[key]
        if not is_loose or key in true_labels or key in MISSING:
            return text
        matches = by_bare_key.get(bare_key(text), [])
        return matches[0] if len(matches) == 1 else mapped_loosely.get(bare_key(text), text)

    return list(map(true_label_of, predicted))


def _missing_keys(texts: Sequence[Sequence[str]], headers: Sequence[str]) -> set[str]:
    """NA and its kin name a class only among words, and only if the predictions name it too."""
    keys = [set(map(label_key, own)) for own in texts]
    if all(map(is_whole_number, set().union(*keys) - MISSING)):
        # PyTorch marks a row without a label as -100.
        is_mark = [key for own in keys for key in own - MISSING if key.startswith("-")] == ["-100"]
        return set(MISSING) | ({"-100"} & keys[0] if is_mark and "100" not in keys[0] else set())
    predicted = set().union(*keys[1:]) | {re.split(r"[_ .=]", header.casefold())[-1] for header in headers}
    classes = (keys[0] & predicted) | {"none", "-"}
    return set(MISSING - classes) | {""}


def _case_tells_classes_apart(texts: Sequence[Sequence[str]]) -> bool:
    """As in character recognition: single letters in both cases, among more than a few classes or in all columns."""

    def pairs(own: Sequence[str]) -> set[str]:
        letters = {text.strip() for text in own if len(text.strip()) == 1}
        return {letter for letter in letters if letter.isupper() and letter.lower() in letters}

    in_truth = pairs(texts[0])
    yes_or_no = {text.strip().lower() for text in texts[0]} in ({"y", "n"}, {"t", "f"}, {"m", "f"})
    return bool(in_truth) and not yes_or_no and (len(texts[0]) > 10 or all(map(pairs, texts)))


def _unpadded(number: str) -> str:
    return number.lstrip("0") or "0"


def _zeros_tell_codes_apart(texts: Sequence[str]) -> bool:
    """Between columns 01 and 1 are one code, as spreadsheets drop the zero. Within a column they are two."""
    codes = {label_key(text) for text in texts if is_whole_number(text)}
    return len(set(map(_unpadded, codes))) < len(codes)


def lookalike_notes(names: Sequence[str]) -> Iterable[Note]:
    known = set(map(label_key, names))
    if alike := [name for name in names if (bare := name.strip(".,;!'\"*")) != name and label_key(bare) in known]:
        yield Note(
            "labels-alike",
            f"Only punctuation sets {listed(alike)} apart from another label. Correct the file if they are one.",
        )


def _merge_notes(spellings: Iterable[Counter[str]]) -> Iterable[Note]:
    if merged := [seen for seen in spellings if len({text.strip() for text in seen}) > 1]:
        yield Note(
            "labels-merged",
            f"Different spellings were read as one label, for {counted(len(merged), 'class')} "
            f"(first: {listed(merged[0])}).",
            remedies=(remedy(OptionValue("exact_labels"), " keeps them apart."),),
        )
