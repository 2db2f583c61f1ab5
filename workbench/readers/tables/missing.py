"""Rows that have a true class but no predicted one. They are skipped, or counted as errors if the user says so."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.core.notes import Note
from workbench.core.options import ScoreKind
from workbench.core.predictions import NO_PREDICTION, BinaryPredictions, MulticlassPredictions
from workbench.core.runs import ClassificationRun
from workbench.readers.tables.column import Column
from workbench.readers.tables.roles import Roles
from workbench.readers.tables.rows import Reading
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.text import counted

_T = TypeVar("_T", bound=np.generic)


def unanswered_weights(reading: Reading, roles: Roles, gaps: Mapping[Column, Bools]) -> Floats | None:
    """Returns for each row of the table its weight if it lacks only a prediction, and else 0; None if no row does."""
    outputs = [roles.predicted] if roles.predicted else roles.columns[1:]
    lacking = np.logical_or.reduce([gaps[column] for column in outputs])
    if not lacking.any():
        return None
    for gap in (gaps[roles.truth], *reading.side_gaps().values()):
        lacking = lacking & ~gap
    weights = np.zeros(len(lacking))
    weights[lacking] = reading.weights(np.flatnonzero(lacking))
    return weights if weights.any() else None


def with_unanswered_wrong(run: ClassificationRun, unanswered: Floats, truth: Ints) -> ClassificationRun:
    """Returns the run with those rows in it, as errors. `unanswered` and `truth` have a value for each table row."""
    added = np.flatnonzero(unanswered)
    order = np.argsort(np.concatenate([run.dataset.source_rows, added]))

    def merged(own: NDArray[_T], more: NDArray[np.generic] | float) -> NDArray[_T]:
        return np.concatenate([own, np.broadcast_to(more, len(added)).astype(own.dtype)])[order]

    kept, skipped = merged(run.dataset.source_rows, added), np.setdiff1d(run.skipped, added)
    notes = [note for note in run.notes if note.code != "rows-skipped"]
    if len(skipped):
        notes.append(Note("rows-skipped", f"Skipped {counted(len(skipped), 'row')} that lack another value in use."))
    message = f"{counted(len(added), 'row')} without a prediction counted as wrong."
    weight, predictions = run.dataset.weight, run.predictions
    dataset = replace(
        run.dataset,
        source_rows=kept,
        truth=merged(run.dataset.truth, truth[added]),
        weight=None if weight is None else merged(weight, unanswered[added]),
    )
    if isinstance(predictions, BinaryPredictions):
        score, predicted = predictions.score, predictions.predicted
        if score is not None:
            score = merged(score, np.where(truth[added] == 1, *_worst_scores(score, predictions.score_kind)))
            message += " For the curves, each has a worse score than any other row."
        if predicted is not None:
            predicted = merged(predicted, 1 - truth[added])
        predictions = replace(predictions, predicted=predicted, score=score)
    else:
        assert isinstance(predictions, MulticlassPredictions)
        answers, confidence = predictions.predicted, predictions.confidence
        if predictions.scores is not None:
            answers = predictions.scores.argmax(axis=0) if answers is None else answers
            if predictions.score_kind is ScoreKind.PROBABILITY:
                confidence = predictions.scores[answers, np.arange(len(answers))]
            message += " They have no class scores, so the metrics that need those are left out."
        assert answers is not None
        predictions = replace(
            predictions,
            has_no_prediction_class=True,
            predicted=merged(answers, len(dataset.classes)),
            scores=None,
            confidence=None if confidence is None else merged(confidence, 0),
        )
        dataset = replace(dataset, classes=(*dataset.classes, NO_PREDICTION))
    notes.append(Note("missing-wrong", message))
    return replace(run, dataset=dataset, predictions=predictions, position=kept, skipped=skipped, notes=tuple(notes))


def _worst_scores(score: Floats, kind: ScoreKind) -> tuple[float, float]:
    """Returns scores just below and just above all the others and the default threshold."""
    is_probability = kind is ScoreKind.PROBABILITY
    default = 0.5 if is_probability else 0.0
    low, high = np.nextafter([min(score.min(), default), max(score.max(), default)], [-np.inf, np.inf])
    return (max(low, 0.0), min(high, 1.0)) if is_probability else (low, high)
