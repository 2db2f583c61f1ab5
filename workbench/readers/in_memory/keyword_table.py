"""One model's y_true, y_score, y_pred and sample_weight as a table whose columns have the roles of the keywords."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.options import OUTPUT_ROLES, ImportOptions, Role, Task
from workbench.core.reading import Pairs
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.in_memory.files import plain_frame
from workbench.readers.in_memory.swapped import keyword_swap_note
from workbench.readers.in_memory.values import (
    Values,
    as_column,
    as_numbers,
    check_rows,
    distinct_labels,
    flattened,
    has_fractions,
)
from workbench.readers.tables.cells.names import role_of, stem
from workbench.utils.text import listed, quoted

ROLES = {"y_true": Role.TRUTH, "y_score": Role.SCORE, "y_pred": Role.PREDICTED, "sample_weight": Role.WEIGHT}
_USUAL_CODES = {-1, 0, 1}


@dataclass(frozen=True, eq=False)
class Argument:
    """The value of one keyword, for one model."""

    name: str  # as messages call it, such as y_score['old']
    values: Values
    column: str | None = None  # the column of the DataFrame that it named, if it did


class KeywordTable:
    """The table of the arguments, by their keywords, beside the columns of the `frame` if there is one.

    The `task`, the `positive` class and the class `names` are those that scikit-learn's conventions imply, where the
    readers would guess otherwise. Making one raises `InputError` if the values do not fit their keywords.
    """

    def __init__(
        self,
        frame: pd.DataFrame | None,
        arguments: Mapping[str, Argument],
        options: ImportOptions,
        names: Mapping[int, str] | None,
    ) -> None:
        self._arguments, self._options = arguments, options
        self.task: Task | None = None
        self.positive: str | None = None
        self.names = names
        self._class_order: list[str] = []  # of the columns of a matrix, as the names give it
        self.notes: list[Note] = []
        self.roles: list[tuple[Role, str]] = []
        self.class_scores: Pairs = ()
        self.has_several_labels = options.task == Task.MULTILABEL

        given = {each.name: each.values for each in arguments.values() if each.column is None}
        check_rows(given if frame is None else {"frame": frame} | given)
        self.frame = plain_frame(_index_of(list(given.values())) if frame is None else frame)
        self._has_queries = options.states(Role.QUERY) or Role.QUERY in map(role_of, self.frame.columns)
        self._add("y_true", arguments["y_true"].values)
        if "sample_weight" in arguments:
            self._add("sample_weight", checked_weights(arguments["sample_weight"].values))
        if "y_score" in arguments or "y_pred" in arguments:
            self._add_outputs()

    def _add_outputs(self) -> None:
        truth = flattened(self._arguments["y_true"].values)
        if truth.ndim == 1 and self._options.task in (None, Task.REGRESSION) and has_fractions(truth):
            self._add_quantities()
        elif not isinstance(truth, pd.Series) or (labels := distinct_labels(truth)) is None:
            self.has_several_labels = True
            self._add_multilabel_outputs(truth)
        else:
            if "" in labels and not self.has_several_labels:
                raise InputError("y_true holds empty strings. Write None for a missing truth, or name that class.")
            self._fit_names(labels)
            if "y_pred" in self._arguments:
                self._add_predictions(self._arguments["y_pred"], labels)
            if "y_score" in self._arguments:
                self._add_scores(self._arguments["y_score"], labels)
        # No other column of the frame may stand in for an output that was left out.
        taken = {role for role, _ in (*self.roles, *self._options.columns)}
        self.roles += [(role, "") for role in OUTPUT_ROLES if role not in taken]

    def _fit_names(self, labels: list[Any]) -> None:
        """A list of names may be a model's classes_, or go with the sorted labels as target_names does."""
        if not self.names:
            return
        names = list(self.names.values())
        if set(map(_label_text, labels)) <= set(names):
            self._class_order, self.names = names, None
            return
        are_ids = all(_is_number(label) and label >= 0 and label % 1 == 0 for label in labels)
        if are_ids and len(labels) == len(names) and list(self.names) == list(range(len(names))):
            self.names = dict(zip(map(int, labels), names, strict=True))
        self._class_order = list(map(str, self.names))

    def _add(self, keyword: str, values: Values, role: Role | None = None) -> None:
        argument = self._arguments[keyword]
        if argument.column is None:
            self.frame = _joined(self.frame, as_column(values, argument.name).to_frame(keyword))
        self.roles.append((role or ROLES[keyword], argument.column or keyword))

    def _add_quantities(self) -> None:
        if scores := self._arguments.get("y_score"):
            raise _scores_of_quantities(scores)
        predictions = _flat_predictions(self._arguments["y_pred"])
        self._add("y_pred", predictions)
        if self._options.task is None and (note := keyword_swap_note(self._arguments["y_true"].values, predictions)):
            self.notes.append(note)

    def _add_predictions(self, argument: Argument, labels: list[Any]) -> None:
        values = _flat_predictions(argument)
        if self._options.task != Task.REGRESSION and not self._may_be_ranking and has_fractions(values):
            numbers = as_numbers(values)
            assert numbers is not None
            are_shares = np.nanmin(numbers) >= 0 and np.nanmax(numbers) <= 1
            are_two_classes = len(labels) <= 2 and not any(label % 1 for label in labels if _is_number(label))
            are_codes = set(labels) <= _USUAL_CODES or (are_two_classes and are_shares)
            if self._options.task or are_codes or not all(map(_is_number, labels)):
                raise InputError(
                    f"{argument.name} holds fractions, but y_true holds the classes {listed(labels)}. "
                    "Pass probabilities or other scores as y_score.",
                    remedy("For a regression, add ", OptionValue("task", "regression"), "."),
                )
            if are_two_classes:
                self.task = Task.REGRESSION
        predicted = distinct_labels(values) if isinstance(values, pd.Series) else None
        if (
            predicted
            and labels
            and not self._options.label_map
            and all(map(_is_number, labels)) != all(map(_is_number, predicted))
        ):
            raise InputError(
                f"y_true holds {_examples(labels)}, but {argument.name} holds {_examples(predicted)}. Give both as "
                "numbers, or both as strings.",
                remedy("Or say which is which with ", OptionValue("map"), "."),
            )
        self._add("y_pred", values)

    def _add_scores(self, argument: Argument, labels: list[Any]) -> None:
        if self._options.task == Task.REGRESSION:
            raise _scores_of_quantities(argument)
        values = flattened(argument.values)
        if isinstance(values, pd.Series) and distinct_labels(values[:1]) is None:  # a list of scores in each cell
            rows = values.tolist()
            if len({np.shape(row) for row in rows}) > 1:
                raise InputError(f"The rows of {argument.name} differ in length. Give each a score for every class.")
            values = np.array(rows)
        scores = _checked_scores(values, argument.name)
        if self._may_be_ranking and scores.ndim == 1:
            self._add("y_score", scores)
        elif scores.ndim > 1:
            self._add_class_scores(argument, scores, _column_names(values), labels)
        elif len(labels) <= 2:
            self._add("y_score", scores)
            self.task = Task.BINARY
            self._take_greater_label(labels)
        elif "y_pred" in self._arguments and not has_fractions(self._arguments["y_pred"].values):
            self._add("y_score", scores, Role.CONFIDENCE)
            self.task = Task.MULTICLASS
        else:
            raise InputError(
                f"{argument.name} has one score a row, but y_true has {len(labels):,} values: {listed(labels)}. "
                "Give it a column for each class, or pass a regression's predictions as y_pred."
            )

    def _take_greater_label(self, labels: list[Any]) -> None:
        """The readers would take the rarer class, and so turn predict_proba(X)[:, 1] on its head."""
        if self._options.positive is not None or len(labels) < 2 or (labels[1] == 1 and labels[0] in (0, -1)):
            return
        lesser, self.positive = map(_label_text, labels)
        message = f"y_score was read as the score of {quoted(self.positive)}, which sorts last of the classes."
        advice = remedy(f"If it scores {quoted(lesser)}, add ", OptionValue("positive", lesser), ".")
        self.notes.append(Note("positive-guessed", message, remedies=(advice,)))

    def _add_class_scores(self, argument: Argument, scores: Any, columns: list[str] | None, labels: list[Any]) -> None:
        classes = columns or self._classes_of_columns(argument, scores.shape[1], labels)
        if columns and self.names and set(labels) <= self.names.keys() and set(columns) <= set(self.names.values()):
            ids = {name: number for number, name in self.names.items()}
            classes, columns = [str(ids[name]) for name in columns], None
        if columns:
            classes = _classes_named(columns, list(map(_label_text, labels)), argument.name)
        columns = columns or [f"y_score[{name}]" for name in classes]
        rest = self.frame.drop(columns=[argument.column] if argument.column else [])
        self.frame = _joined(rest, pd.DataFrame(scores, columns=columns))
        self.roles += [(Role.PROBABILITIES, name) for name in columns]
        self.class_scores = tuple(zip(classes, columns, strict=True))
        if len(classes) == 2 and self._options.positive is None and self._options.task != Task.MULTICLASS:
            self.positive = _label_text(labels[1]) if len(labels) == 2 else classes[1]

    def _classes_of_columns(self, argument: Argument, count: int, labels: list[Any]) -> list[str]:
        """Returns the class of each column of a matrix that does not name them."""
        texts = list(map(_label_text, labels))
        if len(self._class_order) == count and set(texts) <= set(self._class_order):
            return self._class_order
        if len(labels) == count:
            return texts
        # Without a 0 among them, the labels may as well be counted from 1.
        if set(labels) <= set(range(count)) and (0 in labels or count == 2):
            return ["False", "True"] if set(texts) <= {"False", "True"} else list(map(str, range(count)))
        raise InputError(
            f"{argument.name} has {count:,} columns, but y_true has {len(labels):,} classes: {listed(labels)}.",
            remedy("List the class of each column in ", OptionValue("names"), ", such as a model's classes_."),
        )

    def _add_multilabel_outputs(self, truth: Values) -> None:
        marks = as_numbers(truth) if truth.ndim > 1 else None
        if marks is not None and not (np.isin(marks, (0, 1)) | np.isnan(marks)).all():
            raise InputError(
                f"y_true has the shape {truth.shape}, and holds other values than 0 and 1. Give one true value a row, "
                "or mark each label with 0 or 1."
            )
        labels = _column_names(truth)
        for keyword, role in (("y_pred", Role.PREDICTED), ("y_score", Role.PROBABILITIES)):
            if (argument := self._arguments.get(keyword)) is None:
                continue
            values = flattened(argument.values)
            if truth.ndim > 1 and values.shape != truth.shape:
                raise InputError(f"y_true has the shape {truth.shape}, but {argument.name} has {values.shape}.")
            if isinstance(values, pd.DataFrame) and (columns := _column_names(values)):
                labels = labels or columns
                values = values.iloc[:, _places(labels, columns, argument.name)]
            if keyword == "y_pred" and values.ndim > 1 and has_fractions(values):
                raise InputError(f"{argument.name} holds fractions, and not only 0 and 1. Pass scores as y_score.")
            is_matrix_of_scores = keyword == "y_score" and values.ndim > 1
            self._add(keyword, _checked_scores(values, argument.name) if is_matrix_of_scores else values, role)
        if labels and not self.names:
            self.names = dict(enumerate(labels))

    @property
    def _may_be_ranking(self) -> bool:
        return self._options.task == Task.RANKING or (self._options.task is None and self._has_queries)


