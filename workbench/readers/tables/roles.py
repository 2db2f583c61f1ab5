"""Which columns hold each model's output. For each role, the first of these that applies decides:

1. The columns that the user names.
2. A set of columns that are named after the classes.
3. Columns with a usual name for the role, such as y_pred or probability.
4. Columns under other names whose values show the role.

With a separate truth, that file's columns never count.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.options import Hint, ImportOptions, Role
from workbench.readers.advice import overruled_by
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.names import (
    names_a_counter,
    names_an_aside,
    names_an_id,
    names_output,
    role_of,
    stem,
    strongest,
    words,
)
from workbench.readers.tables.cells.numbers import MISSING
from workbench.readers.tables.cells.spelling import label_key
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.propose.bounds import Bounds, bounds_for, find_bounds, stated_bounds
from workbench.readers.tables.propose.class_columns import ClassColumns, find_class_columns, pattern_of
from workbench.readers.tables.propose.evidence import Values, forecast_skill, is_copy_of, is_cut_of
from workbench.readers.tables.propose.side_roles import SideRoles
from workbench.readers.tables.truth import find_truth
from workbench.utils.text import counted, listed

_SINGLES = (Role.PREDICTED, Role.SCORE, Role.CONFIDENCE)
_Candidates = dict[Role, list[Column]]
_FORECAST_KEYS = {"unique_id", "ds"}  # Nixtla's libraries write these, y, and a column for each model


@dataclass(frozen=True)
class Roles:
    """One model's columns."""

    truth: Column
    predicted: Column | None = None
    score: Column | None = None
    confidence: Column | None = None
    class_scores: ClassColumns = field(default_factory=dict)
    model: str = ""  # where a table holds several side by side
    bounds: Bounds | None = None
    written: dict[Column, Sequence[Column]] = field(default_factory=dict)  # what a made-up column was made of

    @property
    def columns(self) -> list[Column]:
        return [*filter(None, (self.truth, self.predicted, self.score, self.confidence)), *self.class_scores.values()]

    @property
    def by_role(self) -> dict[Role, Sequence[Column]]:
        singles = zip((Role.TRUTH, *_SINGLES), (self.truth, self.predicted, self.score, self.confidence), strict=True)
        found = {role: self.written.get(column, [column]) for role, column in singles if column}
        if self.bounds:
            found |= {Role.LOWER: [self.bounds.lower], Role.UPPER: [self.bounds.upper]}
        return found | {Role.PROBABILITIES: list(self.class_scores.values())}


