"""A truth that says yes or no to each label: in a column each, as a vector, or as a set in a cell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from workbench.core import limits
from workbench.core.notes import Note
from workbench.core.options import Hint, Role, Task
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.tables.build.rows import Reading
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.labels import lookalike_notes
from workbench.readers.tables.cells.lists import label_sets, unknown_sets
from workbench.readers.tables.cells.names import names_output, names_scores, role_of, stem, strength_of
from workbench.readers.tables.cells.spelling import is_whole_number, label_key, natural_order
from workbench.readers.tables.cells.table import check_shape
from workbench.readers.tables.propose.class_columns import pattern_of
from workbench.utils.arrays import Bools, Ints
from workbench.utils.text import listed

_Sets = tuple[list[list[str]], Ints]
_NO_PREDICTION = "No column predicts such a label, so the metrics cover only the labels that both sides have."
_NO_TRUTH = "The truth has no such label, so the metrics cover only the labels that both sides have."


@dataclass(frozen=True, eq=False)
class Marks:
    """Shaped (labels, rows)."""

    values: Bools
    gaps: dict[Column, Bools]  # by the columns that they were read from

    @classmethod
    def of(cls, columns: Sequence[Column]) -> "Marks":
        marks = [column.indicator for column in columns]
        return cls(
            np.array([each == 1 for each in marks]), {c: np.isnan(each) for c, each in zip(columns, marks, strict=True)}
        )

    @property
    def is_one_hot(self) -> bool:
        complete = ~np.logical_or.reduce(list(self.gaps.values()))
        return bool((self.values.sum(axis=0)[complete] == 1).all())

    def as_column(self, name: str, labels: Sequence[str]) -> Column:
        gap = np.logical_or.reduce(list(self.gaps.values()))
        return next(iter(self.gaps)).derived(
            name, pa.array(labels).take(pa.array(self.values.argmax(axis=0), mask=gap))
        )


@dataclass(frozen=True, eq=False)
class Wide:
    labels: list[str]
    truth: Marks
    predicted: Marks | None
    scores: list[Column]  # one for each label, or none
    notes: list[Note] = field(default_factory=list)
    unscored: dict[Column, str] = field(default_factory=dict)  # labels that only one side has, each with its warning


def find_wide(reading: Reading) -> Wide | None:
    table, options = reading.table, reading.options
    if options.task in (Task.REGRESSION, Task.RANKING):
        return None
    side = set(reading.side.values())
    said = {
        role: [column for name in options.names_of(role) for column in table.matching(name, role)]
        for role in (Role.TRUTH, Role.PREDICTED, Role.SCORE, Role.PROBABILITIES)
    }
    free = [column for column in table.own_columns if column.name and column not in side]
    truth_side = [column for column in table.truth_columns if column not in side] or free
    chosen = [*said[Role.PREDICTED], *said[Role.SCORE], *said[Role.PROBABILITIES]]
    named = said[Role.TRUTH] or _plainly_named(truth_side)
    if len(named) == 1:
        truth = named[0]
        if options.task not in (None, Task.MULTILABEL):
            return None
        sets = label_sets(truth, surely=options.task == Task.MULTILABEL)
        return sets and _of_sets(reading, truth, sets, chosen or [column for column in free if column is not truth])
    if len(named) > 1 and (said[Role.TRUTH] or all(column.element for column in named)):
        if not all(column.is_indicator for column in named):
            if named[0].element:
                raise table.ask(
                    "the truth has several values a row, and not only 0 and 1.", advice="Give each row one truth."
                )
            return None
        truths = named
    elif named:
        return None
    else:
        truths = _indicators(truth_side, chosen or free, is_joined=bool(table.truth_columns))
    if len(truths) < 2:
        return None
    return _of_columns(reading, truths, chosen or [column for column in free if column not in truths], bool(chosen))


def _plainly_named(columns: Sequence[Column]) -> list[Column]:
    """Those named as the truth and after no label; or the only one that is named as a truth at all."""
    named = [column for column in columns if role_of(column.hint) is Role.TRUTH]
    plain = [column for column in named if column.element or not stem(column.hint) or strength_of(column.hint) != 2]
    strongest = max((strength_of(column.hint) for column in plain), default=0)
    return [column for column in plain if strength_of(column.hint) == strongest] or (named if len(named) == 1 else [])


def _indicators(columns: Sequence[Column], outputs: Sequence[Column], *, is_joined: bool) -> list[Column]:
    if is_joined:
        return list(columns) if all(c.is_indicator for c in columns) else _indicators(columns, outputs, is_joined=False)
    scored = {stem(column.hint) for column in outputs if _is_output(column) or column.origin is not columns[0].origin}
    marks = [c for c in columns if stem(c.hint) and not _is_output(c)]
    paired = [c for c in marks if stem(c.hint) in scored and c.is_indicator]
    if not paired or any(role_of(column.hint) is not Role.TRUTH for column in paired):
        return paired
    # Beside true_cat and true_dog, true_eel is a label too, and must not vanish for lack of a prediction.
    return [c for c in marks if role_of(c.hint) is Role.TRUTH and c.is_indicator]


def _is_output(column: Column) -> bool:
    return names_output(column.hint) or names_scores(column.hint)


def _of_columns(reading: Reading, truths: list[Column], outputs: list[Column], is_chosen: bool) -> Wide:
    labels = _labels_of(reading, truths, outputs)
    keys = [column.hint if not column.element else label for column, label in zip(truths, labels, strict=True)]
    found = _outputs_by_label(labels, keys, outputs, bare_counts=is_chosen or bool(reading.table.truth_columns))
    scored = [place for place, own in enumerate(found) if own]
    unscored = {}
    if len(scored) > 1 and not any(column.element for column in (*truths, *outputs)):
        unscored = {truth: _NO_PREDICTION for truth, own in zip(truths, found, strict=True) if not own}
        labels, truths, found = [labels[i] for i in scored], [truths[i] for i in scored], [found[i] for i in scored]
    paired = {column for own in found for column in own}
    if reading.table.truth_columns:
        unscored |= {c: _NO_TRUTH for c in outputs if paired and c not in paired and not c.element and c.is_shares}
    wide = _assembled(reading, labels, Marks.of(truths), None, _families(reading, labels, found, outputs))
    return replace(wide, unscored=unscored)


def _labels_of(reading: Reading, truths: list[Column], outputs: list[Column]) -> list[str]:
    if not truths[0].element:
        return _without_affixes([column.hint for column in truths])
    if len(reading.table.class_names) == len(truths):
        return list(reading.table.class_names)
    if len(named := [column.name for column in outputs if not column.element and column.is_numeric]) == len(truths):
        return _without_affixes(named)
    return list(map(str, range(len(truths))))


def _without_affixes(names: list[str]) -> list[str]:
    """true_cat and true_dog name the labels cat and dog."""
    parts = [re.split(r"([_ .=:-]+)", name) for name in names]
    for end, rest in ((0, slice(2, None)), (-1, slice(None, -2))):
        while all(len(own) > 2 and own[end] == parts[0][end] for own in parts) and not stem(parts[0][end]):
            parts = [own[rest] for own in parts]
    bare = list(map("".join, parts))
    return bare if all(bare) and len(set(bare)) == len(bare) else names


def _outputs_by_label(
    labels: list[str], keys: list[str], outputs: list[Column], *, bare_counts: bool
) -> list[list[Column]]:
    """Returns for each label the columns that are named after it."""
    by_label: dict[str, list[Column]] = {}
    for column in outputs:
        if not column.element and (bare_counts or _is_output(column) or column.is_shares):
            for key in {column.name.casefold(), stem(column.name)} - {""}:
                by_label.setdefault(key, []).append(column)
    found = [
        next(filter(None, map(by_label.get, (stem(key), key.casefold(), label.casefold(), stem(label)))), [])
        for label, key in zip(labels, keys, strict=True)
    ]
    if len({id(own[0]) for own in found if own}) < sum(map(bool, found)):
        # Labels such as "P wave" and "wave" have one stem, so only their whole names tell them apart.
        found = [[c for c in outputs if c.name.casefold() == key.casefold()] for key in keys]
    return found


def _families(
    reading: Reading, labels: list[str], found: list[list[Column]], outputs: list[Column]
) -> list[list[Column]]:
    """Returns the sets of outputs that have a column for each label, in the labels' order."""
    if any(found) and (lacking := [label for label, own in zip(labels, found, strict=True) if not own]):
        question = f"no column predicts the label {listed(lacking)}."
        raise reading.table.ask(question, advice="Name each column after its label.")
    if len(set(map(len, found))) > 1:
        patterns = [pattern_of([own[place] for own in found]) for place in (0, -1)]
        proposals = [Hint.of(Role.PROBABILITIES, pattern) for pattern in patterns]
        raise reading.table.ask("some labels have more columns than others.", *proposals)
    vectors: dict[str, list[Column]] = {}
    for column in outputs:
        if column.element:
            vectors.setdefault(column.element.of, []).append(column)
    for name, columns in vectors.items():
        if len(columns) != len(labels):
            question = f'"{name}" holds {len(columns):,} values a row, but the truth has {len(labels):,} labels.'
            raise reading.table.ask(question, advice="Give both the same labels.")
    return [*map(list, zip(*found, strict=True)), *vectors.values()]


