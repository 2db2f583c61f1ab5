"""Finding the columns that hold a score for each class. They go with classes by name, or by a list of names."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.core.options import Role
from workbench.core.remedies import OptionValue, remedy
from workbench.metrics.probability import constant_sum
from workbench.readers.tables.cells.column import SAMPLE_ROWS, Column
from workbench.readers.tables.cells.names import names_output, names_scores, role_of, suggested_role
from workbench.readers.tables.cells.spelling import find_label, is_whole_number, label_key
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.propose.candidates import Candidates
from workbench.utils.arrays import Floats
from workbench.utils.text import listed

ClassColumns = dict[str, Column]  # by class name, in the file's order
_NAME_THEM = remedy("Add ", OptionValue("names", "FILE"), ", with the classes in the order of the scores, one a line.")
_DIGIT_BESIDE = re.compile(r"[1-9]0* | \d")  # in an affix, where a space stands for the class
_MOST_FAMILIES_WITHIN_NUMBERS = 1_000


@dataclass(frozen=True)
class _Family:
    """Columns with the same text before and after a class name."""

    affix: str
    columns: ClassColumns
    covered: int  # how many of the truth's classes they name


def find_class_columns(
    candidates: Candidates, columns: Sequence[Column], classes: Sequence[str], *, are_stated: bool = False
) -> dict[str, ClassColumns]:
    """Returns each model's set, under the text around its class names. Stated columns need not look like scores."""
    vectors = candidates.vectors(columns)
    in_vectors = {column for vector in vectors for column in vector}
    named = [column for column in columns if column not in in_vectors]
    families = list(_families(named, classes, are_stated))
    if not are_stated:
        outputs = [column for column in named if role_of(column.hint) in (Role.SCORE, Role.PREDICTED)]
        families = [own for own in families if _is_scores(own, classes) and not _is_outranked(own, outputs, classes)]
    for vector in vectors:
        name = vector[0].written_name if vector[0].element else ""
        if are_stated or names_output(name) or len(vectors) == len(columns) / len(vector) == 1:
            families.append(_Family(name, _by_number(candidates.table, vector, classes), len(classes)))
    if are_stated and not families and len(candidates.table.class_names) == len(columns):
        return {"": dict(zip(candidates.table.class_names, columns, strict=True))}
    if are_stated and not families:
        names = listed(column.name for column in columns)
        question = f"the probability columns {names} are not named after the classes {listed(classes)}."
        raise candidates.table.ask(question, _NAME_THEM)

    most = max((family.covered for family in families), default=0)
    found: dict[str, ClassColumns] = {}
    taken: set[Column] = set()
    for family in sorted(families, key=lambda family: not _sum_is_constant(list(family.columns.values()))):
        if family.covered == most and taken.isdisjoint(family.columns.values()):
            found[family.affix] = family.columns
            taken.update(family.columns.values())
    return found


def _by_number(table: Table, columns: list[Column], classes: Sequence[str]) -> ClassColumns:
    """Returns the elements of a list by class. They go with the classes 0, 1, 2, or with a list of names."""
    name = columns[0].written_name
    if all(column.is_indicator for column in columns):
        advice = remedy("Try ", OptionValue("task", "multilabel"), ".")
        raise table.ask(f'"{name}" holds several values a row, which do not look like scores.', advice)
    numbers = list(map(str, range(len(columns))))
    for names in (numbers, table.class_names):
        if len(names) == len(columns) and set(map(label_key, classes)) <= set(map(label_key, names)):
            return dict(zip(names, columns, strict=True))
    raise table.ask(
        f'"{name}" holds {len(columns):,} scores a row, for the classes 0 to {len(columns) - 1}, but the truth has '
        f"{listed(classes)}.",
        _NAME_THEM,
    )


def _families(free: Sequence[Column], classes: Sequence[str], are_stated: bool) -> Iterator[_Family]:
    fold = _folding(classes)
    by_folded = {fold(unicodedata.normalize("NFC", name)): name for name in classes}
    headers = {column: fold(column.name) for column in free}
    affixes = {
        (header[: found.start()], header[found.start() + len(name) :])
        for name in sorted(by_folded, key=len)[-2:]
        for header in headers.values()
        for found in re.finditer(f"(?={re.escape(name)})", header)
    }
    numbered, in_order = all(map(is_whole_number, classes)), list(headers.items())
    # Thousands of numbered features would give a family for each 0 and 1 in their numbers, and none is a model's.
    within_numbers = {affix for affix in affixes if _DIGIT_BESIDE.search(" ".join(affix))}
    if numbered and len(within_numbers) > _MOST_FAMILIES_WITHIN_NUMBERS:
        affixes -= within_numbers
    place_of = {column: place for place, column in enumerate(free)}
    forwards, backwards = (sorted((header[::step], at) for at, (_, header) in enumerate(in_order)) for step in (1, -1))
    for prefix, suffix in sorted(affixes):
        named: dict[Column, str] = {}
        extra: dict[Column, str] = {}
        # Thousands of numbered features give as many affixes, so not every header is tried for each.
        listed_in, span = min(
            ((forwards, _starting(forwards, prefix)), (backwards, _starting(backwards, suffix[::-1]))),
            key=lambda each: len(each[1]),
        )
        for column, header in (in_order[at] for at in sorted(listed_in[place][1] for place in span)):
            inner = slice(len(prefix), len(header) - len(suffix))
            if not (header.startswith(prefix) and header.endswith(suffix) and header[inner]):
                continue
            text = column.name[inner]
            if header[inner] in by_folded:
                named[column] = by_folded[header[inner]]
            elif numbered and is_whole_number(text) and (index := find_label(text, classes)) is not None:
                named[column] = classes[index]
            elif not numbered or is_whole_number(text):
                extra[column] = text
        if named and len(set(named.values())) == len(named) and all(column.is_numeric for column in named):
            members = named | _absent_classes(list(named), extra, bare=not prefix + suffix and not are_stated)
            ordered = {members[column]: column for column in sorted(members, key=place_of.__getitem__)}
            yield _Family(f"{prefix} {suffix}", ordered, len(named))


