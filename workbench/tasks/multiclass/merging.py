"""Scoring several of a classifier's classes as one."""

from dataclasses import replace

import numpy as np

from workbench.core.errors import OptionError
from workbench.core.merges import Merges, merged_classes
from workbench.core.notes import Note
from workbench.core.options import ScoreKind
from workbench.core.predictions import NO_ANSWER
from workbench.core.runs import MulticlassRun
from workbench.utils.arrays import Floats, Ints


def merge_classes(run: MulticlassRun, merges: Merges) -> MulticlassRun:
    """Returns the run with its classes merged. Probabilities add up before the top class is taken."""
    classes, new_index = merged_classes(run.dataset.classes, merges)
    if len(classes) < 2:
        raise OptionError("merge", "cannot be used: it would leave only one class.")
    predictions, notes = run.predictions, []
    predicted, scores = predictions.predicted, predictions.scores
    if scores is not None:
        adds_up = predictions.score_kind is ScoreKind.PROBABILITY
        if predicted is not None and _follow_from_scores(predicted, scores):
            predicted = None
        elif predicted is not None:
            notes.append("The file's own labels are not always the top class, so they are kept, under the new names.")
        join = np.sum if adds_up else np.max
        scores = np.array([join(scores[new_index == index], axis=0) for index in range(len(classes))])
        if adds_up:
            scores = scores.clip(max=1)
        else:
            notes.append("The scores are not probabilities, so a merged class has the highest of its members'.")
    elif predictions.confidence is not None:
        notes.append("A row keeps the confidence of its predicted class, which is too low for a merged one.")
    return replace(
        run,
        dataset=replace(run.dataset, classes=classes, truth=new_index[run.dataset.truth]),
        predictions=replace(
            predictions,
            predicted=None if predicted is None else np.append(new_index, NO_ANSWER)[predicted],
            scores=scores,
        ),
        notes=(*run.notes, *(Note("classes-merged", text) for text in notes)),
    )


def _follow_from_scores(predicted: Ints, scores: Floats) -> bool:
    """Returns whether every answer is its row's top class."""
    is_top = scores[predicted, np.arange(len(predicted))] == scores.max(axis=0)
    return bool((is_top | (predicted == NO_ANSWER)).all())