def checked_weights(values: Values) -> Values:
    """Returns the values of `sample_weight` as a flat array, or raises `InputError` unless they are such numbers."""
    weights = as_numbers(flattened(values))
    if weights is None or weights.ndim > 1:
        raise InputError("sample_weight must hold one number for each row.")
    return weights


def _flat_predictions(argument: Argument) -> Values:
    if (values := flattened(argument.values)).ndim > 1:
        raise InputError(
            f"{argument.name} has the shape {values.shape}, but y_true has one value a row. "
            "Pass a score for each class as y_score."
        )
    return values


def _scores_of_quantities(argument: Argument) -> InputError:
    return InputError(
        f"{argument.name} scores classes, but y_true holds quantities. Pass a regression's predictions as y_pred."
    )


def _checked_scores(values: Values, argument: str) -> Any:
    if (scores := as_numbers(values)) is None:
        raise InputError(f"{argument} must hold numbers. Pass predicted labels as y_pred.")
    if scores.ndim > 2:
        raise InputError(f"{argument} has the shape {scores.shape}. Give a score for each row, or a row of scores.")
    return scores


def _index_of(given: Sequence[Values]) -> pd.DataFrame:
    """Returns a frame without columns, which has the first named index among the arguments, if there is one."""
    indexes = (each.index for each in given if isinstance(each, pd.DataFrame | pd.Series) and any(each.index.names))
    return pd.DataFrame(index=next(indexes, pd.RangeIndex(len(given[0]))))