def _starting(texts: Sequence[tuple[str, int]], start: str) -> range:
    """Returns the places of those of the sorted texts that begin with `start`."""

    def beginning(entry: tuple[str, int]) -> str:
        return entry[0][: len(start)]

    return range(bisect_left(texts, start, key=beginning), bisect_right(texts, start, key=beginning))


def _absent_classes(named: list[Column], extra: dict[Column, str], *, bare: bool) -> dict[Column, str]:
    """The further columns of a family: classes that the model knows and the truth lacks."""
    extra = {column: name for column, name in extra.items() if column.is_numeric}
    if bare:
        extra = {c: name for c, name in extra.items() if not suggested_role(name) and c.is_shares}
    if not extra or _sum_is_constant([*named, *extra]):
        return extra
    return {} if bare or _sum_is_constant(named) else extra


def _is_scores(family: _Family, classes: Sequence[str]) -> bool:
    """Tells scores from features such as x0 and x1, and from a one-hot copy of the truth."""
    columns = list(family.columns.values())
    if re.search(r"(model|run|seed|fold)_? ", family.affix):
        return False  # model1_prob is no class's score
    if all(map(is_whole_number, classes)) and _DIGIT_BESIDE.search(family.affix) and not _sum_is_constant(columns):
        return False  # the 0 in score_10 is no class
    if _are_numbered_models(family, classes):
        return False
    if names_scores(family.affix):
        is_lone_score = len(classes) <= 2 and (role_of(columns[0].hint) is Role.SCORE or columns[0].sampled.is_shares)
        return len(columns) > 1 or is_lone_score
    bare_words = not family.affix.strip() and not all(map(is_whole_number, classes))
    if len(columns) < 2:
        return bare_words and len(classes) == 2 and columns[0].sampled.is_shares
    if all(column.sampled.is_indicator for column in columns):
        return False
    return _sum_is_constant(columns) or (bare_words and family.covered == len(classes))


def _is_outranked(family: _Family, outputs: Sequence[Column], classes: Sequence[str]) -> bool:
    """Features such as topic_0 and topic_1 add up to 1 too, so they give way to an output that contradicts them."""
    if names_scores(family.affix) or (not family.affix.strip() and family.covered == len(classes)):
        return False
    members = set(family.columns.values())
    others = [column for column in outputs if column not in members]
    if len(classes) <= 2 and any(role_of(column.hint) is Role.SCORE and column.is_numeric for column in others):
        return True
    predicted = [column for column in others if role_of(column.hint) is Role.PREDICTED and not column.is_list]
    if not predicted:
        return False
    names = [label_key(name) for name in family.columns]
    highest = np.nan_to_num([column.sampled.numbers for column in family.columns.values()]).argmax(axis=0)
    texts, codes = predicted[0].sampled.spellings
    agreement = np.mean(np.array(names)[highest] == np.array([label_key(text) for text in texts])[codes])
    return bool(agreement < 0.8)


def _are_numbered_models(family: _Family, classes: Sequence[str]) -> bool:
    """pred_1 and pred_2 that hold labels, or that are too many for two classes, or rise together as theirs cannot."""
    columns = list(family.columns.values())
    if not names_scores(family.affix) or not all(map(is_whole_number, classes)) or _sum_is_constant(columns):
        return False
    sample = _sample(columns)
    if not any(column.sampled.has_fractions for column in columns):
        codes = [float(label_key(name)) for name in classes]
        return role_of(family.affix) is Role.PREDICTED and bool(np.isin(sample, codes).all())
    if len(classes) > 2 or len(columns) < 2 or sample.shape[1] < 2 or not all(column.is_shares for column in columns):
        return False
    return len(columns) > 2 or bool((np.cov(sample)[0] > 0).all())


def _folding(classes: Sequence[str]) -> Callable[[str], str]:
    """Tools change case and separators when they make a header of a class; keeps each character's place."""

    def loose(text: str) -> str:
        return "".join("_" if letter in " .-" else letter.lower()[0] for letter in text)

    return loose if len(set(map(loose, classes))) == len(classes) else str


def _sample(columns: Sequence[Column]) -> Floats:
    sample = np.array([column.sampled.numbers[:SAMPLE_ROWS] for column in columns])
    return sample[:, ~np.isnan(sample).any(axis=0)]


def _sum_is_constant(columns: Sequence[Column]) -> bool:
    sample = _sample(columns)
    return len(columns) > 1 and sample.size > 0 and constant_sum(sample) is not None