class RoleFinder:
    def __init__(self, table: Table, side: SideRoles, options: ImportOptions) -> None:
        self._table, self._options = table, options
        self._said = {role: [table.named(name, role) for name in options.names_of(role)] for role in _SINGLES}
        said_outputs = [column for columns in self._said.values() for column in columns]
        taken = {*side.values(), *said_outputs}
        free = [column for column in table.columns if column.name and column not in taken]
        found = find_truth(table, free, said_outputs, options)
        self.truth, self.truth_is_guessed = found.column, found.guess is not None
        self.notes = [found.guess] if found.guess else []
        joined = set(table.truth_columns)
        free = [column for column in free if column not in joined and column is not self.truth]
        self._said_bounds = stated_bounds(table, options)
        found_bounds = find_bounds([*free, *said_outputs], self.truth)
        self._bounds = [each for each in found_bounds if not {each.lower, each.upper} & set(said_outputs)]
        of_bounds = {column for each in (*self._said_bounds, *self._bounds) for column in (each.lower, each.upper)}
        self._free = [column for column in free if column not in of_bounds]

    def unused_bounds(self) -> dict[Column, str]:
        """Returns what to say of each column that is named as a bound, if no run takes it."""
        pairs = self._said_bounds if self._options.denies(Role.LOWER) else [*self._said_bounds, *self._bounds]
        text = "Of columns that are named like bounds, a regression uses only the first pair around its predictions."
        return {column: text for each in pairs for column in (each.lower, each.upper)}

    def for_quantities(self) -> list[Roles]:
        """Returns the columns of each model that predicts a number."""
        columns = (
            self._said[Role.PREDICTED]
            or self._said[Role.SCORE]
            or self._forecast_table_models()
            or self._named_quantities()
            or self._unnamed_quantities()
        )
        if not columns:
            raise self._no_predictions()
        bounds = self._bounds_of(columns)
        return [Roles(self.truth, each, model=each.name, bounds=own) for each, own in zip(columns, bounds, strict=True)]

    def _bounds_of(self, predictions: Sequence[Column]) -> Sequence[Bounds | None]:
        if self._said_bounds and len(self._said_bounds) != len(predictions):
            question = f"there are {counted(len(predictions), 'model')}: {listed(c.name for c in predictions)}."
            raise self._table.ask(question, advice="Name a lower and an upper bound for each, in that order.")
        if self._options.states(Role.LOWER) or self._options.states(Role.UPPER):
            return self._said_bounds or [None] * len(predictions)
        return [bounds_for(each, self.truth, self._bounds, is_alone=len(predictions) == 1) for each in predictions]

    def for_classes(self, classes: Sequence[str]) -> list[Roles]:
        """Returns the columns of each model that predicts these classes."""
        sets = self._class_scores(classes)
        said_sets = len(sets) if self._options.states(Role.PROBABILITIES) else 0
        if max(said_sets, *map(len, self._said.values())) > 1:
            return self._as_said(sets)

        candidates = self._named_outputs(sets)
        self._add_unnamed_outputs(candidates, sets, classes)
        candidates = self._one_for_each_role(candidates, sets, is_binary=len(classes) <= 2)
        if any(self._said.values()) or said_sets:
            # The user has chosen the model, so another column joins only if nothing rivals it.
            candidates = {role: columns if len(columns) == 1 else [] for role, columns in candidates.items()}
            sets = sets if len(sets) == 1 else {}
        candidates |= {role: self._said[role] for role in _SINGLES if self._options.states(role)}
        if not (models := self._models(candidates, sets)):
            raise self._no_predictions()
        return models

    def _named_quantities(self) -> list[Column]:
        numeric = [column for column in self._suggested(Role.PREDICTED) if column.is_numeric]
        candidates = numeric or self._suggested(Role.SCORE)
        return [self._one(Role.PREDICTED, own) for own in self._by_model(candidates).values()]

    def _forecast_table_models(self) -> list[Column]:
        """Those libraries put features in the table only for training, and name bounds ARIMA-lo-90."""
        if not _FORECAST_KEYS.issubset(self._table.headers):
            return []
        return [column for column in self._other_numbers() if column.name not in {*_FORECAST_KEYS, "cutoff"}]

    def _unnamed_quantities(self) -> list[Column]:
        """Columns named only after their models. If any number is no forecast of the truth, all may be features."""
        columns, truth = self._other_numbers(), Values.of(self.truth.sampled)
        if truth is None or self._options.denies(Role.PREDICTED) or not columns:
            return []
        for column in columns:
            values = Values.of(column.sampled)
            if values is None or not 0.5 < forecast_skill(truth, values) < 1:
                return []
        subject = listed(c.name for c in columns) if len(columns) == 1 else f"Each of {listed(c.name for c in columns)}"
        message = f"{subject} was taken for the prediction, as it follows the truth."
        self.notes.append(Note("predicted-guessed", message, remedies=(overruled_by("column", "predicted=NAME"),)))
        return columns

    def _other_numbers(self) -> list[Column]:
        plain = [c for c in self._free if not (c.element or names_an_aside(c.name) or names_an_id(c.name))]
        numeric = [column for column in plain if column.is_numeric and role_of(column.hint) is not Role.TRUTH]
        counters = {column for column in numeric if names_a_counter(column.name) and not column.has_fractions}
        return [column for column in numeric if column not in counters and not self._is_copy_of_truth(column)]

    def _is_copy_of_truth(self, column: Column) -> bool:
        is_likely = column.name.casefold() == self.truth.written_name.casefold() or role_of(column.name) is Role.TRUTH
        return is_likely and is_copy_of(column, self.truth)

    def _named_outputs(self, sets: dict[str, ClassColumns]) -> _Candidates:
        taken = {column for columns in sets.values() for column in columns.values()}
        return {
            role: [c for c in self._suggested(role) if c not in taken and (role is Role.PREDICTED or c.is_numeric)]
            for role in _SINGLES
        }

    def _add_unnamed_outputs(self, found: _Candidates, sets: dict[str, ClassColumns], classes: Sequence[str]) -> None:
        scores = [*found[Role.SCORE], *found[Role.CONFIDENCE]]
        if not found[Role.PREDICTED] and not self._options.states(Role.PREDICTED):
            found[Role.PREDICTED] = self._labels_before(scores, classes)
        if scores or sets or self._said[Role.SCORE] or self._said[Role.CONFIDENCE]:
            return
        # Features have such names too, as credit_score does, so the values must bear them out.
        named = [c for c in self._free if "score" in words(c.hint) and not c.element and c.is_numeric]
        labels = self._said[Role.PREDICTED] or found[Role.PREDICTED]
        if not labels:
            found[Role.SCORE] = [column for column in named if column.is_shares]
        elif len(labels) == 1 and len(classes) == 2:
            found[Role.SCORE] = [column for column in named if _gives_labels(column, labels[0])][:1]

    def _one_for_each_role(self, found: _Candidates, sets: dict[str, ClassColumns], *, is_binary: bool) -> _Candidates:
        """Drops the single scores that class scores or the user's choice stand in for."""
        labels, scores, confidences = (found[role] for role in _SINGLES)
        has_said_sets = sets and self._options.states(Role.PROBABILITIES)
        if has_said_sets or self._said[Role.SCORE] or self._said[Role.CONFIDENCE]:
            scores, confidences = [], []
        elif is_binary:
            # Beside two classes, a "prediction" with fractions is a score.
            scores = [*scores, *(column for column in labels if column.has_fractions)]
        if sets or is_binary:
            labels = [column for column in labels if not column.has_fractions]
        # Beside two classes, old_prob_1 may be one model's and new_score another's.
        if len(sets) == 1 and not (is_binary and any(map(stem, sets))):
            scores, confidences = [], []
        return {Role.PREDICTED: labels, Role.SCORE: _prefer_probability(scores), Role.CONFIDENCE: confidences}

    def _labels_before(self, scores: list[Column], classes: Sequence[str]) -> list[Column]:
        """Pipelines call their output label and score, and leave the user to add a truth under a plainer name."""
        for column, after in pairwise(self._table.columns):
            is_pair = words(column.name) in (["label"], ["class"]) and words(after.name) in (["score"], ["confidence"])
            if is_pair and after in scores and column in self._free and not column.is_list:
                known = set(map(label_key, classes)) | MISSING
                if known.issuperset(map(label_key, column.spellings[0])) and column.texts != self.truth.texts:
                    message = f'"{column.name}" was taken for the predicted label.'
                    self.notes.append(
                        Note("predicted-guessed", message, remedies=(overruled_by("column", "predicted="),))
                    )
                    return [column]
        return []

    def _models(self, candidates: dict[Role, list[Column]], sets: dict[str, ClassColumns]) -> list[Roles]:
        """One, unless some role has columns of several models."""
        grouped = {role: self._by_model(columns) for role, columns in candidates.items()}
        stems = {self._stem(affix): columns for affix, columns in sets.items()}
        if len(stems) < len(sets):
            firsts = listed(next(iter(columns.values())).name for columns in sets.values())
            question = f"{firsts} each begin a set of class scores. Which set is meant?"
            patterns = [pattern_of(list(columns.values())) for columns in sets.values()]
            raise self._table.ask(question, *(Hint.of(Role.PROBABILITIES, pattern) for pattern in patterns))
        if max(len(stems) + len(grouped[Role.SCORE]), *map(len, grouped.values())) <= 1:
            grouped = {role: dict(zip([""], by_stem.values(), strict=False)) for role, by_stem in grouped.items()}
            stems = dict(zip([""], stems.values(), strict=False))
        models = []
        for name in dict.fromkeys([*stems, *(name for by_stem in grouped.values() for name in by_stem)]):
            own = {role: self._one(role, grouped[role][name]) for role in _SINGLES if name in grouped[role]}
            score = None if name in stems else own.get(Role.SCORE)
            confidence = None if score or name in stems else own.get(Role.CONFIDENCE)
            roles = Roles(self.truth, own.get(Role.PREDICTED), score, confidence, stems.get(name, {}))
            models.append(replace(roles, model=name or roles.columns[1].name))
        place = {column: index for index, column in enumerate(self._table.columns)}
        return sorted(models, key=lambda roles: min(place.get(column, 0) for column in roles.columns[1:]))

    def _as_said(self, sets: dict[str, ClassColumns]) -> list[Roles]:
        """Each column is a run, but labels and scores that are given equally often pair up in their order."""
        scored = [Roles(self.truth, score=column, model=column.name) for column in self._said[Role.SCORE]]
        scored += [Roles(self.truth, confidence=column, model=column.name) for column in self._said[Role.CONFIDENCE]]
        if self._options.states(Role.PROBABILITIES):
            scored += [
                Roles(self.truth, class_scores=own, model=stem(affix) or affix.strip()) for affix, own in sets.items()
            ]
        labelled = self._said[Role.PREDICTED]
        if len(labelled) == len(scored):
            return [replace(roles, predicted=column) for roles, column in zip(scored, labelled, strict=True)]
        return [*(Roles(self.truth, column, model=column.name) for column in labelled), *scored]

    def _by_model(self, columns: Sequence[Column]) -> dict[str, list[Column]]:
        """Beside a plain name such as y_pred, only one that extends it is another model's."""
        if len(columns) > 1:
            columns = [column for column in columns if not names_an_aside(column.hint)] or columns
        plain = tuple(column.hint.casefold() for column in columns if not self._stem(column.hint))
        models: dict[str, list[Column]] = {}
        for column in columns:
            if not plain or column.hint.casefold().startswith(plain):
                models.setdefault(self._stem(column.hint), []).append(column)
        return models

    def _stem(self, name: str) -> str:
        target = stem(self.truth.hint).split("_")
        return "_".join(word for word in stem(name).split("_") if word not in target)

    def _class_scores(self, classes: Sequence[str]) -> dict[str, ClassColumns]:
        options = self._options
        if not options.states(Role.PROBABILITIES) and not self._said[Role.SCORE] and not self._said[Role.CONFIDENCE]:
            return find_class_columns(self._table, self._free, classes)
        matches = [
            [column for column in self._table.matching(pattern, Role.PROBABILITIES) if column is not self.truth]
            for pattern in options.names_of(Role.PROBABILITIES)
        ]
        if all(len(columns) == 1 for columns in matches):
            matches = [[columns[0] for columns in matches]] if matches else []
        found = (find_class_columns(self._table, columns, classes, chosen=True) for columns in matches)
        return {affix: columns for sets in found for affix, columns in sets.items()}

    def _suggested(self, role: Role) -> list[Column]:
        return [column for column in self._free if role_of(column.hint) is role and not column.element]

    def _one(self, role: Role, candidates: Sequence[Column]) -> Column:
        best = strongest(candidates)
        best = _prefer_probability(best) if role is Role.SCORE else best
        if len(best) > 1:
            proposals = [Hint.of(role, column.name) for column in best]
            raise self._table.ask(f"{listed(c.name for c in best)} could each be the {role} column.", *proposals)
        return best[0]

    def _no_predictions(self) -> InputError:
        named = [column.name for column in self._free if names_output(column.hint)]
        lack = f"there are no plain numbers in {listed(named)}" if named else "no column is named like a prediction"
        if copies := [column.name for column in self._free if self._is_copy_of_truth(column)]:
            lack += f", and {listed(copies)} equals the truth on every row"
        return self._table.ask(f'the truth is "{self.truth.name}", but {lack}.')


def _gives_labels(score: Column, labels: Column) -> bool:
    own, other = Values.of(score.sampled), Values.of(labels.sampled)
    return own is not None and other is not None and is_cut_of(other, own)


def _prefer_probability(scores: list[Column]) -> list[Column]:
    """A raw score and a probability that rise together are one model."""
    if len(scores) != 2:
        return scores
    values = np.array([column.numbers for column in scores])
    values = values[:, ~np.isnan(values).any(axis=0)]
    in_range = np.array([((row >= 0) & (row <= 1)).all() for row in values])
    if in_range.sum() != 1:
        return scores
    probability, raw = values if in_range[0] else values[::-1]
    together = (np.diff(probability[np.lexsort((probability, raw))]) >= 0).all()
    return [scores[int(np.argmax(in_range))]] if together else scores
