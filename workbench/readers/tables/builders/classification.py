"""Building a binary or a multiclass run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.core import limits
from workbench.core.datasets import ClassDataset
from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.options import ScoreKind, Task
from workbench.core.predictions import NO_ANSWER, BinaryPredictions, MulticlassPredictions
from workbench.core.reading import LabelMatching, ModelColumns
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import BinaryRun, ClassificationRun, MulticlassRun
from workbench.metrics.probability import softmax
from workbench.readers.advice import TRUTH_ELSEWHERE
from workbench.readers.tables.builders.multilabel import one_hot_column
from workbench.readers.tables.builders.rows import Gaps, Rows, RowsInUse
from workbench.readers.tables.builders.score_kinds import Scores, judge_class_scores, judge_score
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.labels import LabelRules, read_labels
from workbench.readers.tables.cells.spelling import find_label, label_key, opposite
from workbench.utils.arrays import Floats, Ints, widened
from workbench.utils.text import listed


def classification_run(rows: Rows, model: ModelColumns) -> ClassificationRun:
    table, reading = rows.table, rows.reading
    label_columns = [_label_column(rows, names) for names in (model.truth, model.predicted) if names]
    labels = read_labels(table, label_columns, LabelRules.of(reading))
    if not (labels.codes[0] >= 0).any():
        raise InputError(f'{table.path.name}: column "{label_columns[0].name}", the truth, has no values.')
    score_columns = rows.columns(name for name in model.outputs if name not in model.predicted)
    score_gaps = {column: np.isnan(column.numbers) for column in score_columns}
    truth_gaps = {label_columns[0]: labels.codes[0] < 0}
    if model.predicted:
        fields, notes = rows.rows_in_use(Gaps(truth_gaps, {label_columns[1]: labels.codes[1] < 0}, score_gaps))
    else:
        fields, notes = rows.rows_in_use(Gaps(truth_gaps, score_gaps))
    codes = [own[fields.kept] for own in labels.codes]
    seen = {labels.names[index] for own in codes for index in np.flatnonzero(np.bincount(own + 1)[1:])}

    # Class columns set the order, which is often the natural one: low, medium, high.
    spelled = {label_key(name): name for name in labels.names}
    if reading.label_matching is LabelMatching.LITERAL and label_columns[0].is_text:
        spelled = {}
    class_columns = {
        name if name in labels.names else spelled.get(label_key(name), name): table.column(column)
        for name, column in model.class_scores
    }
    if len(class_columns) > limits.CLASSES:
        raise InputError(
            f"{table.path.name} scores {len(class_columns):,} classes, and the limit is {limits.CLASSES:,}."
        )
    classes = list(dict.fromkeys([*class_columns, *(name for name in labels.names if name in seen)]))
    draft = _Draft(rows, model, class_columns, fields, [*notes, *labels.notes], labels.names, codes)
    if reading.task is Task.MULTICLASS:
        return draft.multiclass(classes)
    if len(classes) > 2:
        advice = remedy("Try ", OptionValue("task", "multiclass"), ".")
        raise table.ask(f"there are {len(classes)} classes, not two: {listed(classes)}.", advice)
    return draft.binary(classes)


def _label_column(rows: Rows, names: Sequence[str]) -> Column:
    return one_hot_column(rows, names) if rows.reading.labels else rows.table.column(names[0])


@dataclass
class _Draft:
    rows: Rows
    model: ModelColumns
    class_columns: dict[str, Column]
    fields: RowsInUse
    notes: list[Note]
    names: tuple[str, ...]
    codes: list[Ints]  # the truth's, and the predictions' if there are any, as indices into names, or -1

    def binary(self, classes: list[str]) -> BinaryRun:
        classes = self._negative_and_positive(classes)
        truth, predicted = self._recoded(classes)
        incomplete = self.fields.incomplete
        labels = predicted if predicted is None or incomplete is None else predicted[~incomplete]
        scores = self._positive_scores(classes, labels)
        return BinaryRun(
            **self.fields.run,
            **self.rows.described(self.model, f'positive class "{classes[1]}"'),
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
        scores = self._class_scores(classes) if len(self.class_columns) > 1 else None
        if scores is None and predicted is None:
            raise self.rows.table.ask(
                f"the truth has {len(classes)} classes ({listed(classes)}), but there is only one score a row.",
                "Give each class a column of probabilities.",
                TRUTH_ELSEWHERE,
            )
        if scores and scores.kind is ScoreKind.LOGIT:
            scores = Scores(softmax(scores.values), ScoreKind.PROBABILITY, scores.notes)
        confidence = self._confidence() if scores is None and self.model.confidence else None
        incomplete = self.fields.incomplete
        return MulticlassRun(
            **self.fields.run,
            **self.rows.described(self.model),
            notes=(*self.notes, *(scores.notes if scores else ()), *self._stray_notes(classes, truth, predicted)),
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
        wanted, names = self.rows.reading.positive, self.rows.reading.class_names
        assert wanted is not None
        if wanted in names and find_label(wanted, classes) is None and all(map(str.isdecimal, classes)):
            wanted = str(names.index(wanted))  # the classes take their names only later
        if len(classes) == 1:
            classes = [*classes, wanted if find_label(wanted, classes) is None else opposite(classes[0])]
        positive = find_label(wanted, classes)
        if positive is None:
            raise InputError(
                f'{self.rows.table.path.name} has no class "{wanted}".',
                remedy("For ", OptionValue("positive"), f" choose from {listed(classes)}."),
            )
        return [classes[1 - positive], classes[positive]]

    def _positive_scores(self, classes: list[str], predicted: Ints | None) -> Scores | None:
        if len(self.class_columns) == 2:
            pair = self._class_scores(classes)
            is_logit = pair.kind is ScoreKind.LOGIT
            return replace(pair, values=pair.values[1] - pair.values[0] if is_logit else pair.values[1])
        for name, column in self.class_columns.items():
            return self._score(column) if name == classes[1] else _reversed(self._score(column))
        if self.model.score:
            return self._score(self.rows.table.column(self.model.score))
        if not self.model.confidence:
            return None
        confidence = self._confidence()
        return Scores(np.where(predicted == 1, confidence, 1 - confidence), ScoreKind.PROBABILITY)

    def _confidence(self) -> Floats:
        """Returns it in 0..1, though the file may give it in percent."""
        column = self.rows.table.column(self.model.confidence)
        values = column.numbers[self.fields.complete]
        if not self.model.predicted or values.min() < 0 or values.max() > 100:
            raise self.rows.table.ask(
                f'the confidence "{column.name}" must lie in 0..1, beside a column of predicted labels.',
                remedy("If it is a score, add ", OptionValue("column", f"score={column.name}"), "."),
                *([] if self.rows.table.truth_path else [TRUTH_ELSEWHERE]),
            )
        return values / 100 if values.max() > 1 + 1e-6 else values.clip(0, 1)

    def _score(self, column: Column) -> Scores:
        where = f'{self.rows.table.path.name}: column "{column.name}"'
        return judge_score(column.numbers[self.fields.complete], self.model.score_kind, where)

    def _class_scores(self, classes: list[str]) -> Scores:
        columns, kept, table = self.class_columns, self.fields.complete, self.rows.table
        names = listed((column.name for column in columns.values()), 3)
        if unscored := [name for name in classes if name not in columns]:
            true_labels = {self.names[code] for code in np.unique(self.codes[0])}
            side = "the truth's" if unscored[0] in true_labels else "the predicted class"
            question = f"the columns {names} look like class scores, but none is named after {side} {listed(unscored)}."
            raise table.ask(question, "Correct that label, or add its column.")
        kind = np.result_type(*{column.numbers.dtype for column in columns.values()})
        values: Floats = np.empty((len(classes), len(kept)), dtype=kind)
        for index, name in enumerate(classes):
            values[index] = columns[name].numbers[kept]
        return judge_class_scores(values, self.model.score_kind, f"{table.path.name}: the columns {names}")

    def _stray_notes(self, classes: list[str], truth: Ints, predicted: Ints | None) -> Iterator[Note]:
        """Yields a note on answers in words that are no true label, since they may mean one."""
        if predicted is None or self.class_columns or self.rows.reading.label_matching is LabelMatching.LITERAL:
            return
        counts = np.bincount(predicted[predicted >= 0], minlength=len(classes))
        counts[np.bincount(truth, minlength=len(classes)) > 0] = 0
        commonest_first = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        kept = [label for label, true_label in self.rows.reading.label_map if label == true_label]
        are_numbered = classes[truth[0]].isdecimal()
        names = (classes[index] for index in commonest_first)
        if strays := [name for name in names if name not in kept and not (are_numbered and name.isdecimal())]:
            message = f"The truth never has the predicted {listed(strays, 3)}, so each is always wrong."
            advice = remedy("If one means a true label, say so with ", OptionValue("map"), ".")
            yield Note("labels-unmatched", message, remedies=(advice,))


def _reversed(scores: Scores) -> Scores:
    """Returns the same scores, for the other class."""
    return replace(scores, values=1 - scores.values if scores.kind is ScoreKind.PROBABILITY else -scores.values)
