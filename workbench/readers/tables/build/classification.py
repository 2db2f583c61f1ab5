"""Building a binary or a multiclass run from a table whose roles are known."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from workbench.core import limits
from workbench.core.datasets import ClassDataset
from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.options import Hint, ImportOptions, Role, ScoreKind, Task
from workbench.core.predictions import NO_ANSWER, BinaryPredictions, MulticlassPredictions
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import BinaryRun, ClassificationRun, MulticlassRun
from workbench.metrics.probability import softmax
from workbench.metrics.scores import SortedScores, cut_that_reproduces
from workbench.readers.advice import TRUTH_ELSEWHERE, overruled_by
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.labels import are_off_by_one, read_labels, word_set_notes
from workbench.readers.tables.cells.names import names_logits, stem, words
from workbench.readers.tables.roles import Roles
from workbench.readers.tables.build.rows import Gaps, Reading, RowsInUse
from workbench.readers.tables.cells.score_kinds import Scores, judge_class_scores, judge_score
from workbench.readers.tables.cells.spelling import find_label, is_whole_number, label_key
from workbench.readers.tables.cells.table import Table
from workbench.utils.arrays import Floats, Ints, widened
from workbench.utils.text import listed

_MOST_LONE_CLASSES = 30
_ROWS_COMPARED = 10_000
_NEGATIVE_OF = {
    "sí": "no", "sì": "no", "ja": "nein", "oui": "non", "sim": "não", "да": "нет", "예": "아니오", "是": "否",
    "1": "0", "yes": "no", "y": "n", "t": "f", "positive": "negative", "pos": "neg", "+": "-", "양성": "음성",
}  # fmt: skip


def classification_run(reading: Reading, roles: Roles) -> ClassificationRun:
    table, options = reading.table, reading.options
    label_columns = [roles.truth, *filter(None, [roles.predicted])]
    labels = read_labels(table, label_columns, exact=options.exact_labels)
    gaps = {column: np.isnan(column.numbers) for column in roles.columns if column not in label_columns}
    truth_gaps = {roles.truth: labels.codes[0] < 0}
    if roles.predicted:
        fields, notes = reading.rows_in_use(Gaps(truth_gaps, {roles.predicted: labels.codes[1] < 0}, gaps))
    else:
        fields, notes = reading.rows_in_use(Gaps(truth_gaps, gaps))
    codes = [own[fields.complete] for own in labels.codes]
    present = [[labels.names[index] for index in np.flatnonzero(np.bincount(own))] for own in codes]
    _check_not_ids(table, roles.truth, present[0], codes, options)
    if roles.predicted:
        _check_shared_codes(table, roles.truth, roles.predicted, *present)

    # Class columns set the order, which is often the natural one: low, medium, high.
    spelled = {label_key(name): name for name in labels.names}
    scored = [name if name in labels.names else spelled.get(label_key(name), name) for name in roles.class_scores]
    seen = set().union(*present)
    if fields.incomplete is not None:
        codes = [own[fields.kept] for own in labels.codes]
        seen |= {labels.names[index] for index in np.unique(np.concatenate(codes)) if index >= 0}
    if len(scored) > limits.CLASSES:
        raise InputError(f"{table.path.name} scores {len(scored):,} classes, and the limit is {limits.CLASSES:,}.")
    classes = list(dict.fromkeys(scored + [name for name in labels.names if name in seen]))
    roles = replace(roles, class_scores=dict(zip(scored, roles.class_scores.values(), strict=True)))
    if options.task is None:
        notes += word_set_notes(classes)
    draft = _Draft(reading, table, roles, options, fields, [*notes, *labels.notes], labels.names, codes)
    if options.task == Task.BINARY and len(classes) > 2:
        raise table.ask(f"there are {len(classes)} classes, not two: {listed(classes)}.", Hint(task=Task.MULTICLASS))
    is_multiclass = options.task == Task.MULTICLASS or len(classes) > 2
    return draft.multiclass(classes) if is_multiclass else draft.binary(classes)


def _check_not_ids(table: Table, truth: Column, classes: list[str], codes: list[Ints], options: ImportOptions) -> None:
    if len(classes) <= _MOST_LONE_CLASSES or options.task is not None:
        return
    # Quantities with a unit, such as 12.5 kg, differ only in their numbers, and are almost never predicted exactly.
    are_measures = len({re.sub(r"[-\d.,]+", "0", name) for name in classes}) == 1 and not is_whole_number(classes[0])
    if len(classes) == len(codes[0]) or (are_measures and len(codes) > 1 and np.mean(codes[0] == codes[1]) < 0.2):
        raise table.ask(
            f'"{truth.name}" has {len(classes):,} values in {len(codes[0]):,} rows, such as {listed(classes[:1])}, '
            "so it may hold ids, dates or quantities with a unit, and not classes.",
            Hint(task=Task.MULTICLASS),
        )


def _check_shared_codes(
    table: Table, truth: Column, predicted: Column, true_names: list[str], predicted_names: list[str]
) -> None:
    disjoint = not set(true_names) & set(predicted_names) and len(true_names) + len(predicted_names) > 2
    are_two_numbers = len(true_names) == len(predicted_names) == 2 and all(
        map(is_whole_number, true_names + predicted_names)
    )
    has_other_codes = are_two_numbers and true_names != predicted_names and table.rows > 10
    is_shifted = are_off_by_one(true_names, predicted_names)
    if disjoint or has_other_codes or is_shifted:
        if_quantities = remedy("If they are quantities, add ", OptionValue("task", "regression"))
        raise table.ask(
            f'the truth "{truth.name}" has {listed(true_names)}, but the predictions "{predicted.name}" have '
            f"{listed(predicted_names)}.",
            advice="Write both with the same labels.",
            remedies=[if_quantities] if is_shifted and len(true_names) > 2 else [],
        )


@dataclass
class _Draft:
    reading: Reading
    table: Table
    roles: Roles
    options: ImportOptions
    fields: RowsInUse
    notes: list[Note]
    names: tuple[str, ...]
    codes: list[Ints]  # the truth's, and the predictions' if there are any, as indices into names, or -1

    def binary(self, classes: list[str]) -> BinaryRun:
        classes = self._negative_and_positive(classes)
        truth, predicted = self._recoded(classes)
        incomplete = self.fields.incomplete
        complete = slice(None) if incomplete is None else ~incomplete
        labels = None if predicted is None else predicted[complete]
        scores = self._positive_scores(classes, labels)
        if scores and self.roles.score:
            self.notes += self._doubts(self.roles.score, scores.values, classes, truth[complete], labels)
        return BinaryRun(
            **self.fields.run,
            **self.reading.described(self.roles.by_role, f'positive class "{classes[1]}"'),
            notes=(*self.notes, *(scores.notes if scores else ())),
            dataset=ClassDataset(**self.fields.dataset, classes=tuple(classes), truth=truth),
            predictions=BinaryPredictions(
                predicted=predicted,
                score=widened(scores.values.astype(float, copy=False), incomplete, np.nan) if scores else None,
                unanswered=self.fields.unanswered,
                unscored=incomplete if scores else None,
                score_kind=scores.kind if scores else ScoreKind.RAW,
            ),
        )

    def multiclass(self, classes: list[str]) -> MulticlassRun:
        truth, predicted = self._recoded(classes)
        scores = self._class_scores(classes) if len(self.roles.class_scores) > 1 else None
        if scores is None and predicted is None:
            raise self.table.ask(
                f"the truth has {len(classes)} classes ({listed(classes)}), but there is only one score a row.",
                advice="Give each class a column of probabilities.",
                remedies=[TRUTH_ELSEWHERE],
            )
        if scores and scores.kind is ScoreKind.LOGIT:
            scores = Scores(softmax(scores.values), ScoreKind.PROBABILITY, scores.notes)
        confidence = None
        if scores is None and (column := self.roles.confidence or self.roles.score):
            judged = self._score(column)
            if column is self.roles.confidence:
                judged = self._from_percentages(judged, lowest=0)
            confidence = judged.values if judged.kind is ScoreKind.PROBABILITY else None
            self.roles = replace(self.roles, score=None, confidence=None if confidence is None else column)
        incomplete = self.fields.incomplete
        return MulticlassRun(
            **self.fields.run,
            **self.reading.described(self.roles.by_role),
            notes=(*self.notes, *(scores.notes if scores else ())),
            dataset=ClassDataset(**self.fields.dataset, classes=tuple(classes), truth=truth),
            predictions=MulticlassPredictions(
                predicted=predicted,
                scores=widened(scores.values, incomplete, np.nan) if scores else None,
                score_kind=scores.kind if scores else ScoreKind.RAW,
                confidence=None if confidence is None else widened(confidence, incomplete, np.nan),
                unanswered=self.fields.unanswered,
                unscored=None if scores is None and confidence is None else incomplete,
            ),
        )

    def _recoded(self, classes: list[str]) -> tuple[Ints, Ints | None]:
        """Returns the truth and any predicted labels, as indices into the classes."""
        index = {name: position for position, name in enumerate(classes)}
        # The code of an empty cell, -1, picks the last entry.
        recode = np.array([*(index.get(name, NO_ANSWER) for name in self.names), NO_ANSWER], dtype=np.int16)
        return recode[self.codes[0]], recode[self.codes[1]] if len(self.codes) > 1 else None

    def _negative_and_positive(self, classes: list[str]) -> list[str]:
        said, names = self.options.positive, list(self.table.class_names)
        if said in names and find_label(said, classes) is None and all(map(str.isdecimal, classes)):
            said = str(names.index(said))  # the classes take their names only later
        if len(classes) == 1:
            absent = said is not None and find_label(said, classes) is None
            classes = [*classes, said if said and absent else _opposite(classes[0])]
        if said is not None:
            positive = find_label(said, classes)
            if positive is None:
                raise InputError(
                    f'{self.table.path.name} has no class "{said}".',
                    remedy("For ", OptionValue("positive"), f" choose from {listed(classes)}."),
                )
        else:
            support = np.bincount(self._recoded(classes)[0], minlength=2)
            by_name = [index for index, name in enumerate(classes) if is_positive_name(name)]
            positive = by_name[0] if len(by_name) == 1 else int(support[1] <= support[0])
        return [classes[1 - positive], classes[positive]]

    def _positive_scores(self, classes: list[str], predicted: Ints | None) -> Scores | None:
        roles = self.roles
        if len(roles.class_scores) == 2:
            pair = self._class_scores(classes)
            is_logit = pair.kind is ScoreKind.LOGIT
            return replace(pair, values=pair.values[1] - pair.values[0] if is_logit else pair.values[1])
        for name, own_column in roles.class_scores.items():
            return self._score(own_column) if name == classes[1] else _reversed(self._score(own_column))
        if (column := roles.score or roles.confidence) is None:
            return None
        scores = self._score(column)
        is_unsorted = predicted is not None and not _falls_with(1 - predicted, scores.values)
        shares = self._from_percentages(scores, lowest=50) if is_unsorted else scores
        if self._is_confidence(column, shares, predicted):
            self.roles = replace(roles, score=None, confidence=column)
            message = f'"{column.name}" was read as the confidence of the predicted class.'
            self.notes.append(Note("score-is-confidence", message, remedies=(overruled_by("column", "score=NAME"),)))
            return replace(shares, values=np.where(predicted == 1, shares.values, 1 - shares.values))
        self.roles = replace(roles, score=column, confidence=None)
        if not is_whole_number(classes[0]) and "" != stem(column.hint) == "_".join(words(classes[0])):
            message = f'"{column.name}" is named after "{classes[0]}", so it was read as its score.'
            self.notes.append(Note("score-reversed", message))
            return _reversed(scores)
        if predicted is not None and _falls_with(predicted, scores.values):
            message = f'"{column.name}" is high where "{classes[0]}" is predicted, so it was read as its score.'
            self.notes.append(Note("score-reversed", message))
            return _reversed(scores)
        return scores

    def _from_percentages(self, scores: Scores, lowest: float) -> Scores:
        values = scores.values
        is_unexplained = scores.kind is ScoreKind.RAW and self.options.scores is None
        if is_unexplained and values.min() >= lowest and 50 <= values.max() <= 100:
            return Scores(values / 100, ScoreKind.PROBABILITY)
        return scores

    def _doubts(
        self, column: Column, score: Floats, classes: list[str], truth: Ints, predicted: Ints | None
    ) -> Iterator[Note]:
        """Signs that a lone score is not the positive class's. A weak model shows them too, so nothing is changed."""
        some = slice(None, None, len(score) // _ROWS_COMPARED + 1)
        labels = truth if predicted is None else predicted
        if (auc := SortedScores.of(labels[some] == 1, score[some]).roc_auc) is None:
            return
        if predicted is not None:
            if auc < 0.7 and not dict(self.options.columns).get(Role.SCORE):
                message = f'"{column.name}" does not rise with the predicted labels.'
                advice = remedy("If it is no output of the model, add ", OptionValue("column", "score="))
                yield Note("score-doubtful", message, remedies=(advice,))
        elif auc < 0.4 and self.options.positive is None and not is_positive_name(classes[1]):
            message = f'"{column.name}" is lower for "{classes[1]}", which is positive only as the rarer class.'
            advice = remedy(f'If it scores "{classes[0]}", name that with ', OptionValue("positive"), ".")
            yield Note("score-doubtful", message, remedies=(advice,))

    def _is_confidence(self, column: Column, scores: Scores, predicted: Ints | None) -> bool:
        said = dict(self.options.columns)
        if said.get(Role.SCORE):
            return False
        fits = scores.kind is ScoreKind.PROBABILITY and scores.values.min() >= 0.5
        if column is self.roles.confidence and (fits or said.get(Role.CONFIDENCE)):
            if predicted is None or scores.kind is not ScoreKind.PROBABILITY:
                raise self.table.ask(
                    f'the confidence "{column.name}" must lie in 0..1, beside a column of predicted labels.',
                    Hint(((Role.SCORE, column.name), (Role.CONFIDENCE, ""))),
                    remedies=[] if self.table.truth_path else [TRUTH_ELSEWHERE],
                )
            return True
        return bool(fits and predicted is not None and predicted.min() != predicted.max())

    def _score(self, column: Column) -> Scores:
        where = f'{self.table.path.name}: column "{column.name}"'
        return judge_score(column.numbers[self.fields.complete], self._stated_kind(column), where)

    def _class_scores(self, classes: list[str]) -> Scores:
        columns, kept = self.roles.class_scores, self.fields.complete
        kind = np.result_type(*{column.numbers.dtype for column in columns.values()})
        if unscored := [name for name in classes if name not in columns]:
            raise self.table.ask(
                f"no column scores the predicted class {listed(unscored)}.", advice="Correct that label."
            )
        values: Floats = np.empty((len(classes), len(kept)), dtype=kind)
        for index, name in enumerate(classes):
            values[index] = columns[name].numbers[kept]
        where = f"{self.table.path.name}: the columns {listed((c.name for c in columns.values()), 3)}"
        return judge_class_scores(values, self._stated_kind(next(iter(columns.values()))), where)

    def _stated_kind(self, column: Column) -> ScoreKind | None:
        return self.options.scores or (ScoreKind.LOGIT if names_logits(column.hint) else None)


def is_positive_name(name: str) -> bool:
    return label_key(name) in _NEGATIVE_OF


def _opposite(name: str) -> str:
    """The class that a file with only one class leaves unnamed."""
    key = label_key(name)
    if name.casefold() in ("true", "false"):
        return str(key == "0")
    pairs = _NEGATIVE_OF | {negative: positive for positive, negative in _NEGATIVE_OF.items()} | {"-1": "1"}
    return pairs.get(key, f"not {name}")


def _falls_with(predicted: Ints, score: Floats) -> bool:
    return predicted.min() != predicted.max() and cut_that_reproduces(predicted == 0, score, 0) is not None


def _reversed(scores: Scores) -> Scores:
    """The same scores, for the other class."""
    return replace(scores, values=1 - scores.values if scores.kind is ScoreKind.PROBABILITY else -scores.values)
