"""Findings on binary classifiers."""

import math
from collections.abc import Iterator

import numpy as np

from workbench.core.notes import Note
from workbench.core.options import ScoreKind
from workbench.evaluation.findings.finding import SET_UP_WRONGLY, Finding
from workbench.evaluation.truth_words import positives_words
from workbench.tasks.binary.result import RARE, BinaryResult
from workbench.tasks.classifier_findings import FEWEST_ROWS, classifier_findings
from workbench.utils.numbers import format_percent

_LAST_DIGIT = 0.001  # of an AUC as it is shown


def binary_findings(result: BinaryResult) -> Iterator[Note]:
    values, (negative, positive) = result.metrics, result.run.dataset.classes
    if (auc := values["roc_auc"]) is not None and auc < 0.5:
        # Hanley and McNeil's spread of an AUC under no signal.
        sides = np.bincount(result.run.dataset.truth, minlength=2)
        by_luck = 2 * math.sqrt((sides.sum() + 1) / (12 * sides.prod()))
        if 0.5 - auc < max(by_luck, _LAST_DIGIT) and result.units >= FEWEST_ROWS:
            title = "It is no better than guessing"
            message = (
                f"ROC AUC is {auc:.3f}, which is too near 0.5 to suggest that the positive class is the wrong one."
            )
        else:
            title = "It is worse than guessing"
            message = (
                f"ROC AUC is {min(auc, 0.499):.3f}, under 0.5. "
                f'If the score rises with "{negative}", make that the positive class, and not "{positive}".'
            )
            if result.run.predictions.score_kind is ScoreKind.RAW:
                message += " For one marker of several, give its column the other sign."
        yield Finding("worse-than-chance", message, title=title, cost=SET_UP_WRONGLY, figure="roc")
    if 0 < result.classes.positive_share < RARE:
        advice = (
            "Read the PR curve, not ROC"
            if result.thresholding.binary_scores
            else "Read precision and recall, not accuracy"
        )
        share, noun = format_percent(result.classes.positive_share), positives_words(result.run, positive)
        yield Note("rare-positives", f"Only {share} of the rows are {noun}. {advice}.")
    yield from classifier_findings(result, watched=1 if result.classes.positive_share <= 0.5 else 0)