def _assembled(
    reading: Reading, labels: list[str], truth: Marks, predicted: Marks | None, families: list[list[Column]]
) -> Wide:
    marked = [family for family in families if all(column.is_indicator for column in family)]
    if reading.options.states(Role.PREDICTED):
        # With both roles stated, scores stay scores even if each is 0 or 1.
        said = reading.options.names_of(Role.PROBABILITIES)
        marked = [family for family in marked if not (family[0].element and family[0].element.of in said)]
    scored = [family for family in families if family not in marked]
    scored = [family for family in scored if any(column.is_shares for column in family)] or scored
    if len(marked) > 1 or len(scored) > 1:
        competitors = scored if len(scored) > 1 else marked
        question = (
            f"{listed(family[0].name for family in competitors)} each begin a set of predictions. Which is meant?"
        )
        raise reading.table.ask(question, *(Hint.of(Role.PROBABILITIES, pattern_of(family)) for family in competitors))
    predicted = predicted or (Marks.of(marked[0]) if marked else None)
    if predicted is None and not scored:
        question = f"the truth has the labels {listed(labels)}, but no columns predict them."
        raise reading.table.ask(question, advice="Give each label a column, such as prob_LABEL.")
    notes = []
    if any(family[0].element for family in families) and not all(map(is_whole_number, labels)):
        notes.append(Note("labels-by-position", f"Values without names were taken in the order {listed(labels)}."))
    return Wide(labels, truth, predicted, scored[0] if scored else [], notes)


