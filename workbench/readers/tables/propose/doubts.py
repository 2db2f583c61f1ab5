"""Why a truth must not be chosen unasked, however much speaks for it. Each doubt is a sentence for the Question."""

from collections.abc import Sequence

import numpy as np

from workbench.core.options import Role
from workbench.readers.tables.cells.names import names_an_event, words
from workbench.readers.tables.cells.profile import Profile
from workbench.readers.tables.cells.spelling import label_key
from workbench.readers.tables.propose.evidence import cut_label
from workbench.readers.tables.propose.outputs import Output, is_confidence
from workbench.utils.arrays import Floats

_PLAIN_SCORE_NAMES = (["score"], ["scores"], ["prob"], ["probability"], ["confidence"])
_CLOSE_CALL = 0.7  # of the likeliest class's probability
_MERE_LUCK = 0.02
_NO_SKILL, _CLEAR_SKILL = 0.1, 0.4


def own_labels_doubt(truth: Profile, outputs: Sequence[Output], *, is_guessed: bool) -> str:
    """Returns a doubt if the column is evidently the model's own labels, in a file that may hold no truth at all."""
    if len(outputs) != 1 or outputs[0].role is Role.PREDICTED:
        return ""
    score = outputs[0].values
    if truth.is_binary and words(score.hint) in _PLAIN_SCORE_NAMES and is_confidence(score):
        return (
            f'"{score.name}" is never below a half, so "{truth.name}" looks like the predicted label, with its '
            "confidence, and there is no truth under a usual name."
        )
    probability = probability_if_all_right(truth, outputs[0])
    if probability is None:
        return ""
    # A model that is right on each of many close calls is reading its own answers.
    is_too_lucky = np.log(probability[probability < _CLOSE_CALL]).sum() < np.log(_MERE_LUCK)
    return agrees_with_scores(truth) if is_too_lucky or (is_guessed and len(probability) > 10) else ""


def agrees_with_scores(truth: Profile) -> str:
    return f'"{truth.name}" agrees with the scores on every row, so it may be the predicted label and not the truth.'


def probability_if_all_right(truth: Profile, scores: Output) -> Floats | None:
    """Returns each row's probability of its class, or 1 for a raw score; None unless the scores give every label."""
    values = np.array([column.sampled.numbers for column in scores.columns])
    known = (truth.codes >= 0) & ~np.isnan(values).any(axis=0)
    values = values[:, known]
    if len(values) > 1:
        likeliest = np.array(list(map(label_key, scores.class_columns)))[values.argmax(axis=0)]
        if (likeliest != np.array(truth.labels)[truth.codes[known]]).any():
            return None
    elif cut_label(truth, scores.values) is None:
        return None
    if not scores.values.is_shares:
        return np.ones(values.shape[1])
    return np.asarray(values.max(axis=0) if len(values) > 1 else np.maximum(values[0], 1 - values[0]))


def likelier_truth_doubt(truth: Profile, skill: float, rival: Profile, rival_skill: float, *, is_guessed: bool) -> str:
    """Returns a doubt if the model plainly predicts another column. Features are named "class" or "outcome" too."""
    if rival_skill < max(_CLEAR_SKILL, 3 / np.sqrt(truth.rows)):
        return ""
    is_event = names_an_event(rival.hint) and not names_an_event(truth.hint.removeprefix("label"))
    if (is_event and rival_skill > 0.7 * skill) or skill < (rival_skill / 2 if is_guessed else _NO_SKILL):
        return f'"{truth.name}" looks most like the truth, but the model predicts "{rival.name}" well.'
    return ""
