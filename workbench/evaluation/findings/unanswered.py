"""The finding on rows that were skipped for lack of a prediction, which flatters a model that declines hard rows."""

from collections.abc import Iterator

import numpy as np

from workbench.core.notes import Note
from workbench.core.remedies import OptionValue, remedy
from workbench.evaluation.classifier import ClassifierResult
from workbench.evaluation.filter_syntax import parse_filter
from workbench.evaluation.filters import sharing_labels
from workbench.evaluation.result import Result
from workbench.evaluation.study import Study
from workbench.utils.text import counted


def unanswered_findings(study: Study, result: Result) -> Iterator[Note]:
    """Yields the accuracy with such rows counted wrong, if the run has any that pass the study's filter."""
    if not isinstance(result, ClassifierResult) or result.run.unanswered is None:
        return
    weights = result.run.unanswered[result.run.skipped]
    if study.where and weights.any():
        # The other runs vouch for labels in the filter that no skipped row has.
        tests = [result.skipped_passes, *(whole.passes for whole in study.unfiltered)]
        weights = weights[parse_filter(study.where).mask(sharing_labels(tests)[0])]
    if not weights.any():
        return
    right, answered = result.counts.tp.sum(), result.counts.support.sum()
    yield Note(
        "missing-predictions",
        f"Accuracy is {right / answered:.1%} without the {counted(int(np.count_nonzero(weights)), 'row')} lacking a "
        f"prediction, and {right / (answered + weights.sum()):.1%} if a missing prediction counts as wrong.",
        65,
        "summary",
        remedies=(remedy("To count it so in every metric, use ", OptionValue("missing", "wrong"), "."),),
    )