def _of_sets(reading: Reading, truth: Column, sets: _Sets, outputs: list[Column]) -> Wide:
    table, fold = reading.table, str if reading.options.exact_labels else label_key
    chosen = [name for role, name in reading.options.columns if role is Role.PREDICTED]
    singles = [
        c
        for c in outputs
        if not c.element and (c.name in chosen or (role_of(c.hint) is Role.PREDICTED and not stem(c.hint)))
    ]
    singles = singles or [
        c for c in outputs if role_of(c.hint) is Role.PREDICTED and not c.is_numeric and not c.is_indicator
    ]
    if len(singles) > 1:
        raise table.ask(
            f"{listed(c.name for c in singles)} could each be the predicted column.",
            *(Hint.of(Role.PREDICTED, c.name) for c in singles),
        )
    predicted = label_sets(singles[0], surely=True) if singles else None
    outputs = [column for column in outputs if column not in singles]
    names: dict[str, str] = {}
    for label in (label for each in (*sets[0], *(predicted[0] if predicted else ())) for label in each):
        names.setdefault(fold(label), label_key(label) if is_whole_number(label) else label)
    labels = sorted(names.values(), key=natural_order)
    if width := sum(bool(column.element) for column in outputs):
        labels = list(map(str, range(width))) if all(map(is_whole_number, labels)) else list(table.class_names)
        if not names.keys() <= set(map(fold, labels)):
            question = f"the list of {width} scores does not name the labels {listed(names.values())}."
            advice = remedy(
                "Add ", OptionValue("names", "FILE"), ", with the labels in the order of the scores, one a line."
            )
            raise table.ask(question, remedies=[advice])
    if not 0 < len(labels) <= limits.CLASSES:
        question = f'"{truth.name}" holds {len(labels):,} labels, and the limit is {limits.CLASSES:,}.'
        raise table.ask(question)
    check_shape(table.path, table.rows, len(labels))
    place = {fold(label): index for index, label in enumerate(labels)}

    def marks(column: Column, own: _Sets) -> Marks:
        patterns = np.zeros((len(labels), len(own[0])), dtype=bool)
        for index, each in enumerate(own[0]):
            patterns[[place[fold(label)] for label in each], index] = True
        unjoined = np.asarray(column.cells.is_null()) & (column in table.truth_columns)
        return Marks(patterns[:, own[1]], {column: unjoined | unknown_sets(column)})

    found = _outputs_by_label(labels, labels, outputs, bare_counts=bool(table.truth_columns))
    families = _families(reading, labels, found, outputs)
    wide = _assembled(reading, labels, marks(truth, sets), predicted and marks(singles[0], predicted), families)
    wide.notes.extend(lookalike_notes(labels))
    if predicted and len(table.columns) == 2 and (np.diff(table.origin.places) > 1).any():
        message = "Empty rows were left out. If they are rows without labels, add an id column to keep them."
        wide.notes.append(Note("rows-empty", message))
    return wide
