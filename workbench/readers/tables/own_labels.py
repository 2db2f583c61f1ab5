"""Telling a truth from the labels that the model itself gave, in a file that holds only predictions."""

import numpy as np

from workbench.core.notes import Note
from workbench.core.options import Hint, ImportOptions, Role, ScoreKind
from workbench.core.reading_errors import ColumnsError
from workbench.core.remedies import remedy
from workbench.core.runs import BinaryRun, MulticlassRun, TableRun
from workbench.readers.advice import TRUTH_ELSEWHERE
from workbench.readers.tables.cells.names import names_output, words
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.propose.evidence import Values, label_skill
from workbench.readers.tables.roles import Roles
from workbench.utils.arrays import Floats

_OUTPUT_NAMES = (["label"], ["labels"], ["class"])  # pipelines use these for their output, and data sets for the truth
_CLOSE_CALL = 0.7  # of the likeliest class's probability
_MERE_LUCK = 0.02
_COLUMNS_SEEN = 100
_LEAST_KAPPA = 0.15


def check_own_labels(
    table: Table, run: TableRun, roles: Roles, options: ImportOptions, *, is_guessed: bool
) -> list[Note]:
    """Raises ColumnsError if the truth is evidently the model's own output, and returns a note if it may be."""
    is_ambiguous = is_guessed or words(roles.truth.name) in _OUTPUT_NAMES
    if not is_ambiguous or table.truth_path or options.states(Role.TRUTH) or roles.predicted:
        return []
    name = roles.truth.name
    if run.predictions.unscored is not None:
        run = run.take(np.flatnonzero(~run.predictions.unscored))
    if _has_only_confidences(run, roles):
        question = (
            f'"{roles.columns[1].name}" is never below 0.5, so "{name}" looks like the predicted label, with its '
            "confidence, and there is no truth under a usual name."
        )
        raise _ask_for_truth(table, roles, question)
    if (probability := _probability_if_all_right(run)) is None:
        return []

    # A model that is right on each of many close calls is reading its own answers.
    is_too_lucky = np.log(probability[probability < _CLOSE_CALL]).sum() < np.log(_MERE_LUCK)
    finding = f'"{name}" agrees with the scores on every row, so it may be the predicted label and not the truth.'
    if is_guessed or is_too_lucky:
        raise _ask_for_truth(table, roles, finding)
    return [Note("truth-doubtful", finding, remedies=(TRUTH_ELSEWHERE,))]


def _ask_for_truth(table: Table, roles: Roles, question: str) -> ColumnsError:
    """Proposes the columns that the model's labels agree with, the best first. Those labels are never proposed."""
    labels, skills = Values.of(roles.truth.sampled), {}
    for column in table.columns[-_COLUMNS_SEEN:]:
        if labels and column not in roles.columns and not names_output(column.hint):
            values = Values.of(column.sampled)
            skills[column.name] = label_skill(values, labels) if values else 0
    likely = sorted((name for name in skills if name and skills[name] > _LEAST_KAPPA), key=lambda name: -skills[name])
    insist = remedy("If it is the truth after all, add ", Hint.of(Role.TRUTH, roles.truth.name).option_values())
    return table.ask(
        question,
        *(Hint.of(Role.TRUTH, name) for name in likely),
        remedies=[TRUTH_ELSEWHERE] if likely else [TRUTH_ELSEWHERE, insist],
        doubted_truth=roles.truth.name,
    )


def _has_only_confidences(run: TableRun, roles: Roles) -> bool:
    if not isinstance(run, BinaryRun) or roles.score is None or run.predictions.score is None:
        return False
    is_plain = words(roles.score.name) in (["score"], ["scores"], ["prob"], ["probability"])
    return is_plain and run.predictions.score_kind is ScoreKind.PROBABILITY and bool(run.predictions.score.min() >= 0.5)


def _probability_if_all_right(run: TableRun) -> Floats | None:
    """Returns each row's probability of its class, or 1 for a raw score; None unless the scores give every label."""
    if isinstance(run, MulticlassRun) and run.predictions.scores is not None:
        scores, truth = run.predictions.scores, run.dataset.truth
        if (scores.argmax(axis=0) != truth).any():
            return None
        return scores.max(axis=0) if run.predictions.score_kind is ScoreKind.PROBABILITY else np.ones(len(truth))
    if not isinstance(run, BinaryRun) or run.predictions.score is None:
        return None
    score, positive = run.predictions.score, run.dataset.truth == 1
    if positive.all() or not positive.any() or score[positive].min() <= score[~positive].max():
        return None
    if run.predictions.score_kind is not ScoreKind.PROBABILITY:
        return np.ones(len(score))
    return np.where(positive, score, 1 - score).clip(1e-9)
