"""A model's likeliest classes for each row, in falling order, each with its score.

They stand in numbered columns (class_1, prob_1, class_2, prob_2), in two lists (labels and scores), or in one list of
objects. Where they cover every class they give class scores, and otherwise the first is the prediction.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from workbench.core.inventory import InputItem
from workbench.core.options import Role
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.lists import element_columns_of, label_sets
from workbench.readers.tables.cells.mappings import ranked_labels
from workbench.readers.tables.cells.names import names_scores, words
from workbench.readers.tables.cells.profile import Profile
from workbench.readers.tables.cells.table import Table, check_shape
from workbench.utils.arrays import Floats

_NUMBERED = re.compile(r"(\D*)(\d{1,2})(\D*)")
_LABEL_WORDS = {"label", "labels", "class", "classes", "pred", "prediction", "predictions", "predicted", "top"}
_ONLY_THE_FIRST = "Only each row's first class is scored. Top-k accuracy and curves need a score for every class."


@dataclass(frozen=True, eq=False)
class _TopK:
    labels: np.ndarray[Any, np.dtype[np.object_]]  # (k, rows), with "" where a row has none
    scores: Floats
    label_columns: Sequence[Column]
    score_columns: Sequence[Column]

    @property
    def is_ranked(self) -> bool:
        """Whether no row repeats a class or has a rising score, as the columns of two models would."""
        repeats = (self.labels[1:] == self.labels[:-1]) & (self.labels[1:] != "")
        return len(self.scores) > 1 and not repeats.any() and not (np.diff(self.scores, axis=0) > 0).any()


def with_top_classes_read(table: Table, is_stated: Callable[[Column], bool]) -> Table:
    """Returns the table with such columns in a form that has roles, unless the user has named one of them."""
    free = [column for column in table.columns if not column.element and not is_stated(column)]
    if (top := next((each for each in _candidates(free) if each.is_ranked), None)) is None:
        return table

    first_label, first_score, file = top.label_columns[0], top.score_columns[0], table.path.name
    read = dict.fromkeys([*top.label_columns, *top.score_columns])
    classes = list(dict.fromkeys(label for label in top.labels.ravel() if label))
    if len(classes) == len(top.labels):
        check_shape(table.path, table.rows, len(classes))
        made = [first_score.derived(f"score.{name}", pa.array(_scores_of(top, name))) for name in classes]
        items = [InputItem("column", column.name, file, Role.PROBABILITIES) for column in read]
        aside = dict.fromkeys(read, "")
    else:
        is_list = len(top.label_columns) == 1
        made = [first_label, first_score]
        if is_list:
            made = [
                first_label.derived(f"{first_label.name}.0.label", pa.array(top.labels[0], pa.string())),
                first_score.derived(f"{first_score.name}.0.score", pa.array(top.scores[0])),
            ]
        aside = {column: _ONLY_THE_FIRST for column in read if column not in made}
        made, items = [made[0].hinted("prediction"), made[1].hinted("confidence")], []
    return replace(
        table,
        columns=[*(column for column in table.columns if column not in read), *made],
        set_aside={**table.set_aside, **aside},
        inventory=(*table.inventory, *items),
    )


def _scores_of(top: _TopK, name: str) -> Floats:
    is_own = top.labels == name
    return np.where(is_own.any(axis=0), np.where(is_own, top.scores, 0).sum(axis=0), np.nan)


def _candidates(free: Sequence[Column]) -> Iterator[_TopK]:
    yield from _in_numbered_columns(free)
    lists = [column for column in free if column.is_list or (column.sample[:1] and column.sample[0].startswith("["))]
    for column in lists:
        if ranked := ranked_labels(column):
            yield _TopK(*ranked, [column], [column])
    for labels in (column for column in lists if _LABEL_WORDS.issuperset(words(column.name))):
        for scores in (column for column in lists if column is not labels and names_scores(column.name)):
            yield from _in_two_lists(labels, scores)


def _in_numbered_columns(free: Sequence[Column]) -> Iterator[_TopK]:
    numbered: dict[tuple[str, str], dict[int, Column]] = {}
    for column in free:
        if found := _NUMBERED.fullmatch(column.name):
            numbered.setdefault((found[1], found[3]), {})[int(found[2])] = column
    series = {
        " ".join(affixes): [own[number] for number in sorted(own)]
        for affixes, own in numbered.items()
        if len(own) > 1 and sorted(own) in (list(range(len(own))), list(range(1, len(own) + 1)))
    }
    labelled = [own for text, own in series.items() if _LABEL_WORDS & set(words(text)) and _holds_labels(own[0])]
    scored = [own for text, own in series.items() if names_scores(text)]
    for labels in labelled:
        for scores in (own for own in scored if len(own) == len(labels) and own[0].has_fractions):
            texts = np.array([np.array(c.spellings[0], dtype=object)[c.spellings[1]] for c in labels])
            yield _TopK(texts, np.array([column.numbers for column in scores]), labels, scores)


def _holds_labels(column: Column) -> bool:
    """Columns of 0 and 1 are those of a multilabel table."""
    values = Profile.of(column)
    return values is not None and not values.has_fractions and not column.is_indicator


def _in_two_lists(labels: Column, scores: Column) -> Iterator[_TopK]:
    elements = element_columns_of(scores)
    if not elements or not elements[0].has_fractions or (sets := label_sets(labels, surely=True)) is None:
        return
    lists, codes = sets
    if all(len(each) in (0, len(elements)) for each in lists):
        texts = np.array([each or [""] * len(elements) for each in lists], dtype=object)[codes].T
        yield _TopK(texts, np.array([column.numbers for column in elements]), [labels], [scores])
