"""Turning the texts of label columns into one list of classes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.core import limits
from workbench.core.notes import Note
from workbench.core.options import Hint, Task
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.numbers import MISSING
from workbench.readers.tables.cells.spelling import is_whole_number, label_key, natural_order
from workbench.readers.tables.cells.table import Table
from workbench.utils.arrays import Ints
from workbench.utils.text import counted, listed


@dataclass(frozen=True, eq=False)
class Labels:
    names: tuple[str, ...]
    codes: tuple[Ints, ...]  # for each column, each row's index into names, or -1 if it has no label
    notes: tuple[Note, ...]


def read_labels(table: Table, columns: Sequence[Column], *, exact: bool) -> Labels:
    """The truth's column comes first. Classes stand in natural order, under their commonest spelling."""
    for column in columns:
        if (distinct := len(column.spellings[0])) > limits.CLASSES:
            raise table.ask(
                f'column "{column.name}" has {distinct:,} different values, and the limit is '
                f"{limits.CLASSES:,} classes. It may hold ids or quantities.",
                Hint(task=Task.REGRESSION),
            )
    texts = [column.spellings[0] for column in columns]
    missing = _missing_keys(texts, table.headers)
    keep_case = _case_tells_classes_apart(texts)
    keep_zeros = exact or any(map(_zeros_tell_codes_apart, texts))

    def key_of(text: str) -> str:
        if is_whole_number(text):
            return label_key(text) if keep_zeros else _unpadded(label_key(text))
        if exact:
            return text
        return text.strip() if keep_case and text.strip().isalpha() else label_key(text)

    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for column in columns:
        for text, count in zip(column.spellings[0], np.bincount(column.spellings[1]), strict=True):
            if label_key(text) not in missing:
                spellings[key_of(text)][label_key(text) if is_whole_number(text) else text] += count
    name_of = {key: seen.most_common(1)[0][0] for key, seen in spellings.items()}
    keys = sorted(name_of, key=lambda key: natural_order(name_of[key]))
    index = {key: position for position, key in enumerate(keys)}
    codes = tuple(
        np.array([index.get(key_of(text), -1) for text in own], dtype=np.int32)[column.spellings[1]]
        for own, column in zip(texts, columns, strict=True)
    )
    names = tuple(name_of[key] if exact else " ".join(name_of[key].split()) for key in keys)
    return Labels(names, codes, (*_merge_notes(spellings.values()), *lookalike_notes(names)))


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


def are_off_by_one(true_names: Sequence[str], predicted_names: Sequence[str]) -> bool:
    """Returns whether two sorted lists of labels are the same whole numbers but for a shift, as 1, 2, 3 and 0, 1, 2."""
    if not len(true_names) == len(predicted_names) > 1:
        return False
    if not all(map(is_whole_number, (*true_names, *predicted_names))):
        return False
    return {float(a) - float(b) for a, b in zip(true_names, predicted_names, strict=True)} in ({1}, {-1})


def word_set_notes(names: Sequence[str]) -> Iterable[Note]:
    """Yields a note if the classes look like sets of labels with spaces between them."""
    sets = {name: frozenset(name.casefold().split()) for name in names if " " in name}
    uses, singles = Counter(sets.values()), {name.casefold() for name in names}
    suspects = [name for name, own in sets.items() if uses[own] > 1 or own <= singles]
    if suspects and 4 * len(suspects) >= len(names):
        message = f"{listed(suspects, 3)} were each read as one class, though other classes have the same words."
        advice = remedy("If each word is a label, add ", OptionValue("task", "multilabel"))
        yield Note("labels-alike", message, remedies=(advice,))


def _merge_notes(spellings: Iterable[Counter[str]]) -> Iterable[Note]:
    if merged := [seen for seen in spellings if len({text.strip() for text in seen}) > 1]:
        yield Note(
            "labels-merged",
            f"Different spellings were read as one label, for {counted(len(merged), 'class')} "
            f"(first: {listed(merged[0])}).",
            remedies=(remedy(OptionValue("exact_labels"), " keeps them apart."),),
        )