def _joined(frame: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """The added columns take the place of any that have their names."""
    return pd.concat([frame.loc[:, ~frame.columns.isin(added.columns)], added], axis=1)


def _column_names(values: Values) -> list[str] | None:
    """The numbers that pandas gives the columns of a bare matrix name nothing."""
    if not isinstance(values, pd.DataFrame) or values.columns.equals(pd.RangeIndex(values.shape[1])):
        return None
    return list(map(_label_text, values.columns))


def _classes_named(columns: list[str], labels: list[str], argument: str) -> list[str]:
    """Returns the class of each column, which has its name, or one such as prob_cat."""
    if set(labels) <= set(columns):
        return columns
    by_stem = {stem(label): label for label in labels}
    stems = [stem(name).removeprefix("p") if name[1:].isdecimal() else stem(name) for name in columns]
    if len(by_stem) == len(labels) and len(set(stems)) == len(stems) and by_stem.keys() <= set(stems):
        return [by_stem.get(own, own) for own in stems]
    raise InputError(
        f"{argument} has the columns {listed(columns)}, but y_true has the classes {listed(labels)}. Give each class "
        "one column of its name, or pass an array to pair them by position."
    )


def _places(labels: list[str], columns: list[str], argument: str) -> list[int]:
    """Returns the place of each label's column, which has its name, or one such as prob_cat for true_cat."""
    for spell in (str, stem):
        places = {spell(name): place for place, name in enumerate(columns)}
        if len(places) == len(columns) and places.keys() == set(map(spell, labels)):
            return [places[spell(label)] for label in labels]
    raise InputError(
        f"{argument} has the columns {listed(columns)}, but the labels are {listed(labels)}. Give each label one "
        "column of its name, or pass an array to pair them by position."
    )


def _examples(labels: list[Any]) -> str:
    return ", ".join(map(repr, labels[:3]))


def _is_number(label: object) -> bool:
    return isinstance(label, int | float)


def _label_text(label: object) -> str:
    return str(int(label)) if isinstance(label, float) and label.is_integer() else str(label)
