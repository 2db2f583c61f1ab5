"""Building a multilabel run, from a mark for each label or from cells that list labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from workbench.core import limits
from workbench.core.datasets import MultilabelDataset
from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.options import ScoreKind
from workbench.core.predictions import MultilabelPredictions
from workbench.core.reading import LabelMatching, ModelColumns
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import MultilabelRun
from workbench.metrics.probability import sigmoid
from workbench.readers.advice import overruled_by
from workbench.readers.tables.builders.rows import Gaps, Rows
from workbench.readers.tables.builders.score_kinds import Scores, judge_score
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.labels import lookalike_notes
from workbench.readers.tables.cells.lists import label_sets, labels_in, unknown_sets
from workbench.readers.tables.cells.spelling import label_key
from workbench.readers.tables.cells.table import check_shape
from workbench.utils.arrays import Bools, Ints, widened
from workbench.utils.text import listed


@dataclass(frozen=True, eq=False)
class _Marks:
    values: Bools  # (labels, rows)
    gaps: dict[Column, Bools]  # by the columns that they were read from

    @classmethod
    def of(cls, columns: Sequence[Column]) -> "_Marks":
        marks = {column: column.indicator for column in columns}
        return cls(np.array([own == 1 for own in marks.values()]), {c: np.isnan(own) for c, own in marks.items()})


def one_hot_column(rows: Rows, names: Sequence[str]) -> Column:
    """Returns the label that those columns mark in each row. Raises `InputError` unless each row has one."""
    columns = rows.columns(names)
    marks = _Marks.of(columns)
    is_gap = np.logical_or.reduce(list(marks.gaps.values()))
    if (marks.values.sum(axis=0)[~is_gap] != 1).any():
        advice = remedy("Try ", OptionValue("task", "multilabel"), ".")
        raise InputError(f"{rows.table.path.name}: some rows have several labels or none.", advice)
    labels = pa.array(rows.reading.labels).take(pa.array(marks.values.argmax(axis=0), mask=is_gap))
    return columns[0].derived(columns[0].name, labels)


def multilabel_run(rows: Rows, model: ModelColumns) -> MultilabelRun:
    table, reading = rows.table, rows.reading
    is_exact = reading.label_matching in (LabelMatching.LITERAL, LabelMatching.EXACT)
    fold = str if is_exact else label_key
    truths, predictions = rows.columns(model.truth), rows.columns(model.predicted)
    has_sets = len(truths) == 1
    labels = list(reading.labels)
    if has_sets:
        listed_in = [*truths, *(predictions if len(predictions) == 1 else [])]
        labels += [label for label in labels_in(listed_in, fold) if fold(label) not in set(map(fold, reading.labels))]
    if not 0 < len(labels) <= limits.CLASSES:
        raise InputError(f"{table.path.name} has {len(labels):,} labels, and the limit is {limits.CLASSES:,}.")
    check_shape(table.path, table.rows, len(labels))

    def marks_of(columns: Sequence[Column]) -> _Marks:
        return _of_sets(rows, columns[0], labels, fold) if len(columns) == 1 else _Marks.of(columns)

    truth, predicted = marks_of(truths), marks_of(predictions) if predictions else None
    score_columns = rows.columns(name for _, name in model.class_scores)
    for own in (score_columns, predictions if len(predictions) > 1 else []):
        if own and len(own) < len(labels):
            raise table.ask(f"no column predicts the label {listed(labels[len(own) :])}.", "Give each label a column.")
    score_gaps = {column: np.isnan(column.numbers) for column in score_columns}
    gaps = Gaps(truth.gaps, predicted.gaps, score_gaps) if predicted else Gaps(truth.gaps, score_gaps)
    fields, notes = rows.rows_in_use(gaps)
    scores = _scores(score_columns, fields.complete, model.score_kind) if score_columns else None
    marked = predicted.values[:, fields.kept] if predicted else None
    if marked is not None and fields.unanswered is not None:
        marked[:, fields.unanswered] = False
    if has_sets:
        notes += lookalike_notes(labels)
        if predicted and len(table.columns) == 2 and (np.diff(table.origin.places) > 1).any():
            message = "Empty rows were left out. If they are rows without labels, add an id column to keep them."
            notes.append(Note("rows-empty", message))
    return MultilabelRun(
        **fields.run,
        **rows.described(model),
        notes=(*notes, *(scores.notes if scores else ())),
        dataset=MultilabelDataset(**fields.dataset, classes=tuple(labels), truth=truth.values[:, fields.kept]),
        predictions=MultilabelPredictions(
            predicted=marked,
            scores=widened(scores.values, fields.incomplete, np.nan) if scores else None,
            score_kind=scores.kind if scores else ScoreKind.RAW,
            unanswered=fields.unanswered,
            unscored=fields.incomplete if scores else None,
        ),
        truth_labels=tuple(labels),
    )


def _of_sets(rows: Rows, column: Column, labels: Sequence[str], fold: Callable[[str], str]) -> _Marks:
    found = label_sets(column, surely=True)
    assert found is not None
    sets, codes = found
    place = {fold(label): index for index, label in enumerate(labels)}
    patterns = np.zeros((len(labels), len(sets)), dtype=bool)
    for index, members in enumerate(sets):
        patterns[[place[fold(label)] for label in members], index] = True
    unjoined = np.asarray(column.cells.is_null()) & (column in rows.table.truth_columns)
    return _Marks(patterns[:, codes], {column: unjoined | unknown_sets(column)})


def _scores(columns: Sequence[Column], kept: Ints, kind: ScoreKind | None) -> Scores:
    values = np.array([column.numbers[kept] for column in columns])
    if kind is None and (values.min() < -1e-6 or values.max() > 1 + 1e-6):
        kind = ScoreKind.LOGIT
    where = f"{columns[0].origin.path.name}: {listed((column.name for column in columns), 3)}"
    scores = judge_score(values, kind, where)
    if scores.kind is not ScoreKind.LOGIT:
        return Scores(scores.values, scores.kind)
    message = "The scores were read as logits, and each went through a sigmoid."
    note = Note("scores-are-logits", message, remedies=(overruled_by("scores"),))
    return Scores(sigmoid(scores.values.astype(float)), ScoreKind.PROBABILITY, (note,))
